//! Deleting and renaming, with every mention.

use std::ops::Range;

use anim_document::{Origin, edits, join_path, split_path};

use super::draft::Draft;
use super::{Editor, refusal};
use crate::Result;
use anim_model::effects::SYSTEM_GROUPS;
use anim_skeleton::JointId;

/// A place in the text where a table is named by a value.
struct Mention {
    path: Vec<String>,
    span: Range<usize>,
    /// What follows the table's own name there: `/JOINT`, for a figure's joint.
    rest: String,
}

impl Editor {
    fn holds_particles(&self, constraint: &str) -> bool {
        self.document
            .root
            .get("constraint")
            .and_then(|all| all.get(constraint))
            .is_some_and(anim_model::tables::constraint::Constraint::holds_particles)
    }

    /// `stem`, with a number after it if `group` has that name already.
    pub fn free_name(&self, group: &str, stem: &str) -> String {
        Draft::new(self).free_name(group, stem)
    }
}

impl Draft<'_> {
    pub(super) fn free_name(&self, group: &str, stem: &str) -> String {
        let entries = edits::entries(&self.text);
        let is_free = |name: &String| {
            let is_written = entries.iter().any(|entry| entry.path.starts_with(&[group.to_owned(), name.clone()]));
            !(is_written
                || self.has(group, name)
                || (SYSTEM_GROUPS.contains(&group) && self.scene.system(Some(name)).is_ok()))
        };
        [stem.to_owned()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}{number}")))
            .find(is_free)
            .unwrap_or_default()
    }

    pub(super) fn has(&self, group: &str, name: &str) -> bool {
        self.editor.document.root.get(group).and_then(|tables| tables.get(name)).is_some()
            || self.scene.hierarchy().frame_of(&[group.to_owned(), name.to_owned()]).is_some()
    }

    pub(super) fn new_table(&self, group: &str, name: &str) -> Result<Vec<String>> {
        match name.trim() {
            "" => Err(refusal("a name cannot be empty")),
            name if name.contains('/') => Err(refusal("a name cannot have a `/`, which marks a figure's joints")),
            name if self.free_name(group, name) != name => {
                Err(refusal(format!("there is already a `{}`", join_path(group, name))))
            }
            name => Ok(vec![group.to_owned(), name.to_owned()]),
        }
    }

    /// The keys of a named table that only this file writes.
    pub(super) fn own_table(&self, table: &str) -> Result<Vec<String>> {
        let path = split_path(table);
        let root = &self.editor.document.root;
        let entry = root
            .get(&path[0])
            .filter(|_| path.len() == 2)
            .and_then(|group| group.entries.iter().find(|entry| entry.key == path[1]));
        let is_joint = self.scene.hierarchy().frame_of(&path).is_some_and(|id| {
            matches!(self.scene.hierarchy().roles[id.index()], anim_model::hierarchy::Role::Joint { .. })
        });
        match entry.map(|entry| &entry.origin) {
            _ if is_joint => Err(refusal(format!("`{table}` is a joint of a figure's file"))),
            Some(Origin::File(source, _)) if source.path != self.editor.path => {
                Err(refusal(format!("`{table}` comes from `{}`", source.path.display())))
            }
            Some(_) if edits::owner_length(&path) == 2 => Ok(path),
            _ => Err(refusal(format!("there is no named table `{table}`"))),
        }
    }

    /// Children go before their parents, so that none is hung from what is about to go.
    pub(super) fn delete_all(&mut self, tables: &[String], time: f64) -> Result<()> {
        let hierarchy = self.scene.hierarchy();
        let mut tables = tables.iter().map(|table| self.own_table(table)).collect::<Result<Vec<_>>>()?;
        tables.sort_by_key(|table| std::cmp::Reverse(hierarchy.frame_of(table)));
        self.deleted.extend(tables.iter().filter_map(|table| hierarchy.frame_of(table)));
        tables.iter().try_for_each(|table| self.delete(table, time))
    }

    fn delete(&mut self, table: &[String], time: f64) -> Result<()> {
        if let Some(follower) = self.scene.hierarchy().follower_of(&table[1]).filter(|_| table[0] == "node") {
            return Err(refusal(format!("`{}` is still needed: `{follower}` is like it", edits::dotted(table))));
        }
        let hierarchy = self.scene.hierarchy();
        let doomed = self.tables_of(table);
        let stays = |id: &JointId| {
            let is_gone = |id: JointId| self.deleted.contains(&id);
            !is_gone(*id)
                && !hierarchy.character_of(*id).is_some_and(|figure| {
                    hierarchy.frame_of(&["figure".to_owned(), figure.name.text.clone()]).is_some_and(is_gone)
                })
        };
        let parent = hierarchy.frame_of(table).and_then(|id| hierarchy.skeleton.ancestry(id).skip(1).find(stays));
        let parent = parent.map(|parent| hierarchy.name_of(parent));
        doomed.iter().for_each(|own| self.remove(own));
        while let Some(Mention { path, span, .. }) = self.mentions(table).pop() {
            let owner = &path[..edits::owner_length(&path)];
            let before = self.text.len();
            match (path[0].as_str(), path[path.len() - 1].as_str()) {
                ("node" | "figure", "parent") if self.scene.hierarchy().frame_of(owner).is_some() => {
                    self.reparent(owner, parent, time)?
                }
                ("node", "figure") => self.reset(&path[..path.len() - 1])?,
                ("constraint", "node") if !self.editor.holds_particles(&owner[1]) => self.delete(owner, time)?,
                (_, "affects" | "cuts" | "hold" | "pins" | "nodes") => {
                    let list = edits::entries(&self.text)
                        .into_iter()
                        .find(|entry| entry.path == path)
                        .and_then(|entry| entry.value)
                        .unwrap_or_default();
                    let kept = edits::items(&self.text, &list)
                        .into_iter()
                        .filter(|item| !item.contains(&span.start))
                        .map(|item| self.text[item].to_owned());
                    self.set_list(&path, &kept.collect::<Vec<_>>());
                }
                ("collider", "node")
                    if self.editor.document.root.at(owner).is_some_and(|own| own.word("kind") == Some("mesh")) =>
                {
                    self.delete(owner, time)?
                }
                ("goal" | "line" | "joint" | "trajectory", "node")
                | ("constraint", "to" | "target" | "camera" | "light" | "goal")
                | ("aim", "emitter")
                | (_, "links" | "moves")
                | (_, "particles" | "other" | "figure") => self.delete(owner, time)?,
                _ => self.reset(&path)?,
            }
            if self.text.len() == before && self.mentions(table).last().is_some_and(|last| last.span == span) {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn rename(&mut self, table: &[String], name: &str) -> Result<()> {
        if name.trim() == table[1] {
            return Ok(());
        }
        let name = self.new_table(&table[0], name)?.remove(1);
        let mut changes = Vec::new();
        let renamed = |path: &[String]| {
            let rest = self.names(table, path.first()?, path.get(1).map(String::as_str))?;
            Some([&[path[0].clone(), format!("{name}{rest}")], &path[2..]].concat())
        };
        changes.extend(
            self.mentions(table)
                .into_iter()
                .map(|mention| (mention.span, edits::quoted(&format!("{name}{}", mention.rest)))),
        );
        for entry in edits::entries(&self.text) {
            let new = match &entry.path[..] {
                [group, curve, ..] if group == "curve" => renamed(&split_path(curve)).map(|path| edits::dotted(&path)),
                path => renamed(path).map(|mut path| path.remove(1)),
            };
            let own_key = (entry.keys.len() + 1).checked_sub(entry.path.len()).and_then(|index| entry.keys.get(index));
            changes.extend(own_key.cloned().zip(new.map(|new| join_path("", &new))));
            if let ([group, _, key], Some(value)) = (&entry.path[..], entry.value)
                && (group == "curve" && key == "value")
            {
                for (span, formula) in self.strings(value) {
                    let new = rename_in_formula(&formula, &renamed);
                    changes.extend((new != formula).then(|| (span, edits::quoted(&new))));
                }
            }
        }
        changes.sort_by_key(|(span, _)| span.start);
        self.touch(table);
        changes.into_iter().rev().for_each(|(span, new)| self.text.replace_range(span, &new));
        Ok(())
    }

    /// If `name` in `group` is `table` or one of its joints, what follows the table's own name in it.
    fn names(&self, table: &[String], group: &str, name: Option<&str>) -> Option<String> {
        let rest = name?.strip_prefix(table[1].as_str())?;
        ((group == table[0] && rest.is_empty())
            || (table[0] == "figure" && ["node", "figure"].contains(&group) && rest.starts_with('/')))
        .then(|| rest.to_owned())
    }

    /// `table`, its joints' tables, and the curves on any of them.
    fn tables_of(&self, table: &[String]) -> std::collections::BTreeSet<Vec<String>> {
        let is_own = |path: &[String]| self.names(table, &path[0], path.get(1).map(String::as_str)).is_some();
        let tables = edits::entries(&self.text).into_iter().filter_map(|entry| Some(entry.path.get(..2)?.to_vec()));
        tables
            .filter(|path| is_own(path) || (path[0] == "curve" && is_own(&split_path(&path[1]))))
            .chain([table.to_vec()])
            .collect()
    }

    fn mentions(&self, table: &[String]) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for entry in edits::entries(&self.text) {
            let is_list = ["pins", "links", "moves"].contains(&entry.path[entry.path.len() - 1].as_str())
                && entry.path.len() == 3;
            for item in entry.value.iter().filter(|_| is_list).flat_map(|list| edits::items(&self.text, list)) {
                // As a document of its own, with its places shifted back.
                let alone = format!("item = {}\n", &self.text[item.clone()]);
                let shift = "item = ".len();
                let node = edits::entries(&alone)
                    .into_iter()
                    .find(|own| own.path == ["item", "node"])
                    .and_then(|own| own.value);
                for (span, name) in node
                    .into_iter()
                    .flat_map(|span| self.strings(item.start + span.start - shift..item.start + span.end - shift))
                {
                    mentions.extend(self.names(table, "node", Some(&name)).map(|rest| Mention {
                        path: entry.path.clone(),
                        span,
                        rest,
                    }));
                }
            }
            let group = match (
                entry.path[entry.path.len() - 1].as_str(),
                entry.path.len() > edits::owner_length(&entry.path),
            ) {
                ("to", true) if entry.path[0] == "constraint" => "node",
                ("light", true) if entry.path[0] == "constraint" => "light",
                ("goal", true) if entry.path[0] == "constraint" => "goal",
                ("camera", true) if entry.path[0] == "constraint" => "cameras",
                ("parent" | "node" | "target" | "like" | "ground" | "nodes", true) if entry.path.len() > 1 => "node",
                ("affects", true) if table[0] == "node" => "node",
                ("affects", true) if table[0] == "figure" => "figure",
                ("particles" | "other" | "affects", true) if entry.path.len() > 2 => {
                    SYSTEM_GROUPS.into_iter().find(|group| *group == table[0]).unwrap_or("particles")
                }
                ("emitter", true) if entry.path.len() > 2 => "emitter",
                ("hold" | "holds", true) if entry.path.len() > 2 => "node",
                ("figure", true) if entry.path.len() > 2 => "figure",
                ("cuts", true) if entry.path.len() == 1 => "cameras",
                _ => continue,
            };
            for (span, name) in entry.value.into_iter().flat_map(|value| self.strings(value)) {
                mentions.extend(self.names(table, group, Some(&name)).map(|rest| Mention {
                    path: entry.path.clone(),
                    span,
                    rest,
                }));
            }
        }
        mentions
    }

    /// The strings in a value, through any lists.
    pub(super) fn strings(&self, value: Range<usize>) -> Vec<(Range<usize>, String)> {
        if self.text[value.clone()].starts_with('[') {
            return edits::items(&self.text, &value).into_iter().flat_map(|item| self.strings(item)).collect();
        }
        let string = self.text[value.clone()]
            .parse::<toml_edit::Value>()
            .ok()
            .and_then(|value| Some(value.as_str()?.to_owned()));
        string.map(|string| (value, string)).into_iter().collect()
    }
}

fn rename_in_formula(formula: &str, renamed: &impl Fn(&[String]) -> Option<Vec<String>>) -> String {
    let (Ok(expression), mut new) = (anim_curves::Expression::parse(formula), formula.to_owned()) else {
        return formula.to_owned();
    };
    let mut uses: Vec<_> = expression.variables().iter().collect();
    uses.sort_by_key(|variable| variable.span.start);
    for variable in uses.into_iter().rev() {
        let path = if variable.name.contains('.') {
            split_path(&variable.name)
        } else {
            vec!["control".to_owned(), variable.name.clone()]
        };
        // A formula reads a `-` as a minus, so only plain words go unquoted.
        let key = |key: &String| {
            if key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') { key.clone() } else { format!("'{key}'") }
        };
        if let Some(path) = renamed(&path) {
            new.replace_range(variable.span.clone(), &path.iter().map(key).collect::<Vec<_>>().join("."));
        }
    }
    // A path that is read twice is listed once.
    if new == formula { new } else { rename_in_formula(&new, renamed) }
}
