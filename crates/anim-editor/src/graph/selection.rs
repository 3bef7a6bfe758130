//! The selected keys, and what is done to all of them at once.

use std::collections::{BTreeMap, BTreeSet};

use anim_curves::Key;
use anim_scene::edit::{Command, Keyframe};
use egui::{Pos2, Rect};

use super::{Channel, Graph};
use crate::axes::{Spot, between, share};
use crate::session::Session;

/// For each number's path, the times of its keys in microseconds. A key has no other identity that outlasts an edit.
#[derive(Default)]
pub(super) struct Selection(BTreeMap<String, BTreeSet<i64>>);

fn tick(time: f64) -> i64 {
    (time * 1e6).round() as i64
}

impl Selection {
    pub(super) fn of_one(path: &str, time: f64) -> Self {
        Self([(path.to_owned(), [tick(time)].into())].into())
    }

    /// The places among its keys of those that are selected.
    pub(super) fn among<'a>(&'a self, channel: &'a Channel) -> impl Iterator<Item = usize> + 'a {
        let ticks = self.0.get(&channel.path);
        (0..ticks.map_or(0, |_| channel.keys.len()))
            .filter(move |&key| ticks.is_some_and(|ticks| ticks.contains(&tick(channel.keys[key].time))))
    }
}

/// One number's selected keys, as they were when a gesture began.
pub(super) struct Held {
    path: String,
    /// The path that its curve drives, and its own place in that.
    curve: String,
    component: Option<usize>,
    keys: Vec<Keyframe>,
    picked: Vec<(usize, Key)>,
    range: [f64; 2],
    limits: [f64; 2],
}

/// One number's copied keys, with their values for it.
pub(super) struct Copied {
    path: String,
    keys: Vec<(Keyframe, f64)>,
}

impl Graph {
    pub(super) fn selected(&self) -> impl Iterator<Item = (&Channel, usize)> {
        self.channels.iter().flat_map(|channel| self.selection.among(channel).map(move |key| (channel, key)))
    }

    pub(crate) fn has_selection(&self) -> bool {
        self.selected().next().is_some()
    }

    /// The box on the screen around the selected keys, if there are several.
    pub(super) fn selection_box(&self) -> Option<Rect> {
        let places: Vec<Pos2> =
            self.selected().map(|(channel, key)| self.axes.place(channel.spot(channel.points[key]))).collect();
        (places.len() > 1).then(|| Rect::from_points(&places))
    }

    /// Selects keys by their places on the screen.
    pub(super) fn select_where(&mut self, is_wanted: impl Fn(Pos2) -> bool) {
        let times = |channel: &Channel| {
            channel
                .points
                .iter()
                .filter(|&&point| is_wanted(self.axes.place(channel.spot(point))))
                .map(|point| tick(point.time))
                .collect()
        };
        self.selection =
            Selection(self.channels.iter().map(|channel| (channel.path.clone(), times(channel))).collect());
    }

    pub(super) fn hold(&self) -> Vec<Held> {
        let hold = |channel: &Channel| {
            let (curve, picked): (_, Vec<_>) = (
                channel.curve.as_ref()?,
                self.selection.among(channel).map(|key| (key, channel.points[key])).collect(),
            );
            let path = channel.path.clone();
            let component = curve.component();
            let range = channel.range;
            let limits = channel.limits;
            (!picked.is_empty()).then(|| Held {
                path,
                curve: curve.path().to_owned(),
                component,
                keys: channel.keys.clone(),
                picked,
                range,
                limits,
            })
        };
        self.channels.iter().filter_map(hold).collect()
    }

    /// Puts each held key where `moved` says. Where that cannot be, as on another key, they stay where they last could be.
    pub(super) fn move_keys(
        &mut self,
        session: &mut Session,
        held: &[Held],
        moved: impl Fn(Spot) -> Spot,
    ) -> Result<(), anim_scene::Diagnostic> {
        let (mut curves, mut selection) = (BTreeMap::<&str, Vec<Keyframe>>::new(), Selection::default());
        for own in held {
            let keys = curves.entry(&own.curve).or_insert_with(|| own.keys.clone());
            for &(place, Key { time, value }) in &own.picked {
                let from = Spot { time, level: share(value, own.range) };
                let to = moved(from);
                let value = if to.level == from.level {
                    value
                } else {
                    between(own.range, to.level).clamp(own.limits[0], own.limits[1])
                };
                keys[place].move_to(
                    if to.time == time { time } else { self.snapped(session, to.time) },
                    own.component.unwrap_or(usize::MAX),
                    value,
                );
                selection.0.entry(own.path.clone()).or_default().insert(tick(keys[place].time));
            }
        }
        session.apply_now(&Command::All(
            curves.into_iter().map(|(curve, keys)| Command::SetKeys { curve: curve.to_owned(), keys }).collect(),
        ))?;
        self.selection = selection;
        Ok(())
    }

