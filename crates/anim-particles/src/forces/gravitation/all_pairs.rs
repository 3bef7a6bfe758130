//! The exact sum, in which each pair is worked out once for both its ends.

use anim_math::simd::{LANES, Native, SimdLevel, Vec3Of, registers};
use anim_math::{Block, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::Body;
use super::pull::{Distance, softened_square};

/// The pairs are dealt into this many shares on any number of threads, so that sums are always in one order.
const SHARES: usize = 16;

/// The blocks whose bodies pass over all the later ones together.
const BAND: usize = 4;

/// Blocks that stay in the first-level cache while a band's bodies pass over them one by one.
const STRETCH: usize = 40;

/// x, y, z and mass.
type Points = [Block; 4];

#[derive(Clone, Debug, Default)]
pub(super) struct AllPairs {
    /// The last block is filled up with points of no mass.
    points: Vec<Points>,
    /// The accelerations from each share of the pairs.
    shares: [Vec<[Block; 3]>; SHARES],
}

impl AllPairs {
    pub(super) fn accelerate(&mut self, level: SimdLevel, bodies: &[Body], softening_squared: f32, pulls: &mut [Vec3]) {
        self.points.clear();
        self.points.extend(bodies.chunks(LANES).map(|bodies| {
            let mut points = Points::default();
            for (lane, body) in bodies.iter().enumerate() {
                let numbers = body.position.extend(body.mass).to_array();
                points.iter_mut().zip(numbers).for_each(|(column, number)| column.0[lane] = number);
            }
            points
        }));
        let points = &self.points;
        let tasks = self.shares.par_iter_mut().enumerate().with_min_len(if bodies.len() < 256 { SHARES } else { 1 });
        tasks.for_each(|(share, sums)| {
            sums.clear();
            sums.resize(points.len(), Default::default());
            for (index, band) in bodies.chunks(BAND * LANES).enumerate().skip(share).step_by(SHARES) {
                let points = &points[index * BAND..];
                let sums = &mut sums[index * BAND..];
                dispatch!(level.token(), simd => pull_each_other(simd, band, points, sums, softening_squared));
            }
        });
        for (index, pull) in pulls.iter_mut().enumerate() {
            let part =
                |sums: &Vec<[Block; 3]>| Vec3::from(sums[index / LANES].each_ref().map(|sum| sum.0[index % LANES]));
            *pull = self.shares.iter().map(part).sum();
        }
    }
}

/// Every pair with one end among `band`, with which `points` starts.
#[simd]
fn pull_each_other<S: Simd>(
    simd: S,
    band: &[Body],
    points: &[Points],
    sums: &mut [[Block; 3]],
    softening_squared: f32,
) {
    let blocks = band.len().div_ceil(LANES);
    let (own, points) = points.split_at(blocks);
    let (own_sums, sums) = sums.split_at_mut(blocks);
    let mut totals = [[Block::default(); 3]; BAND * LANES];
    // Within the band every pair is met from both ends, so one side's pulls are thrown away.
    pass_over(simd, band, &mut totals, own, own_sums, softening_squared);
    totals.fill(Default::default());
    for (points, sums) in points.chunks(STRETCH).zip(sums.chunks_mut(STRETCH)) {
        pass_over(simd, band, &mut totals, points, sums, softening_squared);
    }
    for (body, total) in totals[..band.len()].iter().enumerate() {
        for (sum, component) in own_sums[body / LANES].iter_mut().zip(total) {
            sum.0[body % LANES] += component.load(simd).reduce_sum();
        }
    }
}

/// Adds the pull of each of `bodies` to `sums`, and the pull of `points` on it to its total, lane by lane.
///
/// Three bodies are in hand at once, each at its own stage, so that no instruction waits long for another. That is
/// nearly twice as quick as one at a time.
#[simd]
fn pass_over<S: Simd>(
    simd: S,
    bodies: &[Body],
    totals: &mut [[Block; 3]; BAND * LANES],
    points: &[Points],
    sums: &mut [[Block; 3]],
    softening_squared: f32,
) {
    let position = |body: usize| bodies[body.min(bodies.len() - 1)].position;
    let mut stages = [(Native::<S>::splat(simd, 1.0), Distance::unit(simd)); STRETCH];
    for lanes in registers::<S>() {
        let first = Vec3Of::splat(simd, position(0));
        let second = Vec3Of::splat(simd, position(1));
        for ([x, y, z, _], (squared, distance)) in points.iter().zip(&mut stages) {
            let point = Vec3Of::load_native(simd, [x, y, z], &lanes);
            *distance = Distance::new(simd, softened_square::<S>(point - first, softening_squared));
            *squared = softened_square::<S>(point - second, softening_squared);
        }
        for (body, total) in totals[..bodies.len()].iter_mut().enumerate() {
            let this = Vec3Of::splat(simd, position(body));
            let later = Vec3Of::splat(simd, position(body + 2));
            let mass = bodies[body].mass;
            let mut own = Vec3Of::load_native(simd, total.each_ref(), &lanes);
            for (([x, y, z, masses], sum), (squared, distance)) in points.iter().zip(sums.iter_mut()).zip(&mut stages) {
                let strength = std::mem::replace(distance, Distance::new(simd, *squared)).inverse_cube();
                let point = Vec3Of::load_native(simd, [x, y, z], &lanes);
                *squared = softened_square::<S>(point - later, softening_squared);
                let towards = point - this;
                let before = Vec3Of::load_native(simd, sum.each_ref(), &lanes);
                (before - towards * (strength * mass)).store_native(sum.each_mut(), &lanes);
                own += towards * (strength * masses.load_native(simd, &lanes));
            }
            own.store_native(total.each_mut(), &lanes);
        }
    }
}
