//! Everything that a key, a menu or a button can ask for. The keys, the menus and the help all come from one list.

use anim_curves::Ease;
use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, Sense, Ui};

use crate::tool::{Side, Tool};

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
    Copy,
    Cut,
    Paste,
    Duplicate,
    Rename,
    SelectChildren,
    Unparent,
    KeySolved,
    KeyBodies,
    KeyPose,
    CopyPose,
    PasteMirrored,
    MirrorPose,
    ResetPose,
    Pin,
    PickUp,
    PutDown,
    Throw,
    LocalAxes,
    Bones,
    Guides,
    Grid,
    FrameSelection,
    LookFrom(Side),
    SceneCamera,
    DopeSheet,
    Curves,
    /// None is the kind's own choice.
    Ease(Option<Ease>),
    Stepped,
    Marker,
    PlayFromHere,
    PlayToHere,
    PlayAll,
    AddShot,
    AddCard,
    OpenShot,
}

/// A key of a table that is to be given a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileWish {
    pub(crate) path: String,
    pub(crate) extensions: &'static [&'static str],
}

const fn plain(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::NONE, key))
}

const fn control(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND, key))
}

const fn shift(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::SHIFT, key))
}

const fn control_shift(key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key))
}

/// How many of [`ACTIONS`], from the first, work while the panels are hidden.
const OF_VIEWER: usize = 19;

pub(crate) const ACTIONS: &[(Action, &str, Option<KeyboardShortcut>)] = &[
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
    (Action::Copy, "Copy", control(Key::C)),
    (Action::Cut, "Cut", control(Key::X)),
    (Action::Paste, "Paste", control(Key::V)),
    (Action::Duplicate, "Duplicate", control(Key::D)),
    (Action::Rename, "Rename", plain(Key::F2)),
    (Action::SelectChildren, "Select its children too", None),
    (Action::Unparent, "Free from its parent", None),
    (Action::KeySolved, "Turn solved motion into keys", None),
    (Action::KeyBodies, "Turn rigid bodies' motion into keys", None),
    (Action::KeyPose, "Key the whole pose", shift(Key::K)),
    (Action::CopyPose, "Copy the whole pose", control_shift(Key::C)),
    (Action::PasteMirrored, "Paste mirrored", control_shift(Key::V)),
    (Action::MirrorPose, "Mirror", shift(Key::F)),
    (Action::ResetPose, "Reset the pose", shift(Key::R)),
    (Action::Pin, "Pin or unpin", shift(Key::P)),
    (Action::PickUp, "Pick up", None),
    (Action::PutDown, "Put down", None),
    (Action::Throw, "Throw", None),
    (Action::LocalAxes, "Local", plain(Key::W)),
    (Action::Bones, "Bones", plain(Key::B)),
    (Action::Guides, "Icons", plain(Key::I)),
    (Action::Grid, "Grid", shift(Key::G)),
    (Action::FrameSelection, "Frame the selection", plain(Key::Period)),
    (Action::LookFrom(Side::Front), "Front", plain(Key::Num1)),
    (Action::LookFrom(Side::Right), "Side", plain(Key::Num3)),
    (Action::LookFrom(Side::Top), "Top", plain(Key::Num7)),
    (Action::LookFrom(Side::Opposite), "Opposite", plain(Key::Num9)),
    (Action::SceneCamera, "Camera", plain(Key::Num0)),
    (Action::DopeSheet, "Dope sheet", plain(Key::D)),
    (Action::Curves, "Curves", shift(Key::D)),
    (Action::Ease(Some(Ease::Hold)), "Hold until the next", None),
    (Action::Ease(Some(Ease::InOut)), "Ease in and out", None),
    (Action::Ease(Some(Ease::In)), "Ease in", None),
    (Action::Ease(Some(Ease::Out)), "Ease out", None),
    (Action::Ease(None), "Automatic", None),
    (Action::Stepped, "Stepped", shift(Key::S)),
    (Action::Marker, "Marker", shift(Key::M)),
    (Action::PlayFromHere, "Play from here", control(Key::Home)),
    (Action::PlayToHere, "Play to here", control(Key::End)),
    (Action::PlayAll, "Play all", None),
    (Action::AddShot, "Add a shot...", None),
    (Action::AddCard, "Add a title card", None),
    (Action::OpenShot, "Open the shot's scene", None),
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
            Self::SetCameraKey => "Key the selected camera, or the one in use, to this view",
            Self::RemoveCameraKey => "Remove the camera's key at this time",
            Self::RemoveCameraKeys => "Remove all of the camera's keys",
            Self::MotionPath => "Show the selected node's path",
            Self::Fit => "Fit the keys to the view; over the picture, frame the selection",
            Self::Copy => "Copy the selected keys, joints' poses or things",
            Self::Paste => "Paste; keys and poses go to the current time",
            Self::Duplicate => "Duplicate the selected things, or keys at the current time",
            Self::PasteMirrored => "Paste a pose with left and right swapped",
            Self::MirrorPose => "Mirror the selected joints onto their twins, or the whole figure",
            Self::ResetPose => "Key the selected joints, or the figure, back to its clip or rest",
            Self::Pin => "Pin the selected hands or feet from now on, or free them",
            Self::PickUp => "From now on, the thing selected first rides on the one selected last",
            Self::Throw => "Let go of the selected thing, which flies on as a body",
            Self::LocalAxes => "Use the selected node's own axes, or the world's",
            Self::Bones => "Show the bones of skinned figures",
            Self::Guides => "Show the icons of lights, cameras and so on",
            Self::LookFrom(Side::Opposite) => "Look from the opposite side",
            Self::SceneCamera => "Look through the selected camera, or the one in use",
            Self::Stepped => "Show each key held until the next",
            Self::Marker => "Add a marker at this time",
            Self::Snap => "Snap keys to frames",
            _ => self.label(),
        }
    }

    pub(crate) fn keys(self, ui: &Ui) -> String {
        let text = |shortcut: KeyboardShortcut| match shortcut.logical_key {
            key @ (Key::OpenBracket | Key::CloseBracket | Key::Period) => key.symbol_or_name().to_owned(),
            _ => ui.ctx().format_shortcut(&shortcut),
        };
        self.entry().1.map(text).unwrap_or_default()
    }

    pub(crate) fn hint(self, ui: &Ui) -> String {
        let keys = self.keys(ui);
        if keys.is_empty() { self.description().to_owned() } else { format!("{} ({keys})", self.description()) }
    }
}

