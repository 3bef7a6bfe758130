//! Rows of four numbers, which are quick to fetch from anywhere, and their turning into lanes.

use anim_math::Vec3;
use anim_math::simd::{OCTET, Octet, Vec3Octet, transpose};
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
