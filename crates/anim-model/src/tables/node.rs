//! Nodes.

use std::sync::{Arc, OnceLock};

use anim_document::{Item, Name};
use anim_math::{EulerOrder, Vec2, Vec3};
use anim_mesh::{Mesh, Texture};
use anim_raster::Color;
use anim_skeleton::{Path, Skinning};

use super::body::Body;
use super::constraint::{POINTS, read_path};
use super::goal::Dof;
use super::material::SurfaceMaterial;
use super::shape::{Shape, shape};
use crate::Result;
use crate::property::{
    Angles, Keyed, Quantity, choice, color, declare, file, name, number, optional, raw, read_numbers, required, switch,
    table, vector,
};

const ORDERS: &[(&str, EulerOrder)] = &[
    ("XYZ", EulerOrder::Xyz),
    ("XZY", EulerOrder::Xzy),
    ("YXZ", EulerOrder::Yxz),
    ("YZX", EulerOrder::Yzx),
    ("ZXY", EulerOrder::Zxy),
    ("ZYX", EulerOrder::Zyx),
];

pub(super) const SKINNINGS: &[(&str, Skinning)] =
    &[("linear", Skinning::Linear), ("dual-quaternion", Skinning::DualQuaternion)];

declare! {
    /// A frame in the hierarchy, which may carry a shape. It is scaled, then turned, then moved.
    struct Node {
        /// Another node, from which it takes each key that it does not give, but for its parent, position and rotation.
        like: Option<Name> = optional(name()),
        /// The stretch along its own axes, which reaches its children too.
        scale: Keyed<Vec3> = vector([1.0, 1.0, 1.0]),
        /// What is drawn there.
        shape: Option<Shape> = optional(shape()),
        /// The shape's colour. A mesh that has colours of its own is multiplied by it only if it is given.
        color: Keyed<Color> = color(0xb8bcc4),
        /// A PNG, JPEG, BMP or TGA file to wrap the shape in. A mesh's own texture coordinates are used, if it has any.
        texture: Option<Wrapper> = optional(file()),
        /// How many times the texture repeats, across and down.
        texture_repeat: Option<Vec2> = optional(raw("a number, or two", read_repeats)),
        /// The side of darker squares on the shape, across X and Z; 0 for none.
        checker: Keyed<f32> = number(0.0).at_least(0.0),
        /// A glow around it.
        halo: Option<Halo> = optional(table("a [halo](#haloes)")),
        /// What inverse kinematics may do to it.
        dof: Option<Dof> = optional(table("its [freedom](#freedom)")),
        /// Makes it a rigid body.
        body: Option<Body> = optional(table("a [body](#bodies)")),
        /// Repeats it, with all the nodes that hang from it.
        copies: Option<Copies> = optional(table("its [copies](#copies)")),
        /// Bends its shape with a figure or with other nodes.
        skin: Option<Binding> = optional(table("a [skin](#skins)")),
        /// On a figure's joint, the weights of its mesh's morph targets. Each is keyed as `morph.0`, or by its name.
        morph: Option<Item> = optional(raw("a list of numbers, or a table of `TARGET = WEIGHT`", |item, _| Ok(item.clone()))),
        ..place: Place,
        ..material: SurfaceMaterial,
    }

    /// A glow that faces the camera, and adds its colour to what is behind it. It lights nothing.
    struct Halo {
        /// Its centre, in the node's frame.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// How far it reaches, in metres, whatever the node's scale.
        radius: Keyed<f32> = number(1.0).at_least(0.0),
        /// Its colour.
        color: Keyed<Color> = color(0xffffff),
        /// Multiplies the colour. Above 1, it burns white at its centre.
        intensity: Keyed<f32> = number(0.5).at_least(0.0),
    }

    /// Copies share all of a node's keys and curves. They are called `NAME#1` and so on, and the node itself is the first.
    struct Copies {
        /// How many there are in all; or along X, Y and Z, for a grid.
        count: [u32; 3] = raw("a whole number, or three", read_counts),
        /// From each to the next, in the parent's frame. In a grid, each part is for its own axis.
        step: Vec3 = vector([0.0, 0.0, 0.0]),
        /// Degrees from each to the next, about the parent's origin, as Rx Ry Rz. For a ring, put the node off that.
        turn: Angles = vector([0.0, 0.0, 0.0]),
        /// Spreads them evenly along a smooth curve through these points, with +Z along it. Of the node's own `position`, only the height then counts.
        path: Option<Arc<Path>> = optional(raw(POINTS, read_path)),
    }

    /// A shape is bound where it stands, and each vertex follows the bones that are nearest to it through the mesh.
    struct Binding {
        /// The figure whose bones bend it.
        figure: Option<Name> = optional(name()),
        /// Instead, these nodes. Each has a bone to those of them that hang from it.
        nodes: Option<Vec<Name>> = optional(name()),
        /// When the shape and the bones fit each other, in seconds; by default, as they are with no curves or clips.
        time: Option<f64> = optional(required()),
        /// How the bones are blended.
        skinning: Skinning = choice(SKINNINGS),
    }

    struct Place {
        /// The node that it hangs from.
        parent: Option<Name> = optional(name()),
        /// In the parent's frame.
        position: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// Degrees about X, Y and Z, always listed in that order.
        rotation: Keyed<Angles> = vector([0.0, 0.0, 0.0]),
        /// How those are multiplied: `"XYZ"` is Rx Ry Rz, as BVH lists channels. By default XYZ, or a joint's own.
        order: Option<EulerOrder> = optional(choice(ORDERS)),
        /// At 0, it and all that hangs from it are neither drawn nor collided with.
        visible: Keyed<f32> = switch(),
    }
}

/// A node's texture.
#[derive(Clone, Debug)]
pub struct Wrapper {
    texture: Arc<Texture>,
    /// The first mesh that was wrapped in it, and the result. Most shapes have one mesh throughout.
    first: OnceLock<[Arc<Mesh>; 2]>,
}

impl crate::property::Picture for Wrapper {}

impl From<Arc<Texture>> for Wrapper {
    fn from(texture: Arc<Texture>) -> Self {
        Self { texture, first: OnceLock::new() }
    }
}

pub(super) fn read_repeats(item: &Item, key: &str) -> Result<Vec2> {
    Ok(Vec2::from_numbers(&read_numbers(item, key, &["0", "1"], &required())?))
}

fn read_counts(item: &Item, key: &str) -> Result<[u32; 3]> {
    let is_grid = matches!(item.data, anim_document::Data::List(_));
    let counts = read_numbers(item, key, if is_grid { Vec3::COMPONENTS } else { &[] }, &required().at_least(1.0))?;
    if counts.iter().any(|count| count.fract() != 0.0) {
        return Err(item.must_be(key, "whole"));
    }
    // A row is told from a grid by its zeros.
    Ok([0, 1, 2].map(|axis| counts.get(axis).map_or(0, |&count| count as u32)))
}

impl Node {
    /// Its shape's `mesh`, in its texture if it has one.
    pub(crate) fn textured(&self, mesh: Arc<Mesh>) -> Arc<Mesh> {
        let Some((wrapper, shape)) = self.texture.as_ref().zip(self.shape.as_ref()) else { return mesh };
        let repeats = self.texture_repeat.unwrap_or(Vec2::ONE);
        let wrap = || Arc::new(Mesh::clone(&mesh).with_texture(wrapper.texture.clone(), shape.mapping(), repeats));
        let [plain, wrapped] = wrapper.first.get_or_init(|| [mesh.clone(), wrap()]);
        if Arc::ptr_eq(plain, &mesh) { wrapped.clone() } else { wrap() }
    }
}
