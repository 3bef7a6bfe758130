//! The list of numbers to show.

use anim_scene::{PropertyId, Scene};
use egui::{Button, RichText, ScrollArea, Sense, Ui, WidgetType};

use super::{Channel, Graph};
use crate::session::{Revision, Session};
use crate::widgets::{Memo, named, search};

#[derive(Default)]
pub(super) struct List {
    search: String,
    /// The file and the table whose curves were last shown.
    followed: (u64, String),
    /// The paths of those of its numbers that had curves then.
    curved: Vec<String>,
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
    /// Selecting a thing shows its curves, and so does giving it one.
    pub(super) fn follow_selection(&mut self, session: &Session) {
        let scene = session.scene();
        let followed = (session.revision().file, session.selected.clone());
        if self.list.followed != followed {
            (self.channels, self.selection, self.gesture, self.fitted) = Default::default();
            self.list.followed = followed;
            self.list.curved = Vec::new();
            self.list.seen = Revision::default();
        }
        if std::mem::replace(&mut self.list.seen, session.revision()) == session.revision() {
            return;
        }
        let own = scene.properties().filter(|(id, property)| {
            within(property.path(), &session.selected).is_some() && scene.curve_of(*id).is_some()
        });
        let curved: Vec<String> = own.map(|(_, property)| property.path().to_owned()).collect();
        for path in curved.iter().filter(|path| !self.list.curved.contains(path)) {
            if !self.channels.iter().any(|channel| channel.path == *path) {
                self.channels.push(Channel::new(path));
            }
        }
        self.list.curved = curved;
    }

    /// The box shows or hides a number's curve, and its name makes it the one that is edited.
    pub(super) fn show_list(&mut self, ui: &mut Ui, session: &Session) {
        let Self { list, channels, active, .. } = self;
        search(ui, &mut list.search, "Find a number");
        let key = (session.revision(), session.selected.clone(), list.search.clone());
        let rows = list.rows.get(key, || rows(session.scene(), &session.selected, &list.search.to_lowercase()));
        ui.horizontal(|ui| {
            if ui.small_button("Show all").on_hover_text("Show every curve in the list").clicked() {
                *channels = rows.iter().filter(|row| row.1).map(|row| Channel::new(&row.0)).collect();
            }
            if ui.small_button("Hide all").clicked() {
                channels.clear();
            }
        });
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ui.spacing().interact_size.y,
            rows.len(),
            |ui, shown| {
                for (path, has_curve) in &rows[shown] {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 0.0;
                        let was_shown = channels.iter().any(|channel| channel.path == *path);
                        let mut is_shown = was_shown;
                        let name = within(path, &session.selected).or(path.strip_prefix("node.")).unwrap_or(path);
                        named(&ui.checkbox(&mut is_shown, ""), WidgetType::Checkbox, &format!("Show {path}"));
                        let text = if *has_curve {
                            RichText::new(name).color(Channel::color_of(path))
                        } else {
                            RichText::new(name)
                        };
                        let button = ui
                            .add(Button::new(text).frame_when_inactive(active == path).truncate().sense(Sense::CLICK));
                        named(&button, WidgetType::Button, &format!("Edit {path}"));
                        match (was_shown, is_shown || button.clicked()) {
                            (true, false) => channels.retain(|channel| channel.path != *path),
                            (false, true) => channels.push(Channel::new(path)),
                            _ => {}
                        }
                        if button.clicked() || (is_shown && !was_shown) {
                            active.clone_from(path);
                        }
                    });
                }
            },
        );
    }
}
