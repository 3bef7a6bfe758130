//! Pictures against projective geometry and the laws of light.

use std::f32::consts::PI;
use std::sync::Arc;

use anim_math::simd::SimdLevel;
use anim_math::{Affine3, Random, Rotation, Transform, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_raster::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RED: Color = Color(Vec3::X);
const GREEN: Color = Color(Vec3::Y);

/// The camera is 10 m from the origin, where a metre is 20 pixels.
fn stage() -> DrawList {
    let mut camera = Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
    camera.fov = 2.0 * libm::atanf(0.25);
    DrawList::new(camera)
}

fn draw(list: &DrawList) -> Image {
    Renderer::new().render(list, Size::new(150, 100).unwrap(), Quality::Final)
}

fn slab(center: Vec3, size: Vec3, rotation: Rotation, color: Color) -> Instance {
    let mut slab = Instance::new(
        Arc::new(Mesh::cuboid(Vec3::ONE)),
        Transform { translation: center, rotation, scale: size }.to_affine(),
        color,
    );
    slab.unlit = true;
    slab
}

fn linear(pixel: [u8; 4]) -> Vec3 {
    Color::from_srgb8([pixel[0], pixel[1], pixel[2]]).0
}

/// The area of red in pixels, and its centre.
fn red_area(image: &Image) -> (f32, Vec2) {
    let places = (0..100).flat_map(|y| (0..150).map(move |x| (x, y)));
    let weighted = places.map(|(x, y)| Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 1.0) * linear(image.pixel(x, y)).x);
    let sum: Vec3 = weighted.sum();
    (sum.z, sum.truncate() / sum.z)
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
        let (mut random, mut list) = (Random::new(seed), stage());
        let mut room = slab(Vec3::Z * 10.0 + random.in_cube(), Vec3::splat(3.0), Rotation::from_axis_angle(random.in_cone(-1.0), 1.0), RED);
        (room.mesh, list.camera.fov) = (Arc::new(Mesh::sphere(1.0)), 2.8);
        list.meshes.push(room);
        prop_assert!(draw(&list).pixels().iter().all(|&pixel| pixel == [255, 0, 0, 255]));
    }
}

