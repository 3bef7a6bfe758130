//! The bar along the top.

use anim_scene::edit::{Command, Template};
use egui::{MenuBar, Ui};

use crate::session::Session;
use crate::shortcuts::{Action, Asked};
use crate::tool::Tool;
use crate::viewport::Viewport;

pub(crate) fn menus(ui: &mut Ui, session: &mut Session, asked: &mut Asked, viewport: &Viewport) {
    MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| {
            for action in [
                Action::New,
                Action::Open,
                Action::Import,
                Action::Save,
                Action::SaveAs,
                Action::SaveMovie,
                Action::Close,
            ] {
                asked.menu_item(ui, action, true);
            }
        });
        ui.menu_button("Change", |ui| {
            let (can_undo, can_redo) = session.editor.can_undo_and_redo();
            asked.menu_item(ui, Action::Undo, can_undo);
            asked.menu_item(ui, Action::Redo, can_redo);
            [Action::Key, Action::SelectAll, Action::Delete]
                .into_iter()
                .for_each(|action| asked.menu_item(ui, action, true));
            [Action::Finer, Action::Coarser, Action::Extrude]
                .into_iter()
                .for_each(|action| asked.menu_item(ui, action, true));
            if ui.button("Turn solved motion into keys").clicked() {
                session.apply(&Command::KeySolved);
            }
            if ui.button("Turn rigid bodies' motion into keys").clicked() {
                session.apply(&Command::KeyBodies);
            }
        });
        ui.menu_button("Add", |ui| add_menu(ui, session));
        asked.button(ui, Action::Help, false);
        ui.separator();
        for tool in [Tool::Move, Tool::Rotate, Tool::Scale, Tool::Reach, Tool::Cage] {
            asked.button(ui, Action::Use(tool), viewport.tool == tool);
        }
        ui.separator();
        asked.button(ui, Action::AutoKey, session.keys_automatically);
        asked.button(ui, Action::MotionPath, viewport.overlays.has_path);
        asked.button(ui, Action::OnionSkins, viewport.overlays.has_onion_skins);
        ui.separator();
        ui.weak("Camera key:");
        for action in [Action::SetCameraKey, Action::RemoveCameraKey, Action::RemoveCameraKeys] {
            asked.button(ui, action, false);
        }
    });
}

/// What can ride on a node is put on the selected one.
fn add_menu(ui: &mut Ui, session: &mut Session) {
    for templates in Template::ALL.chunk_by(|a, b| a.group() == b.group()) {
        ui.menu_button(templates[0].group(), |ui| {
            for &template in templates.iter().filter(|template| ui.button(template.name()).clicked()) {
                let name = session.editor.free_name(template.group(), template.name());
                let things = crate::outline::outline(&session.editor);
                let node = things
                    .into_iter()
                    .find(|thing| thing.table == session.selected && thing.group == "node")
                    .map(|thing| thing.name);
                if session.apply(&Command::Add { template, name: name.clone(), node }) {
                    session.select(template.group(), &name);
                }
            }
        });
    }
}
