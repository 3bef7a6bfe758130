use anim_curves::{Expression, ExpressionFault};
use proptest::prelude::*;

use crate::support::*;

fn value(text: &str, time: f64) -> f64 {
    Expression::parse(text).unwrap().value(time, |index| 10.0 + index as f64)
}

#[test]
fn operators_bind_as_in_mathematics() {
    let table = [
        ("-2^2", -4.0),
        ("2^3^2", 512.0),
        ("2**-1", 0.5),
        ("1 - 2 - 3", -4.0),
        ("12 / 2 / 3", 2.0),
        ("1 + 2 * t", 7.0),
        ("-1 % 4", 3.0),
        ("1e1 + .5 + 2E-1", 10.7),
        ("if(t + 1 > 2 * 2, 1, 0) + (t <= 3)", 1.0),
        ("cos(tau) * ln(e) + sin(pi / 6)", 1.5),
        ("clamp(t, 0, 2) + smoothstep(2, 4, t) + mix(0, 8, 0.25)", 4.5),
    ];
    table.into_iter().for_each(|(text, want)| assert_near(value(text, 3.0), want, 1e-12));
}

#[test]
fn variables_are_dotted_names_with_quoted_parts() {
    let text = r#"control.curl-node."a \"b\".1".scale.x"#;
    let names: Vec<_> = Expression::parse(text).unwrap().variables().iter().map(|v| v.name.clone()).collect();
    assert_eq!(names, ["control.curl", r#"node."a \"b\".1".scale.x"#]);
    assert_eq!(value(text, 0.0), -1.0);
}

#[test]
fn errors_point_at_the_fault() {
    let error = |text: &str| Expression::parse(text).unwrap_err();
    assert_eq!((error("1 + sine(t)").span, error("2 t").span, error("(1").span), (4..8, 2..3, 2..2));
    assert_eq!(error("atan2(1)").to_string(), "`atan2` is used as `atan2(y, x)`");
    for deep in ["(".repeat(100_000), "-".repeat(100_000), "2^".repeat(100_000), format!("min({})", "1,".repeat(999))] {
        assert_eq!(error(&deep).fault, ExpressionFault::TooDeep);
    }
    assert_eq!(value(&format!("{}0", "1+".repeat(10_000)), 0.0), 10_000.0);
}

#[test]
fn noise_is_smooth_bounded_and_seeded() {
    let noise = Expression::parse("noise(t)").unwrap();
    let samples: Vec<f64> = (-5000..5000).map(|step| noise.value(f64::from(step) / 20.0, |_| 0.0)).collect();
    assert!(samples.iter().all(|sample| sample.abs() <= 1.0) && samples.iter().any(|sample| sample.abs() > 0.7));
    assert!(samples.windows(3).all(|run| (run[0] - 2.0 * run[1] + run[2]).abs() <= 4.0 / 400.0));
    assert_near(samples.iter().sum::<f64>() / 1e4, 0.0, 0.1);
    assert_ne!(noise.clone().with_seed(2).value(0.3, |_| 0.0), noise.value(0.3, |_| 0.0));
    assert_ne!(value("noise(t, 1)", 0.3), value("noise(t, 2)", 0.3));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..config() })]

    #[test]
    fn any_text_is_a_formula_or_an_error_inside_the_text(text in r#"([-+*^(),.1eé"\\ t]|min\(|noise\(){0,9}"#) {
        match Expression::parse(&text) {
            Ok(formula) => prop_assert_eq!(formula.value(1.0, |_| 2.0).to_bits(), formula.value(1.0, |_| 2.0).to_bits()),
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }

    #[test]
    fn a_spoiled_formula_is_a_formula_or_an_error_inside_the_text(at in 0..50usize, cut in 0..4usize, put in r#"[-+*^(),.1eé" ]{0,2}"#) {
        let mut text = "30 * sin(2 * pi * t + 0.5) - max(node.a.scale.x, 1e-3)^2".to_owned();
        text.replace_range(at..at + cut, &put);
        match Expression::parse(&text) {
            Ok(formula) => prop_assert_eq!(formula.value(1.0, |_| 2.0).to_bits(), formula.value(1.0, |_| 2.0).to_bits()),
            Err(error) => prop_assert!(text.get(error.span).is_some()),
        }
    }
}
