//! What tables share while they are read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use anim_document::{Data, Entry, Inputs, Item, Name, join_path};
use anim_skeleton::JointId;

use super::{Declared, Registry};
use crate::assets::Assets;
use crate::{Diagnostic, Document, Result};

/// Names a particle system of one scene, and of its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParticleSystemId(pub(crate) usize);

impl ParticleSystemId {
    /// How many of the scene's systems come before it.
    pub fn index(self) -> usize {
        self.0
    }
}

/// The numbers that some tables have, and the nodes that they name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mentions {
    pub(crate) numbers: Range<usize>,
    pub(crate) nodes: Vec<JointId>,
}

/// Reads declared tables, and gathers their numbers, files and warnings.
#[derive(Default)]
pub struct Reader {
    pub(crate) registry: Registry,
    pub(crate) folder: PathBuf,
    pub(crate) assets: Assets,
    /// The files that the tables read so far have named.
    pub files: Vec<PathBuf>,
    /// What is odd about the tables read so far.
    pub warnings: Vec<Diagnostic>,
    /// Names that the tables read so far have defined.
    pub(crate) nodes: BTreeMap<String, JointId>,
    pub(crate) systems: BTreeMap<String, ParticleSystemId>,
    /// The nodes that forces and colliders can act on.
    pub(crate) movers: BTreeMap<String, JointId>,
    /// Every node that a table has named.
    named: Vec<JointId>,
}

/// A key that is being read.
pub struct Place<'a> {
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
    /// `assets` are any that have been read already.
    pub fn of(document: &Document, mut assets: Assets) -> Self {
        assets.scene_folder.clone_from(&document.folder);
        assets.allowed_folders.clone_from(&document.allowed_folders);
        Self { folder: document.folder.clone(), assets, ..Self::default() }
    }

    /// All that has been read for `document`.
    pub fn inputs(&self, document: &Document) -> Inputs {
        let documents = [&document.path].into_iter().chain(&document.included).cloned().collect();
        Inputs::new(documents, self.assets.with_companions(&self.files))
    }

    /// The node that a table names.
    pub(crate) fn node(&mut self, name: &Name) -> Result<JointId> {
        name.find("node", &self.nodes).inspect(|&node| self.named.push(node))
    }

    /// What `read` gives, and all that the tables which it reads mention.
    pub(crate) fn noting<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Mentions)> {
        let first_number = self.registry.properties.len();
        let first_node = self.named.len();
        let tables = read(self)?;
        let numbers = first_number..self.registry.properties.len();
        Ok((tables, Mentions { numbers, nodes: self.named[first_node..].to_vec() }))
    }

    /// Reads a whole table. A key that is neither declared nor among `others` is an error.
    pub fn table_with<T: Declared>(&mut self, table: &Item, path: &str, others: &[&'static str]) -> Result<T> {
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

    /// Reads a whole table, in which every key must be declared.
    pub fn table<T: Declared>(&mut self, table: &Item, path: &str) -> Result<T> {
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
        self.some_of_group(root, group, |_| true)
    }

    /// Reads those that are wanted.
    pub(crate) fn some_of_group<T: Declared>(
        &mut self,
        root: &Item,
        group: &str,
        is_wanted: impl Fn(&Item) -> bool,
    ) -> Result<Vec<(Name, T)>> {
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
        members.iter().filter(|entry| is_wanted(&entry.item)).map(read).collect()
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
