//! The light that leaves a surface: Lambert's law with a faint highlight.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, max};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::Light;
use crate::camera::Lens;
use crate::shadow::ShadowMap;

/// What a block's pixels show of one thing, in the camera's frame.
pub(crate) struct Surface<S: Simd> {
    pub(crate) position: Vec3Lanes<S>,
    pub(crate) normal: Vec3Lanes<S>,
    pub(crate) color: Vec3Lanes<S>,
}

/// The lights, in the camera's frame.
pub(crate) struct Lighting<'a> {
    ambient: Vec3,
    up: Vec3,
    lamps: Vec<Lamp<'a>>,
}

enum Lamp<'a> {
    Sun { towards: Vec3, color: Vec3, shadows: Option<&'a ShadowMap> },
    Point { position: Vec3, color: Vec3 },
}

impl<'a> Lighting<'a> {
    /// `maps` are those of the suns that cast shadows, in order.
    pub(crate) fn new(lights: &[Light], lens: &Lens, maps: &'a [ShadowMap]) -> Self {
        let (mut ambient, mut lamps, mut maps) = (Vec3::ZERO, Vec::new(), maps.iter());
        for light in lights {
            match *light {
                Light::Ambient(color) => ambient += color.0,
                Light::Sun { direction, color, casts_shadows } => lamps.push(Lamp::Sun {
                    towards: lens.to_view.transform_vector3(-direction).normalize_or_zero(),
                    color: color.0,
                    shadows: if casts_shadows { maps.next() } else { None },
                }),
                Light::Point { position, color } => {
                    lamps.push(Lamp::Point { position: lens.to_view.transform_point3(position), color: color.0 });
                }
            }
        }
        Self { ambient, up: lens.to_view.transform_vector3(Vec3::Y), lamps }
    }
}

/// Only `lanes` need be right.
#[simd]
pub(crate) fn shade<S: Simd>(simd: S, lighting: &Lighting<'_>, surface: &Surface<S>, lanes: Mask<S>) -> Vec3Lanes<S> {
    let (zero, one, normal) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0), surface.normal);
    let sky = normal.dot(Vec3Lanes::splat(simd, lighting.up)) * 0.3 + 0.7;
    let (mut diffuse, mut gloss) = (Vec3Lanes::splat(simd, lighting.ambient) * sky, Vec3Lanes::splat(simd, Vec3::ZERO));
    let to_eye = surface.position * (-one / surface.position.length());
    for lamp in &lighting.lamps {
        let (towards, light) = match *lamp {
            Lamp::Sun { towards, color, shadows } => {
                let towards = Vec3Lanes::splat(simd, towards);
                let facing = normal.dot(towards);
                let daylight = match shadows {
                    Some(map) => map.daylight(simd, surface, facing, lanes & facing.simd_gt(zero)),
                    None => one,
                };
                (towards, Vec3Lanes::splat(simd, color) * daylight)
            }
            Lamp::Point { position, color } => {
                let offset = Vec3Lanes::splat(simd, position) - surface.position;
                let inverse = one / (offset.length() + 1e-6);
                (offset * inverse, Vec3Lanes::splat(simd, color) * (inverse * inverse))
            }
        };
        let (received, halfway) = (light * max(normal.dot(towards), zero), towards + to_eye);
        // Blinn's highlight, to the 64th power.
        let mut highlight = normal.dot(halfway) * normal.dot(halfway) / (halfway.dot(halfway) + 1e-12);
        for _ in 0..5 {
            highlight *= highlight;
        }
        diffuse += received;
        gloss += received * (highlight * 0.06);
    }
    let color = surface.color;
    Vec3Lanes { x: color.x * diffuse.x, y: color.y * diffuse.y, z: color.z * diffuse.z } + gloss
}
