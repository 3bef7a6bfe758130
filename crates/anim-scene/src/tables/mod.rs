//! The tables of a scene file: each file declares some, and says what they mean at a time.
//!
//! The descriptions here are the text of the scene reference.

pub(crate) mod appearance;
pub(crate) mod body;
pub(crate) mod cage;
pub(crate) mod camera;
pub(crate) mod collider;
pub(crate) mod curve;
pub(crate) mod emitter;
pub(crate) mod figure;
pub(crate) mod film;
pub(crate) mod finish;
pub(crate) mod force;
pub(crate) mod goal;
pub(crate) mod light;
pub(crate) mod line;
pub(crate) mod matter;
pub(crate) mod node;
pub(crate) mod particles;
mod reference;
pub(crate) mod render;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod task;

pub use reference::reference;
pub(crate) use reference::section_of;

/// The keys at the top of a scene that are not among its settings.
pub(crate) const OTHER_KEYS: &[&str] = &[
    "format",
    "camera",
    "cameras",
    "render",
    "sound",
    "light",
    "line",
    "node",
    "figure",
    "layer",
    "warp",
    "goal",
    "control",
    "curve",
    "particles",
    "strand",
    "cloth",
    "soft",
    "liquid",
    "gas",
    "heater",
    "joint",
    "trajectory",
    "jumper",
    "adjust",
    "aim",
    "emitter",
    "force",
    "collider",
    "constraint",
];
