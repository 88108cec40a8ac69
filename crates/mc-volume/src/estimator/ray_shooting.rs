//! The volume of a body that has only its generators.

use mc_core::{Accuracy, Estimate, Moments, Plan, Round, Run, Stream, Uncertainty};

use super::allocation::{Assessment, Stratum};
use super::{Estimator, Shortfall, Unconverged};
use crate::algebra::dense::norm;
use crate::algebra::gaussian::gaussian;
use crate::sample::round_tiling;
use crate::walk::tiles::{Located, Tiles, crossings};
use crate::{Prepared, ln_unit_ball_volume};

const REPLICAS: usize = 16;
/// The share of each body that the next smaller one should take.
const RATIO: f64 = 0.15;
/// The samples that place each radius, and the first of each replica.
const PILOT: usize = 100;
const FIRST: u64 = 12;
const BURN_IN: usize = 8;
const DURATION: f64 = 1.5;
/// The most work in one block, in about nanoseconds.
const BLOCK_WORK: f64 = 5e7;

/// Cooling balls on the billiard walk, for hulls and zonotopes with too many facets to list. Its interval
/// is [`Estimated`](mc_core::Guarantee).
///
/// Let Kᵢ = K ∩ B(rᵢ), from r₀ = ∞ downward. Flights in Kᵢ give the share of their time that they spend
/// in the next ball. Independent rays from the origin give the share of the last ball that lies in K. A
/// hull that fills much of the ball around it needs only the rays.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct RayShooting {
    accuracy: Accuracy,
    tiles: Tiles,
    /// ln of the volume of the last ball, in the user's coordinates.
    ln_base: f64,
    radii: Vec<f64>,
    /// For each ratio, a point to start from and the work of a sample.
    stages: Vec<(Vec<f64>, f64)>,
}

/// One replica of one ratio of [`RayShooting`]. It is both the order for a block and its output.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct RayBlock {
    /// The stage times the number of replicas, plus the replica.
    place: usize,
    point: Vec<f64>,
    /// The part that was in the smaller body, and the whole.
    sums: [f64; 2],
    /// The samples so far, and after this block.
    done: u64,
    goal: u64,
}

impl RayShooting {
    /// Warms up: rounds the body from its own draws, and places the radii.
    pub fn new(body: &Prepared, accuracy: Accuracy, run: &Run) -> Result<Self, Shortfall> {
        const UNSUITABLE: Shortfall =
            Shortfall::Unsuitable("a hull or a zonotope with many facets");
        let (tiles, mut rng) = (Tiles::new(&body.region).ok_or(UNSUITABLE)?, run.warm_up_stream());
        if let Some(radius) = tiles.circumradius() {
            let rays = Pilot::shoot(&tiles, body.dimension(), &mut rng);
            if rays.share_within(radius) >= RATIO {
                return Ok(Self::ending_in(rays, body, tiles, vec![radius], Vec::new(), accuracy));
            }
        }
        let body = round_tiling(body.clone(), run).map_err(|_| Shortfall::Cancelled)?;
        let (d, tiles) = (body.dimension(), Tiles::new(&body.region).ok_or(UNSUITABLE)?);
        let rays = Pilot::shoot(&tiles, d, &mut rng);
        let (mut at, mut radius) = (rays.origin.clone(), f64::INFINITY);
        let (mut radii, mut stages) = (vec![radius], Vec::new());
        while rays.share_within(radius) < RATIO {
            let (mut draws, before) = (Vec::new(), at.cell.pivots);
            for _ in 0..PILOT {
                run.observer.check()?;
                tiles.fly(&mut at, duration(radius, d), radius, |_, _, _| {}, &mut rng);
                draws.push(at.point.clone());
            }
            stages.push((
                at.point.clone(),
                (1.0 + at.cell.pivots.saturating_sub(before) as f64 / PILOT as f64)
                    * tiles.crossing_cost(),
            ));
            draws.sort_by(|a, b| norm(a).total_cmp(&norm(b)));
            let rank = (RATIO * PILOT as f64) as usize;
            (at, radius) = (tiles.locate(&draws[rank - 1]), norm(&draws[rank]));
            radii.push(radius);
        }
        Ok(Self::ending_in(rays, &body, tiles, radii, stages, accuracy))
    }

    /// Adds the stage of the rays, in the last of the balls.
    fn ending_in(
        rays: Pilot,
        body: &Prepared,
        tiles: Tiles,
        radii: Vec<f64>,
        mut stages: Vec<(Vec<f64>, f64)>,
        accuracy: Accuracy,
    ) -> Self {
        let (d, radius) = (body.dimension(), radii[stages.len()]);
        let ln_base = body.ln_jacobian() + ln_unit_ball_volume(d) + d as f64 * radius.ln();
        stages.push((rays.origin.point, rays.work / PILOT as f64));
        Self { accuracy, tiles, ln_base, radii, stages }
    }

