//! The dope sheet: when each thing has keys, in rows, to be retimed together.

mod draw;
mod gestures;
mod keys;
mod markers;
mod rows;

use std::collections::BTreeSet;

use anim_curves::Ease;
use egui::{Pos2, Rect, Sense, Ui, pos2, vec2};

use gestures::Gesture;
use keys::{Retiming, Selection};
use rows::{Rows, Tick, time_of};

use crate::axes::{Axes, RULER};
use crate::session::{Revision, Session};
use crate::shortcuts::{Action, Asked};
use crate::widgets::{entry, focus_entry};

/// These are in points: the height of a row and of the lane of markers, and the width of the rows' names.
const ROW: f32 = 17.0;
const NAMES: f32 = 190.0;

#[derive(Default)]
pub(crate) struct Sheet {
    pub(crate) axes: Axes,
    rows: Rows,
    /// What the rows were made from. None asks for them again.
    seen: Option<Revision>,
    /// The tables that are folded or unfolded against the usual.
    flipped: BTreeSet<String>,
    selection: Selection,
    gesture: Option<Gesture>,
    /// How many rows are scrolled off the top. The first always stays.
    scroll: f32,
    /// The choice that it has last scrolled to.
    followed: u64,
    /// The scene's length when it was last fitted to the view. None asks for a fit.
    fitted: Option<f64>,
    /// The marker whose name is being typed, and whether that has begun.
    renamed: Option<(usize, bool)>,
    /// The marker that the open menu is for.
    menu_marker: Option<usize>,
}

impl Sheet {
    pub(crate) fn has_selection(&self) -> bool {
        !self.selection.0.is_empty()
    }

    pub(crate) fn forget_selection(&mut self) {
        self.selection = Selection::default();
    }

    /// The times of the selected things' keys, or of all keys if they have none.
    pub(crate) fn key_times(&self, session: &Session) -> Vec<f64> {
        let selected = self.rows.rows.iter().filter(|row| !row.table.is_empty() && session.is_selected(&row.table));
        let mut ticks: Vec<Tick> = selected.flat_map(|row| self.rows.ticks(row)).collect();
        ticks.extend(
            self.rows.rows.first().filter(|_| ticks.is_empty()).into_iter().flat_map(|row| self.rows.ticks(row)),
        );
        ticks.into_iter().map(time_of).collect()
    }

    pub(crate) fn copy(&self, session: &Session) -> String {
        self.selection.copy(session)
    }

    pub(crate) fn carry_out(&mut self, action: Action, session: &mut Session) {
        match action {
            Action::Fit => self.fitted = None,
            Action::SelectAll => {
                self.rows.tracks.iter().for_each(|track| self.selection.set(track, [Tick::MIN, Tick::MAX], true))
            }
            Action::Delete => self.selection.delete(session),
            Action::Ease(ease) => self.selection.ease(session, ease),
            Action::Marker => self.renamed = Some((markers::add(session), false)),
            Action::Duplicate => match self.selection.span() {
                Some([first, _]) if session.frame_at(first) == session.frame() => {
                    session.message =
                        Some("Go to where the copies are to start, or drag the keys with Ctrl held.".to_owned());
                }
                Some([first, _]) => self.selection.retime(session, Retiming::by(session.time() - first), true, true),
                None => {}
            },
            _ => {}
        }
    }

