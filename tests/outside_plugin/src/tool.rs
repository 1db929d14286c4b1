//! The heart of a tool like `agent`: it plays any game through JSON, and knows none of its types.

use bevy::prelude::*;
use serde_json::{Value, json};
use tickrealm::{content::GameJson, core::DeclaredActions, net::MessageTap, prelude::*};

/// Sends an action, and returns its serial.
pub fn send(client: &mut World, action: &str, arguments: Value) -> Result<u32, String> {
    client.init_resource::<MessageTap>();
    Ok(GameJson::new(client).action(action, arguments)?.send(client))
}

/// The actions that there are, the player's components, and the messages since the last look.
pub fn look(client: &mut World) -> Result<Value> {
    let messages = std::mem::take(&mut client.get_resource_or_init::<MessageTap>().0);
    let player = client.query_filtered::<Entity, With<LocalPlayer>>().single(client)?;
    let actions: Vec<_> = client.resource::<DeclaredActions>().names().collect();
    let me = GameJson::new(client).components(client.entity(player));
    Ok(json!({"actions": actions, "me": me, "messages": messages}))
}
