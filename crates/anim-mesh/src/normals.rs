//! Shading normals: how they are kept, and how they are found from a mesh's shape.

use std::sync::Arc;

use anim_math::Vec3;

use crate::Triangle;

/// The cosine of 40 degrees.
const SMOOTH: f32 = 0.766;

/// A vertex with more triangles than this is shaded flat, which keeps the work linear.
const MOST_AROUND_VERTEX: usize = 256;

/// The unit normal at each corner of each triangle.
#[derive(Clone, Debug)]
pub enum Normals {
    /// Three for each triangle.
    Own(Vec<[Vec3; 3]>),
    /// A sixth of the writing for a mesh that is made anew each frame, and half of the reading for one that is drawn.
    Shared {
        /// The normals.
        vectors: Vec<Vec3>,
        /// Each triangle's places among those.
        corners: Arc<[[u32; 3]]>,
    },
}

impl Normals {
    #[inline(always)]
    pub(crate) fn of(&self, triangle: usize) -> [Vec3; 3] {
        match self {
            Self::Own(normals) => normals[triangle],
            Self::Shared { vectors, corners } => {
                let [a, b, c] = corners[triangle];
                [vectors[a as usize], vectors[b as usize], vectors[c as usize]]
            }
        }
    }
}

/// Which of its neighbours a face is shaded smoothly with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Smoothing {
    /// Those that it meets at less than 40 degrees.
    #[default]
    ByAngle,
    Flat,
    /// Those of the same smoothing group.
    Group(u32),
}

/// Smooth across gentle edges, and split at sharp ones.
pub(crate) fn corner_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Normals {
    Normals::Own(grouped_normals(positions, triangles, |_| Smoothing::ByAngle))
}

/// Each triangle's own, at all its corners.
pub(crate) fn flat_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Normals {
    let normal = |corners: &[u32; 3]| Triangle(corners.map(|vertex| positions[vertex as usize])).normal_or_zero();
    Normals::Own(triangles.iter().map(|corners| [normal(corners).normalize_or(Vec3::Y); 3]).collect())
}

/// Faces are weighted by the angle at each corner (Thürmer and Wüthrich 1998), so that how one was split does not show.
pub(crate) fn grouped_normals(
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    smoothing: impl Fn(usize) -> Smoothing,
) -> Vec<[Vec3; 3]> {
    let corners_of = |triangle: usize| triangles[triangle].map(|vertex| positions[vertex as usize]);
    let flat: Vec<Vec3> =
        (0..triangles.len()).map(|triangle| Triangle(corners_of(triangle)).normal_or_zero()).collect();
    let angle = |corner: usize| {
        let points = corners_of(corner / 3);
        let [a, b] = [1, 2].map(|offset| points[(corner + offset) % 3] - points[corner % 3]);
        libm::atan2f(a.cross(b).length(), a.dot(b))
    };
    let vertices = triangles.as_flattened();
    let weighted: Vec<Vec3> = (0..vertices.len()).map(|corner| flat[corner / 3] * angle(corner)).collect();
    let mut corners: Vec<usize> = (0..vertices.len()).collect();
    corners.sort_by_key(|&corner| vertices[corner]);

    let mut normals: Vec<[Vec3; 3]> = flat.iter().map(|normal| [normal.normalize_or(Vec3::Y); 3]).collect();
    for fan in corners.chunk_by(|&a, &b| vertices[a] == vertices[b]).filter(|fan| fan.len() <= MOST_AROUND_VERTEX) {
        for &corner in fan {
            let alike = fan.iter().filter(|&&other| match smoothing(corner / 3) {
                Smoothing::ByAngle => flat[other / 3].dot(flat[corner / 3]) > SMOOTH,
                Smoothing::Flat => false,
                group => smoothing(other / 3) == group,
            });
            let normal = &mut normals[corner / 3][corner % 3];
            *normal = alike.map(|&other| weighted[other]).sum::<Vec3>().normalize_or(*normal);
        }
    }
    normals
}

/// One normal to a vertex, weighted by area.
pub(crate) fn smooth_normals(positions: &[Vec3], triangles: &Arc<[[u32; 3]]>) -> Normals {
    let mut sums = vec![Vec3::ZERO; positions.len()];
    for corners in triangles.iter() {
        let [a, b, c] = corners.map(|vertex| positions[vertex as usize]);
        let normal = (b - a).cross(c - a);
        corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
    }
    sums.iter_mut().for_each(|sum| *sum = sum.normalize_or(Vec3::Y));
    Normals::Shared { vectors: sums, corners: triangles.clone() }
}
