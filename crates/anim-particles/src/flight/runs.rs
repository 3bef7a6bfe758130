//! Many steps that are all alike, under linear forces and between planes that stand still.
//!
//! 1. Every particle of a tile takes a run of steps as if nothing were in the way (`coast`).
//! 2. The few that may have touched a plane are gathered, and take the run again with a bounce in it (`one_bounce`).
//! 3. The very few that may have touched one again leave the tile, and finish a step at a time (`stragglers`).
//!
//! Linear forces keep the axes apart, so along an axis that no bounce can change, all the steps are one run.

use std::ops::Range;

use anim_math::simd::LANES;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::one_bounce::{self, GROUP, OneBounce};
use super::records::{BLANK, Record, Tile, copy_lane, for_marked};
use super::simple::Stepper;
use super::stragglers::{self, Stragglers};
use super::{Plan, TILE, coast};
use crate::colliders::Axes;
use crate::particles::column::{MASS, RADIUS, VELOCITY};

/// A longer run has less to load and to test for each step, but sends more particles the slow way.
pub(super) const LONGEST_RUN: usize = 15;

/// Blocks that are flown, tested and gathered from before the next are, so that their old state stays in the cache.
const PIECE: usize = 24;

/// A bit for each row of a tile.
type Marks = [u16; TILE];

/// The particles of a tile that may have touched a plane in this run, as they were before it.
struct Suspects {
    records: [Record; TILE],
    rows: [u16; TILE * LANES],
    count: usize,
    earlier: [Record; PIECE],
}

/// Takes every particle of `rows` through `steps`.
#[simd]
pub(super) fn fly<S: Simd>(simd: S, stepper: &Stepper<S>, plan: &Plan, steps: usize, rows: &mut Tile<'_>) {
    let axes = Axes::pushed_by(plan.obstacles.planes());
    coast::fly(simd, stepper, steps, axes.others(), rows, &mut []);
    if plan.obstacles.planes().is_empty() {
        return;
    }
    let mut suspects = Suspects { records: [BLANK; TILE], rows: [0; TILE * LANES], count: 0, earlier: [BLANK; PIECE] };
    // A straggler's row goes on being flown until its tile is done, so full blocks of them wait here.
    let (mut bouncer, mut stragglers, mut filled) = (OneBounce::new(), [Stragglers::NONE; TILE + 1], 0);
    for first in (0..rows.blocks()).step_by(TILE) {
        let blocks = first..rows.blocks().min(first + TILE);
        let (mut stiff, mut staying, mut left) = ([0; TILE], [0; TILE], steps);
        for (block, masses) in rows.columns(blocks.clone())[MASS].iter().enumerate() {
            (stiff[block], staying[block]) = ((!stepper.propagator(masses).is_gentle()).to_bitmask() as u16, u16::MAX);
        }
        for runs in (1..=steps.div_ceil(LONGEST_RUN)).rev() {
            let steps = left.div_ceil(runs);
            fly_freely(simd, stepper, (plan, steps), (rows, blocks.clone()), [&stiff, &staying], &mut suspects);
            let groups = suspects.records.as_chunks().0.iter();
            for (starts, places) in groups.zip(suspects.rows[..suspects.count].chunks(GROUP * LANES)) {
                let failures = one_bounce::fly(simd, stepper, plan, steps, (starts, places.len()), &mut bouncer);
                for (end, places) in bouncer.ends.iter().zip(places.chunks(LANES)) {
                    rows.scatter(places, end, axes);
                }
                for_marked(&[failures[0], failures[1], 0, 0], |index| {
                    let row = usize::from(places[index]);
                    staying[row / LANES - first] &= !(1 << (row % LANES));
                    stragglers[filled].push(&starts[index / LANES], index, places[index], left);
                    filled += stragglers[filled].rows().len() / LANES;
                });
            }
            left -= steps;
        }
        for block in &mut stragglers[..filled + usize::from(blocks.end == rows.blocks())] {
            stragglers::finish(simd, stepper, plan, block);
            rows.scatter(block.rows(), &block.record, axes);
            *block = Stragglers::NONE;
        }
        stragglers.swap(0, std::mem::take(&mut filled));
    }
}

/// Takes a tile through a run as if nothing were in the way, and gathers the suspects among those that are `staying`.
/// The paths of `stiff` ones are too wild to be judged by their ends.
#[simd]
fn fly_freely<S: Simd>(
    simd: S,
    stepper: &Stepper<S>,
    (plan, steps): (&Plan, usize),
    (rows, blocks): (&mut Tile<'_>, Range<usize>),
    [stiff, staying]: [&Marks; 2],
    Suspects { records, rows: places, count, earlier }: &mut Suspects,
) {
    let (planes, mut found) = (plan.obstacles.planes(), 0);
    let (axes, pieces) =
        (Axes::pushed_by(planes), stiff.as_chunks::<PIECE>().0.iter().zip(staying.as_chunks::<PIECE>().0));
    for (first, (stiff, staying)) in
        blocks.clone().step_by(PIECE).zip(pieces).filter(|(_, (_, staying))| **staying != [0; PIECE])
    {
        let (len, mut marks) = ((blocks.end - first).min(PIECE), *stiff);
        coast::fly(simd, stepper, steps, axes, &mut Tile::new(rows.columns(first..first + len)), earlier);
        let columns = rows.columns(first..first + len);
        coast::mark(
            simd,
            planes,
            &earlier[..len],
            |column, block| &columns[column][block],
            plan.seconds * steps as f32,
            &mut marks,
        );
        marks.iter_mut().zip(staying).for_each(|(marks, staying)| *marks &= staying);
        let before = found;
        for axis in axes.iter() {
            found = before;
            for_marked(&marks, |row| {
                let (start, own) = (&earlier[row / LANES], &mut records[found / LANES]);
                copy_lane(&start[axis], row, &mut own[axis], found);
                copy_lane(&start[VELOCITY + axis], row, &mut own[VELOCITY + axis], found);
                (places[found], found) = ((first * LANES + row) as u16, found + 1);
            });
        }
    }
    for column in [RADIUS, MASS].into_iter().take(if stepper.shared.is_some() { 1 } else { 2 }) {
        rows.gather_column(column, &places[..found], records);
    }
    *count = found;
}
