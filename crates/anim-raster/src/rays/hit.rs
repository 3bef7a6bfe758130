//! The nearest thing along each of sixteen rays.

use anim_math::Vec2;
use anim_math::simd::{LANES, Lanes, Mask, Vec3Lanes, min, set_lanes};
use fearless_simd::{prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::walk::Walk;
use super::{Group, Media, Member, Sphere, World};
use crate::lanes::{at_least, first_of, inverse};
use crate::surface::Coverage;

/// The thing that a ray meets where it meets none.
pub(crate) const MISS: u32 = u32::MAX;

/// Triangles are this share wider than they are, so that no ray slips between two.
const OVERLAP: f32 = 2e-5;

/// A ray that feels meets the back of a face this share sooner. Where two solids are flush, it then finds the one that it is in.
const FLUSH: f32 = 1e-3;

/// Among this many spheres, rays go one at a time unless they go one way from within so many radii.
const SMALLEST_CROWD: usize = 256;
const NEAR: f32 = 4.0;

#[derive(Clone, Copy)]
pub(crate) struct Rays<S: Simd> {
    pub(crate) origin: Vec3Lanes<S>,
    /// It is of unit length.
    pub(crate) direction: Vec3Lanes<S>,
}

/// What rays are cast for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// They meet what a camera would.
    Seeing,
    /// They meet that, and also a liquid where it lies against something.
    Feeling,
    /// They meet what casts shadows, from either side.
    Lighting,
}

#[derive(Clone, Copy)]
pub(crate) struct Hits<S: Simd> {
    /// How far each ray goes. It is below zero in a lane that has none.
    pub(crate) distance: Lanes<S>,
    pub(crate) thing: u32x16<S>,
    /// Which triangle or particle of that thing it is.
    pub(crate) index: u32x16<S>,
    /// The barycentric weights of a triangle's second corner and its third.
    pub(crate) shares: [Lanes<S>; 2],
    /// The lanes whose rays come from behind its faces.
    backs: Mask<S>,
}

impl<S: Simd> Hits<S> {
    /// None yet, for rays in `lanes` that go as far as `reach`.
    #[inline(always)]
    pub(crate) fn within(reach: Lanes<S>, lanes: Mask<S>) -> Self {
        let zero = Lanes::splat(lanes.token(), 0.0);
        let thing = u32x16::splat(lanes.token(), MISS);
        let distance = lanes.select(min(reach, zero + 1e30), zero - 1.0);
        Self { distance, thing, index: thing, shares: [zero; 2], backs: Mask::splat(lanes.token(), false) }
    }

    /// The same for rays that go on for ever.
    #[inline(always)]
    pub(crate) fn unbounded(lanes: Mask<S>) -> Self {
        Self::within(Lanes::splat(lanes.token(), f32::MAX), lanes)
    }

    /// The lanes that have met something.
    #[inline(always)]
    pub(crate) fn lanes(&self) -> Mask<S> {
        !self.thing.simd_eq(MISS)
    }

    /// The lanes whose rays come from inside, where the things that they meet hold these `media`.
    #[inline(always)]
    pub(crate) fn exits(&self, media: &Media<S>) -> Mask<S> {
        self.lanes() & ((self.backs & media.outwards.simd_gt(0.0)) | (!self.backs & media.outwards.simd_lt(0.0)))
    }

    #[inline(always)]
    fn record(&mut self, lanes: Mask<S>, distance: Lanes<S>, backs: Mask<S>, [thing, index]: [u32; 2]) {
        self.backs = (lanes & backs) | (!lanes & self.backs);
        self.distance = lanes.select(distance, self.distance);
        self.thing = lanes.select(u32x16::splat(lanes.token(), thing), self.thing);
        self.index = lanes.select(u32x16::splat(lanes.token(), index), self.index);
    }
}

