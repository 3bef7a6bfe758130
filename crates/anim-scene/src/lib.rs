//! Animator's scene: read it, check it, evaluate it at a time, simulate it, draw it and export it.
//!
//! ```text
//! text --> Document --> Scene --> State at a time --> draw list --> image --> PNG | GIF | MP4
//!                         \-----> Player (simulation, bake) --/
//! ```
//!
//! ```
//! use anim_scene::{Document, Scene};
//!
//! let text = r#"
//!     format = 1
//!     duration = 2
//!     [curve."camera.fov"]
//!     kind = "linear"
//!     keys = [[0, 20], [2, 60]]
//! "#;
//! let scene = Scene::compile(&Document::parse("zoom.toml", text)?)?;
//! assert_eq!(scene.at(0.5)?.number(scene.property("camera.fov")?), 30.0);
//! # Ok::<(), anim_scene::Diagnostic>(())
//! ```

mod draw;
pub mod edit;
pub mod export;
mod film;
mod player;
mod scene;
mod stamp;
mod strobe;

pub use anim_document::{Cause, Diagnostic, Document, Protected, Result};
pub use anim_media::sound::Samples;
pub use anim_model::tables::{reference, schema};
pub use anim_model::{Model, ParticleSystemId, Property, PropertyId, State};
pub use anim_playback::{Baked, Cache, Solved};
pub use draw::{Simulated, Subject};
pub use film::{Arrangement, Film, ShotSummary};
pub use player::Player;
pub use scene::{CurveSummary, FigureSummary, Scene, Soundtrack, Summary, SystemSummary};
