//! Curl noise (Bridson, Hourihan and Nordenstam 2007): the curl of a random potential, so it neither gathers
//! particles nor thins them out.
//!
//! Within a cell of the lattice, each component of the potential is `c + x X + y Y + z Z + xy X Y + ... + xyz X Y Z`,
//! where `X`, `Y` and `Z` are the faded coordinates. A particle stays in a cell for many steps, so the coefficients
//! are kept until it leaves, and most steps hash nothing.

use anim_math::simd::{OCTET, Octet, Vec3Octet};
use anim_math::{DVec3, Vec3};
use fearless_simd::{i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;

/// Swirling, divergence-free acceleration.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Turbulence {
    /// About the root-mean-square acceleration, in m/s².
    pub strength: f32,
    /// The width of the largest eddies.
    pub size: f32,
    /// How fast the pattern changes, in eddies a second.
    pub pace: f32,
    /// Picks the pattern.
    pub seed: u32,
}

anim_math::content!(struct Turbulence { strength, size, pace, seed });

/// The noise repeats after this many cells, so that time can run for ever without losing precision.
const PERIOD: u32 = 1024;

/// Each layer's cells to an eddy, weight, and way of drifting. Drifting apart is what makes the sum change shape.
const LAYERS: [(f32, f32, DVec3); 2] =
    [(1.0, 0.46, DVec3::new(0.53, 0.71, -0.46)), (1.93, 0.3, DVec3::new(-1.1, -0.9, 1.3))];

/// How often what friction holds is woken to try the force again, in the time that the pattern takes to change by an
/// eddy. In between, the finer layer drifts by 3% of a cell.
const EPOCHS: f64 = 64.0;

impl Turbulence {
    /// Turbulence that changes by half an eddy a second.
    pub fn new(strength: f32, size: f32) -> Self {
        Self { strength, size, pace: 0.5, seed: 0 }
    }
}

/// A [`Turbulence`] at one instant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eddies {
    layers: [Layer; LAYERS.len()],
    pace: f32,
}

#[derive(Clone, Copy, Debug)]
struct Layer {
    cells_per_metre: f32,
    /// Where the origin is in the lattice.
    shift: Vec3,
    /// The acceleration for each unit of the potential's slope.
    gain: f32,
    salt: u32,
}

impl Eddies {
    pub(super) fn new(turbulence: &Turbulence, time: f64) -> Self {
        let layers = std::array::from_fn(|layer| {
            let (frequency, weight, drift) = LAYERS[layer];
            // The constant keeps the origin off the lattice, where the curl vanishes.
            let shift = (drift * (time * f64::from(turbulence.pace)) + 0.37) % f64::from(PERIOD);
            Layer {
                cells_per_metre: frequency / turbulence.size.max(1e-9),
                shift: shift.as_vec3(),
                // The potential is in 512ths, and the slope of the fade has a factor of 30.
                gain: weight * turbulence.strength * (30.0 / 512.0),
                salt: turbulence.seed.wrapping_mul(2).wrapping_add(layer as u32).wrapping_mul(0x27d4_eb2f),
            }
        });
        Self { layers, pace: turbulence.pace }
    }

    /// Numbers that stay the same while the pattern has hardly changed, for a step that starts at `time`.
    pub(super) fn numbers(&self, time: f64) -> impl Iterator<Item = f32> {
        let epoch = (time * f64::from(self.pace) * EPOCHS).floor() % f64::from(1 << 24);
        let layers = self.layers.into_iter().flat_map(|Layer { cells_per_metre, gain, salt, .. }| {
            [cells_per_metre, gain, (salt >> 16) as f32, (salt & 0xffff) as f32]
        });
        layers.chain([self.pace, epoch as f32])
    }
}

/// The cells that eight particles were last in. It changes no result, so any cache will do for any particles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NoiseCache([Cells; LAYERS.len()]);

