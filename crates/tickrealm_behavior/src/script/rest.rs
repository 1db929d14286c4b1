//! Leaves a failed hook out for a while, so that it does not use up what other scripts need.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Script, ScriptSettings, call::Interpreter, hooks::Hook};

/// The tick on which each may be called again.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Resting(BTreeMap<(Id<Script>, Hook), u64>);

impl Resting {
    pub(super) fn has(&self, script: Id<Script>, hook: Hook, now: CurrentTick) -> bool {
        self.0.get(&(script, hook)).is_some_and(|&until| now.0 < until)
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Resting>()
        .declare_state_resource::<Resting>("behavior.resting")
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "behavior.rest_scripts",
                "Notes the hooks that are left out after failing.",
            )
            .priority(1_000),
            rest,
        )
        .declare_system(
            SystemSpec::once(
                "behavior.wake_scripts",
                "Gives scripts that a reload changes a new try.",
            )
            .and_on_reload()
            .only_on(Role::Server),
            wake_edited,
        );
}

fn wake_edited(reloaded: If<Res<Reloaded>>, mut resting: ResMut<Resting>) {
    resting.0.retain(|&(script, _), _| !reloaded.changes(script));
}

fn rest(
    interpreter: If<Res<Interpreter>>,
    mut resting: ResMut<Resting>,
    limits: Res<ScriptSettings>,
    now: Res<CurrentTick>,
) {
    let tired = std::mem::take(&mut interpreter.tally().tired);
    resting.0.retain(|_, until| now.0 < *until);
    resting.0.extend(tired.into_iter().map(|hook| (hook, now.after(limits.rest_ticks))));
}
