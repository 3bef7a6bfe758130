//! `info`.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anim_math::Vec3;
use anim_scene::{FigureSummary, Film, Scene, Summary};
use anim_skeleton::{PositionChannels, Visit};
use serde_json::{Value, json};

use super::Opened;
use super::batch::Batch;
use super::tables::cell;
use crate::arguments::Options;
use crate::failure::{Outcome, counted};

pub(super) fn info(files: &[PathBuf], as_json: bool, options: &Options) -> Outcome {
    if let Some(file) = Batch::only(files) {
        let text = match Opened::at(file, options)? {
            Opened::Film(film) if as_json => format!("{:#}", film_json(&film)),
            Opened::Film(film) => film_lines(&film).join("\n"),
            Opened::Scene(scene) if as_json => format!("{:#}", json(&scene, &scene.summary()?, true)),
            Opened::Scene(scene) => lines(&scene, &scene.summary()?).join("\n"),
        };
        return Ok(writeln!(stdout(), "{text}")?);
    }
    let batch = Batch::find(files, None)?;
    if !as_json {
        writeln!(stdout(), "file,frames,fps,duration,nodes,joints,triangles,up,unit,positions")?;
    }
    batch.print(|file| match Opened::at(file, options)? {
        Opened::Scene(scene) => row(file, &scene, as_json),
        Opened::Film(film) if as_json => {
            let mut row = film_json(&film);
            row["file"] = file.display().to_string().into();
            Ok(format!("{row}\n"))
        }
        Opened::Film(film) => Ok(format!(
            "{},{},{},{},,,,,,\n",
            cell(&file.display().to_string()),
            film.frames(),
            film.fps(),
            film.duration()
        )),
    })
}

fn film_lines(film: &Film) -> Vec<String> {
    let frames = counted(film.frames() as usize, "frame");
    let shots = film.shots().enumerate().map(|(index, shot)| {
        let what = shot.file.map_or("a card".to_owned(), |file| format!("{}, from {} s", file.display(), shot.from));
        format!("shot {index}, {:.2} to {:.2} s: {what}", shot.start, shot.start + shot.duration)
    });
    [format!("a film of {} s: {frames} at {} a second", film.duration(), film.fps())].into_iter().chain(shots).collect()
}

fn film_json(film: &Film) -> Value {
    let shots = film.shots().map(|shot| {
        let scene = shot.file.map(|file| file.display().to_string());
        json!({ "start": shot.start, "duration": shot.duration, "scene": scene, "from": shot.from })
    });
    json!({ "frames": film.frames(), "fps": film.fps(), "duration": film.duration(), "shots": Vec::from_iter(shots) })
}

fn row(file: &Path, scene: &Scene, as_json: bool) -> Outcome<String> {
    let summary = scene.summary()?;
    let file = file.display().to_string();
    if as_json {
        let mut row = json(scene, &summary, false);
        row["file"] = file.into();
        return Ok(format!("{row}\n"));
    }
    let Summary { nodes, joints, triangles, .. } = &summary;
    let figure = summary.figures.first();
    let up = figure.map_or("", |figure| axis_word(figure.up));
    let unit = figure.and_then(|figure| figure.unit).map_or(String::new(), |unit| unit.to_string());
    let positions = figure.and_then(|figure| figure.positions).map_or("", positions_word);
    let file = cell(&file);
    let frames = scene.frames();
    let fps = scene.fps();
    let duration = scene.duration();
    let up = cell(up);
    Ok(format!("{file},{frames},{fps},{duration},{nodes},{joints},{triangles},{up},{unit},{positions}\n"))
}

fn axis_word(axis: Vec3) -> &'static str {
    [["x", "y", "z"], ["-x", "-y", "-z"]][usize::from(axis.element_sum() < 0.0)][axis.abs().max_position()]
}

