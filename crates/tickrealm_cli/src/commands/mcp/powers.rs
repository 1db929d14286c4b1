//! Keeps an agent to a player's powers, even on an operator's account.

use bevy::prelude::*;
use serde_json::Value;
use tickrealm::{core::DeclaredActions, prelude::*};

/// Refuses the actions that an agent may never send.
pub(super) fn check_action(world: &World, name: &str) -> Result<(), String> {
    let declared = world.resource::<DeclaredActions>();
    if declared.name_of::<RunCommand>() == Some(name) || name.starts_with("editor.") {
        Err(format!("`{name}` is for operators, and an agent has only a player's powers."))
    } else if declared.is_prompt(name) {
        Err(format!("`{name}` can come only from a player's device."))
    } else {
        Ok(())
    }
}

/// Also refuses a player's action in which the server would favour an operator.
pub(super) fn check(world: &World, me: EntityRef, name: &str, args: &Value) -> Result<(), String> {
    check_action(world, name)?;
    if me.contains::<Operator>() && name == "social.house" && args.get("Visit").is_some() {
        let reason = "An operator gets into any house, so an agent on this account visits none.";
        return Err(reason.to_owned());
    }
    Ok(())
}
