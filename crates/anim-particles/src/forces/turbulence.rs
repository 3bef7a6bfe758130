//! Curl noise (Bridson, Hourihan and Nordenstam 2007): the curl of a random potential, so it neither gathers
//! particles nor thins them out.

use anim_math::simd::{Lanes, Vec3Lanes};
use anim_math::{DVec3, Vec3};
use fearless_simd::{i32x16, prelude::*, u32x16};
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

/// The noise repeats after this many cells, so that time can run for ever without losing precision.
const PERIOD: u32 = 1024;

/// Each layer's cells to an eddy, weight, and way of drifting. Drifting apart is what makes the sum change shape.
const LAYERS: [(f32, f32, DVec3); 2] =
    [(1.0, 0.46, DVec3::new(0.53, 0.71, -0.46)), (1.93, 0.3, DVec3::new(-1.1, -0.9, 1.3))];

impl Turbulence {
    /// Turbulence that changes by half an eddy a second.
    pub fn new(strength: f32, size: f32) -> Self {
        Self { strength, size, pace: 0.5, seed: 0 }
    }

    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, simd: S, position: Vec3Lanes<S>, time: f64) -> Vec3Lanes<S> {
        let mut sum = Vec3Lanes::splat(simd, Vec3::ZERO);
        for (layer, (frequency, weight, drift)) in (0..).zip(LAYERS) {
            // The constant keeps the origin off the lattice, where the curl vanishes.
            let shift = (drift * (time * f64::from(self.pace)) + 0.37) % f64::from(PERIOD);
            let place = position * (frequency / self.size.max(1e-9)) + Vec3Lanes::splat(simd, shift.as_vec3());
            sum += curl(simd, &place, self.seed.wrapping_mul(2).wrapping_add(layer)) * (weight * self.strength);
        }
        sum
    }
}

/// One axis of a lattice cell.
struct Axis<S: Simd> {
    /// Hash inputs of the cell's two sides.
    sides: [u32x16<S>; 2],
    /// Perlin's quintic fade, and its derivative.
    fade: Lanes<S>,
    slope: Lanes<S>,
}

impl<S: Simd> Axis<S> {
    #[inline(always)]
    fn new(coordinate: Lanes<S>, multiplier: u32) -> Self {
        let cell = coordinate.floor();
        let (u, index) = (coordinate - cell, cell.to_int_precise::<i32x16<S>>().bitcast::<u32x16<S>>());
        let bump = u * (u - 1.0);
        Self {
            sides: [(index & (PERIOD - 1)) * multiplier, ((index + 1) & (PERIOD - 1)) * multiplier],
            fade: u * u * u * (u * (u * 6.0 - 15.0) + 10.0),
            slope: bump * bump * 30.0,
        }
    }
}

/// The curl of value noise whose three components come from one hash at each lattice point.
#[simd]
fn curl<S: Simd>(simd: S, place: &Vec3Lanes<S>, seed: u32) -> Vec3Lanes<S> {
    let (x, y, z) = (Axis::new(place.x, 0x9e37_79b1), Axis::new(place.y, 0x85eb_ca77), Axis::new(place.z, 0xc2b2_ae3d));
    let salt = seed.wrapping_mul(0x27d4_eb2f);
    let mut faces = [[Vec3Lanes::splat(simd, Vec3::ZERO); 3]; 2];
    for (face, z_side) in faces.iter_mut().zip(z.sides) {
        let [near, far] = [z_side + y.sides[0] + salt, z_side + y.sides[1] + salt];
        let (a, c) = (potential(near + x.sides[0]), potential(far + x.sides[0]));
        let (near_step, far_step) = (potential(near + x.sides[1]) - a, potential(far + x.sides[1]) - c);
        let (low, high) = (a + near_step * x.fade, c + far_step * x.fade);
        *face = [low + (high - low) * y.fade, near_step + (far_step - near_step) * y.fade, high - low];
    }
    let [[back, back_by_x, back_by_y], [front, front_by_x, front_by_y]] = faces;
    let by_x = (back_by_x + (front_by_x - back_by_x) * z.fade) * x.slope;
    let by_y = (back_by_y + (front_by_y - back_by_y) * z.fade) * y.slope;
    let by_z = (front - back) * z.slope;
    Vec3Lanes { x: by_y.z - by_z.y, y: by_z.x - by_x.z, z: by_x.y - by_y.x }
}

/// Three numbers from 0 to 2.
#[inline(always)]
fn potential<S: Simd>(key: u32x16<S>) -> Vec3Lanes<S> {
    let key = (key ^ (key >> 15)) * 0x2c1b_3c6d;
    let key = (key ^ (key >> 12)) * 0x297a_2d39;
    let key = key ^ (key >> 15);
    Vec3Lanes { x: ten_bits(key), y: ten_bits(key >> 10), z: ten_bits(key >> 20) }
}

#[inline(always)]
fn ten_bits<S: Simd>(bits: u32x16<S>) -> Lanes<S> {
    (bits & 1023).bitcast::<i32x16<S>>().to_float::<Lanes<S>>() * (1.0 / 512.0)
}
