//! BMP, uncompressed.

use std::io::{self, BufRead, Seek, SeekFrom, Write};

use crate::{Header, Picture};

/// The bytes of a BMP before its pixels: the file's header, and a BITMAPV4HEADER.
const BMP_HEADERS: u32 = 14 + 108;

/// Writes `picture`, with `comment` in the gap that the format allows before the pixels.
pub fn write(mut file: impl Write, picture: Picture<'_>, has_alpha: bool, comment: &str) -> io::Result<()> {
    const BIT_FIELDS: u32 = 3;
    /// 72 pixels an inch.
    const PER_METRE: u32 = 2835;
    let width = picture.width;
    let height = picture.height;
    let depth = 3 + u32::from(has_alpha);
    let stride = (width * depth).next_multiple_of(4);
    let masks = if has_alpha { [0xff_0000, 0xff00, 0xff, 0xff00_0000] } else { [0; 4] };
    let mut gap = comment.as_bytes().to_vec();
    gap.resize(gap.len().next_multiple_of(4), 0);
    let start = BMP_HEADERS + gap.len() as u32;
    let mut header = vec![start + stride * height, 0, start, BMP_HEADERS - 14, width, height];
    header.extend([
        1 | (8 * depth) << 16,
        if has_alpha { BIT_FIELDS } else { 0 },
        stride * height,
        PER_METRE,
        PER_METRE,
        0,
        0,
    ]);
    header.extend(masks.into_iter().chain([u32::from_be_bytes(*b"sRGB")]).chain([0; 12]));
    file.write_all(b"BM")?;
    header.into_iter().try_for_each(|word| file.write_all(&word.to_le_bytes()))?;
    file.write_all(&gap)?;
    let mut bytes = vec![0; stride as usize];
    for row in picture.pixels.chunks(width as usize).rev() {
        for (place, &[r, g, b, alpha]) in bytes.chunks_mut(depth as usize).zip(row) {
            place.copy_from_slice(&[b, g, r, alpha][..depth as usize]);
        }
        file.write_all(&bytes)?;
    }
    Ok(())
}

/// None unless `file` is a BMP that has not been cut short.
pub fn header(mut file: impl BufRead + Seek) -> Option<Header> {
    let mut head = [0; 30];
    let length = file.read_exact(&mut head).and_then(|()| file.seek(SeekFrom::End(0))).ok()?;
    let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| head[at + byte]));
    (word(2) == length as u32).then_some(Header { width: word(18), height: word(22), has_alpha: head[28] == 32 })
}

/// Fills `pixels`, which are as many as the [`header`] says. It takes only the layout that [`write()`] has: rows from
/// the bottom, of three or four bytes a pixel.
pub fn read(mut file: impl BufRead + Seek, pixels: &mut [[u8; 4]]) -> io::Result<()> {
    let mut head = [0; 30];
    file.read_exact(&mut head)?;
    let width = u32::from_le_bytes([head[18], head[19], head[20], head[21]]) as usize;
    let depth = usize::from(head[28] / 8);
    if !(3..=4).contains(&depth) || !(1..=pixels.len()).contains(&width) {
        return Err(io::Error::other("a frame must have 24 or 32 bits a pixel"));
    }
    file.seek(SeekFrom::Start(u32::from_le_bytes([head[10], head[11], head[12], head[13]]).into()))?;
    let mut bytes = vec![0; (width * depth).next_multiple_of(4)];
    for row in pixels.chunks_mut(width).rev() {
        file.read_exact(&mut bytes)?;
        for (pixel, samples) in row.iter_mut().zip(bytes.chunks(depth)) {
            *pixel = [samples[2], samples[1], samples[0], samples.get(3).copied().unwrap_or(255)];
        }
    }
    Ok(())
}
