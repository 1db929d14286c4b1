//! The fight, and its result.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_realm::prelude::*;
use tickrealm_tiles::{Immobile, prelude::*};

use super::{DuelRule, DuelSettings, Stake, rules, stake};
use crate::players::{about, all_with, announce, find, name_of, permit, tell, uuid_of};

const HELD: &str = "social.duel";

/// A player who is fighting a duel.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct Dueling {
    /// The other player.
    pub opponent: EntityId,
    /// The rules that both accepted.
    pub rules: Vec<Id<DuelRule>>,
    /// The tick from which they may fight.
    pub starts_on: u64,
    /// The tick on which it is a draw.
    pub ends_on: u64,
    arena: InstanceId,
    came_from: Tile,
    has_fallen: bool,
    has_given_up: bool,
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "social.judge_duels",
        "Ends the duels that are decided.",
    );
    app.replicate::<Dueling>("social.dueling", Audience::Owner)
        .declare_guarded(&["duel.forfeit"])
        // Event `duel_start`: the subject was moved to the arena of a duel. The target is the opponent.
        .declare_event("duel_start", &[])
        // Event `duel_end`: the subject finished a duel. The target is the opponent. `result` is `'won'`, `'lost'` or
        //   `'draw'`.
        .declare_event("duel_end", &["result"])
        // Term `in_duel`: whether the subject is in the arena of a duel.
        .declare_term("in_duel", Term::new(|it| it.subject().contains::<Dueling>()))
        .declare_system(spec.priority(15).skip_when_empty::<With<Dueling>>(), judge)
        .add_observer(|death: On<Died>, mut duels: Query<&mut Dueling>| {
            _ = duels.get_mut(death.entity).map(|mut it| it.has_fallen = true)
        })
        .add_observer(end_on_departure);
}

pub(super) fn start(world: &mut World, sides: [Entity; 2], rules: Vec<Id<DuelRule>>) -> Verdict {
    let (settings, now) =
        (world.resource::<DuelSettings>().clone(), *world.resource::<CurrentTick>());
    let owner =
        InstanceOwner::Group(format!("social.duel {} {}", uuid_of(world, sides[0]).0, now.0));
    let arena = Instances::open(world, settings.arena.ok_or_else(Refusal::unavailable)?, owner)?;
    let starts_on = now.after(settings.countdown_ticks);
    let (ends_on, mut zone) = (starts_on + u64::from(settings.fight_ticks), CombatZone::default());
    (zone.player_combat, zone.multi_combat, zone.safe_death) = (true, true, true);
    let must_stand = rules::forbid_moving(&rules, world.resource());
    for (player, other) in [(sides[0], sides[1]), (sides[1], sides[0])] {
        let (opponent, mut player) = (EntityId::of(world, other), world.entity_mut(player));
        // A guard stops only walks, and not the steps toward a target.
        Immobile::set(&mut player, HELD, must_stand);
        let (came_from, health) = (
            player.get::<Position>().map_or(default(), |it| it.tile()),
            player.get::<Health>().map(|it| it.current),
        );
        player
            .get_mut::<Stake>()
            .into_iter()
            .for_each(|mut it| it.fight = health.zip(Some(opponent)));
        player.insert((
            zone,
            Dueling {
                opponent,
                rules: rules.clone(),
                starts_on,
                ends_on,
                arena,
                came_from,
                has_fallen: false,
                has_given_up: false,
            },
        ));
    }
    for (at, player) in sides.into_iter().enumerate() {
        Instances::enter(world, arena, player);
        if let Some((plot, starts)) = Plot::of(world.entity(player)).zip(settings.starts) {
            let start = plot.copy_of([starts.0, starts.1][at], world.resource());
            world.entity_mut(player).insert(Position::new(start));
        }
        announce(world, player, "duel_start", about(world, sides[1 - at]));
    }
    Ok(())
}

pub(super) fn forfeit(world: &mut World, player: Entity) -> Verdict {
    permit(world, player, "duel.forfeit", &default())?;
    world
        .get_mut::<Dueling>(player)
        .map(|mut it| it.has_given_up = true)
        .ok_or(Refusal::new("You are not in a duel."))
}

fn both_sides(world: &World, player: Entity) -> Option<[(Entity, &Dueling); 2]> {
    let own = world.get::<Dueling>(player)?;
    let other = find(world, own.opponent)?;
    Some([(player, own), (other, world.get(other)?)])
}

/// Who has lost. A fall counts before giving up or leaving does.
fn losers(world: &World, sides: [(Entity, &Dueling); 2]) -> [bool; 2] {
    let has_left = |(player, duel): (Entity, &Dueling)| {
        duel.has_given_up
            || world.resource::<Instances>().around(world.entity(player)) != Some(duel.arena)
    };
    if sides.iter().any(|it| it.1.has_fallen) {
        sides.map(|it| it.1.has_fallen)
    } else {
        sides.map(has_left)
    }
}

fn judge(world: &mut World) {
    let now = *world.resource::<CurrentTick>();
    for player in all_with::<Dueling>(world) {
        let Some(sides) = both_sides(world, player) else { continue };
        let (lost, players) = (losers(world, sides), sides.map(|it| it.0));
        // An arrow that is still in the air may make it a draw.
        let is_dying = players.iter().any(|&it| world.get::<Dying>(it).is_some());
        if !is_dying && (lost.contains(&true) || sides[0].1.ends_on <= now.0) {
            finish(world, players, lost);
        } else if world.get::<InCombat>(player).is_none_or(|it| it.until <= now.after(1)) {
            // One whose link is cut then stays in the world for a while, and can come back.
            world.entity_mut(player).insert(InCombat::new(now.after(5)));
        }
    }
}

fn end_on_departure(departure: On<Add, Departing>, world: &World, mut commands: Commands) {
    let Some(sides) = both_sides(world, departure.entity) else { return };
    let is_decided = losers(world, sides).contains(&true);
    let lost = if is_decided {
        losers(world, sides)
    } else {
        [!world.contains_resource::<WorldClosing>(), false]
    };
    let players = sides.map(|it| it.0);
    commands.queue(move |world: &mut World| finish(world, players, lost));
}

fn finish(world: &mut World, players: [Entity; 2], lost: [bool; 2]) {
    let winner = (lost[0] != lost[1]).then(|| players[usize::from(lost[0])]);
    for (player, other) in [(players[0], players[1]), (players[1], players[0])] {
        let Some(duel) = world.entity_mut(player).remove::<CombatZone>().take::<Dueling>() else {
            continue;
        };
        Immobile::set(&mut world.entity_mut(player), HELD, false);
        world.resource_mut::<Instances>().close(duel.arena);
        Instances::leave(world, player);
        if duel.has_fallen {
            world.entity_mut(player).insert(Position::new(duel.came_from));
        }
        stake::settle(world, player, winner.unwrap_or(player));
        let (result, text) = match winner {
            None => ("draw", phrase!("Your duel with {player} is a draw.")),
            Some(winner) if winner == player => {
                ("won", phrase!("You have won your duel with {player}."))
            }
            Some(_) => ("lost", phrase!("You have lost your duel with {player}.")),
        };
        tell(world, player, text.with("player", name_of(world, other)));
        announce(world, player, "duel_end", about(world, other).with_text("result", result));
    }
}
