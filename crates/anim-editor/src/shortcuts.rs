//! Everything that a key, a menu or a button can ask for. The keys, the menus and the help all come from one list.

use egui::{Button, Key, KeyboardShortcut, Modifiers, Sense, Ui};

use crate::tool::Tool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    ShowPanels,
    Help,
    Close,
    Play,
    Back,
    Forward,
    ToStart,
    ToEnd,
    PreviousKey,
    NextKey,
    Loop,
    Simulate,
    SwitchCamera,
    New,
    Open,
    Import,
    Save,
    SaveAs,
    SaveMovie,
    Undo,
    Redo,
    Use(Tool),
    Finer,
    Coarser,
    Extrude,
    Key,
    AutoKey,
    Delete,
    SetCameraKey,
    RemoveCameraKey,
    RemoveCameraKeys,
    MotionPath,
    OnionSkins,
    Fit,
    Snap,
    SelectAll,
}

const fn plain(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::NONE, key))
}

const fn control(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

const fn control_shift(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key))
}

/// How many of [`ACTIONS`], from the first, work while the panels are hidden.
const OF_VIEWER: usize = 19;

pub(crate) const ACTIONS: [(Action, &str, Option<KeyboardShortcut>); 40] = [
    (Action::ShowPanels, "Edit", plain(Key::E)),
    (Action::Help, "Help", plain(Key::F1)),
    (Action::Close, "Close", plain(Key::Q)),
    (Action::Play, "Play or pause", plain(Key::Space)),
    (Action::Back, "Step back", plain(Key::ArrowLeft)),
    (Action::Forward, "Step forward", plain(Key::ArrowRight)),
    (Action::ToStart, "To the start", plain(Key::Home)),
    (Action::ToEnd, "To the end", plain(Key::End)),
    (Action::PreviousKey, "To the previous key", plain(Key::ArrowDown)),
    (Action::NextKey, "To the next key", plain(Key::ArrowUp)),
    (Action::Loop, "Loop", plain(Key::L)),
    (Action::Simulate, "Simulate", plain(Key::P)),
    (Action::SwitchCamera, "Free camera", plain(Key::C)),
    (Action::New, "New", control(Key::N)),
    (Action::Open, "Open...", control(Key::O)),
    (Action::Import, "Import...", control(Key::I)),
    (Action::Save, "Save", control(Key::S)),
    (Action::SaveAs, "Save As...", control_shift(Key::S)),
    (Action::SaveMovie, "Save Movie...", control(Key::M)),
    (Action::Undo, "Undo", control(Key::Z)),
    (Action::Redo, "Redo", control_shift(Key::Z)),
    (Action::Use(Tool::Move), "Move", plain(Key::G)),
    (Action::Use(Tool::Rotate), "Rotate", plain(Key::R)),
    (Action::Use(Tool::Scale), "Scale", plain(Key::S)),
    (Action::Use(Tool::Reach), "Reach", plain(Key::H)),
    (Action::Use(Tool::Cage), "Cage", plain(Key::T)),
    (Action::Finer, "Subdivide more", plain(Key::CloseBracket)),
    (Action::Coarser, "Subdivide less", plain(Key::OpenBracket)),
    (Action::Extrude, "Extrude the picked face", plain(Key::X)),
    (Action::Key, "Key what the tool changes", plain(Key::K)),
    (Action::AutoKey, "Auto-key", plain(Key::A)),
    (Action::Delete, "Delete", plain(Key::Delete)),
    (Action::SetCameraKey, "Set", plain(Key::V)),
    (Action::RemoveCameraKey, "Remove", None),
    (Action::RemoveCameraKeys, "Remove All", None),
    (Action::MotionPath, "Path", plain(Key::M)),
    (Action::OnionSkins, "Onion skins", plain(Key::O)),
    (Action::Fit, "Fit", plain(Key::F)),
    (Action::Snap, "Snap", plain(Key::N)),
    (Action::SelectAll, "Select all keys", control(Key::A)),
];

impl Action {
    fn entry(self) -> (&'static str, Option<KeyboardShortcut>) {
        ACTIONS.iter().find(|entry| entry.0 == self).map_or(("", None), |entry| (entry.1, entry.2))
    }

    pub(crate) fn is_of_files(self) -> bool {
        matches!(self, Self::New | Self::Open | Self::Import | Self::Save | Self::SaveAs | Self::SaveMovie)
    }

    pub(crate) fn label(self) -> &'static str {
        self.entry().0
    }

    /// Its label where that is too short to stand alone.
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::ShowPanels => "Show or hide the editing panels",
            Self::SwitchCamera => "Switch between the scene's camera and a free one",
            Self::Use(Tool::Reach) => "Reach: drag a hand or a foot, and its limb follows",
            Self::Use(Tool::Cage) => "Cage: drag a vertex or a face; click an edge to crease it",
            Self::AutoKey => "Auto-key: every change makes a key",
            Self::Delete => "Delete the selected keys, or else the selected thing",
            Self::SetCameraKey => "Key the camera to this view",
            Self::RemoveCameraKey => "Remove the camera's key at this time",
            Self::RemoveCameraKeys => "Remove all of the camera's keys",
            Self::MotionPath => "Show the selected node's path",
            Self::Fit => "Fit the curves to the view",
            Self::Snap => "Snap keys to frames",
            _ => self.label(),
        }
    }

    pub(crate) fn keys(self, ui: &Ui) -> String {
        let text = |shortcut: KeyboardShortcut| match shortcut.logical_key {
            key @ (Key::OpenBracket | Key::CloseBracket) => key.symbol_or_name().to_owned(),
            _ => ui.ctx().format_shortcut(&shortcut),
        };
        self.entry().1.map(text).unwrap_or_default()
    }

    pub(crate) fn hint(self, ui: &Ui) -> String {
        let keys = self.keys(ui);
        if keys.is_empty() { self.description().to_owned() } else { format!("{} ({keys})", self.description()) }
    }
}

/// The actions that have been asked for in this frame.
#[derive(Default)]
pub(crate) struct Asked(pub(crate) Vec<Action>);

impl Asked {
    pub(crate) fn take_keys(&mut self, ui: &Ui, is_editing: bool) {
        for event in ui.input(|input| input.events.clone()) {
            let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { continue };
            let mut actions = ACTIONS.iter().take(if is_editing { ACTIONS.len() } else { OF_VIEWER });
            let found = actions.find(|entry| {
                entry.2.is_some_and(|own| own.logical_key == key && modifiers.matches_exact(own.modifiers))
            });
            self.0.extend(found.map(|entry| entry.0));
        }
    }

    /// It takes no focus, so Space never presses it again.
    pub(crate) fn button(&mut self, ui: &mut Ui, action: Action, is_on: bool) {
        let button = ui.add(Button::new(action.label()).selected(is_on).sense(Sense::CLICK));
        self.0.extend(button.on_hover_text(action.hint(ui)).clicked().then_some(action));
    }

    pub(crate) fn menu_item(&mut self, ui: &mut Ui, action: Action, is_enabled: bool) {
        let item = ui.add_enabled(is_enabled, Button::new(action.label()).shortcut_text(action.keys(ui)));
        self.0.extend(item.clicked().then_some(action));
    }
}
