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
mod tilt;

pub use estimation::Shortfall;
pub(crate) use estimation::{Estimation, LEAST_REPLICAS};
use lookahead::Lookahead;
use mc_core::logarithms::{ln_sum, pick_by_ln};
use mc_core::{Cancelled, Observer, Run, Stream};
pub(crate) use order::most_constrained_first;
use plain::Plain;
use population::{Batch, LANES, Population, Row};
use rand::RngExt;
use tilt::Tilt;

use crate::phase::{self, Atlas, Choice};
use crate::{Color, Problem};

/// The most vertices between looks at the weights.
const LONGEST_STAGE: usize = 1024;
/// The most work, in about nanoseconds, that a particle does between looks at the observer.
const LONGEST_DEAFNESS: f64 = 2e6;
/// How many times as long a steered particle takes.
const STEERING: f64 = 4.0;
/// To measure the claim of a phase, all of a few particles are traced back, or one in `TRACED` of many.
const FEW: usize = 64;
const TRACED: usize = 8;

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
    /// The phases that populations are steered to, where they would miss some by themselves.
    atlas: Option<Atlas>,
}

/// How a population is run.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Setting {
    pub(crate) particles: usize,
    softening: u8,
    /// Whether the particles are scattered over many small populations, each with phases of its own.
    is_scattered: bool,
}

impl Setting {
    pub(crate) const LEAST: Self = Self { particles: LANES, softening: 0, is_scattered: false };

    /// The particles form one population.
    pub(crate) fn whole(particles: usize, softening: u8) -> Self {
        Self { particles, softening, is_scattered: false }
    }
}

/// A colouring, and the logarithm of the share of its population's weight that it stands for.
pub(crate) struct Pick {
    pub(crate) coloring: Vec<Color>,
    pub(crate) ln_share: f64,
}

/// All that is needed to trace a particle back.
#[derive(Default)]
struct History {
    /// For each batch, the colours at each step.
    colors: Vec<Vec<Row>>,
    /// The step before which each resampling took place, and the parent of each particle.
    parents: Vec<(usize, Vec<u32>)>,
}

impl History {
    fn trace(&self, mut particle: usize, order: &[u32]) -> Vec<Color> {
        let (mut coloring, mut resamplings) =
            (vec![0; order.len()], self.parents.iter().rev().peekable());
        for (step, &v) in order.iter().enumerate().rev() {
            coloring[v as usize] = self.colors[particle / LANES][step].0[particle % LANES];
            if let Some((_, parents)) = resamplings.next_if(|(at, _)| *at == step) {
                particle = parents[particle] as usize;
            }
        }
        coloring
    }
}

impl Smc {
    /// Particles for some pieces side by side, which miss no known phase with `tolerance` of the count.
    pub(crate) fn new(
        pieces: &[&Problem],
        tolerance: f64,
        bytes: usize,
        run: &Run,
    ) -> Result<Self, Shortfall> {
        let whole = Problem::disjoint_union(pieces.iter().copied());
        run.observer.check()?;
        Ok(match phase::chart(pieces, &whole, tolerance, bytes, run)? {
            None => Self::free(&whole, false, run.observer)?,
            Some(atlas) => Self::steerable(&whole, run.observer)?.with_atlas(atlas),
        })
    }

    pub(crate) fn steerable(problem: &Problem, observer: &dyn Observer) -> Result<Self, Cancelled> {
        let free = Self::free(problem, true, observer)?;
        Ok(Self { cost: STEERING * free.cost, ..free })
    }

    pub(crate) fn with_atlas(mut self, atlas: Atlas) -> Self {
        if atlas.steers_all() {
            self.softenings.truncate(1);
        }
        Self { atlas: Some(atlas), ..self }
    }

