//! The lanes of a tile that may have touched a collider in a step.

use anim_math::simd::{HalfBlock, OCTET, Octet, OctetMask, set_bits};
use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::tile::{Awake, OCTETS, State, copy_lane};
use crate::chunks::first_of_octet;
use crate::colliders::{Impact, ImpactSink, Mover};
use crate::forces::Phase;
use crate::plan::Plan;
use crate::pool::Pool;
use crate::touches::RowTouch;

/// An octet with this many lanes to resolve is quicker to work on where it is than to pack with others.
const DENSE: u32 = 6;

/// A particle is stuck if its speed stays below this share of what the forces add in a step.
const STUCK: f32 = 1e-4;

/// The lanes to resolve, and working memory.
#[derive(Clone, Debug, Zeroable)]
pub(super) struct Scratch {
    /// A bit for each lane of each octet that may have touched a collider. Resolving them clears it.
    pub(super) marks: [u8; OCTETS],
    /// The rows of the tile that are to be packed.
    rows: [u32; (OCTETS + 1) * OCTET],
    packs: [Pack; PACKS],
}

/// Packs are filled, resolved and emptied this many at a time, so that the processor can overlap them.
const PACKS: usize = 6;

/// Lanes from all over a tile, in one octet.
#[derive(Clone, Copy, Debug, Zeroable)]
struct Pack {
    before: State,
    after: State,
    radius: HalfBlock,
    seconds: HalfBlock,
}

/// Adds the rows of some `lanes` of an octet to a list of `len`, and returns its new length. It writes a whole octet
/// and keeps part, because a branch for each lane could not be predicted.
#[inline(always)]
pub(super) fn append_rows<S: Simd>(simd: S, rows: &mut [u32], len: usize, octet: usize, lanes: u8) -> usize {
    (u32x8::load_array_ref(simd, &SET_LANES[usize::from(lanes)]) + (octet * OCTET) as u32)
        .store_slice(&mut rows[len..][..OCTET]);
    len + lanes.count_ones() as usize
}

