//! A mesh's area, its volume, and whether it has one.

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

    /// An edge along which more faces run one way than back. A closed mesh whose faces agree has none.
    pub fn open_edge(&self) -> Option<[u32; 2]> {
        let mut sides: Vec<[u32; 2]> =
            self.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        let edge = |&[a, b]: &[u32; 2]| [a.min(b), a.max(b)];
        sides.sort_unstable_by_key(|side| (edge(side), *side));
        let balance = |sides: &&[[u32; 2]]| sides.iter().map(|[a, b]| a.cmp(b) as i64).sum::<i64>();
        sides.chunk_by(|a, b| edge(a) == edge(b)).find(|sides| balance(sides) != 0).map(|sides| sides[0])
    }
}
