//! Why there are no draws that meet the request.

use mc_core::chains::{RequestError, Samples, SamplingError};
use mc_core::outcome::{Ending, Failure, Shortfall};

use crate::PrepareError;

/// Why there are no draws that meet the request.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SampleError {
    /// The number of chains or draws, or the effective sample size, is out of range.
    #[error(transparent)]
    Request(#[from] RequestError),
    /// The law is not valid, or does not fit the body.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// A prepared body came with one that it was not made from.
    #[error("the prepared body has other variables than the body that it came with")]
    OtherBody,
    /// The body is empty, or unbounded where the law does not fall, or could not be prepared.
    #[error(transparent)]
    Prepare(#[from] PrepareError),
    /// The run ended short of the request.
    #[error("{cause}")]
    Unconverged {
        /// Where and why.
        cause: Shortfall,
        /// The draws so far. After a cancellation, they are as many as could be diagnosed in time.
        partial: Option<Box<Samples>>,
    },
}

impl From<Shortfall> for SampleError {
    fn from(cause: Shortfall) -> Self {
        Self::Unconverged { cause, partial: None }
    }
}

impl From<SamplingError> for SampleError {
    fn from(error: SamplingError) -> Self {
        match error {
            SamplingError::Request(error) => error.into(),
            SamplingError::Unconverged { cause, partial } => Self::Unconverged { cause, partial },
        }
    }
}

impl Failure for SampleError {
    fn ending(&self) -> Option<Ending> {
        match self {
            Self::Request(_) | Self::Target(_) | Self::OtherBody => None,
            Self::Prepare(error) => error.ending(),
            Self::Unconverged { cause, .. } => cause.ending(),
        }
    }
}

/// Why some numbers describe no law on a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// A rate is NaN or infinite.
    #[error("the rates must be finite")]
    Rate,
    /// A mean is NaN or infinite.
    #[error("the means must be finite")]
    Mean,
    /// A standard deviation is NaN, or too small for its square to be a positive `f64`.
    #[error("the standard deviations must be positive")]
    Deviation,
    /// The means and the standard deviations differ in number.
    #[error("there must be a mean for each standard deviation, not {means} for {deviations}")]
    Lengths {
        /// The number of means.
        means: usize,
        /// The number of standard deviations.
        deviations: usize,
    },
    /// The covariance does not have a row and a column for each of this many means.
    #[error("the covariance must have {0} rows and {0} columns, one for each mean")]
    CovarianceShape(usize),
    /// The covariance is not finite, symmetric and positive definite.
    #[error("the covariance must be finite, symmetric and positive definite")]
    Covariance,
    /// The law and the body differ in their number of variables.
    #[error(
        "the target has {entries} entries, but must have one for each of {variables} variables"
    )]
    Variables {
        /// The variables of the law.
        entries: usize,
        /// Those of the body.
        variables: usize,
    },
}
