//! Particles as the forces between them meet them, and the accelerations that come of those.

use anim_math::simd::Vec3Octet;
use anim_math::{Columns, Vec3};
use fearless_simd::Simd;

use crate::chunks::vector_at;
use crate::{ParticleId, SystemId};

/// A particle that a mutual force acts on, at one stage.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) mass: f32,
    pub(crate) system: SystemId,
    pub(crate) id: ParticleId,
    /// Matter takes substeps, through which the force stays as it is now.
    pub(crate) is_matter: bool,
}

/// One block's mutual accelerations, at each stage that has been worked out.
pub(crate) struct MutualStages<S: Simd> {
    accelerations: [Vec3Octet<S>; 4],
    count: usize,
}

impl<S: Simd> MutualStages<S> {
    /// Loads a block from a table with three columns to a stage. One with no rows has no stages.
    #[inline(always)]
    pub(crate) fn load(simd: S, table: &Columns, block: usize) -> Self {
        let mut accelerations = [Vec3Octet::splat(simd, Vec3::ZERO); 4];
        let count = if table.is_empty() { 0 } else { table.width() / 3 };
        for (stage, acceleration) in accelerations[..count].iter_mut().enumerate() {
            *acceleration = vector_at(simd, table, 3 * stage, block);
        }
        Self { accelerations, count }
    }

    #[inline(always)]
    pub(crate) fn stages(&self) -> &[Vec3Octet<S>] {
        &self.accelerations[..self.count]
    }
}
