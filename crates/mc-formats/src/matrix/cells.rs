//! From the text of a table to rows of cells, and from a cell to a number.

use std::convert::Infallible;

use csv::StringRecord;

use crate::records::{for_each_record, separator};
use crate::text::lines;

/// A row that is not empty.
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) cells: StringRecord,
}

impl Row {
    /// A cell, which is empty past the end.
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("")
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }
}

pub(crate) fn rows(text: &str) -> Vec<Row> {
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("# ");
    let content: Vec<(usize, &str)> =
        lines(text.trim_start_matches('\u{feff}')).filter(|(_, line)| is_content(line)).collect();
    let with_digits = content
        .iter()
        .map(|(_, line)| *line)
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    let mut rows = Vec::new();
    let Ok(()) = for_each_record(&content, separator(with_digits), |line, cells| {
        rows.push(Row { line, cells: cells.into() });
        Ok::<_, Infallible>(())
    });
    rows
}

/// A cell such as `1,200`, unless another shows that commas mark decimals.
pub(crate) fn ambiguous_comma<'a>(
    body: &'a [Row],
    columns: &[usize],
) -> Option<(&'a Row, &'a str)> {
    let cells = body.iter().flat_map(|row| columns.iter().map(move |&j| (row, row.cell(j))));
    let with_commas: Vec<_> = cells.filter(|(_, cell)| cell.contains(',')).collect();
    let may_be_thousands = |cell: &str| {
        cell.split_once(',')
            .is_some_and(|(high, low)| !high.starts_with('0') && high.len() <= 3 && low.len() == 3)
    };
    with_commas
        .first()
        .copied()
        .filter(|_| with_commas.iter().all(|(_, cell)| may_be_thousands(cell)))
}

/// A decimal with a point or a comma, a fraction, a percentage, or the dash that stands for zero.
pub fn number(cell: &str) -> Option<f64> {
    if cell == "-" {
        return Some(0.0);
    }
    let decimal = |text: &str| {
        text.trim().parse().or_else(|_| text.trim().replace(',', ".").parse::<f64>()).ok()
    };
    let value = match (cell.strip_suffix('%'), cell.split_once('/')) {
        (Some(percent), _) => decimal(percent)? / 100.0,
        (_, Some((above, below))) => decimal(above)? / decimal(below)?,
        _ => decimal(cell)?,
    };
    value.is_finite().then_some(value)
}