    fn free(
        problem: &Problem,
        must_look_ahead: bool,
        observer: &dyn Observer,
    ) -> Result<Self, Cancelled> {
        let order = most_constrained_first(problem, observer)?;
        let (n, m, k) =
            (problem.vertices() as f64, problem.edge_count() as f64, f64::from(problem.colors()));
        // Looking ahead takes time in proportion to k, and gains little where colours abound.
        let (rows, cost, proposal) = if must_look_ahead || k <= 128.0 || k * n <= 16.0 * m {
            let lookahead = Lookahead::new(problem, &order, observer)?;
            (lookahead.rows(), 2.0 * n + 0.06 * k * (3.0 * n + m), Proposal::Lookahead(lookahead))
        } else {
            (order.len(), 20.0 * (n + m), Proposal::Plain(Plain::new(problem, &order)))
        };
        let softenings =
            if matches!(proposal, Proposal::Plain(_)) { vec![0] } else { softenings(problem) };
        Ok(Self { order, proposal, softenings, rows, cost, atlas: None })
    }

    pub(crate) fn softenings(&self) -> &[u8] {
        &self.softenings
    }

    /// The ways to run this many particles that are worth a trial.
    fn settings(&self, particles: usize) -> Vec<Setting> {
        let whole = |&softening: &u8| Setting { particles, softening, is_scattered: false };
        let scattered = Setting { particles, softening: 0, is_scattered: true };
        self.softenings.iter().map(whole).chain(self.is_steered().then_some(scattered)).collect()
    }

    pub(crate) fn is_steered(&self) -> bool {
        self.atlas.is_some()
    }

    /// About the nanoseconds that a replica takes.
    pub(crate) fn work(&self, setting: Setting) -> f64 {
        self.cost
            * setting.particles.max(self.atlas.as_ref().map_or(0, Atlas::typical_particles)) as f64
    }

    /// Whether a survey may run populations of this size.
    pub(crate) fn affords(&self, particles: usize, bytes: usize) -> bool {
        particles <= self.capacity(bytes / 4, true)
            && particles as f64 * self.cost <= estimation::STUBBORN
    }

    /// Why replicas of this size disagree.
    fn unsteady(&self, particles: usize) -> Shortfall {
        if self.is_steered() { Shortfall::UnweighedPhase } else { Shortfall::Unsteady(particles) }
    }

    /// The size of a population that costs nothing to speak of, or else one batch.
    fn least_particles(&self) -> usize {
        ((2e5 / self.cost) as usize).clamp(1, 1024).next_multiple_of(LANES)
    }

    /// The most particles that fit in this memory.
    fn capacity(&self, bytes: usize, with_history: bool) -> usize {
        let rows =
            8 + self.rows + usize::from(with_history || self.is_steered()) * 2 * self.order.len();
        (bytes / size_of::<Row>() / rows).max(1) * LANES
    }

