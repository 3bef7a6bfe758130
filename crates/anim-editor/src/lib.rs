//! Animator's viewer and editor. It needs no window: egui's input goes in, and pixels come out.
//!
//! Every change is a command on an [`anim_scene::edit::Editor`], so this crate holds only what is shown and what each
//! gesture means. Simulating, drawing and saving movies happen on other threads, and it answers however slow they are.
//!
//! ```
//! use anim_editor::{App, Options, egui};
//! use anim_raster::Size;
//! use anim_scene::edit::Editor;
//!
//! let mut app = App::new(Editor::empty("untitled.toml")?, Options::default());
//! let frame = app.frame(egui::RawInput::default(), Size::clamped(640, 400));
//! assert_eq!(frame.title, "untitled - Animator");
//! # Ok::<(), anim_scene::Diagnostic>(())
//! ```

mod app;
mod axes;
mod clipboard;
mod clock;
mod errand;
mod fields;
mod files;
mod graph;
mod options;
mod outline;
mod paint;
mod panels;
mod pictures;
mod posing;
mod session;
mod sheet;
mod shortcuts;
mod sound;
#[cfg(feature = "audio")]
mod speaker;
#[cfg(test)]
mod tests;
mod tool;
mod viewport;
mod widgets;

pub use app::{App, Frame};
pub use egui;
pub use options::Options;
