//! Why there are no draws that meet the request.

use super::request::RequestError;
use super::samples::Samples;
use crate::outcome::{Ending, Failure, Shortfall};

/// Why there are no draws that meet the request.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SamplingError {
    /// The request is refused.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// The run ended short of the request.
    #[error("{cause}")]
    Unconverged {
        /// Where and why.
        cause: Shortfall,
        /// The draws so far. After a cancellation, they are as many as could be diagnosed in time.
        partial: Option<Box<Samples>>,
    },
}

impl From<Shortfall> for SamplingError {
    fn from(cause: Shortfall) -> Self {
        Self::Unconverged { cause, partial: None }
    }
}

impl Failure for SamplingError {
    fn ending(&self) -> Option<Ending> {
        match self {
            Self::Request(_) => None,
            Self::Unconverged { cause, .. } => cause.ending(),
        }
    }
}
