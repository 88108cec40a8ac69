//! Why there is no count.

use mc_core::outcome::{Cause, Ending, Failure, Phase, Shortfall};
use mc_core::product::ProductError;
use mc_core::{Estimate, Unconverged};

use crate::{MixingError, ProblemError};

/// Why there is no count.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CountError {
    /// An estimate fell short of the request.
    #[error("{cause}")]
    Unconverged {
        /// Where it ended, and why.
        cause: Shortfall,
        /// What is known, if that has a sound interval.
        partial: Option<Estimate>,
    },
    /// An exact count was demanded, and does not fit.
    #[error(
        "a part of the graph with {0} vertices is too wide to count exactly in the memory allowed"
    )]
    TooWide(usize),
    /// Jerrum's method does not apply.
    #[error(transparent)]
    Unproved(#[from] MixingError),
    /// Jerrum's method would take too long.
    #[error("the proof needs {0:.1e} steps, and the limit is 1e14")]
    TooManySteps(f64),
    /// The product of ratios failed.
    #[error(transparent)]
    Product(ProductError),
    /// Vertices could not be pinned.
    #[error(transparent)]
    Problem(#[from] ProblemError),
}

impl CountError {
    /// What is known, if that has a sound interval.
    pub fn partial(&self) -> Option<Estimate> {
        match self {
            Self::Unconverged { partial, .. } => *partial,
            _ => None,
        }
    }
}

impl Failure for CountError {
    fn ending(&self) -> Option<Ending> {
        match self {
            Self::Unconverged { cause, .. } => cause.ending(),
            Self::TooWide(_) => Some(Ending::unconverged(Phase::Computation, Cause::Memory, self)),
            Self::Unproved(_) | Self::TooManySteps(_) | Self::Product(_) | Self::Problem(_) => None,
        }
    }
}

impl From<Unconverged> for CountError {
    fn from(Unconverged { cause, partial }: Unconverged) -> Self {
        Self::Unconverged { cause, partial }
    }
}

impl From<Shortfall> for CountError {
    fn from(cause: Shortfall) -> Self {
        Self::Unconverged { cause, partial: None }
    }
}

impl From<ProductError> for CountError {
    fn from(error: ProductError) -> Self {
        match error {
            ProductError::Cancelled(_) => Shortfall::stopped(Phase::Estimation).into(),
            _ => Self::Product(error),
        }
    }
}
