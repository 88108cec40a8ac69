//! The text before and after the matrix.

use super::error::{Fault, IneError};
use super::words::{Word, Words};

/// The options that change which body a file describes. All others tune cdd and lrs.
#[derive(Debug, Default)]
pub(super) struct Options {
    /// Each row that is an equality, counted from 1, with the line that says so.
    pub(super) linearity: Vec<(usize, usize)>,
    /// The last line that opens by naming a representation, and whether that has points and rays.
    pub(super) statement: Option<(usize, bool)>,
    /// The same, for the last that is named within free text.
    mention: Option<bool>,
    /// Whether the old option for points and rays is given, which may follow the matrix.
    pub(super) hull: bool,
    /// The line that adds x ≥ 0.
    pub(super) nonnegative: Option<usize>,
}

impl Options {
    /// Whether the text so far announces points and rays.
    pub(super) fn is_generators(&self) -> bool {
        self.statement.map(|statement| statement.1).or(self.mention).unwrap_or(false)
    }

    /// Reads up to a `begin` and returns its line, or `None` at the end of the text.
    ///
    /// Free text may hold any word, so a keyword counts only where what follows fits it.
    pub(super) fn read(&mut self, words: &mut Words) -> Result<Option<usize>, IneError> {
        while let Some(word) = words.next() {
            let is_alone = word.starts_line && words.peek_on_line().is_none();
            let is_number = |word: Word| word.text.starts_with(|c: char| c.is_ascii_digit());
            let mut ahead = *words;
            if word.is("begin") {
                let size_follows =
                    ahead.next_raw().is_some_and(|rows| is_number(rows) || rows.is_stars())
                        && ahead.next().is_some_and(is_number);
                if is_alone || size_follows {
                    return Ok(Some(word.line));
                }
            } else if ["linearity", "equality", "partial_enum"].iter().any(|name| word.is(name)) {
                if is_alone || words.peek_on_line().is_some_and(is_number) {
                    self.read_linearity(words).ok_or(Fault::Linearity.at(word.line))?;
                }
            } else if let Some(is_generators) = representation(word, *words) {
                if word.starts_line {
                    self.statement = Some((word.line, is_generators));
                } else {
                    self.mention = Some(is_generators);
                }
            } else if is_alone && word.is("hull") {
                self.hull = true;
            } else if is_alone && word.is("nonnegative") {
                self.nonnegative = Some(word.line);
            } else if word.starts_line && word.text.to_ascii_lowercase().starts_with("linearity") {
                // cdd takes `linearity:` for the keyword, and lrs for free text.
                let has_digits = word.text.contains(|c: char| c.is_ascii_digit());
                if has_digits || words.peek_on_line().is_some_and(is_number) {
                    return Err(Fault::Linearity.at(word.line));
                }
            }
        }
        Ok(None)
    }

    /// Reads a count and that many rows. lrs lets them wrap over lines, and cdd allows commas.
    fn read_linearity(&mut self, words: &mut Words) -> Option<()> {
        let mut numbers: Vec<(usize, usize)> = Vec::new();
        while numbers.first().is_none_or(|&(count, _)| numbers.len() <= count) {
            let word = words.next()?;
            for part in word.text.split(',').filter(|part| !part.is_empty()) {
                numbers.push((part.parse().ok()?, word.line));
            }
        }
        let more = words.peek_on_line().is_some_and(|word| word.text.parse::<usize>().is_ok());
        (!more && numbers.len() - 1 == numbers[0].0).then(|| self.linearity.extend(&numbers[1..]))
    }
}

/// Whether a word names the V-representation, or else the H. Any dash will do, or none.
fn representation(word: Word, after: Words) -> Option<bool> {
    let rest = word.text.strip_prefix(['H', 'h', 'V', 'v'])?;
    let rest = if rest.is_empty() { after.peek_on_line()?.text } else { rest };
    rest.trim_matches(|c: char| !c.is_alphanumeric())
        .eq_ignore_ascii_case("representation")
        .then(|| word.text.starts_with(['V', 'v']))
}
