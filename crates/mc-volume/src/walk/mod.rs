//! Markov chains whose stationary law is uniform on a [`Prepared`] body.
//!
//! | Kernel | Bodies | Cost of a step, with m rows in d dimensions |
//! |---|---|---|
//! | [`BallWalk`] | all | O(md) |
//! | [`HitAndRun`] | all | O(md) |
//! | [`CoordinateHitAndRun`] | all | O(m) |
//! | [`Billiard`] | polytopes | O(m) for each reflection, and a step is a nearly independent draw |
//!
//! None has a usable proved mixing time. The kernels that a [`Sampler`](crate::sample::Sampler) chooses
//! from and tunes are here too, and [`Walk`] names them.
//!
//! ```
//! use mc_core::{Kernel, stream};
//! use mc_volume::walk::{HitAndRun, Point};
//! use mc_volume::{Polytope, Prepared};
//!
//! let simplex = Prepared::new(&Polytope::simplex(4)?.into(), &())?;
//! let mut point = Point::origin(&simplex);
//! HitAndRun::new(&simplex).advance(&mut point, 1000, &mut stream(1, 0));
//! let x = simplex.to_ambient(point.position()).ok_or("wrong length")?;
//! assert!(x.min() > 0.0 && x.sum() < 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Prepared`]: crate::Prepared

mod adaptive;
mod ball;
pub(crate) mod billiard;
mod coordinate;
mod density;
mod error;
mod fence;
mod flight;
mod hamiltonian;
mod hit_and_run;
mod point;
mod slice;
pub(crate) mod tiles;

pub use adaptive::Walk;
pub(crate) use adaptive::{Adaptive, Dense, window};
pub use ball::BallWalk;
pub(crate) use billiard::FilteredBilliard;
pub use billiard::{Billiard, BilliardState, Flights, LANES};
pub use coordinate::CoordinateHitAndRun;
pub(crate) use density::{Density, LogDensity};
pub use error::WalkError;
pub(crate) use hamiltonian::Hamiltonian;
pub use hit_and_run::HitAndRun;
pub use point::Point;
pub(crate) use slice::Slice;
pub(crate) use tiles::TiledBilliard;
