//! glTF's extensions for packed meshes, WebP and specular-glossiness.

use std::io::ErrorKind;

use anim_math::{Vec2, Vec3};
use anim_mesh::{Footprint, Slot};
use anim_skeleton::{GltfError, Model};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::{Value, json};

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]];
const FACES: [u32; 12] = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];

/// That tetrahedron, from Draco's own encoder; and a red picture of 2 by 2, from libwebp.
const DRACO: &str = "RFJBQ08CAgEBAAAABAQAAwAAAS8BARAB/wAAAQAJAwAAAgABAQAPBwEQKwEwAwA4ggAAAKCqAgABQKqKrKoAAAAAAAAAAP8/AAAAAAAAAAAAAAAAAAAAAEBADg==";
const WEBP: &str = "UklGRhwAAABXRUJQVlA4TA8AAAAvAUAAAAcQ/Y/+ByKi/wEA";

fn tetrahedron(extension: &str) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": [extension],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 4 }, { "componentType": 5123, "type": "SCALAR", "count": 12 }],
    })
}

fn with_draco() -> Value {
    let mut document = tetrahedron("KHR_draco_mesh_compression");
    document["buffers"] = json!([{ "uri": format!("data:;base64,{DRACO}"), "byteLength": 91 }]);
    document["bufferViews"] = json!([{ "buffer": 0, "byteLength": 91 }]);
    document["meshes"][0]["primitives"][0]["extensions"] =
        json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    document
}

fn read(document: &Value, packed: &[u8]) -> Result<Model, GltfError> {
    let load = |name: &str| if name == "packed.bin" { Ok(packed.to_vec()) } else { Err(ErrorKind::NotFound.into()) };
    Model::from_gltf(document.to_string().as_bytes(), load)
}

fn volume(model: &Model) -> f32 {
    let mesh = &model.parts[0].mesh;
    let corners = mesh.triangles().iter().map(|triangle| triangle.map(|vertex| mesh.positions()[vertex as usize]));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[test]
fn draco_is_unpacked_and_damage_is_named() {
    assert!((volume(&read(&with_draco(), &[]).unwrap()) - 1.0).abs() < 1e-3);
    let mut cut = with_draco();
    cut["bufferViews"][0]["byteLength"] = json!(40);
    assert!(read(&cut, &[]).unwrap_err().to_string().starts_with("`meshes[0]` has Draco data"));
}

#[test]
fn meshopt_is_unpacked_through_its_filter_and_has_a_limit() {
    let mut words = [0; 12];
    vertexfilter::encode_filter_exp(&mut words, 12, 16, CORNERS.as_flattened(), vertexfilter::ExpMode::Separate);
    let mut packed = vec![0; 2000];
    let split = vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&words), 4, 12);
    let rest = indexcodec::encode_index_buffer(&mut packed[split..], &FACES);
    let view = |extension: Value| json!({ "buffer": 1, "byteLength": 48, "extensions": { "KHR_meshopt_compression": extension } });
    let mut document = tetrahedron("KHR_meshopt_compression");
    document["buffers"] = json!([
        { "uri": "packed.bin", "byteLength": 2000 },
        { "uri": "gone.bin", "byteLength": 48, "extensions": { "KHR_meshopt_compression": { "fallback": true } } },
    ]);
    document["bufferViews"] = json!([
        view(
            json!({ "buffer": 0, "byteLength": split, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL" })
        ),
        view(
            json!({ "buffer": 0, "byteOffset": split, "byteLength": rest, "byteStride": 2, "count": 12, "mode": "TRIANGLES" })
        ),
    ]);
    [0, 1].into_iter().for_each(|index| document["accessors"][index]["bufferView"] = json!(index));
    assert!((volume(&read(&document, &packed).unwrap()) - 1.0).abs() < 1e-6);
    document["bufferViews"][0]["extensions"]["KHR_meshopt_compression"]["count"] = json!(1u64 << 40);
    assert!(read(&document, &packed).unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_red_webp_as_the_specular_colour_makes_a_red_metal() {
    let mut document = with_draco();
    document["extensionsRequired"] = json!(["EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"]);
    document["images"] = json!([{ "uri": format!("data:image/webp;base64,{WEBP}") }]);
    document["textures"] = json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]);
    let terms =
        json!({ "diffuseFactor": [0, 0, 0, 1], "glossinessFactor": 0.8, "specularGlossinessTexture": { "index": 0 } });
    document["materials"] = json!([{ "extensions": { "KHR_materials_pbrSpecularGlossiness": terms } }]);
    document["meshes"][0]["primitives"][0]["material"] = json!(0);
    let model = read(&document, &[]).unwrap();
    let maps = &model.parts[0].mesh.paint().unwrap().materials[0].maps;
    let middle = Footprint::point(Vec2::splat(0.5));
    assert!(maps.get(Slot::Color).unwrap().color_at(middle).0.abs_diff_eq(Vec3::X, 0.01));
    assert!(
        maps.get(Slot::MetallicRoughness).unwrap().numbers_at(middle).0.abs_diff_eq(Vec3::new(1.0, 0.2, 1.0), 0.01)
    );
}
