//! Colourings as a model for sequential Monte Carlo: each stage colours one vertex.
//!
//! No Markov chain is involved, so it does not matter whether Glauber dynamics is frozen. Where particles
//! would miss a phase by themselves, each population is steered to a random one.

mod batch;
mod lookahead;
mod order;
mod particles;
mod plain;
mod tilt;

use batch::Row;
use mc_core::logarithms::{ln_sum, pick_by_ln};
use mc_core::smc::{BatchModel, LANES, MAX_SURVEY_POPULATION, Population, Setback, Tuning};
use mc_core::{Cancelled, Observer, Stream, Work};
pub(crate) use order::most_constrained_first;
use particles::{FEW, PartialColorings, Proposal, Recipe};
use rand::RngExt;
use tilt::Tilt;

use crate::limits::population_memory;
use crate::phase::{Atlas, ChartError, Choice};
use crate::{Color, Problem};

/// How many times as long a steered particle takes.
const STEERING: f64 = 4.0;
/// To measure the claim of a phase, all of `FEW` particles are traced back, or one in this many of more.
const TRACED: usize = 8;
/// A trial has few replicas, whose noise should not turn down the forecast that is not softened. Nor can
/// they show that a large population loses a small phase, so scattering is favoured even more.
const SHARP_PREFERENCE: f64 = 3.0;
const SCATTERED_PREFERENCE: f64 = 30.0;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Smc {
    recipe: Recipe,
    /// The softenings that are worth a trial.
    softenings: Vec<u8>,
    /// The phases that populations are steered to, where they would miss some by themselves.
    atlas: Option<Atlas>,
}

/// How a population is run.
#[derive(Clone, Copy, Debug)]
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

impl Smc {
    /// Particles that nothing steers.
    pub(crate) fn free(problem: &Problem, observer: &dyn Observer) -> Result<Self, Cancelled> {
        Ok(Self::following(Recipe::new(problem, false, observer)?, problem))
    }

    /// Particles that an atlas can steer.
    pub(crate) fn steerable(problem: &Problem, observer: &dyn Observer) -> Result<Self, Cancelled> {
        let free = Recipe::new(problem, true, observer)?;
        Ok(Self::following(Recipe { work: free.work * STEERING, ..free }, problem))
    }

    pub(crate) fn with_atlas(mut self, atlas: Atlas) -> Self {
        if atlas.steers_all() {
            self.softenings.truncate(1);
        }
        Self { atlas: Some(atlas), ..self }
    }

    fn following(recipe: Recipe, problem: &Problem) -> Self {
        let softenings = match recipe.proposal {
            Proposal::Lookahead(_) => softenings(problem),
            Proposal::Plain(_) => vec![0],
        };
        Self { recipe, softenings, atlas: None }
    }

    pub(crate) fn softenings(&self) -> &[u8] {
        &self.softenings
    }

    pub(crate) fn is_steered(&self) -> bool {
        self.atlas.is_some()
    }

    /// Whether a survey may run populations of this size.
    pub(crate) fn affords(&self, particles: usize, bytes: usize) -> bool {
        particles <= self.capacity(population_memory(bytes), true)
            && self.recipe.work * particles as f64 <= MAX_SURVEY_POPULATION
    }

    /// The variants are the softenings, and then scattering.
    fn setting(&self, Tuning { particles, variant }: Tuning) -> Setting {
        match self.softenings.get(variant) {
            Some(&softening) => Setting::whole(particles, softening),
            None => Setting { particles, softening: 0, is_scattered: true },
        }
    }

    /// The logarithm of an unbiased estimate of the count.
    pub(crate) fn ln_estimate(
        &self,
        setting: Setting,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled> {
        if self.is_steered() {
            let drawn = self.draw(setting, observer, rng)?;
            return Ok(drawn.map_or(f64::NEG_INFINITY, |(ln_estimate, _)| ln_estimate));
        }
        let mut particles =
            PartialColorings::new(&self.recipe, setting.particles, setting.softening);
        Ok(Population::run(&mut particles, observer, rng)?.ln_estimate())
    }

    /// The same, with a colouring chosen by weight.
    fn draw(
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
        let mut ln_total = f64::NEG_INFINITY;
        let mut kept = None;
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
        let tilt = match &self.recipe.proposal {
            Proposal::Lookahead(lookahead) => {
                Some(Tilt::new(atlas, choices, &self.recipe.order, lookahead, observer)?)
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
        let mut particles =
            PartialColorings::new(&self.recipe, setting.particles, setting.softening)
                .recorded(tilt);
        let population = Population::run(&mut particles, observer, rng)?;
        let mut picked = Vec::new();
        for (particle, ln_share) in population.pick(picks, rng) {
            observer.check()?;
            picked.extend(particles.trace(particle).map(|coloring| Pick { coloring, ln_share }));
        }
        Ok((population.ln_estimate(), picked))
    }
}

impl BatchModel for Smc {
    type Draw = Vec<Color>;

    fn stage_count(&self) -> usize {
        self.recipe.order.len()
    }

    fn particle_work(&self) -> Work {
        self.recipe.work
    }

    fn particle_bytes(&self, with_draw: bool) -> usize {
        // At each step, a history holds a colour and perhaps a parent.
        let history = if with_draw || self.is_steered() { 2 * self.stage_count() } else { 0 };
        (self.recipe.rows + history) * size_of::<Row>() / LANES
    }

    fn weighted_draw(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, Vec<Color>)>, Cancelled> {
        self.draw(self.setting(tuning), observer, rng)
    }

    fn ln_replica(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled> {
        self.ln_estimate(self.setting(tuning), observer, rng)
    }

    fn variants(&self) -> Vec<f64> {
        let preference = |&softening: &u8| if softening == 0 { SHARP_PREFERENCE } else { 1.0 };
        let scattered = self.is_steered().then_some(SCATTERED_PREFERENCE);
        self.softenings.iter().map(preference).chain(scattered).collect()
    }

    fn mixture_particles(&self) -> Option<usize> {
        self.atlas.as_ref().map(Atlas::typical_particles)
    }

    fn explain(&self, setback: Setback) -> String {
        match setback {
            Setback::Extinction => {
                "no colouring was found, and it is not proved that there is none".into()
            }
            Setback::Unsteady(_) if self.is_steered() => ChartError::UnweighedPhase.to_string(),
            Setback::Unsteady(particles) => format!(
                "replicas of {particles} particles still disagree, so k is too tight for this graph or memory too short"
            ),
        }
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
