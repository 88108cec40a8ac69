//! Rejection from a box.

use mc_core::outcome::{Cause, Phase, Shortfall};
use mc_core::{
    Accuracy, Estimate, Guarantee, Plan, Round, Run, Stream, Uncertainty, Unconverged, Work,
};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Gamma};

use super::bounding_box::bounding_box;
use super::conclusion::{Estimator, needs, out_of_reach, stopped_in_warm_up, too_many_dimensions};
use crate::Prepared;
use crate::prepare::Region;

const MAX_DIMENSION: usize = 50;
const DRAWS_PER_BLOCK: u16 = 2048;
const MAX_BLOCKS_PER_ROUND: f64 = 1024.0;
/// The most that a run may plan.
const MAX_WORK: Work = Work::seconds(125.0);
/// The fewest hits that give an interval to a run that stops short.
const LEAST_HITS: u64 = 10;
/// Hits are to blame for a shortfall if fewer than one draw in this many is one.
const RARE: u64 = 100;

/// Counts the uniform points of a box that fall in the body. Its interval is
/// [`Proved`](Guarantee::Proved).
///
/// It draws until a set number k of hits, and lets each draw take an exponential time. The total
/// time is then exactly Gamma(k) divided by the hit rate, so the relative error has a known law
/// whatever that rate is (the Gamma Bernoulli scheme: Huber 2017, arXiv:1309.5413).
///
/// The rate falls faster than exponentially with the dimension: a ball fills 79% of its square, but
/// 2.5·10⁻⁸ of its cube at d = 20. The run then ends, and says that hits are too rare.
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
            return Err(too_many_dimensions("hits are too rare for rejection", MAX_DIMENSION));
        }
        let ranges =
            bounding_box(&body.region.enclosure(), run.observer).map_err(stopped_in_warm_up)?;
        let ranges = ranges.ok_or_else(|| needs("a body that is less skewed"))?;
        let ln_sides: f64 = ranges.iter().map(|[low, high]| (high - low).ln()).sum();

        let normal_quantile =
            Uncertainty::new(1.0, f64::INFINITY).half_width(accuracy.confidence());
        let mut hits_needed = (normal_quantile / accuracy.ln_half_width()).powi(2).ceil().max(2.0);
        if Work::entries(hits_needed) > MAX_WORK {
            return Err(out_of_reach(None).cause);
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
        let missing = (self.hits_needed - hits) as f64;
        let needed = self.hits_needed as f64;
        // Three more hits than were seen is optimistic, so we give up only when it is hopeless.
        let expected = missing * (draws as f64 / (hits + 3) as f64).max(1.0);
        let cost = (self.region.image_size() + 8) * (self.ranges.len() + 8);
        (missing > 0.0 && Work::entries(expected * cost as f64) < MAX_WORK).then(|| {
            let blocks = expected.min(2.0 * draws as f64) / f64::from(DRAWS_PER_BLOCK);
            let blocks = blocks.ceil().clamp(1.0, MAX_BLOCKS_PER_ROUND);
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
            .filter(|_| hits >= LEAST_HITS.min(self.hits_needed));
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
        match estimate {
            Some(estimate) if hits == self.hits_needed => Ok(estimate),
            partial if RARE * hits >= draws => Err(out_of_reach(partial)),
            partial => {
                let message = format!(
                    "hits are too rare for rejection: {hits} in {draws} draws from the bounding box"
                );
                let cause = Shortfall::new(Phase::Estimation, Cause::OutOfReach, message);
                Err(Unconverged { cause, partial })
            }
        }
    }
}
