//! The document's JSON: what it must be to be read, and values that the `gltf` crate has no types for.

use std::collections::BTreeSet;

use gltf::json::Root;
use serde_json::{Value, json};

use super::compression::{DRACO, MESHOPT};
use super::{GLOSSINESS, GltfError, INSTANCING, LIGHTS, Result, WEBP, material_keys};

/// The document as it was written, and as the `gltf` crate's types.
pub(super) fn parse(text: &str) -> Result<(Value, Root)> {
    let wrong = |error: serde_json::Error| GltfError::Json { line: error.line().max(1), cause: error.to_string() };
    let json: Value = serde_json::from_str(text).map_err(wrong)?;
    // The version and the extensions come first, since either may be why the rest does not parse.
    if let Some(version) = json["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        return Err(GltfError::Version { version: version.to_owned() });
    }
    if let Some(name) = unknown_extensions(&json["extensionsRequired"]).next() {
        return Err(GltfError::Extension { name: name.to_owned() });
    }
    // Only text has lines, so a mistake is looked for again there.
    let root = serde_json::from_value(narrowed(json.clone())).or_else(|_| serde_json::from_str(text)).map_err(wrong)?;
    Ok((json, root))
}

/// Without what the specification allows and the crate does not.
fn narrowed(mut json: Value) -> Value {
    // Lights are read from the document as it was written.
    json.as_object_mut().map(|root| root.remove("extensions"));
    items_mut(&mut json, "nodes").filter_map(Value::as_object_mut).for_each(|node| _ = node.remove("extensions"));
    for scene in items_mut(&mut json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    for texture in items_mut(&mut json, "textures").filter_map(Value::as_object_mut) {
        texture.entry("source").or_insert(json!(0));
    }
    for channels in items_mut(&mut json, "animations").filter_map(|own| own.get_mut("channels")?.as_array_mut()) {
        channels.retain_mut(|channel| node_target(channel).map(|target| channel["target"] = target).is_some());
    }
    json
}

/// What a channel moves, if that is a node. `KHR_animation_pointer` may name one too.
fn node_target(channel: &Value) -> Option<Value> {
    let target = &channel["target"];
    if !target["node"].is_null() {
        return Some(target.clone());
    }
    let pointer = target["extensions"]["KHR_animation_pointer"]["pointer"].as_str()?;
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    let node: u32 = node.parse().ok()?;
    ["translation", "rotation", "scale", "weights"].contains(&path).then(|| json!({ "node": node, "path": path }))
}

fn unknown_extensions(list: &Value) -> impl Iterator<Item = &str> {
    let known = || {
        material_keys::extensions()
            .chain(["KHR_mesh_quantization", INSTANCING, LIGHTS, DRACO, WEBP, GLOSSINESS])
            .chain(MESHOPT)
    };
    items(list).filter_map(Value::as_str).filter(move |name| known().all(|own| own != *name))
}

/// What the document holds that a model does not.
pub(super) fn unread(json: &Value) -> Vec<String> {
    let mut unread: BTreeSet<String> =
        unknown_extensions(&json["extensionsUsed"]).map(|name| format!("its extension `{name}`")).collect();
    if items(&json["scenes"]).count() > 1 {
        unread.insert("its other scenes".to_owned());
    }
    let mut channels = items(&json["animations"]).flat_map(|animation| items(&animation["channels"]));
    if channels.any(|channel| node_target(channel).is_none()) {
        unread.insert("its animation of what is not a node".to_owned());
    }
    for list in ["scenes", "nodes", "meshes", "materials", "animations"] {
        let has_data =
            |extras: &Value| extras.as_object().is_some_and(|own| own.keys().any(|key| key != "targetNames"));
        if items(&json[list]).any(|item| has_data(&item["extras"])) {
            unread.insert(format!("the `extras` of its {list}"));
        }
    }
    let primitives = || items(&json["meshes"]).flat_map(|mesh| items(&mesh["primitives"]));
    let names = |attributes: &'_ Value| {
        attributes.as_object().into_iter().flat_map(|own| own.keys().cloned()).collect::<Vec<_>>()
    };
    for name in primitives().flat_map(|primitive| names(&primitive["attributes"])) {
        if name.starts_with('_') || (name.starts_with("COLOR_") && name != "COLOR_0") {
            unread.insert(format!("its vertices' `{name}`"));
        }
    }
    for name in primitives().flat_map(|primitive| items(&primitive["targets"])).flat_map(names) {
        if !["POSITION", "NORMAL", "TANGENT"].contains(&name.as_str()) {
            unread.insert(format!("its morph targets' `{name}`"));
        }
    }
    unread.into_iter().collect()
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn items_mut<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> {
    json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

pub(super) fn number(value: &Value) -> Option<f32> {
    Some(value.as_f64()? as f32).filter(|number| number.is_finite())
}

pub(super) fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    items(value).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}
