//! Seeded random numbers that depend on what they are for, never on the order in which they are asked.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::simd::{LANES, Lanes, Vec3Lanes, max, sin_cos};

/// A SplitMix64 stream (Steele, Lea and Flood 2014).
///
/// Give each particle a stream of its own, with [`Random::fork`], and it draws the same numbers on any thread.
#[derive(Clone, Debug)]
pub struct Random {
    state: u64,
}

impl Random {
    /// The stream of `seed`.
    pub fn new(seed: u64) -> Self {
        Self { state: mix(seed) }
    }

    /// An independent stream named by `key`. This one does not advance.
    #[inline]
    pub fn fork(&self, key: u64) -> Self {
        Self { state: mix(self.state ^ mix(key.wrapping_add(GOLDEN_GAMMA))) }
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GOLDEN_GAMMA);
        mix(self.state)
    }

    /// Evenly from 0 up to, but not including, 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Evenly between `low` and `high`.
    #[inline]
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// Evenly in the cube from -1 to 1.
    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }

    /// A unit vector, evenly among those whose angle to +Z has a cosine of at least `min_cosine`.
    pub fn in_cone(&mut self, min_cosine: f32) -> Vec3 {
        let z = self.between(1.0, min_cosine);
        let (sin, cos) = libm::sincosf(TAU * self.unit());
        let across = (1.0 - z * z).max(0.0).sqrt();
        Vec3::new(across * cos, across * sin, z)
    }
}

/// A [`Random`] in each lane, which draws the numbers that it would by itself.
pub struct RandomLanes<S: Simd> {
    simd: S,
    states: [u64; LANES],
}

impl<S: Simd> RandomLanes<S> {
    /// The forks of `random` with the keys from `first_key` on.
    #[inline(always)]
    pub fn forks(simd: S, random: &Random, first_key: u64) -> Self {
        let mut states = [0; LANES];
        for (lane, state) in states.iter_mut().enumerate() {
            *state = random.fork(first_key.wrapping_add(lane as u64)).state;
        }
        Self { simd, states }
    }

    /// See [`Random::bits`].
    #[inline(always)]
    pub fn bits(&mut self) -> [u64; LANES] {
        let mut bits = [0; LANES];
        for (bits, state) in bits.iter_mut().zip(&mut self.states) {
            *state = state.wrapping_add(GOLDEN_GAMMA);
            *bits = mix(*state);
        }
        bits
    }

    /// See [`Random::unit`].
    #[inline(always)]
    pub fn unit(&mut self) -> Lanes<S> {
        let mut units = [0.0; LANES];
        for (unit, bits) in units.iter_mut().zip(self.bits()) {
            *unit = (bits >> 40) as i32 as f32 / (1 << 24) as f32;
        }
        Lanes::load_array(self.simd, units)
    }

    /// See [`Random::between`].
    #[inline(always)]
    pub fn between(&mut self, low: f32, high: f32) -> Lanes<S> {
        self.unit() * (high - low) + low
    }

    /// See [`Random::in_cone`].
    #[inline(always)]
    pub fn in_cone(&mut self, min_cosine: f32) -> Vec3Lanes<S> {
        let z = self.between(1.0, min_cosine);
        let (sin, cos) = sin_cos(self.unit());
        let across = max(-(z * z) + 1.0, Lanes::splat(self.simd, 0.0)).sqrt();
        Vec3Lanes { x: across * cos, y: across * sin, z }
    }
}

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A hash that is the same in every release, for seeding a stream by a name or comparing two states.
pub fn hash_bytes(bytes: &[u8]) -> u64 {
    bytes.chunks(8).fold(mix(bytes.len() as u64), |hash, chunk| {
        let mut word = [0; 8];
        word[..chunk.len()].copy_from_slice(chunk);
        mix(hash.wrapping_add(GOLDEN_GAMMA) ^ u64::from_le_bytes(word))
    })
}

/// [`Random`] is the plain twin of [`RandomLanes`].
#[cfg(test)]
mod plain {
    use fearless_simd::dispatch;

    use super::*;
    use crate::SimdLevel;

    #[test]
    fn each_lane_draws_what_its_own_stream_would() {
        let parent = Random::new(7);
        dispatch!(SimdLevel::best().token(), simd => {
            let mut lanes = RandomLanes::forks(simd, &parent, 40);
            let mut streams: [Random; LANES] = std::array::from_fn(|lane| parent.fork(40 + lane as u64));
            for _ in 0..50 {
                assert_eq!(lanes.between(2.0, 5.0).to_array(), streams.each_mut().map(|own| own.between(2.0, 5.0)));
                let ways = lanes.in_cone(-0.5);
                for (lane, own) in streams.iter_mut().enumerate() {
                    assert!(ways.lane(lane).abs_diff_eq(own.in_cone(-0.5), 2e-6));
                }
            }
        });
    }
}
