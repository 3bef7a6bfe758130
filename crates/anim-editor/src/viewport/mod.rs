//! The picture, and what the pointer does in it: move the view, select, and drag handles.

mod gizmo;
mod orbit;
mod points;

use anim_math::{Vec2, Vec3};
use anim_raster::{Camera, Quality, Size};
use anim_scene::edit::Command;
use egui::{Align2, Color32, FontId, PointerButton, Pos2, Rect, Response, Sense, Ui, vec2};

use gizmo::{Drag, Gizmo};
use points::{Grip, Handle, Handles};

use crate::paint::Drawing;
use crate::pictures::{Overlays, Picture, Pictures, Shot};
use crate::session::Session;
use crate::shortcuts::Action;
use crate::tool::Tool;

#[derive(Default)]
pub(crate) struct Viewport {
    pub(crate) tool: Tool,
    pub(crate) overlays: Overlays,
    /// Set once the user has moved the view, with the file that it is of.
    free_camera: Option<(Camera, u64)>,
    drag: Option<Drag>,
    grip: Option<Grip>,
    /// The picked handle, with the table that it is of.
    picked: Option<(String, Handle)>,
    /// Where it was last shown, and at how many pixels to a point.
    pub(crate) place: Option<(Rect, f32)>,
}

/// A camera, fitted to a part of the window.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub(crate) camera: Camera,
    pub(crate) rect: Rect,
}

impl Screen {
    /// Where a point is seen, and its depth.
    pub(crate) fn of(&self, point: Vec3) -> Option<(Pos2, f32)> {
        let (place, depth) = self.camera.project(point)?;
        Some((self.rect.center() + vec2(place.x, -place.y) * (0.5 * self.rect.height()), depth))
            .filter(|seen| seen.0.is_finite())
    }

    fn point(&self, seen: Pos2, depth: f32) -> Vec3 {
        let place = (seen - self.rect.center()) / (0.5 * self.rect.height());
        self.camera.unproject(Vec2::new(place.x, -place.y), depth)
    }
}

impl Viewport {
    pub(crate) fn is_free(&self) -> bool {
        self.free_camera.is_some()
    }

    pub(crate) fn shot(&self, is_moving: bool, is_editing: bool) -> Shot {
        let pixels = self.place.map_or(vec2(1.0, 1.0), |(rect, scale)| (rect.size() * scale).ceil());
        Shot {
            size: Size::clamped(pixels.x as u32, pixels.y as u32),
            quality: if is_moving { Quality::Draft } else { Quality::Final },
            camera: self.free_camera.map(|(mut camera, _)| {
                // The scene's focus is of no use from another place.
                camera.lens = None;
                camera
            }),
            overlays: is_editing.then_some(self.overlays),
            is_preview: self.grip.is_some(),
        }
    }

    fn picked(&self, session: &Session) -> Option<Handle> {
        self.picked.as_ref().filter(|picked| picked.0 == session.selected).map(|picked| picked.1)
    }

    pub(crate) fn has_picked(&self, session: &Session) -> bool {
        self.tool == Tool::Cage && session.selected.starts_with("node.") && self.picked(session).is_some()
    }

    /// Says whether the pointer is on one of the table's own handles.
    fn use_handles(&mut self, ui: &Ui, session: &mut Session, response: &Response, screen: Screen) -> bool {
        let (pointer, is_down) = ui.input(|input| (input.pointer.latest_pos(), input.pointer.primary_down()));
        self.grip.iter_mut().zip(pointer).for_each(|(grip, at)| grip.follow(session, at));
        let was_held = self.grip.is_some();
        self.grip.take_if(|_| !is_down);
        let Some(handles) = Handles::of(session, screen, self.tool == Tool::Cage) else { return false };
        let under = pointer.filter(|_| response.hovered() && !was_held).and_then(|at| handles.at(at));
        let is_pressed = ui.input(|input| input.pointer.primary_pressed() && !input.modifiers.shift);
        match under.zip(pointer) {
            Some((edge @ Handle::Edge(ends), _)) if response.clicked() => {
                // The first click on a crease only picks it, so that it can be keyed.
                match sharpness_of(session, ends).filter(|_| self.picked(session) != Some(edge)) {
                    Some(path) => session.message = Some(format!("K keys `{path}`. Click again to change the crease.")),
                    None => _ = session.apply(&Command::ToggleCrease { table: session.selected.clone(), edge: ends }),
                }
                self.picked = Some((session.selected.clone(), edge));
            }
            Some((handle @ (Handle::Point(_) | Handle::Face(_)), at)) if is_pressed => {
                self.grip = handles.grip(handle, at);
                self.picked = Some((session.selected.clone(), handle));
            }
            _ => {}
        }
        handles.paint(ui.painter(), [under, self.picked(session)]);
        was_held || under.is_some()
    }

