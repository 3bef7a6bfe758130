//! The samples that a triangle covers, by edge functions in integers (Pineda 1988).
//!
//! The tests are exact, and a sample on an edge belongs to the triangle whose top or left edge that is. So triangles
//! that share an edge or a corner leave no sample out and take none twice.

use anim_math::simd::{LANES, Lanes};
use fearless_simd::{i32x16, mask32x16, prelude::*};
use fearless_simd_macros::simd;

use super::cutout::Cutout;
use super::visits::Visits;
use super::{Piece, SUBPIXELS, Triangle, Triangles, View};
use crate::rows::{in_lanes, prefetch_normals};
use crate::tile::{BLOCKS_ACROSS, TILE, Tile, lane_pixels};

/// An eighth of a pixel, the step between places where samples can be.
const EIGHTH: i32 = SUBPIXELS / 8;

/// A triangle that spans no more pixels than this has edge functions that fit 32 bits all over a tile.
const SMALL: i32 = 24;

/// `across * x + down * y + offset` is at least 0 inside, for a sample at x and y in [`SUBPIXELS`] from the first
/// corner.
#[derive(Clone, Copy)]
struct Edge {
    across: i32,
    down: i32,
    offset: i64,
}

/// Draws up to sixteen in order. They are the items from `first`.
#[inline(always)]
pub(super) fn triangles<S: Simd, const SAMPLES: usize>(
    simd: S,
    view: &View<'_>,
    (triangles, first): (&[&Triangle], u32),
    visits: &mut Visits,
    tile: &mut Tile,
) {
    let records = in_lanes(triangles).map(|&own| own);
    let lanes = Triangles::load(simd, &records);
    if !view.is_of_light && lanes.mesh.simd_eq(records[0].mesh).all_true() {
        // Shading will want them soon, and a mesh's triangles may be in any order.
        let mesh = view.meshes[records[0].mesh as usize].mesh;
        records.iter().for_each(|record| prefetch_normals(simd, mesh, record.index));
    }
    let smalls = Smalls::new(&lanes, tile.origin);
    let mut rects = lanes.rects(tile.samples, view.projection.size);
    // A large one finds its own blocks, so it is visited once.
    for (axis, origin) in tile.origin.into_iter().enumerate() {
        rects.min[axis] = smalls.lanes.select(rects.min[axis], i32x16::splat(simd, origin as i32));
        rects.max[axis] = smalls.lanes.select(rects.max[axis], i32x16::splat(simd, origin as i32 + 1));
    }
    visits.find(simd, &rects, triangles.len(), tile.origin);
    let are_small = smalls.lanes.to_bitmask();
    for (lane, block) in visits.iter() {
        if are_small >> lane & 1 == 1 {
            smalls.fill::<SAMPLES>(simd, (lane, block), tile, first + lane as u32);
        } else if records[lane].piece & Piece::CUTOUT == 0 {
            large::<S, SAMPLES>(simd, records[lane], None, tile, first + lane as u32);
        } else {
            cutout::<S, SAMPLES>(simd, view, records[lane], tile, first + lane as u32);
        }
    }
}

#[simd]
fn cutout<S: Simd, const SAMPLES: usize>(simd: S, view: &View<'_>, triangle: &Triangle, tile: &mut Tile, item: u32) {
    large::<S, SAMPLES>(simd, triangle, Some(&Cutout::new(view, triangle)), tile, item);
}

/// Small triangles, which are set up together. Their edge functions give the reversed depth too.
struct Smalls<S: Simd> {
    lanes: mask32x16<S>,
    /// The numbers of an [`Edge`] opposite the second corner and the third, from the tile's first pixel centre.
    edges: [[[i32; LANES]; 3]; 2],
    /// The sum of all three edge functions, which is the same everywhere.
    total: [i32; LANES],
    /// The reversed depth at the first corner, and its rise for a unit of each of `edges`.
    reversed_depth: [[f32; LANES]; 3],
}

