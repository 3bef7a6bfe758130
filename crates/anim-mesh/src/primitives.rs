//! Simple solids, centred on the origin. Round ones stand along Y.

use std::f32::consts::TAU;

use anim_math::{Bounds, Vec2, Vec3};

use crate::lathe::on_circle;
use crate::mesh::Polygons;
use crate::{Lathe, Mesh, Paint};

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
        Lathe::USUAL.sphere(radius)
    }

    /// A cylinder with round ends, whose centres are `length` apart.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Lathe::USUAL.capsule(radius, length)
    }

    /// A cylinder with flat ends.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Lathe::USUAL.cylinder(radius, height)
    }

    /// A cone with its tip at the top.
    pub fn cone(radius: f32, height: f32) -> Self {
        Lathe::USUAL.cone(radius, height)
    }

    /// A ring in the XZ plane: a tube of radius `tube` along a circle of `radius`.
    pub fn torus(radius: f32, tube: f32) -> Self {
        Lathe::USUAL.torus(radius, tube)
    }
}
