use std::sync::Arc;

use anim_math::{Affine3, Random, Rotation, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_raster::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// Unlit triangles in the plane through the origin, by their corners in pixels.
fn sheet(triangles: &[[Vec2; 3]]) -> Instance {
    let points = triangles.as_flattened().iter().map(|pixel| Vec3::new(pixel.x - 75.0, 50.0 - pixel.y, 0.0) / 20.0);
    let faces = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let mut sheet = slab(Vec3::ZERO, Vec3::ONE, Rotation::IDENTITY, RED);
    sheet.mesh = Arc::new(Mesh::from_polygons(points.collect(), faces).unwrap());
    sheet
}

fn covered(triangles: &[[Vec2; 3]]) -> Vec<bool> {
    let mut list = stage();
    list.meshes.push(sheet(triangles));
    Renderer::new()
        .render(&list, Size::clamped(150, 100), Quality::Draft)
        .pixels()
        .iter()
        .map(|pixel| pixel[0] > 0)
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_square_covers_its_projection(x in -1f32..1.0, y in -1f32..1.0, turn in 0.1f32..0.7) {
        let mut list = stage();
        list.meshes.push(slab(Vec3::new(x, y, 0.0), Vec3::new(2.0, 2.0, 0.0), Rotation::from_axis_angle(Vec3::Z, turn), RED));
        let (area, center) = red_area(&draw(&list));
        prop_assert!((area - 1600.0).abs() < 8.0 && center.distance(Vec2::new(75.0 + 20.0 * x, 50.0 - 20.0 * y)) < 0.1);
    }

    #[test]
    fn no_sample_slips_out_of_a_closed_mesh_around_the_camera(seed in any::<u64>()) {
        let mut random = Random::new(seed);
        let mut list = stage();
        let mut room = slab(Vec3::Z * 10.0 + random.in_cube(), Vec3::splat(3.0), Rotation::from_axis_angle(random.in_cone(-1.0), 1.0), RED);
        room.mesh = Arc::new(Mesh::sphere(1.0));
        list.camera.fov = 2.8;
        list.meshes.push(room);
        prop_assert!(draw(&list).pixels().iter().all(|&pixel| pixel == [255, 0, 0, 255]));
    }

    #[test]
    fn a_triangle_of_any_size_covers_the_pixel_centres_inside_it(seed in any::<u64>(), reach in prop::sample::select(vec![2.0, 12.0, 90.0, 3e3, 1e5])) {
        let mut random = Random::new(seed);
        let corners = [0; 3].map(|_| Vec2::new(64.0, 32.0) + random.in_cube().truncate() * reach);
        for (index, is_covered) in covered(&[corners]).into_iter().enumerate() {
            let pixel = Vec2::new((index % 150) as f32, (index / 150) as f32) + 0.5;
            let [a, b, c] = corners;
            let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).normalize().perp_dot(pixel - from));
            if sides.iter().all(|side| side.abs() > 0.02 + 1e-6 * reach) {
                prop_assert_eq!(is_covered, sides.iter().all(|side| side.signum() == sides[0].signum()));
            }
        }
    }

    /// Corners are on pixel centres, so that many edges run through others. Small and large triangles meet.
    #[test]
    fn triangles_that_share_edges_take_each_pixel_exactly_once(seed in any::<u64>()) {
        let mut random = Random::new(seed);
        let hub = (Vec2::new(64.0, 32.0) + random.in_cube().truncate() * 3.0).floor() + 0.5;
        let ways = [[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [-1.0, 1.0], [-1.0, 0.0], [-1.0, -1.0], [0.0, -1.0], [1.0, -1.0]].map(Vec2::from);
        let inner = ways.map(|way| hub + way * random.between(9.0, 14.0).floor());
        let outer = ways.map(|way| hub + way * 200.0);
        let mut counts = vec![0; 150 * 100];
        for (this, next) in (0..8).map(|index| (index, (index + 1) % 8)) {
            for triangle in [[hub, inner[this], inner[next]], [inner[this], outer[next], outer[this]], [inner[this], outer[next], inner[next]]] {
                counts.iter_mut().zip(covered(&[triangle])).for_each(|(count, is_covered)| *count += u32::from(is_covered));
            }
        }
        prop_assert!(counts.iter().all(|&count| count == 1));
    }
}

#[test]
fn the_nearer_of_two_crossing_surfaces_shows_in_either_order() {
    let mut list = stage();
    list.meshes.extend([(0.5, RED), (-0.5, GREEN)].map(|(turn, color)| {
        slab(Vec3::ZERO, Vec3::new(4.0, 2.0, 0.01), Rotation::from_axis_angle(Vec3::Y, turn), color)
    }));
    let image = draw(&list);
    assert_eq!((linear(image.pixel(73, 50)), linear(image.pixel(76, 50))), (RED.0, GREEN.0));
    list.meshes.reverse();
    assert_eq!(draw(&list).pixels()[7500..7570], image.pixels()[7500..7570]);
}

#[test]
fn of_two_triangles_at_one_depth_the_first_shows_whatever_their_sizes() {
    let triangle = |reach: f32| [Vec2::NEG_ONE, Vec2::X, Vec2::Y].map(|way| Vec2::new(75.0, 50.0) + way * reach);
    for reaches in [[4.0, 40.0], [40.0, 4.0], [4.0, 6.0], [30.0, 40.0]] {
        let mut list = stage();
        list.meshes.extend(reaches.map(|reach| sheet(&[triangle(reach)])));
        list.meshes[1].color = GREEN;
        assert_eq!(linear(draw(&list).pixel(75, 50)), RED.0, "{reaches:?}");
    }
}

