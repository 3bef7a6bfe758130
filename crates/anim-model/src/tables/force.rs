//! Forces. A new one is a declaration here, and an arm of `Force::at`.

use anim_document::Item;
use anim_math::Vec3;
use anim_particles::{self as engine, GravitationMethod};
use anim_skeleton::JointId;

use crate::property::{Affected, Keyed, choice, declare, declare_kinds, name, number, optional, raw, vector};
use crate::{ParticleSystemId, Placed, Result};

const METHODS: &[(&str, GravitationMethod)] =
    &[("auto", GravitationMethod::Auto), ("direct", GravitationMethod::Direct), ("tree", GravitationMethod::Tree)];

declare_kinds! {
    enum ForceKind {
        "gravity" => Gravity(Gravity),
        "drag" => Drag(Drag),
        "wind" => Wind(Wind),
        "attractor" => Attractor(Attractor),
        "vortex" => Vortex(Vortex),
        "jet" => Jet(Jet),
        "turbulence" => Turbulence(Turbulence),
        "n-body" => NBody(NBody),
        "flock" => Flock(Flock),
        "spring" => Spring(Spring),
    }
}

declare! {
    /// No force acts unless it is declared. Only drag, wind and springs act more on light particles than on heavy ones.
    struct Force {
        /// The systems and bodies that it acts on; by default, all.
        affects: Option<Affected> = optional(name()),
        ..kind: ForceKind,
    }

    /// A uniform acceleration.
    struct Gravity {
        /// In m/s².
        acceleration: Keyed<Vec3> = vector([0.0, -9.8, 0.0]),
    }

    /// Still air: `F = -(linear + quadratic |v|) v`.
    struct Drag {
        /// In N s/m.
        linear: Keyed<f32> = number(0.0).at_least(0.0),
        /// In N s²/m².
        quadratic: Keyed<f32> = number(0.0).at_least(0.0),
    }

    /// Moving air: drag on the velocity less the wind's.
    struct Wind {
        /// The air's, in m/s.
        velocity: Keyed<Vec3> = vector([1.0, 0.0, 0.0]),
        /// In N s/m.
        linear: Keyed<f32> = number(1.0).at_least(0.0),
        /// In N s²/m².
        quadratic: Keyed<f32> = number(0.0).at_least(0.0),
    }

    /// A pull to a point: `a = strength r / (|r|² + softening²)^1.5`.
    struct Attractor {
        /// In m³/s². Below zero it repels.
        strength: Keyed<f32> = number(1.0).limited_to(1e30),
        /// Within about this distance, the pull fades to nothing.
        softening: Keyed<f32> = number(0.1).at_least(0.0),
        ..site: Site,
    }

    /// A swirl about a line. At a distance `d` from it, accelerations are scaled by `2 d radius / (d² + radius²)`.
    struct Vortex {
        /// Particles go anticlockwise about this, in the node's frame.
        axis: Keyed<Vec3> = vector([0.0, 1.0, 0.0]),
        /// Round the axis, in m/s².
        strength: Keyed<f32> = number(1.0),
        /// Towards the axis, in m/s².
        pull: Keyed<f32> = number(0.0),
        /// Where both are strongest.
        radius: Keyed<f32> = number(1.0).positive(),
        ..site: Site,
    }

    /// A blast along a cone, which fades to nothing at the cone's side and far end.
    struct Jet {
        /// At the nozzle, in m/s², in the node's frame.
        acceleration: Keyed<Vec3> = vector([0.0, 20.0, 0.0]),
        /// Of the nozzle.
        radius: Keyed<f32> = number(0.25).positive(),
        /// Of the cone.
        length: Keyed<f32> = number(2.0).positive(),
        /// The cone's half-angle, in degrees.
        spread: Keyed<f32> = number(10.0).within(0.0, 89.0),
        ..site: Site,
    }

    /// Curl noise: eddies that neither gather particles nor thin them out.
    struct Turbulence {
        /// About the root-mean-square acceleration, in m/s².
        strength: Keyed<f32> = number(1.0),
        /// The width of the largest eddies.
        size: Keyed<f32> = number(1.0).positive(),
        /// How fast the pattern changes, in eddies a second.
        pace: f64 = number(0.5),
    }

    /// Every particle pulls on every other: `a = g sum m r / (|r|² + softening²)^1.5`.
    struct NBody {
        /// The gravitational constant.
        g: Keyed<f32> = number(6.674e-11),
        /// Within about this distance, the pull fades to nothing.
        softening: Keyed<f32> = number(0.01).at_least(0.0),
        /// All pairs, or a tree with a median error below 0.5%. `"auto"` takes the tree above 4,000 particles.
        method: GravitationMethod = choice(METHODS),
    }

    /// The particles steer as one flock.
    struct Flock {
        /// How far a bird sees.
        radius: Keyed<f32> = number(1.0).positive(),
        /// The push from a neighbour at no distance, in m/s². It fades to nothing at half the radius.
        separation: Keyed<f32> = number(8.0).at_least(0.0),
        /// The rate of matching the neighbours' velocity, in 1/s.
        alignment: Keyed<f32> = number(2.0).at_least(0.0),
        /// The pull to the neighbours' centre, in m/s² for each metre.
        cohesion: Keyed<f32> = number(2.0).at_least(0.0),
        /// The speed that birds settle to.
        speed: Keyed<f32> = number(3.0).at_least(0.0),
        /// Where they head, in the node's frame.
        goal: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// The node that the goal rides on.
        node: Option<JointId> = optional(name()),
        /// The pull to the goal, in m/s².
        seeking: Keyed<f32> = number(1.0),
        /// The push from a collider at no distance, in m/s².
        avoidance: Keyed<f32> = number(30.0).at_least(0.0),
        /// How far off a collider is noticed.
        avoid_distance: Keyed<f32> = number(1.0).positive(),
    }

    /// Springs between particles of any systems, or from particles to a point. They act while both ends are alive.
    struct Spring {
        /// The system of each spring's first end.
        particles: ParticleSystemId = name(),
        /// That of its second; by default, the same.
        other: Option<ParticleSystemId> = optional(name()),
        /// The ids of the ends: `[first, second]`, or `[first, second, length]`. An id alone is tied to `position`.
        pairs: Vec<Pair> = raw("a list", read_pairs),
        /// At rest, for springs that do not give their own.
        length: Keyed<f32> = number(0.0).at_least(0.0),
        /// In N/m. It is [softened](matter.md#springs-and-strands) if it is too stiff for the step.
        stiffness: Keyed<f32> = number(100.0).at_least(0.0),
        /// Along each spring, in N s/m.
        damping: Keyed<f32> = number(0.0).at_least(0.0),
        ..site: Site,
    }

    struct Site {
        /// Where it is, in the node's frame.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// The node that it rides on.
        node: Option<JointId> = optional(name()),
    }
}

