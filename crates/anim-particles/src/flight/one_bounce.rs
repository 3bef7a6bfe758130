//! A run of steps with a bounce in it, at a different step in each lane.

use anim_math::Block;
use anim_math::simd::{LANES, Vec3Lanes};
use fearless_simd::{i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::records::{BLANK, Record, load, store};
use super::runs::LONGEST_RUN;
use super::simple::{Stepper, bounce, for_constant};
use super::{Plan, coast};
use crate::chunks::first_lanes;
use crate::colliders::{Axes, Plane};
use crate::particles::column::{MASS, RADIUS};

/// Blocks that are worked on together, so that a step of one fills the wait for a step of the other.
pub(super) const GROUP: usize = 2;

pub(super) type Group = [Record; GROUP];

/// Positions in free flight, by axis, step and block.
type Paths = [[[Block; GROUP]; LONGEST_RUN - 1]; 3];

/// Working memory, and the result.
pub(super) struct OneBounce {
    paths: Paths,
    bounced: Group,
    pub(super) ends: Group,
}

impl OneBounce {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { paths: Default::default(), bounced: [BLANK; GROUP], ends: [BLANK; GROUP] }
    }
}

/// Takes the first `used` lanes of `starts` through `steps`, bouncing each at its first touch. Marks those for which
/// that may not be enough.
#[simd]
pub(super) fn fly<S: Simd>(
    simd: S,
    stepper: &Stepper<S>,
    plan: &Plan,
    steps: usize,
    (starts, used): (&Group, usize),
    OneBounce { paths, bounced, ends }: &mut OneBounce,
) -> [u16; GROUP] {
    let (planes, all, mut marks) = (plan.obstacles.planes(), i32x16::splat(simd, steps as i32), [0; GROUP]);
    let (axes, before) = (Axes::pushed_by(planes), steps_to_touch(simd, stepper, planes, steps, starts, paths));
    take_steps(simd, stepper, axes, steps, &before, starts, bounced);
    for (index, (record, start)) in bounced.iter_mut().zip(starts).enumerate() {
        record[MASS].store(start[MASS].load(simd));
        record[RADIUS].store(start[RADIUS].load(simd));
        ends[index][RADIUS].store(start[RADIUS].load(simd));
        if used > index * LANES {
            bounce(simd, stepper, plan, record, first_lanes(simd, used - index * LANES));
        }
    }
    let after = [all - before[0], all - before[1]];
    take_steps(simd, stepper, axes, steps - 1, &after, bounced, ends);
    coast::mark(simd, planes, bounced, |column, block| &ends[block][column], plan.seconds * steps as f32, &mut marks);
    for (index, (marks, record)) in marks.iter_mut().zip(&*bounced).enumerate() {
        let stiff = !stepper.propagator(&record[MASS]).is_gentle().to_bitmask();
        let used = (1 << used.saturating_sub(index * LANES).min(LANES)) - 1;
        *marks = ((u64::from(*marks) | stiff) & after[index].simd_gt(0).to_bitmask() & used) as u16;
    }
    marks
}

/// Evaluates `$body` in a loop of its own for each integrator, and for masses that are all the same and that are not.
macro_rules! with_rules {
    ($simd:expr, $stepper:expr, $group:expr, |$integrator:ident, $axis:ident in $axes:expr, $rules:ident| $body:expr) => {{
        let $integrator = $stepper.integrator;
        for_constant!(
            $integrator,
            if let Some(shared) = &$stepper.shared {
                for $axis in $axes {
                    let $rules = [shared.along($axis).of_first_lane($simd); GROUP];
                    $body
                }
            } else {
                let propagators = [$stepper.propagator(&$group[0][MASS]), $stepper.propagator(&$group[1][MASS])];
                for $axis in $axes {
                    let $rules = [propagators[0].along($axis), propagators[1].along($axis)];
                    $body
                }
            }
        )
    }};
}

/// After how many steps each lane first touches a plane; `steps` if it does not before then.
#[simd]
fn steps_to_touch<S: Simd>(
    simd: S,
    stepper: &Stepper<S>,
    planes: &[Plane],
    steps: usize,
    group: &Group,
    paths: &mut Paths,
) -> [i32x16<S>; GROUP] {
    with_rules!(simd, stepper, group, |integrator, axis in Axes::faced_by(planes).iter(), rules| {
        let mut phases = [load(simd, &group[0], axis), load(simd, &group[1], axis)];
        for positions in &mut paths[axis][..steps - 1] {
            phases = [rules[0].step(integrator, phases[0]), rules[1].step(integrator, phases[1])];
            positions[0].store(phases[0][0]);
            positions[1].store(phases[1][0]);
        }
    });
    let mut counts = [i32x16::splat(simd, steps as i32); GROUP];
    let radii = [group[0][RADIUS].load(simd), group[1][RADIUS].load(simd)];
    for &plane in planes {
        let (mut firsts, mut number) = (counts, i32x16::splat(simd, steps as i32));
        macro_rules! search {
            (|$step:ident, $block:ident| $gap:expr) => {
                for $step in (0..(steps - 1).min(LONGEST_RUN - 1)).rev() {
                    number -= 1;
                    for $block in 0..GROUP {
                        firsts[$block] = $gap.simd_lt(plane.slop).select(number, firsts[$block]);
                    }
                }
            };
        }
        match plane.axis() {
            Some(axis) => {
                search!(|step, block| plane.gap_along(axis, paths[axis][step][block].load(simd), radii[block]))
            }
            None => search!(|step, block| {
                let [x, y, z] = &*paths;
                plane.gap(Vec3Lanes::load(simd, [&x[step][block], &y[step][block], &z[step][block]]), radii[block])
            }),
        }
        counts = [firsts[0].min(counts[0]), firsts[1].min(counts[1])];
    }
    counts
}

/// Takes each lane through its count of steps, which is at most `most`.
#[simd]
fn take_steps<S: Simd>(
    simd: S,
    stepper: &Stepper<S>,
    axes: Axes,
    most: usize,
    counts: &[i32x16<S>; GROUP],
    group: &Group,
    ends: &mut Group,
) {
    with_rules!(simd, stepper, group, |integrator, axis in axes.iter(), rules| {
        let (mut phases, mut step) = ([load(simd, &group[0], axis), load(simd, &group[1], axis)], i32x16::splat(simd, 0));
        for _ in 0..most {
            for index in 0..GROUP {
                let (moving, next) = (counts[index].simd_gt(step), rules[index].step(integrator, phases[index]));
                phases[index] = [moving.select(next[0], phases[index][0]), moving.select(next[1], phases[index][1])];
            }
            step += 1;
        }
        store(&mut ends[0], axis, phases[0]);
        store(&mut ends[1], axis, phases[1]);
    });
}
