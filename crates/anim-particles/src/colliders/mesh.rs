//! Spheres against triangles, in a mesh's own frame.

use anim_math::simd::{OCTET, Octet, OctetMask, Vec3Octet, max, min, set_lanes};
use anim_math::{Bounds, Vec3};
use anim_mesh::{Triangle, TriangleTree};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::analytic::{Clearances, MOST_NEWTON_STEPS, RayHits, Rays};

/// A sphere in a corner of a mesh rests on at most this many faces.
const MOST_FACES: usize = 4;

/// A mesh at one scale.
#[derive(Clone, Copy)]
pub(super) struct Triangles<'a> {
    tree: &'a TriangleTree,
    scale: Vec3,
}

/// A sphere that moves in a straight line.
struct Ray {
    from: Vec3,
    along: Vec3,
    radius: f32,
    /// A gap below this counts as a touch.
    slop: f32,
}

/// Where a ray first touches a triangle.
#[derive(Clone, Copy)]
struct RayHit {
    share: f32,
    distance: f32,
    normal: Vec3,
}

impl<'a> Triangles<'a> {
    pub(super) fn new(tree: &'a TriangleTree, scale: Vec3) -> Self {
        Self { tree, scale: scale.abs().max(Vec3::splat(1e-20)).copysign(scale) }
    }

    /// The distance to `point` and the way out, for each face within `reach` that a sphere there could rest on. A
    /// triangle whose nearest point is not in front of a nearer one's tangent plane is hidden by it.
    pub(super) fn faces(self, point: Vec3, reach: f32) -> impl Iterator<Item = (f32, Vec3)> {
        let tolerance = 1e-4 * reach + 2e-7 * point.abs().max_element();
        let hides =
            |near: (f32, Vec3), far: (f32, Vec3)| near.0 <= far.0 && near.0 - far.0 * far.1.dot(near.1) < tolerance;
        let mut faces = [(reach, Vec3::ZERO); MOST_FACES];
        let near = Bounds::around([point]).grown(reach);
        let unscaled = Bounds::around([near.min / self.scale, near.max / self.scale]);
        self.tree.visit(
            |bounds| bounds.overlaps(unscaled),
            |triangle| {
                let face = clearance(&self.scaled(triangle), point);
                if face.0 < faces[MOST_FACES - 1].0 && !faces.iter().any(|&kept| hides(kept, face)) {
                    faces[MOST_FACES - 1].0 = reach;
                    faces.iter_mut().filter(|kept| hides(face, **kept)).for_each(|kept| kept.0 = reach);
                    faces[MOST_FACES - 1] = face;
                    faces.sort_by(|a, b| a.0.total_cmp(&b.0));
                }
            },
        );
        faces.into_iter().filter(move |face| face.0 < reach)
    }

    #[inline]
    fn scaled(self, triangle: &Triangle) -> Triangle {
        Triangle(triangle.0.map(|corner| corner * self.scale))
    }
}

/// Each ray's first touch. The rays go down the tree together, and only a ray that ends up near a triangle's
/// plane is cast at it.
#[simd]
#[inline(never)]
pub(super) fn cast<S: Simd>(simd: S, mesh: Triangles<'_>, rays: &Rays<S>) -> RayHits<S> {
    let to = rays.from + rays.along;
    let reach = rays.radius + rays.slop * 2.0;
    let boxes = Boxes::around(simd, [rays.from, to], reach, mesh.scale);
    let mut hits = [None::<RayHit>; OCTET];
    mesh.tree.visit(
        #[inline(always)]
        |bounds| (rays.lanes & boxes.overlap(bounds)).any_true(),
        #[inline(always)]
        |unscaled| {
            let triangle = mesh.scaled(unscaled);
            let normal = Vec3Octet::splat(simd, triangle.normal_or_zero());
            let corner = Vec3Octet::splat(simd, triangle.0[0]);
            let heights = [(rays.from - corner).dot(normal), (to - corner).dot(normal)];
            let is_near = min(heights[0], heights[1]).simd_le(reach) & max(heights[0], heights[1]).simd_ge(-reach);
            for lane in set_lanes(rays.lanes & is_near & boxes.overlap(unscaled.bounds())) {
                let ray = Ray {
                    from: rays.from.lane(lane),
                    along: rays.along.lane(lane),
                    radius: rays.radius[lane],
                    slop: rays.slop[lane],
                };
                let old = hits[lane];
                let is_earlier =
                    |hit: &RayHit| old.is_none_or(|old| (hit.share, hit.distance) < (old.share, old.distance));
                hits[lane] = ray.cast(&triangle).filter(is_earlier).or(old);
            }
        },
    );
    let mut found = Clearances { distance: rays.radius, normal: rays.along };
    let mut bits = 0;
    let mut share = Octet::splat(simd, 0.0);
    for (lane, hit) in hits.iter().enumerate() {
        if let Some(hit) = hit {
            bits |= 1 << lane;
            share[lane] = hit.share;
            found.distance[lane] = hit.distance;
            found.normal.set_lane(lane, hit.normal);
        }
    }
    RayHits { lanes: OctetMask::from_bitmask(simd, bits), share, clearances: found, curving: None }
}

/// A box in each lane, in the mesh's frame before it is scaled.
struct Boxes<S: Simd> {
    low: Vec3Octet<S>,
    high: Vec3Octet<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    fn around(simd: S, [from, to]: [Vec3Octet<S>; 2], margin: Octet<S>, scale: Vec3) -> Self {
        let shrink = Vec3Octet::splat(simd, scale.recip());
        let (from, to) = (from.times(shrink), to.times(shrink));
        let margin = Vec3Octet::splat(simd, scale.recip().abs()) * margin;
        Self {
            low: Vec3Octet { x: min(from.x, to.x), y: min(from.y, to.y), z: min(from.z, to.z) } - margin,
            high: Vec3Octet { x: max(from.x, to.x), y: max(from.y, to.y), z: max(from.z, to.z) } + margin,
        }
    }

    #[inline(always)]
    fn overlap(&self, Bounds { min: low, max: high }: Bounds) -> OctetMask<S> {
        (self.low.x.simd_le(high.x) & self.low.y.simd_le(high.y) & self.low.z.simd_le(high.z))
            & (self.high.x.simd_ge(low.x) & self.high.y.simd_ge(low.y) & self.high.z.simd_ge(low.z))
    }
}

/// The distance from a triangle to `point`, and its gradient.
fn clearance(triangle: &Triangle, point: Vec3) -> (f32, Vec3) {
    let offset = triangle.offset_to(point);
    let length = offset.length();
    (length, if length > 1e-18 { offset / length } else { triangle.normal_or_zero().normalize_or(Vec3::Y) })
}

impl Ray {
    /// Casts a sphere at a triangle by Newton's method, as for any convex solid.
    fn cast(&self, triangle: &Triangle) -> Option<RayHit> {
        let mut share = 0.0;
        let mut steps = 0;
        loop {
            let (distance, normal) = clearance(triangle, self.from + self.along * share);
            let gap = distance - self.radius;
            let closing = -self.along.dot(normal);
            let may_touch = gap - closing * (1.0 - share) < self.slop;
            if !may_touch {
                return None;
            }
            if gap < self.slop || steps == MOST_NEWTON_STEPS {
                return Some(RayHit { share, distance, normal });
            }
            share = (share + gap / closing).min(1.0);
            steps += 1;
        }
    }
}
