//! SIMD chosen at run time, with a lane count that does not depend on the machine.
//!
//! Kernels are generic over `fearless_simd::Simd` and always work on [`LANES`] values, in however many registers
//! that takes. They use only operations that IEEE 754 defines exactly, so every level gives the same bits.

mod octet;
mod records;
mod vectors;

use std::fmt;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, mask32x16, prelude::*};

pub use octet::{HalfBlock, OCTET, Octet, OctetMask, Vec3Octet};
pub use records::{from_records, prefetch, to_records, transpose};
pub use vectors::{Vec3Lanes, Vec3Native, Vec3Of};

/// How many values a kernel takes at once, on every machine.
pub const LANES: usize = 16;

/// One number for each lane.
pub type Lanes<S> = f32x16<S>;

/// One truth value for each lane.
pub type Mask<S> = mask32x16<S>;

/// One register of numbers, for a kernel that would run out of registers with [`Lanes`]. How many it holds depends on
/// the machine, so such a kernel must never combine one lane with another.
pub type Native<S> = <S as Simd>::f32s;

/// A vector of `f32` of any width.
pub trait Floats<S: Simd>: SimdFloat<S, Element = f32> {}

impl<S: Simd, V: SimdFloat<S, Element = f32>> Floats<S> for V {}

/// The lanes of a block, a register at a time.
#[inline(always)]
pub fn registers<S: Simd>() -> impl Iterator<Item = Range<usize>> {
    let width = Native::<S>::LEN;
    (0..LANES / width).map(move |register| register * width..(register + 1) * width)
}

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

/// Whether the hardware's minimum and maximum are a comparison and a choice, NaN and -0 included.
const HARDWARE_CHOOSES: bool = cfg!(target_arch = "x86_64");

/// `a` where it is less than `b`, and else `b`. Unlike the hardware's minimum, it is the same on every machine.
#[inline(always)]
pub fn min<S: Simd, V: Floats<S>>(a: V, b: V) -> V {
    if HARDWARE_CHOOSES { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// `a` where it is greater than `b`, and else `b`; see [`min`].
#[inline(always)]
pub fn max<S: Simd, V: Floats<S>>(a: V, b: V) -> V {
    if HARDWARE_CHOOSES { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// `value`, held between 0 and 1. NaN becomes 0.
#[inline(always)]
pub fn clamp_unit<S: Simd, V: Floats<S>>(value: V) -> V {
    min(max(value, V::splat(value.token(), 0.0)), V::splat(value.token(), 1.0))
}

/// The sum of all lanes, added in the same order on every machine.
#[inline(always)]
pub fn sum_of_lanes<S: Simd>(values: Lanes<S>) -> f32 {
    let (low, high) = values.split();
    let (low, high) = (low + high).split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

/// The least of some `lanes`, whose number is a multiple of four.
#[inline(always)]
pub fn least_of<const N: usize>(lanes: &[f32; N]) -> f32 {
    choose_among(lanes, |a, b| if a < b { a } else { b })
}

/// The greatest of the same.
#[inline(always)]
pub fn greatest_of<const N: usize>(lanes: &[f32; N]) -> f32 {
    choose_among(lanes, |a, b| if a > b { a } else { b })
}

#[inline(always)]
fn choose_among<const N: usize>(lanes: &[f32; N], choose: impl Fn(f32, f32) -> f32) -> f32 {
    const { assert!(N > 0 && N.is_multiple_of(4)) };
    let fours = lanes.as_chunks::<4>().0;
    let [a, b, c, d] =
        fours[1..].iter().fold(fours[0], |best, four| std::array::from_fn(|lane| choose(best[lane], four[lane])));
    choose(choose(a, c), choose(b, d))
}

/// The lanes that are set in `mask`, lowest first.
#[inline(always)]
pub fn set_lanes<S: Simd>(mask: impl SimdMask<S>) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask() as u32)
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize % 32);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// The sine and the cosine of a number of whole `turns`, to within 3e-7.
#[inline(always)]
pub fn sin_cos<S: Simd>(turns: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    // Taylor's series are short within a quarter turn of a multiple of a half turn.
    let halves = (turns * 2.0 + 0.5).floor();
    let x = (turns - halves * 0.5) * std::f32::consts::TAU;
    let sign = ((halves * 0.5).floor() * 2.0 - halves) * 2.0 + 1.0;
    let (mut sin, mut cos) = (Lanes::splat(x.simd, 1.0), Lanes::splat(x.simd, 1.0));
    for n in [12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        sin = sin * (x * x) * (-1.0 / (n * (n + 1.0))) + 1.0;
        cos = cos * (x * x) * (-1.0 / (n * (n - 1.0))) + 1.0;
    }
    (sin * x * sign, cos * sign)
}

/// One cache line of a column: the values that a kernel takes at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    /// Loads the block into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Lanes<S> {
        Lanes::load_array_ref(simd, &self.0)
    }

    /// Loads the lanes of one of [`registers`].
    #[inline(always)]
    pub fn load_native<S: Simd>(&self, simd: S, lanes: &Range<usize>) -> Native<S> {
        Native::<S>::from_slice(simd, &self.0[lanes.start..][..Native::<S>::LEN])
    }

    /// Overwrites the lanes of one of [`registers`].
    #[inline(always)]
    pub fn store_native<S: Simd>(&mut self, lanes: &Range<usize>, values: impl Floats<S>) {
        values.store_slice(&mut self.0[lanes.start..][..Native::<S>::LEN]);
    }

    /// Overwrites the block.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, lanes: Lanes<S>) {
        lanes.store_array(&mut self.0);
    }
}
