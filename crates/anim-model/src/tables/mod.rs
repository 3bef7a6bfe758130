//! The tables of a scene file: each file declares some, and says what they mean at a time.
//!
//! The descriptions here are the text of the scene reference and of the schema.

pub mod appearance;
pub mod body;
pub mod cage;
pub mod camera;
pub mod collider;
pub mod constraint;
pub mod curve;
pub mod emitter;
pub mod figure;
pub mod film;
pub mod force;
pub mod goal;
mod groups;
pub mod light;
pub mod line;
pub mod material;
pub mod matter;
pub mod node;
pub mod particles;
mod reference;
pub mod render;
mod schema;
pub mod settings;
pub mod shape;
pub mod task;
pub mod text;
pub mod turned;

pub(crate) use groups::other_keys;
pub use groups::{named_groups, section_of};
pub use reference::reference;
pub use schema::schema;
