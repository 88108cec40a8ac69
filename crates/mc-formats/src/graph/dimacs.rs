//! DIMACS `.col` and `.clq` files.

use std::collections::BTreeMap;

use super::{Fault, GraphFileError, MAX_VERTICES, NamedGraph, Names};
use crate::text::{lines, quoted};

/// Commas and semicolons come from a trip through a spreadsheet.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';', '"', '\u{a0}']).filter(|word| !word.is_empty())
}

/// Whether the line is a `p` line, or an edge.
fn is_telling(line: &str) -> bool {
    let words: Vec<&str> = words(line).take(4).collect();
    let are_numbers = |words: &[&str]| words.iter().all(|word| word.parse::<u64>().is_ok());
    match words[..] {
        ["p" | "P", _, n, m] if are_numbers(&[n, m]) => true,
        // A broken `p` line must not pass for a title, since it alone tells of isolated vertices.
        ["p" | "P", format, count, ..] => {
            format.eq_ignore_ascii_case("edge") && count.starts_with(|c: char| c.is_ascii_digit())
        }
        ["e" | "E", u, v, ..] => are_numbers(&[u, v]),
        _ => false,
    }
}

pub(super) fn recognises(text: &str) -> bool {
    // An edge list may have a vertex named `e`, but its other lines give it away.
    let mut content = lines(text)
        .map(|(_, line)| line)
        .filter(|line| words(line).next().is_some_and(|word| !is_comment(word)))
        .take(20)
        .skip_while(|line| !is_telling(line));
    content.next().is_some_and(|first| {
        first.trim_start().starts_with(['p', 'P'])
            || content.all(|line| words(line).next().is_some_and(|word| "efnEFN".contains(word)))
    })
}

fn is_comment(word: &str) -> bool {
    word.starts_with(['c', 'C', '#', '%'])
}

pub(super) fn parse(text: &str) -> Result<NamedGraph, GraphFileError> {
    let mut header = None;
    let mut edges = Vec::new();
    let mut lists = BTreeMap::new();
    let mut vertices = 0;
    // What comes before the first line of the graph is a title, unless it is a list.
    for (at, line) in lines(text)
        .skip_while(|(_, line)| !is_telling(line) && !matches!(words(line).next(), Some("f" | "F")))
    {
        let expected = |form| Fault::Expected(form, quoted(line.trim())).at(at);
        let mut words = words(line);
        let Some(kind) = words.next().filter(|word| !is_comment(word)) else { continue };
        let mut vertex =
            |word: Option<&str>, form| match (word.and_then(|word| word.parse().ok()), header) {
                (None, _) => Err(expected(form)),
                (Some(v), Some((_, n, _))) if v == 0 || v > n => Err(Fault::Vertex(v, n).at(at)),
                (Some(0), _) => Err(expected("vertices that count from 1")),
                (Some(v), _) if v > MAX_VERTICES => Err(Fault::TooLarge.at(at)),
                (Some(v), _) => {
                    vertices = vertices.max(v);
                    Ok(v - 1)
                }
            };
        match kind {
            "e" | "E" => edges.push([
                vertex(words.next(), "`e`, then two vertices")? as u32,
                vertex(words.next(), "`e`, then two vertices")? as u32,
            ]),
            "f" | "F" => {
                const FORM: &str = "`f`, a vertex, then its colours, which count from 1";
                let v = vertex(words.next(), FORM)?;
                let colors = words
                    .map(|word| word.parse::<u32>().ok()?.checked_sub(1))
                    .collect::<Option<_>>();
                if lists.insert(v, colors.ok_or_else(|| expected(FORM))?).is_some() {
                    return Err(expected("one `f` line for each vertex"));
                }
            }
            "p" | "P" if header.is_none() && edges.is_empty() => {
                let Ok(&[n, m]) = words
                    .skip(1)
                    .take(3)
                    .map(str::parse)
                    .collect::<Result<Vec<usize>, _>>()
                    .as_deref()
                else {
                    return Err(expected("`p edge`, then the numbers of vertices and edges"));
                };
                if n > MAX_VERTICES {
                    return Err(Fault::TooLarge.at(at));
                }
                (header, vertices) = (Some((at, n, m)), vertices.max(n));
            }
            // Weights, and the geometry behind a graph.
            "n" | "N" | "d" | "D" | "v" | "V" | "x" | "X" => {}
            _ => {
                return Err(expected(
                    "one `p` line and then lines that start with `e`, `f`, `n` or `c`",
                ));
            }
        }
    }
    if header.is_none() && vertices == 0 {
        return Err(Fault::Empty.at(1));
    }
    header.iter().try_for_each(|&(at, _, promised)| {
        Fault::expect_edges(promised, edges.len()).map_err(|fault| fault.at(at))
    })?;
    let edges = edges.into_iter().map(|[u, v]| (u, v, 1.0));
    Ok(NamedGraph {
        lists: lists.into_iter().collect(),
        ..NamedGraph::new(vertices, edges, Names::From(1))
    })
}
