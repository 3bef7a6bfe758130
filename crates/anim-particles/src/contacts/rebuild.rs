//! Sorting the spheres and finding their pairs again. A pair that is found again keeps its force.

use anim_math::simd::{LANES, SimdLevel};
use anim_math::{Block, Vec3};
use bytemuck::cast_slice_mut;
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::batches::Page;
use super::colliding;
use super::column::{ANCHOR, PUSH, SLOT};
use super::history::History;
use super::layout::Layout;
use super::neighbours::{Neighbours, Search, small_radius};
use super::packing::{self, Sources, Tallies};
use super::regions::{Region, every_other};
use crate::particles::column::{MASS, POSITION, RADIUS};
use crate::pool::resize_gently;
use crate::system::Population;

/// The range of the skin, in radii. A thick one saves searches where spheres are few and fast.
const THINNEST_SKIN: f32 = 0.6;
const THICKEST_SKIN: f32 = 16.0;

/// While searches are frequent, the skin grows until there are this many pairs to a sphere. Beyond that, the pairs
/// cost more than the searches that they save.
const BEST_PAIRS_EACH: f32 = 5.0;

/// Fewer spheres than this would leave too many of a region's batches part empty.
const SMALLEST_REGION: usize = 512;

/// The columns that the search needs.
const SHAPE: [usize; 4] = [POSITION, POSITION + 1, POSITION + 2, RADIUS];

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    neighbours: Neighbours,
    history: History,
    /// Where there are several systems, one system's rows in the order of their slots.
    rows: Vec<u32>,
}

impl Layout {
    pub(super) fn rebuild(&mut self, level: SimdLevel, systems: &mut [Population]) {
        let count = colliding(systems).map(|population| population.particles.len()).sum();
        self.arena.make_room(self.owners.len().max(count));
        self.adapt_skin();
        self.sort(systems, count);

        let Self { regions, region_count, spare_pages, owners, arena, scratch, .. } = self;
        let [x, y, z, radii, old_slots, pushes, colours, ends] = arena.split([1, 1, 1, 1, 1, 3, 1, 1]);
        let history = scratch.history.collect(level, &regions[..*region_count], cast_slice_mut(ends));
        let mut columns = [x, y, z, radii, old_slots].map(cast_slice_mut::<Block, f32>);
        renumber(systems, owners, &mut columns);
        let [x, y, z, radii, old_slots] = columns;
        let search = scratch.neighbours.search(level, [x, y, z, radii]);

        regions.iter_mut().for_each(|region| region.batches.clear(spare_pages));
        *region_count = cut_regions(&search, count, regions);
        let sources = Sources { search: &search, history, spare: spare_pages };
        let task = |region: &mut Region, tallies: Tallies<'_>| {
            dispatch!(level.token(), simd => packing::pack(simd, sources, region, tallies));
            0.0
        };
        let (pushes, colours): (&mut [Vec3], &mut [u32]) = (cast_slice_mut(pushes), cast_slice_mut(colours));
        pushes[..count].fill(Vec3::ZERO);
        for parity in 0..2 {
            let tallies =
                Tallies { colours: &mut colours[..count], pushes, old_slots: bytemuck::cast_slice(old_slots) };
            every_other(&mut regions[..*region_count], parity, tallies, &task);
        }
        colliding(systems).for_each(|population| take_pushes(population, pushes));
        self.bodies_mut().kicks.fill(Vec3::ZERO);
        self.keep_spare_pages();
    }

    fn adapt_skin(&mut self) {
        let pairs: usize = self.regions.iter().map(|region| region.batches.pairs()).sum();
        let pairs_each = pairs as f32 / self.owners.len() as f32;
        let growth = match (pairs_each < BEST_PAIRS_EACH, std::mem::take(&mut self.age)) {
            (true, ..=2) => 1.15,
            (true, ..=8) => 1.0,
            (_, ..=32) => 0.8,
            _ => 0.0,
        };
        self.skin = (self.skin * growth).clamp(THINNEST_SKIN, THICKEST_SKIN);
    }

    /// Gives each sphere a slot by its cell, and puts each system's rows in the order of their slots.
    fn sort(&mut self, systems: &mut [Population], count: usize) {
        let mut columns = self.arena.split([1; 4]).map(|column| &mut cast_slice_mut::<Block, f32>(column)[..count]);
        let mut start = 0;
        for Population { particles, .. } in colliding(systems) {
            for (column, own) in columns.iter_mut().zip(SHAPE) {
                column[start..][..particles.len()].copy_from_slice(particles.table.column(own));
            }
            start += particles.len();
        }
        self.radius = small_radius(columns[3]);
        let order = self.scratch.neighbours.sort(columns.map(|column| &*column), self.skin * self.radius);

        resize_gently(&mut self.owners, count, 0);
        let mut start = 0;
        for Population { id, particles, .. } in colliding(systems) {
            let own = start..start + particles.len() as u32;
            let rows = if own.len() == count {
                self.owners.fill(id.0);
                order
            } else {
                self.scratch.rows.clear();
                for (owner, index) in self.owners.iter_mut().zip(order).filter(|(_, index)| own.contains(index)) {
                    *owner = id.0;
                    self.scratch.rows.push(index - start);
                }
                &self.scratch.rows
            };
            let is_kept = |column| !(PUSH..PUSH + 3).contains(&column) && !(ANCHOR..ANCHOR + 3).contains(&column);
            particles.reorder(rows, is_kept, self.arena.split([2; 5]));
            (particles.rows_changed, start) = (false, own.end);
        }
    }

    /// So that the number of pairs can wander without allocating.
    fn keep_spare_pages(&mut self) {
        let (used, spare) =
            (self.regions.iter().map(|region| region.batches.pages()).sum::<usize>(), self.spare_pages.items());
        if spare.is_empty() {
            spare.resize_with(used / 32 + 2, Page::new);
            spare.reserve(used);
        }
    }
}

