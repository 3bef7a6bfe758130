//! PNG.

use std::borrow::Cow;
use std::io::{self, BufRead, Seek, SeekFrom, Write};

use crate::{Header, Picture};

/// Writes `picture`, with `comment` as its `Software` unless that is empty.
pub fn write(file: impl Write, picture: Picture<'_>, has_alpha: bool, comment: &str) -> io::Result<()> {
    let header = Header { width: picture.width, height: picture.height, has_alpha };
    let mut writer = encoder(file, header, comment)?.write_header()?;
    writer.write_image_data(&samples(picture.pixels, has_alpha))?;
    Ok(writer.finish()?)
}

pub(crate) fn encoder<W: Write>(file: W, header: Header, comment: &str) -> io::Result<png::Encoder<'static, W>> {
    let mut encoder = png::Encoder::new(file, header.width, header.height);
    encoder.set_color(if header.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(png::Compression::Fast);
    if !comment.is_empty() {
        encoder.add_text_chunk("Software".to_owned(), comment.to_owned())?;
    }
    Ok(encoder)
}

pub(crate) fn samples(pixels: &[[u8; 4]], has_alpha: bool) -> Cow<'_, [u8]> {
    if has_alpha {
        return pixels.as_flattened().into();
    }
    pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened().into()
}

/// None unless `file` is a PNG that has not been cut short.
pub fn header(mut file: impl BufRead + Seek) -> Option<Header> {
    let mut tail = [0; 8];
    file.seek(SeekFrom::End(-8)).and_then(|_| file.read_exact(&mut tail)).and_then(|()| file.rewind()).ok()?;
    let reader = png::Decoder::new(file).read_info().ok()?;
    let info = reader.info();
    let has_alpha = info.color_type.samples().is_multiple_of(2) || info.trns.is_some();
    tail.starts_with(b"IEND").then_some(Header { width: info.width, height: info.height, has_alpha })
}

/// Fills `pixels`, which are as many as the [`header`] says. It takes any colour type and depth, since a frame may have
/// been retouched or recompressed.
pub fn read(file: impl BufRead + Seek, pixels: &mut [[u8; 4]]) -> io::Result<()> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let depth = reader.output_color_type().0.samples();
    let mut bytes = vec![0; pixels.len() * depth];
    reader.next_frame(&mut bytes)?;
    for (pixel, samples) in pixels.iter_mut().zip(bytes.chunks(depth)) {
        let [r, g, b] = if depth < 3 { [samples[0]; 3] } else { [samples[0], samples[1], samples[2]] };
        *pixel = [r, g, b, if depth.is_multiple_of(2) { samples[depth - 1] } else { 255 }];
    }
    Ok(())
}
