//! Least squares under constraints, by the augmented Lagrangian (Nocedal and Wright 2006, chapter 17).

mod terms;

use anim_math::glam::DVec2;

pub(crate) use terms::{MOST_UNKNOWNS, Term, Window, conjugate, turn, value};

use crate::band::{Band, Descent, Objective};
use crate::{Constraint, Violation};

/// A constraint is met within this, in the units that its row is scaled to.
const TOLERANCE: f64 = 1e-3;

const FIRST_PENALTY: f64 = 3.0;
const HIGHEST_PENALTY: f64 = 1e6;
const MOST_ROUNDS: usize = 40;
const MOST_STEPS_IN_A_ROUND: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    /// Its square is a cost.
    Small,
    Zero,
    NotPositive,
}

/// A sum of terms, and what is asked of it.
pub(crate) struct Row<'a> {
    /// The same in every evaluation.
    pub(crate) id: usize,
    pub(crate) sense: Sense,
    pub(crate) terms: &'a [Term],
    pub(crate) window: Window<'a>,
    /// What it would mean for the sum to be 1.
    pub(crate) meaning: Violation,
}

pub(crate) trait Program {
    /// Above every row's id.
    fn row_count(&self) -> usize;

    /// A row that is far from mattering may be left out. `turns` has `exp(i x)` of each unknown.
    fn rows(&self, unknowns: &[f64], turns: &[DVec2], visit: &mut dyn FnMut(&Row<'_>));
}

pub(crate) struct Solver {
    descent: Descent,
    multipliers: Vec<f64>,
    penalty: Penalty,
}

/// The stiffness of constraints.
#[derive(Clone, Copy)]
struct Penalty {
    /// The penalty on constraints that say what the mechanism is.
    law: f64,
    /// The penalty on constraints that say what it has to work with: torque, friction and room.
    means: f64,
}

impl Penalty {
    fn of(self, row: &Row<'_>) -> f64 {
        match row.meaning.constraint {
            Constraint::Torque | Constraint::Friction | Constraint::Clearance => self.means,
            _ => self.law,
        }
    }
}

struct Lagrangian<'a, P> {
    program: &'a P,
    multipliers: &'a [f64],
    penalty: Penalty,
}

fn visit_rows(program: &impl Program, unknowns: &[f64], mut visit: impl FnMut(&Row<'_>, f64)) {
    let turns: Vec<DVec2> = unknowns.iter().map(|&unknown| turn(unknown)).collect();
    program.rows(unknowns, &turns, &mut |row| visit(row, value(row.terms, &row.window)));
}

/// The slope of a row's part of the Lagrangian, and its curvature. That part is the slope's square over twice that.
fn response(sense: Sense, value: f64, multiplier: f64, penalty: f64) -> [f64; 2] {
    match sense {
        Sense::Small => [value, 1.0],
        Sense::Zero => [multiplier + penalty * value, penalty],
        Sense::NotPositive => [(multiplier + penalty * value).max(0.0), penalty],
    }
}

impl<P: Program> Objective for Lagrangian<'_, P> {
    fn evaluate(&mut self, unknowns: &[f64], mut band: Option<&mut Band>) -> f64 {
        let mut sum = 0.0;
        visit_rows(self.program, unknowns, |row, value| {
            let [force, stiffness] = response(row.sense, value, self.multipliers[row.id], self.penalty.of(row));
            sum += 0.5 * force * force / stiffness;
            if let Some(band) = band.as_deref_mut().filter(|_| force != 0.0 || row.sense != Sense::NotPositive) {
                terms::differentiate(row.terms, &row.window, [force, stiffness], band);
            }
        });
        sum
    }
}

impl Solver {
    /// `width` is the most unknowns of a row.
    pub(crate) fn new(program: &impl Program, fixed: Vec<bool>, width: usize) -> Self {
        let descent = Descent { band: Band::new(fixed, width), damping: 1.0 };
        Self {
            descent,
            multipliers: vec![0.0; program.row_count()],
            penalty: Penalty { law: FIRST_PENALTY, means: FIRST_PENALTY },
        }
    }

    /// Makes least the cost and the penalties as they stand, and then updates the multipliers. Returns the constraint that
    /// is farthest from being met, with how far in its row's units.
    pub(crate) fn round(&mut self, program: &impl Program, unknowns: &mut Vec<f64>) -> Option<(f64, Violation)> {
        let mut lagrangian = Lagrangian { program, multipliers: &self.multipliers, penalty: self.penalty };
        let enough = 1e-5 * lagrangian.evaluate(unknowns, None).min(1.0) + 1e-12;
        self.descent.run(&mut lagrangian, unknowns, enough, MOST_STEPS_IN_A_ROUND);
        let mut updated = vec![0.0; self.multipliers.len()];
        let mut worst = None::<(f64, Violation)>;
        visit_rows(program, unknowns, |row, value| {
            updated[row.id] = response(row.sense, value, self.multipliers[row.id], self.penalty.of(row))[0];
            let miss = if row.sense == Sense::Zero || value.is_nan() { value.abs().min(f64::MAX) } else { value };
            if row.sense != Sense::Small && miss > worst.map_or(0.0, |worst| worst.0) {
                worst = Some((miss, Violation { amount: miss * row.meaning.amount, ..row.meaning }));
            }
        });
        self.multipliers = updated;
        worst
    }

    pub(crate) fn stiffen(&mut self, factor: f64) {
        self.penalty = Penalty { law: factor * self.penalty.law, means: factor * self.penalty.means };
    }

    /// Returns the worst violation, as an error if it is past the tolerance.
    pub(crate) fn finish(
        &mut self,
        program: &impl Program,
        unknowns: &mut Vec<f64>,
        on_progress: &mut dyn FnMut(Option<Violation>),
    ) -> Result<Option<Violation>, Violation> {
        let mut last = f64::INFINITY;
        let mut rounds = 0;
        loop {
            let worst = self.round(program, unknowns);
            on_progress(worst.map(|worst| worst.1));
            let Some((miss, violation)) = worst.filter(|worst| worst.0 > TOLERANCE) else {
                return Ok(worst.map(|worst| worst.1));
            };
            rounds += 1;
            if miss > 0.4 * std::mem::replace(&mut last, miss) {
                self.stiffen(4.0);
            }
            if rounds == MOST_ROUNDS || self.penalty.law > HIGHEST_PENALTY {
                return Err(self.blame(program, unknowns).unwrap_or(violation));
            }
        }
    }

    /// A task that cannot be done breaks every constraint a little. With the laws far stiffer than the means, what is left
    /// is the one that its author can mend.
    fn blame(&mut self, program: &impl Program, unknowns: &mut Vec<f64>) -> Option<Violation> {
        let stiffen = |law: f64| {
            self.multipliers.fill(0.0);
            self.penalty = Penalty { law, means: FIRST_PENALTY };
            self.descent.damping = 1.0;
            self.round(program, unknowns)
        };
        let worst = [30.0, 300.0, 3000.0].map(stiffen)[2];
        worst.filter(|worst| worst.0 > TOLERANCE).map(|worst| worst.1)
    }
}
