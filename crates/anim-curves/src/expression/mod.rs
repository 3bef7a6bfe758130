//! Formulas of time.

mod functions;
mod parse;

use std::ops::Range;

use functions::Function;

/// The most values that evaluation holds at once, and the deepest nesting.
const MOST_DEPTH: usize = 100;

/// A formula of the time `t`, and of any variables that the caller supplies.
///
/// Operators, from the loosest: `< <= > >= == !=` (1 or 0), `+ -`, `* / %`, a leading `-`, and `^`; so `-2^2` is -4.
/// `%` takes the sign of its right side. The constants are `pi`, `tau` and `e`, and angles are radians.
/// [`Expression::functions`] lists the functions. Any other name, which may have dots and quoted parts
/// (`node."Bone.001".scale.x`), is a variable. `at(variable, time)` is its value at another time.
///
/// ```
/// use anim_curves::Expression;
///
/// let sway = Expression::parse("reach * sin(pi * t)")?;
/// assert_eq!(sway.variables()[0].name, "reach");
/// assert_eq!(sway.value(0.5, |_| 30.0), 30.0);
/// # Ok::<(), anim_curves::ExpressionError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    /// The operations, in reverse Polish order.
    operations: Vec<Operation>,
    variables: Vec<Variable>,
    seed: u64,
}

/// A name that an [`Expression`] leaves to its caller.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Its name, as it was written.
    pub name: String,
    /// The bytes of the text where it stands.
    pub span: Range<usize>,
    /// Whether it is read at another time, by `at`.
    pub is_retimed: bool,
}

/// Why text is not an [`Expression`], and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
#[non_exhaustive]
pub struct ExpressionError {
    /// What is wrong.
    pub fault: ExpressionFault,
    /// The bytes of the text at fault.
    pub span: Range<usize>,
}

/// What is wrong with the text of an [`Expression`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ExpressionFault {
    #[error("expected {expected}, but found `{found}`")]
    Unexpected { expected: &'static str, found: String },
    #[error("the expression ends where {expected} should follow")]
    EndsEarly { expected: &'static str },
    #[error("there is no function `{name}`")]
    UnknownFunction { name: String },
    #[error("`{name}` is used as `{usage}`")]
    WrongArguments { name: String, usage: &'static str },
    #[error("the expression is nested past the limit of {MOST_DEPTH} levels")]
    TooDeep,
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Number(f64),
    Time,
    Variable(usize),
    /// It takes the time from the stack.
    VariableAt(usize),
    Apply(Function),
}

impl Expression {
    /// Reads a formula.
    pub fn parse(text: &str) -> Result<Self, ExpressionError> {
        parse::parse(text)
    }

    /// The same formula with other noise.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Each use of a variable, in the order of the text.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// How each function is called, such as `atan2(y, x)`.
    pub fn functions() -> impl Iterator<Item = &'static str> {
        functions::FUNCTIONS.iter().map(|(usage, _)| *usage).chain([parse::AT])
    }

    /// The value at `time`. `variable` is asked for values by their index in [`Expression::variables`].
    /// As in any arithmetic, `1 / 0` and `sqrt(-1)` are not finite.
    pub fn value(&self, time: f64, mut variable: impl FnMut(usize) -> f64) -> f64 {
        self.value_through_time(time, |index, _| variable(index))
    }

    /// The same for variables that change: `variable` is also told the time at which each is read.
    pub fn value_through_time(&self, time: f64, mut variable: impl FnMut(usize, f64) -> f64) -> f64 {
        let mut stack = [0.0; MOST_DEPTH];
        let mut height = 0;
        for operation in &self.operations {
            let result = match *operation {
                Operation::Number(number) => number,
                Operation::Time => time,
                Operation::Variable(index) => variable(index, time),
                Operation::VariableAt(index) => {
                    height -= 1;
                    variable(index, stack[height])
                }
                Operation::Apply(function) => {
                    height -= function.arity();
                    function.apply(&stack[height..], self.seed)
                }
            };
            stack[height] = result;
            height += 1;
        }
        stack[0]
    }
}
