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
const OPTIONAL: [(&str, Keys); 24] = [
    ("it needs `GymPlugin`, which this game leaves out", &[(Group, &["gym_tasks"])]),
    (
        "it needs `EditorPlugin`, which this game leaves out",
        &[(Group, &["pieces"]), (Settings, &["draft"])],
    ),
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
            (Settings, &["floors", "movement"]),
            (Condition, &["Finds", "InRegion"]),
            (
                Effect,
                &[
                    "Despawn",
                    "FollowOwner",
                    "OnEach",
                    "OnTile",
                    "Push",
                    "SetHome",
                    "Spawn",
                    "Stroll",
                    "Summon",
                    "Teleport",
                    "TeleportToAim",
                    "UseVerb",
                    "WalkToAim",
                ],
            ),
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
            (Group, &["item_properties", "items", "loot_tables", "shops", "slots"]),
            (
                Field,
                &[
                    "bank",
                    "banked",
                    "carries",
                    "equip",
                    "lays",
                    "loot",
                    "properties",
                    "shop",
                    "wears",
                ],
            ),
            (Settings, &["items"]),
            (Condition, &["HasItem", "ItemIs", "Owns", "Wears"]),
            (
                Effect,
                &[
                    "DropItem",
                    "DropLoot",
                    "GiveItem",
                    "GiveLoot",
                    "OnItem",
                    "OpenBank",
                    "OpenShop",
                    "TakeItem",
                    "UseUpItem",
                ],
            ),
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
                    "safe_death",
                    "supplies",
                    "weapon",
                ],
            ),
            (Settings, &["combat"]),
            (
                Condition,
                &["IsAggressive", "IsEnemy", "IsIdle", "PlayerWithin", "TargetBeyondLeash"],
            ),
            (
                Effect,
                &[
                    "AttackNearbyPlayer",
                    "Damage",
                    "DropTarget",
                    "Heal",
                    "HurtPlayers",
                    "LoseHealth",
                    "Strike",
                ],
            ),
        ],
    ),
    (
        "it needs `StoryPlugin`, which this game leaves out",
        &[
            (Group, &["dialogues", "quests", "triggers"]),
            (Field, &["dialogue", "on_use", "use_verb"]),
            (Condition, &["AtStage", "CanStart", "QuestIs", "QuestPoints"]),
            (
                Effect,
                &["CompleteQuest", "Hint", "Signal", "SignalRealm", "StartQuest", "StartTimer"],
            ),
        ],
    ),
    (
        "it needs `StatusesPlugin`, which this game leaves out",
        &[
            (Group, &["statuses", "vetoes"]),
            (Field, &["immune_to"]),
            (Condition, &["HasStatus"]),
            (Effect, &["AddStatus", "RemoveStatus"]),
        ],
    ),
    (
        "it needs `AbilitiesPlugin`, which this game leaves out",
        &[
            (Group, &["abilities", "pools"]),
            (Field, &["abilities"]),
            (Effect, &["Interrupt", "UseAbility", "WarnGround"]),
        ],
    ),
    (
        "it needs `ScreensPlugin`, which this game leaves out",
        &[(Group, &["screens"]), (Effect, &["Camera", "CloseScreen", "Fade", "OpenScreen"])],
    ),
    (
        "it needs `RealmPlugin` and what that builds on",
        &[(Settings, &["realm"]), (Effect, &["ChangeRealm", "SendParcel"])],
    ),
    (
        "it needs `InstancesPlugin` and what that builds on",
        &[
            (Group, &["instances"]),
            (Settings, &["instances"]),
            (Condition, &["InInstance"]),
            (Effect, &["CloseInstance", "EnterInstance", "LeaveInstance"]),
        ],
    ),
    (
        "it needs `PartiesPlugin` and what that builds on",
        &[(Settings, &["parties"]), (Effect, &["OnParty"])],
    ),
    (
        "it needs `DungeonsPlugin` and what that builds on",
        &[(Field, &["dungeon", "dungeon_door"]), (Effect, &["EnterDungeon"])],
    ),
    (
        "it needs `HousesPlugin` and what that builds on",
        &[
            (Field, &["furniture", "house_storage"]),
            (Settings, &["houses"]),
            (Effect, &["EnterHouse", "OpenHouseStorage"]),
        ],
    ),
    (
        "it needs `DuelsPlugin` and what that builds on",
        &[(Group, &["duel_rules"]), (Settings, &["duels"])],
    ),
    (
        "it needs `GuildsPlugin` and what that builds on",
        &[
            (Group, &["guild_ranks"]),
            (Field, &["guild_bank"]),
            (Settings, &["guilds"]),
            (Effect, &["OpenGuildBank"]),
        ],
    ),
    (
        "it needs `MailPlugin` and what that builds on",
        &[(Field, &["mailbox"]), (Settings, &["mail"]), (Effect, &["OpenMail"])],
    ),
    (
        "it needs `MarketPlugin` and what that builds on",
        &[(Field, &["market", "tax_free"]), (Settings, &["market"]), (Effect, &["OpenMarket"])],
    ),
    (
        "it needs `LeaderboardsPlugin` and what that builds on",
        &[(Group, &["leaderboards"]), (Settings, &["leaderboards"])],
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
                    "weathers",
                ],
            ),
            (
                Field,
                &[
                    "color", "cover", "crown", "depth", "from", "gable", "height", "icon", "model",
                    "pattern", "pitch", "sharp", "spans", "tint", "to", "trim",
                ],
            ),
            (Settings, &["appearance", "day", "lighting", "theme", "weather"]),
            (Effect, &["OpenAppearance", "PlaySound"]),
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
