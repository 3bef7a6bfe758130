//! `check`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anim_scene::Scene;
use anim_skeleton::FlawKind;
use serde_json::json;

use super::Opened;
use super::batch::Batch;
use crate::arguments::{Check, Options};
use crate::failure::{Outcome, say};

pub(super) fn check(arguments: &Check, options: &Options) -> Outcome {
    let one = |file: &Path| {
        match Opened::at(file, options)? {
            Opened::Film(film) => {
                let mut scenes = film.shots().filter_map(|shot| shot.file.zip(shot.scene));
                scenes.try_for_each(|(file, scene)| try_frames(file, scene))?
            }
            Opened::Scene(scene) if arguments.motion => {
                return try_frames(file, &scene).and_then(|()| flaws(file, &scene, arguments));
            }
            Opened::Scene(scene) => try_frames(file, &scene)?,
        }
        say(format_args!("{}: ok", file.display()));
        Ok(String::new())
    };
    match Batch::only(&arguments.files) {
        Some(file) => Ok(std::io::stdout().write_all(one(file)?.as_bytes())?),
        None => Batch::find(&arguments.files, None)?.print(one),
    }
}

/// Tries expressions and goals at frames all through the scene.
fn try_frames(file: &Path, scene: &Scene) -> Outcome {
    if scene.is_simulated() {
        // Counting a fill's grains finds one that cannot be packed.
        scene.summary()?;
    }
    let mut misses = Misses::default();
    for frame in (0..scene.frames()).step_by(scene.frames() as usize / 2000 + 1) {
        misses.note(&scene.at(scene.time_of(frame))?, scene.time_of(frame));
    }
    scene.skins()?;
    misses.warn(file);
    super::retargeting::report(scene, true).lines().for_each(|line| say(format_args!("{line}")));
    Ok(())
}

/// For each goal, its worst miss in metres and in degrees, with the time.
#[derive(Default)]
pub(super) struct Misses(BTreeMap<(String, &'static str), (f32, f64)>);

impl Misses {
    pub(super) fn note(&mut self, state: &anim_scene::State<'_>, time: f64) {
        for (goal, miss) in state.misses() {
            for (unit, by, least) in [("m", miss.distance, 1e-3), ("degrees", miss.radians.to_degrees(), 0.1)] {
                if by > least {
                    let worst = self.0.entry((goal.to_owned(), unit)).or_default();
                    *worst = if by > worst.0 || (by == worst.0 && time < worst.1) { (by, time) } else { *worst };
                }
            }
        }
    }

    pub(super) fn warn(self, file: &Path) {
        for ((goal, unit), (by, time)) in self.0 {
            say(format_args!(
                "warning: in {}, goal `{goal}` is missed by up to {by:.3} {unit}, at {time:.3} s",
                file.display()
            ));
        }
    }
}

fn flaws(file: &Path, scene: &Scene, arguments: &Check) -> Outcome<String> {
    let mut flaws = scene.flaws()?;
    flaws.retain(|(_, flaw)| arguments.loops || flaw.kind != FlawKind::LoopSeam);
    let file = file.display().to_string();
    let words = |kind: FlawKind| match kind {
        FlawKind::FootSkate => ("foot-skate", " a second"),
        FlawKind::FloorPenetration => ("floor-penetration", ""),
        FlawKind::Jitter => ("jitter", ""),
        FlawKind::LoopSeam => ("loop-seam", ""),
        _ => ("other", ""),
    };
    if arguments.json {
        let flaws = flaws.iter().map(|(joint, flaw)| json!({ "kind": words(flaw.kind).0, "joint": joint, "frames": [flaw.frames.start, flaw.frames.end], "worst": flaw.worst }));
        return Ok(format!("{}\n", json!({ "file": file, "flaws": flaws.collect::<Vec<_>>() })));
    }
    let line = |(joint, flaw): &(String, anim_skeleton::Flaw)| {
        let (kind, rate) = words(flaw.kind);
        let percent = 100.0 * flaw.worst;
        format!("{file}: {kind} in frames {:?}, at `{joint}`: {percent:.1}% of the figure's size{rate}\n", flaw.frames)
    };
    Ok(if flaws.is_empty() { format!("{file}: no flaws\n") } else { flaws.iter().map(line).collect() })
}
