//! A cloth meeting itself. Its particles are balls as wide as its threads are long, so none fits between them.

use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

use super::Xpbd;
use crate::Particles;
use crate::grid::Grid;
use crate::vectors::{Vectors, VectorsMut};

/// Coulomb's coefficient of cloth on cloth.
const FRICTION: f32 = 0.3;

/// A particle in a tighter wad than this meets only some of its neighbours.
const MOST_CANDIDATES: usize = 512;

#[derive(Clone, Debug)]
pub(in crate::matter) struct SelfContact {
    /// How near two particles may come.
    gap: f32,
    /// Each row's position at rest.
    rest: Vec<Vec3>,
    grid: Grid,
    /// Rows that may meet soon.
    pairs: Vec<[u32; 2]>,
    /// Where the rows were when those were found.
    found_at: Vec<Vec3>,
}

impl SelfContact {
    pub(in crate::matter) fn new(particles: &Particles, gap: f32) -> Self {
        let rest = particles.iter().map(|(_, particle)| particle.position).collect();
        Self { gap, rest, grid: Grid::default(), pairs: Vec::new(), found_at: Vec::new() }
    }

    /// The pairs are not in a checkpoint, so each step finds its own.
    pub(in crate::matter) fn forget(&mut self) {
        self.found_at.clear();
    }

    fn find_pairs(&mut self, positions: Vectors<'_>) {
        let count = self.rest.len();
        let reach = 1.8 * self.gap;
        let moves = self.found_at.iter().enumerate().map(|(row, &then)| positions.at(row) - then);
        if !self.found_at.is_empty() && Bounds::around(moves).size().length() < reach - 0.8 * self.gap {
            return;
        }
        self.found_at = (0..count).map(|row| positions.at(row)).collect();
        let points = &self.found_at;
        let rest = &self.rest;
        let gap = self.gap;
        self.grid.build(count, |row| points[row], reach);
        let grid = &self.grid;
        let pairs_of = |row: usize| {
            let near = grid.rows_in(Bounds::around([points[row]]).grown(reach)).flat_map(|run| &grid.order()[run]);
            near.take(MOST_CANDIDATES).filter_map(move |&other| {
                let is_near =
                    other as usize > row && points[row].distance_squared(points[other as usize]) < reach * reach;
                // Near neighbours in the cloth are kept apart by its threads.
                (is_near && rest[row].distance(rest[other as usize]) > 1.5 * gap).then_some([row as u32, other])
            })
        };
        self.pairs = (0..count).into_par_iter().with_min_len(256).flat_map_iter(pairs_of).collect();
    }

    pub(in crate::matter) fn part(&mut self, xpbd: &Xpbd, particles: &mut Particles) {
        self.find_pairs(Vectors(particles.positions()));
        let mut positions = VectorsMut::of(&mut particles.table, 0);
        let starts = Vectors::of(&xpbd.starts, 0);
        let gap = self.gap;
        for &[a, b] in &self.pairs {
            let a = a as usize;
            let b = b as usize;
            let weights = xpbd.weights.column(0);
            let apart = positions.at(a) - positions.at(b);
            let total = weights[a] + weights[b];
            if apart.length_squared() < gap * gap && total > 0.0 && !(xpbd.is_repeat(a) || xpbd.is_repeat(b)) {
                let (normal, distance) = apart.normalize_and_length();
                let depth = gap - distance;
                let slid = (apart - (starts.at(a) - starts.at(b))).reject_from_normalized(normal);
                let push = normal * depth - slid.clamp_length_max(FRICTION * depth);
                positions.add(a, push * (weights[a] / total));
                positions.add(b, push * (-weights[b] / total));
            }
        }
    }
}
