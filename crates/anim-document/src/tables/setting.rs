//! Overrides of the form `PATH=VALUE`.

use super::path::split_path;
use super::{Data, Entry, Item};
use crate::{Origin, Result};

const DEEPEST_PATH: usize = 32;

pub(crate) fn apply_setting(root: &mut Item, setting: &str, origin: Origin) -> Result<()> {
    let (path, value) = split_setting(setting).ok_or_else(|| origin.error("a setting is written `PATH=VALUE`"))?;
    let mut keys = split_path(path);
    if keys.len() > DEEPEST_PATH {
        return Err(origin.error(format!("the path is past the limit of {DEEPEST_PATH} keys")));
    }
    let value = value.trim();
    let data = match (value.parse::<toml_edit::Value>(), value.parse::<f64>()) {
        (Ok(value), _) => Item::from_value(&value, &origin, &|_| None),
        // TOML has no `.5`.
        (_, Ok(number)) => Item { data: Data::Float(number), origin: origin.clone(), entries: Vec::new() },
        _ => Item { data: Data::Text(value.to_owned()), origin: origin.clone(), entries: Vec::new() },
    };
    // A control's own path stands for its value, here as everywhere.
    if keys.len() == 2 && keys[0] == "control" && !data.is_table() {
        keys.push("value".to_owned());
    }
    *keys.into_iter().fold(root, |item, key| child(item, key, &origin)) = data;
    Ok(())
}

/// The keys of what a setting sets.
pub fn setting_path(setting: &str) -> Vec<String> {
    split_path(split_setting(setting).map_or(setting, |(path, _)| path))
}

/// At the first `=` that is not in quotes.
pub fn split_setting(setting: &str) -> Option<(&str, &str)> {
    let mut places = setting.match_indices('=').map(|(place, _)| place);
    let place = places.clone().find(|&place| toml_edit::Key::parse(&setting[..place]).is_ok()).or(places.next())?;
    Some((&setting[..place], &setting[place + 1..]))
}

fn child<'a>(item: &'a mut Item, key: String, origin: &Origin) -> &'a mut Item {
    if let (Data::List(items), Ok(index)) = (&mut item.data, key.parse::<usize>())
        && index < items.len()
    {
        return &mut items[index];
    }
    let index = item.entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
        item.entries.push(Entry {
            key,
            origin: origin.clone(),
            item: Item { origin: origin.clone(), ..Item::default() },
        });
        item.entries.len() - 1
    });
    &mut item.entries[index].item
}
