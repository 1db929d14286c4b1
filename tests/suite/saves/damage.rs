//! A damaged save or export is refused, or plays. It never panics.

use super::{
    format_1::{fixture, village},
    *,
};
use crate::support::fuzz::{Rounds, garble};

fn export_of_the_fixture() -> String {
    let folder = TempDir::new().unwrap();
    std::fs::copy(fixture("save.db"), folder.path().join("save.db")).unwrap();
    Save::within(folder).store.export("main", None).unwrap()
}

/// Imports `export`, and has its characters play for a moment.
fn play(export: &str, hello: &[u8]) -> Result<(), String> {
    let mut store = Store::create(&Database::in_memory()).unwrap();
    store.import(export, "main").map_err(|error| error.to_string())?;
    let accounts = ["Ada", "Bob"].map(|name| Account::named(name).unwrap());
    let launched = Harness::saved(&village(), store, &Tenancy::new("main"));
    let mut game = launched.map_err(|error| error.to_string())?;
    // A login would only say that the character cannot be loaded.
    accounts.iter().for_each(|it| game.server_mut().resource_mut::<Saves>().load(it.id));
    Saves::flush(game.server_mut()).map_err(|error| error.to_string())?;
    for (_, loaded) in game.server_mut().resource_mut::<Saves>().take_loaded() {
        assert!(!loaded.is_err_and(|error| error.to_string().contains("panicked")));
    }
    let links = accounts.map(|account| {
        let (near, far) = Link::pair();
        Visitors::admit(game.server_mut(), far, account);
        near.send(hello.to_vec()).map(|()| near).unwrap()
    });
    game.ticks(8);
    let outcome = links.iter().try_for_each(|it| it.send(Vec::new())).map_err(|it| it.reason);
    drop(links);
    game.ticks(2);
    Saves::finish(game.server_mut()).map_err(|error| error.to_string()).and(outcome)
}

fn hello() -> Vec<u8> {
    let ((near, far), mut client) = (Link::pair(), village().headless_app(Role::Client).unwrap());
    client.insert_resource(ServerLink::new(near)).update();
    far.receive().unwrap().unwrap()
}

#[test]
fn fuzz_a_damaged_save_is_refused_or_plays() {
    let (export, hello) = (export_of_the_fixture(), hello());
    assert_eq!(play(&export, &hello), Ok(()));
    let (lines, mut outcomes): (Vec<_>, _) = (export.lines().collect(), [0; 2]);
    // A row is one line: a key, a version and data. Those that hold more are picked more often.
    let weight = |line: &str| 1 + line.matches(',').count().min(12) * 3;
    let odds: Vec<_> = (0..lines.len()).flat_map(|at| vec![at; weight(lines[at])]).collect();
    for mut dice in Rounds::at_least(100) {
        let (at, other) = (*dice.pick(&odds).unwrap(), dice.pick(&lines).unwrap());
        let data_at = lines[at].find(", ").filter(|_| dice.chance(9, 10)).map_or(0, |it| it + 2);
        let (head, data) = lines[at].split_at(data_at);
        let damaged = format!("{head}{}", String::from_utf8_lossy(&garble(data, other, &mut dice)));
        let text = [&lines[..at], &[&damaged], &lines[at + 1..]].concat().join("\n");
        let outcome = std::panic::catch_unwind(|| play(&text, &hello));
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("with {damaged}")).is_err())] += 1;
    }
    assert!(outcomes.iter().all(|&it| it >= 4), "played and refused: {outcomes:?}");
}

#[test]
fn numbers_that_no_game_would_save_play_or_are_refused() {
    let (export, hello) = (export_of_the_fixture(), hello());
    let with = |good: &str, bad: &str| {
        assert!(export.contains(good));
        play(&export.replace(good, bad), &hello)
    };
    assert_eq!(with("base:1,", "base:4294967295,"), Ok(()));
    assert_eq!(with("max:9000", "max:4294967295"), Ok(()));
    assert_eq!(with(r#""sword",count:1"#, r#""sword",count:0"#), Ok(()));

    let tick = export.lines().find(|it| it.contains("core.tick")).unwrap();
    let refusal = with(tick, r#""core.tick": (1, 18446744073709551615),"#).unwrap_err();
    assert!(refusal.contains("no world can have run to tick"), "{refusal}");
}
