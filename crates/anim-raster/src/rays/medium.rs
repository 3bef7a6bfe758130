//! The insides of glass and liquids.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, min};
use fearless_simd::{prelude::*, u32x16};

use super::{Shapes, World};
use crate::Swarm;
use crate::lanes::{decay, decays, first_of, rest};
use crate::rows::to_columns;
use crate::surface::{Material, Placed};

#[derive(Clone, Copy, Debug)]
pub(super) struct Medium {
    /// The share of each colour that is absorbed in a metre.
    absorption: Vec3,
    ior: f32,
    /// The colour of what it scatters, and the share that it scatters in a metre.
    haze: Vec3,
    scattering: f32,
    /// No way through it is longer, which bounds the loss where a ray gets out by a hole.
    span: f32,
    /// How near its surface a thing is wet by it. It is 0 unless it is a liquid.
    wetting: f32,
    /// 1 if its faces point outwards, -1 if they point inwards, and 0 if it has no inside.
    outwards: f32,
}

impl Medium {
    const AIR: Self = Self {
        absorption: Vec3::ZERO,
        ior: 1.0,
        haze: Vec3::ZERO,
        scattering: 0.0,
        span: 0.0,
        wetting: 0.0,
        outwards: 0.0,
    };

    pub(super) fn of_mesh(placed: &Placed<'_>, shapes: &Shapes) -> Self {
        let clear = placed.materials().iter().find(|material| material.transmission > 0.0);
        let Some((material, shape)) = clear.zip(shapes.of(placed.mesh)) else { return Self::AIR };
        let volume = if placed.given.wetting.is_some() { Some(1.0) } else { shape.volume() };
        let has_depth = placed.affine.matrix3.determinant() != 0.0;
        match volume.filter(|&volume| volume != 0.0 && has_depth && material.may_be_solid()) {
            Some(volume) => {
                let span = placed.mesh.bounds().transformed(&placed.affine).size().length();
                Self { outwards: volume.signum(), ..Self::of(material, span) }
            }
            None => Self { ior: material.ior, ..Self::AIR },
        }
    }

    pub(super) fn of_swarm(swarm: &Swarm, material: &Material<'_>) -> Self {
        let widest = || swarm.particles.iter().map(|particle| 2.0 * particle.radius).fold(0.0, f32::max);
        if swarm.is_glass() { Self::of(material, widest()) } else { Self::AIR }
    }

    #[inline(always)]
    fn in_every_lane<S: Simd>(&self, simd: S) -> Media<S> {
        Media {
            absorption: Vec3Lanes::splat(simd, self.absorption),
            ior: Lanes::splat(simd, self.ior),
            haze: Vec3Lanes::splat(simd, self.haze),
            scattering: Lanes::splat(simd, self.scattering),
            span: Lanes::splat(simd, self.span),
            wetting: Lanes::splat(simd, self.wetting),
            outwards: Lanes::splat(simd, self.outwards),
        }
    }

    fn of(material: &Material<'_>, span: f32) -> Self {
        let wetting = material.given.wetting.unwrap_or(0.0);
        let clear = Self { ior: material.ior, span, wetting, outwards: 1.0, ..Self::AIR };
        let Some(attenuation) = material.attenuation() else { return clear };
        let color = attenuation.color.0.max(Vec3::splat(1e-4)).min(Vec3::ONE);
        let per_metre = 1.0 / attenuation.distance.max(1e-9);
        Self {
            absorption: color.map(|share| -libm::logf(share)) * per_metre,
            haze: color,
            scattering: 2.0 * attenuation.cloudiness * per_metre,
            ..clear
        }
    }
}

/// A [`Medium`] in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Media<S: Simd> {
    absorption: Vec3Lanes<S>,
    pub(crate) ior: Lanes<S>,
    pub(crate) haze: Vec3Lanes<S>,
    scattering: Lanes<S>,
    pub(crate) span: Lanes<S>,
    pub(crate) wetting: Lanes<S>,
    pub(super) outwards: Lanes<S>,
}

impl World<'_> {
    /// The insides of the `things` in `lanes`. What is no thing is air.
    #[inline(always)]
    pub(crate) fn media<S: Simd>(&self, things: u32x16<S>, lanes: Mask<S>) -> Media<S> {
        let simd = lanes.token();
        let of = |thing: u32| self.media.get(thing as usize).unwrap_or(&Medium::AIR);
        let first = things[first_of(lanes)];
        let things = lanes.select(things, u32x16::splat(simd, first));
        if things.simd_eq(first).all_true() {
            return of(first).in_every_lane(simd);
        }
        let media: [&Medium; LANES] = things.to_array().map(of);
        let [x, y, z, ior] = to_columns(simd, |lane| media[lane].absorption.extend(media[lane].ior).to_array());
        let absorption = Vec3Lanes { x, y, z };
        let [x, y, z, scattering] = to_columns(simd, |lane| media[lane].haze.extend(media[lane].scattering).to_array());
        let [span, wetting, outwards, _] =
            to_columns(simd, |lane| [media[lane].span, media[lane].wetting, media[lane].outwards, 0.0]);
        Media { absorption, ior, haze: Vec3Lanes { x, y, z }, scattering, span, wetting, outwards }
    }
}

impl<S: Simd> Media<S> {
    #[inline(always)]
    pub(crate) fn are_solid(&self) -> Mask<S> {
        !self.outwards.simd_eq(0.0)
    }

    /// What a face of some `color` lets through. A solid has two, which share its colour between them.
    #[inline(always)]
    pub(crate) fn tint(&self, color: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let root = Vec3Lanes { x: color.x.abs().sqrt(), y: color.y.abs().sqrt(), z: color.z.abs().sqrt() };
        Vec3Lanes::select(self.are_solid(), root, color)
    }

    /// The share of each colour that comes through `distance` of it, by Beer's law, and the share that its haze takes the
    /// place of.
    #[inline(always)]
    pub(crate) fn crossing(&self, distance: Lanes<S>) -> (Vec3Lanes<S>, Lanes<S>) {
        let distance = min(distance, self.span);
        let clear = decay(self.scattering * distance);
        (decays(self.absorption * distance) * clear, rest(clear))
    }
}
