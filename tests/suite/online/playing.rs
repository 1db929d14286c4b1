//! Real clients of a real server.

use tickrealm::items::TradeStep;

use super::*;

fn give(
    served: &Served,
    client: &mut HeadlessClient,
    item: &'static str,
    count: u32,
) -> InventoryItem {
    let (player, item) = (client.own_id(), client.resource::<Content>().id(item).unwrap());
    let given = served.host.worlds().with("main", move |world| {
        let pack = Inventory::of(world.resource::<EntityIndex>().get(player).unwrap());
        world.transact(|it| it.produce(Cause::new("test"), pack, Stack::new(item, count))).is_ok()
    });
    assert!(given.unwrap());
    client.until(|it| carried(it, item) == count);
    InventoryItem { slot: 0, item }
}

fn carried(client: &HeadlessClient, item: Id<Item>) -> u32 {
    client.own::<Inventory>().map_or(0, |it| it.count(item))
}

fn bodies(served: &Served) -> usize {
    let count = |world: &mut World| world.query::<&Player>().iter(world).count();
    served.host.worlds().with("main", count).unwrap()
}

/// Sends `action` at once.
fn send(client: &mut HeadlessClient, action: impl Serialize + Send + 'static) {
    client.resource_mut::<Messages<ActionAnswered>>().clear();
    client.act(action);
    client.until(|it| !it.resource::<Messages<ActionAnswered>>().is_empty());
}

#[test]
fn two_players_see_each_other_chat_and_trade() {
    let served = Served::start("");
    let (mut ada, mut bob) = (served.join("Ada"), served.join("Bob"));
    let (ada_id, bob_id) = (ada.own_id(), bob.own_id());
    bob.walk(tile(1, 0));
    ada.until(|it| it.sees(bob_id) == Some(&Position::new(tile(1, 0))));
    assert_eq!(bob.sees::<Name>(ada_id).unwrap().as_str(), "Ada");

    send(&mut ada, Say(Channel::Nearby, "Bread for sale!".into()));
    let line = bob.wait_for(PATIENCE, |it| it.resource_mut::<Messages<ChatLine>>().drain().next());
    let ChatLine { from, speaker, text, .. } = line.unwrap();
    assert_eq!((&*from, speaker, &*text), ("Ada", Some(ada_id), "Bread for sale!"));

    let (bread, coins) =
        (give(&served, &mut ada, "bread", 1), give(&served, &mut bob, "coins", 50));
    eventually(|| {
        send(&mut ada, Interact::new("items.ask_to_trade", bob_id));
        send(&mut bob, Interact::new("items.ask_to_trade", ada_id));
        bob.own::<Trading>().map(drop)
    });
    send(&mut ada, TradeAction::Offer(bread, 1));
    send(&mut bob, TradeAction::Offer(coins, 30));
    for step in [TradeStep::Offer, TradeStep::Confirm] {
        for client in [&mut ada, &mut bob] {
            let is_ready = |it: &Trading| it.step == step && !it.partner_offer.is_empty();
            client.until(|it| it.own().is_some_and(is_ready));
            let revision = client.own::<Trading>().unwrap().revision;
            send(client, TradeAction::Accept(revision));
        }
    }
    ada.until(|it| (carried(it, bread.item), carried(it, coins.item)) == (0, 30));
    bob.until(|it| (carried(it, bread.item), carried(it, coins.item)) == (1, 20));
}

#[test]
fn a_client_whose_link_is_cut_comes_back_by_itself() {
    let served = Served::start("");
    let cable = Cable::to(served.address);
    let mut ada = cable.join(&served.game, &served.folder, "Ada");
    let gem = give(&served, &mut ada, "gem", 1).item;

    cable.replug(Some(served.address));
    ada.until_told("The connection was lost.");
    ada.wait_for_character(PATIENCE).unwrap();

    ada.walk(tile(2, 0));
    assert_eq!((carried(&ada, gem), bodies(&served)), (1, 1));
}

#[test]
fn a_client_comes_back_by_its_token_when_the_server_restarts() {
    let (folder, game) = (TempDir::new().unwrap(), field_game(""));
    let start = || {
        let mut options = HostOptions::default();
        options.database = Database::sqlite(folder.path().join("save.db"));
        let identity = TlsIdentity::self_signed(&folder.path().join("kept.pem")).unwrap();
        Served::start_with(game.clone(), options, "main", |it| it.tls = Some(identity))
    };
    let served = start();
    let cable = Cable::to(served.address);
    let mut ada = cable.join(&game, &folder, "Ada");
    let token = ada.resource::<Login>().token().cloned().unwrap();
    ada.walk(tile(3, 0));

    served.host.shut_down().unwrap();
    ada.until_told("The server is restarting");
    cable.replug(None);
    let served = start();
    cable.replug(Some(served.address));

    ada.until(|it| it.own() == Some(&Position::new(tile(3, 0))));
    assert_eq!(ada.resource::<Login>().token(), Some(&token), "a password would earn a new one");
}

