//! The work for each pair of spheres.

use anim_math::Vec3;
use anim_math::simd::{Vec3Of, max, min};
use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::batches::{Batch, Batches, ROWS, RowSpheres, load_row, lowest_bits, set_bits};
use super::bodies::{Bodies, Body, BodyOf, WIDTH};
use crate::Material;

/// Overlap up to this share of the smaller radius is left alone, so that a pile comes to rest.
const SLOP: f32 = 0.005;
/// The share of the rest that is removed in a substep.
const PARTING_SHARE: f32 = 0.5;
/// The fastest that overlap is removed, in m/s.
const PARTING_SPEED: f32 = 0.5;

/// Overlap beyond this share of the smaller radius may be a sign that substeps are too long.
const DEEP: f32 = 0.3;

pub(super) struct Substep<'a> {
    pub(super) seconds: f32,
    /// Spheres that meet slower than this do not bounce.
    pub(super) resting_speed: f32,
    /// The material of every system, if they all have the same.
    pub(super) common: Option<Material>,
    pub(super) materials: &'a [Material],
}

impl Substep<'_> {
    #[inline(always)]
    fn friction<S: Simd>(&self, simd: S, bodies: &Bodies<'_>, [firsts, seconds]: RowSpheres<'_>) -> f32x8<S> {
        match self.common {
            Some(material) => f32x8::splat(simd, material.friction),
            None => f32x8::from_fn(simd, |lane| self.material(bodies, [firsts[lane], seconds[lane]]).friction),
        }
    }

    #[inline]
    fn material(&self, bodies: &Bodies<'_>, pair: [u32; 2]) -> Material {
        self.common.unwrap_or_else(|| {
            let [first, second] = pair.map(|sphere| self.materials[bodies.owners[sphere as usize] as usize]);
            first.meeting(second)
        })
    }
}

/// What is known of a row of pairs, from one stage to the next.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    first: BodyOf<f32x8<S>>,
    second: BodyOf<f32x8<S>>,
    distance: f32x8<S>,
    /// The reduced mass.
    mass: f32x8<S>,
    normal: Vec3Of<f32x8<S>>,
    /// The impulse along the normal, and the most that friction may add to it.
    pressing: f32x8<S>,
    grip: f32x8<S>,
    /// The impulse that would stop the pair sliding, and its length.
    sticking: Vec3Of<f32x8<S>>,
    sticking_length: f32x8<S>,
}

