//! Takes, with their layers mixed and their curves cut into straight pieces.

use ufbx::{AnimStack, BakeOpts, BakedAnim, BlendChannel};

use super::parts::{channels, shape_weights};
use super::{Joints, Result, allocator, invalid, rotation, vector};
use crate::clip::{Keys, LONGEST, Track};
use crate::{Clip, Skeleton};

/// The most pieces that the curve between two keys is cut into.
const MOST_PIECES: usize = 1024;

pub(super) fn read(scene: &ufbx::Scene, take: &AnimStack, joints: &Joints, skeleton: &Skeleton) -> Result<Clip> {
    let fps = Some(scene.settings.frames_per_second).filter(|fps| (1.0..=1000.0).contains(fps)).unwrap_or(30.0);
    let options = BakeOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        resample_rate: fps,
        max_keyframe_segments: MOST_PIECES,
        ..BakeOpts::default()
    };
    let baked = ufbx::bake_anim(scene, &take.anim, options)?;
    let [first, last] = match [take.time_begin, take.time_end] {
        [first, last] if first < last => [first, last],
        _ if baked.key_time_min <= baked.key_time_max => [baked.key_time_min, baked.key_time_max],
        _ => [0.0; 2],
    };
    // Most programs count frames from 1. A take that starts so early keeps the file's clock, and any other starts at 0.
    let first = if (0.0..1.0).contains(&first) { 0.0 } else { first };
    let frames = ((last - first) * fps - 0.01).ceil();
    if !(..=f64::from(LONGEST) * fps).contains(&frames) {
        return Err(invalid(&take.element, format!("is past the limit of {LONGEST} seconds")));
    }
    let mut tracks = vec![Track::default(); skeleton.joints().len()];
    for node in &baked.nodes {
        let Some(joint) = joints.0[node.typed_id as usize] else { continue };
        let rest = skeleton.joints()[joint.index()].rest;
        let vectors =
            |own: &[ufbx::BakedVec3], rest| keys(own.iter().map(|key| (key.time - first, vector(key.value))), rest);
        let turns = node.rotation_keys.iter().map(|key| (key.time - first, rotation(key.value).to_xyzw()));
        let track = &mut tracks[joint.index()];
        track.translations = vectors(&node.translation_keys, rest.translation);
        track.rotations = keys(turns, rest.rotation.to_xyzw());
        track.scales = vectors(&node.scale_keys, rest.scale);
        if !track.translations.values.iter().chain(&track.scales.values).all(|own| own.is_finite()) {
            return Err(invalid(&take.element, "holds a number that is not finite"));
        }
    }
    for node in &scene.nodes {
        if let Some((joint, mesh)) = joints.of(node).zip(node.mesh.as_ref()) {
            let weights: Vec<Keys<f32>> = channels(mesh).flat_map(|own| weights(own, &baked, first, fps)).collect();
            if weights.iter().any(|own| !own.values.is_empty()) {
                tracks[joint.index()].weights = weights;
            }
        }
    }
    Ok(Clip::new(skeleton, 1.0 / fps, frames.max(0.0) as usize + 1, tracks).with_name(&*take.element.name))
}

/// None where every key is the value at `rest`.
fn keys<T: PartialEq>(keys: impl Iterator<Item = (f64, T)>, rest: T) -> Keys<T> {
    let (times, values): (Vec<f32>, Vec<T>) = keys.map(|(time, value)| (time as f32, value)).unzip();
    if values.iter().all(|value| *value == rest) {
        return Keys::default();
    }
    Keys { times: Some(times.into()), values, ..Keys::default() }
}

/// Those of each of a channel's shapes.
fn weights(channel: &BlendChannel, baked: &BakedAnim, start: f64, fps: f64) -> Vec<Keys<f32>> {
    let element = baked.elements.iter().filter(|own| own.element_id == channel.element.element_id);
    let percents =
        element.flat_map(|own| &own.props).filter(|own| own.name == "DeformPercent").flat_map(|own| &own.keys);
    let given: Vec<(f64, f64)> = percents.map(|key| (key.time - start, key.value.x / 100.0)).collect();
    let mut samples = Vec::from_iter(given.first().copied());
    for pair in given.windows(2) {
        let [(from, old), (to, new)] = [pair[0], pair[1]];
        // Shapes between the two ends rise and fall again, even on a straight piece.
        let pieces =
            if channel.keyframes.len() > 1 { (((to - from) * fps).round() as usize).clamp(1, MOST_PIECES) } else { 1 };
        let shares = (1..=pieces).map(|piece| piece as f64 / pieces as f64);
        samples.extend(shares.map(|share| (from + (to - from) * share, old + (new - old) * share)));
    }
    let samples: Vec<(f64, Vec<f32>)> =
        samples.into_iter().map(|(time, own)| (time, shape_weights(channel, own))).collect();
    let rest = shape_weights(channel, channel.weight).into_iter().enumerate();
    rest.map(|(shape, rest)| keys(samples.iter().map(|(time, own)| (*time, own[shape])), rest)).collect()
}
