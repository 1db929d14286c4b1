//! The game as JSON, for tools and script languages, which know no plugin's types.

use std::sync::Arc;

use bevy::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};
use tickrealm_core::{
    DeclaredActions,
    prelude::*,
    wire::{ActionQueue, ContentNames, EncodedAction, OutgoingActions, Replication, SerdeContext},
};

use crate::prelude::*;

/// Converts between a world's values and JSON, in which an [`Id`] is the string that content files use.
#[derive(Clone, Copy)]
pub struct GameJson<'w>(&'w World);

/// An action that has been read from JSON. It has not been checked yet.
#[derive(Clone, Debug)]
pub struct ParsedAction {
    name: &'static str,
    bytes: Vec<u8>,
}

impl<'w> GameJson<'w> {
    /// For `world`, which may be a server or a client.
    pub fn new(world: &'w World) -> Self {
        Self(world)
    }

    /// `value` as JSON.
    pub fn value(self, value: &impl Serialize) -> serde_json::Result<Value> {
        self.scope(|| serde_json::to_value(value))
    }

    /// The replicated components of `entity`, by their declared names. Those that JSON cannot hold are left out.
    pub fn components(self, entity: EntityRef) -> Map<String, Value> {
        let declared = self.0.resource::<Replication>().components.iter();
        let json =
            declared.filter_map(|(&name, it)| Some((name.to_owned(), (it.to_json)(entity)?)));
        self.scope(|| json.collect())
    }

    /// Reads the arguments of the action that is declared as `name`.
    pub fn action(self, name: &str, arguments: Value) -> Result<ParsedAction, String> {
        let declared = self.0.resource::<DeclaredActions>();
        let (name, bytes) = self.scope(|| declared.from_json(name, arguments))?;
        Ok(ParsedAction { name, bytes })
    }

    fn scope<T>(self, work: impl FnOnce() -> T) -> T {
        let names = NamesOrNumbers(self.0.resource::<Content>().names());
        SerdeContext { content: Some(Arc::new(names)), ..default() }.scope(work)
    }
}

/// What a save holds and content no longer defines is written as `#7`, so that it can still be shown and moved.
struct NamesOrNumbers(Arc<dyn ContentNames>);

impl ContentNames for NamesOrNumbers {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        self.0.index(kind, name).or_else(|| name.strip_prefix('#')?.parse().ok())
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        Some(self.0.name(kind, index).unwrap_or_else(|| format!("#{index}")))
    }
}

impl ParsedAction {
    /// Sends it from a client. It returns the serial that the server's [`ActionAnswered`] will have.
    pub fn send(self, client: &mut World) -> u32 {
        client.resource_mut::<OutgoingActions>().push(self.name, self.bytes)
    }

    /// Why a server's script may not act for `player` in this way, if it may not.
    pub fn check_for(&self, world: &World, player: Entity) -> Result<(), String> {
        let declared = world.resource::<DeclaredActions>();
        if declared.name_of::<RunCommand>() == Some(self.name) {
            Err("scripts have no operator's rights, and cannot run commands".into())
        } else if declared.is_prompt(self.name) {
            Err(format!("`{}` can come only from a player's device", self.name))
        } else if world.get::<ActionQueue>(player).is_none() {
            Err("only a player can `act`".into())
        } else {
            Ok(())
        }
    }
}

/// On a server, the action is queued as if the subject had sent it, and is checked as theirs are.
impl Effect for ParsedAction {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        self.check_for(plan.world(), plan.subject().id()).map_err(Refusal::new)?;
        let action = EncodedAction { name: self.name, serial: 0, bytes: self.bytes.clone() };
        plan.then(|player| {
            let limits = *player.resource::<ActionLimits>();
            if let Some(mut queue) = player.get_mut::<ActionQueue>() {
                queue.push(action, &limits);
            }
        });
        Ok(())
    }
}
