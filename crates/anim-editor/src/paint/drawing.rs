//! What is painted straight into the frame, because it would be far too many triangles.

use std::sync::Arc;

use anim_raster::Image;
use egui::{Color32, PaintCallback, Pos2, Rect, Shape};

use super::blend;

pub(crate) enum Drawing {
    /// A picture, drawn from the top left, pixel for pixel, on black.
    Picture(Option<Arc<Image>>),
    /// Many traces that seldom change, and so are painted once.
    Backdrop(Vec<Trace>),
    Traces(Vec<Trace>),
}

/// The last backdrop, on clear pixels.
#[derive(Default)]
pub(super) struct Layer {
    /// The curves, with their area and scale.
    traces: Option<(Vec<Trace>, Rect, f32)>,
    pixels: Vec<[u8; 4]>,
}

/// A curve of the graph, with its keys as small squares. Places are in points.
#[derive(Clone)]
pub(crate) struct Trace {
    /// Its points, from left to right.
    pub(crate) line: Arc<[Pos2]>,
    pub(crate) keys: Arc<[Pos2]>,
    pub(crate) color: Color32,
    pub(crate) width: f32,
}

impl Drawing {
    pub(crate) fn in_rect(self, rect: Rect) -> Shape {
        Shape::Callback(PaintCallback { rect, callback: Arc::new(self) })
    }

    pub(super) fn of(callback: &PaintCallback) -> Option<&Self> {
        callback.callback.downcast_ref()
    }

    /// `area` is in pixels, and within the image.
    pub(super) fn paint(&self, image: &mut Image, area: Rect, scale: f32, backdrop: &mut Layer) {
        let width = image.size().width() as usize;
        let [left, right] = [area.left(), area.right()].map(|x| x.round() as usize);
        let [top, bottom] = [area.top(), area.bottom()].map(|y| y.round() as usize);
        if left >= right || top >= bottom {
            return;
        }
        let mut rows: Vec<&mut [[u8; 4]]> =
            image.pixels_mut().chunks_mut(width).take(bottom).skip(top).map(|row| &mut row[left..right]).collect();
        let pixels = Rect::from_x_y_ranges(left as f32..=right as f32, top as f32..=bottom as f32);
        match self {
            Self::Picture(picture) => {
                let mut own =
                    picture.iter().flat_map(|picture| picture.pixels().chunks(picture.size().width() as usize));
                for row in rows {
                    let drawn = own.next().map_or(&[][..], |drawn| &drawn[..drawn.len().min(row.len())]);
                    row[..drawn.len()].copy_from_slice(drawn);
                    row[drawn.len()..].fill([0, 0, 0, 255]);
                }
            }
            Self::Backdrop(traces) => backdrop.paint(traces, &mut rows, pixels, scale),
            Self::Traces(traces) => traces.iter().for_each(|trace| trace.paint(&mut rows, pixels.min, scale)),
        }
    }
}

impl Layer {
    /// Lays `traces` over `rows`, which are all the pixels of `area`.
    fn paint(&mut self, traces: &[Trace], rows: &mut [&mut [[u8; 4]]], area: Rect, scale: f32) {
        let wanted = Some((traces.to_vec(), area, scale));
        let width = rows[0].len();
        if self.traces != wanted {
            *self = Self { traces: wanted, pixels: vec![[0; 4]; width * rows.len()] };
            let mut clear: Vec<_> = self.pixels.chunks_mut(width).collect();
            traces.iter().for_each(|trace| trace.paint(&mut clear, area.min, scale));
        }
        for (row, over) in rows.iter_mut().zip(self.pixels.chunks(width)) {
            row.iter_mut().zip(over).for_each(|(pixel, over)| blend(pixel, *over));
        }
    }
}

/// Pictures are compared by identity.
impl PartialEq for Drawing {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Picture(own), Self::Picture(other)) => {
                own.as_ref().map(Arc::as_ptr) == other.as_ref().map(Arc::as_ptr)
            }
            (Self::Backdrop(own), Self::Backdrop(other)) | (Self::Traces(own), Self::Traces(other)) => own == other,
            _ => false,
        }
    }
}

/// Traces are compared by identity: a channel keeps its points until it changes.
impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.line, &other.line)
            && Arc::ptr_eq(&self.keys, &other.keys)
            && (self.color, self.width) == (other.color, other.width)
    }
}

impl Trace {
    /// Each column of pixels gets the span of heights that the line passes through there, with soft ends.
    fn paint(&self, rows: &mut [&mut [[u8; 4]]], corner: Pos2, scale: f32) {
        let width = rows[0].len();
        let height = rows.len() as f32;
        let color = self.color.to_array();
        let half = 0.5 * self.width * scale;
        let place = |point: &Pos2| (*point * scale - corner).to_pos2();
        let mut spans = vec![(f32::MAX, f32::MIN); width];
        for pair in self.line.windows(2) {
            let (from, to) = (place(&pair[0]), place(&pair[1]));
            let slope = (to.y - from.y) / (to.x - from.x).max(1e-4);
            for (column, span) in spans.iter_mut().enumerate().take((to.x + 1.0) as usize).skip(from.x as usize) {
                let enters = from.y + slope * (column as f32 - from.x).max(0.0);
                let leaves =
                    if to.x <= column as f32 + 1.0 { to.y } else { from.y + slope * (column as f32 + 1.0 - from.x) };
                *span = (span.0.min(enters.min(leaves)), span.1.max(enters.max(leaves)));
            }
        }
        for (column, (low, high)) in spans.into_iter().enumerate() {
            let top = (low - half).max(0.0);
            let bottom = (high + half).min(height);
            if top >= bottom {
                continue;
            }
            let first = top as i32 as usize;
            let last = (bottom as i32 as usize).min(rows.len() - 1);
            let faint = |cover: f32| color.map(|part| (f32::from(part) * cover) as u8);
            blend(&mut rows[first][column], faint(bottom.min(first as f32 + 1.0) - top));
            if last > first {
                rows[first + 1..last].iter_mut().for_each(|row| row[column] = color);
                blend(&mut rows[last][column], faint(bottom - last as f32));
            }
        }
        let half = 2.0 * scale;
        for key in self.keys.iter().map(place) {
            let columns = ((key.x - half + 0.5) as usize).min(width)..((key.x + half + 0.5) as usize).min(width);
            rows.iter_mut()
                .take((key.y + half + 0.5) as usize)
                .skip((key.y - half + 0.5) as usize)
                .for_each(|row| row[columns.clone()].fill(color));
        }
    }
}
