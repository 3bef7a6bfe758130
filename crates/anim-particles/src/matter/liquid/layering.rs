//! What lets a light liquid rise through a heavy one.
//!
//! Particles at rest lock each other with a small share of the pressure between them, which a small difference of density
//! cannot overcome. So where a light particle is not yet above a heavy one, the two are sheared past each other by that share.

use anim_math::Vec3;
use anim_math::simd::OCTET;

use super::density::Patch;
use super::neighbours::PATCH;
use super::pressure::{Scratch, each_patch};
use crate::quads::{Quad, quad};

const LOCKING: f32 = 0.25;

/// Liquids whose densities differ by less than this share are sheared less.
const ALIKE: f32 = 0.05;

/// Changes the velocities after a pressure solve. The `points` have the particles' lightness.
pub(super) fn shear(patches: &[Patch], points: &[Quad], up: Vec3, scratch: &mut Scratch) {
    let pressures: &[f32] = bytemuck::cast_slice(&scratch.pressures);
    each_patch(patches, &mut scratch.pressed, |patch, first, out| {
        for (octet, range) in (0..PATCH).step_by(OCTET).zip(patch.neighbours.ranges()) {
            for (others, gradients) in patch.neighbours.ranks[range.clone()].iter().zip(&patch.gradients[range]) {
                for (lane, &other) in others.iter().enumerate() {
                    let [own, other] = [first + octet + lane, other as usize];
                    let [lightness, theirs] = [own, other].map(|row| points[row][3]);
                    if lightness == theirs || theirs == 0.0 {
                        continue;
                    }
                    let side = ((lightness - theirs) / (ALIKE * lightness.max(theirs))).clamp(-1.0, 1.0);
                    let gradient = Vec3::from(gradients.each_ref().map(|column| column.0[lane]));
                    let disorder = (0.5 * gradient.length() + side.signum() * gradient.dot(up)).max(0.0);
                    let impulse = LOCKING * (pressures[own] + pressures[other]) * disorder * side;
                    out[octet + lane] = quad(Vec3::from_slice(&out[octet + lane]) + up * (impulse * lightness), 0.0);
                }
            }
        }
    });
}
