//! What is learnt of the spheres before a segment: how they move as a whole, which must wake, and which have strayed.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, OctetMask, Vec3Octet, max, set_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::integrate::Segment;
use super::records::{Body, BodyOf, Path, PathOf, Row};
use super::regions::Merge;
use super::spheres::{Rest, Span, Spheres};
use super::substeps::Strain;
use crate::plan::Disturbance;

/// How many spheres speak for all of them.
const SAMPLE: usize = 48;

/// Contacts that give a sphere less than this, in m/s², may be only rounding.
const PRESSED: f32 = 0.1;

/// A sphere with this many times the median mass ploughs through the others as a collider would.
const HEAVY: f32 = 64.0;

/// The motion of the spheres as a whole, by an even sample.
pub(super) struct Flow {
    /// The median velocity; zero while any sphere sleeps.
    pub(super) common_velocity: Vec3,
    /// The middle of the range of velocities, outliers aside.
    pub(super) middle_velocity: Vec3,
    /// The speed against that middle that nine in ten are below, in radii a second.
    pub(super) agitation: f32,
    /// The speed of those that press on something, in m/s, if they are over an eighth of all. Such a mass is crushed if
    /// it runs into something with no warning.
    pub(super) dense_speed: f32,
    /// The median.
    pub(super) inverse_mass: f32,
    /// The radius that a tenth of them are below; never zero.
    pub(super) small_radius: f32,
}

/// The values of `value` for an even sample of the living spheres, at two shares of the way from the least to the most.
fn quantiles(spheres: &Spheres, shares: [f32; 2], value: impl Fn(usize, &Body) -> Option<f32>) -> Option<[f32; 2]> {
    let mut sample = [0.0; SAMPLE];
    // An odd stride is less likely to keep step with a lattice.
    let slots = (0..spheres.count).step_by((spheres.count / SAMPLE) | 1).filter(|&slot| spheres.is_alive(slot));
    let values = slots.filter_map(|slot| value(slot, &spheres.bodies[slot]));
    let mut len = 0;
    let stride = if spheres.count < 2 * SAMPLE { spheres.count.div_ceil(SAMPLE).max(1) } else { 1 };
    sample.iter_mut().zip(values.step_by(stride)).for_each(|(place, own)| (*place, len) = (own, len + 1));
    sample[..len].sort_unstable_by(f32::total_cmp);
    (len > 0).then(|| shares.map(|share| sample[(share * len as f32) as usize]))
}

impl Flow {
    pub(super) fn of(spheres: &Spheres, has_sleepers: bool) -> Self {
        let along =
            |axis: usize, shares| quantiles(spheres, shares, |_, body| Some(body.velocity[axis])).unwrap_or_default();
        let middle_velocity =
            Vec3::from([0, 1, 2].map(|axis| along(axis, [0.04, 0.96])).map(|[low, high]| low.midpoint(high)));
        let common_velocity =
            if has_sleepers { Vec3::ZERO } else { Vec3::from([0, 1, 2].map(|axis| along(axis, [0.5; 2])[0])) };
        let small_radius = quantiles(spheres, [0.1; 2], |_, body| Some(body.radius).filter(|&own| own > 0.0))
            .map_or(1e-3, |own| own[0]);
        let speed = |_, body: &Body| Some(body.velocity.distance(middle_velocity) / body.radius.max(small_radius));
        let pressed_speed = |slot: usize, body: &Body| {
            let contacts = spheres.blocks[slot / OCTET].warm_start.each_ref().map(|column| column.0[slot % OCTET]);
            Some(if Vec3::from(contacts).length_squared() > PRESSED * PRESSED { body.velocity.length() } else { 0.0 })
        };
        Self {
            dense_speed: quantiles(spheres, [0.85; 2], pressed_speed).unwrap_or_default()[0],
            inverse_mass: quantiles(spheres, [0.5; 2], |_, body| Some(body.inverse_mass)).unwrap_or_default()[0],
            common_velocity,
            middle_velocity,
            agitation: quantiles(spheres, [0.9; 2], speed).unwrap_or_default()[0],
            small_radius,
        }
    }
}

/// The median of how far the spheres will be from the middles of `paths`, after `seconds`.
pub(super) fn drift(spheres: &Spheres, paths: &[Path], seconds: f32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| {
        let moved = |slot: usize, body: &Body| {
            Some(body.position[axis] + body.velocity[axis] * seconds - paths.get(slot)?.center[axis])
        };
        quantiles(spheres, [0.5; 2], moved).unwrap_or_default()[0]
    }))
}

