//! What Rapier leaves undone between bodies that both move.
//!
//! It does not sweep them against each other, so the step is cut until none can pass through another. And it solves
//! their contacts all at once, so that a row would move off as one; bounces are passed along it here, one at a time.

use std::collections::VecDeque;

use anim_math::{Rotation, Vec3};
use anim_particles::Motion;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query;
use rapier3d::prelude::{Aabb, BoundingVolume, PhysicsWorld, RigidBodyHandle};

/// In one piece of a step, two things close by at most this share of the depth to their middles.
const DEEPEST: f32 = 0.75;

const MOST_PIECES: f32 = 256.0;

/// A bounce is passed on between bodies with at least this restitution, that close at least this fast, in m/s.
const BOUNCY: f32 = 0.5;
const SLOWEST_BOUNCE: f32 = 0.02;

/// It is passed on only where the normal is within this cosine of the line between the centres.
const HEAD_ON: f32 = 0.98;

/// The most bounces in a piece of a step, for each pair that touches.
const MOST_BOUNCES: usize = 16;

/// A body on its way through the rest of a step.
struct Sweep {
    handle: RigidBodyHandle,
    is_free: bool,
    bounds: Aabb,
    travel: Vec3,
    /// The most that turning moves its surface.
    swing: f32,
    /// The depth to the middle of its thinnest part.
    depth: f32,
    restitution: f32,
}

pub(super) struct Sweeps {
    all: Vec<Sweep>,
    /// Of the step.
    share: f32,
}

/// Two free bodies that touch or soon may.
struct Touch {
    bodies: [usize; 2],
    /// From the first to the second.
    normal: Vec3,
    gap: f32,
}

impl Sweeps {
    /// Of the free ones among `bodies`, and of all that is `guided`, through the last `share` of a step of `seconds`.
    pub(super) fn new(
        physics: &PhysicsWorld,
        bodies: &[RigidBodyHandle],
        guided: &[(RigidBodyHandle, Motion)],
        share: f32,
        seconds: f32,
    ) -> Self {
        let free = bodies.iter().map(|&handle| (handle, &physics.bodies[handle])).filter(|own| own.1.is_dynamic());
        let free = free.map(|(handle, body)| (handle, body.linvel() * seconds, body.angvel().length() * seconds));
        let guided = guided.iter().map(|(handle, Motion { 0: [start, _, end] })| {
            (*handle, end.translation - start.translation, Rotation::angle_to(start.rotation, end.rotation))
        });
        let sweep = |(handle, travel, turn): (_, Vec3, f32)| Sweep::new(physics, handle, travel * share, turn * share);
        Self { all: free.chain(guided).filter_map(sweep).collect(), share }
    }

    /// Shows `visit` each pair whose boxes come within `margin`, and whose first is chosen.
    fn each_pair(&self, is_chosen: impl Fn(&Sweep) -> bool, margin: f32, mut visit: impl FnMut(usize, usize)) {
        if self.all.len() < 2 || !self.all.iter().any(&is_chosen) {
            return;
        }
        let tree =
            Bvh::from_leaves(BvhBuildStrategy::Binned, &self.all.iter().map(|own| own.bounds).collect::<Vec<_>>());
        for (first, own) in self.all.iter().enumerate().filter(|own| is_chosen(own.1)) {
            let bounds = own.bounds.loosened(margin);
            tree.intersect_aabb(&bounds)
                .filter(|&other| other as usize != first)
                .for_each(|other| visit(first, other as usize));
        }
    }

    /// Into how many pieces the rest of the step must be cut.
    pub(super) fn pieces(&self) -> f32 {
        let mut pieces = 1.0f32;
        // A pair that needs cutting has at least one such member.
        let is_fast = |own: &Sweep| own.travel.length() + own.swing > DEEPEST * own.depth;
        self.each_pair(is_fast, 0.0, |first, second| {
            let [own, other] = [&self.all[first], &self.all[second]];
            let closing = own.travel.distance(other.travel) + own.swing + other.swing;
            if own.is_free || other.is_free {
                pieces = pieces.max(closing / (DEEPEST * (own.depth + other.depth)));
            }
        });
        pieces.min(MOST_PIECES * self.share).ceil().max(1.0)
    }

