//! The named events that story announces, and the list of those that content waits for.

use bevy::prelude::*;
use tickrealm_content::{AwaitedEvents, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::{DESPAWN, prelude::*};

use crate::{
    prelude::*,
    trigger::{self, IMMEDIATE_EVENTS, Timing},
};

pub(crate) fn plugin(app: &mut App) {
    // Event `spawn`: the subject came into the world, and is not a player.
    app.declare_event("spawn", &[])
        // Event `login`: a player came into the world.
        .declare_event("login", &[])
        // Event `logout`: a player is about to leave the world. After a crash, it comes when the world is back.
        .declare_event("logout", &[])
        // Event `interact`: the subject used a verb. The target is what it was used on.
        .declare_event("interact", &["verb"])
        // Event `enter`: a player came into a region.
        .declare_event("enter", &["region"])
        // Event `leave`: a player went out of a region.
        .declare_event("leave", &["region"])
        // Event `quest_start`: a player started a quest.
        .declare_event("quest_start", &["quest"])
        // Event `quest_complete`: a player completed a quest.
        .declare_event("quest_complete", &["quest"])
        .add_observer(announce_arrival)
        .add_observer(announce_interaction)
        .add_observer(fire_logout)
        .add_observer(fire_early)
        .declare_system(
            SystemSpec::once(
                "story.await_events",
                "Finds the events that triggers and quest goals wait for.",
            )
            .in_stage(LaunchStage::Setup)
            .and_on_reload()
            .only_on(Role::Server),
            await_events,
        );
}

/// Every happening that a trigger or a quest's goal waits for.
pub(crate) fn awaited(content: &Content) -> impl Iterator<Item = &Happening> {
    let goals = content.iter::<Quest>().flat_map(|it| &it.1.stages).flat_map(|it| &it.goals);
    goals.filter_map(|it| it.on.as_ref()).chain(trigger::awaited(content))
}

/// It only adds names, since plugins may wait for events too.
fn await_events(mut events: ResMut<AwaitedEvents>, content: Res<Content>) {
    let name =
        |it: &Happening| if let Happening::Event(name) = it { Some(name.clone()) } else { None };
    events.extend(awaited(&content).filter_map(name));
}

pub(crate) fn about_region(
    player: Entity,
    name: &'static str,
    region: Id<Region>,
) -> impl Command<Out = ()> {
    GameEvent::command(player, name, move |world| {
        EffectContext::default().with_text("region", world.resource::<Content>().id_text(region))
    })
}

pub(crate) fn announce_quest(player: &mut EntityWorldMut, name: &'static str, quest: Id<Quest>) {
    let entity = player.id();
    player.world_scope(|world| {
        GameEvent::announce(world, entity, name, |world| {
            EffectContext::default().with_text("quest", world.resource::<Content>().id_text(quest))
        });
    });
}

fn announce_arrival(
    arrival: On<Spawned>,
    mut commands: Commands,
    awaited: Res<AwaitedEvents>,
    things: Query<Has<Player>, With<FromBlueprint>>,
) {
    let Ok(is_player) = things.get(arrival.entity) else { return };
    let name = if is_player { "login" } else { "spawn" };
    if awaited.contains(name) {
        commands.queue(GameEvent::command(arrival.entity, name, |_| default()));
    }
}

fn announce_interaction(it: On<Interacted>, mut commands: Commands, awaited: Res<AwaitedEvents>) {
    let Interacted { entity, target, verb, .. } = *it;
    if awaited.contains("interact") {
        commands.queue(GameEvent::command(entity, "interact", move |world| {
            EffectContext::targeting(world.get(target).copied()).with_text("verb", verb)
        }));
    }
}

/// Its triggers fire at once, since the character is gone by the end of the tick.
fn fire_logout(departure: On<Add, Departing>, mut commands: Commands, awaited: Res<AwaitedEvents>) {
    let player = departure.entity;
    if awaited.contains("logout") {
        commands.queue(fire_now(player, "logout", default(), Timing::Usual));
    }
}

/// Fires the triggers for a summon that is about to go, and those that are immediate.
fn fire_early(event: On<GameEvent>, mut commands: Commands) {
    let timing = match event.name {
        DESPAWN => Timing::Usual,
        name if IMMEDIATE_EVENTS.contains(&name) => Timing::Immediate,
        _ => return,
    };
    commands.queue(fire_now(event.entity, event.name, event.context.clone(), timing));
}

fn fire_now(
    subject: Entity,
    name: &'static str,
    context: EffectContext,
    timing: Timing,
) -> impl Command<Out = ()> {
    move |world: &mut World| {
        let (content, event) =
            (world.resource::<Content>().clone(), Happening::Event(name.to_owned()));
        trigger::fire_on(world, subject, &event, &context, &content, timing);
    }
}
