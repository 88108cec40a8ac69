//! Choosing the setting of a population, and running replicas of it until the interval is narrow enough.
//!
//! A mean of heavy-tailed estimates looks more certain than it is. So at each size of population a
//! *trial* picks the softening, and a *pilot* asks whether its replicas nearly agree. If not, the
//! population grows. The interval comes from fresh replicas, which no choice has selected.

use std::sync::Arc;

use mc_core::logarithms::ln_mean;
use mc_core::smc::survey::SurveyError;
use mc_core::{Accuracy, Cancelled, Estimate, Moments, Observer, Plan, Round, Run, Stream};

use super::population::LANES;
use super::{Setting, Smc};

const TRIAL_REPLICAS: usize = 6;
const PILOT_REPLICAS: usize = 16;
pub(crate) const LEAST_REPLICAS: usize = 40;
/// The relative variance of a replica that a pilot accepts, and that a later round may reach.
const CALM: f64 = 0.15;
const WILD: f64 = 0.5;
/// Work, in about nanoseconds: of a replica that is still quick to cancel, of a pilot that has seen no
/// colouring, of one whose noise does not fall, and of a whole run.
const COMFORTABLE: f64 = 2e7;
const FRUITLESS: f64 = 2e9;
pub(super) const STUBBORN: f64 = 1e10;
const ENDLESS: f64 = 1e15;

/// Why the particles did not meet the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Shortfall {
    /// Every particle met a dead end.
    #[error("no colouring was found, and it is not proved that there is none")]
    NoColoring,
    /// The replicas still disagree at the largest population that is worth trying or that fits.
    #[error(
        "replicas of {0} particles still disagree, so k is too tight for this graph or memory too short"
    )]
    Unsteady(usize),
    /// The colourings fall into more phases than can be listed, and free particles miss some.
    #[error(
        "the colourings fall into phases that the particles do not meet by themselves, and these are too many to list"
    )]
    TooManyPhases,
    /// A phase that free particles miss may matter, and its size could not be measured.
    #[error(
        "the colourings have an ordered phase that the particles do not meet by themselves, and it could not be weighed against the rest"
    )]
    UnweighedPhase,
    /// The check for a missed phase needs this many MiB.
    #[error(
        "looking for phases that the particles do not meet needs {0} MiB, more than the memory allowed"
    )]
    NoRoomForPhases(usize),
    /// The request would take weeks.
    #[error("the requested error would take weeks to reach")]
    OutOfReach,
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<SurveyError> for Shortfall {
    fn from(error: SurveyError) -> Self {
        match error {
            SurveyError::TooManyPhases => Self::TooManyPhases,
            SurveyError::UnweighedPhase => Self::UnweighedPhase,
            SurveyError::Cancelled(cancelled) => cancelled.into(),
        }
    }
}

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

/// Independent estimates from populations of one size.
#[derive(Clone, Debug)]
pub(crate) struct Replicas {
    pub(crate) setting: Setting,
    pub(crate) ln_estimates: Vec<f64>,
    task: Task,
    /// The variance of the logarithms that a pilot must beat to show progress.
    expected_noise: f64,
    ending: Option<Result<(), Shortfall>>,
}

impl Replicas {
    /// The logarithm of the mean, and the moments of the estimates relative to the mean.
    pub(crate) fn mean(&self) -> Option<(f64, Moments)> {
        let ln_mean = ln_mean(&self.ln_estimates)?;
        Some((ln_mean, self.ln_estimates.iter().map(|ln| (ln - ln_mean).exp()).collect()))
    }

    fn enter(&mut self, task: Task) {
        self.ln_estimates.clear();
        self.task = task;
    }
}

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Estimation {
    smc: Arc<Smc>,
    accuracy: Accuracy,
    /// The range of the size of a population.
    particles: [usize; 2],
}

impl Estimation {
    /// A population may take a quarter of the memory, since each thread has one.
    pub(crate) fn new(
        smc: Arc<Smc>,
        accuracy: Accuracy,
        bytes: usize,
        is_for_sampling: bool,
    ) -> Self {
        let most = smc.capacity(bytes / 4, is_for_sampling);
        // A draw costs a whole population, so sampling starts from the smallest.
        let least = if is_for_sampling { LANES } else { smc.least_particles() };
        Self { smc, accuracy, particles: [least.min(most), most] }
    }

