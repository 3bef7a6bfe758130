//! What a surface does to particles that have moved into it.
//!
//! The move is taken to be a parabola, and the impulse is given at the instant at which that meets the surface, so an
//! elastic bounce under gravity keeps its energy. With `u` the speed of approach at that instant, `e` the restitution
//! and `μ` the friction, the velocity changes by `(1 + e) u` along the normal and by at most `μ` times that across it.
//! Bouncing, sliding and resting are masks over the same arithmetic.

use anim_math::Vec3;
use anim_math::simd::{Octet, OctetMask, Vec3Octet, max, min, set_lanes};
use fearless_simd::prelude::*;

/// A block of particles that has just moved, as if nothing were in the way.
#[derive(Clone, Copy)]
pub(crate) struct Mover<S: Simd> {
    pub(crate) start: Vec3Octet<S>,
    pub(crate) position: Vec3Octet<S>,
    pub(crate) velocity: Vec3Octet<S>,
    pub(crate) radius: Octet<S>,
    /// What steady forces added to the velocity during the move.
    pub(crate) change: Vec3Octet<S>,
    pub(crate) seconds: Octet<S>,
    /// The true velocity at the end of the move is `velocity + lag * change`. Euler's schemes are half a step out.
    pub(crate) lag: f32,
    /// None for particles that do not spin.
    pub(crate) spin: Option<Spin<S>>,
}

/// The turning of a block of spheres.
#[derive(Clone, Copy)]
pub(crate) struct Spin<S: Simd> {
    /// The angular velocity times the radius, in m/s.
    pub(crate) rim_velocity: Vec3Octet<S>,
    /// `m r² / I`: 5/2 for a solid sphere, and 0 for one that cannot turn.
    pub(crate) mobility: Octet<S>,
}

/// What one touch did to one particle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// The collider's place in the surroundings.
    pub(crate) collider: u32,
    /// The particle's centre at the instant of the touch.
    pub(crate) center: Vec3,
    pub(crate) normal: Vec3,
    /// The impulse over the particle's mass.
    pub(crate) kick: Vec3,
    /// Whether it struck the surface, rather than rested or slid on it.
    pub(crate) is_strike: bool,
}

/// Is told each lane's impacts in the order in which they happen. None where nothing asks for them.
pub(crate) type ImpactSink<'a> = Option<&'a mut dyn FnMut(usize, Impact)>;

/// The tangent plane that each particle has touched.
#[derive(Clone, Copy)]
pub(super) struct Touches<S: Simd> {
    pub(super) lanes: OctetMask<S>,
    pub(super) normal: Vec3Octet<S>,
    /// The distance from the plane to the particle's surface at the end of the move; below zero inside.
    pub(super) gap: Octet<S>,
    pub(super) surface_velocity: Vec3Octet<S>,
    pub(super) restitution: Octet<S>,
    pub(super) friction: Octet<S>,
    /// The collider's place in the surroundings.
    pub(super) collider: Octet<S>,
}

/// Gives each touch its impulse, and returns the lanes that rest. A particle that would be back within two steps rests
/// instead of bouncing.
#[inline(always)]
pub(super) fn bounce<S: Simd>(
    simd: S,
    mover: &mut Mover<S>,
    touches: &Touches<S>,
    sink: &mut ImpactSink<'_>,
) -> OctetMask<S> {
    let zero = Octet::splat(simd, 0.0);
    let normal = touches.normal;
    let seconds = mover.seconds;
    let relative = mover.velocity - touches.surface_velocity;
    let rising = relative.dot(normal);
    let normal_change = -mover.change.dot(normal);
    let closing_at_end = normal_change * mover.lag - rising;
    let depth = max(-touches.gap, zero);
    let is_closing = closing_at_end.simd_gt(zero);
    let mut bounces = touches.lanes
        & is_closing
        & (normal_change.simd_lt(zero) | (closing_at_end * touches.restitution).simd_gt(normal_change));
    let mut normal_kick = max(-rising, zero);
    let mut lift = depth;
    let mut since_touch = seconds;
    let mut closing = zero;
    let mut inside_for = zero;
    // The instant of the touch makes no difference to a lane that rests.
    if bounces.any_true() || sink.is_some() {
        // Any more depth than this was there before the move.
        let travelled = min(depth, max((closing_at_end - normal_change * 0.5) * seconds, zero));
        closing =
            max(closing_at_end * closing_at_end - normal_change * ((zero + 2.0) / seconds) * travelled, zero).sqrt();
        bounces &= (closing * touches.restitution).simd_gt(max(normal_change, zero));
        inside_for = min(travelled * 2.0 / (closing_at_end + closing), seconds);
        normal_kick = bounces.select(closing * (touches.restitution + 1.0), normal_kick);
        since_touch = bounces.select(inside_for, seconds);
        lift = bounces.select(max(normal_kick * inside_for, depth), depth);
    }

    let sliding = relative - normal * rising;
    let (friction_kick, friction_shift) = match &mut mover.spin {
        None => {
            // Friction takes back distance as well as speed, or a stuck particle would creep.
            let moved = mover.position - mover.start - touches.surface_velocity * seconds;
            let mut slid = moved - normal * moved.dot(normal);
            if bounces.any_true() {
                let mean = sliding + (mover.change + normal * normal_change) * (mover.lag - 0.5);
                slid = Vec3Octet::select(bounces, mean * since_touch, slid);
            }
            (sliding.shortened(touches.friction * normal_kick), slid.shortened(touches.friction * lift))
        }
        Some(Spin { rim_velocity, mobility }) => {
            let slip = (sliding - rim_velocity.cross(normal)) * ((zero + 1.0) / (*mobility + 1.0));
            let kick = slip.shortened(touches.friction * normal_kick);
            *rim_velocity -= (kick.cross(normal) * *mobility).masked(touches.lanes);
            (kick, kick * since_touch)
        }
    };
    let checked = friction_kick - normal * normal_kick;

    if let Some(sink) = sink {
        let strikes = is_closing & closing.simd_gt(normal_change.abs() * 2.0 + 1e-4);
        let center = mover.position + normal * depth - sliding * strikes.select(inside_for, zero);
        let strikes = strikes.to_bitmask();
        for lane in set_lanes(touches.lanes) {
            let impact = Impact {
                collider: touches.collider[lane] as u32,
                center: center.lane(lane),
                normal: normal.lane(lane),
                kick: -checked.lane(lane),
                is_strike: strikes >> lane & 1 == 1,
            };
            sink(lane, impact);
        }
    }
    // What is taken away from the other lanes is +0, which leaves even -0 as it is.
    mover.position -= (friction_shift - normal * lift).masked(touches.lanes);
    mover.velocity -= checked.masked(touches.lanes);
    touches.lanes & !bounces
}

