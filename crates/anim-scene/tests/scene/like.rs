use anim_math::Vec3;
use anim_scene::edit::{Command, Editor, Keying};

use crate::support::*;

const FAMILY: &str = "[node]
third = { like = 'second', shape.kind = 'sphere' }
second = { like = 'first', shape.radius = 0.25, color = '#00ff00' }
base = { position = [0, 0, 7] }
first = { parent = 'base', position = [1, 2, 3], scale = [4, 5, 6], shape = { kind = 'cone', height = 3 }, color = '#ff0000' }
";

#[test]
fn a_node_takes_all_but_its_place_from_the_one_that_it_is_like() {
    let scene = scene(FAMILY);
    for (path, want) in [
        ("second.shape.height", 3.0),
        ("second.shape.radius", 0.25),
        ("second.color.r", 0.0),
        ("third.color.g", 1.0),
        ("third.scale.y", 5.0),
        // Another kind of shape starts afresh.
        ("third.shape.radius", 0.5),
    ] {
        assert_number(&scene, &format!("node.{path}"), 0.0, want);
    }
    assert_node_at(&scene, "third", 0.0, [0.0; 3]);
    assert_eq!(Vec::from_iter(scene.at(0.0).unwrap().nodes().map(|node| node.0)), ["third", "second", "base", "first"]);
}

#[test]
fn a_setting_reaches_followers_and_may_change_a_part_of_what_was_taken() {
    let settings = ["node.first.scale.x=8", "node.second.scale.y=9", "node.third.scale.2=10"];
    let scene = Folder::new().compile(FAMILY, &settings).unwrap();
    for (node, want) in [("first", [8.0, 5.0, 6.0]), ("second", [8.0, 9.0, 6.0]), ("third", [8.0, 9.0, 10.0])] {
        let scale =
            ["x", "y", "z"].map(|axis| scene[scene.property(&format!("node.{node}.scale.{axis}")).unwrap()].value());
        assert_close(Vec3::from(scale.map(|part| part as f32)), want, 0.0);
    }
    let slip = Folder::new().compile(FAMILY, &["node.forth.like=first"]).unwrap_err();
    assert!(slip.message().contains("no node named `forth`"), "{slip}");
}

#[test]
fn circles_unknown_names_and_floods_of_copies_are_refused() {
    let chain: String = (0..40).map(|link| format!("node.n{link}.like = 'n{}'\n", link + 1)).collect();
    let copies: String = (0..1000).map(|copy| format!("node.n{copy}.like = 'a'\n")).collect();
    let flood = format!("node.a.shape = {{ kind = 'mesh', vertices = [{}] }}\n{copies}", "[0, 0, 0],".repeat(1000));
    for (body, want) in [
        ("node.a.like = 'a'", "`a` is like `a`"),
        ("node.a.like = 'b'\nnode.b.like = 'c'\nnode.c.like = 'b'", "circle: `b` is like `c` is like `b`"),
        ("node.lamp = {}\nnode.b.like = 'lmap'", "table named `lmap`"),
        ("node.a.like = 3", "`like` must be text"),
        (&format!("{chain}node.n40 = {{}}"), "limit of 32"),
        (&flood, "limit of 2000000"),
    ] {
        let error = Folder::new().compile(body, &[]).unwrap_err();
        assert!(error.message().contains(want), "{error}");
    }
}

#[test]
fn followers_keep_up_with_the_editor() {
    let mut editor = Editor::from_text("scene.toml", &format!("{HEADER}{FAMILY}")).unwrap();
    let numbers = vec![("node.first.scale.x".to_owned(), 2.0)];
    editor.apply(&Command::SetNumbers { numbers, time: 0.0, keying: Keying::IfKeyed }).unwrap();
    editor.apply(&Command::Rename { table: "node.first".to_owned(), name: "model".to_owned() }).unwrap();
    assert_number(editor.scene(), "node.third.scale.x", 0.0, 2.0);
    let refusal = editor.apply(&Command::Delete { tables: vec!["node.model".to_owned()], time: 0.0 }).unwrap_err();
    assert!(refusal.message().contains("`second` is like it"), "{refusal}");
}

#[test]
fn what_is_laid_over_a_node_changes_only_the_parts_that_it_gives() {
    let folder = Folder::new();
    folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let model = "node.a = { scale = [2, 2, 2], color = '#ff0000', shape = { kind = 'mesh', file = 'flat.obj' } }\n";
    folder.write("model.toml", format!("{HEADER}{model}"));
    let own = "scale.y = 3, color.g = 1, shape.vertices = [[0, 0, 0], [7, 0, 0], [0, 1, 0]], shape.faces = [[0, 1, 2]]";
    for (node, body) in [
        ("b", format!("{model}node.b = {{ like = 'a', {own} }}")),
        ("a", format!("include = 'model.toml'\nnode.a = {{ {own} }}")),
    ] {
        let scene = folder.scene(&body);
        for (path, want) in [("scale.x", 2.0), ("scale.y", 3.0), ("color.r", 1.0), ("color.g", 1.0)] {
            assert_number(&scene, &format!("node.{node}.{path}"), 0.0, want);
        }
        assert_eq!(scene.summary().unwrap().bounds.size().x, 14.0);
    }
}

#[test]
fn an_extruded_follower_stays_subdivided() {
    let text = format!("{HEADER}node.a.shape = {{ kind = 'box', subdivide = 2 }}\nnode.b = {{ like = 'a' }}\n");
    let mut editor = Editor::from_text("scene.toml", &text).unwrap();
    editor.apply(&Command::Extrude { table: "node.b".to_owned(), face: 0 }).unwrap();
    assert_eq!(editor.scene().summary().unwrap().triangles, (6 + 10) * 16 * 2);
}
