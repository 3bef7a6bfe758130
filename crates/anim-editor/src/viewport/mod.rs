//! The picture, and what the pointer does in it: move the view, select, and drag handles.

mod bones;
mod cage;
mod gizmo;
mod guides;
mod orbit;
mod pointer;
mod points;
mod screen;
mod views;

use anim_math::{Vec2, Vec3};
use anim_raster::{Camera, Quality, Size};
use anim_scene::edit::{CageOutline, Command, PointKind};
use egui::{Align2, Color32, FontId, PointerButton, Rect, Response, Sense, Ui, vec2};

use gizmo::Drag;
use guides::Guide;
use points::{Grip, Handle};
pub(crate) use screen::Screen;

use crate::paint::Drawing;
use crate::pictures::{Overlays, Pictures, Shot};
use crate::session::{Revision, Session};
use crate::shortcuts::Action;
use crate::tool::Tool;
use crate::widgets::Memo;

pub(crate) struct Viewport {
    pub(crate) tool: Tool,
    pub(crate) has_local_axes: bool,
    pub(crate) shows_bones: bool,
    pub(crate) shows_guides: bool,
    pub(crate) overlays: Overlays,
    /// Set once the user has moved the view, with the file that it is of.
    free_camera: Option<(Camera, u64)>,
    drag: Option<Drag>,
    grip: Option<Grip>,
    /// The picked handle, with the [choice](Session::choices) that it is of.
    picked: Option<(u64, Handle)>,
    /// By the scene, the frame and the choice.
    guides: Memo<(Revision, u32, u64), Vec<Guide>>,
    /// Where it was last shown, and at how many pixels to a point.
    pub(crate) place: Option<(Rect, f32)>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            tool: Tool::default(),
            has_local_axes: false,
            shows_bones: true,
            shows_guides: true,
            overlays: Overlays { has_grid: true, has_path: false, has_onion_skins: false },
            free_camera: None,
            drag: None,
            grip: None,
            picked: None,
            guides: Memo::default(),
            place: None,
        }
    }
}

impl Viewport {
    pub(crate) fn is_free(&self) -> bool {
        self.free_camera.is_some()
    }

    /// While a camera is selected, and the view is not free, it looks through that.
    pub(crate) fn shot(&self, session: &Session, is_moving: bool, is_editing: bool) -> Shot {
        let pixels = self.place.map_or(vec2(1.0, 1.0), |(rect, scale)| (rect.size() * scale).ceil());
        let free = self.free_camera.map(|(mut camera, _)| {
            // The scene's focus is of no use from another place.
            camera.lens = None;
            camera
        });
        let selected = session.scene().picture().cameras.of_table(session.active()).filter(|_| is_editing);
        Shot {
            size: Size::clamped(pixels.x as u32, pixels.y as u32),
            quality: if is_moving { Quality::Draft } else { Quality::Final },
            camera: free.or_else(|| Some(selected?.at(&*session.scene().keyed_at(session.time()).ok()?))),
            overlays: is_editing.then_some(self.overlays),
            is_preview: self.grip.is_some() || self.drag.is_some(),
        }
    }

    fn picked(&self, session: &Session) -> Option<Handle> {
        self.picked.filter(|picked| picked.0 == session.choices()).map(|picked| picked.1)
    }

    pub(crate) fn has_picked(&self, session: &Session) -> bool {
        self.tool == Tool::Cage && session.active().starts_with("node.") && self.picked(session).is_some()
    }

    /// What it shows, or is about to.
    pub(crate) fn camera(&self, pictures: &Pictures) -> Camera {
        let shown = self.free_camera.map(|free| free.0).or(pictures.latest.as_ref().map(|picture| picture.camera));
        shown.unwrap_or(Camera::looking_at(Vec3::new(0.0, 2.0, 6.0), Vec3::Y))
    }

