//! Finding the pairs of spheres that are within a skin of touching.

use std::ops::Range;

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, min};
use anim_math::{Bounds, Vec3};
use fearless_simd::{dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::chunks::first_lanes;
use crate::grid::Grid;

/// Pairs are listed by their earlier sphere, so many spheres to a list.
pub(super) const LIST_SPHERES: usize = 512;

/// A sphere with this many later neighbours lists only those that nearly touch, and stops at about twice as many. Spheres
/// that do not overlap never get there; it keeps any number that start at one point from making every pair.
const CROWDED: f32 = 24.0;

/// A grid's cells fit spheres up to this many times the size of the small ones. Larger spheres get a coarser grid.
const SIZES_IN_A_GRID: f32 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sphere {
    pub(super) center: Vec3,
    pub(super) radius: f32,
}

/// The radius that a tenth of the spheres are below, by an even sample; never zero.
pub(super) fn small_radius(spheres: &[Sphere]) -> f32 {
    let mut sample = [f32::INFINITY; 128];
    let radii = spheres
        .iter()
        .step_by(spheres.len() / sample.len() + 1)
        .map(|sphere| sphere.radius)
        .filter(|&radius| radius > 0.0);
    let count = sample.iter_mut().zip(radii).map(|(place, radius)| *place = radius).count();
    sample.sort_unstable_by(f32::total_cmp);
    if count == 0 { 1e-3 } else { sample[count / 10] }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    grid: Grid,
    /// The x, y, z and radius of the spheres in the grid's order, and a block of padding. The radius of one that is
    /// too large for this grid is NaN, so that nothing is near it.
    columns: [Vec<f32>; 4],
    lists: Vec<Vec<[u32; 2]>>,
    large: Vec<Sphere>,
    large_places: Vec<u32>,
    coarser: Option<Box<Neighbours>>,
}

impl Neighbours {
    /// The spheres' indices, cell by cell.
    pub(super) fn order(&self) -> &[u32] {
        self.grid.order()
    }

    /// Pairs of places in [`Neighbours::order`], the earlier first; one list to [`LIST_SPHERES`] places.
    pub(super) fn lists(&self) -> &[Vec<[u32; 2]>] {
        &self.lists[..self.order().len().div_ceil(LIST_SPHERES)]
    }

    pub(super) fn find(&mut self, level: SimdLevel, spheres: &[Sphere], skin: f32) {
        let limit = SIZES_IN_A_GRID * small_radius(spheres);
        let largest = spheres.iter().map(|sphere| sphere.radius).filter(|&radius| radius <= limit).fold(0.0, f32::max);
        self.grid.build(spheres.len(), |index| spheres[index].center, 2.0 * largest + skin);

        self.large.clear();
        self.large_places.clear();
        self.columns.iter_mut().for_each(|column| column.resize(spheres.len() + LANES, 0.0));
        let [x, y, z, radii] = self.columns.each_mut().map(Vec::as_mut_slice);
        for (place, &index) in self.grid.order().iter().enumerate() {
            let sphere = spheres[index as usize];
            (x[place], y[place], z[place], radii[place]) =
                (sphere.center.x, sphere.center.y, sphere.center.z, sphere.radius);
            if sphere.radius > limit {
                radii[place] = f32::NAN;
                self.large.push(sphere);
                self.large_places.push(place as u32);
            }
        }

        let count = spheres.len().div_ceil(LIST_SPHERES);
        self.lists.resize_with(self.lists.len().max(count), Vec::new);
        let search = Search { grid: &self.grid, columns: &self.columns, skin };
        self.lists[..count].par_iter_mut().enumerate().for_each(|(index, list)| {
            let places = index * LIST_SPHERES..((index + 1) * LIST_SPHERES).min(spheres.len());
            dispatch!(level.token(), simd => list_small_pairs(simd, &search, places, list));
        });
        if !self.large.is_empty() {
            self.list_large_pairs(level, largest, skin);
        }
    }

    fn list_large_pairs(&mut self, level: SimdLevel, largest_small: f32, skin: f32) {
        let mut add = |a: u32, b: u32| self.lists[a.min(b) as usize / LIST_SPHERES].push([a.min(b), a.max(b)]);
        let [x, y, z, radii] = &self.columns;
        for (sphere, &place) in self.large.iter().zip(&self.large_places) {
            let around = Bounds::around([sphere.center]).grown(sphere.radius + largest_small + skin);
            for other in self.grid.rows_in(around).flatten() {
                let reach = sphere.radius + radii[other] + skin;
                if sphere.center.distance_squared(Vec3::new(x[other], y[other], z[other])) < reach * reach {
                    add(place, other as u32);
                }
            }
        }
        let coarser = self.coarser.get_or_insert_default();
        coarser.find(level, &self.large, skin);
        for pair in coarser.lists().iter().flatten() {
            let [a, b] = pair.map(|place| self.large_places[coarser.order()[place as usize] as usize]);
            add(a, b);
        }
    }
}

struct Search<'a> {
    grid: &'a Grid,
    columns: &'a [Vec<f32>; 4],
    skin: f32,
}

