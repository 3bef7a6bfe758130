use anim_math::Vec3;
use anim_raster::Size;
use anim_scene::{Cache, Player};

use crate::support::*;

const WEIGHT: &str = "force.weight.kind = 'gravity'\n";

#[test]
fn a_strand_and_pins_are_laid_out_in_their_nodes_frames_and_follow_them() {
    let nodes = "node.a = { position = [1, 2, 0], rotation = [0, 90, 0] }\nnode.b = {}\n\
                 curve.\"node.a.position.y\" = { kind = 'linear', keys = [[0, 2], [1, 2.2]] }\n";
    let strand = scene(&format!(
        "{WEIGHT}{nodes}strand.p = {{ node = 'a', position = [0, 0, 0.5], direction = [1, 0, 0], segments = 2 }}"
    ));
    assert_close(particles(&strand, 0.0)[2].position, [1.5, 2.0, -1.0], 1e-5);
    assert_close(particles(&strand, 0.5)[0].position, [1.5, 2.1, 0.0], 1e-5);

    let pins = "pins = [{ at = [0, 0], to = [1, 0] }, { at = 8, node = 'b' }]";
    let cloth =
        particles(&scene(&format!("{WEIGHT}{nodes}cloth.p = {{ node = 'a', resolution = [3, 3], {pins} }}")), 0.5);
    [(0, [1.0, 2.1, 0.0]), (1, [1.0, 2.1, -0.5]), (8, [2.0, 2.0, -1.0])]
        .into_iter()
        .for_each(|(id, want)| assert_close(cloth[id].position, want, 1e-5));
}

#[test]
fn a_spring_hangs_a_particle_from_a_node() {
    let spring = "force.s = { kind = 'spring', particles = 'p', pairs = [0], node = 'hook', length = 0.5, stiffness = 49, damping = 10 }";
    let hung = scene(&format!(
        "{WEIGHT}node.hook.position = [0, 1, 0]\nparticles.p = {{}}\nemitter.e = {{ particles = 'p', bursts = [[0, 1]] }}\n{spring}"
    ));
    assert_close(particles(&hung, 4.0)[0].position, [0.0, 0.3, 0.0], 1e-3);
}

#[test]
fn all_matter_is_drawn_and_a_bake_of_it_resumes_with_the_same_bits() {
    let body = format!(
        "{WEIGHT}collider.floor.kind = 'plane'\nstrand.a = {{ position = [0, 1, 0], direction = [1, 0, 0] }}\n\
         cloth.b = {{ corner = [0, 1, 0], resolution = [6, 6], pins = [0] }}\n\
         soft.c = {{ shape = {{ kind = 'box' }}, position = [0, 1, 0], rotation = [10, 20, 30], spacing = 0.6 }}\n\
         liquid.d = {{ min = [0, 0, 0], max = [0.4, 0.4, 0.4], spacing = 0.1 }}\n\
         gas.e.resolution = 9\nheater.h = {{}}\nemitter.e = {{ particles = 'e', rate = 20 }}"
    );
    let folder = Folder::new();
    let shot = folder.compile(&body, &["duration=1"]).unwrap();
    let cache = folder.path("cache");
    Player::with_cache(shot.clone(), &Cache::writable(&cache, 1 << 30)).unwrap().bake(|_| ()).unwrap();
    let mut resumed = Player::with_cache(shot.clone(), &Cache::read_only(&cache)).unwrap();
    assert_eq!(resumed.all_particles(0.7125).unwrap(), Player::new(shot.clone()).all_particles(0.7125).unwrap());
    let list = resumed.draw_list(0.5, Size::clamped(9, 9)).unwrap();
    assert!(
        list.meshes.len() == 4
            && list.meshes.iter().all(|instance| !instance.mesh.triangles().is_empty())
            && list.swarms.len() == 1
    );
    assert_eq!(shot.subject(list.meshes[1].object.unwrap()).unwrap().table(&shot), "cloth.b");

    let changed = folder.compile(&body, &["duration=1", "cloth.b.pins=[1]"]).unwrap();
    let pinned =
        Player::with_cache(changed, &Cache::read_only(&cache)).unwrap().all_particles(0.5).unwrap()[1].particles[1];
    assert_eq!(pinned.position, Vec3::new(0.2, 1.0, 0.0));
}

