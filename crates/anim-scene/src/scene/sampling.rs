//! A scene's motion as a clip.

use anim_math::Transform;
use anim_skeleton::{Clip, Skeleton};

use crate::{Cause, Diagnostic, Result, Scene, State};

/// Frames times joints in a clip.
const MOST_KEYS: usize = 100_000_000;

/// When a scene is looked at.
#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    /// The scene's time at the first frame.
    pub(crate) start: f64,
    pub(crate) frame_time: f64,
    pub(crate) frames: usize,
    /// Whether jumps are looked for between the frames.
    pub(crate) keeps_steps: bool,
}

impl Sampling {
    /// A clip whose poses `take` makes from the scene's.
    pub(crate) fn record(
        self,
        scene: &Scene,
        skeleton: &Skeleton,
        take: impl Fn(&State<'_>, &mut [Transform]),
    ) -> Result<Clip> {
        if self.frames.saturating_mul(skeleton.joints().len().max(1)) > MOST_KEYS {
            return Err(Diagnostic::new(
                Cause::Input,
                format!("the motion is past the limit of {MOST_KEYS} joints times frames"),
            ));
        }
        let mut outcome = Ok(());
        let pose = |time: f64, pose: &mut [Transform]| {
            if outcome.is_ok() {
                outcome = scene.at(self.start + time).map(|state| take(&state, pose));
            }
        };
        let record = if self.keeps_steps { Clip::record_with_steps } else { Clip::record };
        let clip = record(skeleton, self.frame_time, self.frames, pose);
        outcome.map(|()| clip)
    }
}
