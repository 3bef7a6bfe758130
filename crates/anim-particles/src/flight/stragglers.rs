//! Particles that touch planes too often for runs, such as those that rest. They go a step at a time, in full blocks.

use anim_math::Block;
use anim_math::simd::{LANES, Mask, Vec3Lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Plan;
use super::records::{BLANK, Record, copy_lane};
use super::simple::{Stepper, bounce};

/// Up to a block of them.
#[derive(Clone, Copy)]
pub(super) struct Stragglers {
    pub(super) record: Record,
    rows: [u16; LANES],
    /// The steps that each has yet to take.
    left: Block,
    count: usize,
}

impl Stragglers {
    pub(super) const NONE: Self = Self { record: BLANK, rows: [0; LANES], left: Block([0.0; LANES]), count: 0 };

    #[inline]
    pub(super) fn rows(&self) -> &[u16] {
        &self.rows[..self.count]
    }

    /// Takes in one lane of `record`. There must be room.
    #[inline]
    pub(super) fn push(&mut self, record: &Record, lane: usize, row: u16, left: usize) {
        record.iter().zip(&mut self.record).for_each(|(column, own)| copy_lane(column, lane, own, self.count));
        (self.rows[self.count], self.left.0[self.count], self.count) = (row, left as f32, self.count + 1);
    }
}

/// Takes each through the steps that it has left.
#[simd]
pub(super) fn finish<S: Simd>(simd: S, stepper: &Stepper<S>, plan: &Plan, stragglers: &mut Stragglers) {
    let left = stragglers.left.load(simd);
    let propagator = stepper.propagator(&stragglers.record[crate::particles::column::MASS]);
    for step in 0..left.reduce_max() as usize {
        let ([x, y, z, vx, vy, vz, _, radii], moving) = (&mut stragglers.record, left.simd_gt(step as f32));
        let before = (Vec3Lanes::load(simd, [x, y, z]), Vec3Lanes::load(simd, [vx, vy, vz]));
        let (position, velocity) = propagator.step(stepper.integrator, before.0, before.1);
        Vec3Lanes::select(moving, position, before.0).store([x, y, z]);
        Vec3Lanes::select(moving, velocity, before.1).store([vx, vy, vz]);
        let mut touching = Mask::splat(simd, false);
        for plane in plan.obstacles.planes() {
            touching |= plane.gap(position, radii.load(simd)).simd_lt(plane.slop);
        }
        if (moving & touching).any_true() {
            bounce(simd, stepper, plan, &mut stragglers.record, moving);
        }
    }
}
