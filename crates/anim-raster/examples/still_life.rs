//! A ring and a ball on a chequered floor, in sunlight. The picture is written as a PPM file.

use std::sync::Arc;

use anim_math::{Affine3, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_raster::{
    Camera, Checker, Color, DrawList, Instance, Light, LightKind, Look, Particle, Quality, Renderer, Shadows, Size,
    Swarm,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut list = DrawList::new(Camera::looking_at(Vec3::new(0.0, 2.5, 4.5), Vec3::Y * 0.3));
    let sun = Light::new(LightKind::Sun { direction: Vec3::new(1.0, -1.5, -0.5) }, Color::WHITE);
    list.lights.push(sun.with_shadows(Shadows::with_softness(0.05)));
    list.lights.push(Light::new(LightKind::Ambient, Color::WHITE.scaled(0.25)));

    let mut floor = Instance::new(Arc::new(Mesh::plane(Vec2::splat(6.0))), Affine3::IDENTITY, Color::WHITE.scaled(0.7));
    floor.checker = Some(Checker::new(Vec2::splat(0.5), Color::WHITE.scaled(0.4)));
    let lifted = Affine3::from_translation(Vec3::Y * 0.2);
    let ring = Instance::new(Arc::new(Mesh::torus(1.0, 0.2)), lifted, Color::from_srgb8([230, 120, 40]));
    list.meshes.extend([floor, ring]);

    // A sphere of a swarm needs no triangles.
    let ball = Particle::new(Vec3::Y * 0.5, 0.5, Color::from_srgb8([60, 120, 220]));
    list.swarms.push(Swarm::new(Look::Sphere, vec![ball]));

    // Keep the renderer from frame to frame, and it reuses its memory.
    let size = Size::new(640, 360)?;
    let image = Renderer::new().render(&list, size, Quality::Final);

    let mut file = format!("P6 {} {} 255\n", size.width(), size.height()).into_bytes();
    file.extend(image.pixels().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]));
    let path = std::env::temp_dir().join("still_life.ppm");
    std::fs::write(&path, file)?;
    println!("wrote {}, whose middle pixel is {:?}", path.display(), image.pixel(320, 180));
    Ok(())
}
