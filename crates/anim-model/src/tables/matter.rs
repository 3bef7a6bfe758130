//! Strands, cloth, soft bodies, liquids and gases.

use std::sync::Arc;

use anim_document::{Item, Name, Origin};
use anim_math::{Bounds, Vec2, Vec3};
use anim_mesh::Texture;
use anim_raster::Color;
use anim_skeleton::JointId;

use super::appearance::Appearance;
use super::cage::Smoothing;
use super::material::SurfaceMaterial;
use super::particles::Company;
use super::shape::{Shape, shape};
use crate::Result;
use crate::property::{
    Affected, Angles, Keyed, Quantity, choice, color, declare, file, flag, name, number, numbers, optional, raw,
    read_numbers, required, vector,
};

declare! {
    /// A chain of springs. Particle 0 is fixed to the node, and it is drawn as a tube.
    struct Strand {
        /// The node that it hangs from; by default, the world.
        node: Option<JointId> = optional(name()),
        /// Its root, in the node's frame.
        position: Vec3 = vector([0.0, 0.0, 0.0]),
        /// The way that it starts out, in the node's frame.
        direction: Vec3 = vector([0.0, -1.0, 0.0]),
        /// At rest.
        length: f64 = number(1.0).positive(),
        /// How many springs it has.
        segments: u32 = number(8.0).at_least(1.0).limited_to(100_000.0),
        /// Of each particle, in kilograms.
        mass: f64 = number(0.1).positive(),
        /// Of the tube, which is where it touches things.
        radius: f64 = number(0.01).at_least(0.0),
        /// Of each spring, in N/m.
        stiffness: Keyed<f32> = number(1000.0).at_least(0.0),
        /// Along each spring, in N s/m.
        damping: Keyed<f32> = number(0.0).at_least(0.0),
        /// What straightens it, and holds it along `direction`: newtons for each metre that a particle is out of line.
        bend: Keyed<f32> = number(0.0).at_least(0.0),
        /// A node that its far end is tied to, where the two start. A rigid body then hangs from it.
        holds: Option<JointId> = optional(name()),
        /// Its colour.
        color: Keyed<Color> = color(0x8a5a33),
        ..company: Company,
        ..material: SurfaceMaterial,
    }

    /// A sheet: a woven grid, or the triangles of a `shape`. Drag and wind act on its faces, for each square metre.
    struct Cloth {
        /// The node in whose frame it is laid out, and to which it is pinned; by default, the world.
        node: Option<JointId> = optional(name()),
        /// The grid's first point, or the middle of the shape.
        corner: Vec3 = vector([0.0, 0.0, 0.0]),
        /// The grid's first side.
        u: Vec3 = vector([1.0, 0.0, 0.0]),
        /// Its second side.
        v: Vec3 = vector([0.0, 0.0, 1.0]),
        /// The points along each. Point `[i, j]` has the id `j * resolution[0] + i`.
        resolution: [u32; 2] = numbers([32.0, 32.0]).at_least(2.0).limited_to(1e6),
        /// Instead of a grid. A vertex's id is its number, from 0.
        shape: Option<Shape> = optional(shape()),
        /// If given, the shape's edges are halved until none is longer.
        spacing: Option<f64> = optional(required().positive()),
        /// The points that are [held](matter.md#pins).
        pins: Option<Vec<Pin>> = optional(raw("a list of `[i, j]`, ids or tables", read_pins)),
        /// In kg/m².
        density: f64 = number(0.2).at_least(1e-6).limited_to(1e6),
        /// Half its thickness, which is where it touches things.
        radius: f64 = number(0.005).at_least(0.0),
        /// Its stiffness along its threads, in N/m.
        stretch: Keyed<f32> = number(10_000.0).at_least(0.0),
        /// A grid's stiffness across its threads, in N/m.
        shear: Keyed<f32> = number(10.0).at_least(0.0),
        /// Its bending stiffness, in N m: about 1e-6 for silk, 1e-4 for denim and 1e-2 for card.
        bend: Keyed<f32> = number(1e-5).at_least(0.0),
        /// The rate at which its parts come to move together, in 1/s.
        damping: Keyed<f32> = number(0.5).at_least(0.0),
        /// Whether it collides with itself.
        self_collide: bool = flag(true),
        /// In each step; more make it stretch less. By default, as many as suit its resolution and `bend`.
        substeps: Option<u32> = optional(required().at_least(1.0).limited_to(1000.0)),
        ..company: Company,
        ..skin: Skin,
    }

    /// A closed shape that squashes and wobbles, and keeps its volume.
    struct Soft {
        /// Its shape at rest.
        shape: Shape = shape(),
        /// Where it starts.
        position: Vec3 = vector([0.0, 0.0, 0.0]),
        /// How it is turned at the start, as a node is.
        rotation: Angles = vector([0.0, 0.0, 0.0]),
        /// At the start.
        velocity: Vec3 = vector([0.0, 0.0, 0.0]),
        /// The shape's edges are halved until none is longer. By default, a tenth of its diagonal.
        spacing: Option<f64> = optional(required().positive()),
        /// In kg/m³.
        density: f64 = number(1000.0).at_least(1e-6).limited_to(1e6),
        /// About Young's modulus, in Pa.
        stiffness: Keyed<f32> = number(50_000.0).at_least(0.0),
        /// The rate at which its wobbling dies, in 1/s.
        damping: Keyed<f32> = number(3.0).at_least(0.0),
        ..company: Company,
        ..skin: Skin,
    }

    struct Skin {
        /// Its colour. A mesh that has colours of its own is multiplied by it only if it is given.
        color: Keyed<Color> = color(0xc8503c),
        /// A PNG, JPEG, BMP or TGA file to wrap it in.
        texture: Option<Arc<Texture>> = optional(file()),
        /// How many times the texture repeats, across and down.
        texture_repeat: Option<Vec2> = optional(raw("a number, or two", super::node::read_repeats)),
        ..smoothing: Smoothing,
        ..material: SurfaceMaterial,
    }

    /// An incompressible liquid. It starts as the block from `min` to `max`, if those are given, and emitters pour more.
    struct Liquid {
        /// A node, such as its vessel, that moves and scales the block at the start. The block does not turn.
        node: Option<JointId> = optional(name()),
        /// The block's lowest corner.
        min: Option<Vec3> = optional(required()),
        /// Its highest.
        max: Option<Vec3> = optional(required()),
        /// The block's, at the start.
        velocity: Vec3 = vector([0.0, 0.0, 0.0]),
        /// Between particles at rest. Each is `spacing`³ of liquid.
        spacing: f64 = number(0.02).at_least(1e-6).limited_to(1e6),
        /// In kg/m³.
        density: f64 = number(1000.0).at_least(1e-3).limited_to(1e6),
        /// Kinematic, in m²/s: about 0.01 for honey.
        viscosity: Keyed<f32> = number(5e-4).at_least(0.0),
        /// In N/m. The default is water's.
        surface_tension: Keyed<f32> = number(0.072).at_least(0.0),
        /// Of each particle, in seconds.
        lifetime: Keyed<f32> = number(f64::INFINITY).positive().limited_to(f64::INFINITY),
        /// How it is drawn.
        look: LiquidLook = choice(&[("surface", LiquidLook::Surface), ("sphere", LiquidLook::Sphere)]),
        /// Its colour, which tints what is seen [through it](pictures.md#liquids). If none is given, it is nearly clear.
        color: Keyed<Color> = color(0x3f8fd8),
        /// How much it scatters light of its colour: 0 for wine, and 1 or more for juice. By default 0.15 if it has a `color`, or 0.
        cloudiness: Option<Keyed<f32>> = optional(required().at_least(0.0)),
        ..company: Company,
        ..material: SurfaceMaterial,
    }

    /// A box of air, open on all sides, that carries the particles which emitters give it. Heaters make it rise against
    /// gravity. Its `look` is `"volume"` unless another is given.
    struct Gas {
        /// The box's lowest corner.
        min: Vec3 = vector([-1.0, 0.0, -1.0]),
        /// Its highest.
        max: Vec3 = vector([1.0, 3.0, 1.0]),
        /// The cells along its longest side.
        resolution: u32 = number(48.0).at_least(2.0).limited_to(1e6),
        /// The rate at which it loses its heat, in 1/s.
        cooling: Keyed<f32> = number(0.5).at_least(0.0),
        /// How strongly its small eddies are fed, in 1/s.
        vorticity: Keyed<f32> = number(3.0).within(0.0, 15.0),
        /// Of its particles, as they are drawn.
        radius: Keyed<f32> = number(0.05).at_least(0.0),
        /// Multiplies the light that a `"volume"` gives off where it is hot: a dull red from 600 K above the air, and yellow at 2,000.
        glow: Keyed<f32> = number(1.0).at_least(0.0),
        /// Of its particles, in seconds.
        lifetime: Keyed<f32> = number(4.0).positive().limited_to(f64::INFINITY),
        ..company: Company,
        ..appearance: Appearance,
    }

    /// A ball in which gas is kept hot.
    struct Heater {
        /// The gases that it heats; by default, all.
        affects: Option<Affected> = optional(name()),
        /// The node that it rides on.
        node: Option<JointId> = optional(name()),
        /// Its centre, in the node's frame.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// Its radius.
        radius: Keyed<f32> = number(0.15).at_least(0.0),
        /// In kelvins above the air around. Below zero it chills.
        temperature: Keyed<f32> = number(100.0).within(-293.0, 10_000.0),
        /// If given, the gas there is driven at this velocity, in the node's frame.
        velocity: Option<Keyed<Vec3>> = optional(required()),
    }
}

