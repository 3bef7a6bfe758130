//! From a point of view to pixels, for a picture or a shadow map.
//!
//! There are three frames. The view's looks along its own -Z. The eye's, in which light is worked out, has the world's
//! axes and the camera's origin, so that floors stay level and digits are not lost far from the world's origin.

use anim_math::simd::{Lanes, Vec3Lanes};
use anim_math::{Affine3, Mat3, Transform, Vec2, Vec3};
use fearless_simd::prelude::*;

use crate::lanes::{black, inverse};
use crate::{Camera, Size};

/// A view that looks along its own -Z, fitted to an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    /// The map from the world to the view's frame.
    pub(crate) to_view: Affine3,
    /// The turn from there to the eye's frame.
    pub(crate) to_eye: Mat3,
    /// The origin of both, in the world.
    pub(crate) eye: Vec3,
    pub(crate) size: Size,
    pub(crate) center: Vec2,
    /// Pixels in a metre, at a depth of 1.
    pub(crate) focal: f32,
    /// Whether its rays are parallel.
    pub(crate) is_parallel: bool,
    /// The least depth that is seen. A sun sees any.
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

/// The lines of sight through some pixel positions, in the eye's frame.
#[derive(Clone, Copy)]
pub(crate) struct Sightlines<S: Simd> {
    /// Where they are at a depth of 0.
    pub(crate) origin: Vec3Lanes<S>,
    /// It is of unit length.
    pub(crate) direction: Vec3Lanes<S>,
    /// The distance along each for a metre of depth.
    pub(crate) slant: Lanes<S>,
}

impl Projection {
    pub(crate) fn new(camera: &Camera, size: Size) -> Self {
        let rotation = camera.rotation.inverse();
        let center = Vec2::new(size.width() as f32, size.height() as f32) * 0.5;
        let to_view = Transform { translation: rotation * -camera.position, rotation, scale: Vec3::ONE }.to_affine();
        let half_height = camera.half_height() * if camera.is_orthographic { camera.focus } else { 1.0 };
        Self {
            to_view,
            to_eye: to_view.matrix3.transpose(),
            eye: camera.position,
            size,
            center,
            focal: center.y / half_height,
            is_parallel: camera.is_orthographic,
            near: Some(camera.focus * 1e-3),
        }
    }

    /// The reversed depth where nothing is drawn.
    pub(crate) fn farthest(&self) -> f32 {
        if self.is_parallel { -1e30 } else { 0.0 }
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
            if self.is_parallel { (point.z, self.focal) } else { (inverse, inverse * self.focal) };
        Projected {
            pixel: Vec2::new(point.x * scale + self.center.x, -point.y * scale + self.center.y),
            reversed_depth,
            scale,
        }
    }

    /// The pixel as x and y and the reversed depth as z, with the same bits as [`Projection::project`].
    #[inline(always)]
    pub(crate) fn project_lanes<S: Simd>(&self, point: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let reversed_depth = self.reverse(-point.z);
        let scale = self.scale(reversed_depth);
        Vec3Lanes { x: point.x * scale + self.center.x, y: -point.y * scale + self.center.y, z: reversed_depth }
    }

    /// The reversed depth of a depth, and the other way round.
    #[inline(always)]
    pub(crate) fn reverse<S: Simd>(&self, depth: Lanes<S>) -> Lanes<S> {
        if self.is_parallel { -depth } else { inverse(depth) }
    }

    /// Pixels in a metre at a reversed depth.
    #[inline(always)]
    pub(crate) fn scale<S: Simd>(&self, reversed_depth: Lanes<S>) -> Lanes<S> {
        if self.is_parallel { Lanes::splat(reversed_depth.simd, self.focal) } else { reversed_depth * self.focal }
    }

    /// The width of a pixel in metres, at a `distance` along a ray.
    #[inline(always)]
    pub(crate) fn footprint<S: Simd>(&self, distance: Lanes<S>) -> Lanes<S> {
        (if self.is_parallel { Lanes::splat(distance.simd, 1.0) } else { distance }) * (1.0 / self.focal)
    }

    /// The points at a depth of 1 that are seen at some pixel positions, in the view's frame.
    #[inline(always)]
    pub(crate) fn rays<S: Simd>(&self, [x, y]: [Lanes<S>; 2]) -> Vec3Lanes<S> {
        let per_pixel = 1.0 / self.focal;
        Vec3Lanes {
            x: (x - self.center.x) * per_pixel,
            y: (y - self.center.y) * -per_pixel,
            z: Lanes::splat(x.simd, -1.0),
        }
    }

    /// The points in the view's frame that are seen at some pixel positions and reversed depths.
    #[inline(always)]
    pub(crate) fn unproject<S: Simd>(&self, pixels: [Lanes<S>; 2], reversed_depth: Lanes<S>) -> Vec3Lanes<S> {
        let rays = self.rays(pixels);
        if self.is_parallel { Vec3Lanes { z: reversed_depth, ..rays } } else { rays * inverse(reversed_depth) }
    }

    /// The unit vectors from the eye towards points in its frame.
    #[inline(always)]
    pub(crate) fn towards<S: Simd>(&self, points: Vec3Lanes<S>) -> Vec3Lanes<S> {
        if self.is_parallel { Vec3Lanes::splat(points.x.simd, -self.to_eye.z_axis) } else { points.normalized() }
    }

    #[inline(always)]
    pub(crate) fn sightlines<S: Simd>(&self, pixels: [Lanes<S>; 2]) -> Sightlines<S> {
        let rays = self.rays(pixels);
        let simd = rays.x.simd;
        if self.is_parallel {
            let origin = Vec3Lanes { z: Lanes::splat(simd, 0.0), ..rays }.turned(&self.to_eye);
            return Sightlines { origin, direction: self.towards(rays), slant: Lanes::splat(simd, 1.0) };
        }
        let slant = rays.length();
        Sightlines { origin: black(simd), direction: (rays * inverse(slant)).turned(&self.to_eye), slant }
    }
}
