//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Diagnostic, Result};

/// How the name of a file that is still being written ends.
pub(crate) const UNFINISHED_SUFFIX: &str = ".animator-unfinished";

/// Writes beside `path`, and renames the result over it only if `write` succeeds.
pub(crate) fn write_atomically(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let failed = |error: std::io::Error| Diagnostic::io("write", path, &error);
    // Through a link, so that the link stays.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.exists() && !target.is_file() {
        return Err(Diagnostic::io("write", path, &"it is not an ordinary file"));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_folder(folder)?;
    // Made as any file is, with the usual permissions rather than a temporary file's.
    let unfinished =
        tempfile::Builder::new().prefix(".").suffix(UNFINISHED_SUFFIX).make_in(folder, |path| File::create_new(path));
    let unfinished = unfinished.map_err(failed)?;
    let mut writer = BufWriter::new(unfinished.as_file());
    write(&mut writer)?;
    writer.flush().map_err(failed)?;
    drop(writer);
    unfinished.persist(&target).map(drop).map_err(|error| failed(error.error))
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| Diagnostic::io("make the folder", folder, &error))
}

/// Writes a file whole, and makes its folder if need be.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes).map_err(|error| Diagnostic::io("write", path, &error)))
}
