//! A picture at one size.

use std::sync::LazyLock;

use anim_math::Vec2;

use super::Wrapping;

/// The linear light of an sRGB component between 0 and 1.
pub fn linear_from_srgb(component: f32) -> f32 {
    if component <= 0.04045 { component / 12.92 } else { libm::powf((component + 0.055) / 1.055, 2.4) }
}

/// The inverse of [`linear_from_srgb`], clamped to its range.
pub(crate) fn srgb_from_linear(light: f32) -> f32 {
    let light = light.clamp(0.0, 1.0);
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}

/// What a picture's bytes stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Colours in sRGB.
    Srgb,
    /// The same, to be multiplied by their alpha.
    Premultiplied,
    /// Numbers from 0 to 1, such as roughness.
    Linear,
}

impl Encoding {
    /// The value of each byte.
    #[inline]
    fn values(self) -> &'static [f32; 256] {
        static VALUES: LazyLock<[[f32; 256]; 2]> = LazyLock::new(|| {
            let shares = std::array::from_fn(|byte| byte as f32 / 255.0);
            [shares.map(linear_from_srgb), shares]
        });
        &VALUES[usize::from(self == Self::Linear)]
    }
}

#[derive(Clone)]
pub(super) struct Level {
    pub(super) sides: [usize; 2],
    /// The texels with straight alpha, row by row from the top left.
    pub(super) texels: Vec<[u8; 4]>,
}

impl Level {
    /// A `sharpness` above 1 narrows the blend between texels to that fraction of one.
    #[inline]
    pub(super) fn bilinear(
        &self,
        place: Vec2,
        wrapping: [Wrapping; 2],
        encoding: Encoding,
        sharpness: f32,
    ) -> [f32; 4] {
        let (columns, across) = wrapping[0].neighbours(place.x, self.sides[0]);
        let (rows, down) = wrapping[1].neighbours(place.y, self.sides[1]);
        let sharpened = |share: f32| ((share - 0.5) * sharpness + 0.5).clamp(0.0, 1.0);
        let [across, down] = if sharpness > 1.0 { [sharpened(across), sharpened(down)] } else { [across, down] };
        let values = encoding.values();
        let alphas = Encoding::Linear.values();
        let value = |row: usize, column: usize| {
            let [r, g, b, alpha] = self.texels[row * self.sides[0] + column].map(usize::from);
            let weight = if encoding == Encoding::Premultiplied { alphas[alpha] } else { 1.0 };
            [values[r] * weight, values[g] * weight, values[b] * weight, alphas[alpha]]
        };
        let mix = |from: [f32; 4], to: [f32; 4], share: f32| {
            std::array::from_fn(|part| from[part] + (to[part] - from[part]) * share)
        };
        let along = |row: usize| mix(value(row, columns[0]), value(row, columns[1]), across);
        mix(along(rows[0]), along(rows[1]), down)
    }

    /// Colours are averaged in linear light, and what is transparent lends next to none. None if it is one texel already.
    pub(super) fn halved(&self, encoding: Encoding) -> Option<Self> {
        let sides = self.sides.map(|side| side.div_ceil(2));
        let values = encoding.values();
        let sources = |axis: usize, index: usize| {
            index * self.sides[axis] / sides[axis]..((index + 1) * self.sides[axis]).div_ceil(sides[axis])
        };
        let midpoints: Vec<f32> = values.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let texel = |index: usize| {
            let mut sums = [0.0; 3];
            let mut total = 0.0;
            let mut alpha = 0.0;
            let mut count = 0.0;
            for row in sources(1, index / sides[0]) {
                for texel in &self.texels[row * self.sides[0]..][sources(0, index % sides[0])] {
                    let weight = if encoding == Encoding::Linear { 1.0 } else { f32::from(texel[3]) + 0.01 };
                    sums.iter_mut().zip(texel).for_each(|(sum, &byte)| *sum += values[usize::from(byte)] * weight);
                    total += weight;
                    alpha += f32::from(texel[3]);
                    count += 1.0;
                }
            }
            let [r, g, b] = sums.map(|sum| midpoints.partition_point(|&point| point < sum / total) as u8);
            [r, g, b, (alpha / count + 0.5) as u8]
        };
        (sides != self.sides).then(|| Self { sides, texels: (0..sides[0] * sides[1]).map(texel).collect() })
    }
}

impl Wrapping {
    /// The texels on each side of a coordinate, and the second one's share.
    #[inline(always)]
    fn neighbours(self, coordinate: f32, side: usize) -> ([usize; 2], f32) {
        let place = coordinate * side as i32 as f32 - 0.5;
        if (0.0..(side as i32 - 1) as f32).contains(&place) {
            let first = place as i32;
            return ([first as usize, first as usize + 1], place - first as f32);
        }
        self.wrapped_neighbours(place, side as i64)
    }

    /// The same for a `place` in texels that may be outside.
    fn wrapped_neighbours(self, place: f32, side: i64) -> ([usize; 2], f32) {
        let first = i64::from(place as i32) - i64::from(place < 0.0);
        ([self.apply(first, side), self.apply(first + 1, side)], (place - first as f32).clamp(0.0, 1.0))
    }

    #[inline]
    fn apply(self, texel: i64, side: i64) -> usize {
        (match self {
            _ if (0..side).contains(&texel) => texel,
            Self::Repeat => texel.rem_euclid(side),
            Self::Mirror => texel.rem_euclid(2 * side).min((-1 - texel).rem_euclid(2 * side)),
            Self::Clamp => texel.clamp(0, side - 1),
        }) as usize
    }
}
