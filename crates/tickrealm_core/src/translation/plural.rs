//! Evaluates gettext's `Plural-Forms` header, which holds an expression in C.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// This also bounds the depth of the recursion. The longest rules in use are about 250 bytes.
const MAX_BYTES: usize = 500;
const MAX_FORMS: usize = 10;

type Operator = (&'static str, u8, fn(u64, u64) -> u64);

/// With their precedence. One that starts with another comes first.
const OPERATORS: [Operator; 13] = [
    ("||", 1, |a, b| (a != 0 || b != 0).into()),
    ("&&", 2, |a, b| (a != 0 && b != 0).into()),
    ("==", 3, |a, b| (a == b).into()),
    ("!=", 3, |a, b| (a != b).into()),
    ("<=", 4, |a, b| (a <= b).into()),
    (">=", 4, |a, b| (a >= b).into()),
    ("<", 4, |a, b| (a < b).into()),
    (">", 4, |a, b| (a > b).into()),
    ("+", 5, u64::wrapping_add),
    ("-", 5, u64::wrapping_sub),
    ("*", 6, u64::wrapping_mul),
    ("/", 6, |a, b| a.checked_div(b).unwrap_or(0)),
    ("%", 6, |a, b| a.checked_rem(b).unwrap_or(0)),
];

/// Chooses a language's plural form for a count. It is parsed from text such as `nplurals=2; plural=(n != 1);`, which
/// is the default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PluralRule {
    forms: usize,
    expression: String,
}

impl Default for PluralRule {
    fn default() -> Self {
        Self { forms: 2, expression: "n!=1".to_owned() }
    }
}

impl PluralRule {
    /// How many forms the language has.
    pub fn forms(&self) -> usize {
        self.forms
    }

    /// The form for `count`, from 0.
    pub fn form(&self, count: u64) -> usize {
        self.evaluate(count).unwrap_or(0)
    }

    fn evaluate(&self, n: u64) -> Option<usize> {
        let rest = Some(&*self.expression).filter(|it| it.len() <= MAX_BYTES)?;
        let mut evaluator = Evaluator { rest, n };
        let form = evaluator.conditional().filter(|_| evaluator.rest.is_empty())?;
        form.try_into().ok().filter(|&it| it < self.forms)
    }
}

impl FromStr for PluralRule {
    type Err = String;

    fn from_str(header: &str) -> Result<Self, String> {
        let header: String = header.split_whitespace().collect();
        let field = |name| header.split(';').find_map(|it| it.strip_prefix(name));
        let forms = field("nplurals=").and_then(|it| it.parse().ok());
        let forms = forms.filter(|it| (1..=MAX_FORMS).contains(it));
        let forms = forms.ok_or(format!("`nplurals` must be from 1 to {MAX_FORMS}"))?;
        let rule = Self { forms, expression: field("plural=").unwrap_or_default().to_owned() };
        match (0..=200).all(|n| rule.evaluate(n).is_some()) {
            true => Ok(rule),
            false => Err(format!(
                "`plural` must be an expression of at most {MAX_BYTES} bytes that gives a number below {forms}"
            )),
        }
    }
}

struct Evaluator<'a> {
    rest: &'a str,
    n: u64,
}

impl Evaluator<'_> {
    fn take(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(token)?;
        Some(())
    }

    fn conditional(&mut self) -> Option<u64> {
        let test = self.binary(0)?;
        if self.take("?").is_none() {
            return Some(test);
        }
        let (yes, (), no) = (self.conditional()?, self.take(":")?, self.conditional()?);
        Some(if test != 0 { yes } else { no })
    }

    /// Reads operands for as long as the operators between them bind tighter than `outer`.
    fn binary(&mut self, outer: u8) -> Option<u64> {
        let mut value = self.operand()?;
        while let Some(&(token, precedence, apply)) =
            OPERATORS.iter().find(|it| self.rest.starts_with(it.0)).filter(|it| it.1 > outer)
        {
            self.take(token)?;
            value = apply(value, self.binary(precedence)?);
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<u64> {
        if self.take("n").is_some() {
            Some(self.n)
        } else if self.take("!").is_some() {
            Some((self.operand()? == 0).into())
        } else if self.take("(").is_some() {
            let value = self.conditional()?;
            self.take(")").map(|()| value)
        } else {
            let rest = self.rest.trim_start_matches(|it: char| it.is_ascii_digit());
            let digits = std::mem::replace(&mut self.rest, rest).strip_suffix(rest)?;
            digits.parse().ok()
        }
    }
}
