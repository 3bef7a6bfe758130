//! Colliders.

use anim_document::Name;
use anim_math::Vec3;
use anim_skeleton::JointId;

use super::particles::Surface;
use super::shape::MaybeMesh;
use crate::property::{Affected, Keyed, declare, declare_kinds, flag, name, number, optional, vector};

declare_kinds! {
    enum ColliderKind {
        "plane" => Plane(Plane),
        "sphere" => Sphere(Sphere),
        "capsule" => Capsule(Capsule),
        "cylinder" => Cylinder(Cylinder),
        "box" => Box(Cuboid),
        "mesh" => Mesh(Triangles),
        "figure" => Figure(Bones),
    }
}

declare! {
    /// Particles touch a collider at their radius, bounce by its coefficients, and never pass through. It is not drawn.
    struct Collider {
        /// The node that it rides on. Moving, it pushes what it hits.
        node: Option<JointId> = optional(name()),
        /// The systems and bodies that it stops; by default, all.
        affects: Option<Affected> = optional(name()),
        ..surface: Surface,
        ..kind: ColliderKind,
    }

    /// Everything behind a plane.
    struct Plane {
        /// Any point of it.
        point: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// Towards the particles.
        normal: Keyed<Vec3> = vector([0.0, 1.0, 0.0]),
    }

    struct Sphere {
        /// Its centre.
        center: Keyed<Vec3> = vector([0.0, 0.0, 0.0]),
        /// Its radius.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
    }

    /// Everything near a line segment.
    struct Capsule {
        /// One end.
        from: Keyed<Vec3> = vector([0.0, -0.5, 0.0]),
        /// The other.
        to: Keyed<Vec3> = vector([0.0, 0.5, 0.0]),
        /// How near.
        radius: Keyed<f32> = number(0.25).at_least(0.0),
    }

    /// With flat ends.
    struct Cylinder {
        /// The centre of one end.
        from: Keyed<Vec3> = vector([0.0, -0.5, 0.0]),
        /// The centre of the other.
        to: Keyed<Vec3> = vector([0.0, 0.5, 0.0]),
        /// Its radius.
        radius: Keyed<f32> = number(0.5).at_least(0.0),
        /// Whether it keeps particles in, as a drum does, rather than out.
        inside: bool = flag(false),
    }

    struct Cuboid {
        /// The lowest corner.
        min: Keyed<Vec3> = vector([-0.5, -0.5, -0.5]),
        /// The highest corner.
        max: Keyed<Vec3> = vector([0.5, 0.5, 0.5]),
        /// Whether it keeps particles in, rather than out.
        inside: bool = flag(false),
    }

    /// Triangles, which stop particles from both sides; if none are given, those of the node's own shape.
    struct Triangles {
        ..mesh: MaybeMesh,
    }

    /// A capsule on each bone of a figure.
    struct Bones {
        /// The figure.
        figure: Name = name(),
        /// The capsules' radius, as a share of that of the limbs as they are usually drawn.
        thickness: Keyed<f32> = number(1.0).at_least(0.0),
    }
}
