//! The samples that a triangle covers, by edge functions in integers (Pineda 1988).
//!
//! The tests are exact, and a sample on an edge belongs to the triangle whose top or left edge that is. So triangles
//! that share an edge or a corner leave no sample out and take none twice.

use anim_math::simd::Lanes;
use fearless_simd::{i32x16, prelude::*};

use super::{SUBPIXELS, Triangle};
use crate::tile::{Rect, TILE, Tile, lane_pixels};

/// An eighth of a pixel, the step between places where samples can be.
const EIGHTH: i32 = SUBPIXELS / 8;

/// A triangle that spans no more pixels than this has edge functions that fit 32 bits all over its blocks.
const SMALL: i32 = 24;

/// `across * x + down * y + offset` is at least 0 inside, for a sample at x and y in [`SUBPIXELS`] from the first corner.
#[derive(Clone, Copy)]
struct Edge {
    across: i32,
    down: i32,
    offset: i64,
}

#[inline(always)]
pub(super) fn triangle<S: Simd, const SAMPLES: usize>(simd: S, triangle: &Triangle, tile: &mut Tile, item: u32) {
    let Triangle { x, y, .. } = *triangle;
    let ([x1, y1], [x2, y2]) = ([x[1] - x[0], y[1] - y[0]], [x[2] - x[0], y[2] - y[0]]);
    let area = i64::from(x1) * i64::from(y2) - i64::from(x2) * i64::from(y1);
    let sign = area.signum() as i32;
    let edge = |across: i32, down: i32, offset: i64| {
        let (across, down) = (across * sign, down * sign);
        let is_top_or_left = (across > 0) | ((across == 0) & (down > 0));
        Edge { across, down, offset: offset - i64::from(!is_top_or_left) }
    };
    // Each is opposite a corner, and in proportion to that corner's weight. With no area, all are -1.
    let edges = [edge(y1 - y2, x2 - x1, area.abs()), edge(y2, -x2, 0), edge(-y1, x1, 0)];
    let rect = triangle.rect(tile.samples);
    if x1.abs().max(y1.abs()).max(x2.abs()).max(y2.abs()) <= SMALL * SUBPIXELS {
        small::<S, SAMPLES>(simd, triangle, edges, (rect, area), tile, item);
    } else {
        large::<S, SAMPLES>(simd, triangle, edges, (rect, area), tile, item);
    }
}

/// A block's first pixel centre, in [`SUBPIXELS`] from the triangle's first corner.
#[inline(always)]
fn from_corner(triangle: &Triangle, tile: &Tile, block: usize) -> [i32; 2] {
    let [x, y] = tile.block_origin(block);
    [x * SUBPIXELS + SUBPIXELS / 2 - triangle.x[0], y * SUBPIXELS + SUBPIXELS / 2 - triangle.y[0]]
}

/// Next to no set-up, and no test that skips a block. The edge functions give the nearness too.
#[inline(always)]
fn small<S: Simd, const SAMPLES: usize>(
    simd: S,
    triangle: &Triangle,
    edges: [Edge; 3],
    (rect, area): (Rect, i64),
    tile: &mut Tile,
    item: u32,
) {
    let ([first, second, third], [_, b, c]) = (triangle.nearness, edges);
    let inverse = 1.0 / area.abs() as f32;
    let (rises, total) = (
        [(second - first) * inverse, (third - first) * inverse],
        edges.iter().map(|edge| edge.offset as i32).sum::<i32>(),
    );
    let [columns, rows] = lane_pixels(simd);
    let (columns, rows) = (columns * SUBPIXELS, rows * SUBPIXELS);
    for block in tile.blocks_in(rect) {
        let [left, top] = from_corner(triangle, tile, block);
        for sample in 0..SAMPLES {
            let [across, down] = if SAMPLES == 1 { [0, 0] } else { tile.samples.0[sample] };
            let (x, y) = (columns + (left + across * EIGHTH), rows + (top + down * EIGHTH));
            let (second, third) =
                (x * b.across + y * b.down + b.offset as i32, x * c.across + y * c.down + c.offset as i32);
            let inside = ((i32x16::splat(simd, total) - second - third) | second | third).simd_ge(0);
            let nearness = second.to_float::<Lanes<S>>() * rises[0] + third.to_float::<Lanes<S>>() * rises[1] + first;
            tile.offer((block, sample), inside, nearness, item);
        }
    }
}

