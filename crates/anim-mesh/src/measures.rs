//! A mesh's area, its volume, and whether it has one.

use std::collections::BTreeMap;

use anim_math::{DVec3, Vec3};

use crate::Mesh;

impl Mesh {
    /// The area of all its triangles.
    pub fn area(&self) -> f32 {
        (0..self.triangles().len()).map(|index| f64::from(self.triangle(index).area())).sum::<f64>() as f32
    }

    /// What a closed mesh holds; below zero if its faces point inwards.
    pub fn volume(&self) -> f32 {
        let cone = |index: usize| {
            let [a, b, c] = self.triangle(index).0.map(|corner| (corner - self.bounds().center()).as_dvec3());
            a.dot(b.cross(c)) / 6.0
        };
        (0..self.triangles().len()).map(cone).sum::<f64>() as f32
    }

    /// Whether it has an inside, even with a few holes, and is not a sheet. The areas of a closed surface's faces cancel as
    /// vectors.
    pub fn is_nearly_closed(&self) -> bool {
        let area = |index: usize| {
            let [a, b, c] = self.triangle(index).0.map(|corner| corner.as_dvec3());
            0.5 * (b - a).cross(c - a)
        };
        (0..self.triangles().len()).map(area).sum::<DVec3>().length() as f32 <= 0.02 * self.area()
    }

    /// For each vertex, the first that is at the same place. Files repeat vertices along the seams of textures and normals.
    pub fn welds(&self) -> Vec<u32> {
        let bounds = self.bounds();
        let cells = 1e6 / f64::from(bounds.size().max_element().max(f32::MIN_POSITIVE));
        let mut firsts = BTreeMap::new();
        let cell = |point: &Vec3| ((*point - bounds.center()).as_dvec3() * cells).round().as_i64vec3().to_array();
        (0..).zip(self.positions()).map(|(vertex, point)| *firsts.entry(cell(point)).or_insert(vertex)).collect()
    }

    /// Its triangles by their corners' [`welds`](Self::welds), without those that then have a corner twice.
    pub fn welded_triangles(&self, welds: &[u32]) -> Vec<[u32; 3]> {
        let welded = self.triangles().iter().map(|corners| corners.map(|vertex| welds[vertex as usize]));
        welded.filter(|[a, b, c]| a != b && b != c && c != a).collect()
    }

    /// An edge along which more faces run one way than back, once it is welded. A closed mesh whose faces agree has none.
    pub fn open_edge(&self) -> Option<[u32; 2]> {
        let triangles = self.welded_triangles(&self.welds());
        let mut sides: Vec<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        let edge = |&[a, b]: &[u32; 2]| [a.min(b), a.max(b)];
        sides.sort_unstable_by_key(|side| (edge(side), *side));
        let balance = |sides: &&[[u32; 2]]| sides.iter().map(|[a, b]| a.cmp(b) as i64).sum::<i64>();
        sides.chunk_by(|a, b| edge(a) == edge(b)).find(|sides| balance(sides) != 0).map(|sides| sides[0])
    }
}
