//! Fonts, for titles and for solid text.

use ab_glyph::{Font, FontArc};
use anim_document::{FileName, Name};

use crate::{Cause, Diagnostic, Result};

/// A TrueType or OpenType file, or else the font that is built in.
pub fn read_font(file: Option<&FileName>) -> Result<FontArc> {
    let Some(file) = file else {
        return FontArc::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|error| Diagnostic::new(Cause::Input, error));
    };
    let bytes = file.bytes().map_err(|error| error.with_help("`font` is the path of a `.ttf` or an `.otf` file"))?;
    FontArc::try_from_vec(bytes)
        .map_err(|_| file.unreadable(&"it is damaged, or no TrueType or OpenType font").caused_by(Cause::Input))
}

/// A warning about the first letter of `text` that `font` lacks, if there is one.
pub fn missing_letter(font: &FontArc, text: &Name) -> Option<Diagnostic> {
    let letter = text.text.chars().find(|&letter| !letter.is_whitespace() && font.glyph_id(letter).0 == 0)?;
    Some(text.origin.warning(format!("the font has no `{letter}`")))
}
