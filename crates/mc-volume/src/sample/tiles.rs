//! The billiard walk in a body that has only its generators.

use std::sync::Arc;

use mc_core::{Cancelled, Stream};
use nalgebra::DVector;
use rand::RngExt;

use super::walker::{Listener, Track, Tuning};
use crate::algebra::dense::{add_scaled, dot, norm};
use crate::body::Affine;
use crate::generators::{Cell, Tiling};
use crate::prepare::Region;
use crate::walk::gaussian;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tiles {
    tiling: Arc<Tiling>,
    /// From prepared coordinates to those of the tiling.
    map: Affine,
}

/// A point in prepared coordinates, with its cell.
#[derive(Clone, Debug)]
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
    pub(crate) fn fly(
        &self,
        at: &mut Located,
        duration: f64,
        radius: f64,
        mut observe: impl FnMut(&[f64], &[f64], f64),
        rng: &mut Stream,
    ) {
        let (d, start, mut left) =
            (at.point.len(), at.point.clone(), duration * rng.random_range(0.5..1.5));
        let mut velocity = gaussian(d, rng);
        let scale = (d as f64).sqrt() / norm(&velocity);
        velocity.iter_mut().for_each(|v| *v *= scale);
        for _ in 0..100 * (d + 100) {
            let from = at.point.clone();
            let to_sphere = crossings(&from, &velocity, radius)[1].max(0.0);
            let (time, facet) = self.shoot(at, &velocity, left.min(to_sphere));
            observe(&from, &velocity, time);
            let Some(normal) = facet.or_else(|| (to_sphere < left).then(|| at.point.clone()))
            else {
                return;
            };
            let impulse = -2.0 * dot(&velocity, &normal) / dot(&normal, &normal);
            add_scaled(&mut velocity, impulse, &normal);
            left -= time;
        }
        *at = self.locate(&start);
    }

    pub(super) fn run(
        &self,
        start: &[f64],
        steps: usize,
        Tuning { length, flights, .. }: Tuning,
        listener: &mut Listener,
        rng: &mut Stream,
    ) -> Result<Track, Cancelled> {
        let (mut at, mut track) = (self.locate(start), Track::new(start.len(), steps));
        for step in 0..steps {
            for _ in 0..flights {
                listener.check_now()?;
                self.fly(&mut at, length, f64::INFINITY, |_, _, _| {}, rng);
            }
            track.positions.col_as_slice_mut(step).copy_from_slice(&at.point);
        }
        Ok(Track {
            work: (at.cell.pivots + steps * flights) as f64 * self.crossing_cost(),
            ..track
        })
    }
}

/// The times at which a line enters and leaves a ball around the origin. They are equal if it misses.
pub(crate) fn crossings(point: &[f64], velocity: &[f64], radius: f64) -> [f64; 2] {
    let (along, speed) = (dot(point, velocity), dot(velocity, velocity));
    let root = (along * along + speed * (radius * radius - dot(point, point))).max(0.0).sqrt();
    [(-along - root) / speed, (root - along) / speed]
}
