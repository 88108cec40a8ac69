//! The ball walk.

use mc_core::Kernel;
use rand::{Rng, RngExt};

use super::error::WalkError;
use super::point::{Line, Point};
use crate::Prepared;
use crate::algebra::dense::{combine, norm};
use crate::algebra::gaussian::gaussian;
use crate::prepare::Region;

/// Proposes a uniform point of a small ball around the current one, and stays put if it is outside
/// the body (Lovász and Simonovits, 1993, doi:10.1002/rsa.3240040402).
/// A step reports whether it moved.
///
/// Start it well inside: at a corner of a cube, only one proposal in 2ᵈ is accepted.
#[derive(Clone, Copy, Debug)]
pub struct BallWalk<'a> {
    region: &'a Region,
    radius: f64,
}

impl<'a> BallWalk<'a> {
    /// The walk with this radius, in prepared coordinates. About 2/√d suits a polytope.
    pub fn new(body: &'a Prepared, radius: f64) -> Result<Self, WalkError> {
        let walk = Self { region: &body.region, radius };
        (radius > 0.0 && radius.is_finite()).then_some(walk).ok_or(WalkError::Radius(radius))
    }
}

impl Kernel for BallWalk<'_> {
    type State = Point;
    type Info = bool;

    fn step<R: Rng + ?Sized>(&self, point: &mut Point, rng: &mut R) -> bool {
        let direction = gaussian(self.region.dimension(), rng);
        let distance = self.radius * rng.random::<f64>().powf(1.0 / direction.len() as f64);
        let line =
            Line { direction: &direction, slope: &combine(self.region.linear(), &direction) };
        point.try_move(self.region, line, distance / norm(&direction))
    }
}
