//! Where each header, key and value stands in TOML that is known to be valid.
//!
//! It reads no numbers and builds no tree, so it can run for each move of a drag, for which a parse by toml_edit is too
//! slow. The `editor` benchmark times both.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

/// A header, or a key with its value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The keys that lead to it from the top of the file.
    pub path: Vec<String>,
    /// The last keys of that, which are the ones written here.
    pub keys: Vec<Range<usize>>,
    /// None for a header.
    pub value: Option<Range<usize>>,
    /// Its bytes, from its first character to its last.
    pub span: Range<usize>,
    /// The header or the inline table that it is under, by its index.
    pub(super) holder: Option<usize>,
}

/// A text that does not change, and so is scanned at most once.
#[derive(Debug)]
pub struct Scanned {
    text: String,
    entries: OnceLock<Vec<Entry>>,
}

impl Scanned {
    /// `text` must be valid TOML.
    pub fn new(text: String) -> Self {
        Self { text, entries: OnceLock::new() }
    }

    /// The same as [`entries`].
    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| entries(&self.text))
    }

    /// The text of the value at `path`, unless that is a table which is not inline.
    pub fn value_at(&self, path: &[String]) -> Option<&str> {
        self.entries().iter().find(|entry| entry.path == path)?.value.clone().map(|value| &self.text[value])
    }

    /// Returns the text that it had.
    pub fn exchange(&mut self, new: Self) -> String {
        std::mem::replace(self, new).text
    }
}

impl Deref for Scanned {
    type Target = String;

    fn deref(&self) -> &String {
        &self.text
    }
}

/// What each byte adds to the depth of brackets.
const NESTING: [i8; 256] = {
    let mut table = [0; 256];
    (table[b'[' as usize], table[b'{' as usize], table[b']' as usize], table[b'}' as usize]) = (1, 1, -1, -1);
    table
};

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    entries: Vec<Entry>,
}

/// Every key and table, in the order of the text. Tables inside lists are not looked into.
pub fn entries(text: &str) -> Vec<Entry> {
    let mut scanner = Scanner { text, at: 0, entries: Vec::new() };
    let mut header = None;
    while let Some(byte) = scanner.next_word() {
        if byte != b'[' {
            scanner.pair(header);
            continue;
        }
        let start = scanner.at;
        scanner.skip_while(|byte| byte == b'[');
        let (path, keys) = scanner.dotted_key(Vec::new());
        scanner.skip_while(|byte| byte == b']');
        header = Some(scanner.entries.len());
        scanner.entries.push(Entry { path, keys, value: None, span: start..scanner.at, holder: None });
    }
    scanner.entries
}

/// The items of the list at `list`.
pub fn items(text: &str, list: &Range<usize>) -> Vec<Range<usize>> {
    let mut scanner = Scanner { text: &text[..list.end - 1], at: list.start + 1, entries: Vec::new() };
    let mut items = Vec::new();
    while scanner.next_word().is_some() {
        items.push(scanner.value());
    }
    items
}

/// The comma that follows a value which ends at `end`, if one does.
pub(super) fn comma_after(text: &str, end: usize) -> Option<usize> {
    let mut scanner = Scanner { text, at: end, entries: Vec::new() };
    scanner.skip_blanks();
    (scanner.peek() == Some(b',')).then_some(scanner.at)
}

