//! Whether chains have converged, and how much their draws are worth.
//!
//! These are the rank-normalised split R̂ and effective sample sizes of Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner (2021, doi:10.1214/20-BA1221). They agree with ArviZ on the same draws.
//!
//! A standard error is itself estimated, and comes out too small in just those runs that have missed a
//! tail. So each is ArviZ's plus its own standard error, and none is given below [`MIN_ESS_FOR_ERRORS`].
//!
//! ```
//! use mc_core::diagnostics::Diagnostics;
//! use rand::RngExt;
//!
//! let mut rng = mc_core::stream(1, 0);
//! let draws: Vec<f64> = (0..4000).map(|_| rng.random()).collect();
//! let summary = Diagnostics::new(4, 1000).summarise(&draws);
//! assert!(summary.rhat < 1.01 && summary.ess_bulk > 3000.0);
//! ```

mod autocorrelation;
mod order;
mod summary;

use autocorrelation::Halves;
use statrs::distribution::{ContinuousCDF, Normal};
pub use summary::{Convergence, Summary, pool};

use crate::linalg::{dot, sum};
use crate::observer::{Cancelled, Observer};

/// The largest R̂ that counts as converged.
pub const MAX_RHAT: f64 = 1.01;

/// The least effective sample size, in the bulk and in the tails, at which standard errors are given.
///
/// Vehtari et al. advise as many. With 40 draws, ±1.96 standard errors can miss a third of deviations.
pub const MIN_ESS_FOR_ERRORS: f64 = 400.0;

/// What variables with the same numbers of chains and draws can share.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    chains: usize,
    length: usize,
    /// The normal score of each rank.
    scores: Vec<f64>,
}

impl Diagnostics {
    /// For this many chains, of this many draws each.
    pub fn new(chains: usize, length: usize) -> Self {
        let count = chains * (length / 2) * 2;
        Self { chains, length, scores: (0..count).map(|rank| score(rank as f64, count)).collect() }
    }

    /// Takes the draws of one chain after another.
    ///
    /// # Panics
    /// If their number is not the one that was given to [`new`](Self::new).
    pub fn summarise(&self, draws: &[f64]) -> Summary {
        self.try_summarise(draws, &()).expect("nothing cancels")
    }

    /// The same, but it asks an observer between its passes over the draws.
    pub fn try_summarise(
        &self,
        draws: &[f64],
        observer: &dyn Observer,
    ) -> Result<Summary, Cancelled> {
        assert_eq!(draws.len(), self.chains * self.length, "the number of draws");
        observer.check()?;
        let count = draws.len() as f64;
        let half = self.length / 2;
        if draws.iter().all(|&draw| draw == draws[0]) {
            return Ok(Summary::constant(draws.first().copied().unwrap_or(f64::NAN), draws.len()));
        }
        // Each chain is split in two, and the middle draw of an odd one is left out.
        let sides =
            draws.chunks(self.length).map(|chain| [&chain[..half], &chain[self.length - half..]]);
        let split = sides.flatten().collect::<Vec<_>>().concat();
        let order = order::sorted_with_places(&split);
        observer.check()?;
        let mut sorted: Vec<f64> = order.iter().map(|entry| entry.0).collect();
        let centre = quantile(&sorted, 0.5);
        let middles = draws.iter().copied().skip(half).step_by(self.length);
        let middles: Vec<f64> = middles.take(draws.len() - split.len()).collect();
        if !middles.is_empty() {
            sorted.extend(&middles);
            sorted.sort_by(f64::total_cmp);
        }
        let quantiles = [0.05, 0.5, 0.95].map(|share| quantile(&sorted, share));

        let mean = sum(draws) / count;
        // In this unit, fourth powers neither overflow nor vanish.
        let unit = sorted[sorted.len() - 1] - sorted[0];
        let standard = |draws: &[f64]| draws.iter().map(|draw| (draw - mean) / unit).collect();
        let squared = |values: &[f64]| values.iter().map(|value| value * value).collect::<Vec<_>>();
        let deviations: Vec<f64> = standard(&split);
        let squares = squared(&deviations);
        let others = squared(&standard(&middles));
        let second = (sum(&squares) + sum(&others)) / count;
        let fourth = (dot(&squares, &squares) + dot(&others, &others)) / count;
        let sd = unit * (second * count / (count - 1.0)).sqrt();

        let halves = |values: Vec<f64>| observer.check().map(|()| Halves::new(values, half));
        let ranks = halves(self.normal_scores(&order))?;
        let folded = halves(self.normal_scores(&order::folded(&order, centre)))?;
        let below =
            |limit: f64| halves(split.iter().map(|&draw| f64::from(draw <= limit)).collect());
        let ess_bulk = ranks.ess();
        let ess_low = below(quantiles[0])?.ess();
        let ess_tail = ess_low.min(below(quantiles[2])?.ess());
        // Ranks decide, since the moments look best in the runs that have missed a tail.
        let is_enough = ess_bulk >= MIN_ESS_FOR_ERRORS && ess_tail >= MIN_ESS_FOR_ERRORS;
        let relative_error = |values: Vec<f64>| match is_enough {
            true => halves(values).map(|halves| halves.relative_error()),
            false => Ok(f64::NAN),
        };
        let mcse_mean = sd * relative_error(deviations)?;
        let mcse_sd =
            unit * ((fourth - second * second) / second / 4.0).sqrt() * relative_error(squares)?;
        let rhat = ranks.rhat().max(folded.rhat());
        let draws = draws.len();
        Ok(Summary { draws, mean, sd, mcse_mean, mcse_sd, quantiles, ess_bulk, ess_tail, rhat })
    }

    /// From sorted values with their places, to the score at each place. Ties share their mean rank.
    fn normal_scores(&self, order: &[(f64, u32)]) -> Vec<f64> {
        let (mut scores, mut rank) = (vec![0.0; order.len()], 0);
        for tied in order.chunk_by(|a, b| a.0 == b.0) {
            let shared = match tied.len() % 2 {
                1 => self.scores[rank + tied.len() / 2],
                _ => score((rank + tied.len() / 2) as f64 - 0.5, order.len()),
            };
            tied.iter().for_each(|&(_, place)| scores[place as usize] = shared);
            rank += tied.len();
        }
        scores
    }
}

/// Blom's score, for a rank that counts from 0.
fn score(rank: f64, count: usize) -> f64 {
    Normal::standard().inverse_cdf((rank + 0.625) / (count as f64 + 0.25))
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * sorted.len().saturating_sub(1) as f64;
    let [low, high] = [place.floor(), place.ceil()]
        .map(|index| sorted.get(index as usize).copied().unwrap_or(f64::NAN));
    low + place.fract() * (high - low)
}
