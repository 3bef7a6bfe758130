//! A sparse product, kept as one factor for each pass. Multiplied out, it would have three times the terms.

use anim_math::Vec3;
use rayon::prelude::*;

/// Points to a parallel task.
const CHUNK: usize = 2048;

/// The points of every level are in one list, each a weighted sum of earlier ones.
#[derive(Debug)]
pub(super) struct Stencils {
    cage: usize,
    /// A point, and its weight.
    terms: Vec<(u32, f32)>,
    /// Where the terms of each point after the cage's start, and where the last ends.
    starts: Vec<u32>,
    /// Where each pass ends. Within one, no point needs another.
    passes: Vec<usize>,
    /// The first points of the level before the last, and of the last.
    firsts: [usize; 2],
}

impl Stencils {
    pub(super) fn new(cage: usize) -> Self {
        Self { cage, terms: Vec::new(), starts: vec![0], passes: Vec::new(), firsts: [0; 2] }
    }

    fn len(&self) -> usize {
        self.cage + self.starts.len() - 1
    }

    pub(super) fn begin_level(&mut self) {
        self.firsts = [self.firsts[1], self.len()];
    }

    /// `point` is counted from the first of the level that is being refined.
    pub(super) fn add(&mut self, point: u32, weight: f32) {
        if weight != 0.0 {
            self.terms.push((self.firsts[0] as u32 + point, weight));
        }
    }

    pub(super) fn end_point(&mut self) {
        self.starts.push(self.terms.len() as u32);
    }

    pub(super) fn end_pass(&mut self) {
        self.passes.push(self.len());
    }

    /// The last level's points.
    pub(super) fn apply(&self, cage: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
        // A fourth number lets the compiler keep a point in one register.
        let mut points = Vec::with_capacity(self.len());
        points.extend(cage.take(self.cage).map(|point| [point.x, point.y, point.z, 0.0]));
        for &end in &self.passes {
            let first = points.len();
            points.resize(end, [0.0; 4]);
            let (known, new) = points.split_at_mut(first);
            new.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, new)| {
                for (point, range) in new.iter_mut().zip(self.starts[first - self.cage + chunk * CHUNK..].windows(2)) {
                    *point = self.terms[range[0] as usize..range[1] as usize].iter().fold(
                        [0.0; 4],
                        |sum, &(source, weight)| {
                            std::array::from_fn(|axis| sum[axis] + known[source as usize][axis] * weight)
                        },
                    );
                }
            });
        }
        points[self.firsts[1]..].par_iter().with_min_len(4 * CHUNK).map(|point| Vec3::from_slice(point)).collect()
    }
}
