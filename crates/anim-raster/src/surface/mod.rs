//! What a pixel or a ray has met, before it is lit.

mod checker;
mod crossing;
mod maps;
mod material;
mod placed;

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes};
use fearless_simd::prelude::*;

pub(crate) use crossing::Crossing;
pub(crate) use material::{Coverage, Material};
pub(crate) use placed::Placed;

use crate::lanes::{at_most, black, mix};

/// A point of a surface in each lane, in the eye's frame.
#[derive(Clone, Copy)]
pub(crate) struct Surface<S: Simd> {
    pub(crate) position: Vec3Lanes<S>,
    /// The shading normal, of unit length, on the side that is seen.
    pub(crate) normal: Vec3Lanes<S>,
    /// The normal of the true geometry, likewise.
    pub(crate) face: Vec3Lanes<S>,
    /// The variance of the normal over the pixel, which widens highlights so that they do not twinkle (Kaplanyan and
    /// others 2016).
    pub(crate) variance: Lanes<S>,
    pub(crate) color: Vec3Lanes<S>,
    pub(crate) emission: Vec3Lanes<S>,
    pub(crate) reflectance: Lanes<S>,
    pub(crate) roughness: Lanes<S>,
    pub(crate) metallic: Lanes<S>,
    /// The share of the sky that its occlusion map leaves.
    pub(crate) occlusion: Lanes<S>,
    pub(crate) opacity: Lanes<S>,
    pub(crate) transmission: Lanes<S>,
    pub(crate) is_lit: Mask<S>,
}

/// What each lane covers of a triangle of one mesh.
pub(crate) struct Patch<S: Simd> {
    /// The barycentric weights of the second corner and the third.
    pub(crate) shares: [Lanes<S>; 2],
    /// Their change to the next pixel across, and to the next down.
    pub(crate) steps: [[Lanes<S>; 2]; 2],
    pub(crate) indices: [u32; LANES],
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    pub(crate) fn new(
        position: Vec3Lanes<S>,
        normal: Vec3Lanes<S>,
        color: Vec3Lanes<S>,
        material: &Material<'_>,
    ) -> Self {
        let simd = position.x.simd;
        Self {
            position,
            normal,
            face: normal,
            variance: Lanes::splat(simd, 0.0),
            color,
            emission: Vec3Lanes::splat(simd, material.emission),
            reflectance: Lanes::splat(simd, material.reflectance),
            roughness: Lanes::splat(simd, material.roughness),
            metallic: Lanes::splat(simd, material.metallic),
            occlusion: Lanes::splat(simd, 1.0),
            opacity: Lanes::splat(simd, material.opacity),
            transmission: Lanes::splat(simd, material.transmission),
            is_lit: Mask::splat(simd, material.is_lit),
        }
    }

    /// Room for one that is yet to be found.
    #[inline(always)]
    pub(crate) fn none(simd: S) -> Self {
        let zero = Lanes::splat(simd, 0.0);
        let nowhere = black(simd);
        Self {
            position: nowhere,
            normal: nowhere,
            face: nowhere,
            variance: zero,
            color: nowhere,
            emission: nowhere,
            reflectance: zero,
            roughness: zero,
            metallic: zero,
            occlusion: zero,
            opacity: zero,
            transmission: zero,
            is_lit: Mask::splat(simd, false),
        }
    }

    /// A point that takes no light.
    #[inline(always)]
    pub(crate) fn unlit(position: Vec3Lanes<S>, color: Vec3Lanes<S>, material: &Material<'_>) -> Self {
        let simd = position.x.simd;
        Self {
            is_lit: Mask::splat(simd, false),
            ..Self::new(position, Vec3Lanes::splat(simd, Vec3::Y), color, material)
        }
    }

    /// Notes that the normal turns by an angle with this square, from one pixel to the next.
    #[inline(always)]
    pub(crate) fn curve(&mut self, squared_angle: Lanes<S>) {
        self.variance = at_most(squared_angle * 0.4, 0.1);
    }

    /// Gives `lanes` the colours and the materials of their `patch` of `placed`.
    #[inline(always)]
    pub(crate) fn dress(&mut self, placed: &Placed<'_>, patch: &Patch<S>, lanes: Mask<S>) {
        if let Some(checker) = placed.checker {
            let other = Vec3Lanes::splat(lanes.token(), checker.color.0);
            self.color = mix(self.color, other, checker::share(placed, checker, patch));
        }
        if let Some(paint) = placed.mesh.paint().filter(|paint| paint.has_colors()) {
            maps::apply(self, placed, paint, patch, lanes);
        }
    }

    /// Takes `lanes` from `other`.
    #[inline(always)]
    pub(crate) fn take(&mut self, lanes: Mask<S>, other: &Self) {
        let vectors = [
            (&mut self.position, &other.position),
            (&mut self.normal, &other.normal),
            (&mut self.face, &other.face),
            (&mut self.color, &other.color),
            (&mut self.emission, &other.emission),
        ];
        for (own, other) in vectors {
            *own = Vec3Lanes {
                x: merge(lanes, other.x, own.x),
                y: merge(lanes, other.y, own.y),
                z: merge(lanes, other.z, own.z),
            };
        }
        let numbers = [
            (&mut self.variance, &other.variance),
            (&mut self.reflectance, &other.reflectance),
            (&mut self.roughness, &other.roughness),
            (&mut self.metallic, &other.metallic),
            (&mut self.occlusion, &other.occlusion),
            (&mut self.opacity, &other.opacity),
            (&mut self.transmission, &other.transmission),
        ];
        for (own, other) in numbers {
            *own = merge(lanes, *other, *own);
        }
        self.is_lit = (lanes & other.is_lit) | (!lanes & self.is_lit);
    }
}

impl<S: Simd> Patch<S> {
    /// The square of the change from pixel to pixel in a vector that has these values at the corners.
    #[inline(always)]
    pub(crate) fn squared_change(&self, [a, b, c]: [Vec3Lanes<S>; 3]) -> Lanes<S> {
        let [across, down] = self.steps;
        let across = (b - a) * across[0] + (c - a) * across[1];
        let down = (b - a) * down[0] + (c - a) * down[1];
        (across.dot(across) + down.dot(down)) * 0.5
    }
}

/// `lanes.select(new, old)`. Stored over `old`, that would become a masked store, which is very slow on AMD's
/// processors.
#[inline(always)]
fn merge<S: Simd>(lanes: Mask<S>, new: Lanes<S>, old: Lanes<S>) -> Lanes<S> {
    let new = new.to_bits();
    let old = old.to_bits();
    let mask = lanes.to_vector().cast_unsigned();
    Lanes::from_bits(old + ((new - old) & mask))
}
