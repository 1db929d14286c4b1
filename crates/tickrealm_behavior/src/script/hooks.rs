//! When scripts are called.

use std::collections::{BTreeMap, VecDeque};

use bevy::{ecs::system::SystemParam, prelude::*};
use rhai::{Dynamic, INT};
use serde::{Deserialize, Serialize};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{
    Script, ScriptFailure, ScriptSection, ScriptSettings,
    api::{self, EntityHandle},
    call::{self, Interpreter},
};
use crate::is_alive;

/// Scripts can trigger each other forever, so the queue of calls has a limit: the first number, plus the second for
/// each entity in the world. Past it, the hook with the most queued calls is suspended and its calls dropped.
const MAX_QUEUED: (usize, usize) = (20_000, 2);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Hook {
    // Hook `on_spawn(me)`: called when the entity is spawned or respawns, but not when a world resumes from its save.
    //   For a player, it is called at each login and change of world.
    Spawn,
    // Hook `on_tick(me)`: called in each tick, while the entity is alive and not dormant.
    Tick,
    // Hook `on_interact(me, player, verb)`: called when a verb other than attacking is used on the entity. `verb` is
    //   its name, such as `"story.use_object"` for the entity's `use_verb`. A verb that goes on calls it in each tick.
    Interact,
    // Hook `on_hit(me, attacker, damage)`: called when a hit lands on the entity. A miss does 0 damage.
    Hit,
    // Hook `on_death(me, killer)`: called when the entity dies. The killer is whoever did the most damage.
    Death,
    // Hook `on_trigger(me, visitor, event)`: called when something visits the entity's `volume`. `event` is `"enter"`,
    //   `"stay"` or `"leave"`.
    Trigger,
    // Hook `on_run(subject, event)`: called by the effect `RunScript`. `event` is a map that holds `source`, `target`
    //   and the values of the event.
    Run,
}

impl Hook {
    pub(super) const ALL: [Self; 7] =
        [Self::Spawn, Self::Tick, Self::Interact, Self::Hit, Self::Death, Self::Trigger, Self::Run];

    pub(super) fn name(self) -> &'static str {
        ["on_spawn", "on_tick", "on_interact", "on_hit", "on_death", "on_trigger", "on_run"]
            [self as usize]
    }

    pub(super) fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::Spawn | Self::Tick => &["me"],
            Self::Interact => &["me", "player", "verb"],
            Self::Hit => &["me", "attacker", "damage"],
            Self::Death => &["me", "killer"],
            Self::Trigger => &["me", "visitor", "event"],
            Self::Run => &["subject", "event"],
        }
    }
}

#[derive(Serialize, Deserialize)]
struct QueuedCall {
    hook: Hook,
    subject: EntityId,
    other: EntityId,
    detail: Detail,
}

#[derive(Serialize, Deserialize)]
enum Detail {
    None,
    Number(u32),
    Text(String),
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct HookQueue {
    waiting: VecDeque<QueuedCall>,
    /// The entity whose `on_tick` runs first. It rotates so that running out of budget does not always skip the
    /// same entities.
    first: EntityId,
}

#[derive(SystemParam)]
struct HookQueueWriter<'w, 's> {
    queue: ResMut<'w, HookQueue>,
    entities: Query<'w, 's, (&'static EntityId, Option<&'static FromBlueprint>)>,
    content: Res<'w, Content>,
}

impl HookQueueWriter<'_, '_> {
    fn id(&self, entity: impl Into<Option<Entity>>) -> EntityId {
        entity.into().and_then(|it| self.entities.get(it).ok()).map_or(default(), |(&id, _)| id)
    }

    fn add(&mut self, hook: Hook, entity: Entity, other: EntityId, detail: Detail) {
        if let Ok((&subject, Some(blueprint))) = self.entities.get(entity)
            && let Some(&ScriptSection(script)) = self.content.get(blueprint.0)
            && self.content.file(script).is_some_and(|script| script.has(hook))
        {
            self.queue.waiting.push_back(QueuedCall { hook, subject, other, detail });
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<HookQueue>()
        .declare_state_resource::<HookQueue>("behavior.agenda")
        .add_observer(|it: On<Spawned>, mut hooks: HookQueueWriter| {
            hooks.add(Hook::Spawn, it.entity, default(), Detail::None)
        })
        .add_observer(|it: On<Interacted>, mut hooks: HookQueueWriter| {
            if it.verb != ATTACK {
                hooks.add(
                    Hook::Interact,
                    it.target,
                    hooks.id(it.entity),
                    Detail::Text(it.verb.into()),
                );
            }
        })
        .add_observer(|it: On<DamageDealt>, mut hooks: HookQueueWriter| {
            hooks.add(Hook::Hit, it.entity, it.attacker, Detail::Number(it.damage))
        })
        .add_observer(|it: On<Died>, mut hooks: HookQueueWriter| {
            hooks.add(Hook::Death, it.entity, hooks.id(it.killer), Detail::None)
        })
        .add_observer(queue_visit)
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "behavior.budget_scripts",
                "Resets the scripts' budget of operations for this tick.",
            )
            .priority(-200),
            renew_budget,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "behavior.scripts",
                "Calls each script's `on_tick`.",
            )
            .priority(-5),
            run_tick_hooks,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "behavior.script_events",
                "Calls the script hooks for queued events, such as `on_hit`.",
            )
            .priority(-20),
            run_queued_calls,
        );
}

