//! One contact, which is linear through a step.
//!
//! ```text
//! u = sum(w[k] v[k]) - vs - (V + Ω × r)
//! g = g0 + n·(sum(w[k] d[k]) - vs t - (D + Θ × r))
//! Pn = m max(min(-g / h, -u·n), 0),  with 1 / m = sum(w[k]² / m[k])
//! ```
//!
//! `v[k]` and `d[k]` are the velocity of a particle and how far it has come in the step, and `w[k]` its barycentric weight,
//! which is below zero on the second side. `vs` is the velocity of a surface that nothing moves. `V`, `Ω`, `D` and `Θ` are the
//! same of a hub, whose centre is `r` from the point. `g` is the gap after a substep of `h`, and `Pn` the normal impulse, which
//! also moves each particle by `h` times the velocity that it adds. Friction is Coulomb's, or viscous in a liquid.

use anim_math::Vec3;

use super::node::{Clock, Node, Rotor};
use super::party::Site;
use super::rolling::Rolling;
use crate::{Material, Screw};

/// Things that close slower than this, in m/s, neither bounce nor count as struck.
pub(super) const RESTING_SPEED: f32 = 0.1;

/// The speed at which things that overlap are moved apart, in m/s.
pub(super) const PARTING_SPEED: f32 = 0.25;

/// The rate at which a liquid is moved out of things, in 1/s. To move it at once would work against its pressure, and
/// make it ring.
pub(super) const WET_PARTING: f32 = 10.0;

/// The share of its depth by which a piece that has rolled into a solid is moved out in a step, however hard it is pressed.
const RECOVERY: f32 = 0.5;

/// The overlap, in metres, that a body is left with, so that it does not lose touch.
const SLOP: f32 = 2e-4;

/// `m r² / I` of a solid sphere.
const SOLID_SPHERE: f32 = 2.5;

/// One particle of a contact.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct End {
    pub(super) site: Site,
    /// Its place among its group's nodes.
    pub(super) node: u32,
    pub(super) weight: f32,
    /// Whether it lies on a wall that takes its part of the impulse.
    pub(super) is_backed: bool,
}

/// What is on a contact's second side, beside particles. All the contacts of one hub are solved at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hub {
    /// Nothing: both sides are particles.
    None,
    /// A grain in a liquid. Until the groups are made it is the second end, and then this is its node.
    Grain(u32),
    /// A body's place in the surroundings, and once the groups are made among its group's proxies.
    Body(u32),
    /// A collider.
    Fixed,
    /// A collider that a particle's own solver knows of, and that a contact here must not push it into.
    Wall,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Law {
    Dry(Material),
    /// Sliding dies at the `rate`, in 1/s. A particle may be pressed in by the `play` for a while.
    Wet {
        rate: f32,
        play: f32,
    },
    /// It holds in every direction. The particle starts this far from its place.
    Tie(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) ends: [End; 4],
    pub(super) count: u8,
    pub(super) hub: Hub,
    pub(super) law: Law,
    pub(super) normal: Vec3,
    /// At the start of the step.
    pub(super) gap: f32,
    /// What is added to that to make up for rolling.
    pub(super) drift: f32,
    pub(super) rolling: Option<Rolling>,
    pub(super) arm: Vec3,
    pub(super) surface_velocity: Vec3,
    /// The least gap that its first end may be left with, whatever else presses on the others.
    pub(super) last_resort: f32,
    /// Whether its first end is deep inside a soft body, so that the two must be drawn apart whole.
    pub(super) is_entangled: bool,
    /// Whether it has been pressed hard in this step. To part it then would wind up whatever presses.
    pub(super) is_strained: bool,
    /// The gap with which a bounce in this substep should end.
    pub(super) rebound: Option<f32>,
}

/// The motion of a hub.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Movement {
    pub(super) velocity: Screw,
    pub(super) shift: Screw,
}

