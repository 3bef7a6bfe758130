//! Motion warping (Witkin and Popović 1995).

use std::collections::BTreeSet;

use anim_curves::{Curve, Key, Kind, Wrap};
use anim_math::{Rotation, Vec3};

use super::frames_in;
use crate::{Clip, JointId, Skeleton};

/// A moment that a warped clip must meet. A joint that it does not name is as the clip had it then.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pin {
    /// Its time in the warped clip.
    pub time: f64,
    /// The moment of the old clip that comes then. If none, time is not pinned here.
    pub from: Option<f64>,
    /// Local rotations.
    pub rotations: Vec<(JointId, Rotation)>,
    /// Local translations.
    pub translations: Vec<(JointId, Vec3)>,
}

impl Pin {
    /// One that holds the pose which the clip has anyway.
    pub fn at(time: f64) -> Self {
        Self { time, from: None, rotations: Vec::new(), translations: Vec::new() }
    }
}

/// Why pins cannot be met. Each names a pin by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum WarpError {
    #[error("this pin is before time 0, is not finite, or is at the time of another")]
    BadTime { pin: usize },
    #[error("this pin's moment is outside the clip, or is not after those of the earlier pins")]
    Backwards { pin: usize },
}

/// A curve through the keys, and never past them, so a warp does not ring and time does not run backwards.
fn smooth(keys: impl Iterator<Item = (f64, f64)>) -> Option<Curve> {
    Curve::new(&Kind::Monotone, &keys.map(|(time, value)| Key::new(time, value)).collect::<Vec<_>>(), Wrap::Hold).ok()
}

impl Clip {
    /// The clip again and again for `seconds`, jumping back to its start each time.
    pub fn repeated(&self, skeleton: &Skeleton, seconds: f64) -> Self {
        let period = self.duration().max(f64::MIN_POSITIVE);
        let within = |time: f64| time - (time / period + 1e-9).floor().min(1e18) * period;
        self.remade(skeleton, self.frame_time(), frames_in(seconds, self.frame_time()) + 1, within, |_, _| ())
    }

    /// Bends the clip to meet `pins`. Only smooth curves are added to it, so its fine detail is kept.
    ///
    /// Its first and last poses stay, unless they are pinned. After the last pinned moment it goes on at its own speed,
    /// and it holds its last pose until any pin that is past its end.
    pub fn warped(&self, skeleton: &Skeleton, pins: &[Pin]) -> Result<Self, WarpError> {
        let mut order: Vec<usize> = (0..pins.len()).collect();
        order.sort_by(|&a, &b| pins[a].time.total_cmp(&pins[b].time));
        let mut moments = Vec::<(f64, f64)>::new();
        let mut before = -1.0;
        for (pin, &Pin { time, from, .. }) in order.iter().map(|&pin| (pin, &pins[pin])) {
            if !(time.is_finite() && time >= 0.0 && time > std::mem::replace(&mut before, time)) {
                return Err(WarpError::BadTime { pin });
            }
            moments.extend((moments.is_empty() && (time > 0.0 || from.is_none())).then_some((0.0, 0.0)));
            if from.is_some_and(|from| {
                !(moments.last().map_or(0.0, |last| last.1)..=self.duration() + 1e-6).contains(&from)
            }) {
                return Err(WarpError::Backwards { pin });
            }
            moments.extend(from.map(|from| (time, from)));
        }
        let (time, from) = moments.last().copied().unwrap_or_default();
        let end = time + (self.duration() - from).max(0.0);
        moments.extend((end > time + 1e-9).then_some((end, self.duration())));
        let clock = smooth(moments.into_iter());
        let source = |time: f64| clock.as_ref().map_or(time, |clock| clock.value(time));

        // A pin past the end takes the place of the last pose, and needs a frame at or after it.
        let frames = frames_in(end, self.frame_time()).max((before / self.frame_time() - 1e-3).ceil() as usize + 1);
        let end = end.max(before);
        let is_pinned = |time: f64| pins.iter().any(|pin| (pin.time - time).abs() < 1e-6);
        let ends: Vec<Pin> = [0.0, end].into_iter().filter(|&time| !is_pinned(time)).map(Pin::at).collect();
        let stops: Vec<_> = pins.iter().chain(&ends).map(|pin| (pin, self.pose(skeleton, source(pin.time)))).collect();
        let joints: BTreeSet<JointId> = pins
            .iter()
            .flat_map(|pin| pin.rotations.iter().map(|own| own.0).chain(pin.translations.iter().map(|own| own.0)))
            .collect();
        let curves_of = |joint: JointId| {
            let offset = |(pin, pose): &(&Pin, Vec<anim_math::Transform>), part: usize| {
                let old = pose[joint.index()];
                let turn = pin
                    .rotations
                    .iter()
                    .find(|own| own.0 == joint)
                    .map(|own| (own.1 * old.rotation.inverse()).to_scaled_axis());
                let shift = pin.translations.iter().find(|own| own.0 == joint).map(|own| own.1 - old.translation);
                (pin.time, f64::from([turn, shift][part / 3].unwrap_or_default()[part % 3]))
            };
            (joint, std::array::from_fn::<_, 6, _>(|part| smooth(stops.iter().map(|stop| offset(stop, part)))))
        };
        let curves: Vec<_> = joints.into_iter().map(curves_of).collect();
        Ok(self.remade(skeleton, self.frame_time(), frames, source, |time, pose| {
            for (joint, curves) in &curves {
                let parts = curves.each_ref().map(|curve| curve.as_ref().map_or(0.0, |curve| curve.value(time) as f32));
                let local = &mut pose[joint.index()];
                local.rotation = Rotation::from_scaled_axis(Vec3::from_slice(&parts)) * local.rotation;
                local.translation += Vec3::from_slice(&parts[3..]);
            }
        }))
    }
}
