use anim_math::Vec3;
use anim_raster::Size;
use anim_scene::Player;
use anim_scene::export::write_ply_frames;

use crate::support::*;

const ONE: &str = "[emitter.e]\nparticles = 'p'\nbursts = [[0, 1]]\n";

#[test]
fn a_plume_keeps_up_with_its_node_and_is_evenly_spaced() {
    let scene = scene(
        r#"node.funnel.rotation = [0, 0, 90]
        curve."node.funnel.position.x" = { kind = "velocity", velocity = 3 }
        particles.p.lifetime = 0.5
        emitter.e = { particles = "p", node = "funnel", rate = 1000, velocity = [2, 0, 0] }"#,
    );
    let plume = particles(&scene, 1.0005);
    assert_eq!(plume.len(), 500);
    for puff in plume {
        assert_close(puff.position, [3.0015, 2.0 * (1.0005 - puff.id.0 as f32 / 1000.0), 0.0], 1e-3);
    }
}

#[test]
fn a_jump_leaves_no_trail_and_strikes_nothing_but_fast_motion_does() {
    for jump in [1.0, 1.001, 1.003] {
        let body = |kind: &str| {
            format!(
                "node.n = {{}}\ncurve.'node.n.position.x' = {{ kind = '{kind}', keys = [[0.99, 0], [{jump}, 10]] }}\nparticles.p = {{}}\n\
                 emitter.e = {{ particles = 'p', node = 'n', position = [5, 0, 0], rate = 2000 }}\ncollider.c = {{ kind = 'sphere', node = 'n' }}"
            )
        };
        let is_at_an_end = |x: f32| x == 5.0 || x == 15.0;
        assert!(
            particles(&scene(&body("step")), 1.1)
                .iter()
                .all(|p| is_at_an_end(p.position.x) && p.velocity == Vec3::ZERO)
        );
        assert!(particles(&scene(&body("linear")), 1.1).iter().filter(|p| p.velocity.x > 500.0).count() > 1000);
    }
}

#[test]
fn preroll_a_keyed_rate_and_bursts_give_their_counts() {
    let scene = scene(
        r#"preroll = 1
        particles.p = {}
        emitter.e = { particles = "p", bursts = [[2, 7], [-1, 3]] }
        curve."emitter.e.rate" = { kind = "linear", keys = [[0, 100], [1, 0]] }"#,
    );
    assert_eq!([0.0, 1.99, 2.0].map(|time| particles(&scene, time).len()), [103, 153, 160]);
}

#[test]
fn each_force_is_reached_from_the_file_and_rides_on_its_node() {
    let table = [
        ("kind = 'gravity'", [0.0, -9.8, 0.0]),
        ("kind = 'gravity'\naffects = []", [0.0; 3]),
        ("kind = 'wind'\nvelocity = [2, 0, 0]\nlinear = 0.1\nquadratic = 0.05", [0.4, 0.0, 0.0]),
        ("kind = 'attractor'\nnode = 'n'\nstrength = 3\nsoftening = 0", [3.0, 0.0, 0.0]),
        ("kind = 'vortex'\nnode = 'n'\naxis = [1, 0, 0]\nstrength = 2", [0.0, 0.0, 2.0]),
        ("kind = 'jet'\nnode = 'n'", [-10.0, 0.0, 0.0]),
        ("kind = 'flock'\nnode = 'n'\nseeking = 4", [4.0, 0.0, 0.0]),
    ];
    for (force, want) in table {
        let body = format!(
            "steps_per_second = 1\nnode.n = {{ position = [1, 0, 0], rotation = [0, 0, 90] }}\nparticles.p.initial = 'one.csv'\n[force.f]\n{force}"
        );
        let folder = Folder::new();
        folder.write("one.csv", "x,y,z\n0,0,0");
        assert_close(particles(&folder.scene(&body), 1.0)[0].velocity, want, 1e-4);
    }
}

