//! Copying tables as text, and pasting that.

use std::collections::BTreeSet;
use std::path::Path;

use anim_document::{Data, Entry, FileName, Item, Name, edits, join_path, split_path};
use anim_model::tables::named_groups;

use super::disk::{FILE_KEYS, relative_name};
use super::draft::Draft;
use super::keying::FIRST_KIND;
use super::{Editor, Keyframe, refusal};
use crate::{Document, Result};

/// A table of one of these groups is a part of whatever that key names.
const PARTS: [(&str, &str); 9] = [
    ("constraint", "node"),
    ("node", "parent"),
    ("figure", "parent"),
    ("collider", "node"),
    ("liquid", "node"),
    ("goal", "node"),
    ("layer", "figure"),
    ("warp", "figure"),
    ("emitter", "particles"),
];

/// Each named table, with its group.
fn tables(root: &Item) -> impl Iterator<Item = (&str, &Entry)> {
    let groups = root.entries.iter().filter(|group| named_groups().any(|known| known == group.key));
    groups.flat_map(|group| group.item.entries.iter().map(|table| (group.key.as_str(), table)))
}

/// Gives each file that is named in `item` another name.
fn rename_files(item: &mut Item, rename: &impl Fn(&str, &Item) -> String) {
    for entry in &mut item.entries {
        match &entry.item.data {
            Data::Text(name) if FILE_KEYS.contains(&entry.key.as_str()) => {
                entry.item.data = Data::Text(rename(name, &entry.item))
            }
            _ => rename_files(&mut entry.item, rename),
        }
    }
}

impl Editor {
    /// Named tables as a part of a scene file, with their parts, their children and their curves. Files are named in full,
    /// so that it can be pasted into any scene.
    pub fn copy(&self, selected: &[String]) -> String {
        let root = &self.document.root;
        let mut members: BTreeSet<Vec<String>> = selected.iter().map(|table| split_path(table)).collect();
        let has = |members: &BTreeSet<Vec<String>>, group: &str, name: &str| {
            let figure = name.split_once('/').filter(|_| group == "node").map(|(figure, _)| ["figure", figure]);
            let is_in = |table: [&str; 2]| members.contains(&table.map(str::to_owned)[..]);
            is_in([group, name]) || figure.is_some_and(is_in)
        };
        let is_part = |members: &BTreeSet<Vec<String>>, group: &str, table: &Entry| match &split_path(&table.key)[..] {
            [target, name, ..] if group == "curve" => has(members, target, name),
            _ => PARTS
                .iter()
                .filter(|part| part.0 == group)
                .filter_map(|part| Some((part.1, table.item.word(part.1)?)))
                .any(|(key, name)| match key {
                    "particles" => anim_model::effects::SYSTEM_GROUPS.iter().any(|group| has(members, group, name)),
                    key => has(members, if key == "figure" { key } else { "node" }, name),
                }),
        };
        loop {
            let found = tables(root)
                .filter(|(group, table)| !has(&members, group, &table.key) && is_part(&members, group, table));
            let found: Vec<_> = found.map(|(group, table)| vec![group.to_owned(), table.key.clone()]).collect();
            if found.is_empty() {
                break;
            }
            members.extend(found);
        }
        let mut text = String::new();
        for (group, table) in tables(root).filter(|(group, table)| has(&members, group, &table.key)) {
            let mut item = table.item.clone();
            rename_files(&mut item, &|name, item| {
                let file = FileName::new(name, &item.origin, &self.document.folder).path;
                std::path::absolute(&file).unwrap_or(file).to_string_lossy().into_owned()
            });
            text += &format!("[{}]\n", join_path(group, &table.key));
            text.extend(
                item.entries.iter().map(|entry| format!("{} = {}\n", join_path("", &entry.key), entry.item.to_toml())),
            );
            text += "\n";
        }
        text
    }

    /// Some keys of curves, each named by the path that it drives, as a part of a scene file.
    pub fn copy_keys<'a>(&self, curves: impl IntoIterator<Item = (&'a str, Vec<Keyframe>)>) -> String {
        let table = |(path, keys): (&str, Vec<Keyframe>)| {
            let animation = self.curve_at(path).ok()?.animation;
            let keys: Vec<String> = keys.iter().map(Keyframe::to_toml).collect();
            // Kinds with options of their own would need those too.
            let kind = if animation.has_handles() || animation.is_turn() || animation.kind == "step" {
                &animation.kind
            } else {
                FIRST_KIND
            };
            let additive = if animation.is_additive { "additive = true\n" } else { "" };
            Some(format!(
                "[{}]\nkind = {}\n{additive}keys = [{}]\n\n",
                join_path("curve", path),
                edits::quoted(kind),
                keys.join(", ")
            ))
        };
        curves.into_iter().filter_map(table).collect()
    }
}

