use anim_raster::Size;
use anim_scene::edit::Editor;
use egui::{Key, RawInput, Rect, pos2, vec2};

use super::rig::*;
use crate::{App, Options};

/// Its red is the frame's number.
const CLOCK: &str = "curve.'render.background' = { kind = 'expression', value = ['t * 10 / 255', 0, 0] }\n";

const HAIL: &str = "[particles.hail]\nradius = 0.1\ncollide = true\nunlit = true\ncolor = '#0f0'\n[emitter.cloud]\nparticles = 'hail'\nposition = [0, 1, 0]\nbursts = [[0, 1]]\n\
    [force.wind]\nkind = 'gravity'\nacceleration = [0, 0, 0]\n[curve.'force.wind.acceleration.x']\nkind = 'step'\nkeys = [[0, 0], [2, 0]]\n";

fn shown(rig: &Rig) -> u8 {
    rig.pixel(rig.app().viewport.place.unwrap().0.center_top() + vec2(0.0, 3.0))[0]
}

#[test]
fn buttons_keys_and_the_slider_step_and_playing_loops_or_stops() {
    let mut rig = Rig::editor(CLOCK, "scene");
    for (button, frame) in
        [("Step forward", 1), ("To the end", 39), ("Step forward", 39), ("Step back", 38), ("To the start", 0)]
    {
        rig.click(button);
        assert_eq!(shown(&rig), frame);
    }
    rig.drag(LEFT, PLAIN, rig.on_slider(1.0), rig.on_slider(3.8) - rig.on_slider(1.0));
    assert_eq!(shown(&rig), 38);
    rig.press(Key::Space);
    rig.until(|rig| shown(rig) < 5);
    rig.clicks(["Play or pause", "Loop"]);
    rig.go_to(3.7);
    rig.click("Play or pause");
    rig.until(|rig| !rig.app().session.clock.is_playing);
    rig.settle();
    assert_eq!(shown(&rig), 39);
    rig.enter("Length", "2");
    assert!(rig.body().contains("duration = 2\n") && shown(&rig) == 19);
}

#[test]
fn the_bake_fills_by_itself_and_shrinks_to_what_an_edit_leaves_alone() {
    let mut rig = Rig::editor(HAIL, "wind (force)");
    let has_hail = |rig: &Rig| rig.pixel(rig.on_screen([0.0, 1.0, 0.0])) == [0, 255, 0, 255];
    rig.until(|rig| rig.app().pictures.baked == 4.0);
    assert!(has_hail(&rig) && rig.path("shot.cache").is_dir());

    rig.go_to(2.0);
    rig.click("force.wind.acceleration.x");
    rig.send(egui::Event::Text("9".to_owned()));
    rig.harness.key_press(Key::Enter);
    rig.until(|rig| rig.app().pictures.baked < 4.0);
    assert!(rig.app().pictures.baked >= 1.9);
    rig.until(|rig| rig.app().pictures.baked == 4.0);
    rig.go_to(3.0);
    assert!(!has_hail(&rig));
    rig.go_to(1.0);
    assert!(has_hail(&rig));
    rig.click("Simulate");
    assert!(!has_hail(&rig) && rig.app().pictures.baked == 0.0);
}

#[test]
fn camera_keys_are_set_snapped_to_and_removed() {
    let mut rig = Rig::editor("", "scene");
    rig.click("Set");
    rig.go_to(2.0);
    rig.drag(LEFT, PLAIN, rig.on_screen([0.0; 3]), vec2(-120.0, 0.0));
    let view = rig.app().pictures.latest.as_ref().unwrap().camera.position;
    assert!(rig.app().viewport.is_free() && view.x > 2.0);
    rig.click("Set");
    assert!(
        !rig.app().viewport.is_free()
            && rig.app().pictures.latest.as_ref().unwrap().camera.position.abs_diff_eq(view, 1e-3)
    );
    assert_eq!(rig.number("camera.position.x", 0.0), 0.0);

    rig.enter("fps", "100");
    rig.click_at(rig.on_slider(2.0) + vec2(5.0, 0.0), PLAIN);
    assert_eq!(rig.app().session.time(), 2.0);
    rig.click("Remove");
    assert_eq!(rig.number("camera.position.x", 2.0), 0.0);
    rig.click("Remove All");
    assert!(!rig.body().contains("curve"));
}

