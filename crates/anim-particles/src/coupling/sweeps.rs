//! Where a particle or an edge comes nearest to the facets of a skin, eight at a time. `geometry` has the plain twins of
//! conservative advancement and of the nearest point in a triangle.

use std::ops::ControlFlow;

use anim_math::simd::{OCTET, Octet, OctetMask, SimdLevel, Vec3Octet, clamp_unit, max, set_bits};
use anim_math::{Bounds, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::geometry::{MOST_ROUNDS, Margins, Near};
use super::party::Path;
use crate::matter::{Facet, Facets, Paths};

/// A particle rests on at most this many facets of one skin, beside the nearest.
const MOST_FACETS: usize = 3;

/// A search of one skin.
pub(super) struct Sweep<'a> {
    pub(super) level: SimdLevel,
    pub(super) facets: &'a Facets,
    /// The sum of the two radii.
    pub(super) thickness: f32,
    pub(super) margins: Margins,
    /// Things that are nearer than this have no direction between them.
    pub(super) coincident: f32,
    /// Gives them one, from a normal of both.
    pub(super) way_apart: &'a dyn Fn(Vec3) -> Vec3,
}

/// A place on a facet.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) facet: Facet,
    pub(super) weights: Vec3,
}

/// Where an edge passes one of the skin's.
#[derive(Clone, Copy)]
pub(super) struct Passing {
    pub(super) rows: [u32; 2],
    /// The share of the way along the edge, and along the skin's.
    pub(super) shares: [f32; 2],
}

/// Eight of [`Near`].
#[derive(Clone, Copy)]
struct Nears<S: Simd> {
    gap: Octet<S>,
    normal: Vec3Octet<S>,
    closing: Octet<S>,
    place: Vec3Octet<S>,
}

impl<S: Simd> Nears<S> {
    #[inline(always)]
    fn lane<T>(&self, lane: usize, place: impl FnOnce(Vec3) -> T) -> Near<T> {
        let place = place(self.place.lane(lane));
        Near { gap: self.gap[lane], normal: self.normal.lane(lane), closing: self.closing[lane], place }
    }
}

impl Sweep<'_> {
    /// Shows `visit` the facets that a particle may rest on, and the nearest.
    pub(super) fn particle(&self, path: Path, visit: &mut dyn FnMut(Near<Spot>)) {
        dispatch!(self.level.token(), simd => particle(simd, self, path, visit));
    }

    /// Shows `visit` each edge that the one between two `ends` comes near.
    pub(super) fn edge(&self, ends: [Path; 2], visit: &mut dyn FnMut(Near<Passing>)) {
        dispatch!(self.level.token(), simd => edge(simd, self, ends, visit));
    }

    /// Shows `visit` each leaf with facets that what stays in `bounds` could meet, and their lanes.
    #[inline(always)]
    fn each_leaf(&self, bounds: Bounds, mut visit: impl FnMut(usize, u32)) {
        let bounds = bounds.grown(self.thickness + self.margins.loose);
        self.facets.tree.descend(
            #[inline(always)]
            |boxes, _| boxes.overlapping(bounds),
            #[inline(always)]
            |leaf, lanes| {
                visit(leaf, lanes);
                ControlFlow::Continue(())
            },
        );
    }

    /// How things lie that are an `offset` apart, which shrinks by `shrinking` in the step.
    #[inline(always)]
    fn lie<S: Simd>(
        &self,
        offset: Vec3Octet<S>,
        shrinking: Vec3Octet<S>,
        across: Vec3Octet<S>,
        place: Vec3Octet<S>,
    ) -> Nears<S> {
        let length = offset.length();
        let mut normal = offset * (Octet::splat(length.simd, 1.0) / length);
        let coincident = length.simd_le(self.coincident).to_bitmask() as u32;
        if coincident != 0 {
            normal = self.part(coincident, normal, across);
        }
        Nears { gap: length - self.thickness, normal, closing: shrinking.dot(normal), place }
    }

    #[cold]
    fn part<S: Simd>(&self, lanes: u32, mut normal: Vec3Octet<S>, across: Vec3Octet<S>) -> Vec3Octet<S> {
        set_bits(lanes).for_each(|lane| normal.set_lane(lane, (self.way_apart)(across.lane(lane))));
        normal
    }

    /// [`Margins::approach`] for some `lanes`. Returns those that are admitted.
    #[inline(always)]
    fn approach<S: Simd>(&self, simd: S, lanes: u32, at: impl Fn(Octet<S>) -> Nears<S>) -> (u32, Nears<S>) {
        let Margins { tight, loose } = self.margins;
        let zero = Octet::splat(simd, 0.0);
        let mut share = zero;
        let mut round = 0;
        loop {
            let near = at(share);
            let least = near.gap - max(near.closing, zero) * (-share + 1.0);
            let is_ahead: OctetMask<S> = near.gap.simd_ge(tight) & least.simd_le(0.0);
            if is_ahead.to_bitmask() as u32 & lanes == 0 || round == MOST_ROUNDS {
                let gap = share.simd_gt(0.0).select(max(near.gap + near.closing * share, zero), near.gap);
                return (least.simd_lt(loose).to_bitmask() as u32 & lanes, Nears { gap, ..near });
            }
            share = is_ahead.select(share + (near.gap - 0.5 * tight) / near.closing, share);
            round += 1;
        }
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, path: Path) -> Paths<S> {
    Paths { start: Vec3Octet::splat(simd, path.start), travel: Vec3Octet::splat(simd, path.travel) }
}

