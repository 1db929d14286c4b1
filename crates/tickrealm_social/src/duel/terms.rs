//! The challenge, and the screen on which both agree on rules and stakes.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::prelude::*;
use tickrealm_core::{IgnoreList, prelude::*};
use tickrealm_realm::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{DuelRule, DuelSettings, Dueling, StakeLine, fight, rules, stake};
use crate::{
    players::{about, all_with, find, name_of, offer_view, permit, show, tell},
    screens::declare_passing_screen,
};

const CHALLENGE_TILES: u8 = 15;

/// The challenge that a player can answer. Every player has one, if the game has duels.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct DuelView {
    /// The name of the latest player to challenge them, while that stands.
    pub challenger: Option<String>,
}

/// One player's side of the terms of a duel. Closing the screen declines it for both.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct DuelScreen {
    /// The other player.
    pub opponent: EntityId,
    /// Their name.
    pub opponent_name: String,
    /// Changes whenever a rule or a stake does, which also undoes both acceptances.
    pub revision: u64,
    /// The rules that are on.
    pub rules: Vec<Id<DuelRule>>,
    /// What this player stakes.
    pub stake: Vec<StakeLine>,
    /// What the opponent stakes.
    pub opponent_stake: Vec<StakeLine>,
    /// Whether this player has accepted this revision.
    pub accepted: bool,
    /// Whether the opponent has.
    pub opponent_accepted: bool,
}

/// Whom a player has challenged. They cannot challenge anyone else until it ends.
#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet")]
struct Challenging {
    opponent: EntityId,
    until: u64,
}

pub(super) fn plugin(app: &mut App) {
    let verb = Verb::new("social.challenge", "Challenges another player to a duel.", |it| {
        (it.target.contains::<Player>()
            && it.actor.contains::<DuelView>()
            && !it.actor.contains::<InInstance>())
        .then_some(translatable_verb("Challenge"))
    });
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.end_challenges",
        "Ends the challenges that nobody has answered.",
    );
    declare_passing_screen::<DuelScreen>(app, "social.duel_screen");
    offer_view::<DuelView>(app, "social.offer_duels", |world| {
        world.resource::<DuelSettings>().arena.is_some()
    });
    app.replicate::<DuelView>("social.duel_view", Audience::Owner)
        .declare_verb(
            verb.priority(Verb::MENU_ONLY + 1).reach(|_| Reach::Within(CHALLENGE_TILES)),
            |In(it): In<Attempt>, world: &mut World| {
                challenge(world, it.actor, it.target).map(|()| Progress::Done)
            },
        )
        .declare_guarded(&["duel.challenge"])
        .declare_system(spec.skip_when_empty::<With<Challenging>>(), end_challenges)
        .add_observer(decline_for_both)
        .add_observer(withdraw_challenge);
}

fn is_free_to_duel(world: &World, player: Entity) -> bool {
    let player = world.entity(player);
    let is_taken = player.contains::<InCombat>()
        || player.contains::<InInstance>()
        || player.contains::<DuelScreen>();
    !is_taken
        && !player.get().is_some_and(Health::is_dead)
        && !CombatZone::around(player, world.resource()).player_combat
}

pub(super) fn challenge(world: &mut World, player: Entity, other: Entity) -> Verdict {
    let (now, settings) = (*world.resource::<CurrentTick>(), world.resource::<DuelSettings>());
    let (own_id, opponent) = (EntityId::of(world, player), EntityId::of(world, other));
    let areas = area_of(world.entity(player)).zip(area_of(world.entity(other)));
    settings.arena.ok_or_else(Refusal::unavailable)?;
    if !is_free_to_duel(world, player) {
        return Err(Refusal::new("You cannot start a duel here and now."));
    } else if areas.is_none_or(|(here, there)| here.distance(there) > CHALLENGE_TILES.into()) {
        return Err(Refusal::new("They are too far away."));
    } else if !is_free_to_duel(world, other) {
        return Err(Refusal::new("They are busy."));
    }
    permit(world, player, "duel.challenge", &about(world, other))?;

    if world.get::<Challenging>(other).is_some_and(|it| it.opponent == own_id) {
        for side in [player, other] {
            stake::prepare(world, side);
            world
                .entity_mut(side)
                .remove::<Challenging>()
                .insert(Intent::Idle)
                .open_screen(DuelScreen::default(), None);
        }
        // It starts from the tick, so that it cannot equal a revision of an earlier duel.
        show_terms(world, [player, other], now.0 << 24, &[], [false; 2]);
        return Ok(());
    }
    match world.get::<Challenging>(player) {
        Some(standing) if standing.opponent != opponent => {
            return Err(Refusal::new("Your last challenge still stands."));
        }
        Some(_) => {}
        None => {
            let (until, name) = (now.after(settings.challenge_ticks), name_of(world, player));
            world.entity_mut(player).insert(Challenging { opponent, until });
            // The challenger is not told that they are ignored.
            if !IgnoreList::holds(world.entity(other), world.entity(player)) {
                tell(world, other, phrase!("{player} challenges you to a duel.", player = &name));
                show(world, other, DuelView { challenger: Some(name) });
            }
        }
    }
    tell(world, player, phrase!("You challenge {player}.", player = name_of(world, other)));
    Ok(())
}

