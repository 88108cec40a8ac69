//! From lines of delimited text to their cells.

use csv::{ReaderBuilder, StringRecord};

use crate::text::lines;

/// Room for the names of 50,000 columns. Cells take many times the memory of their text.
const MAX_LINE_BYTES: usize = 4 << 20;
/// What is expected in place of a [`long_line`].
pub(crate) const SHORT_LINE: &str = "a row within the limit of 4 MiB";

/// The first line that is too long to be split into cells, with its number.
pub(crate) fn long_line(text: &str) -> Option<(usize, &str)> {
    lines(text).find(|(_, line)| line.len() > MAX_LINE_BYTES)
}

/// The mark that separates the cells of most of these lines, or else a space.
pub(crate) fn separator<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> u8 {
    let separates = |mark: &u8| {
        let outside_quotes =
            |line: &&str| line.split('"').step_by(2).any(|part| part.contains(char::from(*mark)));
        2 * lines.clone().filter(outside_quotes).count() > lines.clone().count()
    };
    // Commas may be decimal marks and spaces may be padding, so they yield to the others.
    [b';', b'\t', b','].into_iter().find(separates).unwrap_or(b' ')
}

/// Visits the trimmed cells of each record that has any, with the number of its line.
pub(crate) fn for_each_record<E>(
    lines: &[(usize, &str)],
    separator: u8,
    mut visit: impl FnMut(usize, &[&str]) -> Result<(), E>,
) -> Result<(), E> {
    let mut joined: Vec<u8> =
        lines.iter().flat_map(|(_, line)| line.bytes().chain([b'\n'])).collect();
    if separator == b' ' {
        joined.iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
    }
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(&joined[..]);
    let mut record = StringRecord::new();
    while let Ok(true) = reader.read_record(&mut record) {
        let cells: Vec<&str> = record
            .iter()
            .map(str::trim)
            .filter(|cell| separator != b' ' || !cell.is_empty())
            .collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            visit(
                lines[record.position().map_or(0, |position| position.line() as usize - 1)].0,
                &cells,
            )?;
        }
    }
    Ok(())
}
