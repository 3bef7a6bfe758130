//! `pose`.

use std::io::{BufWriter, Write, stdout};
use std::path::Path;

use anim_document::write_file;
use anim_math::{Rotation, Vec3};
use anim_media::npy_bytes;
use anim_scene::export::Existing;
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
            arguments
                .destination
                .mirror(&arguments.files, folder, &["csv", "npy"], options, |input, output| one(input, Some(output)))
        }
        None => {
            let done = one(Batch::only(&arguments.files).ok_or_else(needs_a_folder)?, arguments.output.as_deref())?;
            arguments.output.iter().for_each(|output| done.report(output));
            Ok(())
        }
    }
}

/// Each node's name, position and quaternion, and then each end site's.
fn rows(state: &State<'_>, arguments: &Pose) -> Vec<(String, [f32; 7])> {
    let row = |name: String, Vec3 { x, y, z }: Vec3, rotation: Rotation| {
        let [qx, qy, qz, qw] = rotation.normalized().to_xyzw();
        (name, [x, y, z, qx, qy, qz, qw].map(|part| part + 0.0))
    };
    let mut rows: Vec<_> = if arguments.local {
        state.local_nodes().map(|(name, local)| row(name.to_owned(), local.translation, local.rotation)).collect()
    } else {
        state.nodes().map(|(name, world)| row(name.to_owned(), world.position(), world.rotation)).collect()
    };
    for (name, world, tip) in state.end_sites().filter(|_| arguments.end_sites) {
        let (position, rotation) = if arguments.local {
            (tip, Rotation::IDENTITY)
        } else {
            (world.affine.transform_point3(tip), world.rotation)
        };
        rows.push(row(format!("{name}/End Site"), position, rotation));
    }
    rows
}

fn pose_one(arguments: &Pose, options: &Options, input: &Path, output: Option<&Path>) -> Outcome<Done> {
    let scene = options.open(input)?;
    let times = arguments.times.resolve(&scene)?;
    let mut misses = Misses::default();
    let mut rows_at =
        |time: f64| scene.at(time).inspect(|state| misses.note(state, time)).map(|state| rows(&state, arguments));
    let mut write_csv = |out: &mut dyn Write| -> Outcome {
        out.write_all(HEADER.as_bytes())?;
        for &time in &times {
            for (name, [x, y, z, qx, qy, qz, qw]) in rows_at(time)? {
                writeln!(out, "{time},{},{x},{y},{z},{qx},{qy},{qz},{qw}", cell(&name))?;
            }
        }
        Ok(out.flush()?)
    };
    let is = |path: &Path, kind: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
    let mut bytes = Vec::new();
    match output {
        None => write_csv(&mut BufWriter::new(stdout().lock()))?,
        Some(path) if is(path, "csv") => write_csv(&mut bytes)?,
        Some(path) if is(path, "npy") => {
            let shape = [times.len(), rows_at(times[0])?.len(), 7];
            bytes = npy_bytes(
                shape,
                times.iter().map(|&time| rows_at(time).map(|rows| rows.into_iter().flat_map(|row| row.1).collect())),
            )?;
        }
        Some(_) => return Err(Failure::Usage("`-o` takes a `.csv` or a `.npy` file".to_owned())),
    }
    misses.warn(input);
    let Some(path) = output else { return Ok(Done::Written) };
    Protected::new(scene.inputs()).check(path)?;
    match arguments.destination.keeps(|| compare(&bytes, path)) {
        Some(kept) => Ok(kept),
        None => Ok(write_file(path, &bytes).map(|()| Done::Written)?),
    }
}

/// A table has no room to say what it was made from, so the one at `path` is compared with the `bytes` of a new one.
fn compare(bytes: &[u8], path: &Path) -> Existing {
    let is_of_poses =
        |old: &[u8]| old.starts_with(HEADER.as_bytes()) || old.windows(7).take(128).any(|own| own == b", 7), }");
    match path.is_file().then(|| std::fs::read(path).ok()).flatten() {
        None => Existing::Nothing,
        Some(old) if old == bytes => Existing::Current,
        Some(old) if is_of_poses(&old) => Existing::Stale,
        Some(_) => Existing::Foreign,
    }
}
