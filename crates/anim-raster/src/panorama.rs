//! Pictures of all that is around a point, to light a scene by.

use std::f32::consts::{PI, TAU};
use std::fmt;
use std::io::Cursor;

use anim_math::{Vec2, Vec3};
use anim_mesh::{Footprint, Texture, Wrapping};
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder};
use rayon::prelude::*;

const MOST_TEXELS: u64 = 16_384 * 8192;

/// Brighter light is clipped, so that sums of it stay finite.
const BRIGHTEST: f32 = 1e7;

/// The rows of each blurred copy, and the roughness that it is for. The last is for matt surfaces.
const BLURS: [(usize, f32); 5] = [(64, 0.2), (32, 0.4), (32, 0.6), (16, 0.8), (16, 1.0)];

/// A part of the picture is drawn as a sun where it is this many times as bright as the mean, and gives this share of
/// all the light from within this cosine of its brightest texel.
const SUN_CONTRAST: f32 = 12.0;
const SUN_SHARE: f32 = 0.06;
const SUN_COSINE: f32 = 0.95;
const MOST_SUNS: usize = 3;

/// An equirectangular picture in linear light. Its middle is towards -Z, and its top towards +Y.
pub struct Panorama {
    whole: Grid,
    /// Its small bright parts, which rays would find only by luck.
    pub(crate) suns: Vec<Sun>,
    /// The rest of it, as each of [`BLURS`] mirrors it.
    blurred: Vec<Grid>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sun {
    pub(crate) towards: Vec3,
    /// As that of a [`Light`](crate::Light).
    pub(crate) color: Vec3,
    /// Radians across.
    pub(crate) width: f32,
}

/// Why bytes are not a [`Panorama`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum PanoramaError {
    #[error("it is not a Radiance HDR, PNG, JPEG, BMP or TGA picture")]
    UnknownFormat,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is past the limit of {MOST_TEXELS} pixels")]
    TooLarge,
}

#[derive(Clone)]
struct Grid {
    width: usize,
    texels: Vec<Vec3>,
}

impl Panorama {
    /// Decodes a Radiance `.hdr` file, or any that a [`Texture`] is read from.
    pub fn decode(file: Vec<u8>) -> Result<Self, PanoramaError> {
        let grid = if file.starts_with(b"#?") { Grid::of_hdr(&file) } else { Grid::of_texture(file) }?;
        Ok(Self::of(grid))
    }

    /// One of `rows` rows and twice as many columns, with the `light` from each direction.
    pub fn from_fn(rows: u16, light: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        Self::of(Grid::from_fn(usize::from(rows.max(1)), light))
    }

    fn of(mut whole: Grid) -> Self {
        whole.texels.iter_mut().for_each(|texel| *texel = texel.max(Vec3::ZERO).min(Vec3::splat(BRIGHTEST)));
        let mut rest = whole.resized(128);
        let ceiling = SUN_CONTRAST * rest.power().max_element() / (2.0 * TAU);
        let least = SUN_SHARE * rest.power().max_element();
        let suns = std::iter::from_fn(|| rest.take_sun(ceiling, least)).take(MOST_SUNS).collect();
        let coarse = rest.resized(32);
        let blurred =
            BLURS.map(|(rows, roughness)| if rows > 32 { rest.resized(rows) } else { coarse.blurred(rows, roughness) });
        Self { whole, suns, blurred: blurred.into() }
    }

    /// The light from a `place` in turns across and down.
    #[inline]
    pub(crate) fn sharp(&self, place: Vec2) -> Vec3 {
        self.whole.at(place)
    }

    /// The same without its suns, as a surface of some `roughness` mirrors it.
    #[inline]
    pub(crate) fn blurred(&self, place: Vec2, roughness: f32) -> Vec3 {
        let level = (roughness * BLURS.len() as f32 - 1.0).clamp(0.0, (BLURS.len() - 1) as f32);
        let light = self.blurred[level as usize].at(place);
        let next = self.blurred.get(level as usize + 1).filter(|_| level.fract() > 0.0);
        next.map_or(light, |next| light + (next.at(place) - light) * level.fract())
    }
}

impl Grid {
    fn of_hdr(file: &[u8]) -> Result<Self, PanoramaError> {
        let damaged = |error: image::ImageError| match error {
            image::ImageError::IoError(_) => PanoramaError::Damaged("it ends early".to_owned()),
            error => PanoramaError::Damaged(error.to_string()),
        };
        let decoder = HdrDecoder::new_nonstrict(Cursor::new(file)).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        match u64::from(width) * u64::from(height) {
            0 => return Err(PanoramaError::Damaged("it has no pixels".to_owned())),
            1..=MOST_TEXELS => {}
            _ => return Err(PanoramaError::TooLarge),
        }
        let image = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgb32f();
        Ok(Self { width: width as usize, texels: bytemuck::cast_slice(image.as_raw()).to_vec() })
    }

