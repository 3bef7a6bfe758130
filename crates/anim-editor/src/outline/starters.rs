//! The value that a key gets when it is first given one, as TOML.

use anim_document::edits;
use anim_model::property::Takes;
use anim_scene::edit::{Editor, Keyframe};
use toml_edit::{Array, Value};

use super::names::names_for;

const TETRAHEDRON: &str =
    "vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]";

fn first_name(editor: &Editor, path: &[String], key: &str) -> String {
    edits::quoted(names_for(editor, path, key).unwrap_or_default().first().map_or("", String::as_str))
}

/// A table inside another, of a `kind` if it has kinds, with the keys that it cannot be without.
pub(super) fn first_table(editor: &Editor, path: &[String], kind: Option<&str>) -> String {
    let keys = match kind.unwrap_or(&path[path.len() - 1]) {
        "lathe" => "profile = [[0, 0], [0.3, 0], [0.4, 0.5], [0.2, 1], [0, 1]]".to_owned(),
        "text" => "text = \"Text\"".to_owned(),
        "mesh" => TETRAHEDRON.to_owned(),
        "copies" => "count = 3, step = [1.5, 0, 0]".to_owned(),
        "skin" => format!("figure = {}", first_name(editor, path, "figure")),
        "trigger" => format!("particles = {}", first_name(editor, path, "particles")),
        "fill" => "shape = { kind = \"sphere\", radius = 0.2 }, position = [0, 1, 0]".to_owned(),
        _ => String::new(),
    };
    let keys: Vec<String> =
        kind.map(|kind| format!("kind = \"{kind}\"")).into_iter().chain([keys]).filter(|own| !own.is_empty()).collect();
    if keys.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", keys.join(", ")) }
}

/// For `key`, which is at or inside the setting at `path`, while the playhead is at `time`.
pub(crate) fn first_value(editor: &Editor, path: &[String], key: &str, takes: &Takes, time: f64) -> String {
    let name = |key: &str| first_name(editor, path, key);
    let strip = || editor.film()?.strips().get(path.get(1)?.parse::<usize>().ok()?);
    let own = || editor.curve_at(path.get(1)?).ok().map(|curve| curve.animation.ids().count());
    let text = match (key, takes) {
        ("start_slope" | "end_slope" | "acceleration" | "start", _) if path[0] == "curve" => {
            return own().filter(|&count| count > 1).map_or("0".to_owned(), |count| edits::list_of(vec![0.0; count]));
        }
        ("to" | "duration", _) if path[0] == "shot" => {
            return edits::number(strip().map_or(1.0, |own| own.duration + if key == "to" { own.from } else { 0.0 }));
        }
        ("start" | "end" | "release" | "time" | "from" | "launch" | "reference", _) => {
            return edits::number(Keyframe::tidy_time(time));
        }
        ("rotation" | "position", Takes::Other) => return format!("{{ {} = [0, 0, 0] }}", name(key)),
        ("map", _) => return format!("{{ {} = {} }}", name(key), name("source")),
        (_, Takes::Node | Takes::System) => return name(key),
        (_, Takes::Texts | Takes::Tables(_)) | ("cuts" | "markers" | "bursts" | "mend", _) => {
            return format!("[{}]", next_item(editor, path, key, &Array::new(), time));
        }
        ("path", _) => "[[0, 0, 0], [0, 0, 2], [2, 0, 4]]",
        ("colors" | "color_over_life", _) => "[\"#ffd27f\", \"#d8403a\"]",
        ("opacity_over_life" | "size_over_life" | "trim", _) => {
            if key == "trim" {
                "[0, 1]"
            } else {
                "[1, 0]"
            }
        }
        ("pins" | "corners", _) => "[0]",
        ("set", _) => "[\"render.exposure=0\"]",
        ("title" | "subtitle", _) => "\"Title\"",
        ("texture_repeat", _) => "[1, 1]",
        ("fog", _) => "[10, 30]",
        ("x" | "y" | "z" | "limits", _) => "[-90, 90]",
        ("radius", Takes::Numbers { components: [_, _], .. }) => "[0.02, 0.04]",
        (_, Takes::Numbers { components: ["r", ..], .. }) => "\"#ffffff\"",
        (_, Takes::Numbers { components: [_, _], .. }) => "[1, 2]",
        (_, Takes::Numbers { components: [_, _, _], .. }) => "[0, 0, 0]",
        ("subdivide" | "period", _) => "2",
        ("ior", _) => "1.5",
        ("roughness", _) => "0.5",
        ("density", _) => "1000",
        ("spacing" | "rolling_friction" | "depth", _) => "0.1",
        ("frame_time", _) => "0.04",
        ("focus" | "height" | "shadow_reach" | "substeps" | "count", _) => "5",
        ("min", _) => "0",
        _ => "1",
    };
    text.to_owned()
}

/// One more for a `list`: a name that it lacks, what comes at `time`, or a step on from its last.
pub(crate) fn next_item(editor: &Editor, path: &[String], key: &str, list: &Array, time: f64) -> String {
    let now = edits::number(Keyframe::tidy_time(time));
    let names = names_for(editor, path, key).unwrap_or_default();
    let unused = names.iter().find(|name| !list.iter().any(|own| own.as_str() == Some(name))).or(names.first());
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|own| own as f64));
    let point = |back: usize| {
        list.get(list.len().checked_sub(back)?)?.as_array()?.iter().map(number).collect::<Option<Vec<f64>>>()
    };
    match (key, list.iter().last()) {
        ("cuts", _) => format!("[{now}, {}]", edits::quoted(names.last().map_or("camera", String::as_str))),
        ("markers", _) => format!("[{now}, \"marker {}\"]", list.len() + 1),
        ("bursts", _) => format!("[{now}, 100]"),
        ("creases", None) => "{ edge = [0, 1] }".to_owned(),
        ("path" | "points" | "profile", _) => {
            let ends = point(1).unwrap_or_default().into_iter().zip(point(2).unwrap_or_default());
            edits::list_of(ends.map(|(last, before)| {
                edits::rounded(if key == "profile" { last.midpoint(before) } else { 2.0 * last - before })
            }))
        }
        (_, None | Some(Value::String(_))) if !names.is_empty() || list.is_empty() => {
            edits::quoted(unused.map_or("", String::as_str))
        }
        (_, last) => {
            let mut next = last.cloned().unwrap_or(Value::from(0));
            next.decor_mut().clear();
            let times = next.as_inline_table_mut().into_iter().flat_map(|table| table.iter_mut());
            for (_, value) in times.filter(|(key, _)| ["time", "from", "to"].contains(&key.get())) {
                *value = number(value).map_or(value.clone(), |time| Value::from(time + 1.0));
            }
            next.to_string()
        }
    }
}
