//! Finds flags that are tested and never set.

use std::collections::BTreeSet;

use tickrealm_core::prelude::*;

use crate::{
    Review,
    tokens::{tokens, unquoted},
};

pub(super) fn review_flags(review: &mut Review) {
    let Some(set) = flags_set(review) else { return };
    let known: Vec<_> = set.iter().copied().collect();
    for test in review.mentions("Flag") {
        if let Some(name) = test.string.filter(|name| !set.contains(name)) {
            let help =
                review.suggestion(name, &known, "add `SetFlag` where a player can set it off");
            review.report(test.place, format!("nothing sets the flag `{name}`"), help);
        }
    }
}

/// The flags that content sets. `None` if a script computes a flag's name, and so may set any flag.
fn flags_set<'a>(review: &Review<'a>) -> Option<BTreeSet<&'a str>> {
    let effects = review.mentions("SetFlag").into_iter().filter(|it| it.second != Some("false"));
    let mut set = effects.map(|it| it.string).collect::<Option<BTreeSet<_>>>()?;
    set.extend(review.content().iter::<KeyValues>().flat_map(|it| it.1.keys()).map(String::as_str));
    let values = review.mentions("Set").into_iter().filter_map(|it| it.string);
    set.extend(values.filter_map(|it| Some(it.rsplit_once("value.")?.1)));
    for script in review.text_files() {
        for words in tokens(script).collect::<Vec<_>>().windows(5) {
            match *words {
                [_, ".", name, "=", next] if next != "=" => _ = set.insert(name),
                ["[", key, "]", "=", next] if next != "=" && key.starts_with('"') => {
                    set.extend(unquoted(key));
                }
                [_, _, "]", "=", "true"] => return None,
                _ => {}
            }
        }
    }
    Some(set)
}
