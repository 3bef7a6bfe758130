//! `plot` and `keys`.

use std::io::Write;

use anim_curves::Flattening;
use anim_scene::{Scene, export};

use crate::arguments::{Keys, Plot};
use crate::failure::{Failure, Outcome, say};

pub(super) fn plot(scene: &Scene, plot: &Plot) -> Outcome {
    if !plot.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        return Err(Failure::Usage("a plot is SVG, so the output must end in `.svg`".to_owned()));
    }
    let adaptive = plot.flatness.map(|flatness| Flattening::Adaptive { flatness });
    let flattening = adaptive.or(plot.steps.map(|steps| Flattening::Fixed { steps: steps as usize }));
    for curve in export::plot(scene, &super::numbers(scene, &plot.paths)?, flattening, &plot.output)? {
        say(format_args!(
            "{}: {} points{}",
            curve.path,
            curve.points,
            if curve.is_adaptive { "" } else { ", at even steps" }
        ));
    }
    say(format_args!("wrote {}", plot.output.display()));
    Ok(())
}

pub(super) fn keys(scene: &Scene, keys: &Keys) -> Outcome {
    let table = |id| export::editable_keys(scene, id, keys.tolerance, &keys.insert);
    let tables = super::numbers(scene, &keys.paths)?.into_iter().map(table).collect::<Result<Vec<_>, _>>()?;
    Ok(std::io::stdout().write_all(tables.join("\n").as_bytes())?)
}
