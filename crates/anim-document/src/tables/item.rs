//! TOML values that remember where they were written.

use std::ops::Range;
use std::sync::Arc;

use anim_math::hash_bytes;
use toml_edit::{TableLike, Value};

use crate::{Diagnostic, Origin, Result, Source, combined};

/// A value or a table.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// What it is.
    pub data: Data,
    /// Where it is written.
    pub origin: Origin,
    /// A table's contents. On any other value, the components that settings override.
    pub entries: Vec<Entry>,
}

/// The kinds of value.
#[derive(Clone, Debug, Default)]
pub enum Data {
    /// `true` or `false`.
    Flag(bool),
    /// A number with no point.
    Integer(i64),
    /// Any other number.
    Float(f64),
    /// A string, or a date as it is written.
    Text(String),
    /// An array, of values or of tables.
    List(Vec<Item>),
    /// A table, whose contents are the item's entries.
    Table,
    /// A table that exists only because a setting's path runs through it.
    #[default]
    Implied,
}

/// One key of a table.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Without quotes.
    pub key: String,
    /// Where the key is written.
    pub origin: Origin,
    /// Its value.
    pub item: Item,
}

impl Entry {
    pub(crate) fn digest(&self) -> u64 {
        combined([hash_bytes(self.key.as_bytes()), self.item.digest()])
    }
}

type Locate<'a> = &'a dyn Fn(Option<Range<usize>>) -> Option<Origin>;

impl Item {
    fn digest(&self) -> u64 {
        let data = match &self.data {
            Data::Flag(flag) => [0, u64::from(*flag)],
            Data::Integer(number) => [1, *number as u64],
            Data::Float(number) => [2, number.to_bits()],
            Data::Text(text) => [3, hash_bytes(text.as_bytes())],
            Data::List(items) => [4, combined(items.iter().map(Self::digest))],
            Data::Table | Data::Implied => [5, 0],
        };
        combined(data.into_iter().chain(self.entries.iter().map(Entry::digest)))
    }

