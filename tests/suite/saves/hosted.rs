//! The words for worlds that a real [`Host`] runs.

pub(super) use tickrealm::online::{ClientError, HostError, Worlds};

use super::*;
pub(super) use crate::support::served::{PASSWORD, PATIENCE, Served};

#[track_caller]
pub(super) fn eventually(mut is_so: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub(super) fn wait(client: &mut HeadlessClient, is_so: impl Fn(&HeadlessClient) -> bool) {
    client.wait_for(PATIENCE, |client| is_so(client).then_some(())).unwrap();
}

/// A client that has yet to be updated.
pub(super) fn call(served: &Served, name: &str, world: &str) -> HeadlessClient {
    let login = Login::new(served.server(), name, Credentials::Register(PASSWORD.into()));
    HeadlessClient::new(&served.game, login.in_world(Some(world.to_owned()))).unwrap()
}

#[track_caller]
pub(super) fn visit(served: &Served, name: &str, world: &str) -> HeadlessClient {
    let mut client = call(served, name, world);
    wait(&mut client, |client| world_of(client) == Some(world));
    client
}

pub(super) fn world_of(client: &HeadlessClient) -> Option<&str> {
    Some(&client.character()?.get::<SocialView>()?.world)
}

#[track_caller]
pub(super) fn hop(client: &mut HeadlessClient, world: &str) {
    let is_listed = |view: &SocialView| view.worlds.iter().any(|it| it == world);
    wait(client, |client| client.character().and_then(|it| it.get()).is_some_and(is_listed));
    client.act(Hop(world.to_owned()));
    wait(client, |client| world_of(client) == Some(world));
}

/// The gems in a client's container `C`.
pub(super) fn gems<C: Holds>(client: &HeadlessClient) -> Option<u32> {
    let container = client.character()?.get::<C>()?.container();
    Some(container.count(client.resource::<Content>().id("gem")?))
}

pub(super) fn was_told(client: &HeadlessClient, text: &str) -> bool {
    client.resource::<NoticeLog>().iter().any(|line| line.starts_with(text))
}

pub(super) fn player(world: &mut World, name: &str) -> Entity {
    let mut players = world.query_filtered::<(Entity, &Name), With<Player>>();
    players.iter(world).find(|(_, it)| it.as_str() == name).unwrap().0
}

pub(super) fn gem_stack(world: &World, count: u32) -> Stack {
    Stack::new(world.resource::<Content>().id("gem").unwrap(), count)
}

/// Gives Ada gems, and waits until she sees them.
#[track_caller]
pub(super) fn give_gems(worlds: &Worlds, ada: &mut HeadlessClient, count: u32) {
    let before = gems::<Inventory>(ada).unwrap();
    let give = move |world: &mut World| {
        let (bag, stack) = (Inventory::of(player(world, "Ada")), gem_stack(world, count));
        world.transact(|items| items.produce(Cause::new("test"), bag, stack))
    };
    worlds.with(world_of(ada).unwrap(), give).unwrap().unwrap();
    wait(ada, |ada| gems::<Inventory>(ada) == Some(before + count));
}

pub(super) fn tick_of(worlds: &Worlds, world: &str) -> Option<u64> {
    worlds.with(world, |world| world.resource::<CurrentTick>().0).ok()
}

pub(super) fn has_reloaded(host: &Host, world: &str) -> bool {
    let count = format!("tickrealm_reloads_total{{world=\"{world}\"}} ");
    host.metrics().lines().any(|line| line.strip_prefix(&count).is_some_and(|it| it != "0"))
}

/// A new database on the tests' PostgreSQL.
pub(crate) struct Postgres {
    pub(crate) database: Database,
    pub(super) name: String,
    /// Connected to another database of the same server.
    pub(super) admin: postgres::Client,
}

impl Postgres {
    pub(crate) fn new() -> Self {
        let server =
            std::env::var("TICKREALM_TEST_POSTGRES").expect("scripts/with-postgres sets it");
        let name = format!("test_{}", &Secret::random().reveal()[..16]);
        let mut admin =
            postgres::Client::connect(&format!("{server}/postgres"), postgres::NoTls).unwrap();
        admin.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
        Self { database: format!("{server}/{name}").parse().unwrap(), name, admin }
    }
}

pub(super) fn saved_in(database: &Database) -> HostOptions {
    let mut options = HostOptions::default();
    options.database = database.clone();
    options
}
