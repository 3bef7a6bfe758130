//! Constraints sixteen at a time, no two of which share a particle.

use std::ops::Range;

use anim_math::Block;
use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes, max};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Layout;
use super::palette::Palette;
use super::topology::Tie;

/// Fewer constraints than this in the same windows are quicker gathered.
const FEWEST_IN_WINDOWS: usize = 3;

/// For each end of a bundle, the first of sixteen rows in a run.
type Windows<const N: usize> = [u32; N];

/// For each end, any sixteen rows.
type Lists<const N: usize> = [[u32; LANES]; N];

/// The order in which a pass takes its constraints.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sweep {
    Forward,
    Backward,
}

#[derive(Clone, Debug)]
struct Bundle<Ends> {
    ends: Ends,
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
    in_windows: Vec<Bundle<Windows<N>>>,
    scattered: Vec<Bundle<Lists<N>>>,
    /// Of those in windows, and then of the rest. Each bundle has its own, since a sheet whose rest lengths were rounded
    /// otherwise than its points would not lie still.
    rests: Vec<Block>,
    /// For each kind, how far each end moves for a unit of error. An unused lane has none.
    shares: Vec<[Block; N]>,
    makeups: Vec<Makeup<N>>,
    is_slack: bool,
}

impl<const N: usize> Bundles<N> {
    /// `ties` are among these `blocks`. `weights` are of the whole body, by row.
    pub(super) fn new(ties: &[&Tie<N>], layout: &Layout, weights: &[f32], blocks: Range<usize>) -> Self {
        let mut all = Self::default();
        let mut palette = Palette::default();
        let mut loose = Vec::<&Tie<N>>::new();
        let weight = |vertex: u32| weights[layout.row(vertex)];
        let rows = |tie: &Tie<N>| tie.vertices.map(|vertex| layout.row(vertex) - blocks.start * LANES);
        let whole_rows = (blocks.end.min(layout.whole_blocks()) - blocks.start) * LANES;
        let mut placed: Vec<_> = ties.iter().map(|&tie| (windows_of(rows(tie), whole_rows), tie)).collect();
        placed.sort_by_key(|own| own.0);
        let mut groups = Vec::new();
        for group in placed.chunk_by(|a, b| a.0 == b.0) {
            let ties: Vec<_> = group.iter().map(|own| own.1).collect();
            let Some((windows, _)) = group[0].0.filter(|_| ties.len() >= FEWEST_IN_WINDOWS) else {
                loose.extend(ties);
                continue;
            };
            groups.push((windows, ties));
        }
        // Bundles in a row then share no block, so the processor need not wait for one to start the next.
        for (_, (ends, ties)) in by_colour(groups, |(windows, _)| windows.map(|row| row as usize / LANES)) {
            let kind = all.push(ties.into_iter().map(|tie| (rows(tie)[0] % LANES, tie)), weight, &mut palette);
            all.in_windows.push(Bundle { ends, kind });
        }
        let loose = by_colour(loose, |tie| rows(tie));
        for group in loose.chunk_by(|a, b| a.0 == b.0).flat_map(|colour| colour.chunks(LANES)) {
            let list = |end: usize| std::array::from_fn(|lane| rows(group[lane % group.len()].1)[end] as u32);
            let kind = all.push(group.iter().map(|own| own.1).enumerate(), weight, &mut palette);
            all.scattered.push(Bundle { ends: std::array::from_fn(list), kind });
        }
        all
    }

