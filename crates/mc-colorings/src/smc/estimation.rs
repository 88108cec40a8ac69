//! Choosing the size of a population, and running replicas of it until the interval is narrow enough.
//!
//! A mean of heavy-tailed estimates looks more certain than it is. So the population grows until a
//! pilot's replicas nearly agree. Only then is the interval made, from fresh replicas.

use mc_core::{Accuracy, Cancelled, Estimate, Moments, Observer, Plan, Round, Run, Stream};

use super::Smc;
use super::population::LANES;

const PILOT_REPLICAS: usize = 16;
pub(crate) const LEAST_REPLICAS: usize = 40;
/// The relative variance of a replica that a pilot accepts, and that a later round may reach.
const CALM: f64 = 0.15;
const WILD: f64 = 0.5;
/// Work, in about nanoseconds: of a replica that costs nothing to speak of, and of one that is still
/// quick to cancel; of a pilot that has seen no colouring, and of one whose noise does not fall; and of a run.
const TRIFLE: f64 = 2e5;
const COMFORTABLE: f64 = 2e7;
const FRUITLESS: f64 = 3e9;
const STUBBORN: f64 = 3e10;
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

/// Independent estimates from populations of one size.
#[derive(Clone, Debug)]
pub(crate) struct Replicas {
    pub(crate) particles: usize,
    pub(crate) ln_estimates: Vec<f64>,
    /// The number that will have been run at the end of this round.
    ordered: usize,
    /// The number that the request is expected to need. A pilot has none.
    needed: Option<f64>,
    /// The variance of the logarithms that this pilot must beat to show progress.
    expected_noise: f64,
    ending: Option<Result<(), Shortfall>>,
}

impl Replicas {
    fn pilot(particles: usize, expected_noise: f64) -> Self {
        Self {
            particles,
            ln_estimates: Vec::new(),
            ordered: PILOT_REPLICAS,
            needed: None,
            expected_noise,
            ending: None,
        }
    }

    /// The logarithm of the mean, and the moments of the estimates relative to the mean.
    pub(crate) fn mean(&self) -> Option<(f64, Moments)> {
        let top =
            self.ln_estimates.iter().copied().filter(|ln| ln.is_finite()).max_by(f64::total_cmp)?;
        let relative_to = |ln_unit: f64| {
            self.ln_estimates.iter().map(|ln| (ln - ln_unit).exp()).collect::<Moments>()
        };
        let ln_mean = top + relative_to(top).mean().ln();
        Some((ln_mean, relative_to(ln_mean)))
    }
}

pub(crate) struct Estimation<'a> {
    smc: &'a Smc,
    accuracy: Accuracy,
    /// The range of the size of a population.
    particles: [usize; 2],
    observer: &'a dyn Observer,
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
        let least = if is_for_sampling { 0.0 } else { (TRIFLE / smc.cost).min(1024.0) };
        Self {
            smc,
            accuracy,
            particles: [whole_batches(least).min(most), most],
            observer: run.observer,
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
        let unseen =
            -(1.0 - confidence).ln() / (replicas.particles * replicas.ln_estimates.len()) as f64;
        let rounding = 2.0 * f64::from(f32::EPSILON) * (self.smc.order.len() as f64).sqrt();
        let half_width = moments.uncertainty().half_width(confidence) + unseen + rounding;
        let is_sound = replicas.needed.is_some()
            && moments.count() as usize >= PILOT_REPLICAS
            && moments.variance() <= WILD;
        is_sound.then(|| Estimate::estimated(ln_mean, half_width, confidence))
    }

    /// What follows a finished round.
    fn review(&self, replicas: &mut Replicas) {
        let (particles, done) = (replicas.particles as f64, replicas.ln_estimates.len() as f64);
        let (target, variance) =
            (self.accuracy.ln_half_width(), replicas.mean().map(|(_, moments)| moments.variance()));
        if let Some(estimate) = self.estimate(replicas) {
            let shortfall = (estimate.ln_interval[1] - estimate.ln_value) / target;
            let needed = (1.05 * done * shortfall * shortfall).max(done + 8.0);
            (replicas.needed, replicas.ordered) =
                (Some(needed), needed.min(4.0 * done).min(done + 65536.0) as usize);
            if shortfall <= 1.0 {
                replicas.ending = Some(Ok(()));
            } else if needed * particles * self.smc.cost > ENDLESS {
                replicas.ending = Some(Err(Shortfall::OutOfReach));
            }
        } else if let (None, Some(variance @ ..=CALM)) = (replicas.needed, variance) {
            // Larger populations cost no more for their accuracy, and have lighter tails.
            let needed = variance * (2.0 / target).powi(2);
            let affordable =
                (COMFORTABLE / self.smc.cost).min(self.smc.capacity(1 << 20, false) as f64);
            let size =
                (particles * needed / (2 * LEAST_REPLICAS) as f64).min(affordable).max(particles);
            let size = whole_batches(size).min(self.particles[1]);
            *replicas = Replicas {
                ordered: LEAST_REPLICAS,
                needed: Some(needed * particles / size as f64),
                ..Replicas::pilot(size, f64::INFINITY)
            };
        } else {
            // The variance of the logarithm falls as 1/N once the population is large enough.
            let noise = replicas.ln_estimates.iter().copied().collect::<Moments>().variance();
            let growth = if noise.is_finite() { (1.5 * noise / CALM).clamp(2.0, 8.0) } else { 4.0 };
            let size = whole_batches(particles * growth).min(self.particles[1]);
            let patience = match variance {
                None => FRUITLESS,
                _ if noise < replicas.expected_noise => ENDLESS,
                _ => STUBBORN,
            };
            if size == replicas.particles
                || (PILOT_REPLICAS * size) as f64 * self.smc.cost > patience
            {
                let cause = variance
                    .map_or(Shortfall::NoColoring, |_| Shortfall::Unsteady(replicas.particles));
                replicas.ending = Some(Err(cause));
            } else {
                *replicas = Replicas::pilot(size, noise / growth.sqrt());
            }
        }
    }
}

fn whole_batches(particles: f64) -> usize {
    (particles as usize).max(1).next_multiple_of(LANES)
}

impl Plan for Estimation<'_> {
    /// The size of a population.
    type Block = usize;
    type Output = Result<f64, Cancelled>;
    type Tally = Replicas;

    fn start(&self) -> Replicas {
        Replicas::pilot(self.particles[0], f64::INFINITY)
    }

    fn next_round(&self, replicas: &Replicas) -> Option<Round<usize>> {
        let Replicas { particles, ordered, needed, .. } = *replicas;
        let done = replicas.ln_estimates.len();
        let progress = [done, ordered]
            .map(|n| needed.map_or(0.0, |needed| n as f64 / needed.max(ordered as f64)));
        replicas
            .ending
            .is_none()
            .then(|| Round { blocks: vec![particles; ordered - done], progress })
    }

    fn run_block(&self, particles: usize, rng: &mut Stream) -> Self::Output {
        self.smc.ln_estimate(particles, self.observer, rng)
    }

    fn merge(&self, replicas: &mut Replicas, output: Self::Output) {
        match output {
            Ok(ln_estimate) => replicas.ln_estimates.push(ln_estimate),
            Err(cancelled) => replicas.ending = Some(Err(cancelled.into())),
        }
        if replicas.ln_estimates.len() == replicas.ordered {
            self.review(replicas);
        }
    }
}
