use super::*;

const FORBIDDEN: &str = "Only operators can do that.";

fn with_boss() -> (Served, HeadlessClient) {
    let served = Served::start("");
    let boss = playing(&served.game, served.host.local_login("Boss"));
    (served, boss)
}

/// Ada is an operator, and Bob is not.
fn staffed() -> (TestGame, TestClient, TestClient) {
    let (mut game, ada) = TestGame::start("");
    game.character(ada).insert(Operator);
    let bob = game.join("Bob Lee");
    game.tick();
    (game, ada, bob)
}

/// The last line of the answer.
fn run(game: &mut TestGame, client: TestClient, line: &str) -> String {
    game.send(client, RunCommand(line.into()));
    game.last_notice(client).to_owned()
}

#[test]
fn neither_coming_first_nor_coming_from_loopback_makes_an_operator() {
    let served = Served::start("");
    let mut ada = served.join("Ada");
    for line in ["give Ada coins 100", "operator Ada on", "help"] {
        ada.order(line, FORBIDDEN);
    }
    assert!(ada.own::<Inventory>().unwrap().is_empty());
    assert_eq!(log_in(&served, "Ada", Credentials::Local).unwrap_err(), "A password is needed.");
}

#[test]
fn the_role_is_given_and_taken_while_its_holder_plays() {
    let (served, mut boss) = with_boss();
    let mut ada = served.join("Ada");

    boss.order("operator ada on", "Ada is an operator.");
    ada.until(|it| it.own::<Operator>().is_some());
    ada.order("give Ada coins 5", "Gave 5 × Coins.");

    boss.order("operator ada off", "Ada is no operator.");
    ada.order("give Ada coins 5", FORBIDDEN);
}

#[test]
fn a_single_player_is_an_operator_and_cannot_lock_themselves_out() {
    let (served, mut boss) = with_boss();
    boss.order("mute Boss", "Boss is muted.");
    boss.order("mute Boss 0", "Boss is no longer muted.");

    boss.act(RunCommand("ban Boss".into()));
    assert_eq!(boss.farewell(), "You have been banned.");
    let mut boss = playing(&served.game, served.host.local_login("Boss"));
    boss.order("ban Boss 0", "Boss is no longer banned.");

    assert_says(log_in(&served, "Boss", register()).unwrap_err(), "That name is taken.");
}

#[test]
fn a_kicked_player_may_come_back_but_a_banned_one_must_wait() {
    let (served, mut boss) = with_boss();
    let mut ada = served.join("Ada");
    let token = Credentials::Token(ada.resource::<Login>().token().cloned().unwrap());
    boss.order("kick ada Calm down.", "ada is kicked.");
    assert_eq!(ada.farewell(), "An operator has kicked you. Calm down.");

    let mut ada = served.join("Ada");
    boss.order("ban ADA 30", "Ada is banned for 30 minutes.");
    assert_eq!(ada.farewell(), "You have been banned.");
    assert_says(log_in(&served, "Ada", password(PASSWORD)).unwrap_err(), "You are banned for");

    boss.order("ban Ada 0", "Ada is no longer banned.");
    assert_says(log_in(&served, "Ada", token).unwrap_err(), "expired");
    log_in(&served, "Ada", password(PASSWORD)).unwrap();
    boss.order("ban Nobody", "That failed");
}

#[test]
fn a_kick_does_not_catch_a_login_that_comes_after_it() {
    let (mut game, ada, bob) = staffed();
    run(&mut game, ada, "kick bob_lee");

    let back = game.join("Bob Lee");
    game.walk(back, tile(1, 0));
    let kicked = ConnectionStatus::Closed(Farewell::stop("An operator has kicked you."));
    assert_eq!(game.client(bob).resource::<ConnectionStatus>(), &kicked);
}

#[test]
fn a_mute_covers_every_channel_and_outlasts_a_login() {
    let (served, mut boss) = with_boss();
    let mut ada = served.join("Ada");
    boss.order("mute Ada", "Ada is muted.");
    for channel in [Channel::Nearby, Channel::World, Channel::Private("Boss".into())] {
        ada.act(Say(channel, "Hello?".into()));
        ada.until_told("You are muted.");
    }

    let mut ada = served.join("Ada");
    ada.act(Say(Channel::World, "Hello?".into()));
    ada.until_told("You are muted.");

    boss.order("mute Ada 0", "Ada is no longer muted.");
    ada.act(Say(Channel::World, "Thanks.".into()));
    let line = ada.wait_for(PATIENCE, |it| it.resource_mut::<Messages<ChatLine>>().drain().next());
    assert_eq!(line.unwrap().text, "Thanks.");
}

