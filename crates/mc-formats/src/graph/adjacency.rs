//! Graphs from square matrices.

use std::collections::HashMap;

use super::{Fault, GraphFileError, MAX_VERTICES, NamedGraph, Names};
use crate::matrix::{self, Matrix};
use crate::text::lines;

impl NamedGraph {
    /// The graph of an adjacency matrix. A symmetric one has an edge for each pair of entries, and any
    /// other has one for each entry.
    pub fn from_matrix(matrix: Matrix) -> Result<Self, Fault> {
        from_matrix(matrix).map_err(|error| error.fault)
    }
}

pub(super) fn from_matrix(mut matrix: Matrix) -> Result<NamedGraph, GraphFileError> {
    if matrix.size > MAX_VERTICES {
        return Err(Fault::TooLarge.at(1));
    }
    let is_symmetric = is_symmetric(&mut matrix.entries);
    matrix.entries.retain(|&(i, j, _)| !is_symmetric || i <= j);
    let edge = |(i, j, value): (usize, usize, f64)| {
        (i as u32, j as u32, if is_symmetric && i == j { value / 2.0 } else { value })
    };
    let names = matrix.labels.map_or(Names::From(1), Names::Words);
    Ok(NamedGraph::new(matrix.size, matrix.entries.into_iter().map(edge), names))
}

fn is_symmetric(entries: &mut [(usize, usize, f64)]) -> bool {
    let pair = |&(i, j, _): &(usize, usize, f64)| (i.min(j), i.max(j));
    entries.sort_by_key(pair);
    entries.chunk_by(|a, b| pair(a) == pair(b)).all(|entries| {
        let sum = |is_upper: bool| {
            entries
                .iter()
                .filter(|(i, j, _)| i != j && (i < j) == is_upper)
                .map(|entry| entry.2)
                .sum::<f64>()
        };
        sum(true) == sum(false)
    })
}

/// The matrix in a square table, unless that is better read as a list of edges. The error is a cell
/// that is no number, in a table too wide for a plain list.
pub(super) fn from_table(text: &str) -> Result<Option<Matrix>, GraphFileError> {
    // A long list is told by its shape, without being parsed twice.
    let mut shapes = HashMap::<usize, usize>::new();
    for (_, line) in lines(text).filter(|(_, line)| line.contains(char::is_alphanumeric)).take(64) {
        *shapes.entry(line.split([',', ';', '\t', ' ']).count()).or_default() += 1;
    }
    let (width, rows) =
        shapes.into_iter().max_by_key(|&(width, rows)| (rows, width)).unwrap_or_default();
    match (rows <= width + 1).then(|| matrix::parse(text)) {
        Some(Ok(mut matrix)) => Ok(is_adjacency(&mut matrix, text).then_some(matrix)),
        Some(Err(error)) if width > 3 && matches!(error.fault, matrix::Fault::Number(_)) => {
            Err(Fault::Matrix(error.fault).at(error.line))
        }
        Some(Err(error)) if width > 3 && matches!(error.fault, matrix::Fault::NoTransitions(_)) => {
            Err(Fault::Matrix(matrix::Fault::Expected("numbers in this row")).at(error.line))
        }
        _ => Ok(None),
    }
}

fn is_adjacency(matrix: &mut Matrix, text: &str) -> bool {
    let is_binary = matrix.entries.iter().all(|entry| entry.2 == 1.0);
    let is_hollow = matrix.entries.iter().all(|(i, j, _)| i != j);
    let heads = |labels: &Vec<String>, line: &str| {
        let cells = line.split([',', ';', '\t']).map(|cell| cell.trim().trim_matches('"')).skip(1);
        cells.eq(labels.iter().map(String::as_str))
    };
    let is_headed_by_its_rows = matrix
        .labels
        .as_ref()
        .is_some_and(|labels| lines(text).any(|(_, line)| heads(labels, line)));
    // Three rows that are symmetric by chance may be a triangle with weights, but hardly one with a loop.
    let would_loop = matrix.labels.is_none()
        && (0..matrix.size).any(|row| {
            let entry = |column| {
                matrix
                    .entries
                    .iter()
                    .find(|entry| (entry.0, entry.1) == (row, column))
                    .map(|entry| entry.2)
            };
            matrix.size == 3 && entry(0) == entry(1)
        });
    match matrix.size {
        // As a list, `0 1` and `1 0` give the same graph but for the repeat.
        ..2 => false,
        2 => {
            matrix.labels.is_some()
                && is_binary
                && is_hollow
                && is_symmetric(&mut matrix.entries)
                && !matrix.entries.is_empty()
        }
        size => {
            is_binary
                || is_hollow
                || is_headed_by_its_rows
                || ((size > 3 || would_loop) && is_symmetric(&mut matrix.entries))
        }
    }
}
