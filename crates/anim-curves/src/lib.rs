//! Keyframe curves: keys in, functions of time out.
//!
//! ```
//! use anim_curves::{Curve, Key, Kind, Wrap};
//!
//! let keys = [Key::new(0.0, 30.0), Key::new(1.0, 80.0), Key::new(2.5, 45.0)];
//! let swing = Curve::new(&Kind::C2, &keys, Wrap::Repeat { period: 4.0 })?;
//! assert_eq!(swing.value(5.0), 80.0);
//! # Ok::<(), anim_curves::CurveError>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | play numbers or vectors | [`Curve`], of any [`Kind`]; a [`Cursor`] where time mostly rises |
//! | play thousands of channels together | [`Bank`] |
//! | edit keys and their handles, or fit them to samples | [`HandleCurve`] |
//! | play rotations | [`RotationCurve`]; [`unwrap_euler`] for Euler angles |
//! | draw a curve | [`Curve::flatten`] |
//! | move without keys | [`Expression`], [`Ramp`], [`Easing`] |
//!
//! Sampling never allocates, and gives the same bits on every machine and by every route.

mod bank;
mod channel;
mod curve;
mod easing;
mod error;
mod expression;
mod fit;
mod flatten;
mod handles;
mod keys;
mod kinds;
mod piece;
mod quaternion;
mod ramp;
mod rotation;
mod unwrap;
mod value;

pub use bank::Bank;
pub use curve::{Cursor, Curve};
pub use easing::Easing;
pub use error::CurveError;
pub use expression::{Expression, ExpressionError, ExpressionFault, Variable};
pub use flatten::Flattening;
pub use handles::{Continuity, Ease, Handle, HandleCurve, HandleKey, Side};
pub use keys::{Key, Wrap};
pub use kinds::{Kind, Mask, MaskError};
pub use ramp::Ramp;
pub use rotation::{RotationCurve, RotationKind};
pub use unwrap::{unwrap_angles, unwrap_euler};
pub use value::Value;