/// What a contact asks of its relative velocity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    /// The least that must be added along the normal.
    pub(super) normal: f32,
    /// What must be added to stop sliding; for a tie, to stop all motion.
    pub(super) tangent: Vec3,
    pub(super) gap: f32,
    closing: f32,
}

impl Contact {
    /// One with no ends yet.
    pub(super) fn new(hub: Hub, law: Law, normal: Vec3, gap: f32) -> Self {
        Self {
            ends: Default::default(),
            count: 0,
            hub,
            law,
            normal,
            gap,
            drift: 0.0,
            rolling: None,
            arm: Vec3::ZERO,
            surface_velocity: Vec3::ZERO,
            last_resort: f32::NEG_INFINITY,
            is_entangled: false,
            is_strained: false,
            rebound: None,
        }
    }

    /// An end that has no weight is left out.
    pub(super) fn with(mut self, site: Site, weight: f32) -> Self {
        if weight != 0.0 {
            self.ends[usize::from(self.count)] = End { site, weight, ..End::default() };
            self.count += 1;
        }
        self
    }

    #[inline]
    pub(super) fn ends(&self) -> &[End] {
        &self.ends[..self.count.into()]
    }

    pub(super) fn ends_mut(&mut self) -> &mut [End] {
        &mut self.ends[..self.count.into()]
    }

    pub(super) fn drop_last_end(&mut self) {
        self.count -= 1;
    }

    #[inline]
    pub(super) fn movable_ends(&self) -> impl Iterator<Item = &End> {
        self.ends().iter().filter(|end| !end.is_backed)
    }

    #[inline]
    fn shift(&self, nodes: &[Node], hub: &Movement, clock: Clock) -> Vec3 {
        let own = self.movable_ends().map(|end| nodes[end.node as usize].motion.shift * end.weight).sum::<Vec3>();
        own - self.surface_velocity * clock.elapsed - hub.shift.at(self.arm)
    }

    #[inline]
    fn gap_after(&self, shift: Vec3) -> f32 {
        self.gap + self.drift + self.normal.dot(shift)
    }

    /// Says what its `gap` is now, after its point and its normal have changed.
    pub(super) fn set_gap(&mut self, gap: f32, nodes: &[Node], hub: &Movement, clock: Clock) {
        self.drift += gap - self.gap_after(self.shift(nodes, hub, clock));
    }

    /// The inverse of its effective mass along the normal, the hub aside.
    #[inline]
    pub(super) fn give(&self, nodes: &[Node]) -> f32 {
        self.movable_ends().map(|end| end.weight * end.weight * nodes[end.node as usize].inverse_mass).sum()
    }

    /// What the turning of its first end adds to that across the normal.
    #[inline]
    pub(super) fn mobility(&self, nodes: &[Node]) -> f32 {
        let first = &nodes[self.ends[0].node as usize];
        if first.rotor.is_some() && !self.ends[0].is_backed { SOLID_SPHERE * first.inverse_mass } else { 0.0 }
    }

    #[inline]
    pub(super) fn demand(&self, nodes: &[Node], hub: &Movement, clock: Clock) -> Demand {
        let own = self.movable_ends().map(|end| nodes[end.node as usize].motion.velocity * end.weight).sum::<Vec3>();
        let mut velocity = own - self.surface_velocity - hub.velocity.at(self.arm);
        let first = &nodes[self.ends[0].node as usize];
        if let Some(rotor) = first.rotor.filter(|_| !self.ends[0].is_backed) {
            velocity -= rotor.rim_velocities[1].cross(self.normal);
        }
        let gap = self.gap_after(self.shift(nodes, hub, clock));
        let closing = -velocity.dot(self.normal);
        let normal = match self.restitution(first) {
            Some(restitution) if gap < 0.0 && closing > RESTING_SPEED => closing * (1.0 + restitution),
            _ => closing.min(-gap / clock.substep),
        };
        Demand { normal, tangent: -velocity - self.normal * closing, gap, closing }
    }

