use anim_math::Vec3;
use anim_scene::edit::{Command, Editor};
use anim_scene::{Cache, Player, Scene};

use crate::support::*;

const WEIGHT: &str = "force.weight.kind = 'gravity'\n";
const FLOOR: &str = "collider.floor = { kind = 'plane', restitution = 0, friction = 0.5 }\n";

fn place(scene: &Scene, name: &str, time: f64) -> Vec3 {
    scene.at(time).unwrap().nodes().find(|node| node.0 == name).unwrap().1.position()
}

fn body(name: &str, shape: &str, position: [f32; 3], keys: &str) -> String {
    format!("node.{name} = {{ shape.kind = '{shape}', position = {position:?}, body = {{ {keys} }} }}\n")
}

#[test]
fn every_shape_comes_to_rest_on_the_floor_and_a_stack_stands() {
    let shapes = [("sphere", 0.5), ("cylinder", 0.5), ("torus", 0.15), ("cone", 0.5), ("plane", 0.0)];
    let mut text: String = (0u8..)
        .zip(shapes)
        .map(|(at, (shape, _))| body(shape, shape, [200.0 * f32::from(at) - 400.0, 1.0, 3.0], ""))
        .collect();
    text.extend(
        (0..4u8).map(|level| body(&format!("c{level}"), "box", [0.0, 0.55 + 1.05 * f32::from(level), 0.0], "")),
    );
    let heap = scene(&format!("{WEIGHT}{FLOOR}{text}"));
    shapes.iter().for_each(|(shape, height)| assert!((place(&heap, shape, 2.0).y - height).abs() < 0.005, "{shape}"));
    assert_close(place(&heap, "c3", 2.0), [0.0, 3.5, 0.0], 0.02);
}

#[test]
fn friction_and_restitution_are_geometric_means() {
    let slope = "force.weight = { kind = 'gravity', acceleration = [5, -8, 0] }\n";
    let sliding = scene(&format!("{slope}{FLOOR}{}", body("a", "box", [0.0, 0.5, 0.0], "friction = 0.18")));
    assert_close(place(&sliding, "a", 2.0), [(5.0 - 0.3 * 8.0) * 2.0, 0.5, 0.0], 0.05);
    let bouncing = scene(&format!(
        "{WEIGHT}collider.f = {{ kind = 'plane', restitution = 1 }}\n{}",
        body("a", "sphere", [0.0, 5.4, 0.0], "restitution = 0.25")
    ));
    assert_close(place(&bouncing, "a", 1.5), [0.0, 0.5 + 4.9 / 4.0, 0.0], 0.06);
}

#[test]
fn a_released_node_keeps_its_velocity_and_what_hangs_from_it_follows() {
    let keys = "curve.\"node.a.position.x\" = { kind = 'linear', keys = [[0, 0], [1, 2]] }\nnode.b = { parent = 'a', position = [0, 1, 0] }\n";
    let thrown = scene(&format!("{WEIGHT}{keys}{}", body("a", "box", [0.0; 3], "release = 1")));
    assert_node_at(&thrown, "a", 0.5, [1.0, 0.0, 0.0]);
    assert_close(place(&thrown, "b", 2.0), [4.0, 1.0 - 4.9, 0.0], 0.02);
    assert!((thrown.at(2.0).unwrap().number(thrown.property("node.a.position.x").unwrap()) - 4.0).abs() < 0.01);
    assert_eq!(thrown.keyed_at(2.0).unwrap().nodes().find(|node| node.0 == "a").unwrap().1.position(), Vec3::X * 2.0);
}

#[test]
fn keyed_bodies_and_colliders_push_unless_they_list_others() {
    let keys = "curve.\"node.hand.position.x\" = { kind = 'linear', keys = [[0, -2], [2, 2]] }\n";
    for (hand, is_pushed) in [
        (body("hand", "box", [0.0; 3], "keyed = true"), true),
        ("node.hand = {}\ncollider.c = { kind = 'box', node = 'hand' }\n".to_owned(), true),
        ("node.hand = {}\ncollider.c = { kind = 'box', node = 'hand', affects = ['b'] }\n".to_owned(), false),
    ] {
        let pushed =
            scene(&format!("{keys}{hand}{}{}", body("a", "box", [0.0; 3], ""), body("b", "box", [0.0, 9.0, 0.0], "")));
        assert_eq!(place(&pushed, "a", 2.0).x > 2.9, is_pushed, "{hand}");
    }
}

#[test]
fn a_hinged_ball_swings_with_the_period_of_a_pendulum_and_stops_at_its_limit() {
    let pendulum = |joint: &str| {
        scene(&format!(
            "{WEIGHT}{}joint.j = {{ node = 'a', position = [-0.1, 2, 0], {joint} }}",
            body("a", "sphere", [0.1, -2.0, 0.0], "")
        ))
    };
    let half_period = std::f64::consts::PI * ((4.0f64 + 0.4 * 0.25) / (9.8 * 2.0)).sqrt();
    for kind in ["kind = 'hinge'", "kind = 'ball'"] {
        assert_close(place(&pendulum(kind), "a", half_period), [-0.1, -2.0, 0.0], 0.005);
        assert_close(place(&pendulum(kind), "a", 0.5 * half_period), [0.0, -2.0025, 0.0], 0.005);
    }
    assert_close(place(&pendulum("kind = 'hinge', limits = [-1, 0]"), "a", 3.0), [0.065, -2.0, 0.0], 0.005);
}

