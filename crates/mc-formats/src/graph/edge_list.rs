//! Lists of edges, one to a row, with names or numbers.

use std::convert::Infallible;

use super::heading::{Heading, Row};
use super::names::{Register, integer, is_word};
use super::remarks::{promise, without_remarks};
use super::{Fault, GraphFileError, MAX_VERTICES, NamedGraph};
use crate::layout::{Columns, LayoutFault, Record, Selection};
use crate::matrix::number;
use crate::records::{SHORT_LINE, for_each_record, long_line, separator};
use crate::text::{IN_UTF8, is_garbled, lines, quoted};

/// The rows that show the layout.
const HEAD: usize = 64;

pub(super) fn parse(
    text: &str,
    chosen: Option<&Columns>,
    header: Option<bool>,
) -> Result<NamedGraph, GraphFileError> {
    if let Some((at, line)) = long_line(text) {
        return Err(Fault::Expected(SHORT_LINE, quoted(line)).at(at));
    }
    let mut content: Vec<(usize, &str)> = Vec::new();
    for (at, line) in lines(text) {
        let line = without_remarks(line, !content.is_empty()).map_err(|fault| fault.at(at))?;
        content.extend((!line.trim().is_empty()).then_some((at, line)));
    }
    let head = &content[..content.len().min(HEAD)];
    // Titles may mislead about the separator, and a vertex on its own says nothing of it.
    let divided =
        head.iter().map(|(_, line)| *line).filter(|line| line.contains([',', ';', '\t', ' ']));
    let separator = separator(divided.clone().rev().take(divided.count().div_ceil(2)));
    let mut rows: Vec<Row> = Vec::new();
    let Ok(()) = for_each_record(head, separator, |line, cells| {
        let is_quoted = head.iter().any(|&(at, text)| at == line && text.starts_with('"'));
        rows.push(Row {
            line,
            cells: cells.iter().copied().map(String::from).collect(),
            is_quoted,
        });
        Ok::<_, Infallible>(())
    });
    let selection = chosen.map(|chosen| locate_ends(chosen, &rows)).transpose()?;
    let known_header = selection.as_ref().and_then(|selection| selection.header);
    rows.drain(..known_header.map_or(0, |at| at + 1));
    for row in &mut rows {
        let cells: Vec<&str> = row.cells.iter().map(String::as_str).collect();
        let kept = selection
            .as_ref()
            .map_or_else(|| without_arrow(&cells).collect(), |chosen| chosen.of(&cells));
        row.cells = kept.into_iter().map(String::from).collect();
    }
    // A title may lie outside the chosen columns.
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    let mut heading = Heading::find(&rows, header == Some(false) || known_header.is_some());
    heading.has_header |= known_header.is_some();
    let first = rows.iter().find(|row| row.line == heading.first_line).ok_or(Fault::Empty.at(1))?;
    if heading.may_be_numbered {
        return Err(Fault::Columns.at(first.line));
    }

    let skips_first = header == Some(true) && !heading.has_header;
    let mut reader = Reader {
        heading: &heading,
        trusts_columns: heading.has_header || skips_first,
        register: Register::default(),
        ends: Vec::new(),
        loners: Vec::new(),
        width: None,
    };
    let body =
        &content[content.partition_point(|line| line.0 < first.line) + usize::from(skips_first)..];
    for_each_record(body, separator, |at, cells| {
        let ends = selection.as_ref().map(|selection| selection.of(cells));
        reader
            .read(ends.as_deref().unwrap_or(cells))
            .map_err(|form| Fault::Expected(form, quoted(&cells.join(" "))).at(at))
    })?;
    drop(content);
    let cells: Vec<&str> = first.filled().collect();
    let expected = |form| Fault::Expected(form, quoted(&cells.join(" "))).at(first.line);
    if heading.has_header && reader.starts_with_units() {
        return Err(expected("numbers under the header, as in the rows that follow"));
    }
    if header.is_none() && !heading.has_header && reader.may_start_with_header(&cells) {
        return Err(Fault::Header(quoted(&cells.join(" "))).at(first.line));
    }

    let Reader { register, mut ends, loners, .. } = reader;
    let edges = ends.len() / 2;
    let (at, [mut vertices, promised]) = promise(lines(text).take(HEAD)).unwrap_or_default();
    Fault::expect_edges(promised, edges).map_err(|fault| fault.at(at))?;
    if let Some(count) = cells.first().and_then(|cell| integer(cell)).filter(|_| skips_first) {
        vertices = count as usize;
    }
    // With an unknown separator, or graph6 that is cut short, every row would pass for a vertex.
    if edges == 0 && vertices == 0 && !heading.has_header && header.is_none() {
        return Err(expected(
            "edges with commas, semicolons, tabs or spaces between their ends, or a whole graph in graph6",
        ));
    }
    if vertices > MAX_VERTICES {
        return Err(Fault::TooLarge.at(at));
    }
    ends.extend(loners);
    let (vertices, names) = register.finish(&mut ends, vertices);
    if vertices > MAX_VERTICES {
        return Err(Fault::TooLarge.at(1));
    }
    Ok(NamedGraph::new(
        vertices,
        ends.chunks(2).take(edges).map(|pair| (pair[0] as u32, pair[1] as u32, 1.0)),
        names,
    ))
}

