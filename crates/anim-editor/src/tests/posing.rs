use anim_math::{Rotation, Vec3};
use egui::{Event, Key, Modifiers, Vec2, vec2};

use super::rig::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const SHIFT: Modifiers = Modifiers::SHIFT;

/// A figure that plays a capture, or stands at rest.
fn actor(clip: &str) -> Rig {
    let mut rig = Rig::editor(
        &format!("{FRONT}figure.f = {{ file = '{EXAMPLES}/sway.bvh', scale = 0.01{clip} }}\n"),
        "f (figure)",
    );
    rig.press(Key::R);
    rig
}

fn at_rest() -> Rig {
    actor(", clip = false, position = [0, 1, 0]")
}

fn table(joint: &str) -> String {
    format!("node.\"f/{joint}\"")
}

fn local(rig: &Rig, joint: &str, time: f64) -> Rotation {
    let state = rig.app().editor().scene().at(time).unwrap();
    state.local_nodes().find(|node| node.0 == format!("f/{joint}")).unwrap().1.rotation
}

/// Turns a joint about the line of sight by the outer ring, anticlockwise.
fn turn(rig: &mut Rig, joint: &str, time: f64, degrees: f32) {
    rig.go_to(time);
    rig.click(joint);
    let on_ring = |degrees: f32| Vec2::angled(-degrees.to_radians()) * 86.0;
    let start = rig.on_screen(rig.place(&table(joint), time)) + on_ring(40.0);
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, start, on_ring(40.0 + degrees) - on_ring(40.0)));
}

#[track_caller]
fn assert_angle(from: Rotation, to: Rotation, degrees: f64) {
    assert_near(from.angle_to(to).to_degrees().into(), degrees, 0.3);
}

#[test]
fn a_pose_is_a_key_on_top_of_the_clip_and_a_later_key_wipes_nothing() {
    let mut rig = actor("");
    let times = [0.0, 1.0, 1.5, 2.0, 3.0];
    let clip = times.map(|time| local(&rig, "Head", time));
    turn(&mut rig, "Head", 1.0, 30.0);
    rig.go_to(2.0);
    rig.in_one_step(|rig| rig.press(Key::K));
    rig.go_to(2.5);
    rig.press(Key::K);
    assert_eq!(rig.key_times(&format!("{}.rotation", table("Head"))), [0.0, 1.0, 2.0, 2.5]);
    // The same turn stays on the moving clip, with no swing back between the keys.
    for ((time, under), degrees) in times.into_iter().zip(clip).zip([0.0, 30.0, 30.0, 30.0, 30.0]) {
        assert_angle(local(&rig, "Head", time), under, degrees);
    }
    assert!(!rig.body().contains("warp") && rig.app().sheet.place_of("Head", 1.0).is_some());
    rig.in_one_step(|rig| rig.press_with(SHIFT, Key::R));
    assert_angle(local(&rig, "Head", 3.0), clip[4], 0.0);
    assert_angle(local(&rig, "Head", 2.0), clip[3], 30.0);
}

#[test]
fn a_whole_pose_is_keyed_copied_pasted_and_mirrored() {
    let mut rig = at_rest();
    let hands = |rig: &Rig, time: f64| ["LeftHand", "RightHand"].map(|joint| rig.place(&table(joint), time));
    let rest = hands(&rig, 0.0);
    turn(&mut rig, "LeftArm", 1.0, 50.0);
    rig.in_one_step(|rig| rig.press_with(SHIFT, Key::K));
    let posed = hands(&rig, 1.0);
    assert!(posed[0].distance(rest[0]) > 0.2);
    turn(&mut rig, "RightArm", 2.0, -40.0);
    assert_eq!(hands(&rig, 1.0), posed);

    rig.go_to(1.0);
    rig.click("Pose");
    rig.choose("Copy the whole pose");
    rig.go_to(3.0);
    rig.in_one_step(|rig| rig.paste(PLAIN));
    assert!((0..2).all(|side| hands(&rig, 3.0)[side].abs_diff_eq(posed[side], 1e-3)));
    let is_mirrored =
        |got: [Vec3; 2]| (0..2).all(|side| got[side].abs_diff_eq(posed[1 - side] * Vec3::new(-1.0, 1.0, 1.0), 1e-3));
    rig.go_to(3.5);
    rig.in_one_step(|rig| rig.paste(SHIFT));
    assert!(is_mirrored(hands(&rig, 3.5)));
    rig.go_to(3.0);
    rig.click("f (figure)");
    rig.in_one_step(|rig| rig.press_with(SHIFT, Key::F));
    assert!(is_mirrored(hands(&rig, 3.0)));
    rig.in_one_step(|rig| rig.press_with(SHIFT, Key::R));
    assert!((0..2).all(|side| hands(&rig, 3.0)[side].abs_diff_eq(rest[side], 1e-5)));
    assert_eq!(hands(&rig, 1.0), posed);
}

