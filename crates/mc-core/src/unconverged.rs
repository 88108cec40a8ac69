//! What is left of an estimate that did not meet its request.

use crate::estimate::Estimate;
use crate::outcome::{Ending, Failure, Shortfall};

/// A run that ended short of the requested error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Unconverged {
    /// Where it ended, and why.
    pub cause: Shortfall,
    /// What is known, if that has a sound interval. It is wider than requested.
    pub partial: Option<Estimate>,
}

impl From<Shortfall> for Unconverged {
    fn from(cause: Shortfall) -> Self {
        Self { cause, partial: None }
    }
}

impl Failure for Unconverged {
    fn ending(&self) -> Option<Ending> {
        self.cause.ending()
    }
}
