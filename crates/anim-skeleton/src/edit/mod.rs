//! Editing motion. Each edit makes a new clip of evenly spaced frames.
//!
//! | file | its part |
//! |---|---|
//! | `blend` | blends, masks, additive layers and cross-fades |
//! | `align` | lines up the moments of two clips, to morph between them |
//! | `cycle` | seamless loops with root motion |
//! | `warp` | bends a clip to meet pinned poses and moments |
//! | `retarget` | moves motion to another body |
//! | `flaws` | measures what is wrong with a capture |
//! | `mend` | cures that, and mirrors, centres and grounds it |

mod align;
mod blend;
mod cycle;
mod flaws;
mod mend;
mod retarget;
mod warp;

use std::ops::RangeInclusive;

use anim_math::Transform;

pub use blend::Mask;
pub(crate) use blend::ease;
pub(crate) use cycle::STRAIGHT;
pub use flaws::{Flaw, FlawKind, find_flaws};
pub use mend::Mend;
pub use retarget::{Doubt, Fit, Retarget, RetargetError};
pub use warp::{Pin, WarpError};

use crate::{Clip, Skeleton};

impl Clip {
    /// The part between two times, from time 0, at another spacing. Panics unless `frame_time` is above zero.
    pub fn resampled(&self, skeleton: &Skeleton, seconds: RangeInclusive<f64>, frame_time: f64) -> Self {
        let frames = frames_in(seconds.end() - seconds.start(), frame_time);
        self.remade(skeleton, frame_time, frames, |time| seconds.start() + time, |_, _| ())
    }

    /// A clip whose frame at each time is this one's at `source` of that time, after `change`.
    fn remade(
        &self,
        skeleton: &Skeleton,
        frame_time: f64,
        frames: usize,
        source: impl Fn(f64) -> f64,
        mut change: impl FnMut(f64, &mut [Transform]),
    ) -> Self {
        let mut remade = Self::record(skeleton, frame_time, frames, |time, pose| {
            self.lay_over(source(time), pose);
            change(time, pose);
        });
        for (track, old) in remade.tracks.iter_mut().zip(&self.tracks) {
            let times = || (0..frames).map(|frame| self.locate(source(frame as f64 * frame_time)));
            track.weights = old
                .weights
                .iter()
                .map(|keys| times().filter_map(|time| keys.at(time)).collect::<Vec<_>>().into())
                .collect();
        }
        remade.name.clone_from(&self.name);
        remade
    }
}

/// How many frames start within `seconds` of the first, give or take rounding.
fn frames_in(seconds: f64, frame_time: f64) -> usize {
    (seconds / frame_time + 1e-3) as usize + 1
}
