//! A symmetric banded system, which is what unknowns that meet only their neighbours in time come to. It is factored
//! by Clarabel's QDLDL, in time that is linear in its length.

use clarabel::algebra::CscMatrix;
use clarabel::qdldl::{QDLDLFactorisation, QDLDLSettings};

pub(crate) struct Band {
    /// Unknowns this far apart, or more, never meet.
    width: usize,
    /// Column by column, each from `width - 1` rows above the diagonal down to it.
    entries: Vec<f64>,
    pub(crate) gradient: Vec<f64>,
    /// Whether each unknown is held where it is.
    fixed: Vec<bool>,
    factors: Option<QDLDLFactorisation<f64>>,
}

impl Band {
    pub(crate) fn new(fixed: Vec<bool>, width: usize) -> Self {
        Self { width, entries: vec![0.0; fixed.len() * width], gradient: vec![0.0; fixed.len()], fixed, factors: None }
    }

    pub(crate) fn clear(&mut self) {
        self.entries.fill(0.0);
        self.gradient.fill(0.0);
    }

    #[inline]
    fn place(&self, row: usize, column: usize) -> usize {
        (column + 1) * self.width - 1 - (column - row)
    }

    /// An entry below the diagonal is left to its mirror image.
    #[inline]
    pub(crate) fn add(&mut self, row: usize, column: usize, value: f64) {
        if row <= column {
            let place = self.place(row, column);
            self.entries[place] += value;
        }
    }

    #[cfg(test)]
    pub(crate) fn at(&self, row: usize, column: usize) -> f64 {
        self.entries[self.place(row, column)]
    }

    /// Adds a function's part: its `slopes` by the unknowns from `first` on, times `force` to the gradient, and times
    /// themselves and `stiffness` to the matrix.
    pub(crate) fn add_square(&mut self, first: usize, slopes: &[f64], force: f64, stiffness: f64) {
        for (offset, &slope) in slopes.iter().enumerate().filter(|(_, slope)| **slope != 0.0) {
            self.gradient[first + offset] += force * slope;
            let top = self.place(first, first + offset);
            self.entries[top..=top + offset]
                .iter_mut()
                .zip(slopes)
                .for_each(|(entry, other)| *entry += stiffness * slope * other);
        }
    }

    /// Newton's step with `damping` added to the diagonal, and the fall that the quadratic model expects of it. None if
    /// the matrix is then not positive definite.
    pub(crate) fn step(&mut self, damping: f64) -> Option<(Vec<f64>, f64)> {
        let count = self.fixed.len();
        let rows = |column: usize| column.saturating_sub(self.width - 1)..column + 1;
        let mut values = Vec::with_capacity(self.entries.len());
        for column in 0..count {
            let own = self.entries[self.place(rows(column).start, column)..].iter().zip(&self.fixed[rows(column)]);
            values.extend(own.map(|(&entry, &is_fixed)| if is_fixed || self.fixed[column] { 0.0 } else { entry }));
            *values.last_mut()? += if self.fixed[column] { 1.0 } else { damping };
        }
        let factors = match &mut self.factors {
            Some(factors) => {
                factors.update_values(&(0..values.len()).collect::<Vec<_>>(), &values);
                factors.refactor().ok().map(|()| factors)?
            }
            none => {
                let ends =
                    (0..count).scan(0, |end, column| Some(*end + rows(column).len()).inspect(|&next| *end = next));
                let matrix = CscMatrix::new(
                    count,
                    count,
                    [0].into_iter().chain(ends).collect(),
                    (0..count).flat_map(rows).collect(),
                    values,
                );
                let settings =
                    QDLDLSettings { perm: Some((0..count).collect()), regularize_enable: false, ..Default::default() };
                none.insert(QDLDLFactorisation::new(&matrix, Some(settings)).ok()?)
            }
        };
        factors.D.iter().all(|&pivot| pivot > 0.0).then_some(())?;
        let mut step: Vec<f64> = self
            .gradient
            .iter()
            .zip(&self.fixed)
            .map(|(slope, &is_fixed)| if is_fixed { 0.0 } else { -slope })
            .collect();
        factors.solve(&mut step);
        let fall =
            0.5 * step.iter().zip(&self.gradient).map(|(step, slope)| step * (damping * step - slope)).sum::<f64>();
        fall.is_finite().then_some((step, fall))
    }
}

/// A sum that is to be made least.
pub(crate) trait Objective {
    /// Its value, with its gradient and its curvature added to `band` if that is given.
    fn evaluate(&mut self, unknowns: &[f64], band: Option<&mut Band>) -> f64;
}

/// Levenberg and Marquardt's method, with the damping of Nielsen (1999).
pub(crate) struct Descent {
    pub(crate) band: Band,
    pub(crate) damping: f64,
}

impl Descent {
    /// Goes on until a step is expected to gain less than `enough`, or for `most` steps. Says whether it was the first.
    pub(crate) fn run(
        &mut self,
        objective: &mut impl Objective,
        unknowns: &mut Vec<f64>,
        enough: f64,
        most: usize,
    ) -> bool {
        for _ in 0..most {
            self.band.clear();
            let value = objective.evaluate(unknowns, Some(&mut self.band));
            let mut growth = 2.0;
            loop {
                if let Some((step, fall)) = self.band.step(self.damping) {
                    let trial: Vec<f64> = unknowns.iter().zip(step).map(|(unknown, step)| unknown + step).collect();
                    let gain = (value - objective.evaluate(&trial, None)) / fall;
                    if gain > 0.0 {
                        let poorness = 1.0 - 2.0 * gain.min(1.0);
                        *unknowns = trial;
                        self.damping = (self.damping * (1.0 + poorness * poorness * poorness).max(0.2)).max(1e-9);
                    }
                    match (fall < enough, gain > 0.0) {
                        (true, _) => return true,
                        (_, true) => break,
                        _ => {}
                    }
                }
                self.damping *= growth;
                growth *= 2.0;
                if self.damping > 1e18 {
                    self.damping = 1.0;
                    return false;
                }
            }
        }
        false
    }
}