    /// It as one TOML value, with tables inline.
    pub fn to_toml(&self) -> String {
        match &self.data {
            Data::Flag(flag) => flag.to_string(),
            Data::Integer(number) => number.to_string(),
            Data::Float(number) => Value::from(*number).to_string(),
            Data::Text(text) => Value::from(text).to_string(),
            Data::List(items) => format!("[{}]", items.iter().map(Self::to_toml).collect::<Vec<_>>().join(", ")),
            Data::Table | Data::Implied if self.entries.is_empty() => "{}".to_owned(),
            Data::Table | Data::Implied => {
                let pair = |entry: &Entry| format!("{} = {}", super::join_path("", &entry.key), entry.item.to_toml());
                format!("{{ {} }}", self.entries.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What is under it at `path`. A list's items are named by their numbers.
    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Self> {
        path.iter().try_fold(self, |item, key| match &item.data {
            Data::List(items) => items.get(key.as_ref().parse::<usize>().ok()?),
            _ => item.get(key.as_ref()),
        })
    }

    /// The string at `key`, if there is one.
    pub fn word(&self, key: &str) -> Option<&str> {
        if let Data::Text(text) = &self.get(key)?.data { Some(text) } else { None }
    }

    /// Calls `take` with every key and every string in it.
    pub fn for_each_text(&self, take: &mut impl FnMut(&str)) {
        match &self.data {
            Data::Text(text) => take(text),
            Data::List(items) => items.iter().for_each(|item| item.for_each_text(take)),
            _ => {}
        }
        for entry in &self.entries {
            take(&entry.key);
            entry.item.for_each_text(take);
        }
    }

    pub(crate) fn from_document(table: &toml_edit::Table, source: &Arc<Source>) -> Self {
        Self::from_table(table, source.line(1), &|span| Some(Origin::File(source.clone(), span?)))
    }

    pub(crate) fn from_value(value: &Value, fallback: &Origin, locate: Locate<'_>) -> Self {
        let origin = locate(value.span()).unwrap_or_else(|| fallback.clone());
        let data = match value {
            Value::Boolean(flag) => Data::Flag(*flag.value()),
            Value::Integer(number) => Data::Integer(*number.value()),
            Value::Float(number) => Data::Float(*number.value()),
            Value::String(text) => Data::Text(text.value().clone()),
            Value::Datetime(date) => Data::Text(date.value().to_string()),
            Value::Array(values) => {
                Data::List(values.iter().map(|value| Self::from_value(value, &origin, locate)).collect())
            }
            Value::InlineTable(table) => return Self::from_table(table, origin, locate),
        };
        Self { data, origin, entries: Vec::new() }
    }

    fn from_table(table: &dyn TableLike, origin: Origin, locate: Locate<'_>) -> Self {
        let entry = |(key, value): (&str, &toml_edit::Item)| {
            let origin = locate(table.key(key).and_then(toml_edit::Key::span)).unwrap_or_else(|| origin.clone());
            let item = match value {
                toml_edit::Item::Value(value) => Self::from_value(value, &origin, locate),
                toml_edit::Item::Table(table) => Self::from_table(table, origin.clone(), locate),
                toml_edit::Item::ArrayOfTables(tables) => {
                    let item = |table: &toml_edit::Table| {
                        Self::from_table(table, locate(table.span()).unwrap_or_default(), locate)
                    };
                    Self {
                        data: Data::List(tables.iter().map(item).collect()),
                        origin: origin.clone(),
                        entries: Vec::new(),
                    }
                }
                toml_edit::Item::None => Self::default(),
            };
            Entry { key: key.to_owned(), origin, item }
        };
        Self { data: Data::Table, entries: table.iter().map(entry).collect(), origin }
    }

    pub(crate) fn forget_origins(&mut self) {
        self.origin = Origin::Nowhere;
        for entry in &mut self.entries {
            entry.origin = Origin::Nowhere;
            entry.item.forget_origins();
        }
    }

    /// What a table has under `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.item)
    }

    /// Whether it is a table, written or implied.
    pub fn is_table(&self) -> bool {
        matches!(self.data, Data::Table | Data::Implied)
    }

    /// The value, which must have no components overridden. `name` is for the error.
    pub fn whole(&self, name: &str) -> Result<&Data> {
        match self.entries.first() {
            Some(part) if !matches!(self.data, Data::Table) => {
                Err(part.origin.error(format!("`{name}` has no part `{}`", part.key)))
            }
            _ => Ok(&self.data),
        }
    }

    /// Any number, NaN and the infinities included.
    pub fn number(&self, name: &str) -> Result<f64> {
        match *self.whole(name)? {
            Data::Integer(number) => Ok(number as f64),
            Data::Float(number) => Ok(number),
            _ => Err(self.must_be(name, "a number")),
        }
    }

    /// A whole number, at least 0.
    pub fn count(&self, name: &str) -> Result<u32> {
        match self.number(name)? {
            count if count > u32::MAX.into() => Err(self.origin.error(format!("`{name}` has a limit of {}", u32::MAX))),
            count if count >= 0.0 && count.fract() == 0.0 => Ok(count as u32),
            _ => Err(self.must_be(name, "a whole number, at least 0")),
        }
    }

    /// A string.
    pub fn text(&self, name: &str) -> Result<&str> {
        if let Data::Text(text) = self.whole(name)? { Ok(text) } else { Err(self.must_be(name, "text in quotes")) }
    }

    /// A list. `expected` says of what, for the error.
    pub fn list(&self, name: &str, expected: &str) -> Result<&[Self]> {
        if let Data::List(items) = self.whole(name)? { Ok(items) } else { Err(self.must_be(name, expected)) }
    }

    /// That `name` must be what is `expected`, and what it is instead.
    pub fn must_be(&self, name: &str, expected: &str) -> Diagnostic {
        let found = match &self.data {
            Data::Flag(flag) => format!("`{flag}`"),
            Data::Integer(number) => number.to_string(),
            Data::Float(number) => format!("{number:?}"),
            Data::Text(text) => format!("\"{}\"", text.chars().take(60).collect::<String>()),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table | Data::Implied => "a table".to_owned(),
        };
        self.origin.error(format!("`{name}` must be {expected}, not {found}"))
    }
}
