//! Simple solids, centred on the origin. Round ones stand along Y.

use std::f32::consts::{FRAC_PI_2, TAU};

use anim_math::{Bounds, Vec2, Vec3};

use crate::Mesh;

/// The sides of a round solid.
const SIDES: u32 = 32;

impl Mesh {
    /// A box with sides of `size`.
    pub fn cuboid(size: Vec3) -> Self {
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self::from_valid_triangles(Bounds { min: size * -0.5, max: size * 0.5 }.corners().to_vec(), triangles)
    }

    /// A rectangle in the XZ plane that faces +Y.
    pub fn plane(size: Vec2) -> Self {
        let corner = |(x, z): (f32, f32)| Vec3::new(x * size.x, 0.0, z * size.y);
        let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)].map(corner);
        Self::from_valid_triangles(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]])
    }

    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A cylinder with round ends, whose centres are `length` apart.
    pub fn capsule(radius: f32, length: f32) -> Self {
        let quarter = (0..=SIDES / 4).map(|step| match step {
            0 => Vec2::new(0.0, radius + 0.5 * length),
            _ => on_circle(FRAC_PI_2 - TAU * step as f32 / SIDES as f32) * radius + Vec2::Y * (0.5 * length),
        });
        let upper: Vec<Vec2> = quarter.collect();
        let lower = upper.iter().map(|point| Vec2::new(point.x, -point.y));
        let skipped = usize::from(length == 0.0);
        lathe(&lower.chain(upper.iter().rev().skip(skipped).copied()).collect::<Vec<_>>())
    }

    /// A cylinder with flat ends.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        lathe(&[(0.0, -0.5), (radius, -0.5), (radius, 0.5), (0.0, 0.5)].map(|(x, y)| Vec2::new(x, y * height)))
    }

    /// A cone with its tip at the top.
    pub fn cone(radius: f32, height: f32) -> Self {
        lathe(&[(0.0, -0.5), (radius, -0.5), (0.0, 0.5)].map(|(x, y)| Vec2::new(x, y * height)))
    }

    /// A ring in the XZ plane: a tube of radius `tube` along a circle of `radius`.
    pub fn torus(radius: f32, tube: f32) -> Self {
        let steps = SIDES / 2;
        let point = |step: u32| Vec2::X * radius + on_circle(TAU * (step % steps) as f32 / steps as f32) * tube;
        lathe(&(0..=steps).map(point).collect::<Vec<_>>())
    }
}

fn on_circle(radians: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(radians);
    Vec2::new(cos, sin)
}

/// Turns a profile of (distance from the axis, height) about Y. One that ends where it starts is closed.
fn lathe(profile: &[Vec2]) -> Mesh {
    let mut positions = Vec::new();
    let mut rings: Vec<(u32, u32)> = Vec::new();
    for point in profile {
        if !rings.is_empty() && *point == profile[0] {
            rings.push(rings[0]);
            continue;
        }
        let count = if point.x == 0.0 { 1 } else { SIDES };
        rings.push((positions.len() as u32, count));
        let around = (0..count).map(|side| on_circle(TAU * side as f32 / SIDES as f32) * point.x);
        positions.extend(around.map(|plan| Vec3::new(plan.x, point.y, -plan.y)));
    }
    let mut triangles = Vec::new();
    for (pair, side) in rings.windows(2).flat_map(|pair| (0..SIDES).map(move |side| (pair, side))) {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(ring, next)| pair[ring].0 + (side + next) % pair[ring].1);
        triangles.extend([(a != b).then_some([a, b, c]), (c != d).then_some([a, c, d])].into_iter().flatten());
    }
    Mesh::from_valid_triangles(positions, triangles)
}
