//! TOML values that remember where they were written.

use std::ops::Range;
use std::sync::Arc;

use toml_edit::{TableLike, Value};

use crate::diagnostic::Origin;
use crate::files::Source;
use crate::{Diagnostic, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    pub(crate) data: Data,
    pub(crate) origin: Origin,
    /// A table's contents. On any other value, the components that settings override.
    pub(crate) entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Data {
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Item>),
    Table,
    /// A table that exists only because a setting's path runs through it.
    #[default]
    Implied,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) origin: Origin,
    pub(crate) item: Item,
}

type Locate<'a> = &'a dyn Fn(Option<Range<usize>>) -> Option<Origin>;

impl Item {
    pub(super) fn from_document(table: &toml_edit::Table, source: &Arc<Source>) -> Self {
        Self::from_table(table, source.line(1), &|span| Some(Origin::File(source.clone(), span?)))
    }

    pub(super) fn from_value(value: &Value, fallback: &Origin, locate: Locate<'_>) -> Self {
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

    pub(super) fn forget_origins(&mut self) {
        self.origin = Origin::Nowhere;
        for entry in &mut self.entries {
            entry.origin = Origin::Nowhere;
            entry.item.forget_origins();
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.item)
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.data, Data::Table | Data::Implied)
    }

    /// The value, which must have no components overridden. `name` is for the error.
    pub(crate) fn whole(&self, name: &str) -> Result<&Data> {
        match self.entries.first() {
            Some(part) if !matches!(self.data, Data::Table) => {
                Err(part.origin.error(format!("`{name}` has no part `{}`", part.key)))
            }
            _ => Ok(&self.data),
        }
    }

    /// Any number, NaN and the infinities included.
    pub(crate) fn number(&self, name: &str) -> Result<f64> {
        match *self.whole(name)? {
            Data::Integer(number) => Ok(number as f64),
            Data::Float(number) => Ok(number),
            _ => Err(self.must_be(name, "a number")),
        }
    }

    pub(crate) fn count(&self, name: &str) -> Result<u32> {
        match self.number(name)? {
            count if count > u32::MAX.into() => Err(self.origin.error(format!("`{name}` has a limit of {}", u32::MAX))),
            count if count >= 0.0 && count.fract() == 0.0 => Ok(count as u32),
            _ => Err(self.must_be(name, "a whole number, at least 0")),
        }
    }

    pub(crate) fn text(&self, name: &str) -> Result<&str> {
        if let Data::Text(text) = self.whole(name)? { Ok(text) } else { Err(self.must_be(name, "text in quotes")) }
    }

    pub(crate) fn list(&self, name: &str, expected: &str) -> Result<&[Self]> {
        if let Data::List(items) = self.whole(name)? { Ok(items) } else { Err(self.must_be(name, expected)) }
    }

    pub(crate) fn must_be(&self, name: &str, expected: &str) -> Diagnostic {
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
