//! The order of the spheres and the packing of their pairs.
//!
//! Spheres are sorted by cell and cut into regions, each so long that its pairs reach no farther than the next. All
//! the even regions can then be solved at once, and then all the odd ones. Within a region, pairs are coloured so that
//! no batch has a sphere twice. None of this depends on the number of threads.

use anim_math::Vec3;
use anim_math::simd::{LANES, SimdLevel};
use bytemuck::Zeroable;
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::bodies::{Bodies, Body};
use super::colliding;
use super::column::{ANCHOR, PUSH, SLOT};
use super::neighbours::{LIST_SPHERES, Neighbours, Sphere, small_radius};
use super::pairs::{self, Batch, Substep};
use crate::checkpoint::{Reader, Writer};
use crate::particles::column::POSITION;
use crate::system::Population;

/// The range of the skin, in radii. A thick one saves searches where spheres are few and fast.
const THINNEST_SKIN: f32 = 0.6;
const THICKEST_SKIN: f32 = 16.0;

const NONE: u32 = u32::MAX;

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
    /// The skin for the next search.
    next_skin: f32,
    scratch: Scratch,
}

#[derive(Clone, Debug, Default)]
struct Region {
    /// The slot of its first sphere, from which its batches count.
    start: usize,
    batches: Vec<Batch>,
    /// For each sphere, the colours that it is in.
    colours: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
struct Scratch {
    spheres: Vec<Sphere>,
    /// The system and the row of each of `spheres`.
    origins: Vec<[u32; 2]>,
    neighbours: Neighbours,
    history: History,
    new_slots: Vec<u32>,
    pushes: Vec<Vec3>,
    rows: Vec<u32>,
    spare: Vec<u64>,
}

/// The forces of the old pairs, as a linked list for each earlier sphere.
#[derive(Clone, Debug, Default)]
struct History {
    heads: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    second: u32,
    next: u32,
    force: Vec3,
}

impl History {
    fn force(&self, [first, second]: [u32; 2]) -> Vec3 {
        let link = |index: u32| self.links.get(index as usize);
        let mut links = std::iter::successors(link(self.heads[first as usize]), |previous| link(previous.next));
        links.find(|link| link.second == second).map_or(Vec3::ZERO, |link| link.force)
    }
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
        for parity in 0..self.regions.len().min(2) {
            let bodies = Bodies { records: &mut self.records, kicks: &mut self.kicks, owners: &self.owners };
            let regions = &mut self.regions[parity..];
            solve_every_other(level, substep, bodies.split(regions[0].start).1, regions);
        }
    }

    /// Sorts the spheres and finds their pairs again. A pair that is found again keeps its force.
    pub(super) fn rebuild(&mut self, level: SimdLevel, systems: &mut [Population]) {
        let Scratch { spheres, origins, neighbours, .. } = &mut self.scratch;
        spheres.clear();
        origins.clear();
        for population in colliding(systems) {
            let ([x, y, z], radii) = (population.particles.positions(), population.particles.radii());
            spheres.extend(
                (0..radii.len()).map(|row| Sphere { center: Vec3::new(x[row], y[row], z[row]), radius: radii[row] }),
            );
            origins.extend((0..radii.len() as u32).map(|row| [population.id.0, row]));
        }
        (self.radius, self.skin) = (small_radius(spheres), self.next_skin.max(THINNEST_SKIN));
        neighbours.find(level, spheres, self.skin * self.radius);
        let pairs: usize = neighbours.lists().iter().map(Vec::len).sum();
        self.next_skin = match pairs {
            _ if pairs < spheres.len() => (self.skin * 1.25).min(THICKEST_SKIN),
            _ if pairs > 2 * spheres.len() => self.skin * (2.0 * spheres.len() as f32 / pairs as f32).clamp(0.5, 0.9),
            _ => self.skin,
        };

        self.remember_forces(systems);
        self.pack();
        self.sort_systems(systems);
    }

    fn remember_forces(&mut self, systems: &[Population]) {
        let Scratch { origins, neighbours, history, new_slots, .. } = &mut self.scratch;
        new_slots.clear();
        new_slots.resize(self.records.len() + 1, NONE);
        self.owners.clear();
        for (slot, &index) in (0..).zip(neighbours.order()) {
            let [system, row] = origins[index as usize];
            new_slots[systems[system as usize].particles.table.column(SLOT)[row as usize].to_bits() as usize] = slot;
            self.owners.push(system);
        }
        history.links.clear();
        history.heads.clear();
        history.heads.resize(origins.len(), NONE);
        for_each_force(&self.regions, |pair, force| {
            let [a, b] = pair.map(|slot| new_slots[slot + 1]);
            if a != NONE && b != NONE {
                let next = std::mem::replace(&mut history.heads[a.min(b) as usize], history.links.len() as u32);
                history.links.push(Link { second: a.max(b), next, force: if a < b { force } else { -force } });
            }
        });
    }

