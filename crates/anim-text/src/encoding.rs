//! Text, however an editor saved it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8; UTF-16, with or without a byte-order mark; and failing those, Windows-1252. The result is [`tidy`].
pub fn decode(bytes: Vec<u8>) -> String {
    let unmarked = match bytes[..] {
        [1..=255, 0, _, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, ..] => Some(UTF_16BE),
        _ => None,
    };
    tidy(match Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(unmarked) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()),
    })
}

/// Makes every line end `\n`, and drops a byte-order mark and end-of-file marks.
pub fn tidy(text: String) -> String {
    let trimmed = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    let is_clean = trimmed.len() == text.len() && !text.contains('\r');
    if is_clean { text } else { trimmed.replace("\r\n", "\n").replace('\r', "\n") }
}
