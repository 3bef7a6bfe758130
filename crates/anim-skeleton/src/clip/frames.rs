//! A clip's own keys in other frames of reference. Each change is linear, so it holds between keys too.

use anim_math::{Mat3, Transform, Vec3};

use super::{Clip, Interpolation, Keys, Track};
use crate::{JointId, Skeleton};

impl Clip {
    /// The same keys for a copy of `skeleton` inside a `larger` one. `joint` gives each joint's place there, lengths are
    /// multiplied by `unit`, and the roots are turned and moved by `base`.
    pub fn transplanted(
        &self,
        [skeleton, larger]: [&Skeleton; 2],
        joint: impl Fn(JointId) -> JointId,
        unit: f32,
        base: Transform,
    ) -> Self {
        let mut tracks = Vec::new();
        for ((id, own), track) in skeleton.ids().zip(skeleton.joints()).zip(&self.tracks) {
            let mut track = track.clone();
            let place = joint(id).index();
            let base = if own.parent.is_none() { base } else { Transform::IDENTITY };
            track.translations.change(|vector| base.rotation * (vector * unit), |point| point + base.translation);
            track.rotations.change(|rotation| product(base.rotation.to_xyzw(), rotation), |rotation| rotation);
            tracks.resize_with(tracks.len().max(place + 1), Track::default);
            tracks[place] = track;
        }
        Self::new(larger, self.frame_time(), self.frames(), tracks).with_name(self.name())
    }

    /// The same with every vector turned by `turn`, which takes axes to axes, and every length multiplied by `factor`.
    pub(crate) fn converted(&self, turn: Mat3, factor: f32) -> Self {
        let mut clip = self.clone();
        for track in &mut clip.tracks {
            track.translations.change(|vector| turn * vector * factor, |point| point);
            track.rotations.change(|[x, y, z, w]| (turn * Vec3::new(x, y, z)).extend(w).to_array(), |own| own);
            track.scales.change(|scale| turn.abs() * scale, |scale| scale);
        }
        clip
    }
}

/// Hamilton's, for quaternions of any length, since a slope is not a rotation.
fn product([x, y, z, w]: [f32; 4], [own_x, own_y, own_z, own_w]: [f32; 4]) -> [f32; 4] {
    let first = Vec3::new(x, y, z);
    let second = Vec3::new(own_x, own_y, own_z);
    let Vec3 { x, y, z } = second * w + first * own_w + first.cross(second);
    [x, y, z, w * own_w - first.dot(second)]
}

impl<T: Copy> Keys<T> {
    /// Maps values and slopes by `linear`, and then values alone by `shift`.
    fn change(&mut self, linear: impl Fn(T) -> T, shift: impl Fn(T) -> T) {
        for (index, value) in self.values.iter_mut().enumerate() {
            let is_slope = self.interpolation == Interpolation::Cubic && index % 3 != 1;
            *value = if is_slope { linear(*value) } else { shift(linear(*value)) };
        }
    }
}
