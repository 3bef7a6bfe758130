//! Particle systems: how they are stepped, and what they start with.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anim_document::{FileName, Item, Name};
use anim_math::Vec3;
use anim_particles::{InitialState, Integrator, MOST_PARTICLES, Material, Particle, System};
use anim_skeleton::JointId;

use super::appearance::Appearance;
use super::shape::{Shape, shape};
use crate::property::{
    Angles, Keyed, Values, choice, declare, file, flag, name, number, optional, required, table, vector,
};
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
        /// In kilograms. Particles whose mass is stated nowhere are an effect, and push nothing.
        mass: Keyed<f32> = number(1.0).positive().limited_to(1e35),
        /// Instead of `mass`, in kg/m³: each particle then weighs as a solid sphere of its radius.
        density: Option<Keyed<f32>> = optional(required().positive().limited_to(1e20)),
        /// In seconds.
        lifetime: Keyed<f32> = number(f64::INFINITY).positive().limited_to(f64::INFINITY),
        /// A CSV of the particles to start with: `x,y,z`, and optionally `vx,vy,vz,mass,radius,wx,wy,wz`. The id is the row, from 0.
        initial: Option<FileName> = optional(file()),
        /// More particles to start with, packed into a shape.
        fill: Option<Fill> = optional(table("a [fill](#fills)")),
        /// Whether they collide with each other, and with other systems that do.
        collide: bool = flag(false),
        /// If given, colliding particles are solid spheres that spin, held back by a torque of this times the normal force and the radius.
        rolling_friction: Option<Keyed<f32>> = optional(required().at_least(0.0)),
        /// Whether a particle dies when it hits a collider.
        die_on_hit: bool = flag(false),
        ..company: Company,
        ..surface: Surface,
        ..appearance: Appearance,
    }

    /// Grains that fill a closed shape, close together but not touching. It is packed once, as the simulation starts.
    struct Fill {
        /// What is filled. It is not drawn, and does not hold them.
        shape: Shape = shape(),
        /// The node whose frame it is in.
        node: Option<JointId> = optional(name()),
        /// In that frame.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// Degrees about X, Y and Z.
        rotation: Keyed<Angles> = vector([0.0, 0.0, 0.0]),
        /// A random radius, instead of the system's.
        radius: Option<Keyed<RangeInclusive<f32>>> = optional(required().positive()),
        /// If given, only this many, from the bottom up.
        count: Option<u32> = optional(required().at_least(0.0).limited_to(MOST_PARTICLES as f64)),
        /// Of every grain, in the world.
        velocity: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
    }

    struct Company {
        /// The other systems and the bodies that it meets; by default, all.
        affects: Option<Vec<Name>> = optional(name()),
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
    /// Refuses keys that cannot both be meant. `table` is what was read.
    pub(crate) fn check(&self, table: &Item) -> Result<()> {
        if let (Some(density), Some(_)) = (table.get("density"), table.get("mass")) {
            return Err(density.origin.error("give `mass` or `density`, not both"));
        }
        if let (Some(rolling), None) = (table.get("rolling_friction"), table.get("collide")) {
            return Err(rolling.origin.error("`rolling_friction` needs `collide = true`"));
        }
        self.appearance.check(table)
    }

    pub(crate) fn system(&self) -> System {
        let mut system = match (self.collide, self.rolling_friction) {
            (false, _) => System::free(self.integrator),
            (true, None) => System::colliding(),
            (true, Some(_)) => System::rolling(),
        };
        system.dies_on_hit = self.die_on_hit;
        system
    }

    /// How its particles meet each other.
    pub(crate) fn material(&self, values: &Values<'_>) -> Material {
        self.surface.at(values).with_rolling_friction(self.rolling_friction.map_or(0.0, |own| values.get(own)))
    }

    pub(crate) fn read_initial(&self, warnings: &mut Vec<Diagnostic>) -> Result<Arc<InitialState>> {
        let Some(file) = &self.initial else { return Ok(Arc::default()) };
        let source = file.read()?;
        let initial = InitialState::from_csv(&source.text).map_err(|remark| source.diagnose(Cause::Input, &remark))?;
        warnings.extend(initial.warnings().iter().map(|remark| source.diagnose(Cause::Warning, remark)));
        if initial.has_spin() && self.rolling_friction.is_none() {
            let warning = file.origin.warning("the file's spins are not used, since these particles do not spin");
            warnings.push(warning.with_help("set `collide = true` and `rolling_friction = 0`"));
        }
        Ok(initial.into())
    }

    /// What an `initial` file leaves out.
    pub(crate) fn usual_particle(&self, values: &Values<'_>) -> Particle {
        (Particle::new(Vec3::ZERO, Vec3::ZERO).with_lifetime(values.get(self.lifetime)))
            .with_mass(values.get(self.mass))
            .with_radius(values.get(self.radius))
    }
}
