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
        let events: Vec<_> = events.into_iter().collect();
        let tail = self.spend() / (2 * events.len()) as f64;
        let compare = |(at, bound, hits): (f64, f64, usize)| {
            let allowed = if bound.is_nan() {
                [bound; 2]
            } else {
                frequency_range(bound.clamp(0.0, 1.0), trials as u64, tail)
            };
            Comparison { at, bound, measured: hits as f64 / trials as f64, allowed }
        };
        self.record(label, relation, events.into_iter().map(compare).collect());
    }

    /// Checks that independent draws have this law.
    pub fn law<S: Eq + Hash>(
        &mut self,
        label: &str,
        law: impl IntoIterator<Item = (S, f64)>,
        draws: Vec<S>,
    ) {
        self.laws(label, [(law, draws)]);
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
            let typical: f64 =
                cells.iter().map(|(p, _)| (p * (1.0 - p) / n).abs().sqrt() / 2.0).sum();
            distances.push((
                typical,
                cells.iter().map(|&(p, hits)| (hits as f64 / n - p).abs() / 2.0).sum(),
            ));
            outcomes.extend(cells);
        }
        self.frequencies(
            label,
            Relation::Equal,
            trials,
            outcomes.into_iter().map(|(p, hits)| (p, p, hits)),
        );

        // The mean distance is at most `typical` (Jensen), and one draw moves it by 1/n (McDiarmid).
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
        let below = |u: f64| (u, u, draws.iter().filter(|&&draw| draw <= u).count());
        self.frequencies(
            label,
            Relation::Equal,
            draws.len(),
            (1..20).map(|k| below(f64::from(k) / 20.0)),
        );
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
