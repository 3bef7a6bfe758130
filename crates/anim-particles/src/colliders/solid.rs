//! Bounded colliders, and the sweep of one sphere against them.

use std::sync::Arc;

use anim_math::{Bounds, Transform, Vec3};
use anim_mesh::{Triangle, TriangleTree};

use super::Wall;
use super::frame::Frame;
use crate::Material;

/// What is left of one particle's move.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) from: Vec3,
    pub(super) to: Vec3,
    pub(super) radius: f32,
    /// The share of the move that has passed at `from`.
    pub(super) elapsed: f32,
    /// Whether lying on a surface counts as touching it. That is so only once, or a sliding particle would trip over
    /// the edge of every triangle.
    pub(super) finds_resting: bool,
}

/// The first place at which a [`Path`] touches something.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// Of the path.
    pub(super) share: f32,
    /// The particle's centre then.
    pub(super) point: Vec3,
    /// That place, carried by the collider to the end of the move.
    pub(super) refuge: Vec3,
    /// A particle that is crushed takes the firmest refuge. A mesh has no inside to push it back out of, so a mesh is
    /// firmer than anything else, and a slow mesh firmer than a fast one.
    pub(super) firmness: f32,
    pub(super) normal: Vec3,
    /// From the tangent plane to the particle at the end of the move.
    pub(super) gap: f32,
    pub(super) surface_velocity: Vec3,
    pub(super) material: Material,
}

/// A rounded box, or a mesh, during a move.
#[derive(Clone, Debug)]
pub(super) struct Solid {
    frames: [Frame; 2],
    mesh: Option<Arc<TriangleTree>>,
    pub(super) material: Material,
    /// Holds it throughout the move.
    pub(super) bounds: Bounds,
    /// The farthest that any of it moves.
    pub(super) travel: f32,
}

impl Solid {
    pub(super) fn new(frames: [Frame; 2], mesh: Option<Arc<TriangleTree>>, material: Material) -> Self {
        let unit = mesh.as_ref().map_or(Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }, |tree| tree.mesh().bounds());
        let [first, last] = frames.map(|frame| {
            let place = Transform { translation: frame.origin, rotation: frame.rotation, scale: frame.size };
            if unit.is_empty() { [frame.origin; 8] } else { unit.corners().map(|corner| place.transform_point(corner)) }
        });
        let travel = first.iter().zip(last).map(|(from, to)| from.distance(to)).fold(0.0, f32::max)
            + (frames[1].rounding - frames[0].rounding).abs();
        let margin = frames[0].rounding.max(frames[1].rounding) + 0.25 * travel;
        Self { bounds: Bounds::around(first.into_iter().chain(last)).grown(margin), travel, frames, mesh, material }
    }

    /// The distance to `point` and the way out, if the distance is below `reach`.
    pub(super) fn clearance(&self, point: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        let (frame, mut nearest) = (&self.frames[0], (reach, Vec3::ZERO));
        let local = frame.to_local(point);
        self.visit_parts(frame, Bounds::around([local]).grown(reach), |part| {
            let clearance = part.clearance(local);
            if clearance.0 < nearest.0 {
                nearest = clearance;
            }
        });
        (nearest.0 < reach).then(|| (nearest.0, frame.rotation * nearest.1))
    }

    /// As it was at the start of a move of `seconds`, if it was within `reach` of `point`.
    pub(super) fn wall(&self, point: Vec3, reach: f32, seconds: f32) -> Option<Wall> {
        let ((distance, normal), [first, last]) = (self.clearance(point, reach)?, &self.frames);
        let moved = if first == last { Vec3::ZERO } else { last.to_world(first.to_local(point)) - point };
        Some(Wall {
            distance,
            normal,
            velocity: moved / seconds,
            friction: self.material.friction,
            is_thin: self.mesh.is_some(),
        })
    }

    /// Where `path`, which is part of a move of `seconds`, first touches it. The path is taken to be straight in the
    /// solid's own frame.
    pub(super) fn sweep(&self, path: &Path, seconds: f32) -> Option<Touch> {
        let [first, last] = &self.frames;
        let slop = 1e-6 * (1.0 + path.from.abs().max_element()) + 1e-4 * path.radius;
        // A mesh has no inside to be pushed out of, so even a point must stay clear of it.
        let radius = if self.mesh.is_some() { path.radius.max(8.0 * slop) } else { path.radius };
        if !Bounds::around([path.from, path.to]).grown(radius + slop).overlaps(self.bounds) {
            return None;
        }
        let now = first.towards(last, path.elapsed);
        let (from, to) = (self.regrown(now.to_local(path.from), &now, last), last.to_local(path.to));
        let ray =
            Ray { from, along: to - from, radius: if path.finds_resting { radius } else { radius - 3.0 * slop }, slop };
        let mut earliest: Option<Cast> = None;
        self.visit_parts(last, Bounds::around([from, to]).grown(radius + slop), |part| {
            let is_earlier =
                |cast: &Cast| earliest.is_none_or(|old| (cast.share, cast.distance) < (old.share, old.distance));
            earliest = ray.cast(part).filter(is_earlier).or(earliest);
        });

        let Cast { share, distance, normal } = earliest?;
        let center = from + ray.along * share + normal * (radius - distance);
        let then = first.towards(last, path.elapsed + (1.0 - path.elapsed) * share);
        let surface = center - normal * radius;
        let growth = if self.mesh.is_some() {
            0.0
        } else {
            (last.size - first.size).dot(normal.abs()) + last.rounding - first.rounding
        };
        let moved = last.to_world(surface + normal * growth) - first.to_world(self.regrown(surface, last, first));
        Some(Touch {
            share,
            // Lifting it right out of a deep overlap could carry it through something else.
            point: then.to_world(self.regrown(
                center - normal * (radius - distance - 4.0 * slop).max(0.0),
                last,
                &then,
            )),
            firmness: if self.mesh.is_some() { -moved.length() } else { f32::NEG_INFINITY },
            refuge: last.to_world(center),
            normal: last.rotation * normal,
            gap: (to - center).dot(normal),
            surface_velocity: moved / seconds,
            material: self.material,
        })
    }

    /// Carries a local point along as a mesh changes its scale.
    fn regrown(&self, point: Vec3, from: &Frame, to: &Frame) -> Vec3 {
        let factor = to.size / from.size;
        if self.mesh.is_some() && factor.is_finite() { point * factor } else { point }
    }

    /// Calls `visit` with the convex parts that may reach into the local box `near`.
    fn visit_parts(&self, frame: &Frame, near: Bounds, mut visit: impl FnMut(&Part)) {
        let Some(tree) = &self.mesh else {
            return visit(&Part::RoundedBox { half: frame.size, rounding: frame.rounding });
        };
        let scale = frame.size.abs().max(Vec3::splat(1e-20)).copysign(frame.size);
        let unscaled = Bounds::around([near.min / scale, near.max / scale]);
        tree.visit(
            |bounds| bounds.overlaps(unscaled),
            |triangle| visit(&Part::Triangle(Triangle(triangle.0.map(|p| p * scale)))),
        );
    }
}

