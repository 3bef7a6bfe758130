//! `convert`.

use std::path::Path;

use anim_scene::Document;
use anim_scene::export::Conversion;

use super::batch::{Batch, check_apart, needs_a_folder};
use crate::arguments::{Convert, Options, Scale};
use crate::failure::{Failure, Outcome, counted, say};

pub(super) fn convert(arguments: &Convert, options: &Options) -> Outcome {
    let one = |input: &Path, output: &Path| convert_one(arguments, options, input, output);
    match (&arguments.destination.out_dir, arguments.files.split_last()) {
        (Some(folder), _) => arguments.destination.mirror(&arguments.files, folder, &["bvh", "glb", "obj"], one),
        (None, Some((_, [])) | None) => {
            Err(Failure::Usage("give the file to write too, as in `convert walk.bvh walk.glb`".to_owned()))
        }
        (None, Some((output, [_]))) if arguments.destination.keeps(output) => Ok(()),
        (None, Some((output, inputs))) => one(Batch::only(inputs).ok_or_else(needs_a_folder)?, output),
    }
}

fn convert_one(arguments: &Convert, options: &Options, input: &Path, output: &Path) -> Outcome {
    [input].into_iter().chain(arguments.retarget.as_deref()).try_for_each(|read| check_apart(read, output))?;
    if arguments.retarget.is_some() && input.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml")) {
        return Err(Failure::new(
            "`--retarget` takes motion from a BVH or a glTF file; convert the scene to one first",
        ));
    }
    let mut document = Document::open(arguments.retarget.as_deref().unwrap_or(input))?;
    if arguments.retarget.is_some() {
        let pairs: Vec<_> = arguments.map.iter().map(|(target, source)| (target.as_str(), source.as_str())).collect();
        document.retarget_from(input, &pairs)?;
    }
    let (scene, mut conversion) = (options.compile(document)?, Conversion::default());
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
    let Some(done) = conversion.write(&scene, output)? else {
        say(format_args!("wrote {}", output.display()));
        return Ok(());
    };
    done.warnings.iter().for_each(|warning| say(format_args!("warning: in {}, {warning}", output.display())));
    let error = match done.worst_error {
        0.0 => "no joint error".to_owned(),
        error => format!("a worst joint error of {error:.2e}, at `{}` in frame {}", done.joint, done.frame),
    };
    say(format_args!("wrote {}: {}, with {error}", output.display(), counted(done.frames, "frame")));
    Ok(())
}
