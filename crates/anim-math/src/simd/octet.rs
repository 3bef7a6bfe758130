//! Half a block, for kernels with so many values in flight that whole blocks would not stay in registers.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, mask32x8, prelude::*};

use super::Vec3Of;

/// How many values such a kernel takes at once, on every machine.
pub const OCTET: usize = 8;

/// Eight numbers.
pub type Octet<S> = f32x8<S>;

/// Eight truth values.
pub type OctetMask<S> = mask32x8<S>;

/// Eight vectors.
pub type Vec3Octet<S> = Vec3Of<Octet<S>>;

/// An [`Octet`] in memory. A column of blocks can be cast to a column of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct HalfBlock(pub [f32; OCTET]);

impl HalfBlock {
    /// Loads it into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Octet<S> {
        Octet::load_array_ref(simd, &self.0)
    }

    /// Overwrites it.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: Octet<S>) {
        values.store_array(&mut self.0);
    }

    /// Overwrites the lanes of `mask`. It is written so that the compiler does not choose a masked store, which is ten
    /// times as slow on some processors.
    #[inline(always)]
    pub fn store_where<S: Simd>(&mut self, mask: OctetMask<S>, values: Octet<S>) {
        let old = std::hint::black_box(&*self).load(values.simd);
        self.store(mask.select(values, old));
    }
}

impl<S: Simd> Vec3Octet<S> {
    /// Loads half a block of each component.
    #[inline(always)]
    pub fn load_halves(simd: S, [x, y, z]: [&HalfBlock; 3]) -> Self {
        Self { x: x.load(simd), y: y.load(simd), z: z.load(simd) }
    }

    /// Stores half a block of each component.
    #[inline(always)]
    pub fn store_halves(self, [x, y, z]: [&mut HalfBlock; 3]) {
        x.store(self.x);
        y.store(self.y);
        z.store(self.z);
    }

    /// Made no longer than `limit`.
    #[inline(always)]
    pub fn shortened(self, limit: Octet<S>) -> Self {
        // Where both are zero the share is NaN, and the minimum is 1.
        self * super::min(limit / self.length(), Octet::splat(limit.simd, 1.0))
    }

    /// Zero where `mask` is not set. Adding this is quicker than a selection; see also [`HalfBlock::store_where`].
    #[inline(always)]
    pub fn masked(self, mask: OctetMask<S>) -> Self {
        let bits = mask.to_vector().cast_unsigned();
        Self {
            x: Octet::from_bits(self.x.to_bits() & bits),
            y: Octet::from_bits(self.y.to_bits() & bits),
            z: Octet::from_bits(self.z.to_bits() & bits),
        }
    }
}
