//! Projected Newton steps (Bertsekas 1982), damped as Levenberg and Marquardt do.
//!
//! The cost is the squared miss plus a pull towards the keyed pose. The pull starts strong, which finds the nearest of
//! the poses that fit, and is then slackened until it no longer shows in the miss.
//!
//! ```text
//! cost(q) = sum(w |e(q)|²) + p |q - q0|²
//! (H + (p + λ) I) step = -g,  among the unknowns that no limit holds
//! ```
//!
//! `q` holds the unknowns and `q0` their keyed values. `e` is a goal's miss, `w` its weight, `p` the pull and `λ` the
//! damping. `g` is half the gradient of the cost, and `H` half the Hessian of its first term.

use super::problem::Problem;

/// The pull at each stage, and the step below which the stage is done.
const STAGES: [(f64, f64); 3] = [(3e-3, 1e-3), (3e-5, 1e-3), (1e-7, 2e-5)];

const MOST_STEPS: usize = 40;

/// The longest step, in radians or sizes. Longer steps could leap to another of the poses that fit.
const LONGEST_STEP: f64 = 0.5;

/// The values of the unknowns at the least cost.
pub(super) fn minimise(problem: &Problem) -> Vec<f64> {
    let mut values: Vec<f64> =
        problem.unknowns.iter().map(|own| own.keyed.clamp(own.limits[0], own.limits[1])).collect();
    for (pull, tolerance) in STAGES {
        if values.is_empty() || problem.squared_miss(&values) < 1e-13 {
            break;
        }
        if !problem.is_met(&values) {
            problem.nudge(&mut values);
        }
        descend(problem, pull, tolerance, &mut values);
    }
    values
}

fn descend(problem: &Problem, pull: f64, tolerance: f64, values: &mut Vec<f64>) {
    let unknowns = &problem.unknowns;
    let count = values.len();
    let cost_of = |values: &[f64]| {
        let departure: f64 =
            values.iter().zip(unknowns).map(|(value, own)| (value - own.keyed) * (value - own.keyed)).sum();
        problem.squared_miss(values) + pull * departure
    };
    let mut cost = cost_of(values);
    let mut damping = 10.0 * pull;
    let mut hessian = vec![0.0; count * count];
    for _ in 0..MOST_STEPS {
        let mut gradient: Vec<f64> =
            values.iter().zip(unknowns).map(|(value, own)| pull * (value - own.keyed)).collect();
        hessian.fill(0.0);
        problem.differentiate(values, &mut gradient, &mut hessian);
        let is_held = |index: usize| {
            let [low, high] = unknowns[index].limits;
            (values[index] <= low + 1e-9 && gradient[index] > 0.0)
                || (values[index] >= high - 1e-9 && gradient[index] < 0.0)
        };
        let free: Vec<usize> = (0..count).filter(|&index| !is_held(index)).collect();
        let longest = loop {
            if damping > 1e12 {
                return;
            }
            if let Some(step) = newton_step(&hessian, &gradient, &free, pull + damping) {
                let longest = step.iter().fold(0f64, |most, part| most.max(part.abs()));
                let mut tried = values.clone();
                for (&index, part) in free.iter().zip(step) {
                    let [low, high] = unknowns[index].limits;
                    tried[index] = (tried[index] + part * (LONGEST_STEP / longest).min(1.0)).clamp(low, high);
                }
                let new_cost = cost_of(&tried);
                if new_cost < cost {
                    *values = tried;
                    cost = new_cost;
                    damping = (damping * 0.25).max(0.01 * pull);
                    break longest;
                } else if longest < tolerance {
                    return;
                }
            }
            damping *= 6.0;
        };
        if longest < tolerance {
            return;
        }
    }
}

/// Solves (H + shift I) step = -gradient among the `free` unknowns; none unless that is positive definite.
///
/// Unknowns on different limbs have a zero between them, and factoring as LᵀDL from the leaves up keeps those zeros
/// (Featherstone 2005).
fn newton_step(hessian: &[f64], gradient: &[f64], free: &[usize], shift: f64) -> Option<Vec<f64>> {
    let (count, size) = (free.len(), gradient.len());
    let mut lower = vec![0.0; count * count];
    let mut step = free.iter().map(|&own| -gradient[own]).collect::<Vec<_>>();
    for (row, &own) in free.iter().enumerate() {
        let given = &hessian[own * size..];
        lower[row * count..].iter_mut().zip(&free[..=row]).for_each(|(entry, &column)| *entry = given[column]);
    }
    for row in (0..count).rev() {
        let (above, own) = lower.split_at_mut(row * count);
        let inverse = Some(1.0 / (own[row] + shift)).filter(|inverse| *inverse > 0.0 && inverse.is_finite())?;
        for column in (0..row).rev() {
            let factor = own[column] * inverse;
            if factor != 0.0 {
                let entries = above[column * count..].iter_mut().zip(&own[..=column]);
                entries.for_each(|(entry, part)| *entry -= factor * part);
                step[column] -= factor * step[row];
                own[column] = factor;
            }
        }
        step[row] *= inverse;
    }
    for row in 0..count {
        step[row] -= lower[row * count..].iter().zip(&step[..row]).map(|(factor, part)| factor * part).sum::<f64>();
    }
    step.iter().all(|part| part.is_finite()).then_some(step)
}
