//! The particles of two clusters that may touch in a step.

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, greatest_of, least_of, max, min, set_bits};
use anim_math::{Block, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::clusters::{Cluster, Clusters, Meeting};
use super::{Course, MARGIN, SHORTFALL};

/// Particles that are within this many times the distance at which they touch, at rest, are kept apart by their threads.
const NEIGHBOURS: f32 = 1.5;

/// Particles of two layers that overlap at rest are kept this share of that distance apart.
const NESTING: f32 = 0.97;

/// Clusters that are nearer than this many radii at rest stop together, so neither falls short of the other.
const IN_STEP: f32 = 20.0;

/// The meetings of clusters to a parallel task.
const CHUNK: usize = 512;

/// A task in a tighter wad than this lists only some of its pairs.
const MOST_PAIRS: usize = 64 * CHUNK;

/// Two particles, and the distance at which they touch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) rows: [u32; 2],
    pub(super) gap: f32,
}

/// A cluster's particles in the middle of the step, and how far they go in half of it.
#[derive(Clone, Debug, Default)]
struct Paths {
    middles: [Block; 3],
    travels: [Block; 3],
    /// Round the middles.
    low: Vec3,
    high: Vec3,
}

/// Working memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Search {
    /// For each cluster, one more than its place among the `paths`, or zero.
    places: Vec<u32>,
    paths: Vec<Paths>,
    /// What each task has found.
    lists: Vec<Vec<Pair>>,
}

impl Search {
    pub(super) fn run(&mut self, level: SimdLevel, clusters: &Clusters, course: Course<'_>) {
        let Self { places, paths, lists } = self;
        places.clear();
        places.resize(clusters.all().len(), 0);
        paths.clear();
        for cluster in clusters.meetings.iter().flat_map(|own| own.places) {
            if places[cluster as usize] == 0 {
                paths.push(Paths::of(&clusters.all()[cluster as usize], course));
                places[cluster as usize] = paths.len() as u32;
            }
        }
        let side = |cluster: u32| (&clusters.all()[cluster as usize], &paths[places[cluster as usize] as usize - 1]);
        lists.resize_with(clusters.meetings.len().div_ceil(CHUNK), Vec::new);
        let task = |(pairs, meetings): (&mut Vec<Pair>, &[Meeting])| {
            pairs.clear();
            dispatch!(level.token(), simd => list(simd, meetings, &side, pairs));
        };
        lists.par_iter_mut().zip(clusters.meetings.par_chunks(CHUNK)).for_each(task);
    }

    pub(super) fn count(&self) -> usize {
        self.lists.iter().map(Vec::len).sum()
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.lists.iter().flatten().copied()
    }
}

impl Paths {
    fn of(cluster: &Cluster, course: Course<'_>) -> Self {
        let mut paths = Self::default();
        course.positions.gather(&cluster.rows, paths.middles.each_mut().map(|own| &mut own.0));
        course.velocities.gather(&cluster.rows, paths.travels.each_mut().map(|own| &mut own.0));
        for (middles, travels) in paths.middles.iter_mut().zip(&mut paths.travels) {
            for (middle, travel) in middles.0.iter_mut().zip(&mut travels.0) {
                *travel *= 0.5 * course.seconds;
                *middle += *travel;
            }
        }
        paths.low = Vec3::from(paths.middles.each_ref().map(|own| least_of(&own.0)));
        paths.high = Vec3::from(paths.middles.each_ref().map(|own| greatest_of(&own.0)));
        paths
    }

    /// The square of each point's distance from the box round the middles.
    #[inline(always)]
    fn squared_distances<S: Simd>(&self, simd: S, points: Vec3Lanes<S>) -> Lanes<S> {
        let mut sum = Lanes::splat(simd, 0.0);
        for axis in 0..3 {
            let along = points.along(axis);
            let out = max(max(-along + self.low[axis], along - self.high[axis]), Lanes::splat(simd, 0.0));
            sum += out * out;
        }
        sum
    }
}

#[inline(always)]
fn lane_of([x, y, z]: &[Block; 3], lane: usize) -> Vec3 {
    Vec3::new(x.0[lane % LANES], y.0[lane % LANES], z.0[lane % LANES])
}

