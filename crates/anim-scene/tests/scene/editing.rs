use anim_scene::Scene;
use anim_scene::edit::{Command, Editor, Keying, Saved};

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
fn what_cannot_be_done_cleanly_is_refused_or_warned_of() {
    let mut editor = editor(
        "control.c = {}\nnode.p.position = [2, 0, 0]\nnode.kid.parent = 'p'\ncurve.'node.kid.position.x' = { kind = 'expression', value = 'c' }",
    );
    let delete = |table: &str| Command::Delete { table: table.to_owned(), time: 0.0 };
    assert!(editor.apply(&delete("control.c")).unwrap_err().message().contains("still needed"));
    assert!(editor.apply(&Command::Rename { table: "node.p".into(), name: "p/2".into() }).is_err());
    assert!(editor.apply(&delete("node.p")).unwrap().unwrap().message().contains("`kid` has moved"));
}
