use anim_curves::{Continuity, Curve, CurveError, Ease, Handle, HandleCurve, HandleKey, Key, Kind, Side, Wrap};
use proptest::prelude::*;

use crate::support::*;

fn editable(case: &Case, continuity: Continuity) -> HandleCurve {
    let key = |key: &Key| {
        let mut key = HandleKey::new(key.time, key.value);
        key.continuity = continuity;
        key
    };
    HandleCurve::new(case.keys.iter().map(key).collect(), case.wrap).unwrap()
}

#[track_caller]
fn assert_same_shape(case: &Case, got: &Curve, want: &Curve) {
    case.times().for_each(|time| assert_near(got.value(time), want.value(time), 1e-6));
}

fn three_keys() -> HandleCurve {
    editable(&Case { keys: keys(&[(0.0, 0.0), (3.0, 3.0), (6.0, 12.0)]), wrap: Wrap::Hold }, Continuity::Aligned)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn untouched_handles_are_catmull_rom_and_solved_ones_are_the_c2_spline(case in cases()) {
        assert_same_shape(&case, &editable(&case, Continuity::Aligned).curve(), &case.curve(&Kind::CATMULL_ROM));
        assert_same_shape(&case, &editable(&case, Continuity::C2).curve(), &case.curve(&Kind::C2));
    }

    #[test]
    fn conversion_and_insertion_keep_the_shape(case in cases(), times in prop::collection::vec(-6.0..9.0, 5)) {
        let converted = every_kind().into_iter().map(|kind| (case.curve(&kind).to_handles().unwrap(), case.curve(&kind)));
        let native = [Continuity::Aligned, Continuity::C2].map(|tie| (editable(&case, tie), editable(&case, tie).curve()));
        for (mut handles, original) in converted.chain(native) {
            assert_same_shape(&case, &handles.curve(), &original);
            for &time in &times {
                let key = handles.insert(time).unwrap();
                prop_assert!(handles.keys()[key].time == time || case.wrap != Wrap::Hold);
                assert_same_shape(&case, &handles.curve(), &original);
            }
        }
    }

    #[test]
    fn dragged_handles_leave_a_function_that_is_smooth_where_keys_ask(
        case in cases(), drags in prop::collection::vec((0..10usize, -2.0..2.0, -20.0..20.0, any::<bool>()), 3), at in -1.0..3.0,
    ) {
        let mut handles = editable(&case, Continuity::C2);
        for (key, time, value, breaks) in drags {
            let key = key % case.keys.len();
            let side = if time < 0.0 { Side::Before } else { Side::After };
            if breaks {
                handles.set_continuity(key, Continuity::Broken).unwrap();
            }
            handles.set_handle(key, side, Handle { time, value }).unwrap();
        }
        let curve = handles.curve();
        for key in handles.resolved_keys().iter().filter(|key| key.before.is_some() && key.after.is_some()) {
            assert_near(curve.value(key.time), key.value, 1e-6);
            let is_long = key.before.iter().chain(&key.after).all(|handle| handle.time.abs() > 1e-3);
            if is_long && key.continuity != Continuity::Broken {
                assert_continuous(|time| curve.derivative(time), key.time);
            }
            if is_long && key.continuity == Continuity::C2 {
                assert_continuous(|time| curve.second_derivative(time), key.time);
            }
        }
        handles.insert(at).unwrap();
        assert_same_shape(&case, &handles.curve(), &curve);
    }
}

#[test]
fn an_aligned_handle_turns_its_partner_and_a_broken_one_does_not() {
    let mut handles = three_keys();
    handles.set_handle(1, Side::Before, Handle { time: -0.5, value: 1.0 }).unwrap();
    assert_eq!(handles.resolved_keys()[1].after, Some(Handle { time: 1.0, value: -2.0 }));
    handles.set_continuity(1, Continuity::Broken).unwrap();
    handles.set_handle(1, Side::Before, Handle { time: -1.0, value: -5.0 }).unwrap();
    assert_near(handles.curve().derivative(3.0), -2.0, 1e-12);
    assert_near(handles.curve().derivative(3.0 - 1e-9), 5.0, 1e-6);
}

#[test]
fn handles_move_with_their_key() {
    let mut handles = three_keys();
    handles.set_handle(0, Side::After, Handle { time: 0.5, value: 4.0 }).unwrap();
    assert_eq!(handles.move_key(0, Key::new(4.0, 7.0)), Ok(1));
    assert_near(handles.curve().derivative(4.0), 8.0, 1e-9);
}

#[test]
fn presets_flatten_the_side_that_they_name() {
    for (ease, arriving, leaving) in
        [(Ease::In, 0.0, 2.0), (Ease::Out, 2.0, 0.0), (Ease::InOut, 0.0, 0.0), (Ease::Hold, 2.0, 0.0)]
    {
        let mut handles = three_keys();
        handles.ease(1, ease).unwrap();
        assert_near(handles.curve().derivative(3.0 - 1e-9), arriving, 1e-6);
        assert_near(handles.curve().derivative(3.0), leaving, 1e-12);
        assert_eq!(handles.curve().value(5.9) == 3.0, ease == Ease::Hold);
    }
}

#[test]
fn a_failed_edit_changes_nothing() {
    let mut handles = three_keys();
    assert!(matches!(handles.move_key(0, Key::new(3.0, 0.0)), Err(CurveError::SameTime { .. })));
    assert_eq!(
        handles.set_handle(0, Side::After, Handle { time: -1.0, value: 0.0 }),
        Err(CurveError::BackwardHandle { key: 0 })
    );
    assert_eq!(handles.remove(3), Err(CurveError::NoSuchKey { key: 3 }));
    assert_eq!(handles.keys(), three_keys().keys());
}
