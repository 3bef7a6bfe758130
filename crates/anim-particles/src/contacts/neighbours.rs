//! The broad phase: finding the pairs of spheres that may touch during a segment.
//!
//! Spheres are sorted into a grid by the middles of their paths. Two are paired if they are within their margins of
//! touching, or move against each other fast enough to get there. Paths that are too large for the cells, by size or
//! by speed, ask the grid one at a time, and meet each other in a coarser grid.

use std::ops::Range;

use anim_math::simd::{OCTET, Octet, SimdLevel, Vec3Octet};
use anim_math::{Bounds, Vec3};
use fearless_simd::{dispatch, i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;

use super::records::{Path, PathOf, Row};
use crate::checkpoint::{Reader, Writer};
use crate::chunks::first_of_octet;
use crate::grid::{Cursors, Grid};

/// A sphere with this many later neighbours lists only those that nearly touch, and stops at about twice as many.
/// Spheres that do not overlap never get there; it keeps any number that start at one point from making every pair.
const CROWDED: i32 = 24;

/// A grid's cells fit paths up to this many times the size of the small ones.
const SIZES_IN_A_GRID: f32 = 3.5;

/// Two paths in a grid are paired if `d² < R² + SPEED_WEIGHT s²`, where `d` is between their middles, `R` is the sum
/// of their fat radii and `s` is between their half travels. That holds wherever `d < R / 1.16 + s`.
const SPEED_WEIGHT: f32 = 4.0;
const LEAST_FATNESS: f32 = 1.16;

/// A pair is close if it would be paired with this share of its fat radii, which is little more than its radii.
const CLOSE: f32 = 0.865;

/// The bit of a pair's code that says that it is close.
const IS_CLOSE: u32 = 1 << 31;

impl Path {
    /// The radius of a ball that holds it.
    pub(super) fn extent(&self) -> f32 {
        self.fat_radius + self.half_travel.length()
    }

    /// Whether the two come within their fat radii, with some allowance for a fast one being turned aside.
    #[inline]
    fn may_meet(&self, other: &Self) -> bool {
        let apart = other.center - self.center;
        let travel = other.half_travel - self.half_travel;
        let nearest = apart - travel * (apart.dot(travel) / travel.length_squared().max(1e-30)).clamp(-1.0, 1.0);
        let reach =
            self.fat_radius + other.fat_radius + (0.5 * travel.length()).min(self.fat_radius.min(other.fat_radius));
        nearest.length_squared() < reach * reach
    }
}

/// Call [`Neighbours::sort`], put the paths in its order, and call [`Neighbours::set_large_aside`]. A "place" is an
/// index into that order.
#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours {
    pub(super) grid: Grid,
    /// The extent of the small paths, and the most that fits the grid.
    extents: [f32; 2],
    /// The paths that do not fit, and their places.
    large: Vec<Path>,
    large_places: Vec<u32>,
    /// Every pair with a large path, in order.
    large_pairs: Vec<[u32; 2]>,
    coarser: Option<Box<Finder>>,
}

/// A broad phase for a list of paths that stays in its own order.
#[derive(Clone, Debug, Default)]
pub(super) struct Finder {
    neighbours: Neighbours,
    sorted: Vec<Path>,
}

/// Paths in a grid's order, ready for [`for_pairs`].
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) neighbours: &'a Neighbours,
    pub(super) paths: &'a [Path],
}

impl Neighbours {
    /// Sorts `count` paths by cell. `center` is the same as that of `path`, and quicker. `spare` is working memory
    /// for as many paths.
    pub(super) fn sort(
        &mut self,
        count: usize,
        path: impl Fn(usize) -> Path,
        center: impl Fn(usize) -> Vec3 + Sync,
        spare: &mut [Path],
    ) {
        let mut sample = [0.0; 256];
        let extents = (0..count).step_by(count / sample.len() + 1).map(|index| path(index).extent());
        let len = sample
            .iter_mut()
            .zip(extents.filter(|own| own.is_finite()))
            .map(|(place, own)| *place = own)
            .count()
            .max(1);
        let sample = &mut sample[..len];
        sample.sort_unstable_by(f32::total_cmp);
        // A few paths that are larger than the rest are not worth larger cells.
        let largest = sample[len - 1].min(1.3 * sample[len * 19 / 20]).min(SIZES_IN_A_GRID * sample[len / 10]);
        self.extents = [sample[len / 10], largest * 1.03];
        self.grid.build_in(count, center, 2.0 * self.extents[1], bytemuck::cast_slice_mut(spare));
    }

