use egui::{Key, Modifiers, Pos2, Vec2, vec2};

use super::rig::*;

const FILM: &str = "format = 1\nfps = 10\nsize = [64, 36]\n\n# Red first.\n[[shot]]\nscene = 'red.toml'  # whole\n\n\
    [[shot]]\nscene = 'blue.toml'\nduration = 2\ndissolve = 0.5\n";

fn rig(film: &str) -> Rig {
    let folder = tempfile::tempdir().unwrap();
    for (name, color) in [("red", "#f00"), ("blue", "#00f")] {
        std::fs::write(folder.path().join(format!("{name}.toml")), format!("{HEADER}render.background = '{color}'\n"))
            .unwrap();
    }
    std::fs::write(folder.path().join("shot.toml"), film).unwrap();
    let mut rig = Rig::in_folder(folder);
    rig.press(Key::E);
    rig
}

fn shown(rig: &Rig) -> [u8; 4] {
    rig.pixel(rig.app().viewport.place.unwrap().0.center())
}

fn on_shot(rig: &Rig, index: usize, time: f64) -> Pos2 {
    rig.app().strips.place_of(index, [time; 2]).center()
}

fn seconds(rig: &Rig, seconds: f64) -> Vec2 {
    on_shot(rig, 0, seconds) - on_shot(rig, 0, 0.0)
}

#[test]
fn a_film_plays_and_its_shots_are_trimmed_reordered_and_saved() {
    let mut rig = rig(FILM);
    assert_eq!(shown(&rig), [255, 0, 0, 255]);
    rig.go_to(5.0);
    assert_eq!(shown(&rig), [0, 0, 255, 255]);
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, on_shot(rig, 0, 0.0) + vec2(2.0, 0.0), seconds(rig, 1.0)));
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, on_shot(rig, 1, 4.5) - vec2(2.0, 0.0), seconds(rig, 1.0)));
    assert_eq!(rig.app().editor().scene().duration(), 5.5);
    rig.in_one_step(|rig| rig.drag(LEFT, PLAIN, on_shot(rig, 1, 4.0), seconds(rig, -3.5)));
    rig.press(Key::Home);
    rig.press_with(Modifiers::COMMAND, Key::S);
    let want = "format = 1\nfps = 10\nsize = [64, 36]\n\n[[shot]]\nscene = 'blue.toml'\nto = 3\nfade_in = 0.5\n\n\
        # Red first.\n[[shot]]\nscene = 'red.toml'  # whole\nfrom = 1\nto = 4\n";
    assert_eq!(std::fs::read_to_string(rig.path("shot.toml")).unwrap(), want);
}

#[test]
fn shots_are_added_given_titles_deleted_and_opened_however_they_are_listed() {
    for film in [FILM, "format = 1\nshot = [{ scene = 'red.toml' }, { scene = 'blue.toml' }]\n"] {
        let mut rig = rig(film);
        rig.click("0 (shot)");
        rig.in_one_step(|rig| rig.click("Add a title card"));
        rig.click("1 (shot)");
        rig.enter("shot.1.title", "The end");
        rig.assert_has("title = \"The end\"");
        rig.clicks(["Add a shot...", "🗋 red.toml", "🗀  Open", "0 (shot)"]);
        rig.in_one_step(|rig| rig.press(Key::Delete));
        let strips = rig.app().editor().film().unwrap().strips().to_vec();
        let names: Vec<_> = strips.iter().map(|strip| strip.scene.as_ref()?.0.file_name()?.to_str()).collect();
        assert_eq!(names, [None, Some("red.toml"), Some("blue.toml")]);
        rig.press_with(Modifiers::COMMAND, Key::S);
        rig.clicks(["2 (shot)", "Change", "Open the shot's scene"]);
        rig.assert_has("#00f");
    }
}
