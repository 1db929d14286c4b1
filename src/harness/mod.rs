mod delay;

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};

use self::delay::SlowLink;
use crate::{
    core::LaunchError,
    online::{Account, ConnectedAccounts, HostError},
    prelude::*,
};

/// A headless server with any number of clients, stepped by ticks on the calling thread. It never sleeps.
///
/// Its methods panic where a test should fail.
///
/// ```
/// use tickrealm::prelude::*;
///
/// let mut game = Harness::new(|app| {
///     app.add_plugins(GamePlugins::new(starter_content()));
/// });
/// let ada = game.join("Ada");
///
/// game.act(ada, SetRunning(true));
/// game.tick();
/// assert!(game.seen::<RunEnergy>(ada).running);
/// ```
pub struct Harness {
    game: Game,
    server: App,
    clients: Vec<App>,
    slow_links: Vec<SlowLink>,
    /// Gives those who join a saved world their accounts, by which other worlds find them.
    accounts: Option<Store>,
}

/// One of the clients of a [`Harness`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestClient(usize);

impl Harness {
    /// What the clock of a new world shows: noon on Monday, the fifth of January 2026, UTC. Only ticks and
    /// [`pass_time`](Self::pass_time) move it on.
    pub const START_TIME: u64 = 1_767_614_400;

    /// Launches the game that `add_plugins` sets up.
    #[track_caller]
    pub fn new(add_plugins: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        Self::try_new(add_plugins).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Like [`new`](Self::new), but returns what keeps the game from starting.
    pub fn try_new(
        add_plugins: impl Fn(&mut App) + Send + Sync + 'static,
    ) -> Result<Self, LaunchError> {
        let game = Game::new(add_plugins);
        Ok(Self::around(game.headless_app(Role::Server)?, game))
    }

    /// Launches the game from the last commit of a world, which is made if there is none, and saves it as
    /// a server would, but on this thread. Dropping the harness is a crash, after which a clone of
    /// `lease_request` can have the world again at once.
    pub fn saved(
        game: &Game,
        store: Store,
        lease_request: &LeaseRequest,
    ) -> Result<Self, HostError> {
        let accounts = Some(store.reconnect()?);
        let server = game.headless_app_with(Role::Server, |app| {
            Saves::attach_inline(app, store, lease_request.clone()).map_err(HostError::from)
        })?;
        Ok(Self { accounts, ..Self::around(server, game.clone()) })
    }

    fn around(mut server: App, game: Game) -> Self {
        let start = server.world().resource::<RealTime>().0.max(Self::START_TIME);
        // A save has only whole seconds, and a resumed world must go on exactly as the first would have.
        let (tick, clocks) =
            (server.world().resource::<CurrentTick>(), server.world().resource::<Clocks>());
        let fraction = tick.0 % 1_000 * u64::from(clocks.tick_ms) % 1_000;
        server.insert_resource(WallClock::Simulated(start * 1_000 + fraction));
        // The first update only starts Bevy's clocks.
        advance(&mut server, Duration::ZERO);
        Self { game, server, clients: Vec::new(), slow_links: Vec::new(), accounts: None }
    }

    /// Adds a client, and ticks until it has its character: once, or twice in a world that is saved.
    #[track_caller]
    pub fn join(&mut self, name: &str) -> TestClient {
        self.join_with_delay(name, Duration::ZERO)
    }

    /// Like [`join`](Self::join), over a link on which each frame takes `delay` of the server's time.
    #[track_caller]
    pub fn join_with_delay(&mut self, name: &str, delay: Duration) -> TestClient {
        let client = self.connect_with_delay(name, self.game.clone(), delay);
        self.tick();
        self.tick_until(10, |it| {
            it.client(client).resource::<ConnectionStatus>() != &ConnectionStatus::Connecting
        });
        assert_eq!(self.client(client).resource::<ConnectionStatus>(), &ConnectionStatus::Playing);
        client
    }

    /// Adds a client that runs `game`, which may differ from the server's, and does not wait for it.
    #[track_caller]
    pub fn connect(&mut self, name: &str, game: Game) -> TestClient {
        self.connect_with_delay(name, game, Duration::ZERO)
    }

    #[track_caller]
    fn connect_with_delay(&mut self, name: &str, game: Game, delay: Duration) -> TestClient {
        assert!(self.server.is_plugin_added::<OnlinePlugin>(), "players need the `OnlinePlugin`");
        let mut client = game.headless_app(Role::Client).unwrap_or_else(|error| panic!("{error}"));
        let (near, mut far) = Link::pair();
        if !delay.is_zero() {
            self.slow_links.push(SlowLink::before(&mut far, delay));
        }
        match Account::named(name) {
            Ok(account) => {
                // A test may have made the database fail on purpose.
                _ = self.accounts.as_mut().map(|it| it.ensure_account(account.id, name));
                ConnectedAccounts::admit(self.server_mut(), far, account);
            }
            Err(refusal) => far.close(Farewell::stop(refusal)),
        }
        client.insert_resource(ServerLink::new(near));
        // The handshake takes no time, so the next tick finds the client ready.
        advance(&mut client, Duration::ZERO);
        advance(&mut self.server, Duration::ZERO);
        self.clients.push(client);
        TestClient(self.clients.len() - 1)
    }

    /// Cuts a client's link.
    pub fn disconnect(&mut self, client: TestClient) {
        self.client_mut(client).remove_resource::<ServerLink>();
    }

    /// Has a client send `action`, which the next tick applies.
    pub fn act<A: serde::Serialize + Send + 'static>(&mut self, client: TestClient, action: A) {
        self.client_mut(client).act(action);
    }

