//! Independent draws by rejection from sequential Monte Carlo.
//!
//! A population gives an estimate Ẑ and a weighted draw. Keeping the draw with probability Ẑ/C makes it
//! follow the target exactly if Ẑ never passes C. Otherwise its total variation is at most E(Ẑ − C)⁺/Z.
//! C is set from the spread of ln Ẑ, which is close to normal, and that excess is then measured as the
//! draws are made.

use std::ops::AddAssign;

use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Normal};

use super::batch_model::{BatchModel, Tuning};
use super::counter::{Counter, LEAST_REPLICAS};
use crate::outcome::{Cause, Phase, Shortfall};
use crate::{Accuracy, Cancelled, Moments, Observer, Run, Stream, Work};

/// The spread is known only roughly, so it is taken to be this much larger.
const CAUTION: f64 = 1.3;
/// ln C is raised by this, so that rounding does not pass it where all estimates are equal.
const HEADROOM: f64 = 0.01;

/// A mixture of phases is far from log-normal, so its bound must also top this many populations for each
/// 1/ε. They may take this much work, and are fewer below this spread.
const TAIL_POPULATIONS: f64 = 10.0;
const TAIL_WORK: Work = Work::seconds(5.0);
const TAIL_SPREAD: f64 = 0.1;

/// The sum of (Ẑ − C)⁺/C over some draws. Its mean for a draw bounds the total variation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Excess(f64);

impl Excess {
    /// Refuses this many draws if they show a total variation above `epsilon`.
    pub fn expect_within(self, epsilon: f64, draws: u64) -> Result<(), Shortfall> {
        // The populations that set the bound had no excess.
        let seen = self.0 / (draws as f64 + LEAST_REPLICAS as f64);
        if seen <= epsilon {
            return Ok(());
        }
        let message = format!(
            "the weights of the particles show a total variation of up to {seen:.2e}, more than was asked"
        );
        Err(Shortfall::new(Phase::Diagnostics, Cause::Disagreement, message))
    }
}

impl AddAssign for Excess {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// A source of independent draws, each within a total variation of a model's target. That bound is
/// [`Estimated`](crate::Guarantee).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sampler<M> {
    model: M,
    epsilon: f64,
    tuning: Tuning,
    spread: f64,
    /// ln C.
    ln_bound: f64,
}

impl<M: BatchModel + 'static> Sampler<M> {
    /// Finds the size of a population and the bound C, for a total variation `epsilon` in (0, 1]. Each
    /// thread has one population, of at most `memory` bytes.
    pub fn new(model: M, epsilon: f64, memory: usize, run: &Run) -> Result<Self, Shortfall> {
        if !(epsilon > 0.0 && epsilon <= 1.0) {
            let message = format!("epsilon must be above 0 and at most 1, not {epsilon}");
            return Err(Shortfall::new(Phase::Preparation, Cause::Unsuitable, message));
        }
        let counter = Counter::new(model, Accuracy::default()).with_memory(memory).for_draws();
        let (tally, _) = run.dispatch(&counter);
        let estimate = counter.conclude(&tally).map_err(|short| match short.cause.cause {
            Cause::Stopped => Shortfall::stopped(Phase::WarmUp),
            cause => Shortfall::new(Phase::WarmUp, cause, short.to_string()),
        })?;
        let model = counter.model;

        let living = tally.ln_estimates.iter().copied().filter(|ln| ln.is_finite());
        let spread = match model.mixture_particles().and(tally.mean()) {
            // A population that strays from its phase has an estimate near 0, which says nothing of the top.
            Some((_, relative)) => relative.variance().ln_1p().sqrt(),
            None => living.clone().collect::<Moments>().variance().sqrt(),
        };
        let sigma = CAUTION * spread;
        let quantile = -Normal::standard().inverse_cdf(epsilon / 2.0);
        // Tilted by Ẑ, the law of ln Ẑ is centred σ²/2 above ln Z.
        let ln_normal_bound = estimate.ln_value + sigma * (sigma / 2.0 + quantile);
        let tail = tail(&model, tally.tuning, spread, epsilon, run)
            .map_err(|Cancelled| Shortfall::stopped(Phase::WarmUp))?;
        let ln_bound = living.chain(tail).fold(ln_normal_bound, f64::max) + HEADROOM;
        Ok(Self { model, epsilon, tuning: tally.tuning, spread, ln_bound })
    }

    /// The size of a population.
    pub fn particles(&self) -> usize {
        self.tuning.particles
    }

    /// The standard deviation of ln Ẑ between populations.
    pub fn spread(&self) -> f64 {
        self.spread
    }

    /// Independent draws, on the current thread pool.
    pub fn draws(&self, count: usize, run: &Run) -> Result<Vec<M::Draw>, Shortfall>
    where
        M::Draw: Send,
    {
        let stopped = |Cancelled| Shortfall::stopped(Phase::Sampling);
        let mut draws = Vec::new();
        let mut total = Excess::default();
        for drawn in run.replicas(count, |rng| self.draw(run.observer, rng)).map_err(stopped)? {
            let (draw, excess) = drawn.map_err(stopped)?;
            draws.push(draw);
            total += excess;
        }
        total.expect_within(self.epsilon, count as u64).map(|()| draws)
    }

    /// One draw, with its excess for the caller to sum and judge.
    pub fn draw(
        &self,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<(M::Draw, Excess), Cancelled> {
        loop {
            observer.check()?;
            if let Some((ln_estimate, draw)) =
                self.model.weighted_draw(self.tuning, observer, rng)?
            {
                let share = (ln_estimate - self.ln_bound).exp();
                if rng.random::<f64>() < share {
                    return Ok((draw, Excess((share - 1.0).max(0.0))));
                }
            }
        }
    }
}

/// The logarithms of enough further estimates to show the tail of a mixture, if the model is one.
fn tail(
    model: &impl BatchModel,
    tuning: Tuning,
    spread: f64,
    epsilon: f64,
    run: &Run,
) -> Result<Vec<f64>, Cancelled> {
    let Some(least) = model.mixture_particles() else { return Ok(Vec::new()) };
    let wanted = TAIL_POPULATIONS / epsilon * (spread / TAIL_SPREAD).min(1.0);
    let affordable = TAIL_WORK / (model.particle_work() * tuning.particles.max(least) as f64);
    let estimate = |rng: &mut Stream| {
        run.observer.check().and_then(|()| model.ln_replica(tuning, run.observer, rng))
    };
    // Surveys fork the run too, from 1 on.
    run.fork(0).replicas(wanted.min(affordable) as usize, estimate)?.into_iter().collect()
}
