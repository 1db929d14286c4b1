//! Works out what can happen in a game, for content reviews. When in doubt, such as over a condition, it assumes that a
//! thing can happen.

use std::collections::{BTreeMap, BTreeSet};

use tickrealm_content::{Mention, Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::{prelude::*, spawn_mentions};

use crate::{
    dialogue::{BlueprintDialogue, Dialogue},
    prelude::*,
};

/// The uses of one effect or field that players can reach, each with the quest that must be started first, if any. They
/// are keyed by their first argument. An argument that a script computes could be anything, and is under `None`.
#[derive(Default)]
pub(crate) struct Uses<'a>(BTreeMap<Option<&'a str>, BTreeSet<Option<Id<Quest>>>>);

impl Uses<'_> {
    fn names(&self) -> Vec<&str> {
        self.0.keys().flatten().copied().collect()
    }
}

pub(crate) struct Reachable<'a> {
    content: &'a Content,
    blueprints: BTreeSet<Id<Blueprint>>,
    /// The nodes of each dialogue that someone in the world speaks.
    nodes: BTreeMap<Id<Dialogue>, BTreeSet<&'a str>>,
    pub(crate) quests: BTreeSet<Id<Quest>>,
    /// For each quest, the other quests that must have been started first.
    pub(crate) requirements: BTreeMap<Id<Quest>, Vec<(Id<Quest>, Mention<'a>)>>,
    yields: Uses<'a>,
    signals: Uses<'a>,
    timers: Uses<'a>,
    stations: Uses<'a>,
    fighters: BTreeSet<Id<Blueprint>>,
    blueprints_without_verbs: BTreeSet<Id<Blueprint>>,
}

impl<'a> Reachable<'a> {
    pub(crate) fn new(review: &Review<'a>) -> Self {
        let (content, blueprints) = (review.content(), spawnable_blueprints(review));
        let spoken: BTreeSet<_> = blueprints
            .iter()
            .filter_map(|&id| Some(content.get::<BlueprintDialogue>(id)?.0))
            .collect();
        let nodes = spoken
            .into_iter()
            .filter_map(|id| Some((id, content.get::<Dialogue>(id)?.reachable())));
        let mut requirements = BTreeMap::<_, Vec<_>>::new();
        for state in review.mentions("QuestIs") {
            if let Some((quest, other)) =
                state.owner().zip(state.string.and_then(|id| content.id(id)))
                && state.path == ["requires"]
                && state.second != Some("NotStarted")
            {
                requirements.entry(quest).or_default().push((other, state));
            }
        }
        let mut reachable = Self {
            content,
            blueprints,
            nodes: nodes.collect(),
            quests: BTreeSet::new(),
            requirements,
            yields: Uses::default(),
            signals: Uses::default(),
            timers: Uses::default(),
            stations: Uses::default(),
            fighters: review.mentions("combat").iter().filter_map(Mention::owner).collect(),
            blueprints_without_verbs: Verbs::blueprints_without_verbs(review.world()),
        };
        let effects =
            |word| review.mentions(word).into_iter().filter(|it| it.path.last() != Some(&"on"));
        let yields =
            review.mentions("item").into_iter().filter(|it| it.path.first() == Some(&"gather"));
        (reachable.yields, reachable.signals, reachable.timers) = (
            reachable.uses(yields),
            reachable.uses(effects("Signal").chain(effects("SignalRealm"))),
            reachable.uses(effects("StartTimer")),
        );
        let stations = review.mentions("station").into_iter();
        reachable.stations =
            reachable.uses(stations.filter(|it| it.owner::<Blueprint>().is_some()));
        reachable.find_startable_quests(review);
        reachable
    }

    pub(crate) fn uses(&self, mentions: impl IntoIterator<Item = Mention<'a>>) -> Uses<'a> {
        let mut uses = Uses::default();
        for mention in mentions {
            let is_node_reachable = |dialogue| {
                let nodes = self.nodes.get(&dialogue);
                nodes.is_some_and(|all| mention.path.get(1).is_none_or(|node| all.contains(node)))
            };
            if mention.owner().is_none_or(|it| self.blueprints.contains(&it))
                && mention.owner().is_none_or(is_node_reachable)
            {
                uses.0.entry(mention.string).or_default().insert(mention.owner());
            }
        }
        uses
    }

    /// Finds the quests that can be started. A quest is rechecked only when one that it depends on is found startable.
    fn find_startable_quests(&mut self, review: &Review<'a>) {
        let starts = self.uses(review.mentions("StartQuest"));
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        for quest in review.ids::<Quest>() {
            let required = self.requirements.get(&quest).into_iter().flatten().map(|it| it.0);
            let starters = [Some(self.content.id_text(quest)), None]
                .into_iter()
                .filter_map(|it| starts.0.get(&it));
            for other in required.chain(starters.flatten().flatten().copied()) {
                waiting.entry(other).or_default().push(quest);
            }
        }
        let mut due: Vec<_> = review.ids::<Quest>().collect();
        while let Some(quest) = due.pop() {
            if !self.quests.contains(&quest)
                && self.is_used(&starts, self.content.id_text(quest), None)
                && self.unmet_requirement(quest).is_none()
            {
                self.quests.insert(quest);
                due.extend(waiting.remove(&quest).unwrap_or_default());
            }
        }
    }

    /// Whether a reachable entry of `uses` has the argument `name`, assuming that the quest `begun` is started.
    pub(crate) fn is_used(&self, uses: &Uses, name: &str, begun: Option<Id<Quest>>) -> bool {
        let mut owners = [Some(name), None].into_iter().filter_map(|it| uses.0.get(&it)).flatten();
        owners.any(|&owner| owner == begun || owner.is_none_or(|it| self.quests.contains(&it)))
    }

    /// A requirement of `quest` on another quest that can never be started.
    pub(crate) fn unmet_requirement(&self, quest: Id<Quest>) -> Option<&Mention<'a>> {
        self.requirements
            .get(&quest)?
            .iter()
            .find(|it| !self.quests.contains(&it.0))
            .map(|it| &it.1)
    }

