//! The text while a command changes it, and what must be derived again.

use std::collections::BTreeSet;

use anim_document::edits::Scanned;
use anim_document::{Item, Name, canonical_path, edits, setting_path};

use super::{Editor, refusal};
use crate::{Document, PropertyId, Result, Scene};

pub(super) struct Draft<'a> {
    pub(super) editor: &'a Editor,
    /// The scene as it was before the command.
    pub(super) scene: &'a Scene,
    pub(super) text: String,
    pub(super) settings: Vec<String>,
    /// What the user might not expect.
    pub(super) note: Option<String>,
    /// The frames that the command deletes.
    pub(super) deleted: Vec<anim_skeleton::JointId>,
    /// The curves whose tables have changed, by their keys as written.
    curves: BTreeSet<String>,
    /// Numbers whose change means nothing but their new value.
    numbers: Vec<(PropertyId, f64)>,
    /// Whether anything else has changed.
    is_wide: bool,
}

/// A new scene, and the curves' tables that went into it.
pub(super) type Update = (Scene, Vec<(String, Item)>);

impl<'a> Draft<'a> {
    pub(super) fn new(editor: &'a Editor) -> Self {
        let (text, settings) = (editor.text.clone(), editor.settings.clone());
        Self {
            editor,
            scene: &editor.scene,
            text,
            settings,
            curves: BTreeSet::new(),
            numbers: Vec::new(),
            is_wide: false,
            note: None,
            deleted: Vec::new(),
        }
    }

    /// `value` is TOML.
    pub(super) fn set(&mut self, path: &[String], value: &str) {
        self.touch(path);
        edits::set(&mut self.text, path, value);
    }

    /// The same for a value that is all of `numbers`, which were given before too.
    pub(super) fn set_plain(&mut self, path: &[String], value: &str, numbers: impl Iterator<Item = (PropertyId, f64)>) {
        let was_wide = self.is_wide;
        let settings = self.settings.len();
        self.set(path, value);
        self.is_wide = was_wide || settings != self.settings.len();
        self.numbers.extend(numbers);
    }

    pub(super) fn set_list(&mut self, path: &[String], items: &[String]) {
        self.touch(path);
        if self.text == *self.editor.text {
            edits::set_list_among(&mut self.text, self.editor.entries(), path, items);
        } else {
            edits::set_list(&mut self.text, path, items);
        }
    }

    pub(super) fn remove(&mut self, path: &[String]) {
        self.touch(path);
        edits::remove(&mut self.text, path);
    }

    /// Notes a change that is made to the text directly.
    pub(super) fn touch(&mut self, path: &[String]) {
        let settings = self.settings.len();
        self.settings.retain(|setting| !setting_path(setting).starts_with(path));
        match path {
            [group, curve, _, ..] if group == "curve" && settings == 0 => drop(self.curves.insert(curve.clone())),
            _ => self.is_wide = true,
        }
    }

    /// `value` is TOML, or else a word. A path into a list changes that item.
    pub(super) fn set_as_typed(&mut self, path: &[String], value: &str) -> Result<()> {
        let value = match (value.trim().parse::<toml_edit::Value>(), value.trim().parse::<f64>()) {
            (Ok(_), _) => value.trim().to_owned(),
            (_, Ok(number)) => edits::number(number),
            _ => edits::quoted(value.trim()),
        };
        if path.len() == edits::owner_length(path) {
            return Err(refusal(format!("`{}` is a table; set its keys one by one", edits::dotted(path))));
        }
        let target =
            self.scene.registry().whole_of(&edits::dotted(path)).filter(|(whole, _)| *whole != edits::dotted(path));
        match (target, value.parse::<f64>(), self.scene.property(&edits::dotted(path))) {
            (Some(_), Ok(number), Ok(id)) => self.write_numbers(&[(id, number)]),
            _ => self.set(path, &value),
        }
        let is_new = self.editor.document.root.at(path).is_none();
        match path {
            [group, name, key] if is_new && ["node.body", "figure.ragdoll"].contains(&&*format!("{group}.{key}")) => {
                self.give_weight_and_floor(std::slice::from_ref(name))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn reset(&mut self, path: &[String]) -> Result<()> {
        let owner = &path[..edits::owner_length(path).min(path.len())];
        if owner == path {
            return Err(refusal(format!("`{}` is a table, and has no default", edits::dotted(path))));
        }
        let has = |text: &str| edits::entries(text).iter().any(|entry| entry.path.starts_with(owner));
        let had_table = has(&self.text);
        self.remove(path);
        // A table that was written only as dotted keys must not go with its last.
        if had_table && owner.len() == 2 && !has(&self.text) {
            self.set(owner, "{}");
        }
        Ok(())
    }

    /// The new scene of its finished `text`, if that can be made without parsing the whole.
    pub(super) fn quick_update(&self, text: &Scanned) -> Result<Option<Update>> {
        if self.is_wide || (!self.curves.is_empty() && !self.editor.document.included.is_empty()) {
            return Ok(None);
        }
        let mut scene = self.scene.clone();
        let mut tables = Vec::new();
        self.numbers.iter().for_each(|&(id, value)| scene.set(id, value));
        for key in &self.curves {
            let own = text
                .entries()
                .iter()
                .filter(|entry| entry.path.len() == 3 && entry.path[0] == "curve" && entry.path[1] == *key);
            let lines = own.filter_map(|entry| {
                Some(format!("{} = {}\n", edits::dotted(&entry.path[2..]), &text[entry.value.clone()?]))
            });
            // A mistake is left to the whole text, which knows its line.
            let Ok(Document { root: table, .. }) = Document::parse(&self.editor.path, &lines.collect::<String>())
            else {
                return Ok(None);
            };
            let path = canonical_path(key);
            let Some(index) = scene.animator().animations.iter().position(|animation| animation.path == path) else {
                return Ok(None);
            };
            let name = Name { text: key.clone(), origin: scene.animator().animations[index].origin.clone() };
            let kind = table.get("kind").map_or(Ok(""), |kind| kind.text("kind"))?;
            let new = self.editor.read_curve(&table, key)?.build(
                &name,
                kind,
                scene.registry(),
                scene.settings(),
                &|table| scene.hierarchy().frame_of(table),
            )?;
            if !scene.model_mut().replace_keys(index, new, anim_math::hash_bytes(text.as_bytes())) {
                return Ok(None);
            }
            tables.push((key.clone(), table));
        }
        Ok(Some((scene, tables)))
    }
}

/// `table`, and then `key`.
pub(super) fn child(table: &[String], key: &str) -> Vec<String> {
    table.iter().cloned().chain([key.to_owned()]).collect()
}
