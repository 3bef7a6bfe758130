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

mod bake;
mod diagnostic;
mod document;
mod draw;
pub mod edit;
pub mod export;
mod files;
mod film;
mod property;
mod rigid;
mod scene;
mod simulate;
mod solve;
mod tables;

pub use bake::{Baked, Cache};
pub use diagnostic::{Cause, Diagnostic};
pub use document::Document;
pub use draw::Subject;
pub use files::{Samples, Soundtrack};
pub use film::{Film, ShotSummary};
pub use property::{Property, PropertyId};
pub use scene::{CurveSummary, FigureSummary, Scene, State, Summary, SystemSummary};
pub use simulate::{ParticleSystemId, Player, Simulated};
pub use solve::Solved;
pub use tables::{reference, schema};

/// A value, or what is wrong.
pub type Result<T> = std::result::Result<T, Diagnostic>;
