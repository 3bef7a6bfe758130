//! Solids whose distance has a closed form, in their own frames.

use anim_math::Vec3;
use anim_math::simd::{Octet, OctetMask, Vec3Octet, clamp_unit, max, min};
use fearless_simd::prelude::*;

use super::frame::Frame;

/// A path that has not reached a solid after this many steps of Newton's method only grazes it.
pub(super) const MOST_NEWTON_STEPS: usize = 24;

/// Below this length a vector has no direction.
const TINY: f32 = 1e-18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Analytic {
    /// A box, a sphere or a capsule.
    RoundedBox,
    Cylinder,
    /// Everything outside an endless cylinder.
    Tube,
}

/// The signed distance from a solid in each lane, and its gradient.
#[derive(Clone, Copy)]
pub(super) struct Clearances<S: Simd> {
    pub(super) distance: Octet<S>,
    pub(super) normal: Vec3Octet<S>,
}

/// Spheres that move in straight lines, in a solid's frame.
#[derive(Clone, Copy)]
pub(super) struct Rays<S: Simd> {
    pub(super) lanes: OctetMask<S>,
    pub(super) from: Vec3Octet<S>,
    pub(super) along: Vec3Octet<S>,
    pub(super) radius: Octet<S>,
    /// A gap below this counts as a touch.
    pub(super) slop: Octet<S>,
}

/// Where rays first touch a solid.
pub(super) struct RayHits<S: Simd> {
    pub(super) lanes: OctetMask<S>,
    pub(super) share: Octet<S>,
    pub(super) clearances: Clearances<S>,
    /// Only a tube has any.
    pub(super) curving: Option<Curving<S>>,
}

/// Rays that start on a hollow wall. Turning them along the normal at their start, just so far that they end on the
/// wall, keeps their energy (SHAKE: Ryckaert, Ciccotti and Berendsen 1977).
pub(super) struct Curving<S: Simd> {
    /// How far the wall rises from its tangent plane along each ray; zero for the others.
    pub(super) rise: Octet<S>,
    /// Those that close on the wall only because it curves.
    pub(super) follows: OctetMask<S>,
}

impl Analytic {
    /// The signed distance to `point`, and its gradient.
    pub(super) fn clearance(self, frame: &Frame, point: Vec3) -> (f32, Vec3) {
        if self == Self::RoundedBox {
            let (distance, normal) = from_box(frame.size, point);
            return (distance - frame.rounding, normal);
        }
        let across = point.with_y(0.0).length();
        let outwards = if across > TINY { point.with_y(0.0) / across } else { Vec3::X };
        if self == Self::Tube {
            return (frame.size.x - across, -outwards);
        }
        // In the half-plane through the axis, a cylinder is a rectangle.
        let (distance, normal) = from_box(frame.size.with_z(f32::MAX), Vec3::new(across, point.y, 0.0));
        (distance, (outwards * normal.x).with_y(normal.y))
    }

    /// The same as [`Analytic::clearance`], for a block.
    #[inline(always)]
    pub(super) fn clearances<S: Simd>(self, simd: S, frame: &Frame, point: Vec3Octet<S>) -> Clearances<S> {
        let zero = Octet::splat(simd, 0.0);
        if self == Self::RoundedBox {
            let Clearances { distance, normal } = lanes_from_box(simd, frame.size, point);
            return Clearances { distance: distance - frame.rounding, normal };
        }
        let flat = Vec3Octet { y: zero, ..point };
        let across = flat.length();
        let outwards =
            Vec3Octet::select(across.simd_gt(TINY), flat * ((zero + 1.0) / across), Vec3Octet::splat(simd, Vec3::X));
        if self == Self::Tube {
            return Clearances { distance: -across + frame.size.x, normal: outwards * -1.0 };
        }
        let Clearances { distance, normal } =
            lanes_from_box(simd, frame.size.with_z(f32::MAX), Vec3Octet { x: across, y: point.y, z: zero });
        Clearances { distance, normal: Vec3Octet { y: normal.y, ..outwards * normal.x } }
    }

    /// True at least for each point within its `reach`. It takes no square root.
    #[inline(always)]
    pub(super) fn may_reach<S: Simd>(
        self,
        simd: S,
        frame: &Frame,
        point: Vec3Octet<S>,
        reach: Octet<S>,
    ) -> OctetMask<S> {
        let zero = Octet::splat(simd, 0.0);
        let reach = reach + frame.rounding;
        if self == Self::RoundedBox {
            let half = frame.size;
            let outside = Vec3Octet {
                x: max(point.x.abs() - half.x, zero),
                y: max(point.y.abs() - half.y, zero),
                z: max(point.z.abs() - half.z, zero),
            };
            return outside.dot(outside).simd_le(reach * reach);
        }
        let across = point.x * point.x + point.z * point.z;
        if self == Self::Tube {
            let room = max(-reach + frame.size.x, zero);
            return across.simd_ge(room * room);
        }
        across.simd_le((reach + frame.size.x) * (reach + frame.size.x)) & point.y.abs().simd_le(reach + frame.size.y)
    }

