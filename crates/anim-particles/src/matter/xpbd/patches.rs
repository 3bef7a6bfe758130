//! The constraints, divided so that threads can relax them at once. The division depends on the body alone.

use std::ops::Range;

use anim_math::Block;
use anim_math::simd::{LANES, SimdLevel};

use super::bundles::Bundles;
use super::topology::Tie;
use super::{Layout, Stiffness, Topology};

/// Constraints of every kind, among a run of blocks.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    stretch: Bundles<2>,
    spans: Bundles<2>,
    shear: Bundles<2>,
    straights: Bundles<3>,
    hinges: Bundles<4>,
}

impl Patch {
    /// The constraints within each patch of the topology's layout, and the seams: those that join two patches.
    /// `weights` are by row.
    pub(super) fn all(topology: &Topology, weights: &[f32]) -> (Vec<Self>, Self) {
        let layout = &topology.layout;
        let count = topology.positions.len().div_ceil(LANES).div_ceil(topology.layout.patch);
        let [stretch, spans, shear] =
            [&topology.stretch, &topology.spans, &topology.shear].map(|ties| deal(ties, layout, count));
        let straights = deal(&topology.straights, layout, count);
        let hinges = deal(&topology.hinges, layout, count);
        let patch = |index: usize, blocks: Range<usize>| Self {
            stretch: Bundles::new(&stretch[index], layout, weights, blocks.clone()),
            spans: Bundles::new(&spans[index], layout, weights, blocks.clone()).slack(),
            shear: Bundles::new(&shear[index], layout, weights, blocks.clone()),
            straights: Bundles::new(&straights[index], layout, weights, blocks.clone()),
            hinges: Bundles::new(&hinges[index], layout, weights, blocks),
        };
        let patches = (0..count).map(|index| patch(index, index * layout.patch..(index + 1) * layout.patch));
        (patches.collect(), patch(count, 0..count * layout.patch))
    }

    /// `squared` is the square of the substep, and `weight` the usual inverse mass.
    pub(super) fn tune(&mut self, stiffness: Stiffness, squared: f32, weight: f32) {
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
    pub(super) fn relax(&self, level: SimdLevel, positions: &mut [&mut [Block]; 3]) {
        self.hinges.relax(level, positions);
        self.straights.relax(level, positions);
        self.shear.relax(level, positions);
        self.spans.relax(level, positions);
        self.stretch.relax(level, positions);
    }
}

/// The ties within each of `count` patches, and then the rest.
fn deal<'a, const N: usize>(ties: &'a [Tie<N>], layout: &Layout, count: usize) -> Vec<Vec<&'a Tie<N>>> {
    let mut hands = vec![Vec::new(); count + 1];
    for tie in ties {
        let patches = tie.vertices.map(|vertex| layout.patch_of(vertex));
        hands[if patches == [patches[0]; N] { patches[0] } else { count }].push(tie);
    }
    hands
}
