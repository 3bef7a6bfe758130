//! A tree of boxes over a mesh's triangles.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anim_math::{Bounds, Vec3};

use crate::{Mesh, Triangle};

const LEAF_SIZE: usize = 4;

/// Finds the triangles of a mesh that are near a place, in about O(log n).
#[derive(Clone)]
pub struct TriangleTree {
    mesh: Arc<Mesh>,
    /// Depth first, so that a node's first child follows it.
    nodes: Vec<Node>,
    triangles: Vec<Triangle>,
}

/// Its nodes follow from its mesh.
impl anim_math::Content for TriangleTree {
    fn append_to(&self, bytes: &mut Vec<u8>) {
        self.mesh.append_to(bytes);
    }
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    /// The node after this one's subtree.
    skip: u32,
    /// A leaf's triangles; empty in a branch.
    triangles: (u32, u32),
}

impl TriangleTree {
    /// Builds the tree by splitting at the median of the longest axis.
    pub fn new(mesh: Arc<Mesh>) -> Self {
        let mut triangles: Vec<Triangle> = (0..mesh.triangles().len()).map(|index| mesh.triangle(index)).collect();
        let mut nodes = Vec::new();
        build(&mut triangles, 0, &mut nodes);
        Self { mesh, nodes, triangles }
    }

    /// The mesh that it was built on.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// Calls `visit` with every triangle whose box `is_near`, always in the same order. `is_near` must also hold for
    /// any box around one for which it holds.
    #[inline(always)]
    pub fn visit(&self, is_near: impl Fn(Bounds) -> bool, mut visit: impl FnMut(&Triangle)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if !is_near(node.bounds) {
                index = node.skip as usize;
                continue;
            }
            let leaf = &self.triangles[node.triangles.0 as usize..node.triangles.1 as usize];
            for triangle in leaf {
                if is_near(triangle.bounds()) {
                    visit(triangle);
                }
            }
            index += 1;
        }
    }

    /// Calls `visit` for each triangle that the line `origin + share * way` goes through within `shares`, with that share. A line
    /// along an edge goes through the triangles on both sides.
    pub fn cross(&self, origin: Vec3, way: Vec3, shares: RangeInclusive<f32>, mut visit: impl FnMut(f32, &Triangle)) {
        const OVERLAP: f32 = 1e-5;
        let margin = self.nodes.first().map_or(0.0, |root| OVERLAP * root.bounds.size().max_element());
        let slope = way.map(|part| if part.abs() < 1e-20 { 1e20 } else { part.recip() });
        let is_near = |bounds: Bounds| {
            let [low, high] = [bounds.min - margin, bounds.max + margin].map(|side| (side - origin) * slope);
            low.min(high).max_element().max(*shares.start()) <= low.max(high).min_element().min(*shares.end())
        };
        // Möller and Trumbore (1997).
        self.visit(is_near, |triangle| {
            let [a, b, c] = triangle.0;
            let normal = (b - a).cross(c - a);
            let moment = way.cross(a - origin);
            let [share, second, third] =
                [(a - origin).dot(normal), -moment.dot(c - a), moment.dot(b - a)].map(|own| own / way.dot(normal));
            if second.min(third) >= -OVERLAP && second + third <= 1.0 + OVERLAP && shares.contains(&share) {
                visit(share, triangle);
            }
        });
    }
}

fn build(triangles: &mut [Triangle], first: u32, nodes: &mut Vec<Node>) {
    let bounds = Bounds::around(triangles.iter().flat_map(|triangle| triangle.0));
    let index = nodes.len();
    nodes.push(Node { bounds, skip: 0, triangles: (first, first) });
    if triangles.len() <= LEAF_SIZE {
        nodes[index].triangles.1 += triangles.len() as u32;
    } else {
        let axis = bounds.size().max_position();
        let middle = |triangle: &Triangle| triangle.0[0][axis] + triangle.0[1][axis] + triangle.0[2][axis];
        // A stable sort, because the order among equals must not depend on the standard library's version.
        triangles.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
        let (low, high) = triangles.split_at_mut(triangles.len() / 2);
        build(low, first, nodes);
        build(high, first + low.len() as u32, nodes);
    }
    nodes[index].skip = nodes.len() as u32;
}

impl fmt::Debug for TriangleTree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("TriangleTree").field(&self.mesh).finish()
    }
}
