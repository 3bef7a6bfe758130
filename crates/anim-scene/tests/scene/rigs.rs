use std::f32::consts::PI;

use anim_math::{Rotation, Vec3};
use anim_raster::Size;
use anim_scene::export::Conversion;
use anim_scene::{Player, Scene};
use serde_json::json;

use crate::support::*;

/// The hand goes round the unit circle, a quarter in each second.
const ARM: &str = "node.arm = {}
node.hand = { parent = 'arm', position = [1, 0, 0] }
curve.'node.arm.rotation.z' = { kind = 'velocity', velocity = 90 }
";

fn at(scene: &Scene, node: &str, time: f64) -> Vec3 {
    scene.at(time).unwrap().nodes().find(|own| own.0 == node).unwrap().1.position()
}

fn refusal(body: &str) -> String {
    Folder::new().compile(body, &[]).err().unwrap().to_string()
}

fn walker(keys: &str) -> String {
    format!("figure.f = {{ file = '{}', scale = 0.01, {keys} }}\n", repository().join("examples/stride.bvh").display())
}

#[test]
fn a_prop_is_picked_up_handed_over_and_left_whatever_the_order_of_the_file() {
    let scene = scene(&format!(
        "{ARM}node.ball.position = [0, 1.2, 0]
        node.lift.scale = [5, 5, 5]
        curve.'node.lift.position.z' = {{ kind = 'velocity', velocity = 1 }}
        constraint.second = {{ kind = 'parent', node = 'ball', to = 'lift', start = 2, end = 3 }}
        constraint.first = {{ kind = 'parent', node = 'ball', to = 'hand', start = 1 }}"
    ));
    let half = 1.2 * 0.5_f32.sqrt();
    for (time, want) in
        [(3.7, [-1.2, 0.0, 1.0]), (0.5, [0.0, 1.2, 0.0]), (1.5, [-half, half, 0.0]), (2.5, [-1.2, 0.0, 0.5])]
    {
        assert_node_at(&scene, "ball", time, want);
    }
}

#[test]
fn a_change_to_a_number_moves_where_a_prop_is_left() {
    let grab = "node.ball = {}\nconstraint.grab = { kind = 'parent', node = 'ball', to = 'hand', end = 2 }";
    let mut model = anim_scene::Model::clone(&scene(&format!("{ARM}{grab}")));
    let place = |model: &anim_scene::Model| model.keyed_at(3.0).unwrap().placement_of("node.ball").unwrap().position();
    assert_close(place(&model), [0.0; 3], 1e-5);
    model.set(model.property("node.ball.position.x").unwrap(), 2.0);
    assert_close(place(&model), [-2.0, 0.0, 0.0], 1e-5);
}

#[test]
fn a_carried_body_flies_on_with_the_hands_velocity() {
    let scene = scene(&format!(
        "{ARM}node.ball = {{ position = [0, 1, 0], shape.kind = 'sphere', body.release = 2 }}
        constraint.grab = {{ kind = 'parent', node = 'ball', to = 'hand', start = 1, end = 2 }}"
    ));
    assert_close(at(&scene, "ball", 3.0), [-1.0, -PI / 2.0, 0.0], 5e-3);
}

#[test]
fn a_goal_follows_what_another_goal_carries_and_a_cycle_is_named() {
    let arms = "node.a = {}\nnode.b = { parent = 'a', position = [1, 0, 0] }\nnode.c = { parent = 'b', position = [1, 0, 0] }
        node.d.position = [0, 0, 1]\nnode.e = { parent = 'd', position = [1, 0, 0] }\nnode.f = { parent = 'e', position = [1, 0, 0] }
        node.ball = {}
        constraint.hold = { kind = 'parent', node = 'ball', to = 'c', position = [0, 0, 0] }
        goal.second = { node = 'f', parent = 'ball', chain = 2 }\n";
    assert_close(
        at(&scene(&format!("{arms}goal.first = {{ node = 'c', position = [1, 1, 0], chain = 2 }}")), "f", 1.0),
        [1.0, 1.0, 0.0],
        1e-3,
    );
    let message = refusal(&format!("{arms}goal.first = {{ node = 'c', parent = 'ball', chain = 2 }}"));
    assert!(
        message.contains("cycle") && message.contains("`constraint.hold`") && message.contains("`goal.first`"),
        "{message}"
    );
}

