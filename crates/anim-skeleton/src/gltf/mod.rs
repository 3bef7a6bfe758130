//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! The `gltf` crate gives the document's types. Its indices and buffers are followed here, with every step checked,
//! because its own readers panic on a file that lies.

mod buffers;
mod clips;
mod compression;
mod container;
mod json;
mod material_keys;
mod materials;
mod nodes;
mod parts;
mod stage;
mod write;

use std::io;

use gltf::json::Index;

use crate::model::Load;
use crate::{Model, Resource};
use buffers::Buffers;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const WEBP: &str = "EXT_texture_webp";
const GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const LIGHTS: &str = "KHR_lights_punctual";

/// Why bytes are not a glTF file that can be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum GltfError {
    #[error("the file is cut short: its header promises {promised} bytes, and there are {found}")]
    CutShort { promised: usize, found: usize },
    #[error("it is glTF {version}, and only 2 can be read")]
    Version { version: String },
    #[error("its JSON is wrong: {cause}")]
    Json { line: usize, cause: String },
    #[error("it requires the extension `{name}`, which is not supported")]
    Extension { name: String },
    /// `place` is a path in the JSON, such as `accessors[3]`.
    #[error("`{place}` {fault}")]
    Invalid { place: String, fault: String },
}

type Result<T> = std::result::Result<T, GltfError>;

fn invalid(list: &str, index: usize, fault: impl Into<String>) -> GltfError {
    GltfError::Invalid { place: format!("{list}[{index}]"), fault: fault.into() }
}

fn item<'a, T, U>(items: &'a [T], list: &str, index: Index<U>) -> Result<&'a T> {
    items.get(index.value()).ok_or_else(|| invalid(list, index.value(), "is used, but does not exist"))
}

impl Model {
    /// Reads a `.gltf` or `.glb` file. `load` gives the bytes of another file, by its path from this one's folder.
    ///
    /// A node with no name is called `#INDEX`.
    pub fn from_gltf(file: &[u8], mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self> {
        Self::from_gltf_resources(file, |name, _| load(name))
    }

    /// The same, but `load` is also told what each file is for.
    pub fn from_gltf_resources(
        file: &[u8],
        mut load: impl FnMut(&str, Resource) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let (text, binary) = container::open(file)?;
        let (json, root) = json::parse(&anim_text::decode(text.to_vec()))?;
        let buffers = Buffers::load(&json, &root, binary, &mut load)?;
        let (skeleton, listed) = nodes::read(&root)?;
        let copyright = json::text(&json["asset"]["copyright"]);
        let unread = json::unread(&json);
        let mut model = Self { skeleton, listed, copyright, unread, ..Self::default() };
        parts::read(&buffers, &mut load, &mut model)?;
        model.clips =
            (0..root.animations.len()).map(|index| clips::read(&buffers, index, &model)).collect::<Result<_>>()?;
        Ok(model)
    }
}
