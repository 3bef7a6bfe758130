//! The scene as a tree.

use anim_scene::edit::Command;
use egui::{Button, Color32, RichText, ScrollArea, Sense, Stroke, StrokeKind, TextWrapMode, Ui};

use crate::outline::{OutlineItem, outline, short_name};
use crate::session::{Revision, Session};
use crate::shortcuts::{Action, Asked};
use crate::widgets::{GOLD, Memo, search};

/// Deeper rows are set in no further.
const DEEPEST: usize = 12;

#[derive(Default)]
pub(crate) struct Tree {
    search: String,
    rows: Memo<(Revision, u64, String), Vec<Row>>,
    /// The choice that it has last scrolled to.
    followed: u64,
}

struct Row {
    thing: OutlineItem,
    /// How far it is set in. A chain of joints with no branch stays in one column.
    indent: usize,
}

impl Tree {
    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Asked) {
        ui.add_space(4.0);
        search(ui, &mut self.search, "Find a thing");
        let key = (session.revision(), session.choices(), self.search.clone());
        let rows = self.rows.get(key, || rows(session, &self.search.to_lowercase()));
        let height = ui.spacing().interact_size.y;
        let pitch = height + ui.spacing().item_spacing.y;
        let is_new = std::mem::replace(&mut self.followed, session.choices()) != session.choices();
        let active = rows.iter().position(|row| is_new && row.thing.table == session.active());
        ScrollArea::both().auto_shrink(false).animated(false).show_rows(ui, height, rows.len(), |ui, shown| {
            if let Some(place) = active {
                let corner = ui.cursor().min + egui::vec2(0.0, (place as f32 - shown.start as f32) * pitch);
                ui.scroll_to_rect(egui::Rect::from_min_size(corner, egui::vec2(1.0, height)), None);
            }
            for place in shown {
                ui.push_id(&rows[place].thing.table, |ui| ui.horizontal(|ui| row(ui, session, asked, rows, place)));
            }
        });
    }
}

/// A figure's joints are listed only while it or one of them is selected, or they are searched for.
fn rows(session: &Session, search: &str) -> Vec<Row> {
    let things = outline(&session.editor);
    let skeleton = &session.scene().hierarchy().skeleton;
    let mut rows = Vec::new();
    let mut indents = Vec::<usize>::new();
    let mut index = 0;
    while let Some(thing) = things.get(index) {
        let under =
            things[index + 1..].iter().take_while(|other| thing.group == "figure" && other.depth > thing.depth).count();
        let is_open =
            !search.is_empty() || things[index..=index + under].iter().any(|other| session.is_selected(&other.table));
        let id = session
            .scene()
            .hierarchy()
            .frame_of(&[thing.group.to_owned(), thing.name.clone()])
            .filter(|_| thing.is_joint);
        let is_only = |id: anim_skeleton::JointId| {
            skeleton.joints()[id.index()].parent.is_some_and(|parent| skeleton.children(parent).len() == 1)
        };
        indents.truncate(thing.depth);
        let indent =
            indents.last().map_or(0, |above| above + usize::from(thing.depth == 1 || !id.is_some_and(is_only)));
        indents.push(indent);
        rows.extend(thing.table.to_lowercase().contains(search).then(|| Row { thing: thing.clone(), indent }));
        index += if is_open { 1 } else { 1 + under };
    }
    rows
}

/// Rows that are dragged onto a node's hang from that, and those that are dragged onto the scene's from nothing.
fn row(ui: &mut Ui, session: &mut Session, asked: &mut Asked, rows: &[Row], place: usize) {
    let Row { thing, indent } = &rows[place];
    ui.add_space(10.0 * (*indent).min(DEEPEST) as f32);
    let text = match thing.group {
        "node" => RichText::new(short_name(session.scene(), &thing.table)),
        "" => RichText::new(&thing.name),
        group => RichText::new(format!("{} ({group})", thing.name)).color(Color32::from_rgb(150, 175, 205)),
    };
    let button = Button::selectable(session.is_selected(&thing.table), text).wrap_mode(TextWrapMode::Extend);
    let response = ui.add(button.sense(Sense::CLICK | Sense::DRAG));
    let modifiers = ui.input(|input| input.modifiers);
    let from = rows
        .iter()
        .position(|row| modifiers.shift && row.thing.table == session.active() && !row.thing.group.is_empty());
    match from.filter(|_| response.clicked()) {
        Some(from) => {
            let mut range: Vec<String> =
                rows[from.min(place)..=from.max(place)].iter().map(|row| row.thing.table.clone()).collect();
            (place < from).then(|| range.reverse());
            session.choose_all(range);
        }
        None if response.clicked() => session.choose(&thing.table, modifiers.command),
        None if response.secondary_clicked() && !session.is_selected(&thing.table) => {
            session.choose(&thing.table, false)
        }
        None => {}
    }
    response.context_menu(|ui| menu(ui, asked, thing));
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
        let tables = if session.is_selected(&table) { session.selection().to_vec() } else { vec![(*table).clone()] };
        let parent = Some(thing.name.clone()).filter(|_| thing.group == "node");
        let time = session.time();
        let hang = |table| Command::Reparent { table, parent: parent.clone(), time };
        session.apply(&Command::All(tables.into_iter().filter(|table| *table != thing.table).map(hang).collect()));
    }
}

fn menu(ui: &mut Ui, asked: &mut Asked, thing: &OutlineItem) {
    use Action::*;
    let actions: &[Action] = match thing.group {
        "" => &[Paste],
        "shot" => &[OpenShot, Delete],
        _ if thing.is_joint => &[FrameSelection, SelectChildren, Copy, Paste, MirrorPose, ResetPose, Pin],
        "node" | "figure" => &[FrameSelection, Rename, Duplicate, Copy, Cut, Paste, SelectChildren, Unparent, Delete],
        _ => &[FrameSelection, Rename, Duplicate, Copy, Cut, Paste, Delete],
    };
    asked.menu_items(ui, actions);
}
