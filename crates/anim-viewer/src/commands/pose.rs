//! `pose`.

use std::io::{BufWriter, Write, stdout};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anim_document::{ModelKind, write_file};
use anim_scene::export::{Existing, Poses};
use anim_scene::{Protected, State};

use super::batch::{Batch, needs_a_folder};
use super::check::Misses;
use super::destination::Done;
use super::tables::cell;
use crate::arguments::{Options, Pose};
use crate::failure::{Failure, Outcome};

const HEADER: &str = "time,node,x,y,z,qx,qy,qz,qw\n";

pub(super) fn pose(arguments: &Pose, options: &Options) -> Outcome {
    let one = |input: &Path, output: Option<&Path>| pose_one(arguments, options, input, output);
    match &arguments.destination.out_dir {
        Some(folder) => {
            arguments.destination.mirror(&arguments.files, folder, &["csv", "npy", "npz"], options, |input, output| {
                one(input, Some(output))
            })
        }
        None => {
            let done = one(Batch::only(&arguments.files).ok_or_else(needs_a_folder)?, arguments.output.as_deref())?;
            arguments.output.iter().for_each(|output| done.report(output));
            Ok(())
        }
    }
}

fn pose_one(arguments: &Pose, options: &Options, input: &Path, output: Option<&Path>) -> Outcome<Done> {
    let scene = options.open(input)?;
    let times = arguments.times.resolve(&scene)?;
    let poses = Poses { is_local: arguments.local, has_end_sites: arguments.end_sites };
    let columns = poses.columns(&scene, &times);
    let misses = Mutex::new(Misses::default());
    let note = |state: &State<'_>| misses.lock().unwrap_or_else(PoisonError::into_inner).note(state, state.time);
    let write_csv = |out: &mut dyn Write| -> Outcome {
        out.write_all(HEADER.as_bytes())?;
        for &time in &times {
            for (name, [x, y, z, qx, qy, qz, qw]) in
                columns.names.iter().zip(poses.rows(&scene.at(time).inspect(note)?))
            {
                writeln!(out, "{time},{},{x},{y},{z},{qx},{qy},{qz},{qw}", cell(name))?;
            }
        }
        Ok(out.flush()?)
    };
    let is = |path: &Path, kind: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
    let mut bytes = Vec::new();
    match output {
        None => write_csv(&mut BufWriter::new(stdout().lock()))?,
        Some(path) if is(path, "csv") => write_csv(&mut bytes)?,
        Some(path) if is(path, "npy") => bytes = poses.array(&scene, &times, ModelKind::Npy, note)?,
        Some(path) if is(path, "npz") => bytes = poses.array(&scene, &times, ModelKind::Npz, note)?,
        Some(_) => return Err(Failure::Usage("`-o` takes a `.csv`, an `.npy` or an `.npz` file".to_owned())),
    }
    misses.into_inner().unwrap_or_else(PoisonError::into_inner).warn(input);
    let Some(path) = output else { return Ok(Done::Written) };
    Protected::new(scene.inputs()).check(path)?;
    match arguments.destination.keeps(|| compare(&bytes, path)) {
        Some(kept) => Ok(kept),
        None => Ok(write_file(path, &bytes).map(|()| Done::Written)?),
    }
}

/// A table has no room to say what it was made from, so the one at `path` is compared with the `bytes` of a new one.
fn compare(bytes: &[u8], path: &Path) -> Existing {
    let is_of_poses = |old: &[u8]| old.starts_with(HEADER.as_bytes()) || Poses::is_own_array(old);
    match path.is_file().then(|| std::fs::read(path).ok()).flatten() {
        None => Existing::Nothing,
        Some(old) if old == bytes => Existing::Current,
        Some(old) if is_of_poses(&old) => Existing::Stale,
        Some(_) => Existing::Foreign,
    }
}
