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
    /// The faces of each.
    wedges: Lists,
    /// The wedge at each corner of each triangle.
    triangles: Arc<[[u32; 3]]>,
}

impl Shading {
    pub(super) fn new(level: &Level, sharpness: &Sharpness) -> Self {
        let (mut wedge_of, mut count, mut waiting) = (vec![u32::MAX; level.corners.len()], 0, Vec::new());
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
        Self {
            wedges: Lists::new(count as usize, wedge_of.iter().copied().zip(level.face_of.iter().copied())),
            triangles: level.triangle_corners().map(|corners| corners.map(|corner| wedge_of[corner])).collect(),
        }
    }

    /// Faces have three corners or four.
    pub(super) fn normals(&self, level: &Level, points: &[Vec3]) -> Normals {
        let of_face = |face: usize| {
            let corners = &level.corners[level.corners_of(face)];
            let point = |corner: usize| points[corners[corner] as usize];
            (point(2) - point(0)).cross(point(corners.len() - 1) - point(1))
        };
        let faces: Vec<Vec3> = (0..level.faces()).into_par_iter().with_min_len(CHUNK).map(of_face).collect();
        let of_wedge = |wedge: usize| {
            self.wedges.of(wedge).iter().map(|&face| faces[face as usize]).sum::<Vec3>().normalize_or(Vec3::Y)
        };
        let vectors = (0..self.wedges.len()).into_par_iter().with_min_len(CHUNK).map(of_wedge).collect();
        Normals::Shared { vectors, corners: self.triangles.clone() }
    }
}

/// The paint of a `cage` with these `faces`, on the triangles of the last of its `levels`. Its tints are still the cage's.
pub(super) fn refined_paint(cage: &Mesh, paint: &Paint, faces: &[&[u32]], scheme: Scheme, levels: &[Level]) -> Paint {
    // Each corner's place in the texture, and its material.
    let (mut corners, mut first) = (Vec::<(Vec2, u32)>::new(), 0);
    for face in faces {
        let triangles = first..first + face.len() - 2;
        let known = triangles
            .clone()
            .filter_map(|triangle| Some(cage.triangles()[triangle].into_iter().zip(*paint.coordinates.get(triangle)?)));
        let mut known: Vec<(u32, Vec2)> = known.flatten().collect();
        known.sort_by_key(|own| own.0);
        let place =
            |vertex: &u32| known.binary_search_by_key(vertex, |own| own.0).map_or(Vec2::ZERO, |found| known[found].1);
        corners.extend(face.iter().map(|vertex| (place(vertex), paint.choices.get(first).copied().unwrap_or(0))));
        first = triangles.end;
    }
    let (last, coarser) = (&levels[levels.len() - 1], &levels[..levels.len() - 1]);
    for level in coarser {
        let centre = |face: usize| {
            let own = &corners[level.corners_of(face)];
            (own.iter().map(|corner| corner.0).sum::<Vec2>() / own.len() as f32, own[0].1)
        };
        let centres: Vec<_> = (0..level.faces()).map(centre).collect();
        let middle =
            |corner: usize| (corners[corner].0.midpoint(corners[level.turned(corner, 1)].0), corners[corner].1);
        corners = level.split(scheme, |corner| corners[corner], middle, |face| centres[face]);
    }
    let triangles = |is_wanted: bool| last.triangle_corners().take_while(move |_| is_wanted);
    Paint {
        materials: paint.materials.clone(),
        choices: triangles(!paint.choices.is_empty()).map(|own| corners[own[0]].1).collect(),
        coordinates: triangles(!paint.coordinates.is_empty()).map(|own| own.map(|corner| corners[corner].0)).collect(),
        tints: paint.tints.clone(),
    }
}
