//! Error reduction for randomized algorithms, with few random bits.
//!
//! An algorithm that reads n random bits can be run to error 2⁻ᵏ on n + O(k) of them, in place of nk,
//! by taking its seeds from a walk on an expander.
//!
//! ```
//! use mc_amplify::{Algorithm, BitSource, Comparison, Fallibility, Goal, Probability, Seed, Specification};
//!
//! // A test that reads 1,000 bits, and misses on the quarter of its seeds that start with 00.
//! let test = |seed: &Seed| seed.bit(0) || seed.bit(1);
//! let fallibility = Fallibility::OneSided { rate: 0.25, certain: true };
//! let algorithm = Algorithm::new(Specification::new(1000, fallibility)?, test);
//!
//! let plans = Comparison::new(algorithm.specification(), Probability::power_of_two(-64.0)?, 100);
//! let plan = plans.best(Goal::FewestBits)?;
//! assert!(plan.bits() < 2600 && plans.best(Goal::FewestTrials)?.bits() == 32_000);
//!
//! let mut bits = BitSource::from_rng(mc_amplify::mc_core::stream(1, 0));
//! let decision = algorithm.decide(plan, &mut bits, &())?;
//! assert!(decision.verdict);
//! # Ok::<(), mc_amplify::AmplifyError>(())
//! ```
//!
//! [`algorithms`] has Miller–Rabin, Freivalds' check and polynomial identity testing. [`MeanPlan`]
//! estimates a mean in the same way. Every guarantee rests on a proved eigenvalue bound, and on the
//! [`BitSource`] being uniform.

mod algorithm;
pub mod algorithms;
mod bits;
pub mod bounds;
mod comparison;
mod decision;
mod field;
mod mean;
mod plan;
mod probability;
mod range;
mod scheme;
mod seed;
mod seeds;
mod specification;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;
use mc_core::outcome::{Cause, Ending, Failure, Phase};

pub use algorithm::Algorithm;
pub use bits::BitSource;
pub use comparison::{Comparison, DEFAULT_MAX_TRIALS, Goal};
pub use decision::Decision;
pub use mean::MeanPlan;
pub use num_bigint::BigUint;
pub use plan::{MAX_TRIALS, Plan};
pub use probability::Probability;
pub use range::Range;
pub use scheme::Scheme;
pub use seed::Seed;
pub use specification::{Fallibility, MAX_SEED_BITS, Specification};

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

fn require(condition: bool, otherwise: &'static str) -> Result<(), AmplifyError> {
    condition.then_some(()).ok_or(AmplifyError::Argument(otherwise))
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
