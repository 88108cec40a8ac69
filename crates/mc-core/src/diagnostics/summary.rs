//! What the draws say of one variable, and of the worst of several.

use crate::outcome::{Fact, Facts};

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
    /// The Monte Carlo standard error of the mean, or NaN below [`MIN_ESS_FOR_ERRORS`](super::MIN_ESS_FOR_ERRORS).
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

/// The worst of each diagnostic, over the variables that are not constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convergence {
    /// The least bulk effective sample size.
    pub ess_bulk: f64,
    /// The least in the tails.
    pub ess_tail: f64,
    /// The greatest R̂.
    pub rhat: f64,
}

impl Convergence {
    /// It is `None` if no variable has diagnostics.
    pub fn of(summaries: &[Summary]) -> Option<Self> {
        let own = |&Summary { ess_bulk, ess_tail, rhat, .. }| Self { ess_bulk, ess_tail, rhat };
        let worse = |a: Self, b: Self| Self {
            ess_bulk: a.ess_bulk.min(b.ess_bulk),
            ess_tail: a.ess_tail.min(b.ess_tail),
            rhat: a.rhat.max(b.rhat),
        };
        summaries.iter().filter(|summary| !summary.ess_bulk.is_nan()).map(own).reduce(worse)
    }

    /// The lesser of the two effective sample sizes.
    pub fn least_ess(&self) -> f64 {
        self.ess_bulk.min(self.ess_tail)
    }
}

/// Each figure is rounded to its worse side, so that none seems to meet a request that it misses.
impl Facts for Convergence {
    fn facts(&self) -> Vec<Fact> {
        let [bulk, tail] = [self.ess_bulk, self.ess_tail].map(f64::floor);
        vec![
            Fact::new("least ESS", format_args!("{bulk} in the bulk, {tail} in the tails")),
            Fact::new("most R-hat", format_args!("{:.3}", (self.rhat * 1e3).ceil() / 1e3)),
        ]
    }
}
