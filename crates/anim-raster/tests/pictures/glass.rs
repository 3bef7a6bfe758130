use std::sync::Arc;

use anim_math::{Affine3, Random, Rotation, Vec3};
use anim_mesh::Mesh;
use anim_raster::*;

use crate::support::*;

/// What two faces pass head on, with all the reflections between them: (1 - R) / (1 + R).
const PASSED: f32 = 0.96 / 1.04;

fn of_glass(mut instance: Instance) -> Instance {
    instance.material = SurfaceMaterial::default();
    instance.material.transmission = Some(1.0);
    instance
}

fn pane(thickness: f32, rotation: Rotation) -> Instance {
    of_glass(slab(Vec3::Z * 3.0, Vec3::new(3.0, 3.0, thickness), rotation, Color::WHITE))
}

fn before_white() -> DrawList {
    let mut list = stage();
    list.meshes.push(slab(Vec3::NEG_Z * 3.0, Vec3::new(40.0, 40.0, 0.0), Rotation::IDENTITY, Color::WHITE));
    list
}

#[test]
fn a_tilted_pane_shifts_what_is_behind_it_by_snells_law() {
    for (tilt, ior) in [(0.4_f32, 1.5), (0.7, 1.33), (-0.6, 2.0)] {
        let mut list = stage();
        list.camera.is_orthographic = true;
        list.meshes = vec![card(Vec3::ZERO, 0.5), pane(1.0, Rotation::from_axis_angle(Vec3::Y, tilt))];
        list.meshes[1].material.ior = Some(ior);
        let bent = libm::asinf(libm::sinf(tilt) / ior);
        assert_near(red_area(&draw(&list)).1.x - 75.0, 20.0 * libm::sinf(tilt - bent) / libm::cosf(bent), 0.3);
    }
}

#[test]
fn light_is_lost_inside_by_beers_law() {
    for thickness in [0.25, 0.5, 1.5] {
        let mut list = before_white();
        let left = Vec3::new(1.0, 0.6, 0.3);
        list.meshes.push(pane(thickness, Rotation::IDENTITY));
        list.meshes[1].material.attenuation = Some(Attenuation::new(Color(left), 0.5));
        assert!(middle(&list).abs_diff_eq(left.powf(thickness / 0.5) * PASSED, 0.015), "{}", middle(&list));
    }
}

/// A ball's focal length is n r / (2 (n - 1)), and what is far past that is seen upside down.
#[test]
fn a_meshed_ball_and_a_true_one_both_turn_the_world_over() {
    let mut list = stage();
    list.meshes.push(card(Vec3::new(0.0, 21.0, -20.0), 40.0));
    let mut particle = Swarm::new(Look::Sphere, vec![Particle::new(Vec3::ZERO, 2.0, Color::WHITE)]);
    particle.material.transmission = Some(1.0);
    let mut other = list.clone();
    other.swarms.push(particle);
    list.meshes.push(of_glass(ball(2.0)));
    for image in [draw(&list), draw(&other)] {
        assert_near(linear(image.pixel(75, 65)).x, PASSED, 0.02);
        assert_near(linear(image.pixel(75, 35)).x, 0.0, 0.02);
    }
}

#[test]
fn its_shadow_is_lighter_than_a_solids_and_tinted() {
    let mut list = stage();
    let sun = Light::new(LightKind::Sun { direction: Vec3::new(1.0, 0.0, -1.0) }, Color::WHITE);
    list.lights.push(sun.with_shadows(Shadows::with_softness(0.0)));
    list.meshes = vec![wall(), pane(0.1, Rotation::IDENTITY)];
    list.meshes[1].material.attenuation = Some(Attenuation::new(Color(Vec3::new(1.0, 0.1, 0.1)), 0.1));
    let shade = linear(draw(&list).pixel(135, 50)) / 0.5_f32.sqrt();
    assert!((0.7..0.97).contains(&shade.x) && shade.y < 0.15, "{shade}");
}

