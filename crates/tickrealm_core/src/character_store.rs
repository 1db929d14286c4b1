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

/// Spawns a claimed character. For one that was never saved, it calls the function that it is given.
pub type LoadedCharacter = Box<dyn FnOnce(&mut World, &dyn Fn(&mut World) -> Entity) -> Entity>;

/// Why a character was not loaded.
#[derive(Debug)]
pub enum LoadFailure {
    /// The world with this name still has it.
    Elsewhere(String),
    /// It is damaged, or from a newer version of the game. The text says how.
    Unreadable(String),
    /// The database cannot be reached.
    Unavailable,
}
