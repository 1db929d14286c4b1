//! Finds flags that are tested and never set.

use std::collections::BTreeMap;

use crate::Review;

pub(super) fn review_flags(review: &mut Review) {
    let (tests, settings) = (review.mentions("Flag"), review.mentions("SetFlag"));
    // A script that works a name out may set any flag.
    let Some(set) = settings.iter().map(|it| it.string).collect::<Option<Vec<_>>>() else { return };
    let mut tested = BTreeMap::<_, usize>::new();
    tests.iter().filter_map(|it| it.string).for_each(|name| *tested.entry(name).or_default() += 1);

    // A script or a blueprint's `data` can set one too, so any other use of the name will do.
    let strings = review.strings();
    for test in &tests {
        if let Some(name) = test.string.filter(|name| strings.get(name) == tested.get(name)) {
            let help = review.suggestion(name, &set, "add `SetFlag` where a player can set it off");
            review.report(test.place, format!("nothing sets the flag `{name}`"), help);
        }
    }
}
