use std::path::PathBuf;
use std::time::Duration;

use anim_curves::Key as Point;
use anim_math::Vec3;
use anim_scene::edit::Editor;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::viewport::Screen;
use crate::{App, Options};

pub(super) const HEADER: &str = "format = 1\nduration = 4\nfps = 10\nrender.size = [64, 36]\n";
pub(super) const FRONT: &str = "camera = { position = [0, 1, 6], look_at = [0, 1, 0] }\n";
pub(super) const LEFT: PointerButton = PointerButton::Primary;
pub(super) const RIGHT: PointerButton = PointerButton::Secondary;
pub(super) const PLAIN: Modifiers = Modifiers::NONE;

pub(super) struct Rig {
    pub(super) harness: Harness<'static, App>,
    pub(super) folder: tempfile::TempDir,
}

impl Rig {
    /// The viewer as it opens, on a file of `body`.
    pub(super) fn viewer(body: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("shot.toml"), format!("{HEADER}{body}")).unwrap();
        Self::in_folder(folder)
    }

    pub(super) fn in_folder(folder: tempfile::TempDir) -> Self {
        let options = Options { recovery: Some(folder.path().join("state")), ..Options::default() };
        let mut app = App::new(Editor::open(folder.path().join("shot.toml")).unwrap(), options);
        app.session.clock.go_to(0);
        // Otherwise the load on the machine would decide which commands are waited for.
        app.session.backlog.patience = Duration::MAX;
        let builder = Harness::builder().with_size(vec2(1200.0, 900.0)).with_step_dt(0.02).with_max_steps(1000);
        let mut rig = Self { harness: builder.build_ui_state(|ui, app: &mut App| app.show(ui), app), folder };
        rig.settle();
        rig
    }

    /// The editor with its panels up, and the row called `selected` clicked.
    pub(super) fn editor(body: &str, selected: &str) -> Self {
        let mut rig = Self::viewer(body);
        rig.press(Key::E);
        rig.click(selected);
        rig
    }

    /// The same, with the graph in place of the dope sheet.
    pub(super) fn graph(body: &str, selected: &str) -> Self {
        let mut rig = Self::editor(body, selected);
        rig.click("Curves");
        rig
    }

    pub(super) fn undo(&mut self) {
        self.press_with(Modifiers::COMMAND, Key::Z);
    }

    /// Checks that `gesture` changes the text, as one step.
    #[track_caller]
    pub(super) fn in_one_step(&mut self, gesture: impl FnOnce(&mut Self)) {
        let before = self.body().to_owned();
        gesture(self);
        let after = self.body().to_owned();
        assert_ne!(before, after, "{:?}", self.app().session.message);
        self.undo();
        assert_eq!(self.body(), before);
        self.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(self.body(), after);
    }

    /// Pastes what was last copied, as the system's clipboard would give it back.
    pub(super) fn paste(&mut self, modifiers: Modifiers) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.send(Event::Paste(self.app().clipboard.text.clone()));
        self.send(Event::ModifiersChanged(PLAIN));
    }

    /// Chooses the item of an open menu that starts with `label`, before its shortcut.
    #[track_caller]
    pub(super) fn choose(&mut self, label: &str) {
        let found = self.harness.query_all_by_label_contains(label).next_back();
        self.click_at(found.unwrap_or_else(|| panic!("there is no `{label}`")).rect().center(), PLAIN);
    }

    pub(super) fn key_times(&self, curve: &str) -> Vec<f64> {
        self.app().editor().curve_at(curve).map(|curve| curve.key_times()).unwrap_or_default()
    }

    pub(super) fn app(&self) -> &App {
        self.harness.state()
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The scene's text after the header.
    pub(super) fn body(&self) -> &str {
        self.app().editor().text().trim_start_matches(HEADER)
    }

    #[track_caller]
    pub(super) fn assert_has(&self, part: &str) {
        assert!(self.body().contains(part), "no `{part}` in:\n{}\n{:?}", self.body(), self.app().session.message);
    }

    pub(super) fn number(&self, path: &str, time: f64) -> f64 {
        let scene = self.app().editor().scene();
        scene.at(time).unwrap().number(scene.property(path).unwrap())
    }

    pub(super) fn place(&self, table: &str, time: f64) -> Vec3 {
        self.app().editor().scene().at(time).unwrap().placement_of(table).unwrap().position()
    }

    /// Shows frames until the other threads have made `is_done` true.
    #[track_caller]
    pub(super) fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..60_000 {
            self.harness.step();
            if is_done(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        panic!("it never happened");
    }

    /// Until the picture is that of the scene as it is.
    pub(super) fn settle(&mut self) {
        self.harness.run_steps(3);
        self.until(|rig| !rig.app().is_drawing() || rig.app().session.clock.is_playing);
    }

    pub(super) fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    pub(super) fn press(&mut self, key: Key) {
        self.press_with(PLAIN, key);
    }

    pub(super) fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub(super) fn shows(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    /// The centre of the last widget with that label, which is the one in a menu if one is open.
    #[track_caller]
    pub(super) fn center(&self, label: &str) -> Pos2 {
        // In a menu, an arrow or the room for a shortcut follows the label.
        [format!("{label} ⏵"), format!("{label} "), label.to_owned()]
            .iter()
            .find_map(|label| Some(self.harness.query_all_by_label(label).next_back()?.rect()))
            .unwrap_or_else(|| panic!("there is no `{label}`"))
            .center()
    }

    #[track_caller]
    pub(super) fn click(&mut self, label: &str) {
        // A field may be below the end of its panel.
        let hidden = self.harness.query_all_by_label(label).next_back().filter(|own| own.rect().bottom() > 850.0);
        if hidden.map(|widget| widget.scroll_to_me()).is_some() {
            self.harness.run_steps(30);
        }
        self.click_at(self.center(label), PLAIN);
    }

    #[track_caller]
    pub(super) fn clicks<const N: usize>(&mut self, labels: [&str; N]) {
        for label in labels {
            self.click(label);
        }
    }

    pub(super) fn click_at(&mut self, place: Pos2, modifiers: Modifiers) {
        self.drag(LEFT, modifiers, place, Vec2::ZERO);
    }

    /// Drags in three moves.
    pub(super) fn drag(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, by: Vec2) {
        let press = |pos: Pos2, pressed: bool| Event::PointerButton { pos, button, pressed, modifiers };
        let moves =
            (1..=3u8).filter(|_| by != Vec2::ZERO).map(|step| Event::PointerMoved(from + by * f32::from(step) / 3.0));
        let start = [Event::PointerMoved(from), Event::ModifiersChanged(modifiers), press(from, true)];
        for event in start.into_iter().chain(moves).chain([press(from + by, false), Event::ModifiersChanged(PLAIN)]) {
            self.harness.event(event);
            self.harness.step();
        }
        self.settle();
    }

    /// Replaces what a field holds, and presses Enter.
    #[track_caller]
    pub(super) fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.press_with(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.to_owned()));
        self.press(Key::Enter);
    }

    /// Replaces the name that the file dialog suggests, and presses Enter.
    pub(super) fn name_file(&mut self, name: &str) {
        self.press_with(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(name.to_owned()));
        self.press(Key::Enter);
    }

    /// Moves the playhead by the time slider.
    pub(super) fn go_to(&mut self, time: f64) {
        self.click_at(self.on_slider(time), PLAIN);
    }

    pub(super) fn on_slider(&self, time: f64) -> Pos2 {
        let track = self.app().timeline.track.unwrap();
        track.left_center() + vec2(track.width() * (time / self.app().editor().scene().duration()) as f32, 0.0)
    }

    /// Where a number's curve would have a key.
    #[track_caller]
    pub(super) fn on_graph(&self, path: &str, time: f64, value: f64) -> Pos2 {
        let graph = &self.app().graph;
        graph
            .axes
            .place(graph.channels.iter().find(|channel| channel.path == path).unwrap().spot(Point::new(time, value)))
    }

    pub(super) fn on_screen(&self, point: impl Into<Vec3>) -> Pos2 {
        let camera = self.app().pictures.latest.as_ref().unwrap().camera;
        let rect = self.app().viewport.place.unwrap().0;
        Screen { camera, rect }.of(point.into()).unwrap().0
    }

    /// The colour of the picture, at a place in the window.
    pub(super) fn pixel(&self, place: Pos2) -> [u8; 4] {
        let pixel = place - self.app().viewport.place.unwrap().0.min;
        self.app().pictures.latest.as_ref().unwrap().image.pixel(pixel.x as u32, pixel.y as u32)
    }
}

#[track_caller]
pub(super) fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want}");
}
