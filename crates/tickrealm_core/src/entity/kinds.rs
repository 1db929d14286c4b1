//! The kinds of entity. Each marker requires its parent, so `With<Combatant>` finds players and mobs.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{prelude::*, wire::ActionQueue};

/// Something that players walk up to and use: a [`ResourceNode`], [`GroundItem`] or [`Npc`].
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
#[require(EntityId, Name)]
pub struct Interactable;

/// A tree, rock or other thing to gather from.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Interactable, Scenery)]
pub struct ResourceNode;

/// Items that lie on the ground.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Interactable)]
pub struct GroundItem;

/// A character that does not fight.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Interactable, Actor)]
pub struct Npc;

/// Something that fights: a [`Player`] or [`Mob`].
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Actor, Name, Health)]
pub struct Combatant;

/// A player's character.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Combatant, ActionQueue)]
pub struct Player;

/// On a client, the character that it controls.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
#[require(Player)]
pub struct LocalPlayer;

/// On a client, someone else's character.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
#[require(Player)]
pub struct RemotePlayer;

/// A creature that can be fought.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Combatant)]
pub struct Mob;

/// Marks where a player died.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId, Name)]
pub struct Headstone;

/// A fixed object, such as a boulder, a door or a ladder.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId, Name, Scenery)]
pub struct Prop;

pub(super) fn plugin(app: &mut App) {
    use Audience::Everyone;

    app.declare_shared_state::<ResourceNode>("core.resource_node", Everyone)
        .declare_shared_state::<GroundItem>("core.ground_item", Everyone)
        .declare_shared_state::<Npc>("core.npc", Everyone)
        .declare_shared_state::<Player>("core.player", Everyone)
        .declare_shared_state::<Mob>("core.mob", Everyone)
        .declare_shared_state::<Headstone>("core.headstone", Everyone)
        .declare_state::<Combatant>("core.combatant")
        .declare_shared_state::<Prop>("core.prop", Everyone);
}
