//! Couplings of Markov chains: meeting times, bounds on mixing, and perfect sampling.
//!
//! Run two copies of a chain so that each alone is the chain, but together they tend to meet. If one
//! starts in equilibrium, the other's total variation from equilibrium at time t is at most the
//! chance that they have not met.
//!
//! ```
//! use mc_coupling::mc_core::Run;
//! use mc_coupling::{Hypercube, MeetingTimes, SharedNoise};
//!
//! let cube = Hypercube::new(64)?;
//! let starts = |rng: &mut _| (cube.zeros(), cube.uniform(rng));
//! let times = MeetingTimes::sample(&SharedNoise(cube), starts, 10_000, 5_000, &Run::new(1))?;
//! assert!(times.distance_bound(500, 0.999)? < 0.03);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To get | Use |
//! |---|---|
//! | A coupling | [`SharedNoise`], [`Maximal`], or your own [`Coupling`], checked by [`check_marginals`] |
//! | A measured bound, with a stationary start | [`MeetingTimes`] |
//! | A measured bound without one, or an unbiased mean | [`Lagged`] |
//! | A proved bound | [`Contraction`] |
//! | Perfect samples | [`perfect_sample`], on a [`Monotone`] chain or a [`BoundingChain`] |
//!
//! A coupling bounds total variation only, never the relative pointwise distance. And the state in
//! which two copies meet is not a stationary draw.

mod contraction;
mod coupling;
mod from_the_past;
mod hypercube;
mod lagged;
mod marginals;
mod maximal;
mod meeting;

/// Re-exported, so that this crate is the only dependency that a program needs.
pub use mc_core;

pub use contraction::Contraction;
pub use coupling::{Coupling, SharedNoise, State};
pub use from_the_past::{
    BoundingChain, Monotone, Sandwich, perfect_sample, perfect_sample_observed,
};
pub use hypercube::{Corner, Curves, Hypercube};
pub use lagged::{Lagged, LaggedTimes};
pub use marginals::check_marginals;
pub use maximal::{Maximal, maximal_by_rejection, maximal_pair};
use mc_core::Cancelled;
use mc_core::distance::LawError;
pub use meeting::MeetingTimes;

/// Why a coupling gives no answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CouplingError {
    /// The copies were still apart when the steps ran out.
    #[error("the copies had not met after {0} steps")]
    NoMeeting(u64),
    /// An argument is out of range.
    #[error("{0}")]
    Argument(&'static str),
    /// A probability or a law is invalid.
    #[error(transparent)]
    Law(#[from] LawError),
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), CouplingError> {
    condition.then_some(()).ok_or(CouplingError::Argument(otherwise))
}
