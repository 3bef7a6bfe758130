//! All that is in the way of one system during one move.

use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, max, set_lanes};
use anim_math::{Bounds, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Shape;
use super::bounce::{Mover, Touches, bounce};
use super::frame::Frame;
use super::plane::Plane;
use super::solid::{Path, Solid, Touch};
use crate::constraint::Shell;
use crate::surroundings::acting_on;
use crate::{Surroundings, SystemId};

/// A particle that would bounce more often in one move stops at its last touch.
const MOST_BOUNCES: usize = 12;

/// The part of a collider that is nearest to a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wall {
    /// Below zero inside.
    pub(crate) distance: f32,
    pub(crate) normal: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) friction: f32,
    /// Whether it has no inside.
    pub(crate) is_thin: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    planes: Vec<Plane>,
    pub(super) solids: Vec<Solid>,
    shells: Vec<Shell>,
    seconds: f32,
    /// The most that being struck can add to the length of a particle's path.
    knock: f32,
}

impl Obstacles {
    /// Makes ready for a move of `seconds` from one share of a step to another.
    pub(crate) fn prepare(&mut self, surroundings: &Surroundings, system: SystemId, shares: [f32; 2], seconds: f32) {
        self.planes.clear();
        self.solids.clear();
        self.shells.clear();
        self.shells
            .extend(acting_on(&surroundings.constraints, system).map(|shell| Shell::new(shell, shares, seconds)));
        for collider in acting_on(&surroundings.colliders, system) {
            let (frames, material) = (Frame::pair(collider, shares), collider.material);
            match &collider.shape.0[0] {
                Shape::Plane { .. } => {
                    self.planes.push(Plane::new(&frames, |frame| [Vec3::ZERO, frame.size], seconds, material))
                }
                Shape::Room(_) => {
                    let inwards = [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::NEG_Y];
                    let wall =
                        |normal: Vec3| Plane::new(&frames, |frame| [-normal * frame.size, normal], seconds, material);
                    self.planes.extend(inwards.map(wall));
                }
                Shape::Mesh(tree) => self.solids.push(Solid::new(frames, Some(tree.clone()), material)),
                Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Box(_) => {
                    self.solids.push(Solid::new(frames, None, material))
                }
            }
        }
        let travels = self.planes.iter().map(|plane| plane.velocity.length() * seconds);
        self.knock = 2.0 * travels.chain(self.solids.iter().map(|solid| solid.travel)).fold(0.0, f32::max);
        self.seconds = seconds;
    }

    /// Takes away every collider's restitution.
    pub(crate) fn deaden(&mut self) {
        let materials = self.planes.iter_mut().map(|plane| &mut plane.material);
        materials.chain(self.solids.iter_mut().map(|solid| &mut solid.material)).for_each(|own| own.restitution = 0.0);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.planes.is_empty() && self.has_only_planes()
    }

    /// Whether any collider may be within `reach` of a line segment.
    pub(crate) fn may_reach(&self, ends: [Vec3; 2], reach: f32) -> bool {
        self.planes.iter().any(|plane| ends.iter().any(|&end| plane.clearance(end).0 < reach))
            || self.solids.iter().any(|solid| solid.bounds.overlaps(Bounds::around(ends).grown(reach)))
    }

