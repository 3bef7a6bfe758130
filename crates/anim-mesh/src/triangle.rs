//! One triangle's geometry.

use anim_math::{Bounds, Vec3};

/// Three corners, anticlockwise from the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub [Vec3; 3]);

impl Triangle {
    /// The unit normal; zero if the triangle has no area.
    pub fn normal_or_zero(&self) -> Vec3 {
        self.twice_area_normal().normalize_or_zero()
    }

    /// The area.
    pub fn area(&self) -> f32 {
        0.5 * self.twice_area_normal().length()
    }

    /// The box around it.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.0)
    }

    /// The vector to `point` from the nearest point of the triangle, which may be degenerate.
    ///
    /// Over the face it lies exactly along the normal, so that things slide on a large triangle without jitter.
    pub fn offset_to(&self, point: Vec3) -> Vec3 {
        let normal = self.twice_area_normal();
        let [a, b, c] = self.0;
        let edges = [(b - a, point - a), (c - b, point - b), (a - c, point - c)];
        if edges.iter().all(|(edge, reach)| edge.cross(*reach).dot(normal) > 0.0) {
            return normal * (edges[0].1.dot(normal) / normal.length_squared());
        }
        let from_edge = |(edge, reach): (Vec3, Vec3)| {
            reach - edge * (reach.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let nearer = |a: Vec3, b: Vec3| if b.length_squared() < a.length_squared() { b } else { a };
        let [first, second, third] = edges.map(from_edge);
        nearer(nearer(first, second), third)
    }

    #[inline]
    fn twice_area_normal(&self) -> Vec3 {
        (self.0[1] - self.0[0]).cross(self.0[2] - self.0[0])
    }
}
