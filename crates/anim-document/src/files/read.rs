//! Reading the files that users name.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anim_text::decode;

use crate::{Cause, Diagnostic, Origin, Result, Source};

const LARGEST_FILE: u64 = 4 << 30;

/// A file, and where the scene names it.
#[derive(Clone, Debug)]
pub struct FileName {
    /// Its path from the current folder.
    pub path: PathBuf,
    /// Where its name is written.
    pub origin: Origin,
}

impl FileName {
    /// `name` is taken from the folder of the file that it is written in, or else from `folder`.
    pub fn new(name: &str, origin: &Origin, folder: &Path) -> Self {
        let folder = if let Origin::File(source, _) = origin { source.folder() } else { folder };
        // A scene that was written on Windows must open elsewhere.
        let path = Some(folder.join(name)).filter(|path| path.exists());
        Self { path: path.unwrap_or_else(|| folder.join(name.replace('\\', "/"))), origin: origin.clone() }
    }

    /// That it is an ordinary file, for one that is read later.
    pub fn check(&self) -> Result<()> {
        check_readable(&self.path).map_err(|error| self.unreadable(&error))
    }

    /// Its contents.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        read_bytes(&self.path).map_err(|error| self.unreadable(&error))
    }

    /// That it cannot be read, shown where it is named.
    pub fn unreadable(&self, cause: &dyn std::fmt::Display) -> Diagnostic {
        Diagnostic::io("read", &self.path, cause).at(&self.origin)
    }

    /// Its text, in any encoding.
    pub fn read(&self) -> Result<Arc<Source>> {
        Source::read(&self.path).map_err(|error| error.at(&self.origin))
    }

    /// The same, if it ends in `extension` or has a line that starts with `keyword`.
    pub fn read_as(&self, extension: &str, keyword: &str) -> Result<Arc<Source>> {
        Source::read_as(&self.path, extension, keyword).map_err(|error| error.at(&self.origin))
    }
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Arc<Self>> {
        let bytes = read_bytes(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        let text = decode(bytes);
        if text.chars().take(512).any(|letter| letter.is_ascii_control() && !letter.is_whitespace()) {
            return Err(unknown_kind(path, "it is not text"));
        }
        Ok(Self::new(path, text))
    }

    /// Reads as [`Source::read`], for a file that should end in `extension`. Under another name it must have a line
    /// that starts with `keyword`, so that a file of some other kind is not taken for a broken one of this.
    pub(crate) fn read_as(path: &Path, extension: &str, keyword: &str) -> Result<Arc<Self>> {
        let source = Self::read(path)?;
        let starts_so = |line: &str| {
            let start = line.trim_start().trim_start_matches(['"', '\'']).get(..keyword.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(keyword))
        };
        if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) || source.text.lines().any(starts_so)
        {
            return Ok(source);
        }
        Err(unknown_kind(path, "it is of no known kind"))
    }
}

fn unknown_kind(path: &Path, cause: &str) -> Diagnostic {
    let help = "a scene is `.toml`, a figure `.bvh`, `.glb`, `.gltf`, `.vrm`, `.fbx`, `.npy` or `.npz`, a mesh `.obj`, `.stl` or `.ply`, and a table `.csv`";
    Diagnostic::io("read", path, &cause).caused_by(Cause::Input).with_help(help)
}

/// The contents of an ordinary file that is within the limit of size.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    check_readable(path).and_then(|()| std::fs::read(path))
}

/// Refuses what could never end, such as a pipe or a device.
fn check_readable(path: &Path) -> io::Result<()> {
    match std::fs::metadata(path)? {
        metadata if metadata.is_dir() => Err(io::Error::other("it is a folder")),
        metadata if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
        metadata if metadata.len() > LARGEST_FILE => Err(io::Error::other("it is past the limit of 4 GB")),
        _ => Ok(()),
    }
}
