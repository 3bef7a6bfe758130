//! Materials and their pictures.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Vec2, Vec3};
use anim_mesh::{AlphaMode, Material, Sampler, Slot, SpecularGlossiness, Texture, TextureMap, TextureTransform};
use gltf::json::Index;
use serde_json::Value;

use super::buffers::fetch;
use super::json::{index, number, numbers, text};
use super::material_keys::{self as keys, FILTERS, MAPS, NUMBERS, WRAPPINGS};
use super::{Buffers, GLOSSINESS, Load, Resource, Result, WEBP, invalid, item};

pub(super) struct Materials<'a, 'b> {
    buffers: &'a Buffers<'a>,
    load: &'a mut Load<'b>,
    /// The textures, by image; none where it cannot be read.
    textures: BTreeMap<usize, Option<Arc<Texture>>>,
    /// Those that have been read, by index.
    known: BTreeMap<usize, Material>,
    pub(super) warnings: Vec<String>,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub(super) fn new(buffers: &'a Buffers<'a>, load: &'a mut Load<'b>) -> Self {
        Self { buffers, load, textures: BTreeMap::new(), known: BTreeMap::new(), warnings: Vec::new() }
    }

    pub(super) fn read(&mut self, index: Index<gltf::json::Material>) -> Result<Material> {
        item(&self.buffers.root.materials, "materials", index)?;
        if !self.known.contains_key(&index.value()) {
            let material = self.material(&self.buffers.json["materials"][index.value()])?;
            self.known.insert(index.value(), material);
        }
        Ok(self.known[&index.value()].clone())
    }

    fn material(&mut self, given: &Value) -> Result<Material> {
        let at = |path: &str| keys::keys(path).fold(given, |value, key| &value[key]);
        let mut material = keys::default_material();
        for (path, field) in NUMBERS {
            let listed = at(path).as_array().map_or(std::slice::from_ref(at(path)), Vec::as_slice);
            field(&mut material).iter_mut().zip(listed).for_each(|(own, value)| *own = number(value).unwrap_or(*own));
        }
        let [red, green, blue, opacity] = numbers(at(keys::COLOR)).unwrap_or([1.0; 4]).map(|own| own.clamp(0.0, 1.0));
        (material.color, material.opacity) = (Vec3::new(red, green, blue), opacity);
        material.roughness = Some(number(at(keys::ROUGHNESS)).unwrap_or(1.0).clamp(0.0, 1.0));
        material.emission = material.emission.clamp(Vec3::ZERO, Vec3::ONE);
        material.name = text(&given["name"]);
        material.is_double_sided = given["doubleSided"] == true;
        material.is_unlit = at(keys::UNLIT).is_object();
        material.alpha_mode = match given["alphaMode"].as_str() {
            Some("BLEND") => AlphaMode::Blend,
            Some("MASK") => AlphaMode::Mask { cutoff: number(&given["alphaCutoff"]).unwrap_or(0.5) },
            _ => AlphaMode::Opaque,
        };
        for &(path, slot) in MAPS {
            self.map(at(path), slot)?.into_iter().for_each(|map| material.maps.insert(slot, map));
        }
        if let Some(terms) = given["extensions"].get(GLOSSINESS) {
            self.read_glossiness(terms, &mut material)?;
        }
        Ok(material)
    }

    /// These terms take the place of any metal and roughness that the file has too.
    fn read_glossiness(&mut self, terms: &Value, material: &mut Material) -> Result<()> {
        let [red, green, blue, opacity] =
            numbers(&terms["diffuseFactor"]).unwrap_or([1.0; 4]).map(|own| own.clamp(0.0, 1.0));
        (material.color, material.opacity) = (Vec3::new(red, green, blue), opacity);
        material.maps.retain(|slot, _| !matches!(slot, Slot::Color | Slot::MetallicRoughness));
        self.map(&terms["diffuseTexture"], Slot::Color)?
            .into_iter()
            .for_each(|map| material.maps.insert(Slot::Color, map));
        let glossy = SpecularGlossiness {
            specular: numbers(&terms["specularFactor"]).map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE),
            glossiness: number(&terms["glossinessFactor"]).unwrap_or(1.0).clamp(0.0, 1.0),
            map: self.map(&terms["specularGlossinessTexture"], Slot::Color)?,
        };
        glossy.apply(material);
        Ok(())
    }

    fn map(&mut self, given: &Value, slot: Slot) -> Result<Option<TextureMap>> {
        let (Some(place), json) = (index(&given["index"]), self.buffers.json) else { return Ok(None) };
        let texture =
            json["textures"].get(place).ok_or_else(|| invalid("textures", place, "is used, but does not exist"))?;
        let Some(source) = index(&texture["source"]).or(index(&texture["extensions"][WEBP]["source"])) else {
            self.warnings
                .push(invalid("textures", place, "has no PNG, JPEG or WebP picture, and is left out").to_string());
            return Ok(None);
        };
        let Some(mut map) = self.texture(source, slot)?.map(TextureMap::new) else { return Ok(None) };
        let transform = &given["extensions"][keys::TEXTURE_TRANSFORM];
        map.set = index(&transform["texCoord"]).or(index(&given["texCoord"])).unwrap_or(0);
        map.transform = TextureTransform {
            scale: numbers(&transform["scale"]).map_or(Vec2::ONE, Vec2::from),
            rotation: number(&transform["rotation"]).unwrap_or(0.0),
            offset: numbers(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from),
        };
        map.strength = keys::strength_key(slot).and_then(|key| number(&given[key])).unwrap_or(1.0);
        map.sampler = index(&texture["sampler"]).map(|place| sampler(&json["samplers"][place])).unwrap_or_default();
        Ok(Some(map))
    }

    /// A picture that cannot be read is only a warning.
    fn texture(&mut self, image: usize, slot: Slot) -> Result<Option<Arc<Texture>>> {
        if !self.textures.contains_key(&image) {
            let bytes = match self.buffers.root.images.get(image).map(|image| (image.buffer_view, &image.uri)) {
                Some((Some(view), _)) => Ok(self.buffers.view(view)?.0.to_vec()),
                Some((_, Some(address))) => fetch(address, Resource::Picture, self.load),
                _ => Err("has no data".to_owned()),
            };
            let open = if slot == Slot::Color { Texture::decode } else { Texture::open };
            let texture = bytes.and_then(|bytes| open(bytes).map_err(|error| format!("is left out: {error}")));
            let texture = texture.map_err(|fault| self.warnings.push(invalid("images", image, fault).to_string()));
            self.textures.insert(image, texture.ok().map(Arc::new));
        }
        Ok(self.textures[&image].clone())
    }
}

fn sampler(given: &Value) -> Sampler {
    let wrapping = |key: &str| WRAPPINGS.into_iter().find(|known| given[key] == known.0).unwrap_or_default().1;
    let filter = |key: &str| FILTERS.into_iter().find(|known| given[key] == known.0);
    let mut sampler = Sampler::default();
    sampler.wrapping = ["wrapS", "wrapT"].map(wrapping);
    sampler.magnification = filter("magFilter").map(|known| known.1);
    sampler.minification = filter("minFilter").map(|known| known.1);
    sampler.mipmap = filter("minFilter").and_then(|known| known.2);
    sampler
}
