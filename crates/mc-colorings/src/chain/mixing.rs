//! What the proofs of mixing times share.

use mc_core::Cancelled;
use mc_core::distance::Distance;

use crate::{Color, Problem};

/// Why a chain has no proved mixing time.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum MixingError {
    /// There is no vertex or no colour to pick, or there is a loop.
    #[error("a chain needs a vertex, a colour in every list, and no loop")]
    NoChain,
    /// The neighbours of some vertex could take all of its colours.
    #[error("the bounding chain needs more colours than neighbours at every vertex (k > Δ)")]
    NoFreeColor,
    /// Some vertex has at most twice as many colours as neighbours.
    #[error(
        "the proof needs more than twice as many colours as neighbours (k > 2Δ), but a vertex has {colors} colours and {neighbours} neighbours"
    )]
    TooFewColors {
        /// The size of its list.
        colors: usize,
        /// Its degree.
        neighbours: usize,
    },
    /// The distance is not a positive number.
    #[error("epsilon must be positive, not {0}")]
    Epsilon(f64),
    /// The observer stopped the computation.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Problem {
    pub(super) fn expect_chain(&self) -> Result<&Self, MixingError> {
        let is_sound = self.vertices() > 0 && self.slack(0) > 0 && self.first_loop().is_none();
        is_sound.then_some(self).ok_or(MixingError::NoChain)
    }

    /// k − 2Δ, or its counterpart for lists, if that is positive.
    pub(crate) fn jerrum_slack(&self) -> Result<f64, MixingError> {
        match (0..self.vertices())
            .filter(|&v| self.list(v).len() <= 2 * self.degree(v))
            .max_by_key(|&v| self.degree(v))
        {
            Some(v) => Err(MixingError::TooFewColors {
                colors: self.list(v).len(),
                neighbours: self.degree(v),
            }),
            None => Ok(self.slack(2) as f64),
        }
    }

    /// The first colour of each list. It need not be proper: the proofs hold from any start.
    pub(crate) fn any_assignment(&self) -> Vec<Color> {
        (0..self.vertices()).map(|v| self.list(v).nth(0)).collect()
    }
}

/// The logarithm of a total variation that ensures this distance. RPD ≤ TV/π_min ≤ TV · Π |L(v)|.
pub(crate) fn ln_total_variation(problem: &Problem, distance: Distance, epsilon: f64) -> f64 {
    match distance {
        Distance::TotalVariation => epsilon.ln(),
        Distance::RelativePointwise => epsilon.ln() - problem.ln_assignments(),
    }
}

pub(super) fn expect_epsilon(epsilon: f64) -> Result<f64, MixingError> {
    (epsilon > 0.0).then_some(epsilon).ok_or(MixingError::Epsilon(epsilon))
}
