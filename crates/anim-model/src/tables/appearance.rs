//! How a system's particles look.

use std::f32::consts::TAU;
use std::sync::Arc;

use anim_document::Item;
use anim_math::{Random, Vec2, Vec3};
use anim_mesh::{Mapping, Mesh, Texture};
use anim_particles::{Snapshot, SnapshotParticle};
use anim_raster::{Blend, Color, Look, Particle, Sprite, Swarm};
use rayon::prelude::*;

use super::material::SurfaceMaterial;
use super::shape::{Shape, shape};
use crate::Result;
use crate::property::{
    Keyed, Quantity, Values, choice, color, declare, file, number, optional, raw, read_numbers, required,
};

/// The words for how particles are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookWord {
    /// A lit ball.
    Sphere,
    /// A dot of a fixed size in pixels.
    Point,
    /// A disc that fades towards its edge.
    Soft,
    /// A spot of light.
    Glow,
    /// A tongue of fire.
    Flame,
    /// A flake.
    Snow,
    /// A picture that faces the camera.
    Sprite,
    /// A line along the velocity.
    Streak,
    /// A copy of a mesh.
    Mesh,
    /// A share of one cloud.
    Volume,
}

const LOOKS: &[(&str, LookWord)] = &[
    ("sphere", LookWord::Sphere),
    ("point", LookWord::Point),
    ("soft", LookWord::Soft),
    ("glow", LookWord::Glow),
    ("flame", LookWord::Flame),
    ("snow", LookWord::Snow),
    ("sprite", LookWord::Sprite),
    ("streak", LookWord::Streak),
    ("mesh", LookWord::Mesh),
    ("volume", LookWord::Volume),
];

