//! One host runs many worlds.

use super::{hosted::*, *};

fn host_of(game: Game) -> Served {
    let mut options = HostOptions::default();
    (options.saves.interval, options.saves.pause_after, options.saves.lease) = (HOUR, HOUR, HOUR);
    Served::start_with(game, options, "main", |_| {})
}

/// The worlds "main" and "isle", which are committed to only for a login, a logout or a command.
fn two_worlds() -> Served {
    let served = host_of(field_game(""));
    served.host.worlds().create(&NewWorldOptions::new("isle")).unwrap();
    served
}

fn piles(client: &HeadlessClient) -> Vec<EntityId> {
    let mut piles = client.try_query_filtered::<&EntityId, With<Pile>>();
    piles.iter_mut().flat_map(|it| it.iter(client)).copied().collect()
}

#[test]
fn each_world_has_its_own_systems_content_seed_and_clock() {
    const FLIGHT: &str =
        r#"(players: {"player": (name: "Crew")}, settings: (clocks: (tick_ms: 40)))"#;
    let flights = Game::new(|app| {
        let content = ContentPlugin::new(ContentSource::default().with_file("crew.ron", FLIGHT));
        app.add_plugins((CorePlugin::default(), content, NetPlugin, OnlinePlugin));
    });
    let served = host_of(field_game(""));
    let (worlds, mut maiden) = (served.host.worlds(), NewWorldOptions::new("maiden"));
    (maiden.game, maiden.seed) = ("flights".to_owned(), Some(7));
    assert!(matches!(worlds.create(&maiden), Err(HostError::NoGame(_))));
    served.host.add_game("flights", flights);
    worlds.create(&maiden).unwrap();

    let describe = |world: &mut World| {
        let has_combat = world.resource::<SystemRegistry>().get("combat.regenerate").is_some();
        let has_ogres = world.resource::<Content>().id::<Blueprint>("ogre").is_some();
        (
            has_combat,
            has_ogres,
            world.resource::<Random>().seed(),
            world.resource::<Clocks>().tick_ms,
        )
    };
    assert_eq!(worlds.with("main", describe).unwrap(), (true, true, 0, 100));
    assert_eq!(worlds.with("maiden", describe).unwrap(), (false, false, 7, 40));
    assert_eq!(worlds.running(), ["main", "maiden"]);
}

#[test]
fn a_player_who_hops_to_a_full_world_comes_back_and_is_told_why() {
    let mut options = HostOptions::default();
    options.logins.players_per_world = 1;
    let served = Served::start_with(field_game(""), options, "main", |_| {});
    served.host.worlds().create(&NewWorldOptions::new("isle")).unwrap();
    let (mut ada, _bob) = (visit(&served, "Ada", "main"), visit(&served, "Bob", "isle"));
    eventually(|| served.host.metrics().contains("tickrealm_players{world=\"isle\"} 1"));

    let knows_isle = |view: &SocialView| view.worlds.len() == 2;
    wait(&mut ada, |ada| ada.character().and_then(|it| it.get()).is_some_and(knows_isle));
    ada.act(Hop("isle".to_owned()));
    wait(&mut ada, |ada| was_told(ada, "The world is full."));
    wait(&mut ada, |ada| matches!(ada.resource(), ConnectionStatus::Playing));
    wait(&mut ada, |ada| world_of(ada) == Some("main"));
    assert_eq!(ada.resource::<Login>().world(), Some("main"));
}

#[test]
fn clients_choose_a_world_on_the_one_port_and_hop_with_their_items() {
    let served = two_worlds();
    let (mut ada, bob) = (visit(&served, "Ada", "isle"), served.join("Bob"));
    assert_eq!(bob.resource::<Login>().world(), Some("main"));
    let refusal = Farewell::stop("There is no such world. This server has: main, isle.");
    assert_eq!(
        call(&served, "Cy", "moon").wait_for_character(PATIENCE),
        Err(ClientError::Closed(refusal))
    );

    give_gems(served.host.worlds(), &mut ada, 2);
    hop(&mut ada, "main");
    assert_eq!(gems::<Inventory>(&ada), Some(2));
    let census = |world: &mut World| (world.query::<&Player>().iter(world).count(), audit(world));
    assert_eq!(
        ["main", "isle"].map(|it| served.host.worlds().with(it, census).unwrap()),
        [(2, vec![]), (0, vec![])]
    );
}

#[test]
fn a_pause_outlasts_a_restart_and_an_operator_ends_it_from_inside() {
    let served = two_worlds();
    let worlds = served.host.worlds();
    worlds.pause("isle").unwrap();
    let paused_on = tick_of(worlds, "isle");
    worlds.stop("isle").unwrap();
    worlds.start("isle").unwrap();

    let login = served.host.local_login("Ada").in_world(Some("isle".to_owned()));
    let mut ada = HeadlessClient::new(&served.game, login).unwrap();
    ada.wait_for_character(PATIENCE).unwrap();
    ada.act(Walk(tile(3, 0)));
    ada.act(RunCommand("give Ada gem".to_owned()));
    wait(&mut ada, |ada| {
        was_told(ada, "An operator has paused the world.") && gems::<Inventory>(ada) == Some(1)
    });
    assert_eq!(tick_of(worlds, "isle"), paused_on);

    ada.act(RunCommand("world resume isle".to_owned()));
    wait(&mut ada, |ada| was_told(ada, "The world isle is resumed."));
    eventually(|| tick_of(worlds, "isle") > paused_on);
    assert_eq!(worlds.list().unwrap()[0].status, WorldStatus::Active);
}

