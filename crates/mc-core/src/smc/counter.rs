//! Choosing how to run a population, and running replicas of it until the interval is narrow enough.
//!
//! A mean of heavy-tailed estimates looks more certain than it is. So at each size of population a
//! *trial* picks a variant, and a *pilot* asks whether its replicas nearly agree. If not, the population
//! grows. The interval comes from fresh replicas, which no choice has selected.

use super::batch_model::{BatchModel, Setback, Tuning};
use super::weights::LANES;
use crate::logarithms::ln_mean;
use crate::outcome::{Cause, Phase, Shortfall};
use crate::{
    Accuracy, Cancelled, Estimate, Moments, Observer, Plan, Round, Run, Stream, Unconverged, Work,
};

/// The memory of one population unless a request says otherwise: 512 MiB.
pub const DEFAULT_MEMORY: usize = 1 << 29;

/// The replicas of each variant in a trial, of a pilot, and of a finished estimate at the least.
const TRIAL_REPLICAS: usize = 6;
const PILOT_REPLICAS: usize = 16;
pub(super) const LEAST_REPLICAS: usize = 40;
/// The relative variance of a replica that a pilot accepts. Below it, Student's interval holds.
const PILOT_VARIANCE: f64 = 0.15;
/// The relative variance at which later replicas show that the pilot was lucky.
const MAX_VARIANCE: f64 = 0.5;
/// In a trial, a population that died counts as this far below the worst that lived, in ln Ẑ.
const DEATH_PENALTY: f64 = 2.0;

/// A population grows this much more than its noise calls for, and by a factor in this range.
const GROWTH_MARGIN: f64 = 1.5;
const GROWTH: [f64; 2] = [2.0, 8.0];
/// The factor where some replica died, so that the noise is unknown.
const BLIND_GROWTH: f64 = 4.0;
/// A round aims this far past the forecast, so that it is likely to be the last.
const OVERSHOOT: f64 = 1.05;
/// A round adds replicas in this range, and multiplies them by no more than `MAX_REPLICA_GROWTH`.
const ROUND_REPLICAS: [f64; 2] = [8.0, 65536.0];
const MAX_REPLICA_GROWTH: f64 = 4.0;

/// The first population takes about this, which is nothing to speak of, and has at most so many particles.
const FIRST_WORK: Work = Work::nanoseconds(2e5);
const FIRST_PARTICLES: usize = 1024;
/// A steady population is enlarged only while it is quick to cancel and fits in cache.
const QUICK_REPLICA: Work = Work::milliseconds(20.0);
const CACHE_BYTES: usize = 1 << 20;
/// The most for a pilot after one in which every particle died, and after one whose noise did not fall.
const MAX_EXTINCT_PILOT: Work = Work::seconds(2.0);
const MAX_STALLED_PILOT: Work = Work::seconds(10.0);
/// The most for a whole run: twelve days.
const MAX_WORK: Work = Work::seconds(1e6);

#[derive(Clone, Copy, Debug)]
enum Task {
    Trial,
    Pilot,
    /// The replicas that will have been run after this round, and that the request is expected to need.
    Measure {
        ordered: usize,
        needed: f64,
    },
}

/// The replicas of a [`Counter`] so far: independent estimates from populations of one size.
#[derive(Clone, Debug)]
pub struct CounterTally {
    pub(super) tuning: Tuning,
    pub(super) ln_estimates: Vec<f64>,
    task: Task,
    /// The variance of the logarithms that a pilot must beat to show progress.
    expected_noise: f64,
    ending: Option<Result<(), Shortfall>>,
}

impl CounterTally {
    /// The logarithm of the mean, and the moments of the estimates relative to the mean.
    pub(super) fn mean(&self) -> Option<(f64, Moments)> {
        let ln_mean = ln_mean(&self.ln_estimates)?;
        Some((ln_mean, self.ln_estimates.iter().map(|ln| (ln - ln_mean).exp()).collect()))
    }

    fn enter(&mut self, task: Task) {
        self.ln_estimates.clear();
        self.task = task;
    }

    fn phase(&self) -> Phase {
        match self.task {
            Task::Trial | Task::Pilot => Phase::WarmUp,
            Task::Measure { .. } => Phase::Estimation,
        }
    }

    fn give_up(&mut self, cause: Cause, message: impl ToString) {
        self.ending = Some(Err(Shortfall::new(self.phase(), cause, message.to_string())));
    }
}

/// The plan that estimates the sum of a model to a requested error. Its interval is
/// [`Estimated`](crate::Guarantee).
///
/// Replicas can agree and still all miss a part of the states. A model that may have such phases should be
/// [`Stratified`](super::Stratified).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Counter<M> {
    pub(super) model: M,
    accuracy: Accuracy,
    /// The bytes for one population.
    memory: usize,
    is_for_draws: bool,
}

