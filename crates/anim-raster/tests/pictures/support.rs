use std::sync::Arc;

use anim_math::{Affine3, Rotation, Transform, Vec2, Vec3};
use anim_mesh::{Lathe, Mesh, Texture};
use anim_raster::*;

pub(crate) const RED: Color = Color(Vec3::X);
pub(crate) const GREEN: Color = Color(Vec3::Y);

/// The camera is 10 m from the origin, where a metre is 20 pixels.
pub(crate) fn stage() -> DrawList {
    let mut camera = Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
    camera.fov = 2.0 * libm::atanf(0.25);
    DrawList::new(camera)
}

pub(crate) fn draw(list: &DrawList) -> Image {
    Renderer::new().render(list, Size::new(150, 100).unwrap(), Quality::Final)
}

pub(crate) fn slab(center: Vec3, size: Vec3, rotation: Rotation, color: Color) -> Instance {
    let mut slab = Instance::new(
        Arc::new(Mesh::cuboid(Vec3::ONE)),
        Transform { translation: center, rotation, scale: size }.to_affine(),
        color,
    );
    slab.material.is_unlit = true;
    slab
}

pub(crate) fn linear(pixel: [u8; 4]) -> Vec3 {
    Color::from_srgb8([pixel[0], pixel[1], pixel[2]]).0
}

/// Where the plane through the origin is seen at a pixel.
pub(crate) fn on_wall(x: u32, y: u32) -> Vec3 {
    Vec3::new(x as f32 - 74.5, 49.5 - y as f32, 0.0) / 20.0
}

/// An unlit red square that faces the camera.
pub(crate) fn card(center: Vec3, side: f32) -> Instance {
    slab(center, Vec3::new(side, side, 0.0), Rotation::IDENTITY, RED)
}

/// A lit white ball at the origin.
pub(crate) fn ball(radius: f32) -> Instance {
    Instance::new(Arc::new(Lathe::FINE.sphere(radius)), Affine3::IDENTITY, Color::WHITE)
}

/// The light in the middle of the picture.
pub(crate) fn middle(list: &DrawList) -> Vec3 {
    linear(draw(list).pixel(75, 50))
}

/// The area of red in pixels, and its centre.
pub(crate) fn red_area(image: &Image) -> (f32, Vec2) {
    let places = (0..100).flat_map(|y| (0..150).map(move |x| (x, y)));
    let weighted = places.map(|(x, y)| Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 1.0) * linear(image.pixel(x, y)).x);
    let sum: Vec3 = weighted.sum();
    (sum.z, sum.truncate() / sum.z)
}

/// Particles that take no light.
pub(crate) fn unlit(look: Look, particles: impl IntoIterator<Item = Particle>) -> Swarm {
    let mut swarm = Swarm::new(look, particles.into_iter().collect());
    swarm.material.is_unlit = true;
    swarm
}

/// A matt white wall through the origin, facing the camera.
pub(crate) fn wall() -> Instance {
    let mut wall = slab(Vec3::ZERO, Vec3::new(20.0, 20.0, 0.0), Rotation::IDENTITY, Color::WHITE);
    (wall.material.is_unlit, wall.material.specular) = (false, 0.0);
    wall
}

pub(crate) fn texture(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Arc<Texture> {
    let (mut file, bytes): (_, Vec<u8>) =
        (Vec::new(), (0..side * side).flat_map(|index| texel(index % side, index / side)).collect());
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
    Arc::new(Texture::decode(file).unwrap())
}

#[track_caller]
pub(crate) fn assert_near(got: f32, want: f32, tolerance: f32) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want}");
}
