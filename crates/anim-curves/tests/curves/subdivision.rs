use anim_curves::{Curve, CurveError, Kind, Mask, MaskError, Wrap};
use proptest::prelude::*;

use crate::support::*;

#[test]
fn evaluation_masks_are_the_b_splines_at_whole_numbers() {
    let table: [(Mask, &[f64], f64); 5] = [
        (Mask::chaikin(), &[1.0, 1.0], 2.0),
        (Mask::new(&[0.25, 0.5, 0.25]).unwrap(), &[1.0, 4.0, 1.0], 6.0),
        (Mask::lane_riesenfeld(5).unwrap(), &[1.0, 26.0, 66.0, 26.0, 1.0], 120.0),
        (Mask::lane_riesenfeld(1).unwrap(), &[1.0], 1.0),
        (Mask::four_point(), &[1.0], 1.0),
    ];
    for (mask, numerators, denominator) in table {
        assert_eq!(mask.evaluation_mask().len(), numerators.len());
        for (got, numerator) in mask.evaluation_mask().into_iter().zip(numerators) {
            assert_near(got, numerator / denominator, 1e-12);
        }
    }
}

#[test]
fn masks_that_do_not_converge_are_refused() {
    assert_eq!(Mask::new(&[1.0, 2.0, 1.0]), Err(MaskError::BadSum { sum: 4.0 }));
    assert_eq!(Mask::new(&[-1.0, 3.0, -1.0]), Err(MaskError::Diverges));
    assert_eq!(Mask::new(&[]), Err(MaskError::BadLength));
    assert!(Mask::new(&[f64::NAN]).is_err() && Mask::new(&[1e300, -1e300, 1.0]).is_err());
    assert_eq!(Mask::keeping_keys(&[0.5, 0.5]), Err(MaskError::NoMiddle));
    assert!(Mask::new(&[0.333, 0.333, 0.333]).is_ok());
}

#[test]
fn too_many_levels_are_refused_at_once() {
    let kind = Kind::Subdivision { mask: Mask::chaikin(), levels: 200 };
    assert_eq!(Curve::new(&kind, &keys(&[(0.0, 1.0)]), Wrap::Hold), Err(CurveError::TooManyPoints));
}

#[test]
fn the_four_point_scheme_reproduces_a_cubic_however_it_is_written() {
    let cubic = |t: f64| t * t * t - 9.0 * t * t + 2.0;
    let pairs: Vec<_> = (0..9).map(f64::from).map(|t| (t, cubic(t))).collect();
    let on_new_points = Mask::keeping_keys(&[-2.0, 5.0, 10.0, 5.0, -2.0].map(|weight| weight / 16.0)).unwrap();
    for mask in [Mask::four_point(), on_new_points] {
        for time in [3.5, 4.125, 4.96875] {
            assert_near(curve(&subdivision(mask.clone()), &pairs, Wrap::Hold).value(time), cubic(time), 1e-9);
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_evaluation_mask_puts_even_a_coarse_level_on_the_b_spline(case in cases(), levels in 0..4u32) {
        let coarse = case.curve(&Kind::Subdivision { mask: Mask::lane_riesenfeld(3).unwrap(), levels });
        let exact = case.curve(&Kind::BSpline);
        let points = coarse.to_handles().unwrap();
        for point in points.keys().iter().rev().skip(1).rev().skip(1) {
            assert_near(point.value, exact.value(point.time), 1e-7);
        }
    }

    #[test]
    fn any_accepted_mask_keeps_a_line_straight_and_covers_its_keys(
        mut weights in prop::collection::vec(-0.15..0.5, 0..6), levels in 0..5u32, case in cases(),
    ) {
        weights.push(1.0 - weights.iter().sum::<f64>());
        if let Ok(mask) = Mask::new(&weights) {
            let kind = Kind::Subdivision { mask, levels };
            let line = curve(&kind, &[(0.0, 0.0), (1.0, 2.0), (2.0, 4.0)], Wrap::Repeat { period: 2.0 });
            for time in case.times() {
                assert_near(line.value(time), 2.0 * time, 1e-6);
            }
            let curve = case.curve(&kind);
            assert_continuous(|time| curve.value(time), case.keys[0].time);
        }
    }
}

#[test]
fn the_four_point_scheme_keeps_a_line_straight_to_its_ends() {
    let line = curve(&subdivision(Mask::four_point()), &[(0.0, 0.0), (1.0, 1.0), (2.0, 2.0), (3.0, 3.0)], Wrap::Hold);
    [0.001, 0.1, 0.5, 2.999].into_iter().for_each(|time| assert_near(line.value(time), time, 1e-9));
}
