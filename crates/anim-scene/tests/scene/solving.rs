use anim_math::Vec3;
use anim_scene::edit::{Command, Editor};
use anim_scene::{Cache, Scene};

use crate::support::*;

const HOP: &str = "force.g.kind = 'gravity'\nnode.stand = { position = [0, 5, 0], rotation = [0, 90, 0] }\nnode.jet.parent = 'stand'\n\
    trajectory.hop = { node = 'jet', mass = 2, waypoints = [{ time = 1, position = [0, 0, 0], velocity = [0, 0, 0] }, { time = 3, position = [4, 0, 0], velocity = [0, 0, 0] }] }\n";

fn place(scene: &Scene, name: &str, time: f64) -> Vec3 {
    scene.at(time).unwrap().nodes().find(|node| node.0 == name).unwrap().1.position()
}

#[test]
fn a_node_flies_in_the_world_and_its_thrust_drives_an_emitter() {
    let exhaust = "particles.p = {}\nemitter.e.particles = 'p'\ncurve.'emitter.e.rate' = { kind = 'expression', value = 'trajectory.hop.thrust.y' }";
    let flown = scene(&format!("{HOP}{exhaust}"));
    [(0.0, 0.0), (2.0, 2.0), (4.0, 4.0)]
        .into_iter()
        .for_each(|(time, x)| assert_node_at(&flown, "jet", time, [x, 0.0, 0.0]));
    assert_number(&flown, "trajectory.hop.thrust.y", 2.0, 19.6);
    assert!((39..=40).contains(&particles(&flown, 4.0).len()));
}

#[test]
fn it_goes_round_a_thin_wall_and_a_moving_ball() {
    let wall = "collider.c = { kind = 'mesh', vertices = [[2, -1, -1], [2, 1, -1], [2, 1, 0.5], [2, -1, 0.5]], faces = [[0, 1, 2, 3]] }";
    let round = scene(&format!("{HOP}{wall}"));
    let crossing = (0..=2000)
        .map(|step| place(&round, "jet", 1.0 + f64::from(step) / 1000.0))
        .find(|point| point.x > 2.0)
        .unwrap();
    assert!((0.5..0.55).contains(&crossing.z), "{crossing}");
    let ball = "collider.c = { kind = 'sphere', center = [2, 0, 0] }\ncurve.'collider.c.center.y' = { kind = 'linear', keys = [[1, 1], [3, -1]] }";
    let dodging = scene(&format!("{HOP}{ball}"));
    let nearest = (0..=200)
        .map(|step| step as f32 / 100.0)
        .map(|since| place(&dodging, "jet", 1.0 + f64::from(since)).distance(Vec3::new(2.0, 1.0 - since, 0.0)));
    assert!((nearest.fold(f32::MAX, f32::min) - 0.5).abs() < 0.01);
}

#[test]
fn it_goes_over_a_wall_that_stands_on_the_floor_and_round_a_roof_that_it_lands_on() {
    let path =
        |scene: &Scene| (0..=1000).map(|step| place(scene, "jet", 1.0 + f64::from(step) / 500.0)).collect::<Vec<_>>();
    let wall = "collider.f.kind = 'plane'\ncollider.w = { kind = 'box', min = [1.9, 0, -50], max = [2.1, 3, 50] }";
    let crossing = path(&scene(&format!("{HOP}{wall}"))).into_iter().find(|point| point.x > 2.0).unwrap();
    assert!((2.99..3.1).contains(&crossing.y), "{crossing}");
    let roof = "collider.r = { kind = 'box', min = [-2, 1, -2], max = [2, 1.1, 2] }";
    let rising = path(&scene(&format!("{}{roof}", HOP.replace("[4, 0, 0]", "[0, 1.1, 0]"))));
    let crossing = rising.into_iter().find(|point| point.y > 1.05).unwrap();
    assert!(crossing.abs().max_element() > 1.99, "{crossing}");
}

