//! Records of eight numbers, so that the end of a pair costs one cache line, and their turning into lanes.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, OCTET, Octet, Vec3Octet, Vec3Of, transpose};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, prelude::*};

use crate::quads::{IN_ORDER, scatter_quad};

/// Defines a record of two vectors, each followed by a number, and the same with a record in each lane.
macro_rules! record {
    ($(#[$doc:meta])* $one:ident, $many:ident {
        $(#[$a_doc:meta])* $a:ident, $(#[$b_doc:meta])* $b:ident, $(#[$c_doc:meta])* $c:ident, $(#[$d_doc:meta])* $d:ident,
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
        #[repr(C, align(32))]
        pub(super) struct $one {
            $(#[$a_doc])* pub(super) $a: Vec3,
            $(#[$b_doc])* pub(super) $b: f32,
            $(#[$c_doc])* pub(super) $c: Vec3,
            $(#[$d_doc])* pub(super) $d: f32,
        }

        #[derive(Clone, Copy)]
        pub(super) struct $many<V> {
            pub(super) $a: Vec3Of<V>,
            pub(super) $b: V,
            pub(super) $c: Vec3Of<V>,
            pub(super) $d: V,
        }

        impl<V: Copy> Fields<V> for $many<V> {
            type Record = $one;

            #[inline(always)]
            fn from_columns([[x, y, z, $b], [i, j, k, $d]]: [[V; 4]; 2]) -> Self {
                Self { $a: Vec3Of { x, y, z }, $b, $c: Vec3Of { x: i, y: j, z: k }, $d }
            }

            #[inline(always)]
            fn columns(self) -> [[V; 4]; 2] {
                [[self.$a.x, self.$a.y, self.$a.z, self.$b], [self.$c.x, self.$c.y, self.$c.z, self.$d]]
            }
        }
    };
}

record! {
    /// A sphere's motion.
    Body, BodyOf {
        position,
        radius,
        velocity,
        inverse_mass,
    }
}

record! {
    /// A sphere's turning.
    Rotor, RotorOf {
        /// The angular velocity times the radius, in m/s.
        rim_velocity,
        /// `r² / I`: 5/2 of the inverse mass for a solid sphere, and 0 for one that cannot turn.
        mobility,
        /// What the contacts have added to the rim's velocity in this substep, and so will add in the next.
        gain,
        inverse_radius,
    }
}

record! {
    /// The stretch of a sphere's path for which its pairs are listed.
    Path, PathOf {
        /// The middle of it.
        center,
        /// The radius and the margin. It is NaN while a grid is searched that the path is too large for.
        fat_radius,
        /// The travel from the middle to the end, in a frame that moves with most of the spheres.
        half_travel,
        /// How far the sphere may stray from `center` before a pair could be missed.
        margin,
    }
}

/// A record in each lane of `V`.
pub(super) trait Fields<V: Copy>: Copy {
    type Record: Pod;

    fn from_columns(columns: [[V; 4]; 2]) -> Self;

    fn columns(self) -> [[V; 4]; 2];
}

/// Eight records, from anywhere.
pub(super) trait Row<S: Simd>: Fields<Octet<S>> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self::from_columns([[Octet::splat(simd, 0.0); 4]; 2])
    }

    #[inline(always)]
    fn gather(simd: S, records: &[Self::Record], indices: &[u32; OCTET]) -> Self {
        Self::from_columns(gather(simd, bytemuck::cast_slice(records), indices))
    }

    #[inline(always)]
    fn load(simd: S, records: &[Self::Record], block: usize) -> Self {
        Self::gather(simd, &records[block * OCTET..][..OCTET], &IN_ORDER)
    }

    #[inline(always)]
    fn store(self, simd: S, records: &mut [Self::Record], block: usize) {
        scatter(simd, self.columns(), bytemuck::cast_slice_mut(&mut records[block * OCTET..][..OCTET]), &IN_ORDER);
    }

    /// Where an index comes twice, the lower lane wins.
    #[inline(always)]
    fn scatter(self, simd: S, records: &mut [Self::Record], indices: &[u32; OCTET]) {
        self.scatter_half::<0>(simd, records, indices);
        self.scatter_half::<1>(simd, records, indices);
    }

    /// The same for only the first four numbers of each record, or only the last.
    #[inline(always)]
    fn scatter_half<const HALF: usize>(self, simd: S, records: &mut [Self::Record], indices: &[u32; OCTET]) {
        let [x, y, z, number] = self.columns()[HALF];
        scatter_quad::<S, 2>(simd, (Vec3Octet { x, y, z }, number), bytemuck::cast_slice_mut(records), indices, HALF);
    }
}

impl<S: Simd, T: Fields<Octet<S>>> Row<S> for T {}

/// Sixteen records, from anywhere.
pub(super) trait RecordBlock<S: Simd>: Fields<Lanes<S>> {
    #[inline(always)]
    fn gather_block(simd: S, records: &[Self::Record], indices: &[u32; LANES]) -> Self {
        let [low, high]: &[[u32; OCTET]; 2] = bytemuck::cast_ref(indices);
        let records = bytemuck::cast_slice(records);
        let (low, high) = (gather(simd, records, low), gather(simd, records, high));
        let mut columns = [[Lanes::splat(simd, 0.0); 4]; 2];
        for index in 0..8 {
            columns[index / 4][index % 4] = low[index / 4][index % 4].combine(high[index / 4][index % 4]);
        }
        Self::from_columns(columns)
    }
}

impl<S: Simd, T: Fields<Lanes<S>>> RecordBlock<S> for T {}

#[inline(always)]
fn gather<S: Simd>(simd: S, records: &[[[f32; 4]; 2]], indices: &[u32; OCTET]) -> [[Octet<S>; 4]; 2] {
    let mut rows = [[Octet::splat(simd, 0.0); 4]; 2];
    for lane in 0..4 {
        let low = &records[indices[lane] as usize];
        let high = &records[indices[lane + 4] as usize];
        for half in 0..2 {
            rows[half][lane] =
                f32x4::load_array_ref(simd, &low[half]).combine(f32x4::load_array_ref(simd, &high[half]));
        }
    }
    [transpose(simd, rows[0]), transpose(simd, rows[1])]
}

#[inline(always)]
fn scatter<S: Simd>(simd: S, columns: [[Octet<S>; 4]; 2], records: &mut [[f32; 8]], indices: &[u32; OCTET]) {
    let (fronts, backs) = (transpose(simd, columns[0]), transpose(simd, columns[1]));
    for lane in (0..OCTET).rev() {
        let (front, back) = (fronts[lane % 4].split(), backs[lane % 4].split());
        let record = if lane < 4 { front.0.combine(back.0) } else { front.1.combine(back.1) };
        record.store_array(&mut records[indices[lane] as usize]);
    }
}
