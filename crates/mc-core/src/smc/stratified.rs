//! Counting phase by phase, where free particles would miss one.

use super::batch_model::{BatchModel, Tuning};
use super::model::{Model, Swarm};
use super::population::Population;
use super::survey::{Allotment, Phased, Sighting, Survey, SurveyError};
use crate::logarithms::{ln_sum, pick_by_ln};
use crate::outcome::{Cause, Phase, Shortfall};
use crate::{Cancelled, Observer, Run, Stream, Work};

/// The share of the requested error that phases too small to count may take together.
const SLIGHT: f64 = 0.01;
/// The most for one population of a survey.
pub const MAX_SURVEY_POPULATION: Work = Work::seconds(10.0);

/// A model whose states fall into *phases*: families so far apart that particles in one may never meet
/// another, as on either side of a first-order transition. Phase 0 is all that the others leave.
pub trait PhasedModel: Model + Sized {
    /// The number of phases, with phase 0.
    fn phases(&self) -> usize;

    /// The phase of a particle that has been through all stages.
    fn phase_of(&self, particle: &Self::Particle) -> usize;

    /// The same model with proposals that favour a phase other than 0. Its weights must be right for the
    /// states of that phase, and particles that end elsewhere are discarded.
    fn steered(&self, phase: usize) -> Self;
}

/// A [`PhasedModel`] that has been checked for a missed phase, for a [`Counter`](super::Counter) or a
/// [`Sampler`](super::Sampler).
///
/// Each replica adds up one free population, and a steered one for each phase that free ones miss.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stratified<M> {
    /// The free model, and then the one for each further phase.
    models: Vec<M>,
    /// For each phase. One with odds of 0 is left to the free population.
    allotments: Vec<Allotment>,
}

impl<M: PhasedModel> Stratified<M> {
    /// Runs a [`Survey`] for the phases that matter to a relative `error` or total variation, with at most
    /// `memory` bytes for a population.
    pub fn new(model: M, error: f64, memory: usize, run: &Run) -> Result<Self, Shortfall> {
        let steered: Vec<M> = (1..model.phases()).map(|phase| model.steered(phase)).collect();
        let scout = Scout { models: std::iter::once(model).chain(steered).collect(), memory };
        let allotments = match Survey::new(&scout, run.local()).allot(SLIGHT * error, true) {
            Ok(allotments) => allotments.unwrap_or_else(|| vec![Allotment::EVEN]),
            Err(SurveyError::Cancelled(_)) => return Err(Shortfall::stopped(Phase::WarmUp)),
            Err(error) => {
                return Err(Shortfall::new(Phase::WarmUp, Cause::Disagreement, error.to_string()));
            }
        };
        Ok(Self { models: scout.models, allotments })
    }

    /// The phases that free particles miss.
    pub fn steered_phases(&self) -> impl Iterator<Item = usize> {
        (1..self.allotments.len()).filter(|&phase| self.population_for(phase) == phase)
    }

    /// The population that counts a phase: its own, or else the free one.
    fn population_for(&self, phase: usize) -> usize {
        let is_steered = self.allotments.get(phase).is_some_and(|allotment| allotment.odds > 0.0);
        if is_steered { phase } else { 0 }
    }
}

/// A particle, and the logarithm of its share of its population's weight.
type Weighted<M> = (<M as Model>::Particle, f64);

/// The logarithm of the estimate of one population, and its living particles.
fn weighted_particles<M: Model>(
    model: &M,
    particles: usize,
    observer: &dyn Observer,
    rng: &mut Stream,
) -> Result<(f64, Vec<Weighted<M>>), Cancelled> {
    let mut swarm = Swarm::new(model, particles);
    let population = Population::run(&mut swarm, observer, rng)?;
    let living = population.pick(usize::MAX, rng).into_iter();
    let shares = living.map(|(place, ln_share)| (swarm.states[place].clone(), ln_share));
    Ok((population.ln_estimate(), shares.collect()))
}

impl<M: PhasedModel> BatchModel for Stratified<M> {
    type Draw = M::Particle;

    fn stage_count(&self) -> usize {
        self.models.iter().map(M::stages).max().unwrap_or(0)
    }

    fn particle_work(&self) -> Work {
        self.models.iter().map(M::particle_work).fold(Work::default(), Work::max)
    }

    fn particle_bytes(&self, with_draw: bool) -> usize {
        // The living particles are cloned beside their population.
        let most = self.models.iter().map(|model| model.particle_bytes(with_draw)).max();
        most.unwrap_or(0).saturating_mul(2)
    }

    fn weighted_draw(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, M::Particle)>, Cancelled> {
        let mut ln_sizes = Vec::new();
        let mut draws = Vec::new();
        for phase in std::iter::once(0).chain(self.steered_phases()) {
            let model = &self.models[phase];
            let Allotment { odds, particles: least } = self.allotments[phase];
            let size = least.max((odds * tuning.particles as f64) as usize);
            let (ln_estimate, mut particles) = weighted_particles(model, size, observer, rng)?;
            if ln_estimate.is_nan() {
                // The counter must hear of a spoilt weight.
                return Ok(Some((ln_estimate, model.start())));
            }
            particles
                .retain(|(particle, _)| self.population_for(model.phase_of(particle)) == phase);
            let ln_shares: Vec<f64> = particles.iter().map(|&(_, ln_share)| ln_share).collect();
            if let Some(place) = pick_by_ln(&ln_shares, rng) {
                ln_sizes.push(ln_estimate + ln_sum(&ln_shares));
                draws.push(particles.swap_remove(place).0);
            }
        }
        Ok(pick_by_ln(&ln_sizes, rng).map(|place| (ln_sum(&ln_sizes), draws.swap_remove(place))))
    }

    fn ln_replica(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled> {
        let drawn = self.weighted_draw(tuning, observer, rng)?;
        Ok(drawn.map_or(f64::NEG_INFINITY, |(ln_estimate, _)| ln_estimate))
    }
}

/// The models of all phases, as a survey sees them.
struct Scout<M> {
    models: Vec<M>,
    memory: usize,
}

impl<M: PhasedModel> Phased for Scout<M> {
    fn phases(&self) -> usize {
        self.models.len()
    }

    fn softenings(&self) -> &[u8] {
        &[0]
    }

    fn affords(&self, particles: usize) -> bool {
        self.models.iter().all(|model| {
            particles <= model.capacity(self.memory, true) / 2
                && model.particle_work() * particles as f64 <= MAX_SURVEY_POPULATION
        })
    }

    fn sight(
        &self,
        phase: usize,
        particles: usize,
        _softening: u8,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Sighting, Cancelled> {
        let model = &self.models[phase];
        let (ln_estimate, living) = weighted_particles(model, particles, observer, rng)?;
        let mut ln_shares = vec![f64::NEG_INFINITY; self.models.len()];
        for (particle, ln_share) in living {
            let seen = Some(model.phase_of(&particle)).filter(|&seen| seen < ln_shares.len());
            let total = &mut ln_shares[seen.unwrap_or(0)];
            *total = ln_sum(&[*total, ln_share]);
        }
        Ok(Sighting { particles, ln_estimate, ln_shares })
    }
}
