//! One call of a script, and what it asks for.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;
use rhai::{Dynamic, Engine, EvalAltResult, Position, Scope};
use scoped_tls::scoped_thread_local;
use tickrealm_content::prelude::*;
use tickrealm_core::{
    Dice,
    prelude::*,
    wire::{ActionQueue, EncodedAction},
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Script, ScriptFailure, ScriptSettings, api::Handle, hooks::Hook, memory::Memory, rest::Resting,
    sandbox::Outcome, values,
};

/// What a call is charged before it does anything, so that many tiny ones are bounded too.
const CALL_OPERATIONS: u64 = 20;

scoped_thread_local!(static WORLD: World);
scoped_thread_local!(static CALL: RefCell<Call>);

/// Reaches the running call from a function that Rhai calls.
pub(super) fn with_call<T>(work: impl FnOnce(&World, &mut Call) -> T) -> T {
    WORLD.with(|world| CALL.with(|call| work(world, &mut call.borrow_mut())))
}

#[derive(Resource)]
pub(super) struct Interpreter {
    pub(super) engine: Engine,
    /// An effect is staged with the world shared, and must still be counted.
    pub(super) tally: Mutex<Tally>,
}

impl Interpreter {
    pub(super) fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A hook that runs out of operations this often in one tick is rested.
const MOST_OVERRUNS: u8 = 3;

/// What scripts have done in this tick.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) operations: u64,
    /// With those from before.
    pub(super) summoned: u32,
    pub(super) failures: Vec<ScriptFailure>,
    /// The hooks that are to join those that are [`Resting`].
    pub(super) tired: BTreeSet<(Id<Script>, Hook)>,
    pub(super) overruns: BTreeMap<(Id<Script>, Hook), u8>,
}

pub(super) enum Deed {
    Effect(Arc<dyn Effect>),
    Action(EncodedAction),
}

pub(super) struct Call {
    pub(super) operations: u64,
    pub(super) memory: Memory,
    pub(super) dice: Dice,
    limits: ScriptSettings,
    summoned_before: u32,
    spawns: u32,
    deeds: Vec<(Entity, Deed)>,
    lines: Vec<String>,
    /// Whole copies, for the entities whose values it has changed.
    values: BTreeMap<Entity, KeyValues>,
    /// What its effects will add to each entity's flags and timers.
    promised_bytes: BTreeMap<Entity, usize>,
}

impl Call {
    /// Call it whenever `value` may be copied.
    pub(super) fn charge(&mut self, value: &Dynamic) -> Outcome {
        self.memory.charge(value, self.operations)
    }

    pub(super) fn add(&mut self, world: &World, subject: Entity, deed: Deed) -> Outcome {
        let ScriptSettings { effects, spawns, summoned, .. } = self.limits;
        let more = if let Deed::Effect(effect) = &deed { effect.spawns() } else { 0 };
        if self.deeds.len() >= effects.into() {
            return Err(format!("over {effects} effects (the setting `scripts.effects`)").into());
        } else if self.spawns + more > spawns {
            return Err(format!("over {spawns} spawns (the setting `scripts.spawns`)").into());
        } else if more > 0 && self.summoned_before + self.spawns + more > summoned {
            let limit = "the setting `scripts.summoned`";
            return Err(format!("over {summoned} summoned things in the world ({limit})").into());
        }
        if let Deed::Effect(effect) = &deed
            && let Some(key) = effect.new_key(world.entity(subject))
        {
            self.check_flags(world, subject, values::flag_bytes(key))?;
            *self.promised_bytes.entry(subject).or_default() += values::flag_bytes(key);
        }
        self.spawns += more;
        self.deeds.push((subject, deed));
        Ok(())
    }

    /// Flags and timers have room of their own, so that a long story leaves scripts theirs.
    fn check_flags(&self, world: &World, entity: Entity, more: usize) -> Outcome {
        let kept = self.values.get(&entity).or_else(|| world.get(entity));
        let flags = kept.into_iter().flat_map(|it| it.iter()).filter(|(_, it)| values::is_flag(it));
        let timers = world.get::<Timers>(entity).into_iter().flat_map(Timers::labels);
        let held: usize =
            flags.map(|(key, _)| key.as_str()).chain(timers).map(values::flag_bytes).sum();
        let limit = self.limits.flag_bytes;
        if held + self.promised_bytes.get(&entity).unwrap_or(&0) + more > limit as usize {
            let setting = "the setting `scripts.flag_bytes`";
            return Err(format!(
                "over {limit} bytes of flags and timers on one entity ({setting})"
            )
            .into());
        }
        Ok(())
    }

    pub(super) fn print(&mut self, text: &str) {
        if self.lines.len() < self.limits.effects.into() {
            self.lines.push(printable(text));
        }
    }

