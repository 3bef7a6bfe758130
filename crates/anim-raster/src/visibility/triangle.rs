//! From a mesh's triangles to records in the bins, sixteen at a time.

use std::ops::Range;

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, max, min, set_lanes};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::{View, clip};
use crate::Size;
use crate::bins::Share;
use crate::rows::{corners_to_columns, in_lanes, to_columns, to_rows};
use crate::surface::{Coverage, Placed};
use crate::tile::{Rect, Rects, Samples};

/// Corners are rounded to this many steps in a pixel, so that edges can be tested exactly.
pub(crate) const SUBPIXELS: i32 = 256;

/// Triangles are cut where they pass this many pixels from the image's centre, so that those tests fit their integers.
pub(super) const GUARD: f32 = 16_384.0;

/// Three rows of four numbers, so that it goes to and from [`Triangles`] by shuffles.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Triangle {
    /// The x of its corners, in [`SUBPIXELS`].
    pub(crate) x: [i32; 3],
    /// Which of the view's meshes it is of.
    pub(crate) mesh: u32,
    pub(crate) y: [i32; 3],
    /// Which triangle of that mesh it is.
    pub(crate) index: u32,
    pub(crate) reversed_depth: [f32; 3],
    /// The bits of [`Piece`].
    pub(crate) piece: u32,
}

/// How a record differs from the whole of its triangle.
pub(super) struct Piece;

impl Piece {
    /// It is a part that clipping has left.
    pub(super) const CLIPPED: u32 = 1;
    /// Its material has holes.
    pub(super) const CUTOUT: u32 = 2;
}

/// A [`Triangle`] in each lane.
pub(crate) struct Triangles<S: Simd> {
    pub(crate) x: [i32x16<S>; 3],
    pub(crate) y: [i32x16<S>; 3],
    pub(crate) reversed_depth: [Lanes<S>; 3],
    pub(crate) mesh: u32x16<S>,
    pub(crate) index: u32x16<S>,
    pub(crate) piece: u32x16<S>,
}

impl<S: Simd> Triangles<S> {
    #[inline(always)]
    pub(crate) fn load(simd: S, triangles: &[&Triangle; LANES]) -> Self {
        let row = |lane: usize, row: usize| bytemuck::cast_ref::<_, [[f32; 4]; 3]>(triangles[lane])[row];
        let [x0, x1, x2, mesh] = to_columns(simd, |lane| row(lane, 0));
        let [y0, y1, y2, index] = to_columns(simd, |lane| row(lane, 1));
        let [a, b, c, piece] = to_columns(simd, |lane| row(lane, 2));
        Self {
            x: [x0.bitcast(), x1.bitcast(), x2.bitcast()],
            y: [y0.bitcast(), y1.bitcast(), y2.bitcast()],
            reversed_depth: [a, b, c],
            mesh: mesh.to_bits(),
            index: index.to_bits(),
            piece: piece.to_bits(),
        }
    }

    /// Each row of every lane.
    #[inline(always)]
    fn to_rows(&self) -> [[[f32; 4]; LANES]; 3] {
        let Self { x: [x0, x1, x2], y: [y0, y1, y2], reversed_depth: [a, b, c], mesh, index, piece } = *self;
        [
            to_rows([x0.bitcast(), x1.bitcast(), x2.bitcast(), Lanes::from_bits(mesh)]),
            to_rows([y0.bitcast(), y1.bitcast(), y2.bitcast(), Lanes::from_bits(index)]),
            to_rows([a, b, c, Lanes::from_bits(piece)]),
        ]
    }

    /// The same as [`Triangle::rect`], within the image.
    #[inline(always)]
    pub(super) fn rects(&self, samples: Samples, size: Size) -> Rects<S> {
        let [left, right] = span(self.x, samples, size.width());
        let [top, bottom] = span(self.y, samples, size.height());
        Rects { min: [left, top], max: [right, bottom] }
    }
}

impl Triangle {
    /// The pixels that may have a sample in it, with no regard to the right and bottom of the image.
    #[inline(always)]
    pub(super) fn rect(&self, samples: Samples) -> Rect {
        let margin = samples.spread() * (SUBPIXELS / 8);
        let x = self.x;
        let y = self.y;
        let first = |[a, b, c]: [i32; 3]| ((a.min(b).min(c) + (SUBPIXELS / 2 - 1 - margin)).max(0) / SUBPIXELS) as u16;
        let end = |[a, b, c]: [i32; 3]| ((a.max(b).max(c) + (SUBPIXELS / 2 + margin)).max(0) / SUBPIXELS) as u16;
        Rect { min: [first(x), first(y)], max: [end(x), end(y)] }
    }
}