    /// Newton's method on the distance to a convex solid, which is convex along a line, so no iterate passes the first
    /// touch (van den Bergen 2004).
    #[inline(always)]
    pub(super) fn cast<S: Simd>(self, simd: S, frame: &Frame, rays: &Rays<S>) -> RayHits<S> {
        if self == Self::Tube {
            return self.cast_from_inside(simd, frame, rays);
        }
        let one = Octet::splat(simd, 1.0);
        let mut lanes = rays.lanes;
        let mut share = one * 0.0;
        let mut steps = 0;
        loop {
            let clearances = self.clearances(simd, frame, rays.from + rays.along * share);
            let gap = clearances.distance - rays.radius;
            let closing = -rays.along.dot(clearances.normal);
            lanes &= (gap - closing * (one - share)).simd_lt(rays.slop);
            let going = lanes & gap.simd_ge(rays.slop);
            if !going.any_true() || steps == MOST_NEWTON_STEPS {
                return RayHits { lanes, share, clearances, curving: None };
            }
            share = going.select(min(share + gap / closing, one), share);
            steps += 1;
        }
    }

    /// A ray leaves a tube at the later root of `|from + along t| = R - r`, across the axis.
    #[inline(always)]
    fn cast_from_inside<S: Simd>(self, simd: S, frame: &Frame, rays: &Rays<S>) -> RayHits<S> {
        let zero = Octet::splat(simd, 0.0);
        let from = Vec3Octet { y: zero, ..rays.from };
        let along = Vec3Octet { y: zero, ..rays.along };
        let room = max(-rays.radius + frame.size.x, zero);
        let lanes = rays.lanes & (room - (from + along).length()).simd_lt(rays.slop);
        let a = along.dot(along);
        let b = from.dot(along);
        let c = from.dot(from) - room * room;
        let exit = clamp_unit((max(b * b - a * c, zero).sqrt() - b) / a);
        let gap = room - from.length();
        let starts_on = gap.simd_lt(rays.slop * 2.0) & gap.simd_gt(rays.slop * -8.0) & a.simd_lt(room * room * 0.25);
        let share = starts_on.select(zero, exit);
        let sideways = max(a - b * b / (room * room), zero);
        let rise = starts_on.select(sideways / (room + (room * room - sideways).sqrt()), zero);
        // A chord that ended on the wall leads out of it, with `b` at half of `a`.
        let curving = Some(Curving { rise, follows: starts_on & b.simd_le(a) });
        RayHits { lanes, share, clearances: self.clearances(simd, frame, rays.from + rays.along * share), curving }
    }
}

fn from_box(half: Vec3, point: Vec3) -> (f32, Vec3) {
    let outside = point - point.max(-half).min(half);
    let length = outside.length();
    if length > TINY {
        return (length, outside / length);
    }
    let beyond = point.abs() - half;
    let axis = beyond.max_position();
    (beyond[axis], Vec3::AXES[axis] * 1f32.copysign(point[axis]))
}

#[inline(always)]
fn lanes_from_box<S: Simd>(simd: S, half: Vec3, point: Vec3Octet<S>) -> Clearances<S> {
    let zero = Octet::splat(simd, 0.0);
    let one = zero + 1.0;
    let beyond = Vec3Octet { x: point.x.abs() - half.x, y: point.y.abs() - half.y, z: point.z.abs() - half.z };
    let outside = Vec3Octet { x: max(beyond.x, zero), y: max(beyond.y, zero), z: max(beyond.z, zero) };
    let mut distance = outside.length();
    let mut way = outside * (one / distance);
    let is_inside = !distance.simd_gt(TINY);
    if is_inside.any_true() {
        let nearest = max(max(beyond.x, beyond.y), beyond.z);
        let by_x = beyond.x.simd_eq(nearest);
        let by_y = !by_x & beyond.y.simd_eq(nearest);
        let face =
            Vec3Octet { x: by_x.select(one, zero), y: by_y.select(one, zero), z: (by_x | by_y).select(zero, one) };
        distance = is_inside.select(nearest, distance);
        way = Vec3Octet::select(is_inside, face, way);
    }
    let normal = Vec3Octet { x: way.x.copysign(point.x), y: way.y.copysign(point.y), z: way.z.copysign(point.z) };
    Clearances { distance, normal }
}

#[cfg(test)]
mod tests {
    use anim_math::simd::{OCTET, SimdLevel};
    use anim_math::{Random, Rotation};

    use super::*;

    #[test]
    fn a_block_has_the_clearances_of_its_points() {
        let mut random = Random::new(1);
        for solid in [Analytic::RoundedBox, Analytic::Cylinder, Analytic::Tube].repeat(30) {
            let size = random.in_cube().abs();
            let frame = Frame { origin: Vec3::ZERO, rotation: Rotation::IDENTITY, size, rounding: random.unit() };
            let points: [Vec3; OCTET] = std::array::from_fn(|_| random.in_cube());
            fearless_simd::dispatch!(SimdLevel::best().token(), simd => {
                let mut block = Vec3Octet::splat(simd, Vec3::ZERO);
                points.iter().enumerate().for_each(|(lane, &point)| block.set_lane(lane, point));
                let found = solid.clearances(simd, &frame, block);
                for (lane, &point) in points.iter().enumerate() {
                    let (distance, normal) = solid.clearance(&frame, point);
                    assert!((found.distance[lane] - distance).abs() < 1e-6, "{solid:?}");
                    assert!(found.normal.lane(lane).abs_diff_eq(normal, 1e-5), "{solid:?}");
                }
            });
        }
    }
}
