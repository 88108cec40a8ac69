//! Matching the labels of columns with those of rows.

use std::collections::HashMap;

use super::cells::number;

/// The row that each column stands for. The error is a label that has no partner.
///
/// Columns go by name. If no name is shared, as when a program made up those of one side, they go by
/// position.
pub(super) fn column_states<'a>(side: &[&str], top: &[&'a str]) -> Result<Vec<usize>, &'a str> {
    let index = |key: fn(&str) -> String| {
        side.iter().map(|label| key(label)).zip(0..).collect::<HashMap<String, usize>>()
    };
    // Spelling counts only where it tells two states apart.
    let key: fn(&str) -> String =
        if index(essence).len() == side.len() { essence } else { str::to_owned };
    let mut rows = index(key);
    let named: Vec<Option<usize>> = top.iter().map(|label| rows.remove(&key(label))).collect();
    match named.iter().position(Option::is_none) {
        None => Ok(named.into_iter().flatten().collect()),
        Some(_) if rows.len() == side.len() => Ok((0..side.len()).collect()),
        Some(stranger) => Err(top[stranger]),
    }
}

/// A label without its letter case, its direction, or the `X` that R puts before a number.
fn essence(label: &str) -> String {
    let label = label.to_lowercase();
    let directed = ["from", "to"]
        .iter()
        .find_map(|word| label.strip_prefix(word)?.strip_prefix([' ', '_', '.', ':']));
    let name = directed.unwrap_or(&label).trim();
    number(name.strip_prefix('x').unwrap_or(name)).map_or(name.into(), |value| value.to_string())
}

/// Whether a label is what spreadsheets and pandas call a row or column of sums.
pub(super) fn is_total(label: &str) -> bool {
    ["total", "totals", "grand total", "sum", "all"]
        .iter()
        .any(|word| label.eq_ignore_ascii_case(word))
}
