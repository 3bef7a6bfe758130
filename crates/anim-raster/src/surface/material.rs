//! One of a mesh's own materials and its instance's, taken together.

use anim_math::Vec3;
use anim_mesh::{AlphaMode, Paint, Slot};

use crate::{Attenuation, Color, SurfaceMaterial};

/// What glass of index 1.5 mirrors head on.
const USUAL_REFLECTANCE: f32 = 0.04;

/// The maps that are drawn, apart from those of colour and opacity.
const FINISHES: [Slot; 9] = [
    Slot::MetallicRoughness,
    Slot::Normal,
    Slot::Occlusion,
    Slot::Emission,
    Slot::Specular,
    Slot::Transmission,
    Slot::Metallic,
    Slot::Roughness,
    Slot::Bump,
];

/// Which pass draws a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coverage {
    Opaque,
    /// It is rasterized, but is not there where its own opacity is below this.
    Cutout(f32),
    /// Some of what is behind shows through, so rays draw it.
    Layer,
}

/// The numbers here are those before any maps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Material<'a> {
    pub(crate) own: Option<&'a anim_mesh::Material>,
    pub(crate) given: &'a SurfaceMaterial,
    pub(crate) coverage: Coverage,
    pub(crate) alpha_mode: AlphaMode,
    /// The instance's opacity.
    pub(crate) opacity: f32,
    pub(crate) emission: Vec3,
    /// The share of light that its dielectric part mirrors head on.
    pub(crate) reflectance: f32,
    pub(crate) roughness: f32,
    pub(crate) metallic: f32,
    pub(crate) transmission: f32,
    pub(crate) ior: f32,
    pub(crate) is_lit: bool,
    pub(crate) is_one_sided: bool,
    /// Whether it has any of [`FINISHES`].
    pub(crate) has_finishes: bool,
}

impl<'a> Material<'a> {
    /// One for each of a mesh's own, and a last for triangles that have none.
    pub(crate) fn all(
        paint: Option<&'a Paint>,
        given: &'a SurfaceMaterial,
        opacity: f32,
    ) -> impl Iterator<Item = Self> {
        let own = paint.into_iter().flat_map(|paint| &paint.materials);
        let has_faint_vertices = paint.is_some_and(|paint| !paint.opacities.is_empty());
        own.map(Some).chain([None]).map(move |own| Self::new(own, given, opacity, has_faint_vertices))
    }

    pub(crate) fn plain(given: &'a SurfaceMaterial) -> Self {
        Self::new(None, given, 1.0, false)
    }

    fn new(
        own: Option<&'a anim_mesh::Material>,
        given: &'a SurfaceMaterial,
        opacity: f32,
        has_faint_vertices: bool,
    ) -> Self {
        let is_lit = !(given.is_unlit || own.is_some_and(|own| own.is_unlit));
        let transmission = given.transmission.or(own.map(|own| own.transmission)).filter(|_| is_lit).map_or(0.0, unit);
        // An MTL file often has an index of 0 or 1 that nobody chose.
        let ior = given.ior.or(own.map(|own| own.ior).filter(|&ior| ior > 1.0 || (ior == 1.0 && transmission > 0.0)));
        let ior = ior.filter(|ior| *ior > 0.0).unwrap_or(1.5);
        let amplitude = (ior - 1.0) / (ior + 1.0);
        let strength = own.map_or(1.0, |own| own.specular * own.specular_color.max_element());
        let usual_roughness = SurfaceMaterial::USUAL_ROUGHNESS * f32::from(transmission == 0.0);
        let is_faint = |own: &&anim_mesh::Material| {
            own.alpha_mode != AlphaMode::Opaque
                && (own.opacity < 1.0
                    || has_faint_vertices
                    || own.maps.get(Slot::Opacity).is_some()
                    || own.maps.get(Slot::Color).is_some_and(|map| !map.texture.is_opaque())
                    || matches!(own.alpha_mode, AlphaMode::Mask { cutoff } if cutoff > 1.0))
        };
        let alpha_mode = own.filter(is_faint).map_or(AlphaMode::Opaque, |own| own.alpha_mode);
        let coverage = match alpha_mode {
            _ if opacity < 1.0 || transmission > 0.0 => Coverage::Layer,
            AlphaMode::Blend => Coverage::Layer,
            AlphaMode::Mask { cutoff } => Coverage::Cutout(cutoff),
            _ => Coverage::Opaque,
        };
        let mut material = Self {
            own,
            given,
            coverage,
            alpha_mode,
            opacity: unit(opacity),
            emission: given.emission.0
                + own.filter(|own| !own.is_unlit).map_or(Vec3::ZERO, |own| own.emission * own.emission_strength),
            reflectance: unit(amplitude * amplitude * strength * (given.specular / USUAL_REFLECTANCE)),
            roughness: unit(given.roughness.or(own.and_then(|own| own.roughness)).unwrap_or(usual_roughness)),
            metallic: given.metallic.or(own.map(|own| own.metallic)).map_or(0.0, unit),
            transmission,
            ior,
            is_lit,
            is_one_sided: false,
            has_finishes: is_lit && own.is_some_and(|own| FINISHES.iter().any(|&slot| own.maps.get(slot).is_some())),
        };
        material.is_one_sided = own.is_some_and(|own| !own.is_double_sided) && !material.may_be_solid();
        material
    }

    /// Whether light that passes into it is bent, if its mesh is closed. That of a file is thin unless it has a volume.
    pub(crate) fn may_be_solid(&self) -> bool {
        self.transmission > 0.0
            && (self.given.transmission.is_some() || self.own.is_some_and(|own| own.volume.thickness > 0.0))
    }

    /// Whether it mirrors enough for rays to be worth casting.
    pub(crate) fn is_glossy(&self) -> bool {
        self.is_lit && (self.metallic > 0.0 || self.has_finishes || (self.roughness < 0.4 && self.reflectance > 0.0))
    }

    pub(crate) fn attenuation(&self) -> Option<Attenuation> {
        let own =
            self.own.map(|own| Attenuation::new(Color(own.volume.attenuation_color), own.volume.attenuation_distance));
        self.given.attenuation.or(own)
    }
}

/// NaN becomes 0.
fn unit(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}
