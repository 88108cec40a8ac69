//! How much more to sample, and where, when ln V is a sum of independent terms.

use mc_core::{Accuracy, Estimate};

use super::{Shortfall, Unconverged};

/// The most work that a run may plan, in rows swept: about a day of one core.
const MAX_WORK: f64 = 2e14;
/// A round at most multiplies the work by this, since early variances are rough.
const MAX_GROWTH: f64 = 6.0;

/// One term of the sum, as sampled so far.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stratum {
    /// The units of sampling done.
    pub(super) done: f64,
    /// The variance of the term, which falls as 1/`done`.
    pub(super) variance: f64,
    /// The work of one unit, in rows swept.
    pub(super) cost: f64,
}

/// The state of a sum.
#[derive(Clone, Debug)]
pub(super) struct Assessment {
    pub(super) ln_volume: f64,
    /// The half-width that sampling error calls for.
    pub(super) noise: f64,
    /// The allowance for bias that fades with more sampling.
    pub(super) fading_bias: f64,
    /// The allowance for bias that stays.
    pub(super) lasting_bias: f64,
    pub(super) strata: Vec<Stratum>,
}

/// More sampling for each stratum.
pub(super) struct Order {
    pub(super) units: Vec<f64>,
    /// The share of all work that is done before and after it.
    pub(super) progress: [f64; 2],
}

impl Assessment {
    fn half_width(&self) -> f64 {
        self.noise + self.fading_bias + self.lasting_bias
    }

    /// The estimate, as a success only if it meets the request.
    pub(super) fn conclude(
        this: Option<Self>,
        accuracy: Accuracy,
    ) -> Result<Estimate, Unconverged> {
        let this = this.filter(|this| this.half_width().is_finite() && this.ln_volume.is_finite());
        let this = this.ok_or(Shortfall::OutOfReach)?;
        let estimate =
            Estimate::estimated(this.ln_volume, this.half_width(), accuracy.confidence());
        if this.half_width() <= accuracy.ln_half_width() {
            return Ok(estimate);
        }
        Err(Unconverged { cause: Shortfall::OutOfReach, partial: Some(estimate) })
    }

    /// The next round, in which no stratum gets more than `max_work`. `None` means that the request
    /// is met or out of reach.
    pub(super) fn order(&self, accuracy: Accuracy, max_work: f64) -> Option<Order> {
        let room = accuracy.ln_half_width() - self.lasting_bias;
        if !(self.half_width() > accuracy.ln_half_width() && room > 0.0) {
            return None;
        }
        // With k times the work, noise falls by √k and fading bias by k. Aim a little past the goal.
        let root = (self.noise + (self.noise.powi(2) + 4.0 * room * self.fading_bias).sqrt()) / 2.0;
        let factor = 1.05 * (root / room).powi(2);

        // Neyman's allocation: effort in proportion to √(variance per unit / cost per unit).
        let spread = |stratum: &Stratum| (stratum.variance * stratum.done).sqrt();
        let variance: f64 = self.strata.iter().map(|stratum| stratum.variance).sum();
        let total: f64 =
            self.strata.iter().map(|stratum| spread(stratum) * stratum.cost.sqrt()).sum();
        let wanted = |stratum: &Stratum| {
            let ideal = spread(stratum) / stratum.cost.sqrt() * total * factor / variance;
            // Every stratum grows, in case its variance is in events too rare to have been seen.
            (ideal.max(stratum.done * factor.powf(0.25)) - stratum.done).max(0.0)
        };
        let work = |units: &dyn Fn(&Stratum) -> f64| {
            self.strata.iter().map(|stratum| units(stratum) * stratum.cost).collect::<Vec<f64>>()
        };
        let (spent, needed): (f64, _) = (work(&|stratum| stratum.done).iter().sum(), work(&wanted));
        let (largest, needed) =
            (needed.iter().copied().fold(0.0, f64::max), needed.iter().sum::<f64>());
        (needed < MAX_WORK).then(|| {
            let share = (max_work / largest).min((MAX_GROWTH - 1.0) * spent / needed).min(1.0);
            Order {
                units: self.strata.iter().map(|stratum| share * wanted(stratum)).collect(),
                progress: [spent, spent + share * needed].map(|done| done / (spent + needed)),
            }
        })
    }
}
