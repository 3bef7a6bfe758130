use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use anim_math::{Random, Rotation, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_raster::*;

use crate::support::*;

fn one(look: Look, radius: f32, change: impl FnOnce(&mut Particle)) -> DrawList {
    let mut list = stage();
    let mut particle = Particle::new(Vec3::ZERO, radius, RED);
    change(&mut particle);
    list.swarms.push(unlit(look, [particle]));
    list
}

#[test]
fn a_sphere_has_its_true_outline_and_depth_however_small() {
    for (radius, tolerance) in [(2.0, 0.005), (0.2, 0.03), (0.02, 0.2)] {
        let want = PI * 200.0 * 200.0 * radius * radius / (100.0 - radius * radius);
        assert_near(red_area(&draw(&one(Look::Sphere, radius, |_| {}))).0 / want, 1.0, tolerance);
    }
    let mut list = one(Look::Sphere, 1.0, |sphere| sphere.center = Vec3::new(2.0, 1.0, -0.6));
    list.meshes.push(slab(Vec3::ZERO, Vec3::new(9.0, 9.0, 0.0), Rotation::IDENTITY, GREEN));
    let (area, center) = red_area(&draw(&list));
    assert!(
        (area / (PI * 16.0 * 16.0) - 1.0).abs() < 0.01 && center.distance(Vec2::new(115.0, 30.0)) < 0.1,
        "a wall cuts it in a circle of 0.8 m"
    );
}

#[test]
fn a_sphere_that_reaches_past_the_camera_covers_the_rays_that_meet_it() {
    for center in [Vec3::new(0.0, -50.2, 10.0), Vec3::new(50.0, 0.0, 0.0), Vec3::new(0.0, 50.2, 12.0)] {
        let image = draw(&one(Look::Sphere, 50.0, |planet| planet.center = center));
        let way = center - Vec3::Z * 10.0;
        for (x, y) in (0..150).flat_map(|x| (0..100).map(move |y| (x, y))) {
            let miss = Vec3::new(x as f32 - 74.5, 49.5 - y as f32, -200.0).normalize().dot(way)
                - (way.length_squared() - 2500.0).sqrt();
            assert!(
                miss.abs() < 0.2 || image.pixel(x, y)[0] == if miss > 0.0 { 255 } else { 0 },
                "{center} at {x}, {y}"
            );
        }
    }
}

#[test]
fn a_point_is_a_square_of_pixels_at_any_distance() {
    for (pixels, z, opacity) in [(2.0, 0.0, 1.0), (2.0, -90.0, 1.0), (5.0, 3.0, 0.5), (0.5, 0.0, 1.0)] {
        let list = one(Look::Point { pixels }, 9.0, |point| {
            (point.center, point.opacity) = (Vec3::new(0.013, 0.4, z), opacity)
        });
        assert_near(red_area(&draw(&list)).0 / (pixels * pixels * opacity), 1.0, 0.03);
    }
}

#[test]
fn see_through_particles_blend_from_back_to_front_across_swarms_or_add() {
    let mut list = stage();
    for (z, color, look) in [(2.0, GREEN, Look::Sphere), (0.0, RED, Look::Sprite(Sprite::Soft))] {
        let mut particle = Particle::new(Vec3::Z * z, 1.0, color);
        particle.opacity = 0.5;
        list.swarms.push(unlit(look, [particle]));
    }
    assert!(linear(draw(&list).pixel(75, 50)).abs_diff_eq(Vec3::new(0.25, 0.5, 0.0), 0.005));
    list.swarms.iter_mut().for_each(|swarm| swarm.blend = Blend::Add);
    assert!(linear(draw(&list).pixel(75, 50)).abs_diff_eq(Vec3::new(0.5, 0.5, 0.0), 0.005));
}

#[test]
fn a_sprite_fades_as_it_nears_a_wall_and_is_hidden_behind_it() {
    let light = |z: f32| {
        let mut list = one(Look::Sprite(Sprite::Soft), 0.5, |puff| puff.center.z = z);
        list.meshes.push(slab(Vec3::ZERO, Vec3::new(9.0, 9.0, 0.0), Rotation::IDENTITY, GREEN));
        linear(draw(&list).pixel(75, 50)).x
    };
    assert!(light(0.5) > 0.98 && (0.3..0.7).contains(&light(0.08)) && light(-0.01) == 0.0);
}

#[test]
fn a_picture_keeps_its_transparency_and_turns_anticlockwise() {
    // Red in its top right quarter; the rest is clear, and its green must not show.
    let look =
        Look::Sprite(Sprite::Picture(texture(
            128,
            |x, y| if x >= 64 && y < 64 { [255, 0, 0, 255] } else { [0, 255, 0, 0] },
        )));
    for (turn, want) in [(0.0, Vec2::new(85.0, 40.0)), (FRAC_PI_2, Vec2::new(65.0, 40.0))] {
        let image = draw(&one(look.clone(), 1.0, |sprite| (sprite.color, sprite.turn) = (Color::WHITE, turn)));
        let (area, center) = red_area(&image);
        assert!((area - 400.0).abs() < 6.0 && center.distance(want) < 0.2, "{area} at {center}");
        assert!(image.pixels().iter().all(|pixel| pixel[1] == 0));
    }
}

#[test]
fn a_flake_has_six_arms_and_a_flame_is_pointed_at_the_top() {
    let flake = draw(&one(Look::Sprite(Sprite::Snow), 2.0, |_| {}));
    for twelfth in 0..12 {
        let way = Rotation::from_axis_angle(Vec3::Z, twelfth as f32 * PI / 6.0) * Vec3::Y * 34.0;
        assert_eq!(flake.pixel((75.0 + way.x) as u32, (50.0 + way.y) as u32)[0], [255, 0][twelfth % 2]);
    }
    let flame = draw(&one(Look::Sprite(Sprite::Flame), 1.0, |_| {}));
    let width = |y: u32| (0..150).filter(|&x| flame.pixel(x, y)[0] > 0).count();
    assert!(width(63) == 40 && width(20) < width(80) / 2 && width(5) == 0);
}

#[test]
fn a_streak_trails_behind_by_its_speed() {
    let image = draw(&one(Look::Streak { seconds: 0.5 }, 0.1, |drop| drop.velocity = Vec3::X * 4.0));
    let along = [30, 45, 70, 80].map(|x| linear(image.pixel(x, 50)).x);
    assert!(along[0] == 0.0 && along[1] > 0.2 && along[2] > 0.8 && along[3] == 0.0, "{along:?}");
}

#[test]
fn a_mesh_faces_where_it_goes_with_its_top_up() {
    let fin = Arc::new(Mesh::from_polygons(vec![Vec3::ZERO, Vec3::Z * 3.0, Vec3::Y * 1.5], [[0, 1, 2]]).unwrap());
    for way in [1.0, -1.0] {
        let (area, center) = red_area(&draw(&one(Look::Mesh(fin.clone()), 0.5, |fish| fish.velocity = Vec3::X * way)));
        assert!(
            (area - 225.0).abs() < 5.0 && center.distance(Vec2::new(75.0 + 10.0 * way, 45.0)) < 0.2,
            "{area} at {center}"
        );
    }
}

#[test]
fn each_pixel_of_a_crowd_shows_the_first_sphere_that_its_ray_meets() {
    let mut list = stage();
    let mut random = Random::new(4);
    let sphere = |index: u16| {
        let color = Color::from_srgb8([(index >> 8) as u8, index as u8, 255]);
        Particle::new(random.in_cube() * 1.5, random.between(0.06, 0.25), color)
    };
    list.swarms.push(unlit(Look::Sphere, (0..4000).map(sphere)));
    let image = Renderer::new().render(&list, Size::clamped(150, 100), Quality::Draft);
    let mut wrong = 0;
    for (x, y) in (50..100).flat_map(|x| (25..75).map(move |y| (x, y))) {
        let ray = Vec3::new(x as f32 - 74.5, 49.5 - y as f32, -200.0).as_dvec3().normalize();
        let hits = list.swarms[0].particles.iter().filter_map(|sphere| {
            let center = (sphere.center - Vec3::Z * 10.0).as_dvec3();
            let half_chord = (f64::from(sphere.radius * sphere.radius) - ray.cross(center).length_squared()).sqrt();
            half_chord.is_finite().then_some((ray.dot(center) - half_chord, sphere.color))
        });
        let first = hits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        wrong += usize::from(image.pixel(x, y)[..3] != first.1.to_srgb8());
    }
    assert!(wrong <= 2, "{wrong} pixels differ, and rounding explains only the odd one");
}
