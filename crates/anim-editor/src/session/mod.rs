//! What the panels share: the scene that is being edited, the time, and what is selected.

mod commands;

use anim_document::split_path;
use anim_scene::edit::{Command, Editor, Keying};
use anim_scene::{Diagnostic, Scene};
use anim_skeleton::JointId;

use crate::clock::Clock;
use crate::errand::Waker;
use commands::{Backlog, Pending};

pub(crate) struct Session {
    pub(crate) editor: Editor,
    /// How many other files were open before this one.
    opened: u64,
    pub(crate) clock: Clock,
    /// The paths of tables, in the order in which they were chosen. That of the top level is empty.
    selection: Vec<String>,
    /// Counts the times that something has been chosen.
    choices: u64,
    pub(crate) keys_automatically: bool,
    pub(crate) simulates: bool,
    /// Whether each key is shown held until the next.
    pub(crate) is_stepped: bool,
    stepped: Option<(Revision, Scene)>,
    /// Shown over the picture until the next edit.
    pub(crate) message: Option<String>,
    pending: Option<Pending>,
    pub(crate) backlog: Backlog,
    waker: Waker,
}

/// Differs for each state of the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    pub(crate) file: u64,
    edit: u64,
}

impl Session {
    pub(crate) fn new(editor: Editor, waker: &Waker) -> Self {
        Self {
            editor,
            opened: 1,
            clock: Clock::new(),
            selection: Vec::new(),
            choices: 0,
            keys_automatically: false,
            simulates: true,
            is_stepped: false,
            stepped: None,
            message: None,
            pending: None,
            backlog: Backlog::default(),
            waker: waker.clone(),
        }
    }

    pub(crate) fn replace(&mut self, editor: Editor) {
        self.editor = editor;
        self.opened += 1;
        self.choose_all([]);
        self.message = None;
        self.pending = None;
        self.backlog.clear();
        self.clock.range = None;
        self.clock.go_to(0);
    }

    pub(crate) fn scene(&self) -> &Scene {
        self.editor.scene()
    }

    /// The scene as the viewport shows it.
    pub(crate) fn shown(&mut self) -> Scene {
        let revision = self.revision();
        self.stepped.take_if(|known| known.0 != revision || !self.is_stepped);
        let scene = self.editor.scene();
        if self.is_stepped { &self.stepped.get_or_insert_with(|| (revision, scene.stepped())).1 } else { scene }.clone()
    }

    pub(crate) fn revision(&self) -> Revision {
        Revision { file: self.opened, edit: self.editor.version() }
    }

    pub(crate) fn frame(&self) -> u32 {
        self.clock.frame().min(self.scene().frames() - 1)
    }

    pub(crate) fn time(&self) -> f64 {
        self.scene().time_of(self.frame())
    }

    /// The frame that is nearest to a time.
    pub(crate) fn frame_at(&self, time: f64) -> u32 {
        ((time * self.scene().fps()).round() as u32).min(self.scene().frames() - 1)
    }

    /// The table that was chosen last.
    pub(crate) fn active(&self) -> &str {
        self.selection.last().map_or("", String::as_str)
    }

    pub(crate) fn selection(&self) -> &[String] {
        &self.selection
    }

    pub(crate) fn is_selected(&self, table: &str) -> bool {
        self.active() == table || self.selection.iter().any(|own| own == table)
    }

    /// The selected nodes and figures.
    pub(crate) fn frames(&self) -> impl DoubleEndedIterator<Item = JointId> {
        self.selection.iter().filter_map(|table| self.scene().hierarchy().frame_of(&split_path(table)))
    }

    /// Changes whenever anything is chosen, even what was selected already.
    pub(crate) fn choices(&self) -> u64 {
        self.choices
    }

    pub(crate) fn choose_all(&mut self, tables: impl IntoIterator<Item = String>) {
        self.selection = tables.into_iter().filter(|table| !table.is_empty()).collect();
        self.choices += 1;
    }

    /// If it `extends` the selection, a table that is in that already leaves it.
    pub(crate) fn choose(&mut self, table: &str, extends: bool) {
        let was_selected = self.is_selected(table);
        let others = std::mem::take(&mut self.selection).into_iter().filter(|own| extends && own != table);
        self.choose_all(others.chain((!(extends && was_selected)).then(|| table.to_owned())));
    }

    /// The table of the selected camera, or else of the one that is in use.
    pub(crate) fn camera_table(&self) -> String {
        let cameras = &self.scene().picture().cameras;
        if cameras.of_table(self.active()).is_some() { self.active().to_owned() } else { cameras.table_at(self.time()) }
    }

    /// The paths of that camera's position, aim and roll.
    pub(crate) fn camera_paths(&self) -> Vec<String> {
        let camera = self.scene().picture().cameras.of_table(&self.camera_table());
        camera
            .into_iter()
            .flat_map(|camera| camera.pose_numbers())
            .map(|id| self.scene()[id].path().to_owned())
            .collect()
    }

    /// The markers, in the order of the file.
    pub(crate) fn markers(&self) -> Vec<(f64, String)> {
        self.scene().settings().markers.iter().flatten().map(|(time, name)| (*time, name.text.clone())).collect()
    }

    pub(crate) fn keying(&self) -> Keying {
        if self.keys_automatically { Keying::Auto } else { Keying::IfKeyed }
    }

    /// Drops from the selection what an undo or a reload has taken away.
    pub(crate) fn prune(&mut self, is_there: impl Fn(&str) -> bool) {
        if !self.is_behind() {
            self.selection.retain(|table| is_there(table));
        }
    }

    pub(crate) fn report<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        // With no line of a file to show, the margin beside one is left out.
        let plain = |error: &Diagnostic| {
            if error.place().is_some() { error.to_string() } else { error.to_string().replace("\n  |\n  = ", "\n") }
        };
        self.message = outcome.as_ref().err().map(plain);
        outcome.ok()
    }

    /// Sets numbers at the current time. If that makes keys, playback stops, or they would be strewn along the curve.
    pub(crate) fn set_numbers(&mut self, numbers: Vec<(String, f64)>, keying: Keying) {
        let first = numbers.first().map(|number| number.0.clone()).unwrap_or_default();
        self.apply(&Command::SetNumbers { numbers, time: self.time(), keying });
        self.clock.is_playing &= !self.scene().property(&first).is_ok_and(|id| self.scene().is_animated(id));
    }

    /// Keys every number at or under `paths` with the value that it has now.
    pub(crate) fn key(&mut self, mut paths: Vec<String>) {
        paths.retain(|path| self.scene().components(path).is_ok());
        self.clock.is_playing = false;
        self.apply(&Command::Key { paths, time: self.time() });
    }
}
