//! What the panels share: the scene that is being edited, the time, and what is selected.

use std::sync::{Arc, OnceLock};

use anim_scene::edit::{Command, Editor, Keying};
use anim_scene::{Diagnostic, Scene};

use crate::clock::Clock;

pub(crate) struct Session {
    pub(crate) editor: Editor,
    /// How many other files were open before this one.
    opened: u64,
    pub(crate) clock: Clock,
    /// The path of a table. That of the top level is empty.
    pub(crate) selected: String,
    pub(crate) keys_automatically: bool,
    pub(crate) simulates: bool,
    /// Shown over the picture until the next edit.
    pub(crate) message: Option<String>,
}

/// Differs for each state of the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    pub(crate) file: u64,
    edit: u64,
}

/// Lets another thread ask for the interface to be shown again.
#[derive(Clone, Default)]
pub(crate) struct Waker(pub(crate) Arc<OnceLock<egui::Context>>);

impl Waker {
    pub(crate) fn wake(&self) {
        self.0.get().inspect(|context| context.request_repaint());
    }
}

impl Session {
    pub(crate) fn new(editor: Editor) -> Self {
        Self {
            editor,
            opened: 1,
            clock: Clock::new(),
            selected: String::new(),
            keys_automatically: false,
            simulates: true,
            message: None,
        }
    }

    pub(crate) fn replace(&mut self, editor: Editor) {
        self.editor = editor;
        self.opened += 1;
        self.selected = String::new();
        self.message = None;
        self.clock.go_to(0);
    }

    pub(crate) fn scene(&self) -> &Scene {
        self.editor.scene()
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

    pub(crate) fn select(&mut self, group: &str, name: &str) {
        let thing =
            crate::outline::outline(&self.editor).into_iter().find(|thing| thing.group == group && thing.name == name);
        self.selected = thing.map(|thing| thing.table).unwrap_or_default();
    }

    pub(crate) fn keying(&self) -> Keying {
        if self.keys_automatically { Keying::Auto } else { Keying::IfKeyed }
    }

    /// Says whether it worked, and if not, shows why.
    pub(crate) fn apply(&mut self, command: &Command) -> bool {
        let outcome = self.editor.apply(command);
        let warning = self.report(outcome);
        self.message = warning.iter().flatten().next().map(Diagnostic::to_string).or(self.message.take());
        warning.is_some()
    }

    pub(crate) fn report<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        self.message = outcome.as_ref().err().map(Diagnostic::to_string);
        outcome.ok()
    }

    /// Sets numbers at the current time. If that makes keys, playback stops, or they would be strewn along the curve.
    pub(crate) fn set_numbers(&mut self, numbers: Vec<(String, f64)>, keying: Keying) {
        let is_keyed =
            |(path, _): &(String, f64)| self.scene().property(path).is_ok_and(|id| self.scene().is_animated(id));
        self.clock.is_playing &= keying == Keying::IfKeyed && !numbers.iter().any(is_keyed);
        self.apply(&Command::SetNumbers { numbers, time: self.time(), keying });
    }

    /// Keys every number at or under `paths` with the value that it has now.
    pub(crate) fn key(&mut self, paths: &[String]) {
        let scene = self.scene();
        let state = self.scene().keyed_at(self.time());
        let ids = paths.iter().filter_map(|path| scene.components(path).ok()).flatten();
        let numbers = state
            .iter()
            .flat_map(|state| ids.clone().map(|id| (scene[id].path().to_owned(), state.number(id))))
            .collect();
        self.set_numbers(numbers, Keying::Always);
    }
}
