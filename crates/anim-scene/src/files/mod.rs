//! Reading the files that users bring.

mod assets;
mod source;
mod spreadsheet;

pub(crate) use assets::{Assets, FileName};
pub(crate) use source::Source;
pub(crate) use spreadsheet::{Column, read_spreadsheet};
