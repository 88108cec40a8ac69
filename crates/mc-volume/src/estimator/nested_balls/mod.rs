//! The classical sequence of nested bodies (Dyer, Frieze and Kannan 1991, doi:10.1145/102782.102783).

mod ladder;

use std::ops::Range;

use ladder::Octave;
use mc_core::outcome::Shortfall;
use mc_core::replication::{REPLICAS, Replica, Replicated, Term, Terms};
use mc_core::{Accuracy, Moments, Run, Stream, Work};

use super::conclusion::{needs, too_many_dimensions};
use crate::algebra::dense::norm;
use crate::prepare::Region;
use crate::walk::{CoordinateHitAndRun, Point};
use crate::{Prepared, ln_unit_ball_volume};

const MAX_DIMENSION: usize = 200;
/// The replicas share the start of an octave, so its first burn-in is this many times as long.
const FIRST_BURN_IN: u64 = 4;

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
    dimension: usize,
    /// ln vol B(r₀), in the user's coordinates.
    ln_base: f64,
    region: Region,
    octaves: Vec<Octave>,
}

/// The chain of one replica of [`NestedBalls`] in one body.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct NestedChain {
    position: Vec<f64>,
    /// The sum of its samples.
    sum: f64,
}

impl NestedBalls {
    /// Warms up: finds the radii, and axes that suit each body.
    pub fn new(
        body: &Prepared,
        accuracy: Accuracy,
        run: &Run,
    ) -> Result<Replicated<Self>, Shortfall> {
        let d = body.dimension();
        if d > MAX_DIMENSION {
            return Err(too_many_dimensions("nested balls take too long", MAX_DIMENSION));
        }
        if d == 0 {
            return Err(needs("a body that is more than a point"));
        }
        let octaves = ladder::climb(&body.region, run.observer, &mut run.warm_up_stream())?;
        let ln_ball = ln_unit_ball_volume(d) + d as f64 * octaves[0].least_radius.ln();
        let ln_base = body.ln_jacobian() + ln_ball;
        let balls = Self { dimension: d, ln_base, region: body.region.clone(), octaves };
        Ok(Replicated::new(balls, accuracy))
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

/// A term is an octave, and a unit is one sample in each of its bodies.
impl Terms for NestedBalls {
    /// Empty before the first unit.
    type State = Vec<NestedChain>;

    fn terms(&self) -> usize {
        self.octaves.len()
    }

    fn ln_base(&self) -> f64 {
        self.ln_base
    }

    fn first_units(&self) -> u64 {
        2 * self.burn_in()
    }

    /// Each of d bodies takes d moves, and a move makes about eight passes over the rows.
    fn unit_work(&self, _octave: usize) -> Work {
        let rows = self.region.image_size() + self.dimension;
        Work::entries((self.dimension.pow(2) * (8 * rows + 100)) as f64)
    }

    fn start(&self, _octave: usize) -> Vec<NestedChain> {
        Vec::new()
    }

    fn extend(
        &self,
        octave: usize,
        chains: &mut Vec<NestedChain>,
        samples: Range<u64>,
        rng: &mut Stream,
    ) {
        let Octave { axes, start, .. } = &self.octaves[octave];
        let walk = CoordinateHitAndRun::along(&self.region, axes.clone());
        for step in 0..self.dimension {
            let radii = self.radii(octave, step);
            let mut burn_in = 0;
            if step == chains.len() {
                let position = chains.last().map_or(start, |chain| &chain.position).clone();
                chains.push(NestedChain { position, sum: 0.0 });
                burn_in = self.burn_in() * if step == 0 { FIRST_BURN_IN } else { 1 };
            }
            let chain = &mut chains[step];
            let mut point = Point::at(&self.region, std::mem::take(&mut chain.position));
            (0..burn_in).for_each(|_| walk.sweep(&mut point, radii[1], rng));
            for _ in samples.clone() {
                walk.sweep(&mut point, radii[1], rng);
                chain.sum += observe(&mut point, &self.region, radii);
            }
            chain.position = point.position().to_vec();
        }
    }

    fn assess(&self, _octave: usize, replicas: &[Replica<Self::State>], samples: f64) -> Term {
        let ratio = |replica: &Replica<Self::State>, step: usize| {
            replica.state[step].sum / replica.done as f64
        };
        let pooled = |step| {
            replicas.iter().map(|replica| ratio(replica, step)).sum::<f64>() / REPLICAS as f64
        };
        let pooled: Vec<f64> = (0..self.dimension).map(pooled).collect();
        // To first order, each replica moves ln V by the sum of its relative errors.
        let influence = |replica| {
            pooled.iter().enumerate().map(|(step, mean)| ratio(replica, step) / mean).sum()
        };
        Term {
            value: -pooled.iter().map(|ratio| ratio.ln()).sum::<f64>(),
            uncertainty: replicas.iter().map(influence).collect::<Moments>().uncertainty(),
            // A part of the body that no sample met leaves no trace in the spread.
            unseen: 1.0 / (REPLICAS as f64 * samples),
            ..Term::default()
        }
    }
}
