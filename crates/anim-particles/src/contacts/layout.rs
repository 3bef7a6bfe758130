//! The order of the spheres and the packing of their pairs.
//!
//! Spheres are sorted by cell and cut into regions, each so long that its pairs reach no farther than the next. All
//! the even regions can then be solved at once, and then all the odd ones. None of this depends on the number of threads.

use anim_math::Vec3;
use anim_math::simd::{LANES, SimdLevel};
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::bodies::{Bodies, Body};
use super::colliding;
use super::column::{ANCHOR, PUSH, SLOT};
use super::neighbours::{LIST_SPHERES, Neighbours, Sphere, small_radius};
use super::pairs::{self, Substep};
use super::region::{History, NONE, Region};
use crate::checkpoint::{Reader, Writer};
use crate::particles::column::{MASS, POSITION};
use crate::system::Population;

/// The range of the skin, in radii. A thick one saves searches where spheres are few and fast.
const THINNEST_SKIN: f32 = 0.6;
const THICKEST_SKIN: f32 = 16.0;

/// While searches are frequent, the skin grows until there are this many pairs to a sphere. Beyond that, the pairs
/// cost more than the searches that they save.
const BEST_PAIRS_EACH: f32 = 5.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    regions: Vec<Region>,
    records: Vec<Body>,
    kicks: Vec<Vec3>,
    owners: Vec<u32>,
    /// Of the small spheres.
    radius: f32,
    /// In radii.
    skin: f32,
    /// The substeps since pairs were found.
    age: u32,
    scratch: Scratch,
}

/// Where a sphere was before it was sorted.
#[derive(Clone, Copy, Debug)]
struct Origin {
    system: u32,
    row: u32,
    /// As the `SLOT` column has it.
    old_slot: u32,
}

#[derive(Clone, Debug, Default)]
struct Scratch {
    spheres: Vec<Sphere>,
    origins: Vec<Origin>,
    neighbours: Neighbours,
    history: History,
    new_slots: Vec<u32>,
    pushes: Vec<Vec3>,
    rows: Vec<u32>,
    slots: Vec<u32>,
}

impl Layout {
    pub(super) fn radius(&self) -> f32 {
        self.radius
    }

    /// In metres.
    pub(super) fn skin(&self) -> f32 {
        self.skin * self.radius
    }

