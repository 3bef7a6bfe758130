//! What the solvers are given for each step, as plain data. They never call back into the scene.
//!
//! The model is posed once at the start, the middle and the end of each step, only as far as simulated things hang on
//! it, and every island reads those poses.

mod bodies;
mod colliders;
mod instants;
mod jumps;
mod opening;
mod particles;
mod solids;

pub use bodies::{body_start, body_steps};
pub use opening::Opening;
pub use particles::{ParticleStep, particle_steps};
pub use solids::{Ambient, Barrier};
