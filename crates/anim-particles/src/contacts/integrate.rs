//! The work for each sphere by itself: before a segment, and after the contacts of each substep.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, OctetMask, Vec3Octet, max, set_lanes};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::records::{BodyOf, RotorOf, Row};
use super::regions::Merge;
use super::sleep;
use super::spheres::{BlockState, Knock, Rest, Span};
use super::substeps::{Strain, Substep};
use super::walls::{self, MUST_SWEEP, WALL_MARGIN, WallContact, WallPass};
use crate::colliders::{Impact, ImpactSink, Mover, Obstacles, Spin};
use crate::forces::{Forces, NoiseCache, Probe};
use crate::pool::Pool;
use crate::population::Population;
use crate::touches::RowTouch;

/// The colliding systems during a segment.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    /// All systems, colliding or not.
    pub(super) systems: &'a [Population],
    /// The colliders of each, during the segment or the substep in hand.
    pub(super) obstacles: &'a [Obstacles],
    pub(super) seconds: f32,
}

impl<'a> Segment<'a> {
    #[inline(always)]
    pub(super) fn colliding(self) -> impl Iterator<Item = (&'a Population, &'a Obstacles)> {
        self.systems.iter().zip(self.obstacles).filter(|(population, _)| population.system.collides)
    }
}

/// The greatest squared acceleration by forces.
#[derive(Default)]
pub(super) struct Strongest(pub(super) f32);