    /// Calls `visit` with each collider that is within `reach` of `point` at the start of the move.
    #[inline(always)]
    pub(crate) fn visit_walls(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Wall)) {
        for plane in &self.planes {
            if let Some(wall) = plane.wall(point, reach, self.seconds) {
                visit(wall);
            }
        }
        for solid in self.solids.iter().filter(|solid| solid.bounds.distance_squared(point) < reach * reach) {
            if let Some(wall) = solid.wall(point, reach, self.seconds) {
                visit(wall);
            }
        }
    }

    pub(crate) fn has_only_planes(&self) -> bool {
        self.solids.is_empty() && self.shells.is_empty()
    }

    pub(crate) fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// The distance to each collider that is within `reach` of `point`, and the way out from it.
    pub(crate) fn clearances(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (f32, Vec3)> {
        let near = self.solids.iter().filter(move |solid| solid.bounds.distance_squared(point) < reach * reach);
        let planes = self.planes.iter().map(move |plane| plane.clearance(point)).filter(move |found| found.0 < reach);
        planes.chain(near.filter_map(move |solid| solid.clearance(point, reach)))
    }

    /// Applies the constraints and the colliders to the `used` lanes of a block that has just moved.
    #[inline(always)]
    pub(crate) fn resolve<S: Simd>(&self, simd: S, mover: &mut Mover<S>, used: Mask<S>) {
        for shell in &self.shells {
            shell.hold(simd, mover);
        }
        let swept = used & self.could_reach_a_solid(simd, mover);
        if swept.any_true() {
            sweep(simd, self, mover, swept);
        }
        self.bounce_off_planes(simd, mover, used & !swept);
    }

    /// However a path is bent by bounces, it stays within its own length of its start.
    #[inline(always)]
    fn could_reach_a_solid<S: Simd>(&self, simd: S, mover: &Mover<S>) -> Mask<S> {
        let (mut near, zero, start) = (Mask::splat(simd, false), Lanes::splat(simd, 0.0), mover.start);
        if self.solids.is_empty() {
            return near;
        }
        let rounding = (start.x.abs() + start.y.abs() + start.z.abs() + 1.0) * 1e-5;
        let reach = (mover.position - start).length() + mover.radius * 1.001 + rounding + self.knock;
        for Solid { bounds: Bounds { min: low, max: high }, .. } in &self.solids {
            let outside = Vec3Lanes {
                x: max(max(-(start.x - low.x), start.x - high.x), zero),
                y: max(max(-(start.y - low.y), start.y - high.y), zero),
                z: max(max(-(start.z - low.z), start.z - high.z), zero),
            };
            near |= outside.dot(outside).simd_le(reach * reach);
        }
        near
    }

    #[inline(always)]
    pub(crate) fn bounce_off_planes<S: Simd>(&self, simd: S, mover: &mut Mover<S>, lanes: Mask<S>) {
        for round in 0..=MOST_BOUNCES {
            let mut any_touched = false;
            for plane in &self.planes {
                let gap = plane.gap(mover.position, mover.radius);
                let touching = lanes & gap.simd_lt(if round == 0 { plane.slop } else { -plane.slop });
                if touching.any_true() {
                    let (touches, before) = (plane.touches(simd, mover, touching, gap), mover.position);
                    bounce(simd, mover, &touches);
                    if round == MOST_BOUNCES {
                        let on_surface = before - touches.normal * gap;
                        mover.position = Vec3Lanes::select(touching, on_surface, before);
                    }
                    any_touched = true;
                }
            }
            if !any_touched || self.planes.len() == 1 {
                break;
            }
        }
    }

    fn first_touch(&self, path: &Path) -> Option<Touch> {
        let planes = self.planes.iter().filter_map(|plane| plane.sweep(path, self.seconds));
        let solids = self.solids.iter().filter_map(|solid| solid.sweep(path, self.seconds));
        planes
            .chain(solids)
            .reduce(|first, next| if (next.share, next.gap) < (first.share, first.gap) { next } else { first })
    }
}

/// Follows each of `lanes` from touch to touch, until the rest of its path is clear.
#[simd]
fn sweep<S: Simd>(simd: S, obstacles: &Obstacles, mover: &mut Mover<S>, mut lanes: Mask<S>) {
    let (zero, origin) = (Lanes::splat(simd, 0.0), Vec3Lanes::splat(simd, Vec3::ZERO));
    let mut touches =
        Touches { lanes, normal: origin, gap: zero, surface_velocity: origin, restitution: zero, friction: Some(zero) };
    let (mut from, mut refuge, mut rests) = (mover.start, mover.start, lanes);
    let mut firmness = [f32::NEG_INFINITY; LANES];
    // A newborn's move is the last part of the step.
    let mut elapsed: [f32; LANES] = std::array::from_fn(|lane| 1.0 - mover.seconds[lane] / obstacles.seconds);
    for round in 0..MOST_BOUNCES {
        for lane in set_lanes(lanes) {
            let (to, radius) = (mover.position.lane(lane), mover.radius[lane]);
            let path = Path { from: from.lane(lane), to, radius, elapsed: elapsed[lane], finds_resting: round == 0 };
            let Some(touch) = obstacles.first_touch(&path) else {
                lanes.set(lane, false);
                continue;
            };
            elapsed[lane] += (1.0 - elapsed[lane]) * touch.share;
            from.set_lane(lane, touch.point);
            if touch.firmness >= firmness[lane] {
                firmness[lane] = touch.firmness;
                refuge.set_lane(lane, touch.refuge);
            }
            touches.normal.set_lane(lane, touch.normal);
            touches.surface_velocity.set_lane(lane, touch.surface_velocity);
            (touches.gap[lane], touches.restitution[lane]) = (touch.gap, touch.material.restitution);
            touches.friction.get_or_insert(zero)[lane] = touch.material.friction;
        }
        if !lanes.any_true() {
            return;
        }
        touches.lanes = lanes;
        rests = bounce(simd, mover, &touches);
    }
    // What is still going is wedged, or is rattling in a narrow gap.
    mover.position = Vec3Lanes::select(lanes, refuge, mover.position);
    mover.support = Vec3Lanes::select(rests, mover.support + touches.surface_velocity - mover.velocity, mover.support);
    mover.velocity = Vec3Lanes::select(rests, touches.surface_velocity, mover.velocity);
}
