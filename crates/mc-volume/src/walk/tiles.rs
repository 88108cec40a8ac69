//! The billiard walk in a body that has only its generators.

use std::sync::Arc;

use mc_core::chains::{Listener, Model, Report};
use mc_core::{Cancelled, Kernel, Work};
use nalgebra::DVector;
use rand::Rng;

use super::adaptive::{Adaptive, Dense, PATIENCE, Walk};
use super::flight::{FIRST_DURATION, max_reflections, random_duration, reflect};
use crate::algebra::dense::{add_scaled, dot, norm};
use crate::algebra::gaussian::gaussian;
use crate::body::{Affine, Cell, Tiling};
use crate::prepare::Region;

/// A reflection takes pivots here, so a flight gives up after this many times fewer of them.
const IMPATIENCE: usize = 10;

/// A tiling, in prepared coordinates.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tiles {
    tiling: Arc<Tiling>,
    /// From prepared coordinates to those of the tiling.
    map: Affine,
}

/// A point in prepared coordinates, with its cell.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Located {
    pub(crate) point: Vec<f64>,
    pub(crate) cell: Cell,
}

impl Tiles {
    /// The walk in a region that is such a body and no less.
    pub(crate) fn new(region: &Region) -> Option<Self> {
        region.tiling().map(|(tiling, map)| Self { tiling: tiling.clone(), map: map.clone() })
    }

    fn image(&self, vector: &[f64]) -> DVector<f64> {
        &self.map.linear * DVector::from_column_slice(vector)
    }

    /// About the nanoseconds that it takes to cross a cell.
    pub(crate) fn crossing_cost(&self) -> f64 {
        self.tiling.pivot_cost()
    }

    /// For a hull, the radius of the least ball around the origin that holds it.
    pub(crate) fn circumradius(&self) -> Option<f64> {
        let inverse = self.map.linear.clone().try_inverse()?;
        let distance =
            |point| (&inverse * (DVector::from_column_slice(point) - &self.map.offset)).norm();
        self.tiling.points().map(distance).reduce(f64::max)
    }

    /// Takes a point of the body.
    pub(crate) fn locate(&self, point: &[f64]) -> Located {
        Located {
            point: point.into(),
            cell: self.tiling.locate((self.image(point) + &self.map.offset).as_slice()).0,
        }
    }

    /// How far a ray goes, up to a limit, and the normal of the facet if it meets one.
    pub(crate) fn shoot(
        &self,
        at: &mut Located,
        velocity: &[f64],
        limit: f64,
    ) -> (f64, Option<Vec<f64>>) {
        let (time, normal) =
            self.tiling.travel(&mut at.cell, self.image(velocity).as_slice(), limit);
        add_scaled(&mut at.point, time, velocity);
        (time, normal.map(|normal| self.map.linear.tr_mul(&DVector::from(normal)).data.into()))
    }

    /// One flight in the part of the body within a radius, which shows each straight segment as its
    /// start, velocity and duration. It stays where it began if a corner is too sharp to leave.
    pub(crate) fn fly<R: Rng + ?Sized>(
        &self,
        at: &mut Located,
        duration: f64,
        radius: f64,
        mut observe: impl FnMut(&[f64], &[f64], f64),
        rng: &mut R,
    ) {
        let d = at.point.len();
        let start = at.point.clone();
        let mut left = random_duration(duration, rng);
        let mut velocity = gaussian(d, rng);
        let scale = (d as f64).sqrt() / norm(&velocity);
        velocity.iter_mut().for_each(|v| *v *= scale);
        for _ in 0..max_reflections(d) / IMPATIENCE {
            let from = at.point.clone();
            let to_sphere = crossings(&from, &velocity, radius)[1].max(0.0);
            let (time, facet) = self.shoot(at, &velocity, left.min(to_sphere));
            observe(&from, &velocity, time);
            let Some(normal) = facet.or_else(|| (to_sphere < left).then(|| at.point.clone()))
            else {
                return;
            };
            let approach = dot(&velocity, &normal);
            reflect(&mut velocity, &normal, approach);
            left -= time;
        }
        *at = self.locate(&start);
    }
}

/// The times at which a line enters and leaves a ball around the origin. They are equal if it misses.
pub(crate) fn crossings(point: &[f64], velocity: &[f64], radius: f64) -> [f64; 2] {
    let along = dot(point, velocity);
    let speed = dot(velocity, velocity);
    let root = (along * along + speed * (radius * radius - dot(point, point))).max(0.0).sqrt();
    [(-along - root) / speed, (root - along) / speed]
}

/// The uniform walk in the whole of such a body. A step is one flight.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct TiledBilliard {
    tiles: Tiles,
    duration: f64,
}

impl TiledBilliard {
    pub(crate) fn new(tiles: Tiles) -> Self {
        Self { tiles, duration: FIRST_DURATION }
    }
}

impl Kernel for TiledBilliard {
    type State = Located;
    type Info = Report;

    fn step<R: Rng + ?Sized>(&self, at: &mut Located, rng: &mut R) -> Report {
        let before = at.cell.pivots;
        self.tiles.fly(at, self.duration, f64::INFINITY, |_, _, _| {}, rng);
        // A flight that is trapped starts its count again.
        let cells = 1 + at.cell.pivots.saturating_sub(before);
        let work = Work::nanoseconds(self.tiles.crossing_cost()) * cells as f64;
        Report { work, ..Report::default() }
    }
}

impl Model for TiledBilliard {
    const PATIENCE: f64 = PATIENCE;

    fn start<R: Rng + ?Sized>(&self, _: &mut R) -> Located {
        self.tiles.locate(&vec![0.0; self.tiles.map.linear.ncols()])
    }

    fn record(&self, at: &Located, values: &mut Vec<f64>) {
        values.extend(&at.point);
    }

    fn try_advance<R: Rng + ?Sized>(
        &self,
        at: &mut Located,
        flights: u64,
        listener: &mut Listener,
        rng: &mut R,
    ) -> Result<Report, Cancelled> {
        (0..flights).map(|_| listener.now().map(|()| self.step(at, rng))).sum()
    }
}

impl Adaptive for TiledBilliard {
    const NAME: Walk = Walk::RayShooting;

    type Tuning = f64;

    fn tuning(&self) -> f64 {
        self.duration
    }

    fn retune(&mut self, duration: f64) {
        self.duration = duration;
    }

    fn duration_mut(&mut self) -> Option<&mut f64> {
        Some(&mut self.duration)
    }
}

impl Dense for TiledBilliard {
    /// Only its generators have rounded the body so far.
    const ROUNDING_DRAWS: usize = 10;

    fn state_at(&self, point: &[f64]) -> Located {
        self.tiles.locate(point)
    }
}
