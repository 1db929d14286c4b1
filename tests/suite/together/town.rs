//! Two saved worlds of one realm, which tick together. After each step of a test, every item is counted.

use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use super::*;
use crate::{
    saves::hosted::Postgres,
    support::recount::{Recount, Totals, held},
};

pub(super) const MAIN: usize = 0;
pub(super) const EAST: usize = 1;
const WORLDS: [&str; 2] = ["main", "east"];
/// Enough for a task's commit, its parcel, and another world's look at what has changed.
const SETTLING_TICKS: u32 = 8;

#[derive(Clone, Copy)]
pub(super) enum Backend {
    Sqlite,
    Postgres,
}

/// A client, and the world that it is in.
#[derive(Clone, Copy)]
pub(super) struct Who(pub(super) usize, pub(super) TestClient);

pub(super) struct Town {
    pub(super) worlds: Vec<TestGame>,
    pub(super) store: Store,
    rules: Game,
    lease_request: LeaseRequest,
    folder: TempDir,
}

impl Town {
    /// The town with `groups`, and an ability for each of `deeds`, as [`with_deeds`] makes them.
    pub(super) fn new(backend: Backend, groups: &str, deeds: &[&str]) -> Self {
        Self::with_plugin(backend, groups, deeds, |_| {})
    }

    pub(super) fn with_plugin(
        backend: Backend,
        groups: &str,
        deeds: &[&str],
        plugin: fn(&mut App),
    ) -> Self {
        let (content, folder) =
            (with_deeds(groups, deeds).with_file("town.ron", TOWN), TempDir::new().unwrap());
        let database = match backend {
            Backend::Sqlite => Database::sqlite(folder.path().join("save.db")),
            Backend::Postgres => Postgres::new().database,
        };
        let (mut store, mut lease_request) =
            (Store::create(&database).unwrap(), LeaseRequest::new(""));
        WORLDS
            .into_iter()
            .for_each(|it| _ = store.create_world(&NewWorldOptions::new(it)).unwrap());
        lease_request.options.lease = Duration::from_hours(1);
        lease_request.options.history = true;
        lease_request.options.interval = Duration::from_millis(100);
        let rules = Game::new(move |app| _ = app.add_plugins((rules(content.clone()), plugin)));
        let mut town = Self { worlds: Vec::new(), store, rules, lease_request, folder };
        town.worlds = WORLDS.map(|it| town.launch(it)).into();
        town.ticks(1);
        town
    }

    /// The town as the backup `file` has it.
    pub(super) fn restored(backend: Backend, file: &Path) -> Self {
        let mut town = Self::new(backend, "", &[]);
        town.worlds.drain(..).for_each(|mut it| Saves::finish(it.server_mut()).unwrap());
        let database = match backend {
            Backend::Sqlite => Database::sqlite(town.folder.path().join("restored.db")),
            Backend::Postgres => Postgres::new().database,
        };
        Store::restore(&database, file).unwrap();
        town.store = Store::open(&database).unwrap();
        town.worlds = WORLDS.map(|it| town.launch(it)).into();
        town.settle();
        town
    }

    pub(super) fn launch(&mut self, world: &str) -> TestGame {
        world.clone_into(&mut self.lease_request.world);
        TestGame(
            Harness::saved(&self.rules, self.store.reconnect().unwrap(), &self.lease_request)
                .unwrap(),
        )
    }

    /// Loses all that `world` has not committed, and its clients.
    pub(super) fn crash(&mut self, world: usize) {
        self.worlds[world] = self.launch(WORLDS[world]);
        self.settle();
    }

    /// Crashes both worlds, and starts them with `groups` in place of what the test had added.
    pub(super) fn restart_with(&mut self, groups: &str) {
        let content = with_deeds(groups, &[]).with_file("town.ron", TOWN);
        self.rules = Game::new(move |app| _ = app.add_plugins(rules(content.clone())));
        [MAIN, EAST].into_iter().for_each(|it| self.crash(it));
    }

    pub(super) fn ticks(&mut self, count: u32) {
        for _ in 0..count {
            Harness::tick_together(
                &mut self.worlds.iter_mut().map(|it| &mut it.0).collect::<Vec<_>>(),
            );
            self.worlds.iter().for_each(|it| assert_eq!(audit(it.server()), []));
        }
    }

    pub(super) fn settle(&mut self) {
        self.ticks(SETTLING_TICKS);
    }

    #[track_caller]
    pub(super) fn until(&mut self, most: u32, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..most {
            if is_done(self) {
                return;
            }
            self.ticks(1);
        }
        panic!("still not done after {most} ticks");
    }

    /// What the save holds, which must be what its ledgers say was made. It is read from a backup.
    #[track_caller]
    pub(super) fn totals(&mut self) -> Totals {
        self.worlds.iter_mut().for_each(|it| Saves::flush(it.server_mut()).unwrap());
        let folder = TempDir::new().unwrap();
        self.store.back_up(&folder.path().join("copy.db")).unwrap();
        let sql = rusqlite::Connection::open(folder.path().join("copy.db")).unwrap();
        let recount = Recount::of(&sql);
        recount.assert_history_adds_up(&sql);
        assert_eq!(held(&recount.rows), recount.booked());
        recount.booked()
    }

