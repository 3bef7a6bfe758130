//! From the specular-glossiness model to metal and roughness.
//!
//! A metalness m and a base colour c reflect `diffuse (1 - specular) = c (1 - d)(1 - m)` and `specular = d (1 - m) + c m`,
//! where d is a dielectric's 4%. Taking c out of those leaves a quadratic in m, which is solved for the colours' brightness.

use std::sync::Arc;

use anim_math::{Vec2, Vec3};
use rayon::prelude::*;

use crate::texture::srgb_from_linear;
use crate::{Footprint, Material, Slot, Texture, TextureMap, Wrapping};

const DIELECTRIC: f32 = 0.04;

/// The terms of `KHR_materials_pbrSpecularGlossiness` beside the diffuse colour.
#[derive(Clone, Debug)]
pub struct SpecularGlossiness {
    /// The reflection, head on, in linear light.
    pub specular: Vec3,
    /// From 0, matt, to 1, polished.
    pub glossiness: f32,
    /// Its colour multiplies the first, and its alpha the second.
    pub map: Option<TextureMap>,
}

impl SpecularGlossiness {
    /// Gives a material whose colour and colour map are the diffuse ones the base colour, the metalness and the roughness that
    /// look the same. Two maps are taken to lie on the mesh alike.
    pub fn apply(&self, material: &mut Material) {
        let Some(map) = &self.map else {
            (material.color, material.metallic) = base_and_metalness(material.color, self.specular);
            material.roughness = Some(1.0 - self.glossiness);
            return;
        };
        let diffuse = material.maps.get(Slot::Color);
        let size = diffuse.map_or(Vec2::ZERO, |own| own.texture.size()).max(map.texture.size());
        let sides = [size.x as usize, size.y as usize];
        let texel = |index: usize| {
            let place = Vec2::new((index % sides[0]) as f32 + 0.5, (index / sides[0]) as f32 + 0.5) / size;
            let sample = |map: &TextureMap| {
                let (footprint, wrapping) = (Footprint::point(place), [Wrapping::Clamp; 2]);
                (map.texture.color_at(footprint, wrapping), map.texture.premultiplied_at(footprint, wrapping).1)
            };
            let (color, alpha) = diffuse.map_or((Vec3::ONE, 1.0), sample);
            let (specular, glossiness) = sample(map);
            let (base, metalness) = base_and_metalness(color * material.color, specular * self.specular);
            let bytes = |numbers: [f32; 4]| numbers.map(|number| (number * 255.0 + 0.5) as u8);
            let roughness = 1.0 - glossiness * self.glossiness;
            (bytes(base.map(srgb_from_linear).extend(alpha).to_array()), bytes([1.0, roughness, metalness, 1.0]))
        };
        let (colors, numbers): (Vec<_>, Vec<_>) = (0..sides[0] * sides[1]).into_par_iter().map(texel).unzip();
        let like = diffuse.unwrap_or(map).clone();
        for (slot, texels) in [(Slot::Color, colors), (Slot::MetallicRoughness, numbers)] {
            material
                .maps
                .insert(slot, TextureMap { texture: Arc::new(Texture::of_texels(sides, texels)), ..like.clone() });
        }
        (material.color, material.metallic, material.roughness) = (Vec3::ONE, 1.0, Some(1.0));
    }
}

fn base_and_metalness(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let matt = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let linear = brightness(matt) + brightness(specular) - 2.0 * DIELECTRIC;
    let constant = DIELECTRIC - brightness(specular);
    let root = (-linear + (linear * linear - 4.0 * DIELECTRIC * constant).sqrt()) / (2.0 * DIELECTRIC);
    let metalness = if constant < 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
    // The two equations' sum, which holds at either end.
    let base = matt + (specular - DIELECTRIC * (1.0 - metalness)).max(Vec3::ZERO);
    (base.clamp(Vec3::ZERO, Vec3::ONE), metalness)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grey_of_any_metalness_comes_back_from_its_diffuse_and_its_specular() {
        for (grey, metalness) in [(0.5, 0.0), (0.5, 0.3), (0.9, 0.7), (0.2, 1.0)] {
            let specular = DIELECTRIC * (1.0 - metalness) + grey * metalness;
            let diffuse = grey * (1.0 - DIELECTRIC) * (1.0 - metalness) / (1.0 - specular);
            let (base, found) = base_and_metalness(Vec3::splat(diffuse), Vec3::splat(specular));
            assert!(base.abs_diff_eq(Vec3::splat(grey), 1e-4) && (found - metalness).abs() < 1e-4, "{base} {found}");
        }
    }
}
