use bevy::ecs::query::QueryFilter;
use tickrealm::core::wire::{DeclaredState, Storage};

use super::*;

fn count<F: QueryFilter>(world: &mut World) -> usize {
    world.query_filtered::<(), F>().iter(world).count()
}

#[test]
fn each_kind_is_found_by_its_own_marker_and_by_its_parent() {
    let (mut game, ada) = TestGame::start(r#"(npcs: {"monk": (name: "Monk")})"#);
    game.join("Bob");
    for (x, blueprint) in (2..).zip(["monk", "bush", "rat", "boulder"]) {
        game.spawn(blueprint, tile(x, 5));
    }
    game.give(ada, "pebble", 5);
    game.use_item(ada, "items.drop", "pebble");
    game.die(ada);

    let world = game.client_mut(ada);
    assert_eq!(count::<With<Interactable>>(world), 3);
    assert_eq!(count::<(With<Interactable>, With<Npc>)>(world), 1);
    assert_eq!(count::<(With<Interactable>, With<ResourceNode>)>(world), 1);
    assert_eq!(count::<(With<Interactable>, With<GroundItem>)>(world), 1);
    assert_eq!(count::<With<Combatant>>(world), 3);
    assert_eq!(count::<(With<Combatant>, With<Mob>)>(world), 1);
    assert_eq!(count::<(With<Player>, With<LocalPlayer>)>(world), 1);
    assert_eq!(count::<(With<Player>, With<RemotePlayer>)>(world), 1);
    assert_eq!(count::<With<Headstone>>(world), 1);
    assert_eq!(count::<With<Prop>>(world), 1);
}

#[test]
fn an_id_finds_its_entity_and_is_never_used_again() {
    let mut app = bare(|_| {});
    let world = app.world_mut();
    let first = world.spawn(Prop).id();
    let (id, uuid) = (EntityId::of(world, first), *world.get::<EntityUuid>(first).unwrap());
    let found = |world: &World| {
        let index = world.resource::<EntityIndex>();
        [index.get(id), index.by_uuid(uuid)]
    };
    assert_eq!(found(world), [Some(first); 2]);

    world.entity_mut(first).retire();
    assert_eq!(found(world), [None; 2]);

    steps(&mut app, 0);
    app.world_mut().spawn(Prop);
    assert_eq!(found(app.world()), [None; 2]);
}

#[test]
fn entities_are_born_whatever_count_of_births_a_save_holds() {
    let mut app = bare(|_| {});
    let world = app.world_mut();
    let births = world.resource::<DeclaredState>().get("core.births").unwrap().clone();
    let Storage::Resource { insert, .. } = births.storage else { panic!("it is a resource") };
    insert(world, &births.from_text(1, &u64::MAX.to_string()).unwrap()).unwrap();

    let first = world.spawn(Prop).id();
    let second = world.spawn(Prop).id();
    assert_ne!(EntityId::of(world, first), EntityId::of(world, second));
}

#[test]
fn both_sides_hear_of_spawns_despawns_and_components() {
    let (mut game, ada) = TestGame::start_with("", |app| {
        app.init_resource::<Log>()
            .add_observer(|it: On<Spawned>, names: Query<&Name, With<Mob>>, log: Res<Log>| {
                names.get(it.entity).into_iter().for_each(|name| log.note(name));
            })
            .add_observer(|_: On<Add, Facing>, log: Res<Log>| log.note("added"))
            .add_observer(|_: On<Remove, Facing>, log: Res<Log>| log.note("removed"))
            .add_observer(|it: On<Despawned>, log: Res<Log>| log.note(format!("{:?}", it.id)));
    });
    let rat = game.spawn("rat", tile(3, 0));
    game.entity(rat).insert(Facing(Edge::East));
    game.tick();
    game.entity(rat).remove::<Facing>();
    game.tick();
    game.entity(rat).retire();
    game.tick();

    for world in [game.server(), game.client(ada)] {
        assert_eq!(Log::take(world), ["Rat", "added", "removed", &format!("{rat:?}")]);
    }
}

#[test]
fn key_values_come_from_content_and_stay_on_the_server() {
    let (mut game, ada) = TestGame::start(
        r#"(props: {"safe": (name: "Safe", data: {"code": List([Int(7), Text("swordfish")])})})"#,
    );
    let safe = game.spawn("safe", tile(1, 0));

    let code = DataValue::List(vec![DataValue::Int(7), DataValue::Text("swordfish".into())]);
    assert_eq!(game.on_server::<KeyValues>(safe).unwrap()["code"], code);
    assert!(game.sees::<Prop>(ada, safe).is_some() && game.sees::<KeyValues>(ada, safe).is_none());
    assert!(!game.client(ada).resource::<Content>().public_text().contains("swordfish"));
}

#[test]
fn motion_moves_and_turns_a_transform() {
    let mut app = bare(|_| {});
    let motion = Motion { linear: Vec3::new(3.0, 0.0, -1.0), angular: Vec3::Y };
    let leaf = app.world_mut().spawn(motion).id();
    steps(&mut app, 60);

    let transform = app.world().get::<Transform>(leaf).unwrap();
    assert!(transform.translation.abs_diff_eq(Vec3::new(6.0, 0.0, -2.0), 0.001));
    assert!(transform.rotation.abs_diff_eq(Quat::from_rotation_y(2.0), 0.001));
}
