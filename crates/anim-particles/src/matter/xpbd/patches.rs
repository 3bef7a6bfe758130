//! The constraints, divided so that threads can relax them at once. The division depends on the body alone.

use std::ops::Range;

use anim_math::Block;
use anim_math::simd::{LANES, SimdLevel};

use super::bundles::{Bundles, Sweep};
use super::topology::Tie;
use super::{Layout, Stiffness, Topology};
use crate::chunks::{Divisible, Rows, in_halves};

/// Patches are halved again and again. The constraints that join two halves are a seam, which is relaxed after both.
#[derive(Clone, Debug)]
pub(super) struct Patches {
    /// Each patch, and between each two the seam that they lie beside.
    all: Vec<Patch>,
    /// The blocks in each patch.
    pub(super) size: usize,
}

/// Positions and velocities, and the positions at the start of the substep.
pub(super) type Motion<'a> = (Rows<'a, 6>, Rows<'a, 3>);

/// Constraints of every kind, among a run of blocks.
#[derive(Clone, Debug)]
struct Patch {
    /// Whether a pass goes back and then forth. With one sweep alone, constraints in no regular order pass their corrections
    /// round in circles, and a curved mesh shakes itself ever harder. A symmetric pass has real eigenvalues, and cannot.
    is_symmetric: bool,
    stretch: Bundles<2>,
    spans: Bundles<2>,
    shear: Bundles<2>,
    straights: Bundles<3>,
    hinges: Bundles<4>,
}

impl Patches {
    /// `weights` are by row.
    pub(super) fn new(topology: &Topology, weights: &[f32]) -> Self {
        let layout = &topology.layout;
        let count = topology.positions.len().div_ceil(LANES).div_ceil(layout.patch);
        let [stretch, spans, shear] =
            [&topology.stretch, &topology.spans, &topology.shear].map(|ties| deal(ties, layout, count));
        let straights = deal(&topology.straights, layout, count);
        let hinges = deal(&topology.hinges, layout, count);
        let patch = |place: usize| {
            let patches = smallest_run(count, place / 2, place.div_ceil(2));
            let blocks = patches.start * layout.patch..patches.end * layout.patch;
            Patch {
                is_symmetric: !topology.is_grid,
                stretch: Bundles::new(&stretch[place], layout, weights, blocks.clone()),
                spans: Bundles::new(&spans[place], layout, weights, blocks.clone()).slack(),
                shear: Bundles::new(&shear[place], layout, weights, blocks.clone()),
                straights: Bundles::new(&straights[place], layout, weights, blocks.clone()),
                hinges: Bundles::new(&hinges[place], layout, weights, blocks),
            }
        };
        Self { all: (0..2 * count - 1).map(patch).collect(), size: layout.patch }
    }

    /// `squared` is the square of the substep, and `weight` the usual inverse mass.
    pub(super) fn tune(&mut self, stiffness: Stiffness, squared: f32, weight: f32) {
        self.all.iter_mut().for_each(|patch| patch.tune(stiffness, squared, weight));
    }

    /// One pass over the constraints among some patches. Each is first given to `begin`, while it is in the cache.
    pub(super) fn relax(
        &self,
        level: SimdLevel,
        threads: usize,
        rows: Motion<'_>,
        begin: &(impl Fn(Motion<'_>) + Sync),
    ) {
        let (mut motion, mut starts) = rows;
        let first = motion.first_block / self.size;
        let patches = first..first + motion.blocks().div_ceil(self.size);
        let rows = (motion.first_columns(), starts.first_columns());
        if patches.len() == 1 {
            begin(rows);
        } else {
            let (head, tail) = rows.split((middle(&patches) - first) * self.size);
            let half = |rows: Motion<'_>, threads: usize| self.relax(level, threads, rows, begin);
            in_halves(threads, |threads| half(head, threads), |threads| half(tail, threads));
        }
        self.all[place(&patches)].relax(level, &mut motion.first_columns().columns);
    }
}

impl Patch {
    fn tune(&mut self, stiffness: Stiffness, squared: f32, weight: f32) {
        // Each of two sweeps gives half of the force.
        let squared = if self.is_symmetric { 0.5 * squared } else { squared };
        let stretch = stiffness.stretch.max(0.0) * squared;
        self.stretch.tune(stretch);
        // One pass leaves a thread with `1 / (1 + w k h²)` of its stiffness, and spans make up what they can of the rest.
        // Two lie beside each thread, and each is stretched twice as far.
        self.spans.tune(0.25 * stretch * (1.0 - 1.0 / (1.0 + weight * stretch)));
        self.shear.tune(stiffness.shear * squared);
        self.straights.tune(stiffness.bend * squared);
        self.hinges.tune(stiffness.bend * squared);
    }

    /// One pass, the stiffest last. `positions` start at its first block.
    fn relax(&self, level: SimdLevel, positions: &mut [&mut [Block]; 3]) {
        if self.is_symmetric {
            self.stretch.relax(level, positions, Sweep::Backward);
            self.hinges.relax(level, positions, Sweep::Backward);
        }
        self.hinges.relax(level, positions, Sweep::Forward);
        self.straights.relax(level, positions, Sweep::Forward);
        self.shear.relax(level, positions, Sweep::Forward);
        self.spans.relax(level, positions, Sweep::Forward);
        self.stretch.relax(level, positions, Sweep::Forward);
    }
}

/// The first patch of the second half of a run.
fn middle(patches: &Range<usize>) -> usize {
    patches.start + patches.len() / 2
}

/// That of one patch, or of the seam between the halves of several.
fn place(patches: &Range<usize>) -> usize {
    2 * middle(patches) - usize::from(patches.len() > 1)
}

/// Halves `count` patches for as long as the `first` and the `last` of some are on one side.
fn smallest_run(count: usize, first: usize, last: usize) -> Range<usize> {
    let mut run = 0..count;
    while run.len() > 1 && (last < middle(&run) || first >= middle(&run)) {
        run = if last < middle(&run) { run.start..middle(&run) } else { middle(&run)..run.end };
    }
    run
}

/// The ties of each place, with `count` patches.
fn deal<'a, const N: usize>(ties: &'a [Tie<N>], layout: &Layout, count: usize) -> Vec<Vec<&'a Tie<N>>> {
    let mut hands = vec![Vec::new(); 2 * count - 1];
    for tie in ties {
        let mut patches = tie.vertices.map(|vertex| layout.patch_of(vertex));
        patches.sort_unstable();
        hands[place(&smallest_run(count, patches[0], patches[N - 1]))].push(tie);
    }
    hands
}
