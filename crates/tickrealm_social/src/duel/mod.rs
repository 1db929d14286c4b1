//! Duels: a fight between two players in an arena of their own, under rules and for stakes that both have accepted.
//!
//! Only each player's stake is saved, and it stays with them until one transaction pays the winner. So after a crash
//! there is no duel, and each gets their own back.

mod fight;
mod rules;
mod stake;
mod terms;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::{InstanceTemplate, prelude::*};

pub use self::{
    fight::Dueling,
    rules::DuelRule,
    stake::{Stake, StakeLine},
    terms::{DuelScreen, DuelView},
};
use crate::players::other_than;

/// The rules of duels. Times are in ticks.
#[derive(Resource, Clone, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DuelSettings {
    /// The instance that each duel's arena is a copy of. Without this, the game has no duels.
    pub arena: Option<Id<InstanceTemplate>>,
    /// The two tiles on which the players start, as tiles of the arena's original. Without this, both start at its
    /// entrance.
    pub starts: Option<(Tile, Tile)>,
    /// The most stacks that each player may stake. At 0 there are no stakes. Default 12.
    pub stake_slots: u16,
    /// How long a challenge can be answered. Until then, the challenger cannot challenge anyone else. Default 50.
    pub challenge_ticks: u32,
    /// How long the players wait in the arena before they may hurt each other. Default 5.
    pub countdown_ticks: u32,
    /// The longest that a fight lasts. It is then a draw. Default 1,000.
    pub fight_ticks: u32,
}

impl Default for DuelSettings {
    fn default() -> Self {
        Self {
            arena: None,
            starts: None,
            stake_slots: 12,
            challenge_ticks: 50,
            countdown_ticks: 5,
            fight_ticks: 1_000,
        }
    }
}

impl Settings for DuelSettings {
    fn check(&self, check: &mut Check) {
        check.within("stake_slots", self.stake_slots, 0..=56);
        check.at_least("fight_ticks", self.fight_ticks, 1);
        let arena = self.arena.and_then(|it| check.content().get::<InstanceTemplate>(it));
        if arena
            .zip(self.starts)
            .is_some_and(|(arena, starts)| !arena.contains(starts.0) || !arena.contains(starts.1))
        {
            check.fail("starts", "both tiles must lie in the arena's instance");
        }
    }
}

/// Action: something done about a duel. Closing the screen of terms declines it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DuelAction {
    /// Challenges the player with this name, or answers their challenge. They must be within 15 tiles.
    Challenge(String),
    /// Turns a rule on or off.
    SetRule(Id<DuelRule>, bool),
    /// Stakes up to this many of what is in a slot.
    Stake(InventoryItem, u32),
    /// Takes back up to this many from a slot of the stake.
    Unstake(usize, u32),
    /// Accepts the terms as they stood at this [revision](DuelScreen::revision).
    Accept(u64),
    /// Gives up the fight.
    Forfeit,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<DuelSettings>("duels")
        .declare_action(
            "social.duel",
            "Challenges to a duel, sets or accepts its terms, or gives up.",
            handle,
        )
        .add_plugins((rules::plugin, stake::plugin, terms::plugin, fight::plugin));
}

fn handle(
    In(Request { player, action, .. }): In<Request<DuelAction>>,
    world: &mut World,
) -> Verdict {
    match action {
        DuelAction::Challenge(name) => {
            terms::challenge(world, player, other_than(world, player, &name)?)
        }
        DuelAction::SetRule(rule, is_on) => terms::change(world, player, |world, rules| {
            rules::set(world.resource(), rules, rule, is_on)
        }),
        DuelAction::Stake(held, count) => {
            terms::change(world, player, |world, _| stake::add(world, player, held, count))
        }
        DuelAction::Unstake(slot, count) => {
            terms::change(world, player, |world, _| stake::take_back(world, player, slot, count))
        }
        DuelAction::Accept(revision) => terms::accept(world, player, revision),
        DuelAction::Forfeit => fight::forfeit(world, player),
    }
}
