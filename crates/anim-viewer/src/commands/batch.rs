//! One command over many files.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::failure::{Failure, Outcome, say};
use crate::progress;

/// What is taken from a folder.
const EXTENSIONS: &[&str] = anim_document::ModelKind::OPENED;

/// The files that arguments name, with those in folders and their subfolders in order of name.
pub(super) struct Batch {
    /// Each with its path from the folder that it was found in.
    pub(super) files: Vec<(PathBuf, PathBuf)>,
}

impl Batch {
    /// The one file that `paths` names, unless it names several or a folder.
    pub(super) fn only(paths: &[PathBuf]) -> Option<&Path> {
        if let [path] = paths { Some(path.as_path()).filter(|path| !path.is_dir()) } else { None }
    }

    /// Nothing in `skipped` is taken, so that a second run does not read what the first wrote.
    pub(super) fn find(paths: &[PathBuf], skipped: Option<&Path>) -> Outcome<Self> {
        let mut files = Vec::new();
        let mut seen = BTreeSet::new();
        let skipped = skipped.and_then(|folder| folder.canonicalize().ok());
        for top in paths {
            let mut waiting = vec![top.clone()];
            while let Some(path) = waiting.pop() {
                if !path.is_dir() {
                    let own = path.strip_prefix(top).ok().filter(|own| !own.as_os_str().is_empty());
                    files.push((own.or(path.file_name().map(Path::new)).unwrap_or(&path).to_owned(), path));
                    continue;
                }
                // Links may lead round in a circle.
                let real = path.canonicalize().ok();
                if (path != *top && real == skipped) || !seen.insert(real) {
                    continue;
                }
                let entries = std::fs::read_dir(&path)
                    .map_err(|error| Failure::new(format!("cannot read `{}`: {error}", path.display())))?;
                let mut inside: Vec<PathBuf> =
                    entries.flatten().map(|entry| entry.path()).filter(|path| is_wanted(path)).collect();
                inside.sort_by(|a, b| b.cmp(a));
                waiting.extend(inside);
            }
        }
        if files.is_empty() {
            return Err(Failure::new(format!("there are no files there that end in .{}", EXTENSIONS.join(", ."))));
        }
        Ok(Self { files: files.into_iter().map(|(own, path)| (path, own)).collect() })
    }

    pub(super) fn len(&self) -> usize {
        self.files.len()
    }

    /// Works on a few files at a time, hands the results to `take` in order, and lists any failures at the end.
    pub(super) fn run<T: Send>(
        &self,
        work: impl Fn(usize, &Path) -> Outcome<T> + Sync,
        mut take: impl FnMut(T) -> Outcome,
    ) -> Outcome {
        let bar = progress::bar("files", self.len() as u64);
        let mut failed = Vec::new();
        let at_once = 4 * rayon::current_num_threads();
        for (first, some) in (0..).step_by(at_once).zip(self.files.chunks(at_once)) {
            let outcomes: Vec<_> =
                some.par_iter().enumerate().map(|(index, (path, _))| work(first + index, path)).collect();
            for (outcome, (path, _)) in outcomes.into_iter().zip(some) {
                match outcome {
                    Ok(result) => take(result)?,
                    Err(failure) => {
                        bar.suspend(|| say(failure));
                        failed.push(path.display().to_string());
                    }
                }
            }
            bar.inc(some.len() as u64);
        }
        match failed.len() {
            0 => Ok(()),
            count => Err(Failure::new(format!("{count} of {} files failed: {}", self.len(), failed.join(", ")))),
        }
    }

    /// Prints what `work` gives for each file.
    pub(super) fn print(&self, work: impl Fn(&Path) -> Outcome<String> + Sync) -> Outcome {
        self.run(|_, path| work(path), |text| Ok(std::io::stdout().write_all(text.as_bytes())?))
    }
}

fn is_wanted(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden
        && (path.is_dir()
            || path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known))))
}

/// The refusal of several inputs where there is one output.
pub(super) fn needs_a_folder() -> Failure {
    Failure::Usage("several files, or a folder, need `--out-dir DIR --to EXT`".to_owned())
}
