//! Operators' commands that reach every world.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use super::{BusMessage, Destination, WorldDirectory};
use crate::prelude::*;

#[derive(Serialize, Deserialize)]
struct Announcement(String);

const ANNOUNCEMENT: &str = "online.announcement";

impl BusMessage {
    /// What the command `broadcast` sends.
    pub fn announcement(text: &str) -> Self {
        let json = serde_json::to_string(&Announcement(text.to_owned())).unwrap_or_default();
        Self::Declared {
            name: ANNOUNCEMENT.to_owned(),
            from: String::new(),
            to: Destination::All,
            json,
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_world_message::<Announcement>(ANNOUNCEMENT)
        .add_observer(announce)
        .declare_command("players", "Lists who is in each world.", list_players)
        .declare_command("kick PLAYER [REASON]", "Disconnects a player, in whichever world.", kick)
        .declare_command("broadcast TEXT", "Tells everyone in every world.", broadcast);
}

fn announce(heard: On<FromWorldBus<Announcement>>, mut outbox: ResMut<Outbox>) {
    outbox.tell_everyone(phrase!("Announcement: {text}", text = &heard.message.0));
}

fn list_players(_: In<Invocation>, directory: Res<WorldDirectory>) -> Verdict<String> {
    const MAX_LISTED: usize = 100;
    let line = |world: &String| {
        let names: Vec<_> = directory
            .players
            .iter()
            .filter(|(_, (place, _))| place == world)
            .map(|(name, _)| &**name)
            .collect();
        format!("{world} ({}): {}\n", names.len(), names[..names.len().min(MAX_LISTED)].join(", "))
    };
    Ok(directory
        .worlds()
        .map(line)
        .reduce(|all, line| all + &line)
        .unwrap_or("No world has answered yet.".to_owned()))
}

fn kick(
    In(mut call): In<Invocation>,
    mut bus: ResMut<WorldBus>,
    directory: Res<WorldDirectory>,
) -> Verdict<String> {
    let name: String = call.word()?;
    directory.world_of(&name).ok_or_else(|| Refusal::new(format!("{name} is not online.")))?;
    let answer = format!("{name} is kicked.");
    let reason = match call.rest() {
        why if why.is_empty() => phrase!("An operator has kicked you."),
        why => phrase!("An operator has kicked you. {reason}", reason = why),
    };
    bus.post(BusMessage::Kick { name, reason });
    Ok(answer)
}

fn broadcast(In(mut call): In<Invocation>, mut bus: ResMut<WorldBus>) -> Verdict<String> {
    let text = Some(call.rest()).filter(|it| !it.is_empty()).ok_or_else(|| call.usage_error())?;
    bus.broadcast(&Announcement(text))?;
    Ok("It is announced.".to_owned())
}
