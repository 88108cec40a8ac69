//! Lists of edges, one to a row, with names or numbers.

use std::convert::Infallible;

use super::heading::{Heading, Row};
use super::names::{Register, integer};
use super::{Fault, GraphFileError, MAX_VERTICES, NamedGraph};
use crate::matrix::number;
use crate::records::{for_each_record, separator};
use crate::text::{lines, quoted};

/// The rows that show the layout.
const HEAD: usize = 64;

pub(super) fn parse(text: &str, header: Option<bool>) -> Result<NamedGraph, GraphFileError> {
    let content: Vec<(usize, &str)> = lines(text)
        .map(|(at, line)| (at, without_remarks(line)))
        .filter(|(_, line)| !line.trim().is_empty())
        .collect();
    let head = &content[..content.len().min(HEAD)];
    let separator =
        separator(head.iter().rev().take(head.len().div_ceil(2)).map(|(_, line)| *line));
    let mut rows: Vec<Row> = Vec::new();
    let Ok(()) = for_each_record(head, separator, |at, cells| {
        rows.push((at, without_arrow(cells).map(String::from).collect()));
        Ok::<_, Infallible>(())
    });
    let heading = Heading::find(&rows, header == Some(false));
    let (at, first) =
        rows.iter().find(|row| row.0 == heading.first_line).ok_or(Fault::Empty.at(1))?;

    let mut promised = promised_vertices(text);
    let skips_first = header == Some(true) && !heading.has_header;
    let mut reader = Reader {
        heading: &heading,
        trusts_columns: heading.has_header || skips_first,
        register: Register::default(),
        ends: Vec::new(),
        loners: Vec::new(),
        width: None,
    };
    let body = &content[content.partition_point(|line| line.0 < *at) + usize::from(skips_first)..];
    for_each_record(body, separator, |at, cells| {
        reader.read(cells).map_err(|form| Fault::Expected(form, quoted(&cells.join(" "))).at(at))
    })?;
    drop(content);
    let first: Vec<&str> =
        first.iter().map(String::as_str).filter(|cell| !cell.is_empty()).collect();
    if header.is_none() && !heading.has_header && reader.may_start_with_header(&first) {
        return Err(Fault::Header(quoted(&first.join(" "))).at(*at));
    } else if skips_first {
        promised = integer(first[0]).map_or(promised, |count| count as usize);
    }

    let Reader { register, mut ends, loners, .. } = reader;
    let edges = ends.len() / 2;
    ends.extend(loners);
    let (vertices, names) = register.finish(&mut ends, promised.min(MAX_VERTICES + 1));
    if vertices > MAX_VERTICES {
        return Err(Fault::TooLarge.at(1));
    }
    Ok(NamedGraph::new(
        vertices,
        ends.chunks(2).take(edges).map(|pair| (pair[0] as u32, pair[1] as u32, 1.0)),
        names,
    ))
}

/// Drops comments, and the attributes that networkx writes. `#rust,#go` is an edge.
fn without_remarks(line: &str) -> &str {
    let start = line.trim_start();
    let is_hashtags = start.matches('#').count() == 2
        && start
            .split([',', ';', '\t', ' '])
            .take(2)
            .filter(|cell| cell.len() > 1 && cell.starts_with('#'))
            .count()
            == 2;
    if start.starts_with(['#', '%']) && !is_hashtags {
        return "";
    }
    let end = line.bytes().position(|byte| byte == b'{' || byte == b'#').filter(|&at| {
        let (before, rest) = line.split_at(at);
        !line.contains('"')
            && before.ends_with([' ', '\t', ',', ';'])
            && ["{}", "{'", "# "].iter().any(|mark| rest.starts_with(mark))
    });
    &line[..end.unwrap_or(line.len())]
}

fn without_arrow<'a>(cells: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let is_arrow =
        |at: usize| at == 1 && cells.len() > 2 && ["-", "--", "->", "<->"].contains(&cells[at]);
    (0..cells.len()).filter(move |&at| !is_arrow(at)).map(|at| cells[at])
}

/// The count in SNAP's comment `# Nodes: 131 Edges: 764`, or else 0.
fn promised_vertices(text: &str) -> usize {
    let count = |(_, line): (usize, &str)| {
        line.to_lowercase()
            .strip_prefix('#')?
            .trim()
            .strip_prefix("nodes:")?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    lines(text).take(HEAD).find_map(count).unwrap_or(0)
}

struct Reader<'a> {
    heading: &'a Heading,
    trusts_columns: bool,
    register: Register,
    ends: Vec<u64>,
    /// Vertices that have a row to themselves.
    loners: Vec<u64>,
    /// The filled cells in the first edge.
    width: Option<usize>,
}

impl Reader<'_> {
    /// The error is what the row should have been.
    fn read(&mut self, cells: &[&str]) -> Result<(), &'static str> {
        let ends = self.heading.columns.map(|j| without_arrow(cells).nth(j).unwrap_or(""));
        let is_stray = |end: &str| self.heading.is_numeric && integer(end).is_none();
        let filled = || without_arrow(cells).filter(|cell| !cell.is_empty());
        match ends {
            [alone, ""] | ["", alone]
                if !alone.is_empty() && !alone.contains(':') && !is_stray(alone) =>
            {
                self.loners.push(self.register.key(alone));
            }
            [u, v] if u.is_empty() || v.is_empty() || (is_stray(u) && is_stray(v)) => {
                return Err("the two ends of an edge");
            }
            _ => {
                // Without a header, further cells may be further neighbours, or parts of a name.
                let width = filled().count();
                let are_weights = width <= 4 && filled().skip(2).all(|cell| number(cell).is_some());
                if !(self.trusts_columns
                    || (are_weights && *self.width.get_or_insert(width) == width))
                {
                    return Err(
                        "rows alike, each the two ends of an edge and perhaps its weight (other columns need a header such as source, target)",
                    );
                }
                self.ends.extend(ends.map(|end| self.register.key(end)));
            }
        }
        Ok(())
    }

    /// Whether the first row has names that never recur, or numbers that could count what follows.
    fn may_start_with_header(&self, first: &[&str]) -> bool {
        let (own, rest) =
            self.ends.split_at(if first.len() > 1 { self.ends.len().min(2) } else { 0 });
        let is_strange = |key: &u64| !rest.contains(key) && !self.loners.contains(key);
        let counts = |n: u64| self.register.words() == 0 && rest.iter().all(|&v| v <= n);
        !rest.is_empty()
            && match first.iter().map(|cell| integer(cell)).collect::<Vec<_>>()[..] {
                [Some(n)] => counts(n) && self.loners.len() == 1,
                [Some(n), Some(m)] => {
                    counts(n) && m as usize == rest.len() / 2 && own.iter().any(is_strange) && m > 2
                }
                [None, None, ..] => own.iter().all(is_strange),
                [None, Some(_), ..] => self.register.words() == 1 && is_strange(&own[0]),
                _ => false,
            }
    }
}
