//! Reading the MTL files that an OBJ file names.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::sync::Arc;

use anim_math::{Vec2, Vec3};
use anim_text::parse_finite_f32;

use super::words::{name_of, without_comment};
use super::{Load, ObjFault};
use crate::{AlphaMode, Material, Slot, Texture, TextureMap, Wrapping};

/// The colour of a material that is not defined, or gives none.
pub(super) const PLAIN: Vec3 = Vec3::splat(0.5);

/// The statement for each kind of map. The first for a slot is the one that is written.
pub(super) const MAPS: [(&str, Slot); 20] = [
    ("map_Kd", Slot::Color),
    ("map_Ka", Slot::Ambient),
    ("map_Ks", Slot::SpecularColor),
    ("map_Ke", Slot::Emission),
    ("map_Ns", Slot::Shininess),
    ("map_d", Slot::Opacity),
    ("map_Pm", Slot::Metallic),
    ("map_Pr", Slot::Roughness),
    ("map_Ps", Slot::SheenColor),
    ("norm", Slot::Normal),
    ("map_Bump", Slot::Bump),
    ("disp", Slot::Displacement),
    ("decal", Slot::Decal),
    ("refl", Slot::Reflection),
    ("bump", Slot::Bump),
    ("map_Kn", Slot::Normal),
    ("map_normal", Slot::Normal),
    ("map_disp", Slot::Displacement),
    ("map_refl", Slot::Reflection),
    ("map_opacity", Slot::Opacity),
];

/// Follows `Kd` where the colour is meant to multiply the texture.
pub(super) const TINT_REMARK: &str = "# times map_Kd";

/// The materials of all an OBJ file's libraries.
#[derive(Default)]
pub(super) struct Library {
    materials: BTreeMap<String, Material>,
    /// The textures, by the names in the files; none where one cannot be read.
    textures: BTreeMap<String, Option<Arc<Texture>>>,
    /// The statements and options that mean nothing here.
    pub(super) unread: BTreeSet<String>,
}

/// A material whose statements are being read.
struct Draft {
    material: Material,
    /// `d`, which overrules `Tr`.
    dissolve: Option<f32>,
    is_tinted: bool,
}

impl Library {
    /// The material that `usemtl` names.
    pub(super) fn get(&self, name: &str) -> Option<&Material> {
        let plain = without_comment(name);
        let commented = || {
            let after = self.materials.range(format!("{plain} #")..format!("{plain} $"));
            after.map(|own| own.1).next().filter(|_| plain == name)
        };
        self.materials.get(name).or_else(|| self.materials.get(plain)).or_else(commented)
    }

    /// Adds the materials of the library at `path`, and says what could not be read.
    pub(super) fn read(&mut self, path: &str, load: &mut Load<'_>) -> Vec<ObjFault> {
        let text = match first_found([path, without_comment(path)].map(str::to_owned), load) {
            Ok(bytes) => anim_text::decode(bytes),
            Err(error) => return vec![ObjFault::Unread { file: path.to_owned(), cause: error.to_string() }],
        };
        let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        let mut drafts = Vec::<Draft>::new();
        let mut faults = Vec::new();
        for line in text.lines() {
            let words: Vec<&str> = line.split_whitespace().collect();
            let Some((keyword, rest)) = words.split_first().filter(|(word, _)| !word.starts_with('#')) else {
                continue;
            };
            let slot = MAPS.iter().find(|known| known.0.eq_ignore_ascii_case(keyword)).map(|known| known.1);
            match (drafts.last_mut(), slot) {
                _ if keyword.eq_ignore_ascii_case("newmtl") => {
                    let material = Material { name: name_of(rest), ..Material::new(PLAIN) };
                    drafts.push(Draft { material, dissolve: None, is_tinted: false });
                }
                (Some(draft), Some(slot)) => match self.map(slot, rest, folder, load) {
                    Ok(map) => map.into_iter().for_each(|map| draft.material.maps.insert(slot, map)),
                    Err(fault) => faults.push(fault),
                },
                (Some(draft), None) => {
                    if !draft.set(keyword, rest) {
                        self.unread.insert(format!("the MTL statement `{keyword}`"));
                    }
                }
                (None, _) => {}
            }
        }
        self.materials.extend(drafts.into_iter().map(Draft::finish).map(|material| (material.name.clone(), material)));
        faults
    }