fn locate_ends(chosen: &Columns, rows: &[Row]) -> Result<Selection, GraphFileError> {
    let records: Vec<Record> =
        rows.iter().map(|row| (row.line, row.cells.iter().map(String::as_str).collect())).collect();
    let selection = chosen.locate(&records).map_err(|error| error.map(Fault::Layout))?;
    match selection.places.len() {
        2 => Ok(selection),
        count => Err(Fault::Layout(LayoutFault::NotTwo(count)).at(1)),
    }
}

fn without_arrow<'a>(cells: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let is_arrow =
        |at: usize| at == 1 && cells.len() > 2 && ["-", "--", "->", "<->"].contains(&cells[at]);
    (0..cells.len()).filter(move |&at| !is_arrow(at)).map(|at| cells[at])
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
        let is_numeric = self.heading.is_numeric;
        let ends = self.heading.columns.map(|j| {
            without_arrow(cells).nth(j).filter(|&end| !(is_numeric && end == "NA")).unwrap_or("")
        });
        let is_stray = |end: &str| is_numeric && integer(end).is_none();
        let filled = || without_arrow(cells).filter(|cell| !cell.is_empty());
        let mut are_weights = true;
        match ends {
            _ if ends.into_iter().any(is_garbled) => return Err(IN_UTF8),
            _ if ends.iter().any(|end| end.contains('\n')) => {
                return Err("a name on one line, with its closing quote");
            }
            [alone, ""] | ["", alone]
                if alone.contains(char::is_alphanumeric)
                    && !alone.contains(':')
                    && !is_stray(alone) =>
            {
                self.loners.push(self.register.key(alone));
            }
            [u, v] if u.is_empty() || v.is_empty() || (is_stray(u) && is_stray(v)) => {
                return Err("the two ends of an edge");
            }
            _ => {
                let width = filled().count();
                are_weights = width <= 4
                    && filled().skip(2).all(|cell| number(cell).is_some())
                    && *self.width.get_or_insert(width) == width;
                self.ends.extend(ends.map(|end| self.register.key(end)));
            }
        }
        // Without a header, further cells may be further neighbours, or parts of a name.
        let is_plain = are_weights && (self.loners.is_empty() || self.width <= Some(2));
        (self.trusts_columns || is_plain).then_some(()).ok_or("rows alike, each the two ends of an edge and perhaps its weight (other columns need a header such as source, target)")
    }

    /// Whether the first edge has words for ends, and several follow that all have numbers.
    fn starts_with_units(&self) -> bool {
        let words = self.ends.iter().map(|&key| is_word(key));
        self.ends.len() > 4 && words.enumerate().all(|(at, is_word)| is_word == (at < 2))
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
                [Some(_), Some(_), ..] if self.register.words() > 0 => own.iter().all(is_strange),
                [Some(n), Some(m)] => counts(n) && m as usize == rest.len() / 2 && m > 2,
                [None, None, ..] => own.iter().all(is_strange),
                [None, Some(_), ..] => self.register.words() == 1 && is_strange(&own[0]),
                _ => false,
            }
    }
}
