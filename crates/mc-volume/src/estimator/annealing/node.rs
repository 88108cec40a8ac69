//! E|z|² at one β, from billiard chains that continue from round to round.

use std::array::from_fn;
use std::sync::Arc;

use mc_core::replication::Stratum;
use mc_core::{Kernel, Moments, Stream, Uncertainty, Work};
use statrs::function::gamma::ln_gamma;

use super::regression::{Average, Batch, Regression};
use crate::walk::billiard::{IMPACT_MOMENTS, Table};
use crate::walk::{Billiard, BilliardState, Flights, LANES};

/// Flights summed before the regression sees them, so that it fits the variance of long sums.
const BATCH: u64 = 3;
/// Batches in the first round: enough to fit the controls.
pub(super) const FIRST_BATCHES: f64 = 8.0;

/// Some batches of one set of chains.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Leg {
    slot: usize,
    /// `None` for new chains.
    state: Option<Box<BilliardState>>,
    pub(super) batches: u64,
}

/// What legs have measured.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Samples {
    regression: Regression,
    reflections: u64,
    /// The mean of |z|² over the first flight of each chain.
    first: Moments,
    /// That mean over each kept flight, and its change from the flight before.
    levels: Moments,
    jumps: Moments,
}

/// The chains at one β, and all that they have measured.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    slots: Vec<Option<Box<BilliardState>>>,
    samples: Samples,
}

/// The estimate of E|z|².
pub(super) struct Summary {
    pub(super) value: f64,
    pub(super) across_chains: Uncertainty,
    pub(super) within_chains: Uncertainty,
    /// What may be left of the start at the origin.
    pub(super) start_bias: f64,
}

impl Leg {
    pub(super) fn run(
        &mut self,
        table: Arc<Table>,
        beta: f64,
        burn_in: u32,
        rng: &mut Stream,
    ) -> Samples {
        let controls = Controls::new(table.dimension(), beta);
        let walk = Billiard::on_sphere(table, beta);
        let level = |flights: &Flights| flights.square_norm.map(|sum| sum / flights.duration);
        let mut samples = Samples::default();
        let mut state = self.state.take().map(|state| *state).unwrap_or_else(|| {
            let mut state = walk.start();
            samples.first = level(&walk.step(&mut state, rng)).into_iter().collect();
            walk.advance(&mut state, u64::from(burn_in) - 1, rng);
            state
        });
        let mut previous: Option<[f64; LANES]> = None;
        for _ in 0..self.batches {
            let mut batches = [Batch::zeros(); LANES];
            for _ in 0..BATCH {
                let flights = walk.step(&mut state, rng);
                batches = from_fn(|lane| batches[lane] + controls.of(&flights, lane));
                samples.reflections += flights.reflections;
                let levels = level(&flights);
                samples.levels.merge(levels.into_iter().collect());
                if let Some(previous) = previous.replace(levels) {
                    samples.jumps.merge((0..LANES).map(|k| levels[k] - previous[k]).collect());
                }
            }
            samples.regression.push(&batches);
        }
        self.state = Some(Box::new(state.at_rest()));
        samples
    }
}

impl Node {
    /// Shares the batches among up to `parts` sets of chains.
    pub(super) fn legs(&self, batches: f64, parts: usize) -> impl Iterator<Item = Leg> {
        // New chains pay for a burn-in, so there is at most one set for this many batches.
        const WORTH_A_START: f64 = 64.0;
        let affordable = (self.samples.regression.batches as f64 + batches) / WORTH_A_START;
        let parts = parts.min(affordable as usize).max(1);
        let batches = (batches / parts as f64).ceil() as u64;
        (0..parts).map(move |slot| Leg {
            slot,
            state: self.slots.get(slot).cloned().flatten(),
            batches,
        })
    }

    pub(super) fn merge(&mut self, leg: Leg, new: &Samples) {
        self.slots.resize(self.slots.len().max(leg.slot + 1), None);
        self.slots[leg.slot] = leg.state;
        let own = &mut self.samples;
        own.regression.merge(&new.regression);
        own.reflections += new.reflections;
        own.first.merge(new.first);
        own.levels.merge(new.levels);
        own.jumps.merge(new.jumps);
    }

    /// `None` without samples.
    pub(super) fn summary(&self, burn_in: u32) -> Option<Summary> {
        let Samples { regression, first, levels, jumps, .. } = &self.samples;
        let Average { value, across_chains, within_chains } =
            (regression.batches > 0).then(|| regression.average())?;
        // The first flight's offset fades by the correlation between flights, and what is left
        // after the burn-in is spread over all the flights of its chain.
        let correlation = (1.0 - jumps.variance() / levels.variance() / 2.0).clamp(0.0, 0.999);
        let left = (first.mean() - value).abs() * correlation.powi(burn_in as i32);
        let start_bias = left / (1.0 - correlation) * first.count() as f64 / levels.count() as f64;
        Some(Summary { value, across_chains, within_chains, start_bias })
    }

    /// This node as a stratum whose unit is a batch of every lane.
    pub(super) fn stratum(&self, variance: f64, table: &Table) -> Stratum {
        let done = self.samples.regression.batches as f64;
        // A flight's three matrix products cost about as much as 0.4 d reflections.
        let launches = (BATCH * LANES as u64) as f64 * (0.4 * table.dimension() as f64 + 20.0);
        let reflections = self.samples.reflections as f64 / done + launches;
        Stratum { done, variance, work: Work::entries(reflections * table.reflection_cost()) }
    }
}

/// Functions of a flight that have mean zero in equilibrium.
struct Controls {
    d: f64,
    beta: f64,
    impact_moments: [f64; IMPACT_MOMENTS],
}

impl Controls {
    fn new(d: usize, beta: f64) -> Self {
        // Wherever a chain meets a facet, its speed of impact u has u²/d ~ Beta(1, (d − 1)/2).
        let d = d as f64;
        let moment = |j: usize| {
            let j = j as f64 / 2.0;
            let half = (d + 1.0) / 2.0;
            (j * d.ln() + ln_gamma(1.0 + j) + ln_gamma(half) - ln_gamma(half + j)).exp()
        };
        Self { d, beta, impact_moments: from_fn(moment) }
    }

    fn of(&self, flights: &Flights, lane: usize) -> Batch {
        let time = flights.duration;
        let integral = flights.square_norm[lane];
        let impacts = flights.impacts.map(|moment| moment[lane]);
        let [first, second, third, fourth] =
            from_fn(|j| impacts[j + 1] - self.impact_moments[j + 1] * impacts[0]);
        let [start, end, excess] = flights.ends.map(|end| end[lane]);
        // The virial theorem: the pressure on the facets is d − βE|z|².
        let virial = 2.0 * impacts[1] - self.d * time + self.beta * integral;
        let virial = if flights.trapped[lane] { 0.0 } else { virial };
        [time, virial, first, second, third, fourth, start, end, excess, integral].into()
    }
}