#[test]
fn a_node_goes_smoothly_from_one_goal_to_the_next() {
    let scene = scene(
        "node.a.dof.position = true
        goal.first = { node = 'a', position = [2, 0, 0] }
        goal.second = { node = 'a', position = [0, 4, 0] }
        curve.'goal.first.influence' = { kind = 'linear', keys = [[1, 1], [3, 0]] }
        curve.'goal.second.influence' = { kind = 'linear', keys = [[1, 0], [3, 1]] }",
    );
    for (time, want) in [(1.0, [2.0, 0.0, 0.0]), (1.02, [1.98, 0.04, 0.0]), (2.5, [0.5, 3.0, 0.0])] {
        assert_close(at(&scene, "a", time), want, 1e-3);
        assert!(scene.at(time).unwrap().misses().all(|(_, miss)| miss.distance < 1e-3));
    }
}

#[test]
fn an_aim_turns_any_axis_of_a_node_and_a_camera_and_a_light() {
    let scene = scene(&format!(
        "{ARM}node.post.rotation = [20, 30, 40]
        node.eye = {{ parent = 'post' }}
        camera.position = [0, 1, 5]
        light.key = {{ kind = 'spot', position = [0, 3, 0] }}
        constraint.a = {{ kind = 'aim', node = 'eye', target = 'hand', axis = [1, 0, 0], influence = 1 }}
        constraint.b = {{ kind = 'aim', camera = 'camera', target = 'hand' }}
        constraint.c = {{ kind = 'aim', light = 'key', target = 'hand' }}"
    ));
    let hand = at(&scene, "hand", 0.4);
    let eye = scene.at(0.4).unwrap().placement_of("node.eye").unwrap().rotation;
    assert_close(eye * Vec3::X, hand, 1e-5);
    assert!((eye * Vec3::Z).y.abs() < 1e-5);
    assert_close(Player::new(scene.clone()).draw_list(0.4, Size::clamped(9, 9)).unwrap().camera.target(), hand, 1e-4);
    assert_number(&scene, "light.key.direction.x", 0.4, (hand - Vec3::Y * 3.0).normalize().x.into());
}

#[test]
fn a_path_leads_a_goal_by_length_and_as_far_as_its_influence_says() {
    let scene = scene(
        "node.a.dof.position = true
        goal.g = { node = 'a', position = [0, 2, 0] }
        constraint.c = { kind = 'path', goal = 'g', points = [[0, 0, 0], [1, 0, 0], [8, 0, 0]] }
        curve.'constraint.c.progress' = { kind = 'velocity', velocity = 0.5 }
        curve.'constraint.c.influence' = { kind = 'step', keys = [[0, 1], [3, 0.5]] }",
    );
    for (time, want) in [(1.0, [4.0, 0.0, 0.0]), (2.5, [8.0, 0.0, 0.0]), (3.5, [4.0, 1.0, 0.0])] {
        assert_close(at(&scene, "a", time), want, 1e-3);
    }
}

#[test]
fn expressions_read_the_world_and_other_times() {
    let scene = scene(&format!(
        "{ARM}node.a = {{}}
        curve.'node.a.position' = {{ kind = 'expression', value = ['node.hand.world.y', 'at(node.arm.rotation.z, t / 2)', 'at(node.hand.world.x, t - 1)'] }}
        curve.'node.a.color.r' = {{ kind = 'expression', value = 'node.a.world.x' }}"
    ));
    assert_node_at(&scene, "a", 1.0, [1.0, 45.0, 1.0]);
    assert_number(&scene, "node.a.color.r", 1.0, 1.0);
    for formula in ["node.hand.world.x", "at(node.arm.position.x, t - 1)"] {
        assert!(
            refusal(&format!("{ARM}curve.'node.arm.position.x' = {{ kind = 'expression', value = '{formula}' }}"))
                .contains("cycle")
        );
    }
}

