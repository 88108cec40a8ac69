//! The classical sequence of nested bodies (Dyer, Frieze and Kannan).

mod ladder;

use ladder::Octave;
use mc_core::{Accuracy, Estimate, Moments, Plan, Round, Run, Stream, Uncertainty};

use super::allocation::{Assessment, Stratum};
use super::{Estimator, Shortfall, Unconverged};
use crate::algebra::dense::norm;
use crate::prepare::Region;
use crate::walk::{CoordinateHitAndRun, Point};
use crate::{Prepared, ln_unit_ball_volume};

const MAX_DIMENSION: usize = 200;
const REPLICAS: usize = 16;
/// The most work in one block, in rows swept.
const BLOCK_WORK: f64 = 2e8;

/// The estimator that needs only membership. Its interval is [`Estimated`](mc_core::Guarantee).
///
/// Let the ball B(r₀) lie in the body K, and put Kᵢ = K ∩ B(r₀·2^(i/d)). By convexity each ratio
/// vol Kᵢ₋₁ / vol Kᵢ is at least ½, and ⌈d log₂(R/r₀)⌉ of them lead to a ball B(R) around K. Sixteen
/// replicas estimate each ratio by coordinate hit-and-run in Kᵢ, until their spread meets the request.
///
/// The last body is K itself, so R is found in the warm-up and a loose outer ball costs nothing. The
/// last ratio is therefore near 1 by measurement, and has no proved bound.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct NestedBalls {
    accuracy: Accuracy,
    dimension: usize,
    /// ln vol B(r₀), in the user's coordinates.
    ln_base: f64,
    region: Region,
    octaves: Vec<Octave>,
}

/// The chains of one replica of [`NestedBalls`] through one doubling of the radius. It is both the
/// order for a block and its output.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct NestedBlock {
    octave: usize,
    replica: usize,
    /// The position in each body and the sum of its samples. Empty before the first block.
    chains: Vec<(Vec<f64>, f64)>,
    /// The samples of each chain so far, and after this block.
    done: u64,
    goal: u64,
}

/// The latest state of each replica of [`NestedBalls`] in each octave.
#[derive(Clone, Debug)]
pub struct NestedTally(Vec<NestedBlock>);

impl NestedBalls {
    /// Warms up: finds the radii, and axes that suit each body.
    pub fn new(body: &Prepared, accuracy: Accuracy, run: &Run) -> Result<Self, Shortfall> {
        let d = body.dimension();
        if d > MAX_DIMENSION {
            let reason = "nested balls take too long";
            return Err(Shortfall::Dimension { reason, limit: MAX_DIMENSION });
        }
        if d == 0 {
            return Err(Shortfall::Unsuitable("a body that is more than a point"));
        }
        let octaves = ladder::climb(&body.region, run.observer, &mut run.warm_up_stream())?;
        let ln_ball = ln_unit_ball_volume(d) + d as f64 * octaves[0].least_radius.ln();
        let (ln_base, region) = (body.ln_jacobian() + ln_ball, body.region.clone());
        Ok(Self { accuracy, dimension: d, ln_base, region, octaves })
    }

    /// The number of ratios, ⌈d log₂ r⌉, between balls whose radii differ by the factor `r`.
    pub fn ratios_between(d: usize, r: f64) -> usize {
        (d as f64 * r.log2()).ceil() as usize
    }

    /// The radii of the two bodies in a ratio.
    fn radii(&self, octave: usize, step: usize) -> [f64; 2] {
        let radius =
            |step| self.octaves[octave].least_radius * (step as f64 / self.dimension as f64).exp2();
        let is_last = (octave + 1, step + 1) == (self.octaves.len(), self.dimension);
        [radius(step), if is_last { f64::INFINITY } else { radius(step + 1) }]
    }

    /// Sweeps to discard in each body. A chain starts where that of the body before ended.
    fn burn_in(&self) -> u64 {
        16 + 2 * self.dimension as u64
    }

