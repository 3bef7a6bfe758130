//! Writing what a scene gives: pictures, movies, models, poses, particle frames, plots and editable keys.
//!
//! A file is replaced only by a complete new one, and never if the scene has read it.

mod convert;
mod keys;
mod movie;
mod numbered;
mod plot;
mod ply;
mod poses;
mod still;

pub use convert::{Conversion, Converted};
pub use keys::editable_keys;
pub(crate) use keys::motion_as_keys;
pub use movie::{Format, FrameFolder, FramesFound, Movie, Progress};
pub use numbered::OUTDATED;
pub use plot::{PlottedCurve, plot};
pub use ply::write_ply_frames;
pub use poses::{PoseRow, Poses};
pub use still::Still;

pub use crate::stamp::{Existing, Stamp};
