//! From the text of a table to rows of cells, and from a cell to a number.

use std::convert::Infallible;

use csv::StringRecord;

use crate::layout::{Columns, LayoutFault, Record, is_short_header};
use crate::records::{for_each_record, separator};
use crate::text::{AtLine, lines};

/// A row that is not empty.
pub(crate) struct Row {
    pub(crate) line: usize,
    pub(crate) cells: StringRecord,
    separator: u8,
}

impl Row {
    /// A cell, which is empty past the end.
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("")
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// Whether it holds, after any label, only what programs print for 0/0.
    pub(crate) fn is_undefined(&self) -> bool {
        let is_undefined = |cell: &&str| {
            ["nan", "-nan", "na", "<na>", "#div/0!", "#n/a", "#num!"]
                .iter()
                .any(|word| cell.eq_ignore_ascii_case(word))
        };
        self.filled().skip(1).all(|cell| is_undefined(&cell))
            && self.filled().filter(is_undefined).count() > 1
    }
}

/// The rows of a table, with all its columns or those that were chosen.
pub(crate) fn rows(text: &str, chosen: Option<&Columns>) -> Result<Vec<Row>, AtLine<LayoutFault>> {
    let rows = all_rows(text);
    let Some(chosen) = chosen else { return Ok(rows) };
    let records: Vec<Record> =
        rows.iter().map(|row| (row.line, row.cells.iter().collect())).collect();
    let selection = chosen.locate(&records)?;
    // Numbers pick the headings too, so those must stand over their columns.
    let width = rows.iter().map(|row| row.cells.len()).max();
    let first_full = rows.iter().position(|row| Some(row.cells.len()) == width);
    if let Some(above) = first_full.and_then(|first| first.checked_sub(1))
        && selection.header.is_none()
        && is_short_header(&records, above)
    {
        return Err(AtLine::new(rows[above].line, LayoutFault::ShortHeader));
    }
    let narrowed = rows
        .iter()
        .zip(&records)
        .map(|(row, (_, cells))| Row { cells: selection.of(cells).into(), ..*row });
    let from_header = narrowed.skip(selection.header.unwrap_or(0));
    Ok(from_header.filter(|row| row.filled().next().is_some()).collect())
}

fn all_rows(text: &str) -> Vec<Row> {
    let is_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("# ");
    let content: Vec<(usize, &str)> =
        lines(text.trim_start_matches('\u{feff}')).filter(|(_, line)| is_content(line)).collect();
    let with_digits = content
        .iter()
        .map(|(_, line)| *line)
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    let separator = separator(with_digits);
    let mut rows = Vec::new();
    let Ok(()) = for_each_record(&content, separator, |line, cells| {
        rows.push(Row { line, cells: cells.into(), separator });
        Ok::<_, Infallible>(())
    });
    rows
}

/// A cell such as `1,200`, unless another shows that commas mark decimals. `1.200` is as doubtful
/// among semicolons or decimal commas, since those who write them group digits with points.
pub(crate) fn ambiguous_mark<'a>(body: &'a [Row], columns: &[usize]) -> Option<(&'a Row, &'a str)> {
    let with = |mark: char| {
        let cells = body.iter().flat_map(|row| columns.iter().map(move |&j| (row, row.cell(j))));
        cells.filter(move |(_, cell)| cell.contains(mark))
    };
    let doubtful = |mark: char| {
        let may_be_thousands = |(_, cell): (&Row, &str)| {
            cell.split('/').filter_map(|part| part.split_once(mark)).all(|(high, low)| {
                let high = high.trim_start_matches(['+', '-', '−']);
                (1..=3).contains(&high.len())
                    && !high.starts_with('0')
                    && low.len() == 3
                    && low.bytes().all(|byte| byte.is_ascii_digit())
            })
        };
        with(mark).next().filter(|_| with(mark).all(may_be_thousands))
    };
    doubtful(',').or_else(|| {
        doubtful('.').filter(|(row, _)| row.separator == b';' || with(',').next().is_some())
    })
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