#[simd]
pub(super) fn set_up<S: Simd>(simd: S, view: &View<'_>, mesh: usize, range: Range<usize>, bins: &mut Share<Triangle>) {
    let projection = view.projection;
    let placed = &view.meshes[mesh];
    let steps = u32x16::from_fn(simd, |lane| lane as u32);
    let to_view = projection.to_view * placed.affine;
    let positions = placed.mesh.positions();
    let is_plain = placed.is_plain();
    for (first, triangles) in range.clone().step_by(LANES).zip(placed.mesh.triangles()[range].chunks(LANES)) {
        let mut corners = corners_to_columns(simd, positions, &in_lanes(triangles));
        let mut projected = corners;
        let mut all = SimdMask::from_bitmask(simd, (1 << triangles.len()) - 1);
        let (mut is_whole, mut is_behind): (Mask<S>, _) = (all, all);
        for corner in 0..3 {
            corners[corner] = corners[corner].transformed(&to_view);
            let point = projection.project_lanes(corners[corner]);
            // Stricter than clipping is, so that a corner that one triangle keeps is never cut from its neighbour.
            let is_past_near = (-corners[corner].z).simd_gt(projection.near.map_or(f32::MIN, |near| 1.01 * near));
            let is_within = (point.x - projection.center.x).abs().simd_lt(0.99 * GUARD)
                & (point.y - projection.center.y).abs().simd_lt(0.99 * GUARD);
            is_whole &= is_past_near & is_within & point.z.is_finite();
            is_behind &= (-corners[corner].z).simd_lt(projection.near.unwrap_or(f32::MIN));
            projected[corner] = point;
        }

        let mut piece = u32x16::splat(simd, 0);
        if !is_plain {
            (all, piece) = sort_out(view, placed, first as u32, corners, all);
            is_whole &= all;
        }
        let [a, b, c] = projected;
        let records = Triangles {
            x: [snap(a.x), snap(b.x), snap(c.x)],
            y: [snap(a.y), snap(b.y), snap(c.y)],
            reversed_depth: [a.z, b.z, c.z],
            mesh: u32x16::splat(simd, mesh as u32),
            index: steps + first as u32,
            piece,
        };
        let rects = records.rects(view.samples, projection.size);
        let [x, y, reversed_depth] = records.to_rows();
        bins.push_lanes(&rects, is_whole & rects.have_pixels(), |lane| {
            bytemuck::cast([x[lane], y[lane], reversed_depth[lane]])
        });
        for lane in set_lanes(all & !is_whole & !is_behind) {
            let corners = [corners[0].lane(lane), corners[1].lane(lane), corners[2].lane(lane)];
            add_pieces(view, corners, [mesh as u32, (first + lane) as u32, piece[lane]], bins);
        }
    }
}

/// Which of `lanes` are drawn, and their bits of [`Piece`]. They hold the triangles from `first`, with these `corners`.
#[inline(always)]
fn sort_out<S: Simd>(
    view: &View<'_>,
    placed: &Placed<'_>,
    first: u32,
    [a, b, c]: [Vec3Lanes<S>; 3],
    lanes: Mask<S>,
) -> (Mask<S>, u32x16<S>) {
    let normal = (b - a).cross(c - a);
    let away = if view.projection.is_parallel { -normal.z } else { normal.dot(a) };
    let backs = (if placed.is_mirrored() { away.simd_lt(0.0) } else { away.simd_gt(0.0) }).to_bitmask();
    let mut drawn = 0;
    let mut pieces = [0; LANES];
    for lane in set_lanes(lanes) {
        let material = placed.material(first + lane as u32);
        let is_culled = material.is_one_sided && !view.is_of_light && backs >> lane & 1 == 1;
        drawn |= u64::from(material.coverage != Coverage::Layer && !is_culled) << lane;
        pieces[lane] = if material.coverage == Coverage::Opaque { 0 } else { Piece::CUTOUT };
    }
    (Mask::from_bitmask(lanes.token(), drawn), u32x16::load_array(lanes.token(), pieces))
}

#[inline(always)]
fn snap<S: Simd>(pixels: Lanes<S>) -> i32x16<S> {
    let held = min(max(pixels, Lanes::splat(pixels.simd, -2.0 * GUARD)), Lanes::splat(pixels.simd, 2.0 * GUARD));
    (held * SUBPIXELS as f32).floor().to_int()
}

/// One axis of [`Triangle::rect`], within a `side` of the image.
#[inline(always)]
fn span<S: Simd>([a, b, c]: [i32x16<S>; 3], samples: Samples, side: u32) -> [i32x16<S>; 2] {
    let margin = samples.spread() * (SUBPIXELS / 8);
    let shift = SUBPIXELS.ilog2();
    let first = (a.min(b).min(c) + (SUBPIXELS / 2 - 1 - margin)) >> shift;
    [first.max(0), ((a.max(b).max(c) + (SUBPIXELS / 2 + margin)) >> shift).min(side as i32)]
}

#[cold]
fn add_pieces(view: &View<'_>, corners: [Vec3; 3], [mesh, index, bits]: [u32; 3], bins: &mut Share<Triangle>) {
    let polygon: Vec<_> = clip::to_projection(view.projection, corners)
        .into_iter()
        .map(|corner| view.projection.project(corner))
        .collect();
    let snap = |pixels: f32| (pixels.clamp(-GUARD, 1.5 * GUARD) * SUBPIXELS as f32).floor() as i32;
    for pair in polygon.windows(2).skip(1) {
        let piece = [polygon[0], pair[0], pair[1]];
        let x = piece.map(|corner| snap(corner.pixel.x));
        let y = piece.map(|corner| snap(corner.pixel.y));
        let triangle = Triangle {
            x,
            y,
            reversed_depth: piece.map(|corner| corner.reversed_depth),
            mesh,
            index,
            piece: bits | Piece::CLIPPED,
        };
        let Rect { min, max } = triangle.rect(view.samples);
        let size = view.projection.size;
        let max = [max[0].min(size.width() as u16), max[1].min(size.height() as u16)];
        if min[0] < max[0] && min[1] < max[1] {
            bins.push(Rect { min, max }, triangle);
        }
    }
}
