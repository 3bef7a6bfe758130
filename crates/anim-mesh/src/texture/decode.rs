//! PNG, JPEG, WebP, BMP and TGA files.

use std::borrow::Cow;
use std::fmt;
use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::tga::TgaDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{LONGEST_SIDE, Level, Texture, TextureError};

/// The kinds of file that a texture is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Png,
    /// A JPEG, with the turn that its EXIF data asks for.
    Jpeg(Orientation),
    WebP,
    Bmp,
    Tga,
}

impl Format {
    /// That of a file whose header is sound.
    pub(super) fn of(file: &[u8]) -> Result<Self, TextureError> {
        let (format, sides) = match file {
            [0x89, b'P', b'N', b'G', ..] => (Self::Png, png_reader(file)?.info().size()),
            [0xff, 0xd8, ..] => {
                let decoder = jpeg_decoder(file)?;
                let turn = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
                let (width, height) = decoder.dimensions().unwrap_or_default();
                (Self::Jpeg(turn.unwrap_or(Orientation::NoTransforms)), (width as u32, height as u32))
            }
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
                (Self::WebP, WebPDecoder::new(Cursor::new(file)).map_err(damaged)?.dimensions())
            }
            [b'B', b'M', ..] => (Self::Bmp, BmpDecoder::new(Cursor::new(file)).map_err(damaged)?.dimensions()),
            // TGA has no signature. These are its kinds of colour map, and its kinds of image.
            [_, 0 | 1, 1..=3 | 9..=11, ..] => (Self::Tga, TgaDecoder::new(file).map_err(damaged)?.dimensions()),
            _ => return Err(TextureError::UnknownFormat),
        };
        match sides {
            (0, _) | (_, 0) => Err(damaged("it has no pixels")),
            (width, height) if width.max(height) as usize > LONGEST_SIDE => Err(TextureError::TooLarge),
            _ => Ok(format),
        }
    }

    pub(super) fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg(_) => "image/jpeg",
            Self::WebP => "image/webp",
            Self::Bmp => "image/bmp",
            Self::Tga => "image/x-tga",
        }
    }

    /// `file` if every program shows that alike, and otherwise its `pixels` as PNG; and the media type.
    pub(super) fn portable<'a>(
        self,
        file: &'a [u8],
        pixels: impl FnOnce() -> &'a Level,
    ) -> (Cow<'a, [u8]>, &'static str) {
        if matches!(self, Self::Png | Self::Jpeg(Orientation::NoTransforms)) {
            return (file.into(), self.media_type());
        }
        (encode_png(pixels()).into(), Self::Png.media_type())
    }

    pub(super) fn decode(self, file: &[u8]) -> Result<Level, TextureError> {
        let image = match self {
            Self::Png => decode_png(file)?,
            Self::Jpeg(turn) => {
                let mut image = DynamicImage::from(decode_jpeg(file)?);
                image.apply_orientation(turn);
                image.into_rgba8()
            }
            Self::WebP => {
                WebPDecoder::new(Cursor::new(file)).and_then(DynamicImage::from_decoder).map_err(damaged)?.into()
            }
            Self::Bmp => {
                BmpDecoder::new(Cursor::new(file)).and_then(DynamicImage::from_decoder).map_err(damaged)?.into()
            }
            Self::Tga => TgaDecoder::new(file).and_then(DynamicImage::from_decoder).map_err(damaged)?.into(),
        };
        let sides = [image.width(), image.height()].map(|side| side as usize);
        Ok(Level { sides, texels: image.as_chunks().0.to_vec() })
    }
}

fn encode_png(Level { sides, texels }: &Level) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, sides[0] as u32, sides[1] as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(texels.as_flattened()));
    written.expect("a level has texels, as many as its sides say");
    file
}

impl Texture {
    /// A PNG of `texels`, row by row. There must be as many as the `sides` say, and at least one.
    pub(crate) fn of_texels(sides: [usize; 2], texels: Vec<[u8; 4]>) -> Self {
        let level = Level { sides, texels };
        let texture = Self::open(encode_png(&level)).expect("it is a PNG");
        Self { whole: level.into(), ..texture }
    }
}

fn damaged(error: impl fmt::Display) -> TextureError {
    TextureError::Damaged(error.to_string())
}

fn image_of((width, height): (u32, u32), texels: impl Iterator<Item = [u8; 4]>) -> Result<RgbaImage, TextureError> {
    RgbaImage::from_raw(width, height, texels.collect::<Vec<_>>().into_flattened()).ok_or(damaged("it is cut short"))
}

fn png_reader(file: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>, TextureError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.read_info().map_err(damaged)
}

fn decode_png(file: &[u8]) -> Result<RgbaImage, TextureError> {
    let mut reader = png_reader(file)?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or(TextureError::TooLarge)?];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let rgba = |pixel: &[u8]| match *pixel {
        [r, g, b, alpha] => [r, g, b, alpha],
        [r, g, b] => [r, g, b, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    };
    let pixels = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
    image_of((frame.width, frame.height), pixels.map(rgba))
}

/// One that has read the headers.
fn jpeg_decoder(file: &[u8]) -> Result<JpegDecoder<Cursor<&[u8]>>, TextureError> {
    // The decoder would fill in what is missing with grey.
    if !has_end(file) {
        return Err(damaged("it is cut short"));
    }
    // Its SIMD paths round differently from its scalar one.
    let options = DecoderOptions::new_safe().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(file), options.set_max_width(usize::MAX).set_max_height(usize::MAX));
    decoder.decode_headers().map_err(damaged)?;
    Ok(decoder)
}

fn decode_jpeg(file: &[u8]) -> Result<RgbaImage, TextureError> {
    let mut decoder = jpeg_decoder(file)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let bytes = decoder.decode().map_err(damaged)?;
    image_of((width as u32, height as u32), bytes.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]))
}

/// Whether a JPEG's end marker follows its first scan. A thumbnail's is inside a segment, and so is passed over.
fn has_end(file: &[u8]) -> bool {
    let mut rest = &file[2..];
    while let [0xff, ..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}
