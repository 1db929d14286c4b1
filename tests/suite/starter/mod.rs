//! The game in `assets/`, played by a new character through actions alone.

mod first_hour;
mod first_steps;
mod mechanics;
mod quests;

use crate::support::*;

/// A client that plays as a person would: it acts only on what it has in view.
struct Adventurer {
    game: TestGame,
    me: TestClient,
}

impl Adventurer {
    fn new() -> Self {
        let clocks = "(settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)))";
        let content = starter_content().with_file("clocks.ron", clocks);
        Self::join(Harness::new(move |app| _ = app.add_plugins(rules(content.clone()))))
    }

    fn join(harness: Harness) -> Self {
        let mut game = TestGame(harness);
        let me = game.join("Ada");
        Self { game, me }
    }

    #[track_caller]
    fn wait(&mut self, most: u32, is_done: impl Fn(&TestGame, TestClient) -> bool) {
        for _ in 0..most {
            if is_done(&self.game, self.me) {
                return;
            }
            self.game.tick();
        }
        panic!("stuck at {:?}: {}", self.game.at(self.me), self.game.last_notice(self.me));
    }

    /// Goes to within two tiles of `goal`, running while there is breath for it.
    #[track_caller]
    fn go_near(&mut self, goal: Tile) {
        self.game.act(self.me, SetRunning(true));
        self.game.send(self.me, Walk(goal));
        self.wait(150, |game, me| game.at(me).distance(goal) <= 2);
    }

    #[track_caller]
    fn find(&mut self, blueprint: &str) -> EntityId {
        self.wait(100, |game, me| game.nearest(me, blueprint).is_some());
        self.game.nearest(self.me, blueprint).unwrap()
    }

    #[track_caller]
    fn interact(&mut self, verb: &'static str, blueprint: &str) {
        let target = self.find(blueprint);
        self.game.interact(self.me, verb, target);
    }

    #[track_caller]
    fn talk(&mut self, speaker: &str, answers: &[&str]) {
        let speaker = self.find(speaker);
        self.game.talk(self.me, speaker, answers);
    }

    /// Gathers until `count` more of `item` are carried, clicking again whenever the work stops.
    #[track_caller]
    fn gather(&mut self, node: &str, item: &str, count: u32) {
        let wanted = self.game.carried(self.me, item) + count;
        for _ in 0..100 {
            if self.game.carried(self.me, item) >= wanted {
                return;
            }
            self.interact(GATHER, node);
            self.wait(200, |game, me| {
                game.carried(me, item) >= wanted || game.seen::<Focus>(me).0.is_none()
            });
        }
        panic!("no `{item}` came: {}", self.game.last_notice(self.me));
    }

    #[track_caller]
    fn make(&mut self, station: &str, recipe: &str, count: u32) {
        self.interact("skills.use_station", station);
        self.wait(60, TestGame::has::<RecipeMenu>);
        self.game.send(self.me, Make(self.game.id(recipe), count));
        self.wait(60, |game, me| !game.has::<OpenScreen>(me));
    }

    /// Kills the nearest `mob`, eating as need be, and waits until it is gone.
    #[track_caller]
    fn kill(&mut self, mob: &str) {
        let (mob, me) = (self.find(mob), self.me);
        self.game.interact(me, ATTACK, mob);
        for _ in 0..400 {
            assert!(!self.game.has::<Dying>(me), "the fight was lost");
            if self.game.sees::<Dying>(me, mob).is_some() {
                return self.wait(10, |game, me| game.sees::<Mob>(me, mob).is_none());
            }
            if self.game.health(me) <= 4 && self.game.carried(me, "bread") > 0 {
                self.game.use_item(me, "combat.consume", "bread");
            } else {
                self.game.tick();
            }
        }
        panic!("the fight did not end: {}", self.game.last_notice(me));
    }
}
