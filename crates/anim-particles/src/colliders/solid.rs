//! Every collider but a plane, during one move.

use std::sync::Arc;

use anim_math::glam::Vec4;
use anim_math::simd::{Octet, OctetMask, Vec3Octet, max, set_lanes};
use anim_math::{Bounds, Mat3, Transform, Vec3, hash_bytes};
use anim_mesh::TriangleTree;
use fearless_simd::prelude::*;

use super::Wall;
use super::analytic::{Analytic, Clearances, Curving, RayHits, Rays};
use super::bounce::Touches;
use super::frame::Frame;
use super::mesh::{self, Triangles};
use super::sweep::{Casts, Paths};
use crate::Material;

#[derive(Clone, Debug)]
pub(super) enum Form {
    Analytic(Analytic),
    Mesh(Arc<TriangleTree>),
}

#[derive(Clone, Debug)]
pub(super) struct Solid {
    /// Its frames at the start and the end of the move.
    frames: [Frame; 2],
    /// Their rotations.
    axes: [Mat3; 2],
    is_turned: bool,
    is_still: bool,
    form: Form,
    pub(super) material: Material,
    /// The collider's place in the surroundings.
    collider: u32,
    /// Holds it throughout the move.
    pub(super) bounds: Bounds,
    /// The farthest that any of it moves.
    pub(super) travel: f32,
}

/// What a solid is like, roughly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outline {
    /// Its place in the surroundings.
    pub(crate) collider: usize,
    /// Holds it throughout the move.
    pub(crate) bounds: Bounds,
    /// The radius of its edges and corners.
    pub(crate) rounding: f32,
    pub(crate) thickness: f32,
}

