//! Any motion as keys with handles, ready to paste into a scene.

use std::fmt::Write;

use anim_curves::{Continuity, HandleCurve, Key, Wrap, unwrap_euler};

use crate::document::join_path;
use crate::tables::curve::Driver;
use crate::{Cause, Diagnostic, PropertyId, Result, Scene};

/// A `[curve]` table of kind `handles` for one number.
///
/// Without a `tolerance`, the number's own keys are converted with no change of shape. With one, the number is
/// sampled at every frame, whatever moves it, and the fewest keys that stay that close are fitted. A key is then
/// inserted at each of `extra_times`, again with no change of shape.
pub fn editable_keys(scene: &Scene, id: PropertyId, tolerance: Option<f64>, extra_times: &[f64]) -> Result<String> {
    let (path, refused) = (scene[id].path(), |error| Diagnostic::new(Cause::Input, error));
    let mut handles = match (tolerance, scene.parts.animator.driver(id)) {
        (Some(tolerance), _) => HandleCurve::fit(&samples(scene, id)?, tolerance, Wrap::Hold).map_err(refused)?,
        (None, Some(Driver::Keys(curve, _))) => curve.to_handles().map_err(refused)?,
        (None, _) => {
            let error = Diagnostic::new(Cause::Input, format!("`{path}` has no keys of its own to convert"));
            return Err(error.with_help("give a tolerance, and keys are fitted to its motion"));
        }
    };
    extra_times.iter().try_for_each(|&time| handles.insert(time).map(drop)).map_err(refused)?;

    let mut table = format!("[{}]\nkind = \"handles\"\n", join_path("curve", path));
    match handles.wrap() {
        Wrap::Repeat { period } => table += &format!("wrap = true\nperiod = {period:?}\n"),
        Wrap::PingPong => table += "wrap = \"ping-pong\"\n",
        _ => {}
    }
    table += "keys = [\n";
    for key in handles.resolved_keys() {
        let _ = write!(table, "  {{ time = {:?}, value = {:?}", tidy(key.time), tidy(key.value));
        for (side, handle) in [("before", key.before), ("after", key.after)]
            .into_iter()
            .filter_map(|(side, handle)| Some((side, handle?)))
        {
            let _ = write!(table, ", {side} = [{:?}, {:?}]", tidy(handle.time), tidy(handle.value));
        }
        table += if key.continuity == Continuity::Broken {
            ", continuity = \"broken\""
        } else {
            ", continuity = \"aligned\""
        };
        table += if key.hold { ", ease = \"hold\" },\n" } else { " },\n" };
    }
    Ok(table + "]\n")
}

/// To twelve figures, which drops the noise of arithmetic.
fn tidy(number: f64) -> f64 {
    format!("{number:.11e}").parse::<f64>().unwrap_or(number) + 0.0
}

/// At every frame and at the end. Angles that come from a quaternion are unwrapped, all three together.
fn samples(scene: &Scene, id: PropertyId) -> Result<Vec<Key>> {
    let mut times: Vec<f64> = (0..scene.frames()).map(|frame| scene.time_of(frame)).collect();
    times.push(scene.duration());
    let rotation = scene[id].rotation.filter(|_| scene.is_animated(id) && scene.parts.animator.driver(id).is_none());
    let Some((first, order)) = rotation.map(|rotation| scene.registry.rotations[rotation]) else {
        return times.into_iter().map(|time| Ok(Key::new(time, scene.at(time)?.number(id)))).collect();
    };
    let radians = |&time: &f64| {
        scene.at(time).map(|state| [0, 1, 2].map(|axis| state.number(PropertyId(first + axis)).to_radians()))
    };
    let mut triples = times.iter().map(radians).collect::<Result<Vec<_>>>()?;
    unwrap_euler(&mut triples, order.axes()[1]);
    Ok(times.into_iter().zip(triples).map(|(time, triple)| Key::new(time, triple[id.0 - first].to_degrees())).collect())
}
