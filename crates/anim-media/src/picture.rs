//! The pixels that every encoder takes.

use std::ops::Range;

/// A picture in 8-bit sRGB with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture<'a> {
    /// The width, in pixels; at least 1.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Row by row from the top left.
    pub pixels: &'a [[u8; 4]],
}

/// A box of a picture.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub(crate) columns: Range<usize>,
    pub(crate) rows: Range<usize>,
}

impl Picture<'_> {
    /// The smallest box that holds every change from the picture `before`. It is never empty.
    pub(crate) fn changed_since(self, before: Option<Picture<'_>>) -> Window {
        let (width, height) = (self.width as usize, self.height as usize);
        let Some(before) = before else { return Window { columns: 0..width, rows: 0..height } };
        let (mut columns, mut rows) = (width..0, height..0);
        for (y, (new, old)) in self.pixels.chunks(width).zip(before.pixels.chunks(width)).enumerate() {
            let mut changes = (0..width).filter(|&x| new[x] != old[x]);
            if let Some(first) = changes.next() {
                columns = columns.start.min(first)..columns.end.max(changes.next_back().unwrap_or(first) + 1);
                rows = rows.start.min(y)..y + 1;
            }
        }
        if rows.is_empty() { Window { columns: 0..1, rows: 0..1 } } else { Window { columns, rows } }
    }

    /// The pixels of a box, row by row.
    pub(crate) fn crop(self, Window { columns, rows }: &Window) -> Vec<[u8; 4]> {
        let lines = self.pixels.chunks(self.width as usize).take(rows.end).skip(rows.start);
        lines.flat_map(|line| &line[columns.clone()]).copied().collect()
    }
}
