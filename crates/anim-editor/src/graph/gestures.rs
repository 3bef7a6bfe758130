//! What the pointer does among the curves.

use anim_curves::{Handle, Key, Side};
use anim_scene::edit::{Command, Keyframe};
use egui::{Modifiers, PointerButton, Pos2, Rect, Response, Ui, Vec2, vec2};

use super::selection::{Held, Selection};
use super::{Channel, Graph};
use crate::axes::{RULER, Spot};
use crate::session::Session;

/// These are in points: how near the pointer must be to take hold, and how far it must then go to move anything.
const NEAR: f32 = 7.0;
const SLACK: f32 = 3.0;

/// The grips that scale a selection stand this far outside its box.
pub(super) const GRIP_GAP: f32 = 14.0;

/// A right drag of this many points doubles the zoom.
const POINTS_PER_DOUBLING: f32 = 100.0;

pub(super) struct Gesture {
    pub(super) kind: Kind,
    pub(super) start: Pos2,
    pub(super) last: Pos2,
}

pub(super) enum Kind {
    Scrub,
    Move(Vec<Held>),
    /// Scales along one axis, about the opposite side of the box.
    Scale {
        held: Vec<Held>,
        axis: usize,
        side: Pos2,
        opposite: Pos2,
    },
    Handle {
        key: Key,
        side: Side,
    },
    Band,
    Zoom,
    ZoomBox,
    Pan,
}

/// Each grip's axis, the middle of its side of `rect`, and that of the opposite side. A box with no width has none across.
pub(super) fn grips(rect: Rect) -> impl Iterator<Item = (usize, Pos2, Pos2)> {
    let pairs = [(0, rect.left_center(), rect.right_center()), (1, rect.center_top(), rect.center_bottom())];
    pairs
        .into_iter()
        .filter(move |pair| rect.size()[pair.0] > 1.0)
        .flat_map(|(axis, a, b)| [(axis, a, b), (axis, b, a)])
}

pub(super) fn grip_place(side: Pos2, opposite: Pos2) -> Pos2 {
    side + (side - opposite).normalized() * GRIP_GAP
}