    /// Keys land on frames if it `snaps`.
    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked, snaps: bool) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(NAMES + 20.0, 60.0)), Sense::CLICK | Sense::DRAG);
        self.axes.rect = rect.with_min_x(rect.left() + NAMES);
        self.refresh(session);
        self.take_pointer(ui, session, &response, snaps);
        self.refresh(session);
        self.draw(&ui.painter_at(rect), session);
        self.rename_marker(ui, session);
        response.context_menu(|ui| match self.menu_marker {
            Some(index) if ui.button("Rename the marker").clicked() => self.renamed = Some((index, false)),
            Some(index) if ui.button("Remove the marker").clicked() => {
                markers::change(session, |all| drop(all.drain(index..=index)))
            }
            Some(_) => {}
            None => {
                let eases =
                    [Some(Ease::Hold), Some(Ease::InOut), Some(Ease::In), Some(Ease::Out), None].map(Action::Ease);
                eases.into_iter().for_each(|action| asked.menu_item(ui, action, self.has_selection()));
                ui.separator();
                [Action::Copy, Action::Duplicate, Action::Delete]
                    .into_iter()
                    .for_each(|action| asked.menu_item(ui, action, self.has_selection()));
                asked.menu_items(ui, &[Action::Paste, Action::SelectAll]);
            }
        });
    }

    fn refresh(&mut self, session: &Session) {
        if self.seen.replace(session.revision()) != Some(session.revision()) {
            self.rows = Rows::of(session, &self.flipped);
            self.selection.prune(&self.rows.tracks);
        }
        let duration = session.scene().duration();
        if self.fitted.replace(duration) != Some(duration) {
            let times = self.rows.tracks.iter().flat_map(|track| &track.ticks).map(|&own| time_of(own));
            self.axes.fit(times.fold([0.0, duration], |[start, end], time| [time.min(start), time.max(end)]));
        }
        let room = ((self.axes.rect.bottom() - self.row_top(0)) / ROW - 1.0).floor().max(1.0);
        let active = self.rows.rows.iter().position(|row| !row.table.is_empty() && row.table == session.active());
        if let Some(row) =
            active.filter(|_| std::mem::replace(&mut self.followed, session.choices()) != session.choices())
        {
            self.scroll = self.scroll.clamp(row as f32 - room, row as f32 - 1.0);
        }
        self.scroll = self.scroll.clamp(0.0, (self.rows.rows.len() as f32 - 1.0 - room).max(0.0));
    }

    fn row_top(&self, row: usize) -> f32 {
        self.axes.rect.top() + RULER + ROW * (1.0 + if row == 0 { 0.0 } else { row as f32 - self.scroll.round() })
    }

    /// The rows that are in view.
    fn shown_rows(&self) -> impl Iterator<Item = usize> {
        let rest = (1 + self.scroll.round() as usize..).take_while(|&row| self.row_top(row) < self.axes.rect.bottom());
        [0].into_iter().chain(rest).take_while(|&row| row < self.rows.rows.len())
    }

    fn row_at(&self, y: f32) -> Option<usize> {
        self.shown_rows().find(|&row| (0.0..ROW).contains(&(y - self.row_top(row))))
    }

    /// Where a key of the row with a label would be.
    #[cfg(test)]
    pub(crate) fn place_of(&self, label: &str, time: f64) -> Option<Pos2> {
        Some(self.place(self.rows.rows.iter().position(|row| row.label == label)?, time))
    }

    fn place(&self, row: usize, time: f64) -> Pos2 {
        pos2(self.axes.x_of(time), self.row_top(row) + 0.5 * ROW)
    }

    pub(crate) fn marker_place(&self, time: f64) -> Pos2 {
        pos2(self.axes.x_of(time), self.axes.rect.top() + RULER + 0.5 * ROW)
    }

    fn rename_marker(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some((index, has_begun)) = self.renamed.take() else { return };
        let Some((time, name)) = session.markers().into_iter().nth(index) else { return };
        let corner = self.marker_place(time) + vec2(6.0, -0.5 * ROW);
        let place = Rect::from_min_size(corner.min(pos2(self.axes.rect.right() - 120.0, corner.y)), vec2(120.0, ROW));
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(place).id_salt("marker"));
        (!has_begun).then(|| focus_entry(ui, "Marker name", &name));
        if let Some(name) = entry(ui, "Marker name", &name, "") {
            markers::change(session, |all| all[index].1 = name);
        }
        self.renamed = ui.memory(|memory| memory.has_focus(ui.id().with("Marker name"))).then_some((index, true));
    }
}
