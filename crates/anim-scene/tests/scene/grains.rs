//! The keys for grains: fills, density, rolling and cylinders.

use std::f32::consts::PI;

use anim_math::{Rotation, Vec3};
use anim_raster::{Look, Size};
use anim_scene::Player;

use crate::support::*;

const ROLLING: &str = "particles.p = { collide = true, rolling_friction = 0, radius = 0.1, initial = 'start.csv' }
force.weight.kind = 'gravity'
collider.floor.kind = 'plane'
";

#[test]
fn a_fill_follows_the_initial_rows_in_its_nodes_frame_and_density_gives_each_its_mass() {
    let folder = Folder::new();
    folder.write("start.csv", "x,y,z,radius,mass\n9,9,9,0.1,\n8,8,8,0.1,7");
    let scene = folder.scene(
        "node.n = { position = [0, 2, 0], rotation = [0, 0, 90] }
        emitter.e = { particles = 'p', bursts = [[0, 1]], radius = [0.2, 0.3] }
        [particles.p]
        initial = 'start.csv'
        density = 3000
        fill = { node = 'n', shape = { kind = 'cylinder', radius = 0.2 }, radius = [0.02, 0.03], count = 200 }",
    );
    let all = particles(&scene, 0.0);
    assert_eq!((all.len(), all[1].mass), (203, 7.0));
    for own in all.iter().filter(|own| own.id.0 != 1) {
        assert!((own.mass / (4000.0 * PI * own.radius * own.radius * own.radius) - 1.0).abs() < 1e-5);
    }
    for grain in &all[2..202] {
        let offset = grain.position - Vec3::Y * 2.0;
        assert!(
            offset.x.abs() + grain.radius < 0.5 && offset.with_x(0.0).length() + grain.radius < 0.2 && offset.y < 0.0
        );
    }
}

#[test]
fn keys_for_grains_that_cannot_be_meant_are_refused() {
    let table = [
        ("mass = 1\ndensity = 1000", "not both"),
        ("rolling_friction = 0.1", "`collide = true`"),
        ("fill.shape.kind = 'plane'", "no grain fits"),
        ("radius = 0\nfill.shape.kind = 'box'", "no radius"),
        ("radius = 1e-5\nfill.shape.kind = 'box'", "limit of 200000000"),
        ("fill = { shape.kind = 'box', count = 1000000 }", "room for only"),
    ];
    for (keys, words) in table {
        let outcome = Folder::new()
            .compile(&format!("[particles.p]\n{keys}"), &[])
            .and_then(|scene| Player::new(scene.clone()).particles(scene.system(None).unwrap(), 0.0));
        let error = outcome.expect_err(keys).to_string();
        assert!(error.contains(words) && error.contains("scene.toml"), "{error}");
    }
}

#[test]
fn a_mesh_or_a_textured_sphere_is_drawn_turned_by_as_far_as_it_has_rolled() {
    let folder = Folder::new();
    folder.write("start.csv", "x,y,z,vx,wz\n0,0.1,0,1,-10");
    std::fs::copy(repository().join("examples/star.png"), folder.path("star.png")).unwrap();
    for look in [["look=mesh", "shape.kind=box"], ["look=sphere", "texture=star.png"]] {
        let settings = look.map(|setting| format!("particles.p.{setting}"));
        let scene = folder.compile(ROLLING, &settings.each_ref().map(String::as_str)).unwrap();
        let list = Player::new(scene).draw_list(0.5013, Size::clamped(64, 64)).unwrap();
        let swarm = &list.swarms[0];
        let want = Rotation::from_axis_angle(Vec3::NEG_Z, 5.013);
        assert!(matches!(swarm.look, Look::Mesh(_)));
        assert!(swarm.particles[0].orientation.unwrap().angle_to(want) < 2e-3);
    }
}

#[test]
fn a_cylinder_stops_particles_and_bodies_from_outside_and_from_inside() {
    for (inside, height) in [(false, 1.0), (true, -0.8)] {
        let scene = scene(&format!(
            "collider.c = {{ kind = 'cylinder', from = [0, 0, -1], to = [0, 0, 1], radius = 0.9, inside = {inside} }}
            node.ball = {{ position = [0, {start}, 0.5], shape = {{ kind = 'sphere', radius = 0.1 }}, body = {{}} }}
            particles.p.radius = 0.1
            emitter.e = {{ particles = 'p', bursts = [[0, 1]], position = [0, {start}, 0] }}
            force.weight.kind = 'gravity'",
            start = height + 0.1,
        ));
        assert_close(particles(&scene, 0.5)[0].position, [0.0, height, 0.0], 1e-3);
        let ball = scene.at(0.5).unwrap().nodes().find(|node| node.0 == "ball").unwrap().1.position();
        assert_close(ball, [0.0, height, 0.5], 0.01);
    }
}

#[test]
fn a_fill_is_counted_and_a_narrow_or_vast_one_is_packed() {
    let count = |fill: &str| {
        scene(&format!("[particles.p]\nradius = 0.01\nfill = {{ {fill} }}")).summary().unwrap().systems[0].initial
    };
    for radius in [0.012, 0.018, 0.02, 0.021] {
        assert!(count(&format!("shape = {{ kind = 'cylinder', radius = {radius} }}")) >= 33, "{radius}");
    }
    assert_eq!(count("shape = { kind = 'box', size = [20, 20, 20] }, count = 100"), 100);
}

#[test]
fn a_trigger_that_multiplies_is_refused_if_it_must_flood_and_else_warned_of() {
    let compile = |particles: &str, trigger: &str| {
        let text = format!(
            "particles.p = {{ {particles} }}\nemitter.seed = {{ particles = 'p', bursts = [[0, 1]] }}
            emitter.more = {{ particles = 'p', trigger = {{ particles = 'p', {trigger} }} }}"
        );
        Folder::new().compile(&text, &[])
    };
    assert!(compile("lifetime = 0.02", "on = 'death', count = 2").unwrap_err().to_string().contains("`more`"));
    for (particles, trigger, warnings) in [
        ("lifetime = 1", "on = 'death', count = 2", 0),
        ("lifetime = 0.02", "on = 'death', count = 1", 0),
        ("die_on_hit = true", "on = 'hit', count = 1", 0),
        ("die_on_hit = false", "on = 'hit', count = 1", 1),
    ] {
        assert_eq!(compile(particles, trigger).unwrap().warnings().len(), warnings, "{particles}, {trigger}");
    }
}

#[test]
fn a_fill_is_turned_by_its_rotation() {
    let fill = "fill = { shape = { kind = 'box', size = [2, 0.3, 0.3] }, rotation = [0, 0, 90] }";
    let grains = particles(&scene(&format!("[particles.p]\nradius = 0.05\n{fill}")), 0.0);
    let reach = grains.iter().map(|grain| grain.position.abs()).fold(Vec3::ZERO, Vec3::max);
    assert!(reach.x < 0.15 && reach.y > 0.8, "{reach}");
}
