use anim_math::Vec3;
use egui::{Key, Modifiers, Vec2, vec2};

use super::rig::*;

const FRONT: &str = "camera = { position = [0, 1, 6], look_at = [0, 1, 0] }\n";
const BOX: &str = "node.crate = { shape.kind = 'box', position = [0, 1, 0], color = '#fff', unlit = true }\n";

#[test]
fn dragging_frees_the_camera_and_a_key_gives_it_back() {
    let mut rig = Rig::viewer(&format!("{FRONT}{BOX}"));
    let middle = rig.on_screen([0.0, 1.0, 0.0]);
    let white = [255; 4];
    rig.drag(RIGHT, PLAIN, middle, vec2(300.0, 0.0));
    assert!(rig.pixel(middle) != white && rig.pixel(middle + vec2(300.0, 0.0)) == white);
    rig.press(Key::C);
    assert_eq!(rig.pixel(middle), white);
}

#[test]
fn a_click_selects_a_part_and_its_curves() {
    let mut rig =
        Rig::editor(&format!("{FRONT}{BOX}curve.'node.crate.scale.y' = {{ kind = 'step', keys = [[0, 1]] }}"), "scene");
    rig.click_at(rig.on_screen([0.3, 1.2, 0.5]), PLAIN);
    assert_eq!((&*rig.app().session.selected, &*rig.app().graph.active), ("node.crate", "node.crate.scale.y"));
    rig.click_at(rig.on_screen([2.0, 2.0, 0.0]), PLAIN);
    assert!(rig.app().session.selected.is_empty() && rig.app().graph.channels.is_empty());
}

#[test]
fn handles_move_turn_and_scale_a_node_under_a_turned_parent() {
    let mut rig = Rig::editor(
        &format!("{FRONT}node.stand.rotation = [0, 90, 0]\n{}", BOX.replace("{ shape", "{ parent = 'stand', shape")),
        "crate",
    );
    let middle = rig.on_screen([0.0, 1.0, 0.0]);
    let metre = rig.on_screen([1.0, 1.0, 0.0]).x - middle.x;
    rig.drag(LEFT, PLAIN, middle + vec2(50.0, 0.0), vec2(metre, 30.0));
    assert!(rig.place("node.crate", 0.0).abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 0.01));
    rig.drag(LEFT, PLAIN, middle + vec2(metre, 0.0), vec2(-metre, 0.0));
    assert!(rig.place("node.crate", 0.0).abs_diff_eq(Vec3::Y, 0.01) && !rig.app().viewport.is_free());

    rig.press(Key::S);
    rig.drag(LEFT, PLAIN, middle - vec2(0.0, 60.0), vec2(0.0, 35.0));
    assert_near(rig.number("node.crate.scale.y", 0.0), 0.5, 0.01);
    rig.press(Key::R);
    let on_ring = |degrees: f32| Vec2::angled(-degrees.to_radians()) * 70.0;
    rig.drag(LEFT, PLAIN, middle + on_ring(30.0), on_ring(70.0) - on_ring(30.0));
    assert_near(rig.number("node.crate.rotation.x", 0.0), -40.0, 0.5);
    rig.press(Key::K);
    rig.assert_has("[curve.\"node.crate.rotation.x\"]");
}

const ARM: &str = "node.upper = { position = [0, 1, 0] }\nnode.lower = { parent = 'upper', position = [1, 0, 0], rotation = [0, 0, 20] }\n\
    node.hand = { parent = 'lower', position = [1, 0, 0], shape = { kind = 'sphere', radius = 0.2 } }\n";

#[test]
fn a_dragged_hand_takes_its_arm_or_its_goal_along() {
    for goal in ["", "goal.grip = { node = 'hand', chain = 2, position = [1.5, 1.5, 0] }"] {
        let mut rig = Rig::editor(&format!("{FRONT}{ARM}{goal}"), "scene");
        rig.press(Key::H);
        let from = rig.on_screen(rig.place("node.hand", 0.0));
        let want = Vec3::new(0.8, 2.0, 0.0);
        rig.drag(LEFT, PLAIN, from, rig.on_screen(want) - from);
        assert!(rig.place("node.hand", 0.0).abs_diff_eq(want, 0.01), "{}", rig.body());
        assert_eq!(rig.body().contains(ARM), !goal.is_empty());
        rig.assert_has("parent = 'lower', position = [1, 0, 0]");
    }
}

#[test]
fn dragging_a_captured_pose_warps_the_clip_around_that_time() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/sway.bvh");
    let mut rig = Rig::editor(&format!("{FRONT}figure.f = {{ file = '{file}', scale = 0.01 }}\n"), "f (figure)");
    rig.go_to(1.0);
    rig.clicks(["RightHand", "Reach"]);
    let hand = |rig: &Rig| [0.3, 0.9, 1.0, 1.7].map(|time| rig.place("node.\"f/RightHand\"", time));
    let before = hand(&rig);
    let shoulder = rig.place("node.\"f/RightArm\"", 1.0);
    let want = before[2].lerp(shoulder, 0.3).with_z(before[2].z);
    rig.drag(LEFT, PLAIN, rig.on_screen(before[2]), rig.on_screen(want) - rig.on_screen(before[2]));
    let after = hand(&rig);
    assert!(after[2].distance(want) < 0.01 && after[1].distance(before[1]) > 0.03, "{}", rig.body());
    assert!(after[0].distance(before[0]) < 1e-3 && after[3].distance(before[3]) < 1e-3);
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(hand(&rig), before);
}

