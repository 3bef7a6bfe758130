//! Writing the materials of OBJ files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::sync::Arc;

use anim_math::{Vec2, Vec3};

use super::mtl::{MAPS, TINT_REMARK, roughness_of};
use super::words::as_word;
use crate::{AlphaMode, Material, Slot, Texture, TextureMap, Wrapping};

/// The materials that an OBJ file uses, each under a name of its own.
#[derive(Clone, Debug, Default)]
pub struct MaterialLibrary {
    materials: Vec<(String, Material)>,
    /// Indices of `materials`, by the names that they came with and their colours.
    alike: BTreeMap<(String, [u32; 3]), Vec<usize>>,
    taken: BTreeSet<String>,
}

impl MaterialLibrary {
    /// The name of `material`, which is added unless it is there. One with no name is named for `owner`.
    pub(super) fn name_of(&mut self, material: &Material, owner: &str) -> &str {
        let alike = self.alike.entry((material.name.clone(), material.color.to_array().map(f32::to_bits))).or_default();
        let index = alike.iter().copied().find(|&index| self.materials[index].1 == *material).unwrap_or_else(|| {
            let mut name = as_word(if material.name.is_empty() { owner } else { &material.name });
            while name.is_empty() || !self.taken.insert(name.clone()) {
                name = format!("{name}.{}", self.materials.len());
            }
            alike.push(self.materials.len());
            self.materials.push((name, material.clone()));
            self.materials.len() - 1
        });
        &self.materials[index].0
    }

    /// Whether it has no materials.
    pub fn is_empty(&self) -> bool {
        self.materials.is_empty()
    }

    /// Writes an MTL file. `file_of` gives the name by which it is to know a picture.
    pub fn write(&self, out: &mut impl Write, mut file_of: impl FnMut(&Arc<Texture>) -> String) -> io::Result<()> {
        for (name, material) in &self.materials {
            writeln!(out, "\nnewmtl {name}")?;
            write_numbers(out, material)?;
            for (slot, map) in material.maps.iter() {
                if let Some(keyword) = keyword_of(slot, map) {
                    writeln!(out, "{keyword} {}{}", options(map), file_of(&map.texture))?;
                }
            }
        }
        Ok(())
    }

    /// What of its materials an MTL file cannot hold, each with the name of a material that has it.
    pub fn losses(&self) -> impl Iterator<Item = (String, &str)> {
        self.materials.iter().flat_map(|(_, own)| losses(own).into_iter().map(|loss| (loss, &*own.name)))
    }
}

/// None for a map that cannot be written.
fn keyword_of(slot: Slot, map: &TextureMap) -> Option<&'static str> {
    MAPS.iter().find(|known| known.1 == slot && map.set == 0).map(|known| known.0)
}

