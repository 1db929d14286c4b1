//! How logins reach the save. The store fills this in and the login code calls it, so neither depends on the other.

use bevy::prelude::*;

use crate::EntityUuid;

/// Loads and unloads characters. Without this resource, each login makes a new character.
#[derive(Resource, Clone, Copy)]
pub struct CharacterStore {
    /// Starts to claim and load an account's character.
    pub load: fn(&mut World, EntityUuid),
    /// The loads that have ended since the last call.
    pub take_loaded: fn(&mut World) -> Vec<(EntityUuid, Result<LoadedCharacter, LoadFailure>)>,
    /// Whether an entity is a character that this world has claimed.
    pub has_character: fn(&World, Entity) -> bool,
    /// Takes such a character out of the world, saves it, and lets other worlds claim it.
    pub unload: fn(&mut World, Entity),
}

/// Spawns a claimed character.
pub type LoadedCharacter = Box<dyn FnOnce(&mut World, Arrival) -> Entity>;

/// Why a character is spawned.
#[derive(Clone, Copy)]
pub enum Arrival<'a> {
    /// To play. The function makes one that was never saved.
    Login(&'a dyn Fn(&mut World) -> Entity),
    /// To be changed and unloaded at once. No event tells of it, and one that was never saved has only its id.
    Visit,
}

/// Why a character was not loaded.
#[derive(Debug)]
pub enum LoadFailure {
    /// The world with this name still has it.
    Elsewhere(String),
    /// Its world has stopped committing, and has it until the lease runs out.
    Stalled,
    /// It is damaged, or from a newer version of the game. The text says how.
    Unreadable(String),
    /// The database cannot be reached.
    Unavailable,
}
