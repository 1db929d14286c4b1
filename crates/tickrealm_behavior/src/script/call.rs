//! Runs one script hook, and collects the effects and actions that it staged.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;
use rhai::{Dynamic, Engine, EvalAltResult, Position};
use scoped_tls::scoped_thread_local;
use tickrealm_content::{PendingValues, ValueHolder, prelude::*};
use tickrealm_core::{Dice, prelude::*};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Script, ScriptFailure, ScriptSettings, api::EntityHandle, hooks::Hook, memory::MemoryBudget,
    modules, sandbox::ScriptResult, suspend::SuspendedHooks, values,
};

/// The fixed cost of a call, in operations, so that the budget also limits many tiny calls.
const CALL_OPERATIONS: u64 = 20;

scoped_thread_local!(static WORLD: World);
scoped_thread_local!(static CALL: RefCell<Call>);

/// Gives a function that Rhai calls access to the world and the running call.
pub(super) fn with_call<T>(work: impl FnOnce(&World, &mut Call) -> T) -> T {
    WORLD.with(|world| CALL.with(|call| work(world, &mut call.borrow_mut())))
}

#[derive(Resource)]
pub(super) struct Interpreter {
    pub(super) engine: Engine,
    /// In a mutex because `RunScript` is staged with only `&World`, and its operations must still be counted.
    pub(super) usage: Mutex<TickUsage>,
}

impl Interpreter {
    pub(super) fn usage(&self) -> MutexGuard<'_, TickUsage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A hook that exceeds its operation limit this many times in one tick is suspended.
const MAX_OVERRUNS: u8 = 3;

/// What scripts have done in this tick.
#[derive(Default)]
pub(super) struct TickUsage {
    pub(super) operations: u64,
    /// The number of summoned entities, including those from earlier ticks.
    pub(super) summoned: u32,
    pub(super) failures: Vec<ScriptFailure>,
    /// The hooks to add to [`SuspendedHooks`] at the end of the tick.
    pub(super) to_suspend: BTreeSet<(Id<Script>, Hook)>,
    pub(super) overruns: BTreeMap<(Id<Script>, Hook), u8>,
}

pub(super) struct Call {
    pub(super) script: Id<Script>,
    pub(super) subject: Entity,
    pub(super) context: EffectContext,
    pub(super) operations: u64,
    pub(super) memory: MemoryBudget,
    pub(super) dice: Dice,
    limits: ScriptSettings,
    summoned_before: u32,
    spawns: u32,
    /// Each effect with its subject, and the target and tile that it had.
    staged: Vec<(Entity, Arc<dyn Effect>, Option<EntityId>, Option<Location>)>,
    lines: Vec<String>,
    /// A full copy of the stored values of each holder whose values this call, or its plan, has changed.
    values: BTreeMap<ValueHolder, KeyValues>,
    /// The keys that this call has stored.
    written: BTreeSet<(ValueHolder, String)>,
    /// The bytes that this call's effects will add to each entity's flags and timers.
    pending_flag_bytes: BTreeMap<Entity, usize>,
}

impl Call {
    /// What a condition or a term about `entity` sees.
    pub(super) fn scope<'a>(&'a self, world: &'a World, entity: Entity) -> Scope<'a> {
        Scope::new(world, world.entity(self.subject))
            .with_context(&self.context)
            .about(world.entity(entity))
    }

    /// Counts `value` toward the memory limit. Call it whenever `value` may be copied.
    pub(super) fn charge(&mut self, value: &Dynamic) -> ScriptResult {
        self.memory.charge(value, self.operations)
    }

    pub(super) fn add(
        &mut self,
        world: &World,
        subject: Entity,
        effect: Arc<dyn Effect>,
    ) -> ScriptResult {
        let ScriptSettings { effects, spawns, summoned, .. } = self.limits;
        let more = effect.spawns();
        if self.staged.len() >= effects.into() {
            return Err(format!("over {effects} effects (the setting `scripts.effects`)").into());
        } else if self.spawns + more > spawns {
            return Err(format!("over {spawns} spawns (the setting `scripts.spawns`)").into());
        } else if more > 0 && self.summoned_before + self.spawns + more > summoned {
            let limit = "the setting `scripts.summoned`";
            return Err(format!("over {summoned} summoned things in the world ({limit})").into());
        }
        if let Some(key) = effect.new_key(world.entity(subject)) {
            self.check_flags(world, subject, values::flag_bytes(key))?;
            *self.pending_flag_bytes.entry(subject).or_default() += values::flag_bytes(key);
        }
        self.spawns += more;
        self.staged.push((subject, effect, self.context.target, self.context.tile));
        Ok(())
    }