/// Each particle is taken as a ball about the middle of its path, as that is seen from the clusters' common motion.
#[simd]
fn list<'a, S: Simd>(
    simd: S,
    meetings: &[Meeting],
    side: &impl Fn(u32) -> (&'a Cluster, &'a Paths),
    pairs: &mut Vec<Pair>,
) {
    for &Meeting { places: [a, b], is_of_layers } in meetings {
        let (first, own) = side(a);
        let (second, other) = side(b);
        let common = (lane_of(&own.travels, 0) + lane_of(&other.travels, 0)) * 0.5;
        let apart = lane_of(&first.rest, 0).distance(lane_of(&second.rest, 0));
        let shortfall = if apart > IN_STEP * first.radii.0[0] { 2.0 * SHORTFALL * common.length() } else { 0.0 };
        let mut reaches = [Block::default(); 2];
        for (reach, (cluster, paths)) in reaches.iter_mut().zip([(first, own), (second, other)]) {
            let straying = (Vec3Lanes::load(simd, paths.travels.each_ref()) - Vec3Lanes::splat(simd, common)).length();
            reach.store(cluster.radii.load(simd) * MARGIN + straying + 0.5 * shortfall);
        }
        let middles = Vec3Lanes::load(simd, own.middles.each_ref());
        let reach = reaches[0].load(simd);
        let distances = own.squared_distances(simd, Vec3Lanes::load(simd, other.middles.each_ref()));
        let widest = reaches[1].load(simd) + greatest_of(&reaches[0].0);
        let candidates = distances.simd_lt(widest * widest).to_bitmask() as u32 & ((1 << second.count) - 1);
        let mut near = [0; LANES];
        let mut any = 0;
        for lane in set_bits(candidates) {
            let offsets = middles - Vec3Lanes::splat(simd, lane_of(&other.middles, lane));
            let reach = reach + reaches[1].0[lane % LANES];
            near[lane % LANES] = offsets.dot(offsets).simd_lt(reach * reach).to_bitmask() as u32;
            any |= u32::from(near[lane % LANES] != 0) << lane;
        }
        for lane in set_bits(any) {
            let at_rest =
                Vec3Lanes::load(simd, first.rest.each_ref()) - Vec3Lanes::splat(simd, lane_of(&second.rest, lane));
            let at_rest = at_rest.length();
            let gaps = first.radii.load(simd) + second.radii.0[lane % LANES];
            let strangers = at_rest.simd_gt(gaps * if is_of_layers { 0.0 } else { NEIGHBOURS }).to_bitmask() as u32;
            let gaps = min(gaps, at_rest * NESTING).to_array();
            let used = (1 << if a == b { lane } else { first.count }) - 1;
            for own in set_bits(near[lane % LANES] & strangers & used) {
                pairs.push(Pair { rows: [first.rows[own % LANES], second.rows[lane % LANES]], gap: gaps[own % LANES] });
            }
        }
        if pairs.len() > MOST_PAIRS {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::vectors::Vectors;

    const SIDE: u32 = 37;
    const SPACING: f32 = 0.02;
    const SECONDS: f32 = 0.004;

    fn columns(points: &[Vec3]) -> [Vec<f32>; 3] {
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect())
    }

    /// What is listed for a square sheet whose points have the position and the velocity that `motion` gives of where they are
    /// at rest, and by brute force the pairs that are not neighbours and touch in the step.
    fn listed_and_touching(motion: impl Fn(Vec3) -> [Vec3; 2]) -> (Vec<[u32; 2]>, BTreeSet<[u32; 2]>) {
        let rows = 0..SIDE * SIDE;
        let rest: Vec<_> =
            rows.clone().map(|row| Vec3::new((row % SIDE) as f32, 0.0, (row / SIDE) as f32) * SPACING).collect();
        let across = rows.clone().filter(|row| row % SIDE > 0).map(|row| [row - 1, row]);
        let threads: Vec<_> = across.chain((SIDE..SIDE * SIDE).map(|row| [row - SIDE, row])).collect();
        let [positions, velocities] = [0, 1].map(|part| rest.iter().map(|&own| motion(own)[part]).collect::<Vec<_>>());
        let tables = [&rest, &positions, &velocities].map(|points| columns(points));
        let vectors = |table: usize| Vectors(tables[table].each_ref().map(Vec::as_slice));

        let mut clusters = Clusters::new(vectors(0), &vec![0.5 * SPACING; rest.len()], &threads, 1000);
        let course = Course { positions: vectors(1), velocities: vectors(2), seconds: SECONDS };
        clusters.find_meetings(SimdLevel::best(), course);
        let mut search = Search::default();
        search.run(SimdLevel::best(), &clusters, course);
        let listed = search.pairs().map(|Pair { rows: [a, b], .. }| [a.min(b), a.max(b)]).collect();

        let touches = |&[a, b]: &[u32; 2]| {
            let [at_rest, start, speed] = [&rest, &positions, &velocities].map(|own| own[a as usize] - own[b as usize]);
            let is_near = |tenth: u8| (start + speed * (0.1 * f32::from(tenth) * SECONDS)).length() < SPACING;
            at_rest.length() > NEIGHBOURS * SPACING && (0..=10).any(is_near)
        };
        (listed, rows.flat_map(|b| (0..b).map(move |a| [a, b])).filter(touches).collect())
    }

    #[test]
    fn every_pair_that_touches_in_a_roll_of_cloth_is_listed_once() {
        for (pitch, speed) in [(0.015, 0.0), (0.019, 1.0), (0.03, 12.0)] {
            // A spiral, slantwise to the threads, whose outer turns close in on the inner.
            let (listed, touching) = listed_and_touching(|rest| {
                let [along, across] = [0.8 * rest.x + 0.6 * rest.z, 0.8 * rest.z - 0.6 * rest.x];
                let growth = pitch / std::f32::consts::TAU;
                let radius = (0.03 * 0.03 + 2.0 * growth * along).sqrt();
                let out = Vec3::new(libm::cosf(radius / growth), libm::sinf(radius / growth), 0.0);
                [out * radius + Vec3::Z * across, Vec3::Y * 3.0 - out * (speed * radius / 0.1)]
            });
            let set: BTreeSet<_> = listed.iter().copied().collect();
            assert!(touching.len() > 100 && set.len() == listed.len(), "{}", touching.len());
            assert_eq!(touching.difference(&set).count(), 0, "{pitch}");
        }
    }

    #[test]
    fn a_sheet_that_only_waves_has_no_pairs() {
        let (listed, _) =
            listed_and_touching(|rest| [rest + Vec3::Y * 0.02 * libm::sinf(20.0 * rest.x), Vec3::X * 5.0]);
        assert_eq!(listed.len(), 0);
    }

    #[test]
    fn a_sheet_that_is_all_at_one_point_lists_few_of_its_pairs() {
        let (listed, touching) = listed_and_touching(|_| [Vec3::ZERO; 2]);
        assert!(!listed.is_empty() && listed.len() < touching.len() / 3, "{} of {}", listed.len(), touching.len());
    }
}
