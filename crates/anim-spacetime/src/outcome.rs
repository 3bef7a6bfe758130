//! What a solve comes to.

use std::fmt;

/// A motion that meets its task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The motion, which the task's own type reads.
    pub knots: Knots,
    /// What was made least; each task says what that is.
    pub effort: f64,
    /// The constraint that is farthest from being met, which is within the tolerance; none if all are met exactly.
    pub worst: Option<Violation>,
}

/// Rows of numbers at rising times. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Knots {
    /// Each row starts with its time.
    numbers: Vec<f64>,
    width: usize,
}

impl Knots {
    pub(crate) fn new<R: IntoIterator<Item = f64>>(rows: impl ExactSizeIterator<Item = (f64, R)>) -> Self {
        let count = rows.len();
        let numbers: Vec<f64> = rows.flat_map(|(time, row)| [time].into_iter().chain(row)).collect();
        Self { width: numbers.len() / count, numbers }
    }

    pub(crate) fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    pub(crate) fn time(&self, knot: usize) -> f64 {
        self.numbers[knot * self.width]
    }

    pub(crate) fn row(&self, knot: usize) -> &[f64] {
        &self.numbers[knot * self.width..][1..self.width]
    }

    /// The last knot that is not after `time`, or else the first.
    pub(crate) fn before(&self, time: f64) -> usize {
        let mut low = 0;
        let mut high = self.len();
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.time(middle) <= time { &mut low } else { &mut high }) = middle;
        }
        low
    }
}

impl Solution {
    /// Its bytes, for a cache on this machine. It is not a storage format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let worst = self.worst.map_or([-1.0, 0.0, 0.0, 0.0], |worst| {
            let kind = KINDS.iter().position(|kind| *kind == worst.constraint).unwrap_or_default();
            [kind as f64, worst.part.map_or(-1.0, |part| part as f64), worst.time, worst.amount]
        });
        bytemuck::cast_slice(&[&worst[..], &[self.effort, self.knots.width as f64], &self.knots.numbers].concat())
            .to_vec()
    }

    /// Reads what [`Solution::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let numbers: Vec<f64> = bytemuck::pod_collect_to_vec(bytes);
        let (&[kind, part, time, amount, effort, width], numbers) = numbers.split_first_chunk()?;
        let worst = KINDS.get(kind as usize).filter(|_| kind >= 0.0);
        let worst = worst.map(|&constraint| Violation {
            constraint,
            part: (part >= 0.0).then_some(part as usize),
            time,
            amount,
        });
        let knots = Knots { numbers: numbers.to_vec(), width: width as usize };
        (!numbers.is_empty() && numbers.len().is_multiple_of(knots.width)).then_some(Self { knots, effort, worst })
    }
}

/// Something that a motion must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constraint {
    /// Stay out of obstacles. The part is the obstacle, or none for the ground between a jump's contacts.
    Clearance,
    /// Need no more thrust than the limit.
    Thrust,
    /// Need no force from outside while in the air.
    FreeFall,
    /// Need no turning from outside while in the air.
    FreeSpin,
    /// Push along the ground no harder than friction allows.
    Friction,
    /// Press on the ground only within the foot, and never pull on it.
    Balance,
    /// Stay on a surface while sliding along it.
    Ground,
    /// Need no more torque than the limit. The part is the link.
    Torque,
    /// Stay within a joint's limits. The part is the link.
    Limit,
    /// Reach a place. The part is a joint's index, if one is moved.
    Target,
    /// Keep a contact where it is. The part is the joint's index.
    Hold,
    /// Turn little enough from one pose to the next. The part is the link.
    Stride,
}

const KINDS: [Constraint; 12] = {
    use Constraint::*;
    [Clearance, Thrust, FreeFall, FreeSpin, Friction, Balance, Ground, Torque, Limit, Target, Hold, Stride]
};

/// How far a constraint is from being met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// Which.
    pub constraint: Constraint,
    /// Which obstacle, link or joint; the constraint says.
    pub part: Option<usize>,
    /// When it is worst.
    pub time: f64,
    /// How far it is from being met, in metres, newtons, newton metres or radians.
    pub amount: f64,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, unit) = match self.constraint {
            Constraint::Clearance if self.part.is_none() => ("it is below the ground", "m"),
            Constraint::Clearance => ("it is inside an obstacle", "m"),
            Constraint::Thrust => ("its thrust is past the limit", "N"),
            Constraint::FreeFall => ("it departs from free fall", "N"),
            Constraint::FreeSpin => ("it turns in the air as nothing could turn it", "N m"),
            Constraint::Friction => ("it pushes along the ground past what friction allows", "N"),
            Constraint::Balance => ("it tips over its foot", "N m"),
            Constraint::Ground => ("it is off the surface that it slides on", "m"),
            Constraint::Torque => ("a joint's torque is past its limit", "N m"),
            Constraint::Limit => ("a joint is past its limit", "degrees"),
            Constraint::Target => ("it misses its target", "m"),
            Constraint::Hold => ("a contact slips", "m"),
            Constraint::Stride => ("a link turns too far from one pose to the next", "degrees"),
        };
        let amount = if unit == "degrees" { self.amount.to_degrees() } else { self.amount };
        let amount = if amount >= 0.01 { format!("{amount:.3}") } else { format!("{amount:.1e}") };
        write!(formatter, "{what} by {amount} {unit} at {:.3} s", self.time)
    }
}

/// Why there is no motion.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The best motion that was found fails. The search is local, so another way round may exist.
    #[error("in the best motion that was found, {0}")]
    Unmet(Violation),
    /// The task makes no sense.
    #[error("{0}")]
    Invalid(&'static str),
    /// The task is too large.
    #[error("it has {count:.0} steps, which is past the limit of {limit}")]
    #[allow(missing_docs, reason = "the message describes the fields")]
    TooManySteps { count: f64, limit: usize },
    /// The arithmetic broke down.
    #[error("the solver broke down; its numbers may be too far apart in size")]
    Numerical,
}

pub(crate) fn require(condition: bool, otherwise: &'static str) -> Result<(), SolveError> {
    if condition { Ok(()) } else { Err(SolveError::Invalid(otherwise)) }
}

pub(crate) fn within_limit(count: f64, limit: usize) -> Result<usize, SolveError> {
    if count <= limit as f64 { Ok(count as usize) } else { Err(SolveError::TooManySteps { count, limit }) }
}
