//! Animations.

use std::sync::Arc;

use gltf::json::animation::{self, Property};
use gltf::json::validation::Checked;

use super::{Buffers, Result, invalid, item};
use crate::clip::{Interpolation, Keys, LONGEST, Track};
use crate::{Clip, Model};

pub(super) fn read(buffers: &Buffers<'_>, index: usize, model: &Model) -> Result<Clip> {
    let animation = &buffers.root.animations[index];
    let fault = |fault: &str| invalid("animations", index, fault);
    let mut tracks = vec![Track::default(); model.listed.len()];
    let mut densest = Arc::<[f32]>::from([]);
    let mut end = 0f32;
    for channel in &animation.channels {
        let sampler = item(&animation.samplers, &format!("animations[{index}].samplers"), channel.sampler)?;
        let (Checked::Valid(property), Checked::Valid(interpolation)) = (channel.target.path, sampler.interpolation)
        else {
            continue;
        };
        let times: Arc<[f32]> = buffers.elements::<[f32; 1], 1>(sampler.input)?.as_flattened().into();
        let Some(&last) = times.last().filter(|_| times.is_sorted()) else {
            return Err(fault("has key times that are missing or out of order"));
        };
        if last > LONGEST {
            return Err(fault(&format!("is past the limit of {LONGEST} seconds")));
        }
        let (interpolation, per_key) = match interpolation {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let track = &mut tracks[item(&model.listed, "nodes", channel.target.node)?.index()];
        let wanted = times.len() * per_key;
        macro_rules! keys {
            ($values:expr) => {
                Some(Keys { times: Some(times.clone()), values: $values, interpolation })
                    .filter(|keys| keys.values.len() == wanted)
                    .ok_or_else(|| fault("has a sampler with more or fewer values than times"))
            };
        }
        match property {
            Property::Translation => track.translations = keys!(buffers.elements::<_, 3>(sampler.output)?)?,
            Property::Rotation => track.rotations = keys!(buffers.elements::<_, 4>(sampler.output)?)?,
            Property::Scale => track.scales = keys!(buffers.elements::<_, 3>(sampler.output)?)?,
            Property::MorphTargetWeights => {
                let all = buffers.elements::<[f32; 1], 1>(sampler.output)?.into_flattened();
                let targets = all.len().div_ceil(wanted);
                let of = |target: usize| keys!(all[target..].iter().step_by(targets).copied().collect());
                track.weights = (0..targets).map(of).collect::<Result<_>>()?;
            }
        }
        end = end.max(last);
        densest = if times.len() > densest.len() { times } else { densest };
    }
    let frame_time = frame_time(&densest);
    let mut clip =
        Clip::new(&model.skeleton, frame_time, (f64::from(end) / frame_time - 0.01).ceil() as usize + 1, tracks);
    clip.name = animation.name.clone().unwrap_or_default();
    Ok(clip)
}

/// glTF has no frames. Keys that are evenly spaced at a film's rate or more are taken for them; else it is 30 a second.
fn frame_time(times: &[f32]) -> f64 {
    let [first, .., last] = *times else { return 1.0 / 30.0 };
    let spacing = f64::from(last - first) / (times.len() - 1) as f64;
    let is_even = times.windows(2).all(|pair| (f64::from(pair[1] - pair[0]) / spacing - 1.0).abs() < 0.02);
    let rate = 1.0 / spacing;
    let whole = (1.0 / spacing).round();
    match rate {
        19.9..=1000.1 if is_even => {
            if (rate / whole - 1.0).abs() < 1e-6 {
                1.0 / whole
            } else {
                spacing
            }
        }
        _ => 1.0 / 30.0,
    }
}
