//! One picture, as PNG or BMP.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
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

    /// What a frame is called in a folder.
    pub(super) fn frame_name(self, number: u32) -> String {
        format!("{number:04}.{}", self.extension())
    }

    /// Whether there is a picture of `size` at `path` that has not been cut short.
    pub(super) fn is_whole(self, path: &Path, size: Size) -> bool {
        self.header(path).is_some_and(|header| header.size == size)
    }

    /// None unless there is a picture at `path` that has not been cut short.
    pub(super) fn header(self, path: &Path) -> Option<Header> {
        let (mut file, mut head, mut tail) = (path.is_file().then(|| File::open(path).ok())??, [0; 30], [0; 8]);
        file.read_exact(&mut head).ok()?;
        let length = file.seek(SeekFrom::End(-8)).ok()? + 8;
        file.read_exact(&mut tail).ok()?;
        let word = |at: usize| [0, 1, 2, 3].map(|byte| head[at + byte]);
        let (is_whole, [width, height], has_alpha) = match self {
            Self::Png => {
                file.rewind().ok()?;
                let reader = png::Decoder::new(BufReader::new(file)).read_info().ok()?;
                let info = reader.info();
                let has_alpha = info.color_type.samples().is_multiple_of(2) || info.trns.is_some();
                (tail.starts_with(b"IEND"), [info.width, info.height], has_alpha)
            }
            Self::Bmp => {
                (word(2) == (length as u32).to_le_bytes(), [18, 22].map(word).map(u32::from_le_bytes), head[28] == 32)
            }
        };
        is_whole.then_some(Header { size: Size::new(width, height).ok()?, has_alpha })
    }

    /// Reads a frame whose header gives `size`.
    pub(super) fn read(self, path: &Path, size: Size) -> Result<Image> {
        let read = |file: File| match self {
            Self::Png => read_png(BufReader::new(file), size),
            Self::Bmp => read_bmp(BufReader::new(file), size),
        };
        File::open(path).and_then(read).map_err(|error| {
            Diagnostic::io("read", path, &error).with_help("delete it, and render again with `--skip-existing`")
        })
    }
}

/// What the start of a picture's file says.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) size: Size,
    pub(super) has_alpha: bool,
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

/// Any colour type and depth, since a frame may have been retouched or recompressed.
fn read_png(file: BufReader<File>, size: Size) -> io::Result<Image> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let depth = reader.output_color_type().0.samples();
    let (mut bytes, mut image) = (vec![0; size.area() * depth], Image::new(size));
    reader.next_frame(&mut bytes)?;
    for (pixel, samples) in image.pixels_mut().iter_mut().zip(bytes.chunks(depth)) {
        let [r, g, b] = if depth < 3 { [samples[0]; 3] } else { [samples[0], samples[1], samples[2]] };
        *pixel = [r, g, b, if depth.is_multiple_of(2) { samples[depth - 1] } else { 255 }];
    }
    Ok(image)
}

/// Only the layout that [`write_bmp`] has: rows from the bottom, of three or four bytes a pixel.
fn read_bmp(mut file: BufReader<File>, size: Size) -> io::Result<Image> {
    let mut head = [0; 30];
    file.read_exact(&mut head)?;
    let (width, depth) = (size.width() as usize, usize::from(head[28] / 8));
    if !(3..=4).contains(&depth) {
        return Err(io::Error::other("a frame must have 24 or 32 bits a pixel"));
    }
    file.seek(SeekFrom::Start(u32::from_le_bytes([head[10], head[11], head[12], head[13]]).into()))?;
    let (mut bytes, mut image) = (vec![0; (width * depth).next_multiple_of(4)], Image::new(size));
    for row in image.pixels_mut().chunks_mut(width).rev() {
        file.read_exact(&mut bytes)?;
        for (pixel, samples) in row.iter_mut().zip(bytes.chunks(depth)) {
            *pixel = [samples[2], samples[1], samples[0], samples.get(3).copied().unwrap_or(255)];
        }
    }
    Ok(image)
}
