use anim_math::{Random, Rotation, Transform, Vec3};
use anim_scene::Scene;
use anim_scene::edit::{Command, Editor, Keying, Posture, Saved};

use crate::support::*;

fn editor(body: &str) -> Editor {
    Editor::from_text(repository().join("examples/scene.toml"), &format!("{HEADER}{body}")).unwrap()
}

#[track_caller]
fn after(body: &str, command: Command) -> String {
    let mut editor = editor(body);
    editor.apply(&command).unwrap_or_else(|error| panic!("{error}"));
    editor.text()[HEADER.len()..].to_owned()
}

fn set(path: &str, value: f64, time: f64) -> Command {
    Command::SetNumbers { numbers: vec![(path.to_owned(), value)], time, keying: Keying::IfKeyed }
}

#[test]
fn a_rename_reaches_parents_curves_formulas_cuts_and_joints() {
    let body = "node.a = {}\nnode.ab.parent = 'a' # a\ncamera.target = 'a'\n[curve]\n'node.a.scale' = { kind = 'step', keys = [[0, 1, 1, 1]] }\n\
        'camera.fov' = { kind = 'expression', value = 'node.a.scale.x + node.ab.scale.x * node.a.scale.x' }\n";
    let want = "node.b-1 = {}\nnode.ab.parent = \"b-1\" # a\ncamera.target = \"b-1\"\n[curve]\n\"node.b-1.scale\" = { kind = 'step', keys = [[0, 1, 1, 1]] }\n\
        'camera.fov' = { kind = 'expression', value = \"node.'b-1'.scale.x + node.ab.scale.x * node.'b-1'.scale.x\" }\n";
    let rename = |table: &str| Command::Rename { table: table.to_owned(), name: "b-1".to_owned() };
    assert_eq!(after(body, rename("node.a")), want);
    assert_eq!(after("cuts = [[1, 'a']]\n[cameras.a]", rename("cameras.a")), "cuts = [[1, \"b-1\"]]\n[cameras.b-1]");
    let figure = "[figure.f]\nfile = 'sway.bvh'\n[node.'f/Head']\n[node.hat]\nparent = 'f/Head'";
    assert_eq!(
        after(figure, rename("figure.f")),
        "[figure.b-1]\nfile = 'sway.bvh'\n[node.\"b-1/Head\"]\n[node.hat]\nparent = \"b-1/Head\""
    );
}

#[test]
fn a_delete_takes_what_needs_it_and_frees_what_does_not() {
    let body = "particles.p = {}\nparticles.q = {}\nemitter.e.particles = 'p'\nforce.g = { kind = 'gravity', affects = ['p', 'q'] }\ncurve.'emitter.e.rate' = { kind = 'step', keys = [[0, 1]] }\n";
    assert_eq!(
        after(body, Command::Delete { tables: vec!["particles.p".into()], time: 0.0 }),
        "particles.q = {}\nforce.g = { kind = 'gravity', affects = ['q'] }\n"
    );
}

#[test]
fn a_key_on_a_vector_a_loop_or_a_quaternion_gives_the_value_at_that_time() {
    for curve in [
        "kind = 'linear', keys = [[0, 0, 10, 0], [4, 40, 10, 0]]",
        "kind = 'c2', wrap = true, period = 1, keys = [[0, 0, 10, 0], [1, 10, 10, 0]]",
        "kind = 'slerp', keys = [[0, 0, 0.0871557, 0, 0.9961947]]",
    ] {
        let mut editor = editor(&format!("node.a = {{}}\ncurve.'node.a.rotation' = {{ {curve} }}"));
        editor.apply(&set("node.a.rotation.x", 33.0, 2.5)).unwrap();
        for (path, want) in [("node.a.rotation.x", 33.0), ("node.a.rotation.y", 10.0)] {
            let got = editor.scene().at(2.5).unwrap().number(editor.scene().property(path).unwrap());
            assert!((got - want).abs() < 1e-3, "{got} from {}", editor.text());
        }
    }
}