#[test]
fn every_unlit_byte_comes_back_exactly() {
    let (mut list, mut renderer) = (stage(), Renderer::new());
    for byte in 0..=255 {
        list.background = Color::from_srgb8([byte; 3]);
        assert_eq!(
            renderer.render(&list, Size::new(1, 1).unwrap(), Quality::Final).pixel(0, 0),
            [byte, byte, byte, 255]
        );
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
fn a_floor_that_passes_behind_the_camera_ends_at_the_horizon() {
    let mut list = stage();
    list.meshes.push(slab(Vec3::NEG_Y, Vec3::new(1e4, 0.01, 1e4), Rotation::IDENTITY, RED));
    assert_eq!(red_area(&draw(&list)).0, 7500.0);
}

#[test]
fn a_sphere_has_its_true_outline_and_depth_however_small() {
    for (radius, tolerance) in [(2.0, 0.005), (0.2, 0.03), (0.02, 0.25)] {
        let mut list = stage();
        list.spheres.push(Sphere::new(Vec3::ZERO, radius, RED, Finish::Unlit));
        let want = PI * 200.0 * 200.0 * radius * radius / (100.0 - radius * radius);
        assert!((red_area(&draw(&list)).0 / want - 1.0).abs() < tolerance, "radius {radius}");
    }
    let mut list = stage();
    list.spheres.push(Sphere::new(Vec3::NEG_Z * 0.6, 1.0, RED, Finish::Unlit));
    list.meshes.push(slab(Vec3::ZERO, Vec3::new(9.0, 9.0, 0.0), Rotation::IDENTITY, GREEN));
    assert!((red_area(&draw(&list)).0 / (PI * 16.0 * 16.0) - 1.0).abs() < 0.01, "a wall cuts it in a circle of 0.8 m");
}

#[test]
fn see_through_spheres_blend_from_back_to_front_and_glows_add() {
    let mut list = stage();
    for (z, color) in [(2.0, GREEN), (0.0, RED)] {
        let mut sphere = Sphere::new(Vec3::Z * z, 1.0, color, Finish::Unlit);
        sphere.opacity = 0.5;
        list.spheres.push(sphere);
    }
    assert!(linear(draw(&list).pixel(75, 50)).abs_diff_eq(Vec3::new(0.25, 0.5, 0.0), 0.005));
    list.spheres.iter_mut().for_each(|sphere| sphere.finish = Finish::Glow);
    assert!(linear(draw(&list).pixel(75, 50)).abs_diff_eq(Vec3::new(0.75, 0.75, 0.0), 0.01));
}

#[test]
fn a_wall_follows_lamberts_law_except_in_the_shadow_of_a_card_and_a_ball() {
    let mut list = stage();
    list.lights.push(Light::Sun {
        direction: Vec3::new(3f32.sqrt(), 0.0, -1.0),
        color: Color::WHITE,
        casts_shadows: true,
    });
    list.meshes.push(slab(Vec3::ZERO, Vec3::new(20.0, 20.0, 0.0), Rotation::IDENTITY, Color::WHITE));
    list.meshes.push(slab(Vec3::new(-1.73, 1.0, 1.0), Vec3::new(1.0, 1.0, 0.0), Rotation::IDENTITY, RED));
    list.spheres.push(Sphere::new(Vec3::new(-1.73, -1.0, 1.0), 0.3, RED, Finish::Lit));
    list.meshes[0].unlit = false;
    let image = draw(&list);
    assert_eq!([30, 70].map(|y| linear(image.pixel(75, y))), [Vec3::ZERO; 2]);
    assert!((100..150).all(|x| (0..100).all(|y| (linear(image.pixel(x, y)).x - 0.5).abs() < 0.01)));
}

#[test]
fn wild_coordinates_are_left_out() {
    let mut list = stage();
    list.lights.push(Light::Sun { direction: Vec3::ZERO, color: Color::WHITE, casts_shadows: true });
    for wild in [f32::NAN, f32::INFINITY, 1e38] {
        list.spheres.extend(
            [(Vec3::splat(wild), 1.0), (Vec3::ZERO, wild)]
                .map(|(center, radius)| Sphere::new(center, radius, RED, Finish::Unlit)),
        );
        list.meshes.push(slab(Vec3::X * wild, Vec3::ONE, Rotation::IDENTITY, RED));
    }
    assert_eq!(red_area(&draw(&list)).0, 0.0);
}

#[test]
fn any_threads_and_instruction_set_give_the_same_pixels() {
    let (mut list, mut random) = (stage(), Random::new(1));
    list.lights = vec![
        Light::Sun { direction: Vec3::NEG_ONE, color: Color::WHITE, casts_shadows: true },
        Light::Point { position: Vec3::Z, color: GREEN },
    ];
    list.meshes.push(Instance::new(
        Arc::new(Mesh::torus(2.0, 0.7)),
        Affine3::from_translation(Vec3::NEG_Y),
        Color::WHITE,
    ));
    (list.meshes[0].checker, list.fog) =
        (Some(Checker { size: Vec2::splat(0.3), color: RED }), Some(Fog { start: 9.0, end: 14.0 }));
    let finishes = [Finish::Lit, Finish::Soft, Finish::Glow, Finish::Unlit].into_iter().cycle().take(9000);
    list.spheres.extend(finishes.map(|finish| {
        Sphere::new(random.in_cube() * 3.0, 0.07 * random.unit(), Color(random.in_cube().abs()), finish)
    }));
    let want = draw(&list);
    for (level, threads) in SimdLevel::available().into_iter().zip([1, 3, 2, 5]) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(
            pool.install(|| Renderer::with_simd_level(level).render(&list, want.size(), Quality::Final)),
            want,
            "{level}"
        );
    }
}