impl<S: Simd> Smalls<S> {
    #[inline(always)]
    fn new(
        Triangles { x, y, reversed_depth: [first, second, third], piece, .. }: &Triangles<S>,
        origin: [u32; 2],
    ) -> Self {
        let zero = i32x16::splat(first.simd, 0);
        let [x1, y1, x2, y2] = [x[1] - x[0], y[1] - y[0], x[2] - x[0], y[2] - y[0]];
        let lanes = x1.abs().max(y1.abs()).max(x2.abs()).max(y2.abs()).simd_le(SMALL * SUBPIXELS)
            & (*piece & Piece::CUTOUT).simd_eq(0);
        let area = x1 * y2 - x2 * y1;
        let sign = area.max(zero - 1).min(zero + 1);
        let [left, top] = origin.map(|pixel| pixel as i32 * SUBPIXELS + SUBPIXELS / 2);
        let mut total = area.abs();
        let mut edges = [[[0; LANES]; 3]; 3];
        for (edge, (across, down)) in edges.iter_mut().zip([(y1 - y2, x2 - x1), (y2, -x2), (-y1, x1)]) {
            let (across, down) = (across * sign, down * sign);
            let bias = (across.simd_gt(0) | (across.simd_eq(0) & down.simd_gt(0))).select(zero, zero - 1);
            let offset = (-x[0] + left) * across + (-y[0] + top) * down + bias;
            *edge = [across.to_array(), down.to_array(), offset.to_array()];
            total += bias;
        }
        let inverse = Lanes::splat(first.simd, 1.0) / area.abs().to_float::<Lanes<S>>();
        let rises = [(*second - *first) * inverse, (*third - *first) * inverse];
        let reversed_depth = [first.to_array(), rises[0].to_array(), rises[1].to_array()];
        Self { lanes, edges: [edges[1], edges[2]], total: total.to_array(), reversed_depth }
    }

    #[inline(always)]
    fn fill<const SAMPLES: usize>(&self, simd: S, (lane, block): (usize, usize), tile: &mut Tile, item: u32) {
        let [columns, rows] = lane_pixels(simd);
        let [b, c] = &self.edges;
        let [first, to_second, to_third] = &self.reversed_depth;
        let left = block as u32 % BLOCKS_ACROSS * 4;
        let top = block as u32 / BLOCKS_ACROSS * 4;
        let x = (columns + left as i32) * SUBPIXELS;
        let y = (rows + top as i32) * SUBPIXELS;
        let centers = [x * b[0][lane] + y * b[1][lane] + b[2][lane], x * c[0][lane] + y * c[1][lane] + c[2][lane]];
        for sample in 0..SAMPLES {
            let [across, down] = if SAMPLES == 1 { [0, 0] } else { tile.samples.0[sample] };
            let second = centers[0] + (across * b[0][lane] + down * b[1][lane]) * EIGHTH;
            let third = centers[1] + (across * c[0][lane] + down * c[1][lane]) * EIGHTH;
            let inside = ((-second - third + self.total[lane]) | second | third).simd_ge(0);
            let rise = second.to_float::<Lanes<S>>() * to_second[lane] + third.to_float::<Lanes<S>>() * to_third[lane];
            tile.offer((block, sample), inside, rise + first[lane], item);
        }
    }
}

/// A block's first pixel centre, in [`SUBPIXELS`] from the triangle's first corner.
#[inline(always)]
fn from_corner(triangle: &Triangle, tile: &Tile, block: usize) -> [i32; 2] {
    let [x, y] = tile.block_origin(block);
    [x * SUBPIXELS + SUBPIXELS / 2 - triangle.x[0], y * SUBPIXELS + SUBPIXELS / 2 - triangle.y[0]]
}

