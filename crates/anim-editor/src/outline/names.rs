//! What a key can name: things of the scene, or files.

use anim_document::{FileName, Item, ModelKind};
use anim_model::hierarchy::Character;
use anim_scene::edit::Editor;

/// The names that a string may be, where it is the value of `key` at or inside the setting at `path`. None for free text.
pub(crate) fn names_for(editor: &Editor, path: &[String], key: &str) -> Option<Vec<String>> {
    let scene = editor.scene();
    let hierarchy = scene.hierarchy();
    let root = &editor.document().root;
    let members = |group: &str| {
        root.get(group).into_iter().flat_map(|group| &group.entries).map(|entry| entry.key.clone()).collect()
    };
    let systems = || scene.effects().systems.iter().map(|system| system.name.text.clone());
    let table = path.get(..2).and_then(|table| root.at(table));
    let joints = |figure: &Character| figure.skeleton().joints().iter().map(|joint| joint.name.clone()).collect();
    Some(match key {
        "camera" if path[0] == "shot" => editor.film()?.strips().get(path[1].parse::<usize>().ok()?)?.cameras.clone(),
        "camera" | "cuts" => scene.picture().cameras.all().map(|own| own.0.to_owned()).collect(),
        "node" | "parent" | "to" | "target" | "like" | "ground" | "nodes" | "hold" | "holds" => {
            hierarchy.listed.iter().map(|&id| hierarchy.name_of(id).to_owned()).collect()
        }
        "figure" | "light" | "goal" | "emitter" => members(key),
        "particles" | "other" => systems().collect(),
        "affects" => {
            let bodies =
                hierarchy.listed.iter().filter(|&&id| hierarchy.node(id).is_some_and(|node| node.body.is_some()));
            let ragdolls =
                hierarchy.characters.iter().filter(|own| own.table.ragdoll.is_some()).map(|own| own.name.text.clone());
            systems().chain(bodies.map(|&id| hierarchy.name_of(id).to_owned())).chain(ragdolls).collect()
        }
        "mask" if path[0] == "curve" => ["chaikin", "lane-riesenfeld", "four-point"].map(str::to_owned).into(),
        "mask" | "rotation" | "position" | "map" => joints(figure_of(editor, path, table?)?),
        "mend" => anim_skeleton::Mend::WORDS.iter().map(|mend| mend.0.to_owned()).collect(),
        "clip" => {
            let clips = motion_of(editor, path, table?)?.clips.iter().enumerate();
            clips
                .map(|(index, clip)| if clip.name().is_empty() { index.to_string() } else { clip.name().to_owned() })
                .collect()
        }
        "source" => motion_of(editor, path, table?)?.skeleton.joints().iter().map(|joint| joint.name.clone()).collect(),
        _ => return None,
    })
}

fn figure_of<'a>(editor: &'a Editor, path: &[String], table: &Item) -> Option<&'a Character> {
    let name = if path[0] == "figure" { &path[1] } else { table.word("figure")? };
    editor.scene().hierarchy().characters.iter().find(|figure| figure.name.text == name).map(|own| &**own)
}

/// The file that a figure or a layer has its motion from.
fn motion_of<'a>(editor: &'a Editor, path: &[String], table: &Item) -> Option<&'a anim_skeleton::Model> {
    let key = if path[0] == "figure" { "motion" } else { "file" };
    match table.word(key).zip(table.get(key)) {
        Some((name, item)) => {
            editor.scene().assets().model(&FileName::new(name, &item.origin, &editor.document().folder).path)
        }
        None => Some(&figure_of(editor, path, table)?.file.model),
    }
}

/// The kinds of file that the key at `path` takes.
pub(crate) fn extensions_for(path: &[String]) -> &'static [&'static str] {
    match (path[0].as_str(), path[path.len() - 1].as_str()) {
        (_, "texture") => &["png", "jpg", "jpeg", "webp", "bmp", "tga"],
        (_, "font") => &["ttf", "otf"],
        (_, "scene") => ModelKind::OPENED,
        (_, "initial") | ("curve", _) => &["csv", "tsv", "txt"],
        ("light", _) => &["hdr", "png", "jpg", "jpeg", "webp", "bmp", "tga"],
        ("sound", _) => &["wav", "flac", "mp3", "ogg", "m4a", "aac", "aiff"],
        ("figure" | "layer", _) => ModelKind::FIGURES,
        _ => ModelKind::MESHES,
    }
}
