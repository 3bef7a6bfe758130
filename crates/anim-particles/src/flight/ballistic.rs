//! Runs of steps that are all alike, under linear forces.
//!
//! Before a run, the particles that may touch something in it are copied to a tile, which takes it step by step. The
//! rest take it in registers, an axis at a time, since linear forces keep the axes apart.

use std::ops::Range;

use anim_math::simd::{HalfBlock, OCTET, Octet, OctetMask, Vec3Octet};
use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::linear::{AxisRule, Propagator};
use super::tile::{OCTETS, Tile};
use super::touch::append_rows;
use super::{Flight, first_of, motion};
use crate::chunks::{Rows, first_of_octet};
use crate::particles::column::{COUNT, LIFETIME, MASS, POSITION, SOLVER};
use crate::plan::Plan;

/// A shorter run is no quicker than single steps.
pub(super) const SHORTEST_RUN: usize = 2;

/// A longer run has less to load and to test for each step, but sends more particles through the tile.
const LONGEST_RUN: usize = 15;

/// Octets that take their steps together. That fills the registers, and gives the processor other work while each step
/// waits for the one before.
const GROUP: usize = 6;

/// Octets that are tested and then moved before the next are, so that they stay in the cache.
const PIECE: usize = 3 * GROUP;

/// Whether the forces and the colliders of a step allow runs.
pub(super) fn suits(plan: &Plan) -> bool {
    plan.is_linear && !plan.obstacles.has_constraints() && plan.fields.iter().all(|field| field.air.linear >= 0.0)
}

/// The octets of a piece that have a particle to move.
#[derive(Zeroable)]
struct Piece {
    octets: [usize; PIECE],
    /// A bit for each lane of each that is awake.
    awake: [u8; PIECE],
    propagators: [Propagator; PIECE],
    len: usize,
}

/// The particles that may touch something in a run, and their rows.
struct Suspects<'a> {
    tile: &'a mut Tile,
    rows: [u32; (OCTETS + 1) * OCTET],
}

/// Takes `rows` through the batch, and returns the time of the first blow-up.
#[simd]
#[inline(never)]
pub(super) fn fly<S: Simd>(
    simd: S,
    flight: &Flight<'_>,
    tile: &mut Tile,
    rows: &mut Rows<'_, COUNT>,
    births: &[f64],
) -> Option<f64> {
    let plan = &flight.plans[0];
    let mut piece = Piece::zeroed();
    tile.len = 0;
    let mut suspects = Suspects { tile, rows: [0; _] };
    let mut done = 0;
    let mut blow_up = None;
    let mut shared = None;
    for runs_left in (1..=flight.plans.len().div_ceil(LONGEST_RUN)).rev() {
        let run = flight.part(done..done + (flight.plans.len() - done).div_ceil(runs_left));
        let mut has_any_awake = false;
        for first in (0..rows.octets()).step_by(PIECE) {
            let octets = first..rows.octets().min(first + PIECE);
            if !piece.list_awake(simd, rows, octets.clone()) {
                continue;
            }
            has_any_awake = true;
            if suspects.tile.len + piece.len * OCTET > OCTETS * OCTET {
                blow_up = first_of(blow_up, suspects.fly(simd, &run, rows, births));
            }
            match piece.common_mass(simd, plan, rows) {
                Some(mass) => {
                    if shared != Some(mass) {
                        piece.propagators[0] = Propagator::new(simd, flight.integrator, plan, Octet::splat(simd, mass));
                        shared = Some(mass);
                    }
                    take_run::<S, true>(simd, &run, &piece, rows, &mut suspects);
                }
                None => {
                    for (propagator, &octet) in piece.propagators.iter_mut().zip(&piece.octets[..piece.len]) {
                        *propagator =
                            Propagator::new(simd, flight.integrator, plan, rows.halves(MASS)[octet].load(simd));
                    }
                    shared = None;
                    take_run::<S, false>(simd, &run, &piece, rows, &mut suspects);
                }
            }
        }
        blow_up = first_of(blow_up, suspects.fly(simd, &run, rows, births));
        done += run.plans.len();
        if !has_any_awake {
            break;
        }
    }
    blow_up
}

impl Suspects<'_> {
    /// Takes them through the run, and forgets them.
    #[inline(always)]
    fn fly<S: Simd>(&mut self, simd: S, run: &Flight<'_>, rows: &mut Rows<'_, COUNT>, births: &[f64]) -> Option<f64> {
        let places = &self.rows[..self.tile.len];
        let tile = &mut *self.tile;
        if places.is_empty() {
            return None;
        }
        tile.wake_all(simd);
        let lifetimes: &[f32] = bytemuck::cast_slice(rows.halves(LIFETIME));
        let death = |index: usize| births[places[index] as usize] + f64::from(lifetimes[places[index] as usize]);
        let blow_up = motion::fly(simd, tile, run, &death);
        tile.scatter(rows, places);
        tile.len = 0;
        blow_up
    }
}

impl Piece {
    /// Returns whether there are any.
    #[inline(always)]
    fn list_awake<S: Simd>(&mut self, simd: S, rows: &Rows<'_, COUNT>, octets: Range<usize>) -> bool {
        let mut len = 0;
        for (octet, asleep) in octets.clone().zip(&rows.halves(SOLVER)[octets]) {
            let awake = asleep.load(simd).simd_eq(0.0).to_bitmask() as u8;
            (self.octets[len % PIECE], self.awake[len % PIECE]) = (octet, awake);
            len += usize::from(awake != 0);
        }
        if len > 0 {
            self.awake[len - 1] &= first_of_octet(simd, rows.used_in_octet(self.octets[len - 1])).to_bitmask() as u8;
            // A group that is short repeats the last octet.
            for index in len..len.next_multiple_of(GROUP) {
                (self.octets[index], self.awake[index]) = (self.octets[len - 1], self.awake[len - 1]);
            }
        }
        self.len = len;
        len > 0
    }

