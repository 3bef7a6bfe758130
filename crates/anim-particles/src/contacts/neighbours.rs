//! Finding the pairs of spheres that are within a skin of touching.

use std::ops::Range;

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, min};
use anim_math::{Bounds, Vec3};
use fearless_simd::{dispatch, i32x16, mask32x8, prelude::*, u32x8, u32x16};
use fearless_simd_macros::simd;

use crate::chunks::first_lanes;
use crate::grid::{Grid, Runs};

/// A sphere with this many later neighbours lists only those that nearly touch, and stops at about twice as many. Spheres
/// that do not overlap never get there; it keeps any number that start at one point from making every pair.
const CROWDED: i32 = 24;

/// A grid's cells fit spheres up to this many times the size of the small ones. Larger spheres get a coarser grid.
const SIZES_IN_A_GRID: f32 = 2.5;

/// The radius that a tenth of the spheres are below, by an even sample; never zero.
pub(super) fn small_radius(radii: &[f32]) -> f32 {
    let mut sample = [f32::INFINITY; 128];
    let radii = radii.iter().step_by(radii.len() / sample.len() + 1).filter(|&&radius| radius > 0.0);
    let count = sample.iter_mut().zip(radii).map(|(place, &radius)| *place = radius).count();
    sample.sort_unstable_by(f32::total_cmp);
    if count == 0 { 1e-3 } else { sample[count / 10] }
}

/// Call [`Neighbours::sort`], put the spheres in its order, and call [`Neighbours::search`].
#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    grid: Grid,
    skin: f32,
    small_radius: f32,
    /// Of the spheres that fit the grid.
    largest_radius: f32,
    /// Those that do not: x, y, z and radius, and their places.
    large: Vec<[f32; 4]>,
    large_places: Vec<u32>,
    /// Every pair with a large sphere, in order.
    large_pairs: Vec<[u32; 2]>,
    coarser: Option<Box<Coarser>>,
}

/// A grid for the large spheres of a finer one.
#[derive(Clone, Debug, Default)]
struct Coarser {
    neighbours: Neighbours,
    columns: [Vec<f32>; 4],
}

/// Spheres in a grid's order, ready for [`for_pairs`]. A "place" is an index into that order.
pub(super) struct Search<'a> {
    neighbours: &'a Neighbours,
    /// The radius of a sphere that is too large for the grid is NaN, so that nothing is near it.
    columns: [&'a [f32]; 4],
}

impl Neighbours {
    /// The indices of the spheres with these x, y, z and radius, cell by cell.
    pub(super) fn sort(&mut self, [x, y, z, radii]: [&[f32]; 4], skin: f32) -> &[u32] {
        self.small_radius = small_radius(radii);
        let limit = SIZES_IN_A_GRID * self.small_radius;
        // The bits of a radius rise with it, and a maximum of integers is vectorised.
        let fitting = radii.iter().map(|&radius| if radius > 0.0 && radius <= limit { radius.to_bits() } else { 0 });
        (self.largest_radius, self.skin) = (f32::from_bits(fitting.fold(0, u32::max)), skin);
        self.grid.build(radii.len(), |index| Vec3::new(x[index], y[index], z[index]), 2.0 * self.largest_radius + skin);
        self.grid.order()
    }