impl NoiseCache {
    pub(crate) const EMPTY: Self =
        Self([Cells { corner: [[f32::NAN; OCTET]; 3], terms: [[[0.0; OCTET]; 6]; 3], salt: 0 }; _]);
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct Cells {
    corner: [[f32; OCTET]; 3],
    /// For each component, with `a` and `b` the next two axes and `c` its own: the coefficients of `A`, `A C`, `B`,
    /// `B C`, `A B` and `A B C`. The curl needs no others.
    terms: [[[f32; OCTET]; 6]; 3],
    salt: u32,
}

impl Eddies {
    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, simd: S, position: Vec3Octet<S>, cache: &mut NoiseCache) -> Vec3Octet<S> {
        curl(simd, &self.layers[0], position, &mut cache.0[0]) + curl(simd, &self.layers[1], position, &mut cache.0[1])
    }
}

#[inline(always)]
fn curl<S: Simd>(simd: S, layer: &Layer, position: Vec3Octet<S>, cells: &mut Cells) -> Vec3Octet<S> {
    let place = position * layer.cells_per_metre + Vec3Octet::splat(simd, layer.shift);
    let corner = [place.x.floor(), place.y.floor(), place.z.floor()];
    let is_same = corner[0].simd_eq(Octet::load_array_ref(simd, &cells.corner[0]))
        & corner[1].simd_eq(Octet::load_array_ref(simd, &cells.corner[1]))
        & corner[2].simd_eq(Octet::load_array_ref(simd, &cells.corner[2]));
    if !is_same.all_true() || cells.salt != layer.salt {
        cells.corner = [corner[0].to_array(), corner[1].to_array(), corner[2].to_array()];
        cells.salt = layer.salt;
        find_terms(simd, cells);
    }
    let mut fades = corner;
    let mut slopes = corner;
    for axis in 0..3 {
        // Perlin's quintic fade, and its derivative.
        let u = place.along(axis) - corner[axis];
        let squared = u * u;
        let bump = squared - u;
        fades[axis] = squared * u * (u * (u * 6.0 - 15.0) + 10.0);
        slopes[axis] = bump * bump * layer.gain;
    }
    let mut by_next = corner;
    let mut by_last = corner;
    for own in 0..3 {
        let (next, last) = ((own + 1) % 3, (own + 2) % 3);
        let mut folded = corner;
        for (index, folded) in folded.iter_mut().enumerate() {
            let terms = &cells.terms[own][2 * index..];
            *folded = Octet::load_array_ref(simd, &terms[0]) + Octet::load_array_ref(simd, &terms[1]) * fades[own];
        }
        by_next[own] = (folded[0] + folded[2] * fades[last]) * slopes[next];
        by_last[own] = (folded[1] + folded[2] * fades[next]) * slopes[last];
    }
    Vec3Octet { x: by_last[2] - by_next[1], y: by_last[0] - by_next[2], z: by_last[1] - by_next[0] }
}

/// All three components of the potential come from one hash at each lattice point, ten bits for each.
#[simd]
#[inline(never)]
fn find_terms<S: Simd>(simd: S, cells: &mut Cells) {
    const MULTIPLIERS: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d];
    let mut sides = [[u32x8::splat(simd, 0); 2]; 3];
    for axis in 0..3 {
        let index: u32x8<S> = Octet::load_array_ref(simd, &cells.corner[axis]).to_int_precise::<i32x8<S>>().bitcast();
        sides[axis] = [(index & (PERIOD - 1)) * MULTIPLIERS[axis], ((index + 1) & (PERIOD - 1)) * MULTIPLIERS[axis]];
    }
    let mut hashes = [sides[0][0]; 8];
    for (point, hash) in hashes.iter_mut().enumerate() {
        let key = (sides[2][point >> 2] + cells.salt) + sides[1][point >> 1 & 1] + sides[0][point & 1];
        let key = (key ^ (key >> 15)) * 0x2c1b_3c6d;
        let key = (key ^ (key >> 12)) * 0x297a_2d39;
        *hash = key ^ (key >> 15);
    }
    store_terms::<S, 0>(&hashes, &mut cells.terms[0]);
    store_terms::<S, 1>(&hashes, &mut cells.terms[1]);
    store_terms::<S, 2>(&hashes, &mut cells.terms[2]);
}

