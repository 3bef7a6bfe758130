//! Between the systems' rows and the solver's slots. The solver's column of a row holds the bits of one more than its
//! slot, or zero until it has one.

use std::mem::take;

use anim_math::simd::{LANES, Lanes, OCTET, SimdLevel, Vec3Lanes, sin_cos};
use anim_math::{Block, Vec3};
use fearless_simd::{dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::colliding;
use super::records::{Body, BodyOf, RecordBlock, Rotor, RotorOf};
use super::sleep;
use super::spheres::Spheres;
use crate::chunks::{Divisible, Rows, first_lanes, in_chunks};
use crate::particles::Nudge;
use crate::particles::column::{ORIENTATION, POSITION, SOLVER, SPIN, SPINNING_COUNT, VELOCITY};
use crate::pool::{Pool, resize_gently};
use crate::population::Population;
use crate::touches::RowTouch;
use crate::vectors::Vectors;

/// `m r² / I` of a solid sphere.
const SOLID_SPHERE: f32 = 2.5;

fn slot_codes(population: &Population) -> &[u32] {
    bytemuck::cast_slice(population.particles.table.column(SOLVER))
}

/// Vacates the slots of particles that are gone, and gives new ones to those that have none. Returns whether there
/// were any of either.
pub(super) fn take_changes(spheres: &mut Spheres, systems: &mut [Population]) -> bool {
    let spins = colliding(systems).any(|population| population.system.spins);
    let mut has_changes = spins != spheres.spins() && spheres.count > 0;
    spheres.resize(spheres.count, spins);
    for population in colliding(systems) {
        for slot in population.particles.vacated.drain(..).map(|slot| slot as usize) {
            let status = &mut spheres.status[slot / OCTET];
            let bit = 1 << (slot % OCTET);
            status.alive &= !bit;
            status.leaving |= bit;
            has_changes = true;
        }
        if take(&mut population.particles.rows_changed) | take(&mut population.particles.rows_edited) {
            admit(spheres, population, spins);
            has_changes = true;
        }
    }
    has_changes
}

fn admit(spheres: &mut Spheres, population: &mut Population, spins: bool) {
    let mut slot = spheres.count;
    spheres.resize(slot + slot_codes(population).iter().filter(|&&code| code == 0).count(), spins);
    let mut rows = 0..population.particles.len();
    while slot < spheres.count {
        let Some(row) = slot_codes(population)[rows.clone()].iter().position(|&code| code == 0) else { break };
        let row = rows.start + row;
        rows.start = row + 1;
        let particle = population.particles.at(row);
        let velocity = population.plans[0].obstacles.constrained(particle.position, particle.velocity);
        let inverse_mass = 1.0 / particle.mass;
        spheres.bodies[slot] = Body { position: particle.position, radius: particle.radius, velocity, inverse_mass };
        if let Some(rotor) = spheres.rotors.get_mut(slot) {
            *rotor = match population.system.spins && particle.radius > 0.0 {
                true => Rotor {
                    rim_velocity: particle.spin * particle.radius,
                    mobility: SOLID_SPHERE * inverse_mass,
                    gain: Vec3::ZERO,
                    inverse_radius: 1.0 / particle.radius,
                },
                false => Rotor::default(),
            };
        }
        spheres.owners[slot] = population.id.0;
        let state = &mut spheres.blocks[slot / OCTET];
        let status = &mut spheres.status[slot / OCTET];
        state.warm_start.iter_mut().chain([&mut state.still_for]).for_each(|column| column.0[slot % OCTET] = 0.0);
        status.alive |= 1 << (slot % OCTET);
        status.loose |= 1 << (slot % OCTET);
        spheres.rest[slot / OCTET].set_asleep(false);
        slot += 1;
        population.particles.table.column_mut(SOLVER)[row] = f32::from_bits(slot as u32);
    }
}

/// Tells each row the new number of its slot.
pub(super) fn renumber(systems: &mut [Population], new_slots: &[u32]) {
    for population in colliding(systems) {
        let codes: &mut [u32] = bytemuck::cast_slice_mut(population.particles.table.column_mut(SOLVER));
        codes.iter_mut().for_each(|code| *code = new_slots[*code as usize - 1] + 1);
    }
}

/// Puts the accelerations by mutual forces where the spheres' forces are about to be worked out.
pub(super) fn bring_mutual(spheres: &mut Spheres, systems: &mut [Population]) {
    if colliding(systems).all(|population| population.mutual.is_empty()) {
        return;
    }
    // What bodies press on is a few rows, so the rest are cleared in the order of their slots, and not scattered.
    let awake = spheres.blocks.iter_mut().zip(&spheres.rest).filter(|own| !own.1.is_asleep());
    awake.for_each(|(block, _)| block.external = Default::default());
    for population in colliding(systems).filter(|population| !population.mutual.is_empty()) {
        let accelerations = Vectors::of(&population.mutual, 0);
        let [x, y, z] = [0, 1, 2].map(|axis| bytemuck::cast_slice::<_, [u32; LANES]>(population.mutual.blocks(axis)));
        for (block, codes) in slot_codes(population).chunks(LANES).enumerate() {
            if (0..LANES).fold(0, |bits, lane| bits | x[block][lane] | y[block][lane] | z[block][lane]) == 0 {
                continue;
            }
            for (row, slot) in (block * LANES..).zip(codes.iter().map(|&code| code as usize - 1)) {
                if !spheres.rest[slot / OCTET].is_asleep() {
                    let external = spheres.blocks[slot / OCTET].external.iter_mut();
                    external
                        .zip(accelerations.at(row).to_array())
                        .for_each(|(column, own)| column.0[slot % OCTET] = own);
                }
            }
        }
    }
}

/// Moves the sphere of a `row` as `nudge` says, and returns whether it did. A sleeper ignores what is too slight to wake it.
pub(super) fn nudge(spheres: &mut Spheres, population: &Population, row: usize, nudge: Nudge) -> bool {
    let slot = slot_codes(population)[row] as usize - 1;
    let body = &mut spheres.bodies[slot];
    if spheres.rest[slot / OCTET].is_asleep() {
        if !sleep::is_woken_by(body.radius, nudge.shift, nudge.kick) {
            return false;
        }
        spheres.rest[slot / OCTET].set_asleep(false);
        spheres.blocks[slot / OCTET].still_for.0[slot % OCTET] = 0.0;
    }
    body.position += nudge.shift;
    body.velocity += nudge.kick;
    if let Some(rotor) = spheres.rotors.get_mut(slot) {
        rotor.rim_velocity += nudge.twirl * body.radius;
    }
    true
}

/// Hands each of `touches`, which are by slot, to its system by row. `rows` is working memory.
pub(super) fn deliver_touches(
    touches: &mut Pool<RowTouch>,
    spheres: &Spheres,
    systems: &mut [Population],
    rows: &mut Vec<u32>,
) {
    if touches.items().is_empty() {
        return;
    }
    resize_gently(rows, spheres.bodies.len(), 0);
    for population in colliding(systems) {
        (0..).zip(slot_codes(population)).for_each(|(row, &code)| rows[code as usize - 1] = row);
    }
    for touch in touches.items().drain(..) {
        let population = &systems[spheres.owners[touch.row] as usize];
        RowTouch::record(&population.touches, rows[touch.row] as usize, touch.impact);
    }
}

/// Copies the spheres that have moved to their rows, and turns those that spin through a step of `seconds`.
pub(super) fn write_back(level: SimdLevel, spheres: &mut Spheres, systems: &mut [Population], seconds: Option<f32>) {
    let moved = spheres.status.iter().map(|status| u32::from(status.has_moved())).sum::<u32>() as usize;
    if moved == 0 {
        return;
    }
    let has_all_moved = moved == spheres.status.len();
    for population in colliding(systems) {
        let copy = WriteBack { spheres, has_all_moved, turning: seconds.filter(|_| population.system.spins) };
        let task = |rows| dispatch!(level.token(), simd => write_chunk(simd, &copy, rows));
        in_chunks(Rows::of(&mut population.particles.table), 160, &task, &|(), ()| ());
    }
    spheres.status.iter_mut().for_each(|status| status.set_moved(false));
}

struct WriteBack<'a> {
    spheres: &'a Spheres,
    has_all_moved: bool,
    /// The length of the step, for a system that spins.
    turning: Option<f32>,
}