fn queue_visit(
    it: On<Visited>,
    mut commands: Commands,
    mut hooks: HookQueueWriter,
    departing: Query<&EntityId, With<Departing>>,
) {
    let visitor = it.visitor;
    hooks.add(Hook::Trigger, it.entity, visitor, Detail::Text(it.visit.name().into()));
    // Run these calls now. By the end of the tick the character is unloaded, and a script could take nothing from
    // it.
    if departing.iter().any(|&id| id == visitor) {
        commands.queue(move |world: &mut World| {
            let waiting = &mut world.resource_mut::<HookQueue>().into_inner().waiting;
            let due: VecDeque<_>;
            (due, *waiting) = waiting.drain(..).partition(|event| event.other == visitor);
            due.into_iter().for_each(|event| _ = run_queued_call(world, event));
        });
    }
}

fn renew_budget(
    mut commands: Commands,
    interpreter: Option<Res<Interpreter>>,
    summoned: Query<(), With<Summoned>>,
    content: Res<Content>,
    limits: Res<ScriptSettings>,
) {
    let usage = call::TickUsage { summoned: summoned.count() as u32, ..default() };
    match interpreter.filter(|_| !content.is_changed() && !limits.is_changed()) {
        Some(interpreter) => *interpreter.usage() = usage,
        None => commands.insert_resource(Interpreter {
            engine: api::engine(&content, &limits),
            usage: usage.into(),
        }),
    }
}

fn script_of(world: &World, entity: Entity) -> Option<Id<Script>> {
    Some(world.resource::<Content>().of_entity::<ScriptSection>(world.get_entity(entity).ok()?)?.0)
}

/// Operations used so far in this tick.
fn operations_used(world: &World) -> u64 {
    world.get_resource::<Interpreter>().map_or(u64::MAX, |it| it.usage().operations)
}

fn run_tick_hooks(
    world: &mut World,
    actors: &mut QueryState<(&EntityId, Entity, &FromBlueprint), With<Actor>>,
) {
    run_queued_calls(world);
    let limits = *world.resource::<ScriptSettings>();
    let (order, content) = (world.resource::<TurnOrder>(), world.resource::<Content>());
    let (section, mut due) = (content.lookup::<ScriptSection>(), Vec::new());
    actors.iter(world).for_each(|(&id, actor, from)| {
        if let Some(&ScriptSection(script)) = section(from.0)
            && content.file(script).is_some_and(|it| it.has(Hook::Tick))
            && (order.contains(Side::Mobs, actor) || order.contains(Side::Players, actor))
        {
            due.push((id, actor, script));
        }
    });
    let first = std::mem::take(&mut world.resource_mut::<HookQueue>().first);
    due.sort_by_key(|&(id, ..)| (id < first, id));

    for (id, entity, script) in due {
        if operations_used(world) >= u64::from(limits.operations_per_tick.div_ceil(2)) {
            world.resource_mut::<HookQueue>().first = id;
            return;
        }
        if is_alive(world, entity) {
            _ = Plan::carry_out(world, entity, |plan| {
                call::stage(plan, script, Hook::Tick, Vec::new())
            });
        }
    }
}

fn stop_runaways(world: &mut World) {
    let limit = MAX_QUEUED.0 + MAX_QUEUED.1 * world.resource::<EntityIndex>().iter().len();
    while world.resource::<HookQueue>().waiting.len() > limit {
        let mut waiting = std::mem::take(&mut world.resource_mut::<HookQueue>().waiting);
        let source = |event: &QueuedCall| {
            Some((
                script_of(world, world.resource::<EntityIndex>().get(event.subject)?)?,
                event.hook,
            ))
        };
        let mut counts = BTreeMap::<_, usize>::new();
        waiting.iter().for_each(|event| *counts.entry(source(event)).or_default() += 1);
        // Calls for entities that are gone have no source, and would do nothing.
        let Some((worst, count)) = counts.into_iter().max_by_key(|it| it.1) else { return };
        waiting.retain(|event| source(event) != worst);
        if let Some(((script, hook), interpreter)) = worst.zip(world.get_resource::<Interpreter>())
        {
            let why = format!(
                "its calls come faster than they can be run, so the {count} that wait are dropped"
            );
            let file = world.resource::<Content>().id_text(script);
            let mut usage = interpreter.usage();
            usage.failures.push(ScriptFailure::new(file, hook, &why.into(), world.resource()));
            usage.to_suspend.insert((script, hook));
        }
        world.resource_mut::<HookQueue>().waiting = waiting;
    }
}

/// Runs the queued calls. Calls that they trigger wait until the next time this runs.
fn run_queued_calls(world: &mut World) {
    stop_runaways(world);
    let budget = u64::from(world.resource::<ScriptSettings>().operations_per_tick);
    for _ in 0..world.resource::<HookQueue>().waiting.len() {
        if operations_used(world) >= budget {
            return;
        }
        if let Some(event) = world.resource_mut::<HookQueue>().waiting.pop_front() {
            run_queued_call(world, event);
        }
    }
}

fn run_queued_call(
    world: &mut World,
    QueuedCall { hook, subject, other, detail }: QueuedCall,
) -> Option<()> {
    let entity = world.resource::<EntityIndex>().get(subject)?;
    let script = script_of(world, entity)?;
    let detail = match detail {
        Detail::None => Dynamic::UNIT,
        Detail::Number(number) => INT::from(number).into(),
        Detail::Text(text) => text.into(),
    };
    let arguments = vec![EntityHandle::find(world, other), detail];
    let refusal = Plan::carry_out(world, entity, |plan| {
        let target = Some(other).filter(|&it| it != EntityId::default());
        plan.with_context(EffectContext::targeting(target), |plan| {
            call::stage(plan, script, hook, arguments)
        })
    })
    .err()?;
    // Only a player who interacted with the entity is told why the call was refused.
    let player = world.resource::<EntityIndex>().get(other).filter(|_| hook == Hook::Interact)?;
    world.resource_mut::<Outbox>().tell(player, refusal.phrase());
    Some(())
}
