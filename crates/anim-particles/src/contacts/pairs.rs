//! The work for each pair of spheres.

use anim_math::simd::{LANES, Lanes, Vec3Lanes, max, min, set_lanes};
use anim_math::{Block, Vec3};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bodies::{Bodies, BodyLanes};
use crate::Material;
use crate::chunks::first_lanes;

/// Overlap up to this share of the smaller radius is left alone, so that a pile comes to rest.
const SLOP: f32 = 0.005;
/// The share of the rest that is removed in a substep.
const PARTING_SHARE: f32 = 0.5;
/// The fastest that overlap is removed, in m/s.
const PARTING_SPEED: f32 = 0.5;

/// Pairs of which no two share a sphere. Unused lanes repeat the first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    /// On the second sphere, from the first.
    pub(super) force: [Block; 3],
    pub(super) first: [u32; LANES],
    pub(super) second: [u32; LANES],
}

impl Batch {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        1 + self.first[1..].iter().filter(|&&sphere| sphere != self.first[0]).count()
    }

    /// A bit for each pair that keeps a force.
    #[inline]
    pub(super) fn lanes_with_force(&self) -> u32 {
        let [x, y, z] = &self.force;
        let has_force = |lane: usize| (x.0[lane].to_bits() | y.0[lane].to_bits() | z.0[lane].to_bits()) << 1 != 0;
        (0..LANES).fold(0, |bits, lane| bits | u32::from(has_force(lane)) << lane) & ((1 << self.len()) - 1)
    }

    #[inline]
    pub(super) fn force(&self, lane: usize) -> Vec3 {
        Vec3::from(self.force.each_ref().map(|block| block.0[lane]))
    }

    #[inline]
    pub(super) fn set_force(&mut self, lane: usize, force: Vec3) {
        self.force.iter_mut().zip(force.to_array()).for_each(|(block, component)| block.0[lane] = component);
    }
}

pub(super) struct Substep<'a> {
    pub(super) seconds: f32,
    /// Spheres that meet slower than this do not bounce.
    pub(super) resting_speed: f32,
    /// The material of every system, if they all have the same.
    pub(super) common: Option<Material>,
    pub(super) materials: &'a [Material],
}

impl Substep<'_> {
    #[inline]
    fn material(&self, bodies: &Bodies<'_>, pair: [u32; 2]) -> Material {
        self.common.unwrap_or_else(|| {
            let [first, second] = pair.map(|sphere| self.materials[bodies.owners[sphere as usize] as usize]);
            first.meeting(second)
        })
    }
}

#[simd]
pub(super) fn solve<S: Simd>(simd: S, substep: &Substep<'_>, batches: &mut [Batch], mut bodies: Bodies<'_>) {
    let (zero, one, seconds) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0), substep.seconds);
    let (rate, mut friction) = (1.0 / seconds, Lanes::splat(simd, substep.common.unwrap_or_default().friction));
    for batch in batches {
        let mut first = BodyLanes::gather(simd, bodies.records, &batch.first);
        let mut second = BodyLanes::gather(simd, bodies.records, &batch.second);
        if substep.common.is_none() {
            friction = Lanes::from_fn(simd, |lane| {
                substep.material(&bodies, [batch.first[lane], batch.second[lane]]).friction
            });
        }
        let apart = second.position - first.position;
        let distance = apart.length();
        let mut normal = apart * (one / distance);
        let coincide = distance.simd_lt(1e-15);
        if coincide.any_true() {
            set_lanes(coincide)
                .for_each(|lane| normal.set_lane(lane, any_direction(batch.first[lane], batch.second[lane])));
        }
        let (gap, mass) = (distance - first.radius - second.radius, one / (first.inverse_mass + second.inverse_mass));

        // The impulse that would stop the pair, less what lets it close its gap, kept inside the friction cone.
        let kept = Vec3Lanes::load(simd, batch.force.each_ref()) * seconds;
        let relative = second.velocity - first.velocity;
        let stopping = kept - relative * mass;
        let pressing = max(stopping.dot(normal) - max(gap, zero) * rate * mass, zero);
        let impulse = normal * pressing + stopping.reject(normal).clamp_length(friction * pressing);

        let strikes = kept.dot(kept).simd_eq(zero)
            & pressing.simd_gt(zero)
            & relative.dot(normal).simd_lt(-substep.resting_speed);
        let impulse = Vec3Lanes::select(strikes, kept, impulse);
        (impulse * rate).store(batch.force.each_mut());
        let overlap = -gap - min(first.radius, second.radius) * SLOP;
        let parting =
            normal * (min(max(overlap * PARTING_SHARE, zero), Lanes::splat(simd, PARTING_SPEED * seconds)) * mass);

        first.velocity -= (impulse - kept) * first.inverse_mass;
        second.velocity += (impulse - kept) * second.inverse_mass;
        first.position -= parting * first.inverse_mass;
        second.position += parting * second.inverse_mass;
        first.scatter(bodies.records, &batch.first);
        second.scatter(bodies.records, &batch.second);
        if strikes.any_true() {
            set_lanes(strikes & first_lanes(simd, batch.len()))
                .for_each(|lane| strike(substep, batch, lane, &mut bodies));
        }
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
