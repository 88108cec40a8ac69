//! Tables: their entries and their labels.

use std::collections::HashMap;

use super::cells::{number, rows};
use super::layout::{Layout, is_numbered};
use super::{Fault, Matrix, MatrixFileError};
use crate::text::quoted;

pub(super) fn parse(text: &str) -> Result<Matrix, MatrixFileError> {
    let rows = rows(text);
    let Layout { header, body, columns } = Layout::find(&rows).ok_or(Fault::Empty.at(1))?;
    if let Some(pair) = body.windows(2).find(|pair| pair[0].cells.len() != pair[1].cells.len()) {
        return Err(Fault::Ragged { expected: pair[0].cells.len(), found: pair[1].cells.len() }
            .at(pair[1].line));
    }

    let size = body.len();
    let side: Vec<&str> = body.iter().map(|row| row.cell(columns.start)).collect();
    let is_name = |cell: &&str| !cell.is_empty() && number(cell).is_none();
    let is_labelled =
        header.is_some() || side.iter().any(is_name) || is_numbered(side.iter().copied());
    let has_side = side.iter().all(is_name)
        || (columns.len() == size + 1 && is_labelled && !side.contains(&""));
    let columns = columns.start + usize::from(has_side)..columns.end;
    if columns.len() != size {
        return Err(Fault::NotSquare(size, columns.len()).at(body[0].line));
    }
    let top = header.map(|row| row.filled().map(String::from).collect::<Vec<_>>());
    let top = top.filter(|top| top.len() == size || (has_side && top.len() == size + 1));
    let top = top.map(|mut top| top.split_off(top.len() - size));
    let side = has_side.then(|| side.into_iter().map(String::from).collect::<Vec<_>>());
    let states = column_states(side.as_deref(), top.as_deref(), size)
        .map_err(|label| Fault::Labels(quoted(label)).at(body[0].line))?;

    let mut entries = Vec::new();
    for (i, row) in body.iter().enumerate() {
        for (cell, &j) in
            row.cells.iter().skip(columns.start).zip(&states).filter(|(cell, _)| !cell.is_empty())
        {
            let value = number(cell).ok_or_else(|| Fault::Number(quoted(cell)).at(row.line))?;
            entries.extend((value != 0.0).then_some((i, j, value)));
        }
    }
    let lines = Some(body.iter().map(|row| row.line).collect());
    Ok(Matrix { size, entries, labels: side.or(top), lines, is_pattern: false })
}

/// The row that each column stands for: by name if rows and columns share their names, and else by
/// position. The error is a label that spoils this.
fn column_states<'a>(
    side: Option<&'a [String]>,
    top: Option<&'a [String]>,
    size: usize,
) -> Result<Vec<usize>, &'a str> {
    let in_order: Vec<usize> = (0..size).collect();
    let (Some(side), Some(top)) = (side, top) else { return Ok(in_order) };
    // Letter case counts only where it tells two states apart.
    let index = |key: fn(&str) -> String| {
        side.iter().map(|label| key(label)).zip(0..).collect::<HashMap<String, usize>>()
    };
    let key: fn(&str) -> String =
        if index(str::to_lowercase).len() == size { str::to_lowercase } else { str::to_owned };
    let mut rows = index(key);
    let named: Vec<Option<usize>> = top.iter().map(|label| rows.remove(&key(label))).collect();
    match named.iter().position(Option::is_none) {
        None => Ok(named.into_iter().flatten().collect()),
        Some(_) if named.iter().enumerate().all(|(j, row)| row.is_none_or(|row| row == j)) => {
            Ok(in_order)
        }
        Some(stranger) => Err(&top[stranger]),
    }
}
