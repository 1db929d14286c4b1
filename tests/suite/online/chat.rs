use super::*;

fn say(channel: Channel, text: &str) -> Say {
    Say(channel, text.into())
}

fn to(name: &str) -> Channel {
    Channel::Private(name.into())
}

/// Ada and Bob stand together, and Cy far off.
fn company() -> (TestGame, [TestClient; 3]) {
    let (mut game, ada) = TestGame::start("");
    let all = [ada, game.join("Bob"), game.join_at("Cy", SANCTUARY)];
    (game, all)
}

/// Which of `all` hear what `speaker` says, each as often as they do.
fn hearers(
    game: &mut TestGame,
    all: [TestClient; 3],
    speaker: TestClient,
    it: Say,
) -> Vec<TestClient> {
    game.act(speaker, it.clone());
    let mut hearers = Vec::new();
    for _ in 0..3 {
        game.tick();
        for client in all {
            for line in game.messages::<ChatLine>(client) {
                assert_eq!((&*line.from, &line.text), (game.seen::<Name>(speaker).as_str(), &it.1));
                hearers.push(client);
            }
        }
    }
    hearers
}

#[test]
fn each_channel_reaches_its_own_hearers_once() {
    let (mut game, all @ [ada, bob, cy]) = company();
    assert_eq!(hearers(&mut game, all, ada, say(Channel::Nearby, "Psst.")), [ada, bob]);
    assert_eq!(hearers(&mut game, all, ada, say(Channel::World, "Olá, 世界!")), [ada, bob, cy]);
    assert_eq!(hearers(&mut game, all, ada, say(to("CY"), "A secret.")), [ada, cy]);
    assert_eq!(game.refused(ada, say(to("Eve"), "Hello?")), "Eve is not online.");
}

#[test]
fn the_ignored_are_not_heard_until_they_are_forgotten() {
    let (mut game, all @ [ada, bob, _]) = company();
    game.send(bob, ContactAction::Ignore("ADA".into()));
    for channel in [Channel::Nearby, Channel::World, to("Bob")] {
        let heard = hearers(&mut game, all, ada, say(channel, "Buy gold!"));
        assert!(heard.contains(&ada) && !heard.contains(&bob));
    }

    game.send(bob, ContactAction::Forget("ada".into()));
    assert_eq!(hearers(&mut game, all, ada, say(to("Bob"), "Sorry.")), [ada, bob]);
}

#[test]
fn a_player_sees_friends_come_and_go() {
    let (mut game, ada) = TestGame::start("");
    game.send(ada, ContactAction::Befriend("Bob".into()));
    let online = |game: &TestGame| game.seen::<SocialView>(ada).friends_online.clone();
    game.join("Cy");
    game.tick();
    assert!(online(&game).is_empty());

    let bob = game.join("Bob");
    game.until(3, |game| online(game) == [("Bob".into(), "main".into())].into());
    assert_eq!(game.times_told(ada, "Bob is online."), 1);

    game.disconnect(bob);
    game.until(3, |game| online(game).is_empty());
    assert_eq!(game.refused(ada, ContactAction::Befriend("ada".into())), "That is you.");
}

#[test]
fn a_chatterbox_is_slowed_down_alone() {
    let (mut game, all @ [ada, bob, _]) = company();
    (game.settings::<ChatSettings>().burst, game.settings::<ChatSettings>().ticks_per_line) =
        (2, 9);
    (0..4).for_each(|_| game.act(ada, say(Channel::Nearby, "Me!")));
    assert_eq!(game.record::<ChatLine>(bob, 3).len(), 2);
    assert_says(game.last_notice(ada), "the setting `chat.burst`");
    assert_eq!(hearers(&mut game, all, bob, say(Channel::Nearby, "Hush.")), [ada, bob]);

    game.ticks(3);
    assert_eq!(hearers(&mut game, all, ada, say(Channel::Nearby, "Sorry.")), [ada, bob]);
}

#[test]
fn world_chat_goes_out_within_one_budget_for_everyone() {
    let (mut game, ada) =
        TestGame::start("(settings: (chat: (world_lines_per_tick: 2, world_backlog: 3)))");
    let bob = game.join("Bob");
    for client in [ada, bob] {
        (0..3).for_each(|_| game.act(client, say(Channel::World, "Selling!")));
    }

    let ticks: Vec<_> = game.record::<ChatLine>(ada, 6).iter().map(|it| it.0).collect();
    assert_eq!(ticks, [2, 2, 3, 3, 4]);
    let refusals = [game.last_notice(ada), game.last_notice(bob)].concat();
    assert_eq!(refusals, "World chat is too busy just now (the setting `chat.world_backlog`).");
}

#[test]
fn what_could_steer_a_terminal_is_refused_and_never_echoed() {
    let (mut game, all @ [ada, ..]) = company();
    for text in
        ["\u{1b}[2J", "a\nb", "a\rb", "\0", "\u{9b}2J", "\u{7f}", "a\u{202E}b", "a\u{2028}b"]
    {
        assert_eq!(hearers(&mut game, all, ada, say(Channel::World, text)), []);
        assert_eq!(game.last_notice(ada), "That holds a character that cannot be shown.");
        assert_says(game.refused(ada, say(to(text), "Hello.")), "A name must be");
        assert_says(game.refused(ada, ContactAction::Befriend(text.into())), "A name must be");
        assert!(printable(text).contains('\u{FFFD}'));
    }
    for text in ["   ".to_owned(), "é".repeat(121)] {
        assert_says(game.refused(ada, Say(Channel::Nearby, text)), "1 to 120 characters");
    }
}

#[test]
fn receiving_state_and_chat_run_in_that_order_on_both_sides() {
    const ORDER: [&str; 3] = ["net.receive", "net.sync", "online.chat"];
    let (game, ada) = TestGame::start("");
    for world in [game.server(), game.client(ada)] {
        let systems = world.resource::<SystemRegistry>().iter();
        let names = systems.filter(|it| it.phase() == Phase::Network).map(|it| it.name());
        assert_eq!(names.filter(|name| ORDER.contains(name)).collect::<Vec<_>>(), ORDER);
    }
}
