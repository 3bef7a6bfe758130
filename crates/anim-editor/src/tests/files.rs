use std::fs::{read_to_string, write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers};

use super::rig::*;

const BALL: &str = "# mine\n[node.ball]\nposition = [0, 1, 0]\n";

fn edited() -> Rig {
    let mut rig = Rig::editor(BALL, "ball");
    rig.enter("node.ball.position.x", "7");
    rig
}

fn on_disk(rig: &Rig, name: &str) -> String {
    read_to_string(rig.path(name)).unwrap().replace(HEADER, "")
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_scene_is_saved_begun_anew_named_and_opened() {
    let mut rig = edited();
    rig.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(on_disk(&rig, "shot.toml"), BALL.replace("[0, 1", "[7, 1"));
    rig.clicks(["File", "New Ctrl+N", "Add", "node", "empty"]);
    rig.press_with(Modifiers::COMMAND, Key::S);
    rig.name_file("shot");
    assert!(rig.shows("is there already"));
    rig.click("Cancel");
    rig.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    rig.name_file("other");
    assert_eq!(on_disk(&rig, "other.toml"), "format = 1\nduration = 4\n\n[node.empty]\n");
    rig.press_with(Modifiers::COMMAND, Key::O);
    rig.clicks(["🗋 shot.toml", "🗀  Open"]);
    rig.assert_has("[7, 1, 0]");
}

#[test]
fn a_dropped_model_is_imported_and_a_dropped_scene_is_opened() {
    let mut rig = Rig::editor("", "scene");
    let mut let_fall = |name: &str, text: &str| {
        write(rig.path(name), text).unwrap();
        let file = Arc::new(Dropped(rig.path(name)));
        rig.harness.input_mut().dropped_files.push(file);
        rig.settle();
        rig.body().to_owned()
    };
    assert!(
        let_fall("wedge.obj", "v 0 0 0\nv 200 0 0\nv 0 100 0\nf 1 2 3")
            .contains("[node.wedge]\nshape = { kind = \"mesh\", file = \"wedge.obj\" }\nscale = [0.01, 0.01, 0.01]")
    );
    let_fall("other.toml", &format!("{HEADER}{BALL}"));
    rig.click("Don't save");
    assert_eq!(rig.body(), BALL);
    write(rig.path("sway.bvh"), include_str!("../../../../examples/sway.bvh")).unwrap();
    rig.press_with(Modifiers::COMMAND, Key::I);
    rig.clicks(["🗋 sway.bvh", "🗀  Open"]);
    rig.assert_has("[figure.sway]\nfile = \"sway.bvh\"\nscale = 0.01");
}

#[test]
fn closing_with_unsaved_work_asks() {
    let mut rig = edited();
    rig.harness.state_mut().ask_to_close();
    rig.settle();
    rig.click("Cancel");
    assert!(!rig.app().files.wants_to_close);
    rig.press(Key::Q);
    rig.click("Save");
    assert!(rig.app().files.wants_to_close && on_disk(&rig, "shot.toml").contains("[7, 1, 0]"));
    assert_eq!(std::fs::read_dir(rig.path("state")).unwrap().count(), 0);
}

#[test]
fn work_is_offered_back_after_a_crash() {
    let Rig { harness, folder } = edited();
    drop(harness);
    let mut rig = Rig::in_folder(folder);
    assert_eq!(rig.body(), BALL);
    rig.click("Bring it back");
    assert!(rig.body().contains("[7, 1, 0]") && rig.app().editor().is_modified() && on_disk(&rig, "shot.toml") == BALL);
}

#[test]
fn a_changed_file_is_loaded_and_a_mistake_in_it_leaves_the_last_good_scene() {
    let mut rig = Rig::editor(BALL, "ball");
    write(rig.path("shot.toml"), format!("{HEADER}[node.ball]\npositon = 1\n")).unwrap();
    rig.until(|rig| rig.shows("did you mean `position`"));
    assert_eq!(rig.body(), BALL);
    write(rig.path("shot.toml"), format!("{HEADER}[node.moon]\n")).unwrap();
    rig.until(|rig| rig.shows("moon") && !rig.shows("did you mean"));
}

#[test]
fn neither_side_of_a_conflict_is_lost_without_a_question() {
    let mut rig = edited();
    write(rig.path("shot.toml"), format!("{HEADER}[node.theirs]\n")).unwrap();
    rig.until(|rig| rig.shows("you have unsaved edits"));
    rig.settle();
    rig.press_with(Modifiers::COMMAND, Key::S);
    rig.click("Cancel");
    assert!(rig.body().contains("[7, 1, 0]") && on_disk(&rig, "shot.toml").contains("theirs"));
    rig.click("Load the file");
    rig.assert_has("theirs");
    rig.press_with(Modifiers::COMMAND, Key::Z);
    rig.assert_has("[7, 1, 0]");
}

#[test]
fn a_movie_is_saved_or_cancelled_while_the_editor_goes_on() {
    let mut rig = Rig::editor(BALL, "scene");
    rig.press_with(Modifiers::COMMAND, Key::M);
    rig.enter("First frame", "5");
    rig.enter("Last frame", "7");
    rig.clicks(["Half", "Draft", "Choose its file..."]);
    rig.name_file("short.apng");
    rig.until(|rig| rig.app().files.export.is_none());
    let movie = std::fs::read(rig.path("short.apng")).unwrap();
    let after = |chunk: &[u8], offset: usize| movie[movie.windows(4).position(|own| own == chunk).unwrap() + offset];
    assert_eq!([after(b"IHDR", 7), after(b"IHDR", 11), after(b"acTL", 7)], [32, 18, 3]);

    rig.enter("Length", "900000");
    rig.press_with(Modifiers::COMMAND, Key::M);
    rig.click("Choose its file...");
    rig.name_file("long.gif");
    rig.press(Key::ArrowRight);
    assert_eq!(rig.app().session.frame(), 1);
    rig.click("Cancel");
    rig.until(|rig| rig.app().files.export.is_none());
    assert_eq!(std::fs::read_dir(rig.path("")).unwrap().count(), 3, "the scene, its copy's folder and the first movie");
}