#[test]
fn crossed_layers_are_blended_in_order_for_each_pixel() {
    let layer = |tilt: f32, color: Color| {
        let mut layer = Instance::new(Arc::new(Mesh::plane(Vec2::splat(4.0))), Affine3::IDENTITY, color);
        let turn = Rotation::from_axis_angle(Vec3::Y, tilt) * Rotation::from_axis_angle(Vec3::X, 90_f32.to_radians());
        layer.affine = anim_math::Transform { rotation: turn, ..anim_math::Transform::IDENTITY }.to_affine();
        layer.material.is_unlit = true;
        layer.material.opacity = 0.5;
        layer
    };
    let mut list = stage();
    list.meshes = vec![layer(0.5, RED), layer(-0.5, GREEN)];
    for quality in [Quality::Draft, Quality::Final] {
        let image = Renderer::new().render(&list, Size::clamped(150, 100), quality);
        assert!(linear(image.pixel(60, 50)).abs_diff_eq(Vec3::new(0.5, 0.25, 0.0), 0.01));
        assert!(linear(image.pixel(90, 50)).abs_diff_eq(Vec3::new(0.25, 0.5, 0.0), 0.01));
    }
}

#[test]
fn glass_that_is_open_nested_inside_out_or_around_the_camera_shows_what_is_behind() {
    let mut random = Random::new(5);
    let soup = Mesh::from_polygons(
        (0..60).map(|_| random.in_cube()).collect(),
        (0..20).map(|at| [0, 1, 2].map(|own| 3 * at + own)),
    );
    let mut open = ball(1.0);
    open.mesh = Arc::new(soup.unwrap());
    let mut mirrored = ball(1.0);
    mirrored.affine = Affine3::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let nested = (1..6).map(|size| ball(0.4 * size as f32)).collect();
    for meshes in [vec![open], vec![mirrored], nested, vec![ball(1.0), ball(1.0)], vec![ball(11.0)]] {
        let mut list = before_white();
        list.meshes.extend(meshes.into_iter().map(of_glass));
        assert!((0.5..=1.0).contains(&middle(&list).y), "{}", middle(&list));
    }
}

#[test]
fn solids_that_are_flush_look_as_they_do_when_they_overlap() {
    let picture = |overlap: f32| {
        let mut list = before_white();
        let turn = Rotation::from_axis_angle(Vec3::Y, 0.6);
        for (place, thickness) in [(-0.6, 0.2), (0.0, 1.0 + overlap), (0.6, 0.2)] {
            list.meshes.push(of_glass(slab(
                turn * Vec3::Z * place,
                Vec3::new(4.0, 3.0, thickness),
                turn,
                Color::WHITE,
            )));
        }
        draw(&list)
    };
    let [flush, overlapping] = [0.0, 0.02].map(picture);
    (70..80).for_each(|x| assert_near(linear(flush.pixel(x, 45)).y, linear(overlapping.pixel(x, 45)).y, 0.02));
}

/// Rays find a mesh through its tree, and the rasterizer visits every triangle.
#[test]
fn glass_that_bends_nothing_shows_a_crowd_as_the_rasterizer_does() {
    let mut random = Random::new(2);
    let corners = (0..2000).flat_map(|_| {
        let center = random.in_cube() * Vec3::new(2.0, 2.0, 1.0);
        [(); 3].map(|()| center + random.in_cube() * 0.1)
    });
    let soup = Mesh::from_polygons(corners.collect(), (0..2000).map(|at| [0, 1, 2].map(|own| 3 * at + own))).unwrap();
    let mut list = stage();
    list.meshes.push(Instance::new(Arc::new(soup), Affine3::IDENTITY, RED));
    list.meshes[0].material.is_unlit = true;
    list.swarms.push(unlit(Look::Sphere, (0..60).map(|_| Particle::new(random.in_cube() * 2.0, 0.2, RED))));
    let want = red_area(&draw(&list));
    list.meshes.push(of_glass(slab(Vec3::Z * 4.0, Vec3::new(9.0, 9.0, 0.5), Rotation::IDENTITY, Color::WHITE)));
    list.meshes[1].material.ior = Some(1.0);
    let got = red_area(&draw(&list));
    assert!((got.0 / want.0 - 1.0).abs() < 0.02 && got.1.abs_diff_eq(want.1, 0.3), "{got:?} {want:?}");
}
