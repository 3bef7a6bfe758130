//! The scene as a tree.

use anim_scene::edit::Command;
use egui::{Button, Color32, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui};

use crate::outline::OutlineItem;
use crate::session::{Revision, Session};
use crate::widgets::{GOLD, Memo, search};

/// Deeper rows are set in no further.
const DEEPEST: usize = 8;

#[derive(Default)]
pub(crate) struct Tree {
    search: String,
    rows: Memo<(Revision, String, String), Vec<OutlineItem>>,
}

impl Tree {
    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.add_space(4.0);
        search(ui, &mut self.search, "Find a thing");
        let key = (session.revision(), session.selected.clone(), self.search.clone());
        let rows = self.rows.get(key, || rows(session, &self.search.to_lowercase()));
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ui.spacing().interact_size.y,
            rows.len(),
            |ui, shown| {
                rows[shown]
                    .iter()
                    .for_each(|thing| drop(ui.push_id(&thing.table, |ui| ui.horizontal(|ui| row(ui, session, thing)))));
            },
        );
    }
}

/// A figure's joints are listed only while it or one of them is selected, or they are searched for.
fn rows(session: &Session, search: &str) -> Vec<OutlineItem> {
    let things = crate::outline::outline(&session.editor);
    let mut rows = Vec::new();
    let mut index = 0;
    while let Some(thing) = things.get(index) {
        let under =
            things[index + 1..].iter().take_while(|other| thing.group == "figure" && other.depth > thing.depth).count();
        let is_open =
            !search.is_empty() || things[index..=index + under].iter().any(|other| other.table == session.selected);
        rows.extend(thing.table.to_lowercase().contains(search).then(|| thing.clone()));
        index += if is_open { 1 } else { 1 + under };
    }
    rows
}

/// A row that is dragged onto a node's hangs from that, and one that is dragged onto the scene's from nothing.
fn row(ui: &mut Ui, session: &mut Session, thing: &OutlineItem) {
    ui.add_space(10.0 * thing.depth.min(DEEPEST) as f32);
    let name = thing.name.split_once('/').filter(|_| thing.depth > 0).map_or(&*thing.name, |(_, joint)| joint);
    let text = if thing.group == "node" || thing.group.is_empty() {
        RichText::new(name)
    } else {
        RichText::new(format!("{name} ({})", thing.group)).color(Color32::from_rgb(150, 175, 205))
    };
    let response =
        ui.add(Button::selectable(session.selected == thing.table, text).truncate().sense(Sense::CLICK | Sense::DRAG));
    if response.clicked() {
        session.selected.clone_from(&thing.table);
    }
    if !thing.group.is_empty() {
        response.dnd_set_drag_payload(thing.table.clone());
    }
    if thing.group != "node" && !thing.table.is_empty() {
        return;
    }
    if response.dnd_hover_payload::<String>().is_some() {
        ui.painter().rect_stroke(response.rect, 2.0, Stroke::new(1.0, GOLD), StrokeKind::Inside);
    }
    if let Some(table) = response.dnd_release_payload::<String>().filter(|table| **table != thing.table) {
        let parent = Some(thing.name.clone()).filter(|_| thing.group == "node");
        session.apply(&Command::Reparent { table: (*table).clone(), parent, time: session.time() });
    }
}
