//! The volume of a body that has only its generators.

use std::ops::Range;

use mc_core::outcome::{Phase, Shortfall};
use mc_core::replication::{Replica, Replicated, Term, Terms};
use mc_core::{Accuracy, Run, Stream, Work};

use super::conclusion::{needs, stopped_in_warm_up};
use crate::algebra::dense::norm;
use crate::algebra::gaussian::gaussian;
use crate::sample::round_tiling;
use crate::walk::tiles::{Located, Tiles, crossings};
use crate::{Prepared, ln_unit_ball_volume};

/// The share of each body that the next smaller one should take.
const RATIO: f64 = 0.15;
/// The samples that place each radius, and the first of each replica.
const PILOT: usize = 100;
const FIRST: u64 = 12;
/// The flights that a replica discards, each twice as long as those that it keeps.
const BURN_IN: usize = 8;
/// What is left of a chain's start then biases its share by at most this, over its number of flights.
const START_BIAS: f64 = 0.05;
/// The length of a flight, in which a rounded body is about crossed.
const DURATION: f64 = 1.5;
/// Further than any ray goes in a rounded body.
const FAR: f64 = 1e6;

/// Cooling balls on the billiard walk, for hulls and zonotopes with too many facets to list. Its interval
/// is [`Estimated`](mc_core::Guarantee).
///
/// Let Kᵢ = K ∩ B(rᵢ), from r₀ = ∞ downward. Flights in Kᵢ give the share of their time that they spend
/// in the next ball. Independent rays from the origin give the share of the last ball that lies in K. A
/// hull that fills much of the ball around it needs only the rays.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct RayShooting {
    tiles: Tiles,
    /// ln of the volume of the last ball, in the user's coordinates.
    ln_base: f64,
    radii: Vec<f64>,
    stages: Vec<Stage>,
}

/// One ratio. The last is that of the rays.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Stage {
    start: Vec<f64>,
    /// What a sample takes.
    work: Work,
}

/// One replica of one ratio of [`RayShooting`].
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct RayReplica {
    point: Vec<f64>,
    /// The time or the rays that were in the smaller body, and all of them.
    inside: f64,
    whole: f64,
}

impl RayShooting {
    /// Warms up: rounds the body from its own draws, and places the radii.
    pub fn new(
        body: &Prepared,
        accuracy: Accuracy,
        run: &Run,
    ) -> Result<Replicated<Self>, Shortfall> {
        Ok(Replicated::new(Self::warmed_up(body, run)?, accuracy))
    }

    fn warmed_up(body: &Prepared, run: &Run) -> Result<Self, Shortfall> {
        let unsuitable = || needs("a hull or a zonotope with many facets");
        let mut rng = run.warm_up_stream();
        let tiles = Tiles::new(&body.region).ok_or_else(unsuitable)?;
        if let Some(radius) = tiles.circumradius() {
            let rays = Pilot::shoot(&tiles, body.dimension(), &mut rng);
            if rays.share_within(radius) >= RATIO {
                return Ok(Self::ending_in(rays, body, tiles, vec![radius], Vec::new()));
            }
        }
        let body =
            round_tiling(body.clone(), run).map_err(|_| Shortfall::stopped(Phase::WarmUp))?;
        let d = body.dimension();
        let tiles = Tiles::new(&body.region).ok_or_else(unsuitable)?;
        let rays = Pilot::shoot(&tiles, d, &mut rng);
        let mut at = rays.origin.clone();
        let mut radius = f64::INFINITY;
        let mut radii = vec![radius];
        let mut stages = Vec::new();
        while rays.share_within(radius) < RATIO {
            let mut draws = Vec::new();
            let before = at.cell.pivots;
            for _ in 0..PILOT {
                run.observer.check().map_err(stopped_in_warm_up)?;
                tiles.fly(&mut at, duration(radius, d), radius, |_, _, _| {}, &mut rng);
                draws.push(at.point.clone());
            }
            let cells = 1.0 + at.cell.pivots.saturating_sub(before) as f64 / PILOT as f64;
            let work = Work::nanoseconds(cells * tiles.crossing_cost());
            stages.push(Stage { start: at.point.clone(), work });
            draws.sort_by(|a, b| norm(a).total_cmp(&norm(b)));
            let rank = (RATIO * PILOT as f64) as usize;
            at = tiles.locate(&draws[rank - 1]);
            radius = norm(&draws[rank]);
            radii.push(radius);
        }
        Ok(Self::ending_in(rays, &body, tiles, radii, stages))
    }

