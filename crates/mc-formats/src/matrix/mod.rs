//! Square matrices, from tables and from Matrix Market files.
//!
//! ```
//! let matrix = mc_formats::matrix::parse("Weather\n;sun;rain\nsun;0,9;0,1\nrain;50%;1/2\n")?;
//! assert_eq!(matrix.labels, Some(vec!["sun".into(), "rain".into()]));
//! assert_eq!(matrix.entries, [(0, 0, 0.9), (0, 1, 0.1), (1, 0, 0.5), (1, 1, 0.5)]);
//! # Ok::<(), mc_formats::matrix::MatrixFileError>(())
//! ```

pub(crate) mod cells;
mod extent;
mod format;
mod labels;
mod market;
mod table;

pub use cells::number;
#[cfg(feature = "graph")]
pub(crate) use format::is_market;
pub use format::{MatrixFormat, parse, parse_with};

use crate::layout::LayoutFault;

/// A square matrix as a file gave it.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// The number of rows, and of columns.
    pub size: usize,
    /// The `(row, column, value)` entries, counted from 0. They may repeat, and zeros are left out.
    pub entries: Vec<(usize, usize, f64)>,
    /// The names of the rows, if the file has any.
    pub labels: Option<Vec<String>>,
    /// The line of each row, if rows are lines.
    pub lines: Option<Vec<usize>>,
    /// Whether the file gave only the places of the entries, which are then all 1.
    pub is_pattern: bool,
}

/// A fault, and the line where it shows.
pub type MatrixFileError = crate::AtLine<Fault>;

/// The cause of a [`MatrixFileError`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// There are no numbers.
    #[error("no matrix was found")]
    Empty,
    /// A cell is no number. It holds the cell, quoted.
    #[error("{0} is not a finite number such as 0.25, 1/4 or 25%")]
    Number(String),
    /// The row of this state holds only zeros, or the NaN that they give when divided by their sum.
    #[error("state {0} has no transitions; a state that is never left needs a 1 on the diagonal")]
    NoTransitions(String),
    /// A row has another length than the first.
    #[error("this row has {found} cells, but the one before has {expected}")]
    Ragged {
        /// The cells of the row before.
        expected: usize,
        /// The cells of this one.
        found: usize,
    },
    /// The matrix is not square.
    #[error("the matrix must be square, but has {0} rows and {1} columns")]
    NotSquare(usize, usize),
    /// The labels of rows and columns do not match up. It holds one of them, quoted.
    #[error("the state {0} is named twice, or rows and columns name different states")]
    Labels(String),
    /// A comma or a point may mark decimals or thousands. It holds the cell, quoted.
    #[error(
        "the mark in {0} may set off decimals or thousands; save the numbers without grouping, or with four decimals"
    )]
    Mark(String),
    /// The table lists transitions.
    #[error("this lists transitions, one to a row; give a square table or a Matrix Market file")]
    EdgeList,
    /// The first line of a Matrix Market file asks for something else than a real matrix.
    #[error(
        "expected `%%MatrixMarket matrix`, then `coordinate` or `array`, `real`, `integer` or `pattern`, and `general` or `symmetric`"
    )]
    Banner,
    /// A line is malformed.
    #[error("expected {0}")]
    Expected(&'static str),
    /// An index is outside the matrix.
    #[error("rows and columns are numbered from 1 to {0}")]
    Index(usize),
    /// A symmetric Matrix Market file lists an entry on both sides of the diagonal.
    #[error(
        "the entry ({0}, {1}) is listed with its mirror image, so the first line must say `general`, not `symmetric`"
    )]
    Mirrored(usize, usize),
    /// A Matrix Market file has more or fewer entries than it says.
    #[error("the header promises {promised} entries, but the file has {found}")]
    Count {
        /// The entries promised.
        promised: usize,
        /// The entries found.
        found: usize,
    },
    /// The format or the columns that were asked for do not fit the file.
    #[error(transparent)]
    Layout(LayoutFault),
}

impl Fault {
    fn at(self, line: usize) -> MatrixFileError {
        MatrixFileError::new(line, self)
    }
}