    pub(super) fn bodies_mut(&mut self) -> Bodies<'_> {
        Bodies { records: &mut self.records, kicks: &mut self.kicks, owners: &self.owners }
    }

    pub(super) fn solve(&mut self, level: SimdLevel, substep: &Substep<'_>) {
        self.age = self.age.saturating_add(1);
        for parity in 0..self.regions.len().min(2) {
            let bodies = Bodies { records: &mut self.records, kicks: &mut self.kicks, owners: &self.owners };
            let regions = &mut self.regions[parity..];
            solve_every_other(level, substep, bodies.split(regions[0].start).1, regions);
        }
    }

    /// Sorts the spheres and finds their pairs again. A pair that is found again keeps its force.
    pub(super) fn rebuild(&mut self, level: SimdLevel, systems: &mut [Population]) {
        let Scratch { spheres, origins, neighbours, new_slots, history, .. } = &mut self.scratch;
        spheres.clear();
        origins.clear();
        for population in colliding(systems) {
            let ([x, y, z], radii) = (population.particles.positions(), population.particles.radii());
            let rows = x.iter().zip(y).zip(z).zip(radii);
            spheres.extend(rows.map(|(((&x, &y), &z), &radius)| Sphere { center: Vec3::new(x, y, z), radius }));
            let old_slots = (0..).zip(population.particles.table.column(SLOT));
            origins.extend(old_slots.map(|(row, slot)| Origin {
                system: population.id.0,
                row,
                old_slot: slot.to_bits(),
            }));
        }
        let pairs_each = (self.regions.iter().map(|region| region.batches.len()).sum::<usize>() * LANES) as f32
            / self.owners.len() as f32;
        let growth = match (pairs_each, std::mem::take(&mut self.age)) {
            (..BEST_PAIRS_EACH, ..=2) => 1.15,
            (..BEST_PAIRS_EACH, ..=8) => 1.0,
            (_, age) => {
                if age > 32 {
                    0.0
                } else {
                    0.8
                }
            }
        };
        (self.radius, self.skin) = (small_radius(spheres), (self.skin * growth).clamp(THINNEST_SKIN, THICKEST_SKIN));
        neighbours.find(level, spheres, self.skin * self.radius);

        new_slots.clear();
        new_slots.resize(self.owners.len() + 1, NONE);
        self.owners.resize(origins.len(), 0);
        for ((slot, &index), owner) in (0..).zip(neighbours.order()).zip(&mut self.owners) {
            let origin = origins[index as usize];
            (new_slots[origin.old_slot as usize], *owner) = (slot, origin.system);
        }
        history.collect(&mut self.regions, &new_slots[1..], origins.len());
        self.pack();
        self.sort_systems(systems);
    }

    fn pack(&mut self) {
        let Scratch { neighbours, history, .. } = &self.scratch;
        let (lists, spheres) = (neighbours.lists(), neighbours.order().len());
        let (mut count, mut start, mut reach) = (0, 0, 0);
        while start < lists.len() {
            let end = (reach / LIST_SPHERES + 1).max(start + 1);
            reach = lists[start..end]
                .iter()
                .map(|list| list.iter().fold(0, |reach, pair| pair[1].max(reach)))
                .max()
                .unwrap_or(0) as usize;
            self.regions.resize_with(self.regions.len().max(count + 1), Region::default);
            self.regions[count].start = start * LIST_SPHERES;
            (count, start) = (count + 1, end);
        }
        self.regions.truncate(count);
        let starts: Vec<usize> = self.regions.iter().map(|region| region.start).chain([spheres; 2]).collect();
        self.regions.par_iter_mut().zip(starts.par_windows(3)).for_each(|(region, bounds)| {
            let own = &lists[bounds[0] / LIST_SPHERES..bounds[1].div_ceil(LIST_SPHERES)];
            region.pack(own, bounds[2] - bounds[0], history);
        });
        self.records.resize(spheres, Body::default());
        self.kicks.resize(spheres, Vec3::ZERO);
    }

    /// Puts each system's rows in the order of their slots, with their pushes summed afresh.
    fn sort_systems(&mut self, systems: &mut [Population]) {
        let Scratch { origins, neighbours, pushes, rows, slots, .. } = &mut self.scratch;
        pushes.clear();
        for region in &self.regions {
            // The region before has already pushed on some of this one's spheres.
            let (shared, own) = region.pushes.split_at(pushes.len() - region.start);
            pushes[region.start..].iter_mut().zip(shared).for_each(|(sum, push)| *sum += *push);
            pushes.extend(own);
        }
        for Population { id, particles, .. } in colliding(systems) {
            slots.clear();
            slots.extend((0..).zip(&self.owners).filter(|(_, owner)| **owner == id.0).map(|(slot, _)| slot));
            rows.clear();
            rows.extend(slots.iter().map(|&slot| origins[neighbours.order()[slot as usize] as usize].row));
            particles.reorder(rows, |column| !(PUSH..PUSH + 3).contains(&column) && !(ANCHOR..=SLOT).contains(&column));
            particles.rows_changed = false;
            let mut columns = particles.table.blocks_mut::<{ SLOT + 1 }>().map(bytemuck::cast_slice_mut::<_, f32>);
            let (usual, own) = columns.split_at_mut(PUSH);
            own[SLOT - PUSH].iter_mut().zip(&*slots).for_each(|(place, slot)| *place = f32::from_bits(slot + 1));
            for axis in 0..3 {
                own[ANCHOR - PUSH + axis].copy_from_slice(usual[POSITION + axis]);
                own[axis].iter_mut().zip(&*slots).for_each(|(push, &slot)| *push = pushes[slot as usize][axis]);
                own[axis].iter_mut().zip(&*usual[MASS]).for_each(|(push, mass)| *push /= mass);
            }
        }
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.value([self.radius, self.skin]);
        writer.value(self.age);
        writer.list(&self.owners);
        writer.value(self.regions.len() as u64);
        for region in &self.regions {
            writer.value(region.start as u64);
            writer.list(&region.batches);
        }
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let ([radius, skin], age, owners) = (reader.value::<[f32; 2]>()?, reader.value()?, reader.list::<u32>()?);
        let mut regions = Vec::new();
        for _ in 0..reader.value::<u64>()? {
            regions.push(Region::new(reader.value::<u64>()? as usize, reader.list()?));
        }
        let (records, kicks) = (vec![Body::default(); owners.len()], vec![Vec3::ZERO; owners.len()]);
        Some(Self { regions, records, kicks, owners, radius, skin, age, scratch: Scratch::default() })
    }
}

/// Solves regions 0, 2, 4 and so on. `bodies` starts with the first region's.
fn solve_every_other(level: SimdLevel, substep: &Substep<'_>, bodies: Bodies<'_>, regions: &mut [Region]) {
    if regions.len() <= 2 {
        return dispatch!(level.token(), simd => pairs::solve(simd, substep, &mut regions[0].batches, bodies));
    }
    let (head, tail) = regions.split_at_mut(regions.len().div_ceil(2) / 2 * 2);
    let (first, second) = bodies.split(tail[0].start - head[0].start);
    rayon::join(|| solve_every_other(level, substep, first, head), || solve_every_other(level, substep, second, tail));
}