    /// A mass that will do for them all.
    #[inline(always)]
    fn common_mass<S: Simd>(&self, simd: S, plan: &Plan, rows: &Rows<'_, COUNT>) -> Option<f32> {
        if !plan.has_linear_drag() {
            return Some(1.0);
        }
        let masses = &rows.halves(MASS)[self.octets[0]..=self.octets[self.len - 1]];
        let mut differ = OctetMask::splat(simd, false);
        for own in masses {
            differ |= own.load(simd).simd_ne(masses[0].0[0]);
        }
        (!differ.any_true()).then_some(masses[0].0[0])
    }
}

/// Copies the suspects of a piece, and then moves all that is awake in it. If `IS_SHARED`, the first propagator is for
/// every octet.
#[simd]
#[inline(never)]
fn take_run<S: Simd, const IS_SHARED: bool>(
    simd: S,
    run: &Flight<'_>,
    piece: &Piece,
    rows: &mut Rows<'_, COUNT>,
    suspects: &mut Suspects<'_>,
) {
    let steps = run.plans.len();
    let obstacles = &run.plans[0].obstacles;
    let len = rows.halves(POSITION).len();
    let [x, y, z, vx, vy, vz, masses, radii, ..] = &mut rows.columns;
    macro_rules! halves {
        ($($column:ident),*) => { [$(&mut bytemuck::cast_slice_mut::<_, HalfBlock>($column)[..len]),*] };
    }
    let columns = halves![x, y, z, vx, vy, vz, masses, radii];
    let mut marks = [0; PIECE];
    macro_rules! mark {
        (|$path:ident, $radius:ident| $may_meet:expr) => {
            for (index, (&octet, marks)) in piece.octets[..piece.len].iter().zip(&mut marks).enumerate() {
                let [x, y, z, vx, vy, vz, _, radii] = &columns;
                let position = Vec3Octet::load_halves(simd, [&x[octet], &y[octet], &z[octet]]);
                let velocity = Vec3Octet::load_halves(simd, [&vx[octet], &vy[octet], &vz[octet]]);
                let $path =
                    piece.propagators[if IS_SHARED { 0 } else { index }].trajectory(simd, position, velocity, steps);
                let $radius = radii[octet].load(simd);
                *marks = $may_meet.to_bitmask() as u8;
            }
        };
    }
    match obstacles.only_plane() {
        Some(plane) => mark!(|path, radius| plane.may_meet(&path, radius)),
        None => mark!(|path, radius| obstacles.may_meet(simd, &path, radius)),
    }
    let mut count = suspects.tile.len;
    for ((&octet, marks), awake) in piece.octets[..piece.len].iter().zip(marks).zip(piece.awake) {
        count = append_rows(simd, &mut suspects.rows, count, octet, marks & awake);
    }
    suspects.tile.gather(&columns, &suspects.rows[suspects.tile.len..count]);

    let [x, y, z, vx, vy, vz, ..] = columns;
    for (axis, columns) in [[x, vx], [y, vy], [z, vz]].into_iter().enumerate() {
        ballistic_steps::<S, IS_SHARED>(simd, piece, axis, steps, columns);
    }
}

/// Takes a piece through `steps` along one axis.
#[inline(always)]
fn ballistic_steps<S: Simd, const IS_SHARED: bool>(
    simd: S,
    piece: &Piece,
    axis: usize,
    steps: usize,
    [positions, velocities]: [&mut [HalfBlock]; 2],
) {
    let velocities = &mut velocities[..positions.len()];
    let mut is_forced = OctetMask::splat(simd, false);
    for propagator in &piece.propagators[..if IS_SHARED { 1 } else { piece.len }] {
        is_forced |= propagator.along(simd, axis).is_forced();
    }
    let is_forced = is_forced.any_true();
    let shared = piece.propagators[0].along(simd, axis);
    let groups = piece.octets.as_chunks::<GROUP>().0.iter().zip(piece.awake.as_chunks::<GROUP>().0);
    for (group, (octets, awake)) in groups.enumerate().take(piece.len.div_ceil(GROUP)) {
        let mut rules: [AxisRule<S>; GROUP] = [shared; GROUP];
        let mut phases = [[Octet::splat(simd, 0.0); 2]; GROUP];
        let mut moving = u32x8::splat(simd, 0);
        for member in 0..GROUP {
            phases[member] = [positions[octets[member]].load(simd), velocities[octets[member]].load(simd)];
            moving |= phases[member][1].to_bits();
            if !IS_SHARED {
                rules[member] = piece.propagators[(group * GROUP + member).min(piece.len - 1)].along(simd, axis);
            }
        }
        if is_forced {
            for _ in 0..steps {
                for (phase, rule) in phases.iter_mut().zip(&rules) {
                    *phase = rule.step(*phase);
                }
            }
        } else if moving.simd_ne(0).any_true() {
            for _ in 0..steps {
                for (phase, rule) in phases.iter_mut().zip(&rules) {
                    *phase = rule.step_unforced(*phase);
                }
            }
        } else {
            continue;
        }
        // With no force, a lane that sleeps has not moved.
        if !is_forced || *awake == [u8::MAX; GROUP] {
            for (&octet, phase) in octets.iter().zip(phases) {
                positions[octet].store(phase[0]);
                velocities[octet].store(phase[1]);
            }
        } else {
            for ((&octet, &awake), phase) in octets.iter().zip(awake).zip(phases) {
                let awake = OctetMask::from_bitmask(simd, awake.into());
                positions[octet].store_where(awake, phase[0]);
                velocities[octet].store_where(awake, phase[1]);
            }
        }
    }
}
