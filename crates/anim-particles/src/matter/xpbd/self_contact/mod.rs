//! A cloth meeting itself. Its particles are balls as wide as their threads are long, so none fits between them.
//!
//! Each step finds the `clusters` of particles that have come nearer than they are at rest, and the `pairs` of particles in
//! those that may touch. Each substep makes one pass over the pairs, in `halves` and `batches`. Cloth with no folds costs only the first.
//! Clusters of two `layers` meet whether or not they have come nearer.

mod batches;
mod clusters;
mod halves;
mod layers;
mod pairs;

use anim_math::Bounds;
use anim_math::simd::{LANES, SimdLevel};

use super::{Topology, Xpbd};
use crate::Particles;
use crate::chunks::Rows;
use crate::vectors::Vectors;
use clusters::Clusters;
use halves::Halves;
use pairs::Search;

/// Particles are listed within this many times the distance at which they touch, since they stray from straight paths.
const MARGIN: f32 = 1.25;

/// The share of its travel by which a particle may fall short, as when it lands in front of another.
const SHORTFALL: f32 = 0.25;

/// A grid's balls are no wider than this many of its shorter threads, or than this share of its size if that is more. On
/// long cells a fold would otherwise stand on air.
const WIDEST_IN_THREADS: f32 = 2.0;
const WIDEST_IN_SIZE: f32 = 0.04;

#[derive(Clone, Debug)]
pub(in crate::matter) struct SelfContact {
    clusters: Clusters,
    search: Search,
    halves: Halves,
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
    pub(in crate::matter) fn new(topology: &Topology, xpbd: &Xpbd, particles: &Particles) -> Self {
        let rest = Vectors(particles.positions());
        let threads: Vec<_> = topology.stretch.iter().map(|tie| tie.vertices.map(|own| topology.row(own))).collect();
        let mut clusters = Clusters::new(rest, &radii(topology), &threads, topology.layout.patch * LANES);
        if !topology.is_grid {
            let mut normals = Vec::new();
            xpbd.area_normals(rest, &mut normals);
            clusters.layers = layers::facing(clusters.all(), rest, &normals);
        }
        Self { clusters, search: Search::default(), halves: Halves::new(particles.len(), topology.layout.patch) }
    }

    /// Lists the pairs that may touch in a step of `seconds`.
    pub(in crate::matter) fn begin(&mut self, level: SimdLevel, xpbd: &Xpbd, particles: &Particles, seconds: f32) {
        let course =
            Course { positions: Vectors(particles.positions()), velocities: Vectors(particles.velocities()), seconds };
        self.clusters.find_meetings(level, course);
        self.search.run(level, &self.clusters, course);
        self.halves.fill(&self.search, xpbd.weights.column(0));
    }

    pub(in crate::matter) fn part(&mut self, level: SimdLevel, xpbd: &Xpbd, particles: &mut Particles) {
        self.halves.solve(level, &xpbd.starts, Rows::of(&mut particles.table), xpbd.tuning.1);
    }
}

/// Of each row's ball: half the mean length of its threads.
fn radii(topology: &Topology) -> Vec<f32> {
    let mut sums = vec![(0.0, 0.0); topology.positions.len()];
    for tie in &topology.stretch {
        for vertex in tie.vertices {
            let (length, count) = &mut sums[topology.row(vertex) as usize];
            *length += tie.rest;
            *count += 1.0;
        }
    }
    let shortest = topology.stretch.iter().map(|tie| tie.rest).fold(f32::INFINITY, f32::min);
    let size = Bounds::around(topology.positions.iter().copied()).size().max_element();
    let widest =
        if topology.is_grid { (WIDEST_IN_THREADS * shortest).max(WIDEST_IN_SIZE * size) } else { f32::INFINITY };
    sums.into_iter().map(|(length, count)| 0.5 * widest.min(length / f32::max(count, 1.0))).collect()
}
