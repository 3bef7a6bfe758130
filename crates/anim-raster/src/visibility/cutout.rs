//! The holes in leaves, hair and fences, found at each sample.

use anim_math::Vec2;
use anim_math::simd::{Lanes, Mask, set_lanes};
use fearless_simd::prelude::*;

use super::{Triangle, View};
use crate::projection::Projection;
use crate::surface::{Coverage, Crossing, Placed};

/// The share of a pixel over which opacity is averaged. More would wear thin leaves away with distance.
const BLUR: f32 = 0.35;

/// A triangle whose material has holes.
pub(super) struct Cutout<'a> {
    projection: &'a Projection,
    placed: &'a Placed<'a>,
    index: u32,
    cutoff: f32,
    crossing: Crossing,
}

impl<'a> Cutout<'a> {
    pub(super) fn new(view: &View<'a>, triangle: &Triangle) -> Self {
        let placed = &view.meshes[triangle.mesh as usize];
        let to_view = view.projection.to_view * placed.affine;
        let [a, b, c] = placed.mesh.triangle(triangle.index as usize).0;
        let sides = [to_view.matrix3 * (b - a), to_view.matrix3 * (c - a)];
        Self {
            projection: view.projection,
            placed,
            index: triangle.index,
            cutoff: if let Coverage::Cutout(cutoff) = placed.material(triangle.index).coverage { cutoff } else { 0.0 },
            crossing: Crossing::new(view.projection, to_view.transform_point3(a), sides),
        }
    }

    /// Those of `lanes` at whose `places` in the image it is there.
    #[inline(always)]
    pub(super) fn kept<S: Simd>(&self, places: [Lanes<S>; 2], lanes: Mask<S>) -> Mask<S> {
        if !lanes.any_true() {
            return lanes;
        }
        let crossing = self.crossing;
        let (shares, factor) = crossing.shares(self.projection.rays(places));
        let [across, down] = crossing.steps(shares, factor * (BLUR / self.projection.focal));
        let mut kept = 0;
        for lane in set_lanes(lanes) {
            let pair = |pair: &[Lanes<S>; 2]| Vec2::new(pair[0][lane], pair[1][lane]);
            kept |=
                u64::from(self.placed.is_kept(self.index, self.cutoff, pair(&shares), [pair(&across), pair(&down)]))
                    << lane;
        }
        Mask::from_bitmask(lanes.token(), kept)
    }
}
