//! Why there are no samples.

use mc_core::Cancelled;

use super::SampleMethod;
use crate::{MixingError, Obstacle, Shortfall};

/// Why there are no samples.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SampleError {
    /// The distance is out of range.
    #[error("epsilon must be above 0 and at most 1, not {0}")]
    Epsilon(f64),
    /// There is no colouring.
    #[error("there is no colouring: {0}")]
    Empty(Obstacle),
    /// The chosen method has no proof here.
    #[error(transparent)]
    Unproved(#[from] MixingError),
    /// The chosen method does not work here.
    #[error("the method `{0}` does not apply: {1}")]
    Unsuitable(SampleMethod, &'static str),
    /// The particles were too unsteady, or the run was stopped.
    #[error("{cause}")]
    Unconverged {
        /// Why.
        cause: Shortfall,
    },
    /// The weights of the particles passed their bound so often that the draws may be this far from uniform.
    #[error(
        "the weights of the particles show a total variation of up to {0:.2e}, more than was asked"
    )]
    HeavyTail(f64),
}

impl SampleError {
    /// Whether a request with this method was sound, and only could not be met.
    pub fn is_shortfall(&self, asked: SampleMethod) -> bool {
        match self {
            Self::Unconverged { .. } | Self::HeavyTail(_) => true,
            Self::Unsuitable(..) => asked == SampleMethod::Auto,
            _ => false,
        }
    }
}

impl From<Shortfall> for SampleError {
    fn from(cause: Shortfall) -> Self {
        Self::Unconverged { cause }
    }
}

impl From<Cancelled> for SampleError {
    fn from(cancelled: Cancelled) -> Self {
        Shortfall::from(cancelled).into()
    }
}
