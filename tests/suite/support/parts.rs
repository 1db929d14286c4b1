//! Games with some of the suite's plugins left out.

use bevy::app::PluginGroupBuilder;

use super::*;

pub(crate) type LeaveOut = fn(PluginGroupBuilder) -> PluginGroupBuilder;

/// Each optional plugin of the rules, with those that need it.
pub(crate) const OPTIONAL: [(&str, LeaveOut); 22] = [
    ("GymPlugin", |it| it.disable::<GymPlugin>()),
    ("EditorPlugin", |it| it.disable::<EditorPlugin>()),
    ("PartiesPlugin", |it| it.disable::<PartiesPlugin>()),
    ("DungeonsPlugin", |it| it.disable::<DungeonsPlugin>()),
    ("HousesPlugin", |it| it.disable::<HousesPlugin>()),
    ("DuelsPlugin", |it| it.disable::<DuelsPlugin>()),
    ("GuildsPlugin", |it| it.disable::<GuildsPlugin>()),
    ("MailPlugin", |it| it.disable::<MailPlugin>()),
    ("MarketPlugin", |it| it.disable::<MarketPlugin>()),
    ("LeaderboardsPlugin", |it| it.disable::<LeaderboardsPlugin>()),
    ("InstancesPlugin", |it| it.disable::<InstancesPlugin>()),
    ("RealmPlugin", |it| it.disable::<RealmPlugin>()),
    ("PhysicsPlugin", |it| it.disable::<PhysicsPlugin>()),
    ("StoryPlugin", |it| it.disable::<StoryPlugin>()),
    ("StatusesPlugin", |it| it.disable::<StatusesPlugin>()),
    ("AbilitiesPlugin", |it| it.disable::<AbilitiesPlugin>()),
    ("ScreensPlugin", |it| it.disable::<ScreensPlugin>()),
    ("BehaviorPlugin", |it| it.disable::<BehaviorPlugin>()),
    ("ArtPlugin", |it| it.disable::<ArtPlugin>()),
    ("CombatPlugin", |it| it.disable::<CombatPlugin>()),
    ("SkillsPlugin", |it| it.disable::<CombatPlugin>().disable::<SkillsPlugin>()),
    ("ItemsPlugin", |it| {
        it.disable::<CombatPlugin>().disable::<SkillsPlugin>().disable::<ItemsPlugin>()
    }),
];

/// A game that needs only tiles, and `ron`.
pub(crate) fn meadow(ron: &str) -> PluginGroupBuilder {
    const MEADOW: &str = r#"(
        settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)),
        grounds: {"grass": ()},
        terrains: {"field": (seed: 1, origin: (-16, -16), size: (32, 32), bands: [(ground: "grass")])},
        legends: {"plain": (tiles: {'m': (spawn: "mole"), 'n': (spawn: "nan"), '#': (spawn: "rock")})},
        maps: {"folk": (origin: (-1, 3), legend: "plain", rows: ["mn#"])},
        players: {"player": (name: "Tester", start: (0, 0))},
        mobs: {"mole": (name: "Mole", wander: (radius: 1))},
        npcs: {"nan": (name: "Nan")},
        props: {"rock": (name: "Rock")},
    )"#;
    let content = ContentSource::default().with_file("meadow.ron", MEADOW);
    GamePlugins::new(content.with_file("test.ron", ron)).build()
}
