//! Colours that vary over a triangle: its mesh's paint, and a checker.

use anim_math::Vec2;
use anim_math::simd::{LANES, Lanes, Mask, clamp_unit, max, set_lanes};
use anim_mesh::{Footprint, Paint};
use fearless_simd::{prelude::*, u32x16};

use super::Surface;
use super::facets::splat;
use crate::placed::Placed;
use crate::rows::corners_to_columns;
use crate::{Checker, SurfaceMaterial};

/// What each pixel covers of its triangle.
pub(super) struct Pixel<S: Simd> {
    /// The barycentric weights of the second corner and the third.
    pub(super) shares: [Lanes<S>; 2],
    /// Their change to the next pixel across, and to the next down.
    pub(super) steps: [[Lanes<S>; 2]; 2],
    pub(super) indices: [u32; LANES],
}

impl<S: Simd> Pixel<S> {
    #[inline(always)]
    pub(super) fn paint(&self, placed: &Placed<'_>, paint: &Paint, lanes: Mask<S>, surface: &mut Surface<S>) {
        for lane in set_lanes(lanes) {
            let index = self.indices[lane] as usize;
            let pair = |[second, third]: &[Lanes<S>; 2]| Vec2::new(second[lane], third[lane]);
            let shares = Footprint { center: pair(&self.shares), steps: [pair(&self.steps[0]), pair(&self.steps[1])] };
            surface.color.set_lane(
                lane,
                surface.color.lane(lane) * paint.color_at(index, placed.mesh.triangles()[index], shares),
            );
            if let Some(material) = paint.material(index) {
                surface.emission.set_lane(lane, placed.material.emission.0 + material.even_emission());
                surface.roughness[lane] =
                    placed.material.roughness.or(material.even_roughness()).unwrap_or(SurfaceMaterial::USUAL_ROUGHNESS);
            }
        }
    }

    /// The share of each pixel that is of the checker's colour.
    #[inline(always)]
    pub(super) fn checker(&self, placed: &Placed<'_>, checker: &Checker) -> Lanes<S> {
        let simd = self.shares[0].simd;
        let [a, b, c] = if u32x16::load_array_ref(simd, &self.indices).simd_eq(self.indices[0]).all_true() {
            splat(simd, placed.mesh.triangle(self.indices[0] as usize).0)
        } else {
            corners_to_columns(simd, LANES, |lane| placed.mesh.triangle(self.indices[lane] as usize).0)
        };
        let mut product = Lanes::splat(simd, -0.5);
        let [across, down] = self.steps;
        for (axis, per_metre) in [(0, 1.0 / checker.size.x), (2, 1.0 / checker.size.y)] {
            let start = a.along(axis) * per_metre;
            let second = (b - a).along(axis) * per_metre;
            let third = (c - a).along(axis) * per_metre;
            let width = max((second * across[0] + third * across[1]).abs(), (second * down[0] + third * down[1]).abs());
            product *= stripes(start + second * self.shares[0] + third * self.shares[1], width + 1e-3);
        }
        clamp_unit(product + 0.5)
    }
}

/// The mean over `width` of a wave that is 1 and -1 by turns.
#[inline(always)]
fn stripes<S: Simd>(place: Lanes<S>, width: Lanes<S>) -> Lanes<S> {
    // Brought near zero first, so that a narrow width is not lost in rounding.
    let place = place * 0.5 - (place * 0.5).floor();
    let (low, high) = (place - width * 0.25, place + width * 0.25);
    ((low - low.floor() - 0.5).abs() - (high - high.floor() - 0.5).abs()) * (Lanes::splat(width.simd, 2.0) / width)
}
