use tickrealm::prelude::*;

use self::example::Hunger;
use crate::support::Home;

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../../../../examples/hunger.rs"]
mod example;

fn ask_the_cook(game: &mut Harness, player: TestClient) -> String {
    game.act(player, Interact::new(TALK, game.nearest(player, "soup_cook").unwrap()));
    game.tick();
    game.tick_until(10, |it| it.replica(player).contains::<Conversation>());
    game.seen::<Conversation>(player).text.clone()
}

#[test]
fn hunger_grows_in_private_until_the_cook_ends_it() {
    let mut game = Harness::new(example::game);
    let (ada, bob) = (game.join("Ada"), game.join("Bob"));
    assert_eq!(ask_the_cook(&mut game, ada), "You look well fed.");

    game.ticks(30 - game.now().0 as u32);
    assert_eq!(game.seen::<Hunger>(ada), &Hunger(3));
    assert_eq!(game.in_view::<Player>(bob).len(), 2);
    assert_eq!(game.in_view::<Hunger>(bob).len(), 1, "Bob is sent only his own");

    assert_eq!(ask_the_cook(&mut game, ada), "Have some soup.");
    assert_eq!((game.seen(ada), game.seen(bob)), (&Hunger(0), &Hunger(3)));
}

#[test]
fn hunger_outlasts_a_restart() {
    let (home, lease_request) = (Home::new(), LeaseRequest::new("main"));
    let start = || {
        let store = Store::create(&Database::sqlite(home.0.path().join("save.db"))).unwrap();
        let mut game = Harness::saved(&Game::new(example::game), store, &lease_request).unwrap();
        let ada = game.join("Ada");
        (game, ada)
    };
    let (mut game, _) = start();
    game.ticks(20);
    Saves::finish(game.server_mut()).unwrap();
    drop(game);

    let (game, ada) = start();
    assert_eq!(game.seen::<Hunger>(ada), &Hunger(2));
}
