//! Materials. ufbx gives each program's own shaders the same terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::{Vec2, Vec3};
use anim_mesh::{AlphaMode, Material, Slot, Texture, TextureMap, Wrapping};
use ufbx::{MaterialMap, WrapMode};

use super::vector;
use crate::Resource;
use crate::model::Load;

pub(super) struct Materials<'a, 'b> {
    load: &'a mut Load<'b>,
    /// By their files' indices; none where one cannot be read.
    textures: BTreeMap<u32, Option<Arc<Texture>>>,
    pub(super) warnings: Vec<String>,
}

fn color(map: &MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let color = if map.value_components == 1 { Vec3::splat(x as f32) } else { vector(ufbx::Vec3 { x, y, z }) };
    (map.has_value && !map.feature_disabled && color.is_finite()).then(|| color.clamp(Vec3::ZERO, Vec3::ONE))
}

fn number(map: &MaterialMap) -> Option<f32> {
    color(map).map(|color| color.x)
}

/// Maya keeps transparency in a colour and others in a factor. One that would hide the surface wholly means nothing.
fn opacity(given: &ufbx::Material) -> f32 {
    let stated = given.element.props.find_prop("Opacity").map(|own| own.value_vec4.x as f32);
    let transparency =
        number(&given.fbx.transparency_factor).unwrap_or(0.0) * number(&given.fbx.transparency_color).unwrap_or(1.0);
    number(&given.pbr.opacity)
        .or(stated)
        .or(Some(1.0 - transparency))
        .filter(|own| *own > 0.0)
        .map_or(1.0, |own| own.min(1.0))
}

impl<'a, 'b> Materials<'a, 'b> {
    pub(super) fn new(load: &'a mut Load<'b>) -> Self {
        Self { load, textures: BTreeMap::new(), warnings: Vec::new() }
    }

    /// The `mesh` names the sets of texture coordinates.
    pub(super) fn read(&mut self, given: &ufbx::Material, mesh: &ufbx::Mesh) -> Material {
        let terms = &given.pbr;
        let mut material = Material::new(color(&terms.base_color).unwrap_or(Vec3::ONE));
        material.name = given.element.name.to_string();
        material.roughness = number(&terms.roughness);
        material.metallic = number(&terms.metalness).unwrap_or(0.0);
        material.emission = color(&terms.emission_color).unwrap_or_default();
        material.opacity = opacity(given);
        if given.features.pbr.enabled && given.features.transmission.enabled {
            material.transmission = number(&terms.transmission_factor).unwrap_or(0.0);
        }
        let maps = [
            (Slot::Color, &terms.base_color),
            (Slot::Normal, &terms.normal_map),
            (Slot::Emission, &terms.emission_color),
            (Slot::Occlusion, &terms.ambient_occlusion),
            (
                Slot::Opacity,
                if terms.opacity.texture.is_some() { &terms.opacity } else { &given.fbx.transparency_color },
            ),
            (Slot::Roughness, &terms.roughness),
            (Slot::Metallic, &terms.metalness),
        ];
        for (slot, term) in maps {
            let Some(map) = term.texture.as_ref().filter(|_| term.texture_enabled).and_then(|own| self.map(own, mesh))
            else {
                continue;
            };
            material.maps.insert(slot, map);
            // A picture takes the place of its colour.
            match slot {
                Slot::Color => material.color = Vec3::ONE,
                Slot::Emission => material.emission = Vec3::ONE,
                Slot::Opacity => material.alpha_mode = AlphaMode::Blend,
                _ => {}
            }
        }
        material.color *= number(&terms.base_factor).unwrap_or(1.0);
        material.emission *= number(&terms.emission_factor).unwrap_or(1.0);
        if material.opacity < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
        }
        material
    }

    fn map(&mut self, given: &ufbx::Texture, mesh: &ufbx::Mesh) -> Option<TextureMap> {
        let given = given.file_textures.iter().find(|own| own.has_file)?;
        if !self.textures.contains_key(&given.file_index) {
            let texture = self.texture(given).map_err(|warning| self.warnings.push(warning)).ok();
            self.textures.insert(given.file_index, texture.map(Arc::new));
        }
        let mut map = TextureMap::new(self.textures[&given.file_index].clone()?);
        map.set = mesh.uv_sets.iter().position(|set| *set.name == *given.uv_set).unwrap_or(0);
        map.sampler.wrapping = [given.wrap_u, given.wrap_v]
            .map(|own| if own == WrapMode::Clamp { Wrapping::Clamp } else { Wrapping::Repeat });
        let [scale, offset] =
            [given.uv_transform.scale, given.uv_transform.translation].map(|own| vector(own).truncate());
        if scale.is_finite() && offset.is_finite() {
            // FBX counts up from the bottom of a picture.
            (map.transform.scale, map.transform.offset) = (scale, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        }
        Some(map)
    }

    fn texture(&mut self, given: &ufbx::Texture) -> Result<Texture, String> {
        let names = [&given.relative_filename, &given.absolute_filename, &given.filename];
        let name: &str = names.into_iter().find(|name| !name.is_empty()).map_or("", |name| name);
        let left_out = |cause: &dyn std::fmt::Display| format!("the picture `{name}` is left out: {cause}");
        let bytes =
            if given.content.is_empty() { (self.load)(name, Resource::Picture) } else { Ok(given.content.to_vec()) };
        Texture::open(bytes.map_err(|error| left_out(&error))?).map_err(|error| left_out(&error))
    }
}
