//! The topology of one level.
//!
//! The next level's vertices are numbered: those of the faces, which Loop's scheme has none of; those of the edges; and
//! those of the vertices.

use std::ops::Range;
use std::sync::Arc;

use super::Scheme;
use crate::mesh::Polygons;

/// A list of numbers for each of some things, all in one allocation.
#[derive(Debug, Default)]
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// Each of `pairs` is one of `count` things, and a number for its list.
    pub(super) fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(thing, _)| starts[thing as usize + 2] += 1);
        (1..count + 2).for_each(|index| starts[index] += starts[index - 1]);
        let mut items = vec![0; starts[count + 1] as usize];
        for (thing, item) in pairs {
            items[starts[thing as usize + 1] as usize] = item;
            starts[thing as usize + 1] += 1;
        }
        starts.pop();
        Self { starts, items }
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(super) fn of(&self, thing: usize) -> &[u32] {
        &self.items[self.starts[thing] as usize..self.starts[thing + 1] as usize]
    }
}

/// A corner is one vertex of one face. The side of a corner runs from it to the next.
#[derive(Debug)]
pub(super) struct Level {
    pub(super) vertices: usize,
    pub(super) polygons: Arc<Polygons>,
    /// Each corner's vertex, face and side.
    pub(super) corners: Vec<u32>,
    pub(super) face_of: Vec<u32>,
    pub(super) edge_of: Vec<u32>,
    /// The edges in order, each with its lower vertex first.
    pub(super) edges: Vec<[u32; 2]>,
    /// The corners whose side each edge is.
    pub(super) sides: Lists,
    /// Each vertex's edges, and its corners.
    pub(super) spokes: Lists,
    pub(super) fans: Lists,
}

impl Level {
    pub(super) fn new<F: IntoIterator<Item = u32>>(vertices: usize, faces: impl Iterator<Item = F>) -> Self {
        let polygons = Polygons::new(faces);
        let corners = polygons.corners.clone();
        let mut face_of = Vec::new();
        let mut keys = Vec::new();
        for (face, own) in (0..).zip(polygons.iter()) {
            for (index, &from) in own.iter().enumerate() {
                let to = own[(index + 1) % own.len()];
                keys.push((u64::from(from.min(to)) << 32 | u64::from(from.max(to)), face_of.len() as u32));
                face_of.push(face);
            }
        }
        keys.sort_unstable();
        let mut edges = Vec::new();
        let mut edge_of = vec![0; corners.len()];
        for alike in keys.chunk_by(|a, b| a.0 == b.0) {
            alike.iter().for_each(|&(_, corner)| edge_of[corner as usize] = edges.len() as u32);
            edges.push([(alike[0].0 >> 32) as u32, alike[0].0 as u32]);
        }
        Self {
            sides: Lists::new(edges.len(), edge_of.iter().copied().zip(0..)),
            spokes: Lists::new(vertices, edges.iter().zip(0..).flat_map(|(ends, edge)| ends.map(|end| (end, edge)))),
            fans: Lists::new(vertices, corners.iter().copied().zip(0..)),
            polygons: polygons.into(),
            vertices,
            corners,
            face_of,
            edge_of,
            edges,
        }
    }

    pub(super) fn faces(&self) -> usize {
        self.polygons.ends.len()
    }

    #[inline]
    pub(super) fn corners_of(&self, face: usize) -> Range<usize> {
        self.polygons.range(face)
    }

    /// The corner that is `steps` on round its face.
    pub(super) fn turned(&self, corner: usize, steps: isize) -> usize {
        let all = self.corners_of(self.face_of[corner] as usize);
        all.start + ((corner - all.start) as isize + steps).rem_euclid(all.len() as isize) as usize
    }

    pub(super) fn edge(&self, [a, b]: [u32; 2]) -> Option<usize> {
        self.edges.binary_search(&[a.min(b), a.max(b)]).ok()
    }

    /// The first of the next level's vertices that come from edges, and the first that come from vertices.
    pub(super) fn firsts(&self, scheme: Scheme) -> [u32; 2] {
        let faces = if scheme == Scheme::Loop { 0 } else { self.faces() };
        [faces as u32, (faces + self.edges.len()) as u32]
    }

    pub(super) fn refined(&self, scheme: Scheme) -> Self {
        let [of_edges, of_vertices] = self.firsts(scheme);
        let corners = self.split(
            scheme,
            |corner| of_vertices + self.corners[corner],
            |corner| of_edges + self.edge_of[corner],
            |face| face as u32,
        );
        let faces = corners.chunks(if scheme == Scheme::Loop { 3 } else { 4 });
        Self::new(of_vertices as usize + self.vertices, faces.map(|face| face.iter().copied()))
    }

    /// Something for each corner of the next level, from what is `at` each corner of this one, `on` its side, and
    /// `within` each face.
    pub(super) fn split<T>(
        &self,
        scheme: Scheme,
        at: impl Fn(usize) -> T,
        on: impl Fn(usize) -> T,
        within: impl Fn(usize) -> T,
    ) -> Vec<T> {
        let mut all = Vec::with_capacity(4 * self.corners.len());
        for face in 0..self.faces() {
            for corner in self.corners_of(face) {
                all.extend([at(corner), on(corner)]);
                all.extend((scheme != Scheme::Loop).then(|| within(face)));
                all.push(on(self.turned(corner, -1)));
            }
            all.extend(self.corners_of(face).filter(|_| scheme == Scheme::Loop).map(&on));
        }
        all
    }

    /// Each face as a fan of triangles.
    pub(super) fn triangle_corners(&self) -> impl Iterator<Item = [usize; 3]> {
        (0..self.faces())
            .map(|face| self.corners_of(face))
            .flat_map(|all| (all.start + 2..all.end).map(move |last| [all.start, last - 1, last]))
    }
}
