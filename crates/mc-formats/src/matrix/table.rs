//! Tables: which columns hold what, and the entries.

use super::cells::{Row, ambiguous_mark, number, rows};
use super::extent::{Extent, is_numbered};
use super::labels::{column_states, is_total};
use super::{Fault, Matrix, MatrixFileError};
use crate::layout::Columns;
use crate::records::{SHORT_LINE, long_line};
use crate::text::{IN_UTF8, is_garbled, quoted};

pub(super) fn parse(text: &str, chosen: Option<&Columns>) -> Result<Matrix, MatrixFileError> {
    if let Some((at, _)) = long_line(text) {
        return Err(Fault::Expected(SHORT_LINE).at(at));
    }
    let rows = without_units(rows(text, chosen).map_err(|error| error.map(Fault::Layout))?);
    let Extent { header, mut body, columns } = Extent::find(&rows).ok_or(Fault::Empty.at(1))?;
    if let Some(pair) = body.windows(2).find(|pair| pair[0].cells.len() != pair[1].cells.len()) {
        let fault = Fault::Ragged { expected: pair[0].cells.len(), found: pair[1].cells.len() };
        return Err(fault.at(pair[1].line));
    }
    let first = &body[0];
    // A header may leave out the cell above the row labels.
    let heading = |j: usize| {
        header
            .and_then(|row| row.cells.get((j + row.cells.len()).checked_sub(first.cells.len())?))
            .unwrap_or("")
    };
    if let Some(row) = header.filter(|row| is_edge_list(row)) {
        return Err(Fault::EdgeList.at(row.line));
    }

    let mut columns: Vec<usize> = columns.collect();
    columns.pop_if(|&mut j| is_total(heading(j)) && is_sum_of_the_rest(first, j));
    let column = |j: usize| body.iter().map(move |row| row.cell(j));
    let mut label_column = columns.iter().copied().find(|&j| column(j).all(is_name));
    // Further columns of words are remarks.
    columns.retain(|&j| {
        Some(j) != label_column
            && (label_column.is_none()
                || column(j).any(|cell| number(cell).is_some())
                || !column(j).any(is_name))
    });
    let side_of = label_column.or(columns.first().copied()).unwrap_or(0);
    if let [rest @ .., last] = body
        && !rest.is_empty()
        && is_total(last.cell(side_of))
        && !columns.iter().any(|&j| is_total(heading(j)))
    {
        body = rest;
    }

    let size = body.len();
    let side: Vec<&str> = body.iter().map(|row| row.cell(side_of)).collect();
    let is_labelled =
        header.is_some() || side.iter().copied().any(is_name) || is_numbered(side.iter().copied());
    if label_column.is_none() && columns.len() == size + 1 && is_labelled && !side.contains(&"") {
        label_column = Some(columns.remove(0));
    }
    if columns.len() != size {
        return Err(Fault::NotSquare(size, columns.len()).at(first.line));
    }
    let side = label_column.map(|_| side);
    let top = Some(columns.iter().map(|&j| heading(j)).collect::<Vec<_>>())
        .filter(|top| !top.contains(&""));
    let top = top.filter(|_| header.is_some_and(|row| row.cells.len() <= first.cells.len()));
    if side.iter().chain(&top).flatten().any(|label| is_garbled(label)) {
        return Err(Fault::Expected(IN_UTF8).at(first.line));
    }
    let states = match (&side, &top) {
        (Some(side), Some(top)) => {
            column_states(side, top).map_err(|label| Fault::Labels(quoted(label)).at(first.line))?
        }
        _ => (0..size).collect(),
    };
    if let Some((row, cell)) = ambiguous_mark(body, &columns) {
        return Err(Fault::Mark(quoted(cell)).at(row.line));
    }

    let mut entries = Vec::new();
    for (i, row) in body.iter().enumerate() {
        if row.is_undefined() {
            let state = side.as_ref().or(top.as_ref()).map_or(i.to_string(), |all| quoted(all[i]));
            return Err(Fault::NoTransitions(state).at(row.line));
        }
        for (cell, &j) in
            columns.iter().map(|&k| row.cell(k)).zip(&states).filter(|(cell, _)| !cell.is_empty())
        {
            let value = number(cell).ok_or_else(|| Fault::Number(quoted(cell)).at(row.line))?;
            entries.extend((value != 0.0).then_some((i, j, value)));
        }
    }
    let labels = side.or(top).map(|labels| labels.into_iter().map(String::from).collect());
    let lines = Some(body.iter().map(|row| row.line).collect());
    Ok(Matrix { size, entries, labels, lines, is_pattern: false })
}

/// Drops a row of dashes under the header, which says that the columns have no units. It would
/// pass for zeros, but it alone has no label.
fn without_units(mut rows: Vec<Row>) -> Vec<Row> {
    let has_numbers = |row: &Row| row.filled().any(|cell| number(cell).is_some());
    let is_units = |&at: &usize| {
        let is_labelled = |row: &Row| is_name(row.cell(0)) && has_numbers(row);
        rows[at].cell(0).is_empty()
            && rows[at].filled().all(|cell| cell == "-")
            && rows.get(at + 1).is_some_and(is_labelled)
    };
    if let Some(at) = rows.iter().position(has_numbers).filter(is_units) {
        rows.remove(at);
    }
    rows
}

fn is_name(cell: &str) -> bool {
    !cell.is_empty() && number(cell).is_none()
}

fn is_edge_list(header: &Row) -> bool {
    let names: Vec<String> = header.filled().map(str::to_lowercase).collect();
    names.len() == 3
        && [["from", "to"], ["source", "target"]].iter().any(|pair| names[..2] == *pair)
}

/// Whether a cell is the sum of the numbers before it, with or without the first, which may be a label.
fn is_sum_of_the_rest(row: &Row, column: usize) -> bool {
    let sum_from = |start: usize| (start..column).filter_map(|j| number(row.cell(j))).sum::<f64>();
    number(row.cell(column))
        .is_some_and(|total| (0..2).any(|start| (sum_from(start) - total).abs() <= 0.02 * total))
}
