//! The steps of a tile, and its motion in free space.

use anim_math::simd::{OCTET, Octet, OctetMask, Vec3Octet, set_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Flight;
use super::linear::Propagator;
use super::tile::{OCTETS, State, Tile};
use super::touch;
use crate::forces::{Forces, MutualStages, NoiseCache, Phase, Probe};
use crate::plan::{Disturbance, Plan};

/// Takes a tile that has just been loaded through the batch. Returns the end of the first step in which a living
/// particle stopped being finite. `death` gives the time at which each dies.
#[inline(always)]
pub(super) fn fly<S: Simd>(simd: S, tile: &mut Tile, flight: &Flight<'_>, death: &dyn Fn(usize) -> f64) -> Option<f64> {
    if take_steps(simd, tile, flight) { None } else { find_blow_up(simd, tile, flight, death) }
}

/// Flies a tile again over ever more of the batch. What a particle does after its death must not count, or the answer
/// would depend on the length of the batch.
#[simd]
#[inline(never)]
fn find_blow_up<S: Simd>(simd: S, tile: &mut Tile, flight: &Flight<'_>, death: &dyn Fn(usize) -> f64) -> Option<f64> {
    for steps in 1..=flight.plans.len() {
        tile.wake_all(simd);
        take_steps(simd, tile, &Flight { touches: None, ..flight.part(0..steps) });
        let time = flight.plans[steps - 1].end;
        for octet in 0..tile.octets() {
            if set_lanes(wild_lanes(simd, tile, octet)).any(|lane| death(octet * OCTET + lane) > time) {
                return Some(time);
            }
        }
    }
    None
}

#[inline(always)]
fn wild_lanes<S: Simd>(simd: S, tile: &Tile, octet: usize) -> OctetMask<S> {
    let Phase { position, velocity } = tile.states[tile.latest][octet].load(simd);
    // Infinity times zero is NaN.
    let zero = position * 0.0 + velocity * 0.0;
    (zero.x + zero.y + zero.z).is_nan() & tile.used(simd, octet)
}

/// Returns whether every particle is still finite.
#[simd]
#[inline(never)]
fn take_steps<S: Simd>(simd: S, tile: &mut Tile, flight: &Flight<'_>) -> bool {
    tile.latest = 0;
    for octet in 0..tile.octets() {
        tile.states[0][octet] = tile.loaded[octet];
        if !tile.awake.get(simd, octet).any_true() {
            tile.states[1][octet] = tile.loaded[octet];
        }
    }
    // How many propagators are ready for the forces of the step before.
    let mut propagators = 0;
    for (index, plan) in flight.plans.iter().enumerate() {
        let disturbance = if flight.may_sleep { plan.disturbance } else { Disturbance::Everywhere };
        if disturbance != Disturbance::Nowhere {
            wake(simd, tile, disturbance);
        }
        if disturbance == Disturbance::Everywhere {
            propagators = 0;
        }
        if tile.awake.is_empty() {
            continue;
        }
        let is_birth = index == 0 && flight.are_newborn;
        if plan.is_linear && !is_birth {
            if propagators == 0 {
                propagators = propagate(simd, tile, flight, plan);
            }
            move_linearly(simd, tile, plan, propagators - 1);
        } else {
            move_freely(simd, tile, flight, plan, is_birth);
        }
        let [before, after] = by_turns(&mut tile.states, tile.latest);
        tile.latest ^= 1;
        if tile.scratch.marks != [0; OCTETS] {
            let step = touch::Step {
                plan,
                lag: flight.integrator.lag(),
                octets: tile.len.div_ceil(OCTET),
                radii: &tile.radii,
                seconds: is_birth.then_some(&tile.seconds),
                touches: flight.touches.filter(|_| index == 0),
                reports_resting: flight.reports_resting,
                first_row: tile.first_row,
                before,
                after,
                awake: &mut tile.awake,
            };
            touch::resolve(simd, step, &mut tile.scratch);
        }
    }
    let mut wild = OctetMask::splat(simd, false);
    for octet in 0..tile.octets() {
        wild |= wild_lanes(simd, tile, octet);
    }
    !wild.any_true()
}

#[inline(always)]
fn wake<S: Simd>(simd: S, tile: &mut Tile, disturbance: Disturbance) {
    for octet in 0..tile.octets() {
        let awake = tile.awake.get(simd, octet);
        if !awake.all_true() {
            let position = tile.states[tile.latest][octet].load(simd).position;
            let reached = disturbance.reaches(simd, position, tile.radii[octet].load(simd));
            tile.awake.set(octet, awake | reached & tile.used(simd, octet));
        }
    }
}

/// Works out each octet's step, or one for them all if mass makes no difference. Returns how many it worked out.
#[inline(always)]
fn propagate<S: Simd>(simd: S, tile: &mut Tile, flight: &Flight<'_>, plan: &Plan) -> usize {
    let first = tile.masses[0].0[0];
    let mut differ = OctetMask::splat(simd, false);
    if plan.has_linear_drag() {
        for octet in 0..tile.octets() {
            differ |= tile.masses[octet].load(simd).simd_ne(first) & tile.used(simd, octet);
        }
    }
    let count = if differ.any_true() { tile.octets() } else { 1 };
    for (propagator, own) in tile.propagators.iter_mut().zip(&tile.masses[..count]) {
        let mass = if differ.any_true() { own.load(simd) } else { Octet::splat(simd, first) };
        *propagator = Propagator::new(simd, flight.integrator, plan, mass);
    }
    count
}

/// The states of turn `first`, and the others.
#[inline(always)]
fn by_turns(states: &mut [[State; OCTETS]; 2], first: usize) -> [&mut [State; OCTETS]; 2] {
    let [even, odd] = states;
    if first == 0 { [even, odd] } else { [odd, even] }
}

/// Octets past the `last` propagator share it.
#[simd]
#[inline(never)]
fn move_linearly<S: Simd>(simd: S, tile: &mut Tile, plan: &Plan, last: usize) {
    let [before, after] = by_turns(&mut tile.states, tile.latest);
    // A floor is often all that there is to meet, and a copy of it stays in registers.
    let only_plane = plan.obstacles.only_plane();
    for octet in tile.awake.octets() {
        let awake = tile.awake.get(simd, octet);
        let end = tile.propagators[octet.min(last)].step(simd, &before[octet], &mut after[octet], awake);
        let radius = tile.radii[octet].load(simd);
        let near = match only_plane {
            Some(plane) => plane.gap(end, radius).simd_lt(plane.slop),
            None => plan.obstacles.cull(simd, [before[octet].load(simd).position, end], radius),
        };
        tile.scratch.marks[octet] = (awake & near).to_bitmask() as u8;
    }
}

/// Each stage is a loop of its own, because the processor overlaps the turns of a loop only if they are short.
#[simd]
#[inline(never)]
fn move_freely<S: Simd>(simd: S, tile: &mut Tile, flight: &Flight<'_>, plan: &Plan, is_birth: bool) {
    tile.caches.resize(tile.caches.len().max(tile.octets()), [NoiseCache::EMPTY; 2]);
    let [before, after] = by_turns(&mut tile.states, tile.latest);
    macro_rules! probe {
        ($octet:expr) => {{
            let Phase { position, velocity } = before[$octet].load(simd);
            Probe {
                position,
                velocity,
                mass: tile.masses[$octet].load(simd),
                used: (tile.len - $octet * OCTET).min(OCTET),
            }
        }};
    }
    for octet in tile.awake.octets() {
        let [x, y, z] = &mut tile.drives[octet];
        plan.fields[0].drive_inline(simd, &probe!(octet), &mut tile.caches[octet]).store_halves([x, y, z]);
    }
    for octet in tile.awake.octets() {
        let start = probe!(octet);
        let seconds = if is_birth { tile.seconds[octet].load(simd) } else { Octet::splat(simd, plan.seconds) };
        let [x, y, z] = &tile.drives[octet];
        let mut drive = Vec3Octet::load_halves(simd, [x, y, z]);
        let mutual;
        let mut forces = Forces { fields: &plan.fields, mutual: &[], caches: &mut tile.caches[octet] };
        if !flight.mutual.is_empty() {
            mutual = MutualStages::load(simd, flight.mutual, tile.first_row / OCTET + octet);
            forces.mutual = mutual.stages();
            drive += forces.mutual[0];
        }
        let mut end = forces.integrate(simd, flight.integrator, &start, drive, seconds);
        let awake = tile.awake.get(simd, octet);
        if !awake.all_true() {
            end.position = Vec3Octet::select(awake, end.position, start.position);
            end.velocity = end.velocity.masked(awake);
        }
        after[octet].store(end);
    }
    for octet in tile.awake.octets() {
        let path = [before[octet].load(simd).position, after[octet].load(simd).position];
        let near = plan.obstacles.cull(simd, path, tile.radii[octet].load(simd));
        tile.scratch.marks[octet] = (tile.awake.get(simd, octet) & near).to_bitmask() as u8;
    }
}
