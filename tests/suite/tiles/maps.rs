use tickrealm::tiles::Ground;

use super::*;

fn marsh(seed: i32, maps: &str) -> String {
    format!(
        r#"(
            terrains: {{"marsh": (seed: {seed}, origin: (100, 100), size: (24, 24), scale: 6, bands: [
                (below: 0.0, ground: "water"),
                (ground: "grass", scatter: [(spawn: "boulder", one_in: 4)]),
            ])}},
            maps: {{{maps}}},
        )"#
    )
}

/// Whether each tile of the marsh can be walked on, from its south-west corner.
fn survey(world: &World) -> Vec<bool> {
    let tiles = Area::new(tile(100, 100), Footprint::new(24, 24)).tiles();
    tiles.map(|tile| world.resource::<Collision>().is_walkable(tile)).collect()
}

fn ground(game: &TestGame, at: Tile) -> Option<Id<Ground>> {
    game.server().resource::<WorldMap>().surface(at).map(|surface| surface.ground)
}

#[test]
fn terrain_follows_from_its_seed_and_is_the_same_on_a_client() {
    let (mut game, ada) = TestGame::start(&marsh(1, ""));
    game.teleport(ada, tile(112, 112));
    let (other, _) = TestGame::start(&marsh(2, ""));

    assert_eq!(survey(game.client(ada)), survey(game.server()));
    assert_ne!(survey(other.server()), survey(game.server()));
    assert!(game.nearest(ada, "boulder").is_some());
}

#[test]
fn a_map_replaces_the_terrain_under_it_and_nothing_else() {
    let road =
        format!(r#""road": (origin: (100, 100), legend: "plain", rows: ["{}"])"#, ".".repeat(24));
    let [wild, paved] = ["", &road].map(|maps| survey(TestGame::start(&marsh(1, maps)).0.server()));

    assert!(wild[..24].contains(&false));
    assert_eq!(paved[..24], [true; 24]);
    assert_eq!(paved[24..], wild[24..]);
}

#[test]
fn north_is_up_higher_layers_go_on_top_and_a_space_is_clear() {
    let (game, _) = TestGame::start(
        r#"(maps: {
            "bridge": (origin: (-40, -40), legend: "plain", layer: 1, rows: [". ", "  "]),
            "pond": (origin: (-40, -40), legend: "plain", rows: ["~~", "~ "]),
        })"#,
    );
    let (grass, water) = (Some(game.id("grass")), Some(game.id("water")));
    let corners = [(-40, -39), (-39, -39), (-40, -40), (-39, -40)];
    assert_eq!(corners.map(|(x, z)| ground(&game, tile(x, z))), [grass, water, water, None]);
}

#[test]
fn a_wall_stops_walking_and_sight_but_a_fence_only_walking() {
    let (game, _) = TestGame::start(
        r#"(maps: {"yard": (legend: "plain", edges: true, rows: ["+ +", "|.:", "+ +"])})"#,
    );
    let (collision, yard) = (game.server().resource::<Collision>(), Area::from(tile(0, 0)));
    let across = |heading| {
        (collision.can_step(yard, heading), collision.sees(yard, yard.corner.step(heading).into()))
    };
    assert_eq!(across(Heading::West), (false, false));
    assert_eq!(across(Heading::East), (false, true));
    assert_eq!(across(Heading::North), (true, true));
}

#[test]
fn a_footprint_turns_with_its_object() {
    let (game, _) = TestGame::start(
        r#"(
            props: {"bench": (name: "Bench", size: (3, 1))},
            legends: {"park": (tiles: {'b': (spawn: "bench", facing: East)})},
            maps: {"park": (origin: (5, 5), legend: "park", rows: ["b"])},
        )"#,
    );
    let collision = game.server().resource::<Collision>();
    let blocked = Area::around(tile(5, 5), 4).tiles().filter(|&it| !collision.is_walkable(it));
    assert_eq!(blocked.collect::<Vec<_>>(), [tile(5, 5), tile(5, 6), tile(5, 7)]);
}

#[test]
fn terrains_are_laid_by_layer_whatever_their_ids() {
    let (game, _) = TestGame::start(
        r#"(terrains: {
            "a_lake": (seed: 1, origin: (5, 5), size: (1, 1), layer: 1, bands: [(ground: "water")]),
            "the_sea": (seed: 1, origin: (47, 0), size: (2, 1), layer: -1, bands: [(ground: "water")]),
        })"#,
    );
    let (grass, water) = (Some(game.id("grass")), Some(game.id("water")));
    assert_eq!(
        [(5, 5), (47, 0), (48, 0)].map(|(x, z)| ground(&game, tile(x, z))),
        [water, grass, water]
    );
}

#[test]
fn fuzz_a_damaged_map_is_refused_or_plays() {
    const LAND: &str = r#"(
        terrains: {"moor": (seed: 3, scale: 9, origin: (60, 60), size: (12, 10), bands: [
            (below: -0.2, ground: "bog", level: true), (ground: "bog", scatter: [(spawn: "boulder", one_in: 9)]),
        ])},
        grounds: {"bog": ()},
        regions: {"pen": (name: "Pen", from: (2, 2), to: (5, 4))},
        legends: {"farm": (tiles: {'r': (spawn: "rat"), 'o': (spawn: "boulder"), '~': (ground: "bog")})},
        maps: {"farm": (origin: (2, 2), legend: "farm", rows: ["r o~", " ~~o", "o  r"])},
    )"#;
    let play = |ron: &str| {
        let content = field(ron);
        let launched = Harness::try_new(move |app| _ = app.add_plugins(rules(content.clone())));
        launched.map(|mut game| game.ticks(2)).map_err(|error| error.to_string())
    };
    play(LAND).unwrap();
    let mut outcomes = [0; 2];
    for mut dice in fuzz::Rounds::at_least(40) {
        let ron = fuzz::garble(LAND, include_str!("../support/world.ron"), &mut dice);
        outcomes[usize::from(play(&String::from_utf8_lossy(&ron)).is_err())] += 1;
    }
    assert!(outcomes.iter().all(|&it| it >= 2), "played and refused: {outcomes:?}");
}

#[test]
fn the_largest_seed_makes_a_terrain() {
    let ron = r#"(grounds: {"bog": ()},
        terrains: {"moor": (seed: 2147483647, origin: (60, 60), size: (2, 2), bands: [(ground: "bog")])})"#;
    let (game, _) = TestGame::start(ron);
    assert!(game.server().resource::<Collision>().is_walkable(tile(61, 61)));
}

#[test]
fn a_map_or_a_terrain_that_reaches_beyond_the_last_tile_is_refused() {
    for ron in [
        r#"(maps: {"rim": (origin: (1000000, 0), legend: "plain", rows: [".."])})"#,
        r#"(terrains: {"rim": (seed: 1, origin: (0, 1000000), size: (1, 2), bands: [(ground: "grass")])})"#,
    ] {
        let errors = content_errors(field(ron));
        assert!(errors[0].to_string().contains("beyond the last tile"), "{}", errors[0]);
    }
}

#[test]
fn a_point_however_far_away_is_over_a_tile_that_can_be_saved() {
    let far = Vec3::new(f32::INFINITY, 0.0, 1e20);
    assert_eq!(WorldMap::tile_under(far, 0), tile(1_000_000, -1_000_000));
    assert_eq!(WorldMap::default().ground_point(1e20, -1e20, 0).y, 0.0);
}
