//! SIMD chosen at run time, with a lane count that does not depend on the machine.
//!
//! Kernels are generic over `fearless_simd::Simd` and always work on [`LANES`] values, in however many registers
//! that takes. They use only operations that IEEE 754 defines exactly, so every level gives the same bits.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use fearless_simd::{Level, f32x16, mask32x16, prelude::*};
use glam::Vec3;

use crate::Block;

/// How many values a kernel takes at once, on every machine.
pub const LANES: usize = 16;

/// One number for each lane.
pub type Lanes<S> = f32x16<S>;

/// One truth value for each lane.
pub type Mask<S> = mask32x16<S>;

/// An instruction set that this machine has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(Level);

impl SimdLevel {
    /// The fastest one.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every one, fastest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![Self(best)];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            let lower =
                [best.as_avx2().map(Simd::level), best.as_sse4_2().map(Simd::level), best.as_sse2().map(Simd::level)];
            levels.extend(lower.into_iter().flatten().map(Self));
        }
        levels.dedup_by_key(|level| level.name());
        levels
    }

    /// The token to give to `fearless_simd::dispatch!`.
    #[inline]
    pub fn token(self) -> Level {
        self.0
    }

    fn name(self) -> &'static str {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let names = [
            self.0.as_avx512().map(|_| "AVX-512"),
            self.0.as_avx2().map(|_| "AVX2"),
            self.0.as_sse4_2().map(|_| "SSE4.2"),
            self.0.as_sse2().map(|_| "SSE2"),
        ];
        #[cfg(target_arch = "aarch64")]
        let names = [self.0.as_neon().map(|_| "NEON")];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let names = [None];
        names.into_iter().flatten().next().unwrap_or("portable")
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The smaller in each lane. Unlike the hardware's minimum, it treats NaN and -0 alike on every machine.
#[inline(always)]
pub fn min<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    a.simd_lt(b).select(a, b)
}

/// The larger in each lane; see [`min`].
#[inline(always)]
pub fn max<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    a.simd_gt(b).select(a, b)
}

/// The lanes that are set in `mask`, lowest first.
#[inline(always)]
pub fn set_lanes<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask();
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

impl Block {
    /// Loads the block into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        Lanes::load_array_ref(simd, &self.0)
    }

    /// Overwrites the block.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, lanes: Lanes<S>) {
        lanes.store_array(&mut self.0);
    }
}

/// One vector for each lane.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are the components")]
pub struct Vec3Lanes<S: Simd> {
    pub x: Lanes<S>,
    pub y: Lanes<S>,
    pub z: Lanes<S>,
}

impl<S: Simd> Vec3Lanes<S> {
    /// The same vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self { x: Lanes::splat(simd, vector.x), y: Lanes::splat(simd, vector.y), z: Lanes::splat(simd, vector.z) }
    }

    /// Loads a block of each component.
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: [&Block; 3]) -> Self {
        Self { x: x.load(simd), y: y.load(simd), z: z.load(simd) }
    }

    /// Stores a block of each component.
    #[inline(always)]
    pub fn store(self, [x, y, z]: [&mut Block; 3]) {
        x.store(self.x);
        y.store(self.y);
        z.store(self.z);
    }

    /// The vector in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    /// Overwrites one lane.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = vector.into();
    }

    /// `chosen` where `mask` is set, `otherwise` elsewhere.
    #[inline(always)]
    pub fn select(mask: Mask<S>, chosen: Self, otherwise: Self) -> Self {
        Self {
            x: mask.select(chosen.x, otherwise.x),
            y: mask.select(chosen.y, otherwise.y),
            z: mask.select(chosen.z, otherwise.z),
        }
    }

    /// The dot product in each lane.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product in each lane.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The length in each lane.
    #[inline(always)]
    pub fn length(self) -> Lanes<S> {
        self.dot(self).sqrt()
    }

    /// What is left when the part along the unit vector `normal` is removed.
    #[inline(always)]
    pub fn reject(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    /// The vector, shortened where it is longer than `limit`.
    #[inline(always)]
    pub fn clamp_length(self, limit: Lanes<S>) -> Self {
        let length = self.length();
        Self::select(length.simd_gt(limit), self * (limit / length), self)
    }

    /// Whether all three components are finite.
    #[inline(always)]
    pub fn is_finite(self) -> Mask<S> {
        self.x.is_finite() & self.y.is_finite() & self.z.is_finite()
    }
}

impl<S: Simd> Add for Vec3Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vec3Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> AddAssign for Vec3Lanes<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> SubAssign for Vec3Lanes<S> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<S: Simd> Mul<Lanes<S>> for Vec3Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Lanes<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<S: Simd> Mul<f32> for Vec3Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
