//! Precedence climbing, from text to reverse Polish order.

use std::f64::consts::{E, PI, TAU};
use std::ops::Range;

use super::functions::{FUNCTIONS, Function, modulo};
use super::{Expression, ExpressionError, ExpressionFault, MOST_DEPTH, Operation, Variable};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Any,
    Comparison,
    Sum,
    Product,
    Power,
}

/// A symbol comes before any shorter one that it starts with.
const OPERATORS: &[(&str, Precedence, Function)] = &[
    ("<=", Precedence::Comparison, Function::Two(|a, b| f64::from(a <= b))),
    (">=", Precedence::Comparison, Function::Two(|a, b| f64::from(a >= b))),
    ("==", Precedence::Comparison, Function::Two(|a, b| f64::from(a == b))),
    ("!=", Precedence::Comparison, Function::Two(|a, b| f64::from(a != b))),
    ("<", Precedence::Comparison, Function::Two(|a, b| f64::from(a < b))),
    (">", Precedence::Comparison, Function::Two(|a, b| f64::from(a > b))),
    ("**", Precedence::Power, Function::Two(libm::pow)),
    ("^", Precedence::Power, Function::Two(libm::pow)),
    ("+", Precedence::Sum, Function::Two(|a, b| a + b)),
    ("-", Precedence::Sum, Function::Two(|a, b| a - b)),
    ("*", Precedence::Product, Function::Two(|a, b| a * b)),
    ("/", Precedence::Product, Function::Two(|a, b| a / b)),
    ("%", Precedence::Product, Function::Two(modulo)),
];

pub(super) const AT: &str = "at(path, time)";

pub(super) fn parse(text: &str) -> Result<Expression, ExpressionError> {
    let expression = Expression { operations: Vec::new(), variables: Vec::new(), seed: 0 };
    let mut parser = Parser { text, place: 0, nesting: 0, height: 0, expression };
    parser.tighter_than(Precedence::Any)?;
    if parser.rest().is_empty() { Ok(parser.expression) } else { Err(parser.expected("an operator such as `*`")) }
}

struct Parser<'a> {
    text: &'a str,
    place: usize,
    nesting: usize,
    /// How many values the operations so far leave on the stack.
    height: usize,
    expression: Expression,
}

type Parsed = Result<(), ExpressionError>;

impl<'a> Parser<'a> {
    fn tighter_than(&mut self, floor: Precedence) -> Parsed {
        self.nesting += 1;
        if self.nesting > MOST_DEPTH || self.height >= MOST_DEPTH {
            return Err(ExpressionError { fault: ExpressionFault::TooDeep, span: self.place..self.place });
        }
        self.operand()?;
        loop {
            let rest = self.rest();
            let next = OPERATORS.iter().find(|(symbol, ..)| rest.starts_with(symbol));
            let Some(&(symbol, precedence, function)) = next.filter(|(_, precedence, _)| *precedence > floor) else {
                break;
            };
            self.place += symbol.len();
            // Powers group from the right.
            self.tighter_than(if precedence == Precedence::Power { Precedence::Product } else { precedence })?;
            self.emit(Operation::Apply(function));
        }
        self.nesting -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Parsed {
        if self.take('-') {
            self.tighter_than(Precedence::Product)?;
            self.emit(Operation::Apply(Function::One(|x| -x)));
            Ok(())
        } else if self.take('+') {
            self.tighter_than(Precedence::Product)
        } else if self.take('(') {
            self.tighter_than(Precedence::Any)?;
            self.close()
        } else if self.rest().starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()
        } else if self.rest().starts_with(|c: char| c.is_alphabetic() || c == '_') {
            self.name()
        } else {
            Err(self.expected("a number, a name or `(`"))
        }
    }

    fn number(&mut self) -> Parsed {
        let rest = self.rest();
        let digits_end =
            |from: usize| rest[from..].find(|c: char| !c.is_ascii_digit() && c != '.').map_or(rest.len(), |n| from + n);
        let mut end = digits_end(0);
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest.as_bytes()[end..] {
            end = digits_end(end + 2);
        }
        let number = rest[..end].parse().map_err(|_| self.expected("a number"))?;
        self.place += end;
        self.emit(Operation::Number(number));
        Ok(())
    }

