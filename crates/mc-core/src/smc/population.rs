//! One population on its way through the stages: its weights, and when and how it is resampled.

use std::f64::consts::LN_2;
use std::ops::Range;

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use super::weights::{LANES, Weights, Wide};
use crate::{Cancelled, Observer, Stream, Work};

/// A population is resampled when its effective sample size falls below this share of its particles.
const RESAMPLE_BELOW: f64 = 0.6;
/// A stretch is the stages between two looks at the weights. A batch runs through it while in cache, so
/// it is as long as the weights allow, between these lengths.
const FIRST_STRETCH: usize = 2;
const LONGEST_STRETCH: usize = 1024;
/// The next stretch is half as long if one keeps less than the first share of the effective sample size,
/// and twice as long if it keeps the second.
const STEEP_LOSS: f64 = 0.7;
const SLIGHT_LOSS: f64 = 0.9;
/// The most that a particle does between looks at the observer.
const LONGEST_DEAFNESS: Work = Work::milliseconds(2.0);
/// A population that takes less than this never looks at the observer.
const BRIEF_POPULATION: Work = Work::milliseconds(1.0);
/// Particles that take less than this look only once in `BATCHES_PER_LOOK` batches.
const BRIEF_PARTICLE: Work = Work::nanoseconds(1e5);
const BATCHES_PER_LOOK: usize = 16;

/// The states of the particles of one population, in batches of [`LANES`].
///
/// Particle `i` is in lane `i % LANES` of batch `i / LANES`.
pub trait Particles {
    /// The number of batches, which is at least 1.
    fn batches(&self) -> usize;

    /// The number of stages.
    fn stages(&self) -> usize;

    /// What one particle takes over all stages.
    fn work(&self) -> Work;

    /// Takes one batch through some stages, and updates its weights.
    fn advance(
        &mut self,
        batch: usize,
        stages: Range<usize>,
        weights: &mut Weights,
        rng: &mut Stream,
    );

    /// Makes each particle a copy of its parent, just before a stage. A parent is its own parent, so the
    /// copies can be made in place and in any order.
    fn resample(&mut self, stage: usize, parents: Vec<u32>);

    /// Whether a few heavy particles should cause no resampling. In a small population that is steered to
    /// one phase, those that stray into a larger phase would crowd out the rest.
    fn tolerates_strays(&self) -> bool {
        false
    }
}

/// The weights of particles that have been through all stages.
#[derive(Clone, Debug)]
pub struct Population {
    weights: Vec<Weights>,
    /// A power of two that all weights share.
    exponent: i64,
    /// The guide of each particle at the last look.
    guides: Vec<f64>,
}

