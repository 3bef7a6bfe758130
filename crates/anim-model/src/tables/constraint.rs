//! Constraints: on particles, and between nodes.

use std::sync::Arc;

use anim_document::{Item, Name};
use anim_math::Vec3;
use anim_skeleton::{JointId, Path};

use super::collider::Sphere;
use crate::Result;
use crate::property::{
    Affected, Angles, Keyed, Quantity, declare, declare_kinds, flag, name, number, optional, raw, read_numbers,
    required, vector,
};

/// What the reference calls a path.
pub(super) const POINTS: &str = "a list of `[x, y, z]`";

declare_kinds! {
    enum ConstraintKind {
        "parent" => Parent(Parent),
        "aim" => Aim(Aim),
        "path" => Path(Track),
        "sphere" => Sphere(OnSphere),
    }
}

declare! {
    /// The first three kinds [move a node](rigs.md#constraints), a figure, a camera, a light or a goal. The last holds particles.
    struct Constraint {
        ..kind: ConstraintKind,
    }

    /// From `start` to `end` it rides on another node, with no jump. Then it stays where it was left.
    struct Parent {
        /// What it rides on.
        to: JointId = name(),
        /// When it is picked up, in seconds. By default it is held throughout, as it is at 0.
        start: Option<f64> = optional(required()),
        /// When it is put down; by default, never.
        end: Option<f64> = optional(required()),
        /// Where it is held, in metres along the axes of `to`; by default, where it is at `start`. If given, it goes there at once, or as `influence` rises.
        position: Option<Keyed<Vec3>> = optional(required()),
        /// The same for its rotation, in degrees as Rx Ry Rz.
        rotation: Option<Keyed<Angles>> = optional(required()),
        ..moved: Moved,
    }

    /// It points at a node, and stays upright.
    struct Aim {
        /// What it points at.
        target: JointId = name(),
        /// The point of that, in its frame.
        offset: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        ..axes: Axes,
        ..moved: Moved,
    }

    /// It goes along a smooth curve, and points the way that it goes.
    struct Track {
        /// What the curve runs through, in its parent's frame. One that ends where it starts is a ring.
        points: Arc<Path> = raw(POINTS, read_path),
        /// From 0 to 1, by length. On a ring, each 1 more is a lap.
        progress: Keyed<f64> = number(0.0),
        /// Whether it turns with the curve, or keeps its own rotation; a camera then keeps its `look_at`.
        turns: bool = flag(true),
        ..axes: Axes,
        ..moved: Moved,
    }

    struct Axes {
        /// Its own axis that does the pointing.
        axis: Vec3 = vector([0.0, 0.0, 1.0]),
        /// Its own axis that is kept upright.
        up: Vec3 = vector([0.0, 1.0, 0.0]),
    }

    struct Moved {
        /// The node or the joint that it moves.
        node: Option<JointId> = optional(name()),
        /// Instead, a whole figure.
        figure: Option<Name> = optional(name()),
        /// Instead, `"camera"` or one of `cameras`.
        camera: Option<Name> = optional(name()),
        /// Instead, a light.
        light: Option<Name> = optional(name()),
        /// Instead, a goal.
        goal: Option<Name> = optional(name()),
        /// The share of the way from where it would otherwise be. Key it to fade the constraint in and out.
        influence: Keyed<f32> = number(1.0).within(0.0, 1.0),
    }

    /// Particles' centres stay on a sphere, also while they collide with each other.
    struct OnSphere {
        /// The node that it rides on.
        node: Option<JointId> = optional(name()),
        /// The systems that it holds; by default, all.
        affects: Option<Affected> = optional(name()),
        ..sphere: Sphere,
    }
}

impl Constraint {
    /// Whether a table is of the kind that is for particles.
    pub fn holds_particles(table: &Item) -> bool {
        table.get("kind").is_some_and(|kind| kind.text("kind").is_ok_and(|kind| kind == "sphere"))
    }
}

pub(super) fn read_path(item: &Item, key: &str) -> Result<Arc<Path>> {
    let point =
        |item: &Item| Ok(Vec3::from_numbers(&read_numbers(item, &format!("{key}[…]"), Vec3::COMPONENTS, &required())?));
    let points: Vec<Vec3> = item.list(key, POINTS)?.iter().map(point).collect::<Result<_>>()?;
    Path::through(&points).map(Arc::new).map_err(|error| item.origin.error(error))
}
