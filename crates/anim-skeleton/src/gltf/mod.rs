//! glTF 2.0, as `.gltf` or `.glb`.
//!
//! The `gltf` crate gives the document's types. Its indices and buffers are followed here, with every step checked,
//! because its own readers panic on a file that lies.

mod buffers;
mod clips;
mod container;
mod nodes;
mod parts;
mod write;

use std::io;

use gltf::json::{Index, Root};

use crate::Model;
use buffers::Buffers;

/// Extensions that a file may require. Neither asks for anything that is not done anyway.
const SUPPORTED: [&str; 2] = ["KHR_mesh_quantization", "KHR_materials_unlit"];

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
    /// A node with no name, or one that another has too, is called `#INDEX`.
    pub fn from_gltf(file: &[u8], mut load: impl FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self> {
        let (json, binary) = container::open(file)?;
        let root = parse(&anim_text::decode(json.to_vec()))?;
        let buffers = Buffers::load(&root, binary, &mut load)?;
        let (skeleton, listed) = nodes::read(&root)?;
        let mut model = Self { skeleton, listed, ..Self::default() };
        parts::read(&buffers, &mut load, &mut model)?;
        model.clips =
            (0..root.animations.len()).map(|index| clips::read(&buffers, index, &model)).collect::<Result<_>>()?;
        Ok(model)
    }
}

/// The version and the extensions come first, since either may be why the rest does not parse.
fn parse(text: &str) -> Result<Root> {
    let wrong = |error: serde_json::Error| GltfError::Json { line: error.line().max(1), cause: error.to_string() };
    let mut loose: serde_json::Value = serde_json::from_str(text).map_err(wrong)?;
    if let Some(version) = loose["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        return Err(GltfError::Version { version: version.to_owned() });
    }
    let mut required = loose["extensionsRequired"].as_array().into_iter().flatten().filter_map(|name| name.as_str());
    if let Some(name) = required.find(|name| !SUPPORTED.contains(name)) {
        return Err(GltfError::Extension { name: name.to_owned() });
    }
    // The specification lets a scene be empty, and the crate does not.
    let scenes = loose.get_mut("scenes").and_then(|scenes| scenes.as_array_mut()).into_iter().flatten();
    scenes
        .filter_map(|scene| scene.as_object_mut())
        .for_each(|scene| _ = scene.entry("nodes").or_insert(serde_json::json!([])));
    serde_json::from_value(loose).or_else(|_| serde_json::from_str(text)).map_err(wrong)
}
