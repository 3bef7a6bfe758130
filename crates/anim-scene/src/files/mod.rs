//! Reading the files that users bring.

mod assets;
mod source;

pub(crate) use assets::{Assets, FigureFile, FileName};
pub(crate) use source::Source;
