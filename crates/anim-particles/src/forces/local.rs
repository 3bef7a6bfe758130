//! Forces that depend only on a particle's own state.

use anim_math::Vec3;
use anim_math::simd::{LANES, Lanes, Vec3Lanes, max};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Attractor, Drag, Force, ForceInput, Jet, Vortex};
use crate::Particle;

/// A block of particles at one stage of a step.
#[derive(Clone, Copy)]
pub(crate) struct Probe<S: Simd> {
    pub(crate) position: Vec3Lanes<S>,
    pub(crate) velocity: Vec3Lanes<S>,
    pub(crate) mass: Lanes<S>,
    /// How many lanes hold a particle.
    pub(crate) used: usize,
}

/// The local forces on one system at one instant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Field {
    pub(crate) linear: Linear,
    others: Vec<Force>,
    time: f64,
}

/// Gravity, wind and linear drag folded into `a = gravity + (push - drag v) / m`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Linear {
    gravity: Vec3,
    push: Vec3,
    pub(crate) drag: f32,
}

impl Linear {
    /// `A` and `k` of `a = A - k v`.
    #[inline(always)]
    pub(crate) fn terms<S: Simd>(&self, simd: S, inverse_mass: Lanes<S>) -> (Vec3Lanes<S>, Lanes<S>) {
        (
            Vec3Lanes::splat(simd, self.gravity) + Vec3Lanes::splat(simd, self.push) * inverse_mass,
            inverse_mass * self.drag,
        )
    }
}

impl Field {
    pub(crate) fn prepare<'a>(&mut self, forces: impl Iterator<Item = &'a Force>, time: f64) {
        self.others.clear();
        (self.linear, self.time) = (Linear::default(), time);
        for force in forces.filter(|force| !force.is_mutual()) {
            match *force {
                Force::Gravity(acceleration) => self.linear.gravity += acceleration,
                Force::Drag(Drag { linear, quadratic: 0.0, wind }) => {
                    self.linear.push += wind * linear;
                    self.linear.drag += linear;
                }
                _ => self.others.push(force.clone()),
            }
        }
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.others.is_empty()
    }

    #[inline(always)]
    pub(crate) fn acceleration<S: Simd>(&self, simd: S, probe: &Probe<S>) -> Vec3Lanes<S> {
        let inverse_mass = Lanes::splat(simd, 1.0) / probe.mass;
        let (steady, damping) = self.linear.terms(simd, inverse_mass);
        let mut sum = steady - probe.velocity * damping;
        for force in &self.others {
            match force {
                Force::Drag(drag) => {
                    let airflow = Vec3Lanes::splat(simd, drag.wind) - probe.velocity;
                    sum += airflow * ((airflow.length() * drag.quadratic + drag.linear) * inverse_mass);
                }
                Force::Attractor(attractor) => sum += attractor.at(simd, probe.position),
                Force::Vortex(vortex) => sum += vortex.at(simd, probe.position),
                Force::Jet(jet) => sum += jet.at(simd, probe.position),
                Force::Turbulence(turbulence) => sum += turbulence.at(simd, probe.position, self.time),
                Force::Custom(custom) => {
                    let (Probe { position: x, velocity: v, mass, used }, mut own) = (*probe, sum);
                    let (positions, velocities) = ([&x.x, &x.y, &x.z], [&v.x, &v.y, &v.z]);
                    let input = ForceInput {
                        time: self.time,
                        positions: positions.map(|lanes| &lanes.as_slice()[..used]),
                        velocities: velocities.map(|lanes| &lanes.as_slice()[..used]),
                        masses: &mass.as_slice()[..used],
                    };
                    custom.accelerate(
                        &input,
                        [&mut own.x, &mut own.y, &mut own.z].map(|lanes| &mut lanes.as_mut_slice()[..used]),
                    );
                    sum = own;
                }
                Force::Gravity(_) | Force::Gravitation(_) | Force::Flock(_) | Force::Springs(_) => {}
            }
        }
        sum
    }
}

#[simd]
pub(super) fn at_each<S: Simd>(simd: S, field: &Field, particles: &[Particle]) -> Vec<Vec3> {
    let (zero, mut accelerations) = (Vec3Lanes::splat(simd, Vec3::ZERO), Vec::with_capacity(particles.len()));
    for block in particles.chunks(LANES) {
        let mut probe = Probe { position: zero, velocity: zero, mass: Lanes::splat(simd, 1.0), used: block.len() };
        for (lane, particle) in block.iter().enumerate() {
            probe.position.set_lane(lane, particle.position);
            probe.velocity.set_lane(lane, particle.velocity);
            probe.mass[lane] = particle.mass;
        }
        let found = field.acceleration(simd, &probe);
        accelerations.extend((0..block.len()).map(|lane| found.lane(lane)));
    }
    accelerations
}

impl Attractor {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let towards = Vec3Lanes::splat(simd, self.position) - position;
        towards
            * inverse_cube(Lanes::splat(simd, self.strength), towards.dot(towards) + self.softening * self.softening)
    }
}

/// `numerator / squared^1.5`, and zero at no distance, where there is no way to pull.
#[inline(always)]
pub(super) fn inverse_cube<S: Simd>(numerator: Lanes<S>, squared: Lanes<S>) -> Lanes<S> {
    squared.simd_gt(1e-20).select(numerator / (squared * squared.sqrt()), Lanes::splat(squared.simd, 0.0))
}

impl Vortex {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let (axis, radius) = (Vec3Lanes::splat(simd, self.axis.normalize_or_zero()), self.radius.max(1e-9));
        let outwards = (position - Vec3Lanes::splat(simd, self.position)).reject(axis);
        let falloff = Lanes::splat(simd, 2.0 * radius) / (outwards.dot(outwards) + radius * radius);
        (axis.cross(outwards) * self.strength - outwards * self.pull) * falloff
    }
}

impl Jet {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3Lanes<S>) -> Vec3Lanes<S> {
        let (axis, zero) = (Vec3Lanes::splat(simd, self.acceleration.normalize_or_zero()), Lanes::splat(simd, 0.0));
        let offset = position - Vec3Lanes::splat(simd, self.position);
        let (along, across) = (offset.dot(axis), offset.reject(axis));
        let width = along * self.widening + self.radius;
        let central = max(-(across.dot(across) / (width * width)) + 1.0, zero);
        let near = max(-(along / self.length) + 1.0, zero);
        Vec3Lanes::splat(simd, self.acceleration) * along.simd_ge(zero).select(central * near, zero)
    }
}
