//! What a block's pixels show, before it is lit.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes, max};
use fearless_simd::prelude::*;

use crate::SurfaceMaterial;
use crate::visibility::Spheres;

/// What is to be shaded, in the camera's frame.
#[derive(Clone, Copy)]
pub(crate) struct Surface<S: Simd> {
    pub(crate) position: Vec3Lanes<S>,
    /// The normal, of unit length, on the side that is seen.
    pub(crate) normal: Vec3Lanes<S>,
    pub(crate) color: Vec3Lanes<S>,
    pub(crate) emission: Vec3Lanes<S>,
    pub(crate) specular: Lanes<S>,
    pub(crate) roughness: Lanes<S>,
    pub(crate) is_lit: Mask<S>,
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    pub(crate) fn new(
        position: Vec3Lanes<S>,
        normal: Vec3Lanes<S>,
        color: Vec3Lanes<S>,
        material: &SurfaceMaterial,
    ) -> Self {
        let simd = position.x.simd;
        Self {
            position,
            normal,
            color,
            emission: Vec3Lanes::splat(simd, material.emission.0),
            specular: Lanes::splat(simd, material.specular),
            roughness: Lanes::splat(simd, material.roughness.unwrap_or(SurfaceMaterial::USUAL_ROUGHNESS)),
            is_lit: Mask::splat(simd, !material.is_unlit),
        }
    }

    /// A sphere where `rays` meet it. A ray that passes by takes the point of the outline that it is nearest to.
    #[inline(always)]
    pub(crate) fn of_sphere(
        rays: Vec3Lanes<S>,
        Spheres { center, radius }: Spheres<S>,
        color: Vec3Lanes<S>,
        material: &SurfaceMaterial,
    ) -> Self {
        let zero = Lanes::splat(radius.simd, 0.0);
        let inverse = (zero + 1.0) / rays.dot(rays);
        let miss = (rays * (rays.dot(center) * inverse) - center) * ((zero + 1.0) / radius);
        let squared = miss.dot(miss);
        let one = zero + 1.0;
        let normal = miss * (one / max(squared, one).sqrt()) - rays * (max(one - squared, zero) * inverse).sqrt();
        Self::new(center + normal * radius, normal, color, material)
    }

    /// A point that takes no light.
    #[inline(always)]
    pub(crate) fn of_point(center: Vec3Lanes<S>, color: Vec3Lanes<S>, material: &SurfaceMaterial) -> Self {
        Self::new(
            center,
            Vec3Lanes::splat(center.x.simd, Vec3::Z),
            color,
            &SurfaceMaterial { is_unlit: true, ..*material },
        )
    }

    /// Takes `lanes` from `other`.
    #[inline(always)]
    pub(crate) fn take(&mut self, lanes: Mask<S>, other: &Self) {
        let vectors = [
            (&mut self.position, other.position),
            (&mut self.normal, other.normal),
            (&mut self.color, other.color),
            (&mut self.emission, other.emission),
        ];
        for (own, other) in vectors {
            *own = Vec3Lanes {
                x: merge(lanes, other.x, own.x),
                y: merge(lanes, other.y, own.y),
                z: merge(lanes, other.z, own.z),
            };
        }
        self.specular = merge(lanes, other.specular, self.specular);
        self.roughness = merge(lanes, other.roughness, self.roughness);
        self.is_lit = (lanes & other.is_lit) | (!lanes & self.is_lit);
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
