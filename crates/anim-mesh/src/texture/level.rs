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

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_srgb(byte as f32 / 255.0)));

#[derive(Clone)]
pub(super) struct Level {
    pub(super) sides: [usize; 2],
    /// The texels in sRGB with straight alpha, row by row from the top left.
    pub(super) texels: Vec<[u8; 4]>,
}

impl Level {
    #[inline]
    pub(super) fn bilinear<const PREMULTIPLIED: bool>(&self, place: Vec2, wrapping: [Wrapping; 2]) -> [f32; 4] {
        let (columns, across) = wrapping[0].neighbours(place.x, self.sides[0]);
        let (rows, down) = wrapping[1].neighbours(place.y, self.sides[1]);
        let linear = &*LINEAR;
        let mut sum = [0.0; 4];
        for (row, height) in rows.into_iter().zip([1.0 - down, down]) {
            for (column, width) in columns.into_iter().zip([1.0 - across, across]) {
                let [r, g, b, alpha] = self.texels[row * self.sides[0] + column].map(usize::from);
                let weight = width * height * if PREMULTIPLIED { alpha as f32 / 255.0 } else { 1.0 };
                sum.iter_mut()
                    .zip([linear[r], linear[g], linear[b], 1.0])
                    .for_each(|(sum, part)| *sum += part * weight);
            }
        }
        sum
    }

    /// Averaged in linear light. What is transparent lends next to no colour. None if it is one texel already.
    pub(super) fn halved(&self) -> Option<Self> {
        let sides = self.sides.map(|side| side.div_ceil(2));
        let linear = &*LINEAR;
        let sources = |axis: usize, index: usize| {
            index * self.sides[axis] / sides[axis]..((index + 1) * self.sides[axis]).div_ceil(sides[axis])
        };
        let midpoints: Vec<f32> = linear.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let texel = |index: usize| {
            let mut light = [0.0; 3];
            let mut alpha = 0.0;
            let mut count = 0.0;
            for row in sources(1, index / sides[0]) {
                for texel in &self.texels[row * self.sides[0]..][sources(0, index % sides[0])] {
                    let weight = f32::from(texel[3]) + 0.01;
                    light.iter_mut().zip(texel).for_each(|(light, &byte)| *light += linear[usize::from(byte)] * weight);
                    alpha += weight;
                    count += 1.0;
                }
            }
            let [r, g, b] = light.map(|light| midpoints.partition_point(|&point| point < light / alpha) as u8);
            [r, g, b, (alpha / count + 0.5) as u8]
        };
        (sides != self.sides).then(|| Self { sides, texels: (0..sides[0] * sides[1]).map(texel).collect() })
    }
}

impl Wrapping {
    /// The texels on each side of a coordinate, and the second one's share.
    #[inline]
    fn neighbours(self, coordinate: f32, side: usize) -> ([usize; 2], f32) {
        let place = coordinate * side as f32 - 0.5;
        let first = i64::from(place as i32) - i64::from(place < 0.0);
        ([self.apply(first, side as i64), self.apply(first + 1, side as i64)], (place - first as f32).clamp(0.0, 1.0))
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
