//! Simple solids, centred on the origin. Round ones stand along Y.

use std::f32::consts::{FRAC_PI_2, TAU};

use anim_math::{Bounds, Vec2, Vec3};

use crate::mesh::Polygons;
use crate::{Mesh, Paint};

/// The sides of a round solid.
const SIDES: u32 = 32;

impl Mesh {
    /// A box with sides of `size`.
    pub fn cuboid(size: Vec3) -> Self {
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self::from_valid_triangles(Bounds { min: size * -0.5, max: size * 0.5 }.corners().to_vec(), triangles)
            .cut_from(Polygons::new(faces))
    }

    /// A rectangle in the XZ plane that faces +Y.
    pub fn plane(size: Vec2) -> Self {
        let corner = |(x, z): (f32, f32)| Vec3::new(x * size.x, 0.0, z * size.y);
        let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)].map(corner);
        Self::from_valid_triangles(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).cut_from(Polygons::new([[0, 1, 2, 3]]))
    }

    /// A parallelogram with `counts` vertices, at least two, along its `sides`. Vertex `j * counts[0] + i` is the `i`-th
    /// along the first side. A texture's top left is at `corner`, and its top runs along the first side.
    pub fn grid(corner: Vec3, sides: [Vec3; 2], counts: [u32; 2]) -> Self {
        let [across, down] = counts.map(|count| count.max(2));
        let place = |vertex: u32| {
            Vec2::new((vertex % across) as f32 / (across - 1) as f32, (vertex / across) as f32 / (down - 1) as f32)
        };
        let positions = (0..across * down).map(place).map(|place| corner + sides[0] * place.x + sides[1] * place.y);
        let firsts = (0..down - 1).flat_map(|row| (0..across - 1).map(move |column| row * across + column));
        let triangles: Vec<_> =
            firsts.clone().flat_map(|a| [[a, a + across, a + across + 1], [a, a + across + 1, a + 1]]).collect();
        let paint =
            Paint { coordinates: triangles.iter().map(|corners| corners.map(place)).collect(), ..Paint::default() };
        Self::smooth(positions.collect(), triangles.into())
            .with_paint(paint)
            .cut_from(Polygons::new(firsts.map(|a| [a, a + across, a + across + 1, a + 1])))
    }

    /// A round tube through `points`, which comes to a point beyond each end. It is empty with fewer than two.
    pub fn tube(points: &[Vec3], radius: f32) -> Self {
        const AROUND: u32 = 8;
        let mut positions = Vec::new();
        let mut side = Vec3::ZERO;
        let mut along = Vec3::Y;
        for index in (0..points.len()).filter(|_| points.len() > 1) {
            along = (points[(index + 1).min(points.len() - 1)] - points[index.saturating_sub(1)]).normalize_or(along);
            // Each ring is turned as little as it can be from the last, so that the tube does not twist.
            side = side.reject_from_normalized(along).try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
            let plans = (0..AROUND).map(|step| on_circle(TAU * step as f32 / AROUND as f32) * radius);
            positions.extend((index == 0).then(|| [points[0] - along * radius; AROUND as usize]).into_iter().flatten());
            positions.extend(plans.map(|plan| points[index] + side * plan.x + along.cross(side) * plan.y));
            positions.extend(
                (index + 1 == points.len())
                    .then(|| [points[index] + along * radius; AROUND as usize])
                    .into_iter()
                    .flatten(),
            );
        }
        let quads =
            (0..(positions.len() as u32).saturating_sub(AROUND)).map(|a| [a, a - a % AROUND + (a + 1) % AROUND]);
        Self::smooth(positions, quads.flat_map(|[a, b]| [[a, b, b + AROUND], [a, b + AROUND, a + AROUND]]).collect())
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
    let mut faces = Vec::new();
    for (pair, side) in rings.windows(2).flat_map(|pair| (0..SIDES).map(move |side| (pair, side))) {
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
