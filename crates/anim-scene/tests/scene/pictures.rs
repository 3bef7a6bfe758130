use anim_math::Vec3;
use anim_raster::{Camera, Color, Image, LightKind, Look, Quality, Renderer, Size};
use anim_scene::{Film, Player, Scene, Subject};

use crate::support::*;

const SIZE: [u32; 2] = [160, 100];

/// A metre at the origin is 20 pixels.
const STAGE: &str = "camera = { position = [0, 0, 10], look_at = [0, 0, 0], fov = 28.072487 }
render.background = '#000'
node.card = { shape = { kind = 'box', size = [1, 1, 0] }, color = '#f00', unlit = true }
";

fn size() -> Size {
    Size::clamped(SIZE[0], SIZE[1])
}

fn picture(scene: Scene, time: f64) -> Image {
    Film::from(Player::new(scene)).picture(&mut Renderer::new(), time, size(), Quality::Final).unwrap()
}

fn camera(scene: &Scene, time: f64) -> Camera {
    Player::new(scene.clone()).draw_list(time, size()).unwrap().camera
}

#[test]
fn cuts_switch_between_cameras_that_ride_follow_and_roll() {
    let scene = scene(
        "cuts = [[2, 'chase'], [1, 'ride'], [3, 'camera']]
        camera = { position = [0, 1, 6], roll = 90 }
        node.car = { position = [5, 0, 0], rotation = [0, 0, 90] }
        cameras.ride = { node = 'car', position = [1, 0, 0] }
        cameras.chase = { position = [5, 0, 4], target = 'car' }",
    );
    for (time, position, target, up) in [
        (0.99, [0.0, 1.0, 6.0], [0.0, 1.0, 0.0], Vec3::X),
        (1.0 - 1e-9, [5.0, 1.0, 0.0], [5.0, 1.0, -6.0], Vec3::NEG_X),
        (2.0, [5.0, 0.0, 4.0], [5.0, 0.0, 0.0], Vec3::Y),
        (4.0, [0.0, 1.0, 6.0], [0.0, 1.0, 0.0], Vec3::X),
    ] {
        let camera = camera(&scene, time);
        assert_close(camera.position, position, 1e-5);
        assert_close(camera.target(), target, 1e-4);
        assert_close(camera.rotation * Vec3::Y, up, 1e-5);
    }
}

#[test]
fn a_shutter_spreads_what_moves_over_its_travel_but_not_across_a_cut() {
    let moving = "fps = 1\nrender.shutter = 180\nrender.shutter_samples = 40\ncurve.'node.card.position.x' = { kind = 'expression', value = '4 * (t - 2.25)' }\n";
    let blurred = picture(scene(&format!("{STAGE}{moving}")), 2.0);
    for (x, want) in [(45, 0.0), (60, 0.26), (80, 0.5), (99, 0.26), (115, 0.0)] {
        assert!((Color::from_srgb8([blurred.pixel(x, 50)[0], 0, 0]).0.x - want).abs() < 0.02, "at {x}");
    }
    let cut = "cameras.away.look_at = [0, 2, 9]\ncuts = [[0, 'away'], [2, 'camera']]";
    assert_eq!(picture(scene(&format!("{STAGE}{moving}{cut}")), 2.0), blurred);
}

#[test]
fn a_spot_follows_its_target_and_lines_follow_their_nodes() {
    let scene = scene(
        "node.hip = {}
        node.foot = { parent = 'hip', position = [0, -1, 0] }
        curve.'node.hip.position.x' = { kind = 'linear', keys = [[0, 0], [4, 4]] }
        light.spot = { kind = 'spot', position = [0, 3, 0], target = 'foot' }
        line.bones.kind = 'bones'
        line.trail = { kind = 'path', node = 'foot', before = 0.5, after = 9 }",
    );
    let list = Player::new(scene).draw_list(3.0, size()).unwrap();
    let LightKind::Spot { cone, .. } = list.lights[0].kind else { panic!("{:?}", list.lights) };
    assert_close(cone.direction.normalize(), [0.6, -0.8, 0.0], 1e-6);
    assert_eq!(list.lines[0].ends, [Vec3::new(3.0, 0.0, 0.0), Vec3::new(3.0, -1.0, 0.0)]);
    assert_eq!(
        [list.lines[1].ends[0], list.lines.last().unwrap().ends[1]],
        [2.5, 4.0].map(|x| Vec3::new(x, -1.0, 0.0))
    );
}