    /// The logarithm of an unbiased estimate of the count.
    pub(crate) fn ln_estimate(
        &self,
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled> {
        if self.is_steered() {
            let drawn = self.weighted_draw(setting, observer, rng)?;
            return Ok(drawn.map_or(f64::NEG_INFINITY, |(ln_estimate, _)| ln_estimate));
        }
        Ok(self.run(setting, None, None, observer, rng)?.ln_mean_weight())
    }

    /// The same, with a colouring chosen by weight. Under the law that is tilted by the estimate, the
    /// colouring is exactly uniform (Andrieu, Doucet and Holenstein).
    pub(crate) fn weighted_draw(
        &self,
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, Vec<Color>)>, Cancelled> {
        let Some(atlas) = &self.atlas else {
            let (ln_estimate, mut picks) = self.traced(setting, None, 1, observer, rng)?;
            return Ok(picks.pop().map(|pick| (ln_estimate, pick.coloring)));
        };
        // Scattered populations grow too, but far more slowly than their number.
        let least = match setting.is_scattered {
            true => (setting.particles / LANES).isqrt().isqrt() * LANES,
            false => setting.particles,
        };
        let populations = (setting.particles / least.max(atlas.typical_particles())).max(1);
        let small = Setting { particles: least, ..setting };
        let (mut ln_total, mut kept) = (f64::NEG_INFINITY, None);
        for _ in 0..populations {
            if let Some((ln_estimate, coloring)) = self.claimed_draw(atlas, small, observer, rng)? {
                ln_total = ln_sum(&[ln_total, ln_estimate]);
                if rng.random::<f64>() < (ln_estimate - ln_total).exp() {
                    kept = Some(coloring);
                }
            }
        }
        Ok(kept.map(|coloring| (ln_total - (populations as f64).ln(), coloring)))
    }

    /// The same, from one population that is steered to random phases and weighted by their claims.
    fn claimed_draw(
        &self,
        atlas: &Atlas,
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, Vec<Color>)>, Cancelled> {
        let (choices, ln_probability) = atlas.choose(rng);
        let setting =
            Setting { particles: setting.particles.max(atlas.particles(&choices)), ..setting };
        let (ln_estimate, mut picks) = self.steered(atlas, &choices, setting, observer, rng)?;
        let mut claims = Vec::new();
        for Pick { coloring, ln_share } in &picks {
            observer.check()?;
            claims.push(ln_share + atlas.ln_claim(&choices, coloring));
        }
        let ln_estimate = ln_estimate + ln_sum(&claims) - ln_probability;
        Ok(pick_by_ln(&claims, rng).map(|pick| (ln_estimate, picks.swap_remove(pick).coloring)))
    }

    /// The logarithm of the estimate of a population that is steered to some phases, and enough of its
    /// colourings to measure their claim.
    pub(crate) fn steered(
        &self,
        atlas: &Atlas,
        choices: &[Choice],
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<(f64, Vec<Pick>), Cancelled> {
        let tilt = match &self.proposal {
            Proposal::Lookahead(lookahead) => {
                Some(Tilt::new(atlas, choices, &self.order, lookahead, observer)?)
            }
            Proposal::Plain(_) => None,
        };
        self.traced(setting, tilt.as_ref(), FEW.max(setting.particles / TRACED), observer, rng)
    }

    /// The logarithm of an estimate, and some colourings that are chosen by weight.
    fn traced(
        &self,
        setting: Setting,
        tilt: Option<&Tilt>,
        picks: usize,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<(f64, Vec<Pick>), Cancelled> {
        let colors = vec![vec![Row::default(); self.order.len()]; setting.particles / LANES];
        let mut history = History { colors, ..History::default() };
        let population = self.run(setting, tilt, Some(&mut history), observer, rng)?;
        let trace = |(particle, ln_share)| {
            observer
                .check()
                .map(|()| Pick { coloring: history.trace(particle, &self.order), ln_share })
        };
        let picks = population.pick(picks, rng).into_iter().map(trace).collect::<Result<_, _>>()?;
        Ok((population.ln_mean_weight(), picks))
    }

    fn run(
        &self,
        Setting { particles, softening, .. }: Setting,
        tilt: Option<&Tilt>,
        mut history: Option<&mut History>,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Population, Cancelled> {
        let mut population = Population::new(particles / LANES, self.rows);
        let (mut done, mut stage, mut evenness) = (0, 2, 1.0);
        let longest = ((LONGEST_DEAFNESS / self.cost * self.order.len() as f64) as usize)
            .clamp(2, LONGEST_STAGE);
        let mut scratch = Vec::new();
        while done < self.order.len() {
            let steps = done..self.order.len().min(done + stage);
            done = steps.end;
            for (index, (weights, rows)) in population.batches().enumerate() {
                if (index % 16 == 0 || self.cost > 1e5) && self.cost * particles as f64 > 1e6 {
                    observer.check()?;
                }
                let colors = history.as_mut().map(|history| &mut history.colors[index][..]);
                let batch = Batch { steps: steps.clone(), weights, rows, colors };
                match &self.proposal {
                    Proposal::Lookahead(lookahead) => {
                        lookahead.advance(batch, softening, tilt, &mut scratch, rng)
                    }
                    Proposal::Plain(plain) => plain.advance(batch, rng),
                }
            }
            let Some(mut now) = population.evenness() else { break };
            if tilt.is_some() && particles <= FEW {
                now = population.evenness_of_most().max(f64::MIN_POSITIVE);
            }
            // A batch runs through a stage while it is in cache, so stages are as long as the weights allow.
            stage = match now / std::mem::replace(&mut evenness, now) {
                ..0.7 => stage.div_ceil(2),
                0.9.. => longest.min(2 * stage),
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