#[test]
fn delays_that_feed_each_other_are_quick_or_refused() {
    let chain = |second: fn(u32) -> f64| {
        let link = |index: u32| {
            let formula = format!("at(c{index}, t - 0.125) + at(c{index}, t - {})", second(index));
            format!(
                "control.c{0} = {{ min = -1e14, max = 1e14 }}\ncurve.'control.c{0}' = {{ kind = 'expression', value = '({formula}) / 2' }}\n",
                index + 1
            )
        };
        let start = "control.c0 = { min = -99, max = 99 }\ncurve.'control.c0' = { kind = 'expression', value = 't' }\n";
        Folder::new()
            .compile(&format!("{start}{}", (0..40).map(link).collect::<String>()), &[])
            .and_then(|scene| Ok(scene.at(1.0)?.number(scene.property("control.c40")?)))
    };
    assert_eq!(chain(|_| 0.25).unwrap(), 1.0 - 40.0 * 0.1875);
    assert!(chain(|index| f64::from(index + 2).sqrt()).unwrap_err().to_string().contains("limit"));
}

#[test]
fn what_is_hidden_is_neither_drawn_nor_collided_with() {
    let scene = scene(
        "node.hinge = {}
        node.door = { parent = 'hinge', shape = { kind = 'box', size = [4, 0.2, 4] } }
        node.shelf = { parent = 'hinge', position = [9, 0, 0], shape = { kind = 'box', size = [4, 0.2, 4] }, body.keyed = true }
        node.a = { position = [0, 0.6, 0], shape.kind = 'box', body = {}, visible = true }
        node.b = { like = 'a', position = [9, 0.6, 0] }
        curve.'node.hinge.visible' = { kind = 'step', keys = [[0, 1], [2, 0]] }
        collider.door = { kind = 'box', node = 'door', min = [-2, -0.1, -2], max = [2, 0.1, 2] }
        particles.p.fill = { position = [1.5, 0.3, 0], shape = { kind = 'box', size = [0.2, 0.2, 0.2] }, count = 4 }
        force.g.kind = 'gravity'",
    );
    for (time, meshes) in [(1.9, 4), (3.0, 2)] {
        assert_eq!(scene.at(time).unwrap().shapes().count(), meshes);
        let heights = [at(&scene, "a", time).y, at(&scene, "b", time).y, particles(&scene, time)[0].position.y];
        assert!(
            heights.iter().all(|&height| if time < 2.0 { height > 0.0 } else { height < -3.0 }),
            "{heights:?} at {time}"
        );
    }
}

#[test]
fn a_hidden_body_waits_and_then_falls() {
    let scene = scene(
        "force.g.kind = 'gravity'
        node.a = { position = [0, 9, 0], shape.kind = 'box', body = {} }
        curve.'node.a.visible' = { kind = 'step', keys = [[0, 0], [1, 1]] }",
    );
    assert_close(at(&scene, "a", 0.9), Vec3::Y * 9.0, 1e-4);
    assert_close(at(&scene, "a", 2.0), Vec3::Y * 4.1, 0.05);
}

#[test]
fn a_model_with_a_long_copyright_can_be_converted_again() {
    let (mut document, bytes) = gltf(&[]);
    document["asset"]["copyright"] = json!("Its makers. ".repeat(40));
    let folder = Folder::new();
    let scene = folder.gltf(&(document, bytes));
    assert_eq!(folder.glb(&scene, &Conversion::default()).1, folder.glb(&scene, &Conversion::default()).1);
}

#[test]
fn a_shape_turns_about_its_pivot_and_stands_on_it() {
    let scene = scene(
        "node.door = { rotation = [0, 0, 90], shape = { kind = 'box', size = [2, 1, 1], pivot = [-1, 0, 0] } }
        node.crate = { position = [5, 1, 0], shape = { kind = 'box', pivot = [0, -0.5, 0] }, body = {} }
        force.g.kind = 'gravity'\ncollider.floor.kind = 'plane'",
    );
    let door = scene.at(0.0).unwrap().shapes().next().unwrap().1;
    assert_close(door.mesh.bounds().transformed(&door.affine).center(), Vec3::Y, 1e-5);
    assert!(at(&scene, "crate", 3.0).y.abs() < 1e-3);
}

