//! Rhai scripts. A call only reads the world and queues changes, which are then applied all together or not at all.

mod api;
mod call;
mod failure;
mod hooks;
mod memory;
mod modules;
mod reach;
mod review;
mod sandbox;
mod source;
mod suspend;
mod values;
mod variables;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

pub use self::failure::{ScriptFailure, ScriptFailures};
use self::source::Script;

/// Resource limits for scripts. Work is counted in operations, not time, so a script behaves the same on every
/// machine.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ScriptSettings {
    /// The most Rhai operations in one call. Default 10,000.
    pub operations: u32,
    /// No call starts once a tick has used this many operations, and no `on_tick` once it has used half. Each call
    /// counts 20 more than it uses. It must be at least `operations`. Default 400,000.
    pub operations_per_tick: u32,
    /// The deepest nesting of function calls. Default 16.
    pub depth: u8,
    /// The memory that the values of one call may take, in MiB. Default 64.
    pub memory_mib: u16,
    /// The most effects and actions in one call. Printed lines have the same limit. Default 64.
    pub effects: u16,
    /// The most entities that one call may spawn. Default 8.
    pub spawns: u32,
    /// Scripts spawn nothing while the world holds this many entities that `Spawn` made. Default 2,000.
    pub summoned: u32,
    /// A script cannot store a value that takes an entity's values past this many bytes. Keys and text count their
    /// length, and each value 8 more. A blueprint's `data` counts too, but flags do not. Default 4,096.
    pub stored_bytes: u32,
    /// The same limit as `stored_bytes`, for the values that are stored on the world. Default 65,536.
    pub world_bytes: u32,
    /// A script cannot add a flag or a timer that takes an entity's flags and timers past this many bytes. Each counts
    /// the length of its name and 8 more, whoever set it. The limit does not apply to other content. Default 32,768.
    pub flag_bytes: u32,
    /// How many ticks a hook is suspended for after it repeatedly runs out of operations. `on_tick` is suspended
    /// after any failure. Default 100.
    pub rest_ticks: u32,
}

impl Default for ScriptSettings {
    fn default() -> Self {
        Self {
            operations: 10_000,
            operations_per_tick: 400_000,
            depth: 16,
            memory_mib: 64,
            effects: 64,
            spawns: 8,
            summoned: 2_000,
            stored_bytes: 4_096,
            world_bytes: 65_536,
            flag_bytes: 32_768,
            rest_ticks: 100,
        }
    }
}

impl Settings for ScriptSettings {
    fn check(&self, check: &mut Check) {
        check.at_least("operations", self.operations, 1);
        check.at_least("operations_per_tick", self.operations_per_tick, self.operations);
        check.at_least("memory_mib", self.memory_mib, 1);
        // Each level takes room on the thread's stack.
        check.within("depth", self.depth, 1..=24);
    }
}

/// The Rhai script whose hooks are called for it. The path starts at the game's folder, and has `/` between names.
#[derive(Deserialize)]
#[serde(transparent)]
struct ScriptSection(Id<Script>);

impl ScriptSection {
    fn ticks(&self, content: &Content) -> bool {
        content.file(self.0).is_some_and(|script| script.has(hooks::Hook::Tick))
    }
}

impl Section for ScriptSection {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn spawn(&self, entity: &mut EntityWorldMut, content: &Content) {
        if self.ticks(content) {
            entity.insert_if_new(Actor);
        }
    }
}

/// Effect: calls a script's `on_run`, as in `RunScript("toll.rhai")`. The name of another function may follow, to call
/// that instead: `RunScript("toll.rhai", "pay")`. The script's effects join the list that holds this one. It refuses if
/// the script fails or is suspended, if one of its effects refuses, or if the tick has no operations left.
#[derive(Deserialize)]
struct RunScript(Id<Script>, #[serde(default)] Option<String>);

impl Effect for RunScript {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let event = reach::event(&plan.scope());
        call::stage_function(plan, self.0, hooks::Hook::Run, self.1.as_deref(), vec![event])
    }

    fn check(&self, check: &mut Check) {
        if let Some((script, name)) = check.content().file(self.0).zip(self.1.as_ref()) {
            check.one_of(
                "function",
                name,
                &Vec::from_iter(script.ast.iter_fn_def().map(|it| it.name.as_str())),
            );
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<ScriptSettings>("scripts")
        .declare_text_files::<Script>()
        .declare_review("scripts", review::review_scripts)
        .declare_section::<ScriptSection>("script")
        .declare_effect::<RunScript>(api::RUN_SCRIPT)
        .add_plugins((hooks::plugin, failure::plugin, suspend::plugin))
        .declare_system(
            SystemSpec::once(
                "behavior.enlist",
                "Makes entities whose script has gained an `on_tick` take turns.",
            )
            .in_stage(LaunchStage::Setup)
            .and_on_reload()
            .only_on(Role::Server),
            add_missing_actors,
        );
}

fn add_missing_actors(
    mut commands: Commands,
    idle: Query<(&EntityId, Entity, &FromBlueprint), Without<Actor>>,
    content: Res<Content>,
) {
    for (_, entity, from) in idle.iter().sort::<&EntityId>() {
        if content.get::<ScriptSection>(from.0).is_some_and(|it| it.ticks(&content)) {
            commands.entity(entity).insert(Actor);
        }
    }
}