    fn of_texture(file: Vec<u8>) -> Result<Self, PanoramaError> {
        let texture = Texture::decode(file).map_err(|error| match error {
            anim_mesh::TextureError::Damaged(fault) => PanoramaError::Damaged(fault),
            anim_mesh::TextureError::TooLarge => PanoramaError::TooLarge,
            _ => PanoramaError::UnknownFormat,
        })?;
        let [width, height] = texture.size().to_array().map(|side| side as usize);
        let texel = |index: usize| {
            let place = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / texture.size();
            texture.color_at(Footprint::point(place), [Wrapping::Clamp; 2])
        };
        Ok(Self { width, texels: (0..width * height).into_par_iter().map(texel).collect() })
    }

    fn from_fn(rows: usize, light: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let texel = |index: usize| light(direction(index, 2 * rows, rows).0);
        Self { width: 2 * rows, texels: (0..2 * rows * rows).into_par_iter().map(texel).collect() }
    }

    fn height(&self) -> usize {
        self.texels.len() / self.width
    }

    /// Each texel's direction, its solid angle, and its light.
    fn patches(&self) -> impl Iterator<Item = (Vec3, f32, Vec3)> {
        self.texels.iter().enumerate().map(|(index, &light)| {
            let (towards, angle) = direction(index, self.width, self.height());
            (towards, angle, light)
        })
    }

    fn power(&self) -> Vec3 {
        self.patches().map(|(_, angle, light)| light * angle).sum()
    }

    #[inline]
    fn at(&self, place: Vec2) -> Vec3 {
        let height = self.height();
        let x = (place.x + 1.0) * self.width as f32 - 0.5;
        let y = (place.y * height as f32 - 0.5).max(0.0);
        let columns = [x as usize % self.width, (x as usize + 1) % self.width];
        let [upper, lower] = [y as usize, y as usize + 1].map(|row| {
            let [left, right] = columns.map(|column| self.texels[row.min(height - 1) * self.width + column]);
            left + (right - left) * (x - x as usize as f32)
        });
        upper + (lower - upper) * (y - y as usize as f32)
    }

    /// A copy of `rows` rows, each of whose texels is the mean of what it covers.
    fn resized(&self, rows: usize) -> Self {
        let overlaps = |index: usize, count: usize, own: usize| {
            let [start, end] = [index, index + 1].map(|edge| edge * own);
            let share =
                move |texel: usize| (end.min((texel + 1) * count) - start.max(texel * count)) as f32 / own as f32;
            (start / count..end.div_ceil(count)).map(move |texel| (texel, share(texel)))
        };
        let texel = |index: usize| {
            let row = |(row, height): (usize, f32)| {
                let columns = overlaps(index % (2 * rows), 2 * rows, self.width);
                columns.map(|(column, width)| self.texels[row * self.width + column] * width).sum::<Vec3>() * height
            };
            overlaps(index / (2 * rows), rows, self.height()).map(row).sum()
        };
        Self { width: 2 * rows, texels: (0..2 * rows * rows).into_par_iter().map(texel).collect() }
    }

    /// Convolved with GGX's lobe as it is seen head on (Karis 2013), which at a roughness of 1 is the cosine.
    fn blurred(&self, rows: usize, roughness: f32) -> Self {
        let patches: Vec<_> = self.patches().collect();
        let spread = (roughness * roughness) * (roughness * roughness);
        Self::from_fn(rows, |axis| {
            let mut sum = Vec3::ZERO;
            let mut total = 0.0;
            for &(towards, angle, light) in &patches {
                let cosine = axis.dot(towards).max(0.0);
                let lobe = 0.5 * (1.0 + cosine) * (spread - 1.0) + 1.0;
                let weight = cosine * angle / (lobe * lobe);
                sum += light * weight;
                total += weight;
            }
            sum / total
        })
    }

    /// Takes out what is above `ceiling` near its brightest texel, if that has at least the `least` power.
    fn take_sun(&mut self, ceiling: f32, least: f32) -> Option<Sun> {
        let (axis, ..) = self.patches().max_by(|a, b| a.2.max_element().total_cmp(&b.2.max_element()))?;
        let mut rest = self.texels.clone();
        let mut power = Vec3::ZERO;
        let mut moment = Vec3::ZERO;
        let mut total = 0.0;
        for ((towards, angle, light), kept) in self.patches().zip(&mut rest) {
            if towards.dot(axis) > SUN_COSINE && light.max_element() > ceiling {
                *kept = light * (ceiling / light.max_element());
                let excess = (light - *kept) * angle;
                power += excess;
                moment += towards * excess.max_element();
                total += excess.max_element();
            }
        }
        if power.max_element() <= least {
            return None;
        }
        self.texels = rest;
        // The mean cosine over a disc of angular radius r is 1 - r² / 4.
        let width = 4.0 * (1.0 - moment.length() / total).max(0.0).sqrt();
        Some(Sun { towards: moment.normalize_or(axis), color: power / PI, width })
    }
}

/// The direction of a texel of a picture, and its solid angle.
fn direction(index: usize, width: usize, height: usize) -> (Vec3, f32) {
    let (east, north) = libm::sincosf((((index % width) as f32 + 0.5) / width as f32 - 0.5) * TAU);
    let (level, up) = libm::sincosf(((index / width) as f32 + 0.5) / height as f32 * PI);
    (Vec3::new(east * level, up, -north * level), level * PI * TAU / (width * height) as f32)
}

impl fmt::Debug for Panorama {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Panorama({}x{})", self.whole.width, self.whole.height())
    }
}