impl Merge for Strongest {
    fn merge(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// How a segment's first substep compares with the last one.
#[derive(Clone, Copy)]
pub(super) struct Prediction {
    pub(super) seconds: f32,
    /// Its length over that of the substep before.
    pub(super) growth: f32,
}

/// For each block that is awake: works out the forces, lists the walls, and predicts the first substep. Where a system
/// has mutual forces, their accelerations are in place already.
#[simd]
pub(super) fn begin_segment<S: Simd>(
    simd: S,
    segment: Segment<'_>,
    prediction: Prediction,
    mut span: Span<'_>,
    walls: &mut Vec<WallContact>,
    spare: &Pool<Vec<WallContact>>,
) -> Strongest {
    if Rest::sleepers(span.rest) == span.rest.len() {
        return Strongest(0.0);
    }
    let mut listed = spare.lock().pop().unwrap_or_default();
    let mut unread = &mut walls[..];
    let mut strongest = Octet::splat(simd, 0.0);
    let caches = &mut [NoiseCache::EMPTY];
    for block in 0..span.blocks.len() {
        let count = unread.iter().take_while(|wall| wall.block() == block).count();
        let old = unread.split_off_mut(..count).unwrap_or_default();
        if span.rest[block].is_asleep() {
            listed.extend_from_slice(old);
            continue;
        }
        let mut bodies = BodyOf::load(simd, span.bodies, block);
        let probe = Probe {
            position: bodies.position,
            velocity: bodies.velocity,
            mass: Octet::splat(simd, 1.0) / bodies.inverse_mass,
            used: OCTET,
        };
        let mut external = Vec3Octet::splat(simd, Vec3::ZERO);
        let first_new = listed.len();
        for (population, obstacles) in segment.colliding() {
            let lanes = span.lanes_of(simd, block, population.id.0);
            if !lanes.any_true() {
                continue;
            }
            let mutual = [span.blocks[block].external(simd)];
            let mutual = if population.mutual.is_empty() { &[][..] } else { &mutual };
            let mut forces = Forces { fields: &population.plans[0].fields, mutual, caches };
            let drive = forces.drive(simd, 0, &probe);
            external = Vec3Octet::select(
                lanes,
                forces.euler(simd, &probe, drive, Octet::splat(simd, segment.seconds)).0,
                external,
            );
            obstacles.visit_faces(
                simd,
                lanes,
                bodies.position,
                bodies.radius * (1.0 + WALL_MARGIN) + 1e-4,
                |lane, wall| {
                    let slot = block * OCTET + lane;
                    listed.push(WallContact::new(slot, span.bodies[slot].position, span.bodies[slot].radius, &wall));
                },
            );
        }
        walls::inherit(&mut listed[first_new..], old, &mut span, prediction.seconds / prediction.growth);
        strongest = max(external.dot(external), strongest);
        span.blocks[block].set_external(external);
        lean_on_constraints(simd, segment, &mut span, block, bodies.position, false);
        let alive = span.status[block].alive_lanes(simd);
        predict(simd, &mut span.blocks[block], &mut bodies, alive, prediction.seconds);
        bodies.store(simd, span.bodies, block);
        if !span.rotors.is_empty() {
            let mut rotors = RotorOf::load(simd, span.rotors, block);
            predict_turning(simd, &mut rotors, prediction.growth);
            rotors.store(simd, span.rotors, block);
        }
    }
    walls.clear();
    walls::make_room(walls, listed.len());
    walls.append(&mut listed);
    spare.lock().push(listed);
    Strongest(strongest.reduce_max())
}

/// Counts among the forces what the constraints will do, or the pairs would be solved for a motion that never happens.
#[inline(always)]
fn lean_on_constraints<S: Simd>(
    simd: S,
    segment: Segment<'_>,
    span: &mut Span<'_>,
    block: usize,
    position: Vec3Octet<S>,
    is_at_end: bool,
) {
    for (population, obstacles) in segment.colliding() {
        for shell in obstacles.shells() {
            let lanes = span.lanes_of(simd, block, population.id.0);
            let state = &mut span.blocks[block];
            let borne = shell.borne(simd, position, is_at_end, state.external(simd) + state.warm_start(simd));
            state.set_external(state.external(simd) - borne.masked(lanes));
        }
    }
}

/// Gives a block the velocity that it would have after a substep, if every force stayed as it is.
#[inline(always)]
fn predict<S: Simd>(simd: S, state: &mut BlockState, bodies: &mut BodyOf<Octet<S>>, alive: OctetMask<S>, seconds: f32) {
    let contacts = state.warm_start(simd);
    bodies.velocity = (bodies.velocity + (state.external(simd) + contacts) * seconds).masked(alive);
    state.set_warm_start(contacts - bodies.velocity * (1.0 / seconds));
}

/// A normal turns while its force is kept, so the torques are summed afresh in every substep.
#[inline(always)]
fn predict_turning<S: Simd>(simd: S, rotors: &mut RotorOf<Octet<S>>, growth: f32) {
    rotors.rim_velocity += rotors.gain * growth;
    rotors.gain = Vec3Octet::splat(simd, Vec3::ZERO);
}

/// The end of a substep.
pub(super) struct Ending<'a> {
    /// Its colliders are those of the substep.
    pub(super) segment: Segment<'a>,
    pub(super) substep: &'a Substep<'a>,
    /// The seconds of the segment before this substep.
    pub(super) elapsed: f32,
    /// None if the segment ends too.
    pub(super) next: Option<Prediction>,
    /// Where touches go, by slot, if anything asks for them.
    pub(super) touches: Option<&'a Pool<RowTouch>>,
    pub(super) reports_resting: bool,
}

/// What ending a substep found.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) strain: Strain,
    /// The first system with a sphere that has reached NaN or infinity.
    pub(super) blown_up: Option<u32>,
}

impl Merge for Outcome {
    fn merge(self, other: Self) -> Self {
        Self {
            strain: self.strain.merge(other.strain),
            blown_up: self.blown_up.into_iter().chain(other.blown_up).min(),
        }
    }
}