impl Solid {
    pub(super) fn new(frames: [Frame; 2], form: Form, material: Material, collider: u32) -> Self {
        let unit = match &form {
            Form::Mesh(tree) => tree.mesh().bounds(),
            Form::Analytic(_) => Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE },
        };
        let [first, last] = frames.map(|frame| {
            let place = Transform { translation: frame.origin, rotation: frame.rotation, scale: frame.size };
            if unit.is_empty() { [frame.origin; 8] } else { unit.corners().map(|corner| place.transform_point(corner)) }
        });
        let travel = first.iter().zip(last).map(|(from, to)| from.distance(to)).fold(0.0, f32::max)
            + (frames[1].rounding - frames[0].rounding).abs();
        let margin = frames[0].rounding.max(frames[1].rounding) + 0.25 * travel;
        let bounds = match form {
            Form::Analytic(Analytic::Tube) => Bounds { min: Vec3::MIN, max: Vec3::MAX },
            _ => Bounds::around(first.into_iter().chain(last)).grown(margin),
        };
        let axes = frames.map(|frame| frame.rotation.to_matrix());
        Self {
            frames,
            axes,
            is_turned: axes != [Mat3::IDENTITY; 2],
            is_still: frames[0] == frames[1],
            form,
            material,
            collider,
            bounds,
            travel,
        }
    }

    /// Two solids act alike if this is the same.
    pub(super) fn digest(&self) -> u64 {
        let form = match &self.form {
            Form::Mesh(tree) => tree.mesh().digest(),
            Form::Analytic(kind) => *kind as u64,
        };
        let frames = hash_bytes(bytemuck::cast_slice(self.frames.map(|frame| frame.numbers()).as_flattened()));
        let material = bytemuck::cast([self.material.restitution, self.material.friction]);
        hash_bytes(bytemuck::bytes_of(&[form, frames, material]))
    }

    pub(super) fn is_endless(&self) -> bool {
        matches!(self.form, Form::Analytic(Analytic::Tube))
    }

    pub(super) fn outline(&self) -> Outline {
        let Frame { size, rounding, .. } = self.frames[0];
        let thickness = if self.is_thin() { 0.0 } else { 2.0 * (size.min_element() + rounding) };
        Outline { collider: self.collider as usize, bounds: self.bounds, rounding, thickness }
    }

    pub(super) fn is_thin(&self) -> bool {
        matches!(self.form, Form::Mesh(_))
    }

    /// Whether a particle that has bounced off it cannot meet it again in the same move.
    pub(super) fn is_convex(&self) -> bool {
        matches!(self.form, Form::Analytic(Analytic::RoundedBox | Analytic::Cylinder))
    }

    /// The distance to `point` and the way out, if the distance is below `reach`.
    pub(super) fn clearance(&self, point: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        self.faces(point, reach).next().map(|(distance, normal)| (distance, self.axes[0] * normal))
    }

    /// Each face that was within `reach` of `point` at the start of a move of `seconds`, nearest first.
    pub(super) fn walls(&self, point: Vec3, reach: f32, seconds: f32) -> impl Iterator<Item = Wall> {
        let [first, last] = &self.frames;
        self.faces(point, reach).map(move |(distance, normal)| {
            let mut wall = Wall {
                distance,
                normal: self.axes[0] * normal,
                velocity: Vec3::ZERO,
                spin: Vec3::ZERO,
                friction: self.material.friction,
                is_thin: self.is_thin(),
                is_hollow: self.is_endless(),
                collider: self.collider,
            };
            if !self.is_still {
                let surface = first.to_local(point) - normal * distance;
                let grown = surface * self.stretch() + normal * self.growth().dot(normal.abs().extend(1.0));
                wall.velocity = (last.to_world(grown) - first.to_world(surface)) / seconds;
                wall.spin = first.turn_to(last) / seconds;
            }
            wall
        })
    }

    /// The wall of a tube, for a sphere at `point` with a `velocity`. It comes to meet the sphere as fast as the true
    /// wall curves into its way, as in [`Curving`].
    pub(super) fn hollow_wall(&self, collider: u32, point: Vec3, velocity: Vec3, seconds: f32) -> Option<Wall> {
        let mut wall = self.walls(point, f32::INFINITY, seconds).next().filter(|_| self.collider == collider)?;
        let [first, last] = &self.frames;
        let local = first.to_local(point);
        let on_axis = Vec3::Y * local.y;
        let axis_velocity = (last.to_world(on_axis) - first.to_world(on_axis)) / seconds;
        let around = (velocity - axis_velocity).dot(wall.normal.cross(self.axes[0].y_axis));
        let turning = (0.5 * around * around * seconds / local.distance(on_axis)).min(around.abs());
        let inwards = axis_velocity.dot(wall.normal) + self.growth().x / seconds + turning;
        wall.velocity += wall.normal * (inwards - wall.velocity.dot(wall.normal));
        Some(wall)
    }

    /// Distances and local normals at the start of the move, nearest first.
    fn faces(&self, point: Vec3, reach: f32) -> impl Iterator<Item = (f32, Vec3)> {
        let frame = &self.frames[0];
        let local = frame.to_local(point);
        let (only, several) = match &self.form {
            Form::Analytic(kind) => (Some(kind.clearance(frame, local)).filter(|face| face.0 < reach), None),
            Form::Mesh(tree) => (None, Some(Triangles::new(tree, frame.size).faces(local, reach))),
        };
        only.into_iter().chain(several.into_iter().flatten())
    }

    /// The factor by which a mesh is scaled during the move.
    fn stretch(&self) -> Vec3 {
        let factor = self.frames[1].size / self.frames[0].size;
        if self.is_thin() && factor.is_finite() { factor } else { Vec3::ONE }
    }

    /// How far the faces of an analytic solid move outwards along each axis, and how much its rounding grows.
    fn growth(&self) -> Vec4 {
        let [first, last] = &self.frames;
        let growth = (last.size - first.size).extend(last.rounding - first.rounding);
        match self.form {
            Form::Mesh(_) => growth * 0.0,
            Form::Analytic(Analytic::RoundedBox | Analytic::Cylinder) => growth,
            Form::Analytic(Analytic::Tube) => -growth,
        }
    }

    /// True at least for each point that comes within its `reach` of the solid during the move.
    #[inline(always)]
    pub(super) fn may_reach<S: Simd>(&self, simd: S, point: Vec3Octet<S>, reach: Octet<S>) -> OctetMask<S> {
        match self.form {
            Form::Analytic(kind) => {
                kind.may_reach(simd, &self.frames[1], self.to_local(simd, 1, point), reach + self.travel)
            }
            Form::Mesh(_) => within(self.bounds, point, reach),
        }
    }

    #[inline(always)]
    fn to_local<S: Simd>(&self, simd: S, end: usize, point: Vec3Octet<S>) -> Vec3Octet<S> {
        let offset = point - Vec3Octet::splat(simd, self.frames[end].origin);
        if self.is_turned { offset.turned(&self.axes[end].transpose()) } else { offset }
    }

    #[inline(always)]
    fn to_world<S: Simd>(&self, simd: S, end: usize, point: Vec3Octet<S>) -> Vec3Octet<S> {
        point.turned(&self.axes[end]) + Vec3Octet::splat(simd, self.frames[end].origin)
    }

    /// Each lane of `point` in the frame that the solid has at its own `share` of the move, or back in the world.
    #[inline(always)]
    fn carried<S: Simd>(
        &self,
        simd: S,
        way: Way,
        lanes: OctetMask<S>,
        point: Vec3Octet<S>,
        share: Octet<S>,
    ) -> Vec3Octet<S> {
        let [first, last] = &self.frames;
        if self.is_thin() && !self.is_still {
            // A mesh has no inside to push a particle back out of, so it needs the exact frame.
            let mut carried = point;
            for lane in set_lanes(lanes) {
                let now = first.towards(last, share[lane]);
                let factor = Some(last.size / now.size).filter(|factor| factor.is_finite()).unwrap_or(Vec3::ONE);
                let own = match way {
                    Way::ToLocal => now.to_local(point.lane(lane)) * factor,
                    Way::ToWorld => now.to_world(point.lane(lane) / factor),
                };
                carried.set_lane(lane, own);
            }
            return carried;
        }
        if self.is_still {
            return match way {
                Way::ToLocal => self.to_local(simd, 1, point),
                Way::ToWorld => self.to_world(simd, 1, point),
            };
        }
        let [start, end] = match way {
            Way::ToLocal => [self.to_local(simd, 0, point), self.to_local(simd, 1, point)],
            Way::ToWorld => [self.to_world(simd, 0, point), self.to_world(simd, 1, point)],
        };
        start + (end - start) * share
    }
}

