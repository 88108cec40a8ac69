//! What the parsers share: lines, quotations, and faults with a line.

/// A fault, and the line where it shows.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct AtLine<F> {
    /// The line, counted from 1.
    pub line: usize,
    /// The cause.
    pub fault: F,
}

impl<F> AtLine<F> {
    pub(crate) fn new(line: usize, fault: F) -> Self {
        Self { line: line.max(1), fault }
    }

    /// The same line, with the fault as the cause of another.
    #[cfg(feature = "matrix")]
    pub(crate) fn map<G>(self, wrap: impl FnOnce(F) -> G) -> AtLine<G> {
        AtLine { line: self.line, fault: wrap(self.fault) }
    }
}

/// The lines with their numbers, under any convention for ending them.
#[cfg(feature = "matrix")]
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// What is expected in place of a name that [`is_garbled`].
#[cfg(feature = "matrix")]
pub(crate) const IN_UTF8: &str = "names in UTF-8 (save the file in that encoding)";

/// Whether a name lost a character in decoding. Titles and comments may, since they are skipped.
#[cfg(feature = "matrix")]
pub(crate) fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}

/// The text, cut to a length that fits a message.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    format!("`{}{more}`", shown.escape_debug())
}
