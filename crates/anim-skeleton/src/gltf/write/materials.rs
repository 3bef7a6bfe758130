//! Materials and their pictures.

use anim_math::Vec3;
use anim_mesh::{AlphaMode, Filter, Material, Sampler, Slot, Texture, TextureMap, TextureTransform, Wrapping};
use gltf::json::image::MimeType;
use gltf::json::texture::{self, MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Image, Index};
use serde_json::{Value, json};

use super::{Writer, given};
use crate::gltf::material_keys::{self as keys, MAPS, NUMBERS};

impl Writer<'_> {
    /// Adds a material for a primitive with so many `sets` of texture coordinates. A map that needs another has no
    /// place on it.
    pub(super) fn material(&mut self, material: &Material, sets: usize) -> Index<gltf::json::Material> {
        let mut material = within_range(material);
        let mut usual = keys::default_material();
        let mut json = json!({});
        json["name"] = given(&material.name).into();
        self.put(&mut json, keys::COLOR, json!(material.color.extend(material.opacity).to_array()));
        material.roughness.into_iter().for_each(|roughness| self.put(&mut json, keys::ROUGHNESS, roughness.into()));
        for (path, field) in NUMBERS {
            match &*field(&mut material) {
                numbers if numbers == field(&mut usual) => {}
                [number] => self.put(&mut json, path, json!(number)),
                numbers => self.put(&mut json, path, json!(numbers)),
            }
        }
        for &(path, slot) in MAPS {
            if let Some(map) = material.maps.get(slot).filter(|map| map.set < sets) {
                let map = self.map(map, slot);
                self.put(&mut json, path, map);
            }
        }
        match material.alpha_mode {
            AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask { cutoff } => (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            _ => {}
        }
        json["doubleSided"] = material.is_double_sided.into();
        if material.is_unlit {
            self.put(&mut json, keys::UNLIT, json!({}));
        }
        *self.known_materials.entry(json.to_string()).or_insert_with(|| {
            self.materials.push(json);
            Index::new(self.materials.len() as u32 - 1)
        })
    }

    fn put(&mut self, object: &mut Value, path: &'static str, value: Value) {
        self.extensions.extend(keys::extension_of(path));
        *keys::keys(path).fold(object, |object, key| &mut object[key]) = value;
    }

    fn map(&mut self, map: &TextureMap, slot: Slot) -> Value {
        let mut json = json!({ "index": self.texture(map), "texCoord": map.set });
        keys::strength_key(slot).inspect(|&key| json[key] = map.strength.into());
        if map.transform != TextureTransform::IDENTITY {
            let TextureTransform { scale, rotation, offset } = map.transform;
            let transform = json!({ "offset": offset.to_array(), "rotation": rotation, "scale": scale.to_array() });
            self.put(&mut json, keys::TEXTURE_TRANSFORM, transform);
        }
        json
    }

    fn texture(&mut self, map: &TextureMap) -> Index<gltf::json::Texture> {
        let place = self.samplers.iter().position(|known| *known == map.sampler).unwrap_or_else(|| {
            self.samplers.push(map.sampler);
            self.root.push(sampler(map.sampler)).value()
        });
        let source = self.image(&map.texture);
        *self.textures.entry((map.texture.digest(), place)).or_insert_with(|| {
            let sampler = Some(Index::new(place as u32));
            self.root.push(gltf::json::Texture { source, sampler, name: None, extensions: None, extras: None })
        })
    }

    fn image(&mut self, texture: &Texture) -> Index<Image> {
        let index = self.images.get(&texture.digest()).copied().unwrap_or_else(|| {
            let (file, kind) = texture.portable_file();
            let buffer_view = Some(self.view(file.iter().copied(), None));
            let mime_type = Some(MimeType(kind.to_owned()));
            self.root.push(Image { buffer_view, mime_type, uri: None, name: None, extensions: None, extras: None })
        });
        *self.images.entry(texture.digest()).or_insert(index)
    }
}

/// The material with the numbers that glTF allows, which an MTL file or a scene may exceed.
fn within_range(material: &Material) -> Material {
    let mut material = material.clone();
    let brightest = material.emission.max_element().max(1.0);
    (material.emission, material.emission_strength) =
        (material.emission / brightest, material.emission_strength * brightest);
    material.color = material.color.clamp(Vec3::ZERO, Vec3::ONE);
    material.sheen.color = material.sheen.color.min(Vec3::ONE);
    if material.ior != 0.0 {
        material.ior = material.ior.max(1.0);
    }
    material
}

fn sampler(sampler: Sampler) -> texture::Sampler {
    let [wrap_s, wrap_t] = sampler.wrapping.map(|wrapping| match wrapping {
        Wrapping::Mirror => Valid(WrappingMode::MirroredRepeat),
        Wrapping::Clamp => Valid(WrappingMode::ClampToEdge),
        _ => Valid(WrappingMode::Repeat),
    });
    let larger = |filter| if filter == Filter::Nearest { MagFilter::Nearest } else { MagFilter::Linear };
    let smaller = |filter| match (filter == Filter::Nearest, sampler.mipmap.map(|own| own == Filter::Nearest)) {
        (true, None) => MinFilter::Nearest,
        (false, None) => MinFilter::Linear,
        (true, Some(true)) => MinFilter::NearestMipmapNearest,
        (false, Some(true)) => MinFilter::LinearMipmapNearest,
        (true, Some(false)) => MinFilter::NearestMipmapLinear,
        (false, Some(false)) => MinFilter::LinearMipmapLinear,
    };
    let mag_filter = sampler.magnification.map(larger).map(Valid);
    let min_filter = sampler.minification.map(smaller).map(Valid);
    texture::Sampler { wrap_s, wrap_t, mag_filter, min_filter, ..Default::default() }
}

pub(super) fn losses(material: &Material) -> Vec<String> {
    let is_held = |slot: Slot, map: &TextureMap| {
        // An opacity map that is the colour's own picture is that picture's alpha.
        let is_alpha =
            slot == Slot::Opacity && material.maps.get(Slot::Color).is_some_and(|own| own.texture == map.texture);
        is_alpha || MAPS.iter().any(|known| known.1 == slot)
    };
    let maps =
        material.maps.iter().filter(|&(slot, map)| !is_held(slot, map)).map(|(slot, _)| format!("the {slot} map"));
    let phong = material.phong;
    let has_colors = phong.ambient.or(phong.specular).or(phong.transmission_filter).is_some();
    maps.chain(has_colors.then(|| "the colours `Ka`, `Ks` and `Tf`".to_owned())).collect()
}