    fn name(&mut self) -> Parsed {
        let span = self.place..self.place + name_length(self.rest());
        let name = &self.text[span.clone()];
        self.place = span.end;
        if self.take('(') {
            return if name == "at" { self.variable_at(span) } else { self.call(name, span) };
        }
        let operation = match name {
            "t" => Operation::Time,
            "pi" => Operation::Number(PI),
            "tau" => Operation::Number(TAU),
            "e" => Operation::Number(E),
            _ => {
                self.expression.variables.push(Variable { name: name.to_owned(), span, is_retimed: false });
                Operation::Variable(self.expression.variables.len() - 1)
            }
        };
        self.emit(operation);
        Ok(())
    }

    /// `at` is where the function's name stands.
    fn variable_at(&mut self, at: Range<usize>) -> Parsed {
        let rest = self.rest();
        let name = &rest[..name_length(rest)];
        let span = self.place..self.place + name.len();
        self.place = span.end;
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') || !self.take(',') {
            return Err(ExpressionError {
                fault: ExpressionFault::WrongArguments { name: "at".to_owned(), usage: AT },
                span: at,
            });
        }
        let index = self.expression.variables.len();
        self.expression.variables.push(Variable { name: name.to_owned(), span, is_retimed: true });
        self.tighter_than(Precedence::Any)?;
        self.close()?;
        self.expression.operations.push(Operation::VariableAt(index));
        Ok(())
    }

    fn call(&mut self, name: &str, span: Range<usize>) -> Parsed {
        let mut named = FUNCTIONS.iter().filter(|(usage, _)| usage.split('(').next() == Some(name));
        let fail = |fault| ExpressionError { fault, span: span.clone() };
        let &(usage, _) =
            named.clone().next().ok_or_else(|| fail(ExpressionFault::UnknownFunction { name: name.to_owned() }))?;
        let mut count = 0;
        while if count == 0 { !self.rest().starts_with(')') } else { self.take(',') } {
            self.tighter_than(Precedence::Any)?;
            count += 1;
        }
        self.close()?;
        let matching = named.find(|(_, function)| function.arity() == count);
        let &(_, function) =
            matching.ok_or_else(|| fail(ExpressionFault::WrongArguments { name: name.to_owned(), usage }))?;
        self.emit(Operation::Apply(function));
        Ok(())
    }

    fn emit(&mut self, operation: Operation) {
        self.height = self.height + 1 - if let Operation::Apply(function) = operation { function.arity() } else { 0 };
        self.expression.operations.push(operation);
    }

    fn close(&mut self) -> Parsed {
        if self.take(')') { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn take(&mut self, symbol: char) -> bool {
        let is_next = self.rest().starts_with(symbol);
        self.place += usize::from(is_next);
        is_next
    }

    /// The text that is left, after passing any white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.place..].trim_start();
        self.place = self.text.len() - rest.len();
        rest
    }

    fn expected(&mut self, expected: &'static str) -> ExpressionError {
        let rest = self.rest();
        let found = &rest[..name_length(rest).max(rest.chars().next().map_or(0, char::len_utf8))];
        let fault = match found {
            "" => ExpressionFault::EndsEarly { expected },
            _ => ExpressionFault::Unexpected { expected, found: found.to_owned() },
        };
        ExpressionError { fault, span: self.place..self.place + found.len() }
    }
}

/// The length of the dotted name that `text` starts with; anything may stand between quotes.
fn name_length(text: &str) -> usize {
    let mut open_quote = None;
    let mut is_escaped = false;
    let ends_name = |c: char| {
        match (open_quote, c) {
            (Some('"'), _) if is_escaped || c == '\\' => is_escaped = !is_escaped,
            (Some(quote), _) => open_quote = (c != quote).then_some(quote),
            (None, '"' | '\'') => open_quote = Some(c),
            (None, _) => return !(c.is_alphanumeric() || c == '_' || c == '.'),
        }
        false
    };
    text.find(ends_name).unwrap_or(text.len())
}
