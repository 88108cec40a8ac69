//! Why an error cannot be reduced as asked.

use mc_core::outcome::{Cause, Ending, Failure, Phase};

/// The longest seed: 32 MiB.
pub const MAX_SEED_BITS: usize = 1 << 28;

/// Why an error cannot be reduced as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AmplifyError {
    /// A seed has no bits, or more than [`MAX_SEED_BITS`].
    #[error("a seed must have from 1 to {MAX_SEED_BITS} bits, not {0}")]
    SeedBits(usize),
    /// A one-sided error is outside [0, 1).
    #[error("a one-sided base error must be at least 0 and below 1, not {0}")]
    OneSided(f64),
    /// A two-sided error is outside [0, ½).
    #[error(
        "a two-sided base error must be at least 0 and below 1/2 for a majority to help, not {0}"
    )]
    TwoSided(f64),
    /// A target is not a probability above 0.
    #[error("the target error must be above 0 and at most 1, not {0}")]
    Target(f64),
    /// A scheme would need more trials than it can make.
    #[error("it would need more than {0} trials")]
    TooManyTrials(u64),
    /// The classical rule does not apply.
    #[error("the 7k rule needs a base error of at most 1/100, not {0}")]
    BaseErrorTooLarge(f64),
    /// The plan was made for another algorithm.
    #[error("the plan was made for another seed length or base error")]
    Mismatch,
    /// An argument is out of range. It holds the condition that fails.
    #[error("{0}")]
    Argument(&'static str),
    /// A function whose mean is wanted gave this value.
    #[error("the function must lie between 0 and 1, but gave {0}")]
    Value(f64),
    /// A finite source ran out, after this many bits.
    #[error("the random bits ran out after {0}")]
    OutOfBits(u64),
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] mc_core::Cancelled),
}

impl Failure for AmplifyError {
    fn ending(&self) -> Option<Ending> {
        match self {
            Self::Cancelled(_) => {
                Some(Ending::unconverged(Phase::Computation, Cause::Stopped, self))
            }
            Self::TooManyTrials(_) => {
                Some(Ending::unconverged(Phase::Preparation, Cause::OutOfReach, self))
            }
            _ => None,
        }
    }
}

pub(crate) fn require(condition: bool, otherwise: &'static str) -> Result<(), AmplifyError> {
    condition.then_some(()).ok_or(AmplifyError::Argument(otherwise))
}