#[test]
fn one_arm_is_copied_onto_the_other() {
    let mut rig = at_rest();
    turn(&mut rig, "LeftArm", 1.0, 50.0);
    rig.send(Event::Copy);
    rig.paste(SHIFT);
    let [left, right] = ["LeftHand", "RightHand"].map(|joint| rig.place(&table(joint), 1.0));
    assert!(left.abs_diff_eq(right * Vec3::new(-1.0, 1.0, 1.0), 1e-3));
    assert_angle(local(&rig, "RightArm", 1.0), local(&rig, "RightArm", 0.0), 50.0);
}

#[test]
fn a_pinned_foot_stays_while_the_hips_sink_and_is_freed_with_no_jump() {
    let mut rig = at_rest();
    let foot = |rig: &Rig, time: f64| rig.place(&table("LeftFoot"), time);
    let planted = foot(&rig, 0.0);
    rig.go_to(0.5);
    rig.click("LeftFoot");
    rig.in_one_step(|rig| rig.press_with(SHIFT, Key::P));
    rig.click("Hips");
    rig.press(Key::G);
    rig.press(Key::K);
    rig.go_to(2.0);
    let hips = rig.place(&table("Hips"), 2.0);
    rig.drag(LEFT, PLAIN, rig.on_screen(hips), rig.on_screen(hips - Vec3::Y * 0.3) - rig.on_screen(hips));
    assert_near(rig.place(&table("Hips"), 2.0).y.into(), f64::from(hips.y) - 0.3, 0.01);
    rig.click("LeftFoot");
    rig.in_one_step(|rig| rig.press_with(SHIFT, Key::P));
    assert_eq!(rig.number("goal.pin-LeftFoot.influence", 2.0), 0.0);
    for time in [0.0, 0.5, 1.2, 1.99, 2.0, 3.0] {
        assert!(foot(&rig, time).abs_diff_eq(planted, 2e-3), "{time}: {}", foot(&rig, time));
    }
}

#[test]
fn a_hand_is_reached_and_picks_a_ball_up_and_throws_it() {
    let mut rig = actor(
        ", clip = false, position = [0, 1, 0] }\nnode.ball = { position = [1, 1, 0], shape = { kind = 'sphere', radius = 0.1 }",
    );
    let hand = |rig: &Rig, time: f64| rig.place(&table("LeftHand"), time);
    rig.go_to(1.0);
    rig.clicks(["LeftHand", "Reach"]);
    rig.press(Key::K);
    rig.click("ball");
    rig.click("f (figure)");
    rig.click("LeftHand");
    rig.go_to(2.0);
    let want = hand(&rig, 2.0).lerp(rig.place(&table("LeftArm"), 2.0), 0.3) + Vec3::Y * 0.2;
    rig.in_one_step(|rig| {
        rig.drag(LEFT, PLAIN, rig.on_screen(hand(rig, 2.0)), rig.on_screen(want) - rig.on_screen(hand(rig, 2.0)))
    });
    assert!(hand(&rig, 2.0).distance(want) < 0.01 && hand(&rig, 1.0) == hand(&rig, 0.0));

    rig.go_to(1.0);
    rig.click("ball");
    rig.click_at(rig.center("f (figure)"), Modifiers::COMMAND);
    rig.click_at(rig.center("LeftHand"), Modifiers::COMMAND);
    rig.in_one_step(|rig| rig.clicks(["Pose", "Pick up"]));
    let gap = |rig: &Rig, time: f64| f64::from(rig.place("node.ball", time).distance(hand(rig, time)));
    assert_near(gap(&rig, 2.0), gap(&rig, 1.0), 1e-4);
    rig.go_to(1.5);
    rig.in_one_step(|rig| rig.clicks(["Pose", "Throw"]));
    assert_near(rig.place("node.ball", 3.9).y.into(), 0.1, 0.02);
}

