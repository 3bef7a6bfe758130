//! Any text is refused, or can be evaluated.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    match anim_curves::Expression::parse(text) {
        Ok(expression) => {
            for time in [0.0, -1.5, 1e15] {
                expression.value(time, |variable| expression.variables()[variable].span.start as f64);
            }
        }
        Err(error) => assert!(text.get(error.span.clone()).is_some(), "{error}"),
    }
});
