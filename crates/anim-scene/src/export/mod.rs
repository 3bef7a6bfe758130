//! Writing what a scene gives: pictures, movies, particle frames, plots and editable keys.
//!
//! A file is replaced only by a complete new one.

mod atomic;
mod keys;
mod movie;
mod plot;
mod ply;

pub(crate) use atomic::{UNFINISHED_SUFFIX, create_folder, write_atomically};
pub use keys::editable_keys;
pub use movie::{Movie, write_png};
pub use plot::{PlottedCurve, plot};
pub use ply::write_ply_frames;
