//! Keeps a user's log-density from points that rounding has put outside the body.
//!
//! Walks test membership in prepared coordinates, and the way back to the user's may turn 0 into −2e-18.
//! So the user's own rows get the last word, and a point that they cannot vouch for has no density.

use crate::Body;
use crate::algebra::row::Row;

/// The share of a row's terms that mapping a point and summing them may lose to rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// A row with no more than this many margins of slack at the centre holds with equality, or might.
const ROOM: f64 = 1e3;

/// An inequality in `f64`.
struct Side {
    terms: Vec<(usize, f64)>,
    constant: f64,
    /// The slack that is certainly not rounding.
    margin: f64,
}

impl Side {
    fn new(row: &Row, centre: &[f64]) -> Self {
        let terms: Vec<_> = row.linear().iter().map(|&(j, value)| (j, value.to_f64())).collect();
        let constant = row.constant().to_f64();
        let size: f64 = terms.iter().map(|&(j, value)| (value * centre[j]).abs()).sum();
        Self { terms, constant, margin: ROUNDING * (size + constant.abs()) }
    }

    fn slack(&self, point: &[f64]) -> f64 {
        self.terms.iter().map(|&(j, value)| value * point[j]).sum::<f64>() + self.constant
    }
}

/// The inequalities of a body, as its user gave them.
#[derive(Default)]
pub(super) struct Fence {
    /// Bounds on one variable that leave it room.
    bounds: Vec<Side>,
    /// Other rows that leave room.
    rows: Vec<Side>,
    /// Bounds that a variable rests on, as the variable and the range that the bound allows.
    rests: Vec<(usize, [f64; 2])>,
}

impl Fence {
    pub(super) fn new(body: &Body, centre: &[f64]) -> Self {
        let mut fence = Self::default();
        for side in body.polytope.inequalities.iter().map(|row| Side::new(row, centre)) {
            match (&side.terms[..], side.slack(centre) > ROOM * side.margin) {
                ([_], true) => fence.bounds.push(side),
                (_, true) => fence.rows.push(side),
                (&[(j, slope)], false) => {
                    let end = -side.constant / slope;
                    let range =
                        if slope > 0.0 { [end, f64::INFINITY] } else { [f64::NEG_INFINITY, end] };
                    fence.rests.push((j, range));
                }
                (_, false) => {}
            }
        }
        fence
    }

    /// Moves variables back onto the bounds that they rest on, and says whether the point is then
    /// certainly inside. Rows of several variables cost more, and matter only near a wall.
    pub(super) fn admits(&self, point: &mut [f64], is_near_wall: bool) -> bool {
        for &(j, [low, high]) in &self.rests {
            point[j] = point[j].clamp(low, high);
        }
        let is_clear = |side: &Side| side.slack(point) > side.margin;
        self.bounds.iter().all(is_clear) && (!is_near_wall || self.rows.iter().all(is_clear))
    }
}
