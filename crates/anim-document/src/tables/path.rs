//! The dotted paths that name values.

use toml_edit::Key;

/// `parent.key`, with the key quoted where TOML needs that.
pub fn join_path(parent: &str, key: &str) -> String {
    let key = Key::new(key);
    if parent.is_empty() { key.display_repr().into_owned() } else { format!("{parent}.{}", key.display_repr()) }
}

/// The keys of a path. A key that TOML would have quoted, such as `dancer/Hand`, is taken without quotes too, as long
/// as it holds no dot; a shell tends to eat them.
pub fn split_path(path: &str) -> Vec<String> {
    match Key::parse(path) {
        Ok(keys) => keys.iter().map(|key| key.get().to_owned()).collect(),
        Err(_) => path.split('.').map(|key| key.trim().to_owned()).collect(),
    }
}

/// The one spelling of a path.
pub fn canonical_path(path: &str) -> String {
    split_path(path).iter().fold(String::new(), |parent, key| join_path(&parent, key))
}
