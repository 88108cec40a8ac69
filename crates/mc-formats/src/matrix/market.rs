//! Matrix Market files.

use std::collections::HashMap;

use super::{Fault, Matrix, MatrixFileError};
use crate::text::{lines, quoted};

pub(super) fn is_banner(line: &str) -> bool {
    let start = line.trim_start_matches(|c: char| c.is_whitespace() || "%\"\u{feff}".contains(c));
    start.get(..12).is_some_and(|mark| mark.eq_ignore_ascii_case("MatrixMarket"))
}

pub(super) fn parse(text: &str) -> Result<Matrix, MatrixFileError> {
    let mut lines = lines(text).filter(|(_, line)| !line.trim().is_empty());
    let (at, banner) = lines.find(|(_, line)| is_banner(line)).ok_or(Fault::Banner.at(1))?;
    let banner = banner.to_ascii_lowercase();
    let (is_dense, is_pattern, is_symmetric) =
        match banner.split_whitespace().take(6).collect::<Vec<_>>()[..] {
            [
                _,
                "matrix",
                layout @ ("coordinate" | "array"),
                field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
                symmetry @ ("general" | "symmetric"),
            ] if (layout, field) != ("array", "pattern") => {
                (layout == "array", field == "pattern", symmetry == "symmetric")
            }
            _ => return Err(Fault::Banner.at(at)),
        };

    let mut lines = lines.filter(|(_, line)| !line.trim_start().starts_with('%'));
    let (header, sizes) = lines.next().ok_or(Fault::Empty.at(at))?;
    let sizes: Result<Vec<usize>, _> = sizes.split_whitespace().take(4).map(str::parse).collect();
    let (size, promised) = match (sizes.as_deref(), is_dense) {
        (Ok(&[rows, columns, ..]), _) if rows != columns => {
            return Err(Fault::NotSquare(rows, columns).at(header));
        }
        (Ok(&[n, _]), true) if is_symmetric => (n, n.saturating_mul(n.saturating_add(1)) / 2),
        (Ok(&[n, _]), true) => (n, n.saturating_mul(n)),
        (Ok(&[n, _, entries]), false) => (n, entries),
        _ => {
            return Err(Fault::Expected(
                "the rows, the columns and, for `coordinate`, the entries",
            )
            .at(header));
        }
    };

    // An array lists its columns in turn, and a symmetric one only from the diagonal down.
    let mut places =
        (0..size).flat_map(|j| (if is_symmetric { j } else { 0 }..size).map(move |i| (i, j)));
    let (mut entries, mut found) = (Vec::new(), 0);
    // The format asks for the lower triangle. The upper will do, but both would count twice.
    let mut upper = HashMap::new();
    for (at, line) in lines {
        let mut words = line.split_whitespace();
        let malformed = || {
            Fault::Expected("one entry on the line, in the form that the first line gives").at(at)
        };
        let mut index = || {
            let index: usize =
                words.next().and_then(|word| word.parse().ok()).ok_or_else(malformed)?;
            index.checked_sub(1).filter(|&i| i < size).ok_or(Fault::Index(size).at(at))
        };
        let (i, j) =
            if is_dense { places.next().unwrap_or_default() } else { (index()?, index()?) };
        let word = if is_pattern { "1" } else { words.next().ok_or_else(malformed)? };
        let value = word.parse().ok().filter(|value: &f64| value.is_finite());
        let value = value.ok_or_else(|| Fault::Number(quoted(word)).at(at))?;
        if words.next().is_some() {
            return Err(malformed());
        }
        found += 1;
        if value != 0.0 {
            entries.push((i, j, value));
            upper.extend((is_symmetric && i < j).then_some(((i, j), at)));
        }
    }
    if found != promised {
        return Err(Fault::Count { promised, found }.at(header));
    }
    for k in (0..entries.len()).take_while(|_| is_symmetric) {
        let (i, j, value) = entries[k];
        if let Some(&at) = upper.get(&(j, i)) {
            return Err(Fault::Mirrored(j + 1, i + 1).at(at));
        }
        entries.extend((i != j).then_some((j, i, value)));
    }
    Ok(Matrix { size, entries, labels: None, lines: None, is_pattern })
}