/// Converts through text, so that it prints as short as an `f32` does.
fn exact(number: f32) -> Value {
    number.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn figure_json(figure: &FigureSummary, has_tree: bool) -> Value {
    let joints = figure.skeleton.joints();
    let tree = joints.iter().zip(&figure.channels).filter(|_| has_tree).map(|(joint, channels)| {
        let parent = joint.parent.map(|parent| &joints[parent.index()].name);
        let vector = |vector: Vec3| vector.to_array().map(exact);
        applicable(json!({ "name": joint.name, "parent": parent, "offset": vector(joint.rest.translation), "channels": channels, "end_site": joint.tip.map(vector) }))
    });
    applicable(json!({
        "name": figure.name,
        "positions": figure.positions.map(positions_word),
        "up": axis_word(figure.up),
        "unit": figure.unit.map(exact),
        "clips": figure.clips,
        "tree": tree.collect::<Value>(),
    }))
}

fn figure_lines(figure: &FigureSummary) -> Vec<String> {
    let mut facts = vec![format!("up = \"{}\"", axis_word(figure.up))];
    facts.extend(figure.positions.map(|positions| format!("positions = \"{}\"", positions_word(positions))));
    facts.extend(figure.unit.map(|unit| format!("scale = {unit} for metres")));
    let mut lines = vec![format!("figure {}: {}", figure.name, facts.join(", "))];
    lines.extend(figure.clips.iter().enumerate().map(|(index, name)| format!("  clip {index} {name}")));
    for visit in figure.skeleton.walk() {
        let (Visit::Enter { joint, depth } | Visit::Leave { joint, depth }) = visit;
        let own = &figure.skeleton.joints()[joint.index()];
        let indent = "  ".repeat(1 + depth.min(40));
        lines.extend(match visit {
            Visit::Enter { .. } => Some(format!(
                "{indent}{} {} {}",
                own.name,
                own.rest.translation + 0.0,
                figure.channels[joint.index()].join(" ")
            )),
            Visit::Leave { .. } => own.tip.map(|tip| format!("{indent}  End Site {}", tip + 0.0)),
        });
    }
    lines.into_iter().map(|line| line.trim_end().replace(char::is_control, " ")).collect()
}

fn positions_word(positions: PositionChannels) -> &'static str {
    if positions == PositionChannels::Add { "add" } else { "replace" }
}

/// Each key is there only where it applies.
fn json(scene: &Scene, summary: &Summary, has_trees: bool) -> Value {
    let figures = summary.figures.iter().map(|figure| figure_json(figure, has_trees));
    let systems = summary
        .systems
        .iter()
        .map(|system| json!({ "name": system.name, "kind": system.kind, "initial": system.initial, "collide": system.collides }));
    let curves = summary.curves.iter().map(|curve| {
        let (mask, evaluation) = curve.mask.as_ref().map(|mask| (mask.weights(), mask.evaluation_mask())).unzip();
        applicable(json!({ "path": curve.path, "kind": curve.kind, "keys": curve.keys, "mask": mask, "evaluation_mask": evaluation }))
    });
    applicable(json!({
        "frames": scene.frames(),
        "fps": scene.fps(),
        "duration": scene.duration(),
        "nodes": summary.nodes,
        "joints": (summary.joints > 0).then_some(summary.joints),
        "triangles": (summary.triangles > 0).then_some(summary.triangles),
        "bounds": (!summary.bounds.is_empty()).then(|| [summary.bounds.min.to_array(), summary.bounds.max.to_array()]),
        "figures": figures.collect::<Value>(),
        "curves": curves.collect::<Value>(),
        "particles": systems.collect::<Value>(),
    }))
}

fn applicable(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
    }
    object
}

fn lines(scene: &Scene, summary: &Summary) -> Vec<String> {
    let short = |number: f64| {
        format!("{:.6}", (number * 1e6).round() / 1e6 + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let list =
        |numbers: &[f64]| format!("[{}]", numbers.iter().map(|&number| short(number)).collect::<Vec<_>>().join(", "));
    let mut lines = vec![format!(
        "frames: {}, at {} a second, for {} s",
        scene.frames(),
        short(scene.fps()),
        short(scene.duration())
    )];
    let counts = [("nodes", summary.nodes), ("joints", summary.joints), ("triangles", summary.triangles)];
    lines.extend(counts.into_iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what}: {count}")));
    if !summary.bounds.is_empty() {
        let [min, max] = [summary.bounds.min, summary.bounds.max].map(|corner| list(&corner.as_dvec3().to_array()));
        lines.push(format!("bounds at time 0: {min} to {max}"));
    }
    lines.extend(summary.figures.iter().flat_map(figure_lines));
    for curve in &summary.curves {
        lines.push(format!(
            "curve {}: {}{}",
            curve.path,
            curve.kind,
            curve.keys.map_or(String::new(), |keys| format!(", {keys} keys"))
        ));
        lines.extend(
            curve.mask.iter().map(|mask| {
                format!("  mask {}, evaluation mask {}", list(mask.weights()), list(&mask.evaluation_mask()))
            }),
        );
    }
    for system in &summary.systems {
        lines.push(format!(
            "{} {}: {} at the start{}",
            system.kind,
            system.name,
            system.initial,
            if system.collides { ", colliding" } else { "" }
        ));
    }
    lines
}
