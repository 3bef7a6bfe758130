use std::sync::Arc;

use anim_math::{Rotation, Vec2, Vec3};
use anim_mesh::{Mapping, Mesh, Paint};
use anim_raster::*;

use crate::support::*;

#[test]
fn every_unlit_byte_comes_back_exactly() {
    let mut list = stage();
    let mut renderer = Renderer::new();
    for byte in 0..=255 {
        list.background = Background::Flat(Color::from_srgb8([byte; 3]));
        assert_eq!(
            renderer.render(&list, Size::new(1, 1).unwrap(), Quality::Final).pixel(0, 0),
            [byte, byte, byte, 255]
        );
    }
}

/// A floor 1 m below the camera, from 2 m to 42 m ahead of it. Row `y` shows it at 200 / (y - 49.5) m.
fn floor(mesh: Mesh) -> DrawList {
    let mut list = stage();
    let mut floor = slab(Vec3::new(0.0, -1.0, -12.0), Vec3::splat(40.0), Rotation::IDENTITY, Color::WHITE);
    floor.mesh = Arc::new(mesh);
    list.meshes.push(floor);
    list
}

#[test]
fn vertex_colours_and_textures_follow_the_perspective() {
    let plane = Mesh::plane(Vec2::ONE);
    let mut paint = Paint::default();
    paint.tints = plane.positions().iter().map(|point| Vec3::splat(0.5 - point.z)).collect();
    let ramp = texture(256, |_, y| [Color::WHITE.scaled(1.0 - (y as f32 + 0.5) / 256.0).to_srgb8()[0], 0, 0, 255]);
    for mesh in [plane.clone().with_paint(paint), plane.with_texture(ramp, Mapping::Box, Vec2::ONE)] {
        let image = draw(&floor(mesh));
        for y in 57..100 {
            assert_near(linear(image.pixel(75, y)).x, (200.0 / (y as f32 - 49.5) - 2.0) / 40.0, 0.01);
        }
    }
}

#[test]
fn a_pattern_finer_than_the_pixels_is_its_mean_in_linear_light() {
    let squares = texture(64, |x, y| [255 * ((x + y) % 2) as u8, 0, 0, 255]);
    let textured = floor(Mesh::plane(Vec2::ONE).with_texture(squares, Mapping::Box, Vec2::splat(300.0)));
    let mut chequered = floor(Mesh::plane(Vec2::ONE));
    chequered.meshes[0].checker = Some(Checker::new(Vec2::splat(2e-5), Color::BLACK));
    for image in [draw(&textured), draw(&chequered)] {
        image.pixels()[60 * 150..].iter().for_each(|&pixel| assert_near(linear(pixel).x, 0.5, 0.02));
    }
}

#[test]
fn a_picture_reads_the_right_way_round_on_each_mapping() {
    let quarters = texture(64, |x, y| [255 * u8::from(x >= 32), 255 * u8::from(y >= 32), 0, 255]);
    for (mesh, mapping) in [
        (Mesh::cuboid(Vec3::splat(2.0)), Mapping::Box),
        (Mesh::cylinder(1.0, 2.0), Mapping::Cylinder),
        (Mesh::sphere(1.0), Mapping::Globe),
    ] {
        let mut list = stage();
        let mut solid = slab(Vec3::ZERO, Vec3::ONE, Rotation::IDENTITY, Color::WHITE);
        solid.mesh = Arc::new(mesh.with_texture(quarters.clone(), mapping, Vec2::ONE));
        list.meshes.push(solid);
        let image = draw(&list);
        assert_eq!([(83, 42), (67, 58)].map(|(x, y)| linear(image.pixel(x, y))), [RED.0, GREEN.0], "{mapping:?}");
    }
}

#[test]
fn a_gradient_runs_down_the_picture_and_fog_fades_into_it() {
    let mut list = floor(Mesh::plane(Vec2::ONE));
    (list.background, list.fog) = (Background::Gradient { top: RED, bottom: GREEN }, Some(Fog::new(6.0, 10.0)));
    let image = draw(&list);
    for y in [0, 30, 65] {
        let share = (y as f32 + 0.5) / 100.0;
        assert!(
            linear(image.pixel(75, y)).abs_diff_eq(Vec3::new((1.0 - share) * (1.0 - share), share * share, 0.0), 0.006)
        );
    }
    assert_eq!(image.pixel(75, 95), [255; 4]);
}

#[test]
fn a_transparent_background_gives_coverage_as_alpha_and_leaves_the_colour_whole() {
    let mut list = stage();
    list.background = Background::Transparent;
    list.meshes.push(slab(
        Vec3::ZERO,
        Vec3::new(2.05, 2.0, 0.0),
        Rotation::IDENTITY,
        Color::from_srgb8([200, 100, 50]),
    ));
    let image = draw(&list);
    assert_eq!([94, 95, 96].map(|x| image.pixel(x, 50)), [[200, 100, 50, 255], [200, 100, 50, 128], [0; 4]]);
}
