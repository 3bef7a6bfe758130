//! A BVH file as words, with the line that each is on.

use anim_text as text;

use super::{BvhError, BvhFault};

pub(super) struct Words<'a> {
    lines: Box<dyn Iterator<Item = &'a str> + 'a>,
    /// What is left of the current line.
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        // DOS ends a file with Ctrl+Z, and some writers pad it with zeros.
        Self { lines: Box::new(text::lines(text.trim_end_matches(['\u{1a}', '\0']))), rest: "", line: 0 }
    }

    pub(super) fn line(&self) -> usize {
        self.line.max(1)
    }

    /// Moves to the next word, and returns its line from there on; none at the end of the file.
    fn advance(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start();
        while self.rest.is_empty() {
            self.rest = self.lines.next()?.trim_start();
            self.line += 1;
        }
        Some(self.rest)
    }

    /// The rest of the next line that has anything on it.
    pub(super) fn row(&mut self) -> Option<&'a str> {
        self.advance().inspect(|_| self.rest = "")
    }

    /// The next word. A brace or a colon is a word by itself, spaced or not.
    pub(super) fn word(&mut self, expected: &'static str) -> Result<&'a str, BvhError> {
        let rest = self.advance().ok_or_else(|| self.error(BvhFault::EndsEarly { expected }))?;
        let end = rest.find(|c: char| c.is_whitespace() || matches!(c, '{' | '}' | ':')).unwrap_or(rest.len()).max(1);
        self.rest = &rest[end..];
        Ok(&rest[..end])
    }

    /// The next word, as whatever `read` makes of it.
    pub(super) fn read<T>(&mut self, expected: &'static str, read: impl Fn(&str) -> Option<T>) -> Result<T, BvhError> {
        let word = self.word(expected)?;
        read(word).ok_or_else(|| self.unexpected(expected, word))
    }

    /// Passes a keyword, which is given between backticks and may come in any letter case.
    pub(super) fn keyword(&mut self, quoted: &'static str) -> Result<(), BvhError> {
        self.read(quoted, |word| word.eq_ignore_ascii_case(quoted.trim_matches('`')).then_some(()))
    }

    pub(super) fn skip_colon(&mut self) {
        self.rest = self.rest.trim_start().trim_start_matches(':');
    }

    /// A joint's name: the rest of the line, up to a brace that opens its block.
    pub(super) fn name(&mut self) -> &'a str {
        let opens_block =
            |&(index, _): &(usize, &str)| self.rest[index + 1..].chars().next().is_none_or(char::is_whitespace);
        let end = self.rest.match_indices('{').find(opens_block).map_or(self.rest.len(), |(index, _)| index);
        let name;
        (name, self.rest) = self.rest.split_at(end);
        name.trim()
    }

    pub(super) fn unexpected(&self, expected: &'static str, found: &str) -> BvhError {
        self.error(BvhFault::Unexpected { expected, found: found.chars().take(40).collect() })
    }

    pub(super) fn error(&self, fault: BvhFault) -> BvhError {
        BvhError { line: self.line(), fault }
    }
}
