//! Curves: the tables that make a number change with time.

mod build;
mod keyframe;
mod keys;
mod view;

pub use keyframe::{Keyframe, handle_curve};

use anim_curves::{Curve, Expression, Key, Mask, MaskError, Ramp, RotationCurve};
use anim_document::{Data, FileName, Item, Origin};
use anim_math::{DVec3, EulerOrder, Rotation};

pub use keys::WrittenKey;
pub use view::CurveOf;

use crate::property::{Raw, choice, declare, declare_kinds, file, flag, number, optional, raw, required};
use crate::{PropertyId, Result};

declare_kinds! {
    enum CurveKind {
        "step" => Step(Plain),
        "linear" => Linear(Plain),
        "bezier" => Bezier(Plain),
        "b-spline" => BSpline(Plain),
        "catmull-rom" => CatmullRom(CatmullRom),
        "c2" => C2(C2),
        "monotone" => Monotone(Plain),
        "handles" => Handles(Plain),
        "auto-clamped" => AutoClamped(Plain),
        "subdivision" => Subdivision(Subdivision),
        "fit" => Fit(Fit),
        "slerp" => Slerp(Plain),
        "quaternion-spline" => QuaternionSpline(Plain),
        "expression" => Expression(Formula),
        "velocity" => Velocity(Velocity),
    }
}

/// A value whose form depends on what the curve drives.
const fn later(value: &'static str) -> Raw<Item> {
    raw(value, |item, _| Ok(item.clone()))
}

declare! {
    /// Drives the number or the vector at `PATH`. [Choosing a curve](curves.md) describes the kinds and their keys.
    struct CurveTable {
        ..kind: CurveKind,
    }

    struct Plain {
        /// `[time, value]`, or `[time, x, y, z]` on a vector, in any order.
        keys: Option<Item> = optional(later("a list of keys")),
        /// Instead of `keys`, a CSV with a `time` column, and `value` or one for each component.
        file: Option<FileName> = optional(file()),
        /// Other names for the CSV's columns of values.
        columns: Option<Item> = optional(later("a list of names")),
        /// Whether it repeats outside its keys, or plays forwards and backwards, rather than holding.
        wrap: Looping = raw("`true`, `false` or `\"ping-pong\"`", read_looping).or(Looping::Hold, "false"),
        /// The seconds after which it repeats; by default, the scene's duration.
        period: Option<f64> = optional(required().positive()),
        /// Whether keys are angles, to which whole turns are added so that each is near the one before.
        unwrap: bool = flag(false),
        /// On a figure's joint, whether it is [added](rigs.md#keying-a-rig) to the clip or the rest pose, rather than replacing that.
        additive: bool = flag(false),
    }

    struct CatmullRom {
        /// Slopes are scaled by one minus this.
        tension: f64 = number(0.0).within(-100.0, 100.0),
        ..keys: Plain,
    }

    struct C2 {
        /// The slope at the first key, a second. Without it, that end is natural.
        start_slope: Option<Item> = optional(later("a value")),
        /// The slope at the last key.
        end_slope: Option<Item> = optional(later("a value")),
        ..keys: Plain,
    }

    struct Subdivision {
        /// The averaging weights, or `"chaikin"`, `"lane-riesenfeld"` or `"four-point"`.
        mask: Item = later("a list of numbers, or a name"),
        /// Of the B-spline that `"lane-riesenfeld"` converges to.
        degree: u32 = number(3.0).within(1.0, 16.0),
        /// Whether only new points are averaged, so that the curve passes through its keys.
        keep_keys: bool = flag(false),
        /// How often the points are split and averaged.
        levels: u32 = number(6.0).at_least(0.0).limited_to(16.0),
        ..keys: Plain,
    }

    struct Fit {
        /// The most by which the curve may miss any of the keys, which it takes as dense samples.
        tolerance: f64 = required().positive(),
        ..keys: Plain,
    }

    struct Formula {
        /// A formula of `t`, controls and other numbers' paths; on a vector, a list of them.
        value: Item = later("text"),
    }

    struct Velocity {
        /// The value at time 0; by default, the number's own.
        start: Option<Item> = optional(later("a value")),
        /// The change in each second.
        velocity: Item = later("a value"),
        /// The change in the velocity in each second.
        acceleration: Option<Item> = optional(later("a value")),
    }
}

/// What a curve does beyond its keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Looping {
    /// It keeps the values of its ends.
    Hold,
    /// It starts again.
    Repeat,
    /// It runs back and forth.
    PingPong,
}

fn read_looping(item: &Item, key: &str) -> Result<Looping> {
    match item.whole(key)? {
        Data::Flag(repeats) => Ok(if *repeats { Looping::Repeat } else { Looping::Hold }),
        Data::Text(_) => choice(&[("ping-pong", Looping::PingPong), ("repeat", Looping::Repeat)]).of(item, key),
        _ => Err(item.must_be(key, "`true`, `false` or \"ping-pong\"")),
    }
}

