//! All of a scene that has a memory: it solves the tasks, steps the world, and bakes.
//!
//! ```text
//! Model --> inputs of each step --> solvers --> Results and particles
//!                                    (bake)
//! ```
//!
//! What it gives depends on the model and the time alone: not on the cache, the threads, or what was asked before.
//!
//! ```
//! use anim_model::{Document, Model};
//! use anim_playback::{Playback, Simulator};
//!
//! let text = "format = 1\nduration = 2\n[particles.p]\n[emitter.e]\nparticles = 'p'\nrate = 10";
//! let model = Model::compile(&Document::parse("drip.toml", text)?)?;
//! let mut simulator = Simulator::new(Playback::new(model));
//! assert_eq!(simulator.all_particles(1.02)?[0].particles.len(), 11);
//! # Ok::<(), anim_model::Diagnostic>(())
//! ```

mod bake;
mod playback;
mod recording;
mod simulator;
mod snapshots;
mod solve;

pub use bake::{Baked, Cache};
pub use playback::Playback;
pub use simulator::{Simulator, Stepper};
pub use solve::Solved;
