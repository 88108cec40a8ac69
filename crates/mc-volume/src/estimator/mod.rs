//! The ways to a volume, each a [`Plan`] on a [`Prepared`](crate::Prepared) body.
//!
//! [`volume`](crate::volume()) picks one and runs it. Use them directly to reuse a preparation.

mod allocation;
mod annealing;
mod bounding_box;
mod nested_balls;
mod ray_shooting;
mod rejection;

pub use annealing::{Annealing, AnnealingBlock, AnnealingOutput, AnnealingTally};
use mc_core::{Cancelled, Estimate, Plan, Run};
pub use nested_balls::{NestedBalls, NestedBlock, NestedTally};
pub use ray_shooting::{RayBlock, RayShooting};
pub use rejection::{Rejection, RejectionTally};

/// A plan whose tally yields a volume.
pub trait Estimator: Plan + 'static {
    /// The volume in the user's coordinates, from a tally that may be unfinished.
    fn conclude(&self, tally: &Self::Tally) -> Result<Estimate, Unconverged>;

    /// Runs the plan on the current thread pool or the run's cluster, and concludes.
    fn estimate(&self, run: &Run) -> Result<Estimate, Unconverged> {
        let (tally, ending) = run.dispatch(self);
        self.conclude(&tally).map_err(|unconverged| match ending {
            Ok(()) => unconverged,
            Err(Cancelled) => Unconverged { cause: Shortfall::Cancelled, ..unconverged },
        })
    }
}

/// A run that ended short of the request.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Unconverged {
    /// Why it ended.
    pub cause: Shortfall,
    /// What is known, with an interval that is wider than requested.
    pub partial: Option<Estimate>,
}

/// Why a run ended short of the request.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Shortfall {
    /// The observer stopped it.
    #[error("the run was stopped before it reached the requested error")]
    Cancelled,
    /// The request would take days, or is finer than the arithmetic of the method.
    #[error("the requested error is out of reach for this method and body; ask for a larger one")]
    OutOfReach,
    /// Rejection would take too long.
    #[error("hits are too rare for rejection: {hits} in {draws} draws from the bounding box")]
    RareHits {
        /// The draws that fell in the body.
        hits: u64,
        /// All draws.
        draws: u64,
    },
    /// The method is hopeless in so many dimensions, and was not tried.
    #[error("{reason} above {limit} dimensions")]
    Dimension {
        /// What goes wrong.
        reason: &'static str,
        /// The largest dimension that is tried.
        limit: usize,
    },
    /// The method does not apply to the body.
    #[error("this method needs {0}")]
    Unsuitable(&'static str),
}

impl From<Shortfall> for Unconverged {
    fn from(cause: Shortfall) -> Self {
        Self { cause, partial: None }
    }
}

impl From<Cancelled> for Shortfall {
    fn from(Cancelled: Cancelled) -> Self {
        Self::Cancelled
    }
}
