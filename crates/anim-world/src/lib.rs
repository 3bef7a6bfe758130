//! Rigid bodies, stepped by Rapier, together with the particles and matter that they push and are pushed by.
//!
//! It knows nothing of scenes. It is handed a [`Start`] and then each [`Step`] as plain data, and gives back poses. The
//! same data gives the same bits on every machine.
//!
//! ```
//! use anim_math::{Transform, Vec3};
//! use anim_particles::{Force, Material, Shape};
//! use anim_world::{BodyStart, BodyStep, Control, Part, Start, Step, World};
//!
//! let frame = Transform::IDENTITY;
//! let step = |control| Step {
//!     time: 0.0,
//!     bodies: vec![BodyStep { material: Material::default(), spin_damping: 0.0, collides: true, control }],
//!     forces: vec![(Force::Gravity(Vec3::NEG_Y * 10.0), None)],
//!     colliders: Vec::new(),
//!     holders: Vec::new(),
//! };
//! let parts = vec![Part { frame, shape: Shape::Sphere { center: Vec3::ZERO, radius: 0.5 } }];
//! let first = step(Control::Released { frame, parts, velocity: Vec3::ZERO, spin: Vec3::ZERO });
//! let start = Start { seconds: 0.01, bodies: vec![BodyStart { frame, mass: 1.0 }], joints: Vec::new() };
//! let mut world = World::new(&start, &first, None);
//! world.move_bodies(&first)?;
//! (1..100).try_for_each(|_| world.move_bodies(&step(Control::Free)))?;
//! assert!((world.poses()[0].position.y + 5.0).abs() < 0.05);
//! # Ok::<(), anim_world::WorldError>(())
//! ```

mod bodies;
mod inputs;
mod pose;
mod world;

pub use inputs::{BodyStart, BodyStep, Control, Freedom, Holder, JointStart, Part, Start, Step};
pub use pose::Pose;
pub use world::{SOLVER_VERSION, World, WorldError};
