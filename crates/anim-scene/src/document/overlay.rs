//! One table laid over another.

use std::collections::BTreeMap;

use super::{Data, Item};

/// Tables are joined key by key, unless the upper one names another `kind`. A setting of a value's part changes only
/// that part. Any other value is replaced.
pub(super) fn overlay(under: &mut Item, over: Item) {
    let kind = |table: &Item| Some(table.get("kind")?.text("").ok()?.to_owned());
    let is_joined = matches!(over.data, Data::Implied) || (under.is_table() && over.is_table());
    if !is_joined || kind(&over).zip(kind(under)).is_some_and(|(over, under)| over != under) {
        *under = over;
        return;
    }
    let places: BTreeMap<String, usize> = under.entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
    if matches!(over.data, Data::Table) {
        (under.data, under.origin) = (over.data, over.origin);
    }
    for entry in over.entries {
        match (&mut under.data, entry.key.parse::<usize>(), places.get(&entry.key)) {
            (Data::List(items), Ok(index), _) if index < items.len() => overlay(&mut items[index], entry.item),
            (.., Some(&place)) => overlay(&mut under.entries[place].item, entry.item),
            _ => under.entries.push(entry),
        }
    }
}
