//! One picture, as PNG or BMP.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anim_raster::{Image, Size};

use super::write_atomically;
use crate::{Diagnostic, Result};

/// The bytes of a BMP before its pixels: the file's header, and a BITMAPV4HEADER.
const BMP_HEADERS: u32 = 14 + 108;

/// A format for one picture. Each keeps transparency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Still {
    /// Compressed without loss.
    Png,
    /// Not compressed.
    Bmp,
}

impl Still {
    /// Without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Bmp => "bmp",
        }
    }

    /// Writes `image`, with an alpha channel if it needs one.
    pub fn write(self, image: &Image, path: &Path) -> Result<()> {
        self.write_as(image, image.pixels().iter().any(|pixel| pixel[3] < 255), path)
    }

    pub(super) fn write_as(self, image: &Image, has_alpha: bool, path: &Path) -> Result<()> {
        write_atomically(path, |file| {
            let written = match self {
                Self::Png => write_png(image, has_alpha, file).map_err(io::Error::from),
                Self::Bmp => write_bmp(image, has_alpha, file),
            };
            written.map_err(|error| Diagnostic::io("write", path, &error))
        })
    }

    /// Whether there is a picture of `size` at `path` that has not been cut short.
    pub(super) fn is_whole(self, path: &Path, size: Size) -> bool {
        let check = || -> io::Result<bool> {
            let (mut file, mut head, mut tail) = (File::open(path)?, [0; 26], [0; 8]);
            file.read_exact(&mut head)?;
            let length = file.seek(SeekFrom::End(-8))? + 8;
            file.read_exact(&mut tail)?;
            let sides = [size.width(), size.height()];
            Ok(match self {
                Self::Png => head[16..24] == *sides.map(u32::to_be_bytes).as_flattened() && tail.starts_with(b"IEND"),
                Self::Bmp => {
                    head[18..26] == *sides.map(u32::to_le_bytes).as_flattened()
                        && head[2..6] == (length as u32).to_le_bytes()
                }
            })
        };
        path.is_file() && check().unwrap_or(false)
    }
}

pub(super) fn png_encoder<W: Write>(file: W, size: Size, has_alpha: bool) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(file, size.width(), size.height());
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(png::Compression::Fast);
    encoder
}

pub(super) fn png_bytes(pixels: &[[u8; 4]], has_alpha: bool) -> Cow<'_, [u8]> {
    if has_alpha {
        return pixels.as_flattened().into();
    }
    pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened().into()
}

fn write_png(image: &Image, has_alpha: bool, file: impl Write) -> std::result::Result<(), png::EncodingError> {
    let mut writer = png_encoder(file, image.size(), has_alpha).write_header()?;
    writer.write_image_data(&png_bytes(image.pixels(), has_alpha))?;
    writer.finish()
}

fn write_bmp(image: &Image, has_alpha: bool, mut file: impl Write) -> io::Result<()> {
    const BIT_FIELDS: u32 = 3;
    /// 72 pixels an inch.
    const PER_METRE: u32 = 2835;
    let (width, height, depth) = (image.size().width(), image.size().height(), 3 + u32::from(has_alpha));
    let stride = (width * depth).next_multiple_of(4);
    let masks = if has_alpha { [0xff_0000, 0xff00, 0xff, 0xff00_0000] } else { [0; 4] };
    let mut header = vec![BMP_HEADERS + stride * height, 0, BMP_HEADERS, BMP_HEADERS - 14, width, height];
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
    let mut bytes = vec![0; stride as usize];
    for row in image.pixels().chunks(width as usize).rev() {
        for (place, &[r, g, b, alpha]) in bytes.chunks_mut(depth as usize).zip(row) {
            place.copy_from_slice(&[b, g, r, alpha][..depth as usize]);
        }
        file.write_all(&bytes)?;
    }
    Ok(())
}
