use std::sync::atomic::Ordering;

use anim_math::{Affine3, Vec3};
use anim_raster::*;

use crate::support::*;

/// The variance of red along X, in square pixels.
fn spread(image: &Image) -> f32 {
    let (area, center) = red_area(image);
    let places = (0..100).flat_map(|y| (0..150).map(move |x| (x, y)));
    places.map(|(x, y)| linear(image.pixel(x, y)).x * libm::powf(x as f32 + 0.5 - center.x, 2.0)).sum::<f32>() / area
}

fn glowing(light: Vec3) -> DrawList {
    let mut list = stage();
    let mut lamp = ball(0.5);
    lamp.color = Color::BLACK;
    lamp.material.emission = Color(light);
    list.meshes.push(lamp);
    list
}

/// A blur by a disc adds a quarter of its squared radius to a variance.
#[test]
fn a_lens_blurs_by_the_circle_of_confusion_and_keeps_the_light() {
    let mut list = stage();
    list.meshes.push(card(Vec3::ZERO, 1.0));
    let sharp = draw(&list);
    for distance in [5.0, 10.0, 40.0] {
        list.camera.lens = Some(Lens::new(0.8, distance));
        let image = draw(&list);
        let radius = 20.0 * 0.4 * (10.0 - distance) / distance;
        assert_near(red_area(&image).0, 400.0, 25.0);
        assert_near(spread(&image) - spread(&sharp), radius * radius / 4.0, 0.3 + 0.05 * radius * radius);
    }
}

#[test]
fn a_few_instants_of_a_fast_card_join_into_one_even_streak() {
    let at = |place: f32| {
        let mut list = stage();
        let mut card = card(Vec3::ZERO, 0.4);
        card.affine = Affine3::from_translation(Vec3::X * place) * card.affine;
        list.meshes.push(card);
        list
    };
    let mut exposure = Exposure::new(Size::clamped(150, 100));
    for place in [-1.5, -0.5, 0.5, 1.5] {
        let mut list = at(place);
        list.blur_towards(&at(place + 1.0), 0.01);
        Renderer::new().expose(&list, &mut exposure, Quality::Final);
    }
    let image = exposure.develop();
    (42..108).for_each(|x| assert_near(linear(image.pixel(x, 50)).x, 0.1, 0.03));
}

#[test]
fn a_bright_colour_keeps_its_hue_and_an_unlit_one_its_bytes() {
    let mut list = glowing(Vec3::new(4.0, 2.0, 0.0));
    list.grade.tone_map = ToneMap::Neutral;
    list.background = Background::Flat(Color::from_srgb8([250, 251, 252]));
    list.meshes.push(card(Vec3::X * 2.0, 1.0));
    let image = draw(&list);
    let light = linear(image.pixel(75, 50));
    assert!(light.x < 1.0);
    assert_near((light.y - light.z) / (light.x - light.z), 0.5, 0.02);
    assert_eq!([5, 115].map(|x| image.pixel(x, 50)), [[250, 251, 252, 255], [255, 0, 0, 255]]);
}

#[test]
fn gain_multiplies_light_and_only_light_above_white_blooms() {
    let mut list = glowing(Vec3::splat(0.2));
    list.grade.gain = 4.0;
    list.grade.bloom = 0.2;
    assert_near(middle(&list).x, 0.8, 0.01);
    assert_eq!(linear(draw(&list).pixel(88, 50)), Vec3::ZERO);
    list.grade.gain = 50.0;
    let image = draw(&list);
    let [near, far] = [88, 100].map(|x| linear(image.pixel(x, 50)).x);
    assert!(near > far && far > 0.0, "{near} {far}");
}

#[test]
fn an_orthographic_camera_shows_one_size_at_any_depth() {
    for depth in [-30.0, 0.0, 8.0] {
        let mut list = stage();
        list.camera.is_orthographic = true;
        list.meshes.push(card(Vec3::new(1.0, 0.5, depth), 1.0));
        let (area, center) = red_area(&draw(&list));
        assert!((area - 400.0).abs() < 2.0 && center.abs_diff_eq(Vec2::new(95.0, 40.0), 0.05), "{area} {center}");
    }
}

#[test]
fn an_interrupted_picture_leaves_nothing_for_the_next() {
    let mut list = glowing(Vec3::splat(3.0));
    list.sky = Some(Sky::even(Color::WHITE));
    list.grade.bloom = 0.2;
    let want = draw(&list);
    let mut renderer = Renderer::new();
    for is_set in [true, false] {
        renderer.interrupt().store(is_set, Ordering::Relaxed);
        assert_eq!(renderer.render(&list, want.size(), Quality::Final) == want, !is_set);
    }
}
