//! Pictures, movies, sound and arrays, to and from bytes. It knows nothing of scenes or of drawing.
//!
//! ```
//! use anim_media::{Picture, png};
//!
//! let red = Picture { width: 2, height: 1, pixels: &[[255, 0, 0, 255]; 2] };
//! let (mut file, mut pixels) = (Vec::new(), [[0; 4]; 2]);
//! png::write(&mut file, red, false, "")?;
//! png::read(std::io::Cursor::new(file), &mut pixels)?;
//! assert_eq!(pixels, red.pixels);
//! # Ok::<(), std::io::Error>(())
//! ```

pub mod array;
mod movie;
mod picture;
pub mod sound;
mod still;

pub use movie::{ApngEncoder, ApngFrame, Container, FfmpegEncoder, GifEncoder, GifFrame, SoundCue, Video};
pub use picture::Picture;
pub use still::{Header, bmp, png};
