//! Cutting long edges in half, with no change of shape.

use std::collections::BTreeMap;

use anim_math::{Vec2, Vec3};

use crate::{Mesh, Paint};

/// A vertex, and where it is in the triangle that it came from, as shares of that one's corners.
type Corner = (u32, Vec3);

impl Mesh {
    /// The same surface and paint with no edge longer than `length`, unless that would take more than eight halvings.
    /// Its first vertices are this one's.
    pub fn with_short_edges(&self, length: f32) -> Self {
        let length = length.max(self.bounds().size().length() / 256.0);
        let mut positions = self.positions().to_vec();
        let mut middles = BTreeMap::new();
        let mut tints = self.paint().map(|paint| paint.tints.clone()).unwrap_or_default();
        tints.resize(if tints.is_empty() { 0 } else { positions.len() }, Vec3::ONE);
        let mut opacities = self.paint().map(|paint| paint.opacities.clone()).unwrap_or_default();
        opacities.resize(if opacities.is_empty() { 0 } else { positions.len() }, 1.0);
        let mut pieces: Vec<(usize, [Corner; 3])> = Vec::new();
        for (parent, corners) in self.triangles().iter().enumerate() {
            let mut waiting = vec![[0, 1, 2].map(|corner| (corners[corner], Vec3::AXES[corner]))];
            while let Some(mut corners) = waiting.pop() {
                let point = |corner: usize| positions[corners[corner % 3].0 as usize];
                let lengths = Vec3::from([0, 1, 2].map(|side| point(side).distance(point(side + 1))));
                if !(length..f32::INFINITY).contains(&lengths.max_element()) || lengths.max_element() == 0.0 {
                    pieces.push((parent, corners));
                    continue;
                }
                // Whether an edge is cut depends on its length alone, so the triangles on both sides agree.
                corners.rotate_left(lengths.max_position());
                let [a, b, c] = corners;
                let vertex = *middles.entry([a.0.min(b.0), a.0.max(b.0)]).or_insert_with(|| {
                    for list in [&mut positions, &mut tints].into_iter().filter(|list| !list.is_empty()) {
                        list.push(list[a.0 as usize].midpoint(list[b.0 as usize]));
                    }
                    if !opacities.is_empty() {
                        opacities.push(opacities[a.0 as usize].midpoint(opacities[b.0 as usize]));
                    }
                    positions.len() as u32 - 1
                });
                let middle = (vertex, a.1.midpoint(b.1));
                waiting.extend([[a, middle, c], [middle, b, c]]);
            }
        }
        let mesh =
            Self::from_valid_triangles(positions, pieces.iter().map(|piece| piece.1.map(|corner| corner.0)).collect());
        let Some(paint) = self.paint() else { return mesh };
        let coordinates = |set: &Vec<[Vec2; 3]>| {
            let of_piece = |(parent, corners): &(usize, [Corner; 3])| {
                let [a, b, c] = *set.get(*parent)?;
                Some(corners.map(|(_, shares)| a * shares.x + b * shares.y + c * shares.z))
            };
            pieces.iter().map_while(of_piece).collect()
        };
        mesh.with_paint(Paint {
            materials: paint.materials.clone(),
            choices: pieces.iter().map_while(|piece| paint.choices.get(piece.0).copied()).collect(),
            coordinates: coordinates(&paint.coordinates),
            more_coordinates: paint.more_coordinates.iter().map(coordinates).collect(),
            tints,
            opacities,
        })
    }
}