declare! {
    struct Appearance {
        /// What each is [drawn as](pictures.md#particles).
        look: LookWord = choice(LOOKS),
        /// Whether they hide what is behind them, or add their colour to it as light. Glows and flames add by default, and meshes and volumes never do.
        blend: Option<Blend> = optional(choice(&[("alpha", Blend::Alpha), ("add", Blend::Add)])),
        /// A PNG, JPEG, BMP or TGA file: the picture of a `"sprite"`, or what is wrapped round a `"sphere"` or a `"mesh"`.
        texture: Option<Arc<Texture>> = optional(file()),
        /// For `"mesh"`. It is scaled by the radius, and its +Z points where the particle goes, unless the particle rolls.
        shape: Option<Shape> = optional(shape()),
        /// For `"point"`, the side in pixels at the scene's own size.
        point_size: Keyed<f32> = number(2.0).within(0.0, 1000.0),
        /// For `"streak"`, the seconds of travel that its length shows.
        streak: Keyed<f32> = number(0.04).at_least(0.0),
        /// If given, each sprite, flake or mesh starts at a random angle, and turns at up to this many degrees a second.
        spin: Option<f64> = optional(required().at_least(0.0)),
        /// Their colour.
        color: Keyed<Color> = color(0xe8ecf4),
        /// Instead of `color`, each particle takes one of these at random.
        colors: Option<Vec<Vec3>> = optional(raw("a list of colours", read_colors)),
        /// Instead of those, colours evenly spaced from birth to death.
        color_over_life: Option<Vec<Vec3>> = optional(raw("a list of colours", read_colors)),
        /// Multiplies the colour. Above 1, a glow burns white at its centre.
        brightness: Keyed<f32> = number(1.0).at_least(0.0),
        /// Factors on the opacity, evenly spaced from birth to death.
        opacity_over_life: Option<Vec<f32>> = optional(raw("a list of numbers", read_factors)),
        /// Factors on the radius that is drawn, likewise. Collisions keep the true radius.
        size_over_life: Option<Vec<f32>> = optional(raw("a list of numbers", read_factors)),
        ..material: SurfaceMaterial,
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

fn wrapped(mesh: &Mesh, texture: &Arc<Texture>, mapping: Mapping) -> Look {
    Look::Mesh(Arc::new(mesh.clone().with_texture(texture.clone(), mapping, Vec2::ONE)))
}

impl Appearance {
    /// Checks that the look has the keys that it needs, and none that are for another. `table` is what was read.
    pub(crate) fn check(&self, table: &Item) -> Result<()> {
        for (word, look, key) in [("sprite", LookWord::Sprite, "texture"), ("mesh", LookWord::Mesh, "shape")] {
            match (self.look == look, table.get(key), table.get("look")) {
                (true, None, Some(item)) => {
                    return Err(item.origin.error(format!("the look `{word}` needs `{key}`")));
                }
                // Where a look is named, the key may be left over from trying another.
                (false, Some(item), None) => {
                    let looks =
                        if look == LookWord::Sprite { "\"sprite\"`, `\"sphere\"` or `\"mesh\"" } else { "\"mesh\"" };
                    return Err(item.origin.error(format!("`{key}` needs `look = {looks}`")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `zoom` is the picture's size over the scene's own, and `radius` is the system's.
    pub fn swarm(&self, snapshot: &Snapshot, values: &Values<'_>, time: f64, zoom: f32, radius: f32) -> Swarm {
        let mut particles: Vec<Particle> =
            snapshot.particles.par_iter().with_min_len(8192).map(self.particle(values, time)).collect();
        particles.iter_mut().zip(&snapshot.orientations).for_each(|(drawn, &turn)| drawn.orientation = Some(turn));
        let mut swarm = Swarm::new(self.look(values, zoom, radius), particles);
        (swarm.blend, swarm.material) = (self.blend.unwrap_or(swarm.blend), self.material.at(values));
        swarm
    }

    fn look(&self, values: &Values<'_>, zoom: f32, radius: f32) -> Look {
        match (self.look, &self.texture, &self.shape) {
            (LookWord::Point, ..) => Look::Point { pixels: values.get(self.point_size) * zoom },
            (LookWord::Volume, ..) => {
                let growth = self.size_over_life.iter().flatten().copied().reduce(f32::max).unwrap_or(1.0);
                Look::Volume { cell: radius * (0.3 * growth).max(0.5 * growth.min(1.0)) }
            }
            (LookWord::Soft, ..) => Look::Sprite(Sprite::Soft),
            (LookWord::Glow, ..) => Look::Sprite(Sprite::Glow),
            (LookWord::Flame, ..) => Look::Sprite(Sprite::Flame),
            (LookWord::Snow, ..) => Look::Sprite(Sprite::Snow),
            (LookWord::Streak, ..) => Look::Streak { seconds: values.get(self.streak) },
            (LookWord::Sprite, Some(texture), _) => Look::Sprite(Sprite::Picture(texture.clone())),
            (LookWord::Sphere, Some(texture), _) => wrapped(&Mesh::sphere(1.0), texture, Mapping::Globe),
            (LookWord::Mesh, Some(texture), Some(shape)) => {
                wrapped(&shape.scaled_mesh(values), texture, shape.mapping())
            }
            (LookWord::Mesh, None, Some(shape)) => Look::Mesh(shape.scaled_mesh(values)),
            (LookWord::Sphere | LookWord::Sprite | LookWord::Mesh, ..) => Look::Sphere,
        }
    }

    /// How each particle is drawn at `time`.
    pub fn particle(&self, values: &Values<'_>, time: f64) -> impl Fn(&SnapshotParticle) -> Particle + Sync {
        let color = values.get(self.color).0;
        let brightness = values.get(self.brightness);
        let opacity = values.get(self.material.opacity);
        let streak = values.get(self.streak).max(f32::MIN_POSITIVE);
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
            let mut drawn = Particle::new(
                particle.position,
                particle.radius * factor(&self.size_over_life),
                Color(color * brightness),
            );
            (drawn.opacity, drawn.velocity) = (opacity * factor(&self.opacity_over_life), particle.velocity);
            if self.look == LookWord::Streak {
                // So that its tail does not reach back past where it was born.
                drawn.velocity *= ((time - particle.birth) as f32 / streak).clamp(0.0, 1.0);
            }
            if let Some(spin) = self.spin {
                let mut random = Random::new(particle.id.0).fork(1);
                let turns = f64::from(random.unit())
                    + f64::from(random.between(-1.0, 1.0)) * spin / 360.0 * (time - particle.birth);
                drawn.turn = turns.fract() as f32 * TAU;
            }
            drawn
        }
    }
}
