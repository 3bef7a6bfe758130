//! A particle engine: structure-of-arrays columns, SIMD chosen at run time, rayon over chunks.
//!
//! A [`Simulation`] holds the particles. What acts on them is plain data, [`Surroundings`], handed in with each step.
//! Beside free and colliding particles, it has [`Matter`]: strands, cloth, soft bodies, liquids and gases.
//! All of those push each other, and any [`RigidBody`] in the surroundings.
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

mod acting;
mod baths;
mod box_tree;
mod checkpoint;
mod chunks;
mod colliders;
mod contacts;
mod coupling;
mod emitters;
mod error;
mod fill;
mod flight;
mod forces;
mod frames;
mod grid;
#[cfg(feature = "csv")]
mod initial;
mod matter;
mod motion;
mod mutual;
mod particles;
mod plan;
mod ply;
mod pool;
mod population;
mod quads;
mod rigid;
mod simulation;
mod snapshot;
mod substances;
mod surroundings;
mod system;
mod touches;
mod vectors;

pub use acting::{Acting, Affects};
pub use anim_math::{Affine3, Bounds, Mat3, Rotation, SimdLevel, Transform, Vec3};
pub use anim_mesh::{Mesh, TriangleTree};
#[cfg(feature = "csv")]
pub use anim_text::{Remark, decode};
pub use checkpoint::SOLVER_FINGERPRINT;
pub use colliders::{Collider, Constraint, Material, Shape, Surface};
pub use emitters::{Burst, Emitter, EmitterShape, Event, MeshSurface, Trigger};
pub use error::{BadCheckpoint, SimulationError};
pub use fill::{Fill, FillError};
pub use forces::{
    Attractor, CustomForce, Drag, Flock, Force, ForceInput, Gravitation, GravitationMethod, Jet, Springs, Tie, Ties,
    Turbulence, Vortex,
};
#[cfg(feature = "csv")]
pub use initial::InitialState;
pub use matter::{Cloth, Gas, GasField, Liquid, Matter, MatterError, SoftBody, Strand};
pub use motion::{Motion, Sampled};
pub use particles::{ColumnId, MOST_MATTER_PARTICLES, MOST_PARTICLES, Particle, ParticleId, Particles};
pub use rigid::{Correction, RigidBody, Screw, Support, Trial};
pub use simulation::Simulation;
pub use snapshot::{Snapshot, SnapshotParticle};
pub use substances::{Fabric, Fibre, Fluid, Heater, Jelly, Smoke, Substance};
pub use surroundings::{AnchorId, Surroundings};
pub use system::{Integrator, System, SystemId};
pub use touches::{Hit, Load};