    pub(crate) fn carry_out(&mut self, action: Action, session: &mut Session, pictures: &Pictures) {
        let camera = self.camera(pictures);
        let file = session.revision().file;
        match action {
            Action::Use(tool) => {
                self.tool = tool;
                if tool == Tool::Cage && CageOutline::of(session.scene(), session.active()).is_none() {
                    session.message = Some("Select a node with a shape, and press ] to subdivide it.".to_owned());
                }
            }
            Action::Finer | Action::Coarser
                if cage::subdivide(session, if action == Action::Finer { 1.0 } else { -1.0 }) =>
            {
                self.tool = Tool::Cage
            }
            Action::Extrude => cage::extrude(session, self.picked(session)),
            Action::Key => session.key(self.paths_to_key(session)),
            Action::LocalAxes => self.has_local_axes ^= true,
            Action::Bones => self.shows_bones ^= true,
            Action::Guides => self.shows_guides ^= true,
            Action::Grid => self.overlays.has_grid ^= true,
            Action::MotionPath => self.overlays.has_path ^= true,
            Action::OnionSkins => self.overlays.has_onion_skins ^= true,
            Action::SwitchCamera => self.free_camera = (!self.is_free()).then_some((camera, file)),
            Action::SceneCamera => self.free_camera = None,
            Action::LookFrom(side) => self.free_camera = Some((views::look_from(camera, side), file)),
            Action::FrameSelection => {
                let aspect = self.place.map_or(1.0, |place| place.0.aspect_ratio());
                self.free_camera =
                    views::frame(camera, session, aspect).map(|camera| (camera, file)).or(self.free_camera);
            }
            Action::SetCameraKey => {
                session.clock.is_playing = false;
                if session.apply(&Command::KeyCamera {
                    table: session.camera_table(),
                    view: camera,
                    time: session.time(),
                }) {
                    self.free_camera = None;
                }
            }
            _ => {}
        }
    }

    /// What the tool changes of each selected node, and the places and directions of anything else.
    fn paths_to_key(&self, session: &Session) -> Vec<String> {
        if let Some(handle) = self.picked(session).filter(|_| self.has_picked(session)) {
            return cage::paths_of(session, handle);
        }
        let scene = session.scene();
        let Ok(state) = scene.keyed_at(session.time()) else { return Vec::new() };
        let paths = |table: &String| match scene.hierarchy().frame_of(&anim_document::split_path(table)) {
            Some(id) if self.tool == Tool::Reach => {
                let joints = anim_scene::edit::limb(&state, id).into_iter().chain([id]);
                joints.map(|joint| format!("{}.rotation", scene.hierarchy().table_of(joint))).collect()
            }
            Some(_) => vec![format!("{table}.{}", self.tool.key())],
            None => {
                let points =
                    session.editor.points(&state, table).into_iter().filter(|point| point.kind != PointKind::Radius);
                let is_keyable = |path: &String| scene.components(path).is_ok_and(|ids| scene[ids[0]].is_keyable());
                points.map(|point| point.path).filter(is_keyable).collect()
            }
        };
        session.selection().iter().flat_map(paths).collect()
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, session: &mut Session, pictures: &Pictures, is_editing: bool) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::CLICK | Sense::DRAG);
        self.place = Some((rect, ui.pixels_per_point()));
        let is_film = session.editor.film().is_some();
        self.free_camera.take_if(|free| is_film || free.1 != session.revision().file);
        ui.set_clip_rect(rect);
        ui.painter().add(Drawing::Picture(pictures.latest.as_ref().map(|picture| picture.image.clone())).in_rect(rect));
        session.message.take_if(|_| response.clicked());

        if let Some(picture) = pictures.latest.as_ref().filter(|_| !is_film) {
            if is_editing && !session.editor.is_bare() {
                self.mask_sides(ui, session, rect);
                self.take_pointer(ui, session, &response, picture);
            }
            let moved = (self.drag.is_none() && self.grip.is_none())
                .then(|| moved(ui, &response, self.camera(pictures)))
                .flatten();
            self.free_camera = moved.map(|camera| (camera, session.revision().file)).or(self.free_camera);
        }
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
}

/// The camera after the pointer's orbit, pan and zoom, if there was any.
fn moved(ui: &Ui, response: &Response, mut camera: Camera) -> Option<Camera> {
    let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / response.rect.height()));
    let wheel = ui.input(|input| input.zoom_delta() * (1.0 + input.smooth_scroll_delta.y.clamp(-100.0, 100.0) * 0.003));
    let factor = if response.hovered() { wheel } else { 1.0 };
    let turns = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
    // A view along an axis gets its depth back as it turns away.
    let is_axial = (camera.rotation * Vec3::Z).abs().max_element() > 0.999_99;
    camera.is_orthographic &= !(is_axial && turns && drag != Vec2::ZERO);
    (if turns { orbit::orbit } else { orbit::pan })(&mut camera, drag);
    orbit::zoom(&mut camera, factor);
    (drag != Vec2::ZERO || factor != 1.0).then_some(camera)
}
