//! What is solved for: trajectories, jumps, adjustments of clips, and aims.

use anim_document::Name;
use anim_math::Vec3;
use anim_skeleton::JointId;

use crate::property::{declare, flag, name, number, optional, required, tables};

declare! {
    /// The node flies the path that needs the least fuel, `∫ |thrust|² dt`, under gravity and clear of colliders. Its
    /// thrust, in newtons, has the paths `trajectory.NAME.thrust` and `trajectory.NAME.strength`.
    struct Trajectory {
        /// What flies.
        node: JointId = name(),
        /// Where it must be, in the world. It waits at the first and at the last.
        waypoints: Vec<Waypoint> = tables("a list of [waypoints](#waypoints)"),
        /// In kilograms.
        mass: f64 = number(1.0).positive(),
        /// In newtons.
        max_thrust: f64 = number(f64::INFINITY).at_least(0.0).limited_to(f64::INFINITY),
        /// How far it stays from colliders.
        radius: f64 = number(0.0).at_least(0.0),
        /// How many times a second its thrust may change.
        rate: f64 = number(60.0).positive(),
        /// Whether it is solved. Turning its answer into keys switches it off.
        enabled: bool = flag(true),
    }

    struct Waypoint {
        /// When.
        time: f64 = required(),
        /// Where.
        position: Vec3 = required(),
        /// Free, if it is left out.
        velocity: Option<Vec3> = optional(required()),
    }

    /// A chain of nodes, hinged about Z, jumps from each contact to the next with the least effort, `∫ Σ torque² dt`. It
    /// starts and ends at rest in its keyed pose, stays within each node's `dof`, and keeps clear of colliders.
    struct Jumper {
        /// From the foot up. Each node hangs from the one before, and the first from nothing.
        links: Vec<Link> = tables("a list of [links](#links)"),
        /// When and where its foot is on the ground. Between them it is in the air.
        contacts: Vec<Contact> = tables("a list of [contacts](#contacts)"),
        /// Coulomb's coefficient of its foot on the ground.
        friction: f64 = number(1.0).at_least(0.0),
        /// How many poses are solved for in a second.
        rate: f64 = number(60.0).positive(),
        /// Whether it is solved. Turning its answer into keys switches it off.
        enabled: bool = flag(true),
    }

    /// Its mass is spread evenly through the shapes that hang from it and from no later link.
    struct Link {
        /// Its origin is the hinge.
        node: JointId = name(),
        /// In kilograms.
        mass: f64 = number(1.0).positive(),
        /// Of the hinge, in N m.
        max_torque: f64 = number(f64::INFINITY).at_least(0.0).limited_to(f64::INFINITY),
    }

    struct Contact {
        /// When it lands.
        from: f64 = required(),
        /// When it leaves.
        to: f64 = required(),
        /// Where the middle of its sole lands. All must have one Z.
        position: Vec3 = required(),
        /// Of the ground there, in degrees anticlockwise about Z.
        slope: f64 = number(0.0).within(-180.0, 180.0),
        /// Whether it slides along the ground with no friction.
        slide: bool = flag(false),
    }

    /// The smallest smooth change to a figure's whole motion that makes some moves, while its other contacts hold.
    struct Adjust {
        /// The figure.
        figure: Name = name(),
        /// What is asked.
        moves: Vec<Move> = tables("a list of [moves](#moves)"),
        /// The nodes that keep their places whenever they are nearly still; by default, the feet.
        hold: Option<Vec<Name>> = optional(name()),
        /// About how many seconds a change takes to fade.
        ease: f64 = number(0.3).within(0.0, 10.0),
        /// Whether it is solved. Turning its answer into keys switches it off.
        enabled: bool = flag(true),
    }

    /// If the node is held at that time, its whole footprint moves.
    struct Move {
        /// A joint of the figure.
        node: JointId = name(),
        /// When.
        time: f64 = required().at_least(0.0),
        /// Where it is to be, in the world.
        position: Option<Vec3> = optional(required()),
        /// Or how far it is moved.
        offset: Option<Vec3> = optional(required()),
    }

    /// Sets an emitter's `velocity` so that a particle reaches a point, under the scene's forces and bounces. Of the
    /// velocities that do, it takes the nearest to the one that is written.
    struct Aim {
        /// The emitter.
        emitter: Name = name(),
        /// Where the particle is to be, in the world.
        position: Vec3 = required(),
        /// When.
        time: f64 = required(),
        /// When it is born; by default at the emitter's first burst, or else at 0.
        launch: Option<f64> = optional(required()),
        /// Whether it is solved. Turning its answer into keys switches it off.
        enabled: bool = flag(true),
    }
}
