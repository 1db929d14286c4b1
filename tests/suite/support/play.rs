//! What a player does and sees. All of it goes through a client.

use super::*;

impl TestGame {
    /// As the harness's own, but `action` may be worked out from the game, which `Deref` would forbid.
    pub(crate) fn act<A: Serialize + Send + 'static>(&mut self, client: TestClient, action: A) {
        self.0.act(client, action);
    }

    /// Sends `action`, and runs the tick that applies it.
    pub(crate) fn send<A: Serialize + Send + 'static>(&mut self, client: TestClient, action: A) {
        self.act(client, action);
        self.tick();
    }

    /// Sends `action`, checks that the player is no better or worse off, and returns the reason given.
    #[track_caller]
    pub(crate) fn refused<A: Serialize + Send + 'static>(
        &mut self,
        client: TestClient,
        action: A,
    ) -> String {
        let belongings = |game: &Self| {
            let containers = [
                Container::clone(game.seen::<Inventory>(client)),
                Container::clone(game.seen::<Equipment>(client)),
                Container::clone(game.seen::<Bank>(client)),
            ];
            (containers, game.seen::<Experience>(client).clone())
        };
        let before = belongings(self);
        self.send(client, action);
        assert_eq!(belongings(self), before, "a refused action changed something");
        self.messages::<Notice>(client).pop().expect("a refusal gives a reason").0
    }

    /// Walks all the way to `goal`.
    #[track_caller]
    pub(crate) fn walk(&mut self, client: TestClient, goal: Tile) {
        self.act(client, Walk(goal));
        for _ in 0..150 {
            self.tick();
            if self.at(client) == goal {
                return;
            }
        }
        panic!("the walk to {goal:?} ended at {:?}", self.at(client));
    }

    pub(crate) fn interact(&mut self, client: TestClient, verb: &'static str, target: EntityId) {
        self.send(client, Interact::new(verb, target));
    }

    /// Uses `verb` on `target`, and waits for the screen `S`.
    #[track_caller]
    pub(crate) fn open<S: Component>(
        &mut self,
        client: TestClient,
        verb: &'static str,
        target: EntityId,
    ) {
        self.interact(client, verb, target);
        self.until(60, |game| game.has::<S>(client));
    }

    #[track_caller]
    pub(crate) fn use_item(&mut self, client: TestClient, verb: &'static str, item: &str) {
        self.send(client, self.item_use(client, verb, item));
    }

    #[track_caller]
    pub(crate) fn item_use(&self, client: TestClient, verb: &'static str, item: &str) -> UseItem {
        UseItem::new(self.held(client, item), verb)
    }

    #[track_caller]
    pub(crate) fn item_on_item(&self, client: TestClient, item: &str, other: &str) -> UseItemOn {
        let target = UseTarget::Item(self.held(client, other));
        UseItemOn::new(self.held(client, item), target)
    }

    /// The answer of the open conversation that reads `text`.
    #[track_caller]
    pub(crate) fn response(&self, client: TestClient, text: &str) -> Respond {
        let Conversation { serial, responses, .. } = self.seen(client);
        let choice = responses.iter().position(|response| response == text);
        let choice = choice.unwrap_or_else(|| panic!("{text:?} is not among {responses:?}"));
        Respond::new(*serial, choice)
    }

    /// Talks to `speaker`, and gives each of `answers` in turn.
    #[track_caller]
    pub(crate) fn talk(&mut self, client: TestClient, speaker: EntityId, answers: &[&str]) {
        self.open::<Conversation>(client, TALK, speaker);
        for answer in answers {
            self.send(client, self.response(client, answer));
        }
    }

    /// The first slot that holds `item`.
    #[track_caller]
    pub(crate) fn held(&self, client: TestClient, item: &str) -> InventoryItem {
        let id = self.id(item);
        let found = self.seen::<Inventory>(client).iter().find(|(_, stack)| stack.item == id);
        InventoryItem {
            slot: found.unwrap_or_else(|| panic!("no `{item}` is carried")).0,
            item: id,
        }
    }

    #[track_caller]
    pub(crate) fn stack(&self, item: &str, count: u32) -> Stack {
        Stack::new(self.id(item), count)
    }

    #[track_caller]
    pub(crate) fn carried(&self, client: TestClient, item: &str) -> u32 {
        self.seen::<Inventory>(client).count(self.id(item))
    }

    /// The piles of `item` in view, nearest first.
    #[track_caller]
    pub(crate) fn piles(&self, client: TestClient, item: &str) -> Vec<EntityId> {
        let item = self.id(item);
        let mut piles = self.in_view::<Pile>(client);
        piles.retain(|pile| pile.get::<Pile>().and_then(Pile::stack).unwrap().item == item);
        piles.iter().map(|pile| *pile.get().unwrap()).collect()
    }

    /// A client's copy of the `C` of the entity `id`, if it has both.
    pub(crate) fn sees<C: Component>(&self, client: TestClient, id: EntityId) -> Option<&C> {
        self.client(client).get(self.client(client).resource::<EntityIndex>().get(id)?)
    }

    pub(crate) fn id_of(&self, client: TestClient) -> EntityId {
        *self.seen(client)
    }

    pub(crate) fn at(&self, client: TestClient) -> Tile {
        self.seen::<Position>(client).tile()
    }

    pub(crate) fn has<C: Component>(&self, client: TestClient) -> bool {
        self.replica(client).contains::<C>()
    }

    pub(crate) fn health(&self, client: TestClient) -> u32 {
        self.seen::<Health>(client).current
    }

    #[track_caller]
    pub(crate) fn xp(&self, client: TestClient, skill: &str) -> Xp {
        self.seen::<Experience>(client).get(self.id(skill))
    }

    #[track_caller]
    pub(crate) fn level(&self, client: TestClient, skill: &str) -> Level {
        self.seen::<Levels>(client).get(self.id(skill))
    }

    #[track_caller]
    pub(crate) fn quest(&self, client: TestClient, quest: &str) -> QuestStatus {
        let journal = self.replica(client).get::<Journal>().cloned().unwrap_or_default();
        journal.status(self.id(quest), self.client(client).resource())
    }

    /// How many lines of the message log read `text`.
    pub(crate) fn times_told(&self, client: TestClient, text: &str) -> usize {
        self.client(client).resource::<NoticeLog>().iter().filter(|line| *line == text).count()
    }
}
