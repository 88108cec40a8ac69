//! Why there are no draws that meet the request.

use mc_core::Cancelled;

use super::Samples;
use crate::PrepareError;

/// Why there are no draws that meet the request.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SampleError {
    /// An argument is out of range. It holds the condition that fails.
    #[error("{0}")]
    Argument(&'static str),
    /// The body is empty, or unbounded where the law does not fall, or could not be prepared.
    #[error(transparent)]
    Prepare(#[from] PrepareError),
    /// The log-density is not finite at any of the points that were tried.
    #[error("no point of the body was found where the log-density is finite")]
    NoDensity,
    /// The run ended short of the request.
    #[error("{cause}")]
    Unconverged {
        /// Why.
        cause: Shortfall,
        /// The draws so far.
        partial: Option<Box<Samples>>,
    },
}

/// Why a run ended short of the request.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Shortfall {
    /// The observer stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The draws fill the memory that is allowed.
    #[error("the draws that this needs would pass the limit of 1 GiB")]
    Memory,
    /// More draws bring no more effective ones.
    #[error("the chains do not mix: more draws bring no more effective ones")]
    Stuck,
    /// After a set number of draws, R̂ is this far from 1.
    #[error("the chains disagree: R-hat is {0:.2}")]
    Disagreement(f64),
}

impl From<Cancelled> for SampleError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Unconverged { cause: cancelled.into(), partial: None }
    }
}
