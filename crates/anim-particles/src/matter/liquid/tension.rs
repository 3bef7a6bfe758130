//! Surface tension, as a stress in the particles at the surface (Lafaurie and others 1994; Hu and Adams 2006).
//!
//! ```text
//! Π[i] = σ |g[i]| (I - n[i] n[i]ᵀ)
//! m[i] dv[i]/dt = sum((Π[i] + Π[j]) ∇W(x[i] - x[j]))
//! ```
//!
//! `σ` is the tension, `g` the gradient of the density, which is zero but at the surface, and `n` its direction. A wall adds
//! to the density, so the surface meets it at a right angle.

use anim_math::Vec3;
use anim_math::simd::OCTET;

use super::density::Patch;
use super::neighbours::PATCH;
use crate::quads::{Quad, quad};

/// Inside a liquid the gradient is below this, in 1/spacing, and is only disorder.
const DISORDER: f32 = 0.1;

/// Only half of the gradient is inside the liquid, and its particles lack some neighbours. This makes a weightless drop
/// ring at Rayleigh's frequency.
const GAIN: f32 = 3.3;

/// Changes the `velocities`. `strength` gives each row's `σ t / m` in m/s times metres, for the lightest mass.
pub(super) fn pull(patches: &[Patch], points: &[Quad], strength: impl Fn(usize) -> f32, velocities: &mut [Quad]) {
    let mut kick = |row: usize, impulse: Vec3| {
        velocities[row] = quad(Vec3::from_slice(&velocities[row]) + impulse * points[row][3], 0.0);
    };
    for (index, patch) in patches.iter().enumerate() {
        let octets = (index * PATCH..).step_by(OCTET).zip(&patch.drops).zip(patch.neighbours.ranges());
        for ((first, drops), range) in octets {
            for lane in 0..OCTET {
                let gradient = Vec3::from(drops.gradient.each_ref().map(|own| own.0[lane]));
                if gradient.length_squared() <= DISORDER * DISORDER {
                    continue;
                }
                let (normal, slope) = gradient.normalize_and_length();
                let stress = GAIN * (slope - DISORDER) * strength(first + lane);
                let mut total = Vec3::ZERO;
                for (others, term) in patch.neighbours.ranks[range.clone()].iter().zip(&patch.gradients[range.clone()])
                {
                    let along = Vec3::from(term.each_ref().map(|own| own.0[lane])).reject_from_normalized(normal);
                    total += along * stress;
                    kick(others[lane] as usize, -along * stress);
                }
                kick(first + lane, total);
            }
        }
    }
}
