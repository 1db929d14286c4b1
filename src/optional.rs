//! The content keys of the plugins that a game may leave out, so that an error can name what is missing.

use bevy::app::App;

use crate::content::{
    DeclareContent,
    KeyKind::{self, *},
};

pub(crate) fn plugin(app: &mut App) {
    for (help, keys) in OPTIONAL {
        app.declare_optional_keys(help, keys);
    }
}

type Keys = &'static [(KeyKind, &'static [&'static str])];

/// A test compares this with what the plugins declare.
const OPTIONAL: [(&str, Keys); 9] = [
    (
        "it needs `TilesPlugin`, which this game leaves out",
        &[
            (Group, &["grounds", "legends", "maps", "regions", "terrains", "walls"]),
            (
                Field,
                &[
                    "blocks",
                    "closed_sides",
                    "door",
                    "size",
                    "spawner",
                    "stairs",
                    "start",
                    "wander",
                    "warp",
                ],
            ),
            (Settings, &["movement"]),
            (Condition, &["InRegion"]),
            (Effect, &["Spawn", "Stroll", "Teleport"]),
        ],
    ),
    (
        if cfg!(feature = "physics") {
            "it needs `PhysicsPlugin`, which this game leaves out"
        } else {
            "it needs the Cargo feature `physics`, which this program is built without"
        },
        &[
            (Field, &["body", "collider", "free_movement", "joint", "vehicle", "volume"]),
            (Settings, &["physics"]),
        ],
    ),
    (
        "it needs `ItemsPlugin`, which this game leaves out",
        &[
            (Group, &["items", "loot_tables", "shops"]),
            (Field, &["bank", "banked", "carries", "equip", "lays", "loot", "shop", "wears"]),
            (Settings, &["items"]),
            (Condition, &["HasItem", "Owns", "Wears"]),
            (Effect, &["GiveItem", "OpenBank", "OpenShop", "TakeItem"]),
        ],
    ),
    (
        "it needs `SkillsPlugin`, which this game leaves out",
        &[
            (Group, &["recipes", "stations", "tool_kinds"]),
            (Field, &["gather", "levels", "recovers", "station", "station_power", "tool"]),
            (Settings, &["skills"]),
            (Condition, &["HasLevel"]),
            (Effect, &["Boost", "GiveXp"]),
        ],
    ),
    (
        "it needs `CombatPlugin`, which this game leaves out",
        &[
            (Group, &["prayers", "spells", "weapon_types"]),
            (
                Field,
                &[
                    "altar",
                    "ammunition_for",
                    "bonuses",
                    "combat",
                    "consume",
                    "multi_combat",
                    "player_combat",
                    "projectile",
                    "regeneration",
                    "safe",
                    "supplies",
                    "weapon",
                ],
            ),
            (Settings, &["combat"]),
            (Condition, &["IsAggressive", "IsIdle", "PlayerWithin", "TargetBeyondLeash"]),
            (Effect, &["AttackNearbyPlayer", "DropTarget", "Heal", "HurtPlayers"]),
        ],
    ),
    (
        "it needs `StoryPlugin`, which this game leaves out",
        &[
            (Group, &["dialogues", "quests", "triggers"]),
            (Field, &["dialogue", "on_use", "use_verb"]),
            (Condition, &["AtStage", "CanStart", "QuestIs", "QuestPoints"]),
            (Effect, &["CompleteQuest", "Signal", "StartQuest", "StartTimer"]),
        ],
    ),
    (
        "it needs `BehaviorPlugin`, which this game leaves out",
        &[
            (Group, &["machines", "trees"]),
            (Field, &["machine", "tree"]),
            (Condition, &["InState"]),
        ],
    ),
    (
        "it needs `ArtPlugin`, which this game leaves out",
        &[
            (
                Group,
                &[
                    "models",
                    "particles",
                    "roofs",
                    "sound_rules",
                    "sound_sources",
                    "sounds",
                    "soundscapes",
                ],
            ),
            (
                Field,
                &[
                    "color", "cover", "crown", "depth", "from", "gable", "height", "model",
                    "pattern", "pitch", "sharp", "spans", "tint", "to", "trim",
                ],
            ),
            (Settings, &["appearance", "day", "lighting", "theme"]),
            (Effect, &["PlaySound"]),
        ],
    ),
    (
        if cfg!(feature = "scripting") {
            "it needs `BehaviorPlugin`, which this game leaves out"
        } else {
            "it needs the Cargo feature `scripting`, which this program is built without"
        },
        &[(Field, &["script"]), (Settings, &["scripts"]), (Effect, &["RunScript"])],
    ),
];