/// What the spheres may do in a segment, in counts and speeds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MotionBounds {
    pub(super) alive: usize,
    /// Those that have died or strayed since the last segment.
    pub(super) leaving: usize,
    /// Those that are loose or about to be, and those of them that are awake.
    pub(super) loose: usize,
    pub(super) awake_loose: usize,
    /// The impacts on colliders that are coming in the segment.
    pub(super) coming: Strain,
    /// The greatest squared speed of a heavy sphere against the others.
    pub(super) heavy_speed_squared: f32,
}

impl Merge for MotionBounds {
    fn merge(self, other: Self) -> Self {
        Self {
            alive: self.alive + other.alive,
            leaving: self.leaving + other.leaving,
            loose: self.loose + other.loose,
            awake_loose: self.awake_loose + other.awake_loose,
            coming: self.coming.merge(other.coming),
            heavy_speed_squared: self.heavy_speed_squared.max(other.heavy_speed_squared),
        }
    }
}

/// What the spheres are measured against.
pub(super) struct Baseline<'a> {
    pub(super) segment: Segment<'a>,
    /// Whether the segment is the first of its step, when disturbances wake the spheres.
    pub(super) is_first: bool,
    pub(super) paths: &'a [Path],
    pub(super) drift: Vec3,
    pub(super) flow: &'a Flow,
}

#[simd]
pub(super) fn measure<S: Simd>(simd: S, baseline: &Baseline<'_>, span: Span<'_>) -> MotionBounds {
    let Baseline { segment, is_first, paths, drift, flow } = *baseline;
    let is_disturbed = is_first && segment.colliding().any(|(own, _)| own.plans[0].disturbance != Disturbance::Nowhere);
    let mut bounds = MotionBounds::default();
    if !is_disturbed
        && Rest::sleepers(span.rest) == span.rest.len()
        && span.status.iter().fold(0, |any, own| any | own.loose | own.leaving) == 0
    {
        return MotionBounds {
            alive: span.status.iter().map(|own| own.alive.count_ones()).sum::<u32>() as usize,
            ..bounds
        };
    }
    for block in 0..span.status.len() {
        let mut status = span.status[block];
        if is_disturbed || !span.rest[block].is_asleep() {
            let bodies = BodyOf::load(simd, span.bodies, block);
            for (population, obstacles) in segment.colliding() {
                let own = span.lanes_of(simd, block, population.id.0);
                if is_disturbed {
                    let reached = own & population.plans[0].disturbance.reaches(simd, bodies.position, bodies.radius);
                    if reached.any_true() {
                        span.blocks[block].stir(simd, reached);
                        span.rest[block].set_asleep(false);
                    }
                }
                let end = bodies.position + bodies.velocity * segment.seconds;
                let arriving = obstacles.sinks_in(simd, own, [bodies.position, end], bodies.radius);
                if arriving.any_true() {
                    let speeds = (bodies.velocity.length() + obstacles.travel() / segment.seconds)
                        / max(bodies.radius, Octet::splat(simd, flow.small_radius));
                    set_lanes(arriving).for_each(|lane| bounds.coming.note_impact(speeds[lane]));
                }
            }
            let is_heavy = status.alive_lanes(simd) & bodies.inverse_mass.simd_lt(flow.inverse_mass / HEAVY);
            for lane in set_lanes(is_heavy) {
                let squared = bodies.velocity.lane(lane).distance_squared(flow.common_velocity);
                bounds.heavy_speed_squared = bounds.heavy_speed_squared.max(squared);
            }
            let listed = status.alive & !status.loose;
            if !span.rest[block].is_asleep() && listed != 0 {
                let path = PathOf::load(simd, paths, span.first / OCTET + block);
                status.leaving |= listed
                    & strays(simd, &bodies, &path, drift, flow.common_velocity, segment.seconds).to_bitmask() as u8;
            }
        }
        span.status[block] = status;
        let loose = ((status.loose | status.leaving) & status.alive).count_ones() as usize;
        bounds.alive += status.alive.count_ones() as usize;
        bounds.leaving += status.leaving.count_ones() as usize;
        bounds.loose += loose;
        if !span.rest[block].is_asleep() {
            bounds.awake_loose += loose;
        }
    }
    bounds
}

/// The spheres that may be farther than their margin from where they were listed, at some time in the next `seconds`.
#[inline(always)]
fn strays<S: Simd>(
    simd: S,
    bodies: &BodyOf<Octet<S>>,
    path: &PathOf<Octet<S>>,
    drift: Vec3,
    frame_velocity: Vec3,
    seconds: f32,
) -> OctetMask<S> {
    let middle = bodies.position + bodies.velocity * (0.5 * seconds) - path.center - Vec3Octet::splat(simd, drift);
    let half_travel = (bodies.velocity - Vec3Octet::splat(simd, frame_velocity)) * (0.5 * seconds);
    let farthest = middle.dot(middle) + half_travel.dot(half_travel) + middle.dot(half_travel).abs() * 2.0;
    !farthest.simd_le(path.margin * path.margin)
}
