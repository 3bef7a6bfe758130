//! Jointed figures: skeletons, motion clips, forward kinematics and BVH files.
//!
//! ```
//! use anim_skeleton::Bvh;
//!
//! let text = "HIERARCHY
//! ROOT Arm { OFFSET 0 0 0 CHANNELS 1 Zrotation
//!   JOINT Hand { OFFSET 2 0 0 CHANNELS 0 } }
//! MOTION
//! Frames: 2
//! Frame Time: 1
//! 0
//! 180";
//! let bvh = Bvh::parse(text)?;
//! let (skeleton, clip) = (bvh.skeleton(), bvh.clip(bvh.position_channels()));
//! let (mut local, mut world) = (skeleton.rest_pose(), Vec::new());
//! clip.sample(1.0, &mut local);
//! skeleton.place(&local, &mut world);
//! assert!((world[1].position().x + 2.0).abs() < 1e-6);
//! # Ok::<(), anim_skeleton::BvhError>(())
//! ```

mod bvh;
mod clip;
mod skeleton;
mod upright;

pub use bvh::{Bvh, BvhError, BvhFault, BvhWarning, PositionChannels};
pub use clip::{Clip, ClipTime};
pub use skeleton::{Joint, JointId, Skeleton};
pub use upright::up_axis;
