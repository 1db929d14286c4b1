//! What entities are, how they are found, and the components that many features share.

mod identity;
mod key_values;
mod kinds;
mod lifecycle;
mod persistence;
mod shared;

use bevy::prelude::*;

pub use self::{
    identity::{EntityId, EntityIndex, EntityNames, EntityUuid},
    key_values::{DataValue, KeyValues},
    kinds::{
        Combatant, GroundItem, Headstone, Interactable, LocalPlayer, Mob, Npc, Player, Prop,
        RemotePlayer, ResourceNode,
    },
    lifecycle::{CloseScreens, Despawned, Interrupted, Retire, Spawned},
    persistence::{Belonging, Departing, InTransit, Orphaned, Resumed, WorldClosing},
    shared::{
        ChosenViewers, Gesture, Health, InCombat, Level, Levels, Location, Model, OverheadSpeech,
        Owner, Private, Scenery, Skill, Visual,
    },
};
use crate::prelude::{Audience, DeclareState, Replicate};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((identity::plugin, kinds::plugin, lifecycle::plugin))
        .declare_shared_state::<Name>("core.name", Audience::Everyone)
        .exempt_from_rollback("core.name")
        .declare_shared_state::<crate::NamePhrase>("core.name_phrase", Audience::Everyone)
        .declare_shared_state::<Health>("core.health", Audience::Everyone)
        .declare_shared_state::<Visual>("core.visual", Audience::Everyone)
        .declare_shared_state::<Levels>("core.levels", Audience::Owner)
        .declare_state::<KeyValues>("core.key_values")
        .declare_state::<InCombat>("core.in_combat")
        .declare_shared_state::<Owner>("core.owner", Audience::Owner)
        .declare_state::<Private>("core.private")
        .declare_state::<ChosenViewers>("core.chosen_viewers")
        .declare_state::<Belonging>("core.belonging")
        .replicate_message::<Gesture>("core.gesture")
        .replicate_message::<OverheadSpeech>("core.remark");
}
