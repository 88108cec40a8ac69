//! How much each number may have lost in print, judged from all of them together.

use super::loss::{JudgedRow, Loss};
use super::print::{DROPPED_ZEROS, LONG, Print, has_floats};
use super::spelling::Spelling;
use super::{Digits, FLOAT_DIGITS};
use crate::algebra::row::Row;
use crate::algebra::{Number, Origin};

/// The coefficients of each row that the survey reads.
const SAMPLE_PER_ROW: usize = 6;
/// An integer may be a rounded number only if it is about as large as those that show rounding.
const INTEGER_REACH: f64 = 100.0;

/// The ways in which the numbers of a body were printed.
pub(crate) struct Survey {
    digits: Digits,
    /// Those that lose more than an `f64` does.
    prints: Vec<Print>,
    has_floats: bool,
}

impl Survey {
    pub(crate) fn new<'a>(rows: impl IntoIterator<Item = &'a Row>, digits: Digits) -> Self {
        let mut sizes: Vec<f64> = rows.into_iter().flat_map(sample).map(f64::abs).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        sizes.dedup();
        let mut evidence: Vec<Spelling> = sizes.into_iter().map(Spelling::of).collect();
        evidence.retain(|number| number.digits >= LONG);
        let has_floats = has_floats(&evidence);
        let prints = match digits {
            Digits::Auto => Print::evident(evidence),
            Digits::Exact => Vec::new(),
            Digits::Significant(digits) => vec![Print::stated(digits, &evidence)],
        };
        Self { digits, prints, has_floats }
    }

    /// The row with its losses. A decimal that is one of many floats becomes a float.
    pub(crate) fn judge(&self, row: &Row) -> JudgedRow {
        match self.digits {
            Digits::Exact => return JudgedRow::exact(row.map(|_, value| at_its_word(value))),
            Digits::Significant(_) => return self.with_losses(row, self.prints.first()),
            Digits::Auto => {}
        }
        let mut judged = JudgedRow::exact(row.clone());
        if !self.prints.is_empty() {
            // A short number beside long ones was printed as they were.
            let prints = sample(row).filter_map(|value| self.print_of(Spelling::of(value)));
            judged = self.with_losses(row, prints.min_by_key(|print| print.precision.digits()));
        }
        if self.has_floats && row.terms().iter().any(|term| is_short_float(term.1)) {
            judged.row =
                row.map(|_, value| if is_short_float(value) { value.as_float() } else { value });
        }
        judged
    }

    fn print_of(&self, number: Spelling) -> Option<&Print> {
        self.prints.iter().find(|print| print.claims(number))
    }

    /// `context` is the print of the row's long numbers. Without one, only its constant can be rounded.
    fn with_losses(&self, row: &Row, context: Option<&Print>) -> JudgedRow {
        let mut judged = JudgedRow::exact(row.clone());
        let first = if context.is_some() { 0 } else { row.linear().len() };
        for (at, &(_, value)) in row.terms().iter().enumerate().skip(first) {
            if let Some(loss) = self.loss(value, context) {
                judged.raise(at, loss);
            }
        }
        judged
    }

    fn loss(&self, value: Number, context: Option<&Print>) -> Option<Loss> {
        let size = value.to_f64().abs();
        match value.origin() {
            Origin::Decimal | Origin::Rounded => {
                let number = Spelling::of(size);
                let context =
                    context.filter(|print| self.digits != Digits::Auto || print.admits(number));
                Some(self.print_of(number).or(context)?.loss(number))
            }
            Origin::Whole if size >= 10_f64.powi(LONG.into()) => {
                let number = Spelling::of(size);
                let print = self.print_of(number)?;
                (size <= INTEGER_REACH * print.largest).then(|| print.loss(number))
            }
            _ => None,
        }
    }
}

/// Some of the decimals of a row, and its constant if that is one.
fn sample(row: &Row) -> impl Iterator<Item = f64> {
    let is_decimal = |value: &Number| matches!(value.origin(), Origin::Decimal | Origin::Rounded);
    let coefficients = row.linear().iter().map(|term| term.1).filter(is_decimal);
    let constant = Some(row.constant()).filter(is_decimal);
    coefficients.take(SAMPLE_PER_ROW).chain(constant).map(Number::to_f64)
}

/// Whether a row's coefficients are all short, as those of a model's objective are.
pub(super) fn has_short_coefficients(row: &Row) -> bool {
    const SHORT: u8 = 10;
    let is_short = |value: Number| {
        value.origin() <= Origin::Whole || Spelling::of(value.to_f64()).digits < SHORT
    };
    row.linear().iter().take(SAMPLE_PER_ROW).all(|term| is_short(term.1))
}

/// Among floats, a long decimal is a float whose last digits happen to be zeros.
fn is_short_float(value: Number) -> bool {
    value.origin() == Origin::Decimal && {
        let number = Spelling::of(value.to_f64());
        number.digits >= FLOAT_DIGITS - 2 * DROPPED_ZEROS && !number.is_nudged()
    }
}

/// A float becomes its shortest decimal, so that 0.1 + 0.2 is 0.3.
fn at_its_word(value: Number) -> Number {
    let is_short = value.origin() == Origin::Rounded
        && u32::from(Spelling::of(value.to_f64()).digits) <= f64::DIGITS;
    let decimal = is_short.then(|| format!("{:e}", value.to_f64()).parse().ok());
    decimal.flatten().unwrap_or(value).settled()
}
