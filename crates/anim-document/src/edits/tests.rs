use super::*;
use crate::split_path;

/// Checks an edit with each kind of line end, and that the result is TOML.
#[track_caller]
fn check(before: &str, edit: impl Fn(&mut String), after: &str) {
    for end in ["\n", "\r\n"] {
        let mut text = format!("# top\n{before}").replace('\n', end);
        edit(&mut text);
        assert_eq!(text, format!("# top\n{after}").replace('\n', end));
        text.parse::<toml_edit::DocumentMut>().unwrap();
    }
}

#[test]
fn a_value_is_set_in_the_style_of_its_table() {
    for (before, path, after) in [
        ("[node.a]\nx = 1  # one\n", "node.a.x", "[node.a]\nx = 2  # one\n"),
        ("[node.a]\n  y = 'a # ]' # c\n\n[render]", "node.a.x", "[node.a]\n  y = 'a # ]' # c\n  x = 2\n\n[render]"),
        ("[node]\na = { y = [1, {z = '}'}] }\n", "node.a.x", "[node]\na = { y = [1, {z = '}'}], x = 2 }\n"),
        ("[node]\na = {}\n", "node.a.s.x", "[node]\na = { s.x = 2 }\n"),
        ("[node]\na = {}\n", "node.b.x", "[node]\na = {}\nb = { x = 2 }\n"),
        ("camera.fov = 1\nfps = 3\n", "camera.x", "camera.fov = 1\ncamera.x = 2\nfps = 3\n"),
        ("fps = 3\n[node.a]\n", "duration", "fps = 3\nduration = 2\n[node.a]\n"),
        ("[node.a]\ny = 1\n\n[render]\n", "node.'b c'.x", "[node.a]\ny = 1\n\n[node.\"b c\"]\nx = 2\n\n[render]\n"),
        ("s = \"\"\"\n[a]\\\"\"\"\"\"", "camera.x", "s = \"\"\"\n[a]\\\"\"\"\"\"\n\n[camera]\nx = 2"),
        ("[node.a]\ns.y = 1\nz = 1\n", "node.a.s", "[node.a]\nz = 1\ns = 2\n"),
    ] {
        check(before, |text| set(text, &split_path(path), "2"), after);
    }
}

#[test]
fn what_is_removed_takes_its_line_or_its_comma() {
    for (before, path, after) in [
        ("x = 1\n\n[node.a]\ny = 1 # why\n\n[node.a.s]\nz = 1\n\n[node.b]\n", "node.a", "x = 1\n\n[node.b]\n"),
        ("a = { x = 1, y = 2, z = 3 }", "a.y", "a = { x = 1, z = 3 }"),
        ("a = { x = 1, s.y = 2, s.z = 3 }", "a.s", "a = { x = 1 }"),
    ] {
        check(before, |text| remove(text, &split_path(path)), after);
    }
}

#[test]
fn a_list_keeps_its_layout_and_its_comments() {
    let upright = "k = [\n  1, # one\n  2,\n  3, # three\n]\n";
    for (before, items, after) in [
        ("k = [1,2,  3] # c", "1 5 3", "k = [1,5,  3] # c"),
        ("k = [1, 2]", "7 8 1 2", "k = [7, 8, 1, 2]"),
        ("k = [1, 2]", "1 2 7 8", "k = [1, 2, 7, 8]"),
        ("k = [1, 2, 3]", "1", "k = [1]"),
        (upright, "2 7 3", "k = [\n  2,\n  7, # one\n  3, # three\n]\n"),
        (upright, "1 3", "k = [\n  1, # one\n  3, # three\n]\n"),
        (upright, "1 2 9 3", "k = [\n  1, # one\n  2,\n  9,\n  3, # three\n]\n"),
        (upright, "1 2 3 4 5", "k = [\n  1, # one\n  2,\n  3, # three\n  4,\n  5,\n]\n"),
    ] {
        let items: Vec<String> = items.split(' ').map(str::to_owned).collect();
        check(before, |text| set_list(text, &split_path("k"), &items), after);
    }
}