    /// Keeps the constants of a bundle, and returns its kind. Each of the `ties` comes with its lane.
    fn push<'a>(
        &mut self,
        ties: impl Iterator<Item = (usize, &'a Tie<N>)>,
        weight: impl Fn(u32) -> f32,
        palette: &mut Palette,
    ) -> u32 {
        let [mut factors, mut weights, shares] = [[Block::default(); N]; 3];
        let [mut rest, mut scale] = [Block::default(); 2];
        for (lane, tie) in ties {
            for end in 0..N {
                (factors[end].0[lane], weights[end].0[lane]) = (tie.factors[end], weight(tie.vertices[end]));
            }
            (rest.0[lane], scale.0[lane]) = (tie.rest, tie.scale);
        }
        self.rests.push(rest);
        palette.place(&[&factors[..], &weights, &[scale]].concat(), || {
            self.shares.push(shares);
            self.makeups.push(Makeup { factors, weights, scale });
        })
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

    /// They then only pull.
    pub(super) fn slack(self) -> Self {
        Self { is_slack: true, ..self }
    }

    /// `C n` of each constraint, from its `Σ k x`.
    #[inline(always)]
    fn error<S: Simd>(&self, sum: Vec3Lanes<S>, rest: Lanes<S>) -> Vec3Lanes<S> {
        match N {
            2 => {
                // To first order this is 1 - rest / length, and it needs no square root (Jakobsen 2001).
                let squared = sum.dot(sum);
                let least = Lanes::splat(rest.simd, if self.is_slack { 0.0 } else { -1.0 });
                sum * max((squared - rest * rest) / (squared + (rest * rest + 1e-30)), least)
            }
            3 => sum,
            _ => sum * (-(rest / (sum.length() + 1e-20)) + 1.0),
        }
    }

    pub(super) fn relax(&self, level: SimdLevel, positions: &mut [&mut [Block]; 3], sweep: Sweep) {
        let (rests, other_rests) = self.rests.split_at(self.in_windows.len());
        let in_windows = self.in_windows.iter().zip(rests);
        let scattered = self.scattered.iter().zip(other_rests);
        dispatch!(level.token(), simd => match sweep {
            Sweep::Forward => {
                relax_windows(simd, self, in_windows, positions);
                relax_scattered(simd, self, scattered, positions);
            }
            Sweep::Backward => {
                relax_scattered(simd, self, scattered.rev(), positions);
                relax_windows(simd, self, in_windows.rev(), positions);
            }
        });
    }
}

/// The windows that a constraint on `rows` could share with others, of which the first is a block, and its turn. Where two
/// windows overlap, constraints in nearby lanes would share a particle, so they take turns.
fn windows_of<const N: usize>(rows: [usize; N], whole_rows: usize) -> Option<(Windows<N>, usize)> {
    let lane = rows[0] % LANES;
    let mut windows = [0; N];
    let mut turns = 1;
    for (end, row) in rows.into_iter().enumerate() {
        windows[end] = row.checked_sub(lane).filter(|first| first + LANES <= whole_rows)? as u32;
    }
    let clashes = |turns: usize| {
        let gaps = (0..N).flat_map(|end| (0..end).map(move |other| rows[end].abs_diff(rows[other])));
        gaps.filter(|&gap| gap < LANES).any(|gap| gap % turns == 0)
    };
    while turns < LANES && clashes(turns) {
        turns += 1;
    }
    Some((windows, lane % turns))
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
#[allow(clippy::needless_range_loop, reason = "iterators over the ends keep them in memory, rather than in registers")]
fn relax_windows<'a, S: Simd, const N: usize>(
    simd: S,
    all: &Bundles<N>,
    bundles: impl Iterator<Item = (&'a Bundle<Windows<N>>, &'a Block)>,
    columns: &mut [&mut [Block]; 3],
) {
    let [x, y, z] = columns.each_mut().map(|column| bytemuck::cast_slice_mut::<Block, f32>(column));
    // With one length, and rows that are held within it, no index needs a check.
    let Some(last_window) = x.len().checked_sub(LANES) else { return };
    let y = &mut y[..x.len()];
    let z = &mut z[..x.len()];
    for (Bundle { ends, kind }, rest) in bundles {
        let factors = &all.makeups[*kind as usize].factors;
        let shares = &all.shares[*kind as usize];
        let mut firsts = [0; N];
        for end in 0..N {
            firsts[end] = (ends[end] as usize).min(last_window);
        }
        let sum = Vec3Lanes {
            x: sum_of_ends(simd, x, firsts, factors),
            y: sum_of_ends(simd, y, firsts, factors),
            z: sum_of_ends(simd, z, firsts, factors),
        };
        let error = all.error(sum, rest.load(simd));
        // Windows may overlap, so each is read again.
        for end in 0..N {
            let step = error * shares[end].load(simd);
            take_away(step.x, x, firsts[end]);
            take_away(step.y, y, firsts[end]);
            take_away(step.z, z, firsts[end]);
        }
    }
}

#[simd]
#[allow(clippy::needless_range_loop, reason = "as above")]
fn relax_scattered<'a, S: Simd, const N: usize>(
    simd: S,
    all: &Bundles<N>,
    bundles: impl Iterator<Item = (&'a Bundle<Lists<N>>, &'a Block)>,
    columns: &mut [&mut [Block]; 3],
) {
    let [x, y, z] = columns.each_mut().map(|column| bytemuck::cast_slice_mut::<Block, f32>(column));
    let y = &mut y[..x.len()];
    let z = &mut z[..x.len()];
    let mut copies = [[[0.0; LANES]; N]; 3];
    let mut firsts = [0; N];
    for end in 0..N {
        firsts[end] = end * LANES;
    }
    for (Bundle { ends, kind }, rest) in bundles {
        let factors = &all.makeups[*kind as usize].factors;
        let shares = &all.shares[*kind as usize];
        let [own_x, own_y, own_z] = copies.each_mut().map(|own| own.as_flattened_mut());
        for (place, &row) in ends.as_flattened().iter().enumerate() {
            (own_x[place], own_y[place], own_z[place]) = (x[row as usize], y[row as usize], z[row as usize]);
        }
        let sum = Vec3Lanes {
            x: sum_of_ends(simd, own_x, firsts, factors),
            y: sum_of_ends(simd, own_y, firsts, factors),
            z: sum_of_ends(simd, own_z, firsts, factors),
        };
        let error = all.error(sum, rest.load(simd));
        for end in 0..N {
            let step = error * shares[end].load(simd);
            take_away(step.x, own_x, firsts[end]);
            take_away(step.y, own_y, firsts[end]);
            take_away(step.z, own_z, firsts[end]);
        }
        // An unused lane repeats a lower one, which must have the last word.
        for (place, &row) in ends.as_flattened().iter().enumerate().rev() {
            (x[row as usize], y[row as usize], z[row as usize]) = (own_x[place], own_y[place], own_z[place]);
        }
    }
}