    fn pack(&mut self) {
        let Scratch { neighbours, history, .. } = &self.scratch;
        let (lists, spheres) = (neighbours.lists(), neighbours.order().len());
        let (mut count, mut start, mut reach) = (0, 0, 0);
        while start < lists.len() {
            let end = (reach / LIST_SPHERES + 1).max(start + 1);
            reach = lists[start..end].iter().flatten().map(|pair| pair[1] as usize).max().unwrap_or(0);
            self.regions.resize_with(self.regions.len().max(count + 1), Region::default);
            self.regions[count].start = start * LIST_SPHERES;
            (count, start) = (count + 1, end);
        }
        self.regions.truncate(count);
        let starts: Vec<usize> = self.regions.iter().map(|region| region.start).chain([spheres; 2]).collect();
        self.regions.par_iter_mut().zip(starts.par_windows(3)).for_each(|(region, bounds)| {
            let own = &lists[bounds[0] / LIST_SPHERES..bounds[1].div_ceil(LIST_SPHERES)];
            region.pack(own.iter().flatten().copied(), bounds[2] - bounds[0], history);
        });
        self.records.resize(spheres, Body::default());
        self.kicks.resize(spheres, Vec3::ZERO);
    }

    /// Puts each system's rows in the order of their slots, and sums the pushes afresh.
    fn sort_systems(&mut self, systems: &mut [Population]) {
        let Scratch { origins, neighbours, pushes, rows, spare, .. } = &mut self.scratch;
        pushes.clear();
        pushes.resize(origins.len(), Vec3::ZERO);
        for_each_force(&self.regions, |[first, second], force| {
            pushes[first] -= force;
            pushes[second] += force;
        });
        for Population { id, particles, .. } in colliding(systems) {
            let slots = || (0..self.owners.len()).filter(|&slot| self.owners[slot] == id.0);
            rows.clear();
            rows.extend(slots().map(|slot| origins[neighbours.order()[slot] as usize][1]));
            particles.reorder(rows, spare, |column| {
                !(PUSH..PUSH + 3).contains(&column) && !(ANCHOR..=SLOT).contains(&column)
            });
            particles.rows_changed = false;
            let columns = particles.table.blocks_mut::<{ SLOT + 1 }>().map(bytemuck::cast_slice_mut::<_, f32>);
            for (row, slot) in slots().enumerate() {
                let push = pushes[slot] / columns[crate::particles::column::MASS][row];
                columns[SLOT][row] = f32::from_bits(slot as u32 + 1);
                for axis in 0..3 {
                    (columns[PUSH + axis][row], columns[ANCHOR + axis][row]) =
                        (push[axis], columns[POSITION + axis][row]);
                }
            }
        }
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        writer.value([self.radius, self.skin, self.next_skin]);
        writer.list(&self.owners);
        writer.value(self.regions.len() as u64);
        for region in &self.regions {
            writer.value(region.start as u64);
            writer.list(&region.batches);
        }
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let ([radius, skin, next_skin], owners) = (reader.value::<[f32; 3]>()?, reader.list::<u32>()?);
        let mut regions = Vec::new();
        for _ in 0..reader.value::<u64>()? {
            regions.push(Region {
                start: reader.value::<u64>()? as usize,
                batches: reader.list()?,
                colours: Vec::new(),
            });
        }
        let (records, kicks) = (vec![Body::default(); owners.len()], vec![Vec3::ZERO; owners.len()]);
        Some(Self { regions, records, kicks, owners, radius, skin, next_skin, scratch: Scratch::default() })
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

/// Calls `visit` with the slots of each pair that has a force.
fn for_each_force(regions: &[Region], mut visit: impl FnMut([usize; 2], Vec3)) {
    for region in regions {
        for batch in &region.batches {
            for lane in (0..batch.len()).filter(|&lane| batch.force(lane) != Vec3::ZERO) {
                visit(
                    [batch.first[lane], batch.second[lane]].map(|sphere| region.start + sphere as usize),
                    batch.force(lane),
                );
            }
        }
    }
}

impl Region {
    /// Gives each pair the first colour that neither of its spheres is in. Each colour fills one batch at a time.
    /// Pairs for which 64 colours are not enough wait for another round.
    fn pack(&mut self, pairs: impl Iterator<Item = [u32; 2]>, spheres: usize, history: &History) {
        self.batches.clear();
        let mut waiting = self.pack_round(pairs, spheres, history);
        while !waiting.is_empty() {
            waiting = self.pack_round(waiting.into_iter(), spheres, history);
        }
    }

    fn pack_round(
        &mut self,
        pairs: impl Iterator<Item = [u32; 2]>,
        spheres: usize,
        history: &History,
    ) -> Vec<[u32; 2]> {
        self.colours.clear();
        self.colours.resize(spheres, 0);
        let (mut filling, mut waiting) = ([(0, 0); 64], Vec::new());
        for pair in pairs {
            let [first, second] = pair.map(|slot| slot - self.start as u32);
            let colour = (self.colours[first as usize] | self.colours[second as usize]).trailing_ones() as usize;
            let Some((batch, lane)) = filling.get_mut(colour) else {
                waiting.push(pair);
                continue;
            };
            self.colours[first as usize] |= 1 << colour;
            self.colours[second as usize] |= 1 << colour;
            if *lane == 0 {
                *batch = self.batches.len();
                self.batches.push(Batch { first: [first; LANES], second: [second; LANES], ..Batch::zeroed() });
            }
            let batch = &mut self.batches[*batch];
            (batch.first[*lane], batch.second[*lane]) = (first, second);
            batch.set_force(*lane, history.force(pair));
            *lane = (*lane + 1) % LANES;
        }
        waiting
    }
}
