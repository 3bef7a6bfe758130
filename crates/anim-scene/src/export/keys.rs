//! Any motion as keys with handles, ready to paste into a scene.

use std::fmt::Write;

use anim_curves::{Continuity, HandleCurve, Key, Wrap};
use anim_document::join_path;
use anim_skeleton::JointId;

use crate::{Cause, Diagnostic, PropertyId, Result, Scene};
use anim_model::tables::curve::Driver;

/// A `[curve]` table of kind `handles` for one number.
///
/// Without a `tolerance`, the number's own keys are converted with no change of shape. With one, the number is
/// sampled at every frame, whatever moves it, and the fewest keys that stay that close are fitted. A key is then
/// inserted at each of `extra_times`, again with no change of shape.
pub fn editable_keys(scene: &Scene, id: PropertyId, tolerance: Option<f64>, extra_times: &[f64]) -> Result<String> {
    let path = scene[id].path();
    let refused = |error| Diagnostic::new(Cause::Input, error);
    let is_turn = scene.curve_of(id).is_some_and(|curve| curve.animation.is_turn());
    let mut handles = match (tolerance, scene.animator().driver(id)) {
        (Some(tolerance), _) => HandleCurve::fit(&samples(scene, id)?, tolerance, Wrap::Hold).map_err(refused)?,
        (None, Some(Driver::Keys(curve, _))) if !is_turn => curve.to_handles().map_err(refused)?,
        (None, _) => {
            let error = Diagnostic::new(Cause::Input, format!("`{path}` has no keys of its own to convert"));
            return Err(error.with_help("give `--tolerance`, and keys are fitted to its motion"));
        }
    };
    extra_times.iter().try_for_each(|&time| handles.insert(time).map(drop)).map_err(refused)?;

    let mut table = format!("[{}]\nkind = \"handles\"\n", join_path("curve", path));
    if tolerance.is_none() && scene.curve_of(id).is_some_and(|curve| curve.animation.is_additive) {
        table += "additive = true\n";
    }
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

/// Rounds to twelve figures, which drops the noise of arithmetic.
fn tidy(number: f64) -> f64 {
    format!("{number:.11e}").parse::<f64>().unwrap_or(number) + 0.0
}

/// A number's values at every frame and at the end.
fn samples(scene: &Scene, id: PropertyId) -> Result<Vec<Key>> {
    let times = (0..scene.frames()).map(|frame| scene.time_of(frame)).chain([scene.duration()]);
    let hierarchy = scene.hierarchy();
    let angles = scene.bodies().members.iter().filter_map(|member| Some(hierarchy.node(member.node)?.place.rotation));
    let body = { angles }.find_map(|angles| Some((angles, (0..3).position(|axis| angles.id(axis) == id)?)));
    let mut last = None;
    let key = |time: f64| {
        let state = scene.at(time)?;
        let Some(((angles, axis), order)) = body.zip(scene.registry().order_of(id)) else {
            return Ok(Key::new(time, state.number(id)));
        };
        // A rigid body's angles start again after each half turn.
        let radians = anim_math::DVec3::from([0, 1, 2].map(|axis| state.number(angles.id(axis)).to_radians()));
        Ok(Key::new(time, last.insert(last.map_or(radians, |last| order.nearest(radians, last)))[axis].to_degrees()))
    };
    times.map(key).collect()
}

/// Curves for those numbers of a node's position and rotation that are not as they are keyed, within about a
/// millimetre at each frame. A vector is taken whole, as it may have one curve.
pub(crate) fn motion_as_keys(scene: &Scene, node: JointId) -> Result<Vec<(PropertyId, String)>> {
    let (Some(place), mut curves) = (scene.hierarchy().node(node).map(|node| &node.place), Vec::new()) else {
        return Ok(Vec::new());
    };
    let millimetre = 1e-3 / f64::from(scene.hierarchy().unit(node, &scene.keyed_at(0.0)?.values));
    // Errors of angle add up along a limb.
    let degrees = if scene.hierarchy().skeleton.children(node).is_empty() { 0.2 } else { 0.04 };
    for (ids, tolerance) in [(place.position.ids(), millimetre), (place.rotation.ids(), degrees)] {
        let mut differs = [false; 3];
        for time in (0..=scene.frames()).map(|frame| scene.time_of(frame).min(scene.duration())) {
            let (is, keyed) = (scene.at(time)?, scene.keyed_at(time)?);
            (0..3).for_each(|axis| {
                differs[axis] |= (is.number(ids[axis]) - keyed.number(ids[axis])).abs() > 0.1 * tolerance
            });
        }
        for (id, _) in
            ids.into_iter().zip(differs).filter(|&(id, own)| own || (differs.contains(&true) && scene.is_animated(id)))
        {
            curves.push((id, editable_keys(scene, id, Some(tolerance), &[])?));
        }
    }
    Ok(curves)
}
