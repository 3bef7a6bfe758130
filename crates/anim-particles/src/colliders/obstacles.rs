//! All that is in the way of one system during one move.

use anim_math::simd::{Octet, OctetMask, Vec3Octet, max, set_lanes};
use anim_math::{Bounds, Vec3};
use fearless_simd::prelude::*;

use super::Shape;
use super::analytic::Analytic;
use super::bounce::{ImpactSink, Mover, bounce};
use super::constraint::Shell;
use super::frame::Frame;
use super::plane::Plane;
use super::solid::{Form, Outline, Solid, beyond, within};
use super::sweep::{Paths, sweep, touched_solids};
use super::trajectory::Trajectory;
use crate::acting::acting_on;
use crate::{Acting, Collider, Constraint, SystemId};

/// A particle that would bounce more often in one move stops at its last touch.
pub(super) const MOST_BOUNCES: usize = 12;

const EVERYWHERE: Bounds = Bounds { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };

/// The tangent plane of a collider where it is nearest to a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wall {
    /// Below zero inside.
    pub(crate) distance: f32,
    pub(crate) normal: Vec3,
    pub(crate) velocity: Vec3,
    /// The collider's angular velocity.
    pub(crate) spin: Vec3,
    pub(crate) friction: f32,
    /// Whether it has no inside.
    pub(crate) is_thin: bool,
    /// Whether it is the inside of a tube, so that its tangent plane is good only for an instant.
    pub(crate) is_hollow: bool,
    /// The collider's place in the surroundings.
    pub(crate) collider: u32,
}

/// One collider's walls for some lanes of an octet.
pub(crate) struct Walls<S: Simd> {
    pub(crate) lanes: OctetMask<S>,
    pub(crate) distance: Octet<S>,
    pub(crate) normal: Vec3Octet<S>,
    pub(crate) velocity: Vec3Octet<S>,
    pub(crate) friction: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Obstacles {
    pub(super) planes: Vec<Plane>,
    pub(super) solids: Vec<Solid>,
    shells: Vec<Shell>,
    pub(super) seconds: f32,
    /// The planes that face along an axis, as the box that they leave free, and the most rounding in any of them.
    cage: Bounds,
    cage_slop: f32,
    /// The other planes.
    slanted: Vec<Plane>,
    /// Holds every solid.
    bounds: Bounds,
    /// The farthest that any collider moves.
    travel: f32,
}

impl Default for Obstacles {
    fn default() -> Self {
        let (planes, solids, shells, slanted) = Default::default();
        Self {
            planes,
            solids,
            shells,
            seconds: 0.0,
            cage: EVERYWHERE,
            cage_slop: 0.0,
            slanted,
            bounds: Bounds::EMPTY,
            travel: 0.0,
        }
    }
}

impl Obstacles {
    /// Makes ready for a move of `seconds` from one share of a step to another.
    pub(crate) fn prepare(
        &mut self,
        colliders: &[Acting<Collider>],
        constraints: &[Acting<Constraint>],
        system: SystemId,
        shares: [f32; 2],
        seconds: f32,
    ) {
        self.seconds = seconds;
        self.planes.clear();
        self.solids.clear();
        self.shells.clear();
        self.shells.extend(acting_on(constraints, system).map(|shell| Shell::new(shell, shares, seconds)));
        for (index, collider) in (0..).zip(colliders) {
            if collider.affects.includes(system) {
                self.add(&collider.what, index, shares);
            }
        }
        self.cage = EVERYWHERE;
        self.cage_slop = 0.0;
        self.slanted.clear();
        for plane in &self.planes {
            if plane.narrow(&mut self.cage) {
                self.cage_slop = self.cage_slop.max(plane.slop);
            } else {
                self.slanted.push(*plane);
            }
        }
        let travels = self.planes.iter().map(|plane| plane.velocity.length() * seconds);
        self.travel = travels.chain(self.solids.iter().map(|solid| solid.travel)).fold(0.0, f32::max);
        self.bounds = self.solids.iter().map(|solid| solid.bounds).fold(Bounds::EMPTY, Bounds::union);
    }