#[test]
fn set_keys_the_selected_camera() {
    let mut rig = Rig::editor("cameras.close.position = [3, 1, 0]\n", "close (cameras)");
    assert_eq!(rig.app().pictures.latest.as_ref().unwrap().camera.position.x, 3.0);
    rig.drag(RIGHT, PLAIN, rig.on_screen([0.0; 3]), vec2(-120.0, 0.0));
    rig.in_one_step(|rig| rig.click("Set"));
    assert!(rig.number("cameras.close.position.z", 0.0) < -0.1 && !rig.body().contains("\"camera."));
    rig.click("Remove All");
    assert!(!rig.body().contains("curve"));
}

#[test]
fn only_the_range_is_played() {
    let mut rig = Rig::editor(CLOCK, "scene");
    rig.go_to(1.0);
    rig.click("Play from here");
    rig.go_to(1.3);
    rig.clicks(["Play to here", "Play or pause"]);
    let mut seen = std::collections::BTreeSet::new();
    while seen.len() < 4 {
        rig.until(|rig| !seen.contains(&rig.app().session.frame()));
        seen.insert(rig.app().session.frame());
    }
    rig.until(|rig| rig.app().session.frame() == 10);
    assert!(seen.into_iter().eq(10..=13));
    rig.clicks(["Play all", "To the end"]);
    assert_eq!(shown(&rig), 39);
}

#[test]
fn the_sound_is_drawn_where_it_is_loud() {
    let mut rig = Rig::editor("", "sound");
    let samples: Vec<u8> = (0..16_000).map(|index| if index > 8000 && index % 2 == 0 { 192 } else { 128 }).collect();
    let words = [
        36 + 16_000,
        u32::from_le_bytes(*b"WAVE"),
        u32::from_le_bytes(*b"fmt "),
        16,
        0x1_0001,
        8000,
        8000,
        0x8_0001,
        u32::from_le_bytes(*b"data"),
        16_000,
    ];
    std::fs::write(rig.path("hum.wav"), [b"RIFF", words.map(u32::to_le_bytes).as_flattened(), &samples].concat())
        .unwrap();
    rig.clicks(["sound.file", "🗋 hum.wav", "🗀  Open"]);
    rig.enter("sound.start", "1");
    rig.until(|rig| rig.app().sound.decoding.is_none());
    assert_eq!(
        [0.5, 1.5, 2.5, 3.5].map(|time| rig.app().sound.peak([time, time + 0.1])),
        [None, Some(0.0), Some(0.5), None]
    );
}

#[test]
fn it_is_painted_at_any_size_and_scale_and_then_rests() {
    let mut app = App::new(
        Editor::from_text("shot.toml", &format!("{HEADER}render.background = '#204060'")).unwrap(),
        Options::default(),
    );
    app.session.clock.go_to(0);
    let mut now = 0.0;
    for (side, scale) in [(400.0, 1.0), (300.0, 2.0), (3.0, 1.0)] {
        let mut frames = std::iter::repeat_with(|| {
            now += 0.5;
            let mut input = RawInput {
                time: Some(now),
                screen_rect: Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(side, side))),
                ..RawInput::default()
            };
            input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
            (app.frame(input, Size::clamped((side * scale) as u32, (side * scale) as u32)), app.is_drawing())
        });
        let (frame, _) = frames
            .by_ref()
            .skip(2)
            .take(1_000_000)
            .find(|(frame, is_drawing)| !is_drawing && frame.next_after == std::time::Duration::MAX)
            .unwrap();
        let at = |y: f32| frame.image.pixel((side * scale) as u32 - 1, (y * scale) as u32);
        assert!(
            side < 100.0 || (at(side - 45.0) == [0x20, 0x40, 0x60, 255] && at(side - 10.0) == [27, 27, 27, 255]),
            "{side}: {:?}",
            at(side - 10.0)
        );
    }
}