#[test]
fn picking_names_nodes_and_particle_systems() {
    let spray = "particles.p.radius = 0.4\nemitter.e = { particles = 'p', position = [2, 0, 0], rate = 5 }";
    let scene = scene(&format!("{STAGE}{spray}"));
    let list = Player::new(scene.clone()).draw_list(1.0, size()).unwrap();
    let (_, objects) = Renderer::new().render_with_objects(&list, size(), Quality::Draft);
    let found = [80, 120, 5].map(|x| objects.at(x, 50).and_then(|id| scene.subject(id)));
    assert_eq!(found, [Some(Subject::Node("card")), Some(Subject::Particles(scene.system(None).unwrap())), None]);
}

#[test]
fn a_streak_is_no_longer_than_its_flight_and_points_scale_with_the_picture() {
    let spray = |look: &str| {
        let text = format!(
            "render.size = [80, 50]\nparticles.p = {{ look = '{look}', streak = 2 }}\nemitter.e = {{ particles = 'p', bursts = [[0, 1]], velocity = [4, 0, 0] }}"
        );
        Player::new(scene(&text)).draw_list(0.5, size()).unwrap().swarms.remove(0)
    };
    assert_close(spray("streak").particles[0].velocity * 2.0, [2.0, 0.0, 0.0], 1e-5);
    assert!(matches!(spray("point").look, Look::Point { pixels: 4.0 }));
}

#[test]
fn a_bare_model_stays_inside_the_picture_from_every_side_at_any_shape() {
    let corners = "v 0 0 0\nv 9 0 0\nv 0 0 7\nv 9 0 7\nv 0 5 0\nv 9 5 7\nf 1 2 5\nf 3 4 6\nf 2 3 6";
    let folder = Folder::new();
    let mut player = Player::new(Scene::open(folder.write("wedge.obj", corners)).unwrap());
    for (step, size) in (0..24).zip([Size::clamped(160, 90), Size::clamped(40, 90)].into_iter().cycle()) {
        let list = player.draw_list(f64::from(step) / 6.0, size).unwrap();
        for &point in list.meshes[0].mesh.positions() {
            let seen = list.camera.rotation.inverse() * (point - list.camera.position);
            let half = -seen.z * list.camera.half_height();
            assert!(seen.y.abs() < half && seen.x.abs() < half * size.width() as f32 / size.height() as f32);
        }
    }
}

#[test]
fn mistakes_in_pictures_are_named_on_their_line() {
    let folder = Folder::new();
    folder.write("torn.png", &std::fs::read(repository().join("examples/boards.png")).unwrap()[..200]);
    folder.write("torn.jpg", b"\xff\xd8\xff\xe1\x00\x04\xff\xd9\xff\xda\x00\x02scan");
    for (body, words) in [
        ("node.a = { shape.kind = 'box', texture = 'torn.png' }", "torn.png`: it is damaged"),
        ("particles.p = { look = 'sprite', texture = 'gone.png' }", "gone.png"),
        ("particles.p.look = 'mesh'", "needs `shape`"),
        ("particles.p.shape.kind = 'box'", "needs `look = \"mesh\"`"),
        ("cuts = [[1, 'camra']]", "did you mean `camera`"),
        ("cuts = [[1, 'camera'], [1, 'camera']]", "two cuts"),
        ("line.b = { kind = 'bones', figure = 'nobody' }", "no figure named"),
        ("sound.file = 'gone.wav'", "gone.wav"),
        ("sound.file = 'torn.png'", "holds no sound"),
        ("node.a = { shape.kind = 'box', texture = 'torn.jpg' }", "torn.jpg`: it is damaged: it is cut short"),
        ("include = 'torn.png'", "only scene files"),
    ] {
        let error = folder.compile(body, &[]).unwrap_err();
        assert!(error.to_string().contains(words) && error.place().unwrap().1 == 3, "{error}");
    }
}

#[test]
fn a_halo_rides_on_its_node_and_adds_light_in_proportion() {
    let scene = scene(&format!(
        "{STAGE}node.lamp = {{ position = [2, 0, 0], scale = [2, 2, 2], halo = {{ position = [0, 0.5, 0], color = '#00f' }} }}
        curve.'node.lamp.halo.intensity' = {{ kind = 'expression', value = 't / 8' }}"
    ));
    let blue = |time: f64, x: u32, y: u32| Color::from_srgb8([picture(scene.clone(), time).pixel(x, y)[2], 0, 0]).0.x;
    // Its centre is at (120, 30), and its radius 20 pixels.
    assert!(blue(2.0, 120, 30) > 0.15 && (blue(4.0, 120, 30) / blue(2.0, 120, 30) - 2.0).abs() < 0.05);
    assert_eq!(blue(4.0, 115, 30), blue(4.0, 124, 29));
    assert_eq!([blue(0.0, 120, 30), blue(4.0, 141, 30), blue(4.0, 120, 51)], [0.0; 3]);
}
