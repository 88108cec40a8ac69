//! What the counter and the sampler ask of a model that runs its own populations.

use super::weights::LANES;
use crate::{Cancelled, Observer, Stream, Work};

/// The bytes that the engine itself holds for a particle: its weights, and the lists of a resampling.
const OVERHEAD: usize = 32;

/// How a population is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tuning {
    /// Its size, a positive multiple of [`LANES`].
    pub particles: usize,
    /// The place of one of the model's [variants](BatchModel::variants).
    pub variant: usize,
}

/// Why no size of population will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Setback {
    /// No particle lived through all stages.
    #[error("every particle met a dead end, and it is not proved that there is no solution")]
    Extinction,
    /// Populations of this size disagree, and larger ones do not fit or show no progress.
    #[error(
        "replicas of {0} particles still disagree, so the weights are too uneven or memory too short"
    )]
    Unsteady(usize),
}

/// A model that lays out its particles itself, and hands them to [`Population::run`](super::Population::run).
///
/// Every [`Model`](super::Model) is one.
pub trait BatchModel: Sync {
    /// What a particle that has been through all stages stands for.
    type Draw;

    /// The number of stages. The interval allows for a rounding of the weights at each.
    fn stage_count(&self) -> usize;

    /// What one particle takes over all stages.
    fn particle_work(&self) -> Work;

    /// The memory of one particle, in a population that gives a draw or only an estimate.
    fn particle_bytes(&self, with_draw: bool) -> usize;

    /// The logarithm of an unbiased estimate Ẑ, and a draw that is chosen by weight, unless Ẑ is 0.
    ///
    /// Under the law that is tilted by Ẑ, the draw follows the target exactly (Andrieu, Doucet and
    /// Holenstein 2010, doi:10.1111/j.1467-9868.2009.00736.x).
    fn weighted_draw(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Option<(f64, Self::Draw)>, Cancelled>;

    /// The logarithm of such an estimate alone.
    fn ln_replica(
        &self,
        tuning: Tuning,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<f64, Cancelled>;

    /// The ways to run a population, such as proposals, of which a trial picks the steadiest. For each,
    /// the factor by which it may be noisier than the others and still be picked. There is at least one.
    fn variants(&self) -> Vec<f64> {
        vec![1.0]
    }

    /// If each estimate comes from a random phase, the particles that it typically takes at the least.
    fn mixture_particles(&self) -> Option<usize> {
        None
    }

    /// A setback in the words of the model, with any remedy.
    fn explain(&self, setback: Setback) -> String {
        setback.to_string()
    }

    /// The most particles that fit in this memory, or else one batch. Parents are `u32`s.
    fn capacity(&self, bytes: usize, with_draw: bool) -> usize {
        let particles = bytes / self.particle_bytes(with_draw).saturating_add(OVERHEAD);
        (particles.min(u32::MAX as usize) / LANES).max(1) * LANES
    }
}
