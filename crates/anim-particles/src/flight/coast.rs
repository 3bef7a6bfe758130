//! A run of steps with nothing in the way, and whether anything may have been.
//!
//! The loop takes one axis of several blocks at a time. That fills the registers without spilling them, and gives the
//! processor other work while each step waits for the one before.

use anim_math::Block;
use anim_math::simd::{LANES, Lanes, Native};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::linear::Rule;
use super::records::{Record, Tile, load, store};
use super::simple::{Stepper, for_constant};
use crate::Integrator;
use crate::colliders::{Axes, PathAlong, Plane};
use crate::particles::column::{POSITION, RADIUS, VELOCITY};

/// Takes `tile` through `steps` along `axes`. As many blocks as `earlier` has room for leave their old state there.
#[simd]
pub(super) fn fly<S: Simd>(
    simd: S,
    stepper: &Stepper<S>,
    steps: usize,
    axes: Axes,
    tile: &mut Tile<'_>,
    earlier: &mut [Record],
) {
    let integrator = stepper.integrator;
    // Six registers of positions and six of velocities, or fewer beside the constants of Runge-Kutta.
    for_constant!(
        integrator,
        match (Native::<S>::LEN == LANES, integrator == Integrator::Rk4) {
            (true, _) => in_groups::<S, 6>(simd, stepper, (integrator, steps), axes, tile, earlier),
            (false, false) => in_groups::<S, 3>(simd, stepper, (integrator, steps), axes, tile, earlier),
            (false, true) => in_groups::<S, 2>(simd, stepper, (integrator, steps), axes, tile, earlier),
        }
    );
}

#[inline(always)]
fn in_groups<S: Simd, const N: usize>(
    simd: S,
    stepper: &Stepper<S>,
    run: (Integrator, usize),
    axes: Axes,
    tile: &mut Tile<'_>,
    earlier: &mut [Record],
) {
    let [x, y, z, vx, vy, vz, masses, _] = tile.columns(0..tile.blocks());
    let mut columns = [[x, vx], [y, vy], [z, vz]];
    if let Some(shared) = &stepper.shared {
        for axis in axes.iter() {
            let (rules, [positions, velocities]) = ([shared.along(axis).of_first_lane(simd); N], &mut columns[axis]);
            let is_unforced = rules[0].is_unforced();
            for first in (0..masses.len()).step_by(N) {
                along(simd, run, (&rules, is_unforced), (axis, first), [positions, velocities], earlier);
            }
        }
        return;
    }
    for first in (0..masses.len()).step_by(N) {
        let mut propagators = [stepper.propagator(&masses[first]); N];
        for (propagator, masses) in propagators.iter_mut().zip(&masses[first..]).skip(1) {
            *propagator = stepper.propagator(masses);
        }
        for axis in axes.iter() {
            let (mut rules, [positions, velocities]) = ([propagators[0].along(axis); N], &mut columns[axis]);
            for (rule, propagator) in rules.iter_mut().zip(&propagators) {
                *rule = propagator.along(axis);
            }
            let mut is_unforced = true;
            for rule in &rules {
                is_unforced &= rule.is_unforced();
            }
            along(simd, run, (&rules, is_unforced), (axis, first), [positions, velocities], earlier);
        }
    }
}

/// Takes `N` blocks from `first`, or as many as there are.
#[inline(always)]
fn along<S: Simd, const N: usize>(
    simd: S,
    (integrator, steps): (Integrator, usize),
    (rules, is_unforced): (&[Rule<S>; N], bool),
    (axis, first): (usize, usize),
    [positions, velocities]: [&mut [Block]; 2],
    earlier: &mut [Record],
) {
    let mut phases = [[Lanes::splat(simd, 0.0); 2]; N];
    for (block, phase) in (first..).zip(&mut phases) {
        if let (Some(position), Some(velocity)) = (positions.get(block), velocities.get(block)) {
            *phase = [position.load(simd), velocity.load(simd)];
            if let Some(record) = earlier.get_mut(block) {
                store(record, axis, *phase);
            }
        }
    }
    // The last step is a full one, which leaves no negative zero.
    let unforced = if is_unforced { steps - 1 } else { 0 };
    for _ in 0..unforced {
        for (phase, rule) in phases.iter_mut().zip(rules) {
            *phase = rule.step_unforced(integrator, *phase);
        }
    }
    for _ in unforced..steps {
        for (phase, rule) in phases.iter_mut().zip(rules) {
            *phase = rule.step(integrator, *phase);
        }
    }
    for (block, phase) in (first..).zip(phases) {
        if let (Some(position), Some(velocity)) = (positions.get_mut(block), velocities.get_mut(block)) {
            position.store(phase[0]);
            velocity.store(phase[1]);
        }
    }
}

/// Marks the particles that may have touched a plane between `starts` and the ends that `end` gives by column and block.
#[inline(always)]
pub(super) fn mark<'a, S: Simd>(
    simd: S,
    planes: &[Plane],
    starts: &[Record],
    end: impl Fn(usize, usize) -> &'a Block,
    seconds: f32,
    marks: &mut [u16],
) {
    macro_rules! mark_along {
        ($plane:expr, [$($axis:expr),*]) => {
            for (block, (start, marks)) in starts.iter().zip(&mut *marks).enumerate() {
                let path = [$({
                    let [position, velocity] = load(simd, start, $axis);
                    PathAlong {
                        ends: [position, end(POSITION + $axis, block).load(simd)],
                        change: end(VELOCITY + $axis, block).load(simd) - velocity,
                    }
                }),*];
                let radius = end(RADIUS, block).load(simd);
                *marks |= $plane.may_be_touched(simd, [$($axis),*], path, radius, seconds).to_bitmask() as u16;
            }
        };
    }
    for &plane in planes {
        match plane.axis() {
            Some(0) => mark_along!(plane, [0]),
            Some(1) => mark_along!(plane, [1]),
            Some(_) => mark_along!(plane, [2]),
            None => mark_along!(plane, [0, 1, 2]),
        }
    }
}
