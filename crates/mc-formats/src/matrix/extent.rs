//! Where the matrix lies among titles, headers, padding and notes.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cells::{Row, number};

pub(super) struct Extent<'a> {
    /// The row above the matrix, which may or may not name its columns.
    pub(super) header: Option<&'a Row>,
    /// A row for each state.
    pub(super) body: &'a [Row],
    /// The columns in use, with that of the row labels if there is one.
    pub(super) columns: Range<usize>,
}

impl<'a> Extent<'a> {
    /// `None` if there is no number at all.
    pub(super) fn find(rows: &'a [Row]) -> Option<Self> {
        // After its label, a row of the matrix is mostly numbers.
        let is_data = |row: &Row| {
            let numbers = row.filled().filter(|cell| number(cell).is_some()).count();
            (numbers > 0 && 2 * numbers >= row.filled().count()) || row.is_undefined()
        };
        let last = rows.iter().rposition(is_data)?;
        let first = rows.iter().position(is_data)?;
        // "Table 1" passes for a labelled row, until the rows below turn out to be unlike it.
        let is_named = |row: &Row| row.filled().next().is_some_and(|cell| number(cell).is_none());
        let is_title = first < last
            && is_named(&rows[first])
            && rows[first].filled().count() == 2
            && (!is_named(&rows[last]) || !is_data(&rows[first + 1]));
        let first =
            if is_title { first + 1 + rows[first + 1..].iter().position(is_data)? } else { first };
        let header = rows[..first].iter().rfind(|row| row.filled().count() > 1);
        let headings: BTreeSet<&str> =
            header.iter().flat_map(|row| row.cells.iter().skip(1)).collect();
        // pandas leaves the cells of an undefined row empty, so only its label tells it from a note.
        let is_bare_state = |row: &&Row| {
            let label = row.cell(0);
            row.cells.len() == rows[last].cells.len()
                && row.filled().eq([label])
                && headings.contains(label)
        };
        let last = last + rows[last + 1..].iter().take_while(is_bare_state).count();
        let first = first - rows[..first].iter().rev().take_while(is_bare_state).count();
        let above = first.checked_sub(1).map(|above| &rows[above]).filter(|row| !is_data(row));
        let block = &rows[first..=last];
        let extent = Self::within(above, block);
        Some(if extent.starts_with_header() {
            Self::within(block.first(), &block[1..])
        } else {
            extent
        })
    }

    fn within(header: Option<&'a Row>, body: &'a [Row]) -> Self {
        // Spreadsheets pad a table. But a column may also be empty because it holds only zeros.
        let width = body.last().map_or(0, |row| row.cells.len());
        let aligned =
            header.filter(|row| row.cells.len() == width && row.filled().count() >= body.len());
        let used = body
            .iter()
            .chain(aligned)
            .flat_map(|row| (0..width.min(row.cells.len())).filter(|&j| !row.cell(j).is_empty()));
        let used = used.clone().min().unwrap_or(0)..used.max().map_or(0, |j| j + 1);
        Self { header, body, columns: if width == body.len() { 0..width } else { used } }
    }

    /// Numbers as labels show by recurring down the side, or by counting in a row too many.
    fn starts_with_header(&self) -> bool {
        let Some((top, rest)) = self.body.split_first() else { return false };
        let has_corner =
            top.cells.len() < self.columns.end || number(top.cell(self.columns.start)).is_none();
        let spelling = |cell: &str| number(cell).map_or(cell.to_owned(), |value| value.to_string());
        let across: BTreeSet<String> = top.filled().map(spelling).collect();
        let down: BTreeSet<String> =
            rest.iter().map(|row| spelling(row.cell(self.columns.start))).collect();
        let recurs =
            has_corner && down.len() == rest.len() && rest.len() > 1 && down.is_subset(&across);
        let counts = is_numbered(top.filled().skip_while(|cell| number(cell).is_none()));
        let spare_columns = usize::from(has_corner && rest.len() > 1);
        recurs
            || (counts
                && top.filled().count() >= rest.len()
                && !rest.is_empty()
                && self.columns.len() == rest.len() + spare_columns)
    }
}

/// Whether the cells count up from 0 or from 1.
pub(super) fn is_numbered<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let values: Vec<Option<f64>> = cells.map(number).collect();
    [0, 1]
        .into_iter()
        .any(|from| values.iter().zip(from..).all(|(&value, k)| value == Some(f64::from(k))))
}
