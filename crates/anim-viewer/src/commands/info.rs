//! `info`.

use std::io::{Write, stdout};

use anim_scene::{Scene, Summary};
use anim_skeleton::PositionChannels;
use serde_json::{Value, json};

use crate::failure::Outcome;

pub(super) fn info(scene: &Scene, as_json: bool) -> Outcome {
    let summary = scene.summary()?;
    let text = if as_json { format!("{:#}", json(scene, &summary)) } else { lines(scene, &summary).join("\n") };
    Ok(writeln!(stdout(), "{text}")?)
}

fn positions_word(positions: PositionChannels) -> &'static str {
    if positions == PositionChannels::Add { "add" } else { "replace" }
}

/// Each key is there only where it applies.
fn json(scene: &Scene, summary: &Summary) -> Value {
    let figures = summary
        .figures
        .iter()
        .map(|(name, positions)| json!({ "name": name, "positions": positions_word(*positions) }));
    let systems = summary
        .systems
        .iter()
        .map(|system| json!({ "name": system.name, "initial": system.initial, "collide": system.collides }));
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
    let short = |number: f64| format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').to_owned();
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
    for (name, positions) in &summary.figures {
        lines.push(format!("figure {name}: positions = \"{}\"", positions_word(*positions)));
    }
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
            "particles {}: {} at the start{}",
            system.name,
            system.initial,
            if system.collides { ", colliding" } else { "" }
        ));
    }
    lines
}
