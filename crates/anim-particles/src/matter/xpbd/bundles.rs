//! Constraints sixteen at a time, no two of which share a particle.

use anim_math::simd::{LANES, SimdLevel, Vec3Native, registers};
use anim_math::{Block, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Layout;
use super::palette::Palette;
use super::topology::Tie;

/// Fewer constraints than this between the same blocks are quicker gathered.
const FEWEST_IN_BLOCKS: usize = 3;

/// Where the particles at one end of a bundle's constraints are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    /// Lane for lane in this block.
    Block(u32),
    /// Each one lane further on in this block.
    Shifted(u32),
    /// At the first `count` of this list of rows.
    Scattered { list: u32, count: u32 },
}

#[derive(Clone, Debug)]
struct Bundle<const N: usize> {
    ends: [End; N],
    /// Its place among the shares and the makeups.
    kind: u32,
}

/// What the shares of a kind are found from: the [`Tie`] of each lane, and the inverse masses at its ends.
#[derive(Clone, Debug)]
struct Makeup<const N: usize> {
    factors: [Block; N],
    weights: [Block; N],
    scale: Block,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bundles<const N: usize> {
    bundles: Vec<Bundle<N>>,
    /// Each bundle has its own, since a sheet whose rest lengths were rounded otherwise than its points would not lie
    /// still.
    rests: Vec<Block>,
    /// For each kind, how far each end moves for a unit of error. An unused lane has none.
    shares: Vec<[Block; N]>,
    makeups: Vec<Makeup<N>>,
    lists: Vec<[u32; LANES]>,
}

impl<const N: usize> Bundles<N> {
    /// Its blocks are counted from the `first`, before which `ties` have none. `weights` are of the whole body, by row.
    pub(super) fn new(ties: &[&Tie<N>], layout: &Layout, weights: &[f32], first: usize) -> Self {
        let mut all = Self::default();
        let mut palette = Palette::default();
        let mut loose = Vec::<&Tie<N>>::new();
        let weight = |vertex: u32| weights[layout.row(vertex)];
        let rows = |tie: &Tie<N>| tie.vertices.map(|vertex| layout.row(vertex) - first * LANES);
        let mut placed: Vec<_> =
            ties.iter().map(|&tie| (in_blocks(rows(tie), layout.whole_blocks() - first), tie)).collect();
        placed.sort_by_key(|own| own.0);
        let mut groups = Vec::new();
        for group in placed.chunk_by(|a, b| a.0 == b.0) {
            match group[0].0.filter(|_| group.len() >= FEWEST_IN_BLOCKS) {
                Some(ends) => groups.push((ends, group)),
                None => loose.extend(group.iter().map(|own| own.1)),
            }
        }
        // Bundles in a row then share no block, so the processor need not wait for one to start the next.
        for (_, (ends, group)) in by_colour(groups, |(_, group)| rows(group[0].1).map(|row| row / LANES)) {
            all.push(ends, group.iter().map(|(_, tie)| (rows(tie)[0] % LANES, *tie)), weight, &mut palette);
        }
        let loose = by_colour(loose, |tie| rows(tie));
        for group in loose.chunk_by(|a, b| a.0 == b.0).flat_map(|colour| colour.chunks(LANES)) {
            let ends = std::array::from_fn(|end| {
                all.lists.push(std::array::from_fn(|lane| rows(group[lane % group.len()].1)[end] as u32));
                End::Scattered { list: all.lists.len() as u32 - 1, count: group.len() as u32 }
            });
            all.push(ends, group.iter().map(|own| own.1).enumerate(), weight, &mut palette);
        }
        all
    }

    fn push<'a>(
        &mut self,
        ends: [End; N],
        ties: impl Iterator<Item = (usize, &'a Tie<N>)>,
        weight: impl Fn(u32) -> f32,
        palette: &mut Palette,
    ) {
        let [mut factors, mut weights, shares] = [[Block::default(); N]; 3];
        let [mut rest, mut scale] = [Block::default(); 2];
        for (lane, tie) in ties {
            for end in 0..N {
                (factors[end].0[lane], weights[end].0[lane]) = (tie.factors[end], weight(tie.vertices[end]));
            }
            (rest.0[lane], scale.0[lane]) = (tie.rest, tie.scale);
        }
        let kind = palette.place(&[&factors[..], &weights, &[scale]].concat(), || {
            self.shares.push(shares);
            self.makeups.push(Makeup { factors, weights, scale });
        });
        self.bundles.push(Bundle { ends, kind });
        self.rests.push(rest);
    }

    /// `stiffness` is times the square of the substep.
    pub(super) fn tune(&mut self, stiffness: f32) {
        for (shares, makeup) in self.shares.iter_mut().zip(&self.makeups) {
            for lane in 0..LANES {
                let [weights, factors] = [&makeup.weights, &makeup.factors].map(|ends| ends.map(|block| block.0[lane]));
                let give: f32 = weights.iter().zip(factors).map(|(weight, factor)| weight * factor * factor).sum();
                let give = (give + 1.0 / (stiffness.max(0.0) * makeup.scale.0[lane])).max(f32::MIN_POSITIVE);
                (0..N).for_each(|end| shares[end].0[lane] = weights[end] * factors[end] / give);
            }
        }
    }

