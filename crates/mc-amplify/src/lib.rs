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
mod error;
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

pub use algorithm::Algorithm;
pub use bits::BitSource;
pub use comparison::{Comparison, DEFAULT_MAX_TRIALS, Goal};
pub use decision::Decision;
use error::require;
pub use error::{AmplifyError, MAX_SEED_BITS};
pub use mean::MeanPlan;
pub use num_bigint::BigUint;
pub use plan::{MAX_TRIALS, Plan};
pub use probability::Probability;
pub use range::Range;
pub use scheme::Scheme;
pub use seed::Seed;
pub use specification::{Fallibility, Specification};
