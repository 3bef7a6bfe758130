use anim_curves::{Curve, Key, Kind, Mask, Wrap};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() }
}

pub(crate) fn keys(pairs: &[(f64, f64)]) -> Vec<Key> {
    pairs.iter().map(|&(time, value)| Key::new(time, value)).collect()
}

pub(crate) fn curve(kind: &Kind, pairs: &[(f64, f64)], wrap: Wrap) -> Curve {
    Curve::new(kind, &keys(pairs), wrap).unwrap()
}

pub(crate) fn subdivision(mask: Mask) -> Kind {
    Kind::Subdivision { mask, levels: 5 }
}

pub(crate) fn cubic_kinds() -> Vec<Kind> {
    vec![Kind::Bezier, Kind::BSpline, Kind::CATMULL_ROM, Kind::CatmullRom { tension: 0.6 }, Kind::C2, Kind::Monotone]
}

pub(crate) fn every_kind() -> Vec<Kind> {
    let others = [Kind::Step, Kind::Linear, subdivision(Mask::chaikin()), subdivision(Mask::four_point())];
    cubic_kinds().into_iter().chain(others).collect()
}

/// Keys in order of time, some of them crowded, and a way to wrap them.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) keys: Vec<Key>,
    pub(crate) wrap: Wrap,
}

impl Case {
    pub(crate) fn curve(&self, kind: &Kind) -> Curve {
        Curve::new(kind, &self.keys, self.wrap).unwrap()
    }

    /// Rising times from well before the keys to well after them, none of them on a key.
    pub(crate) fn times(&self) -> impl Iterator<Item = f64> + use<> {
        let first = self.keys[0].time;
        let span = self.keys[self.keys.len() - 1].time - self.keys[0].time + 0.5;
        (0..300).map(move |index| first + span * (f64::from(index) * 0.017_320_508 - 2.013))
    }
}

pub(crate) fn cases() -> impl Strategy<Value = Case> {
    let gaps = prop_oneof![3 => 0.2..1.0, 1 => 0.01..0.02];
    (prop::collection::vec((gaps, -50.0..50.0), 1..11), 0..4, 0.1..1.0).prop_map(|(steps, mode, rest)| {
        let mut time = -1.0;
        let next = |(gap, value): (f64, f64)| {
            time += gap;
            Key::new(time, value)
        };
        let keys: Vec<Key> = steps.into_iter().map(next).collect();
        let span = time - keys[0].time;
        let wrap = match mode {
            0 => Wrap::Hold,
            1 => Wrap::PingPong,
            2 if span > 0.0 => Wrap::Repeat { period: span },
            _ => Wrap::Repeat { period: span + rest },
        };
        Case { keys, wrap }
    })
}

#[track_caller]
pub(crate) fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want} within {tolerance}");
}

/// Asserts that `function` has no jump at `time`, given how fast it changes on each side.
#[track_caller]
pub(crate) fn assert_continuous(function: impl Fn(f64) -> f64, time: f64) {
    let at = |steps: f64| function(time + steps * 1e-8);
    let before = 2.0 * at(-1.0) - at(-2.0);
    let after = 2.0 * at(1.0) - at(2.0);
    assert_near(
        before,
        after,
        1e-4 * (1.0 + before.abs()) + 0.05 * ((at(-1.0) - before).abs() + (at(1.0) - after).abs()),
    );
}
