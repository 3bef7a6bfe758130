//! The spheres of all colliding systems, one record each, so that a pair's two ends cost two cache lines.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Vec3Lanes};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Body {
    pub(super) position: Vec3,
    pub(super) radius: f32,
    pub(super) velocity: Vec3,
    pub(super) inverse_mass: f32,
}

/// A run of the bodies.
#[derive(Default)]
pub(super) struct Bodies<'a> {
    pub(super) records: &'a mut [Body],
    /// What impacts have added to each velocity in this substep. Unlike the rest, it is not kept up as a force.
    pub(super) kicks: &'a mut [Vec3],
    /// The index of each body's system.
    pub(super) owners: &'a [u32],
}

impl Bodies<'_> {
    pub(super) fn split(self, count: usize) -> (Self, Self) {
        let (records, kicks) = (self.records.split_at_mut(count), self.kicks.split_at_mut(count));
        let owners = self.owners.split_at(count);
        (
            Self { records: records.0, kicks: kicks.0, owners: owners.0 },
            Self { records: records.1, kicks: kicks.1, owners: owners.1 },
        )
    }
}

/// A body in each lane.
#[derive(Clone, Copy)]
pub(super) struct BodyLanes<S: Simd> {
    pub(super) position: Vec3Lanes<S>,
    pub(super) radius: Lanes<S>,
    pub(super) velocity: Vec3Lanes<S>,
    pub(super) inverse_mass: Lanes<S>,
}

impl<S: Simd> BodyLanes<S> {
    /// Three perfect unshuffles turn sixteen records of eight numbers into eight columns.
    #[inline(always)]
    pub(super) fn gather(simd: S, records: &[Body], indices: &[u32; LANES]) -> Self {
        let mut rows = [Lanes::splat(simd, 0.0); 8];
        for (row, pair) in rows.iter_mut().zip(indices.as_chunks::<2>().0) {
            let first = f32x8::load_array_ref(simd, bytemuck::cast_ref(&records[pair[0] as usize]));
            *row = first.combine(f32x8::load_array_ref(simd, bytemuck::cast_ref(&records[pair[1] as usize])));
        }
        let [x, y, z, radius, vx, vy, vz, inverse_mass] = unshuffle(unshuffle(unshuffle(rows)));
        Self { position: Vec3Lanes { x, y, z }, radius, velocity: Vec3Lanes { x: vx, y: vy, z: vz }, inverse_mass }
    }

    /// Where an index comes twice, the lower lane wins.
    #[inline(always)]
    pub(super) fn scatter(self, records: &mut [Body], indices: &[u32; LANES]) {
        let Self { position: x, radius, velocity: v, inverse_mass } = self;
        let rows = shuffle(shuffle(shuffle([x.x, x.y, x.z, radius, v.x, v.y, v.z, inverse_mass])));
        for index in (0..8).rev() {
            let (first, second) = rows[index].split();
            second.store_array(bytemuck::cast_mut(&mut records[indices[2 * index + 1] as usize]));
            first.store_array(bytemuck::cast_mut(&mut records[indices[2 * index] as usize]));
        }
    }
}

#[inline(always)]
fn unshuffle<S: Simd>([a, b, c, d, e, f, g, h]: [Lanes<S>; 8]) -> [Lanes<S>; 8] {
    let (ab, cd, ef, gh) = (a.deinterleave(b), c.deinterleave(d), e.deinterleave(f), g.deinterleave(h));
    [ab.0, cd.0, ef.0, gh.0, ab.1, cd.1, ef.1, gh.1]
}

#[inline(always)]
fn shuffle<S: Simd>([a, b, c, d, e, f, g, h]: [Lanes<S>; 8]) -> [Lanes<S>; 8] {
    let (ae, bf, cg, dh) = (a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h));
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}
