use std::sync::Arc;

use anim_math::{Affine3, Vec3};
use anim_mesh::Mesh;
use anim_raster::*;

use crate::support::*;

const SHARP: Shadows = Shadows::with_softness(0.0);

/// At 60 degrees to the wall's normal, so that what is 1 m from the wall shades it 1.73 m further right.
const LOW_SUN: Light = Light::new(LightKind::Sun { direction: Vec3::new(1.732, 0.0, -1.0) }, Color::WHITE);

fn wall_in(light: Light) -> DrawList {
    let mut list = stage();
    list.lights.push(light);
    list.meshes.push(wall());
    list
}

#[test]
fn a_wall_follows_lamberts_law_except_in_the_shadow_of_a_card_and_a_ball() {
    let mut list = wall_in(LOW_SUN.with_shadows(SHARP));
    list.meshes.push(card(Vec3::new(-1.73, 1.0, 1.0), 1.0));
    list.swarms.push(Swarm::new(Look::Sphere, vec![Particle::new(Vec3::new(-1.73, -1.0, 1.0), 0.3, RED)]));
    for quality in [Quality::Draft, Quality::Final] {
        let image = Renderer::new().render(&list, Size::clamped(150, 100), quality);
        assert_eq!([30, 70].map(|y| linear(image.pixel(75, y))), [Vec3::ZERO; 2]);
        assert!((100..150).all(|x| (0..100).all(|y| (linear(image.pixel(x, y)).x - 0.5).abs() < 0.01)));
    }
    (list.meshes[1].material.casts_shadows, list.swarms[0].material.casts_shadows) = (false, false);
    [30, 70].into_iter().for_each(|y| assert_near(linear(draw(&list).pixel(75, y)).y, 0.5, 0.01));
}

#[test]
fn a_point_and_a_spot_fall_off_as_the_inverse_square_and_do_not_shade_the_wall_itself() {
    let position = Vec3::Z * 2.0;
    let cone = Cone::new(Vec3::NEG_Z, 0.5, 0.7);
    for kind in [LightKind::Point { position }, LightKind::Spot { position, cone }] {
        let image =
            draw(&wall_in(Light::new(kind, Color::WHITE.scaled(3.0)).with_shadows(Shadows::with_softness(0.1))));
        for (x, y) in (0..150).flat_map(|x| (0..100).map(move |y| (x, y))) {
            let distance = on_wall(x, y).distance(position);
            let got = linear(image.pixel(x, y)).x;
            match (kind, libm::acosf(2.0 / distance)) {
                (LightKind::Spot { .. }, 0.7..) => assert_eq!(got, 0.0),
                (LightKind::Spot { .. }, 0.5..) => {}
                _ => assert_near(got, 6.0 / (distance * distance * distance), 0.008),
            }
        }
    }
}

#[test]
fn a_lamp_throws_a_shadow_that_is_larger_by_the_ratio_of_the_distances() {
    let position = Vec3::new(-2.0, 0.0, 2.0);
    let cone = Cone::new(Vec3::new(1.0, 0.0, -1.0), 0.8, 0.9);
    for kind in [LightKind::Point { position }, LightKind::Spot { position, cone }] {
        let mut list = wall_in(Light::new(kind, Color::WHITE.scaled(8.0)).with_shadows(SHARP));
        list.meshes.push(card(Vec3::new(-1.0, 0.0, 1.0), 0.5));
        let image = draw(&list);
        assert_eq!([(67, 50), (82, 50), (75, 42), (75, 57)].map(|(x, y)| image.pixel(x, y)[1]), [0; 4]);
        assert!([(62, 50), (87, 50), (75, 37), (75, 62)].iter().all(|&(x, y)| image.pixel(x, y)[1] > 150));
    }
}

#[test]
fn a_suns_shadows_reach_past_a_near_subject_and_as_far_as_they_are_told() {
    let is_shaded = |focus: f32, reach: Option<f32>, quality: Quality| {
        let mut shadows = SHARP;
        shadows.reach = reach;
        let mut list = wall_in(LOW_SUN.with_shadows(shadows));
        list.meshes.push(card(Vec3::new(-1.73, 0.0, 1.0), 1.0));
        list.camera.focus = focus;
        Renderer::new().render(&list, Size::clamped(150, 100), quality).pixel(75, 50)[1] == 0
    };
    assert!(
        is_shaded(3.0, None, Quality::Final)
            && !is_shaded(1.0, None, Quality::Draft)
            && is_shaded(1.0, Some(12.0), Quality::Draft)
    );
}