/// Edge functions in 64 bits at each block, and in 32 within it, where eighths of a pixel are fine enough.
#[inline(always)]
fn large<S: Simd, const SAMPLES: usize>(
    simd: S,
    triangle: &Triangle,
    cutout: Option<&Cutout<'_>>,
    tile: &mut Tile,
    item: u32,
) {
    let Triangle { x, y, .. } = *triangle;
    let [x1, y1] = [x[1] - x[0], y[1] - y[0]];
    let [x2, y2] = [x[2] - x[0], y[2] - y[0]];
    let area = i64::from(x1) * i64::from(y2) - i64::from(x2) * i64::from(y1);
    let sign = area.signum() as i32;
    let edge = |across: i32, down: i32, offset: i64| {
        let (across, down) = (across * sign, down * sign);
        let is_top_or_left = (across > 0) | ((across == 0) & (down > 0));
        Edge { across, down, offset: offset - i64::from(!is_top_or_left) }
    };
    // Each is opposite a corner, and in proportion to that corner's weight. With no area, all are -1.
    let edges = [edge(y1 - y2, x2 - x1, area.abs()), edge(y2, -x2, 0), edge(-y1, x1, 0)];
    let [columns, rows] = lane_pixels(simd);
    let (mut in_block, mut best) = ([columns; 3], [0; 3]);
    for (index, edge) in edges.iter().enumerate() {
        in_block[index] = columns * (8 * edge.across) + rows * (8 * edge.down);
        // The most that it rises from the block's first pixel centre to any of its samples.
        best[index] = 24 * (edge.across.max(0) + edge.down.max(0)) + 3 * (edge.across.abs() + edge.down.abs());
    }
    let [first, second, third] = triangle.reversed_depth.map(f64::from);
    let slope = |b: i32, c: i32| (f64::from(b) * (second - first) + f64::from(c) * (third - first)) / area.abs() as f64;
    let slopes = [slope(edges[1].across, edges[2].across), slope(edges[1].down, edges[2].down)];
    let [across, down] = slopes.map(|slope| (slope * f64::from(SUBPIXELS)) as f32);
    let rise = columns.to_float::<Lanes<S>>() * across + rows.to_float::<Lanes<S>>() * down;

    let at = |edge: Edge, [x, y]: [i32; 2]| {
        i64::from(edge.across) * i64::from(x) + i64::from(edge.down) * i64::from(y) + edge.offset
    };
    let [left, top] = from_corner(triangle, tile, 0).map(|place| place - SUBPIXELS / 2);
    let right = left + TILE[0] as i32 * SUBPIXELS;
    let bottom = top + TILE[1] as i32 * SUBPIXELS;
    let mut fills_tile = true;
    for edge in edges {
        let corners =
            [at(edge, [left, top]), at(edge, [right, top]), at(edge, [left, bottom]), at(edge, [right, bottom])];
        if corners.iter().all(|&value| value < 0) {
            return;
        }
        fills_tile &= corners.iter().all(|&value| value >= 0);
    }

    for block in tile.blocks_in(triangle.rect(tile.samples)) {
        let [x, y] = from_corner(triangle, tile, block);
        let mut values = [0; 3];
        if !fills_tile {
            for (value, edge) in values.iter_mut().zip(edges) {
                *value = (at(edge, [x, y]) >> EIGHTH.ilog2()).clamp(-1 << 30, 1 << 30) as i32;
            }
            if (values[0] + best[0]) | (values[1] + best[1]) | (values[2] + best[2]) < 0 {
                continue;
            }
        }
        let reversed_depth = rise + (first + slopes[0] * f64::from(x) + slopes[1] * f64::from(y)) as f32;
        for sample in 0..SAMPLES {
            let offset = if SAMPLES == 1 { [0, 0] } else { tile.samples.0[sample] };
            let mut signs = i32x16::splat(simd, 0);
            for (index, edge) in edges.iter().enumerate().filter(|_| !fills_tile) {
                signs |= in_block[index] + (values[index] + edge.across * offset[0] + edge.down * offset[1]);
            }
            let shift = (across * offset[0] as f32 + down * offset[1] as f32) * 0.125;
            let mut covered = signs.simd_ge(0);
            if let Some(cutout) = cutout {
                let is_nearer = (reversed_depth + shift).simd_gt(tile.reversed_depth[sample][block].load(simd));
                covered = cutout.kept(tile.sample_places(simd, block, sample), covered & is_nearer);
            }
            tile.offer((block, sample), covered, reversed_depth + shift, item);
        }
    }
}
