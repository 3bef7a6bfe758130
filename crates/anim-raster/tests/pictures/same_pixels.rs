use std::sync::Arc;

use anim_math::simd::SimdLevel;
use anim_math::{Affine3, Random, Vec2, Vec3};
use anim_mesh::{Mapping, Mesh};
use anim_raster::*;

use crate::support::*;

/// Some of everything. Points at one depth, whose order decides which shows, are enough to be shared among threads.
fn everything() -> DrawList {
    let mut list = stage();
    let mut random = Random::new(1);
    let shadows = Shadows::with_softness(0.1);
    let spot = LightKind::Spot { position: Vec3::ONE * 3.0, cone: Cone::new(Vec3::NEG_ONE, 0.3, 0.6) };
    let kinds = [LightKind::Sun { direction: Vec3::NEG_ONE }, LightKind::Point { position: Vec3::Z }, spot];
    list.lights = kinds.map(|kind| Light::new(kind, Color::WHITE).with_shadows(shadows)).into();
    let picture = texture(19, |x, y| [13 * x as u8, 13 * y as u8, 99, (x * y) as u8]);
    let ring = Mesh::torus(2.0, 0.7).with_texture(picture.clone(), Mapping::Box, Vec2::splat(9.0));
    list.meshes = vec![wall(), Instance::new(Arc::new(ring), Affine3::from_translation(Vec3::NEG_Y), Color::WHITE)];
    (list.meshes[0].checker, list.fog) = (Some(Checker::new(Vec2::splat(0.03), RED)), Some(Fog::new(9.0, 14.0)));
    let sprites = [Sprite::Soft, Sprite::Glow, Sprite::Flame, Sprite::Snow, Sprite::Picture(picture)].map(Look::Sprite);
    let others = [Look::Sphere, Look::Streak { seconds: 0.3 }, Look::Mesh(Arc::new(Mesh::cuboid(Vec3::ONE)))];
    for look in sprites.into_iter().chain(others) {
        let particle = |_| {
            let mut particle =
                Particle::new(random.in_cube() * 3.0, 0.12 * random.unit(), Color(random.in_cube().abs()));
            (particle.velocity, particle.turn, particle.opacity) =
                (random.in_cube(), random.unit(), 2.0 * random.unit());
            particle
        };
        list.swarms.push(Swarm::new(look, (0..1200).map(particle).collect()));
    }
    let point = |_| Particle::new((random.in_cube() * 0.5).with_z(5.0), 0.0, Color(random.in_cube().abs()));
    list.swarms.push(Swarm::new(Look::Point { pixels: 2.0 }, (0..20_000).map(point).collect()));
    list.lines.push(Line::new([Vec3::splat(-20.0), Vec3::new(3.0, 2.0, 20.0)], GREEN));
    list
}

/// All that takes rays, a volume or the film.
fn everything_in_light() -> DrawList {
    let mut list = everything();
    let mut random = Random::new(2);
    let mut sky = Sky::even(Color::WHITE.scaled(0.4));
    sky.panorama = Some(Arc::new(Panorama::from_fn(32, |way| way.abs() + f32::from(way.y > 0.97) * 90.0)));
    list.sky = Some(sky);
    list.swarms.iter_mut().for_each(|swarm| swarm.particles.truncate(60));
    for (place, metallic, roughness, transmission) in
        [(-2.0, 1.0, 0.0, 0.0), (-0.7, 1.0, 0.3, 0.0), (0.7, 0.0, 0.0, 1.0), (2.0, 0.0, 0.3, 1.0)]
    {
        let mut ball = ball(0.6);
        ball.affine = Affine3::from_translation(Vec3::new(place, 1.0, 2.0));
        ball.material.metallic = Some(metallic);
        ball.material.roughness = Some(roughness);
        ball.material.transmission = Some(transmission);
        list.meshes.push(ball);
    }
    list.meshes[1].material.opacity = 0.7;
    let puff = |_| Particle::new(random.in_cube() + Vec3::new(2.0, -1.0, 2.0), 0.2, Color::WHITE);
    list.swarms.push(Swarm::new(Look::Volume { cell: 0.1 }, (0..200).map(puff).collect()));
    list.camera.lens = Some(Lens::new(0.3, 8.0));
    list.grade.tone_map = ToneMap::Neutral;
    list.grade.bloom = 0.2;
    let mut later = list.clone();
    later.meshes[2].affine = Affine3::from_translation(Vec3::new(-1.5, 1.2, 2.0));
    list.blur_towards(&later, 0.05);
    list
}

#[test]
fn any_threads_instruction_set_and_earlier_picture_give_the_same_pixels() {
    let size = Size::clamped(150, 100);
    let mut hashes = Vec::new();
    for list in [everything(), everything_in_light()] {
        for quality in [Quality::Draft, Quality::Final] {
            let want = Renderer::new().render(&list, size, quality);
            hashes.push(anim_math::hash_bytes(want.pixels().as_flattened()));
            for (level, threads) in SimdLevel::available().into_iter().cycle().zip([1, 3, 2, 5]) {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let mut renderer = Renderer::with_simd_level(level);
                renderer.render(&list, Size::clamped(70, 170), quality);
                assert!(pool.install(|| renderer.render(&list, size, quality)) == want, "{level}, {quality:?}");
            }
        }
    }
    // They are the same on every machine. A change to how anything is drawn changes them.
    let want = [0x1382_34cf_5207_fedf, 0x2b8b_adaa_963e_4ca6, 0xb03d_55b4_c82b_0ff0, 0x8513_707e_0da4_e1bc];
    assert_eq!(hashes, want, "the pixels hash to {hashes:#x?}");
}
