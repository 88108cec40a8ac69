//! An interior point and a frame for a body with curved constraints.
//!
//! This is the analytic-centre cutting-plane method. Boxes around the ellipsoids turn the body into
//! a polytope. While its centre lies outside an ellipsoid, a tangent plane cuts that centre off.

use mc_core::{Kernel, Observer};
use nalgebra::{DMatrix, DVector};

use super::frame::{Chart, Frame};
use super::{PrepareError, Region, reading};
use crate::algebra::Number;
use crate::algebra::dense::select_columns;
use crate::algebra::row::{CONSTANT, Row};
use crate::body::{Affine, Curved};
use crate::walk::{HitAndRun, Point};
use crate::{Ball, Body};

/// Points tried when the inner balls of membership tests do not meet.
const SEARCH_STEPS: usize = 200_000;

pub(super) fn locate(
    body: &Body,
    observer: &dyn Observer,
) -> Result<(Region, Chart), PrepareError> {
    let (frame, own_rows) = match cut(body, |part| &part.inner, observer) {
        Err(PrepareError::Empty | PrepareError::NoInteriorPoint)
            if !body.curved.iter().all(Curved::is_ellipsoid) =>
        {
            let (mut frame, own_rows) = cut(body, |part| &part.outer, observer)?;
            frame.translate(&search(body, &frame, observer)?);
            (frame, own_rows)
        }
        found => found?,
    };
    let own_rows: Vec<usize> = (0..own_rows).collect();
    let curved = pulled_back(body, &frame.chart);
    // Images are computed in f64, relative to the user's origin.
    if curved.iter().any(|part| part.map.offset.amax() > 1e9 * part.inner.radius) {
        return Err(PrepareError::Precision);
    }
    Ok((Region::new(select_columns(&frame.normals, &own_rows), curved), frame.chart))
}

/// A frame whose origin is inside the chosen balls, and how many of its rows are the body's own.
fn cut(
    body: &Body,
    ball: fn(&Curved) -> &Ball,
    observer: &dyn Observer,
) -> Result<(Frame, usize), PrepareError> {
    let mut relaxed = body.polytope.clone();
    for part in &body.curved {
        let k = part.map.offset.len();
        for side in 0..2 * k {
            let direction =
                DVector::from_fn(k, |j, _| f64::from(j == side / 2) * [1.0, -1.0][side % 2]);
            relaxed.inequalities.push(tangent(&part.map, ball(part), &direction));
        }
    }
    for _ in 0..200 + 20 * body.variables() {
        let (frame, sources) = reading::frame(&relaxed, observer)?;
        let centre = DVector::from_vec(frame.chart.point(&vec![0.0; frame.chart.dimension()]));
        let before = relaxed.inequalities.len();
        for part in &body.curved {
            let image = &part.map.linear * &centre + &part.map.offset;
            let offset =
                DVector::from_iterator(image.len(), ball(part).normalised(image.as_slice()));
            if offset.norm() > 1.0 - 1e-10 {
                relaxed.inequalities.push(tangent(&part.map, ball(part), &offset.normalize()));
            }
        }
        if relaxed.inequalities.len() == before {
            return Ok((frame, sources.partition_point(|&i| i < body.polytope.inequalities.len())));
        }
        if frame.chart.dimension() == 0 {
            break;
        }
    }
    Err(PrepareError::NoInteriorPoint)
}

/// The slack of direction · (map(x) − centre) ≤ radius.
fn tangent(map: &Affine, ball: &Ball, direction: &DVector<f64>) -> Row {
    let slope = map.linear.tr_mul(direction);
    let constants = [ball.radius, direction.dot(&ball.centre), -direction.dot(&map.offset)];
    let terms =
        slope.iter().map(|slope| -slope).enumerate().chain(constants.map(|c| (CONSTANT, c)));
    Row::new(terms.map(|(j, value)| (j, Number::exact(value))))
}

/// Walks in the relaxation and averages the points that are members, which is well inside.
fn search(body: &Body, frame: &Frame, observer: &dyn Observer) -> Result<Vec<f64>, PrepareError> {
    let relaxation = Region::new(frame.normals.clone(), Vec::new());
    let region = Region::new(frame.normals.clone(), pulled_back(body, &frame.chart));
    let (walk, mut point) = (HitAndRun::within(&relaxation), Point::origin_of(&relaxation));
    let mut rng = mc_core::stream(0, 0);
    let mut members: Vec<DVector<f64>> = Vec::new();
    for _ in 0..SEARCH_STEPS {
        observer.check()?;
        walk.step(&mut point, &mut rng);
        if region.contains(point.position()) {
            members.push(DVector::from_column_slice(point.position()));
        }
        if members.len() == 1000 {
            break;
        }
    }
    let count = members.len() as f64;
    let sum = members.into_iter().reduce(|sum, member| sum + member);
    Ok((sum.ok_or(PrepareError::NoInteriorPoint)? / count).data.into())
}

/// The curved constraints in the coordinates of the chart.
fn pulled_back(body: &Body, chart: &Chart) -> Vec<Curved> {
    let (n, d) = (chart.ambient_dimension(), chart.dimension());
    let map = Affine {
        linear: DMatrix::from_iterator(n, d, (0..d).flat_map(|k| chart.axis(k))),
        offset: chart.point(&vec![0.0; d]).into(),
    };
    body.curved.iter().map(|part| part.after(&map)).collect()
}
