//! The refined surface's normals and paint.

use std::sync::Arc;

use anim_math::{Vec2, Vec3};
use rayon::prelude::*;

use super::Scheme;
use super::level::{Level, Lists};
use super::rules::Sharpness;
use crate::normals::Normals;
use crate::{Mesh, Paint};

/// Shading is split along an edge that has more sharpness left than this.
const SPLIT: f32 = 0.5;

const CHUNK: usize = 4096;

/// The corners round a vertex fall into wedges, between its creases. Each wedge has one normal.
#[derive(Debug)]
pub(super) struct Shading {
    /// For each shading vertex, the quads of vertices whose areas add up to its normal.
    quads: Vec<[u32; 4]>,
    /// Where the quads of each start, and where the last ends.
    starts: Vec<u32>,
    /// The wedge at each corner of each triangle.
    triangles: Arc<[[u32; 3]]>,
}

impl Shading {
    pub(super) fn new(level: &Level, sharpness: &Sharpness) -> Self {
        let mut wedge_of = vec![u32::MAX; level.corners.len()];
        let mut count = 0;
        let mut waiting = Vec::new();
        for first in (0..level.vertices).flat_map(|vertex| level.fans.of(vertex)).map(|&corner| corner as usize) {
            if wedge_of[first] != u32::MAX {
                continue;
            }
            waiting.push(first);
            while let Some(corner) = waiting.pop() {
                wedge_of[corner] = count;
                let edges = [corner, level.turned(corner, -1)].map(|side| level.edge_of[side] as usize);
                let sides = edges
                    .into_iter()
                    .filter(|&edge| sharpness.edges[edge] <= SPLIT)
                    .flat_map(|edge| level.sides.of(edge));
                let ends = sides.flat_map(|&side| [side as usize, level.turned(side as usize, 1)]);
                waiting.extend(
                    ends.filter(|&end| level.corners[end] == level.corners[first] && wedge_of[end] == u32::MAX),
                );
            }
            count += 1;
        }
        let wedges = Lists::new(count as usize, wedge_of.iter().copied().zip(0..));
        let mut quads = Vec::new();
        let mut starts = vec![0];
        for corners in (0..wedges.len()).map(|wedge| wedges.of(wedge)) {
            match (rim(level, corners), rim(level, corners)) {
                (Some(quad), _) => quads.push(quad),
                (_, Some([a, b, c, d, e, f])) => quads.extend([[a, b, c, d], [d, e, f, a]]),
                _ => quads.extend(corners.iter().map(|&corner| {
                    let face = &level.corners[level.corners_of(level.face_of[corner as usize] as usize)];
                    [face[0], face[1], face[2], face[face.len() - 1]]
                })),
            }
            starts.push(quads.len() as u32);
        }
        let triangles = level.triangle_corners().map(|corners| corners.map(|corner| wedge_of[corner])).collect();
        Self { quads, starts, triangles }
    }

    pub(super) fn normals(&self, points: &[Vec3]) -> Normals {
        let mut vectors = vec![Vec3::ZERO; self.starts.len() - 1];
        vectors.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, vectors)| {
            for (vector, range) in vectors.iter_mut().zip(self.starts[chunk * CHUNK..].windows(2)) {
                for &[a, b, c, d] in &self.quads[range[0] as usize..range[1] as usize] {
                    *vector += (points[c as usize] - points[a as usize]).cross(points[d as usize] - points[b as usize]);
                }
            }
            vectors.iter_mut().for_each(|vector| *vector = vector.normalize_or(Vec3::Y));
        });
        Normals::Shared { vectors, corners: self.triangles.clone() }
    }
}

/// The `N` neighbours of a vertex, in order, if its `corners` go right round it. Nearly every vertex has four or six,
/// and they give its normal in less work than its faces do.
fn rim<const N: usize>(level: &Level, corners: &[u32]) -> Option<[u32; N]> {
    let ends = <[u32; N]>::try_from(corners)
        .ok()?
        .map(|corner| [1, -1].map(|step| level.corners[level.turned(corner as usize, step)]));
    let mut rim = [0; N];
    let mut next = ends[0][0];
    for vertex in &mut rim {
        *vertex = next;
        next = ends.iter().find(|own| own[0] == next)?[1];
    }
    (next == rim[0] && !rim[1..].contains(&next)).then_some(rim)
}

/// The paint of a `cage` with these `faces`, on the triangles of the last of its `levels`. What its vertices have is
/// still the cage's.
pub(super) fn refined_paint(cage: &Mesh, paint: &Paint, faces: &[&[u32]], scheme: Scheme, levels: &[Level]) -> Paint {
    let triangles = |is_wanted: bool| levels[levels.len() - 1].triangle_corners().take_while(move |_| is_wanted);
    let refined = |set: &[[Vec2; 3]]| refined_corners(cage, set, &paint.choices, faces, scheme, levels);
    let coordinates = |set: &[[Vec2; 3]], corners: &[(Vec2, u32)]| {
        triangles(!set.is_empty()).map(|own| own.map(|corner| corners[corner].0)).collect()
    };
    let corners = refined(&paint.coordinates);
    Paint {
        materials: paint.materials.clone(),
        choices: triangles(!paint.choices.is_empty()).map(|own| corners[own[0]].1).collect(),
        coordinates: coordinates(&paint.coordinates, &corners),
        more_coordinates: paint.more_coordinates.iter().map(|set| coordinates(set, &refined(set))).collect(),
        tints: paint.tints.clone(),
        opacities: paint.opacities.clone(),
    }
}

/// The texture coordinates and the material of each corner of the last of `levels`.
fn refined_corners(
    cage: &Mesh,
    coordinates: &[[Vec2; 3]],
    choices: &[u32],
    faces: &[&[u32]],
    scheme: Scheme,
    levels: &[Level],
) -> Vec<(Vec2, u32)> {
    let mut corners = Vec::<(Vec2, u32)>::new();
    let mut first = 0;
    for face in faces {
        let triangles = first..first + face.len() - 2;
        let known = triangles
            .clone()
            .filter_map(|triangle| Some(cage.triangles()[triangle].into_iter().zip(*coordinates.get(triangle)?)));
        let mut known: Vec<(u32, Vec2)> = known.flatten().collect();
        known.sort_by_key(|own| own.0);
        let place =
            |vertex: &u32| known.binary_search_by_key(vertex, |own| own.0).map_or(Vec2::ZERO, |found| known[found].1);
        corners.extend(face.iter().map(|vertex| (place(vertex), choices.get(first).copied().unwrap_or(0))));
        first = triangles.end;
    }
    for level in &levels[..levels.len() - 1] {
        let centre = |face: usize| {
            let own = &corners[level.corners_of(face)];
            (own.iter().map(|corner| corner.0).sum::<Vec2>() / own.len() as f32, own[0].1)
        };
        let centres: Vec<_> = (0..level.faces()).map(centre).collect();
        let middle =
            |corner: usize| (corners[corner].0.midpoint(corners[level.turned(corner, 1)].0), corners[corner].1);
        corners = level.split(scheme, |corner| corners[corner], middle, |face| centres[face]);
    }
    corners
}
