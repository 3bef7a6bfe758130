//! Animations.

use anim_math::Rotation;
use gltf::json::animation::{self, Channel, Property, Sampler, Target};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node};

use super::Writer;
use crate::clip::{Interpolation, Keys};
use crate::{Clip, Part};

/// An animation's channels and samplers so far.
struct Animation<'a> {
    clip: &'a Clip,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
    /// The accessor of the last key times, which the next channel is likely to share.
    input: Option<(Option<Vec<f32>>, Index<Accessor>)>,
}

impl Writer<'_> {
    /// Every channel is written at the clip's frames, unless it has keys of its own.
    pub(super) fn add_animation(&mut self, clip: &Clip, morphed: &[(Index<Node>, &Part)]) {
        let mut animation = Animation { clip, channels: Vec::new(), samplers: Vec::new(), input: None };
        for (node, track) in (0..).map(Index::new).zip(&clip.tracks) {
            for (path, keys) in [(Property::Translation, &track.translations), (Property::Scale, &track.scales)] {
                animation.add(self, node, path, keys, keys.values.iter().map(|value| value.to_array()));
            }
            animation.add(self, node, Property::Rotation, &track.rotations, unit_quaternions(&track.rotations));
        }
        for &(node, part) in morphed {
            let keys = weights(clip, part);
            animation.add(self, node, Property::MorphTargetWeights, &keys, keys.values.iter().map(|&weight| [weight]));
        }
        if !animation.channels.is_empty() {
            let name = Some(clip.name()).filter(|name| !name.is_empty()).unwrap_or("motion");
            let Animation { channels, samplers, .. } = animation;
            let name = Some(name.to_owned());
            self.root.push(animation::Animation { name, channels, samplers, extensions: None, extras: None });
        }
    }
}

impl Animation<'_> {
    fn add<T, const N: usize>(
        &mut self,
        writer: &mut Writer<'_>,
        node: Index<Node>,
        path: Property,
        keys: &Keys<T>,
        values: impl Iterator<Item = [f32; N]>,
    ) {
        if keys.values.is_empty() {
            return;
        }
        let own = keys.times.as_deref();
        let known = self.input.as_ref().filter(|(times, _)| times.as_deref() == own).map(|known| known.1);
        let input = known.unwrap_or_else(|| {
            // Times must rise, and start from no less than 0.
            let rising = times(self.clip, keys).into_iter().scan(0f32, |least, time| {
                let time = time.max(*least);
                *least = time.next_up();
                Some([time])
            });
            self.input.insert((own.map(<[f32]>::to_vec), writer.floats(rising, None))).1
        });
        let kind = match keys.interpolation {
            Interpolation::Step => animation::Interpolation::Step,
            Interpolation::Linear => animation::Interpolation::Linear,
            Interpolation::Cubic => animation::Interpolation::CubicSpline,
        };
        let output = writer.floats(values, None);
        let sampler = Sampler { input, output, interpolation: Valid(kind), extensions: None, extras: None };
        let sampler = Index::push(&mut self.samplers, sampler);
        let target = Target { node, path: Valid(path), extensions: None, extras: None };
        self.channels.push(Channel { sampler, target, extensions: None, extras: None });
    }
}

fn times<T>(clip: &Clip, keys: &Keys<T>) -> Vec<f32> {
    let frames = || (0..clip.frames()).map(|frame| (frame as f64 * clip.frame_time()) as f32).collect();
    keys.times.as_deref().map_or_else(frames, <[f32]>::to_vec)
}

/// The weights of all a part's targets, key by key, since in glTF they share their times.
fn weights(clip: &Clip, part: &Part) -> Keys<f32> {
    let targets = clip.tracks.get(part.joint.index()).map_or(&[][..], |track| &track.weights);
    let Some(first) = targets.first() else { return Keys::default() };
    let is_alike = |keys: &Keys<f32>| {
        (&keys.times, keys.interpolation, keys.values.len()) == (&first.times, first.interpolation, first.values.len())
    };
    let count = if first.times.is_some() { first.values.len() } else { clip.frames() };
    if targets.len() == part.morphs.len() && first.values.len() == count && targets.iter().all(is_alike) {
        let values = (0..count).flat_map(|key| targets.iter().map(move |keys| keys.values[key])).collect();
        return Keys { values, times: first.times.clone(), interpolation: first.interpolation };
    }
    let is_stepped = |keys: &Keys<f32>| {
        keys.interpolation == Interpolation::Step || keys.values.windows(2).all(|pair| pair[0] == pair[1])
    };
    let are_stepped = targets.iter().all(is_stepped);
    let mut all: Vec<f32> = targets.iter().flat_map(|keys| times(clip, keys)).collect();
    // Among straight lines, a step needs a key just before it.
    let steps = targets.iter().filter(|keys| !are_stepped && keys.interpolation == Interpolation::Step);
    all.extend(steps.flat_map(|keys| times(clip, keys)).map(|time| time.next_down().max(0.0)));
    all.sort_by(f32::total_cmp);
    all.dedup();
    let at = |&time: &f32| {
        let time = clip.locate(time.into());
        part.morphs
            .iter()
            .enumerate()
            .map(move |(target, morph)| clip.weight(part.joint, target, time).unwrap_or(morph.weight))
    };
    let interpolation = if are_stepped { Interpolation::Step } else { Interpolation::Linear };
    Keys { values: all.iter().flat_map(at).collect(), times: Some(all.into()), interpolation }
}

/// The keys with no changes of sign, since some players take the long way between a quaternion and one near its
/// negative.
fn unit_quaternions(keys: &Keys<[f32; 4]>) -> impl Iterator<Item = [f32; 4]> {
    keys.values.iter().scan([0.0; 4], |before, &own| {
        if keys.interpolation == Interpolation::Cubic {
            return Some(own);
        }
        let own = Rotation::from_xyzw_or_identity(own).to_xyzw();
        let is_flipped = before.iter().zip(own).map(|(a, b)| a * b).sum::<f32>() < 0.0;
        *before = if is_flipped { own.map(|part| -part) } else { own };
        Some(*before)
    })
}
