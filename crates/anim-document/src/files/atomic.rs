//! Files that appear whole or not at all.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{Diagnostic, Result};

/// How the name of a file that is still being written ends.
pub const UNFINISHED_SUFFIX: &str = ".animator-unfinished";

/// The files that this process is writing, each with the program that writes it for this one, if any does.
static WRITING: Mutex<BTreeMap<PathBuf, Option<Child>>> = Mutex::new(BTreeMap::new());

fn writing() -> MutexGuard<'static, BTreeMap<PathBuf, Option<Child>>> {
    WRITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every file that is still being written, and then calls `stop`, which should end the process. No file is
/// begun until it returns. This is for a handler of Ctrl-C.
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
pub struct Unfinished {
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
    /// One that is to become `path`, unless that is read-only.
    pub fn beside(path: &Path) -> Result<Self> {
        if is_read_only(path) {
            return Err(Diagnostic::io("write", path, &"it is read-only"));
        }
        Self::beside_any(path)
    }

    fn beside_any(path: &Path) -> Result<Self> {
        // Through a link, so that the link stays.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if target.exists() && !target.is_file() {
            return Err(Diagnostic::io("write", path, &"it is not an ordinary file"));
        }
        create_folder(folder_of(&target))?;
        let prefix = prefix_for(&target);
        let mut paths = writing();
        // Made as any file is, with the usual permissions rather than a temporary file's.
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(UNFINISHED_SUFFIX)
            .make_in(folder_of(&target), create_locked);
        let file = file.map_err(|error| Diagnostic::io("write", path, &error))?;
        paths.insert(file.path().to_owned(), None);
        Ok(Self { _listed: Listed(file.path().to_owned()), file, target })
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Open for reading and writing.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Starts a program that writes it, and returns that program's input. The program is stopped if this is dropped.
    pub fn start_writer(&self, command: &mut Command) -> std::io::Result<Option<ChildStdin>> {
        let mut paths = writing();
        let mut child = command.spawn()?;
        let input = child.stdin.take();
        paths.insert(self.path().to_owned(), Some(child));
        Ok(input)
    }

    /// Waits for that program, in turns, so that the list of files stays free.
    pub fn wait_for_writer(&self) -> std::io::Result<ExitStatus> {
        loop {
            let status = writing()
                .get_mut(self.path())
                .and_then(Option::as_mut)
                .ok_or(std::io::ErrorKind::NotFound)?
                .try_wait()?;
            match status {
                Some(status) => return Ok(status),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    /// Puts it in its place.
    pub fn finish(self) -> Result<()> {
        // A file that is private, or shared, stays so.
        let _ = self.target.metadata().and_then(|old| self.file.as_file().set_permissions(old.permissions()));
        self.file.persist(&self.target).map(drop).map_err(|error| Diagnostic::io("write", &self.target, &error.error))
    }
}

/// The lock tells other processes that its writer is alive. It is taken only where locks are advisory, since ffmpeg
/// must be able to write the file too.
fn create_locked(path: &Path) -> std::io::Result<File> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    // Another process may have taken it for a leftover before it was locked. This error asks for another name.
    if cfg!(unix) && file.lock().is_ok() && !path.exists() {
        return Err(std::io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// Removes an unfinished file whose writer has died. Where there are no locks to tell by, it must be a day old.
fn remove_if_abandoned(path: &Path) -> std::io::Result<()> {
    let file = File::options().write(true).open(path)?;
    let is_abandoned = match cfg!(unix).then(|| file.try_lock()) {
        Some(Ok(())) => true,
        Some(Err(TryLockError::WouldBlock)) => false,
        _ => file.metadata()?.modified()?.elapsed().is_ok_and(|age| age > Duration::from_secs(86_400)),
    };
    if is_abandoned { std::fs::remove_file(path) } else { Ok(()) }
}

/// Whether there is a file at `path` that is marked so.
pub fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Says which file it is for, in a fixed length, since a name may already be as long as one can be.
fn prefix_for(target: &Path) -> String {
    format!(".{:016x}-", anim_math::hash_bytes(target.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// The unfinished files of a folder, by their prefixes.
type Leftovers = BTreeMap<String, Vec<PathBuf>>;

/// Removes what a killed process left of `targets`, which are in one folder. What a living one is writing is left alone.
pub fn remove_leftovers(targets: impl Iterator<Item = PathBuf>) {
    /// Each folder is listed once, or a batch of outputs would cost as its square.
    static LISTED: Mutex<BTreeMap<PathBuf, Leftovers>> = Mutex::new(BTreeMap::new());
    let mut targets = targets.peekable();
    let Some(folder) = targets.peek().map(|first| folder_of(first).to_owned()) else { return };
    let mut listed = LISTED.lock().unwrap_or_else(PoisonError::into_inner);
    let found = listed.entry(folder).or_insert_with_key(|folder| list_leftovers(folder));
    for target in targets.take_while(|_| !found.is_empty()) {
        found.get(&prefix_for(&target)).into_iter().flatten().for_each(|path| drop(remove_if_abandoned(path)));
    }
}

fn list_leftovers(folder: &Path) -> Leftovers {
    let mut found = Leftovers::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(prefix) = name.split_inclusive('-').next().filter(|_| name.ends_with(UNFINISHED_SUFFIX)) {
            found.entry(prefix.to_owned()).or_default().push(entry.path());
        }
    }
    found
}

/// Writes beside `path`, and renames the result over it only if `write` succeeds.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let unfinished = Unfinished::beside(path)?;
    let mut writer = BufWriter::new(unfinished.file.as_file());
    write(&mut writer)?;
    writer.flush().map_err(|error| Diagnostic::io("write", path, &error))?;
    drop(writer);
    unfinished.finish()
}

/// Creates a folder, with any folders above it.
pub fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| Diagnostic::io("make the folder", folder, &error))
}

/// Writes as [`write_file`], and onto the disk before the old one goes. It is for what cannot be made again.
pub fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| {
        let written = file.write_all(bytes).and_then(|()| file.flush()).and_then(|()| file.get_ref().sync_all());
        written.map_err(|error| Diagnostic::io("write", path, &error))
    })
}

/// Writes as [`write_file`], even over one that is read-only.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let unfinished = Unfinished::beside_any(path)?;
    unfinished.file().write_all(bytes).map_err(|error| Diagnostic::io("write", path, &error))?;
    unfinished.finish()
}

/// Writes a file whole, and makes its folder if need be.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes).map_err(|error| Diagnostic::io("write", path, &error)))
}
