//! Contacts between spheres and colliders.
//!
//! A collider near a sphere is taken as its tangent plane for a segment. That is one more contact of the same pass as
//! the pairs, under the same law and with a kept force of its own. A sphere that arrives fast is left to the colliders'
//! sweep instead, which knows their true shapes.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, OctetMask, max, min, set_lanes};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::law::TINY;
use super::records::{BodyOf, Rotor, RotorOf, Row};
use super::spheres::Span;
use super::substeps::{Strain, Substep};
use crate::chunks::first_of_octet;
use crate::colliders::{Impact, Obstacles, Wall};
use crate::quads::{gather_quad, scatter_quad};

/// A wall is listed when the gap is below this share of the radius.
pub(super) const WALL_MARGIN: f32 = 0.5;

/// A gap below this share of the radius is a touch.
const TOUCHING: f32 = 1e-3;

/// The round in [`Span::knocks`] of a sphere that is about to strike a collider.
pub(super) const MUST_SWEEP: u8 = u8::MAX;

/// It is five quads, each a vector and a number, so that eight can be turned into lanes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WallContact {
    normal: Vec3,
    /// The sphere touches when its centre is this far along the normal, at the start of the segment.
    offset: f32,
    velocity: Vec3,
    friction: f32,
    /// The force on the sphere.
    pub(super) force: Vec3,
    /// 1 if it touched in the last substep, and else 0.
    was_touching: f32,
    spin: Vec3,
    collider: u32,
    rolling: Vec3,
    /// The sphere's slot in its chunk.
    pub(super) slot: u16,
    /// Nonzero for a mesh.
    is_thin: u8,
    /// Nonzero for the inside of a tube.
    is_hollow: u8,
}

/// The quads of a [`WallContact`].
mod quad {
    pub(super) const PLANE: usize = 0;
    pub(super) const VELOCITY: usize = 1;
    pub(super) const FORCE: usize = 2;
    pub(super) const SPIN: usize = 3;
    pub(super) const ROLLING: usize = 4;
    pub(super) const COUNT: usize = 5;
}

impl WallContact {
    #[inline(always)]
    pub(super) fn new(slot: usize, center: Vec3, radius: f32, wall: &Wall) -> Self {
        // A mesh has no inside to be pushed out of, so even a point must stay clear of it.
        let radius = if wall.is_thin { radius.max(1e-5 * (1.0 + center.abs().max_element())) } else { radius };
        Self {
            slot: slot as u16,
            was_touching: 0.0,
            is_thin: wall.is_thin.into(),
            is_hollow: wall.is_hollow.into(),
            collider: wall.collider,
            normal: wall.normal,
            offset: wall.normal.dot(center) - wall.distance + radius,
            velocity: wall.velocity,
            spin: wall.spin,
            friction: wall.friction,
            force: Vec3::ZERO,
            rolling: Vec3::ZERO,
        }
    }

    /// What the rim of its sphere would have gained more in `seconds`, had the normal been `normal` already.
    fn missed_gain(&self, normal: Vec3, rotor: &Rotor, seconds: f32) -> Vec3 {
        self.force.cross(normal - self.normal) * (seconds * rotor.mobility)
    }

    /// Leaves only a `share` of its kept forces.
    pub(super) fn relieve(&mut self, share: f32) {
        self.force *= share;
        self.rolling *= share;
    }

    /// Whether it has anything to hand on to the next segment.
    pub(super) fn has_history(&self) -> bool {
        self.was_touching != 0.0 || self.force != Vec3::ZERO
    }

    /// A sphere that is crushed ends where its last contact puts it. A mesh has no inside to push it back out of, so
    /// meshes come last in a block, and the slowest of them last of all.
    fn order(&self) -> impl Ord + use<> {
        let slowness = if self.is_thin == 0 { 0 } else { !self.velocity.length_squared().to_bits() };
        (slowness, self.collider, self.normal.to_array().map(f32::to_bits), self.slot)
    }

    pub(super) fn block(&self) -> usize {
        usize::from(self.slot) / OCTET
    }
}

