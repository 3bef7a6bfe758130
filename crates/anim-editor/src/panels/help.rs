//! The list of every shortcut.

use egui::{Grid, Id, Modal, ScrollArea, Ui, Vec2, vec2};

use crate::shortcuts::ACTIONS;
use crate::widgets::GOLD;

const GESTURES: [(&str, &[(&str, &str)]); 3] = [
    (
        "In the picture",
        &[
            ("Click", "Select a thing, icon, bone or skin"),
            ("Shift+click", "Select that too"),
            ("Drag", "Orbit, or move a handle"),
            ("Right, middle or Shift+drag", "Pan"),
            ("Wheel", "Zoom"),
        ],
    ),
    (
        "In the dope sheet",
        &[
            ("Click, Shift+click, drag a box", "Select keys"),
            ("Drag a key", "Move the selected keys; with Ctrl, copies"),
            ("Drag a bracket", "Scale them in time"),
            ("Right click", "Hold, ease, copy or delete them"),
            ("Wheel, Ctrl+wheel, middle drag", "Scroll, zoom, pan"),
        ],
    ),
    (
        "In the curves",
        &[
            ("Click", "Add a key, or drag a key or a handle"),
            ("Ctrl+click", "Select a curve"),
            ("Shift+click", "Remove a key"),
            ("Alt+drag", "Select the keys in a box"),
            ("Drag a side of the selection", "Scale it"),
            ("Right drag", "Zoom time and value"),
            ("Ctrl+right drag", "Zoom to a box"),
            ("Shift+right or middle drag", "Pan"),
            ("Wheel, Ctrl+wheel", "Zoom time, or value"),
        ],
    ),
];

/// Says whether it is still open.
pub(crate) fn help(ui: &Ui) -> bool {
    let row = |ui: &mut Ui, keys: &str, meaning: &str| {
        ui.colored_label(GOLD, keys);
        ui.label(meaning);
        ui.end_row();
    };
    let modal = Modal::new(Id::new("help")).show(ui.ctx(), |ui| {
        let size = (ui.ctx().content_rect().size() - Vec2::splat(40.0)).clamp(Vec2::ZERO, vec2(1060.0, 680.0));
        ui.set_width(size.x);
        ScrollArea::both().min_scrolled_height(size.y).max_height(size.y).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                Grid::new("keys").min_row_height(14.0).show(ui, |ui| {
                    ACTIONS
                        .iter()
                        .filter(|entry| entry.2.is_some())
                        .for_each(|entry| row(ui, &entry.0.keys(ui), entry.0.description()));
                });
                Grid::new("gestures").min_row_height(14.0).show(ui, |ui| {
                    for (title, gestures) in GESTURES {
                        ui.strong(title);
                        ui.end_row();
                        gestures.iter().for_each(|(keys, meaning)| row(ui, keys, meaning));
                        ui.end_row();
                    }
                });
            })
        })
    });
    !modal.should_close()
}
