//! Depth of field. The picture is cut into slices by its circle of confusion, each is blurred by a disc, and they are laid
//! over each other from the back.
//!
//! A slice's opacity is its blurred share of all that is not in front of it (Ikoma and others 2021), so no gaps open between
//! slices. What a blurred edge uncovers is filled from what is behind it nearby. Wide discs are taken at a lower resolution.

use std::collections::BTreeMap;
use std::ops::Range;

use anim_math::Block;
use anim_math::simd::{Lanes, SimdLevel};
use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::{Frame, PLANES};
use crate::Lens;
use crate::projection::Projection;

/// The widest blur's radius, as a share of the picture's height.
const WIDEST: f32 = 0.1;

/// The slices' radii are 0, 1 and 2 pixels, and then each is this many times the last.
const GROWTH: f32 = 1.35;

/// A disc's radius is at least this many of the cells that it is taken over.
const CELLS: f32 = 3.5;

/// In a cell, the slice's own weighted planes and its weight come first. The same for what is behind it starts here.
const BEHIND: usize = 8;

/// Pixels across, and down.
type Area = [Range<usize>; 2];

struct Slices<'a> {
    frame: &'a Frame,
    /// Each pixel's place among the slices, which is 0 in focus and greater in front.
    places: Vec<f32>,
    /// How far past a patch the widest disc reaches.
    apron: usize,
}

/// Makes `blurred` what `frame` is through `lens`.
pub(crate) fn defocus(level: SimdLevel, frame: &Frame, projection: &Projection, lens: Lens, blurred: &mut Frame) {
    let size = frame.size();
    let widest = (WIDEST * size.height() as f32).max(2.0);
    let half = 0.5 * lens.aperture * projection.focal;
    // The circle of confusion is linear in the reversed depth.
    let (slope, sharp) =
        if projection.is_parallel { (half / lens.distance, -lens.distance) } else { (half, 1.0 / lens.distance) };
    let place = |reversed_depth: &f32| {
        let radius = (reversed_depth - sharp) * slope;
        let size = radius.abs().min(widest);
        (if size < 2.0 { size } else { 2.0 + libm::logf(0.5 * size) / libm::logf(GROWTH) }).copysign(radius)
    };
    let places: Vec<f32> = frame.reversed_depth.par_iter().with_min_len(4096).map(place).collect();
    let apron = reach(places.iter().fold(0.0, |most: f32, place| most.max(place.abs())).ceil() as i32);
    let slices = Slices { frame, places, apron };
    let side = (2 * apron).clamp(96, 1024);
    blurred.fit(size, false);
    blurred.bands(side).into_par_iter().enumerate().for_each(|(band, mut planes)| {
        let rows = band * side..band * side + planes[0].len() / frame.width;
        let patch = |left: usize| {
            let area = [left..(left + side).min(frame.width), rows.clone()];
            (area[0].clone(), dispatch!(level.token(), simd => slices.patch(simd, &area)))
        };
        for (columns, pixels) in (0..frame.width).into_par_iter().step_by(side).map(patch).collect::<Vec<_>>() {
            for (row, pixels) in pixels.chunks(columns.len()).enumerate() {
                for (index, plane) in planes.iter_mut().enumerate() {
                    let values = &mut plane[row * frame.width..][columns.clone()];
                    values
                        .iter_mut()
                        .zip(pixels)
                        .for_each(|(value, pixel)| *value = pixel[index] / pixel[PLANES].max(1e-20));
                }
            }
        }
    });
}

fn radius(slice: i32) -> f32 {
    if slice.abs() <= 2 { slice.abs() as f32 } else { 2.0 * libm::powf(GROWTH, (slice.abs() - 2) as f32) }
}

/// The side of a slice's cells, in pixels.
fn cell(slice: i32) -> usize {
    ((radius(slice) / CELLS) as usize).max(1)
}

/// How many pixels away a pixel of a slice may count.
fn reach(slice: i32) -> usize {
    radius(slice) as usize + 3 * cell(slice) + 1
}

/// Each cell of a disc, by its offsets from the top left, with its weight; and half the side of the square around them.
fn disc(slice: i32) -> (Vec<([usize; 2], f32)>, usize) {
    let cells = radius(slice) / cell(slice) as f32;
    // Coarse cells, and the way back from them, blur as much as a disc of one cell's radius does.
    let radius = if cell(slice) > 1 { (cells * cells - 1.0).sqrt() } else { cells };
    let half = (radius + 0.5) as usize;
    let tap = |index: usize| {
        let offsets = [index % (2 * half + 1), index / (2 * half + 1)];
        let [x, y] = offsets.map(|offset| offset as f32 - half as f32);
        (offsets, (radius + 0.5 - (x * x + y * y).sqrt()).min(1.0))
    };
    ((0..(2 * half + 1).pow(2)).map(tap).filter(|tap| tap.1 > 0.0).collect(), half)
}

