//! Which parts of a frame differ from the last, in cells of a few pixels.

use std::ops::Range;
use std::sync::Arc;

use anim_raster::{Image, Size};
use egui::epaint::{CircleShape, ClippedShape, EllipseShape, TextShape};
use egui::{Rect, Shape};

use super::Drawing;

/// A cell's side, in pixels.
const SIDE: usize = 16;

/// The pixels by which rounding and soft edges may take a shape out of its box.
const FRINGE: f32 = 2.0;

/// A shape is looked for among this many of the last frame's. If more than that have gone, some are painted for nothing.
const SEARCH: usize = 128;

/// A shape that can be seen.
pub(super) struct Mark {
    pub(super) shape: ClippedShape,
    /// It holds all of its pixels, and is within the image.
    pub(super) bounds: Rect,
}

/// The cells that must be painted again.
pub(super) struct Damage {
    across: usize,
    cells: Vec<bool>,
}

impl Mark {
    /// In the order of `shapes`, for an image whose pixels are `whole`.
    pub(super) fn all(mut shapes: Vec<ClippedShape>, whole: Rect, scale: f32) -> Vec<Self> {
        let mut marks = Vec::with_capacity(shapes.len());
        shapes.reverse();
        while let Some(ClippedShape { clip_rect, shape }) = shapes.pop() {
            let fringe = match shape {
                Shape::Vec(inner) => {
                    shapes.extend(inner.into_iter().rev().map(|shape| ClippedShape { clip_rect, shape }));
                    continue;
                }
                Shape::Callback(_) => 0.0,
                // egui's boxes leave out mitres, and half of a stroke that is round the outside.
                Shape::Circle(CircleShape { stroke, .. }) | Shape::Ellipse(EllipseShape { stroke, .. }) => {
                    FRINGE + stroke.width * scale
                }
                Shape::Path(ref path) => FRINGE + 2.0 * path.stroke.width * scale,
                _ => FRINGE,
            };
            let bounds =
                (shape.visual_bounding_rect() * scale).expand(fringe).intersect(clip_rect * scale).intersect(whole);
            marks.extend(bounds.is_positive().then_some(Self { shape: ClippedShape { clip_rect, shape }, bounds }));
        }
        marks
    }

    /// Laid-out text and drawings are compared by identity.
    fn is_same(&self, other: &Self) -> bool {
        let look = |own: &TextShape| {
            (own.pos, own.underline, own.fallback_color, own.override_text_color, own.opacity_factor, own.angle)
        };
        (self.bounds, self.shape.clip_rect) == (other.bounds, other.shape.clip_rect)
            && match (&self.shape.shape, &other.shape.shape) {
                (Shape::Text(own), Shape::Text(other)) => {
                    Arc::ptr_eq(&own.galley, &other.galley) && look(own) == look(other)
                }
                (Shape::Callback(own), Shape::Callback(other)) => Drawing::of(own) == Drawing::of(other),
                (own, other) => own == other,
            }
    }
}

impl Damage {
    /// Whatever is not in both frames, in the same order. With no `old` frame, that is everything.
    pub(super) fn between(old: Option<&[Mark]>, new: &[Mark], size: Size) -> Self {
        let [across, down] = [size.width(), size.height()].map(|side| (side as usize).div_ceil(SIDE));
        let mut damage = Self { across, cells: vec![old.is_none(); across * down] };
        let Some(mut old) = old else { return damage };
        for mark in new {
            match old.iter().take(SEARCH).position(|other| other.is_same(mark)) {
                Some(gone) => {
                    old[..gone].iter().for_each(|other| damage.add(other.bounds));
                    old = &old[gone + 1..];
                }
                None => damage.add(mark.bounds),
            }
        }
        old.iter().for_each(|other| damage.add(other.bounds));
        // A drawing is painted whole or not at all.
        let mut drawings: Vec<&Mark> =
            new.iter().filter(|mark| matches!(mark.shape.shape, Shape::Callback(_))).collect();
        while let Some(place) = drawings.iter().position(|mark| damage.touches(mark.bounds)) {
            damage.add(drawings.swap_remove(place).bounds);
        }
        damage
    }

    fn add(&mut self, bounds: Rect) {
        let [columns, rows] = cells_of(bounds);
        rows.for_each(|row| self.cells[row * self.across..][columns.clone()].fill(true));
    }

    /// Whether any of it is in `bounds`, which are within the image.
    pub(super) fn touches(&self, bounds: Rect) -> bool {
        self.has(bounds, true)
    }

    #[inline]
    fn has(&self, bounds: Rect, is_damaged: bool) -> bool {
        let [columns, mut rows] = cells_of(bounds);
        rows.any(|row| self.cells[row * self.across..][columns.clone()].contains(&is_damaged))
    }

    /// Shows `visit` rectangles that do not overlap, and hold all of it that is in `bounds`.
    #[inline]
    pub(super) fn each_part_in(&self, bounds: Rect, mut visit: impl FnMut(Rect)) {
        if !bounds.is_positive() {
            return;
        } else if !self.has(bounds, false) {
            return visit(Rect::EVERYTHING);
        }
        let [columns, rows] = cells_of(bounds);
        let pixels = |cells: Range<usize>| (cells.start * SIDE) as i32 as f32..=(cells.end * SIDE) as i32 as f32;
        for row in rows {
            let mut end = columns.start;
            for run in self.cells[row * self.across..][columns.clone()].chunk_by(|a, b| a == b) {
                end += run.len();
                if run[0] {
                    visit(Rect::from_x_y_ranges(pixels(end - run.len()..end), pixels(row..row + 1)));
                }
            }
        }
    }

    /// Makes its pixels of `image` transparent.
    pub(super) fn clear(&self, image: &mut Image) {
        let width = image.size().width() as usize;
        for (y, row) in image.pixels_mut().chunks_mut(width).enumerate() {
            let cells = row.chunks_mut(SIDE).zip(&self.cells[y / SIDE * self.across..]);
            cells.filter(|own| *own.1).for_each(|(pixels, _)| pixels.fill([0; 4]));
        }
    }
}

/// The columns and the rows of the cells that have a pixel's centre in `bounds`, which are within the image.
#[inline]
fn cells_of(bounds: Rect) -> [Range<usize>; 2] {
    let along = |low: f32, high: f32| {
        let first = low as i32 as usize / SIDE;
        first..((high - 0.25) as i32 as usize / SIDE + 1).max(first)
    };
    [along(bounds.min.x, bounds.max.x), along(bounds.min.y, bounds.max.y)]
}