    fn assess(&self, tally: &[RayBlock]) -> Option<Assessment> {
        let (mut ln_volume, mut uncertainty, mut strata, mut fading_bias) =
            (self.ln_base, Uncertainty::default(), Vec::new(), 0.0);
        for (stage, (replicas, (_, cost))) in tally.chunks(REPLICAS).zip(&self.stages).enumerate() {
            let done =
                replicas.iter().map(|replica| replica.done).min().filter(|&done| done > 0)? as f64;
            let shares: Moments =
                replicas.iter().map(|replica| replica.sums[0] / replica.sums[1]).collect();
            let share = shares.mean().max(1.0 / (REPLICAS as f64 * done));
            ln_volume += if stage + 1 == self.stages.len() { share.ln() } else { -share.ln() };
            let term = shares.uncertainty().scaled(share.recip());
            uncertainty = uncertainty + term;
            // The logarithm of a mean is off by half its relative variance, and each chain by its start.
            fading_bias += term.variance() / 2.0 + 0.05 / done;
            strata.push(Stratum {
                done,
                variance: term.variance().max(1e-4 / done),
                cost: REPLICAS as f64 * cost,
            });
        }
        Some(Assessment {
            ln_volume,
            noise: uncertainty.half_width(self.accuracy.confidence()),
            fading_bias,
            lasting_bias: 0.0,
            strata,
        })
    }
}

/// Some first rays from the origin.
struct Pilot {
    origin: Located,
    reaches: Vec<f64>,
    work: f64,
}

impl Pilot {
    fn shoot(tiles: &Tiles, d: usize, rng: &mut Stream) -> Self {
        let (origin, mut work) = (tiles.locate(&vec![0.0; d]), 0.0);
        let reaches = (0..PILOT).map(|_| reach(tiles, &origin, 1e6, &mut work, rng)).collect();
        Self { origin, reaches, work }
    }

    /// About the share of a ball that lies in the body.
    fn share_within(&self, radius: f64) -> f64 {
        let share = |reach: &f64| (reach / radius).min(1.0).powi(self.origin.point.len() as i32);
        self.reaches.iter().map(share).sum::<f64>() / PILOT as f64
    }
}

/// How far a random ray from the origin goes, up to a limit.
fn reach(tiles: &Tiles, origin: &Located, limit: f64, work: &mut f64, rng: &mut Stream) -> f64 {
    let (mut at, direction) = (origin.clone(), gaussian(origin.point.len(), rng));
    let (time, _) = tiles.shoot(&mut at, &direction, limit / norm(&direction));
    *work += (2 + at.cell.pivots - origin.cell.pivots) as f64 * tiles.crossing_cost();
    time * norm(&direction)
}

/// A smaller ball is crossed sooner.
fn duration(radius: f64, d: usize) -> f64 {
    DURATION * (radius / (d as f64).sqrt()).min(1.0)
}

impl Plan for RayShooting {
    type Block = RayBlock;
    type Output = RayBlock;
    type Tally = Vec<RayBlock>;

    fn start(&self) -> Vec<RayBlock> {
        let fresh = |place: usize| RayBlock {
            place,
            point: self.stages[place / REPLICAS].0.clone(),
            sums: [0.0; 2],
            done: 0,
            goal: 0,
        };
        (0..self.stages.len() * REPLICAS).map(fresh).collect()
    }

    fn next_round(&self, tally: &Vec<RayBlock>) -> Option<Round<RayBlock>> {
        let order = self
            .assess(tally)
            .map(|assessment| assessment.order(self.accuracy, BLOCK_WORK * REPLICAS as f64));
        let (units, progress) = order
            .map_or(Some((vec![FIRST as f64; self.stages.len()], [0.0, 0.05])), |order| {
                order.map(|order| (order.units, order.progress))
            })?;
        let extended = |last: &RayBlock| RayBlock {
            goal: last.done + units[last.place / REPLICAS].ceil() as u64,
            ..last.clone()
        };
        Some(Round { blocks: tally.iter().map(extended).collect(), progress })
    }

    fn run_block(&self, mut block: RayBlock, rng: &mut Stream) -> RayBlock {
        let (mut at, d, stage) =
            (self.tiles.locate(&block.point), block.point.len(), block.place / REPLICAS);
        let (radius, [inside, whole]) = (self.radii[stage], &mut block.sums);
        if let Some(&inner) = self.radii.get(stage + 1) {
            (0..if block.done == 0 { BURN_IN } else { 0 }).for_each(|_| {
                self.tiles.fly(&mut at, 2.0 * duration(radius, d), radius, |_, _, _| {}, rng)
            });
            let mut observe = |from: &[f64], velocity: &[f64], time: f64| {
                let [enters, leaves] =
                    crossings(from, velocity, inner).map(|crossing| crossing.clamp(0.0, time));
                (*inside, *whole) = (*inside + leaves - enters, *whole + time);
            };
            (block.done..block.goal).for_each(|_| {
                self.tiles.fly(&mut at, duration(radius, d), radius, &mut observe, rng)
            });
        } else {
            for _ in block.done..block.goal {
                (*inside, *whole) = (
                    *inside
                        + (reach(&self.tiles, &at, radius, &mut 0.0, rng) / radius).powi(d as i32),
                    *whole + 1.0,
                );
            }
        }
        RayBlock { point: at.point, done: block.goal, ..block }
    }

    fn merge(&self, tally: &mut Vec<RayBlock>, output: RayBlock) {
        let place = output.place;
        tally[place] = output;
    }
}

impl Estimator for RayShooting {
    fn conclude(&self, tally: &Vec<RayBlock>) -> Result<Estimate, Unconverged> {
        Assessment::conclude(self.assess(tally), self.accuracy)
    }
}