impl Slices<'_> {
    fn grown(&self, area: &Area, margin: usize) -> Area {
        let sides = [self.frame.width, self.places.len() / self.frame.width];
        [0, 1].map(|axis| area[axis].start.saturating_sub(margin)..(area[axis].end + margin).min(sides[axis]))
    }

    /// The planes of each pixel of `area`, and after them the weight that they are to be divided by.
    #[simd]
    fn patch<S: Simd>(&self, simd: S, area: &Area) -> Vec<[f32; BEHIND]> {
        let mut extents = BTreeMap::<i32, Area>::new();
        let [columns, rows] = self.grown(area, self.apron);
        for y in rows {
            let mut x = columns.start;
            let places = &self.places[y * self.frame.width..][columns.clone()];
            let slice = |place: f32| (place + 1024.0) as i32 - 1024;
            for run in places.chunk_by(|a, b| slice(*a) == slice(*b)) {
                for slice in [slice(run[0]), slice(run[0]) + 1] {
                    let [across, down] = extents.entry(slice).or_insert([x..x, y..y]);
                    *across = across.start.min(x)..across.end.max(x + run.len());
                    down.end = y + 1;
                }
                x += run.len();
            }
        }
        let mut pixels = vec![[0.0; BEHIND]; area[0].len() * area[1].len()];
        for (slice, extent) in extents {
            let reached = self.grown(&extent, reach(slice));
            let part =
                [0, 1].map(|axis| reached[axis].start.max(area[axis].start)..reached[axis].end.min(area[axis].end));
            if part.iter().all(|range| !range.is_empty()) {
                self.lay(simd, slice, &part, area, &mut pixels);
            }
        }
        pixels
    }

    /// Lays a slice over `part` of the `pixels` of `area`.
    #[inline(always)]
    fn lay<S: Simd>(&self, simd: S, slice: i32, part: &Area, area: &Area, pixels: &mut [[f32; BEHIND]]) {
        let side = cell(slice);
        let (taps, half) = disc(slice);
        // Cells are counted from the picture's corner, so that patches agree. There is one more on each side to blend with.
        let [left, top] = [0, 1].map(|axis| (part[axis].start / side) as isize - 1);
        let [across, down] = [0, 1].map(|axis| (part[axis].end - 1) / side - part[axis].start / side + 3);
        let width = across + 2 * half;
        let mut cells = vec![Block::default(); width * (down + 2 * half)];
        let span = |first: isize, count: usize, most: usize| {
            let start = (first - half as isize) * side as isize;
            (start, start.max(0) as usize..((start + ((count + 2 * half) * side) as isize) as usize).min(most))
        };
        let (x0, columns) = span(left, across, self.frame.width);
        let (y0, rows) = span(top, down, self.places.len() / self.frame.width);
        let cell_of: Vec<usize> = columns.clone().map(|x| (x as isize - x0) as usize / side).collect();
        for y in rows {
            let row = &mut cells[(y as isize - y0) as usize / side * width..];
            for (x, &column) in columns.clone().zip(&cell_of) {
                let index = y * self.frame.width + x;
                let ahead = self.places[index] - slice as f32;
                if ahead < 1.0 {
                    let [a, b, c, d, e] = self.frame.pixel(index);
                    let values = f32x8::load_array(simd, [a, b, c, d, e, 1.0, 0.0, 0.0]);
                    let both = (values * (1.0 - ahead.abs()).max(0.0)).combine(values * (-ahead).clamp(0.0, 1.0));
                    let cell = &mut row[column];
                    cell.store(cell.load(simd) + both);
                }
            }
        }

        let mut blurred = vec![Block::default(); across * down];
        for (y, row) in blurred.chunks_mut(across).enumerate() {
            for &([right, lower], weight) in &taps {
                for (sum, cell) in row.iter_mut().zip(&cells[(y + lower) * width + right..]) {
                    sum.store(sum.load(simd) + cell.load(simd) * weight);
                }
            }
        }

        let between = |pixel: usize, first: isize| {
            let place = (2 * pixel + 1 + side) as isize - (2 * first + 2) * side as isize;
            (place as usize / (2 * side), (place as usize % (2 * side)) as f32 / (2 * side) as f32)
        };
        let places: Vec<_> = part[0].clone().map(|x| between(x, left)).collect();
        for y in part[1].clone() {
            let (row, lower) = between(y, top);
            let targets = &mut pixels[(y - area[1].start) * area[0].len() + part[0].start - area[0].start..];
            for (pixel, &(column, right)) in targets.iter_mut().zip(&places) {
                let cells = &blurred[row * across + column..];
                let upper = cells[0].load(simd) * (1.0 - right) + cells[1].load(simd) * right;
                let under = cells[across].load(simd) * (1.0 - right) + cells[across + 1].load(simd) * right;
                let both: Lanes<S> = upper * (1.0 - lower) + under * lower;
                let (own, behind) = both.split();
                if own[PLANES] > 1e-6 {
                    let known = f32x8::load_array(simd, *pixel);
                    let filled = known + behind * ((1.0 - known[PLANES]) / behind[PLANES].max(1e-20));
                    *pixel = ((own + filled * behind[PLANES]) * (1.0 / (own[PLANES] + behind[PLANES]))).to_array();
                }
            }
        }
    }
}
