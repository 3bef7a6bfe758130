//! The form in which a curve is edited: keys that carry their Bézier handles.

mod convert;
mod edit;
mod resolve;

use crate::keys::{Timeline, is_within_limits};
use crate::value::components;
use crate::{CurveError, Key, Value, Wrap};

/// An inner Bézier point, as an offset from its key, so that it moves with the key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handle<V = f64> {
    /// Seconds from the key: not above zero before it, not below zero after it.
    pub time: f64,
    /// The value there, less the key's.
    pub value: V,
}

/// One of a key's two handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The handle towards the previous key.
    Before,
    /// The handle towards the next key.
    After,
}

/// How a key ties its two handles together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Continuity {
    /// Not at all: the curve is C0 there.
    Broken,
    /// They lie on one line, which is the handle after the key's where both are given: C1.
    #[default]
    Aligned,
    /// They are solved so that the second derivative is continuous, whatever is given.
    C2,
}

/// A preset for a key's handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ease {
    /// Slows to a stop as it reaches the key.
    In,
    /// Leaves the key from rest.
    Out,
    /// Both.
    InOut,
    /// Keeps the key's value until the next key.
    Hold,
}

/// A key of a [`HandleCurve`]. A handle that is not given takes the Catmull-Rom choice.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HandleKey<V = f64> {
    /// Seconds.
    pub time: f64,
    /// What the curve passes through.
    pub value: V,
    /// The handle towards the previous key.
    pub before: Option<Handle<V>>,
    /// The handle towards the next key.
    pub after: Option<Handle<V>>,
    /// How the two are tied.
    pub continuity: Continuity,
    /// Whether the value is kept until the next key.
    pub hold: bool,
}

impl<V> HandleKey<V> {
    /// An aligned key with Catmull-Rom handles.
    pub const fn new(time: f64, value: V) -> Self {
        Self { time, value, before: None, after: None, continuity: Continuity::Aligned, hold: false }
    }

    fn handle_mut(&mut self, side: Side) -> &mut Option<Handle<V>> {
        match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        }
    }
}

/// Keys with handles, in order of time. An edit that fails changes nothing.
///
/// Handles so long that time would run backwards are shortened along their own lines when the curve is compiled.
///
/// ```
/// use anim_curves::{Ease, HandleCurve, HandleKey, Wrap};
///
/// let mut door = HandleCurve::new(vec![HandleKey::new(0.0, 0.0), HandleKey::new(2.0, 90.0)], Wrap::Hold)?;
/// door.ease(0, Ease::Out)?;
/// assert_eq!(door.curve().derivative(0.0), 0.0);
/// # Ok::<(), anim_curves::CurveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct HandleCurve<V = f64> {
    keys: Vec<HandleKey<V>>,
    wrap: Wrap,
    timeline: Timeline,
    is_clamped: bool,
}

impl<V: Value> HandleCurve<V> {
    /// A curve on `keys`, which may come in any order.
    pub fn new(mut keys: Vec<HandleKey<V>>, wrap: Wrap) -> Result<Self, CurveError> {
        for (index, key) in keys.iter().enumerate() {
            let mut numbers = key.before.iter().chain(&key.after).flat_map(|h| components(h.value).chain([h.time]));
            if !numbers.all(is_within_limits) {
                return Err(CurveError::NotFinite { key: index });
            }
            if key.before.is_some_and(|h| h.time > 0.0) || key.after.is_some_and(|h| h.time < 0.0) {
                return Err(CurveError::BackwardHandle { key: index });
            }
        }
        Timeline::new(&plain(&keys), wrap)?;
        keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(Self { timeline: Timeline::new(&plain(&keys), wrap)?, keys, wrap, is_clamped: false })
    }

    /// The same, but handles that are not given never overshoot, and are flat at the ends.
    pub fn auto_clamped(self) -> Self {
        Self { is_clamped: true, ..self }
    }

    /// The keys, in order of time.
    pub fn keys(&self) -> &[HandleKey<V>] {
        &self.keys
    }

    /// What it does outside its keys.
    pub fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// The other key that a repeating curve's first or last key is one with.
    fn twin(&self, key: usize) -> Option<usize> {
        let last = self.keys.len() - 1;
        let is_seam = matches!(self.wrap, Wrap::Repeat { .. }) && self.timeline.segments() == last;
        (is_seam && (key == 0 || key == last)).then_some(last - key)
    }
}

fn plain<V: Value>(keys: &[HandleKey<V>]) -> Vec<Key<V>> {
    keys.iter().map(|key| Key::new(key.time, key.value)).collect()
}