    fn add(&mut self, collider: &Collider, index: u32, shares: [f32; 2]) {
        let frames = Frame::pair(collider, shares);
        let material = collider.material;
        let seconds = self.seconds;
        let wall =
            |inwards: Vec3| Plane::new(&frames, |frame| [-inwards * frame.size, inwards], seconds, material, index);
        let form = match &collider.shape.0[0] {
            Shape::Plane { .. } => {
                return self.planes.push(Plane::new(
                    &frames,
                    |frame| [Vec3::ZERO, frame.size],
                    seconds,
                    material,
                    index,
                ));
            }
            Shape::Room(_) => {
                return self
                    .planes
                    .extend([Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::NEG_Y].map(wall));
            }
            Shape::Drum { .. } => {
                self.planes.extend([Vec3::Y, Vec3::NEG_Y].map(wall));
                Form::Analytic(Analytic::Tube)
            }
            Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Box(_) => Form::Analytic(Analytic::RoundedBox),
            Shape::Cylinder { .. } => Form::Analytic(Analytic::Cylinder),
            Shape::Mesh(tree) => Form::Mesh(tree.clone()),
        };
        self.solids.push(Solid::new(frames, form, material, index));
    }

    /// Takes away every collider's restitution.
    pub(crate) fn deaden(&mut self) {
        let materials = self.planes.iter_mut().map(|plane| &mut plane.material);
        materials.chain(self.solids.iter_mut().map(|solid| &mut solid.material)).for_each(|own| own.restitution = 0.0);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.planes.is_empty() && self.has_only_planes()
    }

    pub(crate) fn has_only_planes(&self) -> bool {
        self.solids.is_empty() && self.shells.is_empty()
    }

    /// The farthest that any collider moves.
    pub(crate) fn travel(&self) -> f32 {
        self.travel
    }

    /// Numbers that describe the planes and the constraints, which reach everywhere.
    pub(crate) fn endless_numbers(&self) -> impl Iterator<Item = f32> {
        self.planes.iter().flat_map(Plane::numbers).chain(self.shells.iter().flat_map(Shell::numbers))
    }

    /// A hash of each solid, and a box that holds it.
    pub(crate) fn solid_digests(&self) -> impl Iterator<Item = (u64, Bounds)> {
        self.solids.iter().map(|solid| (solid.digest(), solid.bounds))
    }

    /// Each solid that there is a way round.
    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.solids.iter().filter(|solid| !solid.is_endless()).map(Solid::outline)
    }

    /// Whether any collider may be within `reach` of a line segment.
    pub(crate) fn may_reach(&self, ends: [Vec3; 2], reach: f32) -> bool {
        self.planes.iter().any(|plane| ends.iter().any(|&end| plane.clearance(end).0 < reach))
            || self.solids.iter().any(|solid| solid.bounds.overlaps(Bounds::around(ends).grown(reach)))
    }

