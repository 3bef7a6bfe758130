//! One number's curve, as the graph shows it.

use std::sync::Arc;

use anim_curves::{Flattening, HandleKey, Key};
use anim_scene::edit::{CurveOf, Keyframe};
use egui::{Color32, Pos2};

use crate::axes::{Axes, Spot, between, share};
use crate::paint::Trace;
use crate::session::{Revision, Session};
use crate::widgets::{AXES, Memo};

/// The steps at which a number with no keys of its own is drawn.
const STEPS: u32 = 150;

const COLORS: [Color32; 4] = [
    Color32::from_rgb(235, 160, 80),
    Color32::from_rgb(200, 130, 235),
    Color32::from_rgb(80, 210, 200),
    Color32::from_rgb(235, 130, 175),
];

#[derive(Default)]
pub(crate) struct Channel {
    pub(crate) path: String,
    pub(super) curve: Option<CurveOf>,
    pub(super) keys: Vec<Keyframe>,
    /// This number at each of those.
    pub(crate) points: Vec<Key>,
    /// The keys, with their handles, where it has them.
    pub(super) handles: Vec<HandleKey>,
    /// The values at levels 0 and 1.
    pub(super) range: [f64; 2],
    /// Which of [`Channel::lift`]'s heights it is drawn at.
    pub(super) lane: usize,
    /// The values that the number may have.
    pub(super) limits: [f64; 2],
    /// The curve's values across the scene.
    samples: Vec<Key>,
    seen: Option<Revision>,
    /// Counts its changes.
    version: u64,
    trace: Memo<(u64, Axes, f64), Trace>,
}

impl Channel {
    /// In the first lane that none of the `others` has.
    pub(super) fn new(path: &str, others: &[Self]) -> Self {
        let lane = (0..).find(|lane| others.iter().all(|other| other.lane != *lane)).unwrap_or(0);
        Self { path: path.to_owned(), lane, ..Self::default() }
    }

    /// The share of the height by which it is raised, so that curves of one shape do not hide each other. Steps of the
    /// golden ratio keep any number of them apart.
    fn lift(&self) -> f64 {
        ((self.lane as f64 * 0.618_034 + 0.5).fract() - 0.5) * 0.24
    }

    pub(super) fn color_of(path: &str) -> Color32 {
        match path.rsplit('.').next() {
            Some("x" | "r") => AXES[0],
            Some("y" | "g") => AXES[1],
            Some("z" | "b") => AXES[2],
            _ => COLORS[path.bytes().map(usize::from).sum::<usize>() % COLORS.len()],
        }
    }

    /// Says whether the number still exists. While a gesture `is_held`, its range stays put under the pointer.
    pub(super) fn refresh(&mut self, session: &Session, is_held: bool) -> bool {
        if self.seen == Some(session.revision()) {
            if !is_held && self.overflows() {
                self.fit();
            }
            return true;
        }
        let scene = session.scene();
        let is_new = self.seen.replace(session.revision()).is_none();
        let Ok(id) = scene.property(&self.path) else { return false };
        let curve = scene.curve_of(id);
        if curve == self.curve && curve.as_ref().is_some_and(CurveOf::has_keys) {
            return true;
        }
        let value_at = |time: f64| match curve.as_ref().and_then(CurveOf::shape) {
            Some(shape) => shape.value(time),
            None if scene.is_animated(id) => scene.keyed_at(time).map_or(f64::NAN, |state| state.number(id)),
            None => scene[id].value(),
        };
        self.keys = curve.as_ref().and_then(|curve| session.editor.keyframes(curve).ok()).unwrap_or_default();
        self.handles = curve.as_ref().and_then(|curve| session.editor.handles(curve)).unwrap_or_default();
        let component = curve.as_ref().and_then(CurveOf::component);
        self.points = self
            .keys
            .iter()
            .map(|key| Key::new(key.time, component.map_or_else(|| value_at(key.time), |own| key.values[own])))
            .collect();
        let times = (0..=STEPS).map(|step| scene.duration() * f64::from(step) / f64::from(STEPS));
        let was_flat = self.extent().is_none_or(|[low, high]| low == high);
        self.samples = times.map(|time| Key::new(time, value_at(time))).filter(|key| key.value.is_finite()).collect();
        self.curve = curve;
        self.limits = scene[id].range().into_inner().into();
        self.version += 1;
        if is_new || (was_flat && !is_held) {
            self.fit();
        }
        true
    }

    fn extent(&self) -> Option<[f64; 2]> {
        let values = self.points.iter().chain(&self.samples).map(|key| key.value).filter(|value| value.is_finite());
        values.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
    }

    fn overflows(&self) -> bool {
        self.points.iter().any(|point| (share(point.value, self.range) - 0.5).abs() > 0.65)
    }

    /// A flat curve gets room to be given other values.
    pub(super) fn fit(&mut self) {
        let [low, high] = self.extent().unwrap_or_default();
        let room = if self.path.contains("rotation") { 90.0 } else { low.abs().max(1.0) };
        self.range = if high - low > 1e-9 * room {
            [low, high]
        } else {
            [(low - room).max(self.limits[0]), (high + room).min(self.limits[1]).max(low + 1e-9)]
        };
        self.range = [0.0, 1.0].map(|level| between(self.range, level - self.lift()));
        self.version += 1;
    }

    pub(crate) fn spot(&self, Key { time, value }: Key) -> Spot {
        Spot { time, level: share(value, self.range) }
    }

    pub(super) fn value(&self, level: f64) -> f64 {
        between(self.range, level)
    }

    /// Its value at `time`, near enough to pick it by.
    pub(super) fn value_at(&self, time: f64) -> Option<f64> {
        let sampled = || {
            self.samples
                .get(self.samples.partition_point(|key| key.time < time))
                .or(self.samples.last())
                .map(|key| key.value)
        };
        self.curve.as_ref().and_then(CurveOf::shape).map(|shape| shape.value(time)).or_else(sampled)
    }

    /// `flatness` is a share of its range.
    pub(super) fn trace(&mut self, axes: Axes, flatness: f64) -> &Trace {
        let range = self.range;
        let shape = self.curve.as_ref().and_then(CurveOf::shape);
        self.trace.get((self.version, axes, flatness), || {
            let places = |keys: &[Key]| {
                keys.iter()
                    .map(|key| axes.place(Spot { time: key.time, level: share(key.value, range) }))
                    .collect::<Arc<[Pos2]>>()
            };
            let flattened = shape.and_then(|shape| {
                // A short loop that is seen from afar has more bends than there are pixels.
                let periods = (axes.times[1] - axes.times[0]) / (shape.key_times().end() - shape.key_times().start());
                let is_dense = shape.wrap() != anim_curves::Wrap::Hold && periods * self.keys.len() as f64 > 4000.0;
                let flattening = if is_dense {
                    Flattening::Fixed { steps: 4000 }
                } else {
                    Flattening::Adaptive { flatness: flatness * (range[1] - range[0]) }
                };
                shape.flatten(axes.times[0]..=axes.times[1], flattening).ok()
            });
            Trace {
                line: places(flattened.as_ref().unwrap_or(&self.samples)),
                keys: places(&self.points),
                color: Self::color_of(&self.path),
                width: 1.0,
            }
        })
    }
}
