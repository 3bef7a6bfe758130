//! What a surface does to particles that have moved into it.

use anim_math::simd::{Lanes, Mask, Vec3Lanes, max, min};
use fearless_simd::prelude::*;

/// A block of particles that has just moved, as if nothing were in the way.
#[derive(Clone, Copy)]
pub(crate) struct Mover<S: Simd> {
    pub(crate) start: Vec3Lanes<S>,
    pub(crate) position: Vec3Lanes<S>,
    pub(crate) velocity: Vec3Lanes<S>,
    pub(crate) radius: Lanes<S>,
    /// What steady forces added to the velocity during the move.
    pub(crate) change: Vec3Lanes<S>,
    pub(crate) seconds: Lanes<S>,
    /// The true velocity at the end of the move is `velocity + lag * change`. Euler's schemes are half a step out.
    pub(crate) lag: f32,
    /// Which have struck a surface, rather than rested on it.
    pub(crate) hit: Mask<S>,
    /// Where each of those was when it last struck one.
    pub(crate) contact: Vec3Lanes<S>,
    /// What blows from other particles added to the velocity during the move.
    pub(crate) knock: Vec3Lanes<S>,
    /// What resting on surfaces has added to the velocity.
    pub(crate) support: Vec3Lanes<S>,
}

/// The plane that each particle has touched.
#[derive(Clone, Copy)]
pub(super) struct Touches<S: Simd> {
    pub(super) lanes: Mask<S>,
    pub(super) normal: Vec3Lanes<S>,
    /// From the plane to the particle's surface at the end of the move; below zero inside.
    pub(super) gap: Lanes<S>,
    pub(super) surface_velocity: Vec3Lanes<S>,
    pub(super) restitution: Lanes<S>,
    /// None where there is none in any lane, by the collider's own material.
    pub(super) friction: Option<Lanes<S>>,
}

/// Takes the move to be a parabola, and gives the impulse at the instant at which that meets the plane, so that an
/// elastic bounce under gravity keeps its energy. A particle that would be back within two steps rests instead.
/// Returns those that rest.
#[inline(always)]
pub(super) fn bounce<S: Simd>(simd: S, mover: &mut Mover<S>, touches: &Touches<S>) -> Mask<S> {
    let (zero, normal, seconds) = (Lanes::splat(simd, 0.0), touches.normal, mover.seconds);
    let relative = mover.velocity - touches.surface_velocity;
    let (rising, pressing) = (relative.dot(normal), -mover.change.dot(normal));
    let closing_at_end = pressing * mover.lag - rising;
    let depth = max(-touches.gap, zero);
    // Any more depth than this was there before the move.
    let travelled = min(depth, max((closing_at_end - pressing * 0.5) * seconds, zero));
    let closing = max(closing_at_end * closing_at_end - pressing * ((zero + 2.0) / seconds) * travelled, zero).sqrt();

    let is_closing = closing_at_end.simd_gt(zero);
    let bounces = is_closing & (closing * touches.restitution).simd_gt(max(pressing, zero));
    let impulse = bounces.select(closing * (touches.restitution + 1.0), max(-rising, zero));
    let inside_for = min(travelled * 2.0 / (closing_at_end + closing), seconds);
    let since_touch = bounces.select(inside_for, seconds);
    let lift = bounces.select(max(impulse * since_touch, depth), depth);

    let (mut shift, mut kick) = (normal * lift, normal * impulse);
    if let Some(friction) = touches.friction {
        // Friction takes back distance as well as speed, or a stuck particle would creep.
        let slid = (relative + mover.change * (mover.lag - 0.5)).reject(normal) * since_touch;
        shift -= slid.clamp_length(friction * lift);
        kick -= relative.reject(normal).clamp_length(friction * impulse);
    }

    let hit = touches.lanes & is_closing & closing.simd_gt(pressing.abs() * 2.0 + 1e-4);
    let contact = mover.position + normal * depth - relative.reject(normal) * inside_for;
    (mover.hit, mover.contact) = (mover.hit | hit, Vec3Lanes::select(hit, contact, mover.contact));
    let rests = touches.lanes & !bounces;
    mover.position = Vec3Lanes::select(touches.lanes, mover.position + shift, mover.position);
    mover.velocity = Vec3Lanes::select(touches.lanes, mover.velocity + kick, mover.velocity);
    mover.support = Vec3Lanes::select(rests, mover.support + kick, mover.support);
    rests
}
