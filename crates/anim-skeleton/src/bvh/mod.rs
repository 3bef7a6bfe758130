//! Biovision BVH motion files.

mod error;
mod hierarchy;
mod motion;
mod words;
mod write;

use anim_math::{Rotation, Vec3};

pub use error::{BvhError, BvhFault, BvhWarning};
pub use write::write_bvh;

use crate::clip::Track;
use crate::{Clip, JointId, Skeleton};

/// A BVH file as it was written: in its own units and axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Bvh {
    skeleton: Skeleton,
    /// What each column of a row means.
    channels: Vec<Channel>,
    motion: motion::Motion,
}

/// What a file's position channels mean. The format does not say, and exporters differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PositionChannels {
    /// They stand in for the joint's offset, as in most files.
    Replace,
    /// They are added to the joint's offset.
    Add,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Channel {
    joint: JointId,
    is_rotation: bool,
    axis: usize,
}

impl Bvh {
    /// Reads a file with any channel order and count, any joint names and line ends, and any number of roots.
    pub fn parse(text: &str) -> Result<Self, BvhError> {
        let mut words = words::Words::new(text);
        let (skeleton, channels) = hierarchy::parse(&mut words)?;
        Ok(Self { motion: motion::parse(words, channels.len())?, skeleton, channels })
    }

    /// The joints in the file's order, with their offsets as the rest pose.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Every channel as the file lists them: its joint, and a name such as `Zrotation`.
    pub fn channels(&self) -> impl Iterator<Item = (JointId, &'static str)> {
        const NAMES: [[&str; 3]; 2] =
            [["Xposition", "Yposition", "Zposition"], ["Xrotation", "Yrotation", "Zrotation"]];
        self.channels.iter().map(|channel| (channel.joint, NAMES[usize::from(channel.is_rotation)][channel.axis]))
    }

    /// How many frames its clip has; at least one.
    pub fn frames(&self) -> usize {
        self.motion.frames.max(1)
    }

    /// Seconds from one frame to the next.
    pub fn frame_time(&self) -> f64 {
        self.motion.frame_time
    }

    /// What was odd but could be read.
    pub fn warnings(&self) -> &[BvhWarning] {
        &self.motion.warnings
    }

    /// What the position channels most likely mean. Bones keep their length, so an inner joint's channels lie either
    /// near its offset or near zero.
    pub fn position_channels(&self) -> PositionChannels {
        let (mut from_offsets, mut from_zero) = (0.0, 0.0);
        for (channel, value) in
            self.channels.iter().zip(&self.motion.values).filter(|(channel, _)| !channel.is_rotation)
        {
            let joint = &self.skeleton.joints()[channel.joint.index()];
            if joint.parent.is_some() {
                from_offsets += (value - joint.rest.translation[channel.axis]).abs();
                from_zero += value.abs();
            }
        }
        if from_zero < 0.5 * from_offsets { PositionChannels::Add } else { PositionChannels::Replace }
    }

    /// The motion, ready to play. A file with no frames gives one, of the rest pose.
    pub fn clip(&self, positions: PositionChannels) -> Clip {
        let mut tracks = vec![Track::default(); self.skeleton.joints().len()];
        let rows = self.motion.values.len() / self.channels.len().max(1);
        // Channel by channel, so that one frame's sine need not wait for another's product.
        for (column, channel) in self.channels.iter().enumerate() {
            let values = self.motion.values.iter().skip(column).step_by(self.channels.len());
            let track = &mut tracks[channel.joint.index()];
            if channel.is_rotation {
                track.rotations.values.resize(rows, Rotation::IDENTITY.to_xyzw());
                for (own, value) in track.rotations.values.iter_mut().zip(values) {
                    let turn = Rotation::from_axis_angle(Vec3::AXES[channel.axis], value.to_radians());
                    *own = (Rotation::from_unit_xyzw(*own) * turn).to_xyzw();
                }
            } else {
                let offset = self.skeleton.joints()[channel.joint.index()].rest.translation;
                track.translations.values.resize(rows, offset);
                for (own, &value) in track.translations.values.iter_mut().zip(values) {
                    own[channel.axis] = match positions {
                        PositionChannels::Replace => value,
                        PositionChannels::Add => offset[channel.axis] + value,
                    };
                }
            }
        }
        Clip::new(&self.skeleton, self.frame_time(), self.frames(), tracks)
    }
}
