//! Uniform colourings by rejection from sequential Monte Carlo.
//!
//! A population gives an estimate Ẑ and a colouring. Keeping the colouring with probability Ẑ/C makes
//! it exactly uniform if Ẑ never passes C. Otherwise its total variation is at most E(Ẑ − C)⁺/Z. C is
//! set from the spread of ln Ẑ, which is close to normal, and that excess is then measured as the
//! draws are made.

use std::sync::Arc;

use mc_core::{Accuracy, Cancelled, Moments, Observer, Run, Stream};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::smc::{Estimation, LEAST_REPLICAS, Setting, Smc};
use crate::{Color, Problem, Shortfall};

/// The least number of populations that set the bound.
pub(super) const CALIBRATION: f64 = LEAST_REPLICAS as f64;
/// The spread is known only roughly, so it is taken to be this much larger.
const CAUTION: f64 = 1.3;

/// A mixture of phases is far from log-normal, so its bound must also top this many populations for each
/// 1/ε. They may take this much work, in about nanoseconds, and are fewer below this spread.
const TAIL_POPULATIONS: f64 = 10.0;
const TAIL_WORK: f64 = 5e9;
const TAIL_SPREAD: f64 = 0.1;

/// The sum of (Ẑ − C)⁺/C. For each draw, its mean bounds the total variation.
pub(super) struct Excess(pub(super) f64);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rejection {
    smc: Arc<Smc>,
    pub(super) setting: Setting,
    pub(super) spread: f64,
    ln_bound: f64,
}

impl Rejection {
    pub(super) fn new(
        problem: &Problem,
        epsilon: f64,
        memory: usize,
        run: &Run,
    ) -> Result<Self, Shortfall> {
        let smc = Arc::new(Smc::new(&[problem], epsilon, memory, run)?);
        let (replicas, ending) =
            Estimation::new(smc.clone(), Accuracy::default(), memory, true).run(run);
        ending?;
        let (ln_mean, relative) = replicas.mean().ok_or(Shortfall::NoColoring)?;
        let living = replicas.ln_estimates.iter().copied().filter(|ln| ln.is_finite());
        let spread = match smc.is_steered() {
            // A population that strays from its phase has an estimate near 0, which says nothing of the top.
            true => relative.variance().ln_1p().sqrt(),
            false => living.clone().collect::<Moments>().variance().sqrt(),
        };
        // Tilted by Ẑ, the law of ln Ẑ is centred σ²/2 above ln Z.
        let (sigma, quantile) = (CAUTION * spread, -Normal::standard().inverse_cdf(epsilon / 2.0));
        let tail = if smc.is_steered() {
            tail(&smc, replicas.setting, spread, epsilon, run)?
        } else {
            Vec::new()
        };
        let ln_bound =
            living.chain(tail).fold(ln_mean + sigma * (sigma / 2.0 + quantile), f64::max) + 0.01;
        Ok(Self { setting: replicas.setting, smc, spread, ln_bound })
    }

    pub(super) fn draw(
        &self,
        excess: &mut Excess,
        observer: &dyn Observer,
        rng: &mut Stream,
    ) -> Result<Vec<Color>, Cancelled> {
        loop {
            observer.check()?;
            if let Some((ln_estimate, coloring)) =
                self.smc.weighted_draw(self.setting, observer, rng)?
            {
                let share = (ln_estimate - self.ln_bound).exp();
                if rng.random::<f64>() < share {
                    excess.0 += (share - 1.0).max(0.0);
                    return Ok(coloring);
                }
            }
        }
    }
}

/// The logarithms of enough further estimates to show the tail of a mixture.
fn tail(
    smc: &Smc,
    setting: Setting,
    spread: f64,
    epsilon: f64,
    run: &Run,
) -> Result<Vec<f64>, Cancelled> {
    let wanted = TAIL_POPULATIONS / epsilon * (spread / TAIL_SPREAD).min(1.0);
    let count = wanted.min(TAIL_WORK / smc.work(setting)) as usize;
    // The surveys fork the run too, from 1 on.
    let estimate = |rng: &mut Stream| {
        run.observer.check().and_then(|()| smc.ln_estimate(setting, run.observer, rng))
    };
    run.fork(0).replicas(count, estimate)?.into_iter().collect()
}
