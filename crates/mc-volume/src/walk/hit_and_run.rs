//! Hit-and-run.

use mc_core::Kernel;
use rand::Rng;

use super::point::{Line, Point};
use crate::Prepared;
use crate::algebra::dense::combine;
use crate::algebra::gaussian::gaussian;
use crate::prepare::Region;

/// Draws a uniform direction, then a uniform point of the chord along it (Smith, 1984,
/// doi:10.1287/opre.32.6.1296).
#[derive(Clone, Copy, Debug)]
pub struct HitAndRun<'a> {
    region: &'a Region,
}

impl<'a> HitAndRun<'a> {
    /// The walk in this body.
    pub fn new(body: &'a Prepared) -> Self {
        Self { region: &body.region }
    }
}

impl Kernel for HitAndRun<'_> {
    type State = Point;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, point: &mut Point, rng: &mut R) {
        let direction = gaussian(self.region.dimension(), rng);
        let slope = combine(self.region.linear(), &direction);
        let chord = self.region.chord(&point.image, &slope);
        point.resample(self.region, Line { direction: &direction, slope: &slope }, chord, rng);
    }
}
