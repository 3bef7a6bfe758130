//! A three-dimensional vector in each lane.

use std::ops::{Add, AddAssign, Mul, Range, Sub, SubAssign};

use fearless_simd::prelude::*;
use glam::{Affine3, Mat3, Vec3};

use super::{Floats, Lanes, Native, Octet};
use crate::Block;

/// One vector for each lane of `V`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are the components")]
pub struct Vec3Of<V> {
    pub x: V,
    pub y: V,
    pub z: V,
}

/// One vector for each lane of a block.
pub type Vec3Lanes<S> = Vec3Of<Lanes<S>>;

/// One vector for each lane of a register.
pub type Vec3Native<S> = Vec3Of<Native<S>>;

impl<S: Simd> Vec3Lanes<S> {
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
}

/// What vectors of either fixed width can do.
macro_rules! impl_for_width {
    ($lanes:ident) => {
        impl<S: Simd> Vec3Of<$lanes<S>> {
            /// The vector in one lane.
            #[inline(always)]
            pub fn lane(&self, lane: usize) -> Vec3 {
                Vec3::new(self.x[lane], self.y[lane], self.z[lane])
            }

            /// Each vector times `matrix`.
            #[inline(always)]
            pub fn turned(self, matrix: &Mat3) -> Self {
                let simd = self.x.simd;
                Self::splat(simd, matrix.x_axis) * self.x
                    + Self::splat(simd, matrix.y_axis) * self.y
                    + Self::splat(simd, matrix.z_axis) * self.z
            }

            /// Each point, moved by `affine`.
            #[inline(always)]
            pub fn transformed(self, affine: &Affine3) -> Self {
                self.turned(&affine.matrix3) + Self::splat(self.x.simd, affine.translation)
            }

            /// Each vector at unit length, or zero if it has none.
            #[inline(always)]
            pub fn normalized(self) -> Self {
                self * ($lanes::splat(self.x.simd, 1.0) / (self.length() + 1e-30))
            }

            /// The vector that `vector` gives for each lane.
            #[inline(always)]
            pub fn from_fn(simd: S, mut vector: impl FnMut(usize) -> Vec3) -> Self {
                let mut all = Self::splat(simd, Vec3::ZERO);
                (0..all.x.as_slice().len()).for_each(|lane| all.set_lane(lane, vector(lane)));
                all
            }

            /// Overwrites one lane.
            #[inline(always)]
            pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
                (self.x[lane], self.y[lane], self.z[lane]) = vector.into();
            }
        }
    };
}

impl_for_width!(Lanes);
impl_for_width!(Octet);

impl<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>> Vec3Of<V> {
    /// The same vector in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(simd: S, vector: Vec3) -> Self
    where
        V: Floats<S>,
    {
        Self { x: V::splat(simd, vector.x), y: V::splat(simd, vector.y), z: V::splat(simd, vector.z) }
    }

    /// Loads one of [`registers`](super::registers) from a block of each component.
    #[inline(always)]
    pub fn load_native<S: Simd<f32s = V>>(simd: S, [x, y, z]: [&Block; 3], lanes: &Range<usize>) -> Self {
        Self { x: x.load_native(simd, lanes), y: y.load_native(simd, lanes), z: z.load_native(simd, lanes) }
    }

    /// Stores one of [`registers`](super::registers) to a block of each component.
    #[inline(always)]
    pub fn store_native<S: Simd>(self, [x, y, z]: [&mut Block; 3], lanes: &Range<usize>)
    where
        V: Floats<S>,
    {
        x.store_native(lanes, self.x);
        y.store_native(lanes, self.y);
        z.store_native(lanes, self.z);
    }

    /// The x, y or z component, for 0, 1 or any other number.
    #[inline(always)]
    pub fn along(&self, axis: usize) -> V {
        *match axis {
            0 => &self.x,
            1 => &self.y,
            _ => &self.z,
        }
    }

    /// `chosen` where `mask` is set, `otherwise` elsewhere.
    #[inline(always)]
    pub fn select<S: Simd>(mask: <V as SimdBase<S>>::Mask, chosen: Self, otherwise: Self) -> Self
    where
        V: Floats<S>,
    {
        Self {
            x: mask.select(chosen.x, otherwise.x),
            y: mask.select(chosen.y, otherwise.y),
            z: mask.select(chosen.z, otherwise.z),
        }
    }

    /// The dot product in each lane.
    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The product of each component with the other's.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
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

    /// What is left when the part along the unit vector `normal` is removed.
    #[inline(always)]
    pub fn reject(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    /// The length in each lane.
    #[inline(always)]
    pub fn length<S: Simd>(self) -> V
    where
        V: Floats<S>,
    {
        self.dot(self).sqrt()
    }

    /// The vector, shortened where it is longer than `limit`.
    #[inline(always)]
    pub fn clamp_length<S: Simd>(self, limit: V) -> Self
    where
        V: Floats<S>,
    {
        let length = self.length();
        Self::select(length.simd_gt(limit), self * (limit / length), self)
    }

    /// Whether all three components are finite.
    #[inline(always)]
    pub fn is_finite<S: Simd>(self) -> <V as SimdBase<S>>::Mask
    where
        V: Floats<S>,
    {
        self.x.is_finite() & self.y.is_finite() & self.z.is_finite()
    }
}

impl<V: Add<Output = V>> Add for Vec3Of<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<V: Sub<Output = V>> Sub for Vec3Of<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<V: Copy + Add<Output = V>> AddAssign for Vec3Of<V> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<V: Copy + Sub<Output = V>> SubAssign for Vec3Of<V> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Scales by one factor, or by one for each lane.
impl<V: Mul<F, Output = V>, F: Copy> Mul<F> for Vec3Of<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
