//! The extremes of the spheres' motion.

use anim_math::simd::{LANES, Vec3Lanes, max, min};
use anim_math::{Bounds, Vec3};
use fearless_simd::prelude::*;

use crate::chunks::first_lanes;

/// The extremes that decide the substeps, and when pairs must be found again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    pub(super) displacements: Bounds,
    pub(super) velocities: Bounds,
    /// The strongest, by forces.
    pub(super) acceleration: f32,
    /// The strongest acceleration by neighbours.
    pub(super) load: f32,
    /// Along X.
    pub(super) masses: Bounds,
    /// Whether any sphere has reached NaN or infinity.
    pub(super) is_blown_up: bool,
}

impl Survey {
    pub(super) const EMPTY: Self = Self {
        displacements: Bounds::EMPTY,
        velocities: Bounds::EMPTY,
        acceleration: 0.0,
        load: 0.0,
        masses: Bounds::EMPTY,
        is_blown_up: false,
    };

    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            displacements: self.displacements.union(other.displacements),
            velocities: self.velocities.union(other.velocities),
            acceleration: self.acceleration.max(other.acceleration),
            load: self.load.max(other.load),
            masses: self.masses.union(other.masses),
            is_blown_up: self.is_blown_up || other.is_blown_up,
        }
    }

    /// The most that two spheres have moved against each other, along an axis, since pairs were found.
    pub(super) fn drift(&self) -> f32 {
        self.displacements.size().max_element().max(0.0)
    }

    pub(super) fn mass_ratio(&self) -> f32 {
        self.masses.max.x / self.masses.min.x
    }

    pub(super) fn forget_drift(&mut self) {
        self.displacements = Bounds::EMPTY;
    }

    /// The fastest that two spheres move against each other along an axis.
    pub(super) fn speed(&self) -> f32 {
        self.velocities.size().max_element().max(0.0)
    }
}

/// The least and the greatest of a vector, lane by lane.
pub(super) struct Extremes<S: Simd> {
    low: Vec3Lanes<S>,
    high: Vec3Lanes<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { low: Vec3Lanes::splat(simd, Vec3::INFINITY), high: Vec3Lanes::splat(simd, Vec3::NEG_INFINITY) }
    }

    #[inline(always)]
    pub(super) fn include(&mut self, simd: S, used: usize, mut vector: Vec3Lanes<S>) {
        if used < LANES {
            vector = Vec3Lanes::select(first_lanes(simd, used), vector, Vec3Lanes::splat(simd, Vec3::NAN));
        }
        let (low, high) = (self.low, self.high);
        self.low = Vec3Lanes { x: min(vector.x, low.x), y: min(vector.y, low.y), z: min(vector.z, low.z) };
        self.high = Vec3Lanes { x: max(vector.x, high.x), y: max(vector.y, high.y), z: max(vector.z, high.z) };
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        let (low, high) = (self.low, self.high);
        Bounds {
            min: Vec3::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()),
            max: Vec3::new(high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()),
        }
    }

    /// At least the length of the longest vector.
    #[inline(always)]
    pub(super) fn reach(&self) -> f32 {
        let bounds = self.bounds();
        if bounds.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).length() }
    }
}
