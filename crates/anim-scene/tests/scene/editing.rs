use anim_curves::{Continuity, Handle, Side};
use anim_math::{Random, Rotation, Vec3};
use anim_raster::Camera;
use anim_scene::edit::{Command, Editor, Keying, Recovery, Saved, Template};
use anim_scene::{Document, Scene};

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

/// Any command, about things that the scene has. It need not make sense.
fn any_command(editor: &Editor, random: &mut Random) -> Command {
    let mut pick = |count: usize| random.bits() as usize % count;
    let (scene, things, kinds) = (editor.scene(), editor.outline(), Editor::curve_kinds());
    let numbers: Vec<_> = scene.properties().filter(|(_, property)| property.is_keyable()).collect();
    let curved: Vec<_> =
        numbers.iter().filter_map(|(id, property)| Some((property.path().to_owned(), scene.curve_of(*id)?))).collect();
    let (table, path) = (things[pick(things.len())].table.clone(), numbers[pick(numbers.len())].1.path().to_owned());
    let (name, time, value) =
        (["a", "é \"b\".c", "x-1", "#]"][pick(4)].to_owned(), pick(8) as f64 * 0.25, pick(100) as f64 / 70.0);
    let (keying, position, node) = (
        [Keying::IfKeyed, Keying::Auto, Keying::Always][pick(3)],
        Vec3::splat(value as f32),
        things[pick(things.len())].name.clone(),
    );
    let (settings, curve) = (editor.settings(&table), curved.get(pick(curved.len().max(1))).cloned());
    let setting = &settings[pick(settings.len())];
    let key_time = curve.as_ref().and_then(|(_, curve)| curve.key_times().last().copied()).unwrap_or(time);
    match (pick(17), curve) {
        (0, _) => Command::Add {
            template: Template::ALL[pick(Template::ALL.len())],
            name,
            node: Some(node).filter(|_| pick(2) == 0),
        },
        (1, _) => Command::Delete { table, time },
        (2, _) => Command::Rename { table, name },
        (3, _) => Command::Reparent { table, parent: Some(node).filter(|_| pick(3) > 0), time },
        (4, _) => Command::Move { table, position, time, keying },
        (5, _) => Command::Turn { table, rotation: Rotation::from_scaled_axis(position), time, keying },
        (6, _) => Command::Reach { table, position, time, keying },
        (7, _) => Command::KeyCamera { camera: Camera::looking_at(position + Vec3::Z, Vec3::ZERO), time },
        (8, _) => Command::Reset { path: setting.path.clone() },
        (9, _) => Command::Set {
            path: setting.path.clone(),
            value: setting.choices.get(pick(4)).map_or(value.to_string(), |choice| choice.value.clone()),
        },
        (10, Some((_, curve))) => {
            Command::SetKind { curve: curve.path().to_owned(), kind: kinds[pick(kinds.len())].to_owned() }
        }
        (11, Some((path, _))) => {
            Command::RemoveKeys { paths: vec![path], time: Some(key_time).filter(|_| pick(3) > 0) }
        }
        (12, Some((path, _))) => {
            Command::SetHandle { path, time: key_time, side: Side::Before, handle: Handle { time: -0.1, value } }
        }
        (13, Some((path, _))) => Command::SetContinuity { path, time: key_time, continuity: Continuity::Broken },
        (14 | 15, Some((path, _))) => set(&path, value, time),
        _ => Command::SetNumbers { numbers: vec![(path, value)], time, keying },
    }
}

fn numbers(scene: &Scene) -> Vec<(String, u64)> {
    let Ok(state) = scene.at(0.7) else { return Vec::new() };
    scene
        .properties()
        .filter(|(_, property)| property.is_keyable())
        .map(|(id, property)| (property.path().to_owned(), state.number(id).to_bits()))
        .collect()
}

