//! Layers that lie near each other at rest, as those of a pocket or a pillow do. They can meet with no fold between them.

use std::ops::ControlFlow;

use anim_math::simd::LANES;
use anim_math::{Bounds, Vec3};

use super::clusters::Cluster;
use crate::box_tree::BoxTree;
use crate::vectors::Vectors;

/// A layer is near within this many times the distance at which particles touch. One that comes from farther is seen as a fold.
const NEAR: f32 = 3.0;

/// A particle faces another whose offset is within this cosine of its normal. Those across a right-angled edge do not.
const FACING: f32 = 0.8;

/// In a thicker stack than this, a cluster is compared with only some of the others, so that work stays linear.
const MOST_COMPARED: usize = 128;

/// The places of each two `clusters`, or of one twice, that have particles that face each other. They are in order.
/// `normals` are by row, and of any length.
pub(super) fn facing(clusters: &[Cluster], rest: Vectors<'_>, normals: &[Vec3]) -> Vec<[u32; 2]> {
    let points = |own: &Cluster| own.rows.map(|row| rest.at(row as usize));
    let reach = |own: &Cluster| Bounds::around(points(own)).grown(NEAR * own.radii.0.into_iter().fold(0.0, f32::max));
    let places = BoxTree::new(0..clusters.len() as u32, |&place| reach(&clusters[place as usize]));
    let mut pairs = Vec::new();
    for (first, own) in (0..).zip(clusters) {
        let bounds = reach(own);
        let mut compared = 0;
        let visit = |&second: &u32| {
            if has_facing(own, &clusters[second as usize], rest, normals) {
                pairs.push([second.min(first), second.max(first)]);
            }
            compared += 1;
            if compared < MOST_COMPARED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        places.search(|other| other.overlaps(bounds), visit);
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn has_facing(own: &Cluster, other: &Cluster, rest: Vectors<'_>, normals: &[Vec3]) -> bool {
    let [x, y, z] = &other.rest;
    own.rows.iter().zip(own.radii.0).take(own.count).any(|(&row, radius)| {
        let point = rest.at(row as usize);
        let normal = normals[row as usize].normalize_or_zero();
        (0..LANES).fold(false, |any, lane| {
            let offset = Vec3::new(x.0[lane], y.0[lane], z.0[lane]) - point;
            let near = NEAR * (radius + other.radii.0[lane]);
            let height = offset.dot(normal);
            let squared = offset.length_squared();
            any | (squared < near * near) & (height * height > FACING * FACING * squared)
        })
    })
}
