//! A scene's particles and other matter.
//!
//! Systems that cannot affect each other are simulated and baked apart, as islands. The engine never calls back into
//! the scene: `inputs` writes each step's surroundings out as plain data.

mod effects;
mod inputs;
mod island;
mod jumps;
mod matter;
mod player;
mod solids;
mod systems;
mod track;
mod warnings;

pub(crate) use effects::Effects;
pub(crate) use island::Island;
pub(crate) use jumps::continuous_motion;
pub(crate) use matter::Stuff;
pub use player::{Player, Simulated};
pub(crate) use solids::solid_of;
pub(crate) use systems::{Kind, SYSTEM_GROUPS, System};

/// Names a particle system of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleSystemId(pub(crate) usize);
