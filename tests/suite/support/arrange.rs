//! Sets scenes on the server. What changes the world then runs a tick, so that clients know of it.

use bevy::ecs::component::Mutable;

use super::*;

impl TestGame {
    /// Has the server reload with `content`, and ticks.
    pub(crate) fn try_reload(&mut self, content: ContentSource) -> Result<(), String> {
        self.server_mut().insert_resource(content);
        let outcome = tickrealm::content::reload(self.server_mut());
        self.tick();
        outcome.map_err(|errors| errors[0].message.clone())
    }

    /// Replaces what the test has added to the field.
    #[track_caller]
    pub(crate) fn reload(&mut self, ron: &str) {
        self.try_reload(field(ron)).unwrap();
        assert_eq!(tickrealm::items::audit(self.server()), []);
    }

    pub(crate) fn settings<R: Resource<Mutability = Mutable>>(&mut self) -> Mut<'_, R> {
        self.server_mut().resource_mut()
    }

    #[track_caller]
    pub(crate) fn entity(&mut self, id: EntityId) -> EntityWorldMut<'_> {
        let entity = self.server().resource::<EntityIndex>().get(id);
        self.server_mut().entity_mut(entity.expect("the entity is in the world"))
    }

    /// The server's `C` of the entity `id`, if both exist.
    pub(crate) fn on_server<C: Component>(&self, id: EntityId) -> Option<&C> {
        self.server().get(self.server().resource::<EntityIndex>().get(id)?)
    }

    #[track_caller]
    pub(crate) fn tile_of(&self, id: EntityId) -> Tile {
        self.on_server::<Position>(id).expect("the entity is on the map").tile()
    }

    /// Whom the actor `id` is after.
    #[track_caller]
    pub(crate) fn target_of(&self, id: EntityId) -> Option<EntityId> {
        self.on_server::<Intent>(id).expect("the actor is in the world").target()
    }

    /// Places a blueprint as a map would.
    #[track_caller]
    pub(crate) fn spawn(&mut self, blueprint: &str, at: Tile) -> EntityId {
        let blueprint = self.id(blueprint);
        let entity = self.server_mut().spawn_blueprint(blueprint, (Position::new(at), Home(at)));
        let id = EntityId::of(self.server(), entity);
        self.tick();
        id
    }

    #[track_caller]
    pub(crate) fn join_at(&mut self, name: &str, at: Tile) -> TestClient {
        let client = self.join(name);
        self.teleport(client, at);
        client
    }

    pub(crate) fn teleport(&mut self, client: TestClient, to: Tile) {
        self.character(client).insert(Position::new(to));
        self.tick();
    }

    #[track_caller]
    pub(crate) fn give(&mut self, client: TestClient, item: &str, count: u32) {
        let (stack, player) = (self.stack(item, count), self.character(client).id());
        let given = self
            .server_mut()
            .transact(|items| items.produce(Cause::new("test"), Inventory::of(player), stack));
        given.expect("the inventory has room");
        self.tick();
    }

    /// Gives `item`, and has the player put it on.
    #[track_caller]
    pub(crate) fn arm(&mut self, client: TestClient, item: &str, count: u32) {
        self.give(client, item, count);
        self.use_item(client, "items.equip", item);
        assert_eq!(self.seen::<Equipment>(client).count(self.id(item)), count);
    }

    pub(crate) fn fill_inventory(&mut self, client: TestClient) {
        let free = self.seen::<Inventory>(client).free_slots();
        self.give(client, "pebble", free as u32);
    }

    /// Raises a level by experience.
    pub(crate) fn train_to(&mut self, client: TestClient, skill: &str, level: u32) {
        let missing = Xp::for_level(level).in_tenths() - self.xp(client, skill).in_tenths();
        let skill = self.id(skill);
        self.character(client).train(skill, Xp::tenths(missing));
        self.tick();
    }

    pub(crate) fn set_health(&mut self, client: TestClient, points: u32) {
        self.character(client).get_mut::<Health>().unwrap().current = points;
        self.tick();
    }

    /// Kills the player, and waits until they are back.
    pub(crate) fn die(&mut self, client: TestClient) {
        self.set_health(client, 0);
        self.until(10, |game| !game.has::<Dying>(client));
    }
}