#[test]
fn an_operator_teleports_gives_and_spawns() {
    let (mut game, ada, bob) = staffed();
    run(&mut game, ada, "teleport bob_lee 25 -3");
    run(&mut game, ada, "teleport Ada BOB_LEE");
    assert_eq!([game.at(ada), game.at(bob)], [tile(25, -3); 2]);

    run(&mut game, ada, "give Bob_Lee coins 70");
    run(&mut game, ada, "spawn rat 3 5");
    assert_eq!((game.carried(bob, "coins"), game.in_view::<Mob>(bob).len()), (70, 3));
    game.until(7, |game| game.in_view::<Mob>(bob).is_empty());
}

#[test]
fn a_mistyped_command_is_explained_and_changes_nothing() {
    let (mut game, ada, _) = staffed();
    for (line, answer) in [
        ("dance", "There is no command `dance`."),
        ("give Ada coin", "Did you mean `coins`?"),
        ("give Ada coins -1", "Usage: give"),
        ("give Eve coins", "Nobody called Eve"),
        ("teleport Ada 2000000000 0", "nowhere to stand"),
        ("spawn rat 51", "Usage: spawn"),
        ("kick Eve", "Eve is not online."),
        ("broadcast", "Usage: broadcast"),
        ("broadcast \u{1b}[2J", "cannot be shown"),
    ] {
        assert_says(game.refused(ada, RunCommand(line.into())), answer);
    }
}

#[test]
fn an_operator_lists_the_players_and_tells_them_all() {
    let (mut game, ada, bob) = staffed();
    game.teleport(bob, SANCTUARY);
    assert_eq!(run(&mut game, ada, "players"), "main (2): ada, bob_lee");

    run(&mut game, ada, "broadcast Back in five.");
    game.tick();
    assert_eq!(game.last_notice(bob), "Announcement: Back in five.");
}

#[test]
fn an_operator_lists_and_switches_systems_but_not_those_that_switch_them_back() {
    let (mut game, ada, bob) = staffed();
    run(&mut game, ada, "system tiles.move_players off");
    assert_says(run(&mut game, ada, "systems move_players"), "tiles.move_players off");
    game.send(bob, Walk(tile(1, 0)));
    game.ticks(3);
    assert_eq!(game.at(bob), tile(0, 0));

    run(&mut game, ada, "system tiles.move_players on");
    assert_eq!(game.at(bob), tile(1, 0));

    for name in ["core.apply_actions", "net.send", "online.logins", "online.bulletins"] {
        assert_says(run(&mut game, ada, &format!("system {name} off")), "cannot be run");
    }
    run(&mut game, ada, "system online.chat off");
    assert_says(game.refused(bob, Say(Channel::Nearby, "Hello?".into())), "not available");
}

#[test]
fn a_system_is_guarded_because_it_says_so_and_not_for_its_name() {
    let (mut game, ada) = TestGame::start_with("", |app| {
        let spec = |name: &'static str| SystemSpec::tick(TickStage::World, name, "Does nothing.");
        app.declare_system(spec("test.heart").essential(), || {})
            .declare_system(spec("net.of_fishermen"), || {});
    });
    game.character(ada).insert(Operator);
    assert_says(run(&mut game, ada, "system test.heart off"), "cannot be run");
    assert_says(run(&mut game, ada, "system net.of_fishermen off"), "is off");

    let registry = game.server().resource::<SystemRegistry>();
    let guarded = "command.system command.systems core.apply_actions core.command core.order_turns \
        core.tick net.express net.fetch net.media net.number_declarations net.receive net.send \
        net.stream net.sync net.watch online.bulletins online.log_out_strays online.logins \
        online.logouts realm.receive test.heart";
    let mut names: Vec<_> =
        registry.iter().filter(|it| it.is_essential()).map(|it| it.name()).collect();
    names.sort_unstable();
    assert_eq!(names.join(" "), guarded);
}

#[test]
fn a_change_that_no_server_was_told_of_still_takes_effect() {
    use tickrealm::store::AccountChange;

    let mut options = HostOptions::default();
    options.logins.recheck_seconds = 1;
    let served = Served::start_with(field_game(""), options.clone(), "main", |_| {});
    let (mut store, mut ada) = (Store::open(&options.database).unwrap(), served.join("Ada"));

    for is_operator in [true, false] {
        store.change_account("Ada", AccountChange::Operator(is_operator)).unwrap();
        ada.wait_for(PATIENCE, |ada| {
            (ada.character()?.contains::<Operator>() == is_operator).then_some(())
        })
        .unwrap();
    }
    store.change_account("Ada", AccountChange::Ban(PATIENCE)).unwrap();
    assert_eq!(
        ada.wait_for(PATIENCE, |_| None::<()>).unwrap_err().to_string(),
        "You have been banned."
    );
}

#[test]
fn an_account_that_logs_in_too_often_is_told_the_limit() {
    let mut options = HostOptions::default();
    options.logins.logins_per_minute = 0;
    let served = Served::start_with(field_game(""), options, "main", |_| {});
    let refusal = log_in(&served, "Ada", Credentials::Register(PASSWORD.into())).unwrap_err();
    assert!(refusal.contains("`logins_per_minute`"), "{refusal}");
}
