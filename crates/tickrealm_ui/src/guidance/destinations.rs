//! Works out where a player's quests lead.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_story::{QuestOffers, prelude::*};
use tickrealm_tiles::{passage_destination, prelude::*};

use crate::{client_spec, prelude::*};

/// A goal with both `find` and `near` points at things within this many tiles of `near`.
const NEAR: u32 = 12;

/// A place on the player's floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Destination {
    pub(crate) tile: Tile,
    /// What is to be found there, once it is in view.
    pub(crate) entity: Option<Entity>,
}

#[derive(Resource, Default)]
pub(crate) struct Guidance {
    /// The quest that the tracker shows. One that is not begun is a suggestion.
    pub(crate) quest: Option<Id<Quest>>,
    /// Where its nearest unmet goal is, or the stairs that lead there.
    pub(crate) goal: Option<Destination>,
    /// Those who start or end a quest, each with the id of their mark's model, and where the nearest is.
    pub(crate) marks: Vec<(Id<Blueprint>, &'static str, Option<Destination>)>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Guidance>().declare_system(
        client_spec(Phase::Logic, "ui.find_goals", "Finds where the player's quests lead."),
        update,
    );
}

/// What the map places, found when it is first asked for.
#[derive(Default)]
struct Placed {
    things: HashMap<Id<Blueprint>, Vec<Tile>>,
    /// Stairs and warps, each with where it leads.
    passages: Option<Vec<(Id<Blueprint>, Tile, Tile)>>,
}

#[derive(SystemParam)]
struct Finder<'w, 's> {
    placed: Local<'s, Placed>,
    in_view: Query<
        'w,
        's,
        (Entity, &'static FromBlueprint, &'static Position),
        (Without<Dying>, Without<Depleted>),
    >,
    map: Res<'w, WorldMap>,
    content: Res<'w, Content>,
}

impl Finder<'_, '_> {
    /// Content names tiles of the map, so in an instance the search is made on the map's original.
    fn find(
        &mut self,
        player: Tile,
        what: Option<Id<Blueprint>>,
        near: Option<Tile>,
    ) -> Option<Destination> {
        let here = Plot::original(player, &self.content);
        let mut found = self.locate(here, what, near)?;
        if found.tile.floor != here.floor {
            let (stairs, tile) = self.passage_toward(here, found.tile)?;
            found = self.locate(tile, Some(stairs), Some(tile))?;
        }
        found.tile = Plot::translate(found.tile, player, &self.content);
        Some(found).filter(|it| it.tile.floor == player.floor)
    }

    fn locate(
        &mut self,
        here: Tile,
        what: Option<Id<Blueprint>>,
        near: Option<Tile>,
    ) -> Option<Destination> {
        let is_wanted = |tile: Tile| near.is_none_or(|near| tile.distance(near) <= NEAR);
        let cost = |tile: Tile| (tile.floor.abs_diff(here.floor), flat_distance(tile, here));
        let seen = self.in_view.iter().filter(|it| Some(it.1.0) == what).map(|(entity, _, at)| {
            Destination { tile: Plot::original(at.tile(), &self.content), entity: Some(entity) }
        });
        let seen = seen.filter(|it| is_wanted(it.tile)).min_by_key(|it| cost(it.tile));
        let mut tile = || {
            let tiles = what.map(|what| {
                let all = || {
                    self.map
                        .placements()
                        .filter(|it| it.2.blueprint == what)
                        .map(|it| it.0)
                        .collect()
                };
                &*self.placed.things.entry(what).or_insert_with(all)
            });
            tiles
                .into_iter()
                .flatten()
                .copied()
                .filter(|&it| is_wanted(it))
                .min_by_key(|&it| cost(it))
                .or(near)
        };
        seen.or_else(|| Some(Destination { tile: tile()?, entity: None }))
    }

    /// The stairs on the floor of `here` that make for the shortest way toward the floor of `goal`.
    fn passage_toward(&mut self, here: Tile, goal: Tile) -> Option<(Id<Blueprint>, Tile)> {
        let passages = self.placed.passages.get_or_insert_with(|| {
            let each = self.map.placements().map(|(tile, _, it)| (it.blueprint, tile));
            each.filter_map(|(it, tile)| {
                Some((it, tile, passage_destination(it, tile, &self.content)?))
            })
            .collect()
        });
        let floors_left = |from: Tile| from.floor.abs_diff(goal.floor);
        let useful = passages.iter().filter(|(_, from, to)| {
            from.floor == here.floor && floors_left(*to) < floors_left(here)
        });
        let best = useful
            .min_by_key(|(_, from, to)| flat_distance(here, *from) + flat_distance(*to, goal));
        best.map(|it| (it.0, it.1))
    }
}

fn flat_distance(from: Tile, to: Tile) -> u32 {
    from.distance(to.on_floor(from.floor))
}

fn update(
    mut guidance: ResMut<Guidance>,
    mut finder: Finder,
    player: Single<(&Position, Option<&Journal>, Option<&QuestOffers>), With<LocalPlayer>>,
    (now, preferences): (Res<CurrentTick>, Res<InterfacePreferences>),
) {
    if finder.map.is_changed() {
        *finder.placed = default();
    } else if !now.is_changed() && !preferences.is_changed() {
        return;
    }
    let ((at, journal, offers), content, blank) =
        (*player, finder.content.clone(), Journal::default());
    let (here, journal, offers) =
        (at.tile(), journal.unwrap_or(&blank), offers.map_or(&[][..], |it| it));
    let (quest, open) = (|id| content.get::<Quest>(id), journal.open_quests());

    let ready = open.iter().filter(|&&id| journal.status(id, &content) == QuestStatus::Ready);
    let receivers = ready.filter_map(|&id| Some((quest(id)?.receiver()?, "icon_quest_ready")));
    let givers = offers.iter().filter_map(|&id| Some((quest(id)?.giver?, "icon_quest_offer")));
    guidance.marks.clear();
    for (who, mark) in receivers.chain(givers) {
        if guidance.marks.iter().all(|it| it.0 != who) {
            let found = finder.locate(Plot::original(here, &content), Some(who), None);
            guidance.marks.push((who, mark, found.filter(|it| it.tile.floor == here.floor)));
        }
    }

    let suggested = offers.first().copied().filter(|_| preferences.hints && open.is_empty());
    guidance.quest = journal.tracked().or(suggested);
    let targets = guidance.quest.and_then(|id| Some(targets(id, quest(id)?, journal, &content)));
    let found =
        targets.into_iter().flatten().filter_map(|(what, near)| finder.find(here, what, near));
    guidance.goal = found.min_by_key(|it| it.tile.distance(here));
}

/// The `find` and `near` of what is next to do in `quest`.
fn targets(
    id: Id<Quest>,
    quest: &Quest,
    journal: &Journal,
    content: &Content,
) -> Vec<(Option<Id<Blueprint>>, Option<Tile>)> {
    match (journal.progress(id), journal.stage(id, content)) {
        (None, _) => vec![(quest.giver, None)],
        (Some(_), None) => vec![(quest.receiver(), None)],
        (Some(progress), Some(stage)) => {
            let unmet = stage
                .goals
                .iter()
                .enumerate()
                .filter(|(at, goal)| progress.count(*at) < goal.count);
            unmet.map(|(_, goal)| (goal.find, goal.near)).collect()
        }
    }
}
