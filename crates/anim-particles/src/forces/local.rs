//! Forces that depend only on a particle's own state.

use std::sync::Arc;

use anim_math::simd::{Floats, OCTET, Octet, Vec3Octet, max};
use anim_math::{Columns, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::air::Air;
use super::turbulence::{Eddies, NoiseCache};
use super::{Attractor, CustomForce, Force, ForceInput, Jet, Vortex};
use crate::Particle;
use crate::chunks::{halves, vector_at};
use crate::particles::column::{MASS, POSITION, VELOCITY};

/// A block of particles at one stage of a step.
#[derive(Clone, Copy)]
pub(crate) struct Probe<S: Simd> {
    pub(crate) position: Vec3Octet<S>,
    pub(crate) velocity: Vec3Octet<S>,
    pub(crate) mass: Octet<S>,
    /// How many lanes hold a particle.
    pub(crate) used: usize,
}

impl<S: Simd> Probe<S> {
    /// An octet of a system's `table`, of which so many lanes are `used`.
    #[inline(always)]
    pub(crate) fn load(simd: S, table: &Columns, octet: usize, used: usize) -> Self {
        Self {
            position: vector_at(simd, table, POSITION, octet),
            velocity: vector_at(simd, table, VELOCITY, octet),
            mass: halves(table, MASS)[octet].load(simd),
            used,
        }
    }
}

/// The local forces on one system at one instant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Field {
    pub(crate) gravity: Vec3,
    pub(crate) air: Air,
    others: Vec<Local>,
    time: f64,
}

/// A force with all that is the same for every particle worked out.
#[derive(Clone, Debug)]
enum Local {
    Attractor(Attractor),
    /// Its axis is of unit length.
    Vortex(Vortex),
    Jet {
        jet: Jet,
        axis: Vec3,
    },
    Turbulence(Eddies),
    Custom(Arc<dyn CustomForce>),
}

impl Field {
    pub(crate) fn prepare<'a>(&mut self, forces: impl Iterator<Item = &'a Force>, time: f64) {
        self.gravity = Vec3::ZERO;
        self.air.clear();
        self.others.clear();
        self.time = time;
        for force in forces {
            match *force {
                Force::Gravity(acceleration) => self.gravity += acceleration,
                Force::Drag(ref drag) => self.air.add(drag),
                Force::Attractor(attractor) => self.others.push(Local::Attractor(attractor)),
                Force::Vortex(vortex) => {
                    self.others.push(Local::Vortex(Vortex { axis: vortex.axis.normalize_or_zero(), ..vortex }))
                }
                Force::Jet(jet) => self.others.push(Local::Jet { jet, axis: jet.acceleration.normalize_or_zero() }),
                Force::Turbulence(ref turbulence) if turbulence.strength != 0.0 => {
                    self.others.push(Local::Turbulence(Eddies::new(turbulence, time)))
                }
                Force::Custom(ref custom) => self.others.push(Local::Custom(custom.clone())),
                Force::Turbulence(_) | Force::Gravitation(_) | Force::Flock(_) | Force::Springs(_) => {}
            }
        }
    }

    /// Whether it is `a = A - k v`, with the same `A` and `k` everywhere.
    pub(crate) fn is_linear(&self) -> bool {
        self.others.is_empty() && self.air.is_linear()
    }

    /// Adds numbers that are the same only for fields that act alike in a step from `start`. NaN stands for what
    /// cannot be known.
    pub(crate) fn describe(&self, start: f64, numbers: &mut Vec<f32>) {
        numbers.extend(self.gravity.to_array().into_iter().chain(self.air.numbers()));
        for force in &self.others {
            match *force {
                Local::Attractor(Attractor { position, strength, softening }) => {
                    numbers.extend(position.to_array().into_iter().chain([strength, softening]))
                }
                Local::Vortex(Vortex { position, axis, strength, pull, radius }) => {
                    numbers.extend([position, axis, Vec3::new(strength, pull, radius)].iter().flat_map(Vec3::to_array))
                }
                Local::Jet { jet: Jet { position, acceleration, radius, length, widening }, .. } => numbers.extend(
                    [position, acceleration, Vec3::new(radius, length, widening)].iter().flat_map(Vec3::to_array),
                ),
                Local::Turbulence(ref eddies) => numbers.extend(eddies.numbers(start)),
                Local::Custom(_) => numbers.push(f32::NAN),
            }
        }
    }

    /// The acceleration by every force but the air's. Turbulences take turns at `caches`, which is not empty.
    #[inline(always)]
    pub(crate) fn drive<S: Simd>(&self, simd: S, probe: &Probe<S>, caches: &mut [NoiseCache]) -> Vec3Octet<S> {
        if self.others.is_empty() {
            Vec3Octet::splat(simd, self.gravity)
        } else {
            drive(simd, self, &{ *probe }, caches)
        }
    }

    /// The same with no call, for a loop that does little else.
    #[inline(always)]
    pub(crate) fn drive_inline<S: Simd>(&self, simd: S, probe: &Probe<S>, caches: &mut [NoiseCache]) -> Vec3Octet<S> {
        let mut sum = Vec3Octet::splat(simd, self.gravity);
        let mut cache = 0;
        for force in &self.others {
            match force {
                Local::Attractor(attractor) => sum += attractor.at(simd, probe.position),
                Local::Vortex(vortex) => sum += vortex.at(simd, probe.position),
                Local::Jet { jet, axis } => sum += jet.at(simd, *axis, probe.position),
                Local::Turbulence(eddies) => {
                    sum += eddies.at(simd, probe.position, &mut caches[cache]);
                    cache = (cache + 1).min(caches.len() - 1);
                }
                Local::Custom(custom) => sum = with_custom(&**custom, self.time, *probe, sum),
            }
        }
        sum
    }
}