#[test]
fn particles_land_on_a_body_and_a_goal_rides_on_it() {
    let arm = "node.arm.dof.position = true\ngoal.g = { node = 'arm', parent = 'a', position = [2, 0, 0] }\n";
    let dust = "particles.p = {}\nemitter.e = { particles = 'p', position = [0, 3, 0], bursts = [[0.5, 1]] }\n";
    let shot = scene(&format!("{WEIGHT}{FLOOR}{arm}{dust}{}", body("a", "box", [0.0, 2.0, 0.0], "restitution = 0")));
    assert_close(particles(&shot, 2.0)[0].position, [0.0, 1.02, 0.0], 0.01);
    assert_close(place(&shot, "arm", 2.0), [2.0, 0.5, 0.0], 0.01);
}

fn tumble() -> String {
    let lower = body("a", "box", [0.0, 1.0, 0.0], "spin = [200, 0, 500], velocity = [1, 4, 0]");
    let upper = body("b", "capsule", [0.4, 3.0, 0.0], "");
    format!("{WEIGHT}{FLOOR}{lower}{upper}")
}

#[test]
fn a_bake_that_has_lost_any_leg_gives_the_same_bits_and_an_edit_outdates_it() {
    let folder = Folder::new();
    let cache = Cache::writable(folder.path("cache"), 1 << 30);
    let fresh = place(&folder.scene(&tumble()), "a", 3.9);
    assert!(Player::with_cache(folder.scene(&tumble()), &cache).unwrap().bake(|_| ()).unwrap().size > 0);
    let legs =
        || std::fs::read_dir(folder.path("cache/bodies")).unwrap().map(|file| file.unwrap().path()).collect::<Vec<_>>();
    let before = legs();
    for leg in legs() {
        std::fs::write(leg, "damaged").unwrap();
        assert_eq!(place(&folder.scene(&tumble()).with_cache(&cache), "a", 3.9), fresh);
    }
    let edited = folder.compile(&tumble(), &["collider.floor.friction=0"]).unwrap();
    assert_eq!(place(&edited.clone().with_cache(&cache), "a", 3.9), place(&edited, "a", 3.9));
    assert!(place(&edited, "a", 3.9) != fresh && legs().len() == before.len());
    assert!(legs().iter().all(|leg| !before.contains(leg)));
}

#[test]
fn motion_becomes_keys_that_follow_it_and_a_slider_simulates_again() {
    let mut editor = Editor::from_text("shot.toml", &format!("{HEADER}{}", tumble())).unwrap();
    let mut simulated = editor.scene().clone();
    editor.apply(&Command::KeyBodies).unwrap();
    assert!(!editor.scene().is_simulated());
    for time in [0.5, 1.0, 3.0] {
        let [was, is] = [&simulated, editor.scene()].map(|scene| scene.at(time).unwrap().nodes().next().unwrap().1);
        assert!(was.position().distance(is.position()) < 2e-3 && was.rotation.angle_to(is.rotation) < 0.01);
    }
    simulated.set(simulated.property("force.weight.acceleration.y").unwrap(), 0.0);
    assert!(place(&simulated, "b", 3.0).y >= 3.0);
}

#[test]
fn mistakes_are_named() {
    for (text, words) in [
        ("node.a.body.mass = 1".to_owned(), "needs a `shape`"),
        ("node.a = {}\njoint.j = { kind = 'ball', node = 'a' }".to_owned(), "needs a `body`"),
        (
            body("a", "box", [0.0; 3], "") + "node.b = { parent = 'a', shape.kind = 'box', body.keyed = true }",
            "`a` → `b` → `a`",
        ),
        (
            body("a", "box", [0.0; 3], "") + "joint.j = { kind = 'hinge', node = 'a', axis = [0, 0, 0] }",
            "cannot be zero",
        ),
    ] {
        let error = Folder::new().compile(&text, &[]).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn small_and_heavy_stacks_stand() {
    let die = |level: u8| {
        let height = 0.008 + 0.016 * f32::from(level);
        format!(
            "node.d{level} = {{ position = [0, {height}, 0], shape = {{ kind = 'box', size = [0.016, 0.016, 0.016] }}, body = {{}} }}\n"
        )
    };
    let dice = scene(&format!("{WEIGHT}{FLOOR}{}", (0..5).map(die).collect::<String>()));
    assert_close(place(&dice, "d4", 4.0), [0.0, 0.072, 0.0], 5e-4);
    let [light, heavy] = [body("a", "box", [0.0, 0.5, 0.0], ""), body("b", "box", [0.0, 1.5, 0.0], "mass = 1000")];
    assert_close(place(&scene(&format!("{WEIGHT}{FLOOR}{light}{heavy}")), "b", 2.0), [0.0, 1.5, 0.0], 0.015);
}

#[test]
fn a_bullet_keeps_its_speed_and_rebounds_by_its_restitution() {
    let wall = "collider.w = { kind = 'box', min = [100, -1, -1], max = [100.02, 1, 1], restitution = 0.5 }\n";
    let bullet =
        "node.a = { shape = { kind = 'sphere', radius = 0.02 }, body = { velocity = [500, 0, 0], restitution = 0.5 } }";
    let shot = scene(&format!("{wall}{bullet}"));
    assert_close(place(&shot, "a", 0.1), [50.0, 0.0, 0.0], 0.01);
    assert_close(place(&shot, "a", 0.5) - place(&shot, "a", 0.4), [-25.0, 0.0, 0.0], 0.1);
}

#[test]
fn a_node_that_is_released_at_the_start_has_the_velocity_of_its_keys() {
    let keys = "curve.'node.a.position.x' = { kind = 'linear', keys = [[0, 0], [1, 2]] }\n";
    assert_close(
        place(&scene(&format!("{keys}{}", body("a", "box", [0.0; 3], "release = 0"))), "a", 2.0),
        [4.0, 0.0, 0.0],
        1e-3,
    );
}
