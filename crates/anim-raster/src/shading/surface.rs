//! What a block's pixels show, before it is lit.

use anim_math::Vec3;
use anim_math::simd::{Lanes, Mask, Vec3Lanes};
use fearless_simd::prelude::*;

use crate::Finish;

/// In the camera's frame.
#[derive(Clone, Copy)]
pub(crate) struct Surface<S: Simd> {
    pub(crate) position: Vec3Lanes<S>,
    /// Of unit length, on the side that is seen.
    pub(crate) normal: Vec3Lanes<S>,
    pub(crate) color: Vec3Lanes<S>,
    pub(crate) emission: Vec3Lanes<S>,
    pub(crate) specular: Lanes<S>,
    pub(crate) roughness: Lanes<S>,
    pub(crate) is_lit: Mask<S>,
}

impl<S: Simd> Surface<S> {
    #[inline(always)]
    pub(crate) fn new(position: Vec3Lanes<S>, normal: Vec3Lanes<S>, color: Vec3Lanes<S>, finish: &Finish) -> Self {
        let simd = position.x.simd;
        Self {
            position,
            normal,
            color,
            emission: Vec3Lanes::splat(simd, finish.emission.0),
            specular: Lanes::splat(simd, finish.specular),
            roughness: Lanes::splat(simd, finish.roughness.unwrap_or(Finish::USUAL_ROUGHNESS)),
            is_lit: Mask::splat(simd, !finish.is_unlit),
        }
    }

    /// A sphere where `rays` meet it. A ray that passes by takes the point of the outline that it is nearest to.
    #[inline(always)]
    pub(crate) fn of_sphere(
        rays: Vec3Lanes<S>,
        (center, radius): (Vec3Lanes<S>, Lanes<S>),
        color: Vec3Lanes<S>,
        finish: &Finish,
    ) -> Self {
        let (ahead, zero) = (rays.normalized(), Lanes::splat(radius.simd, 0.0));
        let miss = (ahead * ahead.dot(center) - center) * ((zero + 1.0) / radius);
        let normal = (miss - ahead * anim_math::simd::max(-miss.dot(miss) + 1.0, zero).sqrt()).normalized();
        Self::new(center + normal * radius, normal, color, finish)
    }

    /// A point that takes no light.
    #[inline(always)]
    pub(crate) fn of_point(center: Vec3Lanes<S>, color: Vec3Lanes<S>, finish: &Finish) -> Self {
        Self::new(center, Vec3Lanes::splat(center.x.simd, Vec3::Z), color, &Finish { is_unlit: true, ..*finish })
    }

    /// Takes `lanes` from `other`.
    #[inline(always)]
    pub(crate) fn take(&mut self, lanes: Mask<S>, other: &Self) {
        self.position = Vec3Lanes::select(lanes, other.position, self.position);
        self.normal = Vec3Lanes::select(lanes, other.normal, self.normal);
        self.color = Vec3Lanes::select(lanes, other.color, self.color);
        self.emission = Vec3Lanes::select(lanes, other.emission, self.emission);
        self.specular = lanes.select(other.specular, self.specular);
        self.roughness = lanes.select(other.roughness, self.roughness);
        self.is_lit = (lanes & other.is_lit) | (!lanes & self.is_lit);
    }
}