#[derive(Clone, Copy)]
enum Way {
    ToLocal,
    ToWorld,
}

/// Whether each point is within its `reach` of a box along every axis.
#[inline(always)]
pub(crate) fn within<S: Simd>(bounds: Bounds, point: Vec3Octet<S>, reach: Octet<S>) -> OctetMask<S> {
    beyond(bounds, point).simd_le(reach)
}

/// The farthest that each point is outside a box along any axis; below zero inside.
#[inline(always)]
pub(super) fn beyond<S: Simd>(Bounds { min: low, max: high }: Bounds, point: Vec3Octet<S>) -> Octet<S> {
    let beyond_x = max(-point.x + low.x, point.x - high.x);
    let beyond_y = max(-point.y + low.y, point.y - high.y);
    let beyond_z = max(-point.z + low.z, point.z - high.z);
    max(max(beyond_x, beyond_y), beyond_z)
}

/// Where paths first touch a solid.
pub(super) struct Contacts<S: Simd> {
    pub(super) touches: Touches<S>,
    share: Octet<S>,
    /// Each particle's centre then, in the solid's frame, once it is lifted out of any overlap.
    center: Vec3Octet<S>,
    normal: Vec3Octet<S>,
    /// How much of that lift is more than rounding.
    overlap: Octet<S>,
}

