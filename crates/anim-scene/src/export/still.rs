//! One picture, as PNG or BMP.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anim_document::write_atomically;
use anim_media::{Picture, bmp, png};
use anim_raster::{Image, Size};

use super::Stamp;
use super::numbered::Numbered;
use crate::{Diagnostic, Result};

/// A format for one picture. Each keeps transparency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Still {
    /// Compressed without loss.
    Png,
    /// Not compressed.
    Bmp,
}

impl Still {
    /// Without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Bmp => "bmp",
        }
    }

    /// Writes `image`, with an alpha channel if it needs one.
    pub fn write(self, image: &Image, path: &Path) -> Result<()> {
        self.write_as(image, needs_alpha(image), None, path)
    }

    /// The same, with what it was made from.
    pub fn write_stamped(self, image: &Image, stamp: Stamp, path: &Path) -> Result<()> {
        self.write_as(image, needs_alpha(image), Some(stamp), path)
    }

    pub(super) fn write_as(self, image: &Image, has_alpha: bool, stamp: Option<Stamp>, path: &Path) -> Result<()> {
        let comment = stamp.map(|stamp| stamp.to_string()).unwrap_or_default();
        write_atomically(path, |file| {
            let written = match self {
                Self::Png => png::write(file, picture(image), has_alpha, &comment),
                Self::Bmp => bmp::write(file, picture(image), has_alpha, &comment),
            };
            written.map_err(|error| Diagnostic::io("write", path, &error))
        })
    }

    /// The frames of this format in `folder`.
    pub(super) fn frames_in(self, folder: &Path) -> Numbered {
        Numbered { folder: folder.to_owned(), prefix: "", extension: self.extension() }
    }

    /// Whether there is a picture of `size` at `path` that has not been cut short.
    pub(super) fn is_whole(self, path: &Path, size: Size) -> bool {
        self.header(path).is_some_and(|header| header.size == size)
    }

    /// None unless there is a picture at `path` that has not been cut short.
    pub(super) fn header(self, path: &Path) -> Option<Header> {
        let file = BufReader::new(path.is_file().then(|| File::open(path).ok())??);
        let header = match self {
            Self::Png => png::header(file),
            Self::Bmp => bmp::header(file),
        }?;
        Some(Header { size: Size::new(header.width, header.height).ok()?, has_alpha: header.has_alpha })
    }

    /// Reads a frame whose header gives `size`.
    pub(super) fn read(self, path: &Path, size: Size) -> Result<Image> {
        let mut image = Image::new(size);
        let read = |file: File| match self {
            Self::Png => png::read(BufReader::new(file), image.pixels_mut()),
            Self::Bmp => bmp::read(BufReader::new(file), image.pixels_mut()),
        };
        File::open(path).and_then(read).map(|()| image).map_err(|error| {
            Diagnostic::io("read", path, &error).with_help("delete it, and render again with `--skip-existing`")
        })
    }
}

/// What the start of a picture's file says.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) size: Size,
    pub(super) has_alpha: bool,
}

fn needs_alpha(image: &Image) -> bool {
    image.pixels().iter().any(|pixel| pixel[3] < 255)
}

pub(super) fn picture(image: &Image) -> Picture<'_> {
    Picture { width: image.size().width(), height: image.size().height(), pixels: image.pixels() }
}
