//! `pose`.

use std::io::{BufWriter, Write, stdout};
use std::path::Path;

use anim_math::{Rotation, Vec3};
use anim_scene::State;
use anim_scene::export::{write_file, write_npy};

use super::batch::{Batch, needs_a_folder};
use super::check::Misses;
use super::tables::cell;
use crate::arguments::{Options, Pose};
use crate::failure::{Failure, Outcome};

pub(super) fn pose(arguments: &Pose, options: &Options) -> Outcome {
    let one = |input: &Path, output: Option<&Path>| pose_one(arguments, options, input, output);
    match &arguments.destination.out_dir {
        Some(folder) => arguments
            .destination
            .mirror(&arguments.files, folder, &["csv", "npy"], |input, output| one(input, Some(output))),
        None if arguments.output.as_deref().is_some_and(|output| arguments.destination.keeps(output)) => Ok(()),
        None => one(Batch::only(&arguments.files).ok_or_else(needs_a_folder)?, arguments.output.as_deref()),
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

fn pose_one(arguments: &Pose, options: &Options, input: &Path, output: Option<&Path>) -> Outcome {
    let scene = options.open(input)?;
    let (times, mut misses) = (arguments.times.resolve(&scene)?, Misses::default());
    let mut rows_at =
        |time: f64| scene.at(time).inspect(|state| misses.note(state, time)).map(|state| rows(&state, arguments));
    let mut write_csv = |out: &mut dyn Write| -> Outcome {
        writeln!(out, "time,node,x,y,z,qx,qy,qz,qw")?;
        for &time in &times {
            for (name, [x, y, z, qx, qy, qz, qw]) in rows_at(time)? {
                writeln!(out, "{time},{},{x},{y},{z},{qx},{qy},{qz},{qw}", cell(&name))?;
            }
        }
        Ok(out.flush()?)
    };
    let is = |path: &Path, kind: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
    match output {
        None => write_csv(&mut BufWriter::new(stdout().lock()))?,
        Some(path) if is(path, "csv") => {
            let mut text = Vec::new();
            write_csv(&mut text)?;
            write_file(path, &text)?;
        }
        Some(path) if is(path, "npy") => {
            let shape = [times.len(), rows_at(times[0])?.len(), 7];
            write_npy(
                path,
                shape,
                times.iter().map(|&time| Ok(rows_at(time)?.into_iter().flat_map(|row| row.1).collect())),
            )?;
        }
        Some(_) => return Err(Failure::Usage("`-o` takes a `.csv` or a `.npy` file".to_owned())),
    }
    misses.warn(input);
    Ok(())
}