    /// Has `change` make each selected key anew, or drop it.
    pub(super) fn change_keys(&self, session: &mut Session, change: impl Fn(&Keyframe) -> Option<Keyframe>) {
        let mut curves = BTreeMap::<String, Vec<Option<Keyframe>>>::new();
        for own in self.hold() {
            let keys = curves.entry(own.curve).or_insert_with(|| own.keys.iter().cloned().map(Some).collect());
            own.picked.iter().for_each(|&(place, _)| keys[place] = change(&own.keys[place]));
        }
        session.apply(&Command::All(
            curves
                .into_iter()
                .map(|(curve, keys)| Command::SetKeys { curve, keys: keys.into_iter().flatten().collect() })
                .collect(),
        ));
    }

    pub(crate) fn delete_selection(&mut self, session: &mut Session) {
        self.change_keys(session, |_| None);
        self.selection = Selection::default();
    }

    /// The selected keys, for the clipboard.
    pub(crate) fn copy(&mut self, session: &Session) -> String {
        let held = self.hold();
        let mut curves = BTreeMap::<&str, BTreeMap<usize, Keyframe>>::new();
        for own in &held {
            curves
                .entry(&own.curve)
                .or_default()
                .extend(own.picked.iter().map(|&(place, _)| (place, own.keys[place].clone())));
        }
        let text =
            session.editor.copy_keys(curves.into_iter().map(|(curve, keys)| (curve, keys.into_values().collect())));
        let copy = |own: &Held| Copied {
            keys: own.picked.iter().map(|&(place, point)| (own.keys[place].clone(), point.value)).collect(),
            path: own.path.clone(),
        };
        self.copied = (text.clone(), held.iter().map(copy).collect());
        text
    }

    /// Whether the clipboard's `text` is what it copied last.
    pub(crate) fn has_copied(&self, text: &str) -> bool {
        !text.is_empty() && self.copied.0 == text.replace('\r', "")
    }

    pub(crate) fn forget_selection(&mut self) {
        self.selection = Selection::default();
    }

    /// The first lands at the current time. Keys of one number go to the active curve, and those of several to their own.
    pub(crate) fn paste(&mut self, session: &mut Session) {
        let shift = session.time() - self.copied.1.iter().map(|own| own.keys[0].0.time).fold(f64::MAX, f64::min);
        self.selection = Selection::default();
        for Copied { path, keys } in &self.copied.1 {
            let path = if self.copied.1.len() == 1 && !self.active.is_empty() { &self.active } else { path };
            for (key, value) in keys {
                let time = self.snapped(session, key.time + shift);
                let outcome = session.apply_now(&Command::PutKey { path: path.clone(), time, value: *value });
                if session.report(outcome).is_none() {
                    return;
                }
                self.selection.0.entry(path.clone()).or_default().insert(tick(Keyframe::tidy_time(time)));
            }
            // Handles go along too, between curves that can have them.
            let curve = session
                .scene()
                .property(path)
                .ok()
                .and_then(|id| session.scene().curve_of(id))
                .filter(|curve| curve.animation.has_handles());
            let Some((mut all, curve)) = curve.and_then(|curve| Some((session.editor.keyframes(&curve).ok()?, curve)))
            else {
                continue;
            };
            for (key, _) in keys {
                let time = self.snapped(session, key.time + shift);
                if let Some(new) = all.iter_mut().find(|new| new.is_at(time) && new.values.len() == key.values.len()) {
                    (new.handles, new.continuity, new.ease) = (key.handles.clone(), key.continuity, key.ease);
                }
            }
            session.apply(&Command::SetKeys { curve: curve.path().to_owned(), keys: all });
        }
    }
}
