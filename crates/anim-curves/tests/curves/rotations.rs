use std::f64::consts::{PI, TAU};

use anim_curves::{CurveError, Key, RotationCurve, RotationKind, Wrap, unwrap_angles, unwrap_euler};
use proptest::prelude::*;

use crate::support::*;

const KINDS: [RotationKind; 2] = [RotationKind::Slerp, RotationKind::Spline];

fn about_z(degrees: f64) -> [f64; 4] {
    let (sin, cos) = libm::sincos(degrees.to_radians() / 2.0);
    [0.0, 0.0, sin, cos]
}

/// Products of components, which are the same for `q` and `-q`, and as smooth as the rotation.
fn invariants(q: [f64; 4]) -> [f64; 16] {
    let squared_length: f64 = q.iter().map(|part| part * part).sum();
    std::array::from_fn(|index| q[index / 4] * q[index % 4] / squared_length)
}

#[track_caller]
fn assert_same_rotation(got: [f64; 4], want: [f64; 4]) {
    invariants(got).into_iter().zip(invariants(want)).for_each(|(got, want)| assert_near(got, want, 1e-9));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn rotation_curves_meet_their_keys_whatever_their_signs_and_the_spline_is_c1(
        case in cases(), parts in prop::collection::vec(prop::array::uniform4(-1f64..1.0), 10),
    ) {
        let keys: Vec<Key<[f64; 4]>> = case.keys.iter().zip(parts).map(|(key, parts)| Key::new(key.time, parts)).collect();
        let mut flipped = keys.clone();
        flipped.iter_mut().step_by(2).for_each(|key| key.value = key.value.map(|part| -part));
        for kind in KINDS {
            let [curve, flipped] = [&keys, &flipped].map(|keys| RotationCurve::new(kind, keys, case.wrap).unwrap());
            keys.iter().for_each(|key| assert_same_rotation(curve.value(key.time), key.value));
            for time in case.times() {
                assert_same_rotation(curve.value(time), flipped.value(time));
                assert_near(curve.value(time).iter().map(|part| part * part).sum(), 1.0, 1e-12);
            }
        }
        let spline = RotationCurve::new(RotationKind::Spline, &keys, case.wrap).unwrap();
        let ends = usize::from(case.wrap == Wrap::Hold);
        for key in keys.iter().take(keys.len() - ends).skip(ends) {
            let [before, at, after] = [-1e-8, 0.0, 1e-8].map(|offset| invariants(spline.value(key.time + offset)));
            (0..16).for_each(|index| assert_near((at[index] - before[index]) / 1e-8, (after[index] - at[index]) / 1e-8, 1e-2));
        }
    }
}

#[test]
fn a_steady_turn_stays_steady_on_uneven_keys_and_takes_the_short_way() {
    let keys = [0.0, 0.2, 1.7, 2.0, 3.0].map(|time| Key::new(time, about_z((100.0 * time + 180.0) % 360.0 - 180.0)));
    for kind in KINDS {
        let curve = RotationCurve::new(kind, &keys, Wrap::Repeat { period: 3.0 }).unwrap();
        for time in [-1.0, 0.1, 1.0, 1.85, 2.5, 7.7] {
            assert_same_rotation(curve.value(time), about_z(100.0 * time));
        }
    }
}

#[test]
fn equal_opposite_and_nearly_equal_keys_stand_still() {
    let values = [about_z(40.0), about_z(40.0), about_z(400.0), about_z(40.0 + 1e-10)];
    let keys: Vec<_> = (0..4).map(|index| Key::new(index as f64, values[index])).collect();
    for kind in KINDS {
        let curve = RotationCurve::new(kind, &keys, Wrap::Hold).unwrap();
        [0.5, 1.5, 2.5].into_iter().for_each(|time| assert_same_rotation(curve.value(time), values[0]));
    }
    let zero = RotationCurve::new(RotationKind::Slerp, &[Key::new(0.0, [0.0; 4])], Wrap::Hold);
    assert_eq!(zero, Err(CurveError::ZeroQuaternion { key: 0 }));
}

#[test]
fn unwrapping_removes_whole_turns_and_gimbal_flips() {
    let mut angles = [3.0, 3.2 - TAU, 3.4 + 2.0 * TAU];
    unwrap_angles(&mut angles);
    angles.into_iter().zip([3.0, 3.2, 3.4]).for_each(|(got, want)| assert_near(got, want, 1e-12));

    let mut triples = [[0.1, 1.5, 0.2], [0.1 - PI, PI - 1.7, 0.2 + PI]];
    unwrap_euler(&mut triples, 1);
    triples[1].into_iter().zip([0.1, 1.7, 0.2]).for_each(|(got, want)| assert_near(got, want, 1e-12));
}
