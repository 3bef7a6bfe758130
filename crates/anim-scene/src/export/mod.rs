//! Writing what a scene gives: pictures, movies, models, particle frames, plots and editable keys.
//!
//! A file is replaced only by a complete new one.

mod atomic;
mod convert;
mod keys;
mod model;
mod movie;
mod npy;
mod plot;
mod ply;
mod still;

pub(crate) use atomic::{UNFINISHED_SUFFIX, create_folder, write_atomically, write_durably};
pub use atomic::{abandon_files, write_file};
pub use convert::{Conversion, Converted};
pub use keys::editable_keys;
pub(crate) use keys::motion_as_keys;
pub use movie::{Format, FrameFolder, Movie, Progress};
pub use npy::write_npy;
pub use plot::{PlottedCurve, plot};
pub use ply::write_ply_frames;
pub use still::Still;