    /// Flags and timers have a separate limit, so that many story flags do not use up the storage for scripts.
    fn check_flags(&self, world: &World, entity: Entity, more: usize) -> ScriptResult {
        let kept = self.values.get(&ValueHolder::Entity(entity)).or_else(|| world.get(entity));
        let flags = kept.into_iter().flat_map(|it| it.iter()).filter(|(_, it)| values::is_flag(it));
        let timers = world.get::<Timers>(entity).into_iter().flat_map(Timers::labels);
        let held: usize =
            flags.map(|(key, _)| key.as_str()).chain(timers).map(values::flag_bytes).sum();
        let limit = self.limits.flag_bytes;
        if held + self.pending_flag_bytes.get(&entity).unwrap_or(&0) + more > limit as usize {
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
        holder: ValueHolder,
        key: &str,
    ) -> Option<&'a DataValue> {
        self.values.get(&holder).or_else(|| holder.values(world))?.get(key)
    }

    pub(super) fn store(
        &mut self,
        world: &World,
        holder: ValueHolder,
        key: &str,
        value: Option<DataValue>,
    ) -> ScriptResult {
        let is_flag = value.as_ref().is_some_and(values::is_flag);
        if let ValueHolder::Entity(entity) = holder
            && is_flag
            && !self.stored(world, holder, key).is_some_and(values::is_flag)
        {
            self.check_flags(world, entity, values::flag_bytes(key))?;
        }
        self.written.insert((holder, key.to_owned()));
        let kept = self
            .values
            .entry(holder)
            .or_insert_with(|| holder.values(world).cloned().unwrap_or_default());
        let Some(value) = value else {
            kept.remove(key);
            return Ok(());
        };
        let before = kept.insert(key.to_owned(), value);
        let (bytes, limit, place, setting) = match holder {
            ValueHolder::World => {
                (values::all_bytes(kept), self.limits.world_bytes, "the world", "world_bytes")
            }
            ValueHolder::Entity(_) if is_flag => return Ok(()),
            ValueHolder::Entity(_) => {
                (values::stored_bytes(kept), self.limits.stored_bytes, "one entity", "stored_bytes")
            }
        };
        if bytes <= limit as usize {
            return Ok(());
        }
        // Undo the change, since the script may catch the error and continue.
        kept.remove(key);
        kept.extend(before.map(|value| (key.to_owned(), value)));
        Err(format!("over {limit} bytes stored on {place} (the setting `scripts.{setting}`)")
            .into())
    }

