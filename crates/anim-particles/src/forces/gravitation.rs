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
    /// All pairs up to 2,000 particles, and the tree above that.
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
    /// The acceleration at `target`.
    pub(super) fn pull(&self, level: SimdLevel, law: &Gravitation, target: Vec3) -> Vec3 {
        dispatch!(level.token(), simd => sum(simd, self, target, law.softening * law.softening)) * law.g
    }
}

#[simd]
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

#[derive(Clone, Debug, Default)]
pub(super) struct GravitationSolver {
    sources: Sources,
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
        if law.method == GravitationMethod::Tree || (law.method == GravitationMethod::Auto && crowd.len() > 2000) {
            return self.tree.accelerate(level, law, crowd, accelerations);
        }
        self.sources.points.clear();
        crowd.iter().for_each(|member| {
            self.sources.points.push([member.position.x, member.position.y, member.position.z, member.mass])
        });
        (accelerations.par_iter_mut().zip(crowd).with_min_len(128))
            .for_each(|(acceleration, member)| *acceleration = self.sources.pull(level, law, member.position));
    }
}
