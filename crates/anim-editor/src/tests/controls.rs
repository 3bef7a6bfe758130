use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::rig::*;

const BALL: &str = "[node.ball]\nshape = { kind = \"sphere\" }\nposition = [0, 1, 0]  # resting\n";

#[test]
fn it_opens_as_a_viewer_and_keys_bring_up_the_panels_and_the_help() {
    let mut rig = Rig::viewer(BALL);
    assert!(rig.shows("Time") && !rig.shows("ball"));
    rig.press(Key::E);
    assert!(rig.shows("ball") && !rig.shows("Zoom to a box"));
    rig.press(Key::F1);
    assert!(rig.shows("Zoom to a box") && rig.shows("Ctrl+Shift+Z"));
}

#[test]
fn fields_sliders_lists_and_boxes_change_only_their_own_values() {
    let mut rig = Rig::editor(&format!("{BALL}[collider.floor]\nkind = 'plane'\n"), "ball");
    rig.enter("node.ball.position.x", "2.5");
    rig.enter("node.ball.color", "ff8000");
    rig.clicks(["node.ball.shape", "cone", "node.ball.unlit", "floor (collider)"]);
    rig.drag(LEFT, PLAIN, rig.center("collider.floor.restitution"), vec2(300.0, 0.0));
    let ball = "[node.ball]\nshape = { kind = \"cone\" }\nposition = [2.5, 1, 0]  # resting\ncolor = \"#ff8000\"\nunlit = true\n";
    assert_eq!(rig.body(), format!("{ball}[collider.floor]\nkind = 'plane'\nrestitution = 1\n"));
    assert_eq!(rig.pixel(rig.on_screen([2.5, 0.8, 0.0])), [255, 128, 0, 255]);
}

#[test]
fn a_button_keys_a_value_and_auto_key_keys_every_change() {
    let mut rig = Rig::editor(BALL, "ball");
    rig.click("Key node.ball.position");
    rig.go_to(2.0);
    rig.enter("node.ball.position.y", "3");
    rig.assert_has("[curve.\"node.ball.position.y\"]\nkind = \"auto-clamped\"\nkeys = [[0, 1], [2, 3]]");
    assert_near(rig.number("node.ball.position.y", 0.5), 1.0 + 2.0 * (3.0 / 16.0 - 2.0 / 64.0), 1e-9);
    rig.press(Key::A);
    rig.enter("node.ball.scale.z", "2");
    assert_eq!([0.0, 2.0].map(|time| rig.number("node.ball.scale.z", time)), [1.0, 2.0]);
    rig.clicks(["Key node.ball.position", "Key node.ball.position"]);
    assert_eq!(rig.number("node.ball.position.y", 2.0), 1.0);
}

#[test]
fn things_are_added_renamed_hung_on_each_other_found_and_deleted() {
    let mut rig = Rig::editor(BALL, "ball");
    rig.clicks([
        "Add", "emitter", "trail", "Add", "collider", "ground", "Add", "force", "gravity", "Add", "node", "box",
    ]);
    rig.drag(LEFT, PLAIN, rig.center("box"), rig.center("ball") - rig.center("box"));
    rig.assert_has("position = [0, -0.5, 0]\nparent = \"ball\"");
    rig.click("ball");
    rig.enter("Name", "moon");
    assert_eq!((rig.body().matches("moon").count(), rig.body().matches("ball").count()), (3, 0));
    rig.press(Key::Delete);
    assert!(!rig.body().contains("moon") && rig.place("node.box", 0.0).y == 0.5);
    rig.click("Find a thing");
    rig.send(Event::Text("grav".to_owned()));
    assert!(rig.shows("gravity (force)") && !rig.shows("ground (collider)"));
}

#[test]
fn a_drag_is_one_step_to_undo_and_a_mistake_changes_nothing() {
    let mut rig = Rig::editor(BALL, "ball");
    rig.drag(LEFT, PLAIN, rig.center("node.ball.position.x"), vec2(90.0, 0.0));
    let dragged = rig.body().to_owned();
    rig.enter("Name", "a/b");
    assert!(rig.body() == dragged && dragged != BALL && rig.app().session.message.as_ref().unwrap().contains("`/`"));
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.body(), BALL);
    rig.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(rig.body(), dragged);
}

#[test]
fn a_field_that_is_left_changes_only_what_was_typed_and_at_its_own_time() {
    let body = "node.ball.position = [1.23456, 0, 0]\ncurve.'node.ball.scale.x' = { kind = 'linear', keys = [[0, 1], [4, 2]] }\n";
    let mut rig = Rig::editor(body, "ball");
    rig.go_to(0.1);
    rig.clicks(["node.ball.position.x", "node.ball.scale.x"]);
    let slider = rig.harness.get_by_label("node.ball.specular").rect();
    rig.click_at(slider.right_center() - vec2(10.0, 0.0), PLAIN);
    assert!(rig.harness.ctx.text_edit_focused(), "the click is on the slider's number");
    rig.go_to(1.0);
    assert_eq!(rig.body(), body);
    rig.click("node.ball.scale.x");
    rig.send(Event::Text("5".to_owned()));
    rig.go_to(3.0);
    rig.assert_has("[[0, 1], [1, 5], [4, 2]]");
    rig.click("node.ball.position.y");
    rig.send(Event::Text("7".to_owned()));
    rig.press_with(Modifiers::COMMAND, Key::S);
    assert!(std::fs::read_to_string(rig.path("shot.toml")).unwrap().contains("[1.23456, 7, 0]"));
}
