//! Particle systems: how they are stepped, and what they start with.

use std::sync::Arc;

use anim_math::Vec3;
use anim_particles::{InitialState, Integrator, Material, Particle};

use super::appearance::Appearance;
use crate::files::FileName;
use crate::property::{Keyed, Values, choice, declare, file, flag, number, optional};
use crate::{Cause, Diagnostic, Result};

const INTEGRATORS: &[(&str, Integrator)] =
    &[("symplectic-euler", Integrator::SymplecticEuler), ("euler", Integrator::Euler), ("rk4", Integrator::Rk4)];

declare! {
    /// A set of particles. Radius, mass and lifetime are fixed at each particle's birth.
    struct Particles {
        /// How free particles take a step. Colliding ones have a scheme of their own.
        integrator: Integrator = choice(INTEGRATORS),
        /// How far from its centre a particle touches things.
        radius: Keyed<f32> = number(0.02).at_least(0.0),
        /// In kilograms.
        mass: Keyed<f32> = number(1.0).positive().limited_to(1e35),
        /// In seconds.
        lifetime: Keyed<f32> = number(f64::INFINITY).positive().limited_to(f64::INFINITY),
        /// A CSV of the particles to start with: `x,y,z`, and optionally `vx,vy,vz,mass,radius`. The id is the row, from 0.
        initial: Option<FileName> = optional(file()),
        /// Whether they collide with each other, and with other systems that do.
        collide: bool = flag(false),
        /// Whether a particle dies when it hits a collider.
        die_on_hit: bool = flag(false),
        ..surface: Surface,
        ..appearance: Appearance,
    }

    struct Surface {
        /// The share of the speed of approach that a bounce gives back.
        restitution: Keyed<f32> = number(0.3).within(0.0, 1.0),
        /// Coulomb's coefficient, for sticking and for sliding.
        friction: Keyed<f32> = number(0.3).at_least(0.0),
    }
}

impl Surface {
    pub(crate) fn at(&self, values: &Values<'_>) -> Material {
        Material::bouncing(values.get(self.restitution)).with_friction(values.get(self.friction))
    }
}

impl Particles {
    pub(crate) fn read_initial(&self, warnings: &mut Vec<Diagnostic>) -> Result<Arc<InitialState>> {
        let Some(file) = &self.initial else { return Ok(Arc::default()) };
        let source = file.read()?;
        let initial = InitialState::from_csv(&source.text).map_err(|remark| source.diagnose(Cause::Input, &remark))?;
        warnings.extend(initial.warnings().iter().map(|remark| source.diagnose(Cause::Warning, remark)));
        Ok(initial.into())
    }

    /// What an `initial` file leaves out.
    pub(crate) fn usual_particle(&self, values: &Values<'_>) -> Particle {
        (Particle::new(Vec3::ZERO, Vec3::ZERO).with_lifetime(values.get(self.lifetime)))
            .with_mass(values.get(self.mass))
            .with_radius(values.get(self.radius))
    }
}
