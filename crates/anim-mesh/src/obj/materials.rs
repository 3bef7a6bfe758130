//! The MTL files that an OBJ file names.

use std::collections::BTreeMap;
use std::sync::Arc;

use anim_math::Vec3;
use anim_text::parse_finite_f32;

use super::{Load, ObjFault};
use crate::{Material, Texture};

/// The colour of a material that is not defined, or gives none.
pub(super) const PLAIN: Vec3 = Vec3::splat(0.5);

/// Adds the materials of the library at `path`, and says what could not be read.
pub(super) fn read(path: &str, load: &mut Load<'_>, known: &mut BTreeMap<String, Material>) -> Vec<ObjFault> {
    let unread = |file: &str, cause: String| ObjFault::Unread { file: file.to_owned(), cause };
    let text = match load(path) {
        Ok(bytes) => anim_text::decode(bytes),
        Err(error) => return vec![unread(path, error.to_string())],
    };
    let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let (mut name, mut faults, mut textures) = (String::new(), Vec::new(), BTreeMap::new());
    for line in text.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let Some((keyword, rest)) = words.split_first() else { continue };
        match (keyword.to_ascii_lowercase().as_str(), known.get_mut(&name)) {
            ("newmtl", _) => {
                name = rest.join(" ");
                known.insert(name.clone(), Material::new(PLAIN));
            }
            ("kd", Some(material)) => material.color = color(rest).unwrap_or(material.color),
            ("ke", Some(material)) => material.emission = color(rest).unwrap_or_default(),
            // The roughness whose highlight is as wide as that of Phong's exponent (Walter and others 2007).
            ("ns", Some(material)) => {
                material.roughness = color(rest).map(|exponent| (2.0 / (exponent.x + 2.0)).sqrt().sqrt())
            }
            ("map_kd", Some(material)) => {
                let file = format!("{folder}{}", without_options(rest).join(" "));
                let texture = textures.entry(file.clone()).or_insert_with(|| {
                    let decoded = load(&file)
                        .map_err(|error| error.to_string())
                        .and_then(|bytes| Texture::decode(bytes).map_err(|error| error.to_string()));
                    decoded.map(Arc::new).map_err(|cause| faults.push(unread(&file, cause))).ok()
                });
                material.texture.clone_from(texture);
            }
            _ => {}
        }
    }
    // Exporters leave a stale colour beside a texture, and readers show the texture alone.
    known.values_mut().filter(|material| material.texture.is_some()).for_each(|material| material.color = Vec3::ONE);
    faults
}

/// Three numbers, or one for all three.
fn color(words: &[&str]) -> Option<Vec3> {
    match words.iter().map_while(|word| parse_finite_f32(word)).collect::<Vec<_>>()[..] {
        [red, green, blue, ..] => Some(Vec3::new(red, green, blue).max(Vec3::ZERO)),
        [grey] => Some(Vec3::splat(grey.max(0.0))),
        _ => None,
    }
}

/// Drops options such as `-s 1 1 1` and `-clamp on` from before a file's name.
fn without_options<'a, 'b>(mut words: &'a [&'b str]) -> &'a [&'b str] {
    while let [option, _, rest @ ..] = words
        && option.starts_with('-')
    {
        let numbers = rest.iter().take_while(|word| parse_finite_f32(word).is_some()).count();
        words = &rest[numbers..];
    }
    words
}