/// One pass over a region's pairs. Returns the squeeze: the fastest that any pair goes on closing, in spite of its
/// force, to a deep overlap. It is in radii a second.
///
/// A pair is a long chain of operations that wait for each other. So each stage is a loop over a batch's rows, and
/// ends with the square roots and divisions that the next one needs.
#[simd]
pub(super) fn solve<S: Simd>(simd: S, substep: &Substep<'_>, batches: &mut Batches, mut bodies: Bodies<'_>) -> f32 {
    let (mut rows, mut squeeze) = ([Row::zero(simd); ROWS], f32x8::splat(simd, 0.0));
    for (batch, len) in batches.iter_mut() {
        let (rows, mut strikes) = (&mut rows[..len.div_ceil(WIDTH).min(ROWS)], 0);
        for (index, row) in rows.iter_mut().enumerate() {
            row.gather(simd, bodies.records, batch.row(index));
        }
        for (index, row) in rows.iter_mut().enumerate() {
            let friction = substep.friction(simd, &bodies, batch.row(index));
            row.find_normal(batch.row(index));
            strikes |=
                row.press(substep, load_row(simd, &batch.force, index), friction, &mut squeeze) << (index * WIDTH);
        }
        for (index, row) in rows.iter().enumerate() {
            let force =
                row.apply(simd, substep.seconds, load_row(simd, &batch.force, index), bodies.records, batch.row(index));
            for (column, component) in batch.force.iter_mut().zip([force.x, force.y, force.z]) {
                component.store_array(&mut column.as_chunks_mut().0[index]);
            }
        }
        for pair in set_bits(strikes & lowest_bits(len)) {
            strike(substep, batch, pair, &mut bodies);
        }
    }
    squeeze.reduce_max()
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let body = BodyOf::zero(simd);
        let (zero, vector) = (body.radius, body.position);
        Self {
            first: body,
            second: body,
            distance: zero,
            mass: zero,
            normal: vector,
            pressing: zero,
            grip: zero,
            sticking: vector,
            sticking_length: zero,
        }
    }

    #[inline(always)]
    fn gather(&mut self, simd: S, records: &[Body], [firsts, seconds]: RowSpheres<'_>) {
        self.first = BodyOf::gather(simd, records, firsts);
        self.second = BodyOf::gather(simd, records, seconds);
        self.distance = (self.second.position - self.first.position).length();
        self.mass = f32x8::splat(simd, 1.0) / (self.first.inverse_mass + self.second.inverse_mass);
    }

    #[inline(always)]
    fn find_normal(&mut self, [firsts, seconds]: RowSpheres<'_>) {
        self.normal =
            (self.second.position - self.first.position) * (f32x8::splat(self.mass.simd, 1.0) / self.distance);
        for lane in set_bits(self.distance.simd_lt(1e-15).to_bitmask() as u32) {
            (self.normal.x[lane], self.normal.y[lane], self.normal.z[lane]) =
                any_direction(firsts[lane], seconds[lane]).into();
        }
    }

    /// Finds the impulse that would stop each pair, less what lets it close its gap. Returns a bit for each pair that
    /// is left to [`strike`] instead.
    #[inline(always)]
    fn press(
        &mut self,
        substep: &Substep<'_>,
        force: Vec3Of<f32x8<S>>,
        friction: f32x8<S>,
        squeeze: &mut f32x8<S>,
    ) -> u32 {
        let (Self { first, second, normal, mass, .. }, zero) = (*self, f32x8::splat(friction.simd, 0.0));
        let (relative, gap) = (second.velocity - first.velocity, self.distance - (first.radius + second.radius));
        let (stopping, is_new) = (force * substep.seconds - relative * mass, force.dot(force).simd_eq(zero));
        let (along, closing) = (stopping.dot(normal), -relative.dot(normal));
        let pressing = max(along - max(gap, zero) * (mass * (1.0 / substep.seconds)), zero);
        let is_strike = is_new & pressing.simd_gt(zero) & closing.simd_gt(substep.resting_speed);
        self.pressing = is_strike.select(zero, pressing);
        (self.grip, self.sticking) = (friction * self.pressing, stopping - normal * along);
        self.sticking_length = self.sticking.length();

        let smaller = min(first.radius, second.radius);
        let is_squeezed = !is_new & (closing * substep.seconds - gap).simd_gt(smaller * DEEP);
        if is_squeezed.any_true() {
            *squeeze = max(is_squeezed.select(closing / smaller, zero), *squeeze);
        }
        is_strike.to_bitmask() as u32
    }

    /// Gives the spheres the change in impulse, moves them apart, and returns the new force.
    #[inline(always)]
    fn apply(
        &self,
        simd: S,
        seconds: f32,
        force: Vec3Of<f32x8<S>>,
        records: &mut [Body],
        spheres: RowSpheres<'_>,
    ) -> Vec3Of<f32x8<S>> {
        let (Self { mut first, mut second, normal, .. }, zero) = (*self, f32x8::splat(simd, 0.0));
        // Where there is neither grip nor sliding the share is NaN, and the minimum is 1.
        let impulse = normal * self.pressing + self.sticking * min(self.grip / self.sticking_length, zero + 1.0);
        let overlap = first.radius + second.radius - self.distance - min(first.radius, second.radius) * SLOP;
        let parting = normal * (min(max(overlap * PARTING_SHARE, zero), zero + PARTING_SPEED * seconds) * self.mass);
        let change = impulse - force * seconds;
        first.position -= parting * first.inverse_mass;
        first.velocity -= change * first.inverse_mass;
        first.scatter(simd, records, spheres[0]);
        second.position += parting * second.inverse_mass;
        second.velocity += change * second.inverse_mass;
        second.scatter(simd, records, spheres[1]);
        impulse * (1.0 / seconds)
    }
}

/// Bounces a pair at the instant at which it touches, if it does in this substep.
fn strike(substep: &Substep<'_>, batch: &mut Batch, lane: usize, bodies: &mut Bodies<'_>) {
    let pair = [batch.first[lane], batch.second[lane]];
    let [first, second] = pair.map(|sphere| bodies.records[sphere as usize]);
    let (apart, relative) = (second.position - first.position, second.velocity - first.velocity);
    let (reach, closing) = (first.radius + second.radius, -apart.dot(relative));
    let outside = apart.length_squared() - reach * reach;
    // The earlier root of |apart + relative t| = reach; NaN if they pass each other.
    let wait = if outside > 0.0 {
        outside / (closing + (closing * closing - relative.length_squared() * outside).sqrt())
    } else {
        0.0
    };
    if !(0.0..=substep.seconds).contains(&wait) {
        return;
    }
    let normal = (apart + relative * wait).normalize_or_zero();
    let (material, mass) = (substep.material(bodies, pair), 1.0 / (first.inverse_mass + second.inverse_mass));
    let stopping = (-relative.dot(normal)).max(0.0) * mass;
    let pressing = stopping * (1.0 + material.restitution);
    let impulse = normal * pressing
        - (relative.reject_from_normalized(normal) * mass).clamp_length_max(material.friction * pressing);
    // A pair that is driven together again and again starts to keep a force, unless it is quite elastic.
    let kept = if outside > 0.0 { Vec3::ZERO } else { normal * (stopping * (1.0 - material.restitution)) };
    batch.set_force(lane, kept / substep.seconds);
    for (sphere, sign) in pair.into_iter().zip([-1.0, 1.0]) {
        let body = &mut bodies.records[sphere as usize];
        let change = impulse * (sign * body.inverse_mass);
        body.velocity += change;
        // The whole substep will be moved at the new velocity.
        body.position -= change * wait;
        bodies.kicks[sphere as usize] += change - kept * (sign * body.inverse_mass);
    }
}

/// A way for two spheres at one point to part.
#[cold]
fn any_direction(first: u32, second: u32) -> Vec3 {
    anim_math::Random::new(u64::from(first) << 32 | u64::from(second)).in_cone(-1.0)
}
