use std::sync::Arc;

use anim_math::{Affine3, Rotation, Vec3};
use anim_raster::*;

use crate::support::*;

fn under_a_grey_sky() -> DrawList {
    let mut list = stage();
    list.sky = Some(Sky::even(Color::WHITE.scaled(0.5)));
    list
}

#[test]
fn a_white_ball_of_any_material_neither_makes_light_nor_loses_it() {
    let materials =
        [(0.0, 1.0, 0.0), (0.0, 0.2, 0.0), (1.0, 0.0, 0.0), (1.0, 0.5, 0.0), (1.0, 1.0, 0.0), (0.0, 0.0, 1.0)];
    for (metallic, roughness, transmission) in materials {
        let mut list = under_a_grey_sky();
        let mut ball = ball(2.0);
        ball.material.metallic = Some(metallic);
        ball.material.roughness = Some(roughness);
        ball.material.transmission = Some(transmission);
        list.background = Background::Sky;
        list.meshes.push(ball);
        let image = draw(&list);
        (75..112).for_each(|x| assert_near(linear(image.pixel(x, 50)).y, 0.5, 0.02));
    }
}

/// The view factor of a sphere from a plane is (r / d)² cos θ.
#[test]
fn a_black_ball_hides_its_view_factor_of_the_sky_even_when_it_is_out_of_view() {
    for (center, columns) in [(Vec3::new(0.0, 0.0, 1.0), 102..140), (Vec3::new(5.0, 0.0, 1.0), 110..150)] {
        let mut list = under_a_grey_sky();
        let mut ball = ball(1.0);
        ball.affine = Affine3::from_translation(center);
        ball.color = Color::BLACK;
        ball.material.specular = 0.0;
        list.meshes = vec![wall(), ball];
        let image = draw(&list);
        for x in columns {
            let hidden = center.z / libm::powf(on_wall(x, 50).distance(center), 3.0);
            assert_near(linear(image.pixel(x, 50)).y, 0.5 * (1.0 - hidden), 0.025);
        }
    }
}

#[test]
fn what_is_past_its_reach_or_casts_no_shadow_hides_none_of_it() {
    let mut list = under_a_grey_sky();
    list.meshes = vec![wall(), slab(Vec3::Z * 12.0, Vec3::new(500.0, 500.0, 0.1), Rotation::IDENTITY, Color::BLACK)];
    assert!(middle(&list).y < 0.02);
    list.meshes[1].material.casts_shadows = false;
    assert_near(middle(&list).y, 0.5, 0.01);
    list.meshes[1].material.casts_shadows = true;
    list.sky.as_mut().unwrap().reach = 5.0;
    assert_near(middle(&list).y, 0.5, 0.01);
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera_at_the_size_of_its_image() {
    let mut list = stage();
    let mut mirror = wall();
    mirror.material.metallic = Some(1.0);
    mirror.material.roughness = Some(0.0);
    // The image is 40 m from the camera, where a metre is 5 pixels.
    list.meshes = vec![mirror, card(Vec3::new(4.0, 2.0, 30.0), 6.0)];
    let (area, center) = red_area(&draw(&list));
    assert_near(area, 900.0, 30.0);
    assert!(center.abs_diff_eq(Vec2::new(95.0, 40.0), 0.3), "{center}");
}

/// A half of the sky gives a surface (1 + cos θ) / 2 of its light.
#[test]
fn a_panorama_lights_from_where_it_is_seen_and_turns() {
    let mut list = under_a_grey_sky();
    let mut ball = ball(2.0);
    ball.material.specular = 0.0;
    list.camera.is_orthographic = true;
    list.background = Background::Sky;
    list.meshes.push(ball);
    list.sky.as_mut().unwrap().panorama =
        Some(Arc::new(Panorama::from_fn(64, |way| Vec3::splat(f32::from(way.x > 0.0)))));
    for (turn, side) in [(0.0, 1.0), (std::f32::consts::PI, -1.0)] {
        list.sky.as_mut().unwrap().turn = turn;
        let image = draw(&list);
        for x in (40..110).step_by(5) {
            assert_near(linear(image.pixel(x, 50)).y, 0.25 * (1.0 + side * on_wall(x, 50).x / 2.0), 0.025);
        }
    }
}

#[test]
fn a_sun_in_a_panorama_casts_a_shadow_and_keeps_its_power() {
    let towards = Vec3::new(-1.0, 0.0, 1.0).normalize();
    // A cap of this cosine has a solid angle of 2π / 200.
    let sun = |way: Vec3| Vec3::splat(if way.dot(towards) > 0.995 { 200.0 } else { 0.0 });
    let mut list = under_a_grey_sky();
    list.sky.as_mut().unwrap().panorama = Some(Arc::new(Panorama::from_fn(256, sun)));
    list.meshes = vec![wall(), card(Vec3::new(-2.0, 0.0, 2.0), 1.5)];
    list.meshes[1].color = Color::BLACK;
    let image = draw(&list);
    assert_near(linear(image.pixel(75, 50)).y, 0.0, 0.02);
    assert_near(linear(image.pixel(130, 50)).y, towards.z, 0.04);
}

#[test]
fn a_radiance_file_is_read_and_any_part_of_one_is_refused() {
    let mut file = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n".to_vec();
    file.extend([128, 64, 32, 129].repeat(8));
    let mut list = under_a_grey_sky();
    list.background = Background::Sky;
    list.sky.as_mut().unwrap().panorama = Some(Arc::new(Panorama::decode(file.clone()).unwrap()));
    assert!(middle(&list).abs_diff_eq(Vec3::new(0.5, 0.25, 0.125), 0.01));
    assert!((0..file.len()).all(|length| Panorama::decode(file[..length].to_vec()).is_err()));
    let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n";
    assert_eq!(Panorama::decode(huge.to_vec()).err(), Some(PanoramaError::TooLarge));
}
