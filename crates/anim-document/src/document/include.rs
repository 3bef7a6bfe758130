//! `include`: scenes that share a character or a set.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::parse_root;
use crate::tables::overlay;
use crate::{Data, FileName, Item, Result, Source, check_format};

const KEY: &str = "include";
const MOST_FILES: usize = 256;
const DEEPEST: usize = 32;

/// The tables of `source`, laid over those of all that it includes, and those files.
pub(super) fn read(source: &Arc<Source>) -> Result<(Item, Vec<PathBuf>)> {
    let mut includes = Includes { open: vec![real_path(&source.path)], done: BTreeSet::new() };
    Ok((includes.tables_of(source)?, includes.done.into_iter().collect()))
}

struct Includes {
    /// The chain of files that is being read.
    open: Vec<PathBuf>,
    /// A file that is named twice is taken once, so that it does not undo what came between.
    done: BTreeSet<PathBuf>,
}

impl Includes {
    fn tables_of(&mut self, source: &Arc<Source>) -> Result<Item> {
        let mut own = parse_root(source)?;
        let Some(place) = own.entries.iter().position(|entry| entry.key == KEY) else { return Ok(own) };
        check_format(&own)?;
        let names = own.entries.remove(place).item;
        let mut all = Item { data: Data::Table, ..Item::default() };
        let names = if matches!(names.data, Data::Text(_)) {
            std::slice::from_ref(&names)
        } else {
            names.list(KEY, "a file, or a list of files")?
        };
        for name in names {
            let file = FileName::new(name.text(KEY)?, &name.origin, Path::new(""));
            if !file.path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml")) {
                return Err(name
                    .origin
                    .error("only scene files can be included")
                    .with_help("a `[figure]` or a `shape` names a capture or a mesh"));
            }
            let real = real_path(&file.path);
            if self.open.contains(&real) {
                return Err(name.origin.error(format!("`{}` includes itself", file.path.display())));
            }
            if self.open.len() > DEEPEST || self.done.len() >= MOST_FILES {
                return Err(name.origin.error(format!("`include` has a limit of {MOST_FILES} files, {DEEPEST} deep")));
            }
            if !self.done.insert(real.clone()) {
                continue;
            }
            self.open.push(real);
            let tables = self.tables_of(&file.read()?.included_as(self.done.len()))?;
            check_format(&tables)?;
            if tables.get("shot").is_some() {
                return Err(name.origin.error("only scene files can be included, and this is a film"));
            }
            self.open.pop();
            overlay(&mut all, tables);
        }
        overlay(&mut all, own);
        Ok(all)
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