    /// Adds the stage of the rays, in the last of the balls.
    fn ending_in(
        rays: Pilot,
        body: &Prepared,
        tiles: Tiles,
        radii: Vec<f64>,
        mut stages: Vec<Stage>,
    ) -> Self {
        let d = body.dimension();
        let radius = radii[stages.len()];
        let ln_base = body.ln_jacobian() + ln_unit_ball_volume(d) + d as f64 * radius.ln();
        stages.push(Stage { start: rays.origin.point, work: rays.work });
        Self { tiles, ln_base, radii, stages }
    }
}

/// Some first rays from the origin.
struct Pilot {
    origin: Located,
    reaches: Vec<f64>,
    /// What one takes.
    work: Work,
}

impl Pilot {
    fn shoot(tiles: &Tiles, d: usize, rng: &mut Stream) -> Self {
        let origin = tiles.locate(&vec![0.0; d]);
        let rays: Vec<Ray> = (0..PILOT).map(|_| Ray::shoot(tiles, &origin, FAR, rng)).collect();
        let nanoseconds: f64 = rays.iter().map(|ray| ray.cells * tiles.crossing_cost()).sum();
        let reaches = rays.iter().map(|ray| ray.reach).collect();
        Self { origin, reaches, work: Work::nanoseconds(nanoseconds / PILOT as f64) }
    }

    /// About the share of a ball that lies in the body.
    fn share_within(&self, radius: f64) -> f64 {
        let share = |reach: &f64| (reach / radius).min(1.0).powi(self.origin.point.len() as i32);
        self.reaches.iter().map(share).sum::<f64>() / PILOT as f64
    }
}

/// A ray from the origin in a random direction.
struct Ray {
    /// How far it goes within the body, up to a limit.
    reach: f64,
    /// Its work, in cells crossed. The start counts as two.
    cells: f64,
}

impl Ray {
    fn shoot(tiles: &Tiles, origin: &Located, limit: f64, rng: &mut Stream) -> Self {
        let mut at = origin.clone();
        let direction = gaussian(origin.point.len(), rng);
        let (time, _) = tiles.shoot(&mut at, &direction, limit / norm(&direction));
        let cells = (2 + at.cell.pivots - origin.cell.pivots) as f64;
        Self { reach: time * norm(&direction), cells }
    }
}

/// A smaller ball is crossed sooner.
fn duration(radius: f64, d: usize) -> f64 {
    DURATION * (radius / (d as f64).sqrt()).min(1.0)
}

/// A term is a stage, and a unit is a flight or a ray.
impl Terms for RayShooting {
    type State = RayReplica;

    fn terms(&self) -> usize {
        self.stages.len()
    }

    fn ln_base(&self) -> f64 {
        self.ln_base
    }

    fn first_units(&self) -> u64 {
        FIRST
    }

    fn unit_work(&self, stage: usize) -> Work {
        self.stages[stage].work
    }

    fn start(&self, stage: usize) -> RayReplica {
        RayReplica { point: self.stages[stage].start.clone(), inside: 0.0, whole: 0.0 }
    }

    fn extend(
        &self,
        stage: usize,
        replica: &mut RayReplica,
        samples: Range<u64>,
        rng: &mut Stream,
    ) {
        let d = replica.point.len();
        let radius = self.radii[stage];
        let mut at = self.tiles.locate(&replica.point);
        if let Some(&inner) = self.radii.get(stage + 1) {
            if samples.start == 0 {
                for _ in 0..BURN_IN {
                    self.tiles.fly(&mut at, 2.0 * duration(radius, d), radius, |_, _, _| {}, rng);
                }
            }
            let mut observe = |from: &[f64], velocity: &[f64], time: f64| {
                let [enters, leaves] =
                    crossings(from, velocity, inner).map(|crossing| crossing.clamp(0.0, time));
                replica.inside += leaves - enters;
                replica.whole += time;
            };
            for _ in samples {
                self.tiles.fly(&mut at, duration(radius, d), radius, &mut observe, rng);
            }
        } else {
            for _ in samples {
                let ray = Ray::shoot(&self.tiles, &at, radius, rng);
                replica.inside += (ray.reach / radius).powi(d as i32);
                replica.whole += 1.0;
            }
        }
        replica.point = at.point;
    }

    fn assess(&self, stage: usize, replicas: &[Replica<RayReplica>], samples: f64) -> Term {
        let shares = replicas.iter().map(|replica| replica.state.inside / replica.state.whole);
        let share = Term::ln_share(shares.collect(), samples);
        let is_last = stage + 1 == self.stages.len();
        Term {
            value: if is_last { share.value } else { -share.value },
            bias: share.bias + START_BIAS / samples,
            // The pilot placed the radii so that no share is rare.
            unseen: 0.0,
            ..share
        }
    }
}
