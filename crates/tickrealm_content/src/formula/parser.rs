//! Reads the text of a formula.

use std::iter::Peekable;

use super::{
    Path,
    expression::{Expression, Function},
};
use crate::{prelude::*, span::is_word_char};

const MAX_BYTES: usize = 1_000;
const MAX_DEPTH: usize = 32;

/// Each operator between two values, with how tightly it binds.
const OPERATORS: [(&str, u8, Function); 13] = [
    ("||", 1, Function::Or),
    ("&&", 2, Function::And),
    ("==", 3, Function::Equal),
    ("!=", 3, Function::Unequal),
    ("<=", 3, Function::AtMost),
    (">=", 3, Function::AtLeast),
    ("<", 3, Function::Less),
    (">", 3, Function::Greater),
    ("+", 4, Function::Add),
    ("-", 4, Function::Subtract),
    ("*", 5, Function::Multiply),
    ("/", 5, Function::Divide),
    ("%", 5, Function::Remainder),
];

/// Each function, with the number of its arguments.
const FUNCTIONS: [(&str, usize, Function); 9] = [
    ("if", 3, Function::If),
    ("min", 2, Function::Min),
    ("max", 2, Function::Max),
    ("floor", 1, Function::Floor),
    ("ceil", 1, Function::Ceil),
    ("round", 1, Function::Round),
    ("abs", 1, Function::Abs),
    ("sqrt", 1, Function::Sqrt),
    ("roll", 2, Function::Roll),
];

pub(super) fn parse(text: &str) -> Result<Expression, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("a formula has at most {MAX_BYTES} bytes"));
    }
    let mut parser = Parser(tokens(text).peekable());
    let expression = parser.expression(0, 0)?;
    match parser.0.next() {
        None => Ok(expression),
        Some("=") => Err("a formula compares with `==`, not `=`".to_owned()),
        Some(extra) => {
            Err(format!("expected an operator such as `+` in the formula, not `{extra}`"))
        }
    }
}

/// Numbers, names, quoted texts and operators.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let length = match rest.chars().next()? {
            '\'' => rest[1..].find('\'').map(|end| end + 2),
            '0'..='9' => rest.find(|it| !is_word_char(it) && it != '.'),
            first if is_word_char(first) => rest.find(|it| !is_word_char(it)),
            symbol => {
                let operator = OPERATORS.iter().find(|it| rest.starts_with(it.0));
                Some(operator.map_or(symbol.len_utf8(), |it| it.0.len()))
            }
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    })
}

fn unquoted(token: &str) -> Option<&str> {
    token.strip_prefix('\'')?.strip_suffix('\'')
}

struct Parser<I: Iterator>(Peekable<I>);

impl<'a, I: Iterator<Item = &'a str>> Parser<I> {
    /// Reads on while operators bind more tightly than `binding`.
    fn expression(&mut self, binding: u8, depth: usize) -> Result<Expression, String> {
        let mut left = self.operand(depth)?;
        while let Some(&(_, tightness, function)) = self
            .0
            .peek()
            .and_then(|&next| OPERATORS.iter().find(|it| it.0 == next && it.1 > binding))
        {
            self.0.next();
            left = Expression::Call(function, vec![left, self.expression(tightness, depth)?]);
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Expression, String> {
        if depth >= MAX_DEPTH {
            return Err(format!(
                "the formula is nested deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        let constant = |value: FormulaValue| Ok(Expression::Constant(value));
        match self.0.next().ok_or("the formula ends too soon")? {
            "-" => Ok(Expression::Call(Function::Negate, vec![self.operand(depth + 1)?])),
            "!" => Ok(Expression::Call(Function::Not, vec![self.operand(depth + 1)?])),
            "(" => self.expression(0, depth + 1).and_then(|inner| self.close().map(|()| inner)),
            "true" => constant(true.into()),
            "false" => constant(false.into()),
            "nothing" => constant(FormulaValue::Nothing),
            text if text.starts_with('\'') => {
                constant(unquoted(text).ok_or("the formula lacks a closing `'`")?.to_owned().into())
            }
            number if number.starts_with(|it: char| it.is_ascii_digit()) => {
                let parsed = number.replace('_', "").parse::<f64>();
                constant(parsed.map_err(|_| format!("`{number}` is no number"))?.into())
            }
            name if !name.starts_with(is_word_char) => {
                Err(format!("expected a number or a term in the formula, not `{name}`"))
            }
            name if self.0.next_if_eq(&"(").is_some() => self.call(name, depth + 1),
            name => self.path(name),
        }
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Expression, String> {
        let &(_, count, function) = FUNCTIONS.iter().find(|it| it.0 == name).ok_or_else(|| {
            let known = FUNCTIONS.map(|it| it.0);
            let help = match tickrealm_core::closest_name(name, &known) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!(
                    "a term is written `{name}.NAME`, and the functions are {}",
                    known.join(", ")
                ),
            };
            format!("unknown function `{name}`; {help}")
        })?;
        let mut arguments = vec![self.expression(0, depth)?];
        while self.0.next_if_eq(&",").is_some() {
            arguments.push(self.expression(0, depth)?);
        }
        self.close()?;
        match arguments.len() == count {
            true => Ok(Expression::Call(function, arguments)),
            false => Err(format!("`{name}` takes {count} values, not {}", arguments.len())),
        }
    }

    fn path(&mut self, first: &'a str) -> Result<Expression, String> {
        let mut names = vec![first];
        while self.0.next_if_eq(&".").is_some() {
            let next =
                self.0.next().filter(|it| it.starts_with(|it| is_word_char(it) || it == '\''));
            let next =
                next.ok_or_else(|| format!("expected a name after `{}.`", names.join(".")))?;
            names.push(unquoted(next).unwrap_or(next));
        }
        Path::new(&names).map(Expression::Term)
    }

    fn close(&mut self) -> Result<(), String> {
        self.0
            .next_if_eq(&")")
            .map(drop)
            .ok_or_else(|| "the formula lacks a closing `)`".to_owned())
    }
}