/// Copies each sphere's shape and old slot to its new slot in `columns`, and tells it its new slot and anchor.
fn renumber(systems: &mut [Population], owners: &[u32], columns: &mut [&mut [f32]; 5]) {
    for Population { id, particles, .. } in colliding(systems) {
        let slots = || (0u32..).zip(owners).filter(|(_, owner)| **owner == id.0).map(|(slot, _)| slot);
        let (is_alone, table) = (particles.len() == owners.len(), &mut particles.table);
        for (column, own) in columns.iter_mut().zip(SHAPE.into_iter().chain([SLOT])) {
            if is_alone {
                column[..owners.len()].copy_from_slice(table.column(own));
            } else {
                slots().zip(table.column(own)).for_each(|(slot, &value)| column[slot as usize] = value);
            }
        }
        table.column_mut(SLOT).iter_mut().zip(slots()).for_each(|(place, slot)| *place = f32::from_bits(slot + 1));
        let own = table.blocks_mut::<{ ANCHOR + 3 }>();
        let [x, y, z, .., anchor_x, anchor_y, anchor_z] = own;
        [(anchor_x, x), (anchor_y, y), (anchor_z, z)].into_iter().for_each(|(anchor, now)| anchor.copy_from_slice(now));
    }
}

/// Returns how many there are.
fn cut_regions(search: &Search<'_>, spheres: usize, regions: &mut Vec<Region>) -> usize {
    let (mut count, mut start, mut reach) = (0, 0, 0);
    while start < spheres {
        let end = reach.max(start + SMALLEST_REGION).next_multiple_of(LANES).min(spheres);
        regions.resize_with(regions.len().max(count + 1), Region::default);
        regions[count].slots = start..end;
        (reach, count, start) = (search.reach(start..end), count + 1, end);
    }
    count
}

/// Each push is summed afresh, so that none is left over from a pair that is gone.
fn take_pushes(population: &mut Population, pushes: &[Vec3]) {
    let len = population.particles.len();
    let columns = population.particles.table.blocks_mut::<{ SLOT + 1 }>().map(cast_slice_mut::<Block, f32>);
    let mut columns = columns.map(|column| Some(&mut column[..len]));
    let [x, y, z, masses, slots] =
        [PUSH, PUSH + 1, PUSH + 2, MASS, SLOT].map(|column| columns[column].take().unwrap_or_default());
    (x, y, z, &*masses, &*slots).into_par_iter().with_min_len(4096).for_each(|(x, y, z, mass, slot)| {
        (*x, *y, *z) = (pushes[slot.to_bits() as usize - 1] * (1.0 / mass)).into();
    });
}