#[test]
fn matter_that_cannot_be_made_is_refused_with_its_line() {
    for (body, words) in [
        ("soft.a.shape.kind = 'plane'", "not closed"),
        ("cloth.a = { resolution = [4, 4], pins = [[0, 4]] }", "off the grid"),
        ("cloth.a = { resolution = [4, 4], pins = [16] }", "no point 16"),
        ("cloth.a.pins = [{ min = [5, 5, 5], max = [6, 6, 6] }]", "within"),
        ("cloth.a.pins = [{ at = 0, nod = 'x' }]", "`node`"),
        ("cloth.a.resolution = [100000, 100000]", "limit"),
        ("cloth.a = { shape.kind = 'sphere', spacing = 1e-5 }", "limit"),
        ("cloth.a = { u = [1, 0, 0], v = [2, 0, 0] }", "area"),
        ("liquid.a = { min = [0, 0, 0], max = [1, 1, 1], spacing = 0.001 }", "limit of 5000000"),
        ("liquid.a.min = [0, 0, 0]", "both"),
        ("gas.a.resolution = 2000", "limit"),
        ("strand.a.direction = [0, 0, 0]", "direction"),
        ("cloth.a = {}\nparticles.a = {}", "already the name"),
        ("emitter.e.particles = 'a'\ncloth.a = {}", "cannot be emitted"),
        ("force.s = { kind = 'spring', particles = 'a', pairs = [[0, 9]] }\nstrand.a = {}", "no particle 9"),
        (
            "curve.\"soft.a.shape.radius\" = { kind = 'linear', keys = [[0, 1]] }\nsoft.a.shape.kind = 'sphere'",
            "soft.a.shape.radius",
        ),
    ] {
        let error = Folder::new().compile(body, &[]).unwrap_err();
        assert!(error.to_string().contains(words) && error.place().unwrap().1 == 3, "{body}: {error}");
    }
}

#[test]
fn a_spring_of_any_stiffness_adds_no_energy_to_matter() {
    let kinds = [
        ("strand.p = {}", 8),
        ("strand.p = { stiffness = 1e5 }", 8),
        ("cloth.p = { resolution = [6, 6] }", 0),
        ("soft.p = { shape = { kind = 'box', size = [0.2, 0.2, 0.2] } }", 0),
    ];
    for ((matter, id), stiffness) in kinds.into_iter().flat_map(|own| [1e3, 1e6].map(|stiffness| (own, stiffness))) {
        let spring = format!(
            "force.s = {{ kind = 'spring', particles = 'p', pairs = [{id}], position = [0.1, -0.1, 0], stiffness = {stiffness} }}"
        );
        let fastest = particles(&scene(&format!("{WEIGHT}{matter}\n{spring}")), 4.0)
            .iter()
            .map(|own| own.velocity.length())
            .fold(0.0, f32::max);
        assert!(fastest < 10.0, "{matter} at {stiffness}: {fastest}");
    }
}

#[test]
fn card_sags_as_a_beam_does() {
    let card = "cloth.p = { u = [0.1, 0, 0], v = [0, 0, 0.2], resolution = [11, 21], bend = 0.01, damping = 10, pins = [{ at = [0, 0], to = [10, 1] }] }";
    let sag = -particles(&scene(&format!("{WEIGHT}{card}")), 2.0)[225].position.y;
    let length = 0.195f32;
    assert!((sag / (0.2 * 9.8 * length * length * length * length / (8.0 * 0.01)) - 1.0).abs() < 0.12, "{sag}");
}

#[test]
fn a_block_of_liquid_leaves_room_for_a_solid_in_it() {
    let tank = "collider.t = { kind = 'box', min = [0, 0, 0], max = [0.2, 2, 0.2], inside = true }\n\
                collider.s = { kind = 'sphere', center = [0.1, 0.1, 0.1], radius = 0.07 }\n";
    let drops =
        particles(&scene(&format!("{WEIGHT}{tank}liquid.p = {{ min = [0, 0, 0], max = [0.2, 0.2, 0.2] }}")), 0.3);
    assert!((800..=840).contains(&drops.len()) && drops.iter().all(|drop| drop.position.y < 0.23), "{}", drops.len());
}