/// Tests a block of spheres at once against each sphere that could be near any of them (Páll and Hess 2013).
#[simd]
fn list_small_pairs<S: Simd>(simd: S, search: &Search<'_>, places: Range<usize>, list: &mut Vec<[u32; 2]>) {
    /// Candidates between looks at how crowded the block is.
    const STRETCH: usize = 32;
    let [x, y, z, radii] = search.columns.each_ref().map(Vec::as_slice);
    let (lane_numbers, mut listed) = (u32x16::from_fn(simd, |lane| lane as u32), 0);
    let (zero, one) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0));
    for first in places.clone().step_by(LANES) {
        let block = first..places.end.min(first + LANES);
        let centers = Vec3Lanes { x: window(simd, x, first), y: window(simd, y, first), z: window(simd, z, first) };
        let (radius, own_places) = (window(simd, radii, first), lane_numbers + first as u32);
        let (usable, mut counts) = (first_lanes(simd, block.len()) & radius.simd_ge(zero), zero);
        for run in search.grid.runs_after(block) {
            for start in run.clone().step_by(STRETCH) {
                let (others, open) = (start..run.end.min(start + STRETCH), usable & counts.simd_lt(2.0 * CROWDED));
                if !open.any_true() {
                    break;
                }
                let reach =
                    radius + counts.simd_lt(CROWDED).select(zero + search.skin, min(radius * 0.5, zero + search.skin));
                // Every candidate writes a whole block of pairs, and only its own are kept, so nothing branches.
                list.resize(list.len().max(listed + (STRETCH + 1) * LANES), [0; 2]);
                let candidates =
                    x[others.clone()].iter().zip(&y[others.clone()]).zip(&z[others.clone()]).zip(&radii[others]);
                for (other, (((&x, &y), &z), &other_radius)) in (start as u32..).zip(candidates) {
                    let (apart, reach) = (centers - Vec3Lanes::splat(simd, Vec3::new(x, y, z)), reach + other_radius);
                    let near = apart.dot(apart).simd_lt(reach * reach) & own_places.simd_lt(other) & open;
                    let (low, high) = own_places.compress(near).interleave(other);
                    let room = list[listed..listed + LANES].as_flattened_mut();
                    low.store_slice(&mut room[..LANES]);
                    high.store_slice(&mut room[LANES..]);
                    listed += near.to_bitmask().count_ones() as usize;
                    counts += near.select(one, zero);
                }
            }
        }
    }
    list.truncate(listed);
}

#[inline(always)]
fn window<S: Simd>(simd: S, column: &[f32], start: usize) -> Lanes<S> {
    Lanes::from_slice(simd, &column[start..start + LANES])
}

#[cfg(test)]
mod tests {
    use anim_math::Random;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_grid_finds_what_brute_force_finds(seed in any::<u64>(), count in 0..1200usize, spread in 0.5f32..4.0, oddities in 0..4) {
            let mut random = Random::new(seed);
            let sphere = |index: usize| {
                let far = if oddities & 1 == 1 && index % 50 < 2 { 1e6 } else { 0.0 };
                let size = if oddities & 2 == 2 && index % 40 == 3 { random.between(1.0, 12.0) } else { 1.0 };
                Sphere { center: random.in_cube() * spread + far, radius: random.between(0.02, 0.04) * size }
            };
            let spheres: Vec<Sphere> = (0..count).map(sphere).collect();
            let mut neighbours = Neighbours::default();
            neighbours.find(SimdLevel::best(), &spheres, 0.02);
            let indices = |pair: &[u32; 2]| pair.map(|place| neighbours.order()[place as usize] as usize);
            let mut found: Vec<_> = neighbours.lists().iter().flatten().map(indices).map(|[a, b]| (a.min(b), a.max(b))).collect();
            found.sort_unstable();
            let is_near = |&(a, b): &(usize, usize)| spheres[a].center.distance(spheres[b].center) < spheres[a].radius + spheres[b].radius + 0.02;
            let want: Vec<_> = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).filter(is_near).collect();
            prop_assert_eq!(found, want);
        }
    }
}
