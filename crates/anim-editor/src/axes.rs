//! From times and levels to the screen. A level is a value's share of its own curve's range.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, pos2};

/// The strip of times along the top, in points.
pub(crate) const RULER: f32 = 16.0;

pub(crate) const GRID: Color32 = Color32::from_gray(42);
pub(crate) const LABELS: Color32 = Color32::from_gray(150);

/// The least and the most that an axis may span.
const SPANS: [f64; 2] = [1e-4, 1e7];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Axes {
    pub(crate) rect: Rect,
    /// The times at the left and the right.
    pub(crate) times: [f64; 2],
    /// The values at the bottom and the top.
    pub(crate) levels: [f64; 2],
}

/// A time and a level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub(crate) time: f64,
    pub(crate) level: f64,
}

impl Default for Axes {
    fn default() -> Self {
        Self { rect: Rect::from_min_max(Pos2::ZERO, pos2(100.0, 100.0)), times: [0.0, 1.0], levels: [0.0, 1.0] }
    }
}

pub(crate) fn share(value: f64, [from, to]: [f64; 2]) -> f64 {
    (value - from) / (to - from)
}

pub(crate) fn between([from, to]: [f64; 2], share: f64) -> f64 {
    from + (to - from) * share
}

impl Axes {
    pub(crate) fn fit(&mut self, times: [f64; 2]) {
        self.times = [between(times, -0.06), between(times, 1.03)];
        self.levels = [-0.15, 1.15];
    }

    fn sides(&self) -> [[f64; 2]; 2] {
        [
            [self.rect.left(), self.rect.right()].map(f64::from),
            [self.rect.bottom(), self.rect.top() + RULER].map(f64::from),
        ]
    }

    pub(crate) fn place(&self, Spot { time, level }: Spot) -> Pos2 {
        let [across, up] = self.sides();
        pos2(
            between(across, share(time, self.times)).clamp(-1e6, 1e6) as f32,
            between(up, share(level, self.levels)).clamp(-1e6, 1e6) as f32,
        )
    }

    pub(crate) fn x_of(&self, time: f64) -> f32 {
        self.place(Spot { time, level: 0.0 }).x
    }

    /// Paints the background, which is lighter within a scene's `duration`, and the ruler.
    pub(crate) fn paint_times(&self, painter: &Painter, duration: f64) {
        let rect = self.rect;
        let [start, end] = [0.0, duration].map(|time| rect.x_range().clamp(self.x_of(time)));
        for (part, gray) in
            [(rect.with_max_x(start), 12), (rect.with_min_x(start).with_max_x(end), 22), (rect.with_min_x(end), 12)]
        {
            painter.rect_filled(part, 0.0, Color32::from_gray(gray));
        }
        painter.rect_filled(rect.with_max_y(rect.top() + RULER), 0.0, GRID);
        for (time, label) in ticks(self.times, rect.width() / 55.0) {
            let x = self.x_of(time);
            painter.vline(x, rect.y_range(), Stroke::new(1.0, GRID));
            painter.text(pos2(x, rect.top() + 1.0), Align2::CENTER_TOP, label, FontId::proportional(11.0), LABELS);
        }
    }

    pub(crate) fn spot(&self, place: Pos2) -> Spot {
        let [across, up] = self.sides();
        Spot {
            time: between(self.times, share(place.x.into(), across)),
            level: between(self.levels, share(place.y.into(), up)),
        }
    }

    /// Shows what is in `rect` now, unless that is too near or too far.
    pub(crate) fn zoom_to(&mut self, rect: Rect) {
        let (low, high) = (self.spot(rect.left_bottom()), self.spot(rect.right_top()));
        for (own, new) in [(&mut self.times, [low.time, high.time]), (&mut self.levels, [low.level, high.level])] {
            *own = if (SPANS[0]..=SPANS[1]).contains(&(new[1] - new[0])) { new } else { *own };
        }
    }

    /// Magnifies about `pivot`, and then slides by `shift`.
    pub(crate) fn adjust(&mut self, pivot: Pos2, factor: Vec2, shift: Vec2) {
        let plot = self.rect.with_min_y(self.rect.top() + RULER);
        self.zoom_to(Rect::from_min_max(
            pivot + (plot.min - pivot) / factor - shift,
            pivot + (plot.max - pivot) / factor - shift,
        ));
    }
}

/// Round numbers in `range`, at most `most` of them, each with its label.
pub(crate) fn ticks(range: [f64; 2], most: f32) -> impl Iterator<Item = (f64, String)> {
    let rough = (range[1] - range[0]) / f64::from(most.max(1.0));
    let power = libm::exp10(libm::log10(rough).floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= rough).unwrap_or(10.0 * power);
    let first = (range[0] / step).ceil();
    let decimals = (-libm::log10(step)).ceil().clamp(0.0, 9.0) as usize;
    let values = (0..=most as u32).map(move |index| (first + f64::from(index)) * step + 0.0);
    values.filter(move |&value| value <= range[1]).map(move |value| (value, format!("{value:.decimals$}")))
}
