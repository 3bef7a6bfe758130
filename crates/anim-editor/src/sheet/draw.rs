//! Drawing the dope sheet.

use std::collections::BTreeSet;

use egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, StrokeKind, pos2, vec2};

use super::gestures::Kind;
use super::rows::{Row, Tick, time_of};
use super::{NAMES, ROW, Sheet};
use crate::axes::LABELS;
use crate::session::Session;
use crate::widgets::{GOLD, MARKER, diamond};

/// A row with more keys than this shows them as lines, and shows no holds.
const MOST_DIAMONDS: usize = 80;

const KEY: Color32 = Color32::from_gray(205);

impl Sheet {
    pub(super) fn draw(&self, painter: &Painter, session: &Session) {
        let rect = self.axes.rect;
        let keys = &painter.with_clip_rect(rect);
        let names = &painter.with_clip_rect(painter.clip_rect().with_max_x(rect.left() - 2.0));
        self.axes.paint_times(keys, session.scene().duration());
        for (time, name) in session.markers() {
            let place = self.marker_place(time);
            keys.vline(place.x, place.y..=rect.bottom(), Stroke::new(1.0, MARKER.gamma_multiply(0.35)));
            keys.add(Shape::convex_polygon(
                [vec2(-5.0, -4.0), vec2(5.0, -4.0), vec2(0.0, 5.0)].map(|own| place + own).into(),
                MARKER,
                Stroke::NONE,
            ));
            keys.text(place + vec2(8.0, 0.0), Align2::LEFT_CENTER, name, FontId::proportional(11.0), MARKER);
        }
        for index in self.shown_rows() {
            let row = &self.rows.rows[index];
            let is_selected = !row.table.is_empty() && session.is_selected(&row.table);
            if is_selected || index == 0 {
                let band = Rect::from_min_size(
                    pos2(rect.left() - NAMES, self.row_top(index)),
                    vec2(NAMES + rect.width(), ROW - 1.0),
                );
                painter.rect_filled(
                    band,
                    0.0,
                    if index == 0 { Color32::from_white_alpha(5) } else { GOLD.gamma_multiply(0.09) },
                );
            }
            self.draw_name(names, index, is_selected);
            self.draw_keys(keys, index, row);
        }
        for (place, [own, other]) in self.brackets().filter(|_| self.gesture.is_none()) {
            let inwards = if own < other { 4.0 } else { -4.0 };
            let corners = [vec2(inwards, -6.0), vec2(0.0, -6.0), vec2(0.0, 6.0), vec2(inwards, 6.0)];
            keys.line(corners.map(|corner| place + corner).into(), Stroke::new(2.0, GOLD));
        }
        if let Some(band) = self.gesture.as_ref().filter(|gesture| matches!(gesture.kind, Kind::Band)) {
            keys.rect(
                Rect::from_two_pos(band.start, band.last),
                0.0,
                Color32::from_white_alpha(10),
                Stroke::new(1.0, LABELS),
                StrokeKind::Middle,
            );
        }
        keys.vline(self.axes.x_of(session.time()), rect.y_range(), Stroke::new(1.0, Color32::WHITE));
        if self.rows.tracks.is_empty() {
            keys.text(
                rect.center(),
                Align2::CENTER_CENTER,
                "Pose a joint, or select a thing and press K",
                FontId::proportional(13.0),
                LABELS,
            );
        }
    }

    fn draw_name(&self, painter: &Painter, index: usize, is_selected: bool) {
        let row = &self.rows.rows[index];
        let start = pos2(self.axes.rect.left() - NAMES + 8.0 + 12.0 * row.depth as f32, self.place(index, 0.0).y);
        if let Some(is_open) = row.is_open {
            let corners = [vec2(-2.5, -4.0), vec2(4.0, 0.0), vec2(-2.5, 4.0)]
                .map(|own| start + if is_open { vec2(-own.y, own.x) } else { own });
            painter.add(Shape::convex_polygon(corners.into(), LABELS, Stroke::NONE));
        }
        let color = if is_selected {
            GOLD
        } else if row.is_open.is_some() {
            KEY
        } else {
            LABELS
        };
        painter.text(start + vec2(9.0, 0.0), Align2::LEFT_CENTER, &row.label, FontId::proportional(12.0), color);
    }

    /// A bar joins keys between which nothing in the row moves.
    fn draw_keys(&self, painter: &Painter, index: usize, row: &Row) {
        let ticks = self.rows.ticks(row);
        let tracks = row.tracks.iter().filter_map(|&track| self.selection.0.get(&self.rows.tracks[track].path));
        let selected: BTreeSet<Tick> = tracks.flatten().copied().collect();
        let is_in_view = |time: &f64| (self.axes.times[0]..=self.axes.times[1]).contains(time);
        let are_few = ticks.iter().filter(|&&own| is_in_view(&time_of(own))).count() <= MOST_DIAMONDS;
        for pair in
            ticks.windows(2).filter(|pair| ticks.len() <= MOST_DIAMONDS && self.rows.is_still(row, [pair[0], pair[1]]))
        {
            let ends = [pair[0], pair[1]].map(|own| self.place(index, time_of(own)));
            painter.rect_filled(
                Rect::from_two_pos(ends[0], ends[1]).expand2(vec2(0.0, 2.5)),
                0.0,
                Color32::from_gray(85),
            );
        }
        let retiming = self.retiming();
        let still =
            ticks.iter().filter(|own| retiming.is_some() || !selected.contains(own)).map(|&own| (time_of(own), KEY));
        let moved = selected.iter().map(|&own| (retiming.map_or(time_of(own), |change| change.of(time_of(own))), GOLD));
        let mut last = None;
        for (time, color) in still.chain(moved).filter(|key| is_in_view(&key.0)) {
            let place = self.place(index, time).round();
            if are_few {
                painter.add(diamond(place, 5.0, color, Color32::BLACK));
            } else if last.replace(place.x) != Some(place.x) {
                let mut line = egui::Mesh::default();
                line.add_colored_rect(Rect::from_min_size(place - vec2(1.0, 5.0), vec2(2.0, 10.0)), color);
                painter.add(line);
            }
        }
    }
}
