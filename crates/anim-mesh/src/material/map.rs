//! The pictures of a material, and how each is laid on a mesh.

use std::sync::Arc;

use anim_math::{Vec2, Vec3};

use crate::texture::Encoding;
use crate::{Filter, Footprint, Texture, Wrapping};

/// What a picture varies. Those down to `Anisotropy` are glTF's, with its channels; the rest are an MTL file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for the quantity that it varies")]
pub enum Slot {
    Color,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emission,
    Specular,
    SpecularColor,
    Transmission,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    Thickness,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Iridescence,
    IridescenceThickness,
    Anisotropy,
    Ambient,
    Shininess,
    Opacity,
    Metallic,
    Roughness,
    Bump,
    Displacement,
    Decal,
    Reflection,
}

/// Its name in lower-case words, such as "clearcoat normal".
impl std::fmt::Display for Slot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (place, letter) in format!("{self:?}").char_indices() {
            let gap = if place > 0 && letter.is_uppercase() { " " } else { "" };
            write!(formatter, "{gap}{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}

/// A material's pictures, with at most one in each slot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextureMaps(Vec<(Slot, TextureMap)>);

impl TextureMaps {
    /// The one in a slot.
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&TextureMap> {
        self.0.iter().find(|own| own.0 == slot).map(|own| &own.1)
    }

    /// Puts one in a slot, in place of any that is there.
    pub fn insert(&mut self, slot: Slot, map: TextureMap) {
        match self.0.binary_search_by_key(&slot, |own| own.0) {
            Ok(place) => self.0[place].1 = map,
            Err(place) => self.0.insert(place, (slot, map)),
        }
    }

    /// Keeps those that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(Slot, &TextureMap) -> bool) {
        self.0.retain(|(slot, map)| keep(*slot, map));
    }

    /// All, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &TextureMap)> {
        self.0.iter().map(|(slot, map)| (*slot, map))
    }
}

/// A picture on a surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureMap {
    /// The picture.
    pub texture: Arc<Texture>,
    /// Which of the mesh's sets of texture coordinates places it, from 0.
    pub set: usize,
    /// The map from those coordinates to the picture's.
    pub transform: TextureTransform,
    /// How it is read.
    pub sampler: Sampler,
    /// How strongly a normal, a bump or an occlusion map acts.
    pub strength: f32,
}

impl TextureMap {
    /// One that repeats over the first set of coordinates.
    pub fn new(texture: Arc<Texture>) -> Self {
        Self { texture, set: 0, transform: TextureTransform::IDENTITY, sampler: Sampler::default(), strength: 1.0 }
    }

    /// The mean linear light and the mean alpha over a footprint in the mesh's coordinates.
    pub fn color_at(&self, footprint: Footprint) -> (Vec3, f32) {
        self.mean(footprint, Encoding::Srgb)
    }

    /// The same for a picture of numbers from 0 to 1, such as a normal map.
    pub fn numbers_at(&self, footprint: Footprint) -> (Vec3, f32) {
        self.mean(footprint, Encoding::Linear)
    }

    #[inline]
    fn mean(&self, footprint: Footprint, encoding: Encoding) -> (Vec3, f32) {
        let Sampler { wrapping, magnification, .. } = self.sampler;
        let footprint = self.transform.apply(footprint);
        let [r, g, b, alpha] =
            self.texture.mean(footprint, wrapping, encoding, magnification.unwrap_or(Filter::Linear));
        (Vec3::new(r, g, b), alpha)
    }
}

/// Texture coordinates are scaled, then turned, then moved, as in `KHR_texture_transform`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureTransform {
    /// The scale across and down.
    pub scale: Vec2,
    /// The angle, in radians. The picture is seen to turn clockwise.
    pub rotation: f32,
    /// The shift across and down.
    pub offset: Vec2,
}

impl TextureTransform {
    /// No change.
    pub const IDENTITY: Self = Self { scale: Vec2::ONE, rotation: 0.0, offset: Vec2::ZERO };

    /// Where a footprint in the mesh's coordinates falls on the picture.
    #[inline]
    pub fn apply(&self, footprint: Footprint) -> Footprint {
        if *self == Self::IDENTITY {
            return footprint;
        }
        let (sine, cosine) = libm::sincosf(self.rotation);
        let linear = |vector: Vec2| Vec2::new(cosine, -sine).rotate(vector * self.scale);
        Footprint { center: linear(footprint.center) + self.offset, steps: footprint.steps.map(linear) }
    }
}

/// How a picture is read. A filter that the file leaves to the renderer is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampler {
    /// How it repeats across the picture, and down it.
    pub wrapping: [Wrapping; 2],
    /// The filter between texels that are larger than a pixel.
    pub magnification: Option<Filter>,
    /// The filter between texels that are smaller.
    pub minification: Option<Filter>,
    /// The filter between the levels of the picture's pyramid.
    pub mipmap: Option<Filter>,
}
