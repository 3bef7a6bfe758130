//! Commands that are asked for while the text is still being compiled.

use std::time::Duration;

use anim_raster::Size;
use anim_scene::edit::{Command, Keying};
use egui::{Event, Key, Modifiers, Pos2, RawInput, Rect, pos2};

use super::rig::*;

const BALL: &str = "node.ball.shape.kind = 'sphere'\n";

/// It never waits, and its scene is far too long to be compiled before the next command.
fn impatient() -> Rig {
    let keys: Vec<String> = (0..3000).map(|key| format!("[{key}, 0]")).collect();
    let mut rig = Rig::editor(
        &format!("{BALL}curve.'camera.roll' = {{ kind = 'linear', keys = [{}] }}\n", keys.join(", ")),
        "ball",
    );
    rig.harness.state_mut().session.backlog.patience = Duration::ZERO;
    rig
}

fn moved(x: f64) -> Command {
    Command::SetNumbers { numbers: vec![("node.orb.position.x".to_owned(), x)], time: 0.0, keying: Keying::IfKeyed }
}

fn rename() -> Command {
    Command::Rename { table: "node.ball".to_owned(), name: "orb".to_owned() }
}

#[test]
fn they_keep_their_order_and_their_steps() {
    let mut rig = impatient();
    let first = rig.body().to_owned();
    let session = &mut rig.harness.state_mut().session;
    session.apply(&rename());
    assert!(session.is_behind());
    session.seal();
    for drag in [[1.0, 2.0], [3.0, 4.0]] {
        assert!(drag.into_iter().all(|x| session.apply(&moved(x))));
        session.seal();
    }
    session.undo();
    rig.settle();
    assert_eq!(rig.number("node.orb.position.x", 0.0), 2.0);
    rig.undo();
    assert_eq!(rig.number("node.orb.position.x", 0.0), 0.0);
    rig.undo();
    assert_eq!(rig.body(), first);
}

#[test]
fn a_save_has_them_all() {
    let mut rig = impatient();
    let session = &mut rig.harness.state_mut().session;
    assert!(session.apply(&rename()) && session.apply(&moved(7.5)));
    rig.press_with(Modifiers::COMMAND, Key::S);
    let saved = std::fs::read_to_string(rig.path("shot.toml")).unwrap();
    assert!(saved.contains("orb") && saved.contains("7.5"));
}

#[test]
fn keys_and_lists_that_were_worked_out_from_the_old_scene_are_refused() {
    let mut rig = impatient();
    let session = &mut rig.harness.state_mut().session;
    session.apply(&rename());
    assert!(!session.apply(&Command::SetKeys { curve: "camera.roll".to_owned(), keys: Vec::new() }));
    let set = |value: &str| Command::Set { path: "markers".to_owned(), value: value.to_owned() };
    assert!(session.apply(&set("[[1, 'a']]")) && session.apply(&set("[[2, 'a']]")));
    session.seal();
    assert!(!session.apply(&set("[[3, 'b']]")));
    rig.settle();
    rig.assert_has("[[2, 'a']]");
    assert_eq!(rig.key_times("camera.roll").len(), 3000);
}

#[test]
fn keys_that_come_all_at_once_do_what_they_would_one_by_one() {
    let mut rig = impatient();
    let app = rig.harness.state_mut();
    let stroke = |(modifiers, key): (Modifiers, Key)| {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        [Event::ModifiersChanged(modifiers), event(true), event(false)]
    };
    let command = |key| (Modifiers::COMMAND, key);
    let keys = [command(Key::D), command(Key::D), command(Key::D), (PLAIN, Key::Delete), command(Key::S)];
    let mut events: Vec<Event> = keys.into_iter().flat_map(stroke).collect();
    while !events.is_empty() || app.is_drawing() {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, pos2(700.0, 500.0)));
        app.frame(
            RawInput { events: std::mem::take(&mut events), screen_rect, ..RawInput::default() },
            Size::clamped(700, 500),
        );
    }
    let saved = std::fs::read_to_string(rig.path("shot.toml")).unwrap();
    assert!(saved.contains(BALL) && saved.matches("sphere").count() == 3, "{}", saved.matches("sphere").count());
}
