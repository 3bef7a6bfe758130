//! The mathematics under Animator: transforms, rotations, boxes, seeded random numbers and the choice of an
//! instruction set.
//!
//! Everything here gives the same bits on every machine. The glam types exported at the root are the ones that glam
//! always implements in scalar code; [`Rotation`] stands in for `glam::Quat`, whose SIMD and scalar builds differ.
//!
//! ```
//! use anim_math::{Rotation, Transform, Vec3};
//!
//! let quarter_turn = Rotation::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2);
//! let arm = Transform { translation: Vec3::Y, rotation: quarter_turn, scale: Vec3::ONE };
//! assert!(arm.transform_point(Vec3::X).abs_diff_eq(Vec3::new(0.0, 2.0, 0.0), 1e-6));
//! ```

mod bounds;
mod columns;
mod content;
mod euler;
mod memory;
mod random;
mod rotation;
pub mod simd;
mod transform;

pub use bounds::Bounds;
pub use columns::Columns;
pub use content::Content;
pub use euler::EulerOrder;
pub use glam::{self, Affine3, DVec2, DVec3, Mat3, Vec2, Vec3};
pub use memory::can_allocate;
pub use random::{Random, RandomLanes, hash_bytes};
pub use rotation::Rotation;
pub use simd::{Block, SimdLevel};
pub use transform::{Placement, Transform};
