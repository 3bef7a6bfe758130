//! The bar along the top.

use anim_raster::Camera;
use anim_scene::edit::{Command, Template};
use egui::{MenuBar, Ui};

use crate::session::Session;
use crate::shortcuts::{Action, Asked};
use crate::tool::{Side, Tool};
use crate::viewport::Viewport;

/// `view` is what the viewport shows.
pub(crate) fn menus(ui: &mut Ui, session: &mut Session, asked: &mut Asked, viewport: &Viewport, view: Camera) {
    use Action::*;
    let is_film = session.editor.film().is_some();
    MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| asked.menu_items(ui, &[New, Open, Import, Save, SaveAs, SaveMovie, Close]));
        ui.menu_button("Change", |ui| {
            let (can_undo, can_redo) = session.editor.can_undo_and_redo();
            asked.menu_item(ui, Undo, can_undo);
            asked.menu_item(ui, Redo, can_redo);
            ui.separator();
            if is_film {
                return asked.menu_items(ui, &[AddShot, AddCard, OpenShot, Delete]);
            }
            asked.menu_items(ui, &[Copy, Cut, Paste, Duplicate, Delete, Rename]);
            ui.separator();
            asked.menu_items(ui, &[Key, SelectAll, KeySolved, KeyBodies]);
            ui.separator();
            asked.menu_items(ui, &[Finer, Coarser, Extrude]);
        });
        if is_film {
            return asked.button(ui, Help, false);
        }
        ui.menu_button("Add", |ui| add_menu(ui, session, asked, view));
        ui.menu_button("Pose", |ui| {
            asked.menu_items(ui, &[KeyPose, CopyPose, Paste, PasteMirrored, MirrorPose, ResetPose]);
            ui.separator();
            asked.menu_items(ui, &[Pin, PickUp, PutDown, Throw]);
        });
        ui.menu_button("View", |ui| {
            asked.menu_items(ui, &[FrameSelection, SceneCamera]);
            asked.menu_items(ui, &[Side::Front, Side::Right, Side::Top, Side::Opposite].map(LookFrom));
            ui.separator();
            asked.menu_switch(ui, Grid, viewport.overlays.has_grid);
            asked.menu_switch(ui, Bones, viewport.shows_bones);
            asked.menu_switch(ui, Guides, viewport.shows_guides);
            ui.separator();
            asked.menu_items(ui, &[PlayFromHere, PlayToHere, PlayAll]);
        });
        asked.button(ui, Help, false);
        ui.separator();
        for tool in [Tool::Move, Tool::Rotate, Tool::Scale, Tool::Reach, Tool::Cage] {
            asked.button(ui, Use(tool), viewport.tool == tool);
        }
        asked.button(ui, LocalAxes, viewport.has_local_axes);
        ui.separator();
        asked.button(ui, AutoKey, session.keys_automatically);
        asked.button(ui, MotionPath, viewport.overlays.has_path);
        asked.button(ui, OnionSkins, viewport.overlays.has_onion_skins);
        ui.separator();
        ui.weak("Camera key:");
        for action in [SetCameraKey, RemoveCameraKey, RemoveCameraKeys] {
            asked.button(ui, action, false);
        }
    });
}

fn add_menu(ui: &mut Ui, session: &mut Session, asked: &mut Asked, view: Camera) {
    asked.actions.extend(ui.button("figure or mesh...").clicked().then_some(Action::Import));
    for templates in Template::all().chunk_by(|a, b| a.group() == b.group()) {
        ui.menu_button(templates[0].group(), |ui| {
            for &template in templates {
                let button = ui.button(template.name());
                if (if template.hint().is_empty() { button } else { button.on_hover_text(template.hint()) }).clicked() {
                    session.apply(&Command::Add {
                        template,
                        selected: session.selection().to_vec(),
                        view,
                        time: session.time(),
                    });
                }
            }
        });
    }
}