impl<M: BatchModel + 'static> Counter<M> {
    /// Nothing runs yet.
    pub fn new(model: M, accuracy: Accuracy) -> Self {
        Self { model, accuracy, memory: DEFAULT_MEMORY, is_for_draws: false }
    }

    /// The same with this many bytes for a population, of which each thread has one.
    pub fn with_memory(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// The same for populations that will each give a draw.
    pub(super) fn for_draws(self) -> Self {
        Self { is_for_draws: true, ..self }
    }

    /// Runs the plan on the current thread pool or the run's cluster.
    pub fn estimate(&self, run: &Run) -> Result<Estimate, Unconverged> {
        self.conclude(&run.dispatch(self).0)
    }

    /// The estimate from a tally, as a success only if it meets the request.
    pub fn conclude(&self, tally: &CounterTally) -> Result<Estimate, Unconverged> {
        let partial = self.sound_estimate(tally);
        match (&tally.ending, partial) {
            (Some(Ok(())), Some(estimate)) => Ok(estimate),
            (Some(Err(cause)), _) => Err(Unconverged { cause: cause.clone(), partial }),
            _ => Err(Unconverged { cause: Shortfall::stopped(tally.phase()), partial }),
        }
    }

    /// The estimate, if the replicas are steady and enough for an interval.
    fn sound_estimate(&self, tally: &CounterTally) -> Option<Estimate> {
        let (ln_mean, moments) = tally.mean()?;
        let confidence = self.accuracy.confidence();
        // Replicas that all agree may yet have missed a dead end that is as rare as this.
        let particles = tally.tuning.particles * tally.ln_estimates.len();
        let unseen = -(1.0 - confidence).ln() / particles as f64;
        let rounding = 2.0 * f64::from(f32::EPSILON) * (self.model.stage_count() as f64).sqrt();
        let half_width = moments.uncertainty().half_width(confidence) + unseen + rounding;
        let is_sound = matches!(tally.task, Task::Measure { .. })
            && moments.count() as usize >= PILOT_REPLICAS
            && moments.variance() <= MAX_VARIANCE;
        is_sound.then(|| Estimate::estimated(ln_mean, half_width, confidence))
    }

    /// The replicas that the task will have run after this round.
    fn ordered(&self, tally: &CounterTally) -> usize {
        match tally.task {
            Task::Trial => TRIAL_REPLICAS * self.model.variants().len(),
            Task::Pilot => PILOT_REPLICAS,
            Task::Measure { ordered, .. } => ordered,
        }
    }

    /// Picks the variant whose logarithms are nearest to the highest mean that any gave. Unlike a
    /// variance, that is not fooled by a proposal that steadily misses most of the sum.
    fn review_trial(&self, tally: &mut CounterTally) {
        let arms = || tally.ln_estimates.chunks(TRIAL_REPLICAS);
        let highest = arms().filter_map(ln_mean).fold(f64::MIN, f64::max);
        let living = tally.ln_estimates.iter().copied().filter(|ln| ln.is_finite());
        let floor = living.fold(highest, f64::min) - DEATH_PENALTY;
        let loss = |(arm, preference): (&[f64], f64)| {
            arm.iter().map(|ln| (ln.max(floor) - highest).powi(2)).sum::<f64>() / preference
        };
        let losses = arms().zip(self.model.variants()).map(loss);
        let best = losses.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        tally.tuning.variant = best.map_or(0, |(variant, _)| variant);
        tally.enter(Task::Pilot);
    }

    fn review_pilot(&self, tally: &mut CounterTally) {
        let Some(variance @ ..=PILOT_VARIANCE) = tally.mean().map(|(_, spread)| spread.variance())
        else {
            return self.grow(tally);
        };
        // The particles in all that would put two standard errors within the request.
        let particles = tally.tuning.particles as f64;
        let needed = particles * variance * (2.0 / self.accuracy.ln_half_width()).powi(2);
        // Larger populations cost no more for their accuracy, and have lighter tails.
        let cached = self.model.capacity(CACHE_BYTES, false) as f64;
        let affordable = (QUICK_REPLICA / self.model.particle_work()).min(cached);
        let wanted = needed / (2 * LEAST_REPLICAS) as f64;
        tally.tuning.particles = self.population(wanted.min(affordable).max(particles));
        let needed = needed / tally.tuning.particles as f64;
        tally.enter(Task::Measure { ordered: LEAST_REPLICAS, needed });
    }

    fn review_measure(&self, tally: &mut CounterTally) {
        let Some(estimate) = self.sound_estimate(tally) else { return self.grow(tally) };
        let done = tally.ln_estimates.len() as f64;
        let excess = (estimate.ln_interval[1] - estimate.ln_value) / self.accuracy.ln_half_width();
        let [fewest, most] = ROUND_REPLICAS.map(|more| done + more);
        let needed = (OVERSHOOT * done * excess * excess).max(fewest);
        let ordered = needed.min(MAX_REPLICA_GROWTH * done).min(most) as usize;
        tally.task = Task::Measure { ordered, needed };
        if excess <= 1.0 {
            tally.ending = Some(Ok(()));
        } else if self.model.particle_work() * (needed * tally.tuning.particles as f64) > MAX_WORK {
            tally.give_up(Cause::OutOfReach, "the requested error would take weeks to reach");
        }
    }

    /// Starts again with a larger population, unless that is hopeless.
    fn grow(&self, tally: &mut CounterTally) {
        // The variance of the logarithm falls as 1/N once the population is large enough.
        let noise = tally.ln_estimates.iter().copied().collect::<Moments>().variance();
        let growth = match noise.is_finite() {
            true => (GROWTH_MARGIN * noise / PILOT_VARIANCE).clamp(GROWTH[0], GROWTH[1]),
            false => BLIND_GROWTH,
        };
        let before = tally.tuning.particles;
        let after = self.population(before as f64 * growth);
        let (cause, setback) = match tally.mean() {
            None => (Cause::NoStart, Setback::Extinction),
            Some(_) => (Cause::Disagreement, Setback::Unsteady(before)),
        };
        let patience = match setback {
            Setback::Extinction => MAX_EXTINCT_PILOT,
            _ if noise < tally.expected_noise => MAX_WORK,
            _ => MAX_STALLED_PILOT,
        };
        let next_pilot = self.model.particle_work() * (PILOT_REPLICAS * after) as f64;
        if after == before || next_pilot > patience {
            return tally.give_up(cause, self.model.explain(setback));
        }
        tally.tuning.particles = after;
        tally.expected_noise = noise / growth.sqrt();
        tally.enter(self.first_task());
    }

    fn first_task(&self) -> Task {
        if self.model.variants().len() > 1 { Task::Trial } else { Task::Pilot }
    }

    /// The size that is nearest to this one, in whole batches that fit.
    fn population(&self, particles: f64) -> usize {
        let most = self.model.capacity(self.memory, self.is_for_draws);
        (particles as usize).clamp(LANES, most).next_multiple_of(LANES)
    }
}

