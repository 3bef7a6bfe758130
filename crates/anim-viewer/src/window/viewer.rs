//! The interface: a picture and a transport bar.

use std::time::Duration;

use anim_math::Vec2;
use anim_raster::{Camera, Image, Quality, Size};
use anim_scene::{Diagnostic, Scene};
use egui::{
    Align2, CentralPanel, Color32, Context, FontId, Key, Panel, PlatformOutput, PointerButton, RawInput, Sense, Ui,
    vec2,
};

use super::orbit;
use super::paint::Painter;
use super::sliders::Sliders;
use super::transport::Transport;
use super::worker::{Picture, Shot, Worker};

/// How long a picture may take before the viewer says that it is waiting, in seconds.
const PATIENCE: f64 = 0.4;

const CAMERA_HELP: &str = "Drag the picture to orbit, drag with Shift or the right button to pan, and scroll to zoom";

pub(super) struct Viewer {
    context: Context,
    painter: Painter,
    scene: Scene,
    /// Whether the worker has yet to be told of a slider's change.
    has_changed: bool,
    worker: Worker,
    /// The last picture that was asked for, and when.
    requested: Option<(Shot, f64)>,
    picture: Option<Picture>,
    error: Option<Diagnostic>,
    /// Set once the user has moved the camera.
    free_camera: Option<Camera>,
    transport: Transport,
    sliders: Sliders,
    wants_to_close: bool,
}

/// One look of the window.
pub(super) struct Frame {
    pub(super) image: Image,
    pub(super) platform: PlatformOutput,
    /// When to draw again, if nothing happens before then.
    pub(super) next_after: Duration,
    pub(super) wants_to_close: bool,
}

