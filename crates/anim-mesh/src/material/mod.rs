//! What a surface is made of: all that a glTF material or an MTL file can say.

#[cfg(feature = "pictures")]
mod glossiness;
mod map;

use anim_math::Vec3;

#[cfg(feature = "pictures")]
pub use glossiness::SpecularGlossiness;
pub use map::{Sampler, Slot, TextureMap, TextureMaps, TextureTransform};

/// A physically based material, with the meanings that glTF 2.0 and its `KHR_materials` extensions give. Colours are
/// linear light, and each number is multiplied by the map of the same name, if there is one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Empty where the file gives none.
    pub name: String,
    /// The base colour.
    pub color: Vec3,
    /// The opacity, from 0, unseen, to 1.
    pub opacity: f32,
    /// What the opacity does.
    pub alpha_mode: AlphaMode,
    /// Whether the backs of faces are seen.
    pub is_double_sided: bool,
    /// Whether it shows its base colour, whatever the light.
    pub is_unlit: bool,
    /// The metalness, from 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// The roughness, from 0, polished, to 1, matt; if the file says.
    pub roughness: Option<f32>,
    /// The light that it gives off.
    pub emission: Vec3,
    /// Multiplies the emission.
    pub emission_strength: f32,
    /// The index of refraction.
    pub ior: f32,
    /// The strength of a dielectric's reflection.
    pub specular: f32,
    /// The colour of that reflection, head on.
    pub specular_color: Vec3,
    /// The share of light that passes through.
    pub transmission: f32,
    /// The share of light that passes through and is scattered, as by a leaf.
    pub diffuse_transmission: f32,
    /// The colour of that light.
    pub diffuse_transmission_color: Vec3,
    /// What is inside.
    pub volume: Volume,
    /// A layer of varnish.
    pub clearcoat: Clearcoat,
    /// A layer of fibres.
    pub sheen: Sheen,
    /// A thin film.
    pub iridescence: Iridescence,
    /// Highlights that are drawn out, as on brushed metal.
    pub anisotropy: Anisotropy,
    /// What only an MTL file says.
    pub phong: Phong,
    /// Its pictures.
    pub maps: TextureMaps,
}

/// What a material's opacity does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where it is below `cutoff`.
    Mask {
        /// The least opacity that is seen.
        cutoff: f32,
    },
    /// What is behind shows through.
    Blend,
}

/// The inside of a closed surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The thickness, in the mesh's units; 0 is a thin wall.
    pub thickness: f32,
    /// What is left of white light after `attenuation_distance`.
    pub attenuation_color: Vec3,
    /// The distance after which white light has the attenuation colour, in metres. It is infinite where nothing is
    /// absorbed.
    pub attenuation_distance: f32,
    /// 20 over the Abbe number.
    pub dispersion: f32,
}

/// A clear layer over a material.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Clearcoat {
    /// The coat's strength, from 0, none, to 1.
    pub strength: f32,
    /// The coat's roughness, from 0, polished, to 1, matt.
    pub roughness: f32,
}

/// The glow of cloth at grazing angles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sheen {
    /// Black for none.
    pub color: Vec3,
    /// The sheen's roughness, from 0 to 1.
    pub roughness: f32,
}

/// Interference in a thin film.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iridescence {
    /// The film's strength, from 0, none, to 1.
    pub strength: f32,
    /// The film's index of refraction.
    pub ior: f32,
    /// The film's thickness in nanometres, where the thickness map is black and where it is white.
    pub thickness: [f32; 2],
}

/// Roughness that is greater along one direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Anisotropy {
    /// The anisotropy's strength, from 0, none, to 1.
    pub strength: f32,
    /// Radians anticlockwise from the tangent.
    pub rotation: f32,
}

/// The terms of Phong's model, where an MTL file gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Phong {
    /// `Ka`.
    pub ambient: Option<Vec3>,
    /// `Ks`.
    pub specular: Option<Vec3>,
    /// `Ns`.
    pub exponent: Option<f32>,
    /// `Tf`.
    pub transmission_filter: Option<Vec3>,
    /// `illum`.
    pub illumination: Option<f32>,
    /// `sharpness`, of reflections.
    pub sharpness: Option<f32>,
}

impl Material {
    /// An opaque, two-sided dielectric with no maps.
    pub fn new(color: Vec3) -> Self {
        Self {
            name: String::new(),
            color,
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            is_double_sided: true,
            is_unlit: false,
            metallic: 0.0,
            roughness: None,
            emission: Vec3::ZERO,
            emission_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            transmission: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            volume: Volume {
                thickness: 0.0,
                attenuation_color: Vec3::ONE,
                attenuation_distance: f32::INFINITY,
                dispersion: 0.0,
            },
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            iridescence: Iridescence { strength: 0.0, ior: 1.3, thickness: [100.0, 400.0] },
            anisotropy: Anisotropy::default(),
            phong: Phong::default(),
            maps: TextureMaps::default(),
        }
    }

    /// Its roughness, unless a map varies that. A factor means nothing without the map that it multiplies.
    #[inline]
    pub fn even_roughness(&self) -> Option<f32> {
        self.roughness.filter(|_| self.maps.get(Slot::MetallicRoughness).is_none())
    }
}
