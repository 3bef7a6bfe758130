//! Pictures on surfaces, filtered through a pyramid of halved copies (Williams 1983).

#[cfg_attr(not(feature = "pictures"), path = "no_decoders.rs")]
mod decode;
mod level;

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use anim_math::{Vec2, Vec3};

use decode::Format;
use level::Level;
pub use level::linear_from_srgb;
pub(crate) use level::{Encoding, srgb_from_linear};

const LONGEST_SIDE: usize = 16_384;

/// The most places at which a long, thin footprint is sampled.
const MOST_PROBES: f32 = 4.0;

/// A PNG, JPEG, WebP, BMP or TGA picture. A JPEG is turned as its EXIF data asks.
#[derive(Clone)]
pub struct Texture {
    whole: OnceLock<Level>,
    /// Each half the size of the one before, down to one texel: as colours, and as numbers. Made when it is first drawn small.
    smaller: [OnceLock<Vec<Level>>; 2],
    is_opaque: OnceLock<bool>,
    file: Vec<u8>,
    format: Format,
    digest: u64,
}

/// Why bytes are not a [`Texture`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum TextureError {
    #[error("it is not a PNG, JPEG, WebP, BMP or TGA picture")]
    UnknownFormat,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is past the limit of {LONGEST_SIDE} pixels a side")]
    TooLarge,
    #[error("this build of `anim-mesh` lacks the feature `pictures`")]
    NoDecoders,
}

/// What lies outside a texture's coordinates of 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrapping {
    /// The picture again.
    #[default]
    Repeat,
    /// The picture and its reflection by turns.
    Mirror,
    /// Its edge.
    Clamp,
}

/// How what lies between two samples is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The nearer is taken.
    Nearest,
    /// They are blended.
    Linear,
}

/// What one pixel covers of a texture, in which (0, 0) is the top left corner and (1, 1) the bottom right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// The texture coordinates at the pixel's centre.
    pub center: Vec2,
    /// Their change from there to the centres of the next pixel across and the next one down.
    pub steps: [Vec2; 2],
}

impl Footprint {
    /// One of no size.
    pub fn point(center: Vec2) -> Self {
        Self { center, steps: [Vec2::ZERO; 2] }
    }
}

impl Texture {
    /// Decodes a file.
    pub fn decode(file: Vec<u8>) -> Result<Self, TextureError> {
        let texture = Self::open(file)?;
        Ok(Self { whole: texture.format.decode(&texture.file)?.into(), ..texture })
    }

    /// Reads a file's header, and leaves its pixels until they are needed. If those turn out damaged, it is white.
    pub fn open(file: Vec<u8>) -> Result<Self, TextureError> {
        let format = Format::of(&file)?;
        let digest = anim_math::hash_bytes(&file);
        Ok(Self {
            whole: OnceLock::new(),
            smaller: Default::default(),
            is_opaque: OnceLock::new(),
            file,
            format,
            digest,
        })
    }

    /// The file that it was decoded from, and that file's media type.
    pub fn file(&self) -> (&[u8], &'static str) {
        (&self.file, self.format.media_type())
    }

    /// [`anim_math::hash_bytes`] of that file.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// A file that every program shows alike, and its media type: its own if that is a PNG or an upright JPEG, and
    /// otherwise a PNG.
    pub fn portable_file(&self) -> (Cow<'_, [u8]>, &'static str) {
        self.format.portable(&self.file, || self.whole())
    }

    /// Its width and height in texels.
    #[inline]
    pub fn size(&self) -> Vec2 {
        Vec2::from(self.whole().sides.map(|side| side as i32 as f32))
    }

    #[inline]
    fn whole(&self) -> &Level {
        let white = |_| Level { sides: [1; 2], texels: vec![[255; 4]] };
        self.whole.get_or_init(|| self.format.decode(&self.file).unwrap_or_else(white))
    }

    /// Whether every texel has full alpha.
    pub fn is_opaque(&self) -> bool {
        let is_jpeg = self.format.media_type() == "image/jpeg";
        *self.is_opaque.get_or_init(|| is_jpeg || self.whole().texels.iter().all(|texel| texel[3] == u8::MAX))
    }

    /// The mean linear light over `footprint`, as if the picture were opaque.
    pub fn color_at(&self, footprint: Footprint, wrapping: [Wrapping; 2]) -> Vec3 {
        Vec3::from_slice(&self.mean(footprint, wrapping, Encoding::Srgb, Filter::Linear))
    }

    /// The mean over `footprint` of the linear light times the opacity, and of the opacity.
    pub fn premultiplied_at(&self, footprint: Footprint, wrapping: [Wrapping; 2]) -> (Vec3, f32) {
        let [r, g, b, alpha] = self.mean(footprint, wrapping, Encoding::Premultiplied, Filter::Linear);
        (Vec3::new(r, g, b), alpha)
    }

    /// Trilinear probes along the footprint's longer side (McCormack and others 1999).
    #[inline]
    pub(crate) fn mean(
        &self,
        Footprint { center, steps }: Footprint,
        wrapping: [Wrapping; 2],
        encoding: Encoding,
        magnification: Filter,
    ) -> [f32; 4] {
        let size = self.size();
        let lengths = steps.map(|step| (step * size).length());
        let longer = usize::from(lengths[1] > lengths[0]);
        if lengths[longer] <= 1.0 || !lengths[longer].is_finite() {
            // Square texels keep an edge that is one footprint wide, so that it does not crawl.
            let sharpness = if magnification == Filter::Nearest { 1.0 / lengths[longer].max(1e-4) } else { 1.0 };
            return self.whole().bilinear(center, wrapping, encoding, sharpness);
        }
        let probes = (lengths[longer] / lengths[1 - longer].max(1.0) + 0.5).min(MOST_PROBES) as i32;
        // A float's exponent and fraction are its logarithm, drawn straight between powers of two.
        let bits = (lengths[longer] / probes as f32).max(lengths[1 - longer]).max(1.0).to_bits();
        let depth = (bits >> 23) as usize - 127;
        let share = (bits & 0x7f_ffff) as f32 / 8_388_608.0;
        let levels = [(self.level(depth, encoding), 1.0 - share), (self.level(depth + 1, encoding), share)];
        let mut sum = [0.0; 4];
        for probe in 0..probes {
            let place = center + steps[longer] * ((probe as f32 + 0.5) / probes as f32 - 0.5);
            for (level, weight) in levels {
                let texel = level.bilinear(place, wrapping, encoding, 1.0);
                sum.iter_mut().zip(texel).for_each(|(sum, part)| *sum += part * (weight / probes as f32));
            }
        }
        sum
    }

    #[inline]
    fn level(&self, depth: usize, encoding: Encoding) -> &Level {
        let smaller = self.smaller[usize::from(encoding == Encoding::Linear)].get_or_init(|| {
            std::iter::successors(self.whole().halved(encoding), |level| level.halved(encoding)).collect()
        });
        depth.min(smaller.len()).checked_sub(1).map_or(self.whole(), |index| &smaller[index])
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Texture({:016x})", self.digest)
    }
}
