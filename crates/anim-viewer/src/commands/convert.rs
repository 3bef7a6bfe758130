//! `convert`.

use std::path::Path;

use anim_scene::export::Conversion;

use super::batch::{Batch, needs_a_folder};
use super::destination::Done;
use crate::arguments::{Convert, Options, Scale};
use crate::failure::{Failure, Outcome, counted, say};

pub(super) fn convert(arguments: &Convert, options: &Options) -> Outcome {
    let one = |input: &Path, output: &Path| convert_one(arguments, options, input, output);
    match (&arguments.destination.out_dir, arguments.files.split_last()) {
        (Some(folder), _) => {
            arguments.destination.mirror(&arguments.files, folder, &["bvh", "glb", "obj"], options, one)
        }
        (None, Some((_, [])) | None) => {
            Err(Failure::Usage("give the file to write too, as in `convert walk.bvh walk.glb`".to_owned()))
        }
        (None, Some((output, _))) if output.is_dir() => Err(needs_a_folder()),
        (None, Some((output, inputs))) => {
            one(Batch::only(inputs).ok_or_else(needs_a_folder)?, output).map(|done| done.report(output))
        }
    }
}

fn convert_one(arguments: &Convert, options: &Options, input: &Path, output: &Path) -> Outcome<Done> {
    if arguments.retarget.is_some() && input.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml")) {
        return Err(Failure::new(
            "`--retarget` takes motion from a figure's file; convert the scene to a `.bvh` or a `.glb` first",
        ));
    }
    let mut document = options.document(arguments.retarget.as_deref().unwrap_or(input))?;
    if arguments.retarget.is_some() {
        let pairs: Vec<_> = arguments.map.iter().map(|(target, source)| (target.as_str(), source.as_str())).collect();
        document.retarget_from(input, &pairs)?;
        arguments.reference.iter().try_for_each(|reference| document.refer_to(reference))?;
    }
    if !arguments.mend.is_empty() {
        document.mend(&arguments.mend)?;
    }
    let scene = options.compile(document)?;
    let mut conversion = Conversion::default();
    conversion.frames = arguments.frames.map(|range| range.within(scene.frames()));
    (conversion.at, conversion.fps, conversion.up) = (arguments.at, arguments.fps, arguments.up);
    conversion.scale = match arguments.scale {
        Some(Scale::By(factor)) => Some(factor),
        Some(Scale::Metres) => {
            let unit = scene.summary()?.figures.first().and_then(|figure| figure.unit);
            Some(unit.ok_or_else(|| {
                Failure::new(format!("the unit of `{}` cannot be told; give `--scale` a number", input.display()))
            })?)
        }
        None => None,
    };
    conversion.overwrites = arguments.overwrite;
    if let Some(kept) = arguments.destination.keeps(|| conversion.existing(&scene, output)) {
        return Ok(kept);
    }
    let done = conversion.write(&scene, output)?;
    let place = if done.is_between_frames { "after" } else { "in" };
    let cost = match done.worst_error {
        _ if done.frames == 1 && done.worst_error < 1e-5 => String::new(),
        0.0 => format!(": {}, with no joint error", counted(done.frames, "frame")),
        error => format!(
            ": {}, with a worst joint error of {error:.2e}, at `{}` {place} frame {}",
            counted(done.frames, "frame"),
            done.joint,
            done.frame
        ),
    };
    // In one piece, so that the lines of files that are converted side by side stay apart.
    let warnings: String =
        done.warnings.iter().map(|warning| format!("warning: {}: {warning}\n", output.display())).collect();
    let retargeting = super::retargeting::report(&scene, arguments.destination.out_dir.is_none());
    say(format_args!("{retargeting}{warnings}wrote {}{cost}", output.display()));
    Ok(Done::Written)
}
