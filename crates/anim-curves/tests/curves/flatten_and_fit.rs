use anim_curves::{Continuity, CurveError, Flattening, HandleCurve, Key, Kind, Wrap};
use proptest::prelude::*;

use crate::support::*;

fn sampled<V>(count: u32, function: impl Fn(f64) -> V) -> Vec<Key<V>> {
    (0..=count).map(|index| f64::from(index) / 100.0).map(|time| Key::new(time, function(time))).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_polyline_is_within_its_flatness(case in cases(), decades in -3.0..1.0) {
        let flatness = libm::exp10(decades);
        let times = case.times().collect::<Vec<_>>();
        for curve in every_kind().iter().map(|kind| case.curve(kind)) {
            let points = curve.flatten(times[0]..=times[299], Flattening::Adaptive { flatness }).unwrap();
            prop_assert!(points.is_sorted_by_key(|point| point.time));
            for &time in &times[..299] {
                let next = points.partition_point(|point| point.time <= time);
                let a = points[next - 1];
                let b = points[next];
                assert_near(a.value + (b.value - a.value) * (time - a.time) / (b.time - a.time), curve.value(time), flatness * 1.001);
            }
        }
    }

    #[test]
    fn a_fit_is_within_its_tolerance(case in cases(), decades in -4.0..1.0) {
        let tolerance = libm::exp10(decades);
        let [smooth, jumpy] = [Kind::C2, Kind::Step].map(|kind| case.curve(&kind));
        let samples: Vec<_> = case.times().map(|time| Key::new(time, [smooth.value(time), jumpy.value(time)])).collect();
        let fitted = HandleCurve::fit(&samples, tolerance, Wrap::Hold).unwrap().curve();
        for sample in samples {
            (0..2).for_each(|index| assert_near(fitted.value(sample.time)[index], sample.value[index], tolerance));
        }
    }
}

#[test]
fn flattening_spends_points_only_where_the_curve_bends() {
    let count = |kind, flattening| {
        curve(&kind, &[(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)], Wrap::Hold).flatten(0.0..=2.0, flattening).map(|p| p.len())
    };
    assert_eq!(count(Kind::Linear, Flattening::Adaptive { flatness: 1e-6 }), Ok(3));
    assert_eq!(count(Kind::Linear, Flattening::Fixed { steps: 10 }), Ok(11));
    let [coarse, fine] = [1e-3, 1e-5].map(|flatness| count(Kind::C2, Flattening::Adaptive { flatness }).unwrap());
    assert!((7..14).contains(&(fine / coarse)), "points grow as the root of the accuracy: {coarse}, {fine}");
    assert_eq!(count(Kind::C2, Flattening::Fixed { steps: usize::MAX }), Err(CurveError::TooManyPoints));
    assert_eq!(
        count(Kind::C2, Flattening::Adaptive { flatness: 0.0 }),
        Err(CurveError::BadTolerance { tolerance: 0.0 })
    );
}

#[test]
fn a_fit_finds_the_keys_that_made_the_samples() {
    let pairs = [(0.0, 5.0), (1.0, -20.0), (1.3, 30.0), (2.5, 35.0), (4.0, 10.0)];
    for (kind, continuity) in [(Kind::CATMULL_ROM, Continuity::Aligned), (Kind::Linear, Continuity::Broken)] {
        let source = curve(&kind, &pairs, Wrap::Hold);
        let fitted = HandleCurve::fit(&sampled(400, |time| source.value(time)), 1e-4, Wrap::Hold).unwrap();
        assert_eq!(fitted.keys().iter().map(|key| key.time).collect::<Vec<_>>(), pairs.map(|pair| pair.0));
        assert!(fitted.keys()[1..4].iter().all(|key| key.continuity == continuity));
    }
}

#[test]
fn a_sine_takes_about_three_keys_a_cycle() {
    let samples = sampled(1000, |time| libm::sin(std::f64::consts::TAU * time));
    let count = HandleCurve::fit(&samples, 0.01, Wrap::Hold).unwrap().keys().len();
    assert!(count <= 31, "{count} keys");
}

#[test]
fn a_repeating_fit_is_smooth_at_its_seam() {
    let samples = sampled(99, |time| libm::sin(std::f64::consts::TAU * time));
    let fitted = HandleCurve::fit(&samples, 0.05, Wrap::Repeat { period: 1.0 }).unwrap().curve();
    assert_continuous(|time| fitted.derivative(time), 1.0);
}