#[test]
fn what_cannot_be_done_is_named_with_how_far_it_fails() {
    let folder = Folder::new();
    for (more, setting, words) in [
        ("", "trajectory.hop.max_thrust=10", "thrust is past the limit by 10.8"),
        ("collider.rock = { kind = 'sphere', center = [4, 0.1, 0] }", "seed=1", "by 0.400 m at 3.000 s (`rock`)"),
        (
            "particles.p = {}\nemitter.e = { particles = 'p', rate = 1 }\ncollider.c.kind = 'plane'\naim.a = { emitter = 'e', position = [0, -1, 0], time = 1 }",
            "seed=1",
            "misses its target by 1.02",
        ),
    ] {
        let error = folder.compile(&format!("{HOP}{more}"), &[setting]).unwrap().at(0.0).unwrap_err();
        assert!(error.to_string().contains(words) && error.place().is_some(), "{error}");
    }
}

#[test]
fn an_answer_is_reused_from_the_cache_until_its_task_changes() {
    let folder = Folder::new();
    let rounds = |setting: &str| {
        let cache = Cache::writable(folder.path("cache"), 1 << 30);
        let mut rounds = 0;
        let solved = folder.compile(HOP, &[setting]).unwrap().with_cache(&cache).solve(|_, _| rounds += 1).unwrap();
        (rounds > 0, solved[0].effort)
    };
    let [first, again, changed] = ["seed=1", "camera.fov=9", "force.g.acceleration.y=-1"].map(rounds);
    assert!(first.0 && again == (false, first.1) && changed.0 && changed.1 < first.1);
}

const SHOT: &str = "force.g.kind = 'gravity'\nforce.air = { kind = 'drag', quadratic = 0.05 }\ncollider.floor = { kind = 'plane', restitution = 0.8, friction = 0.1 }\n\
    node.gun = { position = [0, 1, 0], rotation = [0, 30, 0] }\nparticles.p = {}\n\
    emitter.e = { particles = 'p', node = 'gun', velocity = [2, -3, 0], bursts = [[0.503, 1]] }\naim.a = { emitter = 'e', position = [3, 0.5, 1], time = 1.601 }\n";

#[test]
fn an_aimed_particle_bounces_to_its_target() {
    let aimed = scene(SHOT);
    assert_close(particles(&aimed, 1.601)[0].position, [3.0, 0.5, 1.0], 2e-3);
    assert!(particles(&aimed, 0.55)[0].velocity.y < 0.0);
}

