//! What kernels need to work on records that are scattered in memory.

use fearless_simd::prelude::*;

use super::{OCTET, Octet, Vec3Octet};

/// Asks for the memory at `address`, which need not be valid, to be brought into the cache. Only AVX2 and above heed it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only AVX2 has a path of its own"))]
pub fn prefetch<S: Simd, T>(simd: S, address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(avx2: Avx2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        hint(avx2, address.cast());
    }
}

/// Transposes the four by four numbers in the low halves of `rows`, and those in the high halves. No number crosses
/// from one half to the other, which is slow.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, [a, b, c, d]: [Octet<S>; 4]) -> [Octet<S>; 4] {
    let ac = zip(simd, a, c);
    let bd = zip(simd, b, d);
    let low = zip(simd, ac[0], bd[0]);
    let high = zip(simd, ac[1], bd[1]);
    [low[0], low[1], high[0], high[1]]
}

/// The first and the second vectors of eight records, each of which is two vectors that are padded to four numbers.
#[inline(always)]
pub fn from_records<S: Simd>(simd: S, [a, b, c, d, e, f, g, h]: [Octet<S>; OCTET]) -> [Vec3Octet<S>; 2] {
    let [low, high] = [transpose(simd, [a, b, c, d]), transpose(simd, [e, f, g, h])];
    let [x, y, z] = [halves(low[0], high[0]), halves(low[1], high[1]), halves(low[2], high[2])];
    [Vec3Octet { x: x[0], y: y[0], z: z[0] }, Vec3Octet { x: x[1], y: y[1], z: z[1] }]
}

/// The inverse of [`from_records`]. The padding is zero.
#[inline(always)]
pub fn to_records<S: Simd>(simd: S, [first, second]: [Vec3Octet<S>; 2]) -> [Octet<S>; OCTET] {
    let [x, y, z] = [halves(first.x, second.x), halves(first.y, second.y), halves(first.z, second.z)];
    let zero = Octet::splat(simd, 0.0);
    let [a, b, c, d] = transpose(simd, [x[0], y[0], z[0], zero]);
    let [e, f, g, h] = transpose(simd, [x[1], y[1], z[1], zero]);
    [a, b, c, d, e, f, g, h]
}

/// The low halves of two octets, and their high halves.
#[inline(always)]
fn halves<S: Simd>(first: Octet<S>, second: Octet<S>) -> [Octet<S>; 2] {
    let [first, second] = [first.split(), second.split()];
    [first.0.combine(second.0), first.1.combine(second.1)]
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