impl Subdivision {
    fn mask(&self) -> Result<Mask> {
        type Preset = fn(usize) -> std::result::Result<Mask, MaskError>;
        const PRESETS: &[(&str, Preset)] = &[
            ("chaikin", |_| Ok(Mask::chaikin())),
            ("lane-riesenfeld", Mask::lane_riesenfeld),
            ("four-point", |_| Ok(Mask::four_point())),
        ];
        let mask = if let Data::Text(_) = self.mask.data {
            choice(PRESETS).of(&self.mask, "mask")?(self.degree as usize)
        } else {
            let weights =
                self.mask.list("mask", "a list of weights, or a name")?.iter().map(|weight| weight.number("mask"));
            Mask::new(&weights.collect::<Result<Vec<_>>>()?)
        };
        let mask = mask.and_then(|mask| if self.keep_keys { Mask::keeping_keys(mask.weights()) } else { Ok(mask) });
        mask.map_err(|error| match error {
            MaskError::BadSum { sum } if sum.is_normal() => {
                self.mask.origin.error(error).with_help(format!("divide each by {sum}"))
            }
            _ => self.mask.origin.error(error),
        })
    }
}

/// A curve table, ready to play.
#[derive(Clone, Debug)]
pub struct Animation {
    /// The path of the number or the vector that it drives.
    pub path: String,
    /// The word for its kind.
    pub kind: String,
    /// Where its table is written.
    pub origin: Origin,
    /// The first number that it drives.
    pub first: PropertyId,
    /// What it gives at each time.
    pub motion: Motion,
    /// Its mask, if it is a subdivision curve.
    pub mask: Option<Mask>,
    /// Whether it is added to what its numbers would be without it.
    pub is_additive: bool,
    /// The order of its angles, if it drives a whole rotation.
    pub order: Option<EulerOrder>,
}

/// What an animation gives at each time.
#[derive(Clone, Debug)]
pub enum Motion {
    /// One for each number.
    Numbers(Vec<Driver>),
    /// A rotation curve, with its keys' times.
    Rotation(RotationCurve, Vec<f64>),
}

/// What moves one number.
#[derive(Clone, Debug)]
pub enum Driver {
    /// A curve, with the keys that a user would see.
    Keys(Curve, Vec<Key>),
    /// A steady velocity and acceleration.
    Ramp(Ramp),
    /// An expression, with what each variable stands for.
    Formula(Expression, Vec<Input>),
}

/// What a variable of a formula reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A number at the same time.
    Number(PropertyId),
    /// One component of what a probe finds.
    Probed(Probe, usize),
}

/// Something that is posed apart, at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Probe {
    /// A number, as clips and curves have it.
    Number(PropertyId),
    /// A frame's position in the world.
    Position(anim_skeleton::JointId),
}

impl Input {
    /// The number that it reads, at any time.
    pub fn number(self) -> Option<PropertyId> {
        if let Self::Number(id) | Self::Probed(Probe::Number(id), _) = self { Some(id) } else { None }
    }
}

impl Animation {
    /// How many numbers it drives.
    pub(crate) fn len(&self) -> usize {
        if let Motion::Numbers(drivers) = &self.motion { drivers.len() } else { 3 }
    }

    /// The numbers that it drives.
    pub fn ids(&self) -> impl Iterator<Item = PropertyId> + use<> {
        (self.first.0..).take(self.len()).map(PropertyId)
    }

    /// Whether it is made from keys, rather than formulas or velocities.
    pub fn has_keys(&self) -> bool {
        !matches!(&self.motion, Motion::Numbers(drivers) if !matches!(drivers[..], [Driver::Keys(..), ..]))
    }

    /// Whether its keys may have handles and eases.
    pub fn has_handles(&self) -> bool {
        ["handles", "auto-clamped"].contains(&self.kind.as_str())
    }

    /// The times of its keys, in order.
    pub fn key_times(&self) -> Vec<f64> {
        match (&self.motion, self.driver(self.first)) {
            (Motion::Rotation(_, times), _) => times.clone(),
            (_, Some(Driver::Keys(_, keys))) => keys.iter().map(|key| key.time).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it gives its joint one rotation, rather than three angles: it is of quaternions, or is a further turn.
    pub fn is_turn(&self) -> bool {
        matches!(self.motion, Motion::Rotation(..)) || (self.is_additive && self.order.is_some() && self.has_keys())
    }

    /// The rotation that its keys give at `time`, if it drives a whole one.
    pub fn rotation(&self, time: f64) -> Option<Rotation> {
        let angle = |axis: usize| match self.driver(PropertyId(self.first.0 + axis)) {
            Some(Driver::Keys(curve, _)) => curve.value(time).to_radians(),
            _ => 0.0,
        };
        match &self.motion {
            Motion::Rotation(curve, _) => {
                Some(Rotation::from_xyzw_or_identity(curve.value(time).map(|part| part as f32)))
            }
            Motion::Numbers(_) => Some(Rotation::from_euler(self.order?, DVec3::from([0, 1, 2].map(angle)))),
        }
    }

    /// The same, with each key held until the next.
    pub(crate) fn stepped(&self) -> Self {
        let mut stepped = self.clone();
        if let Motion::Numbers(drivers) = &mut stepped.motion {
            for driver in drivers {
                if let Driver::Keys(curve, keys) = driver {
                    *curve = Curve::new(&anim_curves::Kind::Step, keys, curve.wrap()).unwrap_or_else(|_| curve.clone());
                }
            }
        }
        stepped
    }

    /// What drives one of its numbers, unless it is of quaternions.
    pub fn driver(&self, id: PropertyId) -> Option<&Driver> {
        if let Motion::Numbers(drivers) = &self.motion { drivers.get(id.0 - self.first.0) } else { None }
    }
}