#[simd]
#[inline(never)]
fn drive<S: Simd>(simd: S, field: &Field, probe: &Probe<S>, caches: &mut [NoiseCache]) -> Vec3Octet<S> {
    field.drive_inline(simd, probe, caches)
}

#[inline(always)]
fn with_custom<S: Simd>(custom: &dyn CustomForce, time: f64, probe: Probe<S>, mut sum: Vec3Octet<S>) -> Vec3Octet<S> {
    let Probe { position: x, velocity: v, mass, used } = probe;
    let input = ForceInput {
        time,
        positions: [&x.x, &x.y, &x.z].map(|lanes| &lanes.as_slice()[..used]),
        velocities: [&v.x, &v.y, &v.z].map(|lanes| &lanes.as_slice()[..used]),
        masses: &mass.as_slice()[..used],
    };
    custom.accelerate(&input, [&mut sum.x, &mut sum.y, &mut sum.z].map(|lanes| &mut lanes.as_mut_slice()[..used]));
    sum
}

#[simd]
pub(super) fn at_each<S: Simd>(simd: S, field: &Field, particles: &[Particle]) -> Vec<Vec3> {
    let zero = Vec3Octet::splat(simd, Vec3::ZERO);
    let mut accelerations = Vec::with_capacity(particles.len());
    let mut caches = [NoiseCache::EMPTY];
    for block in particles.chunks(OCTET) {
        let mut probe = Probe { position: zero, velocity: zero, mass: Octet::splat(simd, 1.0), used: block.len() };
        for (lane, particle) in block.iter().enumerate() {
            probe.position.set_lane(lane, particle.position);
            probe.velocity.set_lane(lane, particle.velocity);
            probe.mass[lane] = particle.mass;
        }
        let resisted = field.air.force(simd, probe.velocity) * (Octet::splat(simd, 1.0) / probe.mass);
        let found = field.drive(simd, &probe, &mut caches) + resisted;
        accelerations.extend((0..block.len()).map(|lane| found.lane(lane)));
    }
    accelerations
}

impl Attractor {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3Octet<S>) -> Vec3Octet<S> {
        let towards = Vec3Octet::splat(simd, self.position) - position;
        towards
            * inverse_cube(Octet::splat(simd, self.strength), towards.dot(towards) + self.softening * self.softening)
    }
}

/// `numerator / squared^1.5`, and zero at no distance, where there is no way to pull.
#[inline(always)]
pub(super) fn inverse_cube<S: Simd, V: Floats<S>>(numerator: V, squared: V) -> V {
    squared.simd_gt(1e-20).select(numerator / (squared * squared.sqrt()), V::splat(squared.token(), 0.0))
}

