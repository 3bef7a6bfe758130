//! Suns, points and spots, and what of their light gets to a place.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes};
use fearless_simd::prelude::*;

use super::{Source, Stage, transmittance};
use crate::lanes::{around, at_least, black, inverse, only, smoothstep};
use crate::rays::Rays;
use crate::shadow::{Detail, Shadow, unshaded};
use crate::surface::Surface;
use crate::{Light, LightKind};

/// Points of a disc of radius 1 that each stand for an eighth of it. Any four in a row are spread too.
const DISC: [[f32; 2]; 8] = [
    [0.25, 0.0],
    [-0.61, -0.71],
    [-0.35, 0.66],
    [0.52, -0.41],
    [-0.55, 0.05],
    [0.57, 0.61],
    [-0.08, -0.42],
    [0.95, -0.17],
];

pub(crate) struct Lamp<'a> {
    place: Place,
    color: Vec3,
    shadow: Option<&'a Shadow>,
    /// The tangent of half the angle across it.
    spread: f32,
}

enum Place {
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

/// How a lamp's shadows are found.
#[derive(Clone, Copy)]
pub(crate) struct Shadowing {
    /// For those of solids.
    detail: Detail,
    /// Those of layers are found by rays to these of the points of [`DISC`].
    first_ray: usize,
    rays: usize,
}

impl Shadowing {
    pub(crate) const FINE: Self = Self { detail: Detail::Fine, first_ray: 0, rays: DISC.len() };
    pub(crate) const COARSE: Self = Self { detail: Detail::Coarse, first_ray: 0, rays: 0 };

    /// For one of a pixel's samples, which shares the rays with the others.
    pub(crate) fn of_sample(sample: usize) -> Self {
        Self { detail: Detail::Fine, first_ray: sample % DISC.len(), rays: 1 }
    }
}

impl<'a> Lamp<'a> {
    /// None for ambient light.
    pub(super) fn new(light: &Light, gain: f32, eye: Vec3, shadow: Option<&'a Shadow>) -> Option<Self> {
        let place = match light.kind {
            LightKind::Ambient => return None,
            LightKind::Sun { direction } => Place::Far { towards: -direction.normalize_or_zero() },
            LightKind::Point { position } => Place::Near { position: position - eye, axis: Vec3::ZERO, offset: 1.0 },
            LightKind::Spot { position, cone } => {
                let outer = libm::cosf(cone.outer);
                let steepness = 1.0 / (libm::cosf(cone.inner) - outer).max(1e-5);
                let axis = cone.direction.normalize_or_zero() * steepness;
                Place::Near { position: position - eye, axis, offset: -outer * steepness }
            }
        };
        let spread = light.shadows.map_or(0.0, |shadows| libm::tanf(0.5 * shadows.softness.clamp(0.0, 1.0)));
        Some(Self { place, color: light.color.0 * gain, shadow, spread })
    }

    /// The way to it from each `position`, its distance, and its strength there.
    #[inline(always)]
    fn seen_from<S: Simd>(&self, position: Vec3Lanes<S>) -> (Vec3Lanes<S>, Lanes<S>, Lanes<S>) {
        let simd = position.x.simd;
        match self.place {
            Place::Far { towards } => {
                (Vec3Lanes::splat(simd, towards), Lanes::splat(simd, 1e30), Lanes::splat(simd, 1.0))
            }
            Place::Near { position: own, axis, offset } => {
                let way = Vec3Lanes::splat(simd, own) - position;
                let distance = way.length() + 1e-6;
                let nearness = inverse(distance);
                let beam = smoothstep(-way.dot(Vec3Lanes::splat(simd, axis)) * nearness + offset);
                (way * nearness, distance, beam * (nearness * nearness))
            }
        }
    }

    /// The way to it from `position` in mid air, and its light there.
    #[inline(always)]
    pub(crate) fn reaching<S: Simd>(
        &self,
        position: Vec3Lanes<S>,
        detail: Detail,
        lanes: Mask<S>,
    ) -> (Vec3Lanes<S>, Vec3Lanes<S>) {
        let (towards, _, mut strength) = self.seen_from(position);
        if let Some(shadow) = self.shadow.filter(|_| lanes.any_true()) {
            strength *= unshaded(lanes.token(), shadow, position, towards, detail, lanes & strength.simd_gt(0.0));
        }
        (towards, Vec3Lanes::splat(lanes.token(), self.color) * strength)
    }

    /// The way to it from `lanes` of `surface`, and its light there times the cosine. Layers shade only the `tinted` lanes.
    #[inline(always)]
    pub(crate) fn falling_on<S: Simd>(
        &self,
        stage: &Stage<'_>,
        surface: &Surface<S>,
        shadowing: Shadowing,
        lanes: Mask<S>,
        tinted: Mask<S>,
    ) -> (Vec3Lanes<S>, Vec3Lanes<S>) {
        let simd = lanes.token();
        let &Surface { position, normal, face, .. } = surface;
        let (towards, distance, strength) = self.seen_from(position);
        let mut received = strength * at_least(normal.dot(towards), 0.0);
        let Some(shadow) = self.shadow else { return (towards, Vec3Lanes::splat(simd, self.color) * received) };
        // A map's bumps are not in the shadow map, so a normal that strays far from the face is not used there.
        let plane = Vec3Lanes::select(normal.dot(face).simd_gt(0.95), normal, face);
        received *= unshaded(simd, shadow, position, plane, shadowing.detail, lanes & received.simd_gt(0.0));
        let color = Vec3Lanes::splat(simd, self.color) * received;
        let lanes = lanes & tinted & received.simd_gt(0.0);
        let is_traced = shadowing.rays > 0 && stage.view.samples.count() > 1;
        let Some(world) = stage.world.filter(|world| is_traced && !world.layers.is_empty() && lanes.any_true()) else {
            return (towards, color);
        };
        let origin = position + face * world.margin(position);
        // Even a hard edge is spread over a pixel, so that it has no steps.
        let footprint = stage.view.projection.footprint(position.length()) * 0.7;
        let mut sum = black(simd);
        for &[x, z] in &DISC[shadowing.first_ray..][..shadowing.rays] {
            let aside = Vec3Lanes::splat(simd, Vec3::new(x, 0.0, z));
            let direction = (towards + around(towards, aside) * self.spread).normalized();
            let rays = Rays { origin: origin + around(face, aside) * footprint, direction };
            sum += only(lanes, transmittance(simd, world, &rays, distance, Source::Lamp, lanes));
        }
        (towards, Vec3Lanes::select(lanes, color.times(sum) * (1.0 / shadowing.rays as f32), color))
    }
}