impl Graph {
    pub(super) fn take_pointer(&mut self, ui: &Ui, session: &mut Session, response: &Response) {
        for event in ui.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerButton { pos, button, pressed: true, modifiers }
                    if response.contains_pointer() && response.rect.contains(pos) && self.gesture.is_none() =>
                {
                    self.gesture =
                        self.begin(session, pos, button, modifiers).map(|kind| Gesture { kind, start: pos, last: pos });
                }
                egui::Event::PointerButton { pos, pressed: false, .. } => {
                    self.go_on(session, pos);
                    self.finish();
                }
                _ => {}
            }
        }
        match ui.input(|input| input.pointer.latest_pos().filter(|_| input.pointer.any_down())) {
            Some(pointer) => self.go_on(session, pointer),
            None => self.finish(),
        }
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != Vec2::ZERO || pinch != 1.0) {
            self.axes.adjust(
                pointer,
                vec2(libm::exp2f(wheel.y / (2.0 * POINTS_PER_DOUBLING)), pinch),
                vec2(wheel.x, 0.0),
            );
        }
    }

    fn begin(
        &mut self,
        session: &mut Session,
        pointer: Pos2,
        button: PointerButton,
        modifiers: Modifiers,
    ) -> Option<Kind> {
        match button {
            PointerButton::Secondary if modifiers.command => return Some(Kind::ZoomBox),
            PointerButton::Secondary if !modifiers.shift => return Some(Kind::Zoom),
            PointerButton::Primary if pointer.y < self.axes.rect.top() + RULER => {
                self.scrub(session, pointer);
                return Some(Kind::Scrub);
            }
            PointerButton::Primary if modifiers.alt => return Some(Kind::Band),
            PointerButton::Primary => {}
            _ => return Some(Kind::Pan),
        }
        let key = self.key_at(pointer).map(|(channel, key)| {
            (channel.path.clone(), channel.keys[key].time, self.selection.among(channel).any(|own| own == key))
        });
        if modifiers.command {
            self.active = self.curve_at(pointer)?.path.clone();
            return None;
        }
        if modifiers.shift {
            session.apply(&key.map(|(path, time, _)| Command::RemoveKeys { paths: vec![path], time: Some(time) })?);
            return None;
        }
        if let Some(grabbed) = self.handle_or_grip_at(pointer).filter(|_| key.is_none()) {
            return Some(grabbed);
        }
        match key {
            Some((path, time, is_selected)) => {
                if !is_selected {
                    self.selection = Selection::of_one(&path, time);
                }
                self.active = path;
            }
            // The click that ends a selection of several keys adds none.
            None if self.selection_box().is_some() => self.selection = Selection::default(),
            None => self.add_key(session, pointer)?,
        }
        Some(Kind::Move(self.hold()))
    }

    /// Close to the curve, the key goes on it.
    fn add_key(&mut self, session: &mut Session, pointer: Pos2) -> Option<()> {
        let channel = self.active_channel()?;
        let spot = self.axes.spot(pointer);
        let time = self.snapped(session, spot.time);
        let on_curve = channel
            .value_at(time)
            .filter(|&value| (self.axes.place(channel.spot(Key::new(time, value))).y - pointer.y).abs() <= SLACK);
        let value = on_curve.unwrap_or(channel.value(spot.level)).clamp(channel.limits[0], channel.limits[1]);
        let outcome = session.apply_now(&Command::PutKey { path: self.active.clone(), time, value });
        session.report(outcome)?;
        self.selection = Selection::of_one(&self.active, Keyframe::tidy_time(time));
        self.channels.retain_mut(|channel| channel.refresh(session, true));
        Some(())
    }

    fn go_on(&mut self, session: &mut Session, pointer: Pos2) {
        let Some(mut gesture) = self.gesture.take() else { return };
        let step = pointer - gesture.last;
        let axes = self.axes;
        if step != Vec2::ZERO && (gesture.last != gesture.start || step.length() > SLACK) {
            let from = axes.spot(gesture.start);
            let to = axes.spot(pointer);
            match &gesture.kind {
                Kind::Scrub => self.scrub(session, pointer),
                Kind::Move(held) => drop(self.move_keys(session, held, |key| Spot {
                    time: key.time + (to.time - from.time),
                    level: key.level + (to.level - from.level),
                })),
                Kind::Scale { held, axis, side, opposite } => {
                    let factor =
                        f64::from((*side - *opposite + (pointer - gesture.start))[*axis] / (*side - *opposite)[*axis]);
                    let pivot = axes.spot(*opposite);
                    let _ = self.move_keys(session, held, |key| match axis {
                        0 => Spot { time: pivot.time + (key.time - pivot.time) * factor, ..key },
                        _ => Spot { level: pivot.level + (key.level - pivot.level) * factor, ..key },
                    });
                }
                Kind::Handle { key, side } => {
                    let time = if *side == Side::Before {
                        (to.time - key.time).min(-1e-4)
                    } else {
                        (to.time - key.time).max(1e-4)
                    };
                    let handle = Handle {
                        time,
                        value: self.active_channel().map_or(0.0, |channel| channel.value(to.level) - key.value),
                    };
                    session.apply(&Command::SetHandle {
                        path: self.active.clone(),
                        time: key.time,
                        side: *side,
                        handle,
                    });
                }
                Kind::Zoom => self.axes.adjust(
                    gesture.start,
                    vec2(libm::exp2f(step.x / POINTS_PER_DOUBLING), libm::exp2f(-step.y / POINTS_PER_DOUBLING)),
                    Vec2::ZERO,
                ),
                Kind::Pan => self.axes.adjust(gesture.start, Vec2::ONE, step),
                Kind::Band | Kind::ZoomBox => {}
            }
            gesture.last = pointer;
        }
        self.gesture = Some(gesture);
    }

    fn finish(&mut self) {
        let Some(Gesture { kind, start, last }) = self.gesture.take() else { return };
        let rect = Rect::from_two_pos(start, last);
        match kind {
            Kind::Band => self.select_where(|place| rect.contains(place)),
            Kind::ZoomBox if rect.size().min_elem() > SLACK => self.axes.zoom_to(rect),
            _ => {}
        }
    }

    fn scrub(&self, session: &mut Session, pointer: Pos2) {
        session.clock.go_to(session.frame_at(self.axes.spot(pointer).time));
    }

    /// Where keys lie on each other, the active curve's is found.
    fn key_at(&self, pointer: Pos2) -> Option<(&Channel, usize)> {
        let keys = self.channels.iter().flat_map(|channel| (0..channel.points.len()).map(move |key| (channel, key)));
        let distances = keys
            .map(|(channel, key)| (self.axes.place(channel.spot(channel.points[key])).distance(pointer), channel, key));
        let rank = |(distance, channel, _): &(f32, &Channel, usize)| {
            distance + if channel.path == self.active { 0.0 } else { SLACK }
        };
        distances
            .filter(|found| found.0 <= NEAR)
            .min_by(|a, b| rank(a).total_cmp(&rank(b)))
            .map(|(_, channel, key)| (channel, key))
    }

    fn curve_at(&self, pointer: Pos2) -> Option<&Channel> {
        let time = self.axes.spot(pointer).time;
        let distance = |channel: &Channel| {
            Some((self.axes.place(channel.spot(Key::new(time, channel.value_at(time)?))).y - pointer.y).abs())
        };
        self.channels
            .iter()
            .filter_map(|channel| Some((distance(channel)?, channel)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|found| found.1)
    }

    /// Those of the active curve's selected keys: each one's key, its side, and its place on the screen.
    pub(super) fn shown_handles(&self) -> Vec<(Key, Side, Pos2)> {
        let (Some(channel), mut shown) = (self.active_channel(), Vec::new()) else { return Vec::new() };
        for key in self.selection.among(channel).filter_map(|key| channel.handles.get(key)) {
            for (side, handle) in [(Side::Before, key.before), (Side::After, key.after)] {
                let place = |handle: Handle| {
                    self.axes.place(channel.spot(Key::new(key.time + handle.time, key.value + handle.value)))
                };
                shown.extend(handle.map(|handle| (Key::new(key.time, key.value), side, place(handle))));
            }
        }
        shown
    }

    fn handle_or_grip_at(&self, pointer: Pos2) -> Option<Kind> {
        let grip = self
            .selection_box()
            .into_iter()
            .flat_map(grips)
            .find(|&(_, side, opposite)| grip_place(side, opposite).distance(pointer) <= NEAR);
        let handle = self.shown_handles().into_iter().find(|handle| handle.2.distance(pointer) <= NEAR);
        grip.map(|(axis, side, opposite)| Kind::Scale { held: self.hold(), axis, side, opposite })
            .or(handle.map(|(key, side, _)| Kind::Handle { key, side }))
    }
}
