use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::prelude::*;

const LONGEST_NAME: usize = 16;
const USUAL_CHARACTER: &str = "player";

/// Gives each arriving client a new character, and removes it when the client has gone.
///
/// A name is 1 to 16 letters, digits, spaces, `-` and `_`, and is in use by one client at a time.
#[derive(Debug, Default)]
pub struct LoginPlugin;

/// How characters come and go.
#[derive(Resource, Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LoginSettings {
    /// The blueprint of a new character. By default, the one with the id `"player"`.
    pub character: Option<Id<Blueprint>>,
    /// The most ticks for which a character that is in combat outlasts its client. Default 100.
    pub linger_ticks: u32,
}

impl Default for LoginSettings {
    fn default() -> Self {
        Self { character: None, linger_ticks: 100 }
    }
}

impl Settings for LoginSettings {}

/// A character whose client has gone.
#[derive(Component, Serialize, Deserialize)]
struct Abandoned {
    gone_by: u64,
}

impl Plugin for LoginPlugin {
    fn build(&self, app: &mut App) {
        app.declare_settings::<LoginSettings>("login")
            .declare_state::<Abandoned>("online.abandoned")
            .declare_system(
                SystemSpec::once("online.find_character", "Finds the blueprint of new characters.")
                    .only_on(Role::Server)
                    .requires(LOAD_CONTENT),
                find_character,
            )
            .declare_system(
                SystemSpec::tick(
                    TickStage::Logins,
                    "online.logouts",
                    "Removes characters whose clients have gone.",
                )
                .requires("net.receive"),
                log_out,
            )
            .declare_system(
                SystemSpec::tick(
                    TickStage::Logins,
                    "online.logins",
                    "Gives new clients their characters.",
                )
                .after("online.logouts"),
                log_in,
            );
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the content has no character to play: define \"{USUAL_CHARACTER}\" under `players`")]
struct NoCharacter;

fn find_character(world: &mut World) {
    let usual = world.resource::<Content>().id(USUAL_CHARACTER);
    match world.resource::<LoginSettings>().character.or(usual) {
        Some(blueprint) => world.resource_mut::<LoginSettings>().character = Some(blueprint),
        None => LaunchError::raise(world, NoCharacter),
    }
}

fn log_out(world: &mut World) {
    let now = *world.resource::<CurrentTick>();
    let gone_by = now.after(world.resource::<LoginSettings>().linger_ticks);
    for id in world.resource_mut::<Connections>().take_departures() {
        if let Some(entity) = world.resource::<EntityIndex>().get(id) {
            world
                .entity_mut(entity)
                .insert(Abandoned { gone_by })
                .trigger(|entity| Interrupted { entity });
        }
    }
    // Pulling the cable is no way out of a fight.
    let may_go = |&player: &Entity| {
        let abandoned = world.get::<Abandoned>(player);
        abandoned.is_some_and(|it| it.gone_by <= now.0 || world.get::<InCombat>(player).is_none())
    };
    let leavers: Vec<_> = world.resource::<TurnOrder>().of(Side::Players).filter(may_go).collect();
    for player in leavers {
        world.entity_mut(player).retire();
    }
}

fn log_in(world: &mut World) {
    for (connection, name) in world.resource_mut::<Connections>().take_arrivals() {
        match new_character(world, name) {
            Ok(id) => world.resource_mut::<Connections>().admit(connection, id),
            Err(refusal) => {
                world.resource_mut::<Connections>().close(connection, &refusal.to_string())
            }
        }
    }
}

fn new_character(world: &mut World, name: String) -> Verdict<EntityId> {
    let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_');
    if !(1..=LONGEST_NAME).contains(&name.chars().count())
        || !name.chars().all(is_allowed)
        || name.trim() != name
    {
        let rule = "letters, digits, `-`, `_` and inner spaces";
        return Err(Refusal::new(format!("A name must be 1 to {LONGEST_NAME} {rule}.")));
    }
    let folded = name.to_lowercase();
    if world
        .query_filtered::<&Name, With<Player>>()
        .iter(world)
        .any(|it| it.to_lowercase() == folded)
    {
        return Err(Refusal::new(format!("{name} is already in the world.")));
    }
    let blueprint = world.resource::<LoginSettings>().character.ok_or_else(Refusal::unavailable)?;
    let character = world.spawn_blueprint(blueprint, (Player, Name::new(name)));
    Ok(EntityId::of(world, character))
}
