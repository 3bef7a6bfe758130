//! Sorting all the spheres and finding all their pairs again. A contact that is found again keeps its force.

use anim_math::Vec3;
use anim_math::simd::{OCTET, SimdLevel, set_bits};
use bytemuck::{Pod, Zeroable, cast_slice_mut};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::exchange;
use super::history::History;
use super::lists::{Forecast, Lists, Scratch, Update};
use super::neighbours::{Neighbours, Search};
use super::packing::{self, Sources, Tallies};
use super::records::{Body, BodyOf, Path, Row};
use super::regions::{CHUNK, Region, each_chunk, every_other};
use super::sleep::PATIENCE;
use super::spheres::{BlockState, Rest, Span, Spheres, Status, VACANT};
use super::walls::WallContact;
use crate::pool::resize_gently;

/// Fewer spheres than this would leave too many of a region's batches part empty.
const SMALLEST_REGION: usize = 512;

/// Slots that are moved by one task.
const TASK: usize = 2048;

impl Lists {
    pub(super) fn rebuild(&mut self, Update { level, spheres, systems, flow, seconds }: Update<'_>, has_rolling: bool) {
        self.small_radius = flow.small_radius;
        self.drift = Vec3::ZERO;
        self.debt = 0;
        let forecast = Forecast {
            half_seconds: 0.5 * seconds,
            frame_velocity: flow.middle_velocity,
            small_radius: flow.small_radius,
        };
        let Self { regions, region_count, loose, walls, pages, paths, neighbours, scratch, .. } = self;
        let Scratch { history, numbers, wall_ends, .. } = scratch;
        // Until the new paths are drawn, their memory holds whatever is being moved.
        resize_gently(paths, spheres.bodies.len(), Path::default());
        // Most of a sort is work for one thread, so the others are given the history.
        rayon::join(
            || sort(neighbours, spheres, forecast, paths),
            || note_history(level, history, &mut regions[..*region_count], loose, spheres, pages.has_rolling),
        );
        loose.batches.clear(pages);

        resize_gently(numbers, spheres.bodies.len(), 0);
        for (new, &old) in (0..).zip(neighbours.grid.order()) {
            numbers[old as usize] = new;
        }
        rayon::join(|| move_walls(walls, spheres, numbers, wall_ends, paths), || exchange::renumber(systems, numbers));
        reorder(level, spheres, neighbours.grid.order(), paths, forecast);
        each_chunk(spheres.all(), walls, &|mut span: Span<'_>, walls: &mut Vec<WallContact>| {
            walls.iter().for_each(|wall| span.add_force(wall.slot.into(), wall.force));
        });
        neighbours.set_large_aside(level, paths);

        let search = Search { neighbours, paths };
        regions.iter_mut().for_each(|region| region.batches.clear(pages));
        pages.has_rolling = has_rolling;
        *region_count = cut_regions(&search, spheres.count, regions);
        let sources = Sources { history, old_slots: Some(neighbours.grid.order()), pages };
        let task = |region: &mut Region, tallies: Tallies<'_>| dispatch!(level.token(), simd => packing::pack(simd, sources, Some(search), region, tallies));
        for parity in 0..2 {
            let tallies = Tallies { colours: &mut numbers[..spheres.bodies.len()], span: spheres.all() };
            every_other(&mut regions[..*region_count], parity, tallies, &task);
        }
        pages.stock(regions.iter().map(|region| region.batches.pages()).sum());
    }
}

/// Sorts the living spheres by cell.
fn sort(neighbours: &mut Neighbours, spheres: &Spheres, forecast: Forecast, spare: &mut [Path]) {
    let bodies = &spheres.bodies;
    neighbours.sort(spheres.count, |slot| forecast.path(&bodies[slot]), |slot| forecast.center(&bodies[slot]), spare);
    if spheres.status.iter().map(|status| status.alive.count_ones() as usize).sum::<usize>() < spheres.count {
        neighbours.grid.retain(|slot| spheres.is_alive(slot));
    }
}

fn note_history(
    level: SimdLevel,
    history: &mut History,
    regions: &mut [Region],
    loose: &mut Region,
    spheres: &Spheres,
    has_rolling: bool,
) {
    history.collect(level, regions, spheres.count, has_rolling);
    history.loose_pairs.clear();
    for index in 0..loose.batches.len() {
        let batch = loose.batches.get(index);
        let pairs =
            set_bits(*batch.live).map(|pair| (batch.pairs.slots(pair).map(|slot| slot as u32), batch.forces(pair)));
        history.loose_pairs.extend(pairs.filter(|pair| pair.1.linear != Vec3::ZERO));
    }
    history.loose_pairs.sort_unstable_by_key(|pair| pair.0);
    history.was_loose.clear();
    history.was_loose.extend(spheres.status.iter().map(|status| status.loose));
}

/// What a sphere takes to its new slot, beside its records.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Luggage {
    still_for: f32,
    still_at: f32,
    external: Vec3,
    owner: u32,
}

