//! One table laid over another.

use std::collections::BTreeMap;

use super::{Data, Item};

/// Keys that give the same thing in another way: the first, where it is given, takes the place of the second.
const RIVALS: [(&str, &str); 5] =
    [("file", "vertices"), ("file", "faces"), ("faces", "file"), ("file", "keys"), ("keys", "file")];

/// Tables are joined key by key, unless the upper one names another `kind`. Parts of a vector, a colour or a list change
/// only those parts. Any other value is replaced.
pub(crate) fn overlay(under: &mut Item, over: Item) {
    let kind = |table: &Item| Some(table.get("kind")?.text("").ok()?.to_owned());
    let is_joined = if under.is_table() { over.is_table() } else { is_parts(&over) };
    if !is_joined || kind(&over).zip(kind(under)).is_some_and(|(over, under)| over != under) {
        *under = over;
        return;
    }
    for (_, rival) in RIVALS.iter().filter(|(key, _)| over.get(key).is_some_and(|own| !own.is_table())) {
        under.entries.retain(|entry| entry.key != *rival || entry.item.is_table());
    }
    if under.is_table() && matches!(over.data, Data::Table) {
        (under.data, under.origin) = (over.data, over.origin);
    }
    let places: BTreeMap<String, usize> = under.entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
    for entry in over.entries {
        match (&mut under.data, entry.key.parse::<usize>(), places.get(&entry.key)) {
            (Data::List(items), Ok(index), _) if index < items.len() => overlay(&mut items[index], entry.item),
            (.., Some(&place)) => overlay(&mut under.entries[place].item, entry.item),
            _ => under.entries.push(entry),
        }
    }
}

fn is_parts(item: &Item) -> bool {
    let is_part = |key: &str| ["x", "y", "z", "r", "g", "b"].contains(&key) || key.parse::<usize>().is_ok();
    item.is_table() && !item.entries.is_empty() && item.entries.iter().all(|entry| is_part(&entry.key))
}
