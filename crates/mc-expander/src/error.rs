//! Why a graph cannot be built or measured.

use mc_core::outcome::{Cause, Ending, Failure, Phase};
use mc_core::spectral::SpectralError;

/// Why there is no graph, or no measurement of one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExpanderError {
    /// An argument is out of range, or names no graph. It holds the condition that fails.
    #[error("{0}")]
    Argument(String),
    /// A graph that must be gone through has more than [`MAX_LINKS`](crate::MAX_LINKS).
    #[error("vertices × degree is {0:.2e}, and the limit for a graph that is listed is 2³⁰")]
    TooLarge(f64),
    /// A weight is not a positive number.
    #[error("an edge has the weight {0}, but weights must be positive and finite")]
    Weight(f64),
    /// No random graph passed its check.
    #[error("none of {0} random graphs came within the slack of the Ramanujan bound")]
    NoExpander(usize),
    /// The eigensolver fell short, or the observer stopped it.
    #[error(transparent)]
    Spectral(#[from] SpectralError),
}

impl From<mc_core::Cancelled> for ExpanderError {
    fn from(cancelled: mc_core::Cancelled) -> Self {
        Self::Spectral(cancelled.into())
    }
}

pub(crate) fn require(
    condition: bool,
    otherwise: impl std::fmt::Display,
) -> Result<(), ExpanderError> {
    condition.then_some(()).ok_or_else(|| ExpanderError::Argument(otherwise.to_string()))
}

impl Failure for ExpanderError {
    fn ending(&self) -> Option<Ending> {
        let cause = match self {
            Self::Argument(_) | Self::TooLarge(_) | Self::Weight(_) => return None,
            Self::Spectral(SpectralError::Cancelled(_)) => Cause::Stopped,
            Self::Spectral(SpectralError::Degenerate) => Cause::Precision,
            Self::Spectral(SpectralError::Unconverged(_)) | Self::NoExpander(_) => {
                Cause::OutOfReach
            }
        };
        Some(Ending::unconverged(Phase::Computation, cause, self))
    }
}
