//! Faults that other tools' curves have had.

use anim_curves::{Kind, Wrap};

use crate::support::*;

const HOLD: [(f64, f64); 4] = [(0.0, 0.0), (0.5, 40.0), (2.5, 40.0), (2.7, -10.0)];

#[test]
fn a_curve_can_hold_flat_between_equal_keys() {
    assert!(curve(&Kind::CATMULL_ROM, &HOLD, Wrap::Hold).value(1.5) > 41.0);
    for kind in [Kind::Monotone, Kind::CatmullRom { tension: 1.0 }] {
        assert_eq!(curve(&kind, &HOLD, Wrap::Hold).value(1.5), 40.0);
    }
}

#[test]
fn monotone_does_not_overshoot_a_sudden_rise() {
    let rise = curve(&Kind::Monotone, &[(0.0, 0.0), (1.0, 0.1), (1.1, 10.0), (3.0, 10.1)], Wrap::Hold);
    assert!((0..300).all(|step| rise.derivative(f64::from(step) / 100.0) >= -1e-12));
}

#[test]
fn uneven_key_spacing_keeps_a_steady_speed_steady() {
    for kind in cubic_kinds().iter().filter(|kind| **kind != Kind::CatmullRom { tension: 0.6 }) {
        let steady = curve(kind, &[(0.0, 0.0), (0.1, 0.3), (2.0, 6.0), (2.05, 6.15), (5.0, 15.0)], Wrap::Hold);
        for step in 0..100 {
            assert_near(steady.derivative(f64::from(step) / 20.0), 3.0, 1e-6);
        }
    }
}

#[test]
fn a_loop_takes_its_seam_slope_from_across_the_seam() {
    let looped = curve(&Kind::CATMULL_ROM, &[(0.0, 0.0), (1.0, 6.0), (2.0, -3.0)], Wrap::Repeat { period: 4.0 });
    assert_near(looped.derivative(4.0), (6.0 + 3.0) / 3.0, 1e-12);
    assert_near(looped.derivative(4.0 - 1e-9), 3.0, 1e-6);
}

#[test]
fn ping_pong_turns_back_smoothly_instead_of_heading_for_the_first_key() {
    let swing = curve(&Kind::CATMULL_ROM, &[(0.0, 0.0), (1.0, 10.0)], Wrap::PingPong);
    assert_eq!([swing.derivative(1.0), swing.value(1.5), swing.value(2.0)], [0.0, 5.0, 0.0]);
}

#[test]
fn keys_at_both_ends_of_a_loop_are_one_key() {
    let wrap = Wrap::Repeat { period: 4.0 };
    for kind in every_kind() {
        let open = curve(&kind, &[(0.1, 5.0), (1.0, -20.0), (2.5, 30.0)], wrap);
        let closed = curve(&kind, &[(0.1, 5.0), (1.0, -20.0), (2.5, 30.0), (4.1, 5.0)], wrap);
        for time in [0.0, 0.3, 3.9, 4.2, 9.0] {
            assert_near(closed.value(time), open.value(time), 1e-9);
        }
    }
}

#[test]
fn a_wheel_keyed_through_two_turns_keeps_them_and_keeps_turning() {
    for kind in [Kind::Linear, Kind::CATMULL_ROM, Kind::C2, Kind::BSpline] {
        let wheel = curve(&kind, &[(0.0, 0.0), (2.0, 720.0)], Wrap::Repeat { period: 2.0 });
        assert_near(wheel.value(5.5), 1980.0, 1e-9);
    }
}
