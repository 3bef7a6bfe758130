//! What the tables of a scene file mean.
//!
//! ```text
//! Document --> Model --> pose(time, &results) --> State
//!                \----> inputs of each step, as plain data
//! ```
//!
//! Nothing here simulates or solves. What has been simulated and solved is an argument of posing, [`Results`].
//!
//! ```
//! use anim_document::Document;
//! use anim_model::{Model, Results};
//!
//! let text = r#"
//!     format = 1
//!     duration = 2
//!     [curve."camera.fov"]
//!     kind = "linear"
//!     keys = [[0, 20], [2, 60]]
//! "#;
//! let model = Model::compile(&Document::parse("zoom.toml", text)?)?;
//! let state = model.pose(0.5, &Results::default())?;
//! assert_eq!(state.number(model.property("camera.fov")?), 30.0);
//! # Ok::<(), anim_document::Diagnostic>(())
//! ```

pub mod animator;
pub mod assets;
pub mod bodies;
pub mod effects;
mod frames;
pub mod goals;
pub mod hierarchy;
pub mod inputs;
mod model;
mod order;
mod picture;
pub mod property;
mod results;
mod rigging;
pub mod tables;
pub mod tasks;

pub use anim_document::{Cause, Diagnostic, Document, Result};
pub use frames::Placed;
pub use model::{Model, State, check_frames};
pub use picture::Picture;
pub use property::{ParticleSystemId, Property, PropertyId};
pub use results::{BodyTracks, Results};
pub use rigging::Hold;