impl Vortex {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3Octet<S>) -> Vec3Octet<S> {
        let axis = Vec3Octet::splat(simd, self.axis);
        let radius = self.radius.max(1e-9);
        let outwards = (position - Vec3Octet::splat(simd, self.position)).reject(axis);
        let falloff = Octet::splat(simd, 2.0 * radius) / (outwards.dot(outwards) + radius * radius);
        (axis.cross(outwards) * self.strength - outwards * self.pull) * falloff
    }
}

impl Jet {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, axis: Vec3, position: Vec3Octet<S>) -> Vec3Octet<S> {
        let axis = Vec3Octet::splat(simd, axis);
        let zero = Octet::splat(simd, 0.0);
        let offset = position - Vec3Octet::splat(simd, self.position);
        let (along, across) = (offset.dot(axis), offset.reject(axis));
        let width = along * self.widening + self.radius;
        let central = max(-(across.dot(across) / (width * width)) + 1.0, zero);
        let near = max(-(along / self.length) + 1.0, zero);
        Vec3Octet::splat(simd, self.acceleration) * along.simd_ge(zero).select(central * near, zero)
    }
}

/// The same forces on one particle.
#[cfg(test)]
mod plain {
    use anim_math::Random;
    use anim_math::simd::SimdLevel;
    use fearless_simd::dispatch;

    use super::*;
    use crate::Drag;

    fn acceleration(force: &Force, particle: &Particle) -> Vec3 {
        match force {
            Force::Gravity(gravity) => *gravity,
            Force::Drag(drag) => {
                let flow = drag.wind - particle.velocity;
                flow * (drag.linear + drag.quadratic * flow.length()) / particle.mass
            }
            Force::Attractor(attractor) => {
                let towards = attractor.position - particle.position;
                let softened = towards.extend(attractor.softening).length();
                towards * attractor.strength / (softened * softened * softened)
            }
            Force::Vortex(vortex) => {
                let outwards = (particle.position - vortex.position).reject_from(vortex.axis);
                let falloff = 2.0 * vortex.radius / (outwards.length_squared() + vortex.radius * vortex.radius);
                (vortex.axis.normalize().cross(outwards) * vortex.strength - outwards * vortex.pull) * falloff
            }
            Force::Jet(jet) => {
                let offset = particle.position - jet.position;
                let along = offset.dot(jet.acceleration.normalize());
                let across = offset.reject_from(jet.acceleration).length() / (jet.radius + jet.widening * along);
                let is_inside = (0.0..jet.length).contains(&along) && across < 1.0;
                if is_inside {
                    jet.acceleration * (1.0 - across * across) * (1.0 - along / jet.length)
                } else {
                    Vec3::ZERO
                }
            }
            _ => unreachable!("the others have twins of their own"),
        }
    }

    #[test]
    fn a_block_feels_the_sum_of_the_forces_on_each_of_its_particles() {
        let mut random = Random::new(1);
        for level in SimdLevel::available() {
            let forces: [Force; 5] = [
                Force::Gravity(random.in_cube()),
                Drag { quadratic: 0.3, ..Drag::linear(0.2).in_wind(random.in_cube()) }.into(),
                Attractor::new(random.in_cube(), 2.0).into(),
                Vortex { pull: 0.5, ..Vortex::new(random.in_cube(), random.in_cube(), 3.0) }.into(),
                Jet { radius: 0.8, ..Jet::new(Vec3::ZERO, random.in_cube() * 9.0) }.into(),
            ];
            let mut particle = || Particle::new(random.in_cube(), random.in_cube()).with_mass(random.between(0.5, 2.0));
            let particles: Vec<Particle> = (0..101).map(|_| particle()).collect();
            let mut field = Field::default();
            field.prepare(forces.iter(), 0.0);
            for (particle, got) in
                particles.iter().zip(dispatch!(level.token(), simd => at_each(simd, &field, &particles)))
            {
                let want: Vec3 = forces.iter().map(|force| acceleration(force, particle)).sum();
                assert!(got.abs_diff_eq(want, 1e-5 * (1.0 + want.length())), "{got} {want}");
            }
        }
    }
}
