//! Models that deal with one particle at a time.

use std::f64::consts::LOG2_E;
use std::ops::Range;

use super::batch_model::{BatchModel, Tuning};
use super::population::{Particles, Population};
use super::weights::{LANES, Weights};
use crate::{Cancelled, Observer, Stream, Work};

/// No stage takes less, whatever a model says. Limits on work would otherwise never be reached.
const LEAST_STAGE: Work = Work::nanoseconds(1.0);

/// A sum over the states of a problem, written as stages that a particle goes through.
///
/// The sum is the expected product of the factors that [`advance`](Self::advance) returns.
///
/// - A stage that *extends* a partial solution by a choice of probability q, which multiplies the
///   solution's own weight by w, has the factor w/q.
/// - A stage that *moves* from the unnormalised density f to g has the factor g(x)/f(x), after which it
///   may take steps of any chain that keeps g (Neal 2001, doi:10.1023/A:1008923215028).
///
/// Fewer particles are needed the less the factors vary. So if h forecasts the sum over all that may
/// follow a particle, and is 1 at both ends, it pays to multiply each factor by h(after)/h(before).
pub trait Model: Sync {
    /// All that later stages need of a partial solution. Resampling clones it, so keep it small.
    type Particle: Clone;

    /// The number of stages.
    fn stages(&self) -> usize;

    /// Roughly what one particle takes over all stages.
    fn work(&self) -> Work;

    /// A particle before the first stage. Any random start is a stage.
    fn start(&self) -> Self::Particle;

    /// Takes a particle through one stage, and returns the logarithm of the factor for its weight. After
    /// −∞, which marks a dead end, the particle goes no further.
    fn advance(&self, stage: usize, particle: &mut Self::Particle, rng: &mut Stream) -> f64;

    /// The most memory that a particle holds on the heap.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// The particles of a [`Model`].
pub(super) struct Swarm<'a, M: Model> {
    model: &'a M,
    pub(super) states: Vec<M::Particle>,
}

impl<'a, M: Model> Swarm<'a, M> {
    pub(super) fn new(model: &'a M, particles: usize) -> Self {
        Self { model, states: vec![model.start(); particles.max(1).next_multiple_of(LANES)] }
    }
}

impl<M: Model> Particles for Swarm<'_, M> {
    fn batches(&self) -> usize {
        self.states.len() / LANES
    }

    fn stages(&self) -> usize {
        self.model.stages()
    }

    fn work(&self) -> Work {
        self.model.particle_work()
    }

    fn advance(
        &mut self,
        batch: usize,
        stages: Range<usize>,
        weights: &mut Weights,
        rng: &mut Stream,
    ) {
        let states = &mut self.states[batch * LANES..][..LANES];
        let mut ln_factors: [f64; LANES] =
            std::array::from_fn(
                |lane| {
                    if weights.is_alive(lane) { 0.0 } else { f64::NEG_INFINITY }
                },
            );
        // The particles take turns, so that the processor can overlap them.
        for stage in stages {
            for (state, ln_factor) in states.iter_mut().zip(&mut ln_factors) {
                if *ln_factor > f64::NEG_INFINITY {
                    *ln_factor += self.model.advance(stage, state, rng);
                }
            }
        }
        weights.multiply(ln_factors.map(|ln| ln * LOG2_E));
    }

    fn resample(&mut self, _stage: usize, parents: Vec<u32>) {
        for (child, parent) in parents.into_iter().enumerate() {
            // A survivor is its own parent, and so no disjoint pair.
            if let Ok([child, parent]) = self.states.get_disjoint_mut([child, parent as usize]) {
                child.clone_from(parent);
            }
        }
    }
}

impl<M: Model> BatchModel for M {
    type Draw = M::Particle;

    fn stage_count(&self) -> usize {
        self.stages()
    }

    fn particle_work(&self) -> Work {
        self.work().max(LEAST_STAGE * self.stages().max(1) as f64)
    }

    fn particle_bytes(&self, _with_draw: bool) -> usize {
        self.heap_bytes().saturating_add(size_of::<M::Particle>())
    }

    fn weighted_draw(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, M::Particle)>, Cancelled> {
        let mut swarm = Swarm::new(self, tuning.particles);
        let population = Population::run(&mut swarm, observer, rng)?;
        let picked = population.pick(1, rng).pop();
        Ok(picked.map(|(place, _)| (population.ln_estimate(), swarm.states.swap_remove(place))))
    }

    fn ln_replica(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled> {
        Ok(Population::run(&mut Swarm::new(self, tuning.particles), observer, rng)?.ln_estimate())
    }
}
