//! Pictures on surfaces.

use std::fmt;
use std::io::Cursor;
use std::sync::LazyLock;

use anim_math::{Vec2, Vec3};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

const LONGEST_SIDE: usize = 16_384;

/// A PNG or JPEG picture.
#[derive(Clone, PartialEq)]
pub struct Texture {
    width: usize,
    /// In sRGB, row by row from the top left.
    texels: Vec<[u8; 3]>,
    file: Vec<u8>,
}

/// Why bytes are not a [`Texture`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum TextureError {
    #[error("it is neither PNG nor JPEG")]
    UnknownFormat,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is past the limit of {LONGEST_SIDE} pixels a side")]
    TooLarge,
}

/// What lies outside a texture's coordinates of 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrapping {
    /// The picture again.
    #[default]
    Repeat,
    /// The picture and its reflection by turns.
    Mirror,
    /// Its edge.
    Clamp,
}

/// The linear light of an sRGB component between 0 and 1.
pub fn linear_from_srgb(component: f32) -> f32 {
    if component <= 0.04045 { component / 12.92 } else { libm::powf((component + 0.055) / 1.055, 2.4) }
}

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0)));

impl Texture {
    /// Decodes a file. Transparency is dropped.
    pub fn decode(file: Vec<u8>) -> Result<Self, TextureError> {
        let (width, texels) = match file[..] {
            [0x89, b'P', b'N', b'G', ..] => decode_png(&file)?,
            [0xff, 0xd8, ..] => decode_jpeg(&file)?,
            _ => return Err(TextureError::UnknownFormat),
        };
        if width == 0 || texels.len() < width {
            Err(damaged("it has no pixels"))
        } else {
            Ok(Self { width, texels, file })
        }
    }

    /// The file that it was decoded from, and that file's media type.
    pub fn file(&self) -> (&[u8], &'static str) {
        (&self.file, if self.file[0] == 0x89 { "image/png" } else { "image/jpeg" })
    }

    /// The linear light at `place`, where (0, 0) is the top left corner and (1, 1) the bottom right.
    pub fn color_at(&self, place: Vec2, wrapping: [Wrapping; 2]) -> Vec3 {
        let sides = [self.width, self.texels.len() / self.width];
        let place = place * Vec2::from(sides.map(|side| side as f32)) - 0.5;
        let (corner, share) = (place.floor(), place - place.floor());
        let [columns, rows] = [0, 1]
            .map(|axis| [0, 1].map(|next| wrapping[axis].apply(i64::from(corner[axis] as i32) + next, sides[axis])));
        let texel = |column: usize, row: usize| {
            Vec3::from(self.texels[row * self.width + column].map(|byte| LINEAR[usize::from(byte)]))
        };
        let [upper, lower] =
            rows.map(|row| texel(columns[0], row) * (1.0 - share.x) + texel(columns[1], row) * share.x);
        upper * (1.0 - share.y) + lower * share.y
    }
}

impl Wrapping {
    fn apply(self, texel: i64, side: usize) -> usize {
        let side = side as i64;
        (match self {
            Self::Repeat => texel.rem_euclid(side),
            Self::Mirror => texel.rem_euclid(2 * side).min((-1 - texel).rem_euclid(2 * side)),
            Self::Clamp => texel.clamp(0, side - 1),
        }) as usize
    }
}

fn damaged(error: impl fmt::Display) -> TextureError {
    TextureError::Damaged(error.to_string())
}

fn decode_png(file: &[u8]) -> Result<(usize, Vec<[u8; 3]>), TextureError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size =
        reader.output_buffer_size().filter(|_| reader.info().width.max(reader.info().height) as usize <= LONGEST_SIDE);
    let mut bytes = vec![0; size.ok_or(TextureError::TooLarge)?];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let rgb = |pixel: &[u8]| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]);
    Ok((frame.width as usize, bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(rgb).collect()))
}

fn decode_jpeg(file: &[u8]) -> Result<(usize, Vec<[u8; 3]>), TextureError> {
    // Its SIMD paths round differently from its scalar one.
    let options = DecoderOptions::new_safe().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(file), options.set_max_width(usize::MAX).set_max_height(usize::MAX));
    decoder.decode_headers().map_err(damaged)?;
    let (width, _) = decoder
        .dimensions()
        .filter(|(width, height)| *width.max(height) <= LONGEST_SIDE)
        .ok_or(TextureError::TooLarge)?;
    Ok((width, decoder.decode().map_err(damaged)?.as_chunks().0.to_vec()))
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Texture({}x{})", self.width, self.texels.len() / self.width)
    }
}