impl Draft<'_> {
    pub(super) fn paste(&mut self, text: &str, time: f64) -> Result<()> {
        let root = self.parse_part(text)?;
        if tables(&root).all(|(group, _)| group == "curve") {
            return self.paste_keys(&root, time);
        }
        let text = self.with_free_names(text)?;
        self.add_tables(&text).map(drop)
    }

    fn paste_keys(&mut self, root: &Item, time: f64) -> Result<()> {
        let scene = self.scene;
        let mut pasted = Vec::new();
        for (_, entry) in tables(root) {
            let table = self.editor.read_curve(&entry.item, &entry.key)?;
            let name = Name { text: entry.key.clone(), origin: entry.origin.clone() };
            let kind = entry.item.word("kind").unwrap_or_default();
            let animation =
                table.build(&name, kind, scene.registry(), scene.settings(), &|own| scene.hierarchy().frame_of(own))?;
            let keys = table.written_keys(&animation, scene.registry())?;
            pasted.push((animation, keys.into_iter().map(|written| written.key).collect::<Vec<_>>()));
        }
        let shift =
            time - pasted.iter().filter_map(|(_, keys)| keys.first()).map(|key| key.time).fold(f64::MAX, f64::min);
        for (animation, mut keys) in pasted.into_iter().filter(|(_, keys)| !keys.is_empty()) {
            // A key that was on a frame stays on one, though its time was rounded.
            let on_frame =
                |time: f64| Some((time * scene.fps()).round() / scene.fps()).filter(|own| (own - time).abs() < 1e-5);
            keys.iter_mut()
                .for_each(|key| key.time = Keyframe::tidy_time(on_frame(key.time + shift).unwrap_or(key.time + shift)));
            let Ok(curve) = self.editor.curve_at(&animation.path) else {
                self.write_curve(&animation.path, &animation.kind, animation.is_additive, &keys);
                continue;
            };
            let mut all = self.editor.keyframes(&curve)?;
            if curve.animation.is_additive != animation.is_additive
                || all.first().map(|key| key.values.len()) != Some(keys[0].values.len())
            {
                return Err(refusal(format!(
                    "the curve of `{}` is of another sort than the copied one",
                    animation.path
                )));
            }
            all.retain(|old| !keys.iter().any(|key| key.is_at(old.time)));
            all.extend(keys.iter().map(|key| if curve.animation.has_handles() { key.clone() } else { key.plain() }));
            self.set_keys(&curve, all)?;
        }
        Ok(())
    }

    /// A part of a scene file, with a number after each name that this scene has already.
    pub(super) fn with_free_names(&self, text: &str) -> Result<String> {
        let root = self.parse_part(text)?;
        let mut part = Draft::new(self.editor);
        text.clone_into(&mut part.text);
        for (group, table) in tables(&root).filter(|(group, table)| *group != "curve" && !table.key.contains('/')) {
            if self.free_name(group, &table.key) != table.key {
                let stem = table.key.trim_end_matches(|letter: char| letter.is_ascii_digit());
                // The number in `pin-#5` or `pin-Foot_08` is a joint's.
                let stem = if stem.ends_with(['#', '_']) { format!("{}-", table.key) } else { stem.to_owned() };
                let names = (2..).map(|number| format!("{stem}{number}"));
                let is_free =
                    |name: &String| self.free_name(group, name) == *name && part.free_name(group, name) == *name;
                let name = { names }.find(is_free).unwrap_or_default();
                part.rename(&[group.to_owned(), table.key.clone()], &name)?;
            }
        }
        Ok(part.text)
    }

    /// Writes the tables of a part in the style of this file, and returns their paths. A parent that is missing is left out.
    pub(super) fn add_tables(&mut self, text: &str) -> Result<Vec<[String; 2]>> {
        let root = self.parse_part(text)?;
        let is_there = |name: &str| {
            let figure = name.split_once('/').is_some_and(|(figure, _)| root.at(&["figure", figure]).is_some());
            figure || root.at(&["node", name]).is_some() || self.has("node", name)
        };
        let orphans: Vec<_> =
            tables(&root).map(|(_, table)| table.item.word("parent").is_some_and(|name| !is_there(name))).collect();
        let mut added = Vec::new();
        for ((group, table), is_orphan) in tables(&root).zip(orphans) {
            let path = [group.to_owned(), table.key.clone()];
            let mut item = table.item.clone();
            rename_files(&mut item, &|name, _| {
                relative_name(&self.editor.document.folder.join(Path::new(name)), &self.editor.document.folder)
            });
            if !self.has(group, &table.key) {
                self.set(&path, "{}");
            }
            for entry in item.entries.iter().filter(|entry| !(is_orphan && entry.key == "parent")) {
                let path = super::draft::child(&path, &entry.key);
                match &entry.item.data {
                    Data::List(items) => self.set_list(&path, &items.iter().map(Item::to_toml).collect::<Vec<_>>()),
                    _ => self.set(&path, &entry.item.to_toml()),
                }
            }
            added.push(path);
        }
        Ok(added)
    }

    /// Its includes are not followed, since pasted text must not make files be read that no table names.
    fn parse_part(&self, text: &str) -> Result<Item> {
        let is_plain = text.parse::<toml_edit::DocumentMut>().is_ok_and(|part| !part.contains_key("include"));
        let root = is_plain.then(|| Document::parse(&self.editor.path, text).ok()).flatten().map(|part| part.root);
        root.filter(|root| tables(root).next().is_some())
            .ok_or_else(|| refusal("the clipboard holds nothing of a scene"))
    }

    /// A file's name from the scene's folder, as TOML.
    pub(super) fn name_of_file(&self, file: &Path) -> String {
        edits::quoted(&relative_name(file, &self.editor.document.folder))
    }
}
