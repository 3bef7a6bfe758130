//! PNG and JPEG files.

use std::fmt;
use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{LONGEST_SIDE, Level, TextureError};

pub(super) fn decode(file: &[u8]) -> Result<Level, TextureError> {
    let (width, texels) = match file {
        [0x89, b'P', b'N', b'G', ..] => decode_png(file)?,
        [0xff, 0xd8, ..] => decode_jpeg(file)?,
        _ => return Err(TextureError::UnknownFormat),
    };
    if width == 0 || texels.len() < width {
        return Err(damaged("it has no pixels"));
    }
    Ok(Level { sides: [width, texels.len() / width], texels })
}

fn damaged(error: impl fmt::Display) -> TextureError {
    TextureError::Damaged(error.to_string())
}

fn decode_png(file: &[u8]) -> Result<(usize, Vec<[u8; 4]>), TextureError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    let size =
        reader.output_buffer_size().filter(|_| reader.info().width.max(reader.info().height) as usize <= LONGEST_SIDE);
    let mut bytes = vec![0; size.ok_or(TextureError::TooLarge)?];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let rgba = |pixel: &[u8]| match *pixel {
        [r, g, b, alpha] => [r, g, b, alpha],
        [r, g, b] => [r, g, b, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    };
    Ok((
        frame.width as usize,
        bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(rgba).collect(),
    ))
}

fn decode_jpeg(file: &[u8]) -> Result<(usize, Vec<[u8; 4]>), TextureError> {
    // The decoder would fill in what is missing with grey.
    if !has_end(file) {
        return Err(damaged("it is cut short"));
    }
    // Its SIMD paths round differently from its scalar one.
    let options = DecoderOptions::new_safe().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(file), options.set_max_width(usize::MAX).set_max_height(usize::MAX));
    decoder.decode_headers().map_err(damaged)?;
    let (width, _) = decoder
        .dimensions()
        .filter(|(width, height)| *width.max(height) <= LONGEST_SIDE)
        .ok_or(TextureError::TooLarge)?;
    Ok((width, decoder.decode().map_err(damaged)?.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect()))
}

/// Whether a JPEG's end marker follows its first scan. A thumbnail's is inside a segment, and so is passed over.
fn has_end(file: &[u8]) -> bool {
    let mut rest = &file[2..];
    while let [0xff, ..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}
