//! Buffer views packed with meshopt, and primitives packed with Draco.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::json::index;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The bytes that all of a file may unpack to.
pub(super) const MOST_UNPACKED: usize = 1 << 30;

/// What is wrong, as the rest of a sentence about the view or the mesh.
type Result<T> = std::result::Result<T, String>;

fn past_the_limit() -> String {
    "unpacks past the limit of 1 GB".to_owned()
}

/// The meshopt extension of a view or a buffer.
pub(super) fn meshopt_of(item: &Value) -> Option<&Value> {
    MESHOPT.iter().find_map(|name| item["extensions"].get(name))
}

/// A view's bytes, from those that its `extension` points to. They are taken off `allowance`.
pub(super) fn unpack_view(extension: &Value, packed: &[u8], allowance: &mut usize) -> Result<Vec<u8>> {
    let [count, stride] = ["count", "byteStride"].map(|key| index(&extension[key]).unwrap_or_default());
    *allowance = allowance.checked_sub(count.saturating_mul(stride)).ok_or_else(past_the_limit)?;
    let damaged = |error: &dyn std::fmt::Debug| format!("has damaged meshopt data: {error:?}");
    let narrowed =
        |indices: Vec<u32>| indices.iter().flat_map(|own| own.to_le_bytes().into_iter().take(stride)).collect();
    match (extension["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), 4..=256) if stride % 4 == 0 => {
            let mut words = vec![0u32; count * stride / 4];
            vertexcodec::decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, packed)
                .map_err(|error| damaged(&error))?;
            unfilter(extension["filter"].as_str().unwrap_or("NONE"), stride, &mut words)?;
            Ok(bytemuck::cast_slice(&words).to_vec())
        }
        (Some("TRIANGLES"), 2 | 4) if count % 3 == 0 => {
            let mut indices = vec![0u32; count];
            indexcodec::decode_index_buffer(&mut indices, packed).map_err(|error| damaged(&error))?;
            Ok(narrowed(indices))
        }
        (Some("INDICES"), 2 | 4) => {
            let mut indices = vec![0u32; count];
            indexcodec::decode_index_sequence(&mut indices, packed).map_err(|error| damaged(&error))?;
            Ok(narrowed(indices))
        }
        _ => Err("has a meshopt `mode` that does not suit its `count` and its `byteStride`".to_owned()),
    }
}

fn unfilter(filter: &str, stride: usize, words: &mut [u32]) -> Result<()> {
    use bytemuck::cast_slice_mut as cast;
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(cast(words)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(cast(words)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(cast(words)),
        ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(words),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(cast(words)),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(cast(words)),
        _ => return Err(format!("has the meshopt filter `{filter}`, which does not suit its `byteStride`")),
    }
    Ok(())
}

/// The numbers of a Draco `primitive`, by their accessors. Their bytes are taken off `allowance`.
pub(super) fn unpack_primitive(
    primitive: &Value,
    packed: &[u8],
    allowance: &mut usize,
) -> Result<BTreeMap<usize, Vec<f64>>> {
    let mut limits = DecodeLimits::default();
    limits.max_decoded_bytes = *allowance as u64;
    [limits.max_points, limits.max_faces] = [*allowance as u64 / 24; 2];
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh)
        .map_err(|error| format!("has Draco data that cannot be read: {error}"))?;

    let corners = mesh.faces().as_flattened().iter().map(|corner| f64::from(corner.0));
    let mut accessors = BTreeMap::from_iter(index(&primitive["indices"]).map(|own| (own, corners.collect::<Vec<_>>())));
    for (name, id) in primitive["extensions"][DRACO]["attributes"].as_object().into_iter().flatten() {
        let attribute = index(id).and_then(|id| mesh.attribute_by_unique_id(id.try_into().ok()?));
        let attribute = attribute.ok_or_else(|| format!("has Draco data that lacks `{name}`"))?;
        let width = usize::from(attribute.num_components());
        *allowance = allowance.checked_sub(8 * width * mesh.num_points()).ok_or_else(past_the_limit)?;
        let numbers = attribute.read_f32s(mesh.num_points(), width).into_iter().map(f64::from);
        accessors.extend(index(&primitive["attributes"][name]).map(|own| (own, numbers.collect())));
    }
    *allowance = allowance.checked_sub(24 * mesh.faces().len()).ok_or_else(past_the_limit)?;
    Ok(accessors)
}
