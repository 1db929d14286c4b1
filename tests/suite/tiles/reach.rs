use super::*;

const COUNTERS: &str = r#"(props: {
    "vault": (name: "Vault", size: (3, 2), bank: ()),
    "hatch": (name: "Hatch", closed_sides: [West, South, East], bank: ()),
})"#;

/// Where the player ends up to open the bank at `booth`.
fn approach(game: &mut TestGame, client: TestClient, from: Tile, booth: EntityId) -> Tile {
    game.teleport(client, from);
    game.open::<BankScreen>(client, "items.open_bank", booth);
    game.at(client)
}

#[test]
fn a_large_object_is_used_from_every_side_but_not_from_a_corner() {
    let (mut game, ada) = TestGame::start(COUNTERS);
    let vault = game.spawn("vault", tile(5, 5));

    for side in [tile(4, 6), tile(8, 5), tile(7, 4), tile(6, 7)] {
        assert_eq!(approach(&mut game, ada, side, vault), side);
    }
    assert_eq!(approach(&mut game, ada, tile(8, 7), vault), tile(7, 7));
}

#[test]
fn an_object_may_forbid_sides() {
    let (mut game, ada) = TestGame::start(COUNTERS);
    let hatch = game.spawn("hatch", tile(0, 1));
    assert_eq!(approach(&mut game, ada, tile(0, 0), hatch), tile(0, 2));
}

#[test]
fn a_player_acts_in_the_tick_of_arrival() {
    let (mut game, ada) = TestGame::start("");
    let booth = game.spawn("booth", tile(3, 0));

    game.act(ada, Interact::new("items.open_bank", booth));
    assert_eq!(game.until(9, |game| game.has::<BankScreen>(ada)), 2);
}

#[test]
fn nothing_is_used_through_a_wall() {
    let (mut game, ada) = TestGame::start(HUT);
    let booth = game.spawn("booth", tile(3, 1));

    game.interact(ada, "items.open_bank", booth);
    game.ticks(5);
    assert_eq!((game.at(ada), game.last_notice(ada)), (tile(2, 1), "You cannot reach that."));
    assert!(!game.has::<BankScreen>(ada));
}

#[test]
fn a_mob_of_no_size_chases_without_a_panic() {
    let mob = Area::new(tile(0, 0), Footprint::new(0, 0));
    assert_eq!(Collision::default().chase_step(mob, tile(3, 0).into()), None);
}
