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

/// Adds the plain decimals that `row` starts with, such as `-12.5`, to `numbers`, and returns the rest of it.
/// It is quicker than parsing word by word; the `characters` benchmark times both.
pub fn read_decimals<'a>(row: &'a str, numbers: &mut Vec<f32>) -> &'a str {
    /// Up to this many digits, they and their power of ten are exact in an `f64`.
    const MOST_DIGITS: usize = 15;
    const POWERS: [f64; MOST_DIGITS + 1] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let byte = |at: usize| row.as_bytes().get(at).copied().unwrap_or(b'\n');
    let mut at = 0;
    loop {
        while matches!(byte(at), b' ' | b'\t') {
            at += 1;
        }
        let start = at;
        let is_negative = byte(at) == b'-';
        let mut digits = 0u64;
        let mut run = |at: &mut usize| {
            let first = *at;
            while byte(*at).is_ascii_digit() {
                digits = digits.wrapping_mul(10).wrapping_add(u64::from(byte(*at) - b'0'));
                *at += 1;
            }
            *at - first
        };
        at += usize::from(is_negative);
        let whole = run(&mut at);
        at += usize::from(byte(at) == b'.');
        let fraction = run(&mut at);
        if !(1..=MOST_DIGITS).contains(&(whole + fraction)) || !matches!(byte(at), b' ' | b'\t' | b'\n') {
            return &row[start..];
        }
        let size = (digits as i64 as f64 / POWERS[fraction]) as f32;
        numbers.push(f32::from_bits(size.to_bits() | u32::from(is_negative) << 31));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_those_of_the_standard_library_and_anything_else_is_left() {
        let plain = "0 -0.0 12. .5\t-179.9999  16777217 0.12345678901234";
        let mut numbers = Vec::new();
        for rest in ["", "1e3 2", "1,5", "- 1", "1.2.3", "0.1234567890123456", "é"] {
            numbers.clear();
            assert_eq!(read_decimals(&format!("{plain} {rest}"), &mut numbers), rest);
            assert!(
                numbers
                    .iter()
                    .map(|number| number.to_bits())
                    .eq(plain.split_whitespace().map(|word| word.parse::<f32>().unwrap().to_bits()))
            );
        }
    }
}