    pub(super) fn relax(&self, level: SimdLevel, positions: &mut [&mut [Block]; 3]) {
        dispatch!(level.token(), simd => relax(simd, self, positions));
    }
}

/// The ends of the bundle that a constraint on `rows` could share, if it is not to be gathered.
fn in_blocks<const N: usize>(rows: [usize; N], whole_blocks: usize) -> Option<[End; N]> {
    let mut ends = [End::Block(0); N];
    for (index, row) in rows.into_iter().enumerate() {
        let block = row / LANES;
        if block >= whole_blocks || rows[..index].iter().any(|other| other / LANES == block) {
            return None;
        }
        ends[index] = match (row % LANES).checked_sub(rows[0] % LANES)? {
            0 => End::Block(block as u32),
            1 => End::Shifted(block as u32),
            _ => return None,
        };
    }
    Some(ends)
}

/// Sorts `items` into colours, within which no two use the same one of their `places`.
fn by_colour<T, const N: usize>(items: Vec<T>, places: impl Fn(&T) -> [usize; N]) -> Vec<(usize, T)> {
    let mut used = vec![0u64; items.iter().flat_map(&places).max().map_or(0, |last| last + 1)];
    let colour = |(index, item): (usize, T)| {
        let colour = places(&item).iter().fold(0, |taken, &place| taken | used[place]).trailing_ones();
        let bit = 1u64.checked_shl(colour);
        places(&item).iter().for_each(|&place| used[place] |= bit.unwrap_or(0));
        (colour as usize + bit.map_or(index, |_| 0), item)
    };
    let mut coloured: Vec<_> = items.into_iter().enumerate().map(colour).collect();
    coloured.sort_by_key(|own| own.0);
    coloured
}

#[simd]
#[allow(clippy::needless_range_loop, reason = "as in `solve`")]
fn relax<S: Simd, const N: usize>(simd: S, all: &Bundles<N>, columns: &mut [&mut [Block]; 3]) {
    let mut copies = [[Block::default(); N]; 3];
    for (Bundle { ends, kind }, rest) in all.bundles.iter().zip(&all.rests) {
        let shares = &all.shares[*kind as usize];
        let factors = &all.makeups[*kind as usize].factors;
        let mut blocks = [0; N];
        let mut is_in_place = true;
        for index in 0..N {
            if let End::Block(block) = ends[index] { blocks[index] = block as usize } else { is_in_place = false }
        }
        if is_in_place {
            let [x, y, z] = columns;
            solve(simd, shares, rest, factors, [x, y, z], blocks);
            continue;
        }
        for (axis, column) in columns.iter().enumerate() {
            for index in 0..N {
                fetch(simd, column, ends[index], all, &mut copies[axis][index]);
                blocks[index] = index;
            }
        }
        let [x, y, z] = &mut copies;
        solve(simd, shares, rest, factors, [x, y, z], blocks);
        for (axis, column) in columns.iter_mut().enumerate() {
            for index in 0..N {
                put(simd, column, ends[index], all, &copies[axis][index]);
            }
        }
    }
}

/// Moves the ends of a bundle, which are these `blocks` of the columns.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "iterators over the ends keep them in memory, rather than in registers")]
fn solve<S: Simd, const N: usize>(
    simd: S,
    shares: &[Block; N],
    rest: &Block,
    factors: &[Block; N],
    [x, y, z]: [&mut [Block]; 3],
    blocks: [usize; N],
) {
    for lanes in registers::<S>() {
        let mut points = [Vec3Native::<S>::splat(simd, Vec3::ZERO); N];
        for end in 0..N {
            points[end] =
                Vec3Native::<S>::load_native(simd, [&x[blocks[end]], &y[blocks[end]], &z[blocks[end]]], &lanes);
        }
        // Differences first, so that the distance from the origin costs no precision.
        let mut error = match N {
            2 => points[0] - points[1],
            3 => (points[0] - points[1]) + (points[2] - points[1]),
            _ => {
                (points[1] - points[0]) * factors[1].load_native(simd, &lanes)
                    + (points[2] - points[0]) * factors[2].load_native(simd, &lanes)
                    + (points[3] - points[0]) * factors[3].load_native(simd, &lanes)
            }
        };
        let rest = rest.load_native(simd, &lanes);
        if N == 2 {
            // To first order this is 1 - rest / length, and it needs no square root (Jakobsen 2001).
            let squared = error.dot(error);
            error = error * ((squared - rest * rest) / (squared + (rest * rest + 1e-30)));
        } else if N == 4 {
            error = error * (-(rest / (error.length() + 1e-20)) + 1.0);
        }
        for end in 0..N {
            let moved = points[end] - error * shares[end].load_native(simd, &lanes);
            moved.store_native([&mut x[blocks[end]], &mut y[blocks[end]], &mut z[blocks[end]]], &lanes);
        }
    }
}

#[inline(always)]
fn fetch<S: Simd, const N: usize>(simd: S, column: &[Block], end: End, all: &Bundles<N>, copy: &mut Block) {
    match end {
        End::Block(block) => copy.store(column[block as usize].load(simd)),
        End::Shifted(block) => copy.store(column[block as usize].load(simd).rotate_elements_left::<1>()),
        End::Scattered { list, .. } => {
            let values: &[f32] = bytemuck::cast_slice(column);
            copy.0.iter_mut().zip(&all.lists[list as usize]).for_each(|(copy, &row)| *copy = values[row as usize]);
        }
    }
}

#[inline(always)]
fn put<S: Simd, const N: usize>(simd: S, column: &mut [Block], end: End, all: &Bundles<N>, copy: &Block) {
    match end {
        End::Block(block) => column[block as usize].store(copy.load(simd)),
        End::Shifted(block) => column[block as usize].store(copy.load(simd).rotate_elements_right::<1>()),
        End::Scattered { list, count } => {
            let values: &mut [f32] = bytemuck::cast_slice_mut(column);
            let rows = &all.lists[list as usize][..count as usize];
            rows.iter().zip(&copy.0).for_each(|(&row, &value)| values[row as usize] = value);
        }
    }
}

/// One constraint at a time.
#[cfg(test)]
mod plain {
    use anim_math::{Columns, Random};