impl Viewer {
    pub(super) fn new(scene: Scene, worker: Worker) -> Self {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        Self {
            context,
            painter: Painter::default(),
            scene,
            has_changed: false,
            worker,
            requested: None,
            picture: None,
            error: None,
            free_camera: None,
            transport: Transport::new(),
            sliders: Sliders::default(),
            wants_to_close: false,
        }
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    pub(super) fn frame(&mut self, mut input: RawInput, size: Size) -> Frame {
        // egui takes this off every delay, and would then redraw without rest just before each frame is due.
        input.predicted_dt = 0.0;
        let output = self.context.clone().run_ui(input, |ui| self.show(ui));
        let mut image = Image::new(size);
        image.pixels_mut().fill([0, 0, 0, 255]);
        if let Some(Picture { image: picture, .. }) = &self.picture {
            let rows = picture.pixels().chunks(picture.size().width() as usize);
            for (row, drawn) in image.pixels_mut().chunks_mut(size.width() as usize).zip(rows) {
                let shared = row.len().min(drawn.len());
                row[..shared].copy_from_slice(&drawn[..shared]);
            }
        }
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.painter.paint(&mut image, &primitives, output.textures_delta, output.pixels_per_point);
        let next_after =
            output.viewport_output.values().map(|viewport| viewport.repaint_delay).min().unwrap_or(Duration::MAX);
        Frame { image, platform: output.platform_output, next_after, wants_to_close: self.wants_to_close }
    }

    fn show(&mut self, ui: &mut Ui) {
        let now = ui.input(|input| input.time);
        match self.worker.finished() {
            Some(Ok(picture)) => {
                (self.picture, self.error) = (Some(picture), None);
                self.transport.picture_arrived(now);
            }
            Some(Err(error)) => (self.error, self.transport.is_playing) = (Some(error), false),
            None => {}
        }
        if !ui.ctx().text_edit_focused() {
            self.take_keys(ui);
        }
        let is_scrubbing =
            Panel::bottom("transport").resizable(false).show(ui, |ui| ui.horizontal(|ui| self.bar(ui)).inner).inner;
        if self.sliders.is_open {
            let time = self.scene.time_of(self.transport.frame());
            if let Some((id, value)) = Panel::right("sliders")
                .default_size(360.0)
                .show(ui, |ui| self.sliders.show(ui, &self.scene, time))
                .inner
            {
                self.scene.set(id, value);
                self.has_changed = true;
            }
        }
        let size = CentralPanel::no_frame().show(ui, |ui| self.viewport(ui, now)).inner;

        if self.worker.is_busy() {
            return ui.ctx().request_repaint_after_secs(PATIENCE as f32);
        }
        if let Some(wait) = self.transport.tick(&self.scene, now, is_scrubbing) {
            ui.ctx().request_repaint_after_secs(wait as f32);
        }
        let is_moving = self.transport.is_playing || ui.input(|input| input.pointer.any_down() || input.is_scrolling());
        let quality = if is_moving { Quality::Draft } else { Quality::Final };
        let shot = Shot { frame: self.transport.frame(), size, quality, camera: self.free_camera };
        if self.has_changed || self.requested.is_none_or(|(requested, _)| requested != shot) {
            self.worker.request(shot, std::mem::take(&mut self.has_changed).then(|| self.scene.clone()));
            self.requested = Some((shot, now));
            ui.ctx().request_repaint_after_secs(PATIENCE as f32);
        }
    }

    fn take_keys(&mut self, ui: &Ui) {
        self.transport.take_keys(ui, &self.scene);
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        self.free_camera = self.free_camera.filter(|_| !pressed(Key::C));
        self.sliders.is_open ^= pressed(Key::S);
        self.wants_to_close |= pressed(Key::Q);
    }

    /// Returns whether the time slider is held.
    fn bar(&mut self, ui: &mut Ui) -> bool {
        let buttons = vec2(175.0, 0.0);
        let is_scrubbing =
            ui.allocate_ui(ui.available_size() - buttons, |ui| self.transport.bar(ui, &self.scene)).inner;
        let reset = ui.add_enabled(self.free_camera.is_some(), egui::Button::new("Scene camera").sense(Sense::CLICK));
        if reset.on_hover_text("Go back to the scene's camera (C)").on_disabled_hover_text(CAMERA_HELP).clicked() {
            self.free_camera = None;
        }
        let sliders = ui.add(egui::Button::selectable(self.sliders.is_open, "Sliders").sense(Sense::CLICK));
        self.sliders.is_open ^= sliders.on_hover_text("Try other values (S)").clicked();
        is_scrubbing
    }

    /// Takes the pointer's moves of the camera, and returns the picture's size.
    fn viewport(&mut self, ui: &mut Ui, now: f64) -> Size {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::DRAG);
        let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta() / rect.height().max(1.0)));
        let wheel =
            ui.input(|input| input.zoom_delta() * (1.0 + input.smooth_scroll_delta.y.clamp(-100.0, 100.0) * 0.003));
        let factor = if response.hovered() { wheel } else { 1.0 };
        let shown = self.free_camera.or(self.picture.as_ref().map(|picture| picture.camera));
        if let Some(mut camera) = shown.filter(|_| drag != Vec2::ZERO || factor != 1.0) {
            let turns = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
            (if turns { orbit::orbit } else { orbit::pan })(&mut camera, drag);
            orbit::zoom(&mut camera, factor);
            self.free_camera = Some(camera);
        }

        let is_late = self.worker.is_busy() && self.requested.is_some_and(|(_, since)| now - since >= PATIENCE);
        if let Some(notice) =
            is_late.then(|| "Simulating...".to_owned()).or(self.error.as_ref().map(Diagnostic::to_string))
        {
            let text = ui.painter().layout(notice, FontId::monospace(13.0), Color32::WHITE, rect.width() - 40.0);
            let place = Align2::LEFT_TOP.anchor_size(rect.min + vec2(20.0, 20.0), text.size());
            ui.painter().rect_filled(place.expand(8.0), 4.0, Color32::from_black_alpha(200));
            ui.painter().galley(place.min, text, Color32::WHITE);
        }
        let pixels = (rect.size() * ui.pixels_per_point()).ceil();
        Size::clamped(pixels.x as u32, pixels.y as u32)
    }
}

#[cfg(test)]
mod tests;
