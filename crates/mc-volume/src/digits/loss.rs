//! What a number, and each number of a row, may have lost.

use super::Precision;
use super::spelling::Spelling;
use crate::algebra::row::Row;
use crate::algebra::{Number, Origin, ROUNDING};

/// The relative error that a few steps of arithmetic leave in an `f64` before it is printed.
pub(super) const DOUBLE_ERROR: f64 = 32.0 * ROUNDING;
/// The same for an `f32`.
pub(super) const SINGLE_ERROR: f64 = 4.0 * f32::EPSILON as f64;
/// What subtracting the mean of far-off data can leave in an `f64`, relative to their spread.
const CANCELLATION: f64 = 1e-12;

/// What a number may have lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loss {
    /// A bound on its distance from the number that was meant.
    pub(crate) error: f64,
    pub(crate) precision: Precision,
    /// Whether it is as plausible that the number is exact.
    pub(crate) is_doubtful: bool,
}

impl Loss {
    /// That of any float.
    pub(crate) fn of_float(value: Number) -> Self {
        let error = DOUBLE_ERROR * value.to_f64().abs();
        Self { error, precision: Precision::Double, is_doubtful: false }
    }

    /// The same for a coordinate that may be the difference of larger ones, given how far such spread.
    pub(crate) fn after_cancellation(self, spread: f64) -> Self {
        let share = if self.precision == Precision::Single { SINGLE_ERROR } else { CANCELLATION };
        Self { error: self.error + share * spread, ..self }
    }

    /// The part that is due to printing the value, and not to computing it.
    pub(crate) fn printing(self, value: Number) -> f64 {
        let size = value.to_f64().abs();
        (self.error - DOUBLE_ERROR * size).max(ROUNDING * size)
    }
}

/// A row, and what each of its terms may have lost. The list is empty if none has lost anything.
#[derive(Clone, Debug)]
pub(crate) struct JudgedRow {
    pub(crate) row: Row,
    pub(crate) losses: Vec<Option<Loss>>,
}

impl JudgedRow {
    pub(crate) fn exact(row: Row) -> Self {
        Self { row, losses: Vec::new() }
    }

    /// The row with each loss as an error of its number, times `scale`. `index` tells rows apart.
    pub(crate) fn blurred(&self, scale: f64, index: usize) -> Row {
        if self.losses.is_empty() {
            return self.row.clone();
        }
        self.row.map(|at, value| match self.losses[at] {
            Some(loss) => {
                let key = ((index as u64) << 24) + at as u64;
                value.with_error(scale * loss.error, key, Origin::Printed)
            }
            None => value,
        })
    }

    /// The row with each coefficient times the exact factor of its column. It must have no constant.
    pub(crate) fn scaled(&self, factors: &[Number]) -> Self {
        let factor = |at: usize| factors[self.row.terms()[at].0];
        let loss = |(at, loss): (usize, &Option<Loss>)| {
            loss.map(|loss| Loss { error: loss.error * factor(at).to_f64(), ..loss })
        };
        let losses = self.losses.iter().enumerate().map(loss).collect();
        Self { row: self.row.map(|at, value| value * factor(at)), losses }
    }

    /// The column and the error of each term that has a loss.
    pub(crate) fn errors(&self) -> impl Iterator<Item = (usize, f64)> {
        let terms = self.row.terms().iter().zip(&self.losses);
        terms.filter_map(|(&(j, _), loss)| Some((j, loss.as_ref()?.error)))
    }

    /// Gives a term this loss, unless it has a greater one.
    pub(crate) fn raise(&mut self, at: usize, loss: Loss) {
        self.losses.resize(self.row.terms().len(), None);
        if self.losses[at].is_none_or(|own| own.error < loss.error) {
            self.losses[at] = Some(loss);
        }
    }
}

/// The loss with the fewest digits.
pub(crate) fn coarsest<'a>(rows: impl IntoIterator<Item = &'a JudgedRow>) -> Option<Loss> {
    let losses = rows.into_iter().flat_map(|row| row.losses.iter().flatten().copied());
    losses.min_by_key(|loss| loss.precision.digits())
}

/// How far a solver's optimum may be off.
#[derive(Clone, Copy)]
pub(crate) struct SolverError {
    digits: u8,
    /// A solver's tolerance is absolute, so it does not grow with a large value beyond this.
    most: f64,
}

impl SolverError {
    /// What a solver usually achieves.
    pub(crate) const USUAL: Self = Self { digits: 12, most: 1e-10 };
    /// What it promises.
    pub(crate) const WORST: Self = Self { digits: 9, most: 1e-7 };

    /// The loss of a right-hand side, if it is so long that a program must have computed it.
    pub(crate) fn loss(self, value: Number) -> Option<Loss> {
        let number = matches!(value.origin(), Origin::Decimal | Origin::Rounded)
            .then(|| Spelling::of(value.to_f64()))
            .filter(|number| number.digits > Self::USUAL.digits)
            // At the last digits of a float, a solver's slip looks like a nudge.
            .filter(|number| {
                u32::from(number.digits) >= f64::DIGITS || !number.is_nudged_by_hand()
            })?;
        let error = (number.size * 10_f64.powi(-i32::from(self.digits))).min(self.most);
        let error = error + 4.0 * DOUBLE_ERROR * number.size;
        Some(Loss { error, precision: Precision::Solver(self.digits), is_doubtful: false })
    }
}