impl Scanner<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn skip_while(&mut self, mut skips: impl FnMut(u8) -> bool) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| skips(byte)).count();
    }

    fn skip_blanks(&mut self) {
        self.skip_while(|byte| byte.is_ascii_whitespace());
        while self.peek() == Some(b'#') {
            self.skip_while(|byte| byte != b'\n');
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }
    }

    /// Passes blanks, comments and commas.
    fn next_word(&mut self) -> Option<u8> {
        self.skip_blanks();
        while self.peek() == Some(b',') {
            self.at += 1;
            self.skip_blanks();
        }
        self.peek()
    }

    fn dotted_key(&mut self, mut path: Vec<String>) -> (Vec<String>, Vec<Range<usize>>) {
        let mut keys = Vec::new();
        loop {
            self.skip_while(|byte| byte == b' ' || byte == b'\t');
            let start = self.at;
            match self.peek() {
                Some(b'"' | b'\'') => self.string(),
                _ => self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'),
            }
            let written = &self.text[start..self.at];
            path.push(match written.as_bytes() {
                [b'"', ..] if written.contains('\\') => {
                    written.parse::<toml_edit::Key>().map_or(written.to_owned(), |key| key.get().to_owned())
                }
                [b'"', .., b'"'] | [b'\'', .., b'\''] => written[1..written.len() - 1].to_owned(),
                _ => written.to_owned(),
            });
            keys.push(start..self.at);
            self.skip_while(|byte| byte == b' ' || byte == b'\t');
            if self.peek() != Some(b'.') {
                return (path, keys);
            }
            self.at += 1;
        }
    }

    fn pair(&mut self, holder: Option<usize>) {
        let start = self.at;
        let index = self.entries.len();
        let (path, keys) = self.dotted_key(holder.map(|holder| self.entries[holder].path.clone()).unwrap_or_default());
        self.at = self.text.ceil_char_boundary(self.at + 1);
        self.skip_blanks();
        self.entries.push(Entry { path, keys, value: None, span: start..start, holder });
        let first = self.at;
        if self.peek() == Some(b'{') {
            self.at += 1;
            while self.next_word().is_some_and(|byte| byte != b'}') {
                self.pair(Some(index));
            }
            self.at = self.text.ceil_char_boundary(self.at + 1);
        } else {
            self.value();
        }
        (self.entries[index].value, self.entries[index].span) = (Some(first..self.at), start..self.at);
    }

    /// Passes one value, and at least one character.
    fn value(&mut self) -> Range<usize> {
        let start = self.at;
        let mut depth = 0;
        while let Some(byte) = self.peek() {
            match byte {
                b'"' | b'\'' => self.string(),
                b'[' | b'{' => (depth, self.at) = (depth + 1, self.at + 1),
                b']' | b'}' => (depth, self.at) = (depth - 1, self.at + 1),
                b'#' => self.skip_blanks(),
                _ if depth > 0 => depth = self.skip_nested(depth),
                _ => {
                    self.at = self.text.ceil_char_boundary(self.at + 1);
                    self.skip_while(|byte| !matches!(byte, b',' | b']' | b'}' | b'#' | b'\n'));
                    self.at = self.text[..self.at].trim_end().len().max(self.text.ceil_char_boundary(start + 1));
                }
            }
            if depth <= 0 {
                break;
            }
        }
        start..self.at
    }

    /// Up to a string, a comment or the outermost closing bracket. Returns the depth there. Lists of keys are most of a
    /// large file, so this has no branch on their inner brackets.
    fn skip_nested(&mut self, mut depth: i64) -> i64 {
        self.skip_while(|byte| {
            let next = depth + i64::from(NESTING[usize::from(byte)]);
            if next == 0 || matches!(byte, b'"' | b'\'' | b'#') {
                return false;
            }
            depth = next;
            true
        });
        depth
    }

    fn string(&mut self) {
        let bytes = self.text.as_bytes();
        let quote = self.text.as_bytes()[self.at];
        let width = if bytes[self.at..].starts_with(&[quote; 3]) { 3 } else { 1 };
        self.at += width;
        while self.at < bytes.len() && !bytes[self.at..].starts_with(&[quote; 3][..width]) {
            self.at += if quote == b'"' && bytes[self.at] == b'\\' { 2 } else { 1 };
        }
        self.at = (self.at + width).min(bytes.len());
        if width == 3 {
            // Its own last characters may be quotes too.
            self.skip_while(|byte| byte == quote);
        }
    }
}
