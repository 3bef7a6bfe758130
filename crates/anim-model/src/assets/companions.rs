//! The files that a model names: buffers, material libraries and pictures.
//!
//! A model may come from anyone, and may name any file on the machine. So that a conversion does not carry one off,
//! only what lies in a few folders counts as the model's own.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use anim_document::read_bytes;
use anim_skeleton::Resource;

/// Finds and reads the files that one model names.
pub(super) struct Companions {
    folder: PathBuf,
    /// The real paths of the folders that anything may come from.
    trusted: Vec<PathBuf>,
    /// The entries of folders, by their names in lower case.
    listings: BTreeMap<PathBuf, BTreeMap<String, PathBuf>>,
    /// The files, in the order in which they were read.
    pub(super) read: Vec<PathBuf>,
    /// Pictures by their digests, each with its path if it is not the model's own.
    pub(super) pictures: Vec<(u64, Option<PathBuf>)>,
}

impl Companions {
    /// `trusted` are folders beside the model's own: the scene's, and any that the user gives.
    pub(super) fn of<'a>(model: &Path, trusted: impl Iterator<Item = &'a Path>) -> Self {
        let folder = model.parent().unwrap_or(Path::new("")).to_owned();
        let mut trusted: Vec<PathBuf> = trusted.filter_map(real).collect();
        trusted.extend(real(&folder));
        Self { folder, trusted, listings: BTreeMap::new(), read: Vec::new(), pictures: Vec::new() }
    }

    /// A picture from elsewhere is read, so that it can be drawn, and is noted. A buffer from elsewhere is refused.
    pub(super) fn load(&mut self, name: &str, resource: Resource) -> io::Result<Vec<u8>> {
        let path = self.find(name, resource).ok_or(io::Error::new(ErrorKind::NotFound, "there is no such file"))?;
        let real = path.canonicalize()?;
        let is_trusted = self.trusted.iter().any(|folder| is_within(&real, folder));
        if resource == Resource::Buffer && !is_trusted {
            return Err(io::Error::other(format!(
                "it is outside the folders of the model and the scene; if it belongs to the model, give `--allow-folder {}`",
                real.parent().unwrap_or(&real).display()
            )));
        }
        let bytes = read_bytes(&path)?;
        if resource == Resource::Picture {
            let is_own = is_trusted || self.is_in_neighbour(&real);
            self.pictures.push((anim_math::hash_bytes(&bytes), (!is_own).then_some(real)));
        }
        self.read.push(path);
        Ok(bytes)
    }

    /// Whether it is in a folder of textures beside the model's folder.
    fn is_in_neighbour(&self, real_path: &Path) -> bool {
        let above = real(&self.folder).and_then(|folder| Some(folder.parent()?.to_owned()));
        above.is_some_and(|above| {
            let top = real_path.strip_prefix(&above).ok().and_then(|rest| rest.iter().next());
            is_within(real_path, &above) && top.is_some_and(|top| holds_textures(&top.to_string_lossy()))
        })
    }

    /// The name may have been written on another machine: with backslashes, in another letter case, or from its root.
    fn find(&mut self, name: &str, resource: Resource) -> Option<PathBuf> {
        let as_written = [name.to_owned(), name.replace('\\', "/")].map(|name| self.folder.join(name));
        if let Some(path) = as_written.into_iter().find(|path| path.exists()) {
            return Some(path);
        }
        let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let folder = self.folder.clone();
        if resource == Resource::Buffer {
            return self.walk(&folder, &parts);
        }
        let mut tails = (0..parts.len()).rev().take(16).rev().map(|start| &parts[start..]);
        tails.find_map(|tail| self.walk(&folder, tail)).or_else(|| {
            let mut places = Vec::new();
            for near in [folder.clone(), folder.join("..")] {
                let entries = self.listing(&near).iter().filter(|(name, _)| holds_textures(name));
                places.extend(entries.map(|(_, path)| path.clone()));
            }
            places.iter().find_map(|place| self.walk(place, &parts[parts.len().saturating_sub(1)..]))
        })
    }

    /// The file that `parts` lead to from `folder`, in any letter case.
    fn walk(&mut self, folder: &Path, parts: &[&str]) -> Option<PathBuf> {
        let step = |path: PathBuf, part: &&str| match path.join(part) {
            exact if exact.exists() => Some(exact),
            _ => self.listing(&path).get(&part.to_lowercase()).cloned(),
        };
        parts.iter().try_fold(folder.to_owned(), step).filter(|path| path.is_file())
    }

    fn listing(&mut self, folder: &Path) -> &BTreeMap<String, PathBuf> {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
            // Sorted, so that the choice among names that differ only in case is the same everywhere.
            let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            names.sort();
            names.into_iter().map(|name| (name.to_string_lossy().to_lowercase(), folder.join(name))).collect()
        })
    }
}

fn real(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}

/// What is hidden does not count, since a model may have been saved in a home folder.
fn is_within(real_path: &Path, folder: &Path) -> bool {
    let is_shown = |part: Component<'_>| !part.as_os_str().as_encoded_bytes().starts_with(b".");
    real_path.strip_prefix(folder).is_ok_and(|rest| rest.components().all(is_shown))
}

/// `Pictures` and `Images` are not among these, since that is where people keep their photographs.
fn holds_textures(folder_name: &str) -> bool {
    let name = folder_name.to_lowercase();
    name.contains("texture") || ["tex", "maps", "materials", "sourceimages"].contains(&name.as_str())
}
