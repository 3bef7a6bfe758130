//! From a point of view to pixels, for a picture or a shadow map.

use anim_math::simd::{Lanes, Vec3Lanes};
use anim_math::{Affine3, Transform, Vec2, Vec3};
use fearless_simd::prelude::*;

use crate::{Camera, Size};

/// A view that looks along its own -Z, fitted to an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    /// The map from the world to the view's frame.
    pub(crate) to_view: Affine3,
    pub(crate) size: Size,
    pub(crate) center: Vec2,
    /// Pixels in a metre, at a depth of 1.
    pub(crate) focal: f32,
    /// The least depth that is seen. None if its rays are parallel, as a sun's are.
    pub(crate) near: Option<f32>,
}

/// A point in an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projected {
    pub(crate) pixel: Vec2,
    /// Greater is nearer: one over the depth, or with parallel rays Z. Either is linear across the image of a plane.
    pub(crate) reversed_depth: f32,
    /// Pixels in a metre there.
    pub(crate) scale: f32,
}

impl Projection {
    pub(crate) fn new(camera: &Camera, size: Size) -> Self {
        let rotation = camera.rotation.inverse();
        let center = Vec2::new(size.width() as f32, size.height() as f32) * 0.5;
        let to_view = Transform { translation: rotation * -camera.position, rotation, scale: Vec3::ONE }.to_affine();
        Self { to_view, size, center, focal: center.y / camera.half_height(), near: Some(camera.focus * 1e-3) }
    }

    /// The reversed depth where nothing is drawn.
    pub(crate) fn farthest(&self) -> f32 {
        if self.near.is_some() { 0.0 } else { -1e30 }
    }

    /// Whether a ball in the view's frame is wholly past the near plane.
    #[inline(always)]
    pub(crate) fn is_in_front(&self, center: Vec3, radius: f32) -> bool {
        self.near.is_none_or(|near| -center.z - radius > near)
    }

    /// `point` is in the view's frame.
    #[inline(always)]
    pub(crate) fn project(&self, point: Vec3) -> Projected {
        let inverse = -1.0 / point.z;
        let (reversed_depth, scale) =
            if self.near.is_some() { (inverse, inverse * self.focal) } else { (point.z, self.focal) };
        Projected {
            pixel: Vec2::new(point.x * scale + self.center.x, -point.y * scale + self.center.y),
            reversed_depth,
            scale,
        }
    }

    /// The pixel as x and y and the reversed depth as z, with the same bits as [`Projection::project`].
    #[inline(always)]
    pub(crate) fn project_lanes<S: Simd>(&self, point: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let focal = Lanes::splat(point.x.simd, self.focal);
        let (reversed_depth, scale) = if self.near.is_some() {
            let inverse = Lanes::splat(point.x.simd, -1.0) / point.z;
            (inverse, inverse * focal)
        } else {
            (point.z, focal)
        };
        Vec3Lanes { x: point.x * scale + self.center.x, y: -point.y * scale + self.center.y, z: reversed_depth }
    }

    /// The points at a depth of 1 that are seen at some pixel positions.
    #[inline(always)]
    pub(crate) fn rays<S: Simd>(&self, [x, y]: [Lanes<S>; 2]) -> Vec3Lanes<S> {
        let per_pixel = 1.0 / self.focal;
        Vec3Lanes {
            x: (x - self.center.x) * per_pixel,
            y: (y - self.center.y) * -per_pixel,
            z: Lanes::splat(x.simd, -1.0),
        }
    }
}
