//! Reading the files that users bring.

mod assets;
mod sound;
mod source;

pub(crate) use assets::{Assets, FigureFile, FileName};
pub(crate) use sound::check_sound;
pub use sound::{Samples, Soundtrack};
pub(crate) use source::Source;
