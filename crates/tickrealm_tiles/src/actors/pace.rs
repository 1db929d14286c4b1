//! How fast actors move, and whether they can.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{DeclareStats, prelude::*};
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// The name under which [guards](DeclareAction::declare_guard) are asked whether a player may set out to walk.
pub const MOVE: &str = "tiles.move";
const MOVE_SPEED: &str = "move_speed";
const MAX_STEPS: u64 = 8;

/// An actor that takes no steps. It can still be teleported or pushed.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct Immobile;

/// The reasons for which an actor is [`Immobile`].
#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct HeldBy(BTreeSet<&'static str>);

impl Immobile {
    /// Holds `actor` in place for `reason`, or ends that. It moves again once no reason is left, so plugins do not free
    /// each other's actors. Reasons are not saved.
    pub fn set(actor: &mut EntityWorldMut, reason: &'static str, is_held: bool) {
        if is_held {
            actor.insert_if_new(Self).entry::<HeldBy>().or_default().get_mut().0.insert(reason);
        } else if actor
            .get_mut::<HeldBy>()
            .is_some_and(|mut it| it.0.remove(reason) && it.0.is_empty())
        {
            actor.remove::<(Self, HeldBy)>();
        }
    }
}

/// The speed of an actor whose stat `move_speed` is not 0, as a percentage of the usual one.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct Pace(pub u16);

impl Pace {
    const USUAL: Self = Self(100);

    /// The share of its usual speed at which an actor with these components moves, from 0 to 8.
    pub fn factor(pace: Option<&Self>, is_immobile: bool) -> f32 {
        if is_immobile {
            0.0
        } else {
            pace.map_or(1.0, |it| f32::from(it.0) / 100.0).min(MAX_STEPS as f32)
        }
    }

    /// The steps to take in this tick. A fraction of a step is spread evenly over ticks.
    pub(super) fn steps(self, usual: u8, now: CurrentTick) -> u8 {
        let by = |tick: u64| tick * u64::from(usual) * u64::from(self.0) / 100;
        (by(now.0 % 100 + 1) - by(now.0 % 100)).min(MAX_STEPS) as u8
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_stat(MOVE_SPEED, translatable("Movement speed"), true)
        .replicate::<Immobile>("tiles.immobile", Audience::Owner)
        .replicate::<Pace>("tiles.pace", Audience::Owner);
    for (stage, side, name) in [
        (TickStage::MobMove, Side::Mobs, "tiles.pace_mobs"),
        (TickStage::PlayerMove, Side::Players, "tiles.pace_players"),
    ] {
        let spec =
            SystemSpec::tick(stage, name, "Works out how fast each actor moves.").priority(-10);
        app.declare_system(
            spec,
            move |world: &mut World, actors: &mut Actors, paced: &mut Paced| {
                set_paces(world, actors, paced, side)
            },
        );
    }
}

type Actors = QueryState<(EntityRef<'static>, &'static Intent, Has<CustomMovement>)>;
type Paced = QueryState<Entity, With<Pace>>;

fn set_paces(world: &mut World, actors: &mut Actors, paced: &mut Paced, side: Side) {
    let changes: Vec<_> = if Stat::is_in_use(world, MOVE_SPEED) {
        actors.update_archetypes(world);
        let turns = world.resource::<TurnOrder>().of(side);
        let all = turns.filter_map(|it| actors.get_manual(world, it).ok());
        let moving = all.filter(|&(_, intent, is_steered)| is_steered || *intent != Intent::Idle);
        let changed = moving.filter_map(|(actor, ..)| {
            let percent = Scope::new(world, actor).scaled(MOVE_SPEED, 100);
            let pace = Pace(u16::try_from(percent).unwrap_or(u16::MAX));
            (pace != actor.get().copied().unwrap_or(Pace::USUAL)).then_some((actor.id(), pace))
        });
        changed.collect()
    } else {
        paced.iter(world).map(|it| (it, Pace::USUAL)).collect()
    };
    for (actor, pace) in changes {
        match pace {
            Pace::USUAL => _ = world.entity_mut(actor).remove::<Pace>(),
            pace => _ = world.entity_mut(actor).insert(pace),
        }
    }
}