impl Solid {
    /// Where `paths`, which are part of a move of `seconds`, first touch it. A path is taken to be straight in the
    /// solid's own frame.
    #[inline(always)]
    pub(super) fn contacts<S: Simd>(&self, simd: S, paths: &Paths<S>, seconds: f32) -> Option<Contacts<S>> {
        let zero = Octet::splat(simd, 0.0);
        let extent = max(max(paths.from.x.abs(), paths.from.y.abs()), paths.from.z.abs());
        let slop = (extent + 1.0) * 1e-6 + paths.radius * 1e-4;
        // A mesh has no inside to be pushed out of, so even a point must stay clear of it.
        let radius = if self.is_thin() { max(paths.radius, slop * 8.0) } else { paths.radius };
        let from = self.carried(simd, Way::ToLocal, paths.lanes, paths.from, paths.elapsed);
        let to = self.to_local(simd, 1, paths.to);
        let thinner = if paths.finds_resting { radius } else { radius - slop * 3.0 };
        let rays = Rays { lanes: paths.lanes, from, along: to - from, radius: thinner, slop };
        let RayHits { lanes, share, clearances: Clearances { distance, normal }, curving } = match &self.form {
            Form::Analytic(kind) => kind.cast(simd, &self.frames[1], &rays),
            Form::Mesh(tree) => mesh::cast(simd, Triangles::new(tree, self.frames[1].size), &{ rays }),
        };
        if !lanes.any_true() {
            return None;
        }
        let center = from + rays.along * share + normal * (radius - distance);
        let mut moved = Vec3Octet::splat(simd, Vec3::ZERO);
        if !self.is_still {
            let surface = center - normal * radius;
            let growth = self.growth();
            let outwards = normal.x.abs() * growth.x + normal.y.abs() * growth.y + normal.z.abs() * growth.z + growth.w;
            let earlier = surface.times(Vec3Octet::splat(simd, self.stretch().recip()));
            moved = (self.to_world(simd, 1, surface + normal * outwards) - self.to_world(simd, 0, earlier))
                * (1.0 / seconds);
        }
        let mut touches = Touches {
            lanes,
            normal: if self.is_turned { normal.turned(&self.axes[1]) } else { normal },
            gap: (to - center).dot(normal),
            surface_velocity: moved,
            restitution: Octet::splat(simd, self.material.restitution),
            friction: Octet::splat(simd, self.material.friction),
            collider: Octet::splat(simd, self.collider as f32),
        };
        if let Some(Curving { rise, follows }) = curving {
            touches.gap -= rise;
            touches.surface_velocity += touches.normal * (rise / max((-paths.elapsed + 1.0) * seconds, zero + 1e-9));
            touches.restitution = follows.select(zero, touches.restitution);
        }
        Some(Contacts { touches, share, center, normal, overlap: max(radius - distance - slop * 4.0, zero) })
    }

    /// The same, with what it takes to follow the paths on from there.
    #[inline(always)]
    pub(super) fn cast<S: Simd>(&self, simd: S, paths: &Paths<S>, seconds: f32) -> Option<Casts<S>> {
        let rounding = (paths.from.x.abs() + paths.from.y.abs() + paths.from.z.abs() + 1.0) * 1e-5;
        let reach = (paths.to - paths.from).length() + paths.radius * 1.001 + rounding;
        let paths = Paths { lanes: paths.lanes & within(self.bounds, paths.from, reach), ..*paths };
        if !paths.lanes.any_true() {
            return None;
        }
        let Contacts { touches, share, center, normal, overlap } = self.contacts(simd, &paths, seconds)?;
        let elapsed = paths.elapsed + (-paths.elapsed + 1.0) * share;
        Some(Casts {
            touches,
            share,
            // Lifting it right out of a deep overlap could carry it through something else.
            point: self.carried(simd, Way::ToWorld, touches.lanes, center - normal * overlap, elapsed),
            refuge: self.to_world(simd, 1, center),
            firmness: if self.is_thin() {
                -touches.surface_velocity.length()
            } else {
                Octet::splat(simd, f32::NEG_INFINITY)
            },
        })
    }
}
