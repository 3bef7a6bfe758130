//! Emitters.

use std::ops::RangeInclusive;

use anim_document::Item;
use anim_math::Vec3;
use anim_particles::{Burst, EmitterShape, Event, MOST_PARTICLES};
use anim_skeleton::JointId;

use super::shape::{Cuboid, MaybeMesh};
use crate::property::{
    Keyed, Values, choice, declare, declare_kinds, flag, name, number, optional, raw, required, table, vector,
};
use crate::{ParticleSystemId, Result};

declare! {
    /// A source of particles. Each is born where the emitter is at its own instant of birth, and lives in world space.
    struct Emitter {
        /// The system that they join.
        particles: ParticleSystemId = name(),
        /// The node that it rides on. If that jumps, it leaves no trail.
        node: Option<JointId> = optional(name()),
        /// In the node's frame.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// Where around there particles start; by default, that point.
        shape: Option<Region> = optional(table("an [emitter shape](#emitter-shapes)")),
        /// Births a second, evenly spaced.
        rate: Keyed<f64> = number(0.0).at_least(0.0),
        /// Many births at one time.
        bursts: Option<Vec<(f64, u32)>> = optional(raw("a list of `[time, count]`", read_bursts)),
        /// Births wherever another system's particles die or hit.
        trigger: Option<Trigger> = optional(table("a [trigger](#triggers)")),
        /// At birth, in the node's frame. The node turns it, but does not scale it.
        velocity: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// A speed that is added away from the shape: along its normal, or every way from a point.
        outward: Keyed<f32> = number(0.0),
        /// The half-angle, in degrees, of the cone that directions fill evenly.
        spread: Keyed<f32> = number(0.0).within(0.0, 180.0),
        /// The share of the node's own velocity, turning included, that is added.
        inherit: Keyed<f32> = number(1.0),
        /// A random speed, which replaces the length of the velocity. With no velocity, it is along +Y.
        speed: Option<Keyed<RangeInclusive<f32>>> = optional(required()),
        /// A random radius, instead of the system's.
        radius: Option<Keyed<RangeInclusive<f32>>> = optional(required().at_least(0.0)),
        /// A random mass, instead of the system's.
        mass: Option<Keyed<RangeInclusive<f32>>> = optional(required().positive().limited_to(1e35)),
        /// A random lifetime, instead of the system's.
        lifetime: Option<Keyed<RangeInclusive<f32>>> = optional(required().positive()),
    }

    /// The emitter is moved to each such particle as that step ends, and `inherit` takes the particle's velocity.
    struct Trigger {
        /// The system that is watched.
        particles: ParticleSystemId = name(),
        /// What is watched for. Resting on a collider is not a hit.
        on: Event = choice(&[("death", Event::Death), ("hit", Event::Hit)]),
        /// Births each time.
        count: u32 = number(1.0).at_least(0.0).limited_to(MOST_PARTICLES as f64),
    }

    struct Point {}

    struct Ball {
        /// Its radius.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
        /// Whether particles start on it, rather than in it.
        surface: bool = flag(false),
    }

    struct Disc {
        /// Its radius. It lies across X and Z, and its normal is +Y.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
    }

    /// The surface of a mesh; if none is given, of the node's own shape.
    struct Skin {
        ..mesh: MaybeMesh,
    }
}

declare_kinds! {
    enum Region {
        "point" => Point(Point),
        "sphere" => Sphere(Ball),
        "box" => Box(Cuboid),
        "disc" => Disc(Disc),
        "mesh" => Mesh(Skin),
    }
}

fn read_bursts(item: &Item, key: &str) -> Result<Vec<(f64, u32)>> {
    let expected = "a list of `[time, count]`";
    let burst = |burst: &Item| match burst.list(key, expected)? {
        [time, count] => Ok((required().check(time.number(key)?, key, &time.origin)?, count.count(key)?)),
        _ => Err(burst.must_be(key, expected)),
    };
    let mut bursts = item.list(key, expected)?.iter().map(burst).collect::<Result<Vec<_>>>()?;
    bursts.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(bursts)
}

impl Emitter {
    /// Its shape, unless that is a mesh.
    pub(crate) fn simple_shape(&self, values: &Values<'_>) -> EmitterShape {
        match &self.shape {
            Some(Region::Sphere(Ball { radius, surface: true })) => EmitterShape::Sphere(values.get(*radius)),
            Some(Region::Sphere(Ball { radius, .. })) => EmitterShape::Ball(values.get(*radius)),
            Some(Region::Box(cuboid)) => EmitterShape::Box(values.get(cuboid.size)),
            Some(Region::Disc(disc)) => EmitterShape::Disc(values.get(disc.radius)),
            Some(Region::Point(Point {}) | Region::Mesh(_)) | None => EmitterShape::Point,
        }
    }

    /// Those of one step. One on the line between two steps ends the earlier, so that it shows at its own time.
    pub(crate) fn bursts_in(&self, step: i64, steps_per_second: u32) -> Vec<Burst> {
        let bursts = self.bursts.as_deref().unwrap_or_default();
        let share = |time: f64| time * f64::from(steps_per_second) - step as f64;
        let [from, to] = [1e-6, 1.0 + 1e-6].map(|end| bursts.partition_point(|&(time, _)| share(time) <= end));
        bursts[from..to].iter().map(|&(time, count)| Burst::new(share(time) as f32, count)).collect()
    }
}