#[test]
fn a_floor_that_passes_behind_the_camera_ends_at_the_horizon() {
    let mut list = stage();
    list.meshes.push(slab(Vec3::NEG_Y, Vec3::new(1e4, 0.01, 1e4), Rotation::IDENTITY, RED));
    assert_eq!(red_area(&draw(&list)).0, 7500.0);
}

#[test]
fn wild_coordinates_and_flat_triangles_are_left_out() {
    let mut list = stage();
    let shadows = Shadows::with_softness(f32::NAN);
    list.lights.push(Light::new(LightKind::Sun { direction: Vec3::ZERO }, Color::WHITE).with_shadows(shadows));
    list.meshes.push(sheet(&[[Vec2::splat(9.5); 3], [0.5, 30.5, 90.5].map(Vec2::splat)]));
    for wild in [f32::NAN, f32::INFINITY, 1e38] {
        list.lights
            .push(Light::new(LightKind::Point { position: Vec3::splat(wild) }, Color::WHITE).with_shadows(shadows));
        for look in
            [Look::Sphere, Look::Point { pixels: 3.0 }, Look::Sprite(Sprite::Snow), Look::Streak { seconds: 1.0 }]
        {
            list.swarms.push(Swarm::new(look, vec![Particle::new(Vec3::splat(wild), 1.0, RED)]));
        }
        list.swarms.push(unlit(Look::Sphere, [Particle::new(Vec3::ZERO, wild, RED)]));
        list.lines.push(Line::new([Vec3::splat(wild), Vec3::X * wild], RED));
        list.meshes.push(slab(Vec3::X * wild, Vec3::ONE, Rotation::IDENTITY, RED));
    }
    assert_eq!(red_area(&draw(&list)).0, 0.0);
}

#[test]
fn a_line_is_as_wide_as_it_is_told_and_is_hidden_unless_it_is_on_top() {
    let mut list = stage();
    list.lines.push(Line::new([Vec3::new(-1e6, 0.3, 0.0), Vec3::new(1e6, 0.3, 0.0)], RED));
    for width in [0.25, 1.0, 3.5] {
        list.lines[0].width = width;
        assert_near(red_area(&draw(&list)).0 / 150.0, width, 0.02);
    }
    list.meshes.push(slab(Vec3::new(10.0, 0.0, 1.0), Vec3::new(20.0, 20.0, 0.0), Rotation::IDENTITY, GREEN));
    assert_near(red_area(&draw(&list)).0, 75.0 * 3.5, 2.0);
    list.lines[0].is_on_top = true;
    assert_near(red_area(&draw(&list)).0, 150.0 * 3.5, 3.0);
}

#[test]
fn a_faint_path_is_as_faint_at_its_joints() {
    let mut list = stage();
    for step in -20..20 {
        list.lines.push(Line::new([step, step + 1].map(|step| Vec3::X * 0.13 * step as f32), RED));
    }
    list.lines.iter_mut().for_each(|line| (line.opacity, line.width) = (0.3, 9.0));
    let image = draw(&list);
    (30..120).for_each(|x| assert_near(linear(image.pixel(x, 50)).x, 0.29, 0.02));
}

#[test]
fn picking_finds_the_nearest_thing_of_each_kind() {
    let mut list = stage();
    list.meshes.push(Instance::new(Arc::new(Mesh::cuboid(Vec3::new(4.0, 4.0, 0.1))), Affine3::IDENTITY, RED));
    list.swarms.push(unlit(Look::Sphere, [Vec3::X, Vec3::NEG_Z].map(|center| Particle::new(center, 0.3, RED))));
    list.swarms.push(unlit(Look::Sprite(Sprite::Soft), [Particle::new(Vec3::new(-0.9, 0.0, 1.0), 0.3, RED)]));
    list.lines.push(Line::new([Vec3::new(-9.0, 2.225, 0.0), Vec3::new(9.0, 2.225, 0.0)], RED));
    [list.meshes[0].object, list.swarms[0].object, list.swarms[1].object, list.lines[0].object] =
        [1, 2, 3, 4].map(|id| Some(ObjectId(id)));
    let (image, objects) = Renderer::new().render_with_objects(&list, Size::clamped(150, 100), Quality::Final);
    let found =
        [(75, 50), (95, 50), (55, 50), (3, 5), (3, 50), (225, 49)].map(|(x, y)| objects.at(x, y).map(|id| id.0));
    assert_eq!((found, image), ([Some(1), Some(2), Some(3), Some(4), None, None], draw(&list)));
}

#[test]
fn an_exposure_is_the_mean_of_its_pictures_in_linear_light() {
    let mut exposure = Exposure::new(Size::clamped(150, 100));
    let mut renderer = Renderer::new();
    for x in [0.0, 0.5, 1.0, 1.5] {
        let mut list = stage();
        list.meshes.push(slab(Vec3::X * x, Vec3::new(1.0, 1.0, 0.0), Rotation::IDENTITY, RED));
        renderer.expose(&list, &mut exposure, Quality::Final);
    }
    for (x, want) in [(60, 0.0), (70, 0.25), (80, 0.5), (110, 0.25)] {
        assert_near(linear(exposure.develop().pixel(x, 50)).x, want, 0.005);
    }
}
