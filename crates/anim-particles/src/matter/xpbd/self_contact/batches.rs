//! Pairs of particles eight at a time, no two of which share a particle.
//!
//! ```text
//! least = min(gap, |d0| + min(RECOVERY (gap - |d0|), FIRMEST h²))
//! depth = RELAXATION max(least - n·d, 0),  with n = d0 / |d0|
//! ```
//!
//! `d0` and `d` are the vector between the two at the start of the substep `h` and now. The normal is that of the start, so two
//! that have gone past each other are put back.

use anim_math::simd::{HalfBlock, OCTET, Octet, SimdLevel, Vec3Octet, from_records, max, min, to_records};
use anim_math::{Columns, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::pairs::Pair;
use crate::chunks::{Rows, vector_at};

/// Coulomb's coefficient of cloth on cloth.
const FRICTION: f32 = 0.3;

/// The share of an old overlap that is removed in a substep. All of it would throw the layers apart.
const RECOVERY: f32 = 0.3;

/// The most by which that accelerates a pair, in m/s². A pinch that cannot be undone would otherwise shake the whole cloth.
const FIRMEST: f32 = 2500.0;

/// The share of a depth that one pair removes. A particle has several, and in full they would overshoot together.
const RELAXATION: f32 = 0.8;

/// An unused lane has no gap.
#[derive(Clone, Debug, Default)]
struct Batch {
    /// Each end's row.
    ends: [[u32; OCTET]; 2],
    /// The share of a push that each end takes, which is below zero for the second.
    shares: [HalfBlock; 2],
    gap: HalfBlock,
    count: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Batches {
    /// No two batches of one colour share a particle either, so the processor need not wait for one to start the next.
    colours: Vec<Vec<Batch>>,
    /// For each row, a bit for each colour that it has.
    taken: Vec<u64>,
    /// The octets of rows that are in any pair.
    octets: Vec<usize>,
    /// Each row's position now and at the start of the substep, both padded.
    records: Vec<HalfBlock>,
}

impl Batches {
    /// `weights`, which are inverse masses, are by row. A particle keeps at most 64 of its `pairs`.
    pub(super) fn fill(&mut self, pairs: impl Iterator<Item = Pair>, weights: &[f32]) {
        let Self { colours, taken, octets, records } = self;
        colours.resize(u64::BITS as usize, Vec::new());
        colours.iter_mut().for_each(Vec::clear);
        taken.resize(weights.len().next_multiple_of(OCTET), 0);
        records.resize(taken.len(), HalfBlock::default());
        octets.clear();
        pairs.for_each(|Pair { rows, gap }| {
            let [a, b] = [rows[0] as usize, rows[1] as usize];
            let colour = (taken[a] | taken[b]).trailing_ones();
            let total = weights[a] + weights[b];
            let Some(batches) = colours.get_mut(colour as usize).filter(|_| total > 0.0) else { return };
            taken[a] |= 1 << colour;
            taken[b] |= 1 << colour;
            if batches.last().is_none_or(|batch| batch.count == OCTET) {
                batches.push(Batch { ends: rows.map(|row| [row; OCTET]), ..Batch::default() });
            }
            let Some(batch) = batches.last_mut() else { return };
            let lane = batch.count % OCTET;
            batch.count += 1;
            batch.ends[0][lane] = rows[0];
            batch.ends[1][lane] = rows[1];
            batch.shares[0].0[lane] = weights[a] / total;
            batch.shares[1].0[lane] = -weights[b] / total;
            batch.gap.0[lane] = gap;
        });
        if !colours[0].is_empty() {
            let has_any = |own: &mut [u64; OCTET]| std::mem::take(own) != [0; OCTET];
            octets.extend(
                taken.as_chunks_mut().0.iter_mut().enumerate().filter_map(|own| has_any(own.1).then_some(own.0)),
            );
        }
    }

    /// One pass. The pairs' rows count from the first of the `positions`, and `starts` are of the whole cloth.
    pub(super) fn solve(&mut self, level: SimdLevel, starts: &Columns, mut positions: Rows<'_, 3>, seconds: f32) {
        dispatch!(level.token(), simd => pass(simd, self, starts, &mut positions, seconds));
    }
}

#[simd]
fn pass<S: Simd>(simd: S, all: &mut Batches, starts: &Columns, positions: &mut Rows<'_, 3>, seconds: f32) {
    for &octet in &all.octets {
        let start = vector_at(simd, starts, 0, positions.first_octet() + octet);
        let records = to_records(simd, [positions.load_octet(simd, 0, octet), start]);
        for (lane, record) in all.records.as_chunks_mut::<OCTET>().0[octet].iter_mut().enumerate() {
            record.store(records[lane]);
        }
    }
    for batches in all.colours.iter().take_while(|own| !own.is_empty()) {
        solve(simd, batches, &mut all.records, seconds);
    }
    for &octet in &all.octets {
        let mut records = [Octet::splat(simd, 0.0); OCTET];
        for (lane, record) in all.records.as_chunks::<OCTET>().0[octet].iter().enumerate() {
            records[lane] = record.load(simd);
        }
        positions.store_octet(0, octet, from_records(simd, records)[0]);
    }
}

#[inline(always)]
fn solve<S: Simd>(simd: S, batches: &[Batch], records: &mut [HalfBlock], seconds: f32) {
    let most = Octet::splat(simd, FIRMEST * seconds * seconds);
    let zero = Octet::splat(simd, 0.0);
    for Batch { ends: [firsts, others], shares, gap, .. } in batches {
        let mut offsets = [zero; OCTET];
        for (lane, offset) in offsets.iter_mut().enumerate() {
            *offset = records[firsts[lane] as usize].load(simd) - records[others[lane] as usize].load(simd);
        }
        let [now, before] = from_records(simd, offsets);
        let gap = gap.load(simd);
        let distance = before.length();
        let normal = before * (Octet::splat(simd, 1.0) / (distance + 1e-20));
        let along = now.dot(normal);
        let recovery = min((gap - distance) * RECOVERY, most);
        let depth = max(min(gap, distance + recovery) - along, zero) * RELAXATION;
        let push = normal * depth - (now - normal * along).shortened(depth * FRICTION);
        let pushes = to_records(simd, [push, Vec3Octet::splat(simd, Vec3::ZERO)]);
        for (lane, &push) in pushes.iter().enumerate() {
            for (ends, shares) in [firsts, others].into_iter().zip(shares) {
                let record = &mut records[ends[lane] as usize];
                record.store(record.load(simd) + push * shares.0[lane]);
            }
        }
    }
}

/// One pair at a time.
#[cfg(test)]
mod plain {
    use anim_math::Random;

    use super::*;
    use crate::vectors::{Vectors, VectorsMut};

    const SECONDS: f32 = 0.006;

    /// What parts two particles, from the vector between them `before` the substep and `now`.
    fn push(before: Vec3, now: Vec3, gap: f32) -> Vec3 {
        let (normal, distance) = before.normalize_and_length();
        let recovery = (RECOVERY * (gap - distance)).min(FIRMEST * SECONDS * SECONDS);
        let depth = RELAXATION * (gap.min(distance + recovery) - now.dot(normal)).max(0.0);
        normal * depth - now.reject_from_normalized(normal).clamp_length_max(FRICTION * depth)
    }

    #[test]
    fn batches_part_their_pairs_as_one_by_one() {
        const COUNT: usize = 43;
        let mut random = Random::new(1);
        let starts: Vec<_> = (0..COUNT).map(|_| random.in_cube()).collect();
        let mut points: Vec<_> = starts.iter().map(|&start| start + random.in_cube() * 0.3).collect();
        let radii: Vec<_> = (0..COUNT).map(|_| random.between(0.4, 1.0)).collect();
        let weights: Vec<_> = (0..COUNT).map(|row| if row == 4 { 0.0 } else { random.between(0.5, 2.0) }).collect();
        // A chain, whose even links have the first colour.
        let links = (0..COUNT as u32 - 1).map(|row| [row, row + 1]);
        let [before, mut now] = [&starts, &points].map(|own| {
            let mut table = Columns::new(3);
            table.resize(COUNT);
            (0..COUNT).for_each(|row| VectorsMut::of(&mut table, 0).set(row, own[row]));
            table
        });
        let mut batches = Batches::default();
        let pair = |rows: [u32; 2]| Pair { rows, gap: radii[rows[0] as usize] + radii[rows[1] as usize] };
        batches.fill(links.clone().map(pair), &weights);
        batches.solve(SimdLevel::best(), &before, Rows::of(&mut now), SECONDS);

        for [a, b] in links.clone().step_by(2).chain(links.skip(1).step_by(2)).map(|rows| rows.map(|row| row as usize))
        {
            let push =
                push(starts[a] - starts[b], points[a] - points[b], radii[a] + radii[b]) / (weights[a] + weights[b]);
            points[a] += push * weights[a];
            points[b] -= push * weights[b];
        }
        (0..COUNT).for_each(|row| assert!(Vectors::of(&now, 0).at(row).abs_diff_eq(points[row], 1e-5), "{row}"));
    }
}
