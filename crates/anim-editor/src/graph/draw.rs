//! Drawing the curves.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, StrokeKind, Vec2, pos2};

use super::gestures::{GRIP_GAP, Kind, grip_place, grips};
use super::{Channel, Graph};
use crate::axes::{GRID, LABELS, RULER, ticks};
use crate::paint::{Drawing, Trace};
use crate::session::Session;
use crate::widgets::{GOLD, diamond};

/// From the middle of a key's diamond to a corner, in points.
const DIAMOND: f32 = 4.5;

/// Past this many, selected keys are drawn as plain squares.
const MOST_DIAMONDS: usize = 300;

impl Graph {
    pub(super) fn draw(&mut self, painter: &Painter, session: &Session) {
        let axes = self.axes;
        let rect = self.axes.rect;
        axes.paint_times(painter, session.scene().duration());
        self.draw_grid(painter);

        let mut traces = Vec::new();
        let mut foremost = None;
        for channel in &mut self.channels {
            let trace = channel.trace(axes, self.flatness).clone();
            match channel.path == self.active {
                true => foremost = Some(Trace { width: 2.0, ..trace }),
                false => traces.push(Trace { color: trace.color.lerp_to_gamma(Color32::from_gray(22), 0.4), ..trace }),
            }
        }
        let selected: Vec<_> =
            self.selected().map(|(channel, key)| axes.place(channel.spot(channel.points[key]))).collect();
        let marks = Trace { line: [].into(), keys: selected.as_slice().into(), color: GOLD, width: 0.0 };
        for drawing in [Drawing::Backdrop(traces), Drawing::Traces(foremost.iter().cloned().chain([marks]).collect())] {
            painter.add(drawing.in_rect(rect.with_min_y(rect.top() + RULER)));
        }
        // Diamonds that overlapped would hide the curve.
        for trace in foremost.iter().filter(|trace| trace.keys.len() as f32 * 2.0 * DIAMOND <= rect.width()) {
            painter.extend(trace.keys.iter().map(|&key| diamond(key, DIAMOND, trace.color, Color32::BLACK)));
        }
        for (channel, (key, _, place)) in
            self.active_channel().into_iter().cycle().zip(self.shown_handles().into_iter().take(MOST_DIAMONDS))
        {
            painter.line_segment([axes.place(channel.spot(key)), place], Stroke::new(1.0, LABELS));
            painter.circle_filled(place, 3.0, Color32::WHITE);
        }
        painter.extend(
            selected
                .iter()
                .filter(|_| selected.len() <= MOST_DIAMONDS)
                .map(|&key| diamond(key, 5.5, GOLD, Color32::BLACK)),
        );
        self.draw_boxes(painter);
        painter.vline(axes.x_of(session.time()), rect.y_range(), Stroke::new(1.0, Color32::WHITE));
        if self.channels.is_empty() {
            let hint = "Choose a number on the left, and click here to key it".to_owned();
            let lines = painter.layout(hint, FontId::proportional(13.0), LABELS, rect.width() - 16.0);
            painter.galley(rect.center() - lines.size() / 2.0, lines, LABELS);
        }
    }

    /// Values are those of the active curve.
    fn draw_grid(&self, painter: &Painter) {
        let axes = self.axes;
        let rect = self.axes.rect;
        let font = FontId::proportional(11.0);
        let Some(channel) = self.active_channel() else { return };
        for (value, label) in ticks(axes.levels.map(|level| channel.value(level)), rect.height() / 28.0) {
            let y = axes.place(channel.spot(anim_curves::Key::new(0.0, value))).y;
            painter.hline(rect.x_range(), y, Stroke::new(1.0, GRID));
            painter.text(
                pos2(rect.left() + 2.0, y),
                Align2::LEFT_CENTER,
                label,
                font.clone(),
                Channel::color_of(&channel.path),
            );
        }
    }

    fn draw_boxes(&self, painter: &Painter) {
        if let Some(rect) = self.selection_box() {
            painter.rect_stroke(
                rect.expand(GRIP_GAP),
                0.0,
                Stroke::new(1.0, GOLD.gamma_multiply(0.4)),
                StrokeKind::Middle,
            );
            grips(rect).for_each(|(_, side, opposite)| {
                _ = painter.rect_filled(Rect::from_center_size(grip_place(side, opposite), Vec2::splat(7.0)), 0.0, GOLD)
            });
        }
        if let Some(gesture) =
            self.gesture.as_ref().filter(|gesture| matches!(gesture.kind, Kind::Band | Kind::ZoomBox))
        {
            painter.rect(
                Rect::from_two_pos(gesture.start, gesture.last),
                0.0,
                Color32::from_white_alpha(10),
                Stroke::new(1.0, LABELS),
                StrokeKind::Middle,
            );
        }
    }
}