    /// Calls `visit` with the nearest face of each collider that is within `reach` of `point` at the start of the move.
    #[inline(always)]
    pub(crate) fn visit_walls(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Wall)) {
        for plane in &self.planes {
            if let Some(wall) = plane.wall(point, reach, self.seconds) {
                visit(wall);
            }
        }
        for solid in self.solids.iter().filter(|solid| solid.bounds.distance_squared(point) < reach * reach) {
            if let Some(wall) = solid.walls(point, reach, self.seconds).next() {
                visit(wall);
            }
        }
    }

    /// The same for the `lanes` of an octet.
    #[inline(always)]
    pub(crate) fn visit_walls_of<S: Simd>(
        &self,
        simd: S,
        lanes: OctetMask<S>,
        point: Vec3Octet<S>,
        reach: f32,
        mut visit: impl FnMut(Walls<S>),
    ) {
        let reaches = Octet::splat(simd, reach);
        let lanes = lanes & self.cull(simd, [point; 2], reaches);
        if !lanes.any_true() {
            return;
        }
        for plane in &self.planes {
            let walls = plane.walls(simd, lanes, point, reach, self.seconds);
            if walls.lanes.any_true() {
                visit(walls);
            }
        }
        let zero = Vec3Octet::splat(simd, Vec3::ZERO);
        for solid in &self.solids {
            let mut walls =
                Walls { lanes, distance: reaches, normal: zero, velocity: zero, friction: solid.material.friction };
            for lane in set_lanes(lanes & solid.may_reach(simd, point, reaches)) {
                if let Some(wall) = solid.walls(point.lane(lane), reach, self.seconds).next() {
                    walls.distance[lane] = wall.distance;
                    walls.normal.set_lane(lane, wall.normal);
                    walls.velocity.set_lane(lane, wall.velocity);
                }
            }
            walls.lanes = walls.distance.simd_lt(reach);
            if walls.lanes.any_true() {
                visit(walls);
            }
        }
    }

    /// Calls `visit` with a lane and a face, for every face that is within the lane's `reach` of its point at the start
    /// of the move, or may come so near during it.
    #[inline(always)]
    pub(crate) fn visit_faces<S: Simd>(
        &self,
        simd: S,
        lanes: OctetMask<S>,
        point: Vec3Octet<S>,
        reach: Octet<S>,
        mut visit: impl FnMut(usize, Wall),
    ) {
        let seconds = Octet::splat(simd, self.seconds);
        for plane in &self.planes {
            let mut is_near = plane.gap(point, reach).simd_lt(0.0);
            if !plane.is_still {
                is_near |= plane.earlier_gap(point, reach, seconds).simd_lt(0.0);
            }
            for lane in set_lanes(lanes & is_near) {
                plane
                    .wall(point.lane(lane), f32::INFINITY, self.seconds)
                    .into_iter()
                    .for_each(|wall| visit(lane, wall));
            }
        }
        if self.solids.is_empty() || !(lanes & within(self.bounds, point, reach)).any_true() {
            return;
        }
        for solid in &self.solids {
            for lane in set_lanes(lanes & solid.may_reach(simd, point, reach)) {
                let reach = reach[lane] + solid.travel.min(2.0 * reach[lane]);
                solid.walls(point.lane(lane), reach, self.seconds).for_each(|wall| visit(lane, wall));
            }
        }
    }

    pub(crate) fn has_hollows(&self) -> bool {
        self.solids.iter().any(Solid::is_endless)
    }

    /// See [`Solid::hollow_wall`].
    pub(crate) fn hollow_wall(&self, collider: u32, point: Vec3, velocity: Vec3) -> Option<Wall> {
        let mut tubes = self.solids.iter().filter(|solid| solid.is_endless());
        tubes.find_map(|solid| solid.hollow_wall(collider, point, velocity, self.seconds))
    }

    /// The distance to each collider that is within `reach` of `point`, and the way out from it.
    pub(crate) fn clearances(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (f32, Vec3)> {
        let near = self.solids.iter().filter(move |solid| solid.bounds.distance_squared(point) < reach * reach);
        let planes = self.planes.iter().map(move |plane| plane.clearance(point)).filter(move |found| found.0 < reach);
        planes.chain(near.filter_map(move |solid| solid.clearance(point, reach)))
    }

    /// Its plane, if that is all that it has.
    pub(crate) fn only_plane(&self) -> Option<Plane> {
        self.planes.first().copied().filter(|_| self.planes.len() == 1 && self.has_only_planes())
    }

    /// True at least for each sphere that touches a collider somewhere along `path`, or may leave the range of `f32`.
    /// The colliders are the same in each of its steps.
    #[inline(always)]
    pub(crate) fn may_meet<S: Simd>(&self, simd: S, path: &Trajectory<S>, radius: Octet<S>) -> OctetMask<S> {
        let mut near = !path.rounding().simd_lt(Trajectory::<S>::WILD);
        for plane in &self.planes {
            near |= plane.may_meet(path, radius);
        }
        if !self.solids.is_empty() {
            let reach = self.reach([path.start, path.start + path.straight], radius + path.rounding())
                + length_bound(path.bend);
            near |= self.may_reach_a_solid(simd, path.start, reach);
        }
        near
    }

    /// The lanes of a move that [`Obstacles::resolve`] may change.
    #[inline(always)]
    pub(crate) fn cull<S: Simd>(&self, simd: S, [start, end]: [Vec3Octet<S>; 2], radius: Octet<S>) -> OctetMask<S> {
        let mut near = OctetMask::splat(simd, self.has_constraints())
            | (beyond(self.cage, end) + radius).simd_gt(-2.0 * self.cage_slop);
        for plane in &self.slanted {
            near |= plane.gap(end, radius).simd_lt(plane.slop);
        }
        if !self.solids.is_empty() {
            near |= self.may_reach_a_solid(simd, start, self.reach([start, end], radius));
        }
        near
    }

    /// The spheres that are behind a plane by more than rounding.
    #[inline(always)]
    pub(crate) fn is_behind_a_plane<S: Simd>(&self, position: Vec3Octet<S>, radius: Octet<S>) -> OctetMask<S> {
        let mut behind = (beyond(self.cage, position) + radius).simd_gt(self.cage_slop);
        for plane in &self.slanted {
            behind |= plane.gap(position, radius).simd_lt(-plane.slop);
        }
        behind
    }

    /// Those of `lanes` that a straight move of over half their radius would sink into a collider.
    #[inline(always)]
    pub(crate) fn sinks_in<S: Simd>(
        &self,
        simd: S,
        lanes: OctetMask<S>,
        [from, to]: [Vec3Octet<S>; 2],
        radius: Octet<S>,
    ) -> OctetMask<S> {
        let travel = length_bound(to - from) + self.travel;
        let lanes = lanes & travel.simd_gt(radius * 0.5);
        let radius = radius * 0.9;
        let mut sunk = lanes & self.is_behind_a_plane(to, radius);
        if !self.solids.is_empty() && lanes.any_true() {
            let lanes = lanes & self.may_reach_a_solid(simd, from, travel + radius);
            if lanes.any_true() {
                let elapsed = Octet::splat(simd, 0.0);
                sunk |= touched_solids(simd, self, &Paths { lanes, from, to, radius, elapsed, finds_resting: false });
            }
        }
        sunk
    }

    /// However a path is bent by bounces, it stays within its own length of its start. Being struck adds at most
    /// twice the collider's travel to that length.
    #[inline(always)]
    fn reach<S: Simd>(&self, [start, end]: [Vec3Octet<S>; 2], radius: Octet<S>) -> Octet<S> {
        let rounding = (start.x.abs() + start.y.abs() + start.z.abs()) * 1e-5 + (1e-5 + 2.0 * self.travel);
        length_bound(end - start) + (radius * 1.001 + rounding)
    }

    #[inline(always)]
    fn may_reach_a_solid<S: Simd>(&self, simd: S, start: Vec3Octet<S>, reach: Octet<S>) -> OctetMask<S> {
        let mut near = OctetMask::splat(simd, false);
        if self.solids.len() > 1 && !within(self.bounds, start, reach).any_true() {
            return near;
        }
        for solid in &self.solids {
            near |= solid.may_reach(simd, start, reach);
        }
        near
    }

    /// Puts `lanes` on the constraints; see [`Shell::hold`].
    #[inline(always)]
    pub(crate) fn hold<S: Simd>(
        &self,
        simd: S,
        mover: &mut Mover<S>,
        lanes: OctetMask<S>,
        knock: Option<Vec3Octet<S>>,
    ) {
        for shell in &self.shells {
            shell.hold(simd, mover, lanes, knock);
        }
    }

    /// The part of `velocity` that the constraints allow at `position`.
    pub(crate) fn constrained(&self, position: Vec3, velocity: Vec3) -> Vec3 {
        self.shells.iter().fold(velocity, |velocity, shell| shell.constrained(position, velocity))
    }

    pub(crate) fn shells(&self) -> &[Shell] {
        &self.shells
    }

    pub(crate) fn has_constraints(&self) -> bool {
        !self.shells.is_empty()
    }

    /// Applies the constraints and the colliders to `lanes` of a block that has just moved, and returns those that
    /// touched a collider. What happens to a lane does not depend on the others.
    #[inline(always)]
    pub(crate) fn resolve<S: Simd>(
        &self,
        simd: S,
        mover: &mut Mover<S>,
        lanes: OctetMask<S>,
        sink: &mut ImpactSink<'_>,
    ) -> OctetMask<S> {
        self.hold(simd, mover, lanes, None);
        self.collide(simd, mover, [lanes, lanes], sink)
    }

    /// The same without the constraints, and with solids only for the lanes that are `swept`.
    #[inline(always)]
    pub(crate) fn collide<S: Simd>(
        &self,
        simd: S,
        mover: &mut Mover<S>,
        [mut lanes, swept]: [OctetMask<S>; 2],
        sink: &mut ImpactSink<'_>,
    ) -> OctetMask<S> {
        let mut touched = OctetMask::splat(simd, false);
        if !self.solids.is_empty() {
            let reach = self.reach([mover.start, mover.position], mover.radius);
            let swept = swept & self.may_reach_a_solid(simd, mover.start, reach);
            if swept.any_true() {
                // The copy keeps the mover itself in registers on the other paths.
                let mut copy = *mover;
                touched = sweep(simd, self, &mut copy, swept, reach, sink);
                *mover = copy;
                lanes &= !swept;
            }
        }
        // Planes do not ask where a move started, so the other lanes need no sweep.
        for round in 0..=MOST_BOUNCES {
            let mut any_touched = false;
            for plane in &self.planes {
                let gap = plane.gap(mover.position, mover.radius);
                let touching = lanes & gap.simd_lt(if round == 0 { plane.slop } else { -plane.slop });
                if touching.any_true() {
                    let touches = plane.touches(simd, mover.position, touching, gap);
                    let before = mover.position;
                    bounce(simd, mover, &touches, sink);
                    if round == MOST_BOUNCES {
                        mover.position = before - (touches.normal * gap).masked(touching);
                    }
                    touched |= touching;
                    any_touched = true;
                }
            }
            if !any_touched || self.planes.len() == 1 {
                break;
            }
        }
        touched
    }
}

/// An upper bound on the length, with no square root.
#[inline(always)]
fn length_bound<S: Simd>(vector: Vec3Octet<S>) -> Octet<S> {
    let (x, y, z) = (vector.x.abs(), vector.y.abs(), vector.z.abs());
    (x + y + z) * 0.42 + max(max(x, y), z) * 0.59
}
