//! One region's pairs, packed into batches in which no sphere comes twice.

use anim_math::Vec3;
use anim_math::simd::LANES;
use bytemuck::Zeroable;
use rayon::prelude::*;

use super::pairs::Batch;

/// No slot, or no link.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    /// The slot of its first sphere, from which its batches count.
    pub(super) start: usize,
    pub(super) batches: Vec<Batch>,
    /// The force of its pairs on each of its spheres and the next region's, when they were packed.
    pub(super) pushes: Vec<Vec3>,
    /// For each of those spheres, the colours that it is in.
    colours: Vec<u64>,
    links: Vec<Link>,
}

/// The forces of the old pairs, as a linked list for each earlier sphere.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    heads: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    second: u32,
    /// The earlier sphere, until the link is put in that sphere's list.
    next: u32,
    force: Vec3,
}

impl History {
    /// Notes the forces of `regions` under the spheres' new slots.
    pub(super) fn collect(&mut self, regions: &mut [Region], new_slots: &[u32], spheres: usize) {
        regions.par_iter_mut().for_each(|region| region.list_forces(&new_slots[region.start..]));
        self.heads.clear();
        self.heads.resize(spheres, NONE);
        self.links.clear();
        regions.iter().for_each(|region| self.links.extend(&region.links));
        for (index, link) in (0..).zip(&mut self.links) {
            link.next = std::mem::replace(&mut self.heads[link.next as usize], index);
        }
    }

    #[inline]
    fn force(&self, [first, second]: [u32; 2]) -> Option<Vec3> {
        let mut link = self.links.get(self.heads[first as usize] as usize)?;
        while link.second != second {
            link = self.links.get(link.next as usize)?;
        }
        Some(link.force)
    }
}

impl Region {
    pub(super) fn new(start: usize, batches: Vec<Batch>) -> Self {
        Self { start, batches, ..Self::default() }
    }

    fn list_forces(&mut self, new_slots: &[u32]) {
        self.links.clear();
        for batch in &self.batches {
            let mut lanes = batch.lanes_with_force();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                let (a, b) = (new_slots[batch.first[lane] as usize], new_slots[batch.second[lane] as usize]);
                if a.max(b) != NONE {
                    let force = batch.force(lane) * if a < b { 1.0 } else { -1.0 };
                    self.links.push(Link { second: a.max(b), next: a.min(b), force });
                }
                lanes &= lanes - 1;
            }
        }
    }

    /// Gives each pair the first colour that neither of its spheres is in. Each colour fills one batch at a time.
    /// Pairs for which 64 colours are not enough wait for another round.
    pub(super) fn pack(&mut self, lists: &[Vec<[u32; 2]>], spheres: usize, history: &History) {
        self.batches.clear();
        self.pushes.clear();
        self.pushes.resize(spheres, Vec3::ZERO);
        let mut waiting = self.pack_round(lists, history);
        while !waiting.is_empty() {
            waiting = self.pack_round(&[waiting], history);
        }
    }

    fn pack_round(&mut self, lists: &[Vec<[u32; 2]>], history: &History) -> Vec<[u32; 2]> {
        self.colours.clear();
        self.colours.resize(self.pushes.len(), 0);
        let (colours, pushes, start) = (&mut self.colours[..], &mut self.pushes[..], self.start as u32);
        let (mut filling, mut counts, mut waiting) = ([Batch::zeroed(); 64], [0; 64], Vec::new());
        for list in lists {
            for &pair in list {
                let (first, second) = ((pair[0] - start) as usize, (pair[1] - start) as usize);
                let colour = (colours[first] | colours[second]).trailing_ones() as usize;
                let Some(batch) = filling.get_mut(colour) else {
                    waiting.push(pair);
                    continue;
                };
                colours[first] |= 1 << colour;
                colours[second] |= 1 << colour;
                let lane = counts[colour] % LANES;
                (batch.first[lane], batch.second[lane], counts[colour]) = (first as u32, second as u32, lane + 1);
                if let Some(force) = history.force(pair) {
                    batch.set_force(lane, force);
                    pushes[first] -= force;
                    pushes[second] += force;
                }
                if lane + 1 == LANES {
                    self.batches.push(*batch);
                    batch.force = Default::default();
                }
            }
        }
        for (batch, count) in filling.iter_mut().zip(counts).filter(|(_, count)| count % LANES != 0) {
            let (first, second) = (batch.first[0], batch.second[0]);
            batch.first[count..].fill(first);
            batch.second[count..].fill(second);
            self.batches.push(*batch);
        }
        waiting
    }
}
