//! What can be wrong with an `.ine` file.

use mc_volume::{BodyError, ParseNumberError};

/// A fault, and the line where it shows.
pub type IneError = crate::AtLine<Fault>;

/// The cause of an [`IneError`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// There is no matrix.
    #[error("no `begin` was found, so this is not a cdd or lrs file")]
    NoBegin,
    /// The line after `begin` is malformed.
    #[error(
        "`begin` must be followed by the rows, the columns, and `integer`, `rational` or `real`"
    )]
    Header,
    /// The header promises more numbers than the file has bytes.
    #[error("the header promises {rows} rows of {columns} numbers, but the file is far too short")]
    Oversold {
        /// The rows promised.
        rows: usize,
        /// The columns promised.
        columns: usize,
    },
    /// A word of the matrix is no number.
    #[error("{word} {error}")]
    Number {
        /// The word, quoted.
        word: String,
        /// What is wrong with it.
        error: ParseNumberError,
    },
    /// The matrix has more or fewer numbers than the header says.
    #[error("the matrix has {found} numbers, but the header calls for {rows} rows of {columns}")]
    Count {
        /// The numbers before `end`.
        found: usize,
        /// The rows called for.
        rows: usize,
        /// The columns called for.
        columns: usize,
    },
    /// The matrix is not closed.
    #[error("the file stops before `end`, so it may be cut short")]
    NoEnd,
    /// A `linearity` option is malformed.
    #[error("`linearity` must be followed by a count, and then by exactly that many row numbers")]
    Linearity,
    /// A `linearity` option names a row that does not exist.
    #[error("`linearity` names row {row}, but the rows are numbered from 1 to {rows}")]
    NoSuchRow {
        /// The row named.
        row: usize,
        /// The number of rows.
        rows: usize,
    },
    /// A row of a V-representation is no point and no ray.
    #[error("row {0} must start with a positive number for a point, or 0 for a ray or a line")]
    Generator(usize),
    /// lrs ignores `nonnegative` after the matrix, though its writer hardly meant that.
    #[error("`nonnegative` must come before `begin`")]
    LateNonnegative,
    /// A representation is named too late, or against the option `hull`.
    #[error("the representation must be named once, before `begin`")]
    Representation,
    /// A second matrix follows the first.
    #[error("a second matrix begins here; put each body in a file of its own")]
    SecondMatrix,
    /// The matrix describes no valid body.
    #[error(transparent)]
    Body(#[from] BodyError),
}

impl Fault {
    pub(super) fn at(self, line: usize) -> IneError {
        IneError::new(line, self)
    }
}