/// The ends of a spring, by id, and its own length.
pub(crate) type Pair = (u32, Option<u32>, Option<f32>);

fn read_pairs(item: &Item, key: &str) -> Result<Vec<Pair>> {
    let pair = |item: &Item| match item.list(key, "") {
        Err(_) => Ok((item.count(key)?, None, None)),
        Ok([from, to]) => Ok((from.count(key)?, Some(to.count(key)?), None)),
        Ok([from, to, length]) => {
            let length = number(0.0).at_least(0.0).check(length.number(key)?, "length", &length.origin)?;
            Ok((from.count(key)?, Some(to.count(key)?), Some(length as f32)))
        }
        Ok(_) => Err(item.must_be(key, "an id, `[first, second]` or `[first, second, length]`")),
    };
    item.list(key, "a list of pairs of ids")?.iter().map(pair).collect()
}

impl Force {
    /// Springs are given their `ties`, which are by the ids of the simulation that they act in.
    pub(crate) fn at(&self, state: &Placed<'_>, seed: u64, ties: Option<&engine::Ties>) -> engine::Force {
        let point = |site: &Site| state.point(site.node, site.position);
        let air = |linear, quadratic| {
            let mut drag = engine::Drag::linear(state.get(linear));
            drag.quadratic = state.get(quadratic);
            drag
        };
        match &self.kind {
            ForceKind::Gravity(gravity) => engine::Force::Gravity(state.get(gravity.acceleration)),
            ForceKind::Drag(drag) => air(drag.linear, drag.quadratic).into(),
            ForceKind::Wind(wind) => air(wind.linear, wind.quadratic).in_wind(state.get(wind.velocity)).into(),
            ForceKind::Attractor(table) => {
                let mut attractor = engine::Attractor::new(point(&table.site), state.get(table.strength));
                attractor.softening = state.get(table.softening);
                attractor.into()
            }
            ForceKind::Vortex(table) => {
                let axis = state.direction(table.site.node, table.axis);
                let mut vortex = engine::Vortex::new(point(&table.site), axis, state.get(table.strength));
                (vortex.pull, vortex.radius) = (state.get(table.pull), state.get(table.radius));
                vortex.into()
            }
            ForceKind::Jet(table) => {
                let mut jet =
                    engine::Jet::new(point(&table.site), state.direction(table.site.node, table.acceleration));
                (jet.radius, jet.length) = (state.get(table.radius), state.get(table.length));
                jet.widening = libm::tanf(state.get(table.spread).to_radians());
                jet.into()
            }
            ForceKind::Turbulence(table) => {
                let mut turbulence = engine::Turbulence::new(state.get(table.strength), state.get(table.size));
                (turbulence.pace, turbulence.seed) = (table.pace as f32, seed as u32);
                turbulence.into()
            }
            ForceKind::NBody(table) => {
                engine::Gravitation::new(state.get(table.g), state.get(table.softening)).by(table.method).into()
            }
            ForceKind::Flock(table) => {
                let mut flock = engine::Flock::default();
                [flock.radius, flock.separation, flock.alignment, flock.cohesion, flock.speed] =
                    [table.radius, table.separation, table.alignment, table.cohesion, table.speed]
                        .map(|key| state.get(key));
                [flock.seeking, flock.avoidance, flock.avoid_distance] =
                    [table.seeking, table.avoidance, table.avoid_distance].map(|key| state.get(key));
                flock.goal = state.point(table.node, table.goal);
                flock.into()
            }
            ForceKind::Spring(table) => {
                let mut springs = engine::Springs::new(
                    ties.cloned().unwrap_or_else(|| engine::Ties::new(&[])),
                    state.get(table.stiffness),
                );
                (springs.point, springs.length, springs.damping) =
                    (point(&table.site), state.get(table.length), state.get(table.damping));
                springs.into()
            }
        }
    }

    /// The node that it rides on.
    pub(crate) fn node(&self) -> Option<JointId> {
        match &self.kind {
            ForceKind::Attractor(Attractor { site, .. })
            | ForceKind::Vortex(Vortex { site, .. })
            | ForceKind::Jet(Jet { site, .. }) => site.node,
            ForceKind::Spring(spring) => spring.site.node,
            ForceKind::Flock(flock) => flock.node,
            ForceKind::Gravity(_)
            | ForceKind::Drag(_)
            | ForceKind::Wind(_)
            | ForceKind::Turbulence(_)
            | ForceKind::NBody(_) => None,
        }
    }

    /// Whether it ties together the systems that it affects.
    pub(crate) fn is_mutual(&self) -> bool {
        matches!(self.kind, ForceKind::NBody(_) | ForceKind::Flock(_) | ForceKind::Spring(_))
    }

    pub(crate) fn is_cheap(&self) -> bool {
        matches!(self.kind, ForceKind::Gravity(_) | ForceKind::Drag(_) | ForceKind::Wind(_))
    }
}
