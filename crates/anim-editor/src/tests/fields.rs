use anim_document::split_path;
use anim_model::property::Takes;
use anim_scene::edit::{Command, Editor};

use super::rig::*;
use crate::outline::{first_value, outline, settings};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

#[test]
fn a_warp_shows_its_joints_and_a_change_to_one_keeps_the_others() {
    let warp = "[warp.w]\nfigure = 'f'\ntime = 1\nrotation.Head = [0, 30, 0]\nrotation.Chest = [10, 0, 0]\n";
    let mut rig = Rig::editor(&format!("figure.f.file = '{EXAMPLES}/sway.bvh'\n{warp}"), "w (warp)");
    rig.in_one_step(|rig| rig.enter("warp.w.rotation.Head.1", "45"));
    rig.assert_has("rotation = { Head = [0, 45, 0], Chest = [10, 0, 0] }");
    rig.clicks(["Joint of warp.w.rotation.Chest", "LeftArm", "Remove warp.w.rotation.Head"]);
    rig.assert_has("rotation = { LeftArm = [10, 0, 0] }");
}

#[test]
fn cuts_pins_clips_and_textures_have_lists_and_pickers() {
    let body = format!(
        "cameras.near = {{}}\ncameras.far = {{}}\ncloth.flag.pins = [[0, 0]]  # the pole\nfigure.f.file = '{EXAMPLES}/sway.bvh'\nnode.wall.shape.kind = 'box'\n"
    );
    let mut rig = Rig::editor(&body, "scene");
    rig.go_to(1.0);
    rig.in_one_step(|rig| rig.click("Give cuts"));
    rig.go_to(2.0);
    rig.clicks(["Add to cuts", "cuts.0.1", "near"]);
    rig.assert_has("cuts = [[1, \"near\"], [2, \"far\"]]");
    rig.clicks(["flag (cloth)", "Add to cloth.flag.pins"]);
    rig.enter("cloth.flag.pins.1.0", "31");
    rig.assert_has("pins = [[0, 0], [31, 0]]  # the pole");
    rig.click("f (figure)");
    rig.in_one_step(|rig| rig.clicks(["figure.f.clip", "rest pose"]));
    rig.assert_has("clip = false");
    std::fs::copy(format!("{EXAMPLES}/boards.png"), rig.path("boards.png")).unwrap();
    rig.click("wall");
    rig.in_one_step(|rig| rig.clicks(["node.wall.texture", "🗋 boards.png", "🗀  Open"]));
    rig.assert_has("texture = \"boards.png\"");
    rig.click("Clear node.wall.texture");
    assert!(!rig.body().contains("texture"));
}

#[test]
fn typed_text_stays_text() {
    let mut rig = Rig::editor("node.sign.shape = { kind = 'text', text = 'Open' }\n", "sign");
    rig.enter("node.sign.shape.text", "[1, 2] | \"3\"");
    assert_eq!(
        rig.app().editor().document().root.at(&["node", "sign", "shape"]).unwrap().word("text"),
        Some("[1, 2]\n\"3\"")
    );
}

/// A first value may clash with another key, as a `density` does with a `mass`, but it is never of the wrong form.
#[test]
fn every_key_of_every_example_has_a_first_value_of_its_own_form() {
    let mut tried = std::collections::BTreeSet::new();
    for name in [
        "throw",
        "cape",
        "warp",
        "fireworks",
        "jelly",
        "raft",
        "plume",
        "rocket",
        "water-wheel",
        "campfire",
        "film/film",
    ] {
        let mut editor = Editor::open(format!("{EXAMPLES}/{name}.toml")).unwrap();
        for thing in outline(&editor) {
            for setting in settings(&editor, &thing.table) {
                let path = split_path(&setting.path);
                let is_given = setting.written.is_some()
                    || setting.default_value().is_some()
                    || setting.field.takes == Takes::File;
                if is_given || thing.table == "sound" || !tried.insert((thing.group, setting.label.clone())) {
                    continue;
                }
                let mut values: Vec<String> =
                    setting.choices.iter().take(9).map(|choice| choice.value.clone()).collect();
                values.extend(
                    values
                        .is_empty()
                        .then(|| first_value(&editor, &path, &path[path.len() - 1], &setting.field.takes, 0.5)),
                );
                for value in values {
                    let before = editor.version();
                    let outcome = editor.apply(&Command::Set { path: setting.path.clone(), value: value.clone() });
                    let message = outcome.err().map(|error| error.message().to_owned()).unwrap_or_default();
                    let is_misshapen = [" must be a", " must be `", " needs a `", "expected"]
                        .iter()
                        .any(|words| message.contains(words));
                    assert!(
                        !is_misshapen || message.contains(" to be a ") || message.contains(" to have a "),
                        "{} = {value}: {message}",
                        setting.path
                    );
                    (editor.version() != before).then(|| editor.undo().unwrap());
                }
            }
        }
    }
    assert!(tried.len() > 150, "{}", tried.len());
}
