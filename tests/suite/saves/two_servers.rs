//! Two servers share one PostgreSQL.

use std::{net::TcpListener, sync::mpsc, thread};

use super::{hosted::*, *};

fn server(database: &Database, world: &str, lease: Duration) -> Served {
    // The address must be known before the host opens, so its port is held until then.
    let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = reserved.local_addr().unwrap();
    let mut options = saved_in(database);
    options.public_address = Some(address.to_string());
    (options.saves.lease, options.saves.interval) = (lease, Duration::from_millis(250));
    Served::start_with(field_game(""), options, world, |listen| {
        drop(reserved);
        listen.address = address;
    })
}

/// The servers of the worlds "east", which has this lease, and "west".
fn servers(database: &Database, lease: Duration) -> (Served, Served) {
    (server(database, "east", lease), server(database, "west", HOUR))
}

/// Commits "east", does `last_deed` in it, and holds its thread until its lease has expired and then until
/// the sender is dropped.
fn freeze(east: &Served, last_deed: fn(&mut World)) -> mpsc::Sender<()> {
    let (worlds, (thaw, thawed), (tell, frozen)) =
        (east.host.worlds().clone(), mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        worlds.with("east", move |world| {
            Saves::flush(world).unwrap();
            last_deed(world);
            tell.send(()).unwrap();
            _ = thawed.recv();
        })
    });
    frozen.recv().unwrap();
    eventually(|| !east.host.worlds().list().unwrap()[0].is_live);
    thaw
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn a_character_hops_between_servers_with_its_items_and_is_never_in_both() {
    let (east, west) = servers(&Postgres::new().database, HOUR);
    let mut ada = visit(&east, "Ada", "east");
    give_gems(east.host.worlds(), &mut ada, 2);
    hop(&mut ada, "west");
    assert_eq!(gems::<Inventory>(&ada), Some(2));
    give_gems(west.host.worlds(), &mut ada, 1);

    let refusal = Farewell::stop("Your character is still in the world west.");
    assert_eq!(
        call(&east, "Ada", "east").wait_for_character(PATIENCE),
        Err(ClientError::Closed(refusal))
    );
    let mut ada = east.join("Ada");
    assert_eq!(
        ada.resource::<Login>().world(),
        Some("west"),
        "she is sent to where her character is"
    );
    hop(&mut ada, "east");
    assert_eq!(gems::<Inventory>(&ada), Some(3));
    assert!(matches!(
        west.host.worlds().start("east"),
        Err(HostError::Store(StoreError::InUse(_)))
    ));
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn presence_private_chat_and_bans_cross_between_servers() {
    let (east, west) = servers(&Postgres::new().database, HOUR);
    let mut ada = HeadlessClient::new(&east.game, east.host.local_login("Ada")).unwrap();
    ada.wait_for_character(PATIENCE).unwrap();
    let mut bob = visit(&west, "Bob", "west");
    let bob_is_in = |ada: &HeadlessClient| {
        ada.character()?.get::<SocialView>()?.friends_online.get("Bob").cloned()
    };

    ada.act(ContactAction::Befriend("Bob".to_owned()));
    wait(&mut ada, |ada| bob_is_in(ada).as_deref() == Some("west"));

    ada.act(Say(Channel::Private("Bob".to_owned()), "Psst.".to_owned()));
    let heard = bob.wait_for(PATIENCE, |bob| {
        ada.update().unwrap();
        bob.resource_mut::<Messages<ChatLine>>().drain().next()
    });
    assert_eq!(
        heard.map(|line| (line.from, line.text)),
        Ok(("Ada".to_owned(), "Psst.".to_owned()))
    );

    ada.act(RunCommand("ban Bob".to_owned()));
    wait(&mut ada, |ada| bob_is_in(ada).is_none());
    let banned = |reason| Err(ClientError::Closed(Farewell::stop(reason)));
    assert_eq!(bob.wait_for(PATIENCE, |_| None::<()>), banned("You have been banned."));
    assert_eq!(call(&west, "Bob", "west").wait_for_character(PATIENCE), banned("You are banned."));
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn a_server_frozen_past_its_lease_with_a_trade_uncommitted_duplicates_nothing_when_it_wakes() {
    let database = Postgres::new().database;
    let (east, west) = servers(&database, Duration::from_secs(1));
    let [mut ada, _bob] = ["Ada", "Bob"].map(|name| visit(&east, name, "east"));
    give_gems(east.host.worlds(), &mut ada, 1);
    let thaw = freeze(&east, |world| {
        let ([from, to], gem) =
            (["Ada", "Bob"].map(|name| Inventory::of(player(world, name))), gem_stack(world, 1));
        world.transact(|items| items.transfer(from, to, gem, false)).unwrap();
    });

    assert_eq!(gems::<Inventory>(&visit(&west, "Ada", "west")), Some(1));
    drop(thaw);
    eventually(|| {
        has_reloaded(&east.host, "east") && tick_of(east.host.worlds(), "east").is_some()
    });
    assert_eq!(gems::<Inventory>(&visit(&east, "Bob", "east")), Some(0));
    let saved = Store::open(&database).unwrap().export("east", None).unwrap();
    assert_eq!(saved.matches("item:\"gem\"").count(), 1);
}

#[test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
fn players_follow_a_world_that_another_server_has_taken_over() {
    let (east, west) = servers(&Postgres::new().database, Duration::from_secs(1));
    let mut ada = visit(&east, "Ada", "east");
    give_gems(east.host.worlds(), &mut ada, 1);
    let thaw = freeze(&east, |_| {});
    west.host.worlds().start("east").unwrap();
    drop(thaw);

    let has_players = |world: &mut World| world.query::<&Player>().iter(world).count() > 0;
    wait(&mut ada, |ada| ada.character().is_none());
    wait(&mut ada, |ada| gems::<Inventory>(ada) == Some(1));
    assert!(west.host.worlds().with("east", has_players).unwrap());
}
