//! Rows of four numbers, which are quick to fetch from anywhere, and their turning into lanes.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, Vec3Octet};
use fearless_simd::{f32x4, prelude::*};

/// A vector, and a number after it.
pub(crate) type Quad = [f32; 4];

#[inline(always)]
pub(crate) fn quad(vector: Vec3, number: f32) -> Quad {
    [vector.x, vector.y, vector.z, number]
}

/// The quads at `indices`, as lanes.
#[inline(always)]
pub(crate) fn fetch<S: Simd>(simd: S, quads: &[Quad], indices: &[u32; OCTET]) -> (Vec3Octet<S>, Octet<S>) {
    gather_quad(simd, quads.as_chunks::<1>().0, indices, 0)
}

/// The quads of one `octet`, as lanes.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, quads: &[Quad], octet: usize) -> (Vec3Octet<S>, Octet<S>) {
    fetch(simd, &quads[octet * OCTET..][..OCTET], &IN_ORDER)
}

/// The reverse of [`load`], with zeros for the numbers.
#[inline(always)]
pub(crate) fn store<S: Simd>(simd: S, vector: Vec3Octet<S>, quads: &mut [Quad], octet: usize) {
    let records = quads[octet * OCTET..][..OCTET].as_chunks_mut::<1>().0;
    scatter_quad(simd, (vector, Octet::splat(simd, 0.0)), records, &IN_ORDER, 0);
}

/// Turns one `quad` of each of eight records into lanes: a vector, and the number after it.
#[inline(always)]
pub(crate) fn gather_quad<S: Simd, const QUADS: usize>(
    simd: S,
    records: &[[[f32; 4]; QUADS]],
    indices: &[u32; OCTET],
    quad: usize,
) -> (Vec3Octet<S>, Octet<S>) {
    let mut rows = [Octet::splat(simd, 0.0); 4];
    for lane in 0..4 {
        let low = &records[indices[lane] as usize][quad];
        let high = &records[indices[lane + 4] as usize][quad];
        rows[lane] = f32x4::load_array_ref(simd, low).combine(f32x4::load_array_ref(simd, high));
    }
    let [x, y, z, number] = transpose(simd, rows);
    (Vec3Octet { x, y, z }, number)
}

/// The reverse of [`gather_quad`]. Where an index comes twice, the lower lane wins.
#[inline(always)]
pub(crate) fn scatter_quad<S: Simd, const QUADS: usize>(
    simd: S,
    (vector, number): (Vec3Octet<S>, Octet<S>),
    records: &mut [[[f32; 4]; QUADS]],
    indices: &[u32; OCTET],
    quad: usize,
) {
    let rows = transpose(simd, [vector.x, vector.y, vector.z, number]);
    for lane in (0..OCTET).rev() {
        let (low, high) = rows[lane % 4].split();
        if lane < 4 { low } else { high }.store_array(&mut records[indices[lane] as usize][quad]);
    }
}

pub(crate) const IN_ORDER: [u32; OCTET] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Transposes the four by four numbers in the low halves of `rows`, and those in the high halves. No number crosses
/// from one half to the other, which is slow.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, [a, b, c, d]: [Octet<S>; 4]) -> [Octet<S>; 4] {
    let ac = zip(simd, a, c);
    let bd = zip(simd, b, d);
    let low = zip(simd, ac[0], bd[0]);
    let high = zip(simd, ac[1], bd[1]);
    [low[0], low[1], high[0], high[1]]
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only AVX2 has a path of its own"))]
fn zip<S: Simd>(simd: S, a: Octet<S>, b: Octet<S>) -> [Octet<S>; 2] {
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
    let low = a_low.interleave(b_low);
    let high = a_high.interleave(b_high);
    [low.0.combine(high.0), low.1.combine(high.1)]
}