/// Moves the sphere in slot `order[i]` to slot `i`, with no warm start, and draws its path.
fn reorder(level: SimdLevel, spheres: &mut Spheres, order: &[u32], paths: &mut Vec<Path>, forecast: Forecast) {
    fn gather<T: Pod + Send>(spare: &mut [T], order: &[u32], item: impl Fn(usize) -> T + Sync) {
        spare[..order.len()].par_chunks_mut(TASK).zip(order.par_chunks(TASK)).for_each(|(items, order)| {
            items.iter_mut().zip(order).for_each(|(own, &old)| *own = item(old as usize));
        });
    }
    let count = order.len();
    let slots = order.len().next_multiple_of(OCTET);
    resize_gently(paths, slots, Path::default());
    if spheres.spins() {
        gather(cast_slice_mut(paths), order, |old| spheres.rotors[old]);
        spheres.rotors[..count].copy_from_slice(bytemuck::cast_slice(&paths[..count]));
        spheres.rotors[count..].fill(Default::default());
    }

    let luggage: &mut [Luggage] = cast_slice_mut(&mut cast_slice_mut::<Path, u32>(paths)[..6 * slots]);
    gather(luggage, order, |old| {
        let state = &spheres.blocks[old / OCTET];
        Luggage {
            still_for: state.still_for.0[old % OCTET],
            still_at: state.still_at.0[old % OCTET],
            external: Vec3::from(state.external.each_ref().map(|column| column.0[old % OCTET])),
            owner: spheres.owners[old],
        }
    });
    luggage[count..].fill(Luggage { still_for: PATIENCE, still_at: 0.0, external: Vec3::ZERO, owner: 0 });
    let blocks = spheres.blocks.par_iter_mut().zip(spheres.owners.par_chunks_mut(OCTET)).zip(luggage.par_chunks(OCTET));
    blocks.with_min_len(TASK / OCTET).for_each(|((state, owners), luggage)| {
        state.warm_start = Default::default();
        for (lane, own) in luggage.iter().enumerate() {
            (state.still_for.0[lane], state.still_at.0[lane], owners[lane]) = (own.still_for, own.still_at, own.owner);
            (state.external[0].0[lane], state.external[1].0[lane], state.external[2].0[lane]) = own.external.into();
        }
    });

    gather(cast_slice_mut(paths), order, |old| spheres.bodies[old]);
    cast_slice_mut::<Path, Body>(&mut paths[count..]).fill(VACANT);
    spheres.resize(count, spheres.spins());
    let tasks = spheres.bodies.par_chunks_mut(TASK).zip(paths.par_chunks_mut(TASK));
    let tasks = tasks.zip(spheres.blocks.par_chunks(TASK / OCTET)).zip(spheres.rest.par_chunks_mut(TASK / OCTET));
    tasks.for_each(|(((bodies, paths), states), rest)| {
        dispatch!(level.token(), simd => move_in(simd, forecast, bodies, paths, states, rest));
    });
    for (block, status) in spheres.status.iter_mut().enumerate() {
        *status = Status::sorted((count - block * OCTET).min(OCTET));
    }
}

/// Takes the sorted bodies out of `paths`, draws their paths there, and works out which blocks sleep.
#[simd]
fn move_in<S: Simd>(
    simd: S,
    forecast: Forecast,
    bodies: &mut [Body],
    paths: &mut [Path],
    states: &[BlockState],
    rest: &mut [Rest],
) {
    bodies.copy_from_slice(bytemuck::cast_slice(paths));
    for (block, (state, rest)) in states.iter().zip(rest).enumerate() {
        let own = BodyOf::load(simd, bodies, block);
        forecast.paths(simd, &own).store(simd, paths, block);
        let is_still = own.velocity.dot(own.velocity).simd_eq(0.0) & state.still_for.load(simd).simd_ge(PATIENCE);
        rest.set_asleep(is_still.all_true());
        rest.set_watched(true);
    }
}

/// Moves the wall contacts that have a history to their spheres' new blocks, and drops the others. It is a counting
/// sort into `spare`, with the counts in `starts`.
fn move_walls(
    walls: &mut [Vec<WallContact>],
    spheres: &Spheres,
    new_slots: &[u32],
    starts: &mut Vec<u32>,
    spare: &mut Vec<Path>,
) {
    let kept = || {
        let all = walls
            .iter()
            .enumerate()
            .flat_map(|(chunk, walls)| walls.iter().map(move |wall| (chunk * CHUNK + usize::from(wall.slot), wall)));
        all.filter(|(slot, wall)| wall.has_history() && spheres.is_alive(*slot))
            .map(|(slot, wall)| (new_slots[slot] as usize, wall))
    };
    starts.clear();
    resize_gently(starts, spheres.status.len(), 0);
    kept().for_each(|(slot, _)| starts[slot / OCTET] += 1);
    let total = starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
    let bytes = total as usize * size_of::<WallContact>();
    resize_gently(spare, spare.len().max(bytes.div_ceil(size_of::<Path>())), Path::default());
    let moving: &mut [WallContact] = cast_slice_mut(&mut cast_slice_mut::<Path, u8>(spare)[..bytes]);
    kept().for_each(|(slot, wall)| {
        let place = &mut moving[starts[slot / OCTET] as usize];
        *place = *wall;
        place.slot = (slot % CHUNK) as u16;
        starts[slot / OCTET] += 1;
    });
    let end_before =
        |chunk: usize| starts[..(chunk * CHUNK / OCTET).min(starts.len())].last().map_or(0, |&end| end as usize);
    for (chunk, walls) in walls.iter_mut().enumerate() {
        let own = &moving[end_before(chunk)..end_before(chunk + 1)];
        walls.clear();
        super::walls::make_room(walls, own.len());
        walls.extend_from_slice(own);
    }
}

/// Returns how many there are.
fn cut_regions(search: &Search<'_>, spheres: usize, regions: &mut Vec<Region>) -> usize {
    let mut count = 0;
    let mut start = 0;
    let mut reach = 0;
    while start < spheres {
        let end = reach.max(start + SMALLEST_REGION).next_multiple_of(2 * OCTET).min(spheres);
        regions.resize_with(regions.len().max(count + 1), Region::default);
        regions[count].slots = start..end;
        reach = search.reach(start..end);
        count += 1;
        start = end;
    }
    count
}
