//! A scene file from text to tables and back, with nothing known of what the tables mean.
//!
//! Every value remembers where it was written, so that whoever finds fault with it can show the line.
//!
//! ```
//! let mut document = anim_document::Document::parse("shot.toml", "format = 1\nduration = 'long'")?;
//! document.set("camera.fov=30")?;
//! let mistake = document.root.get("duration").unwrap().number("duration").unwrap_err();
//! assert_eq!(mistake.place(), Some(("shot.toml".as_ref(), 2)));
//! # Ok::<(), anim_document::Diagnostic>(())
//! ```

mod diagnostic;
mod digest;
mod document;
pub mod edits;
mod files;
mod tables;

pub use diagnostic::{Cause, Diagnostic, Origin, Source};
pub use digest::combined;
pub use document::Document;
pub use files::*;
pub use tables::*;

/// A value, or what is wrong.
pub type Result<T> = std::result::Result<T, Diagnostic>;
