//! Curves of rotations.

use crate::keys::Timeline;
use crate::quaternion::{Quaternion, Turn};
use crate::{Curve, CurveError, Key, Kind, Wrap};

/// How a [`RotationCurve`] turns from key to key. Both take the short way round, and treat `q` and `-q` as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RotationKind {
    /// Turns about a fixed axis at a steady rate (Shoemake 1985).
    Slerp,
    /// Turns with continuous angular velocity: the Hermite quaternion curve of Kim, Kim and Shin (1995), with
    /// Catmull-Rom velocities that take the keys' times into account.
    Spline,
}

/// A rotation as a function of time. Quaternions are `[x, y, z, w]`.
#[derive(Clone, Debug, PartialEq)]
pub struct RotationCurve {
    kind: RotationKind,
    /// A map from time to the number of segments passed, which does the searching and the wrapping.
    progress: Curve,
    arcs: Vec<Arc>,
    /// The rotation that a repeating curve gains in each cycle.
    drift: Option<Turn>,
}

/// A start and three turns in its own frame. Slerp uses only the middle one.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Arc {
    start: Quaternion,
    turns: [Turn; 3],
}

impl RotationCurve {
    /// The curve through `keys`, which may come in any order and need not have unit length.
    pub fn new(kind: RotationKind, keys: &[Key<[f64; 4]>], wrap: Wrap) -> Result<Self, CurveError> {
        let Timeline { times, sources, wrap } = Timeline::new(keys, wrap)?;
        let unit = |&key: &usize| Quaternion::try_normalize(keys[key].value).ok_or(CurveError::ZeroQuaternion { key });
        let rotations = sources.iter().map(unit).collect::<Result<Vec<_>, _>>()?;
        let chords: Vec<Turn> = rotations.windows(2).map(|pair| (pair[0].inverse() * pair[1]).to_turn()).collect();
        let count = chords.len();
        let repeats = matches!(wrap, Wrap::Repeat { .. });
        let span = |segment: usize| times[segment + 1] - times[segment];

        // A chord's axis is the same in the frames of both its ends, so the chords on each side of a key can be added.
        let velocity = |key: usize| -> Turn {
            let (before, after) = match wrap {
                _ if key > 0 && key < count => (key - 1, key),
                Wrap::Repeat { .. } => (count - 1, 0),
                Wrap::PingPong => return [0.0; 3],
                Wrap::Hold => (key.min(count - 1), key.min(count - 1)),
            };
            std::array::from_fn(|axis| (chords[before][axis] + chords[after][axis]) / (span(before) + span(after)))
        };
        let arc = |segment: usize| {
            let handle = |key: usize| velocity(key).map(|rate| rate * span(segment) / 3.0);
            let turns = match kind {
                RotationKind::Slerp => [[0.0; 3], chords[segment], [0.0; 3]],
                RotationKind::Spline => {
                    let leaving = handle(segment);
                    let arriving = handle(segment + 1);
                    let whole = Quaternion::from_turn(chords[segment], 1.0);
                    let middle = Quaternion::from_turn(leaving, -1.0) * whole * Quaternion::from_turn(arriving, -1.0);
                    [leaving, middle.to_turn(), arriving]
                }
            };
            Arc { start: rotations[segment], turns }
        };
        let at_rest = Arc { start: rotations[count], turns: [[0.0; 3]; 3] };
        let numbered: Vec<Key> =
            times.iter().enumerate().map(|(number, &time)| Key::new(time, number as f64)).collect();
        Ok(Self {
            kind,
            progress: Curve::new(&Kind::Linear, &numbered, wrap)?,
            arcs: (0..count).map(arc).chain([at_rest]).collect(),
            drift: repeats.then(|| (rotations[count] * rotations[0].inverse()).to_turn()),
        })
    }

    /// The unit quaternion at `time`.
    pub fn value(&self, time: f64) -> [f64; 4] {
        let progress = self.progress.value(time);
        let count = self.arcs.len() - 1;
        let cycles = if self.drift.is_some() { (progress / count as f64).floor() } else { 0.0 };
        let within = (progress - cycles * count as f64).clamp(0.0, count as f64);
        let Arc { start, turns } = self.arcs[within as usize];
        let u = within.fract();
        let rotation = match self.kind {
            RotationKind::Slerp => start * Quaternion::from_turn(turns[1], u),
            RotationKind::Spline => {
                let shares = [1.0 - (1.0 - u) * (1.0 - u) * (1.0 - u), u * u * (3.0 - 2.0 * u), u * u * u];
                (0..3).fold(start, |product, index| product * Quaternion::from_turn(turns[index], shares[index]))
            }
        };
        self.drift.map_or(rotation, |drift| Quaternion::from_turn(drift, cycles) * rotation).0
    }
}