    /// None for a picture whose fault has been reported already.
    fn map(
        &mut self,
        slot: Slot,
        words: &[&str],
        folder: &str,
        load: &mut Load<'_>,
    ) -> Result<Option<TextureMap>, ObjFault> {
        let (options, name) = split_options(words);
        let plain = without_comment(&name);
        let key = format!("{folder}{name}");
        if plain.is_empty() {
            return Ok(None);
        }
        if !self.textures.contains_key(&key) {
            let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
            let start = if is_absolute { "" } else { folder };
            let last_part = plain.rsplit(['/', '\\']).next().unwrap_or(plain);
            let places = [format!("{start}{name}"), format!("{start}{plain}"), format!("{folder}{last_part}")];
            let open = if slot == Slot::Color { Texture::decode } else { Texture::open };
            let texture = first_found(places, load)
                .map_err(|error| error.to_string())
                .and_then(|bytes| open(bytes).map(Arc::new).map_err(|error| error.to_string()));
            self.textures.insert(key.clone(), texture.clone().ok());
            texture.map_err(|cause| ObjFault::Unread { file: format!("{start}{plain}"), cause })?;
        }
        let Some(mut map) = self.textures[&key].clone().map(TextureMap::new) else { return Ok(None) };
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        for (option, values) in options {
            match (option, &numbers(values)[..]) {
                ("-s", &[across, ref rest @ ..]) => scale = Vec2::new(across, rest.first().copied().unwrap_or(1.0)),
                ("-o", &[across, ref rest @ ..]) => offset = Vec2::new(across, rest.first().copied().unwrap_or(0.0)),
                ("-bm", &[strength, ..]) => map.strength = strength,
                ("-clamp", _) if values == ["on"] => map.sampler.wrapping = [Wrapping::Clamp; 2],
                ("-clamp", _) => {}
                _ => _ = self.unread.insert(format!("the MTL option `{option}`")),
            }
        }
        // An MTL file's second coordinate runs up the picture, and ours runs down.
        (map.transform.scale, map.transform.offset) = (scale, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        Ok(Some(map))
    }
}

impl Draft {
    /// Says whether the statement is known.
    fn set(&mut self, keyword: &str, words: &[&str]) -> bool {
        let material = &mut self.material;
        let numbers = numbers(words);
        let color = match numbers[..] {
            [red, green, blue, ..] => Vec3::new(red, green, blue).max(Vec3::ZERO),
            [grey, ..] => Vec3::splat(grey.max(0.0)),
            [] => return false,
        };
        let number = color.x;
        let share = color.x.min(1.0);
        match keyword.to_ascii_lowercase().as_str() {
            "kd" => (material.color, self.is_tinted) = (color, words.join(" ").ends_with(TINT_REMARK)),
            "ke" => material.emission = color,
            "ka" => material.phong.ambient = Some(color),
            "ks" => material.phong.specular = Some(color),
            "tf" => material.phong.transmission_filter = Some(color),
            "ns" => material.phong.exponent = Some(number),
            "illum" => material.phong.illumination = Some(number),
            "sharpness" => material.phong.sharpness = Some(number),
            "ni" => material.ior = number,
            "d" => self.dissolve = Some(share),
            // Some exporters write an opacity here, and none means a material that cannot be seen.
            "tr" => material.opacity = if share < 1.0 { 1.0 - share } else { 1.0 },
            "pr" => material.roughness = Some(share),
            "pm" => material.metallic = share,
            "ps" => material.sheen.color = color,
            "pc" => material.clearcoat.strength = share,
            "pcr" => material.clearcoat.roughness = share,
            "aniso" => material.anisotropy.strength = share,
            "anisor" => material.anisotropy.rotation = numbers[0] * std::f32::consts::TAU,
            _ => return false,
        }
        true
    }

    fn finish(self) -> Material {
        let Self { mut material, dissolve, is_tinted } = self;
        material.opacity = dissolve.unwrap_or(material.opacity);
        if material.opacity < 1.0 || material.maps.get(Slot::Opacity).is_some() {
            material.alpha_mode = AlphaMode::Blend;
        }
        material.roughness = material.roughness.or(material.phong.exponent.map(roughness_of));
        // Exporters leave a stale colour beside a texture, and readers show the texture alone.
        if material.maps.get(Slot::Color).is_some() && !is_tinted {
            material.color = Vec3::ONE;
        }
        if material.maps.get(Slot::Emission).is_some() && material.emission == Vec3::ZERO {
            material.emission = Vec3::ONE;
        }
        material
    }
}

/// The roughness whose highlight is as wide as that of Phong's exponent (Walter and others 2007).
pub(super) fn roughness_of(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).sqrt().sqrt()
}

fn numbers(words: &[&str]) -> Vec<f32> {
    words.iter().map_while(|word| parse_finite_f32(word)).collect()
}

/// The bytes of the first of `places` at which there is a file.
fn first_found<const N: usize>(places: [String; N], load: &mut Load<'_>) -> io::Result<Vec<u8>> {
    let mut places = Vec::from(places);
    places.dedup();
    let is_there = |outcome: &io::Result<_>| !outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    places
        .iter()
        .map(|place| load(place))
        .find(is_there)
        .unwrap_or(Err(io::Error::new(ErrorKind::NotFound, "there is no such file")))
}

/// Options such as `-s 1 1 1` and `-clamp on` with their values, and the file's name after them.
fn split_options<'a>(mut words: &'a [&'a str]) -> (Vec<(&'a str, &'a [&'a str])>, String) {
    let mut options = Vec::new();
    while let [option, _, rest @ .., _] = words
        && option.starts_with('-')
    {
        let (values, after) = words[1..].split_at(1 + numbers(rest).len());
        options.push((*option, values));
        words = after;
    }
    (options, words.join(" ").trim_matches('"').to_owned())
}
