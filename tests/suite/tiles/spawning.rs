use super::*;

/// Has two-by-two giants spawned by `extra` content, and checks that `count` stand clear of all else.
fn assert_giants_have_room(extra: &str, count: usize) {
    let (game, ada) = TestGame::start(&format!(
        r#"(
            mobs: {{"giant": (name: "Giant", size: (2, 2))}},
            props: {{"den": (name: "Den", spawner: (spawn: "giant", count: 4, radius: 3))}},
            legends: {{"hills": (tiles: {{'G': (spawn: "den")}})}},
            {extra}
        )"#
    ));
    let giants: Vec<_> = game.in_view::<Mob>(ada).into_iter().filter_map(area_of).collect();
    assert_eq!(giants.len(), count);
    for (at, giant) in giants.iter().enumerate() {
        assert!(giant.tiles().all(|tile| game.server().resource::<Collision>().is_clear(tile)));
        assert!(!giant.contains(game.at(ada)), "{giant:?} is on the player");
        assert!(giants[..at].iter().all(|other| other.distance(*giant) > 0), "{giants:?}");
    }
}

#[test]
fn each_spawn_of_one_effect_list_gets_room_for_its_whole_body() {
    assert_giants_have_room(
        r#"triggers: {"call": (on: Join, then: [Spawn("giant"), Spawn("giant")])}"#,
        2,
    );
}

#[test]
fn a_spawner_keeps_large_things_apart() {
    assert_giants_have_room(
        r#"maps: {"hills": (origin: (8, 8), legend: "hills", rows: ["G"])}"#,
        4,
    );
}
