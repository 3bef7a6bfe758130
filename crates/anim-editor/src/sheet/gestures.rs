//! What the pointer does in the dope sheet.

use egui::{Event, Modifiers, PointerButton, Pos2, Rect, Response, Ui, Vec2, vec2};

use super::keys::Retiming;
use super::rows::{Tick, tick, time_of};
use super::{NAMES, ROW, Sheet, markers};
use crate::axes::RULER;
use crate::session::Session;

/// These are in points: how near the pointer must be to take hold, and how far it must then go to move anything.
const NEAR: f32 = 6.0;
const SLACK: f32 = 3.0;

/// The brackets that scale a selection stand this far outside it.
pub(super) const BRACKET_GAP: f32 = 13.0;

pub(super) struct Gesture {
    pub(super) kind: Kind,
    pub(super) start: Pos2,
    pub(super) last: Pos2,
}

/// Keys are only shown moving, and move when they are dropped, so that those which they pass over are not lost.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Scrub,
    Pan,
    Band,
    Marker(usize),
    Move {
        duplicates: bool,
    },
    /// The times of the end that is dragged, and of the other.
    Scale {
        end: f64,
        pivot: f64,
    },
}

impl Sheet {
    pub(super) fn take_pointer(&mut self, ui: &Ui, session: &mut Session, response: &Response, snaps: bool) {
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if response.contains_pointer() && !response.context_menu_opened() && self.gesture.is_none() =>
                {
                    self.gesture =
                        self.begin(session, pos, button, modifiers).map(|kind| Gesture { kind, start: pos, last: pos });
                }
                Event::PointerMoved(pos) => self.go_on(session, pos),
                Event::PointerButton { pos, pressed: false, .. } => {
                    self.go_on(session, pos);
                    self.finish(session, snaps);
                }
                _ => {}
            }
        }
        self.gesture.take_if(|_| ui.input(|input| input.key_pressed(egui::Key::Escape) || !input.pointer.any_down()));
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        if let Some(pointer) = response.hover_pos() {
            self.scroll -= wheel.y / ROW;
            if wheel.x != 0.0 || pinch != 1.0 {
                self.axes.adjust(pointer, vec2(pinch, 1.0), vec2(wheel.x, 0.0));
            }
        }
    }

    fn begin(
        &mut self,
        session: &mut Session,
        pointer: Pos2,
        button: PointerButton,
        modifiers: Modifiers,
    ) -> Option<Kind> {
        let row = self.row_at(pointer.y);
        let is_near = |place: Pos2| (place.x - pointer.x).abs() <= NEAR && (place.y - pointer.y).abs() <= 0.5 * ROW;
        let marker = session.markers().iter().position(|marker| is_near(self.marker_place(marker.0)));
        let key = row.and_then(|row| Some((row, self.key_at(row, pointer.x)?)));
        self.menu_marker = marker;
        match (button, key) {
            (PointerButton::Middle, _) => return Some(Kind::Pan),
            _ if pointer.x < self.axes.rect.left() => self.press_name(session, row?, pointer, modifiers),
            (_, Some((row, tick))) => {
                let tracks = self.rows.rows[row].tracks.iter().map(|&index| &self.rows.tracks[index]);
                let is_selected = tracks
                    .clone()
                    .filter(|track| track.ticks.contains(&tick))
                    .all(|track| self.selection.has(track, tick));
                if !is_selected && !modifiers.shift {
                    self.selection = Default::default();
                }
                tracks.for_each(|track| self.selection.set(track, [tick; 2], !(is_selected && modifiers.shift)));
                return (button == PointerButton::Primary && !modifiers.shift)
                    .then_some(Kind::Move { duplicates: modifiers.command });
            }
            (PointerButton::Primary, None) if marker.is_some() => return marker.map(Kind::Marker),
            (PointerButton::Primary, None) if pointer.y < self.axes.rect.top() + RULER + ROW => {
                session.clock.go_to(session.frame_at(self.axes.spot(pointer).time));
                return Some(Kind::Scrub);
            }
            (PointerButton::Primary, None) => {
                if let Some((_, [end, pivot])) = self.brackets().find(|bracket| is_near(bracket.0)) {
                    return Some(Kind::Scale { end, pivot });
                }
                if !modifiers.shift {
                    self.forget_selection();
                }
                return Some(Kind::Band);
            }
            _ => {}
        }
        None
    }

    /// The triangle folds a row, and its name selects its table.
    fn press_name(&mut self, session: &mut Session, row: usize, pointer: Pos2, modifiers: Modifiers) {
        let row = &self.rows.rows[row];
        let is_on_triangle = pointer.x < self.axes.rect.left() - NAMES + 16.0 + 12.0 * row.depth as f32;
        if row.is_open.is_some() && is_on_triangle {
            _ = self.flipped.remove(&row.table) || self.flipped.insert(row.table.clone());
            self.seen = None;
        } else {
            session.choose(&row.table, modifiers.shift || modifiers.command);
        }
    }

    fn key_at(&self, row: usize, x: f32) -> Option<Tick> {
        let distances = self
            .rows
            .ticks(&self.rows.rows[row])
            .into_iter()
            .map(|own| ((self.axes.x_of(time_of(own)) - x).abs(), own));
        distances.filter(|found| found.0 <= NEAR).min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1)
    }

    /// Where each is in the first row, with the times of its own end of the selection and of the other.
    pub(super) fn brackets(&self) -> impl Iterator<Item = (Pos2, [f64; 2])> {
        let span = self.selection.span().filter(|[first, last]| first < last);
        let ends =
            span.into_iter().flat_map(|[first, last]| [(-BRACKET_GAP, [first, last]), (BRACKET_GAP, [last, first])]);
        ends.map(|(gap, times)| (self.place(0, times[0]) + vec2(gap, 0.0), times))
    }

    fn go_on(&mut self, session: &mut Session, pointer: Pos2) {
        let Some(gesture) =
            self.gesture.as_mut().filter(|own| own.last != own.start || pointer.distance(own.start) > SLACK)
        else {
            return;
        };
        let step = pointer - std::mem::replace(&mut gesture.last, pointer);
        match gesture.kind {
            Kind::Scrub => session.clock.go_to(session.frame_at(self.axes.spot(pointer).time)),
            Kind::Pan => {
                self.axes.adjust(pointer, Vec2::ONE, vec2(step.x, 0.0));
                self.scroll -= step.y / ROW;
            }
            Kind::Marker(index) => {
                let time = session.scene().time_of(session.frame_at(self.axes.spot(pointer).time));
                markers::change(session, |all| all.get_mut(index).into_iter().for_each(|marker| marker.0 = time));
            }
            _ => {}
        }
    }

    /// What the gesture that is under way would do to the selected keys' times.
    pub(super) fn retiming(&self) -> Option<Retiming> {
        let Gesture { kind, start, last } = self.gesture.as_ref().filter(|own| own.last != own.start)?;
        let moved = self.axes.spot(*last).time - self.axes.spot(*start).time;
        match *kind {
            Kind::Move { .. } => Some(Retiming::by(moved)),
            Kind::Scale { end, pivot } => {
                Some(Retiming { pivot, factor: ((end + moved - pivot) / (end - pivot)).max(0.02), shift: 0.0 })
            }
            _ => None,
        }
    }

    fn finish(&mut self, session: &mut Session, snaps: bool) {
        let retiming = self.retiming();
        let Some(Gesture { kind, start, last }) = self.gesture.take() else { return };
        match (kind, retiming) {
            (_, Some(retiming)) => {
                self.selection.retime(session, retiming, matches!(kind, Kind::Move { duplicates: true }), snaps)
            }
            (Kind::Marker(index), _) => session
                .markers()
                .get(index)
                .into_iter()
                .for_each(|marker| session.clock.go_to(session.frame_at(marker.0))),
            (Kind::Band, _) if start != last => {
                let band = Rect::from_two_pos(start, last);
                let span = [band.min, band.max].map(|corner| tick(self.axes.spot(corner).time));
                let rows: Vec<usize> = self
                    .shown_rows()
                    .filter(|&row| band.y_range().expand(4.0).contains(self.place(row, 0.0).y))
                    .collect();
                let tracks = rows.into_iter().flat_map(|row| &self.rows.rows[row].tracks);
                tracks.for_each(|&index| self.selection.set(&self.rows.tracks[index], span, true));
            }
            _ => {}
        }
    }
}