#[test]
fn a_file_is_saved_in_its_own_encoding_and_line_ends() {
    let folder = Folder::new();
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replacen('\n', "\r\n", 2).into_bytes(),
        |text| text.replace('\n', "\r").into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    for encode in encodings {
        let file = |fov: u32| encode(&format!("{HEADER}# café\ncamera.fov = {fov}\n"));
        let mut editor = Editor::open(folder.write("shot.toml", file(30))).unwrap();
        editor.apply(&set("camera.fov", 50.0, 0.0)).unwrap();
        assert_eq!(
            (editor.save().unwrap(), std::fs::read(folder.path("shot.toml")).unwrap()),
            (Saved::Written, file(50))
        );
    }
}

#[test]
fn saving_in_another_folder_keeps_its_files_in_reach() {
    let folder = Folder::new();
    folder.write("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let mut editor = Editor::open(
        folder.write("shot.toml", format!("{HEADER}node.a.shape = {{ kind = 'mesh', file = 'wedge.obj' }}")),
    )
    .unwrap();
    editor.apply(&set("camera.fov", 50.0, 0.0)).unwrap();
    editor.save_as(folder.path("later/shot.toml")).unwrap();
    editor.undo().unwrap();
    assert_number(editor.scene(), "camera.fov", 0.0, 40.0);
    editor.redo().unwrap();
    assert!(
        Scene::open(folder.path("later/shot.toml")).is_ok()
            && editor.text().contains("\"../wedge.obj\"")
            && !editor.is_modified()
    );
}

#[test]
fn a_setting_is_not_saved_and_lapses_when_its_value_is_edited() {
    let mut editor =
        editor("camera.fov = 30").with_settings(vec!["camera.fov=60".into(), "camera.roll=5".into()]).unwrap();
    editor.apply(&set("camera.fov", 50.0, 0.0)).unwrap();
    assert_number(editor.scene(), "camera.fov", 0.0, 50.0);
    assert_number(editor.scene(), "camera.roll", 0.0, 5.0);
    assert!(editor.text().ends_with("\ncamera.fov = 50"));
}

#[test]
fn what_cannot_be_done_cleanly_is_refused() {
    let mut editor = editor(
        "control.c = {}\nnode.p.position = [2, 0, 0]\nnode.kid.parent = 'p'\ncurve.'node.kid.position.x' = { kind = 'expression', value = 'c' }",
    );
    let delete = |table: &str| Command::Delete { tables: vec![table.to_owned()], time: 0.0 };
    assert!(editor.apply(&delete("control.c")).unwrap_err().message().contains("still needed"));
    assert!(editor.apply(&Command::Rename { table: "node.p".into(), name: "p/2".into() }).is_err());
    editor.apply(&delete("node.p")).unwrap();
    assert_node_at(editor.scene(), "kid", 0.0, [2.0, 0.0, 0.0]);
}

#[test]
fn keying_at_one_time_never_changes_what_was_keyed_at_another() {
    let cast = "figure.moving = { file = 'sway.bvh', scale = 0.01, repeat = true }\n\
        figure.still = { file = 'sway.bvh', scale = 0.01, clip = false }\nnode.'still/Head'.rotation = [0, 90, 0]\nnode.plain = {}\n\
        node.partly = {}\ncurve.'node.partly.rotation.z' = { kind = 'catmull-rom', keys = [[0, 0], [4, 80]] }\n\
        curve.'node.\"moving/Chest\".rotation.y' = { kind = 'linear', keys = [[1, 20]] }";
    let names = ["moving/Hips", "moving/Head", "moving/Chest", "still/Head", "plain", "partly"];
    let local = |editor: &Editor, name: &str, time: f64| -> Transform {
        editor.scene().at(time).unwrap().local_nodes().find(|node| node.0 == name).unwrap().1
    };
    for seed in 0..6 {
        let mut editor = editor(cast);
        let mut random = Random::new(seed);
        let mut keyed = std::collections::BTreeMap::<(&str, &str, u64), Transform>::new();
        for _ in 0..60 {
            let name = names[random.bits() as usize % names.len()];
            let key = ["position", "rotation"][random.bits() as usize % 2];
            let frame = random.bits() % 9;
            let time = frame as f64 / 3.0;
            let table = anim_document::join_path("node", name);
            let path = format!("{table}.{key}");
            let vector = Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0)));
            let mut want = local(&editor, name, time);
            let command = match random.bits() % 4 {
                0 => Command::Key { paths: vec![path], time },
                1 => Command::SetNumbers {
                    numbers: vec![(format!("{path}.x"), vector.x.into())],
                    time,
                    keying: Keying::Auto,
                },
                _ => {
                    let mut posture = Posture { table, ..Posture::default() };
                    match key {
                        "position" => want.translation = *posture.position.insert(vector),
                        _ => want.rotation = *posture.rotation.insert(Rotation::from_scaled_axis(vector)),
                    }
                    Command::Pose { postures: vec![posture], time, keying: Keying::Auto }
                }
            };
            editor.apply(&command).unwrap();
            // One number that is typed keys no others, so its vector is keyed whole after it.
            if let Command::SetNumbers { .. } = command {
                editor
                    .apply(&Command::Key {
                        paths: vec![format!("{}.{key}", anim_document::join_path("node", name))],
                        time,
                    })
                    .unwrap();
                want = local(&editor, name, time);
            }
            keyed.insert((name, key, frame), want);
            for (&(name, key, frame), want) in &keyed {
                let got = local(&editor, name, frame as f64 / 3.0);
                let error = if key == "position" {
                    got.translation.distance(want.translation)
                } else {
                    got.rotation.angle_to(want.rotation)
                };
                assert!(error < 5e-4, "{name} {key} at {frame} is off by {error} after {command:?}\n{}", editor.text());
            }
        }
    }
}