/// Solves a chunk's walls, moves its spheres, and predicts the next substep.
#[simd]
pub(super) fn end_substep<S: Simd>(
    simd: S,
    ending: &Ending<'_>,
    mut span: Span<'_>,
    walls: &mut [WallContact],
) -> Outcome {
    if !Rest::any_need_work(span.rest) {
        return Outcome::default();
    }
    let first = span.first;
    let substep = ending.substep;
    let report = ending
        .touches
        .filter(|_| ending.reports_resting)
        .map(|pool| move |slot, impact| RowTouch::record(pool, first + slot, impact));
    let pass = WallPass { substep, elapsed: ending.elapsed, report: report.as_ref().map(|report| report as _) };
    if ending.segment.obstacles.iter().any(Obstacles::has_hollows) {
        walls::follow_hollows(&pass, ending.segment.obstacles, walls, &mut span);
    }
    let strain = match span.rotors.is_empty() {
        true => walls::solve::<S, false>(simd, &pass, walls, &mut span),
        false => walls::solve::<S, true>(simd, &pass, walls, &mut span),
    };
    let mut outcome = Outcome { strain, ..Outcome::default() };
    for block in 0..span.blocks.len() {
        if span.rest[block].needs_work() {
            match span.rotors.is_empty() {
                true => end_block::<S, false>(simd, ending, &mut span, block, &mut outcome),
                false => end_block::<S, true>(simd, ending, &mut span, block, &mut outcome),
            }
        }
    }
    outcome
}

#[inline(always)]
fn end_block<S: Simd, const SPINS: bool>(
    simd: S,
    ending: &Ending<'_>,
    span: &mut Span<'_>,
    block: usize,
    outcome: &mut Outcome,
) {
    let seconds = ending.substep.seconds;
    let alive = span.status[block].alive_lanes(simd);
    let mut bodies = BodyOf::load(simd, span.bodies, block);
    let mut rotors = if SPINS { Some(RotorOf::load(simd, span.rotors, block)) } else { None };
    let knocks = &mut span.knocks[block * OCTET..][..OCTET];
    let mut must_sweep = 0;
    if bytemuck::cast_slice::<_, u8>(knocks) != [0; 2 * OCTET] {
        must_sweep =
            (0..).zip(&*knocks).fold(0, |bits, (lane, &knock)| bits | u64::from(knock.round == MUST_SWEEP) << lane);
        knocks.fill(Knock::default());
    }
    let state = &mut span.blocks[block];
    let contacts = state.warm_start(simd) + bodies.velocity * (1.0 / seconds);
    state.set_warm_start(contacts);

    let mut sleeps = false;
    if span.rest[block].is_asleep() {
        sleeps = !sleep::is_roused(simd, state, &bodies, speed_squared(&bodies, &rotors), alive);
        if let Some(rotors) = &mut rotors {
            // Only some of a sleeper's pairs were solved, and together its torques were in balance.
            rotors.gain = Vec3Octet::splat(simd, Vec3::ZERO);
        }
    }
    if !sleeps {
        let start = bodies.position;
        bodies.position += bodies.velocity * seconds;
        let change = (state.external(simd) + contacts) * seconds;
        let moved = Moved { start, change, must_sweep: OctetMask::from_bitmask(simd, must_sweep), block };
        collide(simd, ending, span, &moved, &mut bodies, &mut rotors);
        lean_on_constraints(simd, ending.segment, span, block, bodies.position, true);
        let state = &mut span.blocks[block];
        match ending.next {
            Some(next) => {
                predict(simd, state, &mut bodies, alive, next.seconds);
                if let Some(rotors) = &mut rotors {
                    predict_turning(simd, rotors, next.growth);
                }
            }
            None => {
                let wild = alive & !(bodies.position + bodies.velocity).is_finite();
                for lane in set_lanes(wild) {
                    let owner = span.owners[block * OCTET + lane];
                    outcome.blown_up = Some(outcome.blown_up.map_or(owner, |first| first.min(owner)));
                }
                let speed_squared = speed_squared(&bodies, &rotors);
                sleeps = sleep::is_drowsy(simd, state, &bodies, speed_squared, alive, ending.segment.seconds);
            }
        }
    }
    span.status[block].set_moved(true);
    span.rest[block].set_asleep(sleeps);
    span.rest[block].set_watched(false);
    let zero = Vec3Octet::splat(simd, Vec3::ZERO);
    if sleeps {
        bodies.velocity = zero;
    }
    bodies.store(simd, span.bodies, block);
    if let Some(mut rotors) = rotors {
        if sleeps {
            (rotors.rim_velocity, rotors.gain) = (zero, zero);
        }
        rotors.store(simd, span.rotors, block);
    }
}

