//! How a shape, a figure or a particle answers to light.

use anim_raster::{self as raster, Color};

use crate::property::{Keyed, Values, color, declare, flag, number, optional, required};

declare! {
    struct SurfaceMaterial {
        /// Whether its pixels are exactly its colour and its emission, whatever the light.
        unlit: bool = flag(false),
        /// The strength of its highlights: the share of light that it mirrors head on.
        specular: Keyed<f32> = number(0.04).within(0.0, 1.0),
        /// The width of its highlights, from polished to matt. By default what its file says, or 0.55.
        roughness: Option<Keyed<f32>> = optional(required().within(0.0, 1.0)),
        /// Light that it gives off. This lights nothing else.
        emission: Keyed<Color> = color(0x000000),
        /// Whether it casts shadows.
        shadows: bool = flag(true),
    }
}

impl SurfaceMaterial {
    /// The material at one time.
    pub fn at(&self, values: &Values<'_>) -> raster::SurfaceMaterial {
        let mut material = raster::SurfaceMaterial::default();
        (material.is_unlit, material.casts_shadows) = (self.unlit, self.shadows);
        (material.specular, material.emission) = (values.get(self.specular), values.get(self.emission));
        material.roughness = self.roughness.map(|roughness| values.get(roughness));
        material
    }
}
