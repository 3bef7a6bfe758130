//! The clock, and the bar that controls it.

use std::collections::VecDeque;

use anim_scene::Scene;
use egui::{Key, Rect, Sense, Shape, Slider, Ui, vec2};

/// If a picture takes longer than this, playback slows down rather than skipping further.
const LONGEST_SKIP: f64 = 0.1;

pub(super) struct Transport {
    pub(super) is_playing: bool,
    /// In frames, with a fraction.
    place: f64,
    /// When the clock last moved.
    ticked: f64,
    /// When each picture of the last second arrived.
    arrivals: VecDeque<f64>,
}

impl Transport {
    pub(super) fn new() -> Self {
        Self { is_playing: true, place: 0.0, ticked: f64::INFINITY, arrivals: VecDeque::new() }
    }

    pub(super) fn frame(&self) -> u32 {
        self.place as u32
    }

    /// Moves the clock on to `now`, and returns the seconds until the next frame is due, if one is.
    pub(super) fn tick(&mut self, scene: &Scene, now: f64, is_held: bool) -> Option<f64> {
        let passed = (now - std::mem::replace(&mut self.ticked, now)).clamp(0.0, LONGEST_SKIP.max(1.0 / scene.fps()));
        if !self.is_playing || is_held {
            self.ticked = f64::INFINITY;
            return None;
        }
        self.place = (self.place + passed * scene.fps()) % f64::from(scene.frames());
        Some((1.0 - self.place.fract()) / scene.fps())
    }

    pub(super) fn picture_arrived(&mut self, now: f64) {
        self.arrivals.push_back(now);
        while self.arrivals.len() > 2 && now - self.arrivals[0] > 1.0 {
            self.arrivals.pop_front();
        }
    }

    fn pictures_per_second(&self) -> Option<f64> {
        let span = self.arrivals.back()? - self.arrivals.front()?;
        (self.is_playing && span > 0.0).then(|| (self.arrivals.len() - 1) as f64 / span)
    }

    fn toggle(&mut self) {
        self.is_playing = !self.is_playing;
        self.arrivals.clear();
    }

    pub(super) fn take_keys(&mut self, ui: &Ui, scene: &Scene) {
        let (pressed, frame) = (|key| ui.input(|input| input.key_pressed(key)), f64::from(self.frame()));
        if pressed(Key::Space) {
            self.toggle();
        }
        let moves =
            [(Key::ArrowLeft, frame - 1.0), (Key::ArrowRight, frame + 1.0), (Key::Home, 0.0), (Key::End, f64::MAX)];
        for (_, to) in moves.into_iter().filter(|(key, _)| pressed(*key)) {
            (self.place, self.is_playing) = (to.clamp(0.0, f64::from(scene.frames() - 1)), false);
        }
    }

    /// Returns whether the time slider is held.
    pub(super) fn bar(&mut self, ui: &mut Ui, scene: &Scene) -> bool {
        if play_button(ui, self.is_playing) {
            self.toggle();
        }
        let rate = self.pictures_per_second().map_or("-".to_owned(), |rate| format!("{rate:.0}"));
        let readout = format!("{:6.2} s  frame {:<4} {rate:>3} fps", scene.time_of(self.frame()), self.frame());
        ui.spacing_mut().slider_width = (ui.available_width() - 225.0).max(40.0);
        let mut frame = self.frame();
        let slider = ui.add(
            Slider::new(&mut frame, 0..=scene.frames() - 1).show_value(false).smart_aim(false).trailing_fill(true),
        );
        let is_held = slider.is_pointer_button_down_on();
        if slider.changed() || is_held {
            self.place = frame.into();
        }
        slider.surrender_focus();
        ui.monospace(readout);
        is_held
    }
}

/// The fonts have no play or pause signs, so they are drawn.
fn play_button(ui: &mut Ui, is_playing: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(30.0, 24.0), Sense::CLICK);
    let (middle, color) = (rect.center(), ui.style().interact(&response).fg_stroke.color);
    if is_playing {
        for side in [-4.0, 4.0] {
            ui.painter().rect_filled(Rect::from_center_size(middle + vec2(side, 0.0), vec2(4.0, 14.0)), 1.0, color);
        }
    } else {
        let corners = [vec2(-5.0, -7.5), vec2(8.0, 0.0), vec2(-5.0, 7.5)].map(|corner| middle + corner);
        ui.painter().add(Shape::convex_polygon(corners.to_vec(), color, egui::Stroke::NONE));
    }
    response.on_hover_text("Play or pause (Space)").clicked()
}
