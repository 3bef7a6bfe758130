//! How a surface answers to light.

use crate::Color;

/// How a surface answers to light, in the terms of glTF. What is none is taken from a mesh's own materials.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceMaterial {
    /// The share of light that it mirrors head on, at an index of refraction of 1.5: 0.04 for paint and plastic.
    pub specular: f32,
    /// The blur of what it mirrors and lets through, from 0, polished, to 1, matt. By default that of glass is 0, and
    /// otherwise [`SurfaceMaterial::USUAL_ROUGHNESS`].
    pub roughness: Option<f32>,
    /// From 0, a dielectric, to 1, a metal, which mirrors in its own colour.
    pub metallic: Option<f32>,
    /// The share of a mesh that is there, from 0, unseen, to 1. It multiplies the mesh's own.
    pub opacity: f32,
    /// The share of light that passes into it, from 0 to 1, glass. A closed mesh bends that light, and an open one is a
    /// thin sheet.
    pub transmission: Option<f32>,
    /// The index of refraction.
    pub ior: Option<f32>,
    /// What its inside absorbs.
    pub attenuation: Option<Attenuation>,
    /// Makes a mesh a liquid, which meets anything that is within this distance of its surface with no air between.
    pub wetting: Option<f32>,
    /// Light that it gives off, beside a mesh's own. It lights nothing else.
    pub emission: Color,
    /// Whether it shows exactly its colour, whatever the light.
    pub is_unlit: bool,
    /// Whether it blocks the [`Sky`](crate::Sky), and the lights that have [`Shadows`](crate::Shadows).
    pub casts_shadows: bool,
}

impl SurfaceMaterial {
    /// That of satin paint.
    pub const USUAL_ROUGHNESS: f32 = 0.55;
}

impl Default for SurfaceMaterial {
    fn default() -> Self {
        Self {
            specular: 0.04,
            roughness: None,
            metallic: None,
            opacity: 1.0,
            transmission: None,
            ior: None,
            attenuation: None,
            wetting: None,
            emission: Color::BLACK,
            is_unlit: false,
            casts_shadows: true,
        }
    }
}

/// The loss of light inside a clear solid, by Beer's law.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attenuation {
    /// What is left of white light after `distance`.
    pub color: Color,
    /// The distance, in metres.
    pub distance: f32,
    /// How much it also scatters light of its colour, from 0, clear, to 1, at which that hides most of what is `distance`
    /// inside.
    pub cloudiness: f32,
}

impl Attenuation {
    /// A clear one that leaves `color` of white after `distance`.
    pub const fn new(color: Color, distance: f32) -> Self {
        Self { color, distance, cloudiness: 0.0 }
    }
}