enum Part {
    RoundedBox { half: Vec3, rounding: f32 },
    Triangle(Triangle),
}

impl Part {
    /// The signed distance to `point`, and its gradient.
    fn clearance(&self, point: Vec3) -> (f32, Vec3) {
        match *self {
            Self::RoundedBox { half, rounding } => {
                let outside = point - point.max(-half).min(half);
                let length = outside.length();
                if length > 1e-18 {
                    return (length - rounding, outside / length);
                }
                let beyond = point.abs() - half;
                let axis = beyond.max_position();
                (beyond[axis] - rounding, Vec3::AXES[axis] * 1f32.copysign(point[axis]))
            }
            Self::Triangle(triangle) => {
                let offset = triangle.offset_to(point);
                let length = offset.length();
                (length, if length > 1e-18 { offset / length } else { triangle.normal_or_zero().normalize_or(Vec3::Y) })
            }
        }
    }
}

struct Ray {
    from: Vec3,
    along: Vec3,
    radius: f32,
    slop: f32,
}

#[derive(Clone, Copy)]
struct Cast {
    share: f32,
    distance: f32,
    normal: Vec3,
}

impl Ray {
    /// Newton's method on the distance to a convex part, which is convex along a line, so no iterate passes the first
    /// touch (van den Bergen 2004).
    fn cast(&self, part: &Part) -> Option<Cast> {
        let (mut share, mut tries) = (0.0, 0);
        loop {
            let (distance, normal) = part.clearance(self.from + self.along * share);
            let (gap, closing) = (distance - self.radius, -self.along.dot(normal));
            let may_touch = gap - closing * (1.0 - share) < self.slop;
            if !may_touch {
                return None;
            }
            if gap < self.slop || tries == 24 {
                return Some(Cast { share, distance, normal });
            }
            (share, tries) = ((share + gap / closing).min(1.0), tries + 1);
        }
    }
}
