use super::*;

fn now(app: &App) -> u64 {
    app.world().resource::<CurrentTick>().0
}

#[test]
fn a_tick_that_is_no_whole_number_of_steps_does_not_drift() {
    // 18.3 steps: rounding each tick to 18 would gain five ticks over this run.
    let mut app = bare(|app| app.world_mut().resource_mut::<Clocks>().tick_ms = 610);
    for period in 1..=300 {
        frame(&mut app, Duration::from_millis(610));
        assert!(now(&app).abs_diff(period) <= 1);
    }
    frame(&mut app, Duration::from_millis(300));
    assert_eq!(now(&app), 300);
}

#[test]
fn after_a_stall_only_so_much_time_is_made_up() {
    let mut app = bare(|_| {});
    frame(&mut app, Duration::from_secs(60));
    assert_eq!(now(&app), 5);

    ticks(&mut app, 1);
    assert_eq!(now(&app), 6, "the rest is forgotten");
}

#[test]
fn the_rates_can_be_changed_while_running() {
    let mut app = bare(|app| declare_logged(app, "", SystemSpec::step(Phase::Logic, "step", "")));
    let mut clocks = app.world_mut().resource_mut::<Clocks>();
    (clocks.step_hz, clocks.tick_ms) = (10, 200);

    frame(&mut app, Duration::from_secs(1));
    assert_eq!((Log::take(app.world()).len(), now(&app)), (10, 5));
}

#[test]
fn the_count_of_ticks_stops_at_its_highest() {
    let mut app = bare(|_| {});
    app.insert_resource(CurrentTick(u64::MAX - 1));
    ticks(&mut app, 3);
    assert_eq!(now(&app), u64::MAX);
}

/// Changes in every frame of the server.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Counter(u32);

/// A server and a client at the usual rates, which run frames of 10 ms side by side.
struct Pair {
    server: App,
    client: App,
}

impl Pair {
    fn new() -> Self {
        let content =
            ContentSource::default().with_file("a.ron", r#"(players: {"player": (name: "A")})"#);
        let game = Game::new(move |app| {
            app.add_plugins(rules(content.clone()))
                .replicate::<Counter>("test.counter", Audience::Everyone)
                .declare_system(
                    SystemSpec::frame(Phase::Logic, "test.count", "").only_on(Role::Server),
                    |mut counters: Query<&mut Counter>| {
                        counters.iter_mut().for_each(|mut it| it.0 += 1)
                    },
                );
        });
        let [mut server, mut client] =
            [Role::Server, Role::Client].map(|it| game.headless_app(it).unwrap());
        let (near, far) = Link::pair();
        ConnectedAccounts::admit(server.world_mut(), far, Account::named("Ada").unwrap());
        client.insert_resource(ServerLink::new(near));
        let mut pair = Self { server, client };
        pair.run_to_tick(1);
        pair
    }

    fn frame(&mut self) {
        frame(&mut self.server, Duration::from_millis(10));
        frame(&mut self.client, Duration::from_millis(10));
    }

    fn run_to_tick(&mut self, tick: u64) {
        while now(&self.server) < tick {
            self.frame();
        }
    }

    fn seen<C: Component + Copy>(&mut self) -> Option<C> {
        let world = self.client.world_mut();
        world.query::<&C>().single(world).ok().copied()
    }
}

#[test]
fn a_server_sends_at_most_eight_times_a_second() {
    let mut pair = Pair::new();
    pair.server.world_mut().spawn((EntityId::default(), Counter(0)));

    let mut values = Vec::new();
    for _ in 0..300 {
        pair.frame();
        values.extend(pair.seen::<Counter>());
    }
    values.dedup();
    assert!((22..=25).contains(&values.len()), "{} sends in three seconds", values.len());
}

#[test]
fn an_action_sent_just_after_a_tick_shows_in_the_frame_of_the_next() {
    let mut pair = Pair::new();
    for (tick, running) in (2..8).zip([true, false].into_iter().cycle()) {
        pair.client.world_mut().act(SetRunning(running));
        pair.run_to_tick(tick);
        assert_eq!(pair.seen::<RunEnergy>().unwrap().running, running, "on tick {tick}");
    }
}

#[test]
fn clients_follow_a_change_of_the_rates() {
    let mut pair = Pair::new();
    pair.server.world_mut().resource_mut::<Clocks>().tick_ms = 200;
    pair.run_to_tick(3);
    assert_eq!(pair.client.world().resource::<Clocks>().tick_ms, 200);
}

#[test]
fn every_tick_reaches_the_client_at_once_when_ticks_outrun_sends() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<Clocks>().send_hz = 2;
    for points in [3, 7].repeat(10) {
        game.character(ada).get_mut::<Health>().unwrap().current = points;
        game.tick();
        assert_eq!(game.health(ada), points);
    }
}
