//! What tables share while they are read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anim_skeleton::JointId;

use super::{Declared, Name, Registry};
use crate::document::{Data, Entry, Item, join_path};
use crate::files::Assets;
use crate::{Diagnostic, ParticleSystemId, Result};

#[derive(Default)]
pub(crate) struct Reader {
    pub(crate) registry: Registry,
    pub(crate) folder: PathBuf,
    pub(crate) assets: Assets,
    pub(crate) warnings: Vec<Diagnostic>,
    /// Names that the tables read so far have defined.
    pub(crate) nodes: BTreeMap<String, JointId>,
    pub(crate) systems: BTreeMap<String, ParticleSystemId>,
    /// The nodes that forces and colliders can act on.
    pub(crate) movers: BTreeMap<String, JointId>,
}

/// A key that is being read.
pub(crate) struct Place<'a> {
    pub(crate) table: &'a Item,
    pub(crate) table_path: &'a str,
    pub(crate) key: &'static str,
    pub(crate) description: &'static str,
}

impl Place<'_> {
    pub(crate) fn path(&self) -> String {
        join_path(self.table_path, self.key)
    }

    pub(crate) fn require<'a>(&self, item: Option<&'a Item>) -> Result<&'a Item> {
        item.ok_or_else(|| {
            let table =
                if self.table_path.is_empty() { "the scene".to_owned() } else { format!("`{}`", self.table_path) };
            self.table
                .origin
                .error(format!("{table} needs `{}`", self.key))
                .with_help(format!("{}:{}", self.key, self.description))
        })
    }
}

impl Reader {
    /// Reads a whole table. A key that is neither declared nor among `others` is an error.
    pub(crate) fn table_with<T: Declared>(&mut self, table: &Item, path: &str, others: &[&'static str]) -> Result<T> {
        if !table.is_table() {
            return Err(table.must_be(path, "a table"));
        }
        let mut keys = others.to_vec();
        T::keys(table, &mut keys)?;
        if let Some(Entry { key, origin, .. }) = table.entries.iter().find(|entry| !keys.contains(&entry.key.as_str()))
        {
            let place = if path.is_empty() { "at the top of a scene".to_owned() } else { format!("in `{path}`") };
            return Err(origin.error(format!("there is no key `{key}` {place}")).suggesting(key, keys));
        }
        T::read(table, path, self)
    }

    pub(crate) fn table<T: Declared>(&mut self, table: &Item, path: &str) -> Result<T> {
        self.table_with(table, path, &[])
    }

    /// A table at the top that may be left out.
    pub(crate) fn single<T: Declared>(&mut self, root: &Item, key: &str) -> Result<T> {
        self.table(root.get(key).unwrap_or(&Item::default()), key)
    }

    /// The tables `[group.NAME]`, in the file's order.
    pub(crate) fn members<'a>(root: &'a Item, group: &str) -> Result<&'a [Entry]> {
        let Some(tables) = root.get(group) else { return Ok(&[]) };
        match tables.entries.iter().map(|entry| &entry.item).chain([tables]).find(|item| !item.is_table()) {
            Some(item) => {
                Err(item.origin.error(format!("each `{group}` is a table with a name, such as `[{group}.main]`")))
            }
            None => Ok(&tables.entries),
        }
    }

    /// Reads every `[group.NAME]`.
    pub(crate) fn group<T: Declared>(&mut self, root: &Item, group: &str) -> Result<Vec<(Name, T)>> {
        let members = Self::members(root, group)?;
        let read = |entry: &Entry| {
            Self::must_be_written(
                entry,
                group,
                members.iter().filter(|other| Self::is_written(other)).map(|other| other.key.as_str()),
            )?;
            let name = Name { text: entry.key.clone(), origin: entry.origin.clone() };
            Ok((name, self.table(&entry.item, &join_path(group, &entry.key))?))
        };
        members.iter().map(read).collect()
    }

    pub(crate) fn is_written(entry: &Entry) -> bool {
        !matches!(entry.item.data, Data::Implied)
    }

    /// A slip in a setting's path must not make a new table.
    pub(crate) fn must_be_written<'a>(entry: &Entry, group: &str, known: impl Iterator<Item = &'a str>) -> Result<()> {
        if Self::is_written(entry) {
            return Ok(());
        }
        Err(entry.origin.error(format!("there is no {group} named `{}`", entry.key)).suggesting(&entry.key, known))
    }

    /// The table's `kind`, which is one of `kinds`.
    pub(crate) fn kind<'a>(table: &'a Item, kinds: &[&'static str]) -> Result<&'a str> {
        let item = table
            .get("kind")
            .ok_or_else(|| table.origin.error("this table needs a `kind`").suggesting("", kinds.iter().copied()))?;
        match item.text("kind")? {
            kind if kinds.contains(&kind) => Ok(kind),
            kind => {
                Err(item.origin.error(format!("there is no kind `{kind}`")).suggesting(kind, kinds.iter().copied()))
            }
        }
    }
}
