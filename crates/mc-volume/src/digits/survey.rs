//! How much each number may have lost in print, judged from all of them together.

use std::collections::BTreeMap;

use super::loss::{JudgedRow, Loss};
use super::print::{Belief, DROPPED_ZEROS, LONG, PRINTF, Print, QUORUM, has_floats};
use super::spelling::Spelling;
use super::{Digits, FLOAT_DIGITS};
use crate::algebra::row::{CONSTANT, Row};
use crate::algebra::{Number, Origin};

/// The coefficients of each row that the survey reads.
const SAMPLE_PER_ROW: usize = 6;
/// About so many rows are read in that way. They show any pattern that more would.
const SAMPLED_ROWS: usize = 1000;

/// The ways in which the numbers of a body were printed.
pub(crate) struct Survey {
    digits: Digits,
    /// Those that lose more than an `f64` does.
    prints: Vec<Print>,
    /// Those of single columns, which a spreadsheet formats one by one.
    columns: BTreeMap<usize, Vec<Print>>,
    has_floats: bool,
}

impl Survey {
    /// Of coordinates, which may have been rounded to a few places.
    pub(crate) fn of_points(rows: &[Row], digits: Digits) -> Self {
        let stride = (rows.len() / SAMPLED_ROWS).max(1);
        Self::new(rows.iter().step_by(stride).flat_map(sample).collect(), digits)
    }

    /// Of constraints, where numbers with a few fixed places are prices, and exact.
    pub(crate) fn of_constraints<'a>(
        rows: impl IntoIterator<Item = &'a Row>,
        digits: Digits,
    ) -> Self {
        let rows: Vec<&Row> = rows.into_iter().collect();
        let stride = (rows.len() / SAMPLED_ROWS).max(1);
        let mut samples: Vec<(usize, f64)> =
            rows.iter().copied().step_by(stride).flat_map(sample).collect();
        // Any one row may have come from elsewhere, and its last number shows that.
        samples.extend(rows.iter().filter_map(|row| sample(row).last()));
        let mut survey = Self::new(samples, digits);
        survey.prints.retain(|print| print.belief != Belief::Prices);
        survey
    }

    fn new(mut samples: Vec<(usize, f64)>, digits: Digits) -> Self {
        samples.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        samples.dedup();
        let mut decimals: Vec<Spelling> = Vec::new();
        let mut by_column: BTreeMap<usize, Vec<Spelling>> = BTreeMap::new();
        for equals in samples.chunk_by(|a, b| a.1 == b.1) {
            let number = Spelling::of(equals[0].1);
            decimals.push(number);
            equals.iter().for_each(|&(j, _)| by_column.entry(j).or_default().push(number));
        }
        let mut survey = Self {
            digits,
            prints: Vec::new(),
            columns: BTreeMap::new(),
            has_floats: has_floats(&decimals),
        };
        match digits {
            Digits::Exact => {}
            Digits::Significant(digits) => survey.prints.push(Print::stated(digits, &decimals)),
            Digits::Auto => {
                survey.prints = Print::evident(&decimals);
                survey.columns = prints_of_columns(by_column);
            }
        }
        survey
    }

    /// Whether most of the decimals were plainly rounded.
    pub(crate) fn is_plain(&self) -> bool {
        let is_plain = |print: &Print| print.is_general && print.belief == Belief::Rounded;
        self.has_floats || self.prints.iter().any(is_plain)
    }

    /// The row with its losses. A decimal that is one of many floats becomes a float.
    pub(crate) fn judge(&self, row: &Row) -> JudgedRow {
        match self.digits {
            Digits::Exact => return JudgedRow::exact(row.map(|_, value| at_its_word(value))),
            Digits::Significant(_) => return self.with_losses(row, self.prints.first()),
            Digits::Auto => {}
        }
        let mut judged = JudgedRow::exact(row.clone());
        if !self.prints.is_empty() || !self.columns.is_empty() {
            let prints =
                sample(row).filter_map(|(_, size)| claimant(&self.prints, Spelling::of(size)));
            judged = self.with_losses(row, prints.min_by_key(|print| print.precision.digits()));
        }
        if self.has_floats && row.terms().iter().any(|term| is_short_float(term.1)) {
            judged.row =
                row.map(|_, value| if is_short_float(value) { value.as_float() } else { value });
        }
        judged
    }

    /// `context` is the print of the row's long numbers, if its sample has any.
    fn with_losses(&self, row: &Row, context: Option<&Print>) -> JudgedRow {
        let mut judged = JudgedRow::exact(row.clone());
        for (at, &(j, value)) in row.terms().iter().enumerate() {
            let column = self.columns.get(&j);
            let size = value.to_f64().abs();
            let losses = match value.origin() {
                Origin::Decimal | Origin::Rounded if context.is_some() || column.is_some() => {
                    let number = Spelling::of(size);
                    let own = column.and_then(|prints| claimant(prints, number));
                    [self.loss(number, context), own.map(|print| print.loss(number))]
                }
                Origin::Whole if size >= 10_f64.powi(LONG.into()) => {
                    let number = Spelling::of(size);
                    [self.prints.iter().find_map(|print| print.loss_of_integer(number)), None]
                }
                _ => continue,
            };
            losses.into_iter().flatten().for_each(|loss| judged.raise(at, loss));
        }
        judged
    }

    fn loss(&self, number: Spelling, context: Option<&Print>) -> Option<Loss> {
        // A short number beside long ones was printed as they were.
        let is_shared = |print: &&Print| {
            self.digits != Digits::Auto || (print.is_general && print.admits(number))
        };
        Some(claimant(&self.prints, number).or(context.filter(is_shared))?.loss(number))
    }
}

/// Exact powers of short numbers also have a length for each column, but then the first ones are short.
fn prints_of_columns(columns: BTreeMap<usize, Vec<Spelling>>) -> BTreeMap<usize, Vec<Print>> {
    let mut printed = BTreeMap::new();
    let mut short = 0;
    for (j, decimals) in columns.into_iter().filter(|(_, decimals)| decimals.len() >= QUORUM) {
        let mut prints = Print::evident(&decimals);
        prints.retain(|print| print.is_general && print.belief == Belief::Rounded);
        short +=
            usize::from(decimals.iter().all(|number| number.digits < PRINTF) && prints.is_empty());
        printed.extend((!prints.is_empty()).then_some((j, prints)));
    }
    if QUORUM * short >= printed.len() { BTreeMap::new() } else { printed }
}

fn claimant(prints: &[Print], number: Spelling) -> Option<&Print> {
    prints.iter().find(|print| print.claims(number))
}

/// The column and the size of some of the decimals of a row, and of its constant if that is one.
fn sample(row: &Row) -> impl Iterator<Item = (usize, f64)> {
    let is_decimal =
        |term: &(usize, Number)| matches!(term.1.origin(), Origin::Decimal | Origin::Rounded);
    let coefficients = row.linear().iter().copied().filter(is_decimal);
    let constant = Some((CONSTANT, row.constant())).filter(is_decimal);
    coefficients.take(SAMPLE_PER_ROW).chain(constant).map(|(j, value)| (j, value.to_f64().abs()))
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
