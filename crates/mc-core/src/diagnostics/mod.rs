//! Whether chains have converged, and how much their draws are worth.
//!
//! These are the rank-normalised split R̂ and effective sample sizes of Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner (2021). They agree with ArviZ on the same draws.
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

use autocorrelation::Halves;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::linalg::{dot, sum};

/// The largest R̂ that counts as converged.
pub const MAX_RHAT: f64 = 1.01;

/// The least effective sample size, in the bulk and in the tails, at which standard errors are given.
///
/// Vehtari et al. advise as many. With 40 draws, ±1.96 standard errors can miss a third of deviations.
pub const MIN_ESS_FOR_ERRORS: f64 = 400.0;

/// What the draws of one variable say. A figure that they do not define is NaN, such as the R̂ of a
/// constant, or of fewer than four draws to a chain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    /// The number of draws.
    pub draws: usize,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub sd: f64,
    /// The Monte Carlo standard error of the mean, or NaN below [`MIN_ESS_FOR_ERRORS`].
    pub mcse_mean: f64,
    /// Likewise that of the standard deviation.
    pub mcse_sd: f64,
    /// The quantiles at 5%, 50% and 95%.
    pub quantiles: [f64; 3],
    /// The effective sample size of the ranks.
    pub ess_bulk: f64,
    /// The lesser of those of the quantiles at 5% and 95%.
    pub ess_tail: f64,
    /// The greater of R̂ for the ranks, and for the ranks of the distances from the median.
    pub rhat: f64,
}

/// Adds the summaries of later draws to those of earlier ones, if there are any yet.
pub fn pool(earlier: &mut Vec<Summary>, later: &[Summary]) {
    earlier.iter_mut().zip(later).for_each(|(earlier, &later)| *earlier = earlier.pooled(later));
    earlier.extend(later.iter().skip(earlier.len()));
}

impl Summary {
    /// The summary of a variable that has one value.
    pub fn constant(value: f64, draws: usize) -> Self {
        let [ess_bulk, ess_tail, rhat] = [f64::NAN; 3];
        Self {
            draws,
            mean: value,
            sd: 0.0,
            mcse_mean: 0.0,
            mcse_sd: 0.0,
            quantiles: [value; 3],
            ess_bulk,
            ess_tail,
            rhat,
        }
    }

    /// Pools with the summary of a later, long stretch of the same chains. Quantiles are averaged.
    pub fn pooled(self, later: Self) -> Self {
        let draws = self.draws + later.draws;
        let share = later.draws as f64 / draws as f64;
        let mix = |a: f64, b: f64| a + share * (b - a);
        let error = |a: f64, b: f64| f64::hypot((1.0 - share) * a, share * b);
        Self {
            draws,
            mean: mix(self.mean, later.mean),
            sd: (mix(self.sd.powi(2), later.sd.powi(2))
                + share * (1.0 - share) * (self.mean - later.mean).powi(2))
            .sqrt(),
            mcse_mean: error(self.mcse_mean, later.mcse_mean),
            mcse_sd: error(self.mcse_sd, later.mcse_sd),
            quantiles: [0, 1, 2].map(|i| mix(self.quantiles[i], later.quantiles[i])),
            ess_bulk: self.ess_bulk + later.ess_bulk,
            ess_tail: self.ess_tail + later.ess_tail,
            rhat: self.rhat.max(later.rhat),
        }
    }
}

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
        assert_eq!(draws.len(), self.chains * self.length, "the number of draws");
        let (count, half) = (draws.len() as f64, self.length / 2);
        if draws.iter().all(|&draw| draw == draws[0]) {
            return Summary::constant(draws.first().copied().unwrap_or(f64::NAN), draws.len());
        }
        // Each chain is split in two, and the middle draw of an odd one is left out.
        let sides =
            draws.chunks(self.length).map(|chain| [&chain[..half], &chain[self.length - half..]]);
        let split = sides.flatten().collect::<Vec<_>>().concat();
        let order = order::sorted_with_places(&split);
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

        let halves = |values: Vec<f64>| Halves::new(values, half);
        let ranks = halves(self.normal_scores(&order));
        let folded = halves(self.normal_scores(&order::folded(&order, centre)));
        let tail =
            |limit: f64| halves(split.iter().map(|&draw| f64::from(draw <= limit)).collect()).ess();
        let ess_bulk = ranks.ess();
        let ess_tail = tail(quantiles[0]).min(tail(quantiles[2]));
        // Ranks decide, since the moments look best in the runs that have missed a tail.
        let is_enough = ess_bulk >= MIN_ESS_FOR_ERRORS && ess_tail >= MIN_ESS_FOR_ERRORS;
        let relative_error =
            |values: Vec<f64>| if is_enough { halves(values).relative_error() } else { f64::NAN };
        Summary {
            draws: draws.len(),
            mean,
            sd,
            mcse_mean: sd * relative_error(deviations),
            mcse_sd: unit
                * ((fourth - second * second) / second / 4.0).sqrt()
                * relative_error(squares),
            quantiles,
            ess_bulk,
            ess_tail,
            rhat: ranks.rhat().max(folded.rhat()),
        }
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
