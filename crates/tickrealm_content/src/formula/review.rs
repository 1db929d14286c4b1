//! Finds values that formulas read and nothing sets, and `Cancel` with a name that nothing has.

use std::collections::BTreeSet;

use crate::{
    Review,
    span::is_word_char,
    tokens::{tokens, unquoted},
};

/// The terms whose keys are free, so that a slip in one still loads.
const KEYED: [&str; 3] = ["value", "world", "event"];

pub(super) fn review_values(review: &mut Review) {
    let strings: Vec<_> = review.definitions().flat_map(tokens).filter_map(unquoted).collect();
    // A plain string may name a flag, a key of `data` or a field of a screen. A script may set any name that it holds.
    let mut given: BTreeSet<_> = strings.iter().copied().collect();
    given.extend(review.text_files().flat_map(|it| it.split(|it| !is_word_char(it))));
    given.extend(review.content().schema.logic.events.values().copied().flatten().copied());
    let changes = ["Set", "Add"].into_iter().flat_map(|word| review.mentions(word));
    let set: BTreeSet<_> = changes.filter_map(|it| it.string).flat_map(keys).collect();

    for (term, key) in strings.iter().copied().flat_map(keys) {
        if !given.contains(key) && !set.contains(&(term, key)) {
            let same_term = set.iter().filter(|it| it.0 == term).map(|it| it.1);
            let known: Vec<_> = same_term.chain(given.iter().copied()).collect();
            let help = review.suggestion(key, &known, "add a `Set` or an `Add` for it");
            review.report(key, format!("nothing sets `{term}.{key}`"), help);
        }
    }
    for cancel in review.mentions("Cancel") {
        if let Some(name) = cancel.string
            && strings.iter().filter(|&&it| it == name).count() == 1
            && review.text_files().all(|it| !it.contains(&format!("{name:?}")))
        {
            let others: Vec<_> = strings.iter().copied().filter(|&it| it != name).collect();
            let help =
                review.suggestion(name, &others, "give that name to an `After` or a `Repeat`");
            review.report(cancel.place, format!("no effects wait under the name `{name}`"), help);
        }
    }
}

/// Each `TERM.KEY` in a formula or in the placeholders of a text.
fn keys(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let paths = text.split(|it| !is_word_char(it) && it != '.');
    paths.filter_map(|path| {
        let (rest, key) = path.rsplit_once('.')?;
        let term = rest.rsplit('.').next()?;
        (KEYED.contains(&term) && key.starts_with(|it: char| it.is_lowercase()))
            .then_some((term, key))
    })
}
