//! Collects events from other plugins into one queue, which quests and triggers read.

use std::collections::BTreeMap;

use bevy::{
    ecs::{system::SystemParam, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{prelude::*, tell_operators, wire::SerdeContext};
use tickrealm_items::prelude::*;
use tickrealm_skills::prelude::*;
use tickrealm_tiles::{DESPAWN, prelude::*};

use crate::{
    TALK, events, journal,
    trigger::{self, Timing},
};

/// Triggers can signal each other in an endless loop. The limit for one tick is the first number plus the second for
/// each player. Past it, the most frequent signal is dropped.
const MAX_SIGNALS: (usize, usize) = (100_000, 100);

/// Something that happened to a player or another entity, which quest goals and triggers can wait for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum Happening {
    /// The player came into the world.
    Join,
    /// The player died.
    Die,
    /// The player came into this region, by any means.
    Enter(Id<Region>),
    /// The player went out of this region.
    Leave(Id<Region>),
    /// The player began to talk to something of this blueprint.
    Talk(Id<Blueprint>),
    /// The player used any verb on something of this blueprint. A verb that goes on, such as attacking, counts each
    /// tick.
    Interact(Id<Blueprint>),
    /// The player did the most damage to something of this blueprint that died, or shares the kill as a member of a
    /// party.
    Kill(Id<Blueprint>),
    /// The player got this item by gathering.
    Gather(Id<Item>),
    /// The player succeeded at this recipe.
    Make(Id<Recipe>),
    /// The player gained a level in this skill.
    LevelUp(Id<Skill>),
    /// The player's timer with this label ran out. The effect `StartTimer` starts one.
    Timer(String),
    /// A signal with this name was sent, by the effect `Signal` or `SignalRealm` or by a plugin.
    Signal(String),
    /// The event with this name happened to the subject, as in `Event("hurt")`.
    Event(String),
}

/// The queue of happenings. Quests and triggers process it at the end of each tick.
#[derive(Resource, Default, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct Happenings(Vec<Queued>);

#[derive(Serialize, Deserialize, Reflect)]
struct Queued(EntityId, Happening, #[serde(default)] EffectContext);

impl Happenings {
    /// Adds to the queue.
    pub fn report(&mut self, player: EntityId, happening: Happening) {
        self.report_with(player, happening, default());
    }

    /// Adds to the queue, with a target or values for the conditions and effects that it sets off.
    pub fn report_with(&mut self, subject: EntityId, happening: Happening, context: EffectContext) {
        self.0.push(Queued(subject, happening, context));
    }

    fn commonest_signal(&self) -> Option<Happening> {
        let mut counts = BTreeMap::<_, (usize, _)>::new();
        for Queued(_, happening, _) in &self.0 {
            if let Happening::Signal(name) | Happening::Event(name) = happening {
                counts.entry(name).or_insert((0, happening)).0 += 1;
            }
        }
        counts.into_values().max_by_key(|it| it.0).map(|it| it.1.clone())
    }
}

impl Happening {
    pub(crate) fn check(&self, check: &mut Check) {
        if let Self::Event(name) = self {
            check.one_of("event", name, &Vec::from_iter(check.content().event_names()));
        }
    }

    pub(crate) fn may_be_of_anyone(&self) -> bool {
        matches!(self, Self::Signal(_) | Self::Event(_))
    }

    /// The happening as RON text, as it is written in content.
    pub(crate) fn to_ron(&self, content: &Content) -> String {
        let spelling = SerdeContext { content: Some(content.names()), ..default() };
        spelling.scope(|| ron::to_string(self)).unwrap_or_default()
    }
}

#[derive(SystemParam)]
struct Reporter<'w, 's> {
    happenings: ResMut<'w, Happenings>,
    players: Query<'w, 's, &'static EntityId, With<Player>>,
    blueprints: Query<'w, 's, (&'static FromBlueprint, &'static EntityId)>,
    role: Res<'w, Role>,
}

impl Reporter<'_, '_> {
    fn report(&mut self, player: Entity, happening: Happening) {
        if let (Role::Server, Ok(&id)) = (*self.role, self.players.get(player)) {
            self.happenings.report(id, happening);
        }
    }

    fn report_about(
        &mut self,
        player: Entity,
        other: Entity,
        happening: fn(Id<Blueprint>) -> Happening,
    ) {
        if let (Role::Server, Ok(&id), Ok((blueprint, &other))) =
            (*self.role, self.players.get(player), self.blueprints.get(other))
        {
            self.happenings.0.push(Queued(
                id,
                happening(blueprint.0),
                EffectContext::targeting(other),
            ));
        }
    }
}

/// Happenings that were still queued when a player left. They are reported when the player returns.
#[derive(Component, Serialize, Deserialize)]
struct CarriedOver(Vec<(Happening, EffectContext)>);

/// Saves a departing player's queued happenings. `Interrupted` is the last event of a departure, so by then everything
/// that leaving causes has been queued.
fn carry_over(
    interruption: On<Interrupted>,
    mut commands: Commands,
    departing: Query<&EntityId, With<Departing>>,
) {
    let Ok(&id) = departing.get(interruption.entity) else { return };
    commands.entity(interruption.entity).queue_silenced(move |mut player: EntityWorldMut| {
        let CarriedOver(mut due) = player.take().unwrap_or(CarriedOver(Vec::new()));
        let queue = &mut player.resource_mut::<Happenings>().into_inner().0;
        let own = queue.extract_if(.., |it| it.0 == id).filter(|it| it.1 != Happening::Join);
        due.extend(own.map(|Queued(_, happening, context)| (happening, context)));
        if !due.is_empty() {
            player.insert(CarriedOver(due));
        }
    });
}

fn report_join(
    arrival: On<Spawned>,
    mut commands: Commands,
    carried: Query<(&EntityId, &CarriedOver)>,
    mut reporter: Reporter,
) {
    if let Ok((&id, CarriedOver(due))) = carried.get(arrival.entity) {
        reporter
            .happenings
            .0
            .extend(due.iter().cloned().map(|(it, context)| Queued(id, it, context)));
        commands.entity(arrival.entity).try_remove::<CarriedOver>();
    }
    reporter.report(arrival.entity, Happening::Join);
}

/// The regions that a player is in.
#[derive(Component, Default, Serialize, Deserialize)]
struct InRegions(Vec<Id<Region>>);

/// Reports the happening `Signal` with this name for the subject, as in `Signal("bell")`. Triggers and quest goals can
/// wait for it. They get the source, target, item and `event` values of the list that sent it.
#[derive(Deserialize)]
#[serde(transparent)]
struct Signal(String);

impl Effect for Signal {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (player, signal) =
            (EntityId::of(plan.world(), plan.subject().id()), Happening::Signal(self.0.clone()));
        let mut context = plan.scope().current_context();
        plan.then(move |subject| {
            context.suspend(subject.world());
            subject.resource_mut::<Happenings>().0.push(Queued(player, signal, context));
        });
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Happenings>()
        .declare_state_resource::<Happenings>("story.happenings")
        .declare_state::<InRegions>("story.in_regions")
        .declare_state::<CarriedOver>("story.carried_over")
        .declare_migration("story.carried_over", |old: Vec<Happening>| {
            CarriedOver(old.into_iter().map(|it| (it, default())).collect())
        })
        .declare_effect::<Signal>("Signal")
        .add_observer(report_join)
        .add_observer(carry_over)
        .add_observer(|it: On<Gathered>, mut to: Reporter| {
            to.report(it.entity, Happening::Gather(it.item))
        })
        .add_observer(|it: On<Made>, mut to: Reporter| {
            to.report(it.entity, Happening::Make(it.recipe))
        })
        .add_observer(|it: On<TimerFired>, mut to: Reporter| {
            to.report(it.entity, Happening::Timer(it.label.clone()))
        })
        .add_observer(|it: On<LevelUp>, mut to: ResMut<Happenings>| {
            to.report(it.player, Happening::LevelUp(it.skill))
        })
        .add_observer(queue_event)
        .add_observer(report_death)
        .add_observer(report_interaction)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "story.regions",
                "Reports the players who entered or left a region.",
            )
            .priority(20),
            report_regions,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "story.advance",
                "Advances quests and fires triggers.",
            )
            .priority(30),
            advance,
        );
}

