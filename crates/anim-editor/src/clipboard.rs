//! Copying and pasting. Things, keys and poses are all TOML on the system's clipboard, so they pass between windows, and
//! to and from a text editor.

use anim_scene::edit::Command;

use crate::posing;
use crate::session::Session;
use crate::shortcuts::Action;

#[derive(Default)]
pub(crate) struct Clipboard {
    /// What was last copied here, or has come from the system.
    pub(crate) text: String,
    /// Whether the system has yet to be given it.
    is_new: bool,
    /// A menu's paste, which waits a frame for the system's text.
    pub(crate) awaited: Option<Action>,
}

impl Clipboard {
    pub(crate) fn put(&mut self, text: Option<String>) {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            self.text = text;
            self.is_new = true;
        }
    }

    pub(crate) fn hand_over(&mut self, context: &egui::Context) {
        if std::mem::take(&mut self.is_new) {
            context.copy_text(self.text.clone());
        }
    }

    /// Of joints it is the pose that is copied.
    pub(crate) fn copy_selection(&mut self, session: &mut Session) {
        let text = match posing::selected_joints(session) {
            Some(joints) => posing::copy(session, Some(joints)),
            None => Some(session.editor.copy(session.selection())),
        };
        self.put(text);
    }

    pub(crate) fn paste(&self, session: &mut Session, is_mirrored: bool) {
        if self.text.trim_start().starts_with(posing::HEADER) {
            posing::paste(session, &self.text, is_mirrored);
        } else if is_mirrored {
            session.message = Some("Copy a pose first.".to_owned());
        } else {
            session.apply(&Command::Paste { text: self.text.clone(), time: session.time() });
        }
    }
}