#[simd]
fn particle<S: Simd>(simd: S, sweep: &Sweep<'_>, path: Path, visit: &mut dyn FnMut(Near<Spot>)) {
    let mut nearest: Option<Near<Spot>> = None;
    let mut deepest: Option<Near<Spot>> = None;
    let mut faces = 0;
    let facets = sweep.facets;
    sweep.each_leaf(
        path.bounds(),
        #[inline(always)]
        |leaf, lanes| {
            let (lanes, nears) = sweep.approach(
                simd,
                lanes,
                #[inline(always)]
                |share| {
                    let point = splat(simd, path);
                    let [a, b, c] =
                        [facets.paths(simd, leaf, 0), facets.paths(simd, leaf, 1), facets.paths(simd, leaf, 2)];
                    let first = a.at(share);
                    let sides = [b.at(share) - first, c.at(share) - first];
                    let position = point.at(share) - first;
                    let weights = in_triangle(sides, position);
                    let offset = position - (sides[0] * weights.y + sides[1] * weights.z);
                    let travel = a.travel + (b.travel - a.travel) * weights.y + (c.travel - a.travel) * weights.z;
                    sweep.lie(offset, travel - point.travel, sides[0].cross(sides[1]), weights)
                },
            );
            let near = |lane: usize| {
                nears.lane(lane, |weights| Spot { facet: facets.tree.items()[leaf * OCTET + lane], weights })
            };
            let inside = nears.place.x.simd_gt(0.0) & nears.place.y.simd_gt(0.0) & nears.place.z.simd_gt(0.0);
            for lane in set_bits(lanes & inside.to_bitmask() as u32).take(MOST_FACETS - faces) {
                faces += 1;
                visit(near(lane));
            }
            // The edge of a facet beyond a nearer one would trip what slides over it.
            let least = nearest.map_or(f32::INFINITY, |own| own.gap);
            let nearer = set_bits(lanes & nears.gap.simd_lt(least).to_bitmask() as u32);
            if let Some(lane) = nearer.reduce(|best, lane| if nears.gap[lane] < nears.gap[best] { lane } else { best })
            {
                nearest = Some(near(lane));
            }
            let ends = nears.gap - nears.closing;
            for lane in set_bits(lanes & ends.simd_lt(-sweep.thickness).to_bitmask() as u32) {
                if deepest.is_none_or(|own| ends[lane] < own.gap - own.closing) {
                    deepest = Some(near(lane));
                }
            }
        },
    );
    nearest
        .filter(|near| near.place.weights.min_element() <= 0.0 || faces == MOST_FACETS)
        .into_iter()
        .for_each(&mut *visit);
    // What flies at an edge may be nearer to another that it only passes.
    deepest
        .filter(|own| faces == 0 && nearest.is_some_and(|near| near.normal != own.normal))
        .into_iter()
        .for_each(visit);
}

#[simd]
fn edge<S: Simd>(simd: S, sweep: &Sweep<'_>, ends: [Path; 2], visit: &mut dyn FnMut(Near<Passing>)) {
    sweep.each_leaf(
        ends[0].bounds().union(ends[1].bounds()),
        #[inline(always)]
        |leaf, lanes| {
            let facets = &sweep.facets.tree.items()[leaf * OCTET..];
            for side in 0..3 {
                let lanes = set_bits(lanes).fold(0, |owned, lane| owned | u32::from(facets[lane].owns(side)) << lane);
                if lanes == 0 {
                    continue;
                }
                let (lanes, nears) = sweep.approach(
                    simd,
                    lanes,
                    #[inline(always)]
                    |share| {
                        let [a, b] = [splat(simd, ends[0]), splat(simd, ends[1])];
                        let [c, d] =
                            [sweep.facets.paths(simd, leaf, side), sweep.facets.paths(simd, leaf, (side + 1) % 3)];
                        let first = b.at(share) - a.at(share);
                        let second = d.at(share) - c.at(share);
                        let apart = a.at(share) - c.at(share);
                        let [x, y] = between_segments(first, second, apart);
                        let shrinking = (c.travel + (d.travel - c.travel) * y) - (a.travel + (b.travel - a.travel) * x);
                        sweep.lie(
                            apart + first * x - second * y,
                            shrinking,
                            first.cross(second),
                            Vec3Octet { x, y, z: y },
                        )
                    },
                );
                for lane in set_bits(lanes) {
                    visit(
                        nears.lane(lane, |place| Passing { rows: facets[lane].side(side), shares: [place.x, place.y] }),
                    );
                }
            }
        },
    );
}

