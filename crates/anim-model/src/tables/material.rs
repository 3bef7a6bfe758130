//! How a shape, a figure or a particle answers to light.

use anim_raster::{self as raster, Attenuation, Color};

use crate::property::{Keyed, Values, color, declare, flag, number, optional, required};

declare! {
    struct SurfaceMaterial {
        /// Whether its pixels are exactly its colour and its emission, whatever the light.
        unlit: bool = flag(false),
        /// The strength of its gloss: the share of light that it mirrors head on, at an `ior` of 1.5.
        specular: Keyed<f32> = number(0.04).within(0.0, 1.0),
        /// The blur of what it mirrors and lets through, from polished to matt. By default what its file says, or 0.55; or 0 if light passes through it.
        roughness: Option<Keyed<f32>> = optional(required().within(0.0, 1.0)),
        /// At 1 it is a metal, which mirrors in its own colour. By default what its file says, or 0.
        metallic: Option<Keyed<f32>> = optional(required().within(0.0, 1.0)),
        /// From unseen to solid.
        opacity: Keyed<f32> = number(1.0).within(0.0, 1.0),
        /// At 1 it is [glass](pictures.md#glass), tinted by its colour. By default what its file says, or 0; or 1 for a liquid.
        transmission: Option<Keyed<f32>> = optional(required().within(0.0, 1.0)),
        /// The index of refraction. By default what its file says, or 1.5; or 1.33 for a liquid.
        ior: Option<Keyed<f32>> = optional(required().within(0.1, 10.0)),
        /// What is left of white light after `attenuation_distance` inside it.
        attenuation_color: Option<Keyed<Color>> = optional(color(0xffffff)),
        /// By default 1 m, or for a liquid 20 times its `spacing`.
        attenuation_distance: Option<Keyed<f32>> = optional(required().positive()),
        /// Light that it gives off. This lights nothing else.
        emission: Keyed<Color> = color(0x000000),
        /// Multiplies `emission`, by default by 1. Above that, it blooms.
        emission_strength: Option<Keyed<f32>> = optional(required().at_least(0.0)),
        /// Whether it casts shadows, and hides the sky.
        shadows: bool = flag(true),
    }
}

impl SurfaceMaterial {
    /// The material at one time.
    pub fn at(&self, values: &Values<'_>) -> raster::SurfaceMaterial {
        let given = |number: Option<Keyed<f32>>| number.map(|number| values.get(number));
        let distance = given(self.attenuation_distance).unwrap_or(1.0);
        let mut material = raster::SurfaceMaterial::default();
        material.is_unlit = self.unlit;
        material.specular = values.get(self.specular);
        material.roughness = given(self.roughness);
        material.metallic = given(self.metallic);
        material.opacity = values.get(self.opacity);
        material.transmission = given(self.transmission);
        material.ior = given(self.ior);
        material.attenuation = self.attenuation_color.map(|color| Attenuation::new(values.get(color), distance));
        material.emission = values.get(self.emission).scaled(given(self.emission_strength).unwrap_or(1.0));
        material.casts_shadows = self.shadows;
        material
    }
}
