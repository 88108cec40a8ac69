//! Telling the format of a matrix, and handing it to its parser.

use super::{Fault, Matrix, MatrixFileError, market, table};
use crate::layout::{Format, Layout};

/// The formats of matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFormat {
    /// A square table, such as CSV.
    Table,
    /// Matrix Market.
    Market,
}

impl Format for MatrixFormat {
    const ALL: &[Self] = &[Self::Table, Self::Market];

    fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Market => "mtx",
        }
    }

    fn has_columns(self) -> bool {
        self == Self::Table
    }
}

/// Parses a Matrix Market file, which its banner marks, or else a table.
///
/// A table may use commas, semicolons, tabs or spaces, and have labels for its rows, its columns or
/// both. Titles, notes and empty rows are skipped. An empty cell is 0.
pub fn parse(text: &str) -> Result<Matrix, MatrixFileError> {
    parse_with(text, &Layout::default())
}

/// The same, with the format or the columns settled.
pub fn parse_with(text: &str, layout: &Layout<MatrixFormat>) -> Result<Matrix, MatrixFileError> {
    let judge = || if is_market(text) { MatrixFormat::Market } else { MatrixFormat::Table };
    match layout.format_or(judge).map_err(|fault| Fault::Layout(fault).at(1))? {
        MatrixFormat::Table => table::parse(text, layout.columns.as_ref()),
        MatrixFormat::Market => market::parse(text),
    }
}

/// A title may stand above the banner.
pub(crate) fn is_market(text: &str) -> bool {
    let filled = crate::text::lines(text).filter(|(_, line)| !line.trim().is_empty());
    filled.take(20).any(|(_, line)| market::is_banner(line))
}