#[test]
fn an_additive_curve_turns_a_joint_about_its_own_axes_and_is_only_for_joints() {
    let figure = "figure.f = { file = 'sway.bvh' }\n";
    let curve = "kind = 'auto-clamped', additive = true, keys = [[0, 0, 0, 0], [2, 0, 40, 0]]";
    let head =
        |body: &str| editor(body).scene().at(1.0).unwrap().local_nodes().find(|node| node.0 == "f/Head").unwrap().1;
    let under = head(figure);
    let over = head(&format!(
        "{figure}curve.'node.\"f/Head\".rotation' = {{ {curve} }}\ncurve.'node.\"f/Head\".position' = {{ {curve} }}"
    ));
    assert!(over.rotation.angle_to(under.rotation * Rotation::from_axis_angle(Vec3::Y, 20f32.to_radians())) < 1e-5);
    assert_close(over.translation, under.translation + Vec3::Y * 20.0, 1e-4);
    let plain = Folder::new().compile(&format!("node.a = {{}}\ncurve.'node.a.position' = {{ {curve} }}"), &[]);
    assert!(plain.unwrap_err().message().contains("for a figure's joints"));
}

#[test]
fn an_auto_clamped_curve_starts_and_ends_at_rest_and_never_overshoots() {
    let scene = scene("curve.'camera.roll' = { kind = 'auto-clamped', keys = [[0, 0], [2, 8], [2.2, 9], [4, 9]] }");
    let roll = |time: f64| scene.at(time).unwrap().number(scene.property("camera.roll").unwrap());
    assert!(roll(1e-3) < 1e-5 && roll(3.0) == 9.0);
    assert!((0..400).all(|step| roll(f64::from(step) / 100.0) <= roll(f64::from(step + 1) / 100.0)));
}

#[test]
fn a_liquid_starts_where_its_node_is() {
    let body = "node.tub = { position = [5, 0, 0], scale = [2, 1, 1] }\nliquid.p = { node = 'tub', min = [0, 0, 0], max = [0.2, 0.1, 0.1], spacing = 0.1 }";
    let places: Vec<f32> = particles(&scene(body), 0.0).iter().map(|own| (own.position.x * 100.0).round()).collect();
    assert_eq!(places, [505.0, 515.0, 525.0, 535.0]);
}

#[test]
fn an_edit_that_was_prepared_apart_is_refused_once_the_scene_has_changed() {
    let mut editor = editor("camera.fov = 30");
    let edits = [40.0, 50.0].map(|fov| editor.detached().prepare(&set("camera.fov", fov, 0.0)).unwrap());
    assert_eq!(edits.map(|edit| editor.commit(edit).is_ok()), [true, false]);
    assert_number(editor.scene(), "camera.fov", 0.0, 40.0);
}
