//! Whether an MP4 or a WebM was written to its end. Some versions of ffmpeg report success when the disk is full.
//!
//! Both formats state their lengths, and ffmpeg fills those in last.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// Whether the top-level boxes fill the file exactly, and include the media and its index (ISO 14496-12, 4.2).
pub(super) fn is_whole_mp4(mut file: &File) -> io::Result<bool> {
    let length = file.metadata()?.len();
    let mut start = 0;
    let mut kinds = Vec::new();
    while start < length {
        file.seek(SeekFrom::Start(start))?;
        let size = number(file, 4)?;
        let kind = number(file, 4)? as u32;
        let size = if size == 1 { number(file, 8)? } else { size };
        if size < 8 {
            return Ok(false);
        }
        kinds.push(kind.to_be_bytes());
        start = start.saturating_add(size);
    }
    Ok(start == length && kinds.contains(b"moov") && kinds.contains(b"mdat"))
}

/// Adds a `free` box, which players pass over.
pub(super) fn append_to_mp4(mut file: &File, text: &str) -> io::Result<()> {
    file.seek(SeekFrom::End(0))?;
    file.write_all(&[&(8 + text.len() as u32).to_be_bytes(), b"free", text.as_bytes()].concat())
}

/// Whether the header and the segment fill the file exactly (RFC 8794, 4 and 6).
pub(super) fn is_whole_webm(mut file: &File) -> io::Result<bool> {
    const ELEMENTS: [u64; 2] = [0x1a45_dfa3, 0x1853_8067];
    let length = file.metadata()?.len();
    let mut end = 0;
    for id in ELEMENTS {
        file.seek(SeekFrom::Start(end))?;
        if number(file, 4)? != id {
            return Ok(false);
        }
        // The leading zeros of a size count the bytes that follow its first.
        let first = number(file, 1)?;
        let more = (first as u8).leading_zeros().min(7);
        let size = (first & (0x7f >> more)) << (8 * more) | number(file, more as usize)?;
        end = file.stream_position()? + size;
    }
    Ok(end == length)
}

/// Big-endian.
fn number(mut file: &File, width: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[8 - width..]).map(|()| u64::from_be_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_movie_that_is_cut_anywhere_or_lacks_its_lengths_is_not_whole() {
        let mp4: &[u8] = b"\0\0\0\x0cftypisom\0\0\0\x09moov!\0\0\0\x01mdat\0\0\0\0\0\0\0\x12ab";
        let webm: &[u8] = b"\x1a\x45\xdf\xa3\x82ab\x18\x53\x80\x67\x01\0\0\0\0\0\0\x03abc";
        let unfinished_mp4: &[u8] = b"\0\0\0\x0cftypisom\0\0\0\0mdatab";
        let unfinished_webm: &[u8] = b"\x1a\x45\xdf\xa3\x82ab\x18\x53\x80\x67\x01\xff\xff\xff\xff\xff\xff\xffabc";
        type Check = fn(&File) -> io::Result<bool>;
        for (check, whole, unfinished) in
            [(is_whole_mp4 as Check, mp4, unfinished_mp4), (is_whole_webm, webm, unfinished_webm)]
        {
            let passes = |bytes: &[u8]| {
                let mut file = tempfile::tempfile().unwrap();
                file.write_all(bytes).unwrap();
                check(&file).unwrap_or(false)
            };
            assert!(passes(whole) && !passes(unfinished));
            assert!((0..whole.len()).all(|length| !passes(&whole[..length])));
        }
    }
}
