//! Where a stream of liquid is born, so that it is evenly filled and neither swells nor breaks up.
//!
//! Births go round the seeds of a sunflower (Vogel 1979) across the stream. There are so many seeds that a particle has
//! moved on by the distance between them when its own comes round again.

use std::f32::consts::PI;
use std::f64::consts::SQRT_2;

use anim_math::Vec3;

use super::{Emitter, EmitterShape};

/// The golden angle, in turns.
const GOLDEN: f64 = 0.381_966_011_250_105;

/// The slowest that liquid is taken to leave, in spacings a second. It falls away at about this speed.
const SLOWEST: f32 = 15.0;

/// Liquid that leaves with its particles more spacings apart than this is a spray, and is born at random.
const SPRAY: f32 = 1.5;

const MOST_SEEDS: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub(super) struct Nozzle {
    seeds: u64,
    /// From the seed of one birth to that of the next. In their own order they would make rings round the stream.
    stride: u64,
    /// Two directions across the stream in the emitter's frame, each as long as the distance between seeds.
    across: [Vec3; 2],
}

impl Nozzle {
    /// That of a steady point or disc, widened if it is too narrow for its flow of particles that rest `spacing` apart.
    pub(super) fn of(emitter: &Emitter, spacing: f32) -> Option<Self> {
        let scale = emitter.motion.0[1].scale.abs();
        let (area, launch) = match emitter.shape {
            EmitterShape::Point if emitter.outward == 0.0 => (0.0, emitter.velocity.0[1]),
            EmitterShape::Disc(radius) => {
                (PI * radius * radius * scale.x * scale.z, emitter.velocity.0[1] + Vec3::Y * emitter.outward)
            }
            _ => return None,
        };
        let speed = emitter.speed.as_ref().map_or(launch.length(), |range| range.start().midpoint(*range.end()));
        let length = speed.max(SLOWEST * spacing) / emitter.rate as f32;
        let pitch = libm::cbrtf(area * length).max(1.02 * spacing);
        let (first, second) = launch.normalize_or(Vec3::Y).any_orthonormal_pair();
        let seeds = ((pitch / length).ceil() as u64).min(MOST_SEEDS);
        let stride = ((seeds as f64 * (SQRT_2 - 1.0)) as u64..seeds).find(|&own| are_coprime(own, seeds)).unwrap_or(1);
        let nozzle = Self { seeds, stride, across: [first * pitch, second * pitch] };
        (emitter.bursts.is_empty() && pitch < SPRAY * spacing && nozzle.seeds > 0).then_some(nozzle)
    }

    /// Where the emitter's `serial`-th particle starts, in a frame that is turned with the emitter's but not stretched.
    pub(super) fn place(&self, serial: u64) -> Vec3 {
        let seed = (serial % self.seeds * self.stride % self.seeds) as f64;
        let (sin, cos) = libm::sincosf(2.0 * PI * (seed * GOLDEN).fract() as f32);
        let radius = if self.seeds == 1 { 0.0 } else { ((seed as f32 + 0.5) / PI).sqrt() };
        (self.across[0] * cos + self.across[1] * sin) * radius
    }
}

fn are_coprime(a: u64, b: u64) -> bool {
    if a == 0 { b == 1 } else { are_coprime(b % a, a) }
}
