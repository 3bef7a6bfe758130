use anim_math::Vec3;
use egui::{Key, Modifiers, Vec2, vec2};

use super::rig::*;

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
        Rig::graph(&format!("{FRONT}{BOX}curve.'node.crate.scale.y' = {{ kind = 'step', keys = [[0, 1]] }}"), "scene");
    rig.click_at(rig.on_screen([0.3, 1.2, 0.5]), PLAIN);
    assert_eq!((rig.app().session.active(), &*rig.app().graph.active), ("node.crate", "node.crate.scale.y"));
    rig.click_at(rig.on_screen([2.0, 2.0, 0.0]), PLAIN);
    assert!(rig.app().session.selection().is_empty() && rig.app().graph.channels.is_empty());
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
fn a_path_and_onion_skins_show_where_the_selected_node_was_and_will_be() {
    let moving =
        "render.background = '#000'\ncurve.'node.crate.position.x' = { kind = 'expression', value = '12 * (t - 1)' }";
    let mut rig = Rig::editor(&format!("{FRONT}{BOX}{moving}"), "crate");
    rig.go_to(1.0);
    rig.press_with(Modifiers::SHIFT, Key::G);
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

#[test]
fn local_axes_follow_a_turned_node() {
    let mut rig = Rig::editor(&format!("{FRONT}{}", BOX.replace("{ shape", "{ rotation = [0, 0, 90], shape")), "crate");
    let middle = rig.on_screen([0.0, 1.0, 0.0]);
    rig.click("Local");
    // Its own X points up, and its own Y to the left.
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, middle - vec2(50.0, 0.0), rig.on_screen([-1.0, 1.5, 0.0]) - middle));
    assert!(rig.place("node.crate", 0.0).abs_diff_eq(Vec3::new(-1.0, 1.0, 0.0), 0.01));
}

#[test]
fn it_looks_along_each_axis_frames_the_selection_and_keeps_its_grid() {
    let far = "node.far = { shape.kind = 'sphere', position = [30, 5, -8], color = '#f00', unlit = true }\n";
    let mut rig = Rig::editor(&format!("{FRONT}{BOX}{far}render.background = '#000'"), "far");
    let camera = |rig: &Rig| rig.app().pictures.latest.as_ref().unwrap().camera;
    let has_grid =
        |rig: &Rig| (-2..=2).any(|x| rig.pixel(rig.on_screen([1.0, 0.0, 1.5]) + vec2(x as f32, 0.0))[0] > 10);
    assert!(has_grid(&rig));
    rig.press_with(Modifiers::SHIFT, Key::G);
    assert!(!has_grid(&rig));
    rig.press(Key::Period);
    let height = rig.app().viewport.place.unwrap().0.height();
    assert!(camera(&rig).target().abs_diff_eq(Vec3::new(30.0, 5.0, -8.0), 1e-3));
    assert_eq!(rig.pixel(rig.on_screen([30.0, 5.0, -8.0]) + vec2(0.0, 0.2 * height)), [255, 0, 0, 255]);
    for (key, back) in [(Key::Num3, Vec3::X), (Key::Num7, Vec3::Y), (Key::Num1, Vec3::Z), (Key::Num9, Vec3::NEG_Z)] {
        rig.press(key);
        assert!((camera(&rig).rotation * Vec3::Z).abs_diff_eq(back, 1e-5) && camera(&rig).is_orthographic);
    }
    rig.drag(LEFT, PLAIN, rig.app().viewport.place.unwrap().0.left_bottom() + vec2(30.0, -30.0), vec2(40.0, 0.0));
    assert!(!camera(&rig).is_orthographic);
    rig.press(Key::Num0);
    assert_eq!(camera(&rig).position, Vec3::new(0.0, 1.0, 6.0));
}

#[test]
fn things_with_no_shape_are_picked_by_their_icons_and_moved() {
    for (table, keys, path) in [
        ("light.it", "kind = 'point', position = [1, 1, 0]", "position"),
        ("cameras.it", "position = [1, 1, 0]", "position"),
        ("emitter.it", "particles = 'p', position = [1, 1, 0]", "position"),
        ("force.it", "kind = 'attractor', position = [1, 1, 0]", "position"),
        ("collider.it", "kind = 'sphere', center = [1, 1, 0]", "center"),
    ] {
        let mut rig = Rig::editor(&format!("{FRONT}particles.p = {{}}\n{table} = {{ {keys} }}"), "scene");
        let place = rig.on_screen([1.0, 1.0, 0.0]);
        rig.click_at(place, PLAIN);
        assert_eq!(rig.app().session.active(), table);
        rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, place, rig.on_screen([-1.0, 2.0, 0.0]) - place));
        let [x, y] = ["x", "y"].map(|axis| rig.number(&format!("{table}.{path}.{axis}"), 0.0));
        assert!((x + 1.0).abs() < 0.01 && (y - 2.0).abs() < 0.01, "{}", rig.body());
    }
}

#[test]
fn directions_radii_goals_and_paths_have_handles() {
    let body = "light.spot = { kind = 'spot', position = [0, 2, 0] }\ncollider.ball = { kind = 'sphere', center = [0, 1, 0] }\n\
        node.car = {}\nconstraint.road = { kind = 'path', node = 'car', points = [[-2, 0, 0], [-1, 2, 0], [2, 0, 0]] }\n\
        goal.grip = { node = 'hand', chain = 2, position = [1.5, 1.5, 0], pole = [1, 0, 0] }\n";
    let mut rig = Rig::editor(&format!("{FRONT}{ARM}{body}"), "scene");
    let mut drag = |row: &str, from: [f32; 3], to: [f32; 3]| {
        rig.click(row);
        rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, rig.on_screen(from), rig.on_screen(to) - rig.on_screen(from)));
    };
    drag("spot (light)", [0.0, 1.0, 0.0], [2.0, 2.0, 0.0]);
    drag("ball (collider)", [0.5, 1.0, 0.0], [0.0, 2.5, 0.0]);
    drag("road (constraint)", [-2.0, 0.0, 0.0], [-2.0, 1.0, 0.0]);
    drag("grip (goal)", [1.0, 0.0, 0.0], [1.0, 2.5, 0.0]);
    for (path, want) in [
        ("light.spot.direction.x", 1.0),
        ("collider.ball.radius", 1.5),
        ("node.car.position.y", 1.0),
        ("goal.grip.pole.y", 2.5),
    ] {
        assert_near(rig.number(path, 0.0), want, 0.01);
    }
}