#[test]
fn a_shadow_is_softer_the_farther_it_falls() {
    let half_lit = |gap: f32| {
        let mut list = wall_in(LOW_SUN.with_shadows(Shadows::with_softness(0.1)));
        list.meshes.push(card(Vec3::new(-1.732 * gap, 0.0, gap), 1.5));
        let image = Renderer::new().render(&list, Size::clamped(450, 300), Quality::Final);
        (0..300).filter(|&y| (0.05..0.45).contains(&linear(image.pixel(250, y)).y)).count()
    };
    assert!(half_lit(0.3) >= 2 && half_lit(3.0) >= 2 * half_lit(0.3), "{} and {}", half_lit(0.3), half_lit(3.0));
}

#[test]
fn smoke_shades_what_is_behind_it_more_as_it_thickens() {
    let under = |puffs: usize, z: f32| {
        let mut list = wall_in(LOW_SUN.with_shadows(SHARP));
        let mut puff = Particle::new(Vec3::new(-1.732 * z, 0.0, z), 0.6, Color::WHITE);
        puff.opacity = 0.3;
        list.swarms.push(Swarm::new(Look::Sprite(Sprite::Soft), vec![puff; puffs]));
        linear(draw(&list).pixel(75, 50)).x / 0.5
    };
    assert_near(under(1, 1.0), 0.74, 0.04);
    let mut list = wall_in(LOW_SUN.with_shadows(SHARP));
    let clear = Look::Sprite(Sprite::Picture(texture(4, |_, _| [0; 4])));
    list.swarms.push(Swarm::new(clear, vec![Particle::new(Vec3::new(-1.732, 0.0, 1.0), 0.6, RED)]));
    assert_near(linear(draw(&list).pixel(75, 50)).x, 0.5, 0.01);
    assert!(under(20, 1.0) < 0.1 && under(20, -1.0) > 0.98);
}

#[test]
fn a_highlight_lies_where_the_light_is_mirrored_and_emission_needs_no_light() {
    let mut list = wall_in(Light::new(LightKind::Sun { direction: Vec3::new(-0.2, 0.0, -1.0) }, Color::WHITE));
    let wall = &mut list.meshes[0];
    (wall.color, wall.material.specular, wall.material.roughness) = (Color::BLACK, 0.02, Some(0.3));
    wall.material.emission = GREEN.scaled(0.1);
    let image = draw(&list);
    // The peak of GGX is 1 / (4 roughness⁴), and the sun's cosine is 0.98.
    assert_near(linear(image.pixel(115, 50)).x, 0.02 / (4.0 * 0.0081) / 0.98, 0.02);
    assert_eq!(image.pixel(95, 50), image.pixel(95, 49));
    assert!(linear(image.pixel(5, 50)).abs_diff_eq(Vec3::Y * 0.1, 0.01));
}

#[test]
fn a_meshed_sphere_is_shaded_as_a_true_one_however_small_its_triangles() {
    for radius in [2.0, 0.4] {
        let mut lists = [0; 2].map(|_| stage());
        lists[0].meshes.push(Instance::new(
            Arc::new(Mesh::sphere(radius)),
            Affine3::from_scale(Vec3::new(-1.0, 1.0, 1.0)),
            Color::WHITE,
        ));
        lists[1].swarms.push(Swarm::new(Look::Sphere, vec![Particle::new(Vec3::ZERO, radius, Color::WHITE)]));
        lists.iter_mut().for_each(|list| list.lights.push(LOW_SUN));
        let [meshed, exact] = lists.each_ref().map(draw);
        for (x, y) in
            (0..150).flat_map(|x| (0..100).map(move |y| (x, y))).filter(|&(x, y)| on_wall(x, y).length() < 0.8 * radius)
        {
            assert_near(linear(meshed.pixel(x, y)).x, linear(exact.pixel(x, y)).x, 0.03);
        }
    }
}

#[test]
fn a_layer_of_specks_shades_as_a_card_does_and_leaves_nothing_for_the_next_picture() {
    let mut renderer = Renderer::new();
    for (z, up) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 1.5)] {
        let mut list = wall_in(LOW_SUN.with_shadows(SHARP));
        let place = |index: u32| Vec3::new((index % 100) as f32 - 49.5, (index / 100) as f32 - 49.5, 0.0) * 0.01;
        let speck = |index| Particle::new(place(index) + Vec3::new(-1.732 * z, up, z), 0.02, RED);
        list.swarms.push(Swarm::new(Look::Sphere, (0..10_000).map(speck).collect()));
        let image = renderer.render(&list, Size::clamped(150, 100), Quality::Draft);
        for (x, y) in (60..100).flat_map(|x| (0..100).map(move |y| (x, y))) {
            let from_middle = (on_wall(x, y) - Vec3::Y * up).abs().max_element();
            if (from_middle - 0.5).abs() > 0.2 {
                assert_eq!(image.pixel(x, y)[1] == 0, z > 0.0 && from_middle < 0.5, "at {x}, {y}");
            }
        }
    }
}
