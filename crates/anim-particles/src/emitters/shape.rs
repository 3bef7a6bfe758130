//! The shapes that emitters fill.

use std::fmt;
use std::sync::Arc;

use anim_math::simd::{Lanes, Vec3Lanes, sin_cos};
use anim_math::{RandomLanes, Vec3};
use anim_mesh::Mesh;
use fearless_simd::{i32x16, prelude::*};

/// Where in an emitter's frame particles start. Each is filled evenly, and all but a mesh are centred on the origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EmitterShape {
    /// The origin. Its normal points every way.
    Point,
    /// Inside a sphere of this radius. The normal points away from the centre.
    Ball(f32),
    /// Emits on a sphere of this radius.
    Sphere(f32),
    /// Inside a box with these sides. The normal points away from the centre.
    Box(Vec3),
    /// Emits on a disc of this radius in the XZ plane, whose normal is +Y.
    Disc(f32),
    /// Emits on a mesh's triangles.
    Mesh(Arc<MeshSurface>),
}

anim_math::content!(
    enum EmitterShape {
        Point,
        Ball(own),
        Sphere(own),
        Box(own),
        Disc(own),
        Mesh(own),
    }
);

impl EmitterShape {
    /// A point and its normal in each lane.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(
        &self,
        simd: S,
        random: &mut RandomLanes<S>,
        needs_normal: bool,
    ) -> [Vec3Lanes<S>; 2] {
        let origin = Vec3Lanes::splat(simd, Vec3::ZERO);
        let up = Vec3Lanes::splat(simd, Vec3::Y);
        match *self {
            Self::Point => [origin, if needs_normal { random.in_cone(-1.0) } else { up }],
            Self::Sphere(radius) => {
                let normal = random.in_cone(-1.0);
                [normal * radius, normal]
            }
            Self::Ball(radius) => {
                let normal = random.in_cone(-1.0);
                [normal * (cube_root(random.unit()) * radius), normal]
            }
            Self::Box(size) => {
                let unit = Vec3Lanes { x: random.unit(), y: random.unit(), z: random.unit() };
                let point = (unit - Vec3Lanes::splat(simd, Vec3::splat(0.5))).times(Vec3Lanes::splat(simd, size));
                [point, direction_or_up(simd, point)]
            }
            Self::Disc(radius) => {
                let (sin, cos) = sin_cos(random.unit());
                [Vec3Lanes { x: cos, y: origin.y, z: sin } * (random.unit().sqrt() * radius), up]
            }
            Self::Mesh(ref surface) => {
                let (bits, u, v) = (random.bits(), random.unit(), random.unit());
                let [mut points, mut normals] = [origin, up];
                for (lane, bits) in bits.into_iter().enumerate() {
                    let (point, normal) = surface.sample(bits as f64 / u64::MAX as f64, u[lane], v[lane]);
                    points.set_lane(lane, point);
                    normals.set_lane(lane, normal);
                }
                [points, normals]
            }
        }
    }
}

/// Each vector at unit length, or +Y if it has none.
#[inline(always)]
pub(super) fn direction_or_up<S: Simd>(simd: S, vector: Vec3Lanes<S>) -> Vec3Lanes<S> {
    let length = vector.length();
    Vec3Lanes::select(
        length.simd_gt(1e-18),
        vector * (Lanes::splat(simd, 1.0) / length),
        Vec3Lanes::splat(simd, Vec3::Y),
    )
}

/// The cube root of numbers from 0 to 1. A third of the exponent is within 4% of the root, and Newton's method does the
/// rest.
#[inline(always)]
fn cube_root<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    let third = (value.to_bits().cast_signed().to_float::<Lanes<S>>() * (1.0 / 3.0)).to_int::<i32x16<S>>();
    let mut root = Lanes::from_bits((third + 709_921_077).cast_unsigned());
    for _ in 0..3 {
        root = (root * 2.0 + value / (root * root)) * (1.0 / 3.0);
    }
    root
}

/// A mesh made ready for picking points evenly by area.
pub struct MeshSurface {
    mesh: Arc<Mesh>,
    /// The area up to and including each triangle.
    areas: Vec<f64>,
}

/// Its areas follow from its mesh.
impl anim_math::Content for MeshSurface {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.mesh.append_to(bytes);
    }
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

    /// The point and the normal that three even numbers from 0 to 1 pick.
    fn sample(&self, share: f64, u: f32, v: f32) -> (Vec3, Vec3) {
        let Some((total, others)) = self.areas.split_last() else { return (Vec3::ZERO, Vec3::Y) };
        let triangle = self.mesh.triangle(others.partition_point(|&so_far| so_far <= total * share));
        let [a, b, c] = triangle.0;
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        (a + (b - a) * u + (c - a) * v, triangle.normal_or_zero())
    }
}

impl fmt::Debug for MeshSurface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("MeshSurface").field(&self.mesh).finish()
    }
}
