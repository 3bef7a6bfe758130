//! Mutual gravitation: the sum over sources, which the all-pairs method and the tree share.

use anim_math::simd::{LANES, Lanes, SimdLevel, Vec3Lanes};
use anim_math::{Block, Vec3};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::local::inverse_cube;
use super::mutual::Member;
use super::tree::Tree;

/// `a_i = g sum m_j r / (|r|² + softening²)^1.5`, over all the particles that it affects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gravitation {
    /// The gravitational constant, in m³/(kg s²).
    pub g: f32,
    /// Within about this distance, the pull fades to nothing.
    pub softening: f32,
    /// How the sum is taken.
    pub method: GravitationMethod,
}

impl Gravitation {
    /// Gravitation by whichever method is quicker.
    pub fn new(g: f32, softening: f32) -> Self {
        Self { g, softening, method: GravitationMethod::Auto }
    }

    /// The same by a given method.
    pub fn by(self, method: GravitationMethod) -> Self {
        Self { method, ..self }
    }
}

/// How [`Gravitation`] is summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GravitationMethod {
    /// All pairs up to 4,000 particles, and the tree above that.
    #[default]
    Auto,
    /// All pairs: exact, in O(n²).
    Direct,
    /// Distant groups count as one body: a median error below 0.5%, in O(n log n).
    Tree,
}

/// Records of `N` numbers, in blocks of each. The last block is filled up with zeros, which have no mass.
#[derive(Clone, Debug, Default)]
pub(super) struct List<const N: usize> {
    blocks: Vec<[Block; N]>,
    len: usize,
}

impl<const N: usize> List<N> {
    pub(super) fn clear(&mut self) {
        self.blocks.clear();
        self.len = 0;
    }

    #[inline]
    pub(super) fn push(&mut self, record: [f32; N]) {
        let (block, lane) = (self.len / LANES, self.len % LANES);
        if lane == 0 {
            self.blocks.push([Block::default(); N]);
        }
        self.blocks[block].iter_mut().zip(record).for_each(|(column, number)| column.0[lane] = number);
        self.len += 1;
    }
}

/// What pulls on a target.
#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    /// x, y, z and mass.
    pub(super) points: List<4>,
    /// The same, then the second moments for each unit of mass: xx, yy, zz, xy, yz, zx.
    pub(super) clumps: List<10>,
}

