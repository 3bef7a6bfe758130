use anim_curves::{Bank, Curve, CurveError, Key, Kind, Mask, Wrap};
use proptest::prelude::*;

use crate::support::*;

fn finite_f32() -> impl Strategy<Value = f64> {
    use prop::num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    (POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO).prop_map(f64::from)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn interpolating_kinds_pass_through_their_keys(case in cases()) {
        for kind in [Kind::Step, Kind::Linear, Kind::CATMULL_ROM, Kind::C2, Kind::Monotone, subdivision(Mask::four_point())] {
            let curve = case.curve(&kind);
            // A step's last value lasts only an instant where it turns back, and rounding may hide it at a seam.
            let checked = case.keys.len() - usize::from(kind == Kind::Step && case.wrap != Wrap::Hold);
            for key in &case.keys[..checked] {
                assert_near(curve.value(key.time), key.value, 1e-8);
            }
        }
        for key in case.keys.iter().step_by(3) {
            assert_near(case.curve(&Kind::Bezier).value(key.time), key.value, 1e-8);
        }
    }

    #[test]
    fn approximating_kinds_stay_in_the_convex_hull(mut case in cases()) {
        if let Wrap::Repeat { period } = &mut case.wrap {
            *period += 0.1;
        }
        let values = || case.keys.iter().map(|key| key.value);
        let hull = values().fold(f64::MAX, f64::min) - 1e-9..=values().fold(f64::MIN, f64::max) + 1e-9;
        for kind in [Kind::Linear, Kind::Bezier, Kind::BSpline, Kind::Monotone, subdivision(Mask::chaikin())] {
            let curve = case.curve(&kind);
            prop_assert!(case.times().all(|time| hull.contains(&curve.value(time))), "{kind:?}");
        }
    }

    #[test]
    fn monotone_never_leaves_the_keys_on_either_side(case in cases(), share in 0.0..1.0) {
        let curve = case.curve(&Kind::Monotone);
        for pair in case.keys.windows(2) {
            let value = curve.value(pair[0].time + share * (pair[1].time - pair[0].time));
            prop_assert!((value - pair[0].value) * (value - pair[1].value) <= 1e-9);
        }
    }

    #[test]
    fn each_kind_is_as_smooth_as_it_says_at_keys_and_seams(case in cases()) {
        for kind in every_kind().iter().filter(|kind| **kind != Kind::Step) {
            let curve = case.curve(kind);
            let order = match kind {
                Kind::C2 | Kind::BSpline => 2,
                Kind::CatmullRom { .. } | Kind::Monotone => 1,
                _ => 0,
            };
            let joints = curve.to_handles().unwrap();
            for (index, joint) in joints.keys().iter().enumerate() {
                let is_held_end = curve.wrap() == Wrap::Hold && (index == 0 || index == joints.keys().len() - 1);
                assert_continuous(|time| curve.value(time), joint.time);
                if order >= 1 && !is_held_end {
                    assert_continuous(|time| curve.derivative(time), joint.time);
                }
                if order >= 2 && !is_held_end {
                    assert_continuous(|time| curve.second_derivative(time), joint.time);
                }
            }
        }
    }

    #[test]
    fn derivatives_match_differences(case in cases()) {
        for curve in cubic_kinds().iter().map(|kind| case.curve(kind)) {
            for time in case.times().step_by(7) {
                let difference = |f: &dyn Fn(f64) -> f64| (f(time + 1e-7) - f(time - 1e-7)) / 2e-7;
                let (slope, bend) = (curve.derivative(time), curve.second_derivative(time));
                assert_near(difference(&|t| curve.value(t)), slope, 1e-4 * (1.0 + slope.abs()));
                assert_near(difference(&|t| curve.derivative(t)), bend, 1e-3 * (1.0 + bend.abs()));
            }
        }
    }

    #[test]
    fn shifting_and_scaling_the_keys_does_the_same_to_the_curve(
        case in cases(), delay in -9.0..9.0, pace in 0.1..9.0, lift in -9.0..9.0, gain in -3.0..3.0,
    ) {
        let keys = case.keys.iter().map(|key| Key::new(delay + pace * key.time, lift + gain * key.value)).collect();
        let wrap = if let Wrap::Repeat { period } = case.wrap { Wrap::Repeat { period: period * pace } } else { case.wrap };
        let moved = Case { keys, wrap };
        for kind in every_kind() {
            let (original, moved) = (case.curve(&kind), moved.curve(&kind));
            for time in case.times() {
                assert_near(moved.value(delay + pace * time), lift + gain * original.value(time), 1e-6);
            }
        }
    }

    #[test]
    fn wrapped_curves_repeat_or_mirror(case in cases()) {
        let first = case.keys[0];
        let last = case.keys[case.keys.len() - 1];
        for curve in every_kind().iter().map(|kind| case.curve(kind)) {
            for time in case.times() {
                match case.wrap {
                    Wrap::Repeat { period } => {
                        let drift = if last.time - first.time == period { last.value - first.value } else { 0.0 };
                        assert_near(curve.value(time + period), curve.value(time) + drift, 1e-6);
                    }
                    Wrap::PingPong => assert_near(curve.value(2.0 * last.time - time), curve.value(time), 1e-6),
                    _ => assert_near(curve.value(time), curve.value(time.clamp(first.time, last.time)), 1e-6),
                }
            }
        }
    }

    #[test]
    fn any_finite_keys_give_finite_output(
        pairs in prop::collection::vec((finite_f32(), finite_f32()), 1..8), time in any::<f64>(),
    ) {
        for wrap in [Wrap::Hold, Wrap::PingPong, Wrap::Repeat { period: 1e39 }] {
            for kind in every_kind() {
                match Curve::new(&kind, &keys(&pairs), wrap) {
                    Ok(curve) => for time in pairs.iter().flat_map(|pair| [pair.0, pair.0 * 0.7]).chain([time]) {
                        let sample = [curve.value(time), curve.derivative(time), curve.second_derivative(time)];
                        prop_assert!(sample.iter().all(|number| number.is_finite()), "{kind:?} {wrap:?} at {time}");
                    },
                    Err(error) => prop_assert!(matches!(error, CurveError::SameTime { .. }), "{error}"),
                }
            }
        }
    }

    #[test]
    fn bank_cursor_and_single_samples_agree_bit_for_bit(case in cases(), jumps in prop::collection::vec(-9.0..9.0, 20)) {
        let curves: Vec<Curve> = every_kind().iter().map(|kind| case.curve(kind)).collect();
        let mut cursors: Vec<_> = curves.iter().map(Curve::cursor).collect();
        let mut bank = Bank::new(curves.clone());
        let on_keys = case.keys.iter().map(|key| key.time);
        for time in case.times().chain(on_keys).chain(jumps).chain([1e300, f64::INFINITY, f64::NAN, 0.0]) {
            for ((curve, cursor), banked) in curves.iter().zip(&mut cursors).zip(bank.sample(time)) {
                prop_assert_eq!([banked.to_bits(), cursor.value(time).to_bits()], [curve.value(time).to_bits(); 2]);
            }
        }
    }

    #[test]
    fn a_vector_curve_is_its_components_in_any_key_order(case in cases()) {
        let pairs: Vec<_> = case.keys.iter().rev().map(|key| Key::new(key.time, [1.0, key.value])).collect();
        for kind in every_kind() {
            let vector = Curve::new(&kind, &pairs, case.wrap).unwrap();
            let scalar = case.curve(&kind);
            prop_assert!(case.times().all(|time| vector.value(time) == [1.0, scalar.value(time)]));
        }
    }
}

