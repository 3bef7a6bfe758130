//! The shapes that emitters fill.

use std::f32::consts::TAU;
use std::fmt;
use std::sync::Arc;

use anim_math::{Random, Vec3};
use anim_mesh::Mesh;

/// Where in an emitter's frame particles start. Each is filled evenly, and all but a mesh are centred on the origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EmitterShape {
    /// The origin. Its normal points every way.
    Point,
    /// Inside a sphere of this radius. The normal points away from the centre.
    Ball(f32),
    /// On a sphere of this radius.
    Sphere(f32),
    /// Inside a box with these sides. The normal points away from the centre.
    Box(Vec3),
    /// On a disc of this radius in the XZ plane, whose normal is +Y.
    Disc(f32),
    /// On a mesh's triangles.
    Mesh(Arc<MeshSurface>),
}

impl EmitterShape {
    /// A point and its normal.
    pub(super) fn sample(&self, random: &mut Random, needs_normal: bool) -> (Vec3, Vec3) {
        match *self {
            Self::Point => (Vec3::ZERO, if needs_normal { random.in_cone(-1.0) } else { Vec3::Y }),
            Self::Ball(radius) | Self::Sphere(radius) => {
                let normal = random.in_cone(-1.0);
                let depth = if matches!(self, Self::Ball(_)) { libm::cbrtf(random.unit()) } else { 1.0 };
                (normal * (radius * depth), normal)
            }
            Self::Box(size) => {
                let point = random.in_cube() * size * 0.5;
                (point, point.normalize_or(Vec3::Y))
            }
            Self::Disc(radius) => {
                let (sin, cos) = libm::sincosf(TAU * random.unit());
                (Vec3::new(cos, 0.0, sin) * (radius * random.unit().sqrt()), Vec3::Y)
            }
            Self::Mesh(ref surface) => surface.sample(random),
        }
    }
}

/// A mesh made ready for picking points evenly by area.
pub struct MeshSurface {
    mesh: Arc<Mesh>,
    /// The area up to and including each triangle.
    areas: Vec<f64>,
}

impl MeshSurface {
    /// Measures the mesh's triangles.
    pub fn new(mesh: Arc<Mesh>) -> Self {
        let mut total = 0.0;
        let add = |index: usize| {
            total += f64::from(mesh.triangle(index).area());
            total
        };
        Self { areas: (0..mesh.triangles().len()).map(add).collect(), mesh }
    }

    fn sample(&self, random: &mut Random) -> (Vec3, Vec3) {
        let Some((total, others)) = self.areas.split_last() else { return (Vec3::ZERO, Vec3::Y) };
        let area = total * (random.bits() as f64 / u64::MAX as f64);
        let triangle = self.mesh.triangle(others.partition_point(|&so_far| so_far <= area));
        let ([a, b, c], u, v) = (triangle.0, random.unit(), random.unit());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        (a + (b - a) * u + (c - a) * v, triangle.normal_or_zero())
    }
}

impl fmt::Debug for MeshSurface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("MeshSurface").field(&self.mesh).finish()
    }
}