impl Sources {
    /// Replaces each of `targets` by the acceleration there, for a `g` of 1.
    pub(super) fn pull(&self, level: SimdLevel, softening: f32, targets: &mut [Vec3]) {
        dispatch!(level.token(), simd => {
            for target in targets {
                *target = sum(simd, self, *target, softening * softening);
            }
        });
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, sources: &Sources, target: Vec3, softening_squared: f32) -> Vec3 {
    let (target, mut total) = (Vec3Lanes::splat(simd, target), Vec3Lanes::splat(simd, Vec3::ZERO));
    for [x, y, z, mass] in &sources.points.blocks {
        let towards = Vec3Lanes::load(simd, [x, y, z]) - target;
        total += towards * inverse_cube(mass.load(simd), towards.dot(towards) + softening_squared);
    }
    // The softened law to second order, with s² = |r|² + softening², u = r / s and moments Q:
    // a = m / s² (u + (u (15 u·Qu - 3 tr Q) / 2 - 3 Qu) / s²).
    for [x, y, z, mass, xx, yy, zz, xy, yz, zx] in &sources.clumps.blocks {
        let towards = Vec3Lanes::load(simd, [x, y, z]) - target;
        let inverse = Lanes::splat(simd, 1.0) / (towards.dot(towards) + (softening_squared + 1e-20)).sqrt();
        let (u, inverse_square) = (towards * inverse, inverse * inverse);
        let rows = [
            Vec3Lanes::load(simd, [xx, xy, zx]),
            Vec3Lanes::load(simd, [xy, yy, yz]),
            Vec3Lanes::load(simd, [zx, yz, zz]),
        ];
        let spread = Vec3Lanes { x: rows[0].dot(u), y: rows[1].dot(u), z: rows[2].dot(u) };
        let radial = (u.dot(spread) * 7.5 - (rows[0].x + rows[1].y + rows[2].z) * 1.5) * inverse_square + 1.0;
        total += (u * radial - spread * (inverse_square * 3.0)) * (mass.load(simd) * inverse_square);
    }
    Vec3::new(total.x.reduce_sum(), total.y.reduce_sum(), total.z.reduce_sum())
}

/// The pairs are dealt into this many shares on any number of threads, so that sums are always in one order.
const SHARES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct GravitationSolver {
    points: List<4>,
    /// The accelerations from each share of the pairs.
    shares: [Vec<[Block; 3]>; SHARES],
    tree: Tree,
}

impl GravitationSolver {
    pub(super) fn accelerate(
        &mut self,
        level: SimdLevel,
        law: &Gravitation,
        crowd: &[Member],
        accelerations: &mut [Vec3],
    ) {
        if law.method == GravitationMethod::Tree || (law.method == GravitationMethod::Auto && crowd.len() > 4000) {
            return self.tree.accelerate(level, law, crowd, accelerations);
        }
        self.points.clear();
        for &Member { position, mass, .. } in crowd {
            self.points.push([position.x, position.y, position.z, mass]);
        }
        let (points, softening_squared) = (&self.points.blocks, law.softening * law.softening);
        let tasks = self.shares.par_iter_mut().enumerate().with_min_len(if crowd.len() < 256 { SHARES } else { 1 });
        tasks.for_each(|(share, sums)| {
            sums.clear();
            sums.resize(points.len(), Default::default());
            for block in (share..points.len()).step_by(SHARES) {
                dispatch!(level.token(), simd => pull_each_other(simd, &points[block..], &mut sums[block..], softening_squared));
            }
        });
        for (index, acceleration) in accelerations.iter_mut().enumerate() {
            let part =
                |sums: &Vec<[Block; 3]>| Vec3::from(sums[index / LANES].each_ref().map(|sum| sum.0[index % LANES]));
            *acceleration = self.shares.iter().map(part).sum::<Vec3>() * law.g;
        }
    }
}

/// Every pair with one end in the first block, each worked out once for both its ends.
#[simd]
fn pull_each_other<S: Simd>(simd: S, points: &[[Block; 4]], sums: &mut [[Block; 3]], softening_squared: f32) {
    /// Blocks that stay in the first-level cache while each of the first block's points passes over them.
    const STRETCH: usize = 48;
    let [own_x, own_y, own_z, own_mass] = &points[0];
    let (one, mut totals) = (Lanes::splat(simd, 1.0), [Vec3Lanes::splat(simd, Vec3::ZERO); LANES]);
    for (stretch, (points, sums)) in points.chunks(STRETCH).zip(sums.chunks_mut(STRETCH)).enumerate() {
        for (lane, kept) in totals.iter_mut().enumerate() {
            let (target, mut total) =
                (Vec3Lanes::splat(simd, Vec3::new(own_x.0[lane], own_y.0[lane], own_z.0[lane])), *kept);
            for (index, ([x, y, z, mass], sum)) in points.iter().zip(sums.iter_mut()).enumerate() {
                let towards = Vec3Lanes::load(simd, [x, y, z]) - target;
                let pull = towards * inverse_cube(one, towards.dot(towards) + softening_squared);
                (Vec3Lanes::load(simd, sum.each_ref()) - pull * own_mass.0[lane]).store(sum.each_mut());
                // Within the first block, the line above already meets every pair from both ends.
                if stretch + index > 0 {
                    total += pull * mass.load(simd);
                }
            }
            *kept = total;
        }
    }
    for (lane, total) in totals.into_iter().enumerate() {
        for (sum, component) in sums[0].iter_mut().zip([total.x, total.y, total.z]) {
            sum.0[lane] += component.reduce_sum();
        }
    }
}
