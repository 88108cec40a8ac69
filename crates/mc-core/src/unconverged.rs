//! What is left of an estimate that did not meet its request.

use crate::estimate::Estimate;
use crate::observer::Cancelled;
use crate::outcome::{Ending, Failure, Phase, Shortfall};

/// A run that ended short of the requested error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Unconverged {
    /// Where it ended, and why.
    pub cause: Shortfall,
    /// What is known, if that has a sound interval. It is wider than requested.
    pub partial: Option<Estimate>,
}

impl Unconverged {
    /// The same, given how the plan ended. If it was cancelled, that is the cause.
    pub fn after(self, ending: Result<(), Cancelled>) -> Self {
        match ending {
            Ok(()) => self,
            Err(Cancelled) => Self { cause: Shortfall::stopped(Phase::Estimation), ..self },
        }
    }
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
