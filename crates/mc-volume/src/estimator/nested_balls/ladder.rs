//! The radii of the nested bodies, and a walk that suits each.

use faer::Mat;
use mc_core::outcome::Shortfall;
use mc_core::{Observer, Stream};

use crate::algebra::dense::{Cholesky, add_scaled, combine, gram, norm};
use crate::estimator::conclusion::{needs, stopped_in_warm_up};
use crate::prepare::Region;
use crate::walk::{CoordinateHitAndRun, Point};

/// More doublings than lie between any two radii that `f64` can mix in one body.
const MAX_OCTAVES: usize = 64;
/// A ball cuts nothing off if fewer than one draw in this many is near its surface.
const SELDOM: usize = 200;

/// The d bodies between a radius and its double.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Octave {
    pub(super) least_radius: f64,
    /// Axes that fit their shape. The bodies of one octave differ by a factor 2 at most.
    #[serde(with = "crate::algebra::serial::matrix")]
    pub(super) axes: Mat<f64>,
    /// A point within the least radius.
    pub(super) start: Vec<f64>,
}

/// Doubles a ball inside the body until it no longer cuts anything off, learning the shape of each
/// piece from a walk along the axes of the last.
pub(super) fn climb(
    region: &Region,
    observer: &dyn Observer,
    rng: &mut Stream,
) -> Result<Vec<Octave>, Shortfall> {
    let d = region.dimension();
    let mut least_radius =
        inner_radius(region).ok_or_else(|| needs("a convex body with an interior"))?;
    let mut axes = Mat::identity(d, d);
    let mut point = Point::origin_of(region);
    let mut octaves = Vec::new();
    while octaves.len() < MAX_OCTAVES {
        let walk = CoordinateHitAndRun::along(region, axes.clone());
        let start = point.position().to_vec();
        let count = 200 + 20 * d * d.isqrt();
        let mut draws = Mat::zeros(d, count);
        let mut near_the_ball = 0;
        for draw in 0..count {
            observer.check().map_err(stopped_in_warm_up)?;
            (0..2).for_each(|_| walk.sweep(&mut point, 2.0 * least_radius, rng));
            draws.col_as_slice_mut(draw).copy_from_slice(point.position());
            near_the_ball +=
                usize::from(norm(point.position()) > least_radius * (2.0 - 1.0 / d as f64));
        }
        axes = principal_axes(draws).unwrap_or(axes);
        octaves.push(Octave { least_radius, axes: axes.clone(), start });
        if near_the_ball * SELDOM < count {
            return Ok(octaves);
        }
        least_radius *= 2.0;
    }
    Err(needs("a body that is less skewed"))
}

/// The radius of a ball around the origin that lies in the region.
///
/// If the 2d points at distance r along the axes are members, convexity gives a ball of r/√d.
fn inner_radius(region: &Region) -> Option<f64> {
    let d = region.dimension();
    let is_member = |axis: usize, distance: f64| {
        region.contains(&(0..d).map(|k| if k == axis { distance } else { 0.0 }).collect::<Vec<_>>())
    };
    let fits = |&r: &f64| (0..d).all(|axis| is_member(axis, r) && is_member(axis, -r));
    let mut radii = (0..400).map(|k| (10.0 - f64::from(k) / 4.0).exp2());
    radii.find(fits).map(|r| r / (d as f64).sqrt())
}

/// Axes along which the draws are uncorrelated.
fn principal_axes(mut draws: Mat<f64>) -> Option<Mat<f64>> {
    let share = vec![1.0 / draws.ncols() as f64; draws.ncols()];
    let mean = combine(&draws, &share);
    (0..share.len()).for_each(|draw| add_scaled(draws.col_as_slice_mut(draw), -1.0, &mean));
    Cholesky::new(gram(&draws, &share))
        .filter(|factor| factor.is_regular)
        .map(|factor| factor.lower().clone())
}
