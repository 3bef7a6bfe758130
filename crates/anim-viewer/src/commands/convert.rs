//! `convert`.

use std::path::Path;

use anim_scene::Document;
use anim_scene::export::Conversion;

use super::batch::{Batch, needs_a_folder};
use crate::arguments::{Convert, Options, Scale};
use crate::failure::{Failure, Outcome, say};

pub(super) fn convert(arguments: &Convert, options: &Options) -> Outcome {
    let one = |input: &Path, output: &Path| convert_one(arguments, options, input, output);
    match (&arguments.destination.out_dir, arguments.files.split_last()) {
        (Some(folder), _) => arguments.destination.mirror(&arguments.files, folder, &["bvh", "glb", "obj"], one),
        (None, Some((_, [])) | None) => {
            Err(Failure::Usage("give the file to write too, as in `convert walk.bvh walk.glb`".to_owned()))
        }
        (None, Some((output, inputs))) => one(Batch::only(inputs).ok_or_else(needs_a_folder)?, output),
    }
}

fn convert_one(arguments: &Convert, options: &Options, input: &Path, output: &Path) -> Outcome {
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
    say(match conversion.write(&scene, output)? {
        Some(done) if done.worst_error > 0.0 => format!(
            "wrote {}: {} frames; the worst joint error is {:.2e}, at `{}` in frame {}",
            output.display(),
            done.frames,
            done.worst_error,
            done.joint,
            done.frame
        ),
        Some(done) => format!("wrote {}: {} frames, with no joint error", output.display(), done.frames),
        None => format!("wrote {}", output.display()),
    });
    Ok(())
}
