//! The tables of a scene file: each file declares some, and says what they mean at a time.
//!
//! The descriptions here are the text of the scene reference and of the schema.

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
mod groups;
pub(crate) mod light;
pub(crate) mod line;
pub(crate) mod matter;
pub(crate) mod node;
pub(crate) mod particles;
mod reference;
pub(crate) mod render;
mod schema;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod task;

pub(crate) use groups::{other_keys, section_of};
pub use reference::reference;
pub use schema::schema;
