//! Automatic skin weights, by bone heat (Baran and Popović 2007).
//!
//! ```text
//! (L + A H) w = A H p
//! ```
//!
//! `w` is one bone's weight at each vertex, `L` the cotangent Laplacian, and `A` each vertex's area. `p` is 1 where that bone
//! is the nearest that the vertex can see from inside the mesh, and `H` is one over the squared distance to the nearest. So
//! weight spreads along the surface, and does not leap from one leg to the other.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::Vec3;
use anim_mesh::{Mesh, TriangleTree};
use rayon::prelude::*;

use crate::{Bone, Skin, SkinError};

/// The bones that move one vertex.
const WIDTH: usize = 4;

/// The nearest segments that a vertex tries to see.
const CANDIDATES: usize = 4;

const MOST_STEPS: usize = 400;
const TOLERANCE: f64 = 1e-4;

/// A line inside a mesh that one of a skin's bones moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// The index of the bone.
    pub bone: u16,
    /// In the mesh's frame. They may be one point.
    pub ends: [Vec3; 2],
}

impl Segment {
    fn nearest_to(&self, point: Vec3) -> Vec3 {
        let [from, to] = self.ends;
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        from.lerp(to, share.clamp(0.0, 1.0))
    }
}

/// `L + A H`, for the welded vertices.
struct System {
    edges: Vec<([usize; 2], f64)>,
    diagonal: Vec<f64>,
    /// For each vertex, its `A H`, and the bones that are nearest.
    sources: Vec<(f64, Vec<u16>)>,
}

impl Skin {
    /// Weights for `mesh`, from where the `segments` of its `bones` lie in it. The mesh may be open, or in several pieces.
    pub fn automatic(mesh: &Arc<Mesh>, bones: Vec<Bone>, segments: &[Segment]) -> Result<Self, SkinError> {
        let welds = mesh.welds();
        let system = System::new(mesh, &welds, segments);
        let mut influences = vec![[(0, 0.0); WIDTH]; welds.len()];
        let ids: Vec<u16> = (0..=u16::MAX).take(bones.len()).collect();
        for batch in ids.chunks(16) {
            for (bone, weights) in batch.par_iter().map(|&bone| (bone, system.solve(bone))).collect::<Vec<_>>() {
                for (strongest, weight) in influences.iter_mut().zip(weights) {
                    if weight > 0.005 && weight > strongest[WIDTH - 1].1 {
                        strongest[WIDTH - 1] = (bone, weight);
                        strongest.sort_by(|a, b| b.1.total_cmp(&a.1));
                    }
                }
            }
        }
        Self::new(bones, WIDTH, welds.iter().flat_map(|&weld| influences[weld as usize]).collect())
    }
}

impl System {
    fn new(mesh: &Arc<Mesh>, welds: &[u32], segments: &[Segment]) -> Self {
        let points = mesh.positions();
        let size = f64::from(mesh.bounds().size().length()).max(1e-30);
        let mut areas = vec![1e-12 * size * size; points.len()];
        let mut cotangents = BTreeMap::<[usize; 2], f64>::new();
        for corners in mesh.welded_triangles(welds) {
            for turn in 0..3 {
                let [at, a, b] = [0, 1, 2].map(|corner| corners[(turn + corner) % 3] as usize);
                let [first, second] = [a, b].map(|end| (points[end] - points[at]).as_dvec3());
                let twice_area = first.cross(second).length();
                areas[at] += twice_area / 6.0;
                *cotangents.entry([a.min(b), a.max(b)]).or_default() +=
                    0.5 * first.dot(second) / twice_area.max(1e-14 * size * size);
            }
        }
        // With none below zero, no weight is either.
        let edges: Vec<_> = cotangents.into_iter().map(|(ends, weight)| (ends, weight.clamp(0.0, 1e3))).collect();
        let tree = TriangleTree::new(mesh.clone());
        let source = |(&point, area): (&Vec3, &f64)| {
            let (distance, bones) = nearest_bones(&tree, segments, point);
            (area / (f64::from(distance) * f64::from(distance) + 1e-8 * size * size), bones)
        };
        let sources: Vec<(f64, Vec<u16>)> = points.par_iter().zip(&areas).map(source).collect();
        let mut diagonal: Vec<f64> = sources.iter().map(|source| source.0).collect();
        edges.iter().for_each(|(ends, weight)| ends.iter().for_each(|&end| diagonal[end] += weight));
        Self { edges, diagonal, sources }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = vector.iter().zip(&self.diagonal).map(|(value, own)| value * own).collect();
        for &([a, b], weight) in &self.edges {
            product[a] -= weight * vector[b];
            product[b] -= weight * vector[a];
        }
        product
    }

    /// By conjugate gradients, with the diagonal as a preconditioner.
    fn solve(&self, bone: u16) -> Vec<f32> {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let scaled =
            |vector: &[f64]| vector.iter().zip(&self.diagonal).map(|(value, own)| value / own).collect::<Vec<f64>>();
        let heat =
            |(heat, bones): &(f64, Vec<u16>)| if bones.contains(&bone) { heat / bones.len() as f64 } else { 0.0 };
        let mut residual: Vec<f64> = self.sources.iter().map(heat).collect();
        let mut weights = vec![0.0; residual.len()];
        let mut way = scaled(&residual);
        let mut energy = dot(&residual, &way);
        let enough = energy * TOLERANCE * TOLERANCE;
        for _ in 0..MOST_STEPS {
            if energy <= enough || energy.is_nan() {
                break;
            }
            let change = self.times(&way);
            let step = energy / dot(&way, &change);
            weights.iter_mut().zip(&way).for_each(|(weight, way)| *weight += step * way);
            residual.iter_mut().zip(change).for_each(|(residual, change)| *residual -= step * change);
            let next = scaled(&residual);
            let before = std::mem::replace(&mut energy, dot(&residual, &next));
            way.iter_mut().zip(next).for_each(|(way, next)| *way = next + *way * (energy / before));
        }
        weights.into_iter().map(|weight| weight as f32).collect()
    }
}

/// The distance to the nearest segment that nothing hides from a `point`, or else to the nearest; and the bones that are as near.
fn nearest_bones(tree: &TriangleTree, segments: &[Segment], point: Vec3) -> (f32, Vec<u16>) {
    let mut ways: Vec<(Vec3, u16)> = segments.iter().map(|own| (own.nearest_to(point) - point, own.bone)).collect();
    ways.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
    let is_seen = |&(way, _): &(Vec3, u16)| {
        let mut is_hidden = false;
        tree.cross(point, way, 0.01..=0.99, |_, _| is_hidden = true);
        !is_hidden
    };
    let first = ways.iter().take(CANDIDATES).position(is_seen).unwrap_or(0);
    let distance = ways.get(first).map_or(0.0, |way| way.0.length());
    let mut bones: Vec<u16> =
        ways[first..].iter().take_while(|way| way.0.length() <= 1.0001 * distance).map(|way| way.1).collect();
    bones.sort_unstable();
    bones.dedup();
    (distance, bones)
}