impl Population {
    /// Takes some particles through all stages, and resamples them whenever their weights are uneven.
    pub fn run(
        particles: &mut impl Particles,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Self, Cancelled> {
        let stages = particles.stages();
        let work = particles.work();
        let weights = vec![Weights { weight: Wide::ONE, guide: Wide::ONE }; particles.batches()];
        let mut population = Self { weights, exponent: 0, guides: Vec::new() };

        let listens = work * population.size() as f64 > BRIEF_POPULATION;
        let longest = (LONGEST_DEAFNESS / work * stages as f64) as usize;
        let longest = longest.clamp(FIRST_STRETCH, LONGEST_STRETCH);
        let mut done = 0;
        let mut stretch = FIRST_STRETCH;
        let mut last_share = 1.0;
        while done < stages {
            let end = stages.min(done + stretch);
            for (batch, weights) in population.weights.iter_mut().enumerate() {
                if listens && (batch % BATCHES_PER_LOOK == 0 || work > BRIEF_PARTICLE) {
                    observer.check()?;
                }
                particles.advance(batch, done..end, weights, rng);
            }
            done = end;

            let Some(mut share) = population.rescale() else { break };
            if particles.tolerates_strays() {
                share = population.trimmed_effective_share().max(f64::MIN_POSITIVE);
            }
            stretch = match share / last_share {
                ..STEEP_LOSS => stretch.div_ceil(2),
                SLIGHT_LOSS.. => longest.min(2 * stretch),
                _ => stretch,
            };
            last_share = share;
            if share < RESAMPLE_BELOW && done < stages {
                particles.resample(done, population.resample(rng));
                last_share = 1.0;
            }
        }
        Ok(population)
    }

    /// The logarithm of the mean weight, which is an unbiased estimate.
    pub fn ln_estimate(&self) -> f64 {
        (self.values().sum::<f64>() / self.size() as f64).ln() + self.exponent as f64 * LN_2
    }

    /// Some living particles, each with the logarithm of the share of the weight that it stands for: all of
    /// them if `count` allows, and otherwise independent ones in proportion to their weights.
    pub fn pick(&self, count: usize, rng: &mut Stream) -> Vec<(usize, f64)> {
        let Ok(law) = WeightedIndex::new(self.values()) else { return Vec::new() };
        if count < self.size() {
            return (0..count).map(|_| (rng.sample(&law), -(count as f64).ln())).collect();
        }
        let living = self.values().enumerate().filter(|&(_, weight)| weight > 0.0);
        living.map(|(particle, weight)| (particle, (weight / law.total_weight()).ln())).collect()
    }

    fn size(&self) -> usize {
        LANES * self.weights.len()
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.weights.iter().flat_map(|batch| batch.weight.values())
    }

    /// Brings the largest weight and guide near 1. Returns the effective sample size of the guides as a
    /// share of the particles, if any lives.
    fn rescale(&mut self) -> Option<f64> {
        let top_weight =
            self.weights.iter().filter_map(|batch| batch.weight.top_exponent()).max()?;
        let top_guide = self.weights.iter().filter_map(|batch| batch.guide.top_exponent()).max()?;
        self.exponent += i64::from(top_weight);
        self.guides.clear();
        let mut sums = [0.0; LANES];
        let mut squares = [0.0; LANES];
        for Weights { weight, guide } in &mut self.weights {
            weight.lower(top_weight);
            guide.lower(top_guide);
            let values = guide.values();
            for lane in 0..LANES {
                sums[lane] += values[lane];
                squares[lane] += values[lane] * values[lane];
            }
            self.guides.extend(values);
        }
        let effective = sums.iter().sum::<f64>().powi(2) / squares.iter().sum::<f64>();
        Some(effective / self.size() as f64)
    }

    /// The same share, with the greatest quarter of the guides cut down to the next.
    fn trimmed_effective_share(&self) -> f64 {
        let mut guides = self.guides.clone();
        let place = guides.len() * 3 / 4 - 1;
        let most = *guides.select_nth_unstable_by(place, f64::total_cmp).1;
        let cut = || guides.iter().map(|guide| (guide / most).min(1.0));
        let effective = cut().sum::<f64>().powi(2) / cut().map(|guide| guide * guide).sum::<f64>();
        // Cutting flatters, so the share is squared to be about as strict.
        if most > 0.0 { (effective / guides.len() as f64).powi(2) } else { 0.0 }
    }

    /// Systematic resampling by the guides (Kitagawa 1996, doi:10.1080/10618600.1996.10474692). Returns
    /// the parent of each particle. A survivor keeps its place, so only the others are overwritten.
    fn resample(&mut self, rng: &mut Stream) -> Vec<u32> {
        let size = self.size();
        let scale = size as f64 / self.guides.iter().sum::<f64>();
        let mut reach = rng.random::<f64>();
        let mut placed = 0;
        let mut spare = Vec::with_capacity(size);
        let mut vacant = Vec::with_capacity(size);
        for (i, guide) in self.guides.iter().enumerate() {
            reach += guide * scale;
            let copies = (reach as usize).min(size) - placed;
            placed += copies;
            let mantissa = &mut self.weights[i / LANES].weight.mantissa[i % LANES];
            // Should rounding leave a vacancy unfilled, it then counts for nothing.
            *mantissa =
                if copies > 0 { (f64::from(*mantissa) / (guide * scale)) as f32 } else { 0.0 };
            vacant.extend((copies == 0).then_some(i));
            spare.extend(std::iter::repeat_n(i, copies.saturating_sub(1)));
        }
        let mut parents: Vec<u32> = (0..size as u32).collect();
        for (to, from) in vacant.into_iter().zip(spare) {
            parents[to] = from as u32;
            let source = &self.weights[from / LANES].weight;
            let mantissa = source.mantissa[from % LANES];
            let exponent = source.exponent[from % LANES];
            let target = &mut self.weights[to / LANES].weight;
            target.mantissa[to % LANES] = mantissa;
            target.exponent[to % LANES] = exponent;
        }
        self.weights.iter_mut().for_each(|batch| batch.guide = Wide::ONE);
        parents
    }
}
