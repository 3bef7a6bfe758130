//! Where outputs go, and which of them are left as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anim_scene::Protected;
use anim_scene::export::Existing;
use rayon::prelude::*;

use super::batch::Batch;
use crate::arguments::{Destination, Options};
use crate::failure::{Failure, Outcome, counted, say};

/// What became of one output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Done {
    Written,
    /// It was there, and up to date.
    Kept,
    /// Something was there that this program did not make, or that has been changed since.
    KeptUnchecked,
}

const UNCHECKED: &str = "what it was made from cannot be told, so delete it to have it made again";

impl Done {
    /// Tells of a command's one output, if that was left.
    pub(super) fn report(self, output: &Path) {
        match self {
            Self::Written => {}
            Self::Kept => say(format_args!("{} was there already", output.display())),
            Self::KeptUnchecked => say(format_args!("warning: {} was there already; {UNCHECKED}", output.display())),
        }
    }
}

impl Destination {
    /// Why an output is to be left, if it is.
    pub(super) fn keeps(&self, existing: impl FnOnce() -> Existing) -> Option<Done> {
        match self.skip_existing.then(existing)? {
            Existing::Current => Some(Done::Kept),
            Existing::Foreign => Some(Done::KeptUnchecked),
            Existing::Nothing | Existing::Stale => None,
        }
    }

    /// Has `write` make an output in `folder` for each file of `paths`, at the same place among the subfolders.
    pub(super) fn mirror(
        &self,
        paths: &[PathBuf],
        folder: &Path,
        known: &[&str],
        options: &Options,
        write: impl Fn(&Path, &Path) -> Outcome<Done> + Sync,
    ) -> Outcome {
        let extension = self.to.as_deref().unwrap_or_default().trim_start_matches('.').to_lowercase();
        if !known.contains(&extension.as_str()) {
            return Err(Failure::Usage(format!("`--to` must be one of {}", known.join(", "))));
        }
        let mut batch = Batch::find(paths, Some(folder))?;
        // Where outputs go among the inputs, a second run finds those of the first.
        let output_of = |own: &Path| folder.join(own).with_extension(&extension);
        let is_in_place = |(path, own): &(PathBuf, PathBuf)| Protected::new([path]).check(&output_of(own)).is_err();
        let made: BTreeSet<PathBuf> =
            batch.files.iter().filter(|file| !is_in_place(file)).map(|(_, own)| output_of(own)).collect();
        batch.files.retain(|file| !(made.contains(&output_of(&file.1)) && is_in_place(file)));
        let outputs: Vec<PathBuf> = batch.files.iter().map(|(_, own)| output_of(own)).collect();
        let mut taken = BTreeMap::new();
        for (output, (input, _)) in outputs.iter().zip(&batch.files) {
            if let Some(other) = taken.insert(output, input) {
                let [other, input, output] = [other, input, output].map(|path| path.display());
                return Err(Failure::new(format!("`{other}` and `{input}` would both be written to `{output}`")));
            }
        }
        // One file's output may be what another reads. That needs looking into only if something would be replaced.
        let places =
            |output: &Path| [Some(output.to_owned()), (extension == "obj").then(|| output.with_extension("mtl"))];
        let replaces = outputs.iter().flat_map(|output| places(output)).flatten().any(|place| place.exists());
        let files = batch.files.par_iter().filter(|_| replaces);
        let inputs = Protected::new(files.flat_map_iter(|(path, _)| options.inputs_of(path)).collect::<Vec<_>>());
        let work = |index: usize, path: &Path| {
            places(&outputs[index]).iter().flatten().try_for_each(|place| inputs.check(place))?;
            write(path, &outputs[index]).map(|done| (index, done))
        };
        let mut kept = 0;
        batch.run(work, |(index, done)| {
            kept += usize::from(done != Done::Written);
            if done == Done::KeptUnchecked {
                done.report(&outputs[index]);
            }
            Ok(())
        })?;
        let kept_note = if kept > 0 { format!("; {kept} were there already") } else { String::new() };
        say(format_args!("wrote {} to {}{kept_note}", counted(batch.len() - kept, "file"), folder.display()));
        Ok(())
    }
}