    /// Lists the pairs of the sorted `paths` that are too large for the grid, and hides those paths from it.
    pub(super) fn set_large_aside(&mut self, level: SimdLevel, paths: &mut [Path]) {
        self.large.clear();
        self.large_places.clear();
        self.large_pairs.clear();
        for (place, path) in paths[..self.grid.len()].iter_mut().enumerate() {
            let room = self.extents[1] - path.fat_radius;
            if room < 0.0 || path.half_travel.length_squared() > room * room {
                self.large.push(*path);
                self.large_places.push(place as u32);
                path.fat_radius = f32::NAN;
            }
        }
        if self.large.is_empty() {
            return;
        }
        let mut pairs = std::mem::take(&mut self.large_pairs);
        let mut add = |a: u32, b: u32| pairs.push([a.min(b), a.max(b)]);
        for (path, &place) in self.large.iter().zip(&self.large_places) {
            Search { neighbours: self, paths }.visit_fitting(path, |other| add(place, other));
        }
        let mut add_large = |a: u32, b: u32| add(self.large_places[a as usize], self.large_places[b as usize]);
        self.coarser.get_or_insert_default().find(level, &self.large, &mut add_large);
        pairs.sort_unstable();
        self.large_pairs = pairs;
    }

    pub(super) fn save(&self, writer: &mut Writer) {
        self.grid.save(writer);
        writer.value(self.extents);
        writer.list(&self.large);
        writer.list(&self.large_places);
    }

    pub(super) fn restored(reader: &mut Reader<'_>) -> Option<Self> {
        let grid = Grid::restored(reader)?;
        let extents = reader.value()?;
        Some(Self { grid, extents, large: reader.list()?, large_places: reader.list()?, ..Self::default() })
    }
}

impl Finder {
    /// Shows `visit` the indices of every pair of `paths`.
    pub(super) fn find(&mut self, level: SimdLevel, paths: &[Path], visit: &mut dyn FnMut(u32, u32)) {
        if paths.len() < 2 {
            return;
        }
        // A large sphere's margin is thin for its size.
        let path = |index: usize| {
            let own = paths[index];
            Path { fat_radius: own.fat_radius.max((own.fat_radius - own.margin) * LEAST_FATNESS), ..own }
        };
        self.sorted.resize(paths.len(), Path::default());
        self.neighbours.sort(paths.len(), path, |index| paths[index].center, &mut self.sorted);
        self.sorted.clear();
        self.sorted.extend(self.neighbours.grid.order().iter().map(|&index| path(index as usize)));
        self.neighbours.set_large_aside(level, &mut self.sorted);
        let search = Search { neighbours: &self.neighbours, paths: &self.sorted };
        let order = self.neighbours.grid.order();
        let mut visit = |a: u32, b: u32, _| visit(order[a as usize], order[b as usize]);
        dispatch!(level.token(), simd => for_pairs(simd, search, 0..paths.len(), &mut visit));
    }
}