    /// If `happening` can never occur, the reason and a suggested fix.
    pub(crate) fn why_impossible(
        &self,
        review: &mut Review,
        happening: &Happening,
        begun: Option<Id<Quest>>,
    ) -> Option<(String, String)> {
        let content = self.content;
        let mut effect = |uses: &Uses, word: &str, name: &str| {
            (!self.is_used(uses, name, begun)).then(|| {
                let help = format!("add the effect `{word}` where a player can set it off");
                let others: Vec<_> = uses.names().into_iter().filter(|&it| it != name).collect();
                (
                    format!("nothing does `{word}` with {name:?}"),
                    review.suggestion(name, &others, &help),
                )
            })
        };
        match happening {
            &(Happening::Kill(id) | Happening::Talk(id) | Happening::Interact(id))
                if !self.blueprints.contains(&id) =>
            {
                let help = "put it on a map, or have something spawn it";
                Some((format!("`{}` is never spawned", content.id_text(id)), help.to_owned()))
            }
            &Happening::Talk(id) if content.get::<BlueprintDialogue>(id).is_none() => {
                let help = "give it a `dialogue`";
                Some((format!("`{}` has nothing to say", content.id_text(id)), help.to_owned()))
            }
            &Happening::Kill(id)
                if !self.fighters.contains(&id)
                    && !matches!(content.group_of(id), Some("mobs" | "players")) =>
            {
                let help = "give it `combat`";
                Some((format!("`{}` cannot be attacked", content.id_text(id)), help.to_owned()))
            }
            &Happening::Interact(id)
                if self.blueprints_without_verbs.contains(&id) && !self.fighters.contains(&id) =>
            {
                let help = "give it a `use_verb`";
                Some((format!("nothing can be done to `{}`", content.id_text(id)), help.to_owned()))
            }
            &Happening::Make(recipe) => {
                let station = content.id_text(content.get::<Recipe>(recipe)?.station?);
                (!self.is_used(&self.stations, station, begun)).then(|| {
                    let help = format!("put something with `station: {station:?}` on a map");
                    (format!("nothing in the world is the station `{station}`"), help)
                })
            }
            &(Happening::Enter(id) | Happening::Leave(id)) => {
                is_all_blocked(content.get(id)?, review.world().resource()).then(|| {
                    let why = format!("nobody can stand in the region `{}`", content.id_text(id));
                    (why, "move it onto walkable ground".to_owned())
                })
            }
            &Happening::Gather(item) => {
                let item = content.id_text(item);
                (!self.is_used(&self.yields, item, begun)).then(|| {
                    let help = "put something on a map that has it among its `yields`";
                    (format!("nothing in the world yields `{item}`"), help.to_owned())
                })
            }
            Happening::Signal(name) => effect(&self.signals, "Signal", name),
            Happening::Timer(name) => effect(&self.timers, "StartTimer", name),
            _ => None,
        }
    }
}

/// Whether no tile of `region` is walkable. A very large region is assumed to have one.
fn is_all_blocked(region: &Region, collision: &Collision) -> bool {
    const MAX_TILES: usize = 10_000;
    let Region { from, to, .. } = *region;
    let tiles = (from.x..=to.0).flat_map(|x| (from.z..=to.1).map(move |z| Tile { x, z, ..from }));
    tiles.enumerate().all(|(number, tile)| number < MAX_TILES && !collision.is_walkable(tile))
}

/// The blueprints that are in the world, or that something may spawn.
fn spawnable_blueprints(review: &Review) -> BTreeSet<Id<Blueprint>> {
    let (world, content) = (review.world(), review.content());
    let mut placed = world.try_query::<&FromBlueprint>();
    let mut blueprints: BTreeSet<_> =
        placed.iter_mut().flat_map(|it| it.iter(world)).map(|it| it.0).collect();
    let named: BTreeSet<_> = spawn_mentions(review).iter().map(|it| it.string).collect();
    blueprints.extend(review.ids::<Blueprint>().filter(|&id| {
        content.group_of(id) == Some("players")
            || content.id_text(id) == "headstone"
            || named.contains(&None)
            || named.contains(&Some(content.id_text(id)))
    }));
    blueprints
}
