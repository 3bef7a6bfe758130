//! The interface, driven by input events and judged by its pixels, with no window.

use std::sync::mpsc::{Receiver, channel};

use anim_scene::Document;
use egui::{Event, Modifiers, Pos2, Rect, pos2};

use super::*;

/// A white cube on a background whose red rises with time.
const SCENE: &str = r##"
format = 1
duration = 10
fps = 10
control.green.value = 0
node.cube = { shape.kind = "box", position = [0, 1, 0], color = "#ffffff", unlit = true }
curve."render.background" = { kind = "expression", value = ["t * 10 / 255", "green", 0] }
"##;

struct Rig {
    viewer: Viewer,
    pictures: Receiver<()>,
    now: f64,
}

impl Rig {
    fn new() -> Self {
        let (scene, (sender, pictures)) =
            (Scene::compile(&Document::parse("test.toml", SCENE).unwrap()).unwrap(), channel());
        let worker = Worker::start(scene.clone(), None, None, move || sender.send(()).unwrap_or(()));
        let mut rig = Self { viewer: Viewer::new(scene, worker), pictures, now: 0.0 };
        rig.send(Vec::new());
        rig
    }

    /// The window once every picture that `events` call for has been drawn.
    fn send(&mut self, mut events: Vec<Event>) -> Frame {
        loop {
            let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(800.0, 400.0)));
            let input = RawInput {
                events: std::mem::take(&mut events),
                time: Some(self.now),
                screen_rect,
                ..RawInput::default()
            };
            let frame = self.viewer.frame(input, Size::clamped(800, 400));
            if !self.viewer.worker.is_busy() {
                return frame;
            }
            self.pictures.recv().unwrap();
        }
    }

    fn wait(&mut self, seconds: f64) -> Frame {
        self.now += seconds;
        self.send(Vec::new())
    }

    fn press(&mut self, key: Key) -> Frame {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
        self.send(vec![event(true), event(false)])
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) -> Frame {
        let event = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        for event in [Event::PointerMoved(from), event(from, true), Event::PointerMoved(to)] {
            self.send(vec![event]);
        }
        self.send(vec![event(to, false)])
    }
}

/// The frame number that the picture shows.
fn shown(frame: &Frame) -> u8 {
    frame.image.pixel(5, 300)[0]
}

#[test]
fn it_plays_pauses_steps_and_then_rests() {
    let mut rig = Rig::new();
    assert_eq!([0.06, 0.06, 0.09].map(|seconds| shown(&rig.wait(seconds))), [0, 1, 2]);
    rig.press(Key::Space);
    assert_eq!(shown(&rig.wait(5.0)), 2);
    assert_eq!(
        [Key::ArrowRight, Key::End, Key::ArrowRight, Key::Home].map(|key| shown(&rig.press(key))),
        [3, 99, 99, 0]
    );
    assert_eq!((0..4).map(|_| rig.wait(1.0).next_after).last(), Some(Duration::MAX));
    rig.drag(PointerButton::Primary, pos2(22.0, 386.0), pos2(22.0, 386.0));
    assert!(rig.viewer.transport.is_playing && rig.press(Key::Q).wants_to_close);
}

#[test]
fn the_time_slider_scrubs() {
    let mut rig = Rig::new();
    rig.press(Key::Space);
    assert_eq!(shown(&rig.drag(PointerButton::Primary, pos2(100.0, 386.0), pos2(790.0, 386.0))), 99);
}

#[test]
fn dragging_frees_the_camera_and_a_key_gives_it_back() {
    let mut rig = Rig::new();
    let is_white = |frame: Frame, x: u32| frame.image.pixel(x, 186) == [255; 4];
    assert!(is_white(rig.press(Key::Space), 400));
    assert!(is_white(rig.drag(PointerButton::Secondary, pos2(400.0, 100.0), pos2(600.0, 100.0)), 600));
    assert!(!is_white(rig.wait(0.1), 400) && is_white(rig.press(Key::C), 400));
    assert!(is_white(rig.drag(PointerButton::Primary, pos2(400.0, 100.0), pos2(600.0, 100.0)), 400));
    assert!(rig.viewer.free_camera.is_some_and(|camera| camera.position.x < -4.0));
}

#[test]
fn a_slider_changes_the_picture() {
    let mut rig = Rig::new();
    rig.press(Key::S);
    rig.wait(0.0);
    assert_eq!(rig.drag(PointerButton::Primary, pos2(470.0, 55.0), pos2(790.0, 55.0)).image.pixel(5, 300)[1], 255);
}

#[test]
fn the_demo_has_no_warnings() {
    assert!(Scene::compile(&Document::parse("demo.toml", crate::window::DEMO).unwrap()).unwrap().warnings().is_empty());
}
