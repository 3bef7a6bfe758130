//! Models as other programs write them, and the files that they name.

use anim_math::Vec3;
use anim_mesh::Slot;
use anim_raster::{DrawList, Size};
use anim_scene::edit::Editor;
use anim_scene::export::Conversion;
use anim_scene::{Document, Player, Scene};
use serde_json::json;

use crate::support::*;

const TRIANGLE: &str = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";

fn drawn(scene: &Scene) -> DrawList {
    Player::new(scene.clone()).draw_list(0.0, Size::clamped(64, 36)).unwrap()
}

fn has_picture(mesh: &anim_mesh::Mesh) -> bool {
    mesh.paint().unwrap().material(0).unwrap().maps.get(Slot::Color).is_some()
}

#[test]
fn a_picture_is_found_as_another_machine_named_it() {
    for (written, real) in [
        (r"C:\Users\x\a.png", "pack/a.png"),
        (r"D:\work\Maps\Wood\A.PNG # oak", "pack/maps/wood/a.png"),
        ("/home/nobody/art/a b.png", "pack/Textures/A B.png"),
        ("-s 2 2 1 a #1.png", "pack/a #1.png"),
        ("a.png #oak", "textures/a.png"),
    ] {
        let folder = Folder::new();
        folder.write(real, png([255, 0, 0]));
        folder.write("pack/M.MTL", format!("newmtl m\nmap_Kd {written}"));
        let scene = Scene::open(folder.write("pack/m.obj", TRIANGLE)).unwrap();
        let (model, converted) = folder.glb(&scene, &Conversion::default());
        assert!(scene.warnings().is_empty() && has_picture(&model.parts[0].mesh), "{written}: {converted:?}");
    }
}

#[test]
fn a_picture_from_elsewhere_is_drawn_but_is_copied_only_if_its_folder_is_allowed() {
    let folder = Folder::new();
    let private = folder.write("Pictures/me.png", png([1, 2, 3]));
    let mut names = vec![("../Pictures/me.png".to_owned(), "Pictures"), (private.display().to_string(), "Pictures")];
    folder.write("pack/.keys/me.png", png([1, 2, 3]));
    names.push((".keys/me.png".to_owned(), "pack/.keys"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&private, folder.path("pack/link.png")).unwrap();
        names.push(("link.png".to_owned(), "Pictures"));
    }
    for (name, place) in names {
        folder.write("pack/m.mtl", format!("newmtl m\nmap_Kd {name}"));
        let mut document = Document::open(folder.write("pack/m.obj", TRIANGLE)).unwrap();
        let scene = Scene::compile(&document).unwrap();
        let (model, converted) = folder.glb(&scene, &Conversion::default());
        assert!(has_picture(&drawn(&scene).meshes[0].mesh) && !has_picture(&model.parts[0].mesh), "{name}");
        assert!(converted.warnings[0].contains("me.png"), "{converted:?}");
        Conversion::default().write(&scene, &folder.path("out/m.obj")).unwrap();
        assert!(files(&folder.path("out"), "png").is_empty());
        document.allow_folder(folder.path(place));
        assert!(has_picture(&folder.glb(&Scene::compile(&document).unwrap(), &Conversion::default()).0.parts[0].mesh));
    }
}

#[test]
fn a_buffer_comes_only_from_the_folder_of_the_model_or_the_scene() {
    let folder = Folder::new();
    let (mut document, bytes) = gltf(&[]);
    folder.write("textures/data.png", bytes);
    document["buffers"][0]["uri"] = json!("../textures/data.png");
    let model = folder.write("pack/m.gltf", document.to_string());
    assert!(Scene::open(&model).unwrap_err().to_string().contains("--allow-folder"));
    assert!(folder.compile("figure.f.file = 'pack/m.gltf'", &[]).is_ok());
    let mut editor = Editor::open_allowing(&model, &[folder.path("textures")]).unwrap();
    editor.refresh().unwrap();
    assert!(editor.files().iter().any(|file| file.ends_with("data.png")));
}

#[test]
fn nodes_that_share_a_name_keep_it_and_can_be_called_by_number() {
    let folder = Folder::new();
    let mut model = gltf(&[]);
    model.0["nodes"] = json!([{ "name": "Hips", "translation": [0, 2, 0] }, { "name": "Hips", "children": [0] }]);
    let names = |scene: &Scene| scene.at(0.0).unwrap().nodes().map(|node| node.0.to_owned()).collect::<Vec<_>>();
    assert_eq!(names(&folder.gltf(&model)), ["Hips#1", "Hips"]);
    let scene = folder.scene(
        "figure.f.file = 'model.gltf'\nnode.hat.parent = 'f/#0'\nlayer.l = { figure = 'f', mask = ['#0', 'Hips#1'] }",
    );
    assert_node_at(&scene, "hat", 0.0, [0.0, 2.0, 0.0]);
}

