//! Particles, spread over a lattice that is fixed in the world, so that a cloud does not shimmer as it grows.

use std::f32::consts::PI;
use std::ops::{Add, Mul};

use anim_math::glam::IVec3;
use anim_math::{Bounds, Vec3};
use rayon::prelude::*;

use crate::Particle;

/// A particle is spread over this many times its radius, which evens out the chance gaps between particles.
const SPREAD: f32 = 1.3;

/// It is also drawn out by as far as it goes in this many seconds, and at most so many times, which makes wisps of puffs.
const TRAIL: f32 = 0.07;
const LONGEST: f32 = 2.5;

/// Layers of cells that a thread takes at once.
const BAND: usize = 4;

/// The corners of cubic cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    /// The first corner, in the world.
    pub(super) origin: Vec3,
    pub(super) cell: f32,
    pub(super) counts: IVec3,
}

/// The ellipsoid that a particle is spread over.
pub(super) struct Blob {
    center: Vec3,
    axis: Vec3,
    radius: f32,
    stretch: f32,
    /// The area that it hides, which is a third of a puff's disc times its opacity.
    area: f32,
}

impl Blob {
    /// None if it is not there. It is spread over at least the `least` radius.
    pub(super) fn of(particle: &Particle, least: f32) -> Option<Self> {
        let (axis, speed) = particle.velocity.normalize_and_length();
        let radius = (SPREAD * particle.radius).max(least);
        let area = particle.opacity.min(1.0) * PI * particle.radius * particle.radius / 3.0;
        let stretch = (1.0 + 0.5 * TRAIL * speed / radius).min(LONGEST);
        let is_there = area > 0.0 && particle.radius > 0.0 && (particle.center.length() + radius).is_finite();
        is_there.then_some(Self { center: particle.center, axis, radius, stretch, area })
    }

    pub(super) fn bounds(&self) -> Bounds {
        let extent = (self.axis * self.axis * (self.stretch * self.stretch - 1.0) + 1.0).map(f32::sqrt) * self.radius;
        Bounds { min: self.center - extent, max: self.center + extent }
    }
}

impl Lattice {
    /// One that holds `bounds`, with a cell to spare on each side.
    pub(super) fn around(bounds: Bounds, cell: f32) -> Self {
        let first = (bounds.min / cell).floor() - 1.0;
        Self {
            origin: first * cell,
            cell,
            counts: ((bounds.max / cell).ceil() - first + 2.0).as_ivec3().max(IVec3::splat(2)),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.counts.as_dvec3().element_product() as usize
    }

    pub(super) fn corner(&self, index: usize) -> Vec3 {
        let [across, down] = [self.counts.x as usize, self.counts.y as usize];
        Vec3::new((index % across) as f32, (index / across % down) as f32, (index / across / down) as f32)
    }

    /// At each corner, the sum over `blobs` of their density there, in 1/m, times their `value`.
    pub(super) fn spread<T>(&self, blobs: &[(Blob, T)], zero: T) -> Vec<T>
    where
        T: Copy + Send + Sync + Add<Output = T> + Mul<f32, Output = T>,
    {
        let layer = (self.counts.x * self.counts.y) as usize;
        let span = |blob: &Blob| {
            let Bounds { min, max } = blob.bounds();
            let low = ((min - self.origin) / self.cell).ceil().as_ivec3().max(IVec3::ZERO);
            (low, ((max - self.origin) / self.cell).floor().as_ivec3().min(self.counts - 1))
        };
        let spans: Vec<_> = blobs.iter().map(|(blob, _)| span(blob)).collect();
        let mut values = vec![zero; self.len()];
        values.par_chunks_mut(BAND * layer).enumerate().for_each(|(band, values)| {
            let first = (band * BAND) as i32;
            for ((blob, value), (low, high)) in
                blobs.iter().zip(&spans).filter(|(_, (low, high))| high.z >= first && low.z < first + BAND as i32)
            {
                // The integral of (1 - r²)² over a ball of radius 1 is 32 π / 105.
                let peak = blob.area * 105.0 / (32.0 * PI * blob.radius * blob.radius * blob.radius * blob.stretch);
                let step = self.cell / blob.radius;
                let slack = 1.0 - 1.0 / (blob.stretch * blob.stretch);
                let center = (blob.center - self.origin) / blob.radius;
                for z in low.z.max(first)..=high.z.min(first + BAND as i32 - 1) {
                    for y in low.y..=high.y {
                        let start = (z - first) as usize * layer + (y * self.counts.x) as usize;
                        for x in low.x..=high.x {
                            let offset = IVec3::new(x, y, z).as_vec3() * step - center;
                            let along = offset.dot(blob.axis);
                            let inside = (1.0 - offset.length_squared() + along * along * slack).max(0.0);
                            let sum = &mut values[start + x as usize];
                            *sum = *sum + *value * (inside * inside * peak);
                        }
                    }
                }
            }
        });
        values
    }

    /// The index of the first corner of the cell that holds a `place`, which is in cells from the origin.
    #[inline(always)]
    pub(super) fn cell_of(&self, place: Vec3) -> Option<usize> {
        let cell = place.as_ivec3();
        let is_inside = place.cmpge(Vec3::ZERO).all() && cell.cmplt(self.counts - 1).all();
        is_inside.then(|| ((cell.z * self.counts.y + cell.y) * self.counts.x + cell.x) as usize)
    }

    /// `values` between the corners around such a `place`, whose cell starts at `first`.
    #[inline(always)]
    pub(super) fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
        &self,
        values: &[T],
        first: usize,
        place: Vec3,
    ) -> T {
        let Vec3 { x, y, z } = place - place.as_ivec3().as_vec3();
        let row = self.counts.x as usize;
        let line = |start: usize| values[start] * (1.0 - x) + values[start + 1] * x;
        let face = |start: usize| line(start) * (1.0 - y) + line(start + row) * y;
        face(first) * (1.0 - z) + face(first + row * self.counts.y as usize) * z
    }
}
