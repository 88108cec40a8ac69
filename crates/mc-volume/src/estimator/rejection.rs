//! Rejection from a box.

use mc_core::{Accuracy, Estimate, Guarantee, Plan, Round, Run, Stream, Uncertainty};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Gamma};

use super::bounding_box::bounding_box;
use super::{Estimator, Shortfall, Unconverged};
use crate::Prepared;
use crate::prepare::Region;

const MAX_DIMENSION: usize = 50;
const DRAWS_PER_BLOCK: u16 = 2048;
/// The most multiplications that a run may plan: a few minutes of one core.
const MAX_WORK: f64 = 5e11;

/// Counts the uniform points of a box that fall in the body. Its interval is
/// [`Proved`](Guarantee::Proved).
///
/// It draws until a set number k of hits, and lets each draw take an exponential time. The total
/// time is then exactly Gamma(k) divided by the hit rate, so the relative error has a known law
/// whatever that rate is (Huber's Gamma Bernoulli scheme).
///
/// The rate falls faster than exponentially with the dimension: a ball fills 79% of its square, but
/// 2.5·10⁻⁸ of its cube at d = 20. The run then ends with [`Shortfall::RareHits`].
///
/// ```
/// use mc_core::{Accuracy, Run};
/// use mc_volume::{Ball, VolumeMethod, volume};
///
/// let disc = Ball::centred(2, 1.0)?.into();
/// let pi = volume(&disc, VolumeMethod::Rejection, Accuracy::new(0.01, 0.999_999)?, &Run::new(1))?;
/// assert!(pi.estimate.covers(std::f64::consts::PI.ln()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Rejection {
    region: Region,
    ranges: Vec<[f64; 2]>,
    ln_box: f64,
    accuracy: Accuracy,
    hits_needed: u64,
    /// The seed of the exponential times.
    seed: u64,
}

/// The draws of [`Rejection`] so far, up to the last hit that it needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct RejectionTally {
    hits: u64,
    draws: u64,
}

impl Rejection {
    /// Finds the box, and the number of hits that the accuracy calls for.
    pub fn new(body: &Prepared, accuracy: Accuracy, run: &Run) -> Result<Self, Shortfall> {
        if body.dimension() > MAX_DIMENSION {
            let reason = "hits are too rare for rejection";
            return Err(Shortfall::Dimension { reason, limit: MAX_DIMENSION });
        }
        let ranges = bounding_box(&body.region.enclosure(), run.observer)?;
        let ranges = ranges.ok_or(Shortfall::Unsuitable("a body that is less skewed"))?;
        let ln_sides: f64 = ranges.iter().map(|[low, high]| (high - low).ln()).sum();

        let normal_quantile =
            Uncertainty::new(1.0, f64::INFINITY).half_width(accuracy.confidence());
        let mut hits_needed = (normal_quantile / accuracy.ln_half_width()).powi(2).ceil().max(2.0);
        if hits_needed > MAX_WORK {
            return Err(Shortfall::OutOfReach);
        }
        while ln_error_range(hits_needed, accuracy)
            .iter()
            .any(|e| e.abs() > accuracy.ln_half_width())
        {
            hits_needed = (hits_needed * 1.02).ceil();
        }
        Ok(Self {
            region: body.region.clone(),
            ranges,
            ln_box: body.ln_jacobian() + ln_sides,
            accuracy,
            hits_needed: hits_needed as u64,
            seed: run.seed,
        })
    }
}

/// The central range of ln(true rate / estimated rate) after this many hits.
fn ln_error_range(hits: f64, accuracy: Accuracy) -> [f64; 2] {
    // Past this, the incomplete gamma function is slow and the Wilson–Hilferty cube is exact to 10⁻⁹.
    const MANY: f64 = 1e5;
    let tail = (1.0 - accuracy.confidence()) / 2.0;
    match Gamma::new(hits, hits) {
        Ok(gamma) if hits < MANY => [tail, 1.0 - tail].map(|p| gamma.inverse_cdf(p).ln()),
        _ => {
            let variance = 1.0 / (9.0 * hits);
            let width = Uncertainty::new(variance, f64::INFINITY).half_width(accuracy.confidence());
            [-width, width].map(|end| 3.0 * (end - variance).ln_1p())
        }
    }
}

impl Plan for Rejection {
    type Block = ();
    /// The draws of the block that were hits.
    type Output = Vec<u16>;
    type Tally = RejectionTally;

    fn start(&self) -> RejectionTally {
        RejectionTally::default()
    }

    fn next_round(&self, &RejectionTally { hits, draws }: &RejectionTally) -> Option<Round<()>> {
        let (missing, needed) = ((self.hits_needed - hits) as f64, self.hits_needed as f64);
        // Three more hits than were seen is optimistic, so we give up only when it is hopeless.
        let expected = missing * (draws as f64 / (hits + 3) as f64).max(1.0);
        let cost = (self.region.image_size() + 8) * (self.ranges.len() + 8);
        (missing > 0.0 && expected * (cost as f64) < MAX_WORK).then(|| {
            let blocks = expected.min(2.0 * draws as f64) / f64::from(DRAWS_PER_BLOCK);
            let blocks = blocks.ceil().clamp(1.0, 1024.0);
            let share = (blocks * f64::from(DRAWS_PER_BLOCK) / expected).min(1.0);
            let progress = [missing, missing * (1.0 - share)].map(|missing| 1.0 - missing / needed);
            Round { blocks: vec![(); blocks as usize], progress }
        })
    }

    fn run_block(&self, (): (), rng: &mut Stream) -> Vec<u16> {
        let mut point = vec![0.0; self.ranges.len()];
        let is_hit = |_: &u16| {
            for (x, [low, high]) in point.iter_mut().zip(&self.ranges) {
                *x = low + (high - low) * rng.random::<f64>();
            }
            self.region.contains(&point)
        };
        (0..DRAWS_PER_BLOCK).filter(is_hit).collect()
    }

    fn merge(&self, tally: &mut RejectionTally, hits: Vec<u16>) {
        let Some(last) = (self.hits_needed - tally.hits).checked_sub(1) else { return };
        tally.draws += u64::from(hits.get(last as usize).map_or(DRAWS_PER_BLOCK, |draw| draw + 1));
        tally.hits += (hits.len() as u64).min(last + 1);
    }
}

impl Estimator for Rejection {
    fn conclude(
        &self,
        &RejectionTally { hits, draws }: &RejectionTally,
    ) -> Result<Estimate, Unconverged> {
        let time = rand_distr::Gamma::new(draws as f64, 1.0)
            .ok()
            .filter(|_| hits >= 10.min(self.hits_needed));
        let estimate = time.map(|time| {
            let ln_value = self.ln_box
                + (hits as f64 / Run::new(self.seed).warm_up_stream().sample(time)).ln();
            Estimate {
                ln_value,
                ln_interval: ln_error_range(hits as f64, self.accuracy).map(|end| ln_value + end),
                confidence: self.accuracy.confidence(),
                // The proof is for a run that ends at a number of hits chosen beforehand.
                guarantee: if hits == self.hits_needed {
                    Guarantee::Proved
                } else {
                    Guarantee::Estimated
                },
            }
        });
        let cause = if 100 * hits >= draws {
            Shortfall::OutOfReach
        } else {
            Shortfall::RareHits { hits, draws }
        };
        estimate
            .filter(|_| hits == self.hits_needed)
            .ok_or(Unconverged { cause, partial: estimate })
    }
}
