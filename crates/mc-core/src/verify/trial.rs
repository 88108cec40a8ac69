//! The checks that a claim can make, and their share of the false-alarm rate.

use std::collections::HashMap;
use std::hash::Hash;

use rand::Rng;

use super::{Check, Comparison, Relation};
use crate::binomial::frequency_range;
use crate::{Run, Stream};

/// The relative error allowed to numbers that are computed, not sampled.
const ROUNDING: f64 = 1e-8;

/// One run of one claim. It hands out seeds and collects checks.
///
/// Every statistical check uses a bound that holds at any sample size. The k-th gets 1/k(k + 1) of
/// the claim's false-alarm rate, so any number of them stay within it.
#[derive(Debug)]
pub struct Trial {
    pub(super) checks: Vec<Check>,
    seeds: Stream,
    false_alarm_rate: f64,
    spent: u32,
    effort: usize,
}

impl Trial {
    pub(super) fn new(seeds: Stream, false_alarm_rate: f64, effort: usize) -> Self {
        Self { checks: Vec::new(), seeds, false_alarm_rate, spent: 0, effort }
    }

    /// A run with a fresh seed.
    pub fn run(&mut self) -> Run<'static> {
        Run::new(self.seeds.next_u64())
    }

    /// This sample size, or a multiple of it in a thorough run.
    pub fn scaled(&self, samples: usize) -> usize {
        samples * self.effort
    }

    /// Compares computed numbers, given as `(at, bound, measured)`, to within rounding.
    pub fn computed(
        &mut self,
        label: &str,
        relation: Relation,
        values: impl IntoIterator<Item = (f64, f64, f64)>,
    ) {
        let widened = |(at, bound, measured): (f64, f64, f64)| {
            let allowed = [-1.0, 1.0].map(|sign| bound + sign * (ROUNDING * bound.abs() + 1e-13));
            Comparison { at, bound, measured, allowed }
        };
        self.record(label, relation, values.into_iter().map(widened).collect());
    }

    /// Compares the hits in independent trials with probabilities, given as `(at, probability, hits)`.
    /// The events may be of the same trials.
    pub fn frequencies(
        &mut self,
        label: &str,
        relation: Relation,
        trials: usize,
        events: impl IntoIterator<Item = (f64, f64, usize)>,
    ) {
        self.sampled(label, relation, 0.0, trials, shares(events, trials));
    }

    /// Like [`frequencies`](Self::frequencies), where each true probability may be `distance` from
    /// the one given.
    pub fn frequencies_within(
        &mut self,
        label: &str,
        distance: f64,
        trials: usize,
        events: impl IntoIterator<Item = (f64, f64, usize)>,
    ) {
        self.sampled(label, Relation::Equal, distance, trials, shares(events, trials));
    }

    /// Compares means of independent values in [0, 1] with their expectations, given as
    /// `(at, expectation, mean)`.
    ///
    /// Chernoff's bound for coins holds for these too (Hoeffding 1963, Theorem 1).
    pub fn means(
        &mut self,
        label: &str,
        relation: Relation,
        trials: usize,
        means: impl IntoIterator<Item = (f64, f64, f64)>,
    ) {
        self.sampled(label, relation, 0.0, trials, means.into_iter().collect());
    }

    /// Checks that independent draws have this law.
    pub fn law<S: Eq + Hash>(
        &mut self,
        label: &str,
        law: impl IntoIterator<Item = (S, f64)>,
        draws: Vec<S>,
    ) {
        self.law_within(label, 0.0, law, draws);
    }

    /// Checks that independent draws are within a total variation `distance` of this law, as those
    /// of a chain are after finitely many steps.
    pub fn law_within<S: Eq + Hash>(
        &mut self,
        label: &str,
        distance: f64,
        law: impl IntoIterator<Item = (S, f64)>,
        draws: Vec<S>,
    ) {
        self.laws_within(label, distance, [(law, draws)]);
    }

    /// Checks several samples of one size against their laws.
    ///
    /// It looks at each outcome, at those that should never occur, and at the total variation, which
    /// shows a small bias that is spread over many outcomes.
    pub fn laws<S: Eq + Hash>(
        &mut self,
        label: &str,
        samples: impl IntoIterator<Item = (impl IntoIterator<Item = (S, f64)>, Vec<S>)>,
    ) {
        self.laws_within(label, 0.0, samples);
    }

    fn laws_within<S: Eq + Hash>(
        &mut self,
        label: &str,
        distance: f64,
        samples: impl IntoIterator<Item = (impl IntoIterator<Item = (S, f64)>, Vec<S>)>,
    ) {
        let (mut outcomes, mut distances, mut trials) = (Vec::new(), Vec::new(), 0);
        for (law, draws) in samples {
            // The first cell is for outcomes that the law does not list.
            let (mut places, mut cells) = (HashMap::new(), vec![(0.0, 0)]);
            for (outcome, probability) in law {
                let place = *places.entry(outcome).or_insert(cells.len());
                cells.resize(cells.len().max(place + 1), (0.0, 0));
                cells[place].0 += probability;
            }
            draws.iter().for_each(|draw| cells[places.get(draw).copied().unwrap_or(0)].1 += 1);
            trials = draws.len();
            let n = trials as f64;
            let variance = |p: f64| ((p * (1.0 - p)).abs() + distance) / n;
            let typical: f64 = cells.iter().map(|&(p, _)| variance(p).sqrt() / 2.0).sum();
            distances.push((
                distance + typical,
                cells.iter().map(|&(p, hits)| (hits as f64 / n - p).abs() / 2.0).sum(),
            ));
            outcomes.extend(cells);
        }
        self.frequencies_within(
            label,
            distance,
            trials,
            outcomes.into_iter().map(|(p, hits)| (p, p, hits)),
        );

        // Noise adds at most `typical` on average (Jensen), and one draw moves it by 1/n (McDiarmid).
        let margin = ((distances.len() as f64 / self.spend()).ln() / (2 * trials) as f64).sqrt();
        let compare = |(at, (bound, measured)): (usize, (f64, f64))| Comparison {
            at: at as f64,
            bound,
            measured,
            allowed: [0.0, bound + margin],
        };
        let comparisons = distances.into_iter().enumerate().map(compare).collect();
        self.record(&format!("{label} (total variation)"), Relation::AtMost, comparisons);
    }

    /// Checks that independent draws are uniform on [0, 1], at every twentieth of it.
    pub fn uniform(&mut self, label: &str, draws: &[f64]) {
        self.uniform_within(label, 0.0, draws);
    }

    /// Like [`uniform`](Self::uniform), where the distribution function may be off by `distance`.
    pub fn uniform_within(&mut self, label: &str, distance: f64, draws: &[f64]) {
        let below = |u: f64| (u, u, draws.iter().filter(|&&draw| draw <= u).count());
        let events = (1..20).map(|k| below(f64::from(k) / 20.0));
        self.frequencies_within(label, distance, draws.len(), events);
    }

    /// Records means of values in [0, 1], whose expectations may be `distance` beyond their bounds.
    fn sampled(
        &mut self,
        label: &str,
        relation: Relation,
        distance: f64,
        trials: usize,
        means: Vec<(f64, f64, f64)>,
    ) {
        let tail = self.spend() / (2 * means.len()) as f64;
        let range = |p: f64| frequency_range(p.clamp(0.0, 1.0), trials as u64, tail);
        let compare = |(at, bound, measured): (f64, f64, f64)| {
            let [low, high] = if bound.is_nan() {
                [bound; 2]
            } else if distance == 0.0 {
                range(bound)
            } else {
                [range(bound - distance)[0], range(bound + distance)[1]]
            };
            // No mean lies beyond 0 or 1, so one that meets such a limit is not close to failing.
            let allowed = [
                if low == 0.0 { f64::NEG_INFINITY } else { low },
                if high == 1.0 { f64::INFINITY } else { high },
            ];
            Comparison { at, bound, measured, allowed }
        };
        self.record(label, relation, means.into_iter().map(compare).collect());
    }

    /// The false-alarm rate for the next statistical check.
    fn spend(&mut self) -> f64 {
        self.spent += 1;
        self.false_alarm_rate / f64::from(self.spent) / f64::from(self.spent + 1)
    }

    fn record(&mut self, label: &str, relation: Relation, mut comparisons: Vec<Comparison>) {
        for Comparison { allowed: [low, high], .. } in &mut comparisons {
            match relation {
                Relation::AtMost => *low = f64::NEG_INFINITY,
                Relation::AtLeast => *high = f64::INFINITY,
                Relation::Equal => {}
            }
        }
        self.checks.push(Check { label: label.into(), relation, comparisons });
    }
}

/// The same events, with their hits as shares of the trials.
fn shares(
    events: impl IntoIterator<Item = (f64, f64, usize)>,
    trials: usize,
) -> Vec<(f64, f64, f64)> {
    events.into_iter().map(|(at, bound, hits)| (at, bound, hits as f64 / trials as f64)).collect()
}
