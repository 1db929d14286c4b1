//! Finds dialogue nodes that cannot be reached, and nodes from which the conversation can never end.

use std::collections::{BTreeMap, BTreeSet};

use tickrealm_content::Review;

use super::{BlueprintDialogue, Dialogue, DialogueNode};

impl DialogueNode {
    /// The nodes that can follow this one. `None` is the end of the conversation.
    fn successors(&self) -> impl Iterator<Item = Option<&str>> {
        let may_offer_none = self.responses.iter().all(|response| !response.when.is_empty());
        let answers = self.responses.iter().map(|response| response.next.as_deref());
        answers.chain(may_offer_none.then_some(self.next.as_deref()))
    }
}

impl Dialogue {
    /// The nodes that a conversation can reach, assuming that any condition may hold or fail.
    pub(crate) fn reachable(&self) -> BTreeSet<&str> {
        let last = self.start.iter().position(|opening| opening.when.is_empty()).unwrap_or(0);
        let openings = self.start.iter().take(last + 1).map(|opening| opening.node.as_str());
        flood_fill(openings.collect(), |name| {
            self.nodes.get(name).into_iter().flat_map(DialogueNode::successors).flatten().collect()
        })
    }

    /// The nodes that lead to the end, or to one of `exits`.
    fn ending<'a>(&'a self, mut exits: Vec<&'a str>) -> BTreeSet<&'a str> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (name, node) in &self.nodes {
            node.successors().for_each(|next| sources.entry(next).or_default().push(name.as_str()));
        }
        exits.extend(sources.remove(&None).unwrap_or_default());
        flood_fill(exits, |name| sources.get(&Some(name)).cloned().unwrap_or_default())
    }
}

fn flood_fill<'a>(
    mut open: Vec<&'a str>,
    next: impl Fn(&'a str) -> Vec<&'a str>,
) -> BTreeSet<&'a str> {
    let mut seen = BTreeSet::new();
    while let Some(name) = open.pop() {
        if seen.insert(name) {
            open.extend(next(name));
        }
    }
    seen
}

pub(super) fn review_dialogues(review: &mut Review) {
    let shops = review.mentions("OpenShop");
    let shops: BTreeSet<_> =
        shops.iter().filter_map(|it| Some((it.owner()?, *it.path.get(1)?))).collect();
    let spoken: BTreeSet<_> =
        review.content().iter::<BlueprintDialogue>().map(|it| it.1.0).collect();
    for (id, dialogue) in review.content().iter::<Dialogue>() {
        if !spoken.contains(&id) {
            let name = review.content().id_text(id);
            let help = format!("give a blueprint `dialogue: {name:?}`");
            review.report(review.place(id, &[]), format!("nobody speaks dialogue `{name}`"), help);
        }
        review_placeholders(review, review.place(id, &["nodes"]));
        // Opening a screen ends the conversation. `OpenBank` is written without brackets, so `mentions` does not find
        // it and the text is searched.
        let opens_screen = |name: &&str| {
            shops.contains(&(id, *name)) || review.place(id, &["nodes", name]).contains("OpenBank")
        };
        let (reachable, ending) = (dialogue.reachable(), dialogue.ending(Vec::new()));
        let exits = reachable.difference(&ending).copied().filter(opens_screen).collect();
        let ending = dialogue.ending(exits);
        for name in dialogue.nodes.keys().map(String::as_str) {
            let (problem, help) = if !reachable.contains(name) {
                (
                    "is never reached",
                    "lead to it from `start` or a `next` that can be taken, or remove it",
                )
            } else if !ending.contains(name) {
                (
                    "is a dead end: no answer from here on ends the talk",
                    "add a response with no `next`",
                )
            } else {
                continue;
            };
            let message =
                format!("node `{name}` of dialogue `{}` {problem}", review.content().id_text(id));
            review.report(review.place(id, &["nodes", name]), message, help);
        }
    }
}

/// Reports placeholders other than `{name}`, which players would see unreplaced.
fn review_placeholders<'a>(review: &mut Review<'a>, text: &'a str) {
    for word in text.split('{').skip(1).filter_map(|it| Some(it.split_once('}')?.0)) {
        if word != "name"
            && !word.is_empty()
            && word.chars().all(|it| it.is_alphabetic() || it == '_')
        {
            review.report(word, format!("`{{{word}}}` is not filled in"), "did you mean `{name}`?");
        }
    }
}