    fn camera(&self, pictures: &Pictures) -> Option<Camera> {
        self.free_camera.map(|free| free.0).or(pictures.latest.as_ref().map(|picture| picture.camera))
    }

    pub(crate) fn carry_out(&mut self, action: Action, session: &mut Session, pictures: &Pictures) {
        match action {
            Action::Use(tool) => {
                self.tool = tool;
                if tool == Tool::Cage && anim_scene::edit::CageOutline::of(session.scene(), &session.selected).is_none()
                {
                    session.message = Some("Select a node with a shape, and press ] to subdivide it.".to_owned());
                }
            }
            Action::Finer | Action::Coarser => {
                let path = match session.selected.split('.').next() {
                    Some("node") => format!("{}.shape.subdivide", session.selected),
                    Some("figure" | "cloth" | "soft") => format!("{}.subdivide", session.selected),
                    _ => {
                        return session.message =
                            Some("Select a node, a figure, a cloth or a soft body first.".to_owned());
                    }
                };
                let levels = session.scene().property(&path).map_or(0.0, |id| session.scene()[id].value());
                let value = (levels + if action == Action::Finer { 1.0 } else { -1.0 }).max(0.0).to_string();
                if session.apply(&Command::Set { path, value }) && session.selected.starts_with("node.") {
                    self.tool = Tool::Cage;
                }
            }
            Action::Extrude => match self.picked(session) {
                Some(Handle::Face(face)) => {
                    _ = session.apply(&Command::Extrude { table: session.selected.clone(), face })
                }
                _ => {
                    session.message =
                        Some("With the Cage tool, click the dot in the middle of a face first.".to_owned())
                }
            },
            Action::Key if self.tool == Tool::Cage => {
                let vertex = |index: usize| format!("{}.shape.vertices.{index}", session.selected);
                let paths: Vec<String> = match self.picked(session) {
                    Some(Handle::Point(index)) => vec![vertex(index)],
                    Some(Handle::Edge(ends)) => sharpness_of(session, ends).into_iter().collect(),
                    Some(Handle::Face(face)) => {
                        let corners = anim_scene::edit::CageOutline::of(session.scene(), &session.selected)
                            .and_then(|cage| cage.faces.into_iter().nth(face));
                        corners.into_iter().flatten().map(|corner| vertex(corner as usize)).collect()
                    }
                    None => Vec::new(),
                };
                session.key(&paths);
            }
            Action::MotionPath => self.overlays.has_path ^= true,
            Action::OnionSkins => self.overlays.has_onion_skins ^= true,
            Action::Key => session.key(&[format!("{}.{}", session.selected, self.tool.key())]),
            Action::SwitchCamera => {
                self.free_camera =
                    self.camera(pictures).filter(|_| !self.is_free()).map(|camera| (camera, session.revision().file))
            }
            Action::SetCameraKey => {
                let Some(camera) = self.camera(pictures) else { return };
                session.clock.is_playing = false;
                if session.apply(&Command::KeyCamera { camera, time: session.time() }) {
                    self.free_camera = None;
                }
            }
            _ => {}
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, pictures: &Pictures, is_editing: bool) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::CLICK | Sense::DRAG);
        self.place = Some((rect, ui.pixels_per_point()));
        self.free_camera.take_if(|free| free.1 != session.revision().file);
        ui.set_clip_rect(rect);
        ui.painter().add(Drawing::Picture(pictures.latest.as_ref().map(|picture| picture.image.clone())).in_rect(rect));