fn queue_event(event: On<GameEvent>, mut world: DeferredWorld) {
    if let Some(&id) = world.get::<EntityId>(event.entity).filter(|_| event.name != DESPAWN) {
        let mut context = event.context.clone();
        context.suspend(&world);
        world.resource_mut::<Happenings>().0.push(Queued(
            id,
            Happening::Event(event.name.to_owned()),
            context,
        ));
    }
}

fn report_death(death: On<Died>, mut reporter: Reporter) {
    reporter.report(death.entity, Happening::Die);
    if let Some(killer) = death.killer {
        reporter.report_about(killer, death.entity, Happening::Kill);
    }
}

fn report_interaction(event: On<Interacted>, mut reporter: Reporter) {
    reporter.report_about(event.entity, event.target, Happening::Interact);
    if event.verb == TALK {
        reporter.report_about(event.entity, event.target, Happening::Talk);
    }
}

fn report_regions(
    mut commands: Commands,
    mut happenings: ResMut<Happenings>,
    moved: Query<
        (Entity, &EntityId, &Position, Option<&InRegions>),
        (With<Player>, Changed<Position>),
    >,
    content: Res<Content>,
) {
    // `Query`'s own `sort` evaluates `Changed` against the current frame, and so would miss changes from earlier
    // frames.
    let mut moved: Vec<_> = moved.iter().collect();
    moved.sort_by_key(|&(_, id, ..)| id);
    for (player, &id, at, before) in moved {
        let before = before.map_or(&[][..], |it| &it.0);
        let now: Vec<_> = Region::all_at(&content, at.tile()).map(|(region, _)| region).collect();
        if now == before {
            continue;
        }
        for &region in before.iter().filter(|region| !now.contains(region)) {
            happenings.report(id, Happening::Leave(region));
            commands.queue(events::about_region(player, "leave", region));
        }
        for &region in now.iter().filter(|region| !before.contains(region)) {
            happenings.report(id, Happening::Enter(region));
            commands.queue(events::about_region(player, "enter", region));
        }
        commands.entity(player).insert(InRegions(now));
    }
}