/// Differences along each axis turn the values at a cell's corners into the coefficients of its polynomial.
#[inline(always)]
fn store_terms<S: Simd, const OWN: usize>(hashes: &[u32x8<S>; 8], terms: &mut [[f32; OCTET]; 6]) {
    let mut values = *hashes;
    for value in &mut values {
        *value = (*value >> (10 * OWN as u32)) & 1023;
    }
    for bit in [1, 2, 4] {
        for point in 0..8 {
            if point & bit != 0 {
                values[point] -= values[point ^ bit];
            }
        }
    }
    let c = 1 << OWN;
    let a = 1 << ((OWN + 1) % 3);
    let b = 1 << ((OWN + 2) % 3);
    for (term, point) in terms.iter_mut().zip([a, a | c, b, b | c, a | b, a | b | c]) {
        values[point].bitcast::<i32x8<S>>().to_float::<Octet<S>>().store_array(term);
    }
}

/// The same noise at one point, by differences of its potential.
#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::SimdLevel;
    use fearless_simd::dispatch;

    use super::*;

    /// The potential at a point of the lattice: three numbers from 0 to 1023.
    fn at_point(point: DVec3, salt: u32) -> DVec3 {
        let parts = point.to_array().into_iter().zip([0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d]);
        let key =
            parts.fold(salt, |sum, (own, factor)| sum.wrapping_add((own as i32 as u32 % PERIOD).wrapping_mul(factor)));
        let key = (key ^ (key >> 15)).wrapping_mul(0x2c1b_3c6d);
        let key = (key ^ (key >> 12)).wrapping_mul(0x297a_2d39);
        DVec3::from([0, 10, 20].map(|shift| f64::from((key ^ (key >> 15)) >> shift & 1023)))
    }

    /// The same, blended between the eight points around `place`.
    fn potential(place: DVec3, salt: u32) -> DVec3 {
        let fade = (place - place.floor()).map(|u| u * u * u * (u * (u * 6.0 - 15.0) + 10.0));
        let corner = |bits: u32| {
            let side = DVec3::from([0, 1, 2].map(|axis| f64::from(bits >> axis & 1)));
            at_point(place.floor() + side, salt) * (side * fade + (1.0 - side) * (1.0 - fade)).element_product()
        };
        (0..8).map(corner).sum()
    }

    fn curl(layer: &Layer, position: Vec3) -> Vec3 {
        let place = (position * layer.cells_per_metre + layer.shift).as_dvec3();
        let slope = |axis: DVec3| {
            (potential(place + axis * 1e-5, layer.salt) - potential(place - axis * 1e-5, layer.salt)) / 2e-5
        };
        let [x, y, z] = DVec3::AXES.map(slope);
        DVec3::new(y.z - z.y, z.x - x.z, x.y - y.x).as_vec3() * (layer.gain / 30.0)
    }

    #[test]
    fn a_block_has_the_curl_of_the_potential_at_each_of_its_points() {
        let eddies = Eddies::new(&Turbulence { seed: 5, ..Turbulence::new(2.0, 0.7) }, 3.0);
        let mut random = Random::new(3);
        let mut cache = NoiseCache::EMPTY;
        dispatch!(SimdLevel::best().token(), simd => {
            let mut points = Vec3Octet::from_fn(simd, |_| random.in_cube() * 4.0);
            for _ in 0..100 {
                // Short moves keep the cache's cells, and now and then one leaves them.
                points += Vec3Octet::from_fn(simd, |_| random.in_cube() * 0.01);
                let got = eddies.at(simd, points, &mut cache);
                for lane in 0..OCTET {
                    let want: Vec3 = eddies.layers.iter().map(|layer| curl(layer, points.lane(lane))).sum();
                    assert!(got.lane(lane).abs_diff_eq(want, 1e-4), "{} {want}", got.lane(lane));
                }
            }
        });
    }
}