impl Search<'_> {
    /// The end of the places that any of `places` may be paired with.
    pub(super) fn reach(&self, places: Range<usize>) -> usize {
        let [.., farthest] = self.neighbours.grid.runs_after(places.end - 1..places.end, &mut Cursors::default());
        self.large_pairs(places).iter().map(|pair| pair[1] as usize + 1).fold(farthest.end, usize::max)
    }

    /// The places of at least those paths in the grid that reach into `bounds`.
    pub(super) fn places_near(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        self.neighbours.grid.rows_in(bounds.grown(self.neighbours.extents[1])).flatten()
    }

    /// Whether the grid paired two paths, unless they were crowded.
    pub(super) fn are_paired(&self, one: usize, other: usize) -> bool {
        let (Some(one), Some(other)) = (self.paths.get(one), self.paths.get(other)) else { return false };
        let reach = one.fat_radius + other.fat_radius;
        one.center.distance_squared(other.center) - one.half_travel.distance_squared(other.half_travel) * SPEED_WEIGHT
            < reach * reach
    }

    fn large_pairs(&self, places: Range<usize>) -> &[[u32; 2]] {
        let pairs = &self.neighbours.large_pairs;
        let start_of = |place: usize| pairs.partition_point(|pair| (pair[0] as usize) < place);
        &pairs[start_of(places.start)..start_of(places.end)]
    }

    /// Shows `visit` the place of each sphere that `path` may meet, if they stay at the middles of their own paths.
    /// Returns how many it tested.
    pub(super) fn visit_still(&self, path: &Path, mut visit: impl FnMut(u32)) -> usize {
        let Neighbours { large, large_places, .. } = self.neighbours;
        for (other, &place) in large.iter().zip(large_places) {
            if path.may_meet(&Path { half_travel: Vec3::ZERO, ..*other }) {
                visit(place);
            }
        }
        large.len() + self.visit_near(path, 0.0, visit)
    }

    /// Shows `visit` the place of each path in the grid that `path` may meet.
    fn visit_fitting(&self, path: &Path, visit: impl FnMut(u32)) {
        self.visit_near(path, 1.0, visit);
    }

    /// The paths in the grid make a `share` of their travel.
    fn visit_near(&self, path: &Path, share: f32, mut visit: impl FnMut(u32)) -> usize {
        let [small, largest] = self.neighbours.extents;
        let ends = [path.center - path.half_travel, path.center + path.half_travel];
        let around = Bounds::around(ends).grown(path.fat_radius + largest);
        // As in a crowd of small spheres, it stops at more than could be there without lying inside it or each other.
        let across = path.fat_radius / small + 1.0;
        let mut room = 12.0 * across * across * (1.0 + path.half_travel.length() / (across * small));
        let mut room_inside = 2 * CROWDED;
        let mut tested = 0;
        for place in self.neighbours.grid.rows_in(around).flatten() {
            let other = &self.paths[place];
            tested += 1;
            if path.may_meet(&Path { half_travel: other.half_travel * share, ..*other }) {
                visit(place as u32);
                room -= 1.0;
                room_inside -= i32::from(
                    other.center.distance(ends[0]) < path.fat_radius - path.margin - path.half_travel.length(),
                );
                if room < 0.0 || room_inside == 0 {
                    break;
                }
            }
        }
        tested
    }
}

/// Candidates between looks at how crowded a block is.
const STRETCH: usize = 48;

/// Room for the pairs of a stretch. A power of two is quick to keep an index within.
const FOUND: usize = (STRETCH * OCTET).next_power_of_two();

/// A block of paths whose pairs are being found.
struct Seekers<S: Simd> {
    first: usize,
    /// The fat radius is NaN in a lane that is not to be paired.
    paths: PathOf<Octet<S>>,
    counts: i32x8<S>,
    /// Each is a candidate's number in its stretch, times the lanes, plus the lane that it is near.
    found: [u32; FOUND + OCTET],
}

/// Shows `visit` every pair whose earlier path is in `places`, that one first, and whether it is close.
///
/// A block is tested at once against each path that could be near any of it (Páll and Hess 2013).
#[inline(always)]
pub(super) fn for_pairs<S: Simd>(
    simd: S,
    search: Search<'_>,
    places: Range<usize>,
    mut visit: impl FnMut(u32, u32, bool),
) {
    let zero = i32x8::splat(simd, 0);
    let mut seekers = Seekers { first: 0, paths: block_from(simd, search.paths, 0), counts: zero, found: [0; _] };
    let mut cursors = Cursors::default();
    for first in places.clone().step_by(OCTET) {
        let block = first..places.end.min(first + OCTET);
        seekers.paths = block_from(simd, search.paths, first);
        seekers.paths.fat_radius =
            first_of_octet(simd, block.len()).select(seekers.paths.fat_radius, Octet::splat(simd, f32::NAN));
        seekers.first = first;
        seekers.counts = zero;
        for run in search.neighbours.grid.runs_after(block, &mut cursors) {
            for start in run.clone().step_by(STRETCH) {
                let others = &search.paths[start..run.end.min(start + STRETCH)];
                let Some(count) = test(simd, &mut seekers, start, others) else { break };
                for code in &seekers.found[..count] {
                    visit(
                        first as u32 + code % OCTET as u32,
                        start as u32 + (code & !IS_CLOSE) / OCTET as u32,
                        code & IS_CLOSE != 0,
                    );
                }
            }
        }
    }
    for &[first, second] in search.large_pairs(places) {
        visit(first, second, true);
    }
}

