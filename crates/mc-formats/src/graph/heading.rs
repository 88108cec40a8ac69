//! Where the edges of a list begin, and which columns hold their ends.

use super::names::integer;

const SOURCES: [&str; 12] = [
    "source", "from", "src", "tail", "u", "i", "start", "origin", "node1", "nodea", "vertex1", "v1",
];
const TARGETS: [&str; 13] = [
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
];
/// What pandas and databases call a column of row labels.
const LABELS: [&str; 6] = ["", "unnamed0", "index", "edge", "row", "no"];

pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
    pub(super) is_quoted: bool,
}

impl Row {
    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty() && *cell != "NA")
    }

    fn width(&self) -> usize {
        self.filled().count()
    }

    fn number(&self, column: usize) -> Option<u64> {
        integer(self.cells.get(column)?)
    }
}

pub(super) struct Heading {
    /// The line of the first row after any title and header.
    pub(super) first_line: usize,
    pub(super) columns: [usize; 2],
    /// Whether a header was found, which vouches for further columns.
    pub(super) has_header: bool,
    /// Whether the first column, under an unknown heading, may just number the rows.
    pub(super) may_be_numbered: bool,
    /// Whether the vertices are numbers.
    pub(super) is_numeric: bool,
}

impl Heading {
    /// Judges by the first rows. With `is_bare`, none of them is a header.
    pub(super) fn find(rows: &[Row], is_bare: bool) -> Self {
        let widths: Vec<usize> = rows.iter().map(Row::width).filter(|&width| width > 1).collect();
        let width = widths
            .iter()
            .max_by_key(|&width| widths.iter().filter(|&other| other == width).count())
            .copied();
        // Spreadsheets may leave empty columns on the left.
        let margin = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin =
            rows.iter().filter(|row| Some(row.width()) == width).map(margin).min().unwrap_or(0);
        let header = (0..rows.len())
            .filter(|_| !is_bare)
            .find_map(|at| Some((at + 1, columns_under(rows, at)?)));
        let (after_header, columns) = header.unwrap_or((0, [margin, margin + 1]));

        let numbers = |row: &Row| columns.iter().filter_map(|&j| row.number(j)).count();
        let are_numbers = |rows: &[Row]| {
            !rows.is_empty() && rows.iter().all(|row| numbers(row) >= row.width().min(2))
        };
        let has_numeric_tail =
            (0..rows.len().min(6)).any(|at| numbers(&rows[at]) == 2 && are_numbers(&rows[at..]));
        let is_title = |&at: &usize| {
            let is_unlike = width.is_some_and(|width| width != rows[at].width());
            let is_wordy =
                numbers(&rows[at]) == 0 || (is_unlike && rows[at].number(margin).is_none());
            !recurs(rows, at) && if has_numeric_tail { is_wordy } else { is_unlike }
        };
        let start = if header.is_some() || is_bare {
            after_header
        } else {
            (0..rows.len()).take_while(is_title).count()
        };
        let (body, has_header) = (
            &rows[start..],
            header.is_some() || (start > 0 && Some(rows[start - 1].width()) == width),
        );
        let is_rising = body.len() > 1
            && body.is_sorted_by(|a, b| {
                a.number(margin).is_some() && a.number(margin) < b.number(margin)
            });
        Self {
            first_line: body.first().map_or(usize::MAX, |row| row.line),
            columns,
            has_header,
            may_be_numbered: has_header
                && header.is_none()
                && is_rising
                && body.iter().all(|row| row.number(margin + 2).is_some()),
            is_numeric: are_numbers(body),
        }
    }
}

/// Whether a word of a row comes again below it, as a vertex would.
fn recurs(rows: &[Row], at: usize) -> bool {
    let is_below =
        |word: &str| rows[at + 1..].iter().any(|row| row.filled().any(|cell| cell == word));
    rows[at].filled().any(|cell| integer(cell).is_none() && is_below(cell))
}

/// The columns of the ends, if this row is a header that tells them.
fn columns_under(rows: &[Row], at: usize) -> Option<[usize; 2]> {
    let (row, below) = (&rows[at], &rows[at + 1..]);
    let is_edge = |above: usize| rows[above].width() == row.width() && recurs(rows, above);
    if (0..=at).any(is_edge) {
        return None;
    }
    let [source, target] = [&SOURCES[..], &TARGETS]
        .map(|words| row.cells.iter().position(|cell| words.contains(&&*essence(cell))));
    let named = source.zip(target).map(<[usize; 2]>::from);
    let is_label = |(i, row): (usize, &Row)| {
        !row.cells[0].is_empty() && below[..i].iter().all(|other| other.cells[0] != row.cells[0])
    };
    let has_labels = |missing: usize| {
        !below.is_empty()
            && below.iter().enumerate().all(|(i, other)| {
                other.cells.len() == row.cells.len() + missing && is_label((i, other))
            })
    };
    if has_labels(1) && (named.is_some() || (row.is_quoted && row.cells.len() > 1)) {
        // R leaves out the heading of its row labels.
        Some(named.unwrap_or([0, 1]).map(|j| j + 1))
    } else {
        named.or((row.cells.len() > 2
            && LABELS.contains(&&*essence(&row.cells[0]))
            && has_labels(0))
        .then_some([1, 2]))
    }
}

/// `FromNodeId` and `from_name` both say `from`.
fn essence(heading: &str) -> String {
    let word = heading.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    ["id", "name", "label", "node", "vertex"]
        .iter()
        .fold(&*word, |word, suffix| word.strip_suffix(suffix).unwrap_or(word))
        .into()
}
