//! A particle engine: structure-of-arrays columns, SIMD chosen at run time, rayon over chunks.
//!
//! A [`Simulation`] holds the particles. What acts on them is plain data, [`Surroundings`], handed in with each step.
//! Beside free and colliding particles, it has [`Matter`]: strands, cloth, soft bodies, liquids and gases.
//! The result is the same bits on any number of threads, any instruction set, and however steps are batched.
//!
//! ```
//! use anim_particles::{Collider, Emitter, Force, Material, Shape, Simulation, Surroundings, System, Vec3};
//!
//! let mut simulation = Simulation::new(240);
//! let drops = simulation.add_system(System::default());
//! let mut spout = Emitter::new(drops);
//! (spout.rate, spout.velocity, spout.spread) = (1000.0, Vec3::new(0.0, 5.0, 0.0).into(), 0.2);
//! let fountain = Surroundings::default()
//!     .with_emitter(spout)
//!     .with_force(Force::Gravity(Vec3::new(0.0, -9.8, 0.0)))
//!     .with_collider(Collider::new(Shape::Plane { point: Vec3::NEG_Y, normal: Vec3::Y }, Material::default()));
//!
//! simulation.advance(&[&fountain; 480])?;
//! assert_eq!(simulation.particles(drops).len(), 2000);
//! # Ok::<(), anim_particles::SimulationError>(())
//! ```

mod checkpoint;
mod chunks;
mod colliders;
mod constraint;
mod contacts;
mod emitters;
mod error;
mod flight;
mod forces;
mod grid;
mod initial;
mod matter;
mod motion;
mod particles;
mod ply;
mod pool;
mod simulation;
mod snapshot;
mod surroundings;
mod system;

pub use anim_math::Vec3;
pub use anim_text::{Remark, decode};
pub use checkpoint::SOLVER_FINGERPRINT;
pub use colliders::{Collider, Shape, Surface};
pub use constraint::Constraint;
pub use emitters::{Burst, Emitter, EmitterShape, Event, MeshSurface, Trigger};
pub use error::{BadCheckpoint, SimulationError};
pub use forces::{
    Attractor, CustomForce, Drag, Flock, Force, ForceInput, Gravitation, GravitationMethod, Jet, Springs, Tie, Ties,
    Turbulence, Vortex,
};
pub use initial::InitialState;
pub use matter::{
    AnchorId, Cloth, Fabric, Fibre, Gas, GasField, Heater, Jelly, Liquid, MOST_MATTER_PARTICLES, Matter, MatterError,
    Smoke, SoftBody, Strand, Substance,
};
pub use motion::{Motion, Sampled};
pub use particles::{ColumnId, MOST_PARTICLES, Particle, ParticleId, Particles};
pub use simulation::Simulation;
pub use snapshot::{Snapshot, SnapshotParticle};
pub use surroundings::{Acting, Affects, Material, Surroundings};
pub use system::{Integrator, System, SystemId};