/// The share of the way along a `segment` from the origin at which it is nearest to `point`.
#[inline(always)]
fn along_segment<S: Simd>(segment: Vec3Octet<S>, point: Vec3Octet<S>) -> Octet<S> {
    clamp_unit(point.dot(segment) / (segment.dot(segment) + 1e-30))
}

/// The barycentric coordinates of the nearest point to `point` in a triangle with two sides from the origin.
#[inline(always)]
fn in_triangle<S: Simd>([b, c]: [Vec3Octet<S>; 2], point: Vec3Octet<S>) -> Vec3Octet<S> {
    let zero = Octet::splat(point.x.simd, 0.0);
    let shares = [along_segment(b, point), along_segment(c, point), along_segment(c - b, point - b)];
    let offsets = [point - b * shares[0], point - c * shares[1], point - b - (c - b) * shares[2]];
    let weights = [
        Vec3Octet { x: -shares[0] + 1.0, y: shares[0], z: zero },
        Vec3Octet { x: -shares[1] + 1.0, y: zero, z: shares[1] },
        Vec3Octet { x: zero, y: -shares[2] + 1.0, z: shares[2] },
    ];
    let mut best = weights[0];
    let mut least = offsets[0].dot(offsets[0]);
    for side in 1..3 {
        let distance = offsets[side].dot(offsets[side]);
        best = Vec3Octet::select(distance.simd_lt(least), weights[side], best);
        least = distance.simd_lt(least).select(distance, least);
    }
    let normal = b.cross(c);
    let whole = normal.dot(normal);
    let [y, z] = [point.cross(c).dot(normal), b.cross(point).dot(normal)];
    let x = whole - y - z;
    let is_inside = x.simd_gt(0.0) & y.simd_gt(0.0) & z.simd_gt(0.0);
    Vec3Octet::select(is_inside, Vec3Octet { x, y, z } * ((zero + 1.0) / whole), best)
}

/// The shares of the way along two segments at which they are nearest (Ericson 2005, section 5.1.9). The `first` starts
/// `apart` from the start of the `second`.
#[inline(always)]
fn between_segments<S: Simd>(first: Vec3Octet<S>, second: Vec3Octet<S>, apart: Vec3Octet<S>) -> [Octet<S>; 2] {
    let normal = first.cross(second);
    let squared = normal.dot(normal);
    let is_parallel = squared.simd_le(first.dot(first) * second.dot(second) * 1e-6);
    let guess =
        is_parallel.select(Octet::splat(squared.simd, 0.5), clamp_unit(second.cross(apart).dot(normal) / squared));
    let theirs = along_segment(second, apart + first * guess);
    [along_segment(first, second * theirs - apart), theirs]
}

#[cfg(test)]
mod plain {
    use anim_math::Random;

    use super::super::geometry::{self, weighted};
    use super::*;

    #[test]
    fn each_lane_has_the_nearest_points_of_its_triangle_and_of_its_segments() {
        let mut random = Random::new(3);
        for _ in 0..40 {
            let [b, mut c, point] = [(); 3].map(|()| [(); OCTET].map(|()| random.in_cube()));
            c[0] = b[0];
            let found: [_; OCTET] = dispatch!(SimdLevel::best().token(), simd => {
                let [b, c, point] = [b, c, point].map(|own| Vec3Octet::from_fn(simd, |lane| own[lane]));
                let [own, theirs] = between_segments(b, c, point);
                std::array::from_fn(|lane| (in_triangle([b, c], point).lane(lane), [own[lane], theirs[lane]]))
            });
            for (lane, (weights, shares)) in found.into_iter().enumerate() {
                let corners = [Vec3::ZERO, b[lane], c[lane]];
                let wanted = weighted(corners, geometry::in_triangle(corners, point[lane]));
                assert!(weighted(corners, weights).abs_diff_eq(wanted, 1e-4));

                let distance = |[own, theirs]: [f32; 2]| (point[lane] + b[lane] * own).distance(c[lane] * theirs);
                assert!((0..200).all(|_| distance([random.unit(), random.unit()]) > distance(shares) - 1e-5));
            }
        }
    }
}