/// A strip from y = 0 to 2 on two bones, with a morph that takes its top to the right.
fn skinned() -> Rig {
    let folder = tempfile::tempdir().unwrap();
    let corners =
        [[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0], [0.0, 0.9, 0.0], [-0.5, 1.1, 0.0], [0.5, 1.1, 0.0], [0.0, 2.0, 0.0f32]];
    let weights = [[1.0, 0.0, 0.0, 0.0f32]; 6];
    let bound = [0.0, -1.0f32].map(|y| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, y, 0.0, 1.0]);
    let offsets = corners.map(|corner| [f32::from(corner[1] > 1.0), 0.0, 0.0]);
    let floats =
        [corners.as_flattened(), weights.as_flattened(), bound.as_flattened(), offsets.as_flattened()].concat();
    let joints = [0, 0, 0, 1, 1, 1u8].map(|joint| [joint, 0, 0, 0]);
    let bytes: Vec<u8> = floats.into_iter().flat_map(f32::to_le_bytes).chain(joints.into_iter().flatten()).collect();
    let accessor = |(offset, kind, count, component)| {
        format!(
            r#"{{"bufferView":0,"byteOffset":{offset},"type":"{kind}","count":{count},"componentType":{component}}}"#
        )
    };
    let accessors = [
        (0, "VEC3", 6, 5126),
        (72, "VEC4", 6, 5126),
        (168, "MAT4", 2, 5126),
        (296, "VEC3", 6, 5126),
        (368, "VEC4", 6, 5121),
    ];
    let model = format!(
        r#"{{"asset":{{"version":"2.0"}},"accessors":[{}],"bufferViews":[{{"buffer":0,"byteLength":392}}],
        "buffers":[{{"uri":"strip.bin","byteLength":392}}],"skins":[{{"joints":[1,2],"inverseBindMatrices":2}}],
        "nodes":[{{"name":"rig:skin","mesh":0,"skin":0}},{{"name":"rig:lower","children":[2]}},{{"name":"rig:upper","translation":[0,1,0]}}],
        "meshes":[{{"extras":{{"targetNames":["lean"]}},
        "primitives":[{{"attributes":{{"POSITION":0,"WEIGHTS_0":1,"JOINTS_0":4}},"targets":[{{"POSITION":3}}]}}]}}]}}"#,
        accessors.map(accessor).join(",")
    );
    std::fs::write(folder.path().join("strip.bin"), bytes).unwrap();
    std::fs::write(folder.path().join("strip.gltf"), model).unwrap();
    std::fs::write(
        folder.path().join("shot.toml"),
        format!("{HEADER}{FRONT}figure.f = {{ file = 'strip.gltf', position = [0, 0.2, 0] }}"),
    )
    .unwrap();
    let mut rig = Rig::in_folder(folder);
    rig.press(Key::E);
    rig
}

#[test]
fn a_bone_is_picked_by_a_click_on_it_or_on_its_skin() {
    let mut rig = skinned();
    // The bone runs on through the gap between the two triangles.
    for (place, joint) in [([0.3, 1.4, 0.0], "upper"), ([-0.3, 0.3, 0.0], "lower"), ([0.0, 1.2, 0.0], "upper")] {
        rig.click_at(rig.on_screen(place), PLAIN);
        assert_eq!(rig.app().session.active(), table(&format!("rig:{joint}")));
    }
    rig.click_at(rig.on_screen([0.0, 1.09, 0.0]) + vec2(4.0, 0.0), SHIFT);
    assert_eq!(rig.app().session.selection().len(), 2);
    rig.click("lower");
}

#[test]
fn a_morph_has_a_slider_that_keys_it() {
    let mut rig = skinned();
    rig.click("f (figure)");
    rig.go_to(2.0);
    let path = format!("{}.morph.0", table("rig:skin"));
    assert!(rig.shows("lean"));
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, rig.center(&path), vec2(300.0, 0.0)));
    assert_eq!([0.0, 2.0].map(|time| rig.number(&path, time)), [0.0, 1.0]);
}

#[test]
fn a_thing_that_was_put_down_is_tapped_and_moved_without_changing_where_it_was_picked_up() {
    let cast = "node.hand = {}\ncurve.'node.hand.position.x' = { kind = 'linear', keys = [[1, 0], [2, 1]] }\n\
        node.box = { shape.kind = 'box', position = [0, 1, 0] }\n\
        constraint.hold = { kind = 'parent', node = 'box', to = 'hand', start = 1, end = 2 }\n";
    let mut rig = Rig::editor(&format!("{FRONT}{cast}"), "scene");
    rig.go_to(3.0);
    let pos = rig.on_screen([1.0, 1.0, 0.0]);
    rig.send(egui::Event::PointerMoved(pos));
    let button = |pressed| egui::Event::PointerButton { pos, button: LEFT, pressed, modifiers: PLAIN };
    rig.harness.input_mut().events.extend([button(true), button(false)]);
    rig.settle();
    assert_eq!(rig.app().session.active(), "node.box");
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, pos, rig.on_screen([2.0, 1.5, 0.0]) - pos));
    for (time, place) in [(0.0, [0.0, 1.0, 0.0]), (2.0, [1.0, 1.0, 0.0]), (3.0, [2.0, 1.5, 0.0])] {
        assert!(rig.place("node.box", time).abs_diff_eq(place.into(), 0.02), "{time}\n{}", rig.body());
    }
}
