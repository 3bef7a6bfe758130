//! Round solids, centred on the origin and standing along Y.

use std::f32::consts::{FRAC_PI_2, TAU};

use anim_math::{Vec2, Vec3};

use crate::Mesh;
use crate::mesh::Polygons;

/// Makes round solids with some number of sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lathe {
    sides: u32,
}

impl Lathe {
    /// That of [`Mesh::sphere`] and the others.
    pub const USUAL: Self = Self { sides: 32 };
    /// One whose sides do not show from close up.
    pub const FINE: Self = Self { sides: 80 };

    /// A sphere.
    pub fn sphere(self, radius: f32) -> Mesh {
        self.capsule(radius, 0.0)
    }

    /// A cylinder with round ends, whose centres are `length` apart.
    pub fn capsule(self, radius: f32, length: f32) -> Mesh {
        let quarter = (0..=self.sides / 4).map(|step| match step {
            0 => Vec2::new(0.0, radius + 0.5 * length),
            _ => on_circle(FRAC_PI_2 - TAU * step as f32 / self.sides as f32) * radius + Vec2::Y * (0.5 * length),
        });
        let upper: Vec<Vec2> = quarter.collect();
        let lower = upper.iter().map(|point| Vec2::new(point.x, -point.y));
        let skipped = usize::from(length == 0.0);
        self.turn(&lower.chain(upper.iter().rev().skip(skipped).copied()).collect::<Vec<_>>())
    }

    /// A cylinder with flat ends.
    pub fn cylinder(self, radius: f32, height: f32) -> Mesh {
        self.turn(&[(0.0, -0.5), (radius, -0.5), (radius, 0.5), (0.0, 0.5)].map(|(x, y)| Vec2::new(x, y * height)))
    }

    /// A cone with its tip at the top.
    pub fn cone(self, radius: f32, height: f32) -> Mesh {
        self.turn(&[(0.0, -0.5), (radius, -0.5), (0.0, 0.5)].map(|(x, y)| Vec2::new(x, y * height)))
    }

    /// A ring in the XZ plane: a tube of radius `tube` along a circle of `radius`.
    pub fn torus(self, radius: f32, tube: f32) -> Mesh {
        let steps = self.sides / 2;
        let point = |step: u32| Vec2::X * radius + on_circle(TAU * (step % steps) as f32 / steps as f32) * tube;
        self.turn(&(0..=steps).map(point).collect::<Vec<_>>())
    }

    /// Turns a profile of (distance from the axis, height) about Y. Its faces point to the right of the way that it runs, so
    /// outwards where it rises. One that ends where it starts is closed.
    pub fn turn(self, profile: &[Vec2]) -> Mesh {
        let mut positions = Vec::new();
        let mut rings: Vec<(u32, u32)> = Vec::new();
        for point in profile {
            if !rings.is_empty() && *point == profile[0] {
                rings.push(rings[0]);
                continue;
            }
            let count = if point.x == 0.0 { 1 } else { self.sides };
            rings.push((positions.len() as u32, count));
            let around = (0..count).map(|side| on_circle(TAU * side as f32 / self.sides as f32) * point.x);
            positions.extend(around.map(|plan| Vec3::new(plan.x, point.y, -plan.y)));
        }
        let mut triangles = Vec::new();
        let mut faces = Vec::new();
        for (pair, side) in rings.windows(2).flat_map(|pair| (0..self.sides).map(move |side| (pair, side))) {
            let [a, b, c, d] =
                [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(ring, next)| pair[ring].0 + (side + next) % pair[ring].1);
            triangles.extend([(a != b).then_some([a, b, c]), (c != d).then_some([a, c, d])].into_iter().flatten());
            faces.extend(
                (a != b || c != d)
                    .then(|| [Some(a), (a != b).then_some(b), Some(c), (c != d).then_some(d)].into_iter().flatten()),
            );
        }
        Mesh::from_valid_triangles(positions, triangles).cut_from(Polygons::new(faces))
    }
}

pub(crate) fn on_circle(radians: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(radians);
    Vec2::new(cos, sin)
}