/// Edge functions in 64 bits at each block, and in 32 within it, where eighths of a pixel are fine enough.
#[inline(always)]
fn large<S: Simd, const SAMPLES: usize>(
    simd: S,
    triangle: &Triangle,
    edges: [Edge; 3],
    (rect, area): (Rect, i64),
    tile: &mut Tile,
    item: u32,
) {
    let [columns, rows] = lane_pixels(simd);
    let (mut in_block, mut best) = ([columns; 3], [0; 3]);
    for (index, edge) in edges.iter().enumerate() {
        in_block[index] = columns * (8 * edge.across) + rows * (8 * edge.down);
        // The most that it rises from the block's first pixel centre to any of its samples.
        best[index] = 24 * (edge.across.max(0) + edge.down.max(0)) + 3 * (edge.across.abs() + edge.down.abs());
    }
    let [first, second, third] = triangle.nearness.map(f64::from);
    let slope = |b: i32, c: i32| (f64::from(b) * (second - first) + f64::from(c) * (third - first)) / area.abs() as f64;
    let slopes = [slope(edges[1].across, edges[2].across), slope(edges[1].down, edges[2].down)];
    let [across, down] = slopes.map(|slope| (slope * f64::from(SUBPIXELS)) as f32);
    let rise = columns.to_float::<Lanes<S>>() * across + rows.to_float::<Lanes<S>>() * down;

    let at = |edge: Edge, [x, y]: [i32; 2]| {
        i64::from(edge.across) * i64::from(x) + i64::from(edge.down) * i64::from(y) + edge.offset
    };
    let [left, top] = from_corner(triangle, tile, 0).map(|place| place - SUBPIXELS / 2);
    let (right, bottom) = (left + TILE[0] as i32 * SUBPIXELS, top + TILE[1] as i32 * SUBPIXELS);
    let mut fills_tile = true;
    for edge in edges {
        let corners =
            [at(edge, [left, top]), at(edge, [right, top]), at(edge, [left, bottom]), at(edge, [right, bottom])];
        if corners.iter().all(|&value| value < 0) {
            return;
        }
        fills_tile &= corners.iter().all(|&value| value >= 0);
    }

    for block in tile.blocks_in(rect) {
        let ([x, y], mut values) = (from_corner(triangle, tile, block), [0; 3]);
        if !fills_tile {
            for (value, edge) in values.iter_mut().zip(edges) {
                *value = (at(edge, [x, y]) >> EIGHTH.ilog2()).clamp(-1 << 30, 1 << 30) as i32;
            }
            if (values[0] + best[0]) | (values[1] + best[1]) | (values[2] + best[2]) < 0 {
                continue;
            }
        }
        let nearness = rise + (first + slopes[0] * f64::from(x) + slopes[1] * f64::from(y)) as f32;
        for sample in 0..SAMPLES {
            let (offset, mut signs) =
                (if SAMPLES == 1 { [0, 0] } else { tile.samples.0[sample] }, i32x16::splat(simd, 0));
            for (index, edge) in edges.iter().enumerate().filter(|_| !fills_tile) {
                signs |= in_block[index] + (values[index] + edge.across * offset[0] + edge.down * offset[1]);
            }
            let shift = (across * offset[0] as f32 + down * offset[1] as f32) * 0.125;
            tile.offer((block, sample), signs.simd_ge(0), nearness + shift, item);
        }
    }
}
