//! The spheres of all colliding systems, one record each, so that a pair's two ends cost two cache lines.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Vec3Of};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f32x8, prelude::*};

use super::regions::Span;

/// Records are turned into lanes eight at a time, on every machine.
pub(super) const WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Body {
    pub(super) position: Vec3,
    pub(super) radius: f32,
    pub(super) velocity: Vec3,
    pub(super) inverse_mass: f32,
}

/// A run of the bodies.
#[derive(Default)]
pub(super) struct Bodies<'a> {
    pub(super) records: &'a mut [Body],
    /// What impacts have added to each velocity in this substep. Unlike the rest, it is not kept up as a force.
    pub(super) kicks: &'a mut [Vec3],
    /// The index of each body's system.
    pub(super) owners: &'a [u32],
}

impl Span for Bodies<'_> {
    fn split(self, count: usize) -> (Self, Self) {
        let (records, kicks) = (self.records.split_at_mut(count), self.kicks.split_at_mut(count));
        let owners = self.owners.split_at(count);
        (
            Self { records: records.0, kicks: kicks.0, owners: owners.0 },
            Self { records: records.1, kicks: kicks.1, owners: owners.1 },
        )
    }
}

/// A body in each lane.
#[derive(Clone, Copy)]
pub(super) struct BodyOf<V> {
    pub(super) position: Vec3Of<V>,
    pub(super) radius: V,
    pub(super) velocity: Vec3Of<V>,
    pub(super) inverse_mass: V,
}

impl<V: Copy> BodyOf<V> {
    #[inline(always)]
    fn from_columns([[x, y, z, radius], [vx, vy, vz, inverse_mass]]: [[V; 4]; 2]) -> Self {
        Self { position: Vec3Of { x, y, z }, radius, velocity: Vec3Of { x: vx, y: vy, z: vz }, inverse_mass }
    }

    #[inline(always)]
    fn columns(self) -> [[V; 4]; 2] {
        let Self { position: x, radius, velocity: v, inverse_mass } = self;
        [[x.x, x.y, x.z, radius], [v.x, v.y, v.z, inverse_mass]]
    }
}

impl<S: Simd> BodyOf<f32x8<S>> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self::from_columns([[f32x8::splat(simd, 0.0); 4]; 2])
    }

    #[inline(always)]
    pub(super) fn gather(simd: S, records: &[Body], indices: &[u32; WIDTH]) -> Self {
        let mut rows = Self::zero(simd).columns();
        for lane in 0..4 {
            let low: &[[f32; 4]; 2] = bytemuck::cast_ref(&records[indices[lane] as usize]);
            let high: &[[f32; 4]; 2] = bytemuck::cast_ref(&records[indices[lane + 4] as usize]);
            for half in 0..2 {
                rows[half][lane] =
                    f32x4::load_array_ref(simd, &low[half]).combine(f32x4::load_array_ref(simd, &high[half]));
            }
        }
        Self::from_columns([transpose(simd, rows[0]), transpose(simd, rows[1])])
    }

    /// Where an index comes twice, the lower lane wins.
    #[inline(always)]
    pub(super) fn scatter(self, simd: S, records: &mut [Body], indices: &[u32; WIDTH]) {
        let [places, motions] = self.columns();
        let (places, motions) = (transpose(simd, places), transpose(simd, motions));
        for lane in (0..WIDTH).rev() {
            let (place, motion) = (places[lane % 4].split(), motions[lane % 4].split());
            let record = if lane < 4 { place.0.combine(motion.0) } else { place.1.combine(motion.1) };
            record.store_array(bytemuck::cast_mut(&mut records[indices[lane] as usize]));
        }
    }
}

impl<S: Simd> BodyOf<Lanes<S>> {
    #[inline(always)]
    pub(super) fn gather_block(simd: S, records: &[Body], indices: &[u32; LANES]) -> Self {
        let [low, high]: &[[u32; WIDTH]; 2] = bytemuck::cast_ref(indices);
        let (low, high) = (BodyOf::gather(simd, records, low).columns(), BodyOf::gather(simd, records, high).columns());
        let mut columns = [[Lanes::splat(simd, 0.0); 4]; 2];
        for index in 0..8 {
            columns[index / 4][index % 4] = low[index / 4][index % 4].combine(high[index / 4][index % 4]);
        }
        Self::from_columns(columns)
    }

    #[inline(always)]
    pub(super) fn scatter_block(self, simd: S, records: &mut [Body], indices: &[u32; LANES]) {
        let (columns, mut low, mut high) = (self.columns(), BodyOf::zero(simd).columns(), BodyOf::zero(simd).columns());
        for index in 0..8 {
            (low[index / 4][index % 4], high[index / 4][index % 4]) = columns[index / 4][index % 4].split();
        }
        let indices: &[[u32; WIDTH]; 2] = bytemuck::cast_ref(indices);
        BodyOf::from_columns(high).scatter(simd, records, &indices[1]);
        BodyOf::from_columns(low).scatter(simd, records, &indices[0]);
    }
}

/// Transposes the four by four numbers in the low halves of `rows`, and those in the high halves. No number crosses
/// from one half to the other, which is slow.
#[inline(always)]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ac, bd) = (zip(simd, a, c), zip(simd, b, d));
    let (low, high) = (zip(simd, ac[0], bd[0]), zip(simd, ac[1], bd[1]));
    [low[0], low[1], high[0], high[1]]
}

#[inline(always)]
fn zip<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
                [_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)]
            }
        );
        let [low, high] = unpack(avx2, a.into(), b.into());
        return [low.simd_into(simd), high.simd_into(simd)];
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let (low, high) = (a_low.interleave(b_low), a_high.interleave(b_high));
    [low.0.combine(high.0), low.1.combine(high.1)]
}