    /// `columns` are those of the sorted spheres, with a block of padding.
    pub(super) fn search<'a>(&'a mut self, level: SimdLevel, columns: [&'a mut [f32]; 4]) -> Search<'a> {
        let [x, y, z, radii] = columns;
        self.large.clear();
        self.large_places.clear();
        self.large_pairs.clear();
        for (place, radius) in radii[..self.grid.order().len()].iter_mut().enumerate() {
            if *radius > self.largest_radius {
                self.large.push([x[place], y[place], z[place], std::mem::replace(radius, f32::NAN)]);
                self.large_places.push(place as u32);
            }
        }
        if !self.large.is_empty() {
            self.list_large_pairs(level, [x, y, z, radii]);
        }
        Search { neighbours: self, columns: [x, y, z, radii] }
    }

    fn list_large_pairs(&mut self, level: SimdLevel, [x, y, z, radii]: [&[f32]; 4]) {
        let mut add = |a: u32, b: u32| self.large_pairs.push([a.min(b), a.max(b)]);
        for (sphere, &place) in self.large.iter().zip(&self.large_places) {
            let (center, radius) = (Vec3::from_slice(sphere), sphere[3]);
            let around = Bounds::around([center]).grown(radius + self.largest_radius + self.skin);
            // As with small spheres, it stops at more than could be there without lying inside it or each other.
            let (across, shell) =
                ((radius + self.small_radius + self.skin) / self.small_radius, 2.0 + self.skin / self.small_radius);
            let (mut room, mut room_inside) = (4.0 * across * across * shell, 2 * CROWDED);
            for other in self.grid.rows_in(around).flatten() {
                let (reach, squared) = (
                    radius + radii[other] + self.skin,
                    center.distance_squared(Vec3::new(x[other], y[other], z[other])),
                );
                if squared < reach * reach {
                    add(place, other as u32);
                    (room, room_inside) = (room - 1.0, room_inside - i32::from(squared < radius * radius));
                    if room < 0.0 || room_inside == 0 {
                        break;
                    }
                }
            }
        }
        let mut add_large = |a: u32, b: u32| add(self.large_places[a as usize], self.large_places[b as usize]);
        self.coarser.get_or_insert_default().find(level, &self.large, self.skin, &mut add_large);
        self.large_pairs.sort_unstable();
    }
}

impl Coarser {
    /// Shows `visit` the indices of every pair of `spheres`.
    fn find(&mut self, level: SimdLevel, spheres: &[[f32; 4]], skin: f32, visit: &mut dyn FnMut(u32, u32)) {
        for (number, column) in self.columns.iter_mut().enumerate() {
            column.clear();
            column.extend(spheres.iter().map(|sphere| sphere[number]));
        }
        let order = self.neighbours.sort(self.columns.each_ref().map(Vec::as_slice), skin);
        for (number, column) in self.columns.iter_mut().enumerate() {
            column.clear();
            column.extend(order.iter().map(|&index| spheres[index as usize][number]).chain([0.0; LANES]));
        }
        let search = self.neighbours.search(level, self.columns.each_mut().map(Vec::as_mut_slice));
        let order = search.neighbours.grid.order();
        let mut visit = |a: u32, b: u32| visit(order[a as usize], order[b as usize]);
        dispatch!(level.token(), simd => for_pairs(simd, &search, 0..spheres.len(), &mut visit));
    }
}

impl Search<'_> {
    /// The end of the places that any of `places` may be paired with.
    pub(super) fn reach(&self, places: Range<usize>) -> usize {
        let [.., farthest] = self.neighbours.grid.runs_after(places.end - 1..places.end, &Runs::default());
        self.large_pairs(places).iter().map(|pair| pair[1] as usize + 1).fold(farthest.end, usize::max)
    }

    fn large_pairs(&self, places: Range<usize>) -> &[[u32; 2]] {
        let pairs = &self.neighbours.large_pairs;
        let start_of = |place: usize| pairs.partition_point(|pair| (pair[0] as usize) < place);
        &pairs[start_of(places.start)..start_of(places.end)]
    }
}

/// Candidates between looks at how crowded a block is.
const STRETCH: usize = 32;

/// A block of spheres whose pairs are being found.
struct Seekers<S: Simd> {
    first: usize,
    centers: Vec3Lanes<S>,
    /// NaN in a lane that is not to be paired.
    radius: Lanes<S>,
    counts: i32x16<S>,
    /// Each is a candidate's number in its stretch, times the lanes, plus the lane that it is near.
    found: [u32; (STRETCH + 1) * LANES],
}