/// The same for one particle on a level floor.
#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::{OCTET, SimdLevel};
    use fearless_simd::dispatch;

    use super::*;

    const SECONDS: f32 = 0.01;
    const GRAVITY: f32 = 10.0;
    const RESTITUTION: f32 = 0.6;
    const FRICTION: f32 = 0.3;

    /// The position and the velocity of a point that has flown along its true parabola, from `start` to below the floor
    /// `y = 0`, and now has `velocity`.
    fn on_floor(start: Vec3, position: Vec3, velocity: Vec3) -> [Vec3; 2] {
        let flat = |vector: Vec3| vector.with_y(0.0);
        let approach = (velocity.y * velocity.y + 2.0 * GRAVITY * position.y).max(0.0).sqrt();
        if approach * RESTITUTION <= GRAVITY * SECONDS {
            let slid = flat(position - start).clamp_length_max(FRICTION * -position.y);
            return [flat(position) - slid, flat(velocity) - flat(velocity).clamp_length_max(FRICTION * -velocity.y)];
        }
        let normal_impulse = (1.0 + RESTITUTION) * approach;
        let kick = Vec3::Y * normal_impulse - flat(velocity).clamp_length_max(FRICTION * normal_impulse);
        let since_touch = (-velocity.y - approach) / GRAVITY;
        [position + kick * since_touch, velocity + kick]
    }

    #[test]
    fn each_lane_bounces_slides_or_sticks_as_it_would_alone() {
        let mut random = Random::new(5);
        dispatch!(SimdLevel::best().token(), simd => {
            let all = |number: f32| Octet::splat(simd, number);
            let change = Vec3Octet::splat(simd, Vec3::NEG_Y * (GRAVITY * SECONDS));
            let reach = |lane: usize| Vec3::splat([0.02, 0.3, 0.5, 4.0][lane % 4]).with_y(1.0);
            for _ in 0..50 {
                // Every other lane starts at rest on the floor, and the others strike it.
                let falls = Octet::from_fn(simd, |lane| (lane % 2) as f32 * random.between(1.0, 3.0));
                let start = Vec3Octet::from_fn(simd, |lane| Vec3::Y * (falls[lane] * SECONDS * random.between(0.1, 0.9)));
                let before = Vec3Octet::from_fn(simd, |lane| random.in_cube().with_y(-falls[lane]) * reach(lane));
                let position = start + (before + change * 0.5) * SECONDS;
                let velocity = before + change;
                let radius = all(0.0);
                let seconds = all(SECONDS);
                let mut mover = Mover { start, position, velocity, radius, change, seconds, lag: 0.0, spin: None };
                let touches = Touches {
                    lanes: OctetMask::splat(simd, true),
                    normal: Vec3Octet::splat(simd, Vec3::Y),
                    gap: position.y,
                    surface_velocity: Vec3Octet::splat(simd, Vec3::ZERO),
                    restitution: all(RESTITUTION),
                    friction: all(FRICTION),
                    collider: all(0.0),
                };
                assert_eq!(bounce(simd, &mut mover, &touches, &mut None).to_bitmask(), 0b0101_0101);
                for lane in 0..OCTET {
                    let want = on_floor(start.lane(lane), position.lane(lane), velocity.lane(lane));
                    assert!(mover.position.lane(lane).abs_diff_eq(want[0], 2e-6), "{} {}", mover.position.lane(lane), want[0]);
                    assert!(mover.velocity.lane(lane).abs_diff_eq(want[1], 1e-5));
                }
            }
        });
    }
}
