//! Finds quests that cannot be started, stages that cannot be passed, and quests that cannot be handed in.

use std::collections::BTreeSet;

use tickrealm_content::{Mention, Review, prelude::*};
use tickrealm_core::prelude::*;

use crate::{
    dialogue::{Dialogue, Speaks},
    prelude::*,
};

/// What can come about in the game. In doubt, such as over a condition, it can.
#[derive(Clone)]
struct Possible<'a> {
    content: &'a Content,
    blueprints: BTreeSet<Id<Blueprint>>,
    quests: BTreeSet<Id<Quest>>,
}

impl<'a> Possible<'a> {
    fn new(review: &Review<'a>) -> Self {
        let (world, content) = (review.world(), review.content());
        let mut placed = world.try_query::<&FromBlueprint>();
        let mut blueprints: BTreeSet<_> =
            placed.iter_mut().flat_map(|it| it.iter(world)).map(|it| it.0).collect();
        let mut spawns = review.mentions("spawn");
        // What a legend places is in the world already.
        spawns.retain(|it| !matches!(it.path.first(), Some(&"tiles" | &"edges")));
        spawns.extend(review.mentions("Spawn"));
        blueprints.extend(review.ids::<Blueprint>().filter(|&id| {
            content.group_of(id) == Some("players")
                || spawns.iter().any(|it| it.may_name(content.id_text(id)))
        }));

        let mut possible = Self { content, blueprints, quests: BTreeSet::new() };
        let (starts, states) = (review.mentions("StartQuest"), review.mentions("QuestIs"));
        while let Some(quest) = review.ids::<Quest>().find(|&quest| {
            !possible.quests.contains(&quest)
                && possible.does(&starts, content.id_text(quest))
                && possible.unmet(&states, quest).is_none()
        }) {
            possible.quests.insert(quest);
        }
        possible
    }

    /// Whether one of `effects` has `name`, in a place that players can come to.
    fn does(&self, effects: &[Mention], name: &str) -> bool {
        effects.iter().filter(|it| it.may_name(name)).any(|effect| {
            let is_heard = |dialogue: Id<Dialogue>| {
                let speaks =
                    |&id| self.content.get::<Speaks>(id).is_some_and(|it| it.0 == dialogue);
                let nodes = self.content.get::<Dialogue>(dialogue).map(Dialogue::reachable);
                self.blueprints.iter().any(speaks)
                    && nodes.zip(effect.path.get(1)).is_none_or(|(all, node)| all.contains(node))
            };
            effect.owner::<Quest>().is_none_or(|it| self.quests.contains(&it))
                && effect.owner::<Blueprint>().is_none_or(|it| self.blueprints.contains(&it))
                && effect.owner::<Dialogue>().is_none_or(is_heard)
        })
    }

    /// A requirement of `quest` that another be begun, which cannot be.
    fn unmet<'m>(&self, states: &'m [Mention<'a>], quest: Id<Quest>) -> Option<&'m Mention<'a>> {
        states.iter().find(|it| {
            let other = it.string.and_then(|id| self.content.id::<Quest>(id));
            it.owner() == Some(quest)
                && it.path == ["requires"]
                && it.second != Some("NotStarted")
                && other.is_some_and(|other| !self.quests.contains(&other))
        })
    }

    /// Why `happening` never does, and the remedy.
    fn hindrance(&self, review: &Review, happening: &Happening) -> Option<(String, String)> {
        let content = self.content;
        let lacks = |word: &str, name: &str, counts: fn(&Mention) -> bool| {
            let mut mentions = review.mentions(word);
            mentions.retain(counts);
            !self.does(&mentions, name)
        };
        let effect = |word: &str, name: &str| {
            lacks(word, name, |it| it.path.last() != Some(&"on")).then(|| {
                let help = format!("add the effect `{word}` where a player can set it off");
                (format!("nothing does `{word}` with {name:?}"), help)
            })
        };
        match happening {
            &(Happening::Kill(id) | Happening::Talk(id) | Happening::Interact(id))
                if !self.blueprints.contains(&id) =>
            {
                let help = "put it on a map, or have something spawn it";
                Some((format!("`{}` is never spawned", content.id_text(id)), help.to_owned()))
            }
            &Happening::Talk(id) if content.get::<Speaks>(id).is_none() => {
                let help = "give it a `dialogue`";
                Some((format!("`{}` has nothing to say", content.id_text(id)), help.to_owned()))
            }
            &Happening::Gather(item) => {
                let item = content.id_text(item);
                lacks("item", item, |it| it.path.first() == Some(&"gather")).then(|| {
                    let help = "put something on a map that has it among its `yields`";
                    (format!("nothing in the world yields `{item}`"), help.to_owned())
                })
            }
            Happening::Signal(name) => effect("Signal", name),
            Happening::Timer(name) => effect("StartTimer", name),
            _ => None,
        }
    }
}

pub(super) fn review_quests(review: &mut Review) {
    let (content, possible) = (review.content(), Possible::new(review));
    let (states, completions) = (review.mentions("QuestIs"), review.mentions("CompleteQuest"));
    for (id, quest) in content.iter::<Quest>() {
        let name = content.id_text(id);
        if let Some(state) = possible.unmet(&states, id) {
            let other = state.string.unwrap_or_default();
            let message = format!("quest `{name}` requires `{other}`, which can never be started");
            review.report(state.place, message, "mend that one, or drop the requirement");
        } else if !possible.quests.contains(&id) {
            let message =
                format!("the stages of quest `{name}` are unreachable: nothing starts it");
            let help = format!("add `StartQuest({name:?})` where a player can set it off");
            review.report(review.place(id, &[]), message, help);
        }
        // The rest is judged as if that were mended, so that one slip is not reported many times.
        let mut possible = possible.clone();
        possible.quests.insert(id);
        for (stage, goals) in quest.stages.iter().map(|it| &it.goals).enumerate() {
            for (goal, on) in goals.iter().map(|it| it.on.as_ref()).enumerate() {
                let Some((why, help)) = on.and_then(|on| possible.hindrance(review, on)) else {
                    continue;
                };
                let path = ["stages", &stage.to_string(), "goals", &goal.to_string(), "on"];
                let message = format!(
                    "all after stage {} of quest `{name}` is unreachable: {why}",
                    stage + 1
                );
                review.report(review.place(id, &path), message, help);
            }
        }
        if quest.hand_in.is_some() && !possible.does(&completions, name) {
            let help = format!("add `CompleteQuest({name:?})` to a dialogue, or remove `hand_in`");
            let message = format!("quest `{name}` can never be handed in");
            review.report(review.place(id, &["hand_in"]), message, help);
        }
    }
}
