//! An interior point of a body with curved constraints.
//!
//! This is the analytic-centre cutting-plane method. Boxes around the ellipsoids turn the body into
//! a polytope. While its centre lies outside an ellipsoid, a tangent plane cuts that centre off.

use std::borrow::Cow;

use mc_core::Observer;
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use super::centre::Centred;
use super::chart::Chart;
use super::error::PrepareError;
use super::frame::Frame;
use super::reading;
use super::region::Region;
use crate::algebra::Number;
use crate::algebra::dense::{add_scaled, combine};
use crate::algebra::gaussian::gaussian;
use crate::algebra::row::{CONSTANT, Row};
use crate::body::{Affine, Ball, Body, Curved};

/// Points tried when the inner balls of membership tests do not meet.
const SEARCH_STEPS: usize = 200_000;
/// The mean of this many members is far enough inside.
const ENOUGH_MEMBERS: usize = 1000;

/// A polytope whose hull is that of the body, and a point of the body.
pub(super) struct Outline {
    pub(super) polytope: Centred,
    /// The index of each of its rows among the body's inequalities, which the cuts follow.
    pub(super) sources: Vec<usize>,
    /// In its coordinates, if its own centre will not do.
    pub(super) inside: Option<Vec<f64>>,
}

pub(super) fn outline(body: &Body, observer: &dyn Observer) -> Result<Outline, PrepareError> {
    match cut(body, |part| &part.inner, observer) {
        Err(PrepareError::Empty | PrepareError::NoInteriorPoint)
            if !body.curved.iter().all(Curved::is_ellipsoid) =>
        {
            let outline = cut(body, |part| &part.outer, observer)?;
            let inside = search(body, &outline.polytope.clone().into_frame()?, observer)?;
            Ok(Outline { inside: Some(inside), ..outline })
        }
        found => found,
    }
}

/// An outline whose centre is inside the chosen balls. A polytope is its own.
fn cut(
    body: &Body,
    ball: fn(&Curved) -> &Ball,
    observer: &dyn Observer,
) -> Result<Outline, PrepareError> {
    let mut relaxed = Cow::Borrowed(&body.polytope);
    for part in &body.curved {
        let k = part.map.offset.len();
        for side in 0..2 * k {
            let direction =
                DVector::from_fn(k, |j, _| f64::from(j == side / 2) * [1.0, -1.0][side % 2]);
            relaxed.to_mut().inequalities.push(tangent(&part.map, ball(part), &direction));
        }
    }
    for _ in 0..200 + 20 * body.variables() {
        let (polytope, sources) = reading::frame(&relaxed, observer)?;
        let centre = DVector::from_vec(polytope.chart.centre());
        let before = relaxed.inequalities.len();
        for part in &body.curved {
            let image = &part.map.linear * &centre + &part.map.offset;
            let offset =
                DVector::from_iterator(image.len(), ball(part).normalised(image.as_slice()));
            if offset.norm() > 1.0 - 1e-10 {
                relaxed.to_mut().inequalities.push(tangent(
                    &part.map,
                    ball(part),
                    &offset.normalize(),
                ));
            }
        }
        if relaxed.inequalities.len() == before {
            return Ok(Outline { polytope, sources, inside: None });
        }
        if polytope.chart.dimension() == 0 {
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

/// Walks in the outline by hit-and-run, and averages the points that are members, which is well inside.
fn search(body: &Body, frame: &Frame, observer: &dyn Observer) -> Result<Vec<f64>, PrepareError> {
    let relaxation = Region::new(frame.normals.clone(), Vec::new());
    let region = Region::new(frame.normals.clone(), pulled_back(body, &frame.chart));
    let mut point = vec![0.0; relaxation.dimension()];
    let mut rng = mc_core::stream(0, 0);
    let mut members: Vec<DVector<f64>> = Vec::new();
    for _ in 0..SEARCH_STEPS {
        observer.check()?;
        let direction = gaussian(point.len(), &mut rng);
        let slope = combine(relaxation.linear(), &direction);
        let chord = relaxation.chord(&relaxation.image(&point), &slope);
        let step = chord.low + (chord.high - chord.low) * rng.random::<f64>();
        add_scaled(&mut point, step, &direction);
        if region.contains(&point) {
            members.push(DVector::from_column_slice(&point));
        }
        if members.len() == ENOUGH_MEMBERS {
            break;
        }
    }
    let count = members.len() as f64;
    let sum = members.into_iter().reduce(|sum, member| sum + member);
    Ok((sum.ok_or(PrepareError::NoInteriorPoint)? / count).data.into())
}

/// The curved constraints in the coordinates of the chart.
pub(super) fn pulled_back(body: &Body, chart: &Chart) -> Vec<Curved> {
    let (n, d) = (chart.ambient_dimension(), chart.dimension());
    let map = Affine {
        linear: DMatrix::from_iterator(n, d, (0..d).flat_map(|k| chart.axis(k))),
        offset: chart.centre().into(),
    };
    body.curved.iter().map(|part| part.after(&map)).collect()
}
