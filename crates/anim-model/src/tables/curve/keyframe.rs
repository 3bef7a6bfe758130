//! A key as it is written.

use anim_curves::{Continuity, CurveError, Ease, Handle, HandleCurve, HandleKey, Wrap};
use anim_document::edits;

use super::keys::{CONTINUITIES, EASES};

/// Keys nearer in time than this are one key.
const SAME_TIME: f64 = 1e-5;

/// A key of a curve in a scene.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Keyframe {
    /// Seconds.
    pub time: f64,
    /// One for each number that the curve drives, or a quaternion.
    pub values: Vec<f64>,
    /// The handles before it and after it, where they are given.
    pub handles: [Option<Handle<Vec<f64>>>; 2],
    /// How they are tied, where that is given.
    pub continuity: Option<Continuity>,
    /// A preset for them.
    pub ease: Option<Ease>,
}

impl Keyframe {
    /// A key with no handles. Its numbers are rounded to what is worth writing.
    pub fn new(time: f64, values: impl IntoIterator<Item = f64>) -> Self {
        Self {
            time: Self::tidy_time(time),
            values: values.into_iter().map(edits::rounded).collect(),
            ..Self::default()
        }
    }

    /// Rounds a time to a microsecond, and downwards, so that a step on a frame is taken on that frame.
    pub fn tidy_time(time: f64) -> f64 {
        (time * 1e6 + 1e-3).floor() / 1e6 + 0.0
    }

    /// Whether it is at `time`, give or take rounding.
    pub fn is_at(&self, time: f64) -> bool {
        (self.time - time).abs() < SAME_TIME
    }

    /// Moves it to a time, and one of its values to another, each rounded as by [`Keyframe::new`] if it changes.
    pub fn move_to(&mut self, time: f64, component: usize, value: f64) {
        self.time = if self.is_at(time) { self.time } else { Self::tidy_time(time) };
        self.values
            .get_mut(component)
            .filter(|own| **own != value)
            .into_iter()
            .for_each(|own| *own = edits::rounded(value));
    }

    /// The same with no handles, continuity or ease.
    pub fn plain(&self) -> Self {
        Self { time: self.time, values: self.values.clone(), ..Self::default() }
    }

    /// One component. Two handles that are both given are taken as they are, unless the key says otherwise.
    pub fn with_handles(&self, index: usize) -> HandleKey {
        let mut key = HandleKey::new(self.time, self.values[index]);
        [key.before, key.after] =
            self.handles.each_ref().map(|side| side.as_ref().map(|h| Handle { time: h.time, value: h.value[index] }));
        let has_both = key.before.is_some() && key.after.is_some();
        key.continuity = self.continuity.unwrap_or(if has_both { Continuity::Broken } else { Continuity::Aligned });
        key
    }

    /// The key as an item of a curve's `keys`.
    pub fn to_toml(&self) -> String {
        let point = |time: f64, values: &[f64]| edits::list_of([time].into_iter().chain(values.iter().copied()));
        if *self == self.plain() {
            return point(self.time, &self.values);
        }
        let value = if let [value] = self.values[..] {
            edits::number(value)
        } else {
            edits::list_of(self.values.iter().copied())
        };
        let mut parts = vec![format!("time = {}", edits::number(self.time)), format!("value = {value}")];
        for (side, handle) in ["before", "after"].into_iter().zip(&self.handles) {
            parts.extend(handle.as_ref().map(|handle| format!("{side} = {}", point(handle.time, &handle.value))));
        }
        parts.extend(
            CONTINUITIES
                .iter()
                .find(|known| Some(known.1) == self.continuity)
                .map(|known| format!("continuity = \"{}\"", known.0)),
        );
        parts.extend(
            EASES.iter().find(|known| Some(known.1) == self.ease).map(|known| format!("ease = \"{}\"", known.0)),
        );
        format!("{{ {} }}", parts.join(", "))
    }
}

/// One component of `keys`, which are in order of time, as a curve of the `kind` `handles` or `auto-clamped` has it.
pub fn handle_curve<'a>(
    kind: &str,
    keys: impl Iterator<Item = &'a Keyframe> + Clone,
    component: usize,
    wrap: Wrap,
) -> Result<HandleCurve, CurveError> {
    let curve = HandleCurve::new(keys.clone().map(|key| key.with_handles(component)).collect(), wrap)?;
    let mut curve = if kind == "auto-clamped" { curve.auto_clamped() } else { curve };
    curve.ease_many(keys.enumerate().filter_map(|(index, key)| Some((index, key.ease?))))?;
    Ok(curve)
}
