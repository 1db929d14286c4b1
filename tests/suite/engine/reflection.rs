//! What Bevy's inspectors and remote protocol need: registered types, whose values can be read and written.

use std::{collections::BTreeSet, path::Path};

use bevy::reflect::{GetPath, serde::TypedReflectSerializer};

use super::*;
use crate::support::sources;

/// These hold functions, links, devices, secrets or whole tables, and so have nothing to inspect.
const NOT_DATA: &str = "ActionQueue Animator AwaitedEvents CharacterStore ChatGroups Choices Clickable Collision ConnectedAccounts Connections \
    Content ContentSource DeclaredActions DeclaredState DefaultTarget EntityIndex FromWorldBus Game GameEvent History \
    IncomingTap Instances ItemMarks ItemVerbs Lifetimes LaunchError \
    LoadReport Login LoginForm LoginPage MediaDownloader MediaLibrary Menu MessageTap Microphone Mixer \
    ModelTriangles Outbox OutgoingActions PreloadedContent PromptActions Realm RealmLink Reloaded Replication SaveRecording SavedGameInfo Saves \
    Server ServerLink StalePlayers StatRules SystemRegistry Verbs Voices WorldBus WorldMap";

#[test]
fn every_public_component_resource_and_message_is_registered() {
    let app = App::new();
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let (mut count, mut missing) = (0, Vec::new());
    for (_, source) in sources::under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("crates")) {
        for item in source.split("\n#[derive(").skip(1) {
            let (derives, rest) = item.split_once(")]").unwrap();
            let derives: Vec<_> = derives.split(',').map(str::trim).collect();
            let line = rest.lines().find(|it| it.starts_with(char::is_alphabetic)).unwrap();
            let Some(name) =
                ["pub struct ", "pub enum "].iter().find_map(|it| line.strip_prefix(it))
            else {
                continue;
            };
            let name = name.split(|it: char| !it.is_alphanumeric()).next().unwrap();
            let has = |kind| derives.contains(&kind);
            if !["Component", "Resource", "Message", "Event", "EntityEvent"].into_iter().any(has)
                || NOT_DATA.split(' ').any(|it| it == name)
            {
                continue;
            }
            let is_it =
                |path: &str| path.starts_with("tickrealm") && path.ends_with(&format!("::{name}"));
            let found = registry.iter().find(|it| is_it(it.type_info().type_path()));
            let is_usable = found.is_some_and(|it| {
                it.contains::<ReflectComponent>() || !(has("Component") || has("Resource"))
            });
            count += 1;
            missing.extend((!is_usable).then(|| name.to_owned()));
        }
    }
    assert!(count > 150, "only {count} were found");
    assert_eq!(missing, [""; 0]);
}

#[test]
fn a_played_world_can_be_listed_as_json_and_edited_by_path() {
    let mut game =
        TestGame(Harness::new(|app| _ = app.add_plugins(GamePlugins::new(starter_content()))));
    let ada = game.join("Ada");
    let warden = game.nearest(ada, "warden").unwrap();
    game.talk(ada, warden, &[]);
    let (player, quest) = (
        game.character(ada).id(),
        game.server().resource::<Content>().effect("StartQuest", &["warm_welcome".into()]),
    );
    Plan::carry_out(game.server_mut(), player, |plan| quest.unwrap().stage(plan)).unwrap();
    let registry = game.server().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let (mut listed, mut failures) = (BTreeSet::new(), BTreeSet::new());
    for entity in game.server().iter_entities() {
        for kind in registry.iter().filter(|it| it.type_info().type_path().starts_with("tickrealm"))
        {
            if let Some(value) = kind.data::<ReflectComponent>().and_then(|it| it.reflect(entity)) {
                let name = kind.type_info().type_path_table().short_path();
                let json = serde_json::to_string(&TypedReflectSerializer::new(
                    value.as_partial_reflect(),
                    &registry,
                ));
                failures.extend(json.err().map(|error| format!("{name}: {error}")));
                listed.insert(name);
            }
        }
    }
    assert_eq!(failures, default());
    for name in ["Health", "Inventory", "Position", "Journal", "ActivePrayers", "CombatSettings"] {
        assert!(listed.contains(name), "{name} is not among {listed:?}");
    }

    let health =
        registry.get_with_short_type_path("Health").unwrap().data::<ReflectComponent>().unwrap();
    *health.reflect_mut(game.character(ada)).unwrap().path_mut::<u32>("current").unwrap() = 3;
    game.tick();
    assert_eq!(game.health(ada), 3);
}
