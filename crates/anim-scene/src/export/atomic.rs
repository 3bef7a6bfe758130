//! Files that appear whole or not at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::{Diagnostic, Result};

/// How the name of a file that is still being written ends.
pub(crate) const UNFINISHED_SUFFIX: &str = ".animator-unfinished";

/// The files that this process is writing, each with the program that writes it for this one, if any does.
static WRITING: Mutex<BTreeMap<PathBuf, Option<Child>>> = Mutex::new(BTreeMap::new());

fn writing() -> MutexGuard<'static, BTreeMap<PathBuf, Option<Child>>> {
    WRITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every file that is still being written, and then calls `stop`, which should end the process. No file is
/// begun until it returns. This is for a handler of Ctrl-C.
#[doc(hidden)]
pub fn abandon_files(stop: impl FnOnce()) {
    let mut paths = writing();
    for (path, writer) in paths.iter_mut() {
        writer.iter_mut().for_each(stop_writer);
        let _ = std::fs::remove_file(path);
    }
    stop();
}

/// First, or it might make its file again.
fn stop_writer(writer: &mut Child) {
    let _ = writer.kill().and_then(|()| writer.wait());
}

/// A hidden file beside the one that it is to become. It is removed if it is dropped.
pub(super) struct Unfinished {
    _listed: Listed,
    file: NamedTempFile,
    target: PathBuf,
}

/// A place in [`WRITING`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        writing().remove(&self.0).flatten().iter_mut().for_each(stop_writer);
    }
}

impl Unfinished {
    pub(super) fn beside(path: &Path) -> Result<Self> {
        // Through a link, so that the link stays.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if target.exists() && !target.is_file() {
            return Err(Diagnostic::io("write", path, &"it is not an ordinary file"));
        }
        create_folder(folder_of(&target))?;
        let (prefix, mut paths) = (prefix_for(&target), writing());
        // Made as any file is, with the usual permissions rather than a temporary file's.
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(UNFINISHED_SUFFIX)
            .make_in(folder_of(&target), |path| File::create_new(path));
        let file = file.map_err(|error| Diagnostic::io("write", path, &error))?;
        paths.insert(file.path().to_owned(), None);
        Ok(Self { _listed: Listed(file.path().to_owned()), file, target })
    }

    /// From the root.
    pub(super) fn path(&self) -> &Path {
        self.file.path()
    }

    /// Starts a program that writes it, and returns that program's input. The program is stopped if this is dropped.
    pub(super) fn start_writer(&self, command: &mut Command) -> std::io::Result<Option<ChildStdin>> {
        let mut paths = writing();
        let mut child = command.spawn()?;
        let input = child.stdin.take();
        paths.insert(self.path().to_owned(), Some(child));
        Ok(input)
    }

    /// Waits for that program, in turns, so that the list of files stays free.
    pub(super) fn wait_for_writer(&self) -> std::io::Result<ExitStatus> {
        loop {
            let status = writing()
                .get_mut(self.path())
                .and_then(Option::as_mut)
                .ok_or(std::io::ErrorKind::NotFound)?
                .try_wait()?;
            match status {
                Some(status) => return Ok(status),
                None => std::thread::sleep(std::time::Duration::from_millis(10)),
            }
        }
    }

    pub(super) fn finish(self) -> Result<()> {
        // A file that is private, or shared, stays so.
        let _ = self.target.metadata().and_then(|old| self.file.as_file().set_permissions(old.permissions()));
        self.file.persist(&self.target).map(drop).map_err(|error| Diagnostic::io("write", &self.target, &error.error))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Says which file it is for, in a fixed length, since a name may already be as long as one can be.
fn prefix_for(target: &Path) -> String {
    format!(".{:016x}-", anim_math::hash_bytes(target.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// Removes what a killed process left of `targets`, which are in one folder. Other processes' files are left alone.
pub(super) fn remove_leftovers(targets: impl Iterator<Item = PathBuf>) {
    let (mut targets, mut found) = (targets.peekable(), BTreeMap::<String, Vec<PathBuf>>::new());
    for entry in
        targets.peek().and_then(|first| std::fs::read_dir(folder_of(first)).ok()).into_iter().flatten().flatten()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(prefix) = name.split_inclusive('-').next().filter(|_| name.ends_with(UNFINISHED_SUFFIX)) {
            found.entry(prefix.to_owned()).or_default().push(entry.path());
        }
    }
    for target in targets.take_while(|_| !found.is_empty()) {
        found.get(&prefix_for(&target)).into_iter().flatten().for_each(|path| drop(std::fs::remove_file(path)));
    }
}

/// Writes beside `path`, and renames the result over it only if `write` succeeds.
pub(crate) fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let unfinished = Unfinished::beside(path)?;
    let mut writer = BufWriter::new(unfinished.file.as_file());
    write(&mut writer)?;
    writer.flush().map_err(|error| Diagnostic::io("write", path, &error))?;
    drop(writer);
    unfinished.finish()
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| Diagnostic::io("make the folder", folder, &error))
}

/// As [`write_file`], and onto the disk before the old one goes. It is for what cannot be made again.
pub(crate) fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| {
        let written = file.write_all(bytes).and_then(|()| file.flush()).and_then(|()| file.get_ref().sync_all());
        written.map_err(|error| Diagnostic::io("write", path, &error))
    })
}

/// Writes a file whole, and makes its folder if need be.
#[doc(hidden)]
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes).map_err(|error| Diagnostic::io("write", path, &error)))
}
