//! What a user may settle about a file, in place of leaving it to be judged from the contents.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::text::{AtLine, quoted};

/// The format of a file, and the columns that count if it is a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout<F> {
    /// If this is `None`, the contents tell it.
    pub format: Option<F>,
    /// If this is `None`, all are read.
    pub columns: Option<Columns>,
}

impl<F> Default for Layout<F> {
    fn default() -> Self {
        Self { format: None, columns: None }
    }
}

impl<F: Format> Layout<F> {
    /// The format to read, which `judge` gives unless the user has.
    pub(crate) fn format_or(&self, judge: impl FnOnce() -> F) -> Result<F, LayoutFault> {
        let format = self.format.unwrap_or_else(judge);
        if self.columns.is_some() && !format.has_columns() {
            return Err(LayoutFault::NoColumns(format.name()));
        }
        Ok(format)
    }
}

/// The formats that one reader takes.
pub trait Format: Copy + 'static {
    /// Each of them.
    const ALL: &[Self];

    /// What a user calls it.
    fn name(self) -> &'static str;

    /// Whether it is a table, whose [`Columns`] can be chosen.
    fn has_columns(self) -> bool;

    /// The format with a name, in any letter case.
    fn named(name: &str) -> Result<Self, LayoutFault> {
        let all = || Self::ALL.iter().copied();
        all().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            LayoutFault::UnknownFormat(quoted(name), all().map(Self::name).collect())
        })
    }
}

/// Why a [`Layout`] makes no sense, or does not fit its file. Text from the user is held quoted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutFault {
    /// No format has this name. It holds those that there are.
    #[error("there is no format {0}; there are {all}", all = .1.join(", "))]
    UnknownFormat(String, Vec<&'static str>),
    /// An item in a list of columns is malformed.
    #[error("expected a heading, a number from 1 or a range such as 2-5, but found {0}")]
    Syntax(String),
    /// Columns were chosen in this format, which has none.
    #[error("columns can be chosen only in a table, but the file is read as {0}")]
    NoColumns(&'static str),
    /// No row has all these headings.
    #[error("no header with {} was found", .0.join(" and "))]
    NoHeader(Vec<String>),
    /// Two columns have this heading.
    #[error("two columns are headed {0}; choose by number")]
    Ambiguous(String),
    /// The header may lack its first cell, as R writes it, or its last.
    #[error("the header is one cell shorter than the row below it; give every column a heading")]
    ShortHeader,
    /// A column lies past the widest row, which has this many.
    #[error("a column that was chosen is not there; the table has {0}")]
    TooFew(usize),
    /// A column was chosen twice.
    #[error("a column was chosen twice")]
    Repeated,
    /// This many columns were chosen for the ends of edges.
    #[error("an edge has two ends, so choose two columns, not {0}")]
    NotTwo(usize),
}

/// One item in a choice of columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// The columns at these places, counted from 0.
    Places(RangeInclusive<usize>),
    /// The column with this heading. Letter case counts only where it tells two apart.
    Headed(String),
}

/// A table is read as if it had only these columns, in this order.
///
/// As text it is a list such as `name,3,5-9`, in which numbers count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns(pub Vec<Column>);

impl FromStr for Columns {
    type Err = LayoutFault;

    fn from_str(text: &str) -> Result<Self, LayoutFault> {
        let column = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            match [first, last].map(|end| end.trim().parse::<usize>()) {
                [Ok(first @ 1..), Ok(last)] if first <= last => {
                    Ok(Column::Places(first - 1..=last - 1))
                }
                [Ok(_), Ok(_)] => Err(LayoutFault::Syntax(quoted(item))),
                _ if item.is_empty() => Err(LayoutFault::Syntax(quoted(text))),
                _ => Ok(Column::Headed(item.into())),
            }
        };
        text.split(',').map(str::trim).map(column).collect::<Result<_, _>>().map(Self)
    }
}

/// Where some [`Columns`] lie in one table.
pub(crate) struct Selection {
    pub(crate) places: Vec<usize>,
    /// The row in which their headings were found, if any was chosen by heading.
    pub(crate) header: Option<usize>,
}

impl Selection {
    /// The chosen cells of a row, up to the first that it lacks.
    pub(crate) fn of<'a>(&self, cells: &[&'a str]) -> Vec<&'a str> {
        self.places.iter().map_while(|&place| cells.get(place).copied()).collect()
    }
}

/// The number of a line, and its cells.
pub(crate) type Record<'a> = (usize, Vec<&'a str>);

impl Columns {
    /// Finds the columns. The header is the first row that has all the headings.
    pub(crate) fn locate(&self, rows: &[Record]) -> Result<Selection, AtLine<LayoutFault>> {
        let header = self.header(rows).map_err(|fault| AtLine::new(1, fault))?;
        let (line, headings) = header.map_or((1, &[][..]), |at| (rows[at].0, &rows[at].1));
        let fail = |fault| Err(AtLine::new(line, fault));
        if header.is_some_and(|at| is_short_header(rows, at)) {
            return fail(LayoutFault::ShortHeader);
        }
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let mut is_chosen = vec![false; width];
        let mut places = Vec::new();
        for column in &self.0 {
            let range = match column {
                Column::Places(range) => range.clone(),
                Column::Headed(heading) => match places_of(heading, headings)[..] {
                    [place] => place..=place,
                    _ => return fail(LayoutFault::Ambiguous(quoted(heading))),
                },
            };
            for place in range {
                match is_chosen.get_mut(place) {
                    None => return fail(LayoutFault::TooFew(width)),
                    Some(true) => return fail(LayoutFault::Repeated),
                    Some(is_chosen) => *is_chosen = true,
                }
                places.push(place);
            }
        }
        Ok(Selection { places, header })
    }

    fn header(&self, rows: &[Record]) -> Result<Option<usize>, LayoutFault> {
        let mut missing: Vec<&str> = Vec::new();
        for column in &self.0 {
            if let Column::Headed(heading) = column {
                missing.push(heading);
            }
        }
        if missing.is_empty() {
            return Ok(None);
        }
        // The row that comes nearest shows which heading is misspelt.
        let headings = missing.clone();
        for (at, (_, cells)) in rows.iter().enumerate().take(MAX_TITLE_ROWS) {
            let is_missing = |heading: &&str| places_of(heading, cells).is_empty();
            match headings.iter().copied().filter(is_missing).collect::<Vec<_>>() {
                none if none.is_empty() => return Ok(Some(at)),
                fewer if fewer.len() < missing.len() => missing = fewer,
                _ => {}
            }
        }
        Err(LayoutFault::NoHeader(missing.into_iter().map(quoted).collect()))
    }
}

/// A header is sought among this many rows, so that a misspelt heading in a long table is refused quickly.
const MAX_TITLE_ROWS: usize = 64;

fn places_of(heading: &str, cells: &[&str]) -> Vec<usize> {
    let matching = |is_same: fn(&str, &str) -> bool| -> Vec<usize> {
        (0..cells.len()).filter(|&place| is_same(cells[place], heading)).collect()
    };
    let exact = matching(str::eq);
    if exact.is_empty() { matching(str::eq_ignore_ascii_case) } else { exact }
}

/// Whether the row below has one cell more, so that it is not plain which cell a heading stands over.
pub(crate) fn is_short_header(rows: &[Record], at: usize) -> bool {
    rows.get(at + 1).is_some_and(|(_, below)| {
        below.len() == rows[at].1.len() + 1 && below.last().is_some_and(|cell| !cell.is_empty())
    })
}
