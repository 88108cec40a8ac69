//! Choosing the setting of a population, and running replicas of it until the interval is narrow enough.
//!
//! A mean of heavy-tailed estimates looks more certain than it is. So at each size of population a
//! *trial* picks the softening, and a *pilot* asks whether its replicas nearly agree. If not, the
//! population grows. The interval comes from fresh replicas, which no choice has selected.

use std::borrow::Cow;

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
const STUBBORN: f64 = 1e10;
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
    /// The request would take weeks.
    #[error("the requested error would take weeks to reach")]
    OutOfReach,
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

#[derive(Clone, Copy, Debug)]
enum Phase {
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
    phase: Phase,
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

    fn enter(&mut self, phase: Phase) {
        self.ln_estimates.clear();
        self.phase = phase;
    }
}

fn ln_mean(ln_values: &[f64]) -> Option<f64> {
    let top = ln_values.iter().copied().filter(|ln| ln.is_finite()).max_by(f64::total_cmp)?;
    Some(
        top + (ln_values.iter().map(|ln| (ln - top).exp()).sum::<f64>() / ln_values.len() as f64)
            .ln(),
    )
}

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Estimation<'a> {
    smc: Cow<'a, Smc>,
    accuracy: Accuracy,
    /// The range of the size of a population.
    particles: [usize; 2],
    /// A worker has none.
    #[cfg_attr(feature = "serde", serde(skip))]
    observer: Option<&'a dyn Observer>,
}

impl<'a> Estimation<'a> {
    /// A population may take a quarter of the memory, since each thread has one.
    pub(crate) fn new(
        smc: &'a Smc,
        accuracy: Accuracy,
        bytes: usize,
        is_for_sampling: bool,
        run: &Run<'a>,
    ) -> Self {
        let most = smc.capacity(bytes / 4, is_for_sampling);
        // A draw costs a whole population, so sampling starts from the smallest.
        let least = if is_for_sampling { LANES } else { smc.least_particles() };
        Self {
            smc: Cow::Borrowed(smc),
            accuracy,
            particles: [least.min(most), most],
            observer: Some(run.observer),
        }
    }

    /// The replicas behind the answer, and whether they meet the request.
    pub(crate) fn run(&self, run: &Run) -> (Replicas, Result<(), Shortfall>) {
        let (replicas, _) = run.execute(self);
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
        let is_sound = matches!(replicas.phase, Phase::Measure { .. })
            && moments.count() as usize >= PILOT_REPLICAS
            && moments.variance() <= WILD;
        is_sound.then(|| Estimate::estimated(ln_mean, half_width, confidence))
    }

    /// The replicas that a phase will have run after this round.
    fn ordered(&self, phase: Phase) -> usize {
        match phase {
            Phase::Trial => TRIAL_REPLICAS * self.smc.softenings.len(),
            Phase::Pilot => PILOT_REPLICAS,
            Phase::Measure { ordered, .. } => ordered,
        }
    }

    /// Picks the softening whose logarithms are nearest to the highest mean that any gave. Unlike a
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
        // The noise of so few replicas should not turn down the sharpest forecast.
        let loss = |(arm, &softening): (&[f64], &u8)| {
            let squares: f64 = arm.iter().map(|ln| (ln.max(floor) - highest).powi(2)).sum();
            (if softening == 0 { squares / 3.0 } else { squares }, softening)
        };
        let best = arms().zip(&self.smc.softenings).map(loss).min_by(|a, b| a.0.total_cmp(&b.0));
        replicas.setting.softening = best.map_or(0, |(_, softening)| softening);
        replicas.enter(Phase::Pilot);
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
        replicas.enter(Phase::Measure {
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
        replicas.phase =
            Phase::Measure { ordered: needed.min(4.0 * done).min(done + 65536.0) as usize, needed };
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
            _ if noise < replicas.expected_noise => (ENDLESS, Shortfall::Unsteady(before)),
            _ => (STUBBORN, Shortfall::Unsteady(before)),
        };
        if after == before || (PILOT_REPLICAS * after) as f64 * self.smc.cost > patience {
            replicas.ending = Some(Err(cause));
        } else {
            (replicas.setting.particles, replicas.expected_noise) = (after, noise / growth.sqrt());
            replicas.enter(self.first_phase());
        }
    }

    fn first_phase(&self) -> Phase {
        if self.smc.softenings.len() > 1 { Phase::Trial } else { Phase::Pilot }
    }

    fn population(&self, particles: f64) -> usize {
        (particles as usize).next_multiple_of(LANES).clamp(LANES, self.particles[1])
    }
}

impl Plan for Estimation<'_> {
    type Block = Setting;
    type Output = Result<f64, Cancelled>;
    type Tally = Replicas;

    fn start(&self) -> Replicas {
        let setting = Setting { particles: self.particles[0], softening: 0 };
        Replicas {
            setting,
            ln_estimates: Vec::new(),
            phase: self.first_phase(),
            expected_noise: f64::INFINITY,
            ending: None,
        }
    }

    fn next_round(&self, replicas: &Replicas) -> Option<Round<Setting>> {
        let (done, ordered) = (replicas.ln_estimates.len(), self.ordered(replicas.phase));
        let block = |index: usize| match replicas.phase {
            Phase::Trial => Setting {
                softening: self.smc.softenings[index / TRIAL_REPLICAS],
                ..replicas.setting
            },
            _ => replicas.setting,
        };
        let progress = [done, ordered].map(|count| match replicas.phase {
            Phase::Measure { needed, .. } => count as f64 / needed.max(ordered as f64),
            _ => 0.0,
        });
        replicas
            .ending
            .is_none()
            .then(|| Round { blocks: (done..ordered).map(block).collect(), progress })
    }

    fn run_block(&self, setting: Setting, rng: &mut Stream) -> Self::Output {
        self.smc.ln_estimate(setting, self.observer.unwrap_or(&()), rng)
    }

    fn merge(&self, replicas: &mut Replicas, output: Self::Output) {
        match output {
            Ok(ln_estimate) => replicas.ln_estimates.push(ln_estimate),
            Err(cancelled) => replicas.ending = Some(Err(cancelled.into())),
        }
        if replicas.ln_estimates.len() == self.ordered(replicas.phase) {
            match replicas.phase {
                Phase::Trial => self.review_trial(replicas),
                Phase::Pilot => self.review_pilot(replicas),
                Phase::Measure { .. } => self.review_measure(replicas),
            }
        }
    }

    #[cfg(feature = "serde")]
    fn parcel(&self) -> Option<mc_core::cluster::Parcel<Self>> {
        Some(mc_core::cluster::Parcel::new(self))
    }
}
