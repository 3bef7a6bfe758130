use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, Vec2, vec2};

use super::rig::*;

const X: &str = "node.ball.position.x";
const Y: &str = "node.ball.position.y";

/// X is the active curve.
fn rig() -> Rig {
    let curves = format!(
        "[curve.\"{X}\"]\nkind = \"linear\"\nkeys = [[0, 0], [1, 10], [2, 0], [3, 5]]\n[curve.\"{Y}\"]\nkind = \"handles\"\nkeys = [[0.5, 1000], [2.5, 0], [4, 1000]]\n"
    );
    Rig::graph(&format!("[node.ball]\n{curves}"), "ball")
}

#[track_caller]
fn assert_keys(rig: &Rig, path: &str, want: &[[f64; 2]]) {
    let points = &rig.app().graph.channels.iter().find(|channel| channel.path == path).unwrap().points;
    let is_right = points.iter().zip(want).all(|(got, want)| {
        (got.time - want[0]).abs() < 1e-5 && (got.value - want[1]).abs() <= 2e-3 * want[1].abs().max(5.0)
    });
    assert!(is_right && points.len() == want.len(), "{points:?}");
}

fn band(rig: &mut Rig, from: [f64; 2], to: [f64; 2]) {
    let from = rig.on_graph(X, from[0], from[1]);
    let to = rig.on_graph(X, to[0], to[1]);
    rig.drag(LEFT, Modifiers::ALT, from, to - from);
}

fn way(rig: &Rig, time: f64, value: f64) -> Vec2 {
    rig.on_graph(X, time, value) - rig.on_graph(X, 0.0, 0.0)
}

#[test]
fn curves_are_chosen_in_a_list_and_each_fills_the_height_apart_from_the_others() {
    let mut rig = rig();
    let gaps = [(10.0, 1000.0), (0.0, 0.0)].map(|(x, y)| rig.on_graph(X, 0.0, x).y - rig.on_graph(Y, 0.0, y).y);
    assert!((gaps[0] - gaps[1]).abs() < 0.01 && (5.0..30.0).contains(&gaps[0].abs()), "{gaps:?}");
    rig.clicks([&format!("Show {Y}"), "Edit node.ball.position.z"]);
    assert_eq!(rig.app().graph.channels.iter().map(|channel| &channel.path[19..]).collect::<Vec<_>>(), ["x", "z"]);
    rig.click_at(rig.on_graph("node.ball.position.z", 1.5, 0.5), PLAIN);
    assert_near(rig.number("node.ball.position.z", 1.5), 0.5, 0.01);
}

#[test]
fn a_click_adds_a_key_a_drag_moves_it_by_frames_and_a_shift_click_removes_it() {
    let mut rig = rig();
    rig.click_at(rig.on_graph(X, 3.52, 2.0), PLAIN);
    rig.drag(LEFT, PLAIN, rig.on_graph(X, 1.0, 10.0), way(&rig, 1.32, -2.0));
    rig.click_at(rig.on_graph(X, 2.0, 0.0), Modifiers::SHIFT);
    assert_keys(&rig, X, &[[0.0, 0.0], [2.3, 8.0], [3.0, 5.0], [3.5, 2.0]]);
    rig.click("Snap");
    rig.drag(LEFT, PLAIN, rig.on_graph(X, 0.0, 0.0), way(&rig, 0.125, 0.0));
    rig.assert_has("keys = [[0.12");
    (0..4).for_each(|_| rig.press_with(Modifiers::COMMAND, Key::Z));
    rig.assert_has("keys = [[0, 0], [1, 10], [2, 0], [3, 5]]");
}

#[test]
fn a_control_click_selects_the_nearest_curve() {
    let mut rig = rig();
    let before = rig.body().to_owned();
    rig.click_at(rig.on_graph(Y, 3.9, 950.0), Modifiers::COMMAND);
    assert!(rig.app().graph.active == Y && rig.body() == before);
}

#[test]
fn a_band_selects_keys_which_move_scale_and_go_together() {
    let mut rig = rig();
    band(&mut rig, [0.8, -1.0], [2.2, 11.0]);
    rig.drag(LEFT, PLAIN, rig.on_graph(X, 1.0, 10.0), way(&rig, 0.2, 0.0));
    assert_keys(&rig, X, &[[0.0, 0.0], [1.2, 10.0], [2.2, 0.0], [3.0, 5.0]]);
    rig.drag(LEFT, PLAIN, rig.on_graph(X, 2.2, 5.0) + vec2(14.0, 0.0), way(&rig, 0.5, 0.0));
    rig.drag(LEFT, PLAIN, rig.on_graph(X, 1.95, 10.0) - vec2(0.0, 14.0), way(&rig, 0.0, -4.0));
    assert_keys(&rig, X, &[[0.0, 0.0], [1.2, 6.0], [2.7, 0.0], [3.0, 5.0]]);
    rig.press(Key::Delete);
    rig.assert_has("keys = [[0, 0], [3, 5]]");
}

#[test]
fn keys_are_copied_pasted_at_the_time_and_typed() {
    let mut rig = rig();
    band(&mut rig, [0.8, -1.0], [2.2, 11.0]);
    rig.send(Event::Copy);
    rig.go_to(2.6);
    rig.paste(PLAIN);
    rig.assert_has("[2, 0], [2.6, 10], [3, 5], [3.6, 0]]");
    rig.click_at(rig.on_graph(X, 3.0, 5.0), PLAIN);
    rig.enter("Key time", "3.25");
    rig.enter("Key value", "-7.5");
    rig.assert_has("[2.6, 10], [3.25, -7.5], [3.6, 0]]");
}