    /// Clients send, the server runs one tick, and clients receive.
    pub fn tick(&mut self) {
        self.ticks_in_one_frame(1);
    }

    /// Runs one tick of each of `worlds`, and carries the messages that they send each other from now on.
    pub fn tick_together(worlds: &mut [&mut Self]) {
        for from in 0..worlds.len() {
            worlds[from].server_mut().resource_mut::<WorldBus>().attach();
            worlds[from].tick();
            for message in worlds[from].server_mut().resource_mut::<WorldBus>().take_outgoing() {
                for (_, other) in worlds.iter_mut().enumerate().filter(|it| it.0 != from) {
                    other.server_mut().resource_mut::<WorldBus>().receive(message.clone());
                }
            }
        }
    }

    /// Moves the server's clock by `seconds`, which may be below 0. No tick runs.
    pub fn pass_time(&mut self, seconds: i64) {
        let now = self.server().resource::<WallClock>().seconds().saturating_add_signed(seconds);
        self.server_mut().insert_resource(WallClock::Simulated(now * 1_000));
    }

    /// Runs `count` ticks.
    pub fn ticks(&mut self, count: u32) {
        (0..count).for_each(|_| self.tick());
    }

    /// Runs `count` ticks in one frame of the server, as after a stall, if its clocks allow as much.
    pub fn ticks_in_one_frame(&mut self, count: u32) {
        self.update_clients();
        let clocks = *self.server().resource::<Clocks>();
        let last = self.now().after(count);
        advance(&mut self.server, clocks.tick() * count);
        while self.now().0 < last && !self.server().contains_resource::<Paused>() {
            advance(&mut self.server, clocks.step());
        }
        self.update_clients();
    }

    /// Runs one fixed step of every client and then of the server, with a tick when one is due. Free movement
    /// needs this, since in [`tick`](Self::tick) a client's clock does not keep up.
    pub fn step(&mut self) {
        let step = self.server().resource::<Clocks>().step();
        self.pass_frames();
        self.clients.iter_mut().for_each(|client| advance(client, step));
        self.pass_frames();
        advance(&mut self.server, step);
    }

    /// Runs `count` fixed steps.
    pub fn steps(&mut self, count: u32) {
        (0..count).for_each(|_| self.step());
    }

    /// Runs one frame of a client alone, which takes `time`.
    pub fn frame(&mut self, client: TestClient, time: Duration) {
        advance(&mut self.clients[client.0], time);
    }

    fn pass_frames(&mut self) {
        let now = self.server.world().resource::<Time<Real>>().elapsed();
        self.slow_links.retain_mut(|link| link.pass(now).is_ok());
    }

