//! What holds a particle's path through a run of steps.

use anim_math::simd::{Octet, Vec3Octet};
use fearless_simd::prelude::*;

/// The places `start + straight t + bend u`, for `t` from 0 to 1 and `u` from 0 to `t²`.
#[derive(Clone, Copy)]
pub(crate) struct Trajectory<S: Simd> {
    pub(crate) start: Vec3Octet<S>,
    pub(crate) straight: Vec3Octet<S>,
    pub(crate) bend: Vec3Octet<S>,
}

impl<S: Simd> Trajectory<S> {
    /// A path with more rounding than this may leave the range of `f32`.
    pub(super) const WILD: f32 = 1e20;

    /// Several times what rounding can add up to along it.
    #[inline(always)]
    pub(super) fn rounding(&self) -> Octet<S> {
        let end = self.start + self.straight + self.bend;
        ((self.start.x.abs() + end.x.abs()) + (self.start.y.abs() + end.y.abs()) + (self.start.z.abs() + end.z.abs()))
            * 4e-6
    }
}
