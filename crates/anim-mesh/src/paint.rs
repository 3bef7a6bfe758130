//! A mesh's own colours.

use anim_math::{Vec2, Vec3};

use crate::{Footprint, Material, Slot, TextureMap};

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

    /// The linear light and the opacity over a pixel of a `triangle` of these `vertices`. The pixel's footprint is given
    /// as the shares of the second corner and the third.
    pub fn color_at(&self, triangle: usize, vertices: [u32; 3], shares: Footprint) -> (Vec3, f32) {
        let Vec2 { x: second, y: third } = shares.center;
        let [a, b, c] = vertices.map(|vertex| self.tints.get(vertex as usize).copied().unwrap_or(Vec3::ONE));
        let tint = a + (b - a) * second + (c - a) * third;
        let [a, b, c] = vertices.map(|vertex| self.opacities.get(vertex as usize).copied().unwrap_or(1.0));
        let opacity = a + (b - a) * second + (c - a) * third;
        let Some(material) = self.material(triangle) else { return (tint, opacity) };
        let placed = |slot: Slot| {
            let map = material.maps.get(slot)?;
            Some((map, self.footprint(map, triangle, shares)?))
        };
        let (color, alpha) = placed(Slot::Color).map_or((Vec3::ONE, 1.0), |(map, footprint)| map.color_at(footprint));
        // An MTL file's `map_d` is either a grey picture, or the colour's own picture again.
        let alpha = placed(Slot::Opacity).map_or(alpha, |(map, footprint)| {
            let (grey, alpha) = map.numbers_at(footprint);
            if map.texture.is_opaque() { grey.y } else { alpha }
        });
        (tint * material.color * color, opacity * material.opacity * alpha)
    }

    /// A triangle's corners in the set of texture coordinates that `map` uses, if it has those.
    #[inline]
    pub fn corners(&self, map: &TextureMap, triangle: usize) -> Option<[Vec2; 3]> {
        self.coordinate_sets().nth(map.set)?.get(triangle).copied()
    }

    /// Takes a footprint from the `shares` of a triangle's corners to the texture coordinates that `map` uses.
    #[inline]
    pub fn footprint(&self, map: &TextureMap, triangle: usize, shares: Footprint) -> Option<Footprint> {
        let [a, b, c] = self.corners(map, triangle)?;
        let moved = |shares: Vec2| (b - a) * shares.x + (c - a) * shares.y;
        Some(Footprint { center: a + moved(shares.center), steps: shares.steps.map(moved) })
    }
}