#[test]
fn copies_stand_in_a_row_a_grid_and_a_ring_with_their_children_and_curves() {
    let copied = |copies: &str| {
        scene(&format!(
            "node.post.copies = {copies}
            node.lamp = {{ parent = 'post', position = [0, 0, 1] }}
            curve.'node.post.position.y' = {{ kind = 'velocity', velocity = 1 }}"
        ))
    };
    assert_node_at(&copied("{ count = 3, step = [2, 0, 0] }"), "lamp#2", 1.0, [4.0, 1.0, 1.0]);
    assert_node_at(&copied("{ count = [3, 1, 2], step = [2, 0, 5] }"), "lamp#4", 1.0, [2.0, 1.0, 6.0]);
    assert_node_at(&copied("{ count = 4, turn = [0, 90, 0] }"), "lamp#1", 1.0, [1.0, 1.0, 0.0]);
    let along = copied("{ count = 3, path = [[1, 0, 0], [7, 0, 0]] }");
    [("lamp", 2.0), ("lamp#2", 8.0)].into_iter().for_each(|(name, x)| assert_node_at(&along, name, 0.0, [x, 0.0, 0.0]));
    let placed = scene("node.a = { position = [5, 1, 0], copies = { count = 3, path = [[5, 0, 0], [7, 0, 0]] } }");
    assert_node_at(&placed, "a#1", 0.0, [6.0, 1.0, 0.0]);
    let nested = scene(
        "node.a.copies = { count = 2, step = [0, 0, 1] }\nnode.b = { parent = 'a', copies = { count = 3, step = [1, 0, 0] } }",
    );
    assert_node_at(&nested, "a#1/b#2", 0.0, [2.0, 0.0, 1.0]);
    assert!(refusal("node.a.copies = { count = [999, 999, 999], step = [1, 1, 1] }").contains("limit"));
}