    pub(super) fn join(&mut self, name: &str, world: usize) -> Who {
        let who = Who(world, self.worlds[world].join(name));
        self.settle();
        who
    }

    /// The same, for a player who carries `goods`.
    pub(super) fn join_with(&mut self, name: &str, world: usize, goods: &[(&str, u32)]) -> Who {
        let who = self.join(name, world);
        goods.iter().for_each(|&(item, count)| self.game(who).give(who.1, item, count));
        who
    }

    pub(super) fn log_out(&mut self, who: Who) {
        self.game(who).log_out(who.1);
        self.settle();
    }

    pub(super) fn game(&mut self, who: Who) -> &mut TestGame {
        &mut self.worlds[who.0]
    }

    pub(super) fn id<K: ContentKind>(&self, id: &str) -> Id<K> {
        self.worlds[MAIN].id(id)
    }

    /// Sends `action`, and waits for all that follows from it.
    pub(super) fn does<A: Serialize + Send + 'static>(&mut self, who: Who, action: A) {
        self.game(who).act(who.1, action);
        self.settle();
    }

    /// The same, and returns the last thing that the player was told meanwhile.
    #[track_caller]
    pub(super) fn answer<A: Serialize + Send + 'static>(&mut self, who: Who, action: A) -> String {
        self.game(who).act(who.1, action);
        self.hear::<Notice>(&[who])[0].pop().expect("the player is told something").0
    }

    /// Settles, and returns the messages that each of `listeners` got.
    pub(super) fn hear<M: Message + Clone>(&mut self, listeners: &[Who]) -> Vec<Vec<M>> {
        let mut heard = vec![Vec::new(); listeners.len()];
        for _ in 0..SETTLING_TICKS {
            self.ticks(1);
            heard
                .iter_mut()
                .zip(listeners)
                .for_each(|(all, it)| all.extend(self.worlds[it.0].messages(it.1)));
        }
        heard
    }

    /// The action that carries out the deed with this number.
    pub(super) fn deed(&self, number: usize) -> UseAbility {
        self.worlds[MAIN].ability(&number.to_string(), AbilityTarget::None)
    }

    pub(super) fn cast(&mut self, who: Who, number: usize) {
        self.does(who, self.deed(number));
    }

    /// Uses `verb` on the nearest `blueprint`.
    #[track_caller]
    pub(super) fn uses(&mut self, who: Who, verb: &'static str, blueprint: &str) {
        let target = self.game(who).nearest(who.1, blueprint).expect("it is in view");
        self.does(who, Interact::new(verb, target));
    }

    #[track_caller]
    pub(super) fn seen<C: Component>(&self, who: Who) -> &C {
        self.worlds[who.0].seen(who.1)
    }

    pub(super) fn has<C: Component>(&self, who: Who) -> bool {
        self.worlds[who.0].has::<C>(who.1)
    }

    pub(super) fn at(&self, who: Who) -> Tile {
        self.worlds[who.0].at(who.1)
    }

    #[track_caller]
    pub(super) fn held(&self, who: Who, item: &str) -> InventoryItem {
        self.worlds[who.0].held(who.1, item)
    }

    /// How many the player carries, as notes too, or has held for them.
    #[track_caller]
    pub(super) fn owned(&self, who: Who, item: &str) -> u32 {
        let stacks =
            self.seen::<Inventory>(who).stacks().chain(self.seen::<ItemOverflow>(who).stacks());
        stacks.filter(|it| it.item == self.id(item)).map(|it| it.count).sum()
    }

    pub(super) fn times_told(&self, who: Who, text: &str) -> usize {
        self.worlds[who.0].times_told(who.1, text)
    }

    #[track_caller]
    pub(super) fn assert_told(&self, who: Who, text: &str) {
        let log: Vec<_> = self.worlds[who.0].client(who.1).resource::<NoticeLog>().iter().collect();
        assert_eq!(self.times_told(who, text), 1, "{text:?} in {log:?}");
    }

    /// Changes a setting in both worlds, until they crash.
    pub(super) fn set<R: Resource<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        change: fn(&mut R),
    ) {
        self.worlds.iter_mut().for_each(|it| change(&mut it.settings::<R>()));
    }

    pub(super) fn pass_time(&mut self, seconds: i64) {
        self.worlds.iter_mut().for_each(|it| it.pass_time(seconds));
    }

    /// Has `leader` make a party with `members`.
    pub(super) fn form_party(&mut self, leader: Who, members: &[Who]) {
        for &member in members {
            self.does(leader, PartyAction::Invite(self.seen::<Name>(member).to_string()));
            self.does(member, PartyAction::Accept(self.seen::<Name>(leader).to_string()));
        }
    }
}
