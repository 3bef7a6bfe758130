//! Colours in linear light, and their way to and from sRGB.

use anim_math::Vec3;
use anim_math::simd::{Lanes, clamp_unit};
use fearless_simd::{i32x16, prelude::*};

/// Red, green and blue in linear light, where 1 is white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub Vec3);

impl Color {
    /// No light.
    pub const BLACK: Self = Self(Vec3::ZERO);
    /// Full light.
    pub const WHITE: Self = Self(Vec3::ONE);

    /// A colour from sRGB components between 0 and 1.
    pub fn from_srgb(components: Vec3) -> Self {
        Self(components.map(anim_mesh::linear_from_srgb))
    }

    /// A colour from sRGB bytes. Drawn unlit, it gives exactly those bytes back.
    pub fn from_srgb8(bytes: [u8; 3]) -> Self {
        Self::from_srgb(Vec3::from(bytes.map(f32::from)) / 255.0)
    }

    /// The nearest sRGB bytes; anything brighter than white is clipped.
    pub fn to_srgb8(self) -> [u8; 3] {
        let encode =
            |light: f32| if light <= TOE { light * TOE_SLOPE } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 };
        self.0.to_array().map(|light| (encode(light) * 255.0 + 0.5) as u8)
    }

    /// The same colour, brighter or darker.
    pub fn scaled(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

/// sRGB is a straight line up to this much light.
const TOE: f32 = 0.003_130_8;
const TOE_SLOPE: f32 = 12.92;

/// sRGB bytes above the toe, as a polynomial in the square root of the light, highest power first. It is the minimax
/// fit, and is off by at most 0.04.
const BYTES: [f32; 7] = [-241.674, 871.834, -1275.907, 994.172, -484.39, 401.698, -10.769];

/// The sRGB byte for each lane of `light`. NaN is black.
#[inline(always)]
pub(crate) fn srgb_bytes<S: Simd>(light: Lanes<S>) -> i32x16<S> {
    let light = clamp_unit(light);
    let [a, b, c, d, e, f, g] = BYTES;
    let root = light.sqrt();
    let curve = (((light * a + c) * light + e) * light + g) + ((light * b + d) * light + f) * root;
    (light.simd_le(TOE).select(light * (255.0 * TOE_SLOPE), curve) + 0.5).to_int()
}
