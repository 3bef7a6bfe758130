//! What a conversion keeps, and what it names as left out.

use std::f32::consts::PI;
use std::fs;

use anim_math::{Rotation, Vec3};
use anim_mesh::Slot;
use anim_scene::export::Conversion;
use anim_scene::{Player, Scene};
use anim_skeleton::{Beam, Bvh, Model, Projection, Skinning};
use serde_json::{Value, json};

use crate::support::*;

fn position(model: &Model, name: &str, time: f64) -> Vec3 {
    let pose = model.clips[0].pose(&model.skeleton, time);
    model.skeleton.placement(&pose, model.skeleton.find(name).unwrap()).position()
}

fn json_of(glb: &[u8]) -> Value {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&glb[20..20 + length]).unwrap()
}

#[test]
fn steps_stay_steps_in_a_glb_and_a_bvh_reports_their_error_between_frames() {
    let folder = Folder::new();
    let scene = folder.scene(
        r#"node = { flip = {}, tip = { parent = "flip", position = [1, 0, 0] }, saw = {} }
        curve."node.flip.scale" = { kind = "step", keys = [[0, 1, 1, 1], [0.7, 3, 3, 3], [1.01, 2, 2, 2]] }
        curve."node.saw.position.x" = { kind = "expression", value = "t - floor(t + 0.01)" }"#,
    );
    let (model, converted) = folder.glb(&scene, &Conversion::default());
    assert!(converted.worst_error < 1e-5, "{converted:?}");
    for (time, x) in [(0.6999, 1.0), (0.7, 3.0), (1.0099, 3.0), (1.0101, 2.0)] {
        assert_close(position(&model, "tip", time), [x, 0.0, 0.0], 0.0);
    }
    assert_close(position(&model, "saw", 0.9899), [0.9899, 0.0, 0.0], 1e-5);
    assert_close(position(&model, "saw", 0.9901), [-0.0099, 0.0, 0.0], 1e-5);
    let samplers = &json_of(&fs::read(folder.path("out.glb")).unwrap())["animations"][0]["samplers"];
    assert_eq!([0, 1].map(|sampler| samplers[sampler]["interpolation"].as_str().unwrap()), ["STEP", "LINEAR"]);

    let converted = Conversion::default().write(&scene, &folder.path("out.bvh")).unwrap();
    assert!((converted.worst_error - 1.0).abs() < 1e-3 && converted.is_between_frames && converted.frame == 20);
    let bvh = Bvh::parse(&fs::read_to_string(folder.path("out.bvh")).unwrap()).unwrap();
    assert_eq!(bvh.skeleton().roots().count(), 1);
    assert_node_at(&Scene::open(folder.path("out.bvh")).unwrap(), "saw", 0.5, [0.5, 0.0, 0.0]);
}

#[test]
fn a_last_node_that_spins_too_fast_for_its_frames_is_reported_by_its_shape() {
    let folder = Folder::new();
    let scene = folder.scene(
        "node.fan.shape.kind = 'box'\ncurve.'node.fan.rotation.y' = { kind = 'expression', value = '10800 * t' }",
    );
    assert!((folder.glb(&scene, &Conversion::default()).1.worst_error - 1.0).abs() < 0.01);
}

