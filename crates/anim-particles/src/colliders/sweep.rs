//! Follows a block of particles from touch to touch, until the rest of each path is clear.

use anim_math::simd::{Octet, OctetMask, Vec3Octet};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bounce::{ImpactSink, Mover, Touches, bounce};
use super::obstacles::{MOST_BOUNCES, Obstacles};

/// What is left of a block's moves.
#[derive(Clone, Copy)]
pub(super) struct Paths<S: Simd> {
    pub(super) lanes: OctetMask<S>,
    pub(super) from: Vec3Octet<S>,
    pub(super) to: Vec3Octet<S>,
    pub(super) radius: Octet<S>,
    /// The share of the move that has passed at `from`.
    pub(super) elapsed: Octet<S>,
    /// Whether lying on a surface counts as touching it. That is so only once, or a sliding particle would trip over
    /// the edge of every triangle.
    pub(super) finds_resting: bool,
}

/// The first place at which each of some [`Paths`] touches something.
#[derive(Clone, Copy)]
pub(super) struct Casts<S: Simd> {
    pub(super) touches: Touches<S>,
    /// The share of the path that comes before the touch.
    pub(super) share: Octet<S>,
    /// The particle's centre then.
    pub(super) point: Vec3Octet<S>,
    /// That place, carried by the collider to the end of the move.
    pub(super) refuge: Vec3Octet<S>,
    /// A particle that is crushed takes the firmest refuge. A mesh has no inside to push it back out of, so a mesh is
    /// firmer than anything else, and a slow mesh firmer than a fast one.
    pub(super) firmness: Octet<S>,
}

impl<S: Simd> Casts<S> {
    /// Of two touches at one instant, the deeper counts as the earlier.
    #[inline(always)]
    fn earlier(own: Option<Self>, other: Option<Self>) -> Option<Self> {
        let (Some(own), Some(other)) = (own, other) else { return own.or(other) };
        let (old, new) = (own.touches, other.touches);
        let is_deeper = other.share.simd_eq(own.share) & new.gap.simd_lt(old.gap);
        let taken = new.lanes & (!old.lanes | other.share.simd_lt(own.share) | is_deeper);
        Some(Self {
            touches: Touches {
                lanes: old.lanes | new.lanes,
                normal: Vec3Octet::select(taken, new.normal, old.normal),
                gap: taken.select(new.gap, old.gap),
                surface_velocity: Vec3Octet::select(taken, new.surface_velocity, old.surface_velocity),
                restitution: taken.select(new.restitution, old.restitution),
                friction: taken.select(new.friction, old.friction),
                collider: taken.select(new.collider, old.collider),
            },
            share: taken.select(other.share, own.share),
            point: Vec3Octet::select(taken, other.point, own.point),
            refuge: Vec3Octet::select(taken, other.refuge, own.refuge),
            firmness: taken.select(other.firmness, own.firmness),
        })
    }
}

/// Bounces `lanes`, each of which may reach a solid within `reach` of its start, and returns those that touched
/// anything. Most can reach one convex solid and nothing else, and so need no second look.
#[simd]
#[inline(never)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    obstacles: &Obstacles,
    mover: &mut Mover<S>,
    lanes: OctetMask<S>,
    reach: Octet<S>,
    sink: &mut ImpactSink<'_>,
) -> OctetMask<S> {
    // A newborn's move is the last part of the step.
    let elapsed = -(mover.seconds / obstacles.seconds) + 1.0;
    let paths =
        Paths { lanes, from: mover.start, to: mover.position, radius: mover.radius, elapsed, finds_resting: true };
    let none = OctetMask::splat(simd, false);
    let mut near_one = none;
    let mut near_more = none;
    let mut touched = none;
    for plane in &obstacles.planes {
        near_more |= plane.gap(mover.start, reach).simd_lt(plane.slop);
    }
    for solid in &obstacles.solids {
        let is_near = if obstacles.solids.len() == 1 { lanes } else { solid.may_reach(simd, mover.start, reach) };
        near_more |= if solid.is_convex() { is_near & near_one } else { is_near };
        near_one |= is_near;
    }
    for solid in &obstacles.solids {
        let mut alone = lanes & !near_more;
        if obstacles.solids.len() > 1 {
            alone &= solid.may_reach(simd, mover.start, reach);
        }
        if alone.any_true()
            && let Some(contacts) = solid.contacts(simd, &Paths { lanes: alone, ..paths }, obstacles.seconds)
        {
            bounce(simd, mover, &contacts.touches, sink);
            touched |= contacts.touches.lanes;
        }
    }
    if (lanes & near_more).any_true() {
        touched |= follow(simd, obstacles, mover, Paths { lanes: lanes & near_more, ..paths }, sink);
    }
    touched
}

/// Bounces each path off what it touches first, again and again.
#[simd]
#[inline(never)]
fn follow<S: Simd>(
    simd: S,
    obstacles: &Obstacles,
    mover: &mut Mover<S>,
    mut paths: Paths<S>,
    sink: &mut ImpactSink<'_>,
) -> OctetMask<S> {
    let mut touched = OctetMask::splat(simd, false);
    let mut refuge = mover.start;
    let mut firmness = Octet::splat(simd, f32::NEG_INFINITY);
    for round in 1..=MOST_BOUNCES {
        let mut earliest = None;
        for plane in &obstacles.planes {
            earliest = Casts::earlier(earliest, plane.cast(simd, &paths, obstacles.seconds));
        }
        for solid in &obstacles.solids {
            earliest = Casts::earlier(earliest, solid.cast(simd, &paths, obstacles.seconds));
        }
        let Some(casts) = earliest else { break };
        let lanes = casts.touches.lanes;
        touched |= lanes;
        let is_firmer = lanes & casts.firmness.simd_ge(firmness);
        firmness = is_firmer.select(casts.firmness, firmness);
        refuge = Vec3Octet::select(is_firmer, casts.refuge, refuge);
        let rests = bounce(simd, mover, &casts.touches, sink);
        let elapsed = lanes.select(paths.elapsed + (-paths.elapsed + 1.0) * casts.share, paths.elapsed);
        paths = Paths { lanes, from: casts.point, to: mover.position, elapsed, finds_resting: false, ..paths };
        if round == MOST_BOUNCES {
            // What is still going is wedged, or is rattling in a narrow gap.
            mover.position = Vec3Octet::select(lanes, refuge, mover.position);
            mover.velocity = Vec3Octet::select(rests, casts.touches.surface_velocity, mover.velocity);
        }
    }
    touched
}

/// The paths that touch any solid.
#[simd]
#[inline(never)]
pub(super) fn touched_solids<S: Simd>(simd: S, obstacles: &Obstacles, paths: &Paths<S>) -> OctetMask<S> {
    let mut touched = OctetMask::splat(simd, false);
    for solid in &obstacles.solids {
        if let Some(casts) = solid.cast(simd, paths, obstacles.seconds) {
            touched |= casts.touches.lanes;
        }
    }
    touched
}
