//! Spacetime constraints (Witkin and Kass 1988): state what must happen, and solve for the whole motion at once.
//!
//! | task | finds |
//! |---|---|
//! | [`Flight`] | the least-fuel path of a particle with a jet |
//! | [`Jump`] | how a hinged chain jumps with the least effort |
//! | [`Adjustment`] | the smallest smooth change to a clip that moves a footprint or a hand |
//! | [`Aim`] | the launch velocity that reaches a point |
//!
//! A task that cannot be done is an error that names the constraint which fails, never a wrong motion.
//!
//! ```
//! use anim_math::DVec3;
//! use anim_spacetime::{Flight, OpenSpace, Waypoint};
//!
//! let ends = vec![Waypoint::new(0.0, DVec3::ZERO), Waypoint::new(2.0, DVec3::X * 4.0)];
//! let arc = Flight::new(1.0, ends).solve(&OpenSpace::new(DVec3::NEG_Y * 9.8), |_| ())?;
//! assert!(arc.effort < 1e-6 && (Flight::state_at(&arc.knots, 1.0).position.y - 4.9).abs() < 1e-4);
//! # Ok::<(), anim_spacetime::SolveError>(())
//! ```

mod adjustment;
mod aim;
mod band;
mod flight;
mod jumper;
mod outcome;
mod program;
mod world;

pub use adjustment::{Adjustment, Displacement, Move, Place};
pub use aim::Aim;
pub use anim_math::{DVec2, DVec3, Transform, Vec3};
pub use anim_skeleton::{JointId, Skeleton};
pub use flight::{Flight, FlightState, Waypoint};
pub use jumper::{Contact, Jump, JumpState, Link};
pub use outcome::{Constraint, Knots, Solution, SolveError, Violation};
pub use world::{Clearance, OpenSpace, World};