        if let Some(picture) = pictures.latest.as_ref().filter(|_| is_editing && !session.editor.is_bare()) {
            self.mask_sides(ui, session, rect);
            self.pose(ui, session, &response, picture);
        }
        if let Some(camera) = self.camera(pictures).filter(|_| self.drag.is_none() && self.grip.is_none()) {
            self.free_camera =
                moved(ui, &response, camera).map(|camera| (camera, session.revision().file)).or(self.free_camera);
        }
        session.message.take_if(|_| response.clicked());
        if let Some(notice) = session.message.clone().or(pictures.notice(ui.input(|input| input.time))) {
            let text = ui.painter().layout(notice, FontId::monospace(12.0), Color32::WHITE, rect.width() - 40.0);
            let place = Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom() + vec2(20.0, -20.0), text.size());
            ui.painter().rect_filled(place.expand(8.0), 4.0, Color32::from_black_alpha(210));
            ui.painter().galley(place.min, text, Color32::WHITE);
        }
    }

    /// Darkens what the scene's own pictures leave out.
    fn mask_sides(&self, ui: &Ui, session: &Session, rect: Rect) {
        let size = session.scene().size();
        let spare = 0.5 * (rect.width() - rect.height() * size.width() as f32 / size.height() as f32);
        for side in [rect.with_max_x(rect.left() + spare), rect.with_min_x(rect.right() - spare)]
            .into_iter()
            .filter(|_| spare > 1.0 && !self.is_free())
        {
            ui.painter().rect_filled(side, 0.0, Color32::from_black_alpha(110));
        }
    }

    fn pose(&mut self, ui: &Ui, session: &mut Session, response: &Response, picture: &Picture) {
        let screen = Screen { camera: picture.camera, rect: response.rect };
        let pointer = ui.input(|input| input.pointer.latest_pos());
        if self.use_handles(ui, session, response, screen) {
            return;
        }
        let table_at = |session: &Session, at: Pos2| {
            let pixel = (at - response.rect.min) * ui.pixels_per_point();
            let object = picture.objects.as_ref()?.at(pixel.x as u32, pixel.y as u32)?;
            Some(session.scene().subject(object)?.table(session.scene()))
        };
        let is_pressed = response.is_pointer_button_down_on()
            && ui.input(|input| input.pointer.primary_pressed() && !input.modifiers.shift);
        if let Some(at) = pointer.filter(|_| is_pressed) {
            self.drag = Gizmo::of(session, screen, self.tool).and_then(|gizmo| gizmo.grab(at));
            // Reaching needs no click to select first.
            if let Some(table) = table_at(session, at).filter(|_| self.drag.is_none() && self.tool == Tool::Reach) {
                session.selected = table;
                self.drag = Gizmo::of(session, screen, self.tool).map(|gizmo| gizmo.grab_whole(at));
            }
        }
        match (&mut self.drag, pointer) {
            (Some(drag), Some(at)) => drag.follow(session, at),
            (None, Some(at)) if response.clicked() => session.selected = table_at(session, at).unwrap_or_default(),
            _ => {}
        }
        self.drag.take_if(|_| !ui.input(|input| input.pointer.primary_down()));
        if let Some(gizmo) = Gizmo::of(session, screen, self.tool) {
            gizmo.paint(
                ui.painter(),
                self.drag
                    .as_ref()
                    .map(Drag::part)
                    .or(pointer.filter(|_| response.hovered()).and_then(|at| gizmo.part_at(at))),
            );
        }
    }
}

/// The path of the sharpness of an edge of the selected cage, if it has a crease.
fn sharpness_of(session: &Session, [a, b]: [u32; 2]) -> Option<String> {
    let creases = anim_scene::edit::CageOutline::of(session.scene(), &session.selected)?.creases;
    let (_, id) = creases.into_iter().find(|crease| [[a, b], [b, a]].contains(&crease.0))?;
    Some(session.scene()[id].path().to_owned())
}

/// The camera after the pointer's orbit, pan and zoom, if there was any.
fn moved(ui: &Ui, response: &Response, mut camera: Camera) -> Option<Camera> {
    let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / response.rect.height()));
    let wheel = ui.input(|input| input.zoom_delta() * (1.0 + input.smooth_scroll_delta.y.clamp(-100.0, 100.0) * 0.003));
    let factor = if response.hovered() { wheel } else { 1.0 };
    let turns = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
    (if turns { orbit::orbit } else { orbit::pan })(&mut camera, drag);
    orbit::zoom(&mut camera, factor);
    (drag != Vec2::ZERO || factor != 1.0).then_some(camera)
}
