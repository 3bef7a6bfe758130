//! Formats for one picture. Each keeps transparency, and has room for a line of text.

pub mod bmp;
pub mod png;

/// What the start of a picture's file says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The width, in pixels.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Whether any of it may be transparent.
    pub has_alpha: bool,
}