/// Shows `visit` every pair whose earlier sphere is in `places`, that one first.
///
/// A block of spheres is tested at once against each sphere that could be near any of them (Páll and Hess 2013).
#[inline(always)]
pub(super) fn for_pairs<S: Simd>(simd: S, search: &Search<'_>, places: Range<usize>, mut visit: impl FnMut(u32, u32)) {
    let ([x, y, z, radii], nan, zero) = (search.columns, Lanes::splat(simd, f32::NAN), i32x16::splat(simd, 0));
    let mut seekers =
        Seekers { first: 0, centers: Vec3Lanes::splat(simd, Vec3::ZERO), radius: nan, counts: zero, found: [0; _] };
    let mut runs = Runs::default();
    for first in places.clone().step_by(LANES) {
        let block = first..places.end.min(first + LANES);
        seekers.centers = Vec3Lanes { x: window(simd, x, first), y: window(simd, y, first), z: window(simd, z, first) };
        seekers.radius = first_lanes(simd, block.len()).select(window(simd, radii, first), nan);
        (seekers.first, seekers.counts) = (first, zero);
        runs = search.neighbours.grid.runs_after(block, &runs);
        for run in &runs {
            for start in run.clone().step_by(STRETCH) {
                let Some(count) = test(simd, search, &mut seekers, start..run.end.min(start + STRETCH)) else { break };
                for code in &seekers.found[..count] {
                    visit(first as u32 + code % LANES as u32, start as u32 + code / LANES as u32);
                }
            }
        }
    }
    for &[first, second] in search.large_pairs(places) {
        visit(first, second);
    }
}

/// Lists the pairs with a stretch of `others` and counts them; none if no sphere of the block wants any more.
#[simd]
#[inline(never)]
fn test<S: Simd>(simd: S, search: &Search<'_>, seekers: &mut Seekers<S>, others: Range<usize>) -> Option<usize> {
    let Seekers { first, centers, radius, mut counts, .. } = *seekers;
    let (open, skin) = (radius.simd_ge(0.0) & counts.simd_lt(2 * CROWDED), Lanes::splat(simd, search.neighbours.skin));
    if !open.any_true() {
        return None;
    }
    let reach = radius + counts.simd_lt(CROWDED).select(skin, min(radius * 0.5, skin));
    let reach = open.select(reach, Lanes::splat(simd, f32::NAN));
    let [x, y, z, radii] = search.columns;
    let (x, y, z, radii) = (&x[others.clone()], &y[others.clone()], &z[others.clone()], &radii[others.clone()]);
    let lanes = u32x16::from_fn(simd, |lane| lane as u32);
    let (mut codes, mut listed) = (lanes, 0);
    for (other, (((&x, &y), &z), &other_radius)) in others.zip(x.iter().zip(y).zip(z).zip(radii)) {
        let (apart, reach) = (centers - Vec3Lanes::splat(simd, Vec3::new(x, y, z)), reach + other_radius);
        let mut near = apart.dot(apart).simd_lt(reach * reach);
        if other < first + LANES {
            near &= lanes.simd_lt((other - first) as u32);
        }
        // Every candidate writes a whole block of codes, and only its own are kept, so nothing branches.
        let (near_halves, code_halves) = (simd.split_mask32x16(near), codes.split());
        let room = &mut seekers.found[listed % (STRETCH * LANES)..][..LANES];
        let low = keep(room, code_halves.0, near_halves.0);
        listed += low + keep(&mut room[low.min(8)..], code_halves.1, near_halves.1);
        (counts, codes) = (near.select(counts + 1, counts), codes + LANES as u32);
    }
    seekers.counts = counts;
    Some(listed)
}

#[inline(always)]
fn keep<S: Simd>(room: &mut [u32], codes: u32x8<S>, chosen: mask32x8<S>) -> usize {
    codes.compress(chosen).store_slice(&mut room[..8]);
    chosen.to_bitmask().count_ones() as usize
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
                let size = if oddities & 2 == 2 && index % 40 == 3 { random.between(1.0, 12.0).min(6.0 * spread) } else { 1.0 };
                (random.in_cube() * spread + far).extend(random.between(0.02, 0.04) * size).to_array()
            };
            let spheres: Vec<[f32; 4]> = (0..count).map(sphere).collect();
            let (mut level, mut found) = (Coarser::default(), Vec::new());
            level.find(SimdLevel::best(), &spheres, 0.02, &mut |a, b| found.push((a.min(b) as usize, a.max(b) as usize)));
            found.sort_unstable();
            let is_near = |&(a, b): &(usize, usize)| Vec3::from_slice(&spheres[a]).distance(Vec3::from_slice(&spheres[b])) < spheres[a][3] + spheres[b][3] + 0.02;
            let want: Vec<_> = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).filter(is_near).collect();
            prop_assert_eq!(found, want);
        }
    }
}