#[test]
fn each_collider_is_reached_from_the_file() {
    let folder = Folder::new();
    folder.write("lid.obj", "v -1 1 -1\nv 1 1 -1\nv 0 1 2\nf 1 2 3\n");
    folder.write("bone.bvh", "HIERARCHY\nROOT r\n{\nOFFSET -1 1 0\nCHANNELS 0\nEnd Site\n{\nOFFSET 2 0 0\n}\n}\nMOTION\nFrames: 0\nFrame Time: 1\n");
    let table = [
        ("kind = 'plane'\npoint = [0, 1, 0]", 1.0),
        ("kind = 'sphere'\nnode = 'n'\nradius = 0.5", 1.0),
        ("kind = 'capsule'", 0.75),
        ("kind = 'box'", 0.5),
        ("kind = 'box'\ninside = true\nmax = [1, 9, 1]", -0.5),
        ("kind = 'mesh'\nfile = 'lid.obj'", 1.0),
        ("kind = 'mesh'\nnode = 'n'", 1.5),
        ("kind = 'figure'\nfigure = 'f'", 1.062),
    ];
    for (collider, top) in table {
        let body = format!(
            "node.n = {{ scale = [2, 2, 2], shape = {{ kind = 'box', size = [1, 1.5, 1] }} }}\nfigure.f.file = 'bone.bvh'\nparticles.p.radius = 0.1\n\
             force.f.kind = 'gravity'\n{ONE}position = [0, 3, 0]\n[collider.c]\n{collider}"
        );
        assert_close(particles(&folder.scene(&body), 4.0)[0].position, [0.0, top + 0.1, 0.0], 1e-3);
    }
}

#[test]
fn looks_change_over_life_and_reach_the_ply_file() {
    let folder = Folder::new();
    let looks = "lifetime = 2\nradius = 0.5\ncolor_over_life = ['#000', '#f00', '#fff']\nsize_over_life = [1, 3]\nopacity_over_life = [1, 0]";
    let mut player = Player::new(folder.scene(&format!("[particles.p]\n{looks}\n{ONE}velocity = [0, 2, 0]")));
    let sphere = player.draw_list(1.0, Size::clamped(9, 9)).unwrap().swarms[0].particles[0];
    assert_eq!((sphere.radius, sphere.opacity, sphere.color.to_srgb8()), (1.0, 0.5, [255, 0, 0]));

    let system = player.scene().system(None).unwrap();
    write_ply_frames(&mut player, system, 30..31, &folder.path("ply"), |_| ()).unwrap();
    let file = std::fs::read(folder.path("ply/frame_0030.ply")).unwrap();
    let (header, vertex) = file.split_at(file.len() - 56);
    assert!(
        str::from_utf8(header)
            .is_ok_and(|header| header.contains("element vertex 1\n") && header.ends_with("end_header\n"))
    );
    let numbers: Vec<f32> =
        vertex.as_chunks().0.iter().take(8).map(|bytes| (f32::from_le_bytes(*bytes) * 1e3).round() / 1e3).collect();
    assert_eq!(
        (&numbers[..], &vertex[32..40]),
        (&[0.0, 2.0, 0.0, 0.0, 2.0, 0.0, 1.0, 1.0][..], &[255, 0, 0, 128, 0, 0, 0, 0][..])
    );
    assert_eq!(&vertex[40..], [1f32, 0.0, 0.0, 0.0].map(f32::to_le_bytes).as_flattened(), "the mass and the spin");
}

#[test]
fn a_burst_at_the_start_shows_in_the_first_frame() {
    assert_eq!([0.0, 1.0].map(|time| particles(&scene(&format!("[particles.p]\n{ONE}")), time).len()), [1, 1]);
}

#[test]
fn a_jump_in_a_colliders_size_moves_a_particle_without_firing_it() {
    let body = format!(
        "[particles.p]\n{ONE}position = [0.5, 0, 0]\n[collider.c]\nkind = 'sphere'\n[curve.'collider.c.radius']\nkind = 'step'\nkeys = [[0, 0.1], [1, 1]]"
    );
    assert_close(particles(&scene(&body), 2.0)[0].position, [1.02, 0.0, 0.0], 1e-4);
}
