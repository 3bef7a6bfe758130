//! The light that leaves a surface: Lambert's law, and a highlight by the GGX distribution (Walter and others 2007)
//! with Kelemen and Szirmay-Kalos's (2001) stand-in for masking.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, clamp_unit, max};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Surface;
use crate::projection::Projection;
use crate::shadow::{Shadow, unshaded};
use crate::{Light, LightKind};

/// The lights, in the camera's frame.
pub(crate) struct Lighting<'a> {
    ambient: Vec3,
    up: Vec3,
    lamps: Vec<Lamp<'a>>,
}

struct Lamp<'a> {
    source: Source,
    color: Vec3,
    shadow: Option<&'a Shadow>,
}

enum Source {
    Far {
        towards: Vec3,
    },
    /// The strength is `-towards · axis + offset`, held between 0 and 1 and then eased.
    Near {
        position: Vec3,
        axis: Vec3,
        offset: f32,
    },
}

/// The share of a lamp's light that a particle sends to the eye: a quadratic in the cosine of the angle between them.
#[derive(Clone, Copy)]
pub(crate) struct Phase(pub(crate) [f32; 3]);

impl Phase {
    /// Fitted to the mean over the disc of a Lambertian sphere.
    pub(crate) const BALL: Self = Self([0.212, 0.333, 0.121]);
    /// A puff scatters light through itself, so it has much less of a dark side.
    pub(crate) const PUFF: Self = Self([0.66, 0.24, 0.0]);
}

impl<'a> Lighting<'a> {
    /// `shadows` has a place for each light.
    pub(crate) fn new(lights: &[Light], projection: &Projection, shadows: &'a [Option<Shadow>]) -> Self {
        let mut ambient = Vec3::ZERO;
        let mut lamps = Vec::new();
        let to_view = projection.to_view;
        for (light, shadow) in lights.iter().zip(shadows) {
            let source = match light.kind {
                LightKind::Ambient => {
                    ambient += light.color.0;
                    continue;
                }
                LightKind::Sun { direction } => {
                    Source::Far { towards: to_view.transform_vector3(-direction).normalize_or_zero() }
                }
                LightKind::Point { position } => {
                    Source::Near { position: to_view.transform_point3(position), axis: Vec3::ZERO, offset: 1.0 }
                }
                LightKind::Spot { position, cone } => {
                    let (inner, outer) = (libm::cosf(cone.inner), libm::cosf(cone.outer));
                    let steepness = 1.0 / (inner - outer).max(1e-5);
                    let axis = to_view.transform_vector3(cone.direction).normalize_or_zero();
                    Source::Near {
                        position: to_view.transform_point3(position),
                        axis: axis * steepness,
                        offset: -outer * steepness,
                    }
                }
            };
            lamps.push(Lamp { source, color: light.color.0, shadow: shadow.as_ref() });
        }
        Self { ambient, up: to_view.transform_vector3(Vec3::Y), lamps }
    }
}

impl Source {
    /// The way to it from each `position`, and its strength there.
    #[inline(always)]
    fn seen_from<S: Simd>(&self, simd: S, position: Vec3Lanes<S>) -> (Vec3Lanes<S>, Lanes<S>) {
        match *self {
            Self::Far { towards } => (Vec3Lanes::splat(simd, towards), Lanes::splat(simd, 1.0)),
            Self::Near { position: own, axis, offset } => {
                let way = Vec3Lanes::splat(simd, own) - position;
                let inverse = Lanes::splat(simd, 1.0) / (way.length() + 1e-6);
                let beam = clamp_unit(-way.dot(Vec3Lanes::splat(simd, axis)) * inverse + offset);
                (way * inverse, beam * beam * (beam * -2.0 + 3.0) * (inverse * inverse))
            }
        }
    }
}

/// Only `lanes` need be right.
#[simd]
pub(crate) fn shade<S: Simd>(simd: S, lighting: &Lighting<'_>, surface: &Surface<S>, lanes: Mask<S>) -> Vec3Lanes<S> {
    let zero = Lanes::splat(simd, 0.0);
    let normal = surface.normal;
    let lanes = lanes & surface.is_lit;
    if !lanes.any_true() {
        return surface.color + surface.emission;
    }
    let sky = normal.dot(Vec3Lanes::splat(simd, lighting.up)) * 0.3 + 0.7;
    let mut diffuse = Vec3Lanes::splat(simd, lighting.ambient) * sky;
    let mut gloss = Vec3Lanes::splat(simd, Vec3::ZERO);
    let from_eye = surface.position.normalized();
    let roughness = max(surface.roughness, zero + 0.1);
    let spread = (roughness * roughness) * (roughness * roughness);
    for lamp in &lighting.lamps {
        let (towards, strength) = lamp.source.seen_from(simd, surface.position);
        let facing = normal.dot(towards);
        let mut received = strength * max(facing, zero);
        if let Some(shadow) = lamp.shadow {
            received *= unshaded(simd, shadow, surface.position, normal, lanes & received.simd_gt(0.0));
        }
        // Not of unit length: its square is four times that of the cosine between it and the light.
        let halfway = towards - from_eye;
        let squared = halfway.dot(halfway) + 1e-6;
        let along = normal.dot(halfway);
        let lobe = along * along * (spread - 1.0) + squared;
        let highlight = spread * squared * squared / (lobe * lobe * max(squared, zero + 1.0));
        diffuse += Vec3Lanes::splat(simd, lamp.color) * received;
        gloss += Vec3Lanes::splat(simd, lamp.color) * (received * highlight);
    }
    Vec3Lanes::select(lanes, surface.color.times(diffuse) + gloss * surface.specular, surface.color) + surface.emission
}

