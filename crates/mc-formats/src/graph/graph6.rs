//! McKay's graph6: one graph to a line, as the upper triangle in printable bytes of six bits.

use super::{Fault, GraphFileError, NamedGraph, Names};
use crate::text::{lines, quoted};

const HEADER: &str = ">>graph6<<";

fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = lines(text).map(|(at, line)| (at, line.trim().trim_start_matches(HEADER)));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The number of vertices and the bytes of the triangle, if the line has the length that they need.
fn split(line: &str) -> Option<(usize, &[u8])> {
    let (size, rest) = match line.as_bytes() {
        bytes if !bytes.iter().all(|byte| (63..=126).contains(byte)) => return None,
        [126, 126, rest @ ..] => rest.split_at_checked(6)?,
        [126, rest @ ..] => rest.split_at_checked(3)?,
        bytes => bytes.split_at_checked(1)?,
    };
    let n = size.iter().fold(0_usize, |n, byte| n << 6 | usize::from(byte - 63));
    (rest.len() == n.checked_mul(n.saturating_sub(1))?.div_ceil(12)).then_some((n, rest))
}

pub(super) fn recognises(text: &str) -> bool {
    // Every line of a list has a separator, so a title that happens to be graph6 does not pass.
    let mut start = content(text).take(5).skip_while(|(_, line)| split(line).is_none());
    text.trim_start().starts_with(HEADER)
        || (start.next().is_some() && start.all(|(_, line)| !line.contains([' ', '\t', ',', ';'])))
}

pub(super) fn parse(text: &str) -> Result<Vec<NamedGraph>, GraphFileError> {
    let graph = |(at, line): (usize, &str)| {
        let (n, bytes) = split(line)
            .ok_or_else(|| Fault::Expected("a whole graph in graph6", quoted(line)).at(at))?;
        let bits =
            bytes.iter().flat_map(|byte| (0..6).rev().map(move |bit| (byte - 63) >> bit & 1 == 1));
        let pairs = (0..n as u32).flat_map(|v| (0..v).map(move |u| (u, v, 1.0)));
        let edges: Vec<_> =
            pairs.zip(bits).filter_map(|(edge, is_there)| is_there.then_some(edge)).collect();
        Ok(NamedGraph::new(n, edges.into_iter(), Names::From(0)))
    };
    let graphs: Vec<_> = content(text)
        .skip_while(|(_, line)| line.contains(' '))
        .map(graph)
        .collect::<Result<_, _>>()?;
    if graphs.is_empty() { Err(Fault::Empty.at(1)) } else { Ok(graphs) }
}
