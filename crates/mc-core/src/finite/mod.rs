//! Chains small enough to write down, analysed exactly.
//!
//! ```
//! use mc_core::distance::Distance;
//! use mc_core::finite::FiniteChain;
//!
//! let flip = FiniteChain::new(&nalgebra::dmatrix![0.999, 0.001; 0.001, 0.999])?;
//! assert_eq!(flip.stationary(&())?, [0.5, 0.5]);
//! assert!((flip.spectral_gap(1e-9, &())?.value - 0.002).abs() < 1e-12);
//! assert_eq!(flip.mixing_time(Distance::TotalVariation, 0.25, &())?, Some(347));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! States count from 0. Methods that may take long are given an [`Observer`](crate::Observer);
//! `&()` is the one that never cancels.

mod analysis;
mod arnoldi;
mod build;
mod classes;
mod conductance;
mod error;
mod gap;
mod gth;
mod hitting;
mod irreversible;
mod mixing;
mod powers;
mod reversible;
mod sparse;
mod stationary;

use std::sync::OnceLock;

pub use analysis::Analysis;
pub use build::Enumerated;
pub use classes::Class;
pub use conductance::Conductance;
pub use error::{AnalysisError, MatrixError};
pub use gap::Gap;
use rand::{Rng, RngExt};
use sparse::Sparse;
use stationary::Law;

use crate::{Enumerable, Kernel};

/// The most states that are handled as a dense matrix.
pub const MAX_DENSE_STATES: usize = 4096;

/// A Markov chain given by its transition matrix, which may be dense or sparse.
///
/// It is also a [`Kernel`] on the indices of its states, for simulation.
#[derive(Clone, Debug)]
pub struct FiniteChain {
    matrix: Sparse,
    rescaled_by: f64,
    classes: OnceLock<Vec<Class>>,
    laws: OnceLock<Vec<Law>>,
    cumulative: OnceLock<Sparse>,
}

impl FiniteChain {
    /// Takes rows that sum to 1.
    fn from_stochastic(matrix: Sparse) -> Self {
        Self {
            matrix,
            rescaled_by: 0.0,
            classes: OnceLock::new(),
            laws: OnceLock::new(),
            cumulative: OnceLock::new(),
        }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.matrix.size()
    }

    /// The probability of a step from one state to another.
    pub fn probability(&self, from: usize, to: usize) -> f64 {
        if from < self.states() { self.matrix.get(from, to) } else { 0.0 }
    }

    /// How far from 1 the worst row of the input summed, if that was more than rounding in `f64`.
    pub fn rescaled_by(&self) -> Option<f64> {
        Some(self.rescaled_by).filter(|&miss| miss > 1e-12)
    }

    /// The chain that rests with probability ½. It has no period and no negative eigenvalue.
    pub fn lazy(&self) -> Self {
        let row = |i| self.matrix.row(i).map(|(j, p)| (j, p / 2.0)).chain([(i, 0.5)]);
        Self::from_stochastic(Sparse::from_rows((0..self.states()).map(row)))
    }

    fn expect_state(&self, state: usize) -> Result<usize, AnalysisError> {
        (state < self.states()).then_some(state).ok_or(AnalysisError::NoSuchState(state))
    }
}

impl Kernel for FiniteChain {
    type State = usize;
    type Info = ();

    /// An index past the last state stays where it is.
    fn step<R: Rng + ?Sized>(&self, state: &mut usize, rng: &mut R) {
        if *state < self.states() {
            let (targets, sums) =
                self.cumulative.get_or_init(|| self.matrix.running_sums()).slices(*state);
            let uniform: f64 = rng.random();
            *state =
                targets[sums[..sums.len() - 1].partition_point(|&sum| sum <= uniform)] as usize;
        }
    }
}

impl Enumerable for FiniteChain {
    fn transitions(&self, &state: &usize) -> Vec<(usize, f64)> {
        if state < self.states() { self.matrix.row(state).collect() } else { vec![(state, 1.0)] }
    }
}
