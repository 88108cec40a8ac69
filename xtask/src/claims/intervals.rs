//! Intervals against the truth, over independent runs.
//!
//! An `estimated` interval rests on a spread that is itself measured, so it holds only about as often as
//! it says. A claim of exactly 95% would be false, and enough runs would show it.

use mc_core::verify::Relation::AtMost;
use mc_core::verify::Trial;
use mc_core::{Estimate, Run};
use rand::Rng;

use super::Fallible;

/// How far the chance that an estimated interval holds may fall short of its confidence.
pub(super) const SHORTFALL: f64 = 0.05;

/// The confidence at which an interval that is too narrow misses most conspicuously. With 30% less
/// width, coverage falls by 17 points here and by 12 at 95%.
pub(super) const TELLING_CONFIDENCE: f64 = 0.8;

/// What independent runs found, beside the truth. A run without an estimate counts against the claim.
pub(super) struct Runs {
    estimates: Vec<Option<Estimate>>,
    ln_truth: f64,
}

impl Runs {
    /// Makes this many runs, or more in a thorough trial.
    pub(super) fn new(
        trial: &mut Trial,
        runs: usize,
        ln_truth: f64,
        estimate: impl Fn(&Run) -> Option<Estimate> + Sync,
    ) -> Fallible<Self> {
        let estimates =
            trial.run().replicas(trial.scaled(runs), |rng| estimate(&Run::new(rng.next_u64())))?;
        Ok(Self { estimates, ln_truth })
    }

    pub(super) fn count(&self) -> usize {
        self.estimates.len()
    }

    pub(super) fn misses(&self) -> usize {
        self.count() - self.count_where(|estimate| estimate.covers(self.ln_truth))
    }

    fn count_where(&self, event: impl Fn(&Estimate) -> bool) -> usize {
        self.estimates.iter().flatten().filter(|estimate| event(estimate)).count()
    }

    /// Checks the intervals that lie below the truth (at −1), above it (at 1), and either way (at 0).
    pub(super) fn check_misses(&self, trial: &mut Trial, name: &str, confidence: f64) {
        self.check_misses_within(trial, name, confidence, SHORTFALL);
    }

    /// The same, where the confidence may be too high by `shortfall`.
    pub(super) fn check_misses_within(
        &self,
        trial: &mut Trial,
        name: &str,
        confidence: f64,
        shortfall: f64,
    ) {
        let risk = 1.0 - confidence;
        let below = self.count_where(|estimate| estimate.ln_interval[1] < self.ln_truth);
        let above = self.count_where(|estimate| estimate.ln_interval[0] > self.ln_truth);
        let events =
            [(-1.0, risk / 2.0, below), (0.0, risk, self.misses()), (1.0, risk / 2.0, above)];
        trial.frequencies(
            &format!("misses at {:.0}%, {name}", 100.0 * confidence),
            AtMost,
            self.count(),
            events.map(|(side, chance, hits)| (side, chance + shortfall, hits)),
        );
    }

    /// Checks that the estimate is about as often too high as too low. This sees a bias even where
    /// the interval has widened to allow for it.
    pub(super) fn check_centre(&self, trial: &mut Trial, name: &str) {
        let high = self.count_where(|estimate| estimate.ln_value > self.ln_truth);
        let label = format!("estimates that are too high, {name}");
        trial.frequencies_within(&label, SHORTFALL, self.count(), [(0.0, 0.5, high)]);
    }
}