/// What has been asked for in this frame.
#[derive(Default)]
pub(crate) struct Asked {
    pub(crate) actions: Vec<Action>,
    /// What the system's clipboard held, if a paste came from there.
    pub(crate) pasted: Option<String>,
    pub(crate) file: Option<FileWish>,
    /// Whether the name of the selected thing is to be typed.
    pub(crate) wants_name: bool,
    /// Whether Shift was down after the last event.
    has_shift: bool,
}

impl Asked {
    /// The window turns the keys for the clipboard into events of their own.
    pub(crate) fn take_keys(&mut self, ui: &Ui, is_editing: bool) {
        let events = ui.input(|input| input.events.clone());
        let known = &ACTIONS[..if is_editing { ACTIONS.len() } else { OF_VIEWER }];
        for event in events {
            let action = match event {
                Event::Key { key, pressed: true, modifiers, .. } => {
                    let is_it =
                        |own: KeyboardShortcut| own.logical_key == key && modifiers.matches_exact(own.modifiers);
                    known.iter().find(|entry| entry.2.is_some_and(is_it)).map(|entry| entry.0)
                }
                Event::ModifiersChanged(modifiers) => {
                    self.has_shift = modifiers.shift;
                    None
                }
                Event::Copy if is_editing => Some(if self.has_shift { Action::CopyPose } else { Action::Copy }),
                Event::Cut if is_editing => Some(Action::Cut),
                Event::Paste(text) if is_editing => {
                    self.pasted = Some(text);
                    Some(if self.has_shift { Action::PasteMirrored } else { Action::Paste })
                }
                _ => None,
            };
            // A shortcut may open a field, which must not get its letter.
            if action.is_some() && !ui.ctx().text_edit_focused() {
                ui.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Text(_))));
            }
            self.actions.extend(action);
        }
        self.has_shift = ui.input(|input| input.modifiers.shift);
    }

    /// It takes no focus, so Space never presses it again.
    pub(crate) fn button(&mut self, ui: &mut Ui, action: Action, is_on: bool) {
        let button = ui.add(Button::new(action.label()).selected(is_on).sense(Sense::CLICK));
        self.actions.extend(button.on_hover_text(action.hint(ui)).clicked().then_some(action));
    }

    pub(crate) fn menu_item(&mut self, ui: &mut Ui, action: Action, is_enabled: bool) {
        let item = ui.add_enabled(is_enabled, Button::new(action.label()).shortcut_text(action.keys(ui)));
        let item = if action.description() == action.label() { item } else { item.on_hover_text(action.description()) };
        self.actions.extend(item.clicked().then_some(action));
    }

    pub(crate) fn menu_items(&mut self, ui: &mut Ui, actions: &[Action]) {
        actions.iter().for_each(|&action| self.menu_item(ui, action, true));
    }

    /// An item of a menu that is on or off.
    pub(crate) fn menu_switch(&mut self, ui: &mut Ui, action: Action, is_on: bool) {
        let item = ui.add(Button::new(action.label()).selected(is_on).shortcut_text(action.keys(ui)));
        self.actions.extend(item.on_hover_text(action.description()).clicked().then_some(action));
    }
}
