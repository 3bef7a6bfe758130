//! From light to the colours of an image.

/// How light of any strength is brought into the range of an image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grade {
    /// Multiplies all light and emission. The background and unlit colours stay as they are.
    pub gain: f32,
    /// What becomes of light that is near white or above it.
    pub tone_map: ToneMap,
    /// The share of the light above white that spills over what is around it. A draft has none.
    pub bloom: f32,
}

impl Default for Grade {
    /// Light is written as it is.
    fn default() -> Self {
        Self { gain: 1.0, tone_map: ToneMap::None, bloom: 0.0 }
    }
}

/// What becomes of light that is near white or above it. The background and unlit colours are exact with any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// Each of red, green and blue is clipped.
    None,
    /// Colours up to 0.8 are kept. Brighter ones keep their hue, and roll off towards white.
    Neutral,
}
