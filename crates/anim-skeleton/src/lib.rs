//! Jointed figures: skeletons, motion clips, forward and inverse kinematics, skinning, and BVH, glTF and FBX files.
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
//! clip.sample(1.0, &mut local)?;
//! skeleton.place(&local, &mut world);
//! assert!((world[1].position().x + 2.0).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anatomy;
mod arrays;
mod bvh;
mod clip;
mod crowd;
mod edit;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "gltf")]
mod gltf;
mod ik;
mod model;
mod path;
mod player;
mod refine;
mod skeleton;
mod skin;
mod stage;
mod walk;
mod weights;

#[cfg(feature = "gltf")]
pub use self::gltf::GltfError;
pub use anatomy::{Mirror, Plants, Rig, likely_unit, up_axis};
pub use anim_math::{Affine3, DVec3, EulerOrder, Placement, Rotation, Transform, Vec2, Vec3};
pub use anim_mesh::{Mesh, Subdivision};
pub use arrays::{Fitted, Layout, LayoutError};
pub use bvh::{Bvh, BvhError, BvhFault, BvhWarning, PositionChannels, write_bvh};
pub use clip::{Clip, ClipTime, OtherSkeleton};
pub use crowd::Crowd;
pub use edit::{Doubt, Fit, Flaw, FlawKind, Mask, Mend, Pin, Retarget, RetargetError, WarpError, find_flaws};
#[cfg(feature = "fbx")]
pub use fbx::FbxError;
pub use ik::{Freedom, Goal, MOST_UNKNOWNS, Miss, Solution, TooManyUnknowns, TwoBone};
pub use model::{Model, Resource};
pub use path::{Path, PathError};
pub use player::{Motion, MotionId, Player, Step};
pub use skeleton::{Joint, JointId, Skeleton, Visit};
pub use skin::{Bone, Morph, Part, Skin, SkinError, Skinning};
pub use stage::{Beam, Camera, Light, Projection};
pub use walk::{Gait, Terrain};
pub use weights::Segment;
