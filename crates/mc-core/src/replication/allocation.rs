//! How much more to sample, and where, when a logarithm is a sum of independent terms.

use crate::outcome::{Cause, Phase, Shortfall};
use crate::{Accuracy, Estimate, Unconverged, Work};

/// The most that a run may plan: about half a day of one core.
const MAX_WORK: Work = Work::seconds(5e4);
/// A round at most multiplies the work by this, since early variances are rough.
const MAX_GROWTH: f64 = 6.0;
/// A round aims this far past the forecast, so that it is likely to be the last.
const OVERSHOOT: f64 = 1.05;
/// Every stratum grows by this power of the whole's growth, in case its variance is in events that are
/// too rare to have been seen.
const LEAST_GROWTH_POWER: f64 = 0.25;

/// The progress to report for a first round, before there is any forecast.
pub const FIRST_PROGRESS: [f64; 2] = [0.0, 0.05];

/// One term of the sum, as sampled so far.
#[derive(Clone, Copy, Debug)]
pub struct Stratum {
    /// The units of sampling done.
    pub done: f64,
    /// The variance of the term, which falls as 1/`done`.
    pub variance: f64,
    /// What one unit takes.
    pub work: Work,
}

/// The state of a sum.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The sum, which is the logarithm of the size.
    pub ln_value: f64,
    /// The half-width that sampling error calls for.
    pub noise: f64,
    /// The allowance for bias that fades with more sampling.
    pub fading_bias: f64,
    /// The allowance for bias that stays.
    pub lasting_bias: f64,
    /// The terms.
    pub strata: Vec<Stratum>,
}

/// One round of sampling.
#[derive(Clone, Debug)]
pub struct Order {
    /// The further units for each stratum.
    pub units: Vec<f64>,
    /// The share of all work that is done before and after it.
    pub progress: [f64; 2],
}

impl Assessment {
    fn half_width(&self) -> f64 {
        self.noise + self.fading_bias + self.lasting_bias
    }

    /// The estimate from a run that has ended, as a success only if it meets the request.
    pub fn conclude(
        assessment: Option<&Self>,
        accuracy: Accuracy,
    ) -> Result<Estimate, Unconverged> {
        let message = "the requested error is out of reach for this method; ask for a larger one";
        let cause = Shortfall::new(Phase::Estimation, Cause::OutOfReach, message);
        let is_finite = |sum: &&Self| sum.half_width().is_finite() && sum.ln_value.is_finite();
        let Some(sum) = assessment.filter(is_finite) else { return Err(cause.into()) };
        let estimate = Estimate::estimated(sum.ln_value, sum.half_width(), accuracy.confidence());
        if sum.half_width() <= accuracy.ln_half_width() {
            return Ok(estimate);
        }
        Err(Unconverged { cause, partial: Some(estimate) })
    }

    /// The work that a request still needs. `None` means that it is met, or that no work would meet it.
    pub fn forecast(&self, accuracy: Accuracy) -> Option<Work> {
        Some(self.works(&self.wanted(accuracy)?).sum())
    }

    /// The next round, in which no stratum gets more than `max_work`. `None` means that the request
    /// is met or out of reach.
    pub fn order(&self, accuracy: Accuracy, max_work: Work) -> Option<Order> {
        let wanted = self.wanted(accuracy)?;
        let needed: Work = self.works(&wanted).sum();
        let largest = self.works(&wanted).fold(Work::default(), Work::max);
        let spent: Work = self.strata.iter().map(|stratum| stratum.work * stratum.done).sum();
        (needed < MAX_WORK).then(|| {
            let share = (max_work / largest).min(spent * (MAX_GROWTH - 1.0) / needed).min(1.0);
            Order {
                units: wanted.iter().map(|units| share * units).collect(),
                progress: [spent, spent + needed * share].map(|done| done / (spent + needed)),
            }
        })
    }

    fn works(&self, units: &[f64]) -> impl Iterator<Item = Work> {
        self.strata.iter().zip(units).map(|(stratum, &units)| stratum.work * units)
    }

    /// The further units of each stratum that should meet a request.
    fn wanted(&self, accuracy: Accuracy) -> Option<Vec<f64>> {
        let room = accuracy.ln_half_width() - self.lasting_bias;
        if !(self.half_width() > accuracy.ln_half_width() && room > 0.0) {
            return None;
        }
        // With k times the work, noise falls by √k and fading bias by k.
        let root = (self.noise + (self.noise.powi(2) + 4.0 * room * self.fading_bias).sqrt()) / 2.0;
        let growth = OVERSHOOT * (root / room).powi(2);

        // Units in proportion to √(variance per unit / work per unit) (Neyman 1934, doi:10.2307/2342192).
        let spread = |stratum: &Stratum| (stratum.variance * stratum.done).sqrt();
        let root_work = |stratum: &Stratum| (stratum.work / Work::nanoseconds(1.0)).sqrt();
        let variance: f64 = self.strata.iter().map(|stratum| stratum.variance).sum();
        let total: f64 =
            self.strata.iter().map(|stratum| spread(stratum) * root_work(stratum)).sum();
        let wanted = |stratum: &Stratum| {
            let ideal = spread(stratum) / root_work(stratum) * total * growth / variance;
            let least = stratum.done * growth.powf(LEAST_GROWTH_POWER);
            (ideal.max(least) - stratum.done).max(0.0)
        };
        Some(self.strata.iter().map(wanted).collect())
    }
}
