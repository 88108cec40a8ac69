//! Writing a regular graph as a Matrix Market file.

use std::io::{self, Write};

use mc_expander::Numbered;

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
