//! Choosing a file. It is part of the interface, so it needs nothing from the desktop.

use std::path::{Path, PathBuf};

use egui::{Button, Key, Role, ScrollArea, TextEdit, Ui, WidgetInfo};

use super::buttons;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Open,
    Import,
    Save,
    Movie,
}

impl Purpose {
    /// The first is added to a name that has none.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["toml", "bvh", "glb", "gltf", "obj"],
            Self::Import => &["bvh", "glb", "gltf", "obj"],
            Self::Save => &["toml"],
            Self::Movie => &["mp4", "webm", "gif", "apng"],
        }
    }

    pub(super) fn takes(self, path: &Path) -> bool {
        path.extension().is_some_and(|own| self.extensions().iter().any(|known| own.eq_ignore_ascii_case(known)))
    }

    fn writes(self) -> bool {
        matches!(self, Self::Save | Self::Movie)
    }
}

pub(super) struct Browser {
    pub(super) purpose: Purpose,
    folder: PathBuf,
    /// Whether each is a file, and its name; folders first.
    entries: Vec<(bool, String)>,
    /// May be a whole path.
    name: String,
    is_new: bool,
}

impl Browser {
    /// In the folder of the scene's `file`.
    pub(super) fn new(purpose: Purpose, file: &Path) -> Self {
        let suggestion = file.with_extension(purpose.extensions()[0]);
        let name =
            suggestion.file_name().filter(|_| purpose.writes()).unwrap_or_default().to_string_lossy().into_owned();
        let mut browser = Self { purpose, folder: PathBuf::new(), entries: Vec::new(), name, is_new: true };
        browser.enter(&Path::new(".").join(file).with_file_name(""));
        browser
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let paths = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let entries = paths
            .filter(|path| path.is_dir() || self.purpose.takes(path))
            .filter_map(|path| Some((!path.is_dir(), path.file_name()?.to_str()?.to_owned())));
        self.entries = entries
            .filter(|(_, name)| !name.starts_with('.') && !name.ends_with(".cache"))
            .chain([(false, "..".to_owned())])
            .collect();
        self.entries.sort_by_key(|(is_file, name)| (*is_file, name != "..", name.to_lowercase()));
    }

    pub(super) fn path(&self) -> PathBuf {
        let path = self.folder.join(self.name.trim());
        if self.purpose.writes() && !self.purpose.takes(&path) {
            path.with_added_extension(self.purpose.extensions()[0])
        } else {
            path
        }
    }

    pub(super) fn would_replace(&self) -> bool {
        self.purpose.writes() && self.path().exists()
    }

    /// 0 once a file is chosen, and 1 if none is to be.
    pub(super) fn show(&mut self, ui: &mut Ui) -> Option<usize> {
        ui.set_width(460.0);
        ui.strong(self.folder.display().to_string());
        let mut clicked = None;
        ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).auto_shrink(false).show_rows(
            ui,
            ui.spacing().interact_size.y,
            self.entries.len(),
            |ui, rows| {
                for (is_file, name) in &self.entries[rows] {
                    let response = ui.add(
                        Button::selectable(
                            *name == self.name,
                            if *is_file { name.clone() } else { format!("{name}/") },
                        )
                        .truncate(),
                    );
                    clicked = response
                        .clicked()
                        .then(|| (*is_file, name.clone(), response.double_clicked()))
                        .or(clicked.take());
                }
            },
        );
        let hint = format!("Name, ending in .{}", self.purpose.extensions().join(", ."));
        let mut field = TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
        field
            .response
            .widget_info(|| WidgetInfo { label: Some("File name".to_owned()), ..WidgetInfo::new(Role::TextInput) });
        ui.weak(hint);
        if std::mem::take(&mut self.is_new) {
            // Typing then replaces the suggested name.
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
        }
        let is_entered = field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let verb = match self.purpose {
            Purpose::Open => "Open",
            Purpose::Import => "Import",
            Purpose::Save | Purpose::Movie => "Save",
        };
        match (clicked, buttons(ui, &[verb, "Cancel"]).or(is_entered.then_some(0))) {
            (Some((false, name, _)), _) => self.enter(&self.folder.join(name)),
            (Some((true, name, is_double)), _) => {
                self.name = name;
                return is_double.then_some(0);
            }
            (_, Some(0)) if self.folder.join(self.name.trim()).is_dir() => {
                let folder = self.folder.join(std::mem::take(&mut self.name).trim());
                self.enter(&folder);
                self.is_new = true;
            }
            (_, answer) => return answer,
        }
        None
    }
}