/// Gives a block's `new` contacts the forces of its `old` ones on the same faces, and ends the other forces. The last
/// substep was of `seconds`.
#[inline(always)]
pub(super) fn inherit(new: &mut [WallContact], old: &mut [WallContact], span: &mut Span<'_>, seconds: f32) {
    for (index, contact) in new.iter_mut().enumerate() {
        let is_same = |own: &WallContact| {
            own.slot == contact.slot && own.collider == contact.collider && own.normal.dot(contact.normal) > 0.9
        };
        let place = if old.get(index).is_some_and(is_same) { Some(index) } else { old.iter().position(is_same) };
        if let Some(own) = place.map(|place| &mut old[place]) {
            if let Some(rotor) = span.rotors.get_mut(usize::from(own.slot)) {
                rotor.gain += own.missed_gain(contact.normal, rotor, seconds);
            }
            contact.force = std::mem::take(&mut own.force);
            contact.rolling = own.rolling;
            contact.was_touching = own.was_touching;
            own.normal = Vec3::ZERO;
        }
    }
    for gone in old.iter().filter(|own| own.force != Vec3::ZERO) {
        span.add_force(gone.slot.into(), -gone.force);
    }
    if new.iter().any(|contact| contact.is_thin != 0) {
        new.sort_unstable_by_key(WallContact::order);
    }
}

/// Takes each hollow wall's tangent plane afresh. On a plane that lagged behind it, a marble would swing ever higher.
/// `obstacles` are each system's, for the substep.
pub(super) fn follow_hollows(
    pass: &WallPass<'_>,
    obstacles: &[Obstacles],
    contacts: &mut [WallContact],
    span: &mut Span<'_>,
) {
    for contact in contacts.iter_mut().filter(|own| own.is_hollow != 0) {
        let slot = usize::from(contact.slot);
        let body = span.bodies[usize::from(contact.slot)];
        let own = &obstacles[span.owners[slot] as usize];
        if span.rest[slot / OCTET].needs_work()
            && let Some(wall) = own.hollow_wall(contact.collider, body.position, body.velocity)
        {
            if let Some(rotor) = span.rotors.get_mut(slot) {
                rotor.rim_velocity += contact.missed_gain(wall.normal, rotor, pass.substep.seconds);
            }
            (contact.normal, contact.velocity) = (wall.normal, wall.velocity);
            contact.offset =
                wall.normal.dot(body.position - wall.velocity * pass.elapsed) - wall.distance + body.radius;
        }
    }
}

/// Is shown the slot and the impulse of each contact.
pub(super) type Report<'a> = Option<&'a dyn Fn(usize, Impact)>;

/// Up to eight contacts of different spheres.
#[derive(Default)]
struct WallRow {
    places: [u32; OCTET],
    slots: [u32; OCTET],
    len: usize,
    /// A bit for each whose sphere has been struck in this substep.
    struck: u64,
}

/// One pass over a chunk's walls.
pub(super) struct WallPass<'a> {
    pub(super) substep: &'a Substep<'a>,
    /// The seconds of the segment before this substep.
    pub(super) elapsed: f32,
    pub(super) report: Report<'a>,
}

/// Solves the contacts of the spheres that are awake or watched.
#[simd]
#[inline(never)]
pub(super) fn solve<S: Simd, const SPINS: bool>(
    simd: S,
    pass: &WallPass<'_>,
    contacts: &mut [WallContact],
    span: &mut Span<'_>,
) -> Strain {
    let mut strain = Strain::default();
    let mut place = 0;
    while place < contacts.len() {
        let mut row = WallRow::default();
        let mut least_slot = 0;
        let mut len = 0;
        let mut struck = 0;
        for wall in &contacts[place..] {
            let slot = usize::from(wall.slot);
            if len == OCTET || slot < least_slot {
                break;
            }
            if span.rest[slot / OCTET].needs_work() && span.status[slot / OCTET].alive >> (slot % OCTET) & 1 == 1 {
                (row.places[len], row.slots[len]) = (place as u32, slot as u32);
                struck |= u64::from(span.knocks[slot].time != 0) << len;
                len += 1;
                least_slot = slot + 1;
            }
            place += 1;
        }
        (row.len, row.struck) = (len, struck);
        if row.len > 0 {
            for lane in row.len..OCTET {
                (row.places[lane], row.slots[lane]) = (row.places[0], row.slots[0]);
            }
            row.solve::<S, SPINS>(simd, pass, contacts, span, &mut strain);
        }
    }
    strain
}

