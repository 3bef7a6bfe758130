//! Sleeping and waking.
//!
//! A block sleeps when all its spheres have been still for a while. Their contacts keep their forces, and a pair with
//! one sphere awake is still solved. So anything that could move a sleeper shows as a change in its load or a knock,
//! and the waking spreads only as far as it has an effect. Changes in the forces and colliders wake it directly.

use anim_math::Vec3;
use anim_math::simd::{Octet, OctetMask, Vec3Octet, max, min};
use fearless_simd::prelude::*;

use super::records::BodyOf;
use super::spheres::BlockState;

/// For how many seconds a sphere must be still.
pub(super) const PATIENCE: f32 = 0.1;

/// Stillness is measured in radii, but in no more than this many metres.
const LARGEST_SCALE: f32 = 0.01;

/// A sphere that is still has moved less than this since it became so, in radii.
const STILL_DISTANCE: f32 = 0.02;

/// It is slower than this, in radii a second.
const STILL_SPEED: f32 = 0.5;

/// Its contacts bear the forces on it to within this share of them.
const STILL_IMBALANCE: f32 = 0.05;

/// A sleeper wakes at this many times those limits.
const WAKING: f32 = 2.0;

/// A direction along which nothing is likely to move without being seen.
const PROJECTION: Vec3 = Vec3::new(0.55, 0.71, 0.44);

/// Whether a move and a change of velocity from outside must wake a sphere.
pub(super) fn is_woken_by(radius: f32, shift: Vec3, kick: Vec3) -> bool {
    let scale = radius.clamp(1e-6, LARGEST_SCALE) * WAKING;
    kick.length() > scale * STILL_SPEED || shift.length() > scale * STILL_DISTANCE
}

/// The lanes of a block that are not still, by `slack` times the limits. `speed_squared` includes the rim's.
#[inline(always)]
fn restless<S: Simd>(
    simd: S,
    state: &BlockState,
    bodies: &BodyOf<Octet<S>>,
    speed_squared: Octet<S>,
    slack: f32,
) -> OctetMask<S> {
    let scale = max(min(bodies.radius, Octet::splat(simd, LARGEST_SCALE)), Octet::splat(simd, 1e-6)) * slack;
    let (external, contacts) = (state.external(simd), state.warm_start(simd));
    let net = external + contacts;
    let is_borne =
        net.dot(net).simd_le(external.dot(external) * (STILL_IMBALANCE * STILL_IMBALANCE * slack * slack) + 1e-8);
    let is_slow = speed_squared.simd_le(scale * scale * (STILL_SPEED * STILL_SPEED));
    // One that drifts in free space, however slowly, is not at rest.
    let is_held = external.dot(external).simd_gt(0.0) | speed_squared.simd_eq(0.0);
    let has_stayed =
        (projection(simd, bodies.position) - state.still_at.load(simd)).abs().simd_le(scale * STILL_DISTANCE);
    !(is_borne & is_slow & is_held & has_stayed)
}

#[inline(always)]
fn projection<S: Simd>(simd: S, position: Vec3Octet<S>) -> Octet<S> {
    position.dot(Vec3Octet::splat(simd, PROJECTION))
}

/// Counts `seconds` more for the spheres that are still, and returns whether all that are `alive` have been so for
/// long enough.
#[inline(always)]
pub(super) fn is_drowsy<S: Simd>(
    simd: S,
    state: &mut BlockState,
    bodies: &BodyOf<Octet<S>>,
    speed_squared: Octet<S>,
    alive: OctetMask<S>,
    seconds: f32,
) -> bool {
    // A sphere that gathers speed on the gentlest slope never starts its wait.
    let (external, contacts) = (state.external(simd), state.warm_start(simd));
    let net = external + contacts;
    let is_starting = net.dot(bodies.velocity).simd_gt(0.0) & net.dot(net).simd_gt(external.dot(external) * 1e-8);
    let restless =
        restless(simd, state, bodies, speed_squared, 1.0) | is_starting & state.still_for.load(simd).simd_eq(0.0);
    let still_for = restless.select(Octet::splat(simd, 0.0), state.still_for.load(simd) + seconds);
    state.still_for.store(still_for);
    state.still_at.store_where(restless, projection(simd, bodies.position));
    !(alive & still_for.simd_lt(PATIENCE)).any_true()
}

/// Whether what its contacts have done to a sleeping block must wake it.
#[inline(always)]
pub(super) fn is_roused<S: Simd>(
    simd: S,
    state: &mut BlockState,
    bodies: &BodyOf<Octet<S>>,
    speed_squared: Octet<S>,
    alive: OctetMask<S>,
) -> bool {
    let roused = alive & restless(simd, state, bodies, speed_squared, WAKING);
    state.stir(simd, roused);
    roused.any_true()
}