    /// The replicas behind the answer, and whether they meet the request.
    pub(crate) fn run(&self, run: &Run) -> (Replicas, Result<(), Shortfall>) {
        let (replicas, _) = run.dispatch(self);
        let ending = replicas.ending.unwrap_or(Err(Cancelled.into()));
        (replicas, ending)
    }

    /// The estimate, if the replicas are steady and enough for an interval.
    pub(crate) fn estimate(&self, replicas: &Replicas) -> Option<Estimate> {
        let (ln_mean, moments) = replicas.mean()?;
        let confidence = self.accuracy.confidence();
        // Replicas that all agree may yet have missed a dead end that is as rare as this.
        let unseen = -(1.0 - confidence).ln()
            / (replicas.setting.particles * replicas.ln_estimates.len()) as f64;
        let rounding = 2.0 * f64::from(f32::EPSILON) * (self.smc.order.len() as f64).sqrt();
        let half_width = moments.uncertainty().half_width(confidence) + unseen + rounding;
        let is_sound = matches!(replicas.task, Task::Measure { .. })
            && moments.count() as usize >= PILOT_REPLICAS
            && moments.variance() <= WILD;
        is_sound.then(|| Estimate::estimated(ln_mean, half_width, confidence))
    }

    /// The replicas that the task will have run after this round.
    fn ordered(&self, replicas: &Replicas) -> usize {
        match replicas.task {
            Task::Trial => TRIAL_REPLICAS * self.smc.settings(replicas.setting.particles).len(),
            Task::Pilot => PILOT_REPLICAS,
            Task::Measure { ordered, .. } => ordered,
        }
    }

    /// Picks the setting whose logarithms are nearest to the highest mean that any gave. Unlike a
    /// variance, that is not fooled by a proposal that steadily misses most of the colourings.
    fn review_trial(&self, replicas: &mut Replicas) {
        let arms = || replicas.ln_estimates.chunks(TRIAL_REPLICAS);
        let highest = arms().filter_map(ln_mean).fold(f64::MIN, f64::max);
        // A population that died counts as somewhat worse than the worst that lived.
        let floor = replicas
            .ln_estimates
            .iter()
            .copied()
            .filter(|ln| ln.is_finite())
            .fold(highest, f64::min)
            - 2.0;
        // The noise of so few replicas should not turn down the sharpest forecast. Nor can they show
        // that a large population loses a small phase, so scattering is favoured even more.
        let loss = |(arm, setting): (&[f64], Setting)| {
            let squares: f64 = arm.iter().map(|ln| (ln.max(floor) - highest).powi(2)).sum();
            match setting {
                Setting { is_scattered: true, .. } => (squares / 30.0, setting),
                Setting { softening: 0, .. } => (squares / 3.0, setting),
                _ => (squares, setting),
            }
        };
        let settings = self.smc.settings(replicas.setting.particles);
        let best = arms().zip(settings).map(loss).min_by(|a, b| a.0.total_cmp(&b.0));
        replicas.setting = best.map_or(replicas.setting, |(_, setting)| setting);
        replicas.enter(Task::Pilot);
    }

    fn review_pilot(&self, replicas: &mut Replicas) {
        let Some(variance @ ..=CALM) = replicas.mean().map(|(_, moments)| moments.variance())
        else {
            return self.grow(replicas);
        };
        // Larger populations cost no more for their accuracy while they fit in cache, and have lighter tails.
        let particles = replicas.setting.particles as f64;
        let needed = particles * variance * (2.0 / self.accuracy.ln_half_width()).powi(2);
        let affordable =
            (COMFORTABLE / self.smc.cost).min(self.smc.capacity(1 << 20, false) as f64);
        replicas.setting.particles =
            self.population((needed / (2 * LEAST_REPLICAS) as f64).min(affordable).max(particles));
        replicas.enter(Task::Measure {
            ordered: LEAST_REPLICAS,
            needed: needed / replicas.setting.particles as f64,
        });
    }