#[test]
fn a_world_that_panics_goes_back_to_its_last_commit_while_the_others_run_on() {
    let served = two_worlds();
    let (worlds, mut ada) = (served.host.worlds(), visit(&served, "Ada", "isle"));
    give_gems(worlds, &mut ada, 2);
    worlds.with("isle", Saves::flush).unwrap().unwrap();
    give_gems(worlds, &mut ada, 5);
    let before = tick_of(worlds, "main");

    assert!(worlds.with("isle", |_| -> () { panic!("a fault in a plugin") }).is_err());
    wait(&mut ada, |ada| gems::<Inventory>(ada) == Some(2));
    assert!(has_reloaded(&served.host, "isle") && !has_reloaded(&served.host, "main"));
    assert!(tick_of(worlds, "main") > before);

    // It need not come up again before it can be done away with.
    assert!(worlds.with("isle", |_| -> () { panic!("the fault again") }).is_err());
    worlds.delete("isle").unwrap();
}

#[test]
fn a_panic_while_a_world_stops_is_reported() {
    let served = host_of(game_with(|app| {
        _ = app.add_observer(|_: On<Add, InTransit>| -> () { panic!("a fault in a plugin") })
    }));
    let _ada = visit(&served, "Ada", "main");
    assert!(matches!(served.host.shut_down(), Err(HostError::Panicked(_))));
}

#[test]
fn resetting_or_deleting_a_world_returns_its_headstones() {
    let served = two_worlds();
    let (worlds, mut ada) = (served.host.worlds(), visit(&served, "Ada", "isle"));
    let ends: [(fn(&Worlds, &str) -> _, _); 2] =
        [(Worlds::reset, "isle"), (Worlds::delete, "main")];
    give_gems(worlds, &mut ada, 3);

    for (returned, (end, wakes_in)) in (1..).zip(ends) {
        give_gems(worlds, &mut ada, 1);
        let kill = |world: &mut World| {
            let ada = player(world, "Ada");
            world.get_mut::<Health>(ada).unwrap().current = 0;
        };
        worlds.with("isle", kill).unwrap();
        wait(&mut ada, |ada| gems::<Inventory>(ada) == Some(3));

        end(worlds, "isle").unwrap();
        wait(&mut ada, |ada| {
            gems::<ItemOverflow>(ada) == Some(returned) && world_of(ada) == Some(wakes_in)
        });
        assert_eq!(gems::<Inventory>(&ada), Some(3));
    }
    assert_eq!(worlds.list().unwrap().len(), 1);
    assert_eq!(worlds.with("main", |world| audit(world)).unwrap(), []);
}

#[test]
fn drop_save_as_pick_up_and_load_duplicates_nothing() {
    let served = host_of(field_game(""));
    let (worlds, mut ada) = (served.host.worlds(), visit(&served, "Ada", "main"));
    let goods = |ada: &HeadlessClient| (gems::<Inventory>(ada), piles(ada).len());
    let pick_up = |ada: &mut HeadlessClient| {
        let take = Interact::new("items.take", piles(ada)[0]);
        ada.act(take);
        wait(ada, |ada| piles(ada).is_empty());
    };
    give_gems(worlds, &mut ada, 1);
    let held = InventoryItem { slot: 0, item: gem_stack(&ada, 1).item };
    ada.act(UseItem::new(held, "items.drop"));
    wait(&mut ada, |ada| goods(ada) == (Some(0), 1));

    worlds.save_as("main", "dawn").unwrap();
    pick_up(&mut ada);
    worlds.load("dawn", "again").unwrap();
    hop(&mut ada, "again");
    assert_eq!(goods(&ada), (Some(0), 1), "the gem that she picked up stays in its own realm");
    pick_up(&mut ada);
    hop(&mut ada, "main");
    assert_eq!(goods(&ada), (Some(1), 0));
}

#[test]
fn a_new_world_joins_the_realm_of_main_unless_its_game_is_another() {
    let mut save = Save::new();
    save.store.create_world(&NewWorldOptions::new("old")).unwrap();
    let export = save.store.export("old", None).unwrap();
    let imported = save.store.import(&export, "main").unwrap().realm;
    assert_ne!(imported, "main");

    assert_eq!(save.store.create_world(&NewWorldOptions::new("west")).unwrap().realm, imported);
    let mut flight = NewWorldOptions::new("maiden");
    flight.game = "flights".to_owned();
    assert_eq!(save.store.create_world(&flight).unwrap().realm, "flights");
}

#[test]
fn state_that_cannot_be_written_sends_the_world_back_to_its_last_commit() {
    #[derive(Resource, Deserialize)]
    struct Cursed(u8);

    impl Serialize for Cursed {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            assert!(!serializer.is_human_readable(), "this is the test's own fault");
            serializer.serialize_newtype_struct("Cursed", &self.0)
        }
    }

    let game = game_with(|app| _ = app.declare_state_resource::<Cursed>("test.cursed"));
    let served = Served::start_with(game, HostOptions::default(), "main", |_| {});
    let (worlds, mut ada) = (served.host.worlds(), served.join("Ada"));
    worlds.with("main", |world| world.insert_resource(Cursed(1))).unwrap();

    let is_mended =
        || worlds.with("main", |world| !world.contains_resource::<Cursed>()).is_ok_and(|it| it);
    ada.wait_for(PATIENCE, |ada| (is_mended() && ada.character().is_some()).then_some(())).unwrap();
}
