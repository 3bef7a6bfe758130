use std::io::ErrorKind;

use anim_math::{Affine3, Rotation, Vec3};
use anim_skeleton::{GltfError, Model, Skinning};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// A triangle whose first corner is on joint 2, whose second is half on joint 1, and whose third is all on that.
/// The mesh's own node is moved, which must count for nothing, and the weights do not add up to 1.
fn document() -> (Value, Vec<u8>) {
    let lists: [(&str, &[f32]); 7] = [
        ("VEC3", &[0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 2.0, 1.0, 0.0]),
        ("VEC4", &[0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
        ("VEC4", &[3.0, 0.0, 0.0, 0.0, 0.2, 0.2, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0]),
        ("SCALAR", &[1.0, 3.0]),
        ("VEC3", &[9.0, 9.0, 9.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 9.0, 9.0, 9.0]),
        ("VEC4", &[0.0, 0.0, 0.0, 1.0, -0.707, 0.0, 0.0, -0.707]),
        ("SCALAR", &[0.0, 1.0]),
    ];
    let mut bytes = Vec::new();
    let mut accessors = Vec::new();
    for (shape, numbers) in lists {
        let count = numbers.len() / shape.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        accessors.push(
            json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "type": shape, "count": count }),
        );
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let clip = |node: u8, path: &str, output: u8, kind: &str| json!({ "name": kind, "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }], "samplers": [{ "input": 3, "output": output, "interpolation": kind }] });
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "skin", "mesh": 0, "skin": 0, "translation": [7, 7, 7] }, { "name": "tip" }, { "children": [1] }],
        "skins": [{ "joints": [2, 1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 }, "targets": [{ "POSITION": 0 }] }] }],
        "animations": [clip(2, "translation", 4, "CUBICSPLINE"), clip(1, "rotation", 5, "LINEAR"), clip(0, "weights", 6, "STEP")],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "two%20words.bin", "byteLength": bytes.len() }],
    });
    (document, bytes)
}

fn read(change: impl FnOnce(&mut Value)) -> Result<Model, GltfError> {
    let (mut document, bytes) = document();
    change(&mut document);
    let load = |name: &str| if name == "two words.bin" { Ok(bytes.clone()) } else { Err(ErrorKind::NotFound.into()) };
    Model::from_gltf(document.to_string().as_bytes(), load)
}

fn glb(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write_glb(&mut bytes).unwrap();
    bytes
}

fn corners(model: &Model, clip: &str, time: f64, skinning: Skinning) -> Vec<Vec3> {
    let clip = model.clip(clip).unwrap();
    let part = &model.parts[0];
    let pose = clip.pose(&model.skeleton, time);
    let weight = |target| clip.weight(part.joint, target, clip.locate(time));
    let (mesh, affine) = part.posed(|joint| model.skeleton.placement(&pose, joint).affine, weight, skinning);
    mesh.positions().iter().map(|&corner| Affine3::transform_point3(&affine, corner)).collect()
}

#[test]
fn clips_skins_and_morphs_follow_the_specification_before_and_after_writing() {
    let first = read(|_| ()).unwrap();
    let names: Vec<_> = first.listed.iter().map(|joint| first.skeleton.joints()[joint.index()].name.as_str()).collect();
    assert_eq!(names, ["skin", "tip", "#2"]);
    for model in [Model::from_gltf(&glb(&first), |_| Err(ErrorKind::NotFound.into())).unwrap(), first] {
        // Halfway, a cubic is the mean of its keys and an eighth of the span times the difference of the slopes.
        for (time, z) in [(0.0, 0.0), (2.0, 1.0 + 2.0 * 4.0 / 8.0), (9.0, 2.0)] {
            assert_close(corners(&model, "0", time, Skinning::Linear)[0], Vec3::new(0.0, 1.0, z), 1e-5);
        }
        let eighth = Rotation::from_axis_angle(Vec3::X, std::f32::consts::FRAC_PI_4) * Vec3::Y;
        assert_close(corners(&model, "LINEAR", 2.0, Skinning::Linear)[2], Vec3::X * 2.0 + eighth, 1e-5);
        assert_close(corners(&model, "LINEAR", 3.0, Skinning::Linear)[1], Vec3::new(1.0, 0.5, 0.5), 1e-5);
        assert_close(corners(&model, "LINEAR", 3.0, Skinning::DualQuaternion)[1], Vec3::X + eighth, 1e-5);
        assert_close(corners(&model, "CUBICSPLINE", 3.0, Skinning::DualQuaternion)[1], Vec3::new(1.0, 1.0, 2.0), 1e-5);
        assert_eq!([2.9, 3.0].map(|time| corners(&model, "STEP", time, Skinning::Linear)[0].y), [1.0, 2.0]);
    }
}

#[test]
fn one_key_is_a_constant() {
    let model = read(|document| [3, 5, 6].into_iter().for_each(|list| document["accessors"][list]["count"] = json!(1)));
    assert!(model.unwrap_err().to_string().contains("more or fewer values"));
    let one_key = |document: &mut Value| {
        [(3, 1), (4, 3), (5, 1), (6, 1)]
            .into_iter()
            .for_each(|(list, count)| document["accessors"][list]["count"] = json!(count))
    };
    let model = read(one_key).unwrap();
    assert_eq!([0.0, 5.0].map(|time| corners(&model, "0", time, Skinning::Linear)[0]), [Vec3::Y; 2]);
}

#[test]
fn a_file_that_lies_is_refused_with_the_place_and_the_cause() {
    let table: [(&str, Value, &str); 7] = [
        ("/accessors/0/count", json!(4_000_000_000u64), "`accessors[0]` runs past the end"),
        ("/nodes/1", json!({ "children": [2] }), "cycle"),
        ("/nodes/0", json!({ "children": [1] }), "two parents"),
        ("/nodes/0/mesh", json!(5), "`meshes[5]` is used, but does not exist"),
        ("/skins/0/joints", json!([2]), "vertex 1 follows bone 1, which does not exist"),
        ("/buffers/0/uri", json!("gone.bin"), "`gone.bin`"),
        ("/asset/version", json!("1.0"), "glTF 1.0"),
    ];
    for (place, value, words) in table {
        let error = read(|document| *document.pointer_mut(place).unwrap() = value).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let error = read(|document| document["extensionsRequired"] = json!(["VENDOR_packing"])).unwrap_err();
    assert_eq!(error, GltfError::Extension { name: "VENDOR_packing".to_owned() });
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn a_mutated_file_is_refused_or_can_be_posed(place in any::<prop::sample::Index>(), byte in any::<u8>(), is_cut in any::<bool>()) {
        let mut bytes = glb(&read(|_| ()).unwrap());
        let digits: Vec<usize> = (0..bytes.len()).filter(|&at| at < 20 || !bytes[at].is_ascii_graphic() || bytes[at].is_ascii_digit()).collect();
        let at = *place.get(&digits);
        bytes[at] = if bytes[at].is_ascii_digit() { b'0' + byte % 10 } else { byte };
        bytes.truncate(if is_cut && byte < 30 { at } else { usize::MAX });
        match Model::from_gltf(&bytes, |_| Err(ErrorKind::NotFound.into())) {
            Ok(model) => prop_assert!(model.parts.is_empty() || corners(&model, "1", 2.0, Skinning::DualQuaternion).len() <= 9),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
