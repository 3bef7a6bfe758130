//! Names by which one table refers to another.

use std::collections::BTreeMap;

use super::Item;
use crate::{Origin, Result};

/// The name of something in the scene, and where it was written.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// The name.
    pub text: String,
    /// Where it is written.
    pub origin: Origin,
}

impl Name {
    /// The name that `item`, the value of `key`, gives.
    pub fn of(item: &Item, key: &str) -> Result<Self> {
        Ok(Self { text: item.text(key)?.to_owned(), origin: item.origin.clone() })
    }

    /// What it names among the `known` ones of a kind, such as "node". An error suggests the nearest.
    pub fn find<T: Copy>(&self, what: &str, known: &BTreeMap<String, T>) -> Result<T> {
        let Self { text, origin } = self;
        let unknown = || {
            origin
                .error(format!("there is no {what} named `{text}`"))
                .suggesting(text, known.keys().map(String::as_str))
        };
        known.get(text).copied().ok_or_else(unknown)
    }
}