#[test]
fn after_any_commands_the_scene_is_that_of_the_text_and_as_many_undos_restore_every_byte() {
    let mut done = 0;
    for (seed, name) in (0..).zip(["arm", "train", "curves", "fountain", "encore", "warp", "boxes", "hand"].repeat(3)) {
        let path = repository().join(format!("examples/{name}.toml"));
        let text = std::fs::read_to_string(&path)
            .unwrap()
            .replace('\r', "")
            .replace('\n', if seed % 3 == 0 { "\r\n" } else { "\n" });
        let (mut editor, mut random, mut texts) =
            (Editor::from_text(&path, &text).unwrap(), Random::new(seed), vec![text]);
        for _ in 0..40 {
            let command = any_command(&editor, &mut random);
            let outcome = editor.apply(&command);
            editor.seal();
            let fresh = Scene::compile(&Document::parse(&path, editor.text()).unwrap())
                .unwrap_or_else(|error| panic!("{command:?}\n{error}"));
            assert!(numbers(&fresh) == numbers(editor.scene()), "{command:?}");
            if texts.last().unwrap() != editor.text() {
                outcome.unwrap();
                texts.push(editor.text().to_owned());
            } else if let Err(error) = outcome {
                let is_bad_toml = ["duplicate", "expected", "invalid", "missing", "unclosed"]
                    .iter()
                    .any(|word| error.message().starts_with(word));
                assert!(!is_bad_toml, "{command:?}\n{error}");
            }
        }
        done += texts.len();
        for text in texts.iter().rev().skip(1) {
            editor.undo().unwrap();
            assert_eq!(editor.text(), text);
        }
        texts.iter().for_each(|_| editor.redo().unwrap());
        assert_eq!(editor.text(), texts.last().unwrap());
    }
    assert!(done > 400, "only {done} commands did anything");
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
        after(body, Command::Delete { table: "particles.p".into(), time: 0.0 }),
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
fn unsaved_work_is_offered_only_once_its_editor_has_gone() {
    let (folder, mut editor) = (Folder::new(), editor(""));
    let (mut first, second) = (Recovery::new(folder.path("state")), Recovery::new(folder.path("state")));
    editor.apply(&set("camera.fov", 50.0, 0.0)).unwrap();
    first.keep(&editor).unwrap();
    assert!(second.find(&editor).is_none());
    drop(first);
    let elsewhere = Editor::empty(folder.path("untitled.toml")).unwrap();
    let back = elsewhere.with_recovered(&second.find(&elsewhere).unwrap()).unwrap();
    assert_eq!((back.text(), back.path()), (editor.text(), editor.path()));
}

#[test]
fn recovered_work_is_not_saved_over_later_changes_to_its_file() {
    for (later, want) in [("", Saved::Written), ("node.precious = {}", Saved::WouldOverwrite)] {
        let folder = Folder::new();
        let mut editor = Editor::open(folder.write("shot.toml", HEADER)).unwrap();
        editor.apply(&set("camera.fov", 50.0, 0.0)).unwrap();
        Recovery::new(folder.path("state")).keep(&editor).unwrap();
        let editor = Editor::open(folder.write("shot.toml", format!("{HEADER}{later}"))).unwrap();
        let work = Recovery::new(folder.path("state")).find(&editor).unwrap();
        assert_eq!(editor.with_recovered(&work).unwrap().save().unwrap(), want);
    }
}

#[test]
fn what_cannot_be_done_cleanly_is_refused_or_warned_of() {
    let mut editor = editor(
        "control.c = {}\nnode.p.position = [2, 0, 0]\nnode.kid.parent = 'p'\ncurve.'node.kid.position.x' = { kind = 'expression', value = 'c' }",
    );
    let delete = |table: &str| Command::Delete { table: table.to_owned(), time: 0.0 };
    assert!(editor.apply(&delete("control.c")).unwrap_err().message().contains("still needed"));
    assert!(editor.apply(&Command::Rename { table: "node.p".into(), name: "p/2".into() }).is_err());
    assert!(editor.apply(&delete("node.p")).unwrap().unwrap().message().contains("`kid` has moved"));
}