    /// None unless it is a first touch that could bounce.
    #[inline]
    fn restitution(&self, first: &Node) -> Option<f32> {
        let Law::Dry(Material { restitution, .. }) = self.law else { return None };
        (restitution > 0.0 && first.is_new() && !self.ends[0].is_backed).then_some(restitution)
    }

    /// Gives its ends an `impulse`, which answers `demand`. Returns whether that is likely to come again.
    #[inline]
    pub(super) fn apply(&mut self, nodes: &mut [Node], demand: &Demand, impulse: Vec3, clock: Clock) -> bool {
        let normal_impulse = impulse.dot(self.normal);
        let is_woven = nodes[self.ends[0].node as usize].trial.is_none();
        self.is_strained |= is_woven && normal_impulse * self.give(nodes) > PARTING_SPEED;
        for end in self.ends() {
            let node = &mut nodes[end.node as usize];
            if end.is_backed {
                node.pressure += normal_impulse * end.weight.abs();
                continue;
            }
            node.push(impulse * end.weight, clock.substep);
        }
        let mobility = self.mobility(nodes);
        let first = &mut nodes[self.ends[0].node as usize];
        if let Some(Rotor { rim_velocities: [_, rim], rolling_friction, .. }) = &mut first.rotor {
            *rim += impulse.cross(self.normal) * mobility;
            *rim -= rim.clamp_length_max((*rolling_friction * normal_impulse * mobility).max(0.0));
        }
        let is_struck = demand.gap < 0.0 && demand.closing > RESTING_SPEED;
        if is_struck && self.hub != Hub::Wall {
            self.rebound = self.restitution(first).map(|own| own * (-demand.gap).min(demand.closing * clock.substep));
        }
        self.hub != Hub::Wall && self.record(nodes, impulse, is_struck)
    }

    /// Adds an `impulse` to its ends' sums. Returns whether that is likely to come again.
    #[inline]
    pub(super) fn record(&self, nodes: &mut [Node], impulse: Vec3, is_struck: bool) -> bool {
        let is_lasting = !self.movable_ends().any(|end| nodes[end.node as usize].is_new());
        for end in self.movable_ends() {
            let node = &mut nodes[end.node as usize];
            node.impulse += impulse * end.weight;
            node.lasting_impulse += impulse * if is_lasting { end.weight } else { 0.0 };
        }
        let first = &mut nodes[self.ends[0].node as usize];
        if is_struck && first.is_new() {
            first.strike.get_or_insert(self.normal);
        }
        is_lasting
    }

    /// Whether it is no tie, and has nothing that spins, bounces, rolls or lies on a wall.
    #[inline]
    pub(super) fn is_plain(&self, nodes: &[Node]) -> bool {
        let first = &nodes[self.ends[0].node as usize];
        let is_backed = self.ends().iter().any(|end| end.is_backed);
        !matches!(self.law, Law::Tie(_))
            && first.rotor.is_none()
            && self.restitution(first).is_none()
            && !is_backed
            && self.rolling.is_none()
    }

    /// One pass over a contact with no hub that moves.
    #[inline]
    pub(super) fn solve(&mut self, nodes: &mut [Node], clock: Clock) {
        self.solve_against(nodes, &Movement::default(), 0.0, clock);
    }

