//! Lines and numbers as other programs write them, for the readers of text formats.

/// The lines of `text`, whether they end in LF, CRLF or CR, without a leading byte-order mark.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// The finite number that `word` spells, with a decimal point or a decimal comma.
#[inline]
pub fn parse_finite_f32(word: &str) -> Option<f32> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok().filter(|number: &f32| number.is_finite())
}