#[test]
fn a_gltf_mesh_has_its_copies_and_is_flat_without_normals_and_a_channel_needs_no_node() {
    let bent = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.25];
    let folder = Folder::new();
    let mut model = gltf(&[("VEC3", &bent), ("SCALAR", &[0.0, 1.0, 2.0, 3.0])]);
    model.0["meshes"][0]["primitives"][0] =
        json!({ "attributes": { "POSITION": 1 }, "mode": 5, "targets": [{ "POSITION": 1 }] });
    model.0["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    model.0["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let pointing = |pointer: &str| json!({ "sampler": 0, "target": { "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } } });
    let channels = [pointing("/materials/0/emissiveFactor"), pointing("/nodes/0/translation")];
    model.0["animations"] = json!([{ "channels": channels, "samplers": [{ "input": 2, "output": 1 }] }]);
    let scene = folder.gltf(&model);
    assert_node_at(&scene, "a", 0.5, [0.5, 0.0, 0.0]);
    let meshes = drawn(&scene).meshes;
    assert_eq!(
        meshes[..3].iter().map(|own| own.affine.translation).collect::<Vec<_>>(),
        [Vec3::ZERO, Vec3::X, Vec3::Y]
    );
    assert_eq!(meshes[0].mesh.normals(0), [Vec3::Z; 3]);
}

#[test]
fn the_staged_floor_is_below_a_flat_model() {
    let folder = Folder::new();
    let floor = drawn(&Scene::open(folder.write("m.obj", TRIANGLE)).unwrap()).meshes[1].affine.translation.y;
    assert!((-0.01..-1e-4).contains(&floor), "{floor}");
}

#[test]
fn a_scaled_armature_has_the_limbs_of_the_same_figure_in_metres_and_none_to_its_origin() {
    let limbs = |armature: bool| {
        let unit = if armature { 100.0 } else { 1.0 };
        let node = |name: &str, x: f32, y: f32| json!({ "name": name, "translation": [x * unit, y * unit, 0] });
        let mut nodes =
            vec![node("Hips", 0.0, 1.0), node("Spine", 0.0, 0.6), node("Left", 0.1, -0.9), node("Right", -0.1, -0.9)];
        nodes[0]["children"] = json!([1, 2, 3]);
        nodes.extend(armature.then(|| json!({ "name": "Armature", "scale": [0.01, 0.01, 0.01], "children": [0] })));
        let mut model = gltf(&[]);
        model.0["nodes"] = nodes.into();
        drawn(&Folder::new().gltf(&model)).swarms.iter().flat_map(|swarm| swarm.particles.clone()).collect::<Vec<_>>()
    };
    let (scaled, plain) = (limbs(true), limbs(false));
    assert_eq!((scaled.len(), plain.len()), (6, 6));
    for (scaled, plain) in scaled.iter().zip(plain) {
        assert_close(scaled.center, plain.center, 1e-5);
        assert!((scaled.radius / plain.radius - 1.0).abs() < 1e-4);
    }
}

#[test]
fn a_file_of_an_unknown_kind_is_named_as_that_and_its_contents_are_not_shown() {
    let folder = Folder::new();
    for (name, bytes) in
        [("a.c3d", &b"\x02P\x1a\0secret"[..]), ("a.dae", b"<secret/>"), ("a.toml", b"\x89PNG\r\n\x1a\nsecret")]
    {
        let bare = Scene::open(folder.write(name, bytes));
        let named = ["figure.f.file = '{}'", "node.a.shape = { kind = 'mesh', file = '{}' }"]
            .map(|line| folder.compile(&line.replace("{}", name), &[]));
        for error in named.into_iter().chain([bare]).map(|outcome| outcome.unwrap_err().to_string()) {
            assert!(error.contains("`.bvh`") && !error.contains("secret"), "{error}");
        }
    }
    assert!(Scene::open(folder.write("scene.txt", HEADER)).is_ok());
}

#[test]
fn the_editor_saves_over_nothing_that_it_has_read() {
    let folder = Folder::new();
    let read =
        [folder.write("m.obj", TRIANGLE), folder.write("m.mtl", "newmtl m"), folder.write("set.toml", "format = 1")];
    let text = format!("{HEADER}include = 'set.toml'\nnode.a.shape = {{ kind = 'mesh', file = 'm.obj' }}");
    let mut editor = Editor::open(folder.write("shot.toml", text)).unwrap();
    read.iter().for_each(|path| assert!(editor.save_as(path).unwrap_err().to_string().contains("is being read")));
    editor.save_as(folder.path("shot.toml")).unwrap();
}
