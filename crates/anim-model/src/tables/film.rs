//! The tables of a film file.

use anim_document::{FileName, Item, Name};
use anim_raster::{Color, Size};

use crate::Result;
use crate::property::{color, declare, file, name, number, numbers, optional, raw, required};

declare! {
    /// A film file has `format = 1`, a `[[shot]]` for each shot in order, and perhaps a `[sound]`.
    struct Film {
        /// Frames a second, whatever its scenes say.
        fps: f64 = number(30.0).positive().limited_to(1e6),
        /// Width and height, in pixels.
        size: [u32; 2] = numbers([1280.0, 720.0]).at_least(1.0).limited_to(Size::LONGEST_SIDE.into()),
        /// A TrueType or OpenType file for its titles. The built-in font has Latin, Greek and Cyrillic letters.
        font: Option<FileName> = optional(file()),
    }

    /// A part of a scene, a title card, or a title over a scene.
    struct Shot {
        /// A scene, or a capture or mesh that is staged. Without one, the shot is a card.
        scene: Option<FileName> = optional(file()),
        /// The scene's time at which the shot starts.
        from: f64 = number(0.0).at_least(0.0),
        /// The scene's time at which it ends; by default the scene's end.
        to: Option<f64> = optional(required().positive()),
        /// Instead of `to`, its length. A card's is 2 by default.
        duration: Option<f64> = optional(required().positive().limited_to(1e6)),
        /// The scene's camera to use throughout, in place of its cuts.
        camera: Option<Name> = optional(name()),
        /// Changes to the scene, each written as for `--set`.
        set: Option<Vec<Name>> = optional(raw("a list of `\"PATH=VALUE\"`", read_settings)),
        /// Text over the picture. It may have several lines.
        title: Option<Name> = optional(raw("text", Name::of)),
        /// Smaller text under that.
        subtitle: Option<Name> = optional(raw("text", Name::of)),
        /// Multiplies the size of the text. It is made smaller again if it does not fit.
        title_scale: f64 = number(1.0).within(0.05, 10.0),
        /// Where the text is, from 0 at the top of the picture to 1 at the bottom.
        title_place: f64 = number(0.5).within(0.0, 1.0),
        /// The seconds into the shot by which the text has faded out. By default it stays.
        title_until: Option<f64> = optional(required().positive()),
        /// The colour of the text.
        color: Color = color(0xf2f2f2),
        /// The colour of a card, and what the shot fades from and to.
        background: Color = color(0x000000),
        /// The seconds over which it appears.
        fade_in: f64 = number(0.0).at_least(0.0),
        /// The seconds over which it disappears.
        fade_out: f64 = number(0.0).at_least(0.0),
        /// The seconds for which it overlaps the shot before, and takes over from it.
        dissolve: f64 = number(0.0).at_least(0.0),
    }
}

fn read_settings(item: &Item, key: &str) -> Result<Vec<Name>> {
    item.list(key, "a list of `\"PATH=VALUE\"`")?.iter().map(|setting| Name::of(setting, key)).collect()
}
