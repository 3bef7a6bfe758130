//! One command over many files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::arguments::Destination;
use crate::failure::{Failure, Outcome, counted, say};
use crate::progress;

/// What is taken from a folder.
const EXTENSIONS: [&str; 5] = ["bvh", "glb", "gltf", "obj", "toml"];

/// The files that arguments name, with those in folders and their subfolders in order of name.
pub(super) struct Batch {
    /// Each with its path from the folder that it was found in.
    files: Vec<(PathBuf, PathBuf)>,
}

impl Batch {
    /// The one file that `paths` names, unless it names several or a folder.
    pub(super) fn only(paths: &[PathBuf]) -> Option<&Path> {
        if let [path] = paths { Some(path.as_path()).filter(|path| !path.is_dir()) } else { None }
    }

    /// Nothing in `skipped` is taken, so that a second run does not read what the first wrote.
    pub(super) fn find(paths: &[PathBuf], skipped: Option<&Path>) -> Outcome<Self> {
        let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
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
        let (bar, mut failed, at_once) =
            (progress::bar("files", self.len() as u64), Vec::new(), 4 * rayon::current_num_threads());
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

impl Destination {
    /// Whether a command's one output is there already and is to be left, which it then says.
    pub(super) fn keeps(&self, output: &Path) -> bool {
        let is_kept = self.skip_existing && output.is_file();
        if is_kept {
            say(format_args!("{} was there already", output.display()));
        }
        is_kept
    }

    /// Has `write` make an output in `folder` for each file of `paths`, at the same place among the subfolders.
    pub(super) fn mirror(
        &self,
        paths: &[PathBuf],
        folder: &Path,
        known: &[&str],
        write: impl Fn(&Path, &Path) -> Outcome + Sync,
    ) -> Outcome {
        let extension = self.to.as_deref().unwrap_or_default().trim_start_matches('.').to_lowercase();
        if !known.contains(&extension.as_str()) {
            return Err(Failure::Usage(format!("`--to` must be one of {}", known.join(", "))));
        }
        let batch = Batch::find(paths, Some(folder))?;
        let outputs: Vec<PathBuf> =
            batch.files.iter().map(|(_, own)| folder.join(own).with_extension(&extension)).collect();
        let (mut taken, mut kept) = (BTreeMap::new(), 0);
        for (output, (input, _)) in outputs.iter().zip(&batch.files) {
            if let Some(other) = taken.insert(output, input) {
                let [other, input, output] = [other, input, output].map(|path| path.display());
                return Err(Failure::new(format!("`{other}` and `{input}` would both be written to `{output}`")));
            }
        }
        let work = |index: usize, path: &Path| {
            let output = &outputs[index];
            if self.skip_existing && output.exists() {
                return Ok(true);
            }
            check_apart(path, output)?;
            write(path, output).map(|()| false)
        };
        batch.run(work, |is_kept| {
            kept += usize::from(is_kept);
            Ok(())
        })?;
        let kept_note = if kept > 0 { format!("; {kept} were there already") } else { String::new() };
        say(format_args!("wrote {} to {}{kept_note}", counted(batch.len() - kept, "file"), folder.display()));
        Ok(())
    }
}

/// The refusal of several inputs where there is one output.
pub(super) fn needs_a_folder() -> Failure {
    Failure::Usage("several files, or a folder, need `--out-dir DIR --to EXT`".to_owned())
}

/// Refuses an output that is an input, by any path.
pub(super) fn check_apart(input: &Path, output: &Path) -> Outcome {
    if output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output)) {
        return Err(Failure::new(format!("`{}` would be written over itself", input.display())));
    }
    Ok(())
}
