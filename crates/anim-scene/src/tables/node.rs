//! Nodes and figures.

use anim_math::{EulerOrder, Vec3};
use anim_raster::Color;
use anim_skeleton::PositionChannels;

use super::shape::Shape;
use crate::files::FileName;
use crate::property::{Angles, Keyed, Name, choice, color, declare, file, flag, name, number, optional, table, vector};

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
        /// The shape's colour.
        color: Keyed<Color> = color(0xb8bcc4),
        /// Whether the shape's pixels are exactly its colour, whatever the light.
        unlit: bool = flag(false),
        /// The side of darker squares on the shape, across X and Z; 0 for none.
        checker: Keyed<f32> = number(0.0).at_least(0.0),
        ..place: Place,
    }

    /// Captured motion. Its joints are nodes named `FIGURE/JOINT`, and `[node."FIGURE/JOINT"]` adds to one.
    struct Figure {
        /// A BVH file.
        file: FileName = file(),
        /// Metres for each unit of the file. It converts the joints' positions only: what hangs from a joint is in metres.
        scale: Keyed<f32> = number(1.0).positive(),
        /// Whether the file's position channels replace joints' offsets or add to them; detected if left out.
        positions: Option<PositionChannels> = optional(choice(&[("replace", PositionChannels::Replace), ("add", PositionChannels::Add)])),
        /// Whether the motion starts again when it ends, rather than holding its last frame.
        repeat: bool = flag(false),
        /// The colour of its limbs.
        color: Keyed<Color> = color(0xe08a3c),
        /// Of its limbs, as a share of the usual; 0 hides them.
        thickness: Keyed<f32> = number(1.0).at_least(0.0),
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