/// The places of the bits that are set in each byte.
static SET_LANES: [[u32; OCTET]; 256] = {
    let mut table = [[0; OCTET]; 256];
    let mut entry = 0;
    while entry < 256 * OCTET {
        let (byte, lane) = (entry / OCTET, entry % OCTET);
        if byte >> lane & 1 == 1 {
            table[byte][(byte & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        }
        entry += 1;
    }
    table
};

/// A tile that has just moved.
pub(super) struct Step<'a> {
    pub(super) plan: &'a Plan,
    pub(super) lag: f32,
    pub(super) octets: usize,
    pub(super) radii: &'a [HalfBlock; OCTETS],
    /// The length of each lane's move, where it is not the whole step.
    pub(super) seconds: Option<&'a [HalfBlock; OCTETS]>,
    pub(super) touches: Option<&'a Pool<RowTouch>>,
    pub(super) reports_resting: bool,
    pub(super) first_row: usize,
    pub(super) before: &'a mut [State; OCTETS],
    pub(super) after: &'a mut [State; OCTETS],
    pub(super) awake: &'a mut Awake,
}

#[simd]
#[inline(never)]
pub(super) fn resolve<S: Simd>(simd: S, mut step: Step<'_>, scratch: &mut Scratch) {
    let mut len = 0;
    for (octet, lanes) in scratch.marks[..step.octets].iter_mut().map(std::mem::take).enumerate() {
        if lanes.count_ones() >= DENSE {
            in_place(simd, &mut step, octet, OctetMask::from_bitmask(simd, lanes.into()));
        } else {
            len = append_rows(simd, &mut scratch.rows, len, octet, lanes);
        }
    }
    for rows in scratch.rows[..len].chunks(PACKS * OCTET) {
        packed(simd, &mut step, rows, &mut scratch.packs);
    }
}

#[inline(always)]
fn in_place<S: Simd>(simd: S, step: &mut Step<'_>, octet: usize, lanes: OctetMask<S>) {
    let seconds = match step.seconds {
        Some(seconds) => seconds[octet].load(simd),
        None => Octet::splat(simd, step.plan.seconds),
    };
    let moves = Moves {
        before: step.before[octet].load(simd),
        after: step.after[octet].load(simd),
        radius: step.radii[octet].load(simd),
        seconds,
    };
    let (end, stuck) = collide(simd, step, moves, lanes, &|lane| octet * OCTET + lane);
    step.after[octet].store(end);
    if stuck.any_true() {
        // An octet that sleeps is not moved, so both of its states must be the latest.
        step.before[octet].store(end);
        step.awake.set(octet, step.awake.get(simd, octet) & !stuck);
    }
}

#[inline(always)]
fn packed<S: Simd>(simd: S, step: &mut Step<'_>, rows: &[u32], packs: &mut [Pack; PACKS]) {
    for (pack, rows) in packs.iter_mut().zip(rows.chunks(OCTET)) {
        for (lane, row) in rows.iter().map(|&row| row as usize).enumerate() {
            let (before, after) = (&step.before[row / OCTET], &step.after[row / OCTET]);
            for column in 0..6 {
                copy_lane(&before.0[column], row, &mut pack.before.0[column], lane);
                copy_lane(&after.0[column], row, &mut pack.after.0[column], lane);
            }
            copy_lane(&step.radii[row / OCTET], row, &mut pack.radius, lane);
        }
        match step.seconds {
            Some(seconds) => pack
                .seconds
                .0
                .iter_mut()
                .zip(rows)
                .for_each(|(own, &row)| *own = seconds[row as usize / OCTET].0[row as usize % OCTET]),
            None => pack.seconds.store(Octet::splat(simd, step.plan.seconds)),
        }
    }
    let mut stuck = [0; PACKS];
    for ((pack, rows), stuck) in packs.iter_mut().zip(rows.chunks(OCTET)).zip(&mut stuck) {
        let moves = Moves {
            before: pack.before.load(simd),
            after: pack.after.load(simd),
            radius: pack.radius.load(simd),
            seconds: pack.seconds.load(simd),
        };
        let (end, lanes) = collide(simd, step, moves, first_of_octet(simd, rows.len()), &|lane| rows[lane] as usize);
        pack.after.store(end);
        *stuck = lanes.to_bitmask() as u32;
    }
    for (pack, rows) in packs.iter().zip(rows.chunks(OCTET)) {
        for (lane, row) in rows.iter().map(|&row| row as usize).enumerate() {
            let after = &mut step.after[row / OCTET];
            (0..6).for_each(|column| copy_lane(&pack.after.0[column], lane, &mut after.0[column], row));
        }
    }
    for (stuck, rows) in stuck.into_iter().zip(rows.chunks(OCTET)) {
        for row in set_bits(stuck).map(|lane| rows[lane] as usize) {
            let awake = step.awake.get(simd, row / OCTET) & !OctetMask::from_bitmask(simd, 1 << (row % OCTET));
            step.awake.set(row / OCTET, awake);
            if !awake.any_true() {
                step.before[row / OCTET] = step.after[row / OCTET];
            }
        }
    }
}

/// An octet that has moved as if nothing were in the way.
#[derive(Clone, Copy)]
struct Moves<S: Simd> {
    before: Phase<S>,
    after: Phase<S>,
    radius: Octet<S>,
    seconds: Octet<S>,
}

/// Returns the octet's state, and those of `lanes` that are stuck. `row` gives each lane's row in the tile.
#[inline(always)]
fn collide<S: Simd>(
    simd: S,
    step: &Step<'_>,
    Moves { before, after, radius, seconds }: Moves<S>,
    lanes: OctetMask<S>,
    row: &dyn Fn(usize) -> usize,
) -> (Phase<S>, OctetMask<S>) {
    let change = after.velocity - before.velocity;
    let mut mover = Mover {
        start: before.position,
        position: after.position,
        velocity: after.velocity,
        radius,
        change,
        seconds,
        lag: step.lag,
        spin: None,
    };
    let mut report;
    let mut sink: ImpactSink<'_> = None;
    if let Some(touches) = step.touches {
        report = |lane: usize, impact: Impact| {
            if impact.is_strike || step.reports_resting {
                RowTouch::record(touches, step.first_row + row(lane), impact);
            }
        };
        sink = Some(&mut report);
    }
    let touched = step.plan.obstacles.resolve(simd, &mut mover, lanes, &mut sink);
    let limit = change.dot(change) * (STUCK * STUCK);
    let mut stuck = touched & before.velocity.dot(before.velocity).simd_le(limit);
    if stuck.any_true() {
        let moved = mover.position - before.position;
        let rounding = (before.position.dot(before.position) + 1.0) * 1e-12;
        stuck &= mover.velocity.dot(mover.velocity).simd_le(limit) & moved.dot(moved).simd_le(rounding);
        mover.velocity = mover.velocity.masked(!stuck);
    }
    (Phase { position: mover.position, velocity: mover.velocity }, stuck)
}
