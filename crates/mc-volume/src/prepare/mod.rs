//! From a body as the user wrote it to one that a walk can explore.
//!
//! A [`Presolved`] polytope has been through [`hull`] (equalities, emptiness, an interior point) and
//! [`centre`] (boundedness). [`reading`] runs those on the polytope that rounded numbers stand for,
//! and bodies with curved constraints reach them through [`interior`]. A [`Prepared`] polytope has
//! then been through [`prune`] and [`propagation`] (the rounding).

mod centre;
mod chart;
mod error;
mod explain;
mod frame;
mod hull;
mod interior;
mod partition;
mod potential;
mod prepared;
mod presolved;
mod propagation;
mod prune;
mod reading;
mod region;
mod self_dual;
mod sparse;
mod tableau;

pub(crate) use chart::Chart;
pub use error::{MAX_ENTRIES, MAX_FREE_VARIABLES, PrepareError};
pub use explain::{Conflict, Relaxation};
pub(crate) use potential::Potential;
pub use prepared::Prepared;
pub use presolved::Presolved;
pub(crate) use region::{Chord, Region};