    fn review_measure(&self, replicas: &mut Replicas) {
        let Some(estimate) = self.estimate(replicas) else { return self.grow(replicas) };
        let done = replicas.ln_estimates.len() as f64;
        let shortfall =
            (estimate.ln_interval[1] - estimate.ln_value) / self.accuracy.ln_half_width();
        let needed = (1.05 * done * shortfall * shortfall).max(done + 8.0);
        replicas.task =
            Task::Measure { ordered: needed.min(4.0 * done).min(done + 65536.0) as usize, needed };
        if shortfall <= 1.0 {
            replicas.ending = Some(Ok(()));
        } else if needed * replicas.setting.particles as f64 * self.smc.cost > ENDLESS {
            replicas.ending = Some(Err(Shortfall::OutOfReach));
        }
    }

    /// Starts again with a larger population, unless that is hopeless.
    fn grow(&self, replicas: &mut Replicas) {
        // The variance of the logarithm falls as 1/N once the population is large enough.
        let noise = replicas.ln_estimates.iter().copied().collect::<Moments>().variance();
        let growth = if noise.is_finite() { (1.5 * noise / CALM).clamp(2.0, 8.0) } else { 4.0 };
        let before = replicas.setting.particles;
        let after = self.population(before as f64 * growth);
        let (patience, cause) = match replicas.mean() {
            None => (FRUITLESS, Shortfall::NoColoring),
            _ if noise < replicas.expected_noise => (ENDLESS, self.smc.unsteady(before)),
            _ => (STUBBORN, self.smc.unsteady(before)),
        };
        if after == before || (PILOT_REPLICAS * after) as f64 * self.smc.cost > patience {
            replicas.ending = Some(Err(cause));
        } else {
            (replicas.setting.particles, replicas.expected_noise) = (after, noise / growth.sqrt());
            replicas.enter(self.first_task());
        }
    }

    fn first_task(&self) -> Task {
        if self.smc.softenings.len() > 1 || self.smc.is_steered() {
            Task::Trial
        } else {
            Task::Pilot
        }
    }

    fn population(&self, particles: f64) -> usize {
        (particles as usize).next_multiple_of(LANES).clamp(LANES, self.particles[1])
    }
}

impl Plan for Estimation {
    type Block = Setting;
    type Output = Result<f64, Cancelled>;
    type Tally = Replicas;

    fn start(&self) -> Replicas {
        let setting = Setting { particles: self.particles[0], ..Setting::LEAST };
        Replicas {
            setting,
            ln_estimates: Vec::new(),
            task: self.first_task(),
            expected_noise: f64::INFINITY,
            ending: None,
        }
    }

    fn next_round(&self, replicas: &Replicas) -> Option<Round<Setting>> {
        let (done, ordered) = (replicas.ln_estimates.len(), self.ordered(replicas));
        let settings = self.smc.settings(replicas.setting.particles);
        let block = |index: usize| match replicas.task {
            Task::Trial => settings[index / TRIAL_REPLICAS],
            _ => replicas.setting,
        };
        let progress = [done, ordered].map(|count| match replicas.task {
            Task::Measure { needed, .. } => count as f64 / needed.max(ordered as f64),
            _ => 0.0,
        });
        replicas
            .ending
            .is_none()
            .then(|| Round { blocks: (done..ordered).map(block).collect(), progress })
    }

    fn run_block(&self, setting: Setting, rng: &mut Stream) -> Self::Output {
        self.run_observed(setting, rng, &())
    }

    fn run_observed(
        &self,
        setting: Setting,
        rng: &mut Stream,
        observer: &dyn Observer,
    ) -> Self::Output {
        self.smc.ln_estimate(setting, observer, rng)
    }

    fn merge(&self, replicas: &mut Replicas, output: Self::Output) {
        match output {
            Ok(ln_estimate) => replicas.ln_estimates.push(ln_estimate),
            Err(cancelled) => replicas.ending = Some(Err(cancelled.into())),
        }
        if replicas.ln_estimates.len() == self.ordered(replicas) {
            match replicas.task {
                Task::Trial => self.review_trial(replicas),
                Task::Pilot => self.review_pilot(replicas),
                Task::Measure { .. } => self.review_measure(replicas),
            }
        }
    }
}
