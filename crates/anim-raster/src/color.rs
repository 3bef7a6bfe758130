//! Colours in linear light, and their way to and from sRGB.

use std::sync::LazyLock;

use anim_math::Vec3;

/// Red, green and blue in linear light, where 1 is white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub Vec3);

impl Color {
    /// No light.
    pub const BLACK: Self = Self(Vec3::ZERO);
    /// Full light.
    pub const WHITE: Self = Self(Vec3::ONE);

    /// From sRGB components between 0 and 1.
    pub fn from_srgb(components: Vec3) -> Self {
        Self(components.map(anim_mesh::linear_from_srgb))
    }

    /// From sRGB bytes. Drawn unlit, it gives exactly those bytes back.
    pub fn from_srgb8(bytes: [u8; 3]) -> Self {
        Self::from_srgb(Vec3::from(bytes.map(f32::from)) / 255.0)
    }

    /// The nearest sRGB bytes; anything brighter than white is clipped.
    pub fn to_srgb8(self) -> [u8; 3] {
        self.0.to_array().map(|light| ENCODING[(light.clamp(0.0, 1.0) * (LEVELS - 1) as f32 + 0.5) as usize])
    }

    /// The same colour, brighter or darker.
    pub fn scaled(self, factor: f32) -> Self {
        Self(self.0 * factor)
    }
}

/// Fine enough that the darkest sRGB steps are each five entries wide.
pub(crate) const LEVELS: usize = 1 << 14;

/// The sRGB byte for each level of linear light.
pub(crate) static ENCODING: LazyLock<[u8; LEVELS]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let linear = level as f32 / (LEVELS - 1) as f32;
        let encoded =
            if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
        (encoded * 255.0 + 0.5) as u8
    })
});
