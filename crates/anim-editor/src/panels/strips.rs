//! A film's shots along its time. They are trimmed by their ends, and dragged into another order.

use anim_document::edits;
use anim_scene::edit::{Command, Keyframe, Strip};
use egui::{Align2, Color32, CursorIcon, FontId, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use crate::axes::{Axes, RULER};
use crate::session::Session;
use crate::shortcuts::{Action, Asked};
use crate::widgets::GOLD;

/// How near the pointer must be to an end of a shot, in points.
const NEAR: f32 = 7.0;

#[derive(Default)]
pub(crate) struct Strips {
    pub(crate) axes: Axes,
    /// A shot's place, the part of it that is held, and the time at which that was taken.
    held: Option<(usize, Part, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Start,
    Whole,
    End,
}

impl Strips {
    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked) {
        let Some(film) = session.editor.film().cloned() else { return };
        let strips = film.strips();
        ui.horizontal(|ui| [Action::AddShot, Action::AddCard].map(|action| asked.button(ui, action, false)));
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(20.0, 60.0)), Sense::CLICK | Sense::DRAG);
        self.axes.rect = rect;
        self.axes.times = [-0.02, 1.25].map(|share| share * session.scene().duration());
        let pointer = ui.input(|input| input.pointer.latest_pos()).unwrap_or_default();
        let time = self.axes.spot(pointer).time;
        let under = self.part_at(strips, pointer).filter(|_| response.hovered());
        if under.is_some_and(|under| under.1 != Part::Whole) {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        if let Some((index, part)) = under.filter(|_| ui.input(|input| input.pointer.any_pressed())) {
            session.choose(&format!("shot.{index}"), false);
            self.held = ui.input(|input| input.pointer.primary_pressed()).then_some((index, part, time));
        }
        if self.held.is_none() && response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down())
        {
            session.clock.go_to(session.frame_at(time));
        }
        asked.actions.extend((response.double_clicked() && under.is_some()).then_some(Action::OpenShot));
        response.context_menu(|ui| {
            asked.menu_items(ui, &[Action::OpenShot, Action::Delete, Action::AddShot, Action::AddCard])
        });

        let fps = session.scene().fps();
        let moved = self.held.map(|(index, part, from)| (index, part, ((time - from) * fps).round() / fps));
        self.paint(ui, session, strips, moved);
        self.held.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        match moved.filter(|_| response.drag_stopped()) {
            Some((from, Part::Whole, _)) => {
                let others = strips.iter().enumerate().filter(|(index, _)| *index != from);
                let to = others.filter(|(_, strip)| strip.start + 0.5 * strip.duration < time).count();
                if session.apply(&Command::MoveShot { from, to }) {
                    session.choose(&format!("shot.{to}"), false);
                }
            }
            Some((index, part, by)) => {
                _ = session.apply(&trim(index, &strips[index], ends(&strips[index], part, by, fps)))
            }
            None => {}
        }
    }

    /// Shots lie in two lanes by turns, so that a dissolve shows as an overlap.
    pub(crate) fn place_of(&self, index: usize, [start, end]: [f64; 2]) -> Rect {
        let height = ((self.axes.rect.height() - RULER - 12.0) / 2.0).min(44.0);
        let top = self.axes.rect.top() + RULER + 4.0 + (index % 2) as f32 * (height + 2.0);
        Rect::from_x_y_ranges(self.axes.x_of(start)..=self.axes.x_of(end), top..=top + height)
    }

    fn part_at(&self, strips: &[Strip], pointer: Pos2) -> Option<(usize, Part)> {
        let places =
            strips.iter().enumerate().map(|(index, own)| self.place_of(index, [own.start, own.start + own.duration]));
        let (index, place) = places.enumerate().find(|(_, place)| place.expand2(vec2(3.0, 0.0)).contains(pointer))?;
        let near = NEAR.min(place.width() / 3.0);
        let ends = [(Part::Start, pointer.x - place.left()), (Part::End, place.right() - pointer.x)];
        Some((index, ends.into_iter().find(|end| end.1 < near).map_or(Part::Whole, |end| end.0)))
    }

    fn paint(&self, ui: &Ui, session: &Session, strips: &[Strip], moved: Option<(usize, Part, f64)>) {
        let painter = ui.painter_at(self.axes.rect);
        self.axes.paint_times(&painter, session.scene().duration());
        for (index, strip) in strips.iter().enumerate() {
            let (part, by) =
                moved.filter(|moved| moved.0 == index).map_or((Part::Whole, 0.0), |moved| (moved.1, moved.2));
            let [from, to] = ends(strip, part, by, session.scene().fps());
            let shift = strip.start - strip.from + if part == Part::Whole { by } else { 0.0 };
            let place = self.place_of(index, [from + shift, to + shift]);
            let fill =
                if strip.scene.is_some() { Color32::from_rgb(60, 90, 135) } else { Color32::from_rgb(105, 80, 125) };
            let edge = if session.is_selected(&format!("shot.{index}")) { GOLD } else { Color32::BLACK };
            painter.rect(place, 3.0, fill, Stroke::new(1.5, edge), StrokeKind::Inside);
            let label = match &strip.scene {
                Some((file, _)) => {
                    format!("{}\n{from:.2} to {to:.2} s", file.file_name().unwrap_or_default().to_string_lossy())
                }
                None => format!("card\n{:.2} s", to - from),
            };
            let text = painter.with_clip_rect(place.intersect(self.axes.rect));
            text.text(
                place.left_center() + vec2(8.0, 0.0),
                Align2::LEFT_CENTER,
                label,
                FontId::proportional(12.0),
                Color32::WHITE,
            );
        }
        painter.vline(self.axes.x_of(session.time()), self.axes.rect.y_range(), Stroke::new(1.0, Color32::WHITE));
    }
}

/// The times of its scene between which a shot runs, once a part of it is moved `by` some seconds.
fn ends(strip: &Strip, part: Part, by: f64, fps: f64) -> [f64; 2] {
    let to = strip.from + strip.duration;
    let (earliest, latest) = strip.scene.as_ref().map_or((f64::MIN, f64::MAX), |(_, length)| (0.0, *length));
    match part {
        Part::Start => [(strip.from + by).min(to - 1.0 / fps).max(earliest), to],
        Part::Whole => [strip.from, to],
        Part::End => [strip.from, (to + by).max(strip.from + 1.0 / fps).min(latest)],
    }
}

fn trim(index: usize, strip: &Strip, [from, to]: [f64; 2]) -> Command {
    let path = |key: &str| format!("shot.{index}.{key}");
    let set =
        |key: &str, seconds: f64| Command::Set { path: path(key), value: edits::number(Keyframe::tidy_time(seconds)) };
    match strip.scene {
        Some(_) if from != strip.from => {
            Command::All(vec![Command::Reset { path: path("duration") }, set("from", from), set("to", to)])
        }
        Some(_) => Command::All(vec![Command::Reset { path: path("duration") }, set("to", to)]),
        None => set("duration", to - from),
    }
}