    pub(super) fn stored<'a>(
        &'a self,
        world: &'a World,
        entity: Entity,
        key: &str,
    ) -> Option<&'a DataValue> {
        self.values.get(&entity).or_else(|| world.get(entity))?.get(key)
    }

    pub(super) fn store(
        &mut self,
        world: &World,
        entity: Entity,
        key: &str,
        value: Option<DataValue>,
    ) -> Outcome {
        let is_flag = value.as_ref().is_some_and(values::is_flag);
        if is_flag && !self.stored(world, entity, key).is_some_and(values::is_flag) {
            self.check_flags(world, entity, values::flag_bytes(key))?;
        }
        let kept = self
            .values
            .entry(entity)
            .or_insert_with(|| world.get(entity).cloned().unwrap_or_default());
        let Some(value) = value else {
            kept.remove(key);
            return Ok(());
        };
        let (before, limit) = (kept.insert(key.to_owned(), value), self.limits.stored_bytes);
        if is_flag || values::stored_bytes(kept) <= limit as usize {
            return Ok(());
        }
        // The script may catch the error, and go on.
        kept.remove(key);
        kept.extend(before.map(|value| (key.to_owned(), value)));
        Err(format!("over {limit} bytes stored on one entity (the setting `scripts.stored_bytes`)")
            .into())
    }

    fn stage(self, plan: &mut Plan) -> Verdict {
        for (entity, values) in self.values {
            stage_values(plan, entity, values)?;
        }
        self.deeds.into_iter().try_for_each(|(subject, deed)| {
            plan.about(subject, |plan| match deed {
                Deed::Effect(effect) => effect.stage(plan),
                Deed::Action(action) => {
                    plan.then(|player| {
                        let limits = *player.resource::<ActionLimits>();
                        if let Some(mut queue) = player.get_mut::<ActionQueue>() {
                            queue.push(action, &limits);
                        }
                    });
                    Ok(())
                }
            })
        })
    }
}

/// Only what differs is written, since other effects of the plan may set flags.
fn stage_values(plan: &mut Plan, entity: Entity, mut values: KeyValues) -> Verdict {
    let before = plan.world().get::<KeyValues>(entity).cloned().unwrap_or_default();
    let gone: Vec<_> = before.keys().filter(|&key| !values.contains_key(key)).cloned().collect();
    values.retain(|key, value| before.get(key) != Some(value));
    if values.is_empty() && gone.is_empty() {
        return Ok(());
    }
    plan.about(entity, |plan| {
        plan.then(move |entity| {
            let mut kept = entity.entry::<KeyValues>().or_default().into_mut();
            kept.retain(|key, _| !gone.contains(key));
            kept.extend(values.0);
        });
        Ok(())
    })
}

/// Calls a hook with the plan's subject and then `arguments`, and adds what it asks for to `plan`.
pub(super) fn stage(
    plan: &mut Plan,
    id: Id<Script>,
    hook: Hook,
    arguments: Vec<Dynamic>,
) -> Verdict {
    let world = plan.world();
    let (content, limits) = (world.resource::<Content>(), *world.resource::<ScriptSettings>());
    let interpreter = world.get_resource::<Interpreter>().ok_or_else(Refusal::unavailable)?;
    let script = content.file(id).ok_or_else(Refusal::unavailable)?;
    let mut tally = interpreter.tally();
    let is_resting = tally.tired.contains(&(id, hook))
        || world.resource::<Resting>().has(id, hook, *world.resource());
    if is_resting || tally.operations >= limits.operations_per_tick.into() {
        return Err(Refusal::unavailable());
    }
    let Some(program) = script.hook(hook) else {
        let missing = "the script has no such function".into();
        tally.failures.push(ScriptFailure::new(content.id_text(id), hook, &missing, &limits));
        return Err(Refusal::unavailable());
    };
    let arguments = [Dynamic::from(Handle(plan.subject().id()))].into_iter().chain(arguments);
    let mut scope: Scope =
        program.parameters.iter().map(ToString::to_string).zip(arguments).collect();

    // No stream can be drawn from while the world is shared, so the rolls follow from the call's place in time.
    let moment = [world.resource::<CurrentTick>().0, tally.operations].map(u64::to_le_bytes);
    let call = RefCell::new(Call {
        operations: 0,
        memory: Memory::new(limits.memory_mib, script.temporaries),
        dice: Dice::new(xxh3_64_with_seed(
            moment.as_flattened(),
            world.resource::<Random>().seed(),
        )),
        limits,
        summoned_before: tally.summoned,
        spawns: 0,
        deeds: Vec::new(),
        lines: Vec::new(),
        values: BTreeMap::new(),
        promised_bytes: BTreeMap::new(),
    });
    let run = || interpreter.engine.run_ast_with_scope(&mut scope, &program.body);
    // Rhai's library can panic, as when it sorts numbers with a NaN among them. The world is only read
    // here, so nothing is left half done.
    let outcome = catch_unwind(AssertUnwindSafe(|| WORLD.set(world, || CALL.set(&call, run))))
        .unwrap_or_else(|_| Err("a function that it called panicked".into()));

    let (call, file) = (call.into_inner(), content.id_text(id));
    tally.operations += CALL_OPERATIONS + call.operations;
    call.lines.iter().for_each(|line| info!(script = ?file, "{line}"));
    // Some of Rhai's functions, such as `sort`, drop the error that stopped what they called.
    let has_overrun = call.operations > limits.operations.into();
    let overrun = || EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into();
    if let Some(error) = outcome.err().or_else(|| has_overrun.then(overrun)) {
        // One call that is too long must not cost other players theirs.
        let overruns = tally.overruns.entry((id, hook)).or_default();
        *overruns += u8::from(has_overrun);
        if *overruns >= MOST_OVERRUNS || hook == Hook::Tick {
            tally.tired.insert((id, hook));
        }
        tally.failures.push(ScriptFailure::new(file, hook, &error, &limits));
        return Err(Refusal::unavailable());
    }
    tally.summoned += call.spawns;
    drop(tally);
    call.stage(plan)
}
