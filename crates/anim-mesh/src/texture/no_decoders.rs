//! What stands in for `decode` in a build without the feature `pictures`.

use std::borrow::Cow;

use super::{Level, TextureError};

/// No file is of any format, so there is never a texture.
#[derive(Clone, Copy, Debug)]
pub(super) enum Format {}

impl Format {
    pub(super) fn of(_: &[u8]) -> Result<Self, TextureError> {
        Err(TextureError::NoDecoders)
    }

    pub(super) fn decode(self, _: &[u8]) -> Result<Level, TextureError> {
        match self {}
    }

    pub(super) fn media_type(self) -> &'static str {
        match self {}
    }

    pub(super) fn portable<'a>(self, _: &'a [u8], _: impl FnOnce() -> &'a Level) -> (Cow<'a, [u8]>, &'static str) {
        match self {}
    }
}
