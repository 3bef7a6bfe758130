//! Pairs that meet fast, one at a time.
//!
//! A sphere that strikes another is bounced by Newton's rule at the instant at which they touch, so an elastic gas keeps
//! its energy. Spheres that were knocked hard may now be about to sink into others, so their pairs alone are visited
//! again, for a few rounds. That is how a fast sphere costs its own neighbours more work, and no others.

use anim_math::Vec3;
use anim_math::simd::{OCTET, set_bits};

use super::batches::{BATCH_PAIRS, Batch, Batches};
use super::deflected::DEFLECTION;
use super::law::{Contact, Side, shortened};
use super::spheres::Span;
use super::substeps::{Strain, Substep};

/// A knock is hard if it could drive a sphere this share of its radius into another within the substep.
pub(super) const HARD_KNOCK: f32 = 0.25;

/// The most rounds in a substep, the pass over all pairs included.
pub(super) const MOST_ROUNDS: u8 = 12;

/// Bounces a pair at the instant at which it touches, if it does in this substep.
pub(super) fn strike(
    substep: &Substep<'_>,
    batch: &mut Batch<'_>,
    pair: usize,
    span: &mut Span<'_>,
    round: u8,
    strain: &mut Strain,
) {
    let slots = batch.pairs.slots(pair);
    let [first, second] = slots.map(|slot| span.bodies[slot]);
    let earliest = since_struck(substep, span, slots);
    let relative = second.velocity - first.velocity;
    let apart = second.position - first.position + relative * earliest;
    let reach = first.radius + second.radius;
    let approach = -apart.dot(relative);
    let outside = apart.length_squared() - reach * reach;
    // The earlier root of |apart + relative t| = reach; NaN if they pass each other.
    let wait = if outside > 0.0 {
        outside / (approach + (approach * approach - relative.length_squared() * outside).sqrt())
    } else {
        0.0
    };
    if !(0.0..=substep.seconds - earliest).contains(&wait) {
        return;
    }
    let normal = (apart + relative * wait).normalize_or_zero();
    let material = substep.material(span, slots);
    let rotors = slots.map(|slot| span.rotor(slot));
    let inverse_mass = first.inverse_mass + second.inverse_mass;
    let closing = (-relative.dot(normal)).max(0.0);
    let normal_impulse = closing / inverse_mass * (1.0 + material.restitution);
    let slip = relative + normal * closing - (rotors[0].rim_velocity + rotors[1].rim_velocity).cross(normal);
    let sticking = slip / (inverse_mass + rotors[0].mobility + rotors[1].mobility);
    let impulse = normal * normal_impulse - shortened(sticking, material.friction * normal_impulse);
    // A pair that is driven together again and again starts to keep a force, unless it is quite elastic.
    let kept =
        if outside > 0.0 { Vec3::ZERO } else { normal * (closing / inverse_mass * (1.0 - material.restitution)) };
    let rate = 1.0 / substep.seconds;
    batch.pairs.force.set(pair, kept * rate);
    for (slot, sign) in slots.into_iter().zip([-1.0, 1.0]) {
        let body = &mut span.bodies[slot];
        let change = impulse * (sign * body.inverse_mass);
        let not_kept = change - kept * (sign * body.inverse_mass);
        body.velocity += change;
        // The whole substep will be moved at the new velocity.
        body.position -= change * (earliest + wait);
        span.knocks[slot].time = (((earliest + wait) * rate * 256.0) as u8).max(1);
        let size = body.radius.max(substep.least_radius);
        if (change * substep.later).length_squared() > (size * DEFLECTION) * (size * DEFLECTION) {
            span.status[slot / OCTET].deflected |= 1 << (slot % OCTET);
            strain.has_deflected = true;
        }
        let hard = size * HARD_KNOCK * rate;
        if change.length_squared() > hard * hard {
            span.knocks[slot].round = round;
            strain.hard_knocks += 1;
        }
        span.add_warm_start(slot, not_kept * -rate);
        if let Some(rotor) = span.rotors.get_mut(slot) {
            rotor.rim_velocity += impulse.cross(normal) * rotor.mobility;
        }
    }
    strain.note_impact(closing / first.radius.min(second.radius).max(substep.least_radius));
}

/// The seconds of the substep after which both spheres have their present velocities.
#[inline(always)]
fn since_struck(substep: &Substep<'_>, span: &Span<'_>, [first, second]: [usize; 2]) -> f32 {
    f32::from(span.knocks[first].time.max(span.knocks[second].time)) * (substep.seconds / 256.0)
}

/// Stops each pair that is about to sink in, and has a sphere that was knocked hard since before this `round`.
pub(super) fn follow_up(substep: &Substep<'_>, batches: &mut Batches, mut span: Span<'_>, round: u8) -> Strain {
    let mut strain = Strain::default();
    if span.knocks.iter().fold(0, |latest, &knock| latest.max(knock.round)) < round - 1 {
        return strain;
    }
    for index in 0..batches.len() {
        let mut batch = batches.get(index);
        let mut knocked = 0;
        for pair in 0..(batch.rows() * OCTET).min(BATCH_PAIRS) {
            let [first, second] = batch.pairs.slots(pair);
            knocked |= u32::from(span.knocks[first].round.max(span.knocks[second].round) >= round - 1) << pair;
        }
        for pair in set_bits(knocked & *batch.live) {
            revisit(substep, &mut batch, pair, &mut span, round, &mut strain);
        }
    }
    strain
}

#[inline(always)]
fn revisit(
    substep: &Substep<'_>,
    batch: &mut Batch<'_>,
    pair: usize,
    span: &mut Span<'_>,
    round: u8,
    strain: &mut Strain,
) {
    let slots = batch.pairs.slots(pair);
    let [first, second] = slots.map(|slot| span.bodies[slot]);
    let earliest = since_struck(substep, span, slots);
    let apart = second.position - first.position;
    let (normal, distance) = (apart + (second.velocity - first.velocity) * earliest).normalize_and_length();
    let allowed_closing = (distance - first.radius - second.radius).max(0.0) / (substep.seconds - earliest);
    let excess = (first.velocity - second.velocity).dot(normal) - allowed_closing;
    let lever = first.radius.min(second.radius);
    let hard = lever.max(substep.least_radius) * HARD_KNOCK / substep.seconds;
    if excess <= 0.5 * hard || excess.is_nan() {
        return;
    }
    slots.into_iter().for_each(|slot| span.rest[slot / OCTET].set_watched(true));
    let old = batch.forces(pair).times(substep.seconds);
    if old.linear == Vec3::ZERO {
        return strike(substep, batch, pair, span, round, strain);
    }
    let rotors = slots.map(|slot| span.rotor(slot));
    let mut sides = [Side::sphere(&first, &rotors[0]), Side::sphere(&second, &rotors[1])];
    let mut material = substep.material(span, slots);
    if batch.rolling.is_none() {
        material.rolling_friction = 0.0;
    }
    let new = Contact { normal, allowed_closing, lever, material }.solve(&mut sides, old);
    batch.set_forces(pair, new.times(1.0 / substep.seconds));
    for (slot, side) in slots.into_iter().zip(sides) {
        span.bodies[slot].velocity = side.velocity;
        if let Some(rotor) = span.rotors.get_mut(slot) {
            rotor.gain += side.rim_velocity - rotor.rim_velocity;
            rotor.rim_velocity = side.rim_velocity;
        }
        if excess > hard {
            span.knocks[slot].round = round;
            strain.hard_knocks += 1;
        }
    }
}
