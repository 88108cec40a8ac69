//! A transition matrix, with what has been found out about it.

use std::borrow::Cow;
use std::sync::OnceLock;

use rand::{Rng, RngExt};

use super::classes::{Class, classes, gcd};
use super::error::AnalysisError;
use super::sparse::Sparse;
use crate::{Enumerable, Kernel};

/// The stationary law of a closed class, on its own states.
#[derive(Clone, Debug)]
pub(super) struct Law {
    pub(super) masses: Vec<f64>,
    pub(super) is_reversible: bool,
}

/// A Markov chain given by its transition matrix, which may be dense or sparse.
///
/// It is also a [`Kernel`] on the indices of its states, for simulation.
#[derive(Clone, Debug)]
pub struct FiniteChain {
    pub(super) matrix: Sparse,
    pub(super) rescaled_by: f64,
    pub(super) classes: OnceLock<Vec<Class>>,
    pub(super) laws: OnceLock<Vec<Law>>,
    pub(super) cumulative: OnceLock<Sparse>,
}

impl FiniteChain {
    /// Takes rows that sum to 1.
    pub(super) fn from_stochastic(matrix: Sparse) -> Self {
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

    pub(super) fn expect_state(&self, state: usize) -> Result<usize, AnalysisError> {
        (state < self.states()).then_some(state).ok_or(AnalysisError::NoSuchState(state))
    }

    /// The classes, in the order of their first states.
    pub fn classes(&self) -> &[Class] {
        self.classes.get_or_init(|| classes(&self.matrix))
    }

    /// The closed classes, in the same order. There is always one.
    pub fn closed_classes(&self) -> impl Iterator<Item = &Class> {
        self.classes().iter().filter(|class| class.is_closed)
    }

    /// The least common multiple of the periods of the closed classes, up to `usize::MAX`. The law
    /// at time t converges from every start exactly when this is 1.
    pub fn period(&self) -> usize {
        self.closed_classes().fold(1, |lcm, class| match lcm {
            usize::MAX => lcm,
            _ => (lcm / gcd(lcm, class.period)).saturating_mul(class.period),
        })
    }

    /// Whether the law at time t has one limit, whatever the start.
    pub fn converges(&self) -> bool {
        self.closed_classes().count() == 1 && self.period() == 1
    }

    /// The transitions within a class.
    pub(super) fn block(&self, class: &Class) -> Cow<'_, Sparse> {
        if class.states.len() == self.states() {
            Cow::Borrowed(&self.matrix)
        } else {
            Cow::Owned(self.matrix.restricted(&class.states))
        }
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
