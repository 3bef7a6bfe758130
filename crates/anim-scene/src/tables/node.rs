//! Nodes.

use anim_math::{EulerOrder, Vec3};
use anim_raster::Color;

use super::goal::Dof;
use super::shape::Shape;
use crate::property::{Angles, Keyed, Name, choice, color, declare, flag, name, number, optional, table, vector};

const ORDERS: &[(&str, EulerOrder)] = &[
    ("XYZ", EulerOrder::Xyz),
    ("XZY", EulerOrder::Xzy),
    ("YXZ", EulerOrder::Yxz),
    ("YZX", EulerOrder::Yzx),
    ("ZXY", EulerOrder::Zxy),
    ("ZYX", EulerOrder::Zyx),
];

declare! {
    /// A frame in the hierarchy, which may carry a shape. It is scaled, then turned, then moved.
    struct Node {
        /// The stretch along its own axes, which reaches its children too.
        scale: Keyed<Vec3> = vector([1.0, 1.0, 1.0]),
        /// What is drawn there.
        shape: Option<Shape> = optional(table("a [shape](#shapes)")),
        /// The shape's colour. A mesh that has colours of its own is multiplied by it only if it is given.
        color: Keyed<Color> = color(0xb8bcc4),
        /// Whether the shape's pixels are exactly its colour, whatever the light.
        unlit: bool = flag(false),
        /// The side of darker squares on the shape, across X and Z; 0 for none.
        checker: Keyed<f32> = number(0.0).at_least(0.0),
        /// What inverse kinematics may do to it.
        dof: Option<Dof> = optional(table("its [freedom](#freedom)")),
        ..place: Place,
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
    }
}
