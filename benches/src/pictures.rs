//! What the rasterizer is timed on. `peers/raster.py` gives llvmpipe the same three crowds.

use std::f32::consts::TAU;
use std::sync::Arc;

use anim_math::{Affine3, Random, Rotation, Vec2, Vec3};
use anim_mesh::Mesh;
use anim_raster::{Camera, Color, DrawList, Instance, Light, LightKind, Look, Particle, Size, Swarm};
use anim_scene::{Document, Player, Scene};

const MILLION: u32 = 1_000_000;
const FULL_HD: Vec2 = Vec2::new(1920.0, 1080.0);

type Make = fn() -> Workload;

/// Each workload's name, and what makes it.
pub const WORKLOADS: [(&str, Make); 6] = [
    ("soup", soup),
    ("mesh", mesh),
    ("points", points),
    ("demo", demo),
    ("spheres", spheres),
    ("still-life", still_life),
];

/// One picture.
pub struct Workload {
    /// What is drawn.
    pub list: DrawList,
    /// At what size.
    pub size: Size,
}

/// A camera at the origin, and a sun with no shadows.
fn stage() -> Workload {
    let mut list = DrawList::new(Camera::looking_at(Vec3::ZERO, Vec3::NEG_Z * 10.0));
    list.lights.push(Light::new(LightKind::Sun { direction: -Vec3::new(0.48, 0.6, 0.64) }, Color::WHITE.scaled(0.9)));
    list.lights.push(Light::new(LightKind::Ambient, Color::WHITE.scaled(0.1)));
    Workload { list, size: Size::clamped(FULL_HD.x as u32, FULL_HD.y as u32) }
}

impl Workload {
    /// A scene at one time, at 720p.
    pub fn of(player: &mut Player, time: f64) -> Self {
        let size = Size::clamped(1280, 720);
        Self { list: player.draw_list(time, size).expect("the scene is sound"), size }
    }

    /// The point that is seen at `place`, whose sides run from -1 to 1.
    fn point(&self, place: Vec3) -> Vec3 {
        let half = self.list.camera.half_height();
        Vec3::new(place.x * half * FULL_HD.x / FULL_HD.y, place.y * half, -1.0) * (10.0 + place.z)
    }

    fn with_mesh(mut self, places: Vec<Vec3>, faces: impl Iterator<Item = [u32; 3]>, normals: &[Vec3]) -> Self {
        let mesh = Mesh::from_polygons(places.into_iter().map(|place| self.point(place)).collect(), faces);
        let mesh = Arc::new(mesh.expect("the faces are sound").with_normals(normals));
        self.list.meshes.push(Instance::new(mesh, Affine3::IDENTITY, Color(Vec3::new(0.9, 0.6, 0.3))));
        self
    }
}

fn bright(random: &mut Random) -> Vec3 {
    random.in_cube() * 0.4 + 0.6
}

/// A million separate triangles of 4 square pixels, at random places and depths.
fn soup() -> Workload {
    let mut random = Random::new(1);
    let mut places = Vec::new();
    // From the centre of such a triangle to a corner.
    let reach = (16.0 / 27f32.sqrt()).sqrt() * 2.0 / FULL_HD;
    for _ in 0..MILLION {
        let center = random.in_cube();
        let angle = random.unit() * TAU;
        let corner = |third: f32| Rotation::from_axis_angle(Vec3::Z, angle + third * TAU / 3.0) * Vec3::X;
        places.extend([0.0, 1.0, 2.0].map(|third| center + corner(third) * reach.extend(0.0)));
    }
    let normals: Vec<Vec3> = places.iter().map(|_| bright(&mut random)).collect();
    stage().with_mesh(places, (0..MILLION).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)), &normals)
}

/// A wavy sheet of 1000 by 500 quads that fills the picture.
fn mesh() -> Workload {
    let mut places = Vec::new();
    let mut normals = Vec::new();
    for (row, column) in (0..=500).flat_map(|row| (0..=1000).map(move |column| (row, column))) {
        let x = column as f32 / 500.0 - 1.0;
        let y = row as f32 / 250.0 - 1.0;
        let [across, up] = [x, y].map(|place| Rotation::from_axis_angle(Vec3::Z, 9.0 * place) * Vec3::X);
        places.push(Vec3::new(x, y, 0.1 * across.y * up.y));
        normals.push(Vec3::new(-0.9 * across.x * up.y, -0.9 * across.y * up.x, 1.0));
    }
    let corners = (0..500).flat_map(|row| (0..1000).map(move |column| 1001 * row + column));
    stage().with_mesh(
        places,
        corners.flat_map(|at| [[at, at + 1, at + 1001], [at + 1001, at + 1, at + 1002]]),
        &normals,
    )
}

/// A million opaque points of 2 by 2 pixels, each of its own colour.
fn points() -> Workload {
    let mut stage = stage();
    let mut random = Random::new(1);
    let particles =
        (0..MILLION).map(|_| Particle::new(stage.point(random.in_cube()), 0.0, Color(bright(&mut random)))).collect();
    stage.list.swarms.push(Swarm::new(Look::Point { pixels: 2.0 }, particles));
    stage
}

fn player(text: &str) -> Player {
    let scene = Document::parse("scene.toml", text).and_then(|document| Scene::compile(&document));
    Player::new(scene.expect("the scene is sound"))
}

fn of_scene(text: &str, time: f64) -> Workload {
    Workload::of(&mut player(text), time)
}

/// Glass, chrome, brushed gold and paint on a floor, under a sun and a sky.
fn still_life() -> Workload {
    of_scene(include_str!("still-life.toml"), 0.0)
}

/// 20,000 particles of liquid, which slosh in a glass.
pub fn glass_of_liquid() -> Player {
    player(include_str!("glass.toml"))
}

/// The window's demo, in full flight.
fn demo() -> Workload {
    of_scene(include_str!("../../crates/anim-viewer/src/window/demo.toml"), 3.0)
}

/// 100,000 lit spheres about 5 pixels across, in a block over a floor, with the default lights and their shadows.
fn spheres() -> Workload {
    let mut stage = of_scene("format = 1\nduration = 1\nnode.floor.shape.kind = 'plane'", 0.0);
    let mut random = Random::new(1);
    let sphere =
        |_| Particle::new(random.in_cube() * Vec3::new(2.0, 1.0, 1.0) + Vec3::Y, 0.015, Color(bright(&mut random)));
    stage.list.swarms.push(Swarm::new(Look::Sphere, (0..100_000).map(sphere).collect()));
    stage
}
