//! The light at a tile's pixels, and its way into an image.

use anim_math::Block;
use anim_math::simd::{LANES, Lanes, Vec3Lanes, clamp_unit, max};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::ObjectId;
use crate::color::srgb_bytes;
use crate::tile::{BLOCKS, write_block};

/// Linear light that is already multiplied by its alpha.
#[derive(Clone, Copy)]
pub(crate) struct Rgba<S: Simd> {
    pub(crate) color: Vec3Lanes<S>,
    pub(crate) alpha: Lanes<S>,
}

#[derive(Clone, Debug)]
pub(crate) struct Canvas {
    /// Red, green, blue and alpha.
    blocks: Box<[[Block; 4]; BLOCKS]>,
    /// Where they are asked for.
    pub(crate) objects: Option<Vec<[Option<ObjectId>; LANES]>>,
}

impl Canvas {
    pub(crate) fn new(has_objects: bool) -> Self {
        Self {
            blocks: Box::new([[Block::default(); 4]; BLOCKS]),
            objects: has_objects.then(|| vec![[None; LANES]; BLOCKS]),
        }
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, block: usize) -> Rgba<S> {
        let [red, green, blue, alpha] = &self.blocks[block];
        Rgba { color: Vec3Lanes::load(simd, [red, green, blue]), alpha: alpha.load(simd) }
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, block: usize, pixels: Rgba<S>) {
        let [red, green, blue, alpha] = &mut self.blocks[block];
        pixels.color.store([red, green, blue]);
        alpha.store(pixels.alpha);
    }

    /// Adds another's light. NaN and light below zero add nothing.
    pub(crate) fn add(&mut self, other: &Self) {
        for (sums, parts) in self.blocks.as_flattened_mut().iter_mut().zip(other.blocks.as_flattened()) {
            sums.0.iter_mut().zip(parts.0).for_each(|(sum, part)| *sum += if part > 0.0 { part } else { 0.0 });
        }
    }
}

/// Writes a canvas times `scale` to its tile's `rows`, as sRGB with straight alpha.
#[simd]
pub(crate) fn encode<S: Simd>(simd: S, canvas: &Canvas, scale: f32, rows: &mut [&mut [[u8; 4]]]) {
    for block in 0..BLOCKS {
        let Rgba { color, alpha } = canvas.load(simd, block);
        let (mut color, mut alpha) = (color * scale, alpha * scale);
        if alpha.simd_lt(0.999).any_true() {
            // Light that was added to nothing needs some alpha to carry it.
            alpha = clamp_unit(max(max(color.x, color.y), max(color.z, alpha)));
            color = color * (Lanes::splat(simd, 1.0) / (alpha + 1e-20));
        }
        let alpha = (clamp_unit(alpha) * 255.0 + 0.5).to_int::<i32x16<S>>();
        let words = srgb_bytes(color.x) | srgb_bytes(color.y) << 8 | srgb_bytes(color.z) << 16 | alpha << 24;
        let mut pixels = [[0; 4]; LANES];
        pixels.iter_mut().zip(words.as_array()).for_each(|(pixel, word)| *pixel = word.to_le_bytes());
        write_block(rows, block, &pixels);
    }
}

/// One pixel at a time, by the exact sRGB curve.
#[cfg(test)]
mod plain {
    use anim_math::simd::SimdLevel;
    use anim_math::{Random, Vec3};
    use fearless_simd::dispatch;

    use super::*;
    use crate::Color;
    use crate::tile::{BLOCKS_ACROSS, TILE};

    #[test]
    fn a_tile_is_encoded_as_each_of_its_pixels_would_be() {
        let [width, height] = TILE.map(|side| side as usize);
        let mut random = Random::new(1);
        let wanted: Vec<(Vec3, f32)> =
            (0..width * height).map(|_| (random.in_cube().abs(), random.between(0.1, 1.0))).collect();
        let across = BLOCKS_ACROSS as usize;
        let pixel =
            |block: usize, lane: usize| wanted[(block / across * 4 + lane / 4) * width + block % across * 4 + lane % 4];
        for level in SimdLevel::available() {
            let mut canvas = Canvas::new(false);
            let mut bytes = vec![[0; 4]; wanted.len()];
            dispatch!(level.token(), simd => {
                for block in 0..BLOCKS {
                    let alpha = Lanes::from_fn(simd, |lane| pixel(block, lane).1);
                    let color = Vec3Lanes::from_fn(simd, |lane| pixel(block, lane).0) * alpha;
                    canvas.store(block, Rgba { color, alpha });
                }
                encode(simd, &canvas, 1.0, &mut bytes.chunks_mut(width).collect::<Vec<_>>());
            });
            for (got, &(color, alpha)) in bytes.iter().zip(&wanted) {
                let [r, g, b] = Color(color).to_srgb8();
                let want = [r, g, b, (alpha * 255.0).round() as u8];
                assert!(got.iter().zip(want).all(|(got, want)| got.abs_diff(want) <= 1), "{got:?} {want:?}");
            }
        }
    }
}
