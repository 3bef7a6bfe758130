//! Nearest points, and when in a step two things come nearest.

use anim_math::Vec3;

/// The most advances in following two things.
pub(super) const MOST_ROUNDS: usize = 4;

/// How two things lie at some share of a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Near<T> {
    /// Between their surfaces; below zero if they overlap.
    pub(super) gap: f32,
    /// From the second to the first.
    pub(super) normal: Vec3,
    /// How much the gap would shrink in a whole step.
    pub(super) closing: f32,
    pub(super) place: T,
}

/// The gaps within which a contact is listed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margins {
    /// Things this near count as touching.
    pub(super) tight: f32,
    /// Things that will pass this near may yet be driven together.
    pub(super) loose: f32,
}

impl Margins {
    #[inline]
    pub(super) fn and(self, other: Self) -> Self {
        Self { tight: self.tight + other.tight, loose: self.loose + other.loose }
    }

    #[inline]
    pub(super) fn admit<T>(self, near: &Near<T>) -> bool {
        near.gap - near.closing.max(0.0) < self.loose
    }

    /// Follows two things to where they touch or pass, by conservative advancement (Mirtich 1996). `at` gives how they lie
    /// at a share of the step. The result has the normal there, and the gap along it at the start. The normal at the start
    /// would stop what is only passing by.
    #[inline]
    pub(super) fn approach<T>(self, at: impl Fn(f32) -> Option<Near<T>>) -> Option<Near<T>> {
        let mut share = 0.0;
        for round in 0.. {
            let near = at(share)?;
            let least = near.gap - near.closing.max(0.0) * (1.0 - share);
            if near.gap < self.tight || least > 0.0 || round == MOST_ROUNDS {
                let gap = if round == 0 { near.gap } else { (near.gap + near.closing * share).max(0.0) };
                return (least < self.loose).then_some(Near { gap, ..near });
            }
            share += (near.gap - 0.5 * self.tight) / near.closing;
        }
        None
    }
}

/// The share of the way along a segment at which it is nearest to `point`.
#[inline]
fn along_segment([from, to]: [Vec3; 2], point: Vec3) -> f32 {
    ((point - from).dot(to - from) / (to - from).length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The barycentric coordinates of a triangle's nearest point to `point`. The triangle may be degenerate.
#[inline]
pub(super) fn in_triangle([a, b, c]: [Vec3; 3], point: Vec3) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let areas = Vec3::new(
        (c - b).cross(point - b).dot(normal),
        (a - c).cross(point - c).dot(normal),
        (b - a).cross(point - a).dot(normal),
    );
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let corners = [a, b, c];
    let mut best = (f32::INFINITY, Vec3::X);
    for opposite in (0..3).filter(|&corner| areas[corner] <= 0.0) {
        let [from, to] = [(opposite + 1) % 3, (opposite + 2) % 3];
        let share = along_segment([corners[from], corners[to]], point);
        let distance = (corners[from] + (corners[to] - corners[from]) * share).distance_squared(point);
        if distance < best.0 {
            best = (distance, Vec3::AXES[from] * (1.0 - share) + Vec3::AXES[to] * share);
        }
    }
    best.1
}

#[inline]
pub(super) fn weighted([a, b, c]: [Vec3; 3], weights: Vec3) -> Vec3 {
    a + (b - a) * weights.y + (c - a) * weights.z
}

#[cfg(test)]
mod tests {
    use anim_math::Random;
    use anim_mesh::Triangle;

    use super::*;

    #[test]
    fn no_point_of_a_triangle_is_nearer() {
        let mut random = Random::new(3);
        for round in 0..300 {
            let [a, b, c, point] = [(); 4].map(|()| random.in_cube());
            let corners = [a, b, if round % 4 == 0 { b } else { c }];
            let offset = point - weighted(corners, in_triangle(corners, point));
            assert!(offset.abs_diff_eq(Triangle(corners).offset_to(point), 1e-4));
        }
    }
}