    fn stage(self, plan: &mut Plan) -> Verdict {
        for (holder, key) in &self.written {
            plan.store(*holder, key, self.stored(plan.world(), *holder, key).cloned());
        }
        self.staged.into_iter().try_for_each(|(subject, effect, target, tile)| {
            let mut context = plan.scope().context().clone().with_tile(tile);
            context.target = target;
            plan.with_context(context, |plan| plan.aimed_at(subject, |plan| effect.stage(plan)))
        })
    }
}

/// The stored values of the holders that earlier effects of `plan` change, with those changes.
fn planned_values(plan: &Plan) -> BTreeMap<ValueHolder, KeyValues> {
    let changed = plan.scope().draft::<PendingValues>().into_iter().flat_map(|it| it.iter());
    let merged = changed.map(|(&holder, changes)| {
        let mut all = holder.values(plan.world()).cloned().unwrap_or_default();
        all.retain(|key, _| !changes.contains_key(key));
        all.extend(changes.iter().filter_map(|(key, value)| Some((key.clone(), value.clone()?))));
        (holder, all)
    });
    merged.collect()
}

/// Calls a hook with the plan's subject followed by `arguments`, and adds what the hook lists to `plan`.
pub(super) fn stage(
    plan: &mut Plan,
    id: Id<Script>,
    hook: Hook,
    arguments: Vec<Dynamic>,
) -> Verdict {
    stage_function(plan, id, hook, None, arguments)
}

/// Like [`stage`], but with a `function` it calls that in place of the hook.
pub(super) fn stage_function(
    plan: &mut Plan,
    id: Id<Script>,
    hook: Hook,
    function: Option<&str>,
    arguments: Vec<Dynamic>,
) -> Verdict {
    let world = plan.world();
    let (content, limits) = (world.resource::<Content>(), *world.resource::<ScriptSettings>());
    let interpreter = world.get_resource::<Interpreter>().ok_or_else(Refusal::unavailable)?;
    let script = content.file(id).ok_or_else(Refusal::unavailable)?;
    let mut usage = interpreter.usage();
    let is_suspended = usage.to_suspend.contains(&(id, hook))
        || world.resource::<SuspendedHooks>().has(id, hook, *world.resource());
    if is_suspended || usage.operations >= u64::from(limits.operations_per_tick) {
        return Err(Refusal::unavailable());
    }
    let Some(program) = script.program(hook, function) else {
        let missing = "the script has no such function".into();
        usage.failures.push(ScriptFailure::new(content.id_text(id), hook, &missing, &limits));
        return Err(Refusal::unavailable());
    };
    let arguments = [Dynamic::from(EntityHandle(plan.subject().id()))].into_iter().chain(arguments);
    let mut scope: rhai::Scope =
        program.parameters.iter().map(ToString::to_string).zip(arguments).collect();

    // Random streams need `&mut World`, so the dice are seeded from the tick and the operations used so far in it.
    let moment = [world.resource::<CurrentTick>().0, usage.operations].map(u64::to_le_bytes);
    let imported = modules::imports(&script.ast, content)
        .flat_map(|it| modules::with_imports(it, content))
        .flatten();
    let temporaries = imported
        .filter_map(|it| content.file(it))
        .map(|it| it.temporaries)
        .fold(script.temporaries, u64::max);
    let call = RefCell::new(Call {
        script: id,
        subject: plan.subject().id(),
        context: plan.scope().current_context(),
        operations: 0,
        memory: MemoryBudget::new(limits.memory_mib, temporaries),
        dice: Dice::new(xxh3_64_with_seed(
            moment.as_flattened(),
            world.resource::<Random>().seed(),
        )),
        limits,
        summoned_before: usage.summoned,
        spawns: 0,
        staged: Vec::new(),
        lines: Vec::new(),
        values: planned_values(plan),
        written: BTreeSet::new(),
        pending_flag_bytes: BTreeMap::new(),
    });
    let run = || interpreter.engine.run_ast_with_scope(&mut scope, &program.body);
    // Rhai's library can panic, as when it sorts numbers with a NaN among them. The world is only read
    // here, so nothing is left half done.
    let outcome = catch_unwind(AssertUnwindSafe(|| WORLD.set(world, || CALL.set(&call, run))))
        .unwrap_or_else(|_| Err("a function that it called panicked".into()));

    let (call, file) = (call.into_inner(), content.id_text(id));
    usage.operations += CALL_OPERATIONS + call.operations;
    call.lines.iter().for_each(|line| info!(script = ?file, "{line}"));
    // Some of Rhai's functions, such as `sort`, swallow errors from their callbacks, so check the limit again.
    let has_overrun = call.operations > u64::from(limits.operations);
    let overrun = || EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into();
    if let Some(error) = outcome.err().or_else(|| has_overrun.then(overrun)) {
        // A single overrun does not suspend an event hook, since that would block other players' calls too.
        let overruns = usage.overruns.entry((id, hook)).or_default();
        *overruns += u8::from(has_overrun);
        if *overruns >= MAX_OVERRUNS || hook == Hook::Tick {
            usage.to_suspend.insert((id, hook));
        }
        usage.failures.push(ScriptFailure::new(file, hook, &error, &limits));
        return Err(Refusal::unavailable());
    }
    usage.summoned += call.spawns;
    drop(usage);
    call.stage(plan)
}
