//! Numbers that lost digits in print, and what can still be told from them.
//!
//! A flat body is a coincidence among its numbers, and rounding destroys it: taken literally, the body
//! is a sliver, or empty, or has lost a dimension. [`survey`] judges from all the numbers together how
//! much each may have lost. [`dependence`] finds the rows that are dependent to within that much.

pub(crate) mod constraints;
pub(crate) mod dependence;
pub(crate) mod loss;
mod print;
mod spelling;
pub(crate) mod survey;

use std::fmt;
use std::str::FromStr;

/// How many digits of a body's numbers count.
///
/// ```
/// use mc_volume::{Digits, Polytope, Prepared, Relation};
///
/// // Floors of 1/7, 2/7 and 4/7, printed with six digits, on weights that sum to 1.
/// let mut weights = Polytope::whole_space(3)?;
/// weights.constrain([(0, 1.0), (1, 1.0), (2, 1.0)], Relation::Equal, 1.0)?;
/// for (j, floor) in [0.142857, 0.285714, 0.571428].into_iter().enumerate() {
///     weights.constrain([(j, 1.0)], Relation::AtLeast, floor)?;
/// }
/// let dimension = |digits| Prepared::new(&weights.clone().with_digits(digits).into(), &());
/// assert_eq!(dimension(Digits::Auto)?.dimension(), 0);
/// assert_eq!(dimension(Digits::Exact)?.dimension(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Digits {
    /// Judge it from all the numbers together, and stop where two readings are plausible.
    #[default]
    Auto,
    /// Take every number at its word. A float stands for its shortest decimal.
    Exact,
    /// Decimals were rounded to this many significant digits. Integers and fractions are exact.
    Significant(u8),
}

/// A word that names no [`Digits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the digits must be `exact`, `auto`, or a number from {FEWEST_DIGITS} to {FLOAT_DIGITS}")]
pub struct ParseDigitsError;

/// With fewer, rounding moves every row by a good part of the body.
const FEWEST_DIGITS: u8 = 3;
/// Enough for any `f64`.
const FLOAT_DIGITS: u8 = 17;

impl FromStr for Digits {
    type Err = ParseDigitsError;

    fn from_str(word: &str) -> Result<Self, ParseDigitsError> {
        match (word.to_lowercase().as_str(), word.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("exact", _) => Ok(Self::Exact),
            (_, Ok(digits @ FEWEST_DIGITS..=FLOAT_DIGITS)) => Ok(Self::Significant(digits)),
            _ => Err(ParseDigitsError),
        }
    }
}

/// How some numbers were rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// To this many significant digits.
    Significant(u8),
    /// To this many places after the point.
    Decimals(u8),
    /// To an `f32`.
    Single,
    /// To an `f64`.
    Double,
    /// By a solver, which got about this many digits right.
    Solver(u8),
}

impl Precision {
    /// About how many digits can be trusted.
    pub fn digits(self) -> u8 {
        match self {
            Self::Significant(digits) | Self::Decimals(digits) | Self::Solver(digits) => digits,
            Self::Single => 7,
            Self::Double => 16,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.digits();
        match self {
            Self::Significant(_) => write!(f, "{digits} significant digits"),
            Self::Decimals(_) => write!(f, "{digits} decimal places"),
            Self::Single => write!(f, "the {digits} digits of a 32-bit float"),
            Self::Double => write!(f, "the {digits} digits of a float"),
            Self::Solver(_) => write!(f, "the {digits} digits that a solver gets right"),
        }
    }
}

/// One row of a body as it was given. Each kind is numbered from 0, in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowId {
    /// A declared equality.
    Equality(usize),
    /// An inequality.
    Inequality(usize),
    /// A point, a ray or a generator of a zonotope.
    Generator(usize),
}

impl fmt::Display for RowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equality(i) => write!(f, "equality {}", i + 1),
            Self::Inequality(i) => write!(f, "inequality {}", i + 1),
            Self::Generator(i) => write!(f, "row {}", i + 1),
        }
    }
}

impl RowId {
    /// In a word, so that a result which names rows stays small enough to copy.
    fn packed(self) -> u32 {
        let (index, kind) = match self {
            Self::Equality(index) => (index, 0),
            Self::Inequality(index) => (index, 1),
            Self::Generator(index) => (index, 2),
        };
        (index as u32) << 2 | kind
    }

    fn unpacked(word: u32) -> Self {
        let index = (word >> 2) as usize;
        match word & 3 {
            0 => Self::Equality(index),
            1 => Self::Inequality(index),
            _ => Self::Generator(index),
        }
    }
}

/// The rows that a [`Coincidence`] keeps.
const NAMED_ROWS: usize = 3;

/// Rows that are dependent to within the rounding of their numbers, and not exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coincidence {
    /// How the numbers were rounded.
    pub precision: Precision,
    /// How many rows take part.
    pub count: usize,
    first: [u32; NAMED_ROWS],
}

impl Coincidence {
    /// It is `None` without rows.
    pub(crate) fn new(precision: Precision, rows: impl IntoIterator<Item = RowId>) -> Option<Self> {
        let mut rows: Vec<RowId> = rows.into_iter().collect();
        rows.sort_unstable();
        rows.dedup();
        let first = std::array::from_fn(|at| rows.get(at).map_or(0, |row| row.packed()));
        (!rows.is_empty()).then_some(Self { precision, count: rows.len(), first })
    }

    /// The first few of the rows.
    pub fn rows(&self) -> impl Iterator<Item = RowId> {
        self.first.into_iter().take(self.count).map(RowId::unpacked)
    }

    /// Says what was taken as equal, given what to call each row.
    pub fn note(&self, name: impl Fn(RowId) -> String) -> String {
        let (rows, precision) = (self.list(name), self.precision);
        match self.rows().next() {
            Some(RowId::Generator(_)) => {
                format!("{rows} were taken to lie in one flat, as they do to {precision}")
            }
            _ if self.count == 1 => {
                format!("{rows} was taken to be met exactly, as it is to {precision}")
            }
            _ => format!("{rows} were taken to meet exactly, as they do to {precision}"),
        }
    }

    /// Says why the body cannot be told, and what settles it.
    pub fn dilemma(&self, name: impl Fn(RowId) -> String) -> String {
        format!(
            "the shape of the body hangs on the last digits of {}, which may have been rounded to {}; \
             set the digits option to {} if they were, or to `exact` if not",
            self.list(name),
            self.precision,
            self.precision.digits(),
        )
    }

    fn list(&self, name: impl Fn(RowId) -> String) -> String {
        let mut names: Vec<String> = self.rows().map(name).collect();
        if self.count > NAMED_ROWS {
            names.push(format!("{} more", self.count - NAMED_ROWS));
        }
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}