    use super::*;
    use crate::vectors::{Vectors, VectorsMut};

    /// Times the square of the substep.
    const STIFFNESS: f32 = 3.0;

    /// Moves the ends of one constraint, `|Σ k x| = rest`, by `Δx = -w k C n / (Σ w k² + 1 / stiffness)`.
    fn project<const N: usize>(tie: &Tie<N>, weights: &[f32], points: &mut [Vec3]) {
        let ends = || tie.vertices.into_iter().map(|vertex| vertex as usize).zip(tie.factors);
        let (normal, length) = ends().map(|(end, factor)| points[end] * factor).sum::<Vec3>().normalize_and_length();
        let give =
            ends().map(|(end, factor)| weights[end] * factor * factor).sum::<f32>() + 1.0 / (STIFFNESS * tie.scale);
        ends().for_each(|(end, factor)| points[end] -= normal * (weights[end] * factor * (length - tie.rest) / give));
    }

    /// No two of the constraints share a vertex, so their order does not matter. Each is on `vertices` after its first.
    fn compare<const N: usize>(factors: [f32; N], firsts: impl Iterator<Item = u32>, vertices: [u32; N]) {
        const COUNT: usize = 8 * LANES;
        let mut random = Random::new(N as u64);
        let layout = Layout::whole(COUNT);
        let mut points: Vec<Vec3> = (0..COUNT).map(|_| random.in_cube()).collect();
        let weights: Vec<f32> = (0..COUNT).map(|_| random.between(0.5, 2.0)).collect();
        let tie = |first: u32| {
            let vertices = vertices.map(|own| first + own);
            let sum: Vec3 = vertices.iter().zip(factors).map(|(&own, factor)| points[own as usize] * factor).sum();
            // Three in a row hold each other straight. A thread's kernel is right only to first order in its stretch.
            let rest = sum.length() * [0.995, 0.0, 0.7][N - 2];
            Tie { vertices, factors, rest, scale: 1.5 }
        };
        let ties: Vec<Tie<N>> = firsts.map(tie).collect();

        let mut table = Columns::new(3);
        table.resize(COUNT);
        (0..COUNT).for_each(|row| VectorsMut::of(&mut table, 0).set(row, points[layout.vertex(row)]));
        let by_row: Vec<f32> = (0..COUNT).map(|row| weights[layout.vertex(row)]).collect();
        let mut bundles = Bundles::new(&ties.iter().collect::<Vec<_>>(), &layout, &by_row, 0);
        bundles.tune(STIFFNESS);
        bundles.relax(SimdLevel::best(), &mut table.blocks_mut());

        ties.iter().for_each(|tie| project(tie, &weights, &mut points));
        for row in 0..COUNT {
            assert!(Vectors::of(&table, 0).at(row).abs_diff_eq(points[layout.vertex(row)], 5e-5), "{N} {row}");
        }
    }

    #[test]
    fn a_bundle_moves_its_ends_as_its_constraints_would_one_by_one() {
        // These lie lane for lane, a lane apart, and scattered.
        compare([1.0, -1.0], (0..128).step_by(2), [0, 1]);
        compare([1.0, -1.0], (0..112).step_by(2), [0, 9]);
        compare([1.0, -1.0], 0..40, [0, 67]);
        compare([1.0, -2.0, 1.0], (0..124).step_by(4), [0, 1, 2]);
        compare([0.3, 0.7, -0.4, -0.6], (0..128).step_by(4), [0, 1, 2, 3]);
    }
}
