//! Tells each player which quests they can start, since only the server can test a quest's requirements.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::CanStart;
use crate::prelude::*;

/// A requirement can depend on anything, so they are tested again after about this many ticks.
const REFRESH_TICKS: u32 = 10;

/// The quests with a `giver` that a player can start, in the order of the journal. A player who never had any lacks it.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct QuestOffers(Vec<Id<Quest>>);

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "story.offers",
        "Finds the quests that each player can start.",
    );
    app.replicate::<QuestOffers>("story.quest_offers", Audience::Owner)
        .declare_system(spec.priority(31), refresh);
}

fn refresh(
    mut commands: Commands,
    world: &World,
    players: Query<
        (Entity, Ref<EntityId>, Option<Ref<Journal>>, Option<&QuestOffers>),
        With<Player>,
    >,
) {
    let (content, now) = (world.resource::<Content>(), *world.resource::<CurrentTick>());
    let mut quests: Vec<_> = content.iter::<Quest>().filter(|it| it.1.giver.is_some()).collect();
    if quests.is_empty() && !world.is_resource_changed::<Content>() {
        return;
    }
    quests.sort_by_key(|it| it.1.order);
    let dice = world.resource::<Random>().by_entity("story.offers", now);
    for (player, id, journal, before) in &players {
        let is_due =
            quests.is_empty() || id.is_added() || journal.is_some_and(|it| it.is_changed());
        if !is_due && !dice(*id).chance(1, REFRESH_TICKS) {
            continue;
        }
        let can_start = |&id: &Id<Quest>| CanStart(id).holds(world, world.entity(player));
        let offers: Vec<_> = quests.iter().map(|it| it.0).filter(can_start).collect();
        if before.map_or(&[][..], |it| it) != offers {
            commands.entity(player).insert(QuestOffers(offers));
        }
    }
}