fn advance(world: &mut World) {
    let content = world.resource::<Content>().clone();
    let players: Vec<_> = world.resource::<TurnOrder>().of(Side::Players).collect();
    let (limit, mut runaways) = (MAX_SIGNALS.0 + MAX_SIGNALS.1 * players.len(), Vec::new());
    for Queued(id, happening, mut context) in
        std::mem::take(&mut world.resource_mut::<Happenings>().0)
    {
        if let Some(player) = world.resource::<EntityIndex>().get(id) {
            context.resume(world);
            journal::count_happening(world, player, &happening, &context, &content);
            trigger::fire_on(world, player, &happening, &context, &content, Timing::Usual);
        }
        // What is in the queue now was set off by triggers in this tick.
        let mut next = world.resource_mut::<Happenings>();
        if next.0.len() > limit {
            runaways.extend(next.commonest_signal().filter(|it| !runaways.contains(it)));
            next.0.retain(|it| !runaways.contains(&it.1));
        }
    }
    for signal in runaways {
        world.resource_mut::<Happenings>().0.retain(|it| it.1 != signal);
        let text = printable(&format!(
            "`{}` was stopped: triggers set off over {limit} signals in one tick. Do these signal each other in a circle? {}",
            signal.to_ron(&content),
            trigger::listeners(&signal, &content).join(", ")
        ));
        error!("{text}");
        tell_operators(world, text);
    }
    let timed = trigger::Timed::find(world, &content);
    timed.fire_for_others(world);
    for player in players {
        journal::advance_quests(world, player, &content);
        timed.fire_for(world, player);
    }
}
