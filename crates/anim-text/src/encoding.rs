//! Text, however an editor saved it.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8; UTF-16, with or without a byte-order mark; and failing those, Windows-1252.
/// In the result every line ends in `\n`, and there is no byte-order mark or end-of-file mark.
pub fn decode(bytes: Vec<u8>) -> String {
    tidy(match marked(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()),
    })
}

/// What the first bytes say it is.
fn marked(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let unmarked = match bytes {
        [1..=255, 0, _, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, ..] => Some(UTF_16BE),
        _ => None,
    };
    encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(unmarked)
}

/// How a file was encoded, so that it can be written back the same way. By default, plain UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    scheme: &'static encoding_rs::Encoding,
    has_mark: bool,
    /// Whether its lines end in `\r` alone.
    has_returns: bool,
}

impl Default for Encoding {
    fn default() -> Self {
        Self { scheme: UTF_8, has_mark: false, has_returns: false }
    }
}

impl Encoding {
    /// As [`decode`], but a line that ends in `\r\n` still does.
    pub fn decode(bytes: &[u8]) -> (String, Self) {
        let scheme = marked(bytes).unwrap_or(if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 });
        let (text, has_mark) = (scheme.decode(bytes).0, encoding_rs::Encoding::for_bom(bytes).is_some());
        let (text, has_returns) =
            (text.trim_end_matches(['\u{1a}', '\0']), text.contains('\r') && !text.contains('\n'));
        let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        (lines.join("\r\n"), Self { scheme, has_mark, has_returns })
    }

    /// In UTF-8 instead, if `text` has a letter that this cannot hold.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if self.has_mark { "\u{feff}" } else { "" };
        let text = format!("{mark}{}", if self.has_returns { text.replace('\n', "\r") } else { text.to_owned() });
        match self.scheme.encode(&text) {
            _ if self.scheme == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if self.scheme == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            (bytes, _, false) => bytes.into_owned(),
            _ => text.into_bytes(),
        }
    }
}

/// Makes every line end `\n`, and drops a byte-order mark and end-of-file marks.
#[doc(hidden)]
pub fn tidy(text: String) -> String {
    let trimmed = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    let is_clean = trimmed.len() == text.len() && !text.contains('\r');
    if is_clean { text } else { trimmed.replace("\r\n", "\n").replace('\r', "\n") }
}
