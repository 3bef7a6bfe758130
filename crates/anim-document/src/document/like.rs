//! `like`: nodes that take their keys from another.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Document;
use crate::tables::overlay;
use crate::{Data, Entry, Item, Name, Result};

const KEY: &str = "like";
/// Where a node stands is its own.
const NOT_TAKEN: [&str; 5] = [KEY, "parent", "position", "rotation", "order"];
const LONGEST_CHAIN: usize = 32;
const MOST_VALUES: usize = 2_000_000;

impl Document {
    /// The document with each node that is `like` another written out in full.
    pub fn spelt_out(&self) -> Result<Cow<'_, Self>> {
        let nodes = self.root.get("node").map_or(&[][..], |nodes| &nodes.entries);
        if nodes.iter().all(|node| node.item.get(KEY).is_none()) {
            return Ok(Cow::Borrowed(self));
        }
        let by_name: BTreeMap<String, &Item> = nodes.iter().map(|node| (node.key.clone(), &node.item)).collect();
        let mut whole = self.clone();
        let mut values = 0;
        let groups = whole.root.entries.iter_mut().filter(|group| group.key == "node");
        for node in groups.flat_map(|group| &mut group.item.entries) {
            let Some(origin) = node.item.get(KEY).map(|like| like.origin.clone()) else { continue };
            let mut table = Item::default();
            for model in models(node, &by_name)?.into_iter().rev() {
                let taken = model.entries.iter().filter(|entry| !NOT_TAKEN.contains(&entry.key.as_str()));
                values += taken.clone().map(|entry| count_values(&entry.item)).sum::<usize>();
                if values > MOST_VALUES {
                    let error = origin.error(format!("`like` has a limit of {MOST_VALUES} copied values in a scene"));
                    return Err(error.with_help("keep a large mesh in an OBJ file"));
                }
                overlay(&mut table, Item { entries: taken.cloned().collect(), ..Item::default() });
            }
            (table.data, table.origin) = (node.item.data.clone(), node.item.origin.clone());
            overlay(&mut table, std::mem::take(&mut node.item));
            node.item = table;
        }
        Ok(Cow::Owned(whole))
    }
}

/// The table that `node` is like, the one that this is like, and so on.
fn models<'a>(node: &Entry, by_name: &BTreeMap<String, &'a Item>) -> Result<Vec<&'a Item>> {
    let mut models = Vec::<&Item>::new();
    let mut names = vec![node.key.clone()];
    while let Some(like) = models.last().map_or(node.item.get(KEY), |model| model.get(KEY)) {
        let name = Name::of(like, KEY)?;
        models.push(name.find("`[node]` table", by_name)?);
        if let Some(start) = names.iter().position(|earlier| *earlier == name.text) {
            let ring = names[start..].join("` is like `");
            return Err(name.origin.error(format!("`like` runs in a circle: `{ring}` is like `{}`", name.text)));
        }
        if models.len() > LONGEST_CHAIN {
            return Err(name.origin.error(format!("`like` has a limit of {LONGEST_CHAIN} nodes in a chain")));
        }
        names.push(name.text);
    }
    Ok(models)
}

fn count_values(item: &Item) -> usize {
    let items = if let Data::List(items) = &item.data { &items[..] } else { &[] };
    1 + items.iter().chain(item.entries.iter().map(|entry| &entry.item)).map(count_values).sum::<usize>()
}
