//! Markov chains whose stationary law is uniform on a [`Prepared`] body.
//!
//! | Kernel | Bodies | Cost of a step, with m rows in d dimensions |
//! |---|---|---|
//! | [`BallWalk`] | all | O(md) |
//! | [`HitAndRun`] | all | O(md) |
//! | [`CoordinateHitAndRun`] | all | O(m) |
//! | [`Billiard`] | polytopes | O(m) for each reflection, and a step is a nearly independent draw |
//!
//! None has a usable proved mixing time.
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

mod ball;
pub(crate) mod billiard;
mod coordinate;
mod hit_and_run;
mod point;

pub use ball::BallWalk;
pub use billiard::{Billiard, BilliardState, Flights, LANES};
pub use coordinate::CoordinateHitAndRun;
pub use hit_and_run::HitAndRun;
pub use point::Point;
pub(crate) use point::{Line, gaussian};

/// Why a walk cannot be set up.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum WalkError {
    /// The step radius is not a positive, finite number.
    #[error("the step radius must be positive and finite, not {0}")]
    Radius(f64),
    /// The start is not a point of the body.
    #[error("the starting point is not in the body")]
    Outside,
    /// The walk needs facets to reflect off.
    #[error("the billiard walk needs a polytope that is more than a point")]
    NoFacets,
}
