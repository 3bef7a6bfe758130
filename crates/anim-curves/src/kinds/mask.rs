//! Averaging masks for subdivision curves, their convergence, and the evaluation masks that follow from them.

const MOST_WEIGHTS: usize = 16;

/// Why weights do not make a [`Mask`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum MaskError {
    #[error("a mask needs at least 1 weight, and has a limit of {MOST_WEIGHTS}")]
    BadLength,
    #[error("this mask does not converge: its weights add up to {sum}, and must add up to 1")]
    BadSum { sum: f64 },
    #[error("this mask does not converge: the gaps between points do not shrink as it is applied")]
    Diverges,
    #[error("a mask that keeps its keys needs a middle weight, so an odd number of them")]
    NoMiddle,
}

/// The weights of a split-and-average scheme (Stollnitz, DeRose and Salesin 1996): each level puts a point midway
/// along every edge, then replaces every point by a weighted mean of those around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    weights: Vec<f64>,
    /// Splitting and averaging in one: new point `2 i + k` takes `refinement[k]` of old point `i`.
    refinement: Vec<f64>,
    /// The basis function at whole numbers, from 0 to the end of its support.
    limit: Vec<f64>,
}

impl Mask {
    /// A mask that averages every point. Weights within 1% of adding up to 1 (such as three of 0.333) are rescaled.
    pub fn new(weights: &[f64]) -> Result<Self, MaskError> {
        let weights = normalized(weights)?;
        let refinement = convolve(&weights, &[0.5, 1.0, 0.5], 1);
        Self::checked(weights, refinement)
    }

    /// A mask that averages only the new points, so that the curve passes through its keys.
    pub fn keeping_keys(weights: &[f64]) -> Result<Self, MaskError> {
        let weights = normalized(weights)?;
        if weights.len().is_multiple_of(2) {
            return Err(MaskError::NoMiddle);
        }
        let mut refinement = convolve(&weights, &[0.5, 1.0, 0.5], 1);
        let middle = refinement.len() / 2;
        refinement.iter_mut().skip(middle % 2).step_by(2).for_each(|weight| *weight = 0.0);
        refinement[middle] = 1.0;
        Self::checked(weights, refinement)
    }

    /// Chaikin's corner cutting (1974), whose limit is the quadratic B-spline.
    pub fn chaikin() -> Self {
        Self::preset(vec![0.5, 0.5])
    }

    /// Lane and Riesenfeld (1980), whose limit is the B-spline of `degree`, from 1 to 16.
    pub fn lane_riesenfeld(degree: usize) -> Result<Self, MaskError> {
        if !(1..=MOST_WEIGHTS).contains(&degree) {
            return Err(MaskError::BadLength);
        }
        Ok(Self::preset((1..degree).fold(vec![1.0], |row, _| convolve(&row, &[0.5, 0.5], 1))))
    }

    /// The interpolating four-point scheme of Dyn, Levin and Gregory (1987).
    pub fn four_point() -> Self {
        Self::preset(vec![-0.125, 0.25, 0.75, 0.25, -0.125])
    }

    /// The averaging weights.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The weights that take a point and its neighbours straight to where endless subdivision would put it: the
    /// dominant left eigenvector of the local subdivision matrix.
    pub fn evaluation_mask(&self) -> Vec<f64> {
        let mut inner = &self.limit[..];
        while let [0.0, rest @ .., 0.0] = inner {
            inner = rest;
        }
        inner.iter().rev().copied().collect()
    }

    pub(super) fn refinement(&self) -> &[f64] {
        &self.refinement
    }

    pub(super) fn has_negative_weights(&self) -> bool {
        self.refinement.iter().any(|&weight| weight < 0.0)
    }

    pub(super) fn limit(&self) -> &[f64] {
        &self.limit
    }

    fn preset(weights: Vec<f64>) -> Self {
        let refinement = convolve(&weights, &[0.5, 1.0, 0.5], 1);
        Self { limit: limit_weights(&refinement), weights, refinement }
    }

    fn checked(weights: Vec<f64>, refinement: Vec<f64>) -> Result<Self, MaskError> {
        if !converges(&refinement) {
            return Err(MaskError::Diverges);
        }
        Ok(Self { limit: limit_weights(&refinement), weights, refinement })
    }
}

fn normalized(weights: &[f64]) -> Result<Vec<f64>, MaskError> {
    if !(1..=MOST_WEIGHTS).contains(&weights.len()) {
        return Err(MaskError::BadLength);
    }
    let sum: f64 = weights.iter().sum();
    if !(0.9899..=1.0101).contains(&sum) {
        return Err(MaskError::BadSum { sum });
    }
    Ok(weights.iter().map(|weight| weight / sum).collect())
}

/// The convolution of `kernel` with `values` spread `spacing` apart.
pub(super) fn convolve(values: &[f64], kernel: &[f64], spacing: usize) -> Vec<f64> {
    let mut result = vec![0.0; (values.len() - 1) * spacing + kernel.len()];
    for (index, value) in values.iter().enumerate() {
        for (sum, weight) in result[index * spacing..].iter_mut().zip(kernel) {
            *sum += value * weight;
        }
    }
    result
}

/// Dyn (1992): a scheme converges exactly when some power of the scheme that it induces on differences is a
/// contraction. One that has not contracted in twelve levels is of no use, and counts as diverging.
fn converges(refinement: &[f64]) -> bool {
    let mut differences = refinement[..refinement.len() - 1].to_vec();
    for index in 1..differences.len() {
        differences[index] -= differences[index - 1];
    }
    let mut power = vec![1.0];
    (1..=12).any(|level| {
        power = convolve(&power, &differences, 2);
        let row_sum = |row: usize| power.iter().skip(row).step_by(1 << level).map(|weight| weight.abs()).sum::<f64>();
        (0..1 << level).all(|row| row_sum(row) < 1.0 - 1e-9)
    })
}

/// Iterates the refinement equation on the whole numbers, from one point.
fn limit_weights(refinement: &[f64]) -> Vec<f64> {
    let mut limit = vec![0.0; refinement.len()];
    limit[refinement.len() / 2] = 1.0;
    for _ in 0..5000 {
        let next: Vec<f64> = convolve(&limit, refinement, 1).into_iter().step_by(2).collect();
        if next == std::mem::replace(&mut limit, next.clone()) {
            break;
        }
    }
    let sum: f64 = limit.iter().sum();
    limit.into_iter().map(|weight| if weight.abs() < 1e-14 { 0.0 } else { weight / sum }).collect()
}
