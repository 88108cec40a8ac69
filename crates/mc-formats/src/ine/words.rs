//! The words of a cdd or lrs file, without its comments.

/// A run of characters between spaces, and the line that it is on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) line: usize,
    pub(super) starts_line: bool,
}

impl Word<'_> {
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    /// Whether it is the row of stars that lrs writes for a row count that it does not know yet.
    pub(super) fn is_stars(&self) -> bool {
        self.text.bytes().all(|byte| byte == b'*')
    }
}

/// A cursor in the text. Copy it to look ahead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Words<'a> {
    rest: &'a str,
    line: usize,
    /// The line of the last word, or 0.
    pub(super) last_line: usize,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, last_line: 0 }
    }

    pub(super) fn peek(mut self) -> Option<Word<'a>> {
        self.next()
    }

    /// The next word, if it is on the line of the last.
    pub(super) fn peek_on_line(self) -> Option<Word<'a>> {
        self.peek().filter(|word| !word.starts_line)
    }

    pub(super) fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    /// The next word, even if it opens a comment.
    pub(super) fn next_raw(&mut self) -> Option<Word<'a>> {
        let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
        let (gap, rest) = self.rest.split_at(self.rest.find(|c| !is_space(c))?);
        if gap != " " {
            self.line += gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count();
        }
        let (text, rest) = rest.split_at(rest.find(is_space).unwrap_or(rest.len()));
        self.rest = rest;
        let starts_line = std::mem::replace(&mut self.last_line, self.line) != self.line;
        Some(Word { text, line: self.line, starts_line })
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        loop {
            let word = self.next_raw()?;
            if !word.text.starts_with(['*', '#']) {
                return Some(word);
            }
            self.rest = &self.rest[self.rest.find(['\n', '\r']).unwrap_or(self.rest.len())..];
        }
    }
}
