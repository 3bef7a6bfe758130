//! The list of numbers to show.

use std::collections::BTreeSet;

use anim_scene::{PropertyId, Scene};
use egui::{Button, RichText, ScrollArea, Sense, Ui, WidgetType};

use super::{Channel, Graph};
use crate::outline::number_name;
use crate::session::{Revision, Session};
use crate::widgets::{Memo, named, search};

/// More new curves than this at once, as from keying a whole pose, would only be a tangle.
const MOST_NEW: usize = 6;

#[derive(Default)]
pub(super) struct List {
    search: String,
    /// The file and the tables whose curves were last shown.
    followed: (u64, Vec<String>),
    /// The paths that had curves then.
    curved: BTreeSet<String>,
    seen: Revision,
    rows: Memo<(Revision, String, String), Vec<(String, bool)>>,
}

/// The rest of `path`, if it is a number of `table`.
fn within<'a>(path: &'a str, table: &str) -> Option<&'a str> {
    path.strip_prefix(table)?.strip_prefix('.')
}

/// The selected table's numbers and all others that have curves, those with curves first; or all that match `search`.
fn rows(scene: &Scene, table: &str, search: &str) -> Vec<(String, bool)> {
    let is_listed = |id: PropertyId, path: &str| match search {
        "" => within(path, table).is_some() || scene.curve_of(id).is_some(),
        _ => path.to_lowercase().contains(search),
    };
    let numbers = scene.properties().filter(|(id, property)| property.is_keyable() && is_listed(*id, property.path()));
    let mut rows: Vec<_> =
        numbers.map(|(id, property)| (property.path().to_owned(), scene.curve_of(id).is_some())).collect();
    rows.sort_by_key(|(path, has_curve)| {
        (!has_curve, within(path, table).is_none(), !path.contains(".position"), !path.contains(".rotation"))
    });
    rows
}

impl Graph {
    /// Selecting things shows their curves, and a new curve shows whatever it is on.
    pub(super) fn follow_selection(&mut self, session: &Session) {
        let scene = session.scene();
        let followed = (session.revision().file, session.selection().to_vec());
        let is_other = self.list.followed != followed;
        if !is_other && self.list.seen == session.revision() {
            return;
        }
        let animations = &scene.animator().animations;
        let is_new = |path: &String| !is_other && !self.list.curved.contains(path);
        let are_few = animations.iter().filter(|own| is_new(&own.path)).count() <= MOST_NEW;
        let is_selected = |path: &str| session.selection().iter().any(|table| within(path, table).is_some());
        let shown = animations.iter().filter(|own| {
            if is_selected(&own.path) { is_other || is_new(&own.path) } else { is_new(&own.path) && are_few }
        });
        let paths: Vec<&str> = shown.flat_map(|own| own.ids()).map(|id| scene[id].path()).collect();
        if is_other {
            (self.channels, self.selection, self.gesture, self.fitted) = Default::default();
        }
        for path in &paths {
            if !self.channels.iter().any(|channel| channel.path == *path) {
                self.channels.push(Channel::new(path, &self.channels));
            }
        }
        if !self.list.curved.iter().eq(animations.iter().map(|own| &own.path).collect::<BTreeSet<_>>()) {
            self.list.curved = animations.iter().map(|own| own.path.clone()).collect();
        }
        self.list.followed = followed;
        self.list.seen = session.revision();
    }

    /// The box shows or hides a number's curve, and its name makes it the one that is edited.
    pub(super) fn show_list(&mut self, ui: &mut Ui, session: &Session) {
        let Self { list, channels, active, .. } = self;
        search(ui, &mut list.search, "Find a number");
        let key = (session.revision(), session.active().to_owned(), list.search.clone());
        let rows = list.rows.get(key, || rows(session.scene(), session.active(), &list.search.to_lowercase()));
        ui.horizontal(|ui| {
            if ui.small_button("Show all").on_hover_text("Show every curve in the list").clicked() {
                channels.clear();
                rows.iter().filter(|row| row.1).for_each(|row| channels.push(Channel::new(&row.0, channels)));
            }
            if ui.small_button("Hide all").clicked() {
                channels.clear();
            }
        });
        ScrollArea::both().auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, rows.len(), |ui, shown| {
            for (path, has_curve) in &rows[shown] {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    let was_shown = channels.iter().any(|channel| channel.path == *path);
                    let mut is_shown = was_shown;
                    let name = number_name(session.scene(), path, session.active());
                    named(&ui.checkbox(&mut is_shown, ""), WidgetType::Checkbox, &format!("Show {path}"));
                    let text = if *has_curve {
                        RichText::new(name).color(Channel::color_of(path))
                    } else {
                        RichText::new(name)
                    };
                    let button = ui.add(
                        Button::new(text)
                            .frame_when_inactive(active == path)
                            .wrap_mode(egui::TextWrapMode::Extend)
                            .sense(Sense::CLICK),
                    );
                    named(&button, WidgetType::Button, &format!("Edit {path}"));
                    match (was_shown, is_shown || button.clicked()) {
                        (true, false) => channels.retain(|channel| channel.path != *path),
                        (false, true) => channels.push(Channel::new(path, channels)),
                        _ => {}
                    }
                    if button.clicked() || (is_shown && !was_shown) {
                        active.clone_from(path);
                    }
                });
            }
        });
    }
}
