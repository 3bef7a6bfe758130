//! Particle systems: how they are stepped, what they start with, and how they look.

use std::sync::Arc;

use anim_math::{Random, Vec3};
use anim_particles::{InitialState, Integrator, Material, Particle, SnapshotParticle};
use anim_raster::{Color, Finish, Sphere};

use crate::document::Item;
use crate::files::FileName;
use crate::property::{
    Keyed, Quantity, Values, choice, color, declare, file, flag, number, optional, raw, read_numbers, required,
};
use crate::{Cause, Diagnostic, Result};

const INTEGRATORS: &[(&str, Integrator)] =
    &[("symplectic-euler", Integrator::SymplecticEuler), ("euler", Integrator::Euler), ("rk4", Integrator::Rk4)];
const LOOKS: &[(&str, Finish)] =
    &[("sphere", Finish::Lit), ("flat", Finish::Unlit), ("soft", Finish::Soft), ("glow", Finish::Glow)];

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
        /// A lit ball, a flat disc, a puff that fades to its edge, or added light with a halo.
        look: Finish = choice(LOOKS),
        /// Their colour.
        color: Keyed<Color> = color(0xe8ecf4),
        /// Instead of `color`, each particle takes one of these at random.
        colors: Option<Vec<Vec3>> = optional(raw("a list of colours", read_colors)),
        /// Instead of those, colours evenly spaced from birth to death.
        color_over_life: Option<Vec<Vec3>> = optional(raw("a list of colours", read_colors)),
        /// Multiplies the colour. Above 1, a glow burns white at its centre.
        brightness: Keyed<f32> = number(1.0).at_least(0.0),
        /// From unseen to solid.
        opacity: Keyed<f32> = number(1.0).within(0.0, 1.0),
        /// Factors on the opacity, evenly spaced from birth to death.
        opacity_over_life: Option<Vec<f32>> = optional(raw("a list of numbers", read_factors)),
        /// Factors on the radius that is drawn, likewise. Collisions keep the true radius.
        size_over_life: Option<Vec<f32>> = optional(raw("a list of numbers", read_factors)),
        ..surface: Surface,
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

fn read_stops<T>(item: &Item, key: &str, stop: impl Fn(&Item) -> Result<T>) -> Result<Vec<T>> {
    match item.list(key, "a list")? {
        [] => Err(item.origin.error(format!("`{key}` is empty"))),
        stops => stops.iter().map(stop).collect(),
    }
}

/// In linear light, in which they are blended.
fn read_colors(item: &Item, key: &str) -> Result<Vec<Vec3>> {
    read_stops(item, key, |stop| Ok(Color::from_numbers(&read_numbers(stop, key, Color::COMPONENTS, &color(0))?).0))
}

fn read_factors(item: &Item, key: &str) -> Result<Vec<f32>> {
    read_stops(item, key, |stop| Ok(read_numbers(stop, key, &[], &required().at_least(0.0))?[0] as f32))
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

    /// How each particle is drawn at `time`.
    pub(crate) fn appearance(&self, values: &Values<'_>, time: f64) -> impl Fn(&SnapshotParticle) -> Sphere + Sync {
        let (color, brightness, opacity) =
            (values.get(self.color).0, values.get(self.brightness), values.get(self.opacity));
        move |particle| {
            let factor = |stops: &Option<Vec<f32>>| {
                particle.over_life(stops.as_deref().unwrap_or_default(), time).unwrap_or(1.0)
            };
            let own = self
                .colors
                .as_ref()
                .map(|colors| colors[Random::new(particle.id.0).bits() as u32 as usize % colors.len()]);
            let color =
                particle.over_life(self.color_over_life.as_deref().unwrap_or_default(), time).or(own).unwrap_or(color);
            let radius = particle.radius * factor(&self.size_over_life);
            let mut sphere = Sphere::new(particle.position, radius, Color(color * brightness), self.look);
            sphere.opacity = opacity * factor(&self.opacity_over_life);
            sphere
        }
    }
}