#[simd]
fn write_chunk<S: Simd>(simd: S, copy: &WriteBack<'_>, mut rows: Rows<'_, SPINNING_COUNT>) {
    let spheres = copy.spheres;
    for block in 0..rows.blocks() {
        let codes = rows.columns[SOLVER][block].load(simd).to_bits();
        let has_slot = first_lanes(simd, rows.used_lanes(block)) & codes.simd_ne(0);
        let slots = has_slot.select(codes - 1, u32x16::splat(simd, 0)).to_array();
        if !copy.has_all_moved && !slots.iter().any(|&slot| spheres.status[slot as usize / OCTET].has_moved()) {
            continue;
        }
        let mut bodies = BodyOf::gather_block(simd, &spheres.bodies, &slots);
        if !has_slot.all_true() {
            // Those that were born since the last step are up to date already.
            let [position, velocity] =
                [POSITION, VELOCITY].map(|first| rows.vector_mut(first, block).map(|column| *column));
            bodies.position = Vec3Lanes::select(has_slot, bodies.position, Vec3Lanes::load(simd, position.each_ref()));
            bodies.velocity = Vec3Lanes::select(has_slot, bodies.velocity, Vec3Lanes::load(simd, velocity.each_ref()));
        }
        bodies.position.store(rows.vector_mut(POSITION, block));
        bodies.velocity.store(rows.vector_mut(VELOCITY, block));
        if let Some(seconds) = copy.turning {
            let rotors = RotorOf::gather_block(simd, &spheres.rotors, &slots);
            let spin = rotors.rim_velocity * rotors.inverse_radius;
            spin.store(rows.vector_mut(SPIN, block));
            let [x, y, z, w] = rows.columns[ORIENTATION..].first_chunk_mut().expect("a quaternion has four columns");
            turn(simd, [&mut x[block], &mut y[block], &mut z[block], &mut w[block]], spin * seconds);
        }
    }
}

/// Turns a block of quaternions by an axis times an angle.
#[inline(always)]
fn turn<S: Simd>(simd: S, [x, y, z, w]: [&mut Block; 4], by: Vec3Lanes<S>) {
    let angle = by.length();
    let (sin, cos) = sin_cos(angle * (0.5 / std::f32::consts::TAU));
    let axis = by * (sin / (angle + 1e-30));
    let vector = Vec3Lanes::load(simd, [x, y, z]);
    let scalar = w.load(simd);
    let (vector, scalar) = (vector * cos + axis * scalar + axis.cross(vector), scalar * cos - axis.dot(vector));
    let shrink = Lanes::splat(simd, 1.0) / (vector.dot(vector) + scalar * scalar).sqrt();
    (vector * shrink).store([x, y, z]);
    w.store(scalar * shrink);
}
