//! A parsed formula, and how it is worked out.

use std::cmp::Ordering;

use super::Path;
use crate::prelude::*;

/// Joining texts gives at most this many bytes.
const MAX_TEXT_BYTES: usize = 2_048;

pub(super) enum Expression {
    Constant(FormulaValue),
    Term(Path),
    Call(Function, Vec<Expression>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Or,
    And,
    Not,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    If,
    Min,
    Max,
    Floor,
    Ceil,
    Round,
    Abs,
    Sqrt,
    Roll,
}

impl Expression {
    pub(super) fn value(&self, scope: &Scope) -> FormulaValue {
        match self {
            Self::Constant(value) => value.clone(),
            Self::Term(path) => path.read(scope),
            // Elsewhere `nothing` counts as 0, but here the question is whether something is set.
            Self::Call(function @ (Function::Equal | Function::Unequal), sides)
                if sides.iter().any(|it| matches!(it, Self::Constant(FormulaValue::Nothing))) =>
            {
                let is_unset = sides.iter().all(|it| it.value(scope) == FormulaValue::Nothing);
                (is_unset == (*function == Function::Equal)).into()
            }
            Self::Call(function, arguments) => {
                function.apply(|at| arguments[at].value(scope), scope)
            }
        }
    }

    pub(super) fn check(&self, check: &mut Check) {
        match self {
            Self::Constant(_) => {}
            Self::Term(path) => path.check(check),
            Self::Call(_, arguments) => arguments.iter().for_each(|it| it.check(check)),
        }
    }
}

impl Function {
    fn apply(self, value: impl Fn(usize) -> FormulaValue, scope: &Scope) -> FormulaValue {
        let (number, is_true) = (|at| value(at).number(), |at| value(at).is_true());
        let order = || compare(&value(0), &value(1));
        match self {
            Self::Or => (is_true(0) || is_true(1)).into(),
            Self::And => (is_true(0) && is_true(1)).into(),
            Self::Not => (!is_true(0)).into(),
            Self::Equal => order().is_eq().into(),
            Self::Unequal => order().is_ne().into(),
            Self::Less => order().is_lt().into(),
            Self::AtMost => order().is_le().into(),
            Self::Greater => order().is_gt().into(),
            Self::AtLeast => order().is_ge().into(),
            Self::Add => add(&value(0), &value(1)),
            Self::Subtract => (number(0) - number(1)).into(),
            Self::Multiply => (number(0) * number(1)).into(),
            Self::Divide => (number(0) / number(1)).into(),
            Self::Remainder => number(0).rem_euclid(number(1)).into(),
            Self::Negate => (-number(0)).into(),
            Self::If => value(if is_true(0) { 1 } else { 2 }),
            Self::Min => number(0).min(number(1)).into(),
            Self::Max => number(0).max(number(1)).into(),
            Self::Floor => number(0).floor().into(),
            Self::Ceil => number(0).ceil().into(),
            Self::Round => number(0).round().into(),
            Self::Abs => number(0).abs().into(),
            Self::Sqrt => number(0).sqrt().into(),
            Self::Roll => {
                let (least, most) = (number(0).floor(), number(1).floor());
                (least + f64::from(scope.dice().roll(0..=(most - least) as u32))).into()
            }
        }
    }
}

/// Both values as text, if either is one.
fn texts(one: &FormulaValue, other: &FormulaValue) -> Option<(String, String)> {
    let written = |value: &FormulaValue| match value {
        FormulaValue::Nothing => String::new(),
        value => value.number().to_string(),
    };
    match (one.text(), other.text()) {
        (None, None) => None,
        (first, second) => {
            Some((first.unwrap_or_else(|| written(one)), second.unwrap_or_else(|| written(other))))
        }
    }
}

fn compare(one: &FormulaValue, other: &FormulaValue) -> Ordering {
    match texts(one, other) {
        Some((one, other)) => one.cmp(&other),
        None => one.number().partial_cmp(&other.number()).unwrap_or(Ordering::Equal),
    }
}

fn add(one: &FormulaValue, other: &FormulaValue) -> FormulaValue {
    let Some((mut text, rest)) = texts(one, other) else {
        return (one.number() + other.number()).into();
    };
    text.push_str(&rest);
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    text.into()
}