#[test]
fn a_morph_is_keyed_by_its_name_and_converted() {
    let (mut document, bytes) = gltf(&[("VEC3", &[0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0])]);
    document["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 1 }]);
    document["meshes"][0]["extras"] = json!({ "targetNames": ["smile"] });
    let folder = Folder::new();
    folder.gltf(&(document, bytes));
    let figure = "figure.f = { file = 'model.gltf', clip = false }\n";
    let depth = |scene: &Scene| scene.at(1.0).unwrap().shapes().next().unwrap().1.mesh.bounds().center().z;
    assert_eq!(depth(&folder.scene(&format!("{figure}node.'f/a'.morph.0 = 0.75"))), 1.5);
    let keyed =
        folder.scene(&format!("{figure}curve.'node.\"f/a\".morph.smile' = {{ kind = 'velocity', velocity = 0.25 }}"));
    assert_eq!(depth(&keyed), 0.5);
    let model = folder.glb(&keyed, &Conversion::default()).0;
    assert_eq!(model.clips[0].weight(model.parts[0].joint, 0, model.clips[0].locate(2.0)), Some(0.5));
    assert!(
        folder.compile(&format!("{figure}node.'f/a'.morph.smil = 1"), &[]).err().unwrap().to_string().contains("smile")
    );
}

#[test]
fn a_skin_bends_with_its_nodes_and_is_converted() {
    let scene = scene(
        "node.upper = {}
        node.lower = { parent = 'upper', position = [0, 1, 0] }
        node.sleeve = { position = [0, 1, 0], shape = { kind = 'cylinder', radius = 0.1, height = 2 }, skin.nodes = ['upper', 'lower'] }
        curve.'node.lower.rotation.z' = { kind = 'velocity', velocity = -90 }",
    );
    let points = |time: f64| scene.at(time).unwrap().shapes().next().unwrap().1.mesh.positions().to_vec();
    let turn = Rotation::from_axis_angle(Vec3::Z, -PI / 2.0);
    let mut blended = 0;
    for (straight, bent) in points(0.0).into_iter().zip(points(1.0)) {
        let turned = Vec3::Y + turn * (straight - Vec3::Y);
        match straight.y {
            ..0.4 => assert_close(bent, straight, 0.01),
            1.6.. => assert_close(bent, turned, 0.01),
            _ => blended += usize::from(bent.distance(straight).min(bent.distance(turned)) > 0.02),
        }
    }
    assert!(blended > 20);
    assert!(Folder::new().glb(&scene, &Conversion::default()).0.parts[0].skin.is_some());
}

#[test]
fn a_warp_holds_past_the_end_of_a_clip_and_while_it_repeats() {
    for keys in ["repeat = false", "repeat = true", "clip = false"] {
        let warps = "warp.a = { figure = 'f', time = 0.5, rotation.Head = [0, 20, 0] }\nwarp.b = { figure = 'f', time = 2.71, rotation.Head = [0, 50, 0] }";
        let scene = scene(&format!("{}{warps}", walker(keys)));
        let head = scene.property("node.'f/Head'.rotation.y").unwrap();
        [(0.5, 20.0), (2.71, 50.0)].into_iter().for_each(|(time, want)| {
            assert!((scene.at(time).unwrap().number(head) - want).abs() < 0.3, "{keys} at {time}")
        });
    }
}

#[test]
fn a_figure_walks_up_copied_stairs_and_a_walk_on_the_spot_keeps_its_pace() {
    let stairs = "node.ground.shape.kind = 'plane'
        node.stair = { parent = 'ground', position = [1.5, 0, 0], shape = { kind = 'box', size = [1, 0.3, 2] }, copies = { count = 4, step = [1, 0.15, 0] } }";
    for keys in ["cycle = true", "repeat = true, mend = ['in-place']"] {
        let scene =
            scene(&format!("{}{stairs}", walker(&format!("{keys}, path = [[0, 0, 0], [9, 0, 0]], ground = 'ground'"))));
        for second in [1.0, 2.0, 3.0] {
            let foot = at(&scene, "f/LeftFoot", second + 0.15);
            assert_close(at(&scene, "f/LeftFoot", second + 0.38), foot, 0.01);
            assert_close(foot, [second as f32 + 0.28, 0.07 + 0.15 * second as f32, -0.1], 0.03);
        }
    }
}

#[test]
fn a_straight_chain_stays_in_the_plane_that_its_goal_sweeps_and_moves_smoothly() {
    for (links, across) in [(2, Vec3::Y), (2, Vec3::Z), (2, Vec3::new(0.0, 0.6, 0.8)), (4, Vec3::Y), (3, Vec3::Z)] {
        let nodes: String = (1..=links)
            .map(|link| {
                format!(
                    "node.n{link} = {{ parent = 'n{}', position = [{}, 0, 0] }}\n",
                    link - 1,
                    2.0 / f64::from(links)
                )
            })
            .collect();
        let sweep = [("cos", 1.0), ("sin", across.y), ("sin", across.z)]
            .map(|(wave, size)| format!("'{size} * (1.5 + 0.3 * sin(5 * t)) * {wave}(t - 2)'"));
        let scene = scene(&format!(
            "node.n0 = {{}}\n{nodes}goal.g = {{ node = 'n{links}', chain = {links} }}\ncurve.'goal.g.position' = {{ kind = 'expression', value = [{}] }}",
            sweep.join(", ")
        ));
        let elbows: Vec<Vec3> = (0..400).map(|frame| at(&scene, "n1", f64::from(frame) / 100.0)).collect();
        assert!(elbows.iter().all(|elbow| elbow.dot(across.cross(Vec3::X)).abs() < 1e-3), "{links} {across}");
        assert!(elbows.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.04), "{links} {across}");
        assert!(scene.at(1.3).unwrap().misses().all(|(_, miss)| miss.distance < 1e-3));
    }
}
