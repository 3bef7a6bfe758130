use egui::{Event, Key, Modifiers, Pos2, Vec2, vec2};

use super::rig::*;

const BALL: &str = "node.ball.position.y";
const CRATE: &str = "node.crate.position";

fn rig() -> Rig {
    let body = format!(
        "node.ball = {{}}\nnode.crate = {{ shape.kind = 'box', color = '#fff', unlit = true }}\n{FRONT}\
        curve.'{BALL}' = {{ kind = 'monotone', keys = [[0, 0], [1, 4], [2, 0]] }}\n\
        curve.'{CRATE}' = {{ kind = 'auto-clamped', keys = [[1, -2, 1, 0], [3, 2, 1, 0]] }}\n\
        constraint.hold = {{ kind = 'parent', node = 'ball', to = 'crate', start = 3 }}\n"
    );
    Rig::editor(&body, "scene")
}

fn key(rig: &Rig, row: &str, time: f64) -> Pos2 {
    rig.app().sheet.place_of(row, time).unwrap()
}

fn seconds(rig: &Rig, seconds: f64) -> Vec2 {
    key(rig, "ball", seconds) - key(rig, "ball", 0.0)
}

#[test]
fn a_key_is_dragged_by_frames_past_others_and_replaces_the_one_that_it_lands_on() {
    let mut rig = rig();
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, key(rig, "ball", 0.0), seconds(rig, 1.52)));
    assert_eq!(rig.key_times(BALL), [1.0, 1.5, 2.0]);
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, key(rig, "ball", 1.0), seconds(rig, 1.0)));
    rig.assert_has("keys = [[1.5, 0], [2, 4]]");
    assert_eq!(rig.key_times(CRATE), [1.0, 3.0]);
}

#[test]
fn the_top_row_moves_all_that_happens_at_a_time() {
    let mut rig = rig();
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, key(rig, "all keys", 3.0), seconds(rig, 0.5)));
    assert_eq!((rig.key_times(CRATE), rig.number("constraint.hold.start", 0.0)), (vec![1.0, 3.5], 3.5));
}

#[test]
fn keys_in_a_box_are_scaled_duplicated_and_deleted() {
    let mut rig = rig();
    let select = |rig: &mut Rig, from: f64, to: f64| {
        let corner = key(rig, "ball", from) - vec2(0.0, 3.0);
        rig.drag(LEFT, PLAIN, corner, key(rig, "crate", to) + vec2(0.0, 3.0) - corner);
    };
    select(&mut rig, 0.7, 2.3);
    rig.drag(LEFT, PLAIN, key(&rig, "all keys", 2.0) + vec2(13.0, 0.0), seconds(&rig, -0.5));
    assert_eq!([rig.key_times(BALL), rig.key_times(CRATE)], [vec![0.0, 1.0, 1.5], vec![1.0, 3.0]]);
    rig.go_to(2.0);
    rig.in_one_step(|rig| rig.press_with(Modifiers::COMMAND, Key::D));
    assert_eq!([rig.key_times(BALL), rig.key_times(CRATE)], [vec![0.0, 1.0, 1.5, 2.0, 2.5], vec![1.0, 2.0, 3.0]]);
    assert_eq!(rig.number("node.crate.position.x", 1.5), -2.0);
    rig.in_one_step(|rig| rig.drag(LEFT, Modifiers::COMMAND, key(rig, "crate", 3.0), seconds(rig, 0.5)));
    assert_eq!(rig.key_times(CRATE), [1.0, 2.0, 3.0, 3.5]);
    select(&mut rig, 1.2, 3.2);
    rig.in_one_step(|rig| rig.press(Key::Delete));
    assert_eq!([rig.key_times(BALL), rig.key_times(CRATE)], [vec![0.0, 1.0], vec![1.0, 3.5]]);
}

#[test]
fn keys_go_through_the_clipboard_to_another_scene() {
    let mut first = rig();
    first.click_at(key(&first, "all keys", 1.0), PLAIN);
    first.click_at(key(&first, "ball", 2.0), Modifiers::SHIFT);
    first.send(Event::Copy);
    let mut other = Rig::editor("node.ball = {}\nnode.crate = {}\n", "scene");
    other.go_to(0.5);
    other.in_one_step(|other| other.send(Event::Paste(first.app().clipboard.text.clone())));
    assert_eq!([other.key_times(BALL), other.key_times(CRATE)], [vec![0.5, 1.5], vec![0.5]]);
    assert_eq!(other.number(BALL, 0.5), 4.0);
}

#[test]
fn a_key_of_any_curve_is_held_or_eased_from_its_menu() {
    let mut rig = rig();
    let rise = rig.number(BALL, 0.4);
    rig.drag(RIGHT, PLAIN, key(&rig, "all keys", 1.0), Vec2::ZERO);
    rig.in_one_step(|rig| rig.click("Hold until the next"));
    assert_eq!([rig.number(BALL, 1.9), rig.number("node.crate.position.x", 2.9)], [4.0, -2.0]);
    assert_near(rig.number(BALL, 0.4), rise, 1e-4);
    rig.drag(RIGHT, PLAIN, key(&rig, "ball", 0.0), Vec2::ZERO);
    rig.click("Ease out");
    assert!(rig.number(BALL, 0.01) < 0.002);
}

#[test]
fn rows_unfold_to_their_curves_and_select_their_things() {
    let mut rig = rig();
    let name = |rig: &Rig, x: f32| egui::pos2(rig.app().sheet.axes.rect.left() - x, key(rig, "ball", 0.0).y);
    rig.click_at(name(&rig, 182.0), PLAIN);
    rig.click_at(name(&rig, 150.0), PLAIN);
    assert!(rig.app().sheet.place_of("position.y", 0.0).is_some() && rig.app().session.active() == "node.ball");
    rig.press(Key::ArrowUp);
    assert_eq!(rig.app().session.time(), 1.0);
}

#[test]
fn a_marker_is_named_dragged_and_removed_and_changes_no_frame() {
    let mut rig = rig();
    let digest = rig.app().editor().scene().digest();
    rig.go_to(0.5);
    rig.press_with(Modifiers::SHIFT, Key::M);
    rig.send(Event::Text("lands".to_owned()));
    rig.press(Key::Enter);
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, rig.app().sheet.marker_place(0.5), seconds(rig, 2.0)));
    rig.assert_has("markers = [[2.5, \"lands\"]]");
    assert_eq!(rig.app().editor().scene().digest(), digest);
    rig.drag(RIGHT, PLAIN, rig.app().sheet.marker_place(2.5), Vec2::ZERO);
    rig.click("Remove the marker");
    assert!(!rig.body().contains("markers"));
}

#[test]
fn a_stepped_preview_holds_each_key_and_changes_no_text() {
    let mut rig = rig();
    let before = rig.body().to_owned();
    let is_at = |rig: &Rig, x: f32| rig.pixel(rig.on_screen([x, 1.3, 0.5])) == [255; 4];
    rig.go_to(2.0);
    assert!(is_at(&rig, 0.2) && !is_at(&rig, -1.8));
    rig.click("Stepped");
    assert!(!is_at(&rig, 0.2) && is_at(&rig, -1.8) && rig.body() == before);
}
