//! Where the edges of a list begin, and which columns hold their ends.

use super::names::integer;

const SOURCES: [&str; 14] = [
    "source",
    "from",
    "src",
    "tail",
    "u",
    "i",
    "start",
    "origin",
    "node1",
    "nodea",
    "vertex1",
    "v1",
    "id1",
    "fromnodeid",
];
const TARGETS: [&str; 15] = [
    "target",
    "to",
    "dst",
    "dest",
    "head",
    "v",
    "j",
    "end",
    "destination",
    "node2",
    "nodeb",
    "vertex2",
    "v2",
    "id2",
    "tonodeid",
];

/// The line and the cells of a row.
pub(super) type Row = (usize, Vec<String>);

pub(super) struct Heading {
    /// The line of the first row after any title and header.
    pub(super) first_line: usize,
    pub(super) columns: [usize; 2],
    /// Whether a header was found, which vouches for further columns.
    pub(super) has_header: bool,
    /// Whether the vertices are numbers.
    pub(super) is_numeric: bool,
}

impl Heading {
    /// Judges by the first rows. With `is_bare`, none of them is a header.
    pub(super) fn find(rows: &[Row], is_bare: bool) -> Self {
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let widths: Vec<usize> =
            rows.iter().map(|(_, cells)| filled(cells)).filter(|&width| width > 1).collect();
        let width = widths
            .iter()
            .max_by_key(|&width| widths.iter().filter(|&other| other == width).count())
            .copied();
        // Spreadsheets may leave empty columns on the left.
        let margin = |(_, cells): &Row| cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = rows
            .iter()
            .filter(|(_, cells)| Some(filled(cells)) == width)
            .map(margin)
            .min()
            .unwrap_or(0);

        let recurs = |at: usize, name: &str| {
            rows[at + 1..].iter().any(|(_, cells)| cells.iter().any(|cell| cell == name))
        };
        let named = (0..rows.len()).filter(|_| !is_bare).find_map(|at| {
            let cells = &rows[at].1;
            let [source, target] = [&SOURCES[..], &TARGETS]
                .map(|words| cells.iter().position(|cell| words.contains(&&*essence(cell))));
            // R leaves out the heading of its column of row numbers.
            let shift = rows.get(at + 1).is_some_and(|(_, below)| {
                below.len() == cells.len() + 1 && integer(&below[0]) == Some(1)
            });
            let columns = [source?, target?];
            let is_edge = |(above, (_, cells)): (usize, &Row)| {
                filled(cells) == filled(&rows[at].1)
                    && cells.iter().any(|cell| {
                        !cell.is_empty() && integer(cell).is_none() && recurs(above, cell)
                    })
            };
            (!columns.iter().any(|&j| recurs(at, &cells[j]))
                && !rows[..at].iter().enumerate().any(is_edge))
            .then_some((at + 1, columns.map(|j| j + usize::from(shift))))
        });
        let is_indexed = |at: usize| {
            let counts = |from: u64| {
                rows[at + 1..]
                    .iter()
                    .zip(from..)
                    .all(|((_, cells), k)| integer(&cells[0]) == Some(k))
            };
            rows[at].1.len() > 2
                && rows[at].1[0].is_empty()
                && at + 1 < rows.len()
                && (counts(0) || counts(1))
        };
        let header = named.or_else(|| {
            (0..rows.len()).find(|&at| !is_bare && is_indexed(at)).map(|at| (at + 1, [1, 2]))
        });
        let (after_header, columns) = header.unwrap_or((0, [margin, margin + 1]));

        let numbers = |(_, cells): &Row| {
            columns
                .iter()
                .filter(|&&j| cells.get(j).is_some_and(|cell| integer(cell).is_some()))
                .count()
        };
        let body = &rows[after_header..];
        let first_numeric = body.iter().position(|row| numbers(row) == 2).filter(|&at| at < 6);
        let is_numeric = first_numeric
            .is_some_and(|at| body[at..].iter().all(|row| numbers(row) == filled(&row.1).min(2)));
        let is_title = |&at: &usize| {
            let cells = &rows[at].1;
            let is_unlike = Some(filled(cells)) != width && width.is_some();
            match is_numeric {
                true => {
                    numbers(&rows[at]) == 0
                        || (is_unlike && cells.get(margin).and_then(|cell| integer(cell)).is_none())
                }
                false => {
                    is_unlike && !cells.iter().any(|cell| !cell.is_empty() && recurs(at, cell))
                }
            }
        };
        let start = if header.is_some() || is_bare {
            after_header
        } else {
            (0..rows.len()).take_while(is_title).count()
        };
        let has_header =
            header.is_some() || (start > 0 && Some(filled(&rows[start - 1].1)) == width);
        Self {
            first_line: rows.get(start).map_or(usize::MAX, |row| row.0),
            columns,
            has_header,
            is_numeric,
        }
    }
}

fn essence(heading: &str) -> String {
    heading.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}
