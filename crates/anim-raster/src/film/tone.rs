//! From light to bytes.

use anim_math::simd::{LANES, Lanes, Vec3Lanes, clamp_unit, max};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::ToneMap;
use crate::canvas::{Canvas, Pixels};
use crate::color::srgb_bytes;
use crate::lanes::{at_least, at_most, grey, inverse, mix, peak, rest};
use crate::tile::{BLOCKS, write_block};

/// Colours are kept up to this much light.
const SHOULDER: f32 = 0.8;

/// How quickly what is compressed fades to white.
const DESATURATION: f32 = 0.15;

/// The shoulder of Khronos's PBR Neutral curve (Lalish 2024). Its toe is left out, so that darker colours stay as given.
#[inline(always)]
fn neutral<S: Simd>(color: Vec3Lanes<S>) -> Vec3Lanes<S> {
    let room = 1.0 - SHOULDER;
    let before = at_most(at_least(peak(color), SHOULDER), 1e9);
    let after = rest(inverse(before + (room - SHOULDER)) * (room * room));
    mix(color * (after / before), grey(after), rest(inverse((before - after) * DESATURATION + 1.0)))
}

/// Pixels as sRGB with straight alpha.
#[inline(always)]
pub(super) fn encode<S: Simd>(
    Pixels { mut color, mut alpha, exact }: Pixels<S>,
    tone_map: ToneMap,
) -> [[u8; 4]; LANES] {
    let is_mapped = peak(color).simd_gt(SHOULDER) & exact.simd_lt(0.999);
    if tone_map == ToneMap::Neutral && is_mapped.any_true() {
        color = Vec3Lanes::select(is_mapped, mix(neutral(color), color, clamp_unit(exact)), color);
    }
    let is_faint = alpha.simd_lt(0.999);
    if is_faint.any_true() {
        // Light that was added to nothing needs some alpha to carry it.
        alpha = is_faint.select(clamp_unit(max(peak(color), alpha)), Lanes::splat(alpha.simd, 1.0));
        color = color * inverse(alpha + 1e-20);
    }
    let alpha = (clamp_unit(alpha) * 255.0 + 0.5).to_int::<i32x16<S>>();
    let words = srgb_bytes(color.x) | srgb_bytes(color.y) << 8 | srgb_bytes(color.z) << 16 | alpha << 24;
    let mut pixels = [[0; 4]; LANES];
    pixels.iter_mut().zip(words.as_array()).for_each(|(pixel, word)| *pixel = word.to_le_bytes());
    pixels
}

/// Writes a canvas straight to its tile's `rows`.
#[simd]
pub(crate) fn encode_tile<S: Simd>(simd: S, canvas: &Canvas, tone_map: ToneMap, rows: &mut [&mut [[u8; 4]]]) {
    for block in 0..BLOCKS {
        write_block(rows, block, &encode(canvas.load(simd, block), tone_map));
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
                    canvas.store(block, Pixels { color, alpha, exact: alpha });
                }
                encode_tile(simd, &canvas, ToneMap::None, &mut bytes.chunks_mut(width).collect::<Vec<_>>());
            });
            for (got, &(color, alpha)) in bytes.iter().zip(&wanted) {
                let [r, g, b] = Color(color).to_srgb8();
                let want = [r, g, b, (alpha * 255.0).round() as u8];
                assert!(got.iter().zip(want).all(|(got, want)| got.abs_diff(want) <= 1), "{got:?} {want:?}");
            }
        }
    }
}