#[test]
fn the_view_zooms_pans_and_fits_again() {
    let mut rig = rig();
    let home = rig.app().graph.axes;
    let pivot = rig.on_graph(X, 1.5, 5.0);
    let unit = way(&rig, 1.0, 1.0);
    let check = |rig: &mut Rig, shift: Vec2, factor: Vec2| {
        assert!(
            (rig.on_graph(X, 1.5, 5.0) - pivot - shift).length() < 0.5
                && (way(rig, 1.0, 1.0) / unit - factor).length() < 0.01,
            "{:?}",
            rig.app().graph.axes
        );
        rig.press(Key::F);
        assert_eq!(rig.app().graph.axes, home);
    };
    rig.drag(RIGHT, PLAIN, pivot, vec2(100.0, 100.0));
    check(&mut rig, Vec2::ZERO, vec2(2.0, 0.5));
    for (button, modifiers) in [(RIGHT, Modifiers::SHIFT), (PointerButton::Middle, PLAIN)] {
        rig.drag(button, modifiers, pivot, vec2(60.0, -30.0));
        check(&mut rig, vec2(60.0, -30.0), Vec2::ONE);
    }
    rig.send(Event::PointerMoved(pivot));
    rig.send(Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, 200.0),
        phase: TouchPhase::Move,
        modifiers: PLAIN,
    });
    rig.harness.run_steps(50);
    check(&mut rig, Vec2::ZERO, vec2(2.0, 1.0));
    rig.drag(RIGHT, Modifiers::COMMAND, rig.on_graph(X, 1.0, 5.0), way(&rig, 2.0, 5.0));
    let axes = rig.app().graph.axes;
    [axes.times, axes.levels]
        .as_flattened()
        .iter()
        .zip([1.0, 3.0, 0.5, 1.0])
        .for_each(|(got, want)| assert_near(*got, want, 0.01));
}

#[test]
fn a_curve_has_a_kind_a_wrap_a_tension_a_mask_and_a_flatness() {
    let mut rig = rig();
    rig.clicks(["Kind", "catmull-rom", "Wrap", "repeat"]);
    rig.drag(LEFT, PLAIN, rig.center("Tension"), vec2(200.0, 0.0));
    rig.assert_has("kind = \"catmull-rom\"\nkeys = [[0, 0], [1, 10], [2, 0], [3, 5]]\nwrap = true\ntension = 1\n");

    let points = |rig: &mut Rig, way: f32| {
        rig.drag(LEFT, PLAIN, rig.center("Flatness"), vec2(way, 0.0));
        (2..1000).find(|count| rig.shows(&format!("drawn with {count} points"))).unwrap()
    };
    assert!(points(&mut rig, -200.0) > 5 * points(&mut rig, 200.0));

    rig.clicks(["Kind", "subdivision"]);
    assert!(rig.shows("evaluation mask: 0.167, 0.667, 0.167") && !rig.body().contains("tension"));
    rig.clicks(["Scheme", "chaikin"]);
    rig.assert_has("mask = \"chaikin\"");
}

#[test]
fn a_curve_that_is_given_handles_keeps_its_shape() {
    let mut rig = rig();
    rig.clicks(["Kind", "monotone"]);
    let shape = |rig: &Rig| [0.3, 1.4, 2.2, 2.9].map(|time| rig.number(X, time));
    let before = shape(&rig);
    rig.click_at(rig.on_graph(X, 1.0, 10.0), PLAIN);
    rig.click("Give it handles");
    assert!(rig.shows("Continuity"));
    shape(&rig).into_iter().zip(before).for_each(|(got, want)| assert_near(got, want, 1e-4));
}

#[test]
fn handles_are_dragged_together_until_their_key_is_broken() {
    let mut rig = rig();
    let slopes = |rig: &Rig| [-1e-4, 1e-4].map(|step| (rig.number(Y, 2.5 + step) - rig.number(Y, 2.5)) / step);
    let drag_to = |rig: &mut Rig, from: [f64; 2], to: [f64; 2]| {
        let from = rig.on_graph(Y, from[0], from[1]);
        rig.drag(LEFT, PLAIN, from, rig.on_graph(Y, to[0], to[1]) - from);
    };
    rig.click_at(rig.on_graph(Y, 2.5, 0.0), PLAIN);
    drag_to(&mut rig, [3.0, 0.0], [3.0, 100.0]);
    slopes(&rig).into_iter().for_each(|slope| assert_near(slope, 200.0, 3.0));
    rig.clicks(["Continuity", "broken"]);
    drag_to(&mut rig, [3.0, 100.0], [3.0, 400.0]);
    slopes(&rig).into_iter().zip([200.0, 800.0]).for_each(|(slope, want)| assert_near(slope, want, 5.0));
    rig.clicks(["Ease", "hold"]);
    assert_eq!(rig.number(Y, 3.9), 0.0);
}

#[test]
fn a_new_curve_shows_whatever_is_selected() {
    let mut rig = rig();
    rig.click("Set");
    assert!(rig.app().graph.channels.iter().any(|channel| channel.path == "camera.position.z"));
}
