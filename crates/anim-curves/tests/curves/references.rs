//! Values computed with SciPy's `CubicSpline`, `PchipInterpolator`, `BSpline` and `BPoly`.

use anim_curves::{Curve, Kind, Ramp, Wrap};

use crate::support::*;

const KEYS: [(f64, f64); 5] = [(0.2, 5.0), (1.0, -20.0), (1.3, 30.0), (2.5, 35.0), (3.1, 10.0)];
const LOOP: Wrap = Wrap::Repeat { period: 4.0 };

#[test]
fn kinds_match_scipy() {
    let table = [
        (Kind::C2, Wrap::Hold, [0.5, 1.1, 2.0, 2.9], [-24.84430506, -4.82616275, 61.15100877, 17.27090323]),
        (Kind::C2, LOOP, [0.1, 1.1, 2.0, 3.7], [10.15251987, -5.27818408, 63.12606039, 14.94482747]),
        (Kind::Monotone, Wrap::Hold, [0.5, 1.1, 2.0, 2.9], [-13.89648438, -7.26015172, 34.33937137, 21.54320988]),
        (Kind::Monotone, LOOP, [0.1, 1.1, 2.0, 3.7], [5.72563791, -7.26015172, 34.33937137, 7.28593404]),
        (Kind::BSpline, Wrap::Hold, [0.5, 1.1, 2.0, 2.9], [-4.02537584, 1.40170402, 31.41379308, 18.16512358]),
        (Kind::BSpline, LOOP, [0.1, 1.1, 2.0, 3.7], [2.42366048, 1.40170402, 31.41379308, 7.04194718]),
        (Kind::Bezier, Wrap::Hold, [0.5, 1.1, 2.0, 2.9], [-1.31854437, 5.76782178, 29.85061314, 18.33333333]),
    ];
    for (kind, wrap, times, values) in table {
        for (time, value) in times.into_iter().zip(values) {
            assert_near(curve(&kind, &KEYS, wrap).value(time), value, 1e-7);
        }
    }
}

#[test]
fn given_end_slopes_match_scipy() {
    let both = Curve::c2_with_end_slopes(&keys(&KEYS), Some(3.0), Some(-7.0)).unwrap();
    let first_only = Curve::c2_with_end_slopes(&keys(&KEYS), Some(3.0), None).unwrap();
    assert_near(both.value(2.9), 14.23233541, 1e-7);
    assert_near(first_only.value(0.5), -10.24684053, 1e-7);
}

#[test]
fn a_ramp_is_the_closed_form() {
    let ramp = Ramp::new([1.0, 0.0], [2.0, 5.0]).accelerating([0.0, -10.0]);
    assert_eq!((ramp.value(2.0), ramp.derivative(2.0)), ([5.0, -10.0], [2.0, -15.0]));
}