#[test]
fn bad_keys_are_typed_errors() {
    let error = |pairs: &[(f64, f64)], wrap| Curve::new(&Kind::C2, &keys(pairs), wrap).unwrap_err();
    assert_eq!(error(&[], Wrap::PingPong), CurveError::NoKeys);
    assert_eq!(error(&[(0.0, 1.0), (1.0, f64::NAN)], Wrap::Hold), CurveError::NotFinite { key: 1 });
    assert_eq!(error(&[(1e300, 1.0)], Wrap::Hold), CurveError::NotFinite { key: 0 });
    assert_eq!(error(&[(1.5, 1.0), (0.0, 0.0), (1.5, 2.0)], Wrap::Hold), CurveError::SameTime { key: 2, time: 1.5 });
    assert_eq!(error(&[(0.0, 1.0)], Wrap::Repeat { period: 0.0 }), CurveError::BadPeriod { period: 0.0 });
    let too_long = error(&[(0.0, 1.0), (3.0, 1.0)], Wrap::Repeat { period: 2.0 });
    assert_eq!(too_long, CurveError::LongerThanPeriod { span: 3.0, period: 2.0 });
}

#[test]
fn sampling_allocates_nothing() {
    let wrap = Wrap::Repeat { period: 4.0 };
    let curves: Vec<Curve> =
        every_kind().iter().map(|kind| curve(kind, &[(0.0, 1.0), (1.0, 5.0), (1.5, 2.0), (3.0, 4.0)], wrap)).collect();
    let mut bank = Bank::new(curves.clone());
    let formula = anim_curves::Expression::parse("sin(t) + noise(t)").unwrap();
    let counted = allocation_counter::measure(|| {
        for time in [0.5, 2.0, 9.0, -1.0] {
            let singly: f64 = curves.iter().map(|curve| curve.value(time) + curve.cursor().derivative(time)).sum();
            std::hint::black_box((singly, bank.sample(time), formula.value(time, |_| 0.0)));
        }
    });
    assert_eq!(counted.count_total, 0);
}
