//! A mesh's own colours.

use std::sync::Arc;

use anim_math::{Vec2, Vec3};

use crate::{Footprint, Texture, Wrapping};

/// The colour of some faces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// In linear light.
    pub color: Vec3,
    /// Multiplies the colour.
    pub texture: Option<Arc<Texture>>,
    /// Across the texture, and down it.
    pub wrapping: [Wrapping; 2],
    /// The linear light that it gives off.
    pub emission: Vec3,
    /// From 0, polished, to 1, matt; if the file says.
    pub roughness: Option<f32>,
}

impl Material {
    /// One with no texture.
    pub fn new(color: Vec3) -> Self {
        Self { color, texture: None, wrapping: Default::default(), emission: Vec3::ZERO, roughness: None }
    }
}

/// Materials, texture coordinates and vertex colours. Any list may be empty or short.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// A triangle with none is white.
    pub materials: Vec<Material>,
    /// Each triangle's material, by index; the first where this says nothing.
    pub choices: Vec<u32>,
    /// Each triangle's corners in its texture.
    pub coordinates: Vec<[Vec2; 3]>,
    /// Each vertex's colour in linear light, which multiplies the material's.
    pub tints: Vec<Vec3>,
}

impl Paint {
    /// A triangle's material.
    pub fn material(&self, triangle: usize) -> Option<&Material> {
        self.materials.get(self.choices.get(triangle).map_or(0, |&choice| choice as usize))
    }

    /// Whether it has any colours, rather than texture coordinates alone.
    #[doc(hidden)]
    pub fn has_colors(&self) -> bool {
        !(self.materials.is_empty() && self.tints.is_empty())
    }

    /// The linear light over a pixel of a `triangle` of these `vertices`. The pixel's footprint is given as the shares
    /// of the second corner and the third.
    #[doc(hidden)]
    pub fn color_at(&self, triangle: usize, vertices: [u32; 3], shares: Footprint) -> Vec3 {
        let [a, b, c] = vertices.map(|vertex| self.tints.get(vertex as usize).copied().unwrap_or(Vec3::ONE));
        let tint = a + (b - a) * shares.center.x + (c - a) * shares.center.y;
        let Some(material) = self.material(triangle) else { return tint };
        let picture = material.texture.as_ref().zip(self.coordinates.get(triangle)).map(|(texture, &[a, b, c])| {
            let moved = |shares: Vec2| (b - a) * shares.x + (c - a) * shares.y;
            texture.color_at(
                Footprint { center: a + moved(shares.center), steps: shares.steps.map(moved) },
                material.wrapping,
            )
        });
        tint * material.color * picture.unwrap_or(Vec3::ONE)
    }
}