#[inline(always)]
fn window<S: Simd>(simd: S, column: &[f32], first: usize) -> Lanes<S> {
    Lanes::from_slice(simd, &column[first..first + LANES])
}

#[inline(always)]
fn take_away<S: Simd>(step: Lanes<S>, column: &mut [f32], first: usize) {
    (window(step.simd, column, first) - step).store_slice(&mut column[first..first + LANES]);
}

/// One component of `Σ k x`, from differences, so that the distance from the origin costs no precision.
#[inline(always)]
fn sum_of_ends<S: Simd, const N: usize>(simd: S, column: &[f32], firsts: [usize; N], factors: &[Block; N]) -> Lanes<S> {
    let a = window(simd, column, firsts[0]);
    let b = window(simd, column, firsts[1]);
    match N {
        2 => a - b,
        3 => (a - b) + (window(simd, column, firsts[2]) - b),
        _ => {
            (b - a) * factors[1].load(simd)
                + (window(simd, column, firsts[2]) - a) * factors[2].load(simd)
                + (window(simd, column, firsts[3]) - a) * factors[3].load(simd)
        }
    }
}

/// One constraint at a time.
#[cfg(test)]
mod plain {
    use anim_math::{Columns, Random, Vec3};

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
        let mut bundles = Bundles::new(&ties.iter().collect::<Vec<_>>(), &layout, &by_row, 0..COUNT / LANES);
        bundles.tune(STIFFNESS);
        bundles.relax(SimdLevel::best(), &mut table.blocks_mut(), Sweep::Forward);

        ties.iter().for_each(|tie| project(tie, &weights, &mut points));
        for row in 0..COUNT {
            assert!(Vectors::of(&table, 0).at(row).abs_diff_eq(points[layout.vertex(row)], 5e-5), "{N} {row}");
        }
    }

    #[test]
    fn a_bundle_moves_its_ends_as_its_constraints_would_one_by_one() {
        // These lie lane for lane, a lane apart, in one block, and scattered.
        compare([1.0, -1.0], (0..128).filter(|first| first % 16 < 8), [0, 8]);
        compare([1.0, -1.0], (0..128).step_by(2), [0, 1]);
        compare([1.0, -1.0], (0..112).step_by(2), [0, 9]);
        compare([1.0, -1.0], 0..40, [0, 67]);
        compare([1.0, -2.0, 1.0], (0..124).step_by(4), [0, 1, 2]);
        compare([0.3, 0.7, -0.4, -0.6], (0..128).step_by(4), [0, 1, 2, 3]);
    }
}