#[test]
fn a_path_and_onion_skins_show_where_the_selected_node_was_and_will_be() {
    let moving =
        "render.background = '#000'\ncurve.'node.crate.position.x' = { kind = 'expression', value = '12 * (t - 1)' }";
    let mut rig = Rig::editor(&format!("{FRONT}{BOX}{moving}"), "crate");
    rig.go_to(1.0);
    let tints = |rig: &Rig, y: f32| {
        [-1.2, 1.2].map(|x| rig.pixel(rig.on_screen([x, y, 0.0]))).map(|pixel| pixel[0].cmp(&pixel[2]) as i8)
    };
    assert_eq!(tints(&rig, 1.0), [0, 0]);
    rig.click("Path");
    assert_eq!([tints(&rig, 1.0), tints(&rig, 1.3)], [[1, -1], [0, 0]]);
    rig.click("Onion skins");
    assert_eq!(tints(&rig, 1.3), [1, -1]);
}

#[test]
fn a_cage_is_shown_dragged_keyed_creased_and_extruded() {
    let mut rig = Rig::editor(&format!("{FRONT}{BOX}"), "crate");
    [Key::CloseBracket, Key::CloseBracket, Key::CloseBracket, Key::OpenBracket]
        .into_iter()
        .for_each(|key| rig.press(key));
    rig.assert_has("subdivide = 2");
    let corner = rig.on_screen([0.5, 1.5, 0.5]);
    rig.drag(LEFT, PLAIN, corner, rig.on_screen([1.0, 1.5, 0.5]) - corner);
    assert_near(rig.number("node.crate.shape.vertices.7.x", 0.0), 1.0, 0.01);
    rig.press(Key::K);
    rig.assert_has("[curve.\"node.crate.shape.vertices.7.x\"]");
    for is_creased in [true, false] {
        rig.click_at(rig.on_screen([-0.5, 1.0, 0.5]), PLAIN);
        assert_eq!(rig.body().contains("{ edge = [4, 6], sharpness = 10 }"), is_creased);
    }
    let before = rig.body().to_owned();
    rig.click_at(rig.on_screen([0.125, 1.0, 0.5]), PLAIN);
    rig.press(Key::X);
    assert!(rig.number("node.crate.shape.vertices.8.z", 0.0) > 1.0 && !rig.app().viewport.is_free());
    rig.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.body(), before);
}

#[test]
fn a_crease_is_picked_and_keyed_a_face_is_dragged_and_the_far_side_is_out_of_reach() {
    let creased = BOX.replace(
        "kind = 'box'",
        "kind = 'box', shape.subdivide = 2, shape.creases = [{ edge = [4, 6], sharpness = 1.5 }]",
    );
    let mut rig = Rig::editor(&format!("{FRONT}{creased}"), "crate");
    rig.press(Key::T);
    let before = rig.body().to_owned();
    rig.click_at(rig.on_screen([-0.5, 1.0, 0.5]), PLAIN);
    rig.press(Key::Delete);
    assert_eq!(rig.body(), before);
    rig.press(Key::K);
    rig.assert_has("[curve.\"node.crate.shape.creases.0.sharpness\"]");
    let middle = rig.on_screen([0.0, 1.0, 0.5]);
    rig.drag(LEFT, PLAIN, middle, rig.on_screen([1.0, 1.0, 0.5]) - middle);
    for (vertex, x) in [(4, 0.5), (5, 1.5), (6, 0.5), (7, 1.5), (0, -0.5)] {
        assert_near(rig.number(&format!("node.crate.shape.vertices.{vertex}.x"), 0.0), x, 0.01);
    }
    rig.click_at(rig.on_screen([0.5, 1.0, -0.5]), PLAIN);
    assert!(!rig.body().contains("edge = [1, 3]"));
}

#[test]
fn a_waypoint_is_dragged_and_the_node_flies_through_it() {
    let hop = "trajectory.hop = { node = 'crate', waypoints = [{ time = 0, position = [-2, 1, 0] }, { time = 2, position = [2, 1, 0] }] }";
    let mut rig = Rig::editor(&format!("{FRONT}{BOX}{hop}"), "hop (trajectory)");
    let start = rig.on_screen([-2.0, 1.0, 0.0]);
    rig.drag(LEFT, PLAIN, start, rig.on_screen([0.0, 0.0, 0.0]) - start);
    assert!(rig.place("node.crate", 1.0).abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 0.01));
    assert_eq!(rig.pixel(rig.on_screen([-0.3, 0.2, 0.5])), [255; 4]);
}

#[test]
fn a_rigid_body_falls_only_while_simulate_is_on() {
    let falling = format!("{FRONT}force.g.kind = 'gravity'\n{}", BOX.replace("{ shape", "{ body = {}, shape"));
    let mut rig = Rig::editor(&falling, "scene");
    rig.go_to(2.0);
    let is_there = |rig: &Rig| rig.pixel(rig.on_screen([0.3, 1.2, 0.5])) == [255; 4];
    assert!(!is_there(&rig));
    rig.press(Key::P);
    assert!(is_there(&rig));
}
