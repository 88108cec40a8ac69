//! Writing a regular graph as a Matrix Market file.

use std::io::{self, Write};

use mc_expander::Numbered;

use crate::graph::MAX_VERTICES;

/// The most vertices × degree, for which a file stays within what can be read back.
const MAX_LINKS: f64 = 1e8;

/// A graph whose file could not be read back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the graph has {vertices} vertices of degree {degree}, but a file may have {MAX_VERTICES} vertices \
     and 1e8 of vertices × degree"
)]
pub struct TooLarge {
    vertices: usize,
    degree: u64,
}

/// Checks that the file of such a graph could be read back.
pub fn expect_readable(vertices: usize, degree: u64) -> Result<(), TooLarge> {
    let fits = vertices <= MAX_VERTICES && vertices as f64 * degree as f64 <= MAX_LINKS;
    fits.then_some(()).ok_or(TooLarge { vertices, degree })
}

/// Writes the lower triangle of the adjacency matrix, with no matrix formed.
///
/// Each entry is the number of edges from one vertex to the other, so every row sums to the degree.
pub fn write_market(
    graph: &impl Numbered,
    comment: &str,
    mut output: impl Write,
) -> io::Result<()> {
    let (n, mut row) = (graph.vertices(), Vec::new());
    let fill = |row: &mut Vec<usize>, v: usize| {
        row.clear();
        graph.for_each_neighbour(v, |u| row.extend((u <= v).then_some(u)));
        row.sort_unstable();
    };
    let mut entries = 0;
    for v in 0..n {
        fill(&mut row, v);
        entries += row.chunk_by(usize::eq).count();
    }
    writeln!(output, "%%MatrixMarket matrix coordinate integer symmetric")?;
    comment.lines().try_for_each(|line| writeln!(output, "% {line}"))?;
    writeln!(output, "{n} {n} {entries}")?;
    for v in 0..n {
        fill(&mut row, v);
        row.chunk_by(usize::eq)
            .try_for_each(|edges| writeln!(output, "{} {} {}", v + 1, edges[0] + 1, edges.len()))?;
    }
    Ok(())
}
