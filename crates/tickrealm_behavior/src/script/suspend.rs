//! Suspends a failed hook for a while, so that it does not use up the budget that other scripts need.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Script, ScriptSettings, call::Interpreter, hooks::Hook};

/// The tick on which each suspended hook may be called again.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct SuspendedHooks(BTreeMap<(Id<Script>, Hook), u64>);

impl SuspendedHooks {
    pub(super) fn has(&self, script: Id<Script>, hook: Hook, now: CurrentTick) -> bool {
        self.0.get(&(script, hook)).is_some_and(|&until| now.0 < until)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SuspendedHooks>()
        .declare_state_resource::<SuspendedHooks>("behavior.resting")
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "behavior.rest_scripts",
                "Suspends script hooks that have failed.",
            )
            .priority(1_000),
            suspend_hooks,
        )
        .declare_system(
            SystemSpec::once(
                "behavior.wake_scripts",
                "Resumes the suspended hooks of scripts that a reload changed.",
            )
            .in_stage(LaunchStage::Setup)
            .and_on_reload()
            .only_on(Role::Server),
            resume_edited,
        );
}

fn resume_edited(reloaded: If<Res<Reloaded>>, mut suspended: ResMut<SuspendedHooks>) {
    suspended.0.retain(|&(script, _), _| !reloaded.changes(script));
}

fn suspend_hooks(
    interpreter: If<Res<Interpreter>>,
    mut suspended: ResMut<SuspendedHooks>,
    limits: Res<ScriptSettings>,
    now: Res<CurrentTick>,
) {
    let to_suspend = std::mem::take(&mut interpreter.usage().to_suspend);
    suspended.0.retain(|_, until| now.0 < *until);
    suspended.0.extend(to_suspend.into_iter().map(|hook| (hook, now.after(limits.rest_ticks))));
}
