//! Why there are no samples.

use mc_core::Cancelled;
use mc_core::outcome::{Ending, Failure, Phase, Shortfall};

use super::options::SampleMethod;
use crate::{MixingError, Obstacle};

/// Why there are no samples.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SampleError {
    /// The distance is out of range.
    #[error("epsilon must be above 0 and at most 1, not {0}")]
    Epsilon(f64),
    /// There is no colouring.
    #[error("{}", no_coloring(.0))]
    Empty(Obstacle),
    /// The chosen method has no proof here.
    #[error(transparent)]
    Unproved(MixingError),
    /// The chosen method does not work here.
    #[error("the method `{0}` does not apply: {1}")]
    Unsuitable(SampleMethod, &'static str),
    /// No method applies, the particles were too unsteady, or the run was stopped.
    #[error("{cause}")]
    Unconverged {
        /// Where it ended, and why.
        cause: Shortfall,
    },
}

fn no_coloring(reason: impl std::fmt::Display) -> String {
    format!("there is no colouring: {reason}")
}

impl SampleError {
    /// Its [`ending`](Failure::ending), with any obstacle in the user's words.
    pub fn ending_with(&self, explain: impl FnOnce(Obstacle) -> String) -> Option<Ending> {
        match self {
            Self::Empty(obstacle) => Some(Ending::empty(no_coloring(explain(*obstacle)))),
            Self::Unconverged { cause } => cause.ending(),
            Self::Epsilon(_) | Self::Unproved(_) | Self::Unsuitable(..) => None,
        }
    }

    /// What a cancellation in this phase becomes.
    pub(super) fn stopped(phase: Phase) -> impl Fn(Cancelled) -> Self {
        move |Cancelled| Shortfall::stopped(phase).into()
    }
}

impl Failure for SampleError {
    fn ending(&self) -> Option<Ending> {
        self.ending_with(|obstacle| obstacle.to_string())
    }
}

impl From<Shortfall> for SampleError {
    fn from(cause: Shortfall) -> Self {
        Self::Unconverged { cause }
    }
}

impl From<MixingError> for SampleError {
    fn from(error: MixingError) -> Self {
        match error {
            MixingError::Cancelled(_) => Shortfall::stopped(Phase::WarmUp).into(),
            _ => Self::Unproved(error),
        }
    }
}
