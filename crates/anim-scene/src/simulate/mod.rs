//! A scene's particles.
//!
//! Systems that cannot affect each other are simulated and baked apart, as islands. The engine never calls back into
//! the scene: `inputs` writes each step's surroundings out as plain data.

mod effects;
mod inputs;
mod island;
mod jumps;
mod player;
mod track;
mod warnings;

pub(crate) use effects::Effects;
pub(crate) use island::Island;
pub use player::Player;

/// Names a particle system of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleSystemId(pub(crate) usize);
