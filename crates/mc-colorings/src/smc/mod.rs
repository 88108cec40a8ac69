//! Sequential Monte Carlo: colouring one vertex after another, in a population of weighted particles.
//!
//! The weight of a particle is the inverse of the probability of its choices, so the mean final weight
//! is an unbiased estimate of the count. Resampling by any positive *guide* keeps it so, if each copy's
//! weight is divided by its expected number of copies. No Markov chain is involved, so it does not
//! matter whether Glauber dynamics is frozen.

mod estimation;
mod lookahead;
mod order;
mod plain;
mod population;

pub use estimation::Shortfall;
pub(crate) use estimation::{Estimation, LEAST_REPLICAS};
use lookahead::Lookahead;
use mc_core::{Cancelled, Observer, Stream};
use plain::Plain;
use population::{Batch, LANES, Population, Row};

use crate::{Color, Problem};

/// The most vertices between looks at the weights.
const LONGEST_STAGE: usize = 1024;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Proposal {
    Lookahead(Lookahead),
    Plain(Plain),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Smc {
    order: Vec<u32>,
    proposal: Proposal,
    /// The softenings that are worth a trial.
    softenings: Vec<u8>,
    /// The rows of state that a particle needs.
    rows: usize,
    /// About the nanoseconds that a particle takes.
    cost: f64,
}

/// How a population is run.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Setting {
    pub(crate) particles: usize,
    softening: u8,
}

/// All that is needed to trace a particle back.
#[derive(Default)]
struct History {
    /// For each batch, the colours at each step.
    colors: Vec<Vec<Row>>,
    /// The step before which each resampling took place, and the parent of each particle.
    parents: Vec<(usize, Vec<u32>)>,
}

impl Smc {
    pub(crate) fn new(problem: &Problem) -> Self {
        let order = order::most_constrained_first(problem);
        let (n, m, k) =
            (problem.vertices() as f64, problem.edge_count() as f64, f64::from(problem.colors()));
        // Looking ahead takes time in proportion to k, and gains little where colours abound.
        let (rows, cost, proposal) = if k <= 128.0 || k * n <= 16.0 * m {
            let lookahead = Lookahead::new(problem, &order);
            (lookahead.rows(), 2.0 * n + 0.06 * k * (3.0 * n + m), Proposal::Lookahead(lookahead))
        } else {
            (order.len(), 20.0 * (n + m), Proposal::Plain(Plain::new(problem, &order)))
        };
        let softenings =
            if matches!(proposal, Proposal::Plain(_)) { vec![0] } else { softenings(problem) };
        Self { order, proposal, softenings, rows, cost }
    }

    /// The size of a population that costs nothing to speak of, or else one batch.
    fn least_particles(&self) -> usize {
        ((2e5 / self.cost) as usize).clamp(1, 1024).next_multiple_of(LANES)
    }

    /// The most particles that fit in this memory.
    fn capacity(&self, bytes: usize, with_history: bool) -> usize {
        let rows = 8 + self.rows + usize::from(with_history) * 2 * self.order.len();
        (bytes / size_of::<Row>() / rows).max(1) * LANES
    }

    /// The logarithm of an unbiased estimate of the count.
    fn ln_estimate(
        &self,
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled> {
        Ok(self.run(setting, None, observer, rng)?.ln_mean_weight())
    }

    /// The same, with a colouring chosen by weight. Under the law that is tilted by the estimate, the
    /// colouring is exactly uniform (Andrieu, Doucet and Holenstein).
    pub(crate) fn weighted_draw(
        &self,
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, Vec<Color>)>, Cancelled> {
        let colors = vec![vec![Row::default(); self.order.len()]; setting.particles / LANES];
        let mut history = History { colors, ..History::default() };
        let population = self.run(setting, Some(&mut history), observer, rng)?;
        let Some(mut particle) = population.pick(rng) else { return Ok(None) };
        let mut coloring = vec![0; self.order.len()];
        for (step, &v) in self.order.iter().enumerate().rev() {
            coloring[v as usize] = history.colors[particle / LANES][step].0[particle % LANES];
            if let Some((_, parents)) = history.parents.pop_if(|(at, _)| *at == step) {
                particle = parents[particle] as usize;
            }
        }
        Ok(Some((population.ln_mean_weight(), coloring)))
    }

    fn run(
        &self,
        Setting { particles, softening }: Setting,
        mut history: Option<&mut History>,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Population, Cancelled> {
        let mut population = Population::new(particles / LANES, self.rows);
        let (mut done, mut stage, mut evenness) = (0, 2, 1.0);
        let mut scratch = Vec::new();
        while done < self.order.len() {
            let steps = done..self.order.len().min(done + stage);
            done = steps.end;
            for (index, (weights, rows)) in population.batches().enumerate() {
                if index % 16 == 0 && self.cost * particles as f64 > 1e6 {
                    observer.check()?;
                }
                let colors = history.as_mut().map(|history| &mut history.colors[index][..]);
                let batch = Batch { steps: steps.clone(), weights, rows, colors };
                match &self.proposal {
                    Proposal::Lookahead(lookahead) => {
                        lookahead.advance(batch, softening, &mut scratch, rng)
                    }
                    Proposal::Plain(plain) => plain.advance(batch, rng),
                }
            }
            let Some(now) = population.evenness() else { break };
            // A batch runs through a stage while it is in cache, so stages are as long as the weights allow.
            stage = match now / std::mem::replace(&mut evenness, now) {
                ..0.7 => stage.div_ceil(2),
                0.9.. => LONGEST_STAGE.min(2 * stage),
                _ => stage,
            };
            if now < 0.6 && done < self.order.len() {
                let parents = population.resample(rng);
                history
                    .iter_mut()
                    .for_each(|history| history.parents.push((done, parents.clone())));
                evenness = 1.0;
            }
        }
        Ok(population)
    }
}

/// Only a dense part can make the forecast overconfident, and it needs h vertices of degree h.
fn softenings(problem: &Problem) -> Vec<u8> {
    let reaches =
        |h: usize| (0..problem.vertices()).filter(|&v| problem.degree(v) >= h).count() >= h;
    [(0, 0), (1, 3), (2, 6), (4, 12), (8, 48)]
        .into_iter()
        .filter(|&(_, h)| reaches(h))
        .map(|(softening, _)| softening)
        .collect()
}