impl<M: BatchModel + 'static> Plan for Counter<M> {
    type Block = Tuning;
    /// The logarithm of an estimate.
    type Output = Result<f64, Cancelled>;
    type Tally = CounterTally;

    fn start(&self) -> CounterTally {
        // A draw costs a whole population, so those start from the smallest.
        let cheap = if self.is_for_draws { 0.0 } else { FIRST_WORK / self.model.particle_work() };
        let particles = self.population(cheap.min(FIRST_PARTICLES as f64));
        CounterTally {
            tuning: Tuning { particles, variant: 0 },
            ln_estimates: Vec::new(),
            task: self.first_task(),
            expected_noise: f64::INFINITY,
            ending: None,
        }
    }

    fn next_round(&self, tally: &CounterTally) -> Option<Round<Tuning>> {
        let done = tally.ln_estimates.len();
        let ordered = self.ordered(tally);
        let block = |index: usize| match tally.task {
            Task::Trial => Tuning { variant: index / TRIAL_REPLICAS, ..tally.tuning },
            _ => tally.tuning,
        };
        let progress = [done, ordered].map(|count| match tally.task {
            Task::Measure { needed, .. } => count as f64 / needed.max(ordered as f64),
            _ => 0.0,
        });
        let blocks = (done..ordered).map(block);
        tally.ending.is_none().then(|| Round { blocks: blocks.collect(), progress })
    }

    fn run_block(&self, tuning: Tuning, rng: &mut Stream) -> Self::Output {
        self.run_observed(tuning, rng, &())
    }

    fn run_observed(
        &self,
        tuning: Tuning,
        rng: &mut Stream,
        observer: &dyn Observer,
    ) -> Self::Output {
        self.model.ln_replica(tuning, observer, rng)
    }

    fn merge(&self, tally: &mut CounterTally, output: Self::Output) {
        match output {
            Ok(ln_estimate) if ln_estimate < f64::INFINITY => tally.ln_estimates.push(ln_estimate),
            Ok(_) => {
                tally.give_up(Cause::Precision, "a weight is too large to hold, or not a number");
                // What is left would be an estimate of something else.
                tally.task = Task::Pilot;
            }
            Err(Cancelled) => tally.ending = Some(Err(Shortfall::stopped(tally.phase()))),
        }
        if tally.ending.is_none() && tally.ln_estimates.len() == self.ordered(tally) {
            match tally.task {
                Task::Trial => self.review_trial(tally),
                Task::Pilot => self.review_pilot(tally),
                Task::Measure { .. } => self.review_measure(tally),
            }
        }
    }
}