    /// The same with a `hub` whose inverse mass at the contact is at most `yielding`. Returns the impulse on its ends, and
    /// whether that is likely to come again.
    #[inline]
    pub(super) fn solve_against(
        &mut self,
        nodes: &mut [Node],
        hub: &Movement,
        yielding: f32,
        clock: Clock,
    ) -> Option<(Vec3, bool)> {
        let demand = self.demand(nodes, hub, clock);
        let pressure = if self.hub == Hub::Wall { nodes[self.ends[0].node as usize].pressure } else { 0.0 };
        if demand.normal <= 0.0 && pressure <= 0.0 && matches!(self.law, Law::Dry(_)) {
            return None;
        }
        let give = Some(self.give(nodes)).filter(|&own| own > 0.0)? + yielding;
        let normal_impulse = demand.normal.max(0.0) / give;
        let sticking = demand.tangent / (give + self.mobility(nodes));
        let impulse = match self.law {
            Law::Dry(material) => {
                self.normal * normal_impulse
                    + sticking.clamp_length_max(material.friction * (normal_impulse + pressure))
            }
            Law::Wet { rate, .. } => self.normal * normal_impulse + sticking * viscous_share(rate, &demand, clock),
            Law::Tie(_) => demand.in_all(self.normal) / give,
        };
        (impulse != Vec3::ZERO).then(|| (impulse, self.apply(nodes, &demand, impulse, clock)))
    }

    /// Moves its ends out of any new overlap, and a little way out of an old one. It gives them no speed.
    #[inline]
    pub(super) fn part(&mut self, nodes: &mut [Node], hub: &Movement, clock: Clock) {
        let shift = self.shift(nodes, hub, clock);
        let gap = self.gap_after(shift);
        let parted = match self.rolling {
            Some(own) if self.is_strained => {
                (-self.gap - own.thickness).max(0.0) * RECOVERY * clock.elapsed / clock.step
            }
            _ if self.hub == Hub::Wall || self.is_strained => 0.0,
            _ => PARTING_SPEED * clock.elapsed,
        };
        let least = (self.gap + parted).min(0.0);
        let wanted = match (self.law, self.rebound.take()) {
            (Law::Tie(offset), _) => -(offset + shift),
            (_, Some(rebound)) if gap > rebound => self.normal * (rebound - gap),
            (Law::Wet { play, .. }, _) if gap < 0.0 => {
                self.normal * (-gap * WET_PARTING * clock.substep).min(-gap).max(least - play - gap)
            }
            _ if gap < least => self.normal * (least - gap),
            _ => return,
        };
        let give = self.give(nodes);
        for end in self.movable_ends().filter(|_| give > 0.0) {
            let node = &mut nodes[end.node as usize];
            node.motion.shift += wanted * (end.weight * node.inverse_mass / give);
            node.is_touched = true;
        }
    }

    /// How far a body must move to be clear of it, if its particles lie on a wall and cannot.
    pub(super) fn clearance(&self, hub: &Movement, clock: Clock) -> Option<Vec3> {
        let is_backed = self.ends().iter().all(|end| end.is_backed);
        let gap = || self.gap - self.normal.dot(self.surface_velocity * clock.elapsed + hub.shift.at(self.arm));
        is_backed.then(gap).filter(|&gap| gap < -SLOP).map(|gap| self.normal * (gap + SLOP))
    }

    /// Keeps its first end from passing through a facet whose corners are pressed from both sides.
    pub(super) fn keep_side(&self, nodes: &mut [Node], clock: Clock) {
        let missing = self.last_resort - (self.gap + self.normal.dot(self.shift(nodes, &Movement::default(), clock)));
        let first = &mut nodes[self.ends[0].node as usize];
        if missing > 0.0 && first.inverse_mass > 0.0 && !self.ends[0].is_backed {
            first.motion.shift += self.normal * missing;
            first.is_touched = true;
        }
    }
}

impl Demand {
    /// What must be added to stop all motion.
    #[inline]
    pub(super) fn in_all(&self, normal: Vec3) -> Vec3 {
        self.tangent + normal * self.closing
    }
}

/// The share of its sliding that a liquid loses in a substep, by backward Euler. It loses none unless it touches.
#[inline]
pub(super) fn viscous_share(rate: f32, demand: &Demand, clock: Clock) -> f32 {
    if demand.gap < RESTING_SPEED * clock.step { 1.0 - 1.0 / (1.0 + rate * clock.substep) } else { 0.0 }
}