impl WallRow {
    /// The equations are those of `law`, with a first side that nothing moves.
    #[inline(always)]
    fn solve<S: Simd, const SPINS: bool>(
        &self,
        simd: S,
        WallPass { substep, elapsed, report }: &WallPass<'_>,
        contacts: &mut [WallContact],
        span: &mut Span<'_>,
        strain: &mut Strain,
    ) {
        let quads: &mut [[[f32; 4]; quad::COUNT]] = bytemuck::cast_slice_mut(contacts);
        let zero = Octet::splat(simd, 0.0);
        let rate = 1.0 / substep.seconds;
        let mut body = BodyOf::gather(simd, span.bodies, &self.slots);
        let (normal, offset) = gather_quad(simd, quads, &self.places, quad::PLANE);
        let (velocity, friction) = gather_quad(simd, quads, &self.places, quad::VELOCITY);
        let (force, was_touching) = gather_quad(simd, quads, &self.places, quad::FORCE);

        let gap = normal.dot(body.position - velocity * *elapsed) - offset;
        let mut relative = body.velocity - velocity;
        let closing = -relative.dot(normal);
        let is_touching = gap.simd_lt(body.radius * TOUCHING) & !OctetMask::from_bitmask(simd, self.struck);
        let is_loaded = (force.x.abs() + force.y.abs() + force.z.abs()).simd_gt(zero);
        let meets = first_of_octet(simd, self.len) & (is_loaded | closing.simd_ge(gap * rate));
        let strikes =
            meets & !is_loaded & closing.simd_gt(substep.resting_speed) & !(is_touching & was_touching.simd_gt(zero));
        let solved = meets & !strikes;

        let mass = (zero + 1.0) / body.inverse_mass;
        let mut rotor = if SPINS { RotorOf::gather(simd, span.rotors, &self.slots) } else { RotorOf::zero(simd) };
        let mut sliding_mass = mass;
        if SPINS {
            relative -= rotor.rim_velocity.cross(normal);
            sliding_mass = (zero + 1.0) / (body.inverse_mass + rotor.mobility);
        }
        let old = force * substep.seconds;
        let normal_impulse = solved.select(max(old.dot(normal) + (closing - max(gap, zero) * rate) * mass, zero), zero);
        let sticking = old - relative * sliding_mass;
        let sticking = sticking - normal * sticking.dot(normal);
        let impulse = (normal * normal_impulse + sticking.shortened(friction * normal_impulse)).masked(solved);
        body.velocity += (impulse - old) * body.inverse_mass;
        body.position -= normal * solved.select(min(gap, zero), zero);
        body.scatter(simd, span.bodies, &self.slots);
        scatter_quad(simd, (impulse * rate, is_touching.select(zero + 1.0, zero)), quads, &self.places, quad::FORCE);

        if SPINS {
            let (spin, _) = gather_quad(simd, quads, &self.places, quad::SPIN);
            let (kept, slot) = gather_quad(simd, quads, &self.places, quad::ROLLING);
            let coefficient = substep.coefficient(simd, span, [&self.slots; 2], |own| own.rolling_friction);
            let limit = rotor.mobility.simd_gt(TINY).select(coefficient * normal_impulse, zero);
            let old_rolling = kept * substep.seconds;
            rotor.rim_velocity += (impulse - old).cross(normal) * rotor.mobility;
            let turning = rotor.rim_velocity - spin * body.radius;
            let rolling = (old_rolling - turning * ((zero + 1.0) / max(rotor.mobility, zero + TINY))).shortened(limit);
            rotor.rim_velocity += (rolling - old_rolling) * rotor.mobility;
            rotor.gain += (impulse.cross(normal) + rolling) * rotor.mobility;
            rotor.scatter(simd, span.rotors, &self.slots);
            scatter_quad(simd, (rolling * rate, slot), quads, &self.places, quad::ROLLING);
        }

        for lane in set_lanes(strikes) {
            span.knocks[self.slots[lane] as usize].round = MUST_SWEEP;
            strain.note_impact(closing[lane] / body.radius[lane].max(substep.least_radius));
        }
        if let Some(report) = report {
            let kick = impulse * body.inverse_mass;
            for lane in set_lanes(solved) {
                let impact = Impact {
                    collider: contacts[self.places[lane] as usize].collider,
                    center: body.position.lane(lane),
                    normal: normal.lane(lane),
                    kick: kick.lane(lane),
                    is_strike: false,
                };
                report(self.slots[lane] as usize, impact);
            }
        }
    }
}

/// Makes room for `count` contacts in a chunk's empty list. The count wanders as spheres bounce, so there is some to
/// spare.
pub(super) fn make_room(contacts: &mut Vec<WallContact>, count: usize) {
    if contacts.capacity() < count {
        contacts.reserve_exact(count + count / 3 + 16);
    }
}
