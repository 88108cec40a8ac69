//! The ways to a volume, each a [`Plan`](mc_core::Plan) on a [`Prepared`](crate::Prepared) body.
//!
//! [`volume`](crate::volume()) picks one and runs it. Use them directly to reuse a preparation.

mod annealing;
mod bounding_box;
mod conclusion;
mod nested_balls;
mod ray_shooting;
mod rejection;

pub use annealing::{Annealing, AnnealingBlock, AnnealingOutput, AnnealingTally};
pub use conclusion::Estimator;
pub(crate) use conclusion::needs;
pub use mc_core::Unconverged;
pub use nested_balls::{NestedBalls, NestedChain};
pub use ray_shooting::{RayReplica, RayShooting};
pub use rejection::{Rejection, RejectionTally};
