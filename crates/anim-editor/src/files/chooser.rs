//! Choosing a file. The dialog is drawn by the editor, so it needs nothing from the desktop.

use std::path::{Path, PathBuf};

use egui::{Align2, Context};
use egui_file_dialog::{DialogState, FileDialog, Filter};

use super::movie::Order;
use crate::shortcuts::FileWish;
use anim_document::ModelKind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Open,
    Import,
    Save,
    Movie(Order),
    Shot,
    Setting(FileWish),
}

impl Purpose {
    /// The first is added to a name that has none.
    fn extensions(&self) -> &'static [&'static str] {
        match self {
            Self::Setting(wish) => wish.extensions,
            Self::Open | Self::Shot => ModelKind::OPENED,
            Self::Import => ModelKind::ALL,
            Self::Save => &["toml"],
            Self::Movie(_) => &["mp4", "webm", "gif", "apng"],
        }
    }

    pub(super) fn takes(&self, path: &Path) -> bool {
        path.extension().is_some_and(|own| self.extensions().iter().any(|known| own.eq_ignore_ascii_case(known)))
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a file",
            Self::Import => "Import a model",
            Self::Save => "Save the scene",
            Self::Movie(_) => "Save a movie",
            Self::Shot => "Add a shot",
            Self::Setting(_) => "Choose a file",
        }
    }

    fn writes(&self) -> bool {
        matches!(self, Self::Save | Self::Movie(_))
    }
}

/// A file dialog that is open.
pub(super) struct Chooser {
    pub(super) purpose: Purpose,
    dialog: Box<FileDialog>,
}

/// What the user has done in a [`Chooser`].
pub(super) enum Choice {
    Undecided,
    Cancelled,
    File(PathBuf),
    /// The name has been given its extension, and a file is there that the dialog did not ask about.
    Taken(PathBuf),
}

impl Chooser {
    /// Opens in the folder of the scene's `file`.
    pub(super) fn new(purpose: Purpose, file: &Path) -> Self {
        let suggestion = file.with_extension(purpose.extensions()[0]);
        let kinds = format!(".{}", purpose.extensions().join(", ."));
        let mut dialog = FileDialog::new()
            .title(&format!("{} ({kinds})", purpose.title()))
            .initial_directory(Path::new(".").join(file).with_file_name(""))
            .default_file_name(&suggestion.file_name().unwrap_or_default().to_string_lossy())
            .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
            .load_via_thread(false);
        if purpose.writes() {
            dialog.save_file();
        } else {
            let own = purpose.clone();
            let filter = Filter::new(move |path: &Path| own.takes(path));
            dialog = dialog.add_file_filter(&kinds, filter).default_file_filter(&kinds);
            dialog.pick_file();
        }
        Self { purpose, dialog: Box::new(dialog) }
    }

    pub(super) fn show(&mut self, context: &Context) -> Choice {
        match self.dialog.update(context).state() {
            DialogState::Open => Choice::Undecided,
            DialogState::Picked(path) if self.purpose.writes() && !self.purpose.takes(path) => {
                let path = path.with_added_extension(self.purpose.extensions()[0]);
                if path.exists() { Choice::Taken(path) } else { Choice::File(path) }
            }
            DialogState::Picked(path) => Choice::File(path.clone()),
            _ => Choice::Cancelled,
        }
    }
}