fn write_numbers(out: &mut impl Write, material: &Material) -> io::Result<()> {
    let Material { color, phong, .. } = material;
    let is_tinted = *color != Vec3::ONE && material.maps.get(Slot::Color).is_some();
    let remark = if is_tinted { format!(" {TINT_REMARK}") } else { String::new() };
    writeln!(out, "Kd {} {} {}{remark}", color.x, color.y, color.z)?;
    let unless_black = |color: Vec3| Some(color).filter(|&color| color != Vec3::ZERO);
    for (keyword, color) in [
        ("Ka", phong.ambient),
        ("Ks", phong.specular),
        ("Ke", unless_black(material.emission * material.emission_strength)),
        ("Tf", phong.transmission_filter),
    ] {
        color.iter().try_for_each(|Vec3 { x, y, z }| writeln!(out, "{keyword} {x} {y} {z}"))?;
    }
    let unless = |usual: f32, number: f32| Some(number).filter(|&number| number != usual);
    let roughness = material.even_roughness();
    let given = phong.exponent.filter(|&exponent| roughness == Some(roughness_of(exponent)));
    let exponent_of = |roughness: f32| (2.0 / (roughness * roughness * roughness * roughness) - 2.0).min(1000.0);
    let is_mapped = material.maps.get(Slot::MetallicRoughness).is_some();
    for (keyword, number) in [
        ("Ns", given.or(roughness.map(exponent_of))),
        ("Ni", unless(1.5, material.ior)),
        ("d", unless(1.0, material.opacity).filter(|_| material.alpha_mode != AlphaMode::Opaque)),
        ("illum", if material.is_unlit { Some(0.0) } else { phong.illumination }),
        ("sharpness", phong.sharpness),
        ("Pr", roughness.filter(|_| given.is_none())),
        ("Pm", unless(0.0, material.metallic).filter(|_| !is_mapped)),
        ("Ps", unless(0.0, material.sheen.color.max_element())),
        ("Pc", unless(0.0, material.clearcoat.strength)),
        ("Pcr", unless(0.0, material.clearcoat.roughness)),
        ("aniso", unless(0.0, material.anisotropy.strength)),
        ("anisor", unless(0.0, material.anisotropy.rotation / std::f32::consts::TAU)),
    ] {
        number.iter().try_for_each(|number| writeln!(out, "{keyword} {number}"))?;
    }
    Ok(())
}

/// Each is followed by a space.
fn options(map: &TextureMap) -> String {
    let Vec2 { x: across, y: down } = map.transform.scale;
    let offset = Vec2::new(map.transform.offset.x, 1.0 - down - map.transform.offset.y);
    let options = [
        (map.transform.scale != Vec2::ONE).then(|| format!("-s {across} {down} 1 ")),
        (offset != Vec2::ZERO).then(|| format!("-o {} {} 0 ", offset.x, offset.y)),
        (map.strength != 1.0).then(|| format!("-bm {} ", map.strength)),
        (map.sampler.wrapping == [Wrapping::Clamp; 2]).then(|| "-clamp on ".to_owned()),
    ];
    options.into_iter().flatten().collect()
}

fn losses(material: &Material) -> Vec<String> {
    let plain = Material::new(Vec3::ONE);
    let written = || material.maps.iter().filter(|&(slot, map)| keyword_of(slot, map).is_some()).map(|own| own.1);
    let is_wrapped_alike = |map: &TextureMap| {
        matches!(map.sampler.wrapping, [Wrapping::Repeat, Wrapping::Repeat] | [Wrapping::Clamp, Wrapping::Clamp])
    };
    let has_cut_outs = material.alpha_mode != AlphaMode::Opaque
        && material.maps.get(Slot::Color).is_some()
        && material.maps.get(Slot::Opacity).is_none();
    let sheen = material.sheen;
    let features = [
        ("the colour map's opacity", has_cut_outs),
        ("the alpha cutoff", matches!(material.alpha_mode, AlphaMode::Mask { .. })),
        ("one-sidedness", !material.is_double_sided),
        ("transmission", material.transmission != 0.0 || material.diffuse_transmission != 0.0),
        ("the volume", material.volume != plain.volume),
        ("iridescence", material.iridescence.strength != 0.0),
        ("the colour and roughness of sheen", sheen.roughness != 0.0 || sheen.color != Vec3::splat(sheen.color.x)),
        ("specular strength", (material.specular, material.specular_color) != (plain.specular, plain.specular_color)),
        ("a map's rotation", written().any(|map| map.transform.rotation != 0.0)),
        ("mirrored or one-way wrapping", !written().all(is_wrapped_alike)),
        ("nearest-texel filtering", written().any(|map| map.sampler.magnification == Some(crate::Filter::Nearest))),
    ];
    let maps = material.maps.iter().filter(|&(slot, map)| keyword_of(slot, map).is_none());
    let features = features.into_iter().filter(|feature| feature.1).map(|feature| feature.0.to_owned());
    maps.map(|(slot, _)| format!("the {slot} map")).chain(features).collect()
}