/// Lanes past the last path repeat it.
#[inline(always)]
fn block_from<S: Simd>(simd: S, paths: &[Path], first: usize) -> PathOf<Octet<S>> {
    PathOf::gather(simd, paths, &std::array::from_fn(|lane| (first + lane).min(paths.len() - 1) as u32))
}

/// Lists the pairs with a stretch of `others` from place `start`, and counts them; none if no path of the block wants
/// any more.
#[simd]
#[inline(never)]
fn test<S: Simd>(simd: S, seekers: &mut Seekers<S>, start: usize, others: &[Path]) -> Option<usize> {
    let Seekers { first, paths, mut counts, .. } = *seekers;
    let open = paths.fat_radius.simd_ge(0.0) & counts.simd_lt(2 * CROWDED);
    if !open.any_true() {
        return None;
    }
    let has_room = counts.simd_lt(CROWDED);
    let reach =
        open.select(has_room.select(paths.fat_radius, paths.fat_radius - paths.margin), Octet::splat(simd, f32::NAN));
    let weight = has_room.select(Octet::splat(simd, SPEED_WEIGHT), Octet::splat(simd, 0.0));
    let lanes = u32x8::from_fn(simd, |lane| lane as u32);
    let mut codes = lanes;
    let mut listed = 0;
    for (place, other) in (start..).zip(others) {
        let apart = paths.center - Vec3Octet::splat(simd, other.center);
        let travel = paths.half_travel - Vec3Octet::splat(simd, other.half_travel);
        let reach = reach + other.fat_radius;
        let needed = apart.dot(apart) - travel.dot(travel) * weight;
        let squared = reach * reach;
        let mut near = needed.simd_lt(squared);
        let flags = (needed - squared * (CLOSE * CLOSE)).to_bits() & IS_CLOSE;
        if place < first + OCTET {
            near &= lanes.simd_lt((place - first) as u32);
        }
        // Every candidate writes a whole block of codes, and only its own are kept, so nothing branches.
        (codes | flags).compress(near).store_slice(&mut seekers.found[listed % FOUND..][..OCTET]);
        listed += near.to_bitmask().count_ones() as usize;
        counts -= near.to_vector();
        codes += OCTET as u32;
    }
    seekers.counts = counts;
    Some(listed)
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
        fn the_grid_finds_what_brute_force_finds(seed in any::<u64>(), count in 0..1200usize, spread in 0.7f32..4.0, oddities in 0..8) {
            let mut random = Random::new(seed);
            let path = |index: usize| {
                let far = if oddities & 1 == 1 && index % 50 < 2 { 1e4 } else { 0.0 };
                let size = if oddities & 2 == 2 && index % 40 == 3 { random.between(1.0, 12.0).min(6.0 * spread) } else { 1.0 };
                let speed = if oddities & 4 == 4 && index % 30 == 7 { 0.4 } else { 0.02 };
                let radius = random.between(0.02, 0.04) * size;
                let margin = 0.25 * radius.min(0.06);
                Path { center: random.in_cube() * spread + far, fat_radius: radius + margin, half_travel: random.in_cube() * speed, margin }
            };
            let paths: Vec<Path> = (0..count).map(path).collect();
            let mut found = Vec::new();
            Finder::default().find(SimdLevel::best(), &paths, &mut |a, b| found.push((a.min(b) as usize, a.max(b) as usize)));
            found.sort_unstable();
            prop_assert!(found.windows(2).all(|pair| pair[0] != pair[1]));
            for (a, b) in (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))) {
                let (one, other) = (paths[a], paths[b]);
                let apart = |share: f32| (one.center - other.center + (one.half_travel - other.half_travel) * share).length();
                let reach = one.fat_radius + other.fat_radius;
                let touches = (-8i8..=8).any(|eighths| apart(f32::from(eighths) / 8.0) < reach - one.margin - other.margin);
                let is_listed = found.binary_search(&(a, b)).is_ok();
                prop_assert!(is_listed || !(touches || apart(0.0) < reach), "{one:?} and {other:?} are missed");
                prop_assert!(!is_listed || apart(0.0) < 2.0 * (one.extent() + other.extent()));
            }
        }
    }
}
