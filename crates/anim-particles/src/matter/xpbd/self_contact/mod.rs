//! A cloth meeting itself. Its particles are balls as wide as their threads are long, so none fits between them.
//!
//! Each step finds the `clusters` of particles that have come nearer than they are at rest, and the `pairs` of particles in
//! those that may touch. Each substep makes one pass over the pairs, in `batches`. Cloth with no folds costs only the first.

mod batches;
mod clusters;
mod pairs;

use anim_math::simd::{LANES, SimdLevel};

use super::{Topology, Xpbd};
use crate::Particles;
use crate::chunks::Rows;
use crate::vectors::Vectors;
use batches::Batches;
use clusters::Clusters;
use pairs::Search;

/// Particles are listed within this many times the distance at which they touch, since they stray from straight paths.
const MARGIN: f32 = 1.25;

/// The share of its travel by which a particle may fall short, as when it lands in front of another.
const SHORTFALL: f32 = 0.25;

#[derive(Clone, Debug)]
pub(in crate::matter) struct SelfContact {
    /// Of each row's ball.
    radii: Vec<f32>,
    clusters: Clusters,
    search: Search,
    batches: Batches,
}

/// How the particles will move in a step, if nothing stops them.
#[derive(Clone, Copy)]
struct Course<'a> {
    positions: Vectors<'a>,
    velocities: Vectors<'a>,
    seconds: f32,
}

impl SelfContact {
    /// The `particles` are at rest.
    pub(in crate::matter) fn new(topology: &Topology, particles: &Particles) -> Self {
        let mut sums = vec![(0.0, 0.0); particles.len()];
        let threads: Vec<_> = topology.stretch.iter().map(|tie| tie.vertices.map(|own| topology.row(own))).collect();
        for (rows, tie) in threads.iter().zip(&topology.stretch) {
            for &row in rows {
                let (length, count) = &mut sums[row as usize];
                *length += tie.rest;
                *count += 1.0;
            }
        }
        let radii: Vec<f32> = sums.into_iter().map(|(length, count)| 0.5 * length / f32::max(count, 1.0)).collect();
        let clusters = Clusters::new(Vectors(particles.positions()), &radii, &threads, topology.layout.patch * LANES);
        Self { radii, clusters, search: Search::default(), batches: Batches::default() }
    }

    /// Lists the pairs that may touch in a step of `seconds`.
    pub(in crate::matter) fn begin(&mut self, level: SimdLevel, xpbd: &Xpbd, particles: &Particles, seconds: f32) {
        let course =
            Course { positions: Vectors(particles.positions()), velocities: Vectors(particles.velocities()), seconds };
        self.clusters.find_meetings(level, course);
        let pairs = self.search.pairs(level, &self.clusters, course);
        self.batches.fill(pairs, &self.radii, xpbd.weights.column(0));
    }

    pub(in crate::matter) fn part(&mut self, level: SimdLevel, xpbd: &Xpbd, particles: &mut Particles) {
        self.batches.solve(level, &xpbd.starts, Rows::of(&mut particles.table));
    }
}