    fn assess(&self, tally: &NestedTally) -> Option<Assessment> {
        let (mut ln_volume, mut uncertainty) = (self.ln_base, Uncertainty::default());
        let (mut strata, mut fewest) = (Vec::new(), f64::INFINITY);
        for replicas in tally.0.chunks(REPLICAS) {
            let done =
                replicas.iter().map(|replica| replica.done).min().filter(|&done| done > 0)? as f64;
            let ratio =
                |replica: &NestedBlock, step: usize| replica.chains[step].1 / replica.done as f64;
            let pooled =
                |step| replicas.iter().map(|r| ratio(r, step)).sum::<f64>() / REPLICAS as f64;
            let pooled: Vec<f64> = (0..self.dimension).map(pooled).collect();
            ln_volume -= pooled.iter().map(|ratio| ratio.ln()).sum::<f64>();

            // To first order, each replica moves ln V by the sum of its relative errors.
            let influence =
                |r| pooled.iter().enumerate().map(|(step, mean)| ratio(r, step) / mean).sum();
            let term = replicas.iter().map(influence).collect::<Moments>().uncertainty();
            uncertainty = uncertainty + term;
            let rows = self.region.image_size() + self.dimension;
            let cost = (REPLICAS * self.dimension.pow(2) * (8 * rows + 100)) as f64;
            strata.push(Stratum { done, variance: term.variance(), cost });
            fewest = fewest.min(done);
        }
        Some(Assessment {
            ln_volume,
            noise: uncertainty.half_width(self.accuracy.confidence()),
            // A part of the body that no sample met leaves no trace in the spread.
            fading_bias: 1.0 / (REPLICAS as f64 * fewest),
            lasting_bias: 0.0,
            strata,
        })
    }
}

/// An unbiased guess at whether the point lies within the inner radius, given its direction.
///
/// That chance is ½ if the ray stays in the body up to the outer radius, and 1 if it leaves before
/// the inner one. Using these (Rao–Blackwell) removes all the variance of most ratios.
fn observe(point: &mut Point, region: &Region, [inner, outer]: [f64; 2]) -> f64 {
    let distance = norm(point.position());
    if outer.is_finite() && point.admits_multiple(region, outer / distance) {
        0.5
    } else {
        f64::from(distance <= inner)
    }
}

impl Plan for NestedBalls {
    type Block = NestedBlock;
    type Output = NestedBlock;
    type Tally = NestedTally;

    fn start(&self) -> NestedTally {
        let fresh = |k| NestedBlock {
            octave: k / REPLICAS,
            replica: k % REPLICAS,
            chains: Vec::new(),
            done: 0,
            goal: 0,
        };
        NestedTally((0..self.octaves.len() * REPLICAS).map(fresh).collect())
    }

    fn next_round(&self, tally: &NestedTally) -> Option<Round<NestedBlock>> {
        let (units, progress) = match self.assess(tally) {
            None => (vec![2.0 * self.burn_in() as f64; self.octaves.len()], [0.0, 0.05]),
            Some(assessment) => {
                let order = assessment.order(self.accuracy, BLOCK_WORK * REPLICAS as f64)?;
                (order.units, order.progress)
            }
        };
        let extended = |last: &NestedBlock| NestedBlock {
            goal: last.done + units[last.octave].ceil() as u64,
            ..last.clone()
        };
        Some(Round { blocks: tally.0.iter().map(extended).collect(), progress })
    }

    fn run_block(&self, mut block: NestedBlock, rng: &mut Stream) -> NestedBlock {
        let octave = &self.octaves[block.octave];
        let walk = CoordinateHitAndRun::along(&self.region, octave.axes.clone());
        for step in 0..self.dimension {
            let radii = self.radii(block.octave, step);
            let is_new = step == block.chains.len();
            if is_new {
                let start = block.chains.last().map_or(&octave.start, |chain| &chain.0);
                block.chains.push((start.clone(), 0.0));
            }
            let (position, sum) = &mut block.chains[step];
            let mut point = Point::at(&self.region, std::mem::take(position));
            // The replicas share the start of the octave, and take longer to forget it.
            let burn_in = u64::from(is_new) * self.burn_in() * if step == 0 { 4 } else { 1 };
            (0..burn_in).for_each(|_| walk.sweep(&mut point, radii[1], rng));
            for _ in block.done..block.goal {
                walk.sweep(&mut point, radii[1], rng);
                *sum += observe(&mut point, &self.region, radii);
            }
            *position = point.position().to_vec();
        }
        NestedBlock { done: block.goal, ..block }
    }

    fn merge(&self, tally: &mut NestedTally, output: NestedBlock) {
        let place = output.octave * REPLICAS + output.replica;
        tally.0[place] = output;
    }
}

impl Estimator for NestedBalls {
    fn conclude(&self, tally: &NestedTally) -> Result<Estimate, Unconverged> {
        Assessment::conclude(self.assess(tally), self.accuracy)
    }
}
