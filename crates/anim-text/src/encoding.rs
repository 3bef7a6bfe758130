//! Text, however an editor saved it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// Reads UTF-8, UTF-16 with its byte-order mark, Windows-1252 and the other encodings of old programs.
/// In the result every line ends in `\n`, and there is no byte-order mark or end-of-file mark.
pub fn decode(bytes: Vec<u8>) -> String {
    tidy(to_text(&bytes).0.into_owned())
}

/// Where a few bytes could be of several encodings, they are taken to be Western European.
fn to_text(bytes: &[u8]) -> (Cow<'_, str>, &'static encoding_rs::Encoding, bool) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Guessing is slow, and a capture's rows of numbers would tell it nothing.
    let lines = if bytes.is_ascii() { &[] } else { bytes }.split_inclusive(|&byte| byte == b'\n');
    lines.filter(|line| !line.is_ascii()).for_each(|line| _ = detector.feed(line, false));
    detector.feed(&[], true);
    detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes)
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
    /// Decodes as [`decode`], but a line that ends in `\r\n` still does.
    pub fn decode(bytes: &[u8]) -> (String, Self) {
        let (text, scheme, _) = to_text(bytes);
        let has_mark = encoding_rs::Encoding::for_bom(bytes).is_some();
        let (text, has_returns) =
            (text.trim_end_matches(['\u{1a}', '\0']), text.contains('\r') && !text.contains('\n'));
        let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        (lines.join("\r\n"), Self { scheme, has_mark, has_returns })
    }

    /// Encodes `text`, in UTF-8 instead if it has a letter that this encoding cannot hold.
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
pub fn tidy(text: String) -> String {
    let trimmed = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    let is_clean = trimmed.len() == text.len() && !text.contains('\r');
    if is_clean { text } else { trimmed.replace("\r\n", "\n").replace('\r', "\n") }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

    use super::*;

    #[test]
    fn old_encodings_are_read_and_written_back() {
        let western = "Hüfte Épaule señor 90° µs Fuß ø Å coração tête_é ©2004 m² città þ € “a” œil ± ½ ¡ ì ð";
        let words = western.split(' ').map(|word| (WINDOWS_1252, word));
        for (scheme, word) in words.chain([(WINDOWS_1252, western), (SHIFT_JIS, "センター 上半身 右ひじ")]) {
            let text = format!("JOINT {word}\r\n{{\r\n");
            let bytes = scheme.encode(&text).0;
            let (read, encoding) = Encoding::decode(&bytes);
            assert_eq!(read, text);
            assert_eq!(encoding.encode(&read), *bytes);
        }
    }
}
