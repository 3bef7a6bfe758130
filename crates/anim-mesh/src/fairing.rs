//! Smoothing the ripples that are as small as a mesh's own edges (Taubin 1995).

use anim_math::Vec3;
use rayon::prelude::*;

/// The vertices that each vertex of a closed mesh has an edge to.
pub(crate) struct Neighbours {
    starts: Vec<u32>,
    others: Vec<u32>,
}

impl Neighbours {
    pub(crate) fn new(vertices: usize, triangles: &[[u32; 3]]) -> Self {
        let mut starts = vec![0; vertices + 1];
        triangles.as_flattened().iter().for_each(|&vertex| starts[vertex as usize] += 1);
        (1..=vertices).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut others = vec![0; 3 * triangles.len()];
        for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            starts[from as usize] -= 1;
            others[starts[from as usize] as usize] = to;
        }
        Self { starts, others }
    }

    /// Moves each of `values` by each of `shares` of the way to the mean of its neighbours'. A share that is a little more
    /// negative than the last was positive undoes the shrinking, and leaves the smoothing.
    pub(crate) fn relax(&self, values: &mut Vec<Vec3>, shares: impl IntoIterator<Item = f32>) {
        let mut moved = Vec::new();
        for share in shares {
            let towards = |(own, span): (&Vec3, &[u32])| {
                let others = &self.others[span[0] as usize..span[1] as usize];
                let sum: Vec3 = others.iter().map(|&other| values[other as usize] - own).sum();
                own + sum * (share / others.len().max(1) as f32)
            };
            values
                .par_iter()
                .zip(self.starts.par_windows(2))
                .with_min_len(4096)
                .map(towards)
                .collect_into_vec(&mut moved);
            std::mem::swap(values, &mut moved);
        }
    }
}
