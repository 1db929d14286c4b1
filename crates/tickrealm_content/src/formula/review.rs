//! Finds slips in the free names and the texts of formulas, which load whatever they are.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Review,
    span::is_word_char,
    tokens::{tokens, unquoted},
};

/// The terms whose keys are free, so that a slip in one still loads.
const KEYED: [&str; 5] = ["value", "world", "realm", "instance", "event"];

/// The terms that give an id, each with its kind.
const IDS: [(&str, &str); 9] = [
    ("blueprint", "blueprint"),
    ("item_id", "item"),
    ("event.item", "item"),
    ("event.skill", "skill"),
    ("event.recipe", "recipe"),
    ("event.region", "region"),
    ("event.quest", "quest"),
    ("event.ability", "ability"),
    ("event.status", "status"),
];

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
            let otherwise = match term {
                "event" => "use a value that the event has, or a field of the screen",
                "realm" => "add a `ChangeRealm` for it",
                _ => "add a `Set` or an `Add` for it",
            };
            let help = review.suggestion(key, &known, otherwise);
            review.report(key, format!("nothing sets `{term}.{key}`"), help);
        }
    }
    review_compared_ids(review, &strings);
    review_unread(review, &strings, &set);
    for cancel in review.mentions("Cancel") {
        if let Some(name) = cancel.string
            && strings.iter().filter(|&&it| it == name).count() == 1
            && review.text_files().all(|it| !it.contains(&format!("{name:?}")))
        {
            let others: Vec<_> = strings
                .iter()
                .copied()
                .filter(|&it| it != name && it.chars().all(is_word_char))
                .collect();
            let help =
                review.suggestion(name, &others, "give that name to an `After` or a `Repeat`");
            review.report(cancel.place, format!("no effects wait under the name `{name}`"), help);
        }
    }
}

/// A comparison such as `blueprint == 'rat'` never holds if the id is misspelt.
fn review_compared_ids<'a>(review: &mut Review<'a>, strings: &[&'a str]) {
    for formula in strings.iter().filter(|it| it.contains("= '") || it.contains("='")) {
        let pieces: Vec<_> = formula.split('\'').collect();
        for pair in pieces.chunks_exact(2) {
            let before = pair[0].trim_end();
            let Some(before) = before.strip_suffix("==").or(before.strip_suffix("!=")) else {
                continue;
            };
            let path = before
                .trim_end()
                .rsplit(|it| !is_word_char(it) && it != '.')
                .next()
                .unwrap_or_default();
            let term = ["me.", "source.", "target.", "owner."]
                .iter()
                .fold(path, |path, it| path.trim_start_matches(it));
            // A field of a screen may have the name of an event's value.
            let is_field = term.strip_prefix("event.").is_some_and(|it| strings.contains(&it));
            if let Some((_, kind)) =
                IDS.iter().find(|it| it.0 == term && !is_field && !pair[1].is_empty())
            {
                review.one_of(pair[1], kind, pair[1], &review.content().tables.ids(kind));
            }
        }
    }
}

/// A value that is mentioned only once, and is nearly another's name.
fn review_unread<'a>(
    review: &mut Review<'a>,
    strings: &[&'a str],
    set: &BTreeSet<(&'a str, &'a str)>,
) {
    let mut counts = BTreeMap::<_, u32>::new();
    strings.iter().copied().flat_map(keys).for_each(|it| *counts.entry(it).or_default() += 1);
    for &(term, key) in set.iter().filter(|it| counts.get(it) == Some(&1)) {
        let others: Vec<_> =
            counts.iter().filter(|it| it.0.0 == term && *it.1 > 1).map(|it| it.0.1).collect();
        let is_used = strings.contains(&key) || review.text_files().any(|it| it.contains(key));
        let help = if is_used { String::new() } else { review.suggestion(key, &others, "") };
        if help.starts_with("did you mean") {
            review.report(key, format!("nothing reads `{term}.{key}`"), help);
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
