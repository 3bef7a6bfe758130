//! Where each part of a material stands in its JSON. Reading and writing share these tables.

use std::slice::from_mut;

use anim_math::Vec3;
use anim_mesh::{Filter, Material, Slot, Wrapping};

/// The numbers of a material that one key holds.
type Field = fn(&mut Material) -> &mut [f32];

/// A path that starts with an extension's name is under `extensions`.
pub(super) const NUMBERS: &[(&str, Field)] = &[
    ("pbrMetallicRoughness/metallicFactor", |own| from_mut(&mut own.metallic)),
    ("emissiveFactor", |own| own.emission.as_mut()),
    ("KHR_materials_emissive_strength/emissiveStrength", |own| from_mut(&mut own.emission_strength)),
    ("KHR_materials_ior/ior", |own| from_mut(&mut own.ior)),
    ("KHR_materials_specular/specularFactor", |own| from_mut(&mut own.specular)),
    ("KHR_materials_specular/specularColorFactor", |own| own.specular_color.as_mut()),
    ("KHR_materials_transmission/transmissionFactor", |own| from_mut(&mut own.transmission)),
    ("KHR_materials_diffuse_transmission/diffuseTransmissionFactor", |own| from_mut(&mut own.diffuse_transmission)),
    ("KHR_materials_diffuse_transmission/diffuseTransmissionColorFactor", |own| {
        own.diffuse_transmission_color.as_mut()
    }),
    ("KHR_materials_volume/thicknessFactor", |own| from_mut(&mut own.volume.thickness)),
    ("KHR_materials_volume/attenuationColor", |own| own.volume.attenuation_color.as_mut()),
    ("KHR_materials_volume/attenuationDistance", |own| from_mut(&mut own.volume.attenuation_distance)),
    ("KHR_materials_dispersion/dispersion", |own| from_mut(&mut own.volume.dispersion)),
    ("KHR_materials_clearcoat/clearcoatFactor", |own| from_mut(&mut own.clearcoat.strength)),
    ("KHR_materials_clearcoat/clearcoatRoughnessFactor", |own| from_mut(&mut own.clearcoat.roughness)),
    ("KHR_materials_sheen/sheenColorFactor", |own| own.sheen.color.as_mut()),
    ("KHR_materials_sheen/sheenRoughnessFactor", |own| from_mut(&mut own.sheen.roughness)),
    ("KHR_materials_iridescence/iridescenceFactor", |own| from_mut(&mut own.iridescence.strength)),
    ("KHR_materials_iridescence/iridescenceIor", |own| from_mut(&mut own.iridescence.ior)),
    ("KHR_materials_iridescence/iridescenceThicknessMinimum", |own| &mut own.iridescence.thickness[..1]),
    ("KHR_materials_iridescence/iridescenceThicknessMaximum", |own| &mut own.iridescence.thickness[1..]),
    ("KHR_materials_anisotropy/anisotropyStrength", |own| from_mut(&mut own.anisotropy.strength)),
    ("KHR_materials_anisotropy/anisotropyRotation", |own| from_mut(&mut own.anisotropy.rotation)),
];

pub(super) const COLOR: &str = "pbrMetallicRoughness/baseColorFactor";
pub(super) const ROUGHNESS: &str = "pbrMetallicRoughness/roughnessFactor";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

pub(super) const MAPS: &[(&str, Slot)] = &[
    ("pbrMetallicRoughness/baseColorTexture", Slot::Color),
    ("pbrMetallicRoughness/metallicRoughnessTexture", Slot::MetallicRoughness),
    ("normalTexture", Slot::Normal),
    ("occlusionTexture", Slot::Occlusion),
    ("emissiveTexture", Slot::Emission),
    ("KHR_materials_specular/specularTexture", Slot::Specular),
    ("KHR_materials_specular/specularColorTexture", Slot::SpecularColor),
    ("KHR_materials_transmission/transmissionTexture", Slot::Transmission),
    ("KHR_materials_diffuse_transmission/diffuseTransmissionTexture", Slot::DiffuseTransmission),
    ("KHR_materials_diffuse_transmission/diffuseTransmissionColorTexture", Slot::DiffuseTransmissionColor),
    ("KHR_materials_volume/thicknessTexture", Slot::Thickness),
    ("KHR_materials_clearcoat/clearcoatTexture", Slot::Clearcoat),
    ("KHR_materials_clearcoat/clearcoatRoughnessTexture", Slot::ClearcoatRoughness),
    ("KHR_materials_clearcoat/clearcoatNormalTexture", Slot::ClearcoatNormal),
    ("KHR_materials_sheen/sheenColorTexture", Slot::SheenColor),
    ("KHR_materials_sheen/sheenRoughnessTexture", Slot::SheenRoughness),
    ("KHR_materials_iridescence/iridescenceTexture", Slot::Iridescence),
    ("KHR_materials_iridescence/iridescenceThicknessTexture", Slot::IridescenceThickness),
    ("KHR_materials_anisotropy/anisotropyTexture", Slot::Anisotropy),
];

/// OpenGL's numbers.
pub(super) const WRAPPINGS: [(u64, Wrapping); 3] =
    [(10497, Wrapping::Repeat), (33648, Wrapping::Mirror), (33071, Wrapping::Clamp)];

/// OpenGL's numbers for a filter between texels and one between levels.
pub(super) const FILTERS: [(u64, Filter, Option<Filter>); 6] = [
    (9728, Filter::Nearest, None),
    (9729, Filter::Linear, None),
    (9984, Filter::Nearest, Some(Filter::Nearest)),
    (9985, Filter::Linear, Some(Filter::Nearest)),
    (9986, Filter::Nearest, Some(Filter::Linear)),
    (9987, Filter::Linear, Some(Filter::Linear)),
];

/// The material of an empty JSON object.
pub(super) fn default_material() -> Material {
    let mut material = Material::new(Vec3::ONE);
    (material.metallic, material.roughness, material.is_double_sided) = (1.0, Some(1.0), false);
    material
}

/// The key of a map's strength, where it has one.
pub(super) fn strength_key(slot: Slot) -> Option<&'static str> {
    match slot {
        Slot::Normal | Slot::ClearcoatNormal => Some("scale"),
        Slot::Occlusion => Some("strength"),
        _ => None,
    }
}

/// The extension that a path is in.
pub(super) fn extension_of(path: &str) -> Option<&str> {
    path.split('/').next().filter(|first| first.starts_with("KHR_"))
}

/// The keys that lead to a path.
pub(super) fn keys(path: &str) -> impl Iterator<Item = &str> {
    extension_of(path).map(|_| "extensions").into_iter().chain(path.split('/'))
}

/// Every extension that a material is read with.
pub(super) fn extensions() -> impl Iterator<Item = &'static str> {
    NUMBERS.iter().filter_map(|(path, _)| extension_of(path)).chain([UNLIT, TEXTURE_TRANSFORM])
}
