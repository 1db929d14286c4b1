//! Finds uses of a name, such as an effect's, by searching the text of content. Parsed effects are opaque
//! and may be in any plugin's section or in a script, but they are written the same way everywhere.

use tickrealm_core::prelude::*;

use crate::tokens::{tokens, unquoted};

/// One place where content writes `word(…)` or `word: …`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mention<'a> {
    /// The word as a slice of the file's text. Pass it to [`Review::report`](crate::Review::report).
    pub place: &'a str,
    /// The fields, map keys and calls that enclose it, outermost first.
    pub path: Vec<&'a str>,
    /// Its value or first argument, if that is a string literal. A script may compute it instead.
    pub string: Option<&'a str>,
    /// Its second argument, if the first is a string literal.
    pub second: Option<&'a str>,
    /// Its arguments, if all are whole numbers.
    pub numbers: Vec<i64>,
    owner: (&'static str, u32),
}

impl Mention<'_> {
    /// The definition that has it, if that is of kind `K`.
    pub fn owner<K: ContentKind>(&self) -> Option<Id<K>> {
        (self.owner.0 == K::NAME).then(|| Id::from_index(self.owner.1))
    }

    /// Whether its value is `name`, or is not a string literal and so might be.
    pub fn may_name(&self, name: &str) -> bool {
        self.string.is_none_or(|string| string == name)
    }
}

pub(crate) fn find<'a>(
    word: &str,
    text: &'a str,
    owner: (&'static str, u32),
    found: &mut Vec<Mention<'a>>,
) {
    if !text.contains(word) {
        return;
    }
    let tokens: Vec<_> = tokens(text).collect();
    // `depths` has the length of the path at each open bracket.
    let (mut path, mut depths) = (Vec::new(), Vec::new());
    for (at, &token) in tokens.iter().enumerate() {
        let ahead = |by: usize| tokens.get(at + by).copied().unwrap_or_default();
        match token {
            "(" | "[" | "{" => depths.push(path.len()),
            ")" | "]" | "}" => path.truncate(depths.pop().unwrap_or(0)),
            "," | ";" => path.truncate(depths.last().copied().unwrap_or(0)),
            _ if token != ":" && matches!(ahead(1), "(" | ":") => {
                if token == word {
                    let is_plain = matches!(ahead(3), "," | ")") && !ahead(2).contains('\\');
                    let string = unquoted(ahead(2)).filter(|_| is_plain);
                    let second = (string.is_some() && ahead(3) == ",").then(|| ahead(4));
                    let (place, path) = (token, path.clone());
                    let numbers = numbers(&tokens[at + 1..]).unwrap_or_default();
                    found.push(Mention { place, path, string, second, numbers, owner });
                }
                path.push(unquoted(token).unwrap_or(token));
            }
            _ => {}
        }
    }
}

/// The whole numbers with which `tokens` begin, if nothing else comes before the first closing bracket.
fn numbers(tokens: &[&str]) -> Option<Vec<i64>> {
    let (mut numbers, mut sign) = (Vec::new(), 1);
    for &token in tokens.iter().take_while(|&&it| it != ")") {
        match token {
            "(" | "[" | "]" | "," => sign = 1,
            "-" => sign = -1,
            _ => numbers.push(sign * token.replace('_', "").parse::<i64>().ok()?),
        }
    }
    Some(numbers)
}