/// Two clips, one cubic and one of steps; a morph target; copies; a camera; and a material that has everything.
fn rich_model(folder: &Folder) -> Scene {
    let mut model = gltf(&[
        ("VEC3", &[0.6, 0.0, 0.8, 0.0, 0.6, 0.8, 0.0, 0.0, 1.0]),
        ("VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]),
        ("VEC4", &[1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.25, 0.5, 0.0, 0.5]),
        ("SCALAR", &[0.0, 1.01]),
        ("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 3.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]),
        ("VEC4", &[1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, -1.0, 1.0, 0.0, 0.0, 1.0]),
    ]);
    let clip = |name: &str, path: &str, output: u8, kind: &str| {
        let channels = json!([{ "sampler": 0, "target": { "node": 0, "path": path } }]);
        json!({ "name": name, "channels": channels, "samplers": [{ "input": 4, "output": output, "interpolation": kind }] })
    };
    let map = json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0], "rotation": 1, "scale": [2, 3] } } });
    let document = &mut model.0;
    document["asset"]["copyright"] = json!("CC0");
    document["animations"] =
        json!([clip("glide", "translation", 5, "CUBICSPLINE"), clip("blink", "weights", 4, "STEP")]);
    document["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } });
    document["nodes"][0]["camera"] = json!(0);
    document["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } }]);
    document["meshes"][0] = json!({ "name": "leaf", "extras": { "targetNames": ["curl"] }, "primitives": [{
        "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 2, "TANGENT": 6, "COLOR_0": 3 },
        "targets": [{ "POSITION": 1, "NORMAL": 0 }],
        "material": 0,
    }] });
    document["images"] = json!([{ "uri": "leaf.png" }]);
    document["samplers"] = json!([{ "wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9986 }]);
    document["textures"] = json!([{ "source": 0, "sampler": 0 }]);
    document["materials"] = json!([{
        "name": "glass", "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [0.5, 0.25, 1.0],
        "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.5, 0.25, 0.75], "metallicFactor": 0.5, "roughnessFactor": 0.125, "baseColorTexture": map },
        "normalTexture": { "index": 0, "scale": 2.0 }, "occlusionTexture": { "index": 0, "strength": 0.5 },
        "extensions": {
            "KHR_materials_transmission": { "transmissionFactor": 0.5, "transmissionTexture": { "index": 0 } },
            "KHR_materials_volume": { "thicknessFactor": 2.0, "attenuationDistance": 4.0, "attenuationColor": [0.5, 1.0, 1.0] },
            "KHR_materials_ior": { "ior": 1.25 }, "KHR_materials_emissive_strength": { "emissiveStrength": 8.0 },
            "KHR_materials_sheen": { "sheenColorFactor": [1.0, 0.0, 0.0] }, "KHR_materials_clearcoat": { "clearcoatFactor": 1.0 },
        },
    }]);
    document["extensionsUsed"] = json!(["KHR_materials_variants"]);
    folder.write("leaf.png", png([0, 200, 0]));
    folder.gltf(&model)
}

/// Every value of `given` is in `written`, which may also spell out defaults.
fn assert_holds(written: &Value, given: &Value) {
    match given {
        Value::Object(members) => members.iter().for_each(|(key, value)| assert_holds(&written[key], value)),
        Value::Array(items) => items.iter().enumerate().for_each(|(place, item)| assert_holds(&written[place], item)),
        Value::Number(number) => assert_eq!(written.as_f64(), number.as_f64()),
        _ => assert_eq!(written, given),
    }
}

#[test]
fn a_gltf_file_comes_through_whole() {
    let folder = Folder::new();
    let (copy, converted) = folder.glb(&rich_model(&folder), &Conversion::default());
    let source = fs::read(folder.path("model.gltf")).unwrap();
    let original = Model::from_gltf(&source, |name| fs::read(folder.path(name))).unwrap();
    assert!(copy.parts == original.parts && copy.clips == original.clips && copy.cameras == original.cameras);
    assert_eq!((&*copy.copyright, &*copy.parts[0].morphs[0].name, copy.parts[0].instances.len()), ("CC0", "curl", 3));
    assert!(converted.warnings.len() == 1 && converted.warnings[0].contains("KHR_materials_variants"), "{converted:?}");

    // The same again from the JSON, in case the reader and the writer share a mistake.
    let given = serde_json::from_slice::<Value>(&source).unwrap();
    let written = json_of(&fs::read(folder.path("out.glb")).unwrap());
    assert_eq!((&written["samplers"], &written["textures"]), (&given["samplers"], &given["textures"]));
    assert_holds(&written["materials"], &given["materials"]);
    assert!(written["meshes"][0]["primitives"][0]["indices"].is_u64());
}

#[test]
fn other_axes_and_units_move_every_clip_and_copy_and_the_camera_alike() {
    let folder = Folder::new();
    let mut conversion = Conversion::default();
    let scene = rich_model(&folder);
    let plain = folder.glb(&scene, &conversion).0;
    (conversion.scale, conversion.up) = (Some(2.0), Some(Vec3::Z));
    let turned = folder.glb(&scene, &conversion).0;
    let turn = Rotation::between(Vec3::Y, Vec3::Z);
    for (clip, time) in [(0, 0.4), (1, 1.02)] {
        let seen = |model: &Model| {
            let clip = &model.clips[clip];
            let part = &model.parts[0];
            let pose = clip.pose(&model.skeleton, time);
            let weight = |target| clip.weight(part.joint, target, clip.locate(time));
            let (mesh, affine) =
                part.posed(|joint| model.skeleton.placement(&pose, joint).affine, weight, Skinning::Linear);
            let view = model.skeleton.placement(&pose, model.cameras[0].joint).rotation * Vec3::NEG_Z;
            (part.copies(affine).nth(1).unwrap().transform_point3(mesh.positions()[0]), mesh.normals(0)[1], view)
        };
        let (before, after) = (seen(&plain), seen(&turned));
        assert_close(after.0, turn * before.0 * 2.0, 1e-5);
        assert_close(after.1, turn * before.1, 1e-5);
        assert_close(after.2, turn * before.2, 1e-5);
    }
}

#[test]
fn a_shot_takes_its_cameras_its_lights_and_its_cloth() {
    let folder = Folder::new();
    let scene = folder.scene(
        r#"cuts = [[0.25, "close"]]
        fps = 5
        cameras.close = { position = [0, 1, 1], look_at = [1, 1, 1], fov = 30 }
        light.key = { kind = "spot", position = [0, 4, 0], intensity = 2, color = '#f00', angle = 45 }
        light.fill.kind = "ambient"
        cloth.cape = { resolution = [4, 4] }
        particles.dust = {}
        force.weight.kind = "gravity""#,
    );
    let (model, converted) = folder.glb(&scene, &Conversion::default());
    let names: Vec<&str> = model.cameras.iter().map(|camera| &*camera.name).collect();
    assert_eq!(names, ["cuts", "camera", "close"]);
    assert_eq!(
        model.cameras[2].projection,
        Projection::Perspective { fov: 30f32.to_radians(), aspect: Some(16.0 / 9.0) }
    );
    assert_eq!(
        [0.249, 0.25].map(|time| position(&model, "cuts", time)),
        [Vec3::new(0.0, 2.0, 6.0), Vec3::new(0.0, 1.0, 1.0)]
    );
    let looks = |joint| model.skeleton.joints()[anim_skeleton::JointId::index(joint)].rest.rotation * Vec3::NEG_Z;
    assert_close(looks(model.cameras[2].joint), Vec3::X, 1e-6);
    let [key] = &model.lights[..] else { panic!("{:?}", model.lights) };
    assert_close(looks(key.joint), Vec3::NEG_Y, 1e-6);
    assert!(
        matches!(key.beam, Beam::Spot { outer, .. } if outer == PI / 4.0)
            && (key.color, key.intensity) == (Vec3::X, 2.0 * PI)
    );
    for name in ["`fill`", "`dust`", "`cuts`"] {
        assert!(converted.warnings.iter().any(|warning| warning.contains(name)), "{name}: {converted:?}");
    }

    let clip = &model.clips[0];
    let part = &model.parts[0];
    let mut player = Player::new(scene.clone());
    for time in [0.0, 0.6, 3.8] {
        let weight = |target| clip.weight(part.joint, target, clip.locate(time));
        let mesh = part.posed(|_| anim_math::Affine3::IDENTITY, weight, Skinning::Linear).0;
        let particles = player.particles(scene.system(Some("cape")).unwrap(), time).unwrap().particles;
        assert_eq!(particles.len(), mesh.positions().len());
        particles
            .iter()
            .zip(mesh.positions())
            .for_each(|(particle, &point)| assert_close(point, particle.position, 1e-4));
    }
}

#[test]
fn an_obj_gets_its_materials_and_pictures_and_both_plain_formats_name_what_they_lack() {
    let folder = Folder::new();
    let scene = rich_model(&folder);
    for (file, names) in [
        ("plain/a.obj", &["`blink`", "transmission", "occlusion map", "morph targets", "cameras", "motion"][..]),
        ("plain/a.bvh", &["`blink`", "meshes", "cameras", "`CC0`"]),
    ] {
        let warnings = Conversion::default().write(&scene, &folder.path(file)).unwrap().warnings.join("\n");
        names.iter().for_each(|name| assert!(warnings.contains(name), "{name}: {warnings}"));
    }
    let text = fs::read_to_string(folder.path("plain/a.obj")).unwrap();
    let obj = anim_mesh::Obj::parse(&text, |name| fs::read(folder.path("plain").join(name))).unwrap();
    let paint = obj.mesh.paint().unwrap();
    let material = obj.mesh.paint().unwrap().material(0).unwrap();
    assert_eq!(
        (&*material.name, material.color, material.opacity, material.ior),
        ("glass", Vec3::new(1.0, 0.5, 0.25), 0.75, 1.25)
    );
    assert_eq!(material.maps.get(Slot::Normal).unwrap().texture.file().0, png([0, 200, 0]));
    assert!(obj.mesh.triangles().len() == 3 && text.contains("# CC0"));
    assert_close(paint.tints[2], [0.25, 0.5, 0.0], 1e-4);
}

#[test]
fn a_keyed_shape_and_a_subdivided_figure_have_their_surfaces_in_a_glb() {
    let folder = Folder::new();
    let mut model = gltf(&[
        ("VEC4", &[0.0; 12]),
        ("VEC4", &[1.0; 12]),
        ("SCALAR", &[0.0, 4.0]),
        ("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 4.0]),
    ]);
    model.0["nodes"] = json!([{ "mesh": 0, "skin": 0 }, {}]);
    model.0["skins"] = json!([{ "joints": [1] }]);
    model.0["meshes"][0] = json!({ "weights": [0.5], "primitives": [{ "attributes": { "POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2 }, "targets": [{ "POSITION": 0 }] }] });
    let channels = json!([{ "sampler": 0, "target": { "node": 1, "path": "translation" } }]);
    model.0["animations"] = json!([{ "channels": channels, "samplers": [{ "input": 3, "output": 4 }] }]);
    folder.gltf(&model);
    let scene = folder.scene(
        "fps = 4\nfigure.f = { file = 'model.gltf', subdivide = 2 }\nnode.ball.shape.kind = 'sphere'\n\
        curve.'node.ball.shape.radius' = { kind = 'expression', value = '1 + t' }",
    );
    assert_eq!(folder.glb(&scene, &Conversion::default()).1.warnings, [""; 0]);
    let seen = |scene: Scene| {
        let list = Player::new(scene).draw_list(2.5, anim_raster::Size::clamped(8, 8)).unwrap();
        let placed = |own: &anim_raster::Instance| own.mesh.transformed(own.affine);
        let mut meshes: Vec<_> = list.meshes.iter().filter(|own| own.checker.is_none()).map(placed).collect();
        meshes.sort_by_key(|mesh| mesh.triangles().len());
        meshes
    };
    let meshes = seen(scene);
    let copies = seen(Scene::open(folder.path("out.glb")).unwrap());
    assert_eq!((meshes[0].triangles().len(), copies.len()), (24, 2));
    for (mesh, copy) in meshes.iter().zip(&copies) {
        assert!((copy.area() / mesh.area() - 1.0).abs() < 1e-4);
        assert_close(copy.bounds().max, mesh.bounds().max, 1e-5);
    }
}

#[test]
fn a_keyed_shape_keeps_its_steps_and_its_error_is_measured_and_the_clip_runs_to_the_end() {
    let folder = Folder::new();
    let body = "fps = 2\nnode.a.shape.kind = 'box'\ncurve.'node.a.shape.size.y' = ";
    let steps = "{ kind = 'step', keys = [[0, 1], [0.6, 3], [2, 5]] }";
    let (model, converted) = folder.glb(&folder.scene(&format!("{body}{steps}")), &Conversion::default());
    let (clip, part) = (&model.clips[0], &model.parts[0]);
    assert_eq!((converted.worst_error < 1e-6, part.morphs.len(), clip.duration()), (true, 2, 4.0));
    for (time, height) in [(0.5999, 1.0), (0.6, 3.0), (1.9999, 3.0), (2.0, 5.0)] {
        let weight = |target| clip.weight(part.joint, target, clip.locate(time));
        assert_eq!(part.posed(|_| anim_math::Affine3::IDENTITY, weight, Skinning::Linear).0.bounds().size().y, height);
    }
    // A chord of half a second is a sixteenth above the parabola, and a face has half of that.
    let parabola = folder.scene(&format!("{body}{{ kind = 'expression', value = '1 + t * t' }}"));
    assert!((folder.glb(&parabola, &Conversion::default()).1.worst_error - 1.0 / 32.0).abs() < 1e-4);
}
