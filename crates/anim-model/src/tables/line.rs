//! Lines that are drawn into the picture: grids, paths and bones.

use anim_document::Name;
use anim_raster::Color;
use anim_skeleton::JointId;

use crate::property::{Keyed, color, declare, declare_kinds, flag, name, number, optional};

declare! {
    /// Lines that take no light and cast no shadow.
    struct Lines {
        /// Their colour.
        color: Keyed<Color> = color(0x8c96a8),
        /// From unseen to solid.
        opacity: Keyed<f32> = number(1.0).within(0.0, 1.0),
        /// In pixels, at the scene's own size.
        width: Keyed<f32> = number(1.5).within(0.0, 1000.0),
        ..kind: LineKind,
    }

    /// Squares across X and Z.
    struct Grid {
        /// The side of a square.
        spacing: Keyed<f32> = number(1.0).positive(),
        /// How many there are on each side of the centre.
        squares: u32 = number(10.0).at_least(1.0).limited_to(1000.0),
        /// The node in whose frame it lies.
        node: Option<JointId> = optional(name()),
    }

    /// Where a node has been and will be.
    struct Path {
        /// The node.
        node: JointId = name(),
        /// How far back it reaches, in seconds.
        before: Keyed<f64> = number(f64::INFINITY).at_least(0.0).limited_to(f64::INFINITY),
        /// How far ahead it reaches.
        after: Keyed<f64> = number(0.0).at_least(0.0).limited_to(f64::INFINITY),
    }

    /// From each node to its parent.
    struct Bones {
        /// Only the joints of this figure.
        figure: Option<Name> = optional(name()),
        /// Whether they show through what is in front of them.
        on_top: bool = flag(true),
    }
}

declare_kinds! {
    enum LineKind {
        "grid" => Grid(Grid),
        "path" => Path(Path),
        "bones" => Bones(Bones),
    }
}
