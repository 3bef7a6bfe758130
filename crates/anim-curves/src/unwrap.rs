//! Removing the jumps from runs of angles, so that they can be interpolated.

use std::f64::consts::{PI, TAU};

/// Adds whole turns to each angle, in radians, to bring it within half a turn of the one before.
pub fn unwrap_angles(radians: &mut [f64]) {
    for index in 1..radians.len() {
        radians[index] = nearest_winding(radians[index], radians[index - 1]);
    }
}

/// Replaces each triple of Euler angles, in radians, by the one nearest to the triple before that gives the same
/// rotation. That removes jumps of a whole turn, and the flips that happen as the middle angle passes a quarter turn.
///
/// `middle` is the index of the angle that is the middle factor of the rotation order; 1 for XYZ and ZYX.
pub fn unwrap_euler(radians: &mut [[f64; 3]], middle: usize) {
    for index in 1..radians.len() {
        let previous = radians[index - 1];
        let given = radians[index];
        let flipped = std::array::from_fn(|axis| if axis == middle { PI - given[axis] } else { given[axis] + PI });
        let wound = |angles: [f64; 3]| std::array::from_fn(|axis| nearest_winding(angles[axis], previous[axis]));
        let distance = |angles: [f64; 3]| (0..3).map(|axis| (angles[axis] - previous[axis]).abs()).sum::<f64>();
        let (given, flipped) = (wound(given), wound(flipped));
        radians[index] = if distance(flipped) < distance(given) { flipped } else { given };
    }
}

fn nearest_winding(angle: f64, target: f64) -> f64 {
    angle + TAU * ((target - angle) / TAU).round_ties_even()
}
