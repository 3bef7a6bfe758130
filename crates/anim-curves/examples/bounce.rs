//! The height of a bouncing ball: three kinds of curve through the same keys, and a fit of one of them to new keys.

use anim_curves::{Curve, CurveError, HandleCurve, Key, Kind, Wrap};

fn main() -> Result<(), CurveError> {
    let keys =
        [(0.0, 2.0), (0.5, 0.0), (1.0, 0.0), (1.5, 1.0), (2.0, 0.0)].map(|(time, height)| Key::new(time, height));
    let linear = Curve::new(&Kind::Linear, &keys, Wrap::Hold)?;
    // The smoothest of them overshoots, and here dips under the floor. A monotone curve never does.
    let smooth = Curve::new(&Kind::C2, &keys, Wrap::Hold)?;
    let monotone = Curve::new(&Kind::Monotone, &keys, Wrap::Hold)?;

    println!("time  linear      C2  monotone  its speed");
    for time in (0..=8).map(|quarter| f64::from(quarter) / 4.0) {
        let [linear, smooth, height] = [&linear, &smooth, &monotone].map(|curve| curve.value(time));
        println!("{time:4.2} {linear:7.3} {smooth:7.3} {height:9.3} {:10.3}", monotone.derivative(time));
    }

    // A cursor remembers its place, so rising times need no search.
    let mut cursor = smooth.cursor();
    let times = (0..=240).map(|frame| f64::from(frame) / 120.0);
    let samples: Vec<Key> = times.map(|time| Key::new(time, cursor.value(time))).collect();
    let fitted = HandleCurve::fit(&samples, 0.01, Wrap::Hold)?;
    println!("{} samples fit {} keys with handles, to within 0.01", samples.len(), fitted.keys().len());
    Ok(())
}
