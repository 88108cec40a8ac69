//! McKay's graph6: one graph to a line, as the upper triangle in printable bytes of six bits.

use super::{Fault, GraphFileError, MAX_GRAPH6_EDGES, NamedGraph, Names};
use crate::text::{lines, quoted};

const HEADER: &str = ">>graph6<<";

fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = lines(text).map(|(at, line)| (at, line.trim().trim_start_matches(HEADER)));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The number of vertices and the bytes of the triangle, if the line has the length that they need
/// and is padded with zeros.
fn split(line: &str) -> Option<(usize, &[u8])> {
    let (size, rest) = match line.as_bytes() {
        bytes if !bytes.iter().all(|byte| (63..=126).contains(byte)) => return None,
        [126, 126, rest @ ..] => rest.split_at_checked(6)?,
        [126, rest @ ..] => rest.split_at_checked(3)?,
        bytes => bytes.split_at_checked(1)?,
    };
    let n = size.iter().fold(0_usize, |n, byte| n << 6 | usize::from(byte - 63));
    let bits = n.checked_mul(n.saturating_sub(1))? / 2;
    let padding = (bits.next_multiple_of(6) - bits) as u32;
    let is_padded = rest.last().is_none_or(|byte| (byte - 63).trailing_zeros() >= padding);
    (rest.len() == bits.div_ceil(6) && is_padded).then_some((n, rest))
}

pub(super) fn recognises(text: &str) -> bool {
    let start: Vec<&str> = content(text).take(5).map(|(_, line)| line).collect();
    let cells = |line: &&str| line.split([' ', '\t', ',', ';']).count();
    // Names such as Cy and Frank are graph6, so one may be a title of a list or a vertex in it.
    text.trim_start().starts_with(HEADER)
        || start.iter().position(|line| split(line).is_some()).is_some_and(|first| {
            let (above, below) = start.split_at(first);
            let is_under_edges =
                first > 1 && above.iter().all(|line| cells(line) == cells(&above[0]).max(2));
            !is_under_edges && below.iter().all(|line| cells(line) == 1)
        })
}

pub(super) fn parse(text: &str) -> Result<Vec<NamedGraph>, GraphFileError> {
    let mut total = 0;
    let graph = |(at, line): (usize, &str)| {
        let (n, bytes) = split(line)
            .ok_or_else(|| Fault::Expected("a whole graph in graph6", quoted(line)).at(at))?;
        let edges: usize = bytes.iter().map(|byte| (byte - 63).count_ones() as usize).sum();
        total += edges;
        if total > MAX_GRAPH6_EDGES {
            return Err(Fault::TooDense.at(at));
        }
        let bits =
            bytes.iter().flat_map(|byte| (0..6).rev().map(move |bit| (byte - 63) >> bit & 1 == 1));
        let pairs = (0..n as u32).flat_map(|v| (0..v).map(move |u| (u, v, 1.0)));
        let mut named = NamedGraph::new(n, std::iter::empty(), Names::From(0));
        named.graph.reserve_exact_edges(edges);
        named.graph.extend_with_edges(
            pairs.zip(bits).filter_map(|(edge, is_there)| is_there.then_some(edge)),
        );
        Ok(named)
    };
    let graphs: Vec<_> = content(text)
        .skip_while(|(_, line)| line.contains(' '))
        .map(graph)
        .collect::<Result<_, _>>()?;
    if graphs.is_empty() { Err(Fault::Empty.at(1)) } else { Ok(graphs) }
}
