//! The keys that are selected in the dope sheet, and what is done to them.

use std::collections::{BTreeMap, BTreeSet};

use anim_curves::Ease;
use anim_document::edits;
use anim_scene::edit::{Command, Keyframe};

use super::rows::{Tick, Track, tick, time_of};
use crate::session::Session;

/// The selected times of each track, by its path.
#[derive(Clone, Default)]
pub(super) struct Selection(pub(super) BTreeMap<String, BTreeSet<Tick>>);

/// A change of times: a stretch about a pivot, and then a shift.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Retiming {
    pub(super) pivot: f64,
    pub(super) factor: f64,
    pub(super) shift: f64,
}

impl Retiming {
    pub(super) fn by(shift: f64) -> Self {
        Self { pivot: 0.0, factor: 1.0, shift }
    }

    pub(super) fn of(self, time: f64) -> f64 {
        self.pivot + (time - self.pivot) * self.factor + self.shift
    }
}

impl Selection {
    pub(super) fn has(&self, track: &Track, tick: Tick) -> bool {
        self.0.get(&track.path).is_some_and(|ticks| ticks.contains(&tick))
    }

    /// Selects or deselects a track's keys from one time to another.
    pub(super) fn set(&mut self, track: &Track, [from, to]: [Tick; 2], is_selected: bool) {
        let ticks = self.0.entry(track.path.clone()).or_default();
        for &tick in track.ticks.iter().filter(|tick| (from..=to).contains(tick)) {
            _ = if is_selected { ticks.insert(tick) } else { ticks.remove(&tick) };
        }
        if ticks.is_empty() {
            self.0.remove(&track.path);
        }
    }

    /// Drops the keys that are no longer there.
    pub(super) fn prune(&mut self, tracks: &[Track]) {
        self.0.retain(|path, ticks| {
            let track = tracks.iter().find(|track| track.path == *path);
            ticks.retain(|tick| track.is_some_and(|track| track.ticks.binary_search(tick).is_ok()));
            !ticks.is_empty()
        });
    }

    /// The first and the last of its times.
    pub(super) fn span(&self) -> Option<[f64; 2]> {
        let first = self.0.values().filter_map(BTreeSet::first).min()?;
        Some([*first, *self.0.values().filter_map(BTreeSet::last).max()?].map(time_of))
    }

    /// Each curve's path, with its keys that are selected and those that are not.
    fn curves<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = (&'a str, Vec<Keyframe>, Vec<Keyframe>)> {
        self.0.iter().filter_map(|(path, ticks)| {
            let keys = session.editor.keyframes(&session.editor.curve_at(path).ok()?).ok()?;
            let (selected, others) = keys.into_iter().partition(|key| ticks.contains(&tick(key.time)));
            Some((path.as_str(), selected, others))
        })
    }

    /// Each selected number that is a time.
    fn moments<'a>(&'a self, session: &'a Session) -> impl Iterator<Item = (&'a String, f64)> {
        let moments = self.0.iter().filter(|(path, _)| session.editor.curve_at(path).is_err());
        moments.filter_map(|(path, ticks)| Some((path, time_of(*ticks.first()?))))
    }

    /// Moves the keys, or copies of them, over any that are in their way. They land on frames if they `snap`, unless two
    /// would then be one.
    pub(super) fn retime(&mut self, session: &mut Session, retiming: Retiming, duplicates: bool, snaps: bool) {
        let fps = session.scene().fps();
        let snapped = |time: f64| (retiming.of(time) * fps).round() / fps;
        let are_apart = |ticks: &BTreeSet<Tick>| {
            ticks.iter().map(|&own| tick(snapped(time_of(own)))).collect::<BTreeSet<_>>().len() == ticks.len()
        };
        let snaps = snaps && self.0.values().all(are_apart);
        let moved = |time: f64| Keyframe::tidy_time(if snaps { snapped(time) } else { retiming.of(time) });
        let mut commands = Vec::new();
        for (path, mut selected, mut keys) in self.curves(session) {
            if duplicates {
                keys.extend(selected.iter().cloned());
            }
            for key in &mut selected {
                key.time = moved(key.time);
                key.handles
                    .iter_mut()
                    .flatten()
                    .for_each(|handle| handle.time = edits::rounded(handle.time * retiming.factor));
            }
            let taken: BTreeSet<Tick> = selected.iter().map(|key| tick(key.time)).collect();
            keys.retain(|key| taken.range(tick(key.time) - 9..=tick(key.time) + 9).next().is_none());
            keys.extend(selected);
            commands.push(Command::SetKeys { curve: path.to_owned(), keys });
        }
        let moments = self.moments(session).filter(|_| !duplicates);
        commands
            .extend(moments.map(|(path, time)| Command::Set { path: path.clone(), value: edits::number(moved(time)) }));
        if session.apply(&Command::All(commands)) {
            self.0.values_mut().for_each(|ticks| *ticks = ticks.iter().map(|&own| tick(moved(time_of(own)))).collect());
        }
    }

    pub(super) fn delete(&mut self, session: &mut Session) {
        let curves = self.curves(session).map(|(path, _, keys)| Command::SetKeys { curve: path.to_owned(), keys });
        let moments = self.moments(session).map(|(path, _)| Command::Reset { path: path.clone() });
        session.apply(&Command::All(curves.chain(moments).collect()));
    }

    pub(super) fn copy(&self, session: &Session) -> String {
        session.editor.copy_keys(self.curves(session).map(|(path, selected, _)| (path, selected)))
    }

    /// Curves of other kinds are first given handles, with the shape that they have.
    pub(super) fn ease(&self, session: &mut Session, ease: Option<Ease>) {
        let curves = self.0.keys().filter_map(|path| session.editor.curve_at(path).ok());
        let plain = curves.filter(|curve| !curve.animation.has_handles());
        let kinds = plain
            .map(|curve| Command::SetKind { curve: curve.path().to_owned(), kind: "handles".to_owned() })
            .collect();
        let outcome = session.apply_now(&Command::All(kinds));
        if session.report(outcome).is_none() {
            return;
        }
        let eased = |(path, selected, mut keys): (&str, Vec<Keyframe>, Vec<Keyframe>)| {
            keys.extend(selected.iter().map(Keyframe::plain).map(|mut key| {
                key.ease = ease;
                key
            }));
            Command::SetKeys { curve: path.to_owned(), keys }
        };
        session.apply(&Command::All(self.curves(session).map(eased).collect()));
    }
}