impl World<'_> {
    /// Brings each of `hits` as near as `group` has anything along its ray.
    #[simd]
    pub(crate) fn cast<S: Simd>(&self, simd: S, group: &Group, rays: &Rays<S>, purpose: Purpose, hits: &mut Hits<S>) {
        let is_sound = rays.origin.is_finite() & rays.direction.is_finite();
        let mut nearest = Hits { distance: is_sound.select(hits.distance, Lanes::splat(simd, -1.0)), ..*hits };
        if !nearest.distance.simd_ge(0.0).any_true() {
            return;
        }
        let mut walk = group.meshes.walk(rays.origin, rays.direction, nearest.distance);
        while let Some(leaf) = walk.next_leaf(nearest.distance) {
            for member in &group.meshes.things[leaf] {
                if member.casts_shadows || purpose != Purpose::Lighting {
                    self.cast_at_mesh(group, member, rays, purpose, &mut nearest);
                }
            }
        }
        if !group.spheres.things.is_empty() {
            self.cast_at_spheres(group, rays, purpose, &mut nearest);
        }
        *hits = nearest;
    }

    /// The nearest layers along `lanes` of `rays`, of those that could hold or wet their origins, other than the things that
    /// they are `leaving`.
    #[simd]
    pub(crate) fn feel_round<S: Simd>(&self, simd: S, rays: &Rays<S>, leaving: u32x16<S>, lanes: Mask<S>) -> Hits<S> {
        let group = &self.layers;
        let mut hits = Hits::unbounded(lanes & rays.origin.is_finite() & rays.direction.is_finite());
        let wetting = hits.distance.simd_ge(0.0).select(Lanes::splat(simd, self.most_wetting), hits.distance);
        let mut walk = group.meshes.walk(rays.origin, rays.direction, wetting);
        while let Some(leaf) = walk.next_leaf(wetting) {
            for member in &group.meshes.things[leaf] {
                let is_other = lanes & !leaving.simd_eq(member.thing);
                if is_other.any_true() {
                    let before = hits.distance;
                    hits.distance = is_other.select(before, Lanes::splat(simd, -1.0));
                    self.cast_at_mesh(group, member, rays, Purpose::Feeling, &mut hits);
                    hits.distance = is_other.select(hits.distance, before);
                }
            }
        }
        if !group.spheres.things.is_empty() {
            self.cast_at_spheres(group, rays, Purpose::Feeling, &mut hits);
        }
        hits
    }

    /// Möller and Trumbore's (1997) test, with the normal kept beside each triangle.
    #[inline(always)]
    fn cast_at_mesh<S: Simd>(
        &self,
        group: &Group,
        member: &Member,
        rays: &Rays<S>,
        purpose: Purpose,
        hits: &mut Hits<S>,
    ) {
        let simd = hits.distance.simd;
        let origin = rays.origin.transformed(&member.to_own);
        let direction = rays.direction.turned(&member.to_own.matrix3);
        let tree = member.free_surface.as_deref().filter(|_| purpose == Purpose::Seeing).unwrap_or(&member.shape.tree);
        let mut walk = tree.walk(origin, direction, hits.distance);
        while let Some(leaf) = walk.next_leaf(hits.distance) {
            for face in &tree.things[leaf] {
                let normal = Vec3Lanes::splat(simd, face.normal);
                let offset = Vec3Lanes::splat(simd, face.corner) - origin;
                let factor = inverse(direction.dot(normal));
                let distance = offset.dot(normal) * factor;
                let distance = if purpose == Purpose::Feeling {
                    factor.simd_gt(0.0).select(distance * (1.0 - FLUSH), distance)
                } else {
                    distance
                };
                let moment = direction.cross(offset);
                let second = moment.dot(Vec3Lanes::splat(simd, face.sides[1])) * -factor;
                let third = moment.dot(Vec3Lanes::splat(simd, face.sides[0])) * factor;
                let mut lanes = min(second, third).simd_ge(-OVERLAP)
                    & (second + third).simd_le(1.0 + OVERLAP)
                    & distance.simd_gt(0.0)
                    & distance.simd_lt(hits.distance);
                if !lanes.any_true() {
                    continue;
                }
                if !member.is_plain {
                    let placed = &self.view.meshes[member.thing as usize];
                    let material = placed.material(face.index);
                    if (material.coverage == Coverage::Layer) != group.is_of_layers {
                        continue;
                    }
                    if material.is_one_sided && purpose == Purpose::Seeing {
                        lanes &= factor.simd_lt(0.0);
                    }
                    if let Coverage::Cutout(cutoff) = material.coverage {
                        let is_kept = |&lane: &usize| {
                            placed.is_kept(face.index, cutoff, Vec2::new(second[lane], third[lane]), [Vec2::ZERO; 2])
                        };
                        lanes = Mask::from_bitmask(simd, set_lanes(lanes).filter(is_kept).map(|lane| 1 << lane).sum());
                    }
                }
                hits.record(lanes, distance, factor.simd_gt(0.0), [member.thing, face.index]);
                hits.shares = [lanes.select(second, hits.shares[0]), lanes.select(third, hits.shares[1])];
            }
        }
    }

    #[inline(always)]
    fn cast_at_spheres<S: Simd>(&self, group: &Group, rays: &Rays<S>, purpose: Purpose, hits: &mut Hits<S>) {
        let mut walk = group.spheres.walk(rays.origin, rays.direction, hits.distance);
        if group.spheres.things.len() >= SMALLEST_CROWD {
            let lanes = hits.distance.simd_ge(0.0);
            let apart = rays.origin - Vec3Lanes::splat(lanes.token(), rays.origin.lane(first_of(lanes)));
            let near = NEAR * group.spheres.things[0].radius;
            if !walk.is_coherent || (lanes & apart.dot(apart).simd_gt(near * near)).any_true() {
                return self.cast_apart(lanes.token(), group, &mut walk, rays, purpose, hits);
            }
        }
        while let Some(leaf) = walk.next_leaf(hits.distance) {
            for sphere in &group.spheres.things[leaf] {
                let offset = Vec3Lanes::splat(hits.distance.simd, sphere.center) - rays.origin;
                let along = offset.dot(rays.direction);
                // From the nearest approach, which loses no digits when the sphere is small and far (Haines and others 2019).
                let miss = offset - rays.direction * along;
                let inside = -miss.dot(miss) + sphere.radius * sphere.radius;
                if !inside.simd_gt(0.0).any_true() {
                    continue;
                }
                if self.is_met(sphere, purpose) {
                    let half = at_least(inside, 0.0).sqrt();
                    // Only glass is seen from within.
                    let is_within = (along - half).simd_le(0.0) & Mask::splat(along.simd, group.is_of_layers);
                    let distance = is_within.select(along + half, along - half);
                    let lanes = inside.simd_gt(0.0) & distance.simd_gt(0.0) & distance.simd_lt(hits.distance);
                    hits.record(lanes, distance, is_within, [sphere.thing, sphere.particle]);
                }
            }
        }
    }

    /// The same a ray at a time.
    #[simd]
    fn cast_apart<S: Simd>(
        &self,
        simd: S,
        group: &Group,
        walk: &mut Walk<'_, S>,
        rays: &Rays<S>,
        purpose: Purpose,
        hits: &mut Hits<S>,
    ) {
        let mut backs = hits.backs.to_bitmask();
        for lane in set_lanes(hits.distance.simd_ge(0.0)).map(|lane| lane % LANES) {
            let [origin, direction] = [rays.origin.lane(lane), rays.direction.lane(lane)];
            walk.alone(
                lane,
                hits.distance[lane],
                #[inline(always)]
                |leaf, reach| {
                    for sphere in &group.spheres.things[leaf] {
                        let along = (sphere.center - origin).dot(direction);
                        let inside = sphere.radius * sphere.radius
                            - (sphere.center - origin - direction * along).length_squared();
                        if inside > 0.0 && self.is_met(sphere, purpose) {
                            let half = inside.sqrt();
                            let is_within = along <= half && group.is_of_layers;
                            let distance = if is_within { along + half } else { along - half };
                            if distance > 0.0 && distance < *reach {
                                *reach = distance;
                                (hits.distance[lane], hits.thing[lane], hits.index[lane]) =
                                    (distance, sphere.thing, sphere.particle);
                                backs = backs & !(1 << lane) | u64::from(is_within) << lane;
                            }
                        }
                    }
                },
            );
        }
        hits.backs = Mask::from_bitmask(simd, backs);
    }

    #[inline(always)]
    fn is_met(&self, sphere: &Sphere, purpose: Purpose) -> bool {
        purpose != Purpose::Lighting
            || self.view.swarms[sphere.thing as usize - self.view.meshes.len()].material.casts_shadows
    }
}