/// The light that white particles at `position` send to the eye, where they are too small or soft to have sides.
#[simd]
pub(crate) fn scatter<S: Simd>(
    simd: S,
    lighting: &Lighting<'_>,
    position: Vec3Lanes<S>,
    phase: Phase,
    lanes: Mask<S>,
) -> Vec3Lanes<S> {
    let mut light = Vec3Lanes::splat(simd, lighting.ambient * 0.85);
    let from_eye = position.normalized();
    let Phase(terms) = phase;
    for lamp in &lighting.lamps {
        let (towards, mut strength) = lamp.source.seen_from(simd, position);
        if let Some(shadow) = lamp.shadow {
            strength *= unshaded(simd, shadow, position, towards, lanes & strength.simd_gt(0.0));
        }
        let cosine = -towards.dot(from_eye);
        light += Vec3Lanes::splat(simd, lamp.color) * (strength * ((cosine * terms[2] + terms[1]) * cosine + terms[0]));
    }
    light
}

/// The light of one lamp at one point.
#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::{LANES, SimdLevel};
    use fearless_simd::dispatch;

    use super::*;
    use crate::SurfaceMaterial;

    const AMBIENT: Vec3 = Vec3::new(0.1, 0.2, 0.3);
    const LAMP: Vec3 = Vec3::new(1.0, 2.0, -1.0);
    const COLOR: Vec3 = Vec3::new(9.0, 7.0, 5.0);

    /// The way to the lamp, and its light there.
    fn incident(position: Vec3) -> (Vec3, Vec3) {
        ((LAMP - position).normalize(), COLOR / LAMP.distance_squared(position))
    }

    /// With `α` the square of the roughness and `h` the halfway vector, the highlight is `π D / (4 (l · h)²)`, where
    /// `π D = α² / ((n · h)² (α² - 1) + 1)²`.
    fn shaded(position: Vec3, normal: Vec3, albedo: Vec3, roughness: f32, specular: f32) -> Vec3 {
        let (towards, light) = incident(position);
        let halfway = (towards - position.normalize()).normalize();
        let square = |number: f32| number * number;
        let spread = square(square(roughness));
        let distribution = spread / square(square(normal.dot(halfway)) * (spread - 1.0) + 1.0);
        let highlight = distribution / (4.0 * square(towards.dot(halfway))).max(1.0);
        albedo * AMBIENT * (0.7 + 0.3 * normal.y)
            + light * normal.dot(towards).max(0.0) * (albedo + highlight * specular)
    }

    fn scattered(position: Vec3, Phase([constant, linear, quadratic]): Phase) -> Vec3 {
        let (towards, light) = incident(position);
        let cosine = -towards.dot(position.normalize());
        AMBIENT * 0.85 + light * (constant + linear * cosine + quadratic * cosine * cosine)
    }

    #[test]
    fn a_block_is_lit_as_each_of_its_points_would_be() {
        let lamp =
            Lamp { source: Source::Near { position: LAMP, axis: Vec3::ZERO, offset: 1.0 }, color: COLOR, shadow: None };
        let lighting = Lighting { ambient: AMBIENT, up: Vec3::Y, lamps: vec![lamp] };
        let mut random = Random::new(2);
        for level in SimdLevel::available().repeat(10) {
            let roughness = random.between(0.3, 1.0);
            let material = SurfaceMaterial { roughness: Some(roughness), specular: 0.5, ..SurfaceMaterial::default() };
            dispatch!(level.token(), simd => {
                let position = Vec3Lanes::from_fn(simd, |_| random.in_cube() - Vec3::Z * 4.0);
                let normal = Vec3Lanes::from_fn(simd, |_| random.in_cone(0.0));
                let albedo = Vec3Lanes::from_fn(simd, |_| random.in_cube().abs());
                let all = Mask::splat(simd, true);
                let surfaces = shade(simd, &lighting, &Surface::new(position, normal, albedo, &material), all);
                let specks = scatter(simd, &lighting, position, Phase::BALL, all);
                for lane in 0..LANES {
                    let want = shaded(position.lane(lane), normal.lane(lane), albedo.lane(lane), roughness, 0.5);
                    assert!(surfaces.lane(lane).abs_diff_eq(want, 1e-3 * want.length()));
                    assert!(specks.lane(lane).abs_diff_eq(scattered(position.lane(lane), Phase::BALL), 1e-4));
                }
            });
        }
    }
}
