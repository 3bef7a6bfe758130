//! The image, and the sound that goes with it.

use std::ops::RangeInclusive;

use anim_document::FileName;
use anim_raster::{Background, Color, Fog, Grade, Size, ToneMap};

use crate::property::{Keyed, Values, choice, color, declare, file, flag, number, numbers, optional, required};

declare! {
    /// The image.
    struct Render {
        /// Width and height, in pixels.
        size: [u32; 2] = numbers([1280.0, 720.0]).at_least(1.0).limited_to(Size::LONGEST_SIDE.into()),
        /// Written to the image as given, where nothing is drawn.
        background: Keyed<Color> = color(0x101018),
        /// Makes the background a gradient, from this colour at the top to `background` at the bottom.
        background_top: Option<Keyed<Color>> = optional(color(0)),
        /// Whether there is no background instead. MP4, films and the window still show it.
        transparent: bool = flag(false),
        /// The distances from the camera between which everything fades into the background.
        fog: Option<Keyed<RangeInclusive<f32>>> = optional(required().at_least(0.0)),
        /// Each 1 doubles the light. The background and unlit colours stay as they are.
        exposure: Keyed<f32> = number(0.0).within(-30.0, 30.0),
        /// `"neutral"` rolls highlights off and keeps their hue; `"none"` clips them. The background and unlit colours are exact with either.
        tone_map: ToneMap = choice(&[("neutral", ToneMap::Neutral), ("none", ToneMap::None)]),
        /// The share of the light above white that spills over what is around it.
        bloom: Keyed<f32> = number(0.15).within(0.0, 10.0),
        /// Motion blur: the degrees of a frame's 360 for which the shutter is open, from the frame's time. 180 is usual.
        shutter: Keyed<f32> = number(0.0).within(0.0, 360.0),
        /// How many instants are drawn while it is open. Each is smeared until it meets the next.
        shutter_samples: u32 = number(8.0).at_least(2.0).limited_to(256.0),
    }

    /// The sound of an MP4 or a WebM. It is cut or padded with silence to the movie's length.
    struct Sound {
        /// WAV, FLAC, MP3, Ogg, AAC or AIFF.
        file: FileName = file(),
        /// The time at which the file begins. Below 0, its first seconds are left out.
        start: f64 = number(0.0).within(-36_000.0, 1e6),
        /// Multiplies its amplitude.
        volume: f64 = number(1.0).within(0.0, 100.0),
        /// The seconds over which it dies away at the end.
        fade_out: f64 = number(0.0).at_least(0.0).limited_to(1e6),
    }
}

impl Render {
    /// As it is where the picture cannot be transparent.
    pub fn background(&self, values: &Values<'_>) -> Background {
        let bottom = values.get(self.background);
        self.background_top
            .map_or(Background::Flat(bottom), |top| Background::Gradient { top: values.get(top), bottom })
    }

    /// How light becomes colours at one time.
    pub fn grade(&self, values: &Values<'_>) -> Grade {
        let mut grade = Grade::default();
        grade.gain = libm::exp2f(values.get(self.exposure));
        grade.tone_map = self.tone_map;
        grade.bloom = values.get(self.bloom);
        grade
    }

    /// The fog at one time, if there is any.
    pub fn fog(&self, values: &Values<'_>) -> Option<Fog> {
        self.fog
            .map(|fog| values.get(fog))
            .map(|fog| Fog::new(fog.start().min(*fog.end()), fog.start().max(*fog.end())))
    }
}

impl Sound {
    /// The `[sound]` of a scene or a film, if it has one whose file holds sound.
    pub fn of(root: &anim_document::Item, reader: &mut crate::property::Reader) -> crate::Result<Option<Self>> {
        let sound: Option<Self> = root.get("sound").map(|table| reader.table(table, "sound")).transpose()?;
        sound.iter().try_for_each(|sound| anim_media::sound::check(&sound.file))?;
        Ok(sound)
    }
}
