//! A mesh's own colours.

use anim_math::{Vec2, Vec3};

use crate::{Footprint, Material, Slot};

/// Materials, texture coordinates and vertex colours. Any list may be empty or short.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// A triangle with none is white.
    pub materials: Vec<Material>,
    /// Each triangle's material, by index; the first where this says nothing.
    pub choices: Vec<u32>,
    /// Each triangle's corners in its textures.
    pub coordinates: Vec<[Vec2; 3]>,
    /// The second set of those, the third, and so on.
    pub more_coordinates: Vec<Vec<[Vec2; 3]>>,
    /// Each vertex's colour in linear light, which multiplies the material's.
    pub tints: Vec<Vec3>,
    /// Each vertex's opacity, likewise.
    pub opacities: Vec<f32>,
}

impl Paint {
    /// A triangle's material.
    pub fn material(&self, triangle: usize) -> Option<&Material> {
        self.materials.get(self.choices.get(triangle).map_or(0, |&choice| choice as usize))
    }

    /// Every set of texture coordinates, from the first.
    pub fn coordinate_sets(&self) -> impl Iterator<Item = &[[Vec2; 3]]> {
        [&self.coordinates].into_iter().chain(&self.more_coordinates).map(Vec::as_slice)
    }

    /// Whether it has any colours, rather than texture coordinates alone.
    pub fn has_colors(&self) -> bool {
        !(self.materials.is_empty() && self.tints.is_empty())
    }

    /// The linear light over a pixel of a `triangle` of these `vertices`. The pixel's footprint is given as the shares
    /// of the second corner and the third.
    pub fn color_at(&self, triangle: usize, vertices: [u32; 3], shares: Footprint) -> Vec3 {
        let [a, b, c] = vertices.map(|vertex| self.tints.get(vertex as usize).copied().unwrap_or(Vec3::ONE));
        let tint = a + (b - a) * shares.center.x + (c - a) * shares.center.y;
        let Some(material) = self.material(triangle) else { return tint };
        let picture = material.maps.get(Slot::Color).and_then(|map| {
            let [a, b, c] = *self.coordinate_sets().nth(map.set)?.get(triangle)?;
            let moved = |shares: Vec2| (b - a) * shares.x + (c - a) * shares.y;
            let footprint = Footprint { center: a + moved(shares.center), steps: shares.steps.map(moved) };
            Some(map.texture.color_at(map.transform.apply(footprint), map.sampler.wrapping))
        });
        tint * material.color * picture.unwrap_or(Vec3::ONE)
    }
}
