//! A save that an earlier build wrote. `tests/fixtures/format-1/README.md` says what a failure means.

use std::{fs, path::PathBuf};

use super::*;

pub(super) fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", "format-1", name].iter().collect()
}

pub(super) fn village() -> Game {
    Game::new(|app| _ = app.add_plugins(rules(ContentSource::folder(fixture("content")))))
}

#[test]
fn a_save_of_format_1_opens_whole() {
    let folder = TempDir::new().unwrap();
    fs::copy(fixture("save.db"), folder.path().join("save.db")).unwrap();
    let mut save = Save::within(folder);
    let mut game = save.run(&village());
    let bob = game.connect("Bob", village());
    let ada = game.join("Ada");

    let report = game.server().resource::<LoadReport>();
    assert_eq!((report.unknown_keys().len(), report.missing_content()), (0, vec![]));
    assert_eq!(save.store.account("ADA").unwrap().unwrap().id, Account::named("Ada").unwrap().id);
    assert_eq!(["gem", "coins", "shield", "berry"].map(|it| game.carried(ada, it)), [3, 135, 1, 1]);
    assert_eq!(game.seen::<Bank>(ada).count(game.id("coins")), 300);
    assert_eq!(game.seen::<Equipment>(ada).count(game.id("sword")), 1);
    assert_eq!(game.xp(ada, "foraging"), Xp::tenths(100));
    assert_eq!(game.seen::<Journal>(ada).progress(game.id("chores")).unwrap().count(0), 1);
    assert_eq!(game.seen::<Contacts>(ada).friends().collect::<Vec<_>>(), ["Bob"]);
    let (stone, remains) = headstone(&game, ada);
    assert_eq!((game.tile_of(stone), remains.count(game.id("gem"))), (GRAVE, 5));

    assert_eq!((game.piles(ada, "pebble").len(), count_of::<Mob>(&mut game)), (1, 2));
    let dummy = game.nearest(bob, "dummy").unwrap();
    assert_eq!(game.target_of(game.id_of(bob)), Some(dummy));
    assert!(game.on_server::<Health>(dummy).unwrap().current < 9_000);
    game.open::<ShopScreen>(ada, "items.open_shop", game.nearest(ada, "stall").unwrap());
    game.give(ada, "coins", 5_000);
    game.send(ada, ShopAction::Buy(game.id("shield"), 9));
    assert_eq!(game.carried(ada, "shield"), 5, "the shop had four left");
    assert_eq!(audit(game.server()), []);
}

#[test]
fn a_save_goes_through_its_bytes_whole() {
    let lease_request = LeaseRequest::new("main");
    let store = Store::from_bytes(&fs::read(fixture("save.db")).unwrap()).unwrap();
    let mut game =
        TestGame(Harness::saved(&village(), store.reconnect().unwrap(), &lease_request).unwrap());
    let ada = game.join("Ada");
    game.give(ada, "gem", 2);
    Saves::finish(game.server_mut()).unwrap();

    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("save.db"), store.to_bytes().unwrap()).unwrap();
    let save = Save::within(folder);
    let mut game = save.run(&village());
    let ada = game.join("Ada");
    assert_eq!(["gem", "coins"].map(|it| game.carried(ada, it)), [5, 135]);
}

#[test]
fn bytes_that_are_no_save_are_refused() {
    let whole = fs::read(fixture("save.db")).unwrap();
    for bytes in [&[][..], b"some text that someone took for a save", &whole[..whole.len() / 2]] {
        assert!(matches!(Store::from_bytes(bytes), Err(StoreError::Damaged(_))), "{}", bytes.len());
    }
}