fn end_challenges(world: &mut World) {
    for player in all_with::<Challenging>(world) {
        if world
            .get::<Challenging>(player)
            .is_some_and(|it| it.until <= world.resource::<CurrentTick>().0)
        {
            world.entity_mut(player).remove::<Challenging>();
        }
    }
}

fn withdraw_challenge(
    ended: On<Remove, Challenging>,
    challengers: Query<(&Challenging, &Name)>,
    mut views: Query<&mut DuelView>,
    index: Res<EntityIndex>,
) {
    if let Ok((challenge, name)) = challengers.get(ended.entity)
        && let Some(mut view) = index.get(challenge.opponent).and_then(|it| views.get_mut(it).ok())
    {
        view.challenger.take_if(|it| it == name.as_str());
    }
}

fn show_terms(
    world: &mut World,
    sides: [Entity; 2],
    revision: u64,
    rules: &[Id<DuelRule>],
    accepted: [bool; 2],
) {
    for (own, other) in [(0, 1), (1, 0)] {
        let screen = DuelScreen {
            opponent: EntityId::of(world, sides[other]),
            opponent_name: name_of(world, sides[other]),
            revision,
            rules: rules.to_vec(),
            stake: stake::lines(world, sides[own]),
            opponent_stake: stake::lines(world, sides[other]),
            accepted: accepted[own],
            opponent_accepted: accepted[other],
        };
        world.entity_mut(sides[own]).insert(screen);
    }
}

fn terms_of(world: &World, player: Entity) -> Verdict<(DuelScreen, [Entity; 2])> {
    let found = world
        .get::<DuelScreen>(player)
        .and_then(|it| Some((it.clone(), [player, find(world, it.opponent)?])));
    found.ok_or(Refusal::new("You are not arranging a duel."))
}

/// Changes the rules or a stake. Both must then accept again.
pub(super) fn change(
    world: &mut World,
    player: Entity,
    change: impl FnOnce(&mut World, &mut Vec<Id<DuelRule>>) -> Verdict,
) -> Verdict {
    let (mut terms, sides) = terms_of(world, player)?;
    change(world, &mut terms.rules)?;
    show_terms(world, sides, terms.revision + 1, &terms.rules, [false; 2]);
    Ok(())
}

pub(super) fn accept(world: &mut World, player: Entity, revision: u64) -> Verdict {
    let (terms, sides) = terms_of(world, player)?;
    if revision != terms.revision {
        return Err(Refusal::new("The terms have changed. Look them over again."));
    }
    rules::check_needs(world, player, &terms.rules)?;
    if !terms.opponent_accepted {
        show_terms(world, sides, revision, &terms.rules, [true, false]);
        return Ok(());
    }
    rules::check_needs(world, sides[1], &terms.rules)?;
    fight::start(world, sides, terms.rules)
}

fn decline_for_both(
    closed: On<Remove, DuelScreen>,
    mut commands: Commands,
    screens: Query<&DuelScreen, Without<Dueling>>,
    role: Res<Role>,
) {
    let (player, Ok(&DuelScreen { opponent, .. }), Role::Server) =
        (closed.entity, screens.get(closed.entity), *role)
    else {
        return;
    };
    commands.queue(move |world: &mut World| {
        stake::settle(world, player, player);
        tell(world, player, phrase!("The duel is off."));
        if let Some(other) =
            find(world, opponent).filter(|&it| world.get::<DuelScreen>(it).is_some())
        {
            world.entity_mut(other).close_screen();
        }
    });
}