#[inline(always)]
fn speed_squared<S: Simd>(bodies: &BodyOf<Octet<S>>, rotors: &Option<RotorOf<Octet<S>>>) -> Octet<S> {
    let own = bodies.velocity.dot(bodies.velocity);
    match rotors {
        Some(rotors) => own + rotors.rim_velocity.dot(rotors.rim_velocity),
        None => own,
    }
}

/// How a block came to where it is.
struct Moved<S: Simd> {
    start: Vec3Octet<S>,
    /// What steady forces and contacts added to the velocity.
    change: Vec3Octet<S>,
    must_sweep: OctetMask<S>,
    block: usize,
}

/// Bounces the spheres that have struck a collider, or are too fast for their listed walls to be all that they meet.
#[inline(always)]
fn collide<S: Simd>(
    simd: S,
    ending: &Ending<'_>,
    span: &Span<'_>,
    moved: &Moved<S>,
    bodies: &mut BodyOf<Octet<S>>,
    rotors: &mut Option<RotorOf<Octet<S>>>,
) {
    let seconds = ending.substep.seconds;
    for (population, obstacles) in ending.segment.colliding() {
        let own = span.lanes_of(simd, moved.block, population.id.0);
        let mut swept = OctetMask::splat(simd, false);
        if !obstacles.has_only_planes() {
            let covered = bodies.radius * (0.8 * WALL_MARGIN / ending.segment.seconds);
            let is_fast = bodies.velocity.dot(bodies.velocity).simd_gt(covered * covered);
            let is_overtaken = bodies.radius.simd_lt(obstacles.travel() / seconds * ending.segment.seconds * 0.5);
            swept = own & (moved.must_sweep | is_fast | is_overtaken);
        }
        let lanes = swept | own & (moved.must_sweep | obstacles.is_behind_a_plane(bodies.position, bodies.radius));
        if !lanes.any_true() && !obstacles.has_constraints() {
            continue;
        }
        let mut mover = Mover {
            start: moved.start,
            position: bodies.position,
            velocity: bodies.velocity,
            radius: bodies.radius,
            change: moved.change,
            seconds: Octet::splat(simd, seconds),
            lag: 0.5,
            spin: None,
        };
        if let Some(rotors) = rotors {
            mover.spin =
                Some(Spin { rim_velocity: rotors.rim_velocity, mobility: rotors.mobility / bodies.inverse_mass });
        }
        let mut report;
        let mut sink: ImpactSink<'_> = None;
        if let Some(touches) = ending.touches {
            report = |lane: usize, mut impact: Impact| {
                impact.is_strike &= impact.kick.length() > ending.substep.resting_speed;
                if impact.is_strike || ending.reports_resting {
                    RowTouch::record(touches, span.first + moved.block * OCTET + lane, impact);
                }
            };
            sink = Some(&mut report);
        }
        obstacles.hold(simd, &mut mover, own, Some(bodies.velocity - moved.change));
        obstacles.collide(simd, &mut mover, [if obstacles.has_constraints() { own } else { lanes }, swept], &mut sink);
        bodies.position = mover.position;
        bodies.velocity = mover.velocity;
        if let (Some(rotors), Some(spin)) = (rotors.as_mut(), mover.spin) {
            rotors.rim_velocity = spin.rim_velocity;
        }
    }
}