#[test]
fn an_aim_that_no_particle_would_live_to_meet_is_refused() {
    for (setting, words) in
        [("particles.p.lifetime=1", "dies 0.098 s before"), ("aim.a.launch=0.1", "no particle is born")]
    {
        let error = Folder::new().compile(SHOT, &[setting]).unwrap().solve(|_, _| ()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn the_answers_of_the_examples_become_keys_even_from_an_included_file() {
    for (name, node) in [("rocket", "jet"), ("lamp-heavy", "bulb")] {
        let mut editor = Editor::open(repository().join(format!("examples/{name}.toml"))).unwrap();
        let solved = editor.scene().clone();
        editor.apply(&Command::KeySolved).unwrap();
        assert!(editor.scene().solve(|_, _| ()).unwrap().is_empty());
        for time in (0..60).map(|frame| f64::from(frame) / 30.0) {
            assert_close(place(editor.scene(), node, time), place(&solved, node, time), 3e-3);
        }
    }
}

#[test]
fn answers_become_keys() {
    let mut editor =
        Editor::from_text("shot.toml", &format!("{HEADER}{SHOT}{}", HOP.replace("force.g.kind = 'gravity'", "")))
            .unwrap();
    let solved = editor.scene().clone();
    editor.apply(&Command::KeySolved).unwrap();
    assert!(editor.scene().solve(|_, _| ()).unwrap().is_empty() && !editor.text().contains("rotation.y"));
    assert_close(place(editor.scene(), "jet", 1.5), place(&solved, "jet", 1.5), 2e-3);
    assert_eq!(particles(editor.scene(), 2.0), particles(&solved, 2.0));
}

#[test]
fn a_footprint_and_a_hand_are_moved_while_the_other_contacts_hold() {
    let walker =
        format!("figure.w = {{ file = {:?}, scale = 0.01, cycle = true }}\n", repository().join("examples/stride.bvh"));
    let plain = scene(&walker);
    let is_planted =
        |foot: &str, time: f64| place(&plain, foot, time - 0.04).distance(place(&plain, foot, time + 0.04)) < 0.01;
    let times = || (2..118).map(|frame| f64::from(frame) / 30.0);
    let step = times().find(|&time| time > 1.7 && is_planted("w/LeftFoot", time)).unwrap();
    let hand = place(&plain, "w/RightHand", 3.0) + Vec3::new(0.0, 0.2, 0.15);
    let moves = format!(
        "{{ node = 'w/LeftFoot', time = {step}, offset = [0.15, 0.05, 0] }}, {{ node = 'w/RightHand', time = 3, position = {hand} }}"
    );
    let adjusted = scene(&format!("{walker}adjust.a = {{ figure = 'w', moves = [{moves}] }}"));
    let change = |node: &str, time: f64| place(&adjusted, node, time) - place(&plain, node, time);
    assert_close(place(&adjusted, "w/RightHand", 3.0), hand, 5e-3);
    for (foot, time) in
        times().flat_map(|time| [("w/LeftFoot", time), ("w/RightFoot", time)]).filter(|own| is_planted(own.0, own.1))
    {
        let is_moved = foot == "w/LeftFoot"
            && times().filter(|own| (own - time) * (own - step) <= 0.0).all(|own| is_planted(foot, own));
        assert_close(change(foot, time), if is_moved { [0.15, 0.05, 0.0] } else { [0.0; 3] }, 6e-3);
    }
    assert!(
        change("w/Head", 0.1).length() < 2e-3
            && times().all(|time| change("w/Hips", time).distance(change("w/Hips", time + 1.0 / 30.0)) < 0.01)
    );
    let torn = scene(&format!(
        "{walker}adjust.a = {{ figure = 'w', moves = [{{ node = 'w/RightHand', time = {step}, offset = [0, 5, 0] }}] }}"
    ));
    assert!(torn.at(0.0).unwrap_err().to_string().contains("cannot be done"));
}

#[test]
fn a_change_to_a_walk_neither_throws_a_leg_nor_sinks_a_foot_nor_drops_a_move() {
    let walker =
        format!("figure.w = {{ file = {:?}, scale = 0.01, cycle = true }}\n", repository().join("examples/stride.bvh"));
    let adjusted = |more: &str| scene(&format!("{walker}adjust.a = {{ figure = 'w', {more} }}"));
    let path =
        |scene: &Scene| (0..120).map(|frame| place(scene, "w/LeftFoot", f64::from(frame) / 30.0)).collect::<Vec<_>>();
    let plain = path(&scene(&walker));
    // Through a whole stride, and so at every distance from a footfall.
    for time in (30..66).step_by(2).map(|frame| f64::from(frame) / 30.0) {
        let moved =
            path(&adjusted(&format!("moves = [{{ node = 'w/LeftFoot', time = {time}, offset = [0.1, 0, 0] }}]")));
        let most = moved.iter().zip(&plain).map(|(moved, plain)| moved.distance(*plain)).fold(0.0, f32::max);
        assert!((0.095..0.16).contains(&most), "{time}: {most}");
    }
    let lowest = |path: &[Vec3]| path.iter().map(|point| point.y).fold(f32::MAX, f32::min);
    let crouched = path(&adjusted("moves = [{ node = 'w/Hips', time = 2, offset = [0, -0.25, 0] }]"));
    assert!(lowest(&crouched) > lowest(&plain) - 5e-3, "{}", lowest(&crouched));
    adjusted("ease = 10, moves = [{ node = 'w/LeftFoot', time = 1.2, offset = [0.1, 0, 0] }]").at(0.0).unwrap();
    let [up, down] = [0.2, -0.2].map(|rise| format!("{{ node = 'w/LeftHand', time = 1, offset = [0, {rise}, 0] }}"));
    let error = adjusted(&format!("moves = [{up}, {down}]")).at(0.0).unwrap_err();
    assert!(error.to_string().contains("misses its target by 0.400 m"), "{error}");
}