#[test]
fn of_two_logins_at_once_one_keeps_the_only_body() {
    let served = Served::start("");
    let token = log_in(&served, "Ada", register()).unwrap();
    let mut twins = vec![served.call("Ada", token), served.call("ADA", password(PASSWORD))];

    let (loser, farewell) =
        eventually(|| (0..2).find_map(|twin| Some((twin, twins[twin].update().err()?))));
    assert_eq!(farewell.reason, "You have logged in from somewhere else.");
    twins.remove(loser);

    twins[0].wait_for_character(PATIENCE).unwrap();
    twins[0].walk(tile(3, 0));
    assert_eq!(bodies(&served), 1);
}

#[test]
fn a_refused_login_leaves_the_player_be_and_a_good_one_takes_the_body_over() {
    let served = Served::start("");
    let mut first = served.join("Ada");

    let mut stranger = served.call("Ada", password("battery staple"));
    assert_eq!(stranger.farewell(), "Wrong name or password.");
    first.walk(tile(2, 0));

    let mut second = served.join("Ada");
    assert_eq!(first.farewell(), "You have logged in from somewhere else.");
    assert_eq!(second.own(), Some(&Position::new(tile(2, 0))));
    second.walk(tile(5, 0));
    assert_eq!(bodies(&served), 1);
}

#[test]
fn a_client_that_stops_reading_is_dropped_alone() {
    let served = serve(|_| {}, |it| it.limits.idle_seconds = 600);
    let cable = Cable::to(served.address);
    let ada = cable.join(&served.game, &served.folder, "Ada");
    let (ada_id, mut bob) = (ada.own_id(), served.join("Bob"));
    bob.until(|it| it.sees::<Name>(ada_id).is_some());

    cable.block();
    bob.until(|bob| {
        let flood = move |world: &mut World| {
            let ada = world.resource::<EntityIndex>().get(ada_id)?;
            world.resource_mut::<Outbox>().tell(ada, "?".repeat(16 << 10));
            Some(())
        };
        served.host.worlds().with("main", flood).unwrap();
        bob.sees::<Name>(ada_id).is_none()
    });

    bob.walk(tile(2, 0));
    assert_eq!(bob.resource::<NoticeLog>().iter().count(), 0, "Bob never had to reconnect");
}

#[test]
fn pulling_the_cable_in_a_fight_leaves_the_body_until_the_fight_is_over() {
    let served = Served::start("");
    let cable = Cable::to(served.address);
    let ada = cable.join(&served.game, &served.folder, "Ada");
    let (ada_id, mut bob) = (ada.own_id(), served.join("Bob"));
    let fight_for = |ticks| {
        let fight = move |world: &mut World| {
            world.resource_mut::<LoginSettings>().linger_ticks = 10_000;
            let until = world.resource::<CurrentTick>().after(ticks);
            let ada = world.resource::<EntityIndex>().get(ada_id).expect("the body is there");
            world.entity_mut(ada).insert(InCombat::new(until));
        };
        served.host.worlds().with("main", fight).unwrap();
    };
    fight_for(10_000);

    cable.replug(None);
    eventually(|| served.host.metrics().contains("tickrealm_connections 1\n").then_some(()));
    bob.walk(tile(4, 0));
    assert!(bob.sees::<Name>(ada_id).is_some());

    fight_for(2);
    bob.until(|it| it.sees::<Name>(ada_id).is_none());
}

#[test]
fn a_body_stays_for_the_combat_timer_but_no_longer_than_it_may_linger() {
    for (linger_ticks, stays) in [(100, 14..=18), (5, 5..=7)] {
        let (mut game, ada) = TestGame::start("");
        game.settings::<LoginSettings>().linger_ticks = linger_ticks;
        let (body, dummy) = (game.id_of(ada), game.spawn("dummy", tile(1, 0)));
        game.interact(ada, ATTACK, dummy);
        game.until(5, |game| game.on_server::<InCombat>(body).is_some());
        game.entity(dummy).retire();

        game.disconnect(ada);
        let ticks = game.until(200, |game| game.on_server::<Player>(body).is_none());
        assert!(stays.contains(&ticks), "it stayed {ticks} ticks");
    }
}

#[test]
fn another_protocol_or_other_plugins_are_named_in_the_refusal() {
    let served = Served::start("");
    let from_the_future = call(&dialer(&served.folder), served.address, "\x07new ways");
    let farewell = next(&from_the_future).unwrap_err();
    assert_eq!(farewell.reason, "The server speaks protocol 2 and the client 7.");

    let other = Game::new(|app| _ = app.add_plugins(rules(default()).disable::<StoryPlugin>()));
    let mut ada =
        HeadlessClient::new(&other, Login::new(served.server(), "Ada", register())).unwrap();
    assert_says(ada.farewell(), "Only the server has: component story.");
}
