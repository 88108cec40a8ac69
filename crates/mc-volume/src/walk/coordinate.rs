//! Coordinate hit-and-run.

use faer::Mat;
use mc_core::Kernel;
use rand::{Rng, RngExt};

use super::point::{Line, Point};
use crate::Prepared;
use crate::prepare::Region;

/// Picks an axis, then a uniform point of the chord along it: the Gibbs sampler.
#[derive(Clone, Debug)]
pub struct CoordinateHitAndRun<'a> {
    region: &'a Region,
    axes: Mat<f64>,
    slopes: Mat<f64>,
}

impl<'a> CoordinateHitAndRun<'a> {
    /// The walk along the prepared axes.
    pub fn new(body: &'a Prepared) -> Self {
        Self::along(&body.region, Mat::identity(body.dimension(), body.dimension()))
    }

    /// The walk along the columns of `axes`.
    pub(crate) fn along(region: &'a Region, axes: Mat<f64>) -> Self {
        Self { region, slopes: region.linear() * &axes, axes }
    }

    /// Moves along each axis in turn, in the part of the body within `radius` of the origin.
    pub(crate) fn sweep<R: Rng + ?Sized>(&self, point: &mut Point, radius: f64, rng: &mut R) {
        (0..self.axes.ncols()).for_each(|axis| self.resample(point, axis, radius.recip(), rng));
    }

    fn resample<R: Rng + ?Sized>(&self, point: &mut Point, axis: usize, shrink: f64, rng: &mut R) {
        let line =
            Line { direction: self.axes.col_as_slice(axis), slope: self.slopes.col_as_slice(axis) };
        let in_ball =
            point.position.iter().zip(line.direction).map(|(x, v)| (shrink * x, shrink * v));
        let chord = self.region.chord(&point.image, line.slope).within_unit_ball(in_ball);
        point.resample(self.region, line, chord, rng);
    }
}

impl Kernel for CoordinateHitAndRun<'_> {
    type State = Point;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, point: &mut Point, rng: &mut R) {
        if self.axes.ncols() > 0 {
            self.resample(point, rng.random_range(0..self.axes.ncols()), 0.0, rng);
        }
    }
}