/// How a liquid is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiquidLook {
    /// As one skin around its particles.
    Surface,
    /// As a ball for each particle.
    Sphere,
}

/// Points of a cloth that are held.
#[derive(Clone, Debug)]
pub struct Pin {
    pub(crate) points: Points,
    /// Instead of the cloth's own.
    pub(crate) node: Option<Name>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Points {
    Id(u32),
    /// Two corners of a rectangle of the grid.
    Grid([[u32; 2]; 2]),
    /// In the frame in which the cloth is laid out.
    Within(Bounds),
}

fn read_pins(item: &Item, key: &str) -> Result<Vec<Pin>> {
    const KEYS: [&str; 5] = ["at", "to", "min", "max", "node"];
    let pair = |item: &Item| match item.list(key, "`[i, j]`")? {
        [i, j] => Ok([i.count(key)?, j.count(key)?]),
        _ => Err(item.must_be(key, "`[i, j]`")),
    };
    let point = |item: &Item| match item.list(key, "") {
        Ok(_) => pair(item).map(|at| Points::Grid([at; 2])),
        Err(_) => item.count(key).map(Points::Id),
    };
    let corner = |item: &Item| {
        Ok::<_, crate::Diagnostic>(Vec3::from_numbers(&read_numbers(item, key, Vec3::COMPONENTS, &required())?))
    };
    let pin = |item: &Item| {
        if let Some(entry) = item.entries.iter().find(|entry| !KEYS.contains(&entry.key.as_str())) {
            return Err(entry
                .origin
                .error(format!("there is no key `{}` in a pin", entry.key))
                .suggesting(&entry.key, KEYS));
        }
        let points = match ["at", "to", "min", "max"].map(|key| item.get(key)) {
            _ if !item.is_table() => point(item)?,
            [Some(at), None, None, None] => point(at)?,
            [Some(at), Some(to), None, None] => Points::Grid([pair(at)?, pair(to)?]),
            [None, None, Some(min), Some(max)] => Points::Within(Bounds::around([corner(min)?, corner(max)?])),
            _ => return Err(item.origin.error("a pin needs `at`, or `at` and `to`, or `min` and `max`")),
        };
        let node = item.get("node").map(|node| Name::of(node, "node")).transpose()?;
        Ok(Pin { points, node, origin: item.origin.clone() })
    };
    item.list(key, "a list of pins")?.iter().map(pin).collect()
}