    /// Bounces, by Newton's rule, each pair that will meet within `seconds` and has a third body next to it.
    pub(super) fn pass_on_bounces(&self, physics: &mut PhysicsWorld, seconds: f32) {
        let touches = self.touches(physics, seconds);
        let mut around = vec![Vec::new(); if touches.is_empty() { 0 } else { self.all.len() }];
        touches
            .iter()
            .enumerate()
            .for_each(|(index, own)| own.bodies.iter().for_each(|&body| around[body].push(index)));
        let is_in_row = |index: &usize| touches[*index].bodies.iter().any(|&body| around[body].len() > 1);
        let mut waiting: VecDeque<usize> = (0..touches.len()).filter(is_in_row).collect();
        let mut left = MOST_BOUNCES * touches.len();
        while let Some(Touch { bodies, normal, gap }) =
            waiting.pop_front().map(|index| &touches[index]).filter(|_| left > 0)
        {
            let [first, second] = bodies.map(|body| &self.all[body]);
            let [own, other] = [first, second].map(|sweep| &physics.bodies[sweep.handle]);
            let closing = (own.linvel() - other.linvel()).dot(*normal);
            if closing > SLOWEST_BOUNCE && closing * seconds > *gap {
                let restitution = (first.restitution * second.restitution).sqrt();
                let impulse = normal * (closing * (1.0 + restitution) / (1.0 / own.mass() + 1.0 / other.mass()));
                physics.bodies[first.handle].apply_impulse(-impulse, true);
                physics.bodies[second.handle].apply_impulse(impulse, true);
                waiting.extend(bodies.iter().flat_map(|&body| &around[body]));
                left -= 1;
            }
        }
    }

    fn touches(&self, physics: &PhysicsWorld, seconds: f32) -> Vec<Touch> {
        let is_bouncy = |own: &Sweep| own.is_free && own.restitution >= BOUNCY;
        let speeds =
            self.all.iter().filter(|own| is_bouncy(own)).map(|own| physics.bodies[own.handle].linvel().length());
        let fastest = speeds.fold(0.0, f32::max);
        let mut touches = Vec::new();
        self.each_pair(
            |own| is_bouncy(own) && fastest > 0.5 * SLOWEST_BOUNCE,
            fastest * seconds,
            |first, second| {
                if first > second || !is_bouncy(&self.all[second]) {
                    return;
                }
                let [own, other] = [first, second].map(|body| &physics.bodies[self.all[body].handle]);
                let (&[own_part], &[other_part]) = (own.colliders(), other.colliders()) else { return };
                let [a, b] = [(own, own_part), (other, other_part)].map(|(body, part)| {
                    let collider = &physics.colliders[part];
                    (
                        collider.position_wrt_parent().map_or(*body.position(), |local| body.position() * local),
                        collider.shape(),
                    )
                });
                if let Ok(Some(contact)) = query::contact(&a.0, a.1, &b.0, b.1, 2.0 * fastest * seconds)
                    && (other.center_of_mass() - own.center_of_mass()).normalize_or_zero().dot(contact.normal1)
                        > HEAD_ON
                {
                    touches.push(Touch { bodies: [first, second], normal: contact.normal1, gap: contact.dist });
                }
            },
        );
        touches
    }
}

impl Sweep {
    /// None for what has no shape, or is a half-space, which nothing can pass through.
    fn new(physics: &PhysicsWorld, handle: RigidBodyHandle, travel: Vec3, turn: f32) -> Option<Self> {
        let body = &physics.bodies[handle];
        let parts = || {
            body.colliders()
                .iter()
                .map(|&own| &physics.colliders[own])
                .filter(|own| own.shape().as_halfspace().is_none())
        };
        let placed = parts().map(|own| {
            own.shape().compute_aabb(&(body.position() * own.position_wrt_parent().copied().unwrap_or_default()))
        });
        let bounds = placed.reduce(|all, own| all.merged(&own))?;
        let depth = parts().map(|own| own.shape().ccd_thickness()).fold(f32::MAX, f32::min);
        let pivot = if body.is_dynamic() { body.center_of_mass() } else { body.translation() };
        let is_ball = parts().all(|own| own.shape().as_ball().is_some());
        let radius = if is_ball { bounds.half_extents().max_element() } else { bounds.half_extents().length() };
        let swing = turn * (bounds.center().distance(pivot) + radius - depth).max(0.0);
        let bounds = bounds.merged(&bounds.translated(travel)).loosened(swing);
        let restitution = parts().next()?.restitution();
        (bounds.mins + bounds.maxs).is_finite().then_some(Self {
            handle,
            is_free: body.is_dynamic(),
            bounds,
            travel,
            swing,
            depth,
            restitution,
        })
    }
}