    /// Ticks until `is_done`, and returns how many ticks that took. Panics after `most`.
    #[track_caller]
    pub fn tick_until(&mut self, most: u32, mut is_done: impl FnMut(&Self) -> bool) -> u32 {
        for ticks in 0..=most {
            if is_done(self) {
                return ticks;
            }
            self.tick();
        }
        let heard: Vec<_> =
            (0..self.clients.len()).map(|it| self.last_notice(TestClient(it))).collect();
        panic!("still not done after {most} ticks; the clients last heard {heard:?}");
    }

    fn update_clients(&mut self) {
        self.pass_frames();
        for client in &mut self.clients {
            // Long enough to earn a send, and for old messages to expire.
            let clocks = *client.world().resource::<Clocks>();
            advance(client, clocks.send_interval().max(clocks.step()));
        }
        self.pass_frames();
    }

    /// The server's latest tick.
    pub fn now(&self) -> CurrentTick {
        *self.server().resource()
    }

    /// The server's world.
    pub fn server(&self) -> &World {
        self.server.world()
    }

    /// The server's world, to arrange a test.
    pub fn server_mut(&mut self) -> &mut World {
        self.server.world_mut()
    }

    /// A client's world.
    pub fn client(&self, client: TestClient) -> &World {
        self.clients[client.0].world()
    }

    /// A client's world.
    pub fn client_mut(&mut self, client: TestClient) -> &mut World {
        self.clients[client.0].world_mut()
    }

    /// The handle of the definition that content calls `id`.
    #[track_caller]
    pub fn id<K: ContentKind>(&self, id: &str) -> Id<K> {
        let found = self.server().resource::<Content>().id(id);
        found.unwrap_or_else(|| panic!("the content has no {} `{id}`", K::NAME))
    }

    /// A client's character, as that client has it.
    #[track_caller]
    pub fn replica(&self, client: TestClient) -> EntityRef<'_> {
        let world = self.client(client);
        let mut characters = world.try_query_filtered::<Entity, With<LocalPlayer>>();
        let character = characters.as_mut().and_then(|it| it.single(world).ok());
        world.entity(character.expect("the client has a character"))
    }

    /// The component `C` of a client's character, as that client has it.
    #[track_caller]
    pub fn seen<C: Component>(&self, client: TestClient) -> &C {
        let component = self.replica(client).get();
        component.unwrap_or_else(|| {
            panic!("the client's character has no `{}`", std::any::type_name::<C>())
        })
    }

    /// A client's character on the server, to arrange a test.
    #[track_caller]
    pub fn character(&mut self, client: TestClient) -> EntityWorldMut<'_> {
        let character = self.server().resource::<EntityIndex>().get(*self.seen(client));
        self.server_mut().entity_mut(character.expect("the character is in the world"))
    }

    /// The entities in a client's view that have a `C`, nearest first.
    #[track_caller]
    pub fn in_view<C: Component>(&self, client: TestClient) -> Vec<EntityRef<'_>> {
        let (world, here) = (self.client(client), area_of(self.replica(client)));
        let mut query = world.try_query_filtered::<Entity, (With<C>, With<EntityId>)>();
        let mut found: Vec<_> =
            query.iter_mut().flat_map(|it| it.iter(world)).map(|it| world.entity(it)).collect();
        found.sort_by_key(|&it| {
            (here.zip(area_of(it)).map(|(a, b)| a.distance(b)), it.get::<EntityId>())
        });
        found
    }

    /// The nearest entity in a client's view that was made from the blueprint `id`.
    #[track_caller]
    pub fn nearest(&self, client: TestClient, id: &str) -> Option<EntityId> {
        let blueprint = FromBlueprint(self.id(id));
        let found = self
            .in_view::<FromBlueprint>(client)
            .into_iter()
            .find(|it| it.get() == Some(&blueprint));
        found?.get().copied()
    }

    /// The messages of type `M` that a client got with the latest tick.
    pub fn messages<M: Message + Clone>(&self, client: TestClient) -> Vec<M> {
        self.client(client)
            .resource::<Messages<M>>()
            .iter_current_update_messages()
            .cloned()
            .collect()
    }

    /// The latest line of a client's message log, or `""`.
    pub fn last_notice(&self, client: TestClient) -> &str {
        self.client(client).resource::<NoticeLog>().iter().next_back().unwrap_or_default()
    }
}

fn advance(app: &mut App, time: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
}
