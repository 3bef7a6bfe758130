use anim_scene::export::Conversion;
use anim_scene::{Cause, Scene};

use crate::support::*;

const ARM: &str = r#"
    node.upper.dof.z = [-180, 180]
    node.lower = { parent = "upper", position = [1, 0, 0], dof.z = [0, 170] }
    node.hand = { parent = "lower", position = [1, 0, 0] }
    goal.reach = { node = "hand", position = [1, 1, 0] }"#;

/// Goes 2 m along X in 2 s, while its arm turns up by 80 degrees.
const SLIDER: &str = "HIERARCHY\nROOT Body\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\nJOINT Arm\n{\n\
    OFFSET 0 1 0\nCHANNELS 1 Zrotation\nEnd Site\n{\nOFFSET 1 0 0\n}\n}\n}\nMOTION\nFrames: 3\nFrame Time: 1\n\
    0 0 0 10\n1 0 0 50\n2 0 0 90\n";

fn with_slider(body: &str) -> Result<Scene, anim_scene::Diagnostic> {
    let folder = Folder::new();
    folder.write("f.bvh", SLIDER);
    folder.compile(&format!("figure.f.file = 'f.bvh'\n{body}"), &[])
}

#[test]
fn a_goal_bends_the_angles_that_are_sampled_and_reports_its_miss() {
    let reached = scene(ARM);
    assert_node_at(&reached, "hand", 0.0, [1.0, 1.0, 0.0]);
    assert!((reached.at(0.0).unwrap().number(reached.property("node.lower.rotation.z").unwrap()) - 90.0).abs() < 0.01);
    let miss = |settings: &[&str]| {
        Folder::new().compile(ARM, settings).unwrap().at(0.0).unwrap().misses().next().unwrap().1.distance
    };
    assert!((miss(&["goal.reach.position=[0, 3, 0]"]) - 1.0).abs() < 1e-3);
    assert_eq!(miss(&["goal.reach.position=[0, 3, 0]", "goal.reach.weight=0"]), 0.0);
}

#[test]
fn a_goal_rides_on_a_node() {
    let lamp = "\ngoal.reach.parent = 'lamp'\nnode.lamp = {}\ncurve.'node.lamp.position.x' = { kind = 'expression', value = '-t' }";
    let body = ARM.replace(
        r#"goal.reach = { node = "hand", position = [1, 1, 0] }"#,
        "goal.reach.node = 'hand'\ngoal.reach.position = [1, 1, 0]",
    );
    assert_node_at(&scene(&(body + lamp)), "hand", 1.5, [-0.5, 1.0, 0.0]);
}

#[test]
fn each_layer_goes_on_from_where_the_last_got_to() {
    let fade = |name: &str, start: f64| {
        format!(
            "layer.{name} = {{ figure = 'f', start = {start} }}\ncurve.'layer.{name}.weight' = {{ kind = 'linear', keys = [[{start}, 0], [{}, 1]] }}\n",
            start + 0.5
        )
    };
    let scene = with_slider(&(fade("a", 1.0) + &fade("b", 2.5))).unwrap();
    for time in [0.5, 1.25, 2.0, 2.75, 4.0] {
        assert_node_at(&scene, "f/Body", time, [time as f32, 0.0, 0.0]);
    }
    assert_number(&scene, "node.f/Arm.rotation.z", 1.25, 40.0);
    let still = with_slider("layer.a = { figure = 'f', start = 1, follow = false }").unwrap();
    assert_node_at(&still, "f/Body", 1.5, [0.5, 0.0, 0.0]);
}

#[test]
fn a_masked_additive_layer_adds_to_its_joints_alone() {
    let scene = with_slider("layer.a = { figure = 'f', additive = true, mask = ['Arm'], weight = 0.5 }").unwrap();
    assert_number(&scene, "node.f/Arm.rotation.z", 1.0, 70.0);
    assert_node_at(&scene, "f/Body", 1.0, [1.0, 0.0, 0.0]);
}

#[test]
fn warps_at_one_time_are_one_pin_and_a_bad_one_is_named_on_its_line() {
    let warps = "warp.a = { figure = 'f', time = 2, from = 1 }\nwarp.b = { figure = 'f', time = 2, rotation.Arm = [0, 0, -30] }";
    let scene = with_slider(warps).unwrap();
    assert_node_at(&scene, "f/Body", 2.0, [1.0, 0.0, 0.0]);
    assert_number(&scene, "node.f/Arm.rotation.z", 2.0, -30.0);
    for bad in ["warp.c = { figure = 'f', time = 3, from = 0.5 }", "layer.c = { figure = 'f', trim = [5, 6] }"] {
        let error = with_slider(&format!("{warps}\n{bad}")).unwrap_err();
        assert_eq!((error.cause(), error.place().unwrap().1), (Cause::Input, 6), "{error}");
    }
}

#[test]
fn a_written_glb_has_the_rest_pose_and_the_motion_and_tells_what_it_lacks() {
    let body = "node.ball.shape.kind = 'sphere'\ncurve.'node.ball.color.r' = { kind = 'expression', value = 't / 4' }";
    let scene = with_slider(body).unwrap();
    let folder = Folder::new();
    let done = Conversion::default().write(&scene, &folder.path("out.glb")).unwrap();
    assert!(done.worst_error < 1e-5 && done.warnings[0].contains("`node.ball.color`"), "{done:?}");
    let bytes = std::fs::read(folder.path("out.glb")).unwrap();
    let model = anim_skeleton::Model::from_gltf(&bytes, |_| Err(std::io::ErrorKind::NotFound.into())).unwrap();
    let names: Vec<_> = model.skeleton.joints().iter().map(|joint| &joint.name).collect();
    assert_eq!(names[3..], ["camera", "sun"], "a mesh needs no node of its own");
    assert!(model.skeleton.joints()[..3].iter().all(|joint| joint.rest.rotation == anim_math::Rotation::IDENTITY));
    assert_node_at(&Scene::open(folder.path("out.glb")).unwrap(), "f/Arm", 1.5, [1.5, 1.0, 0.0]);
}

#[test]
fn a_goal_that_rides_on_the_body_does_not_turn_the_hip_under_it() {
    let scene = scene(
        r#"node.hip.dof.z = [-90, 90]
        node.body = { parent = "hip", position = [0, 1, 0] }
        node.shoulder.parent = "body"
        node.elbow = { parent = "shoulder", position = [0, -0.2, 0] }
        node.hand = { parent = "elbow", position = [0, -0.2, 0] }
        goal.reach = { node = "hand", parent = "body", position = [0.6, 0, 0], pole = [0, -1, -1] }"#,
    );
    assert_number(&scene, "node.hip.rotation.z", 0.0, 0.0);
    let state = scene.at(0.0).unwrap();
    assert!((state.misses().next().unwrap().1.distance - 0.2).abs() < 1e-3);
}
