use bevy::{ecs::world::CommandQueue, prelude::*};
use serde::Serialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

/// What a panel may read, and how it acts. Nothing changes until the panel has been drawn.
pub struct Hud<'a> {
    /// The client's world.
    pub world: &'a World,
    /// The player's character.
    pub player: EntityRef<'a>,
    /// The game's definitions.
    pub content: &'a Content,
    queue: CommandQueue,
}

impl Hud<'_> {
    /// If the client has a character, calls `draw` and then applies the changes that it queued.
    pub(crate) fn run(
        world: &mut World,
        players: &mut QueryState<Entity, With<LocalPlayer>>,
        draw: impl FnOnce(&mut Hud),
    ) {
        let Ok(player) = players.single(world) else { return };
        let mut hud = Hud {
            world,
            player: world.entity(player),
            content: world.resource(),
            queue: default(),
        };
        draw(&mut hud);
        let mut queue = hud.queue;
        queue.apply(world);
    }

    /// Sends `action` to the server.
    pub fn act(&mut self, action: impl Serialize + Send + 'static) {
        self.queue(move |world| world.act(action));
    }

    /// Queues a change to the client's world. It is applied after the panel is drawn.
    pub fn queue(&mut self, change: impl FnOnce(&mut World) + Send + 'static) {
        self.queue.push(change);
    }

    /// The character's level in `skill`.
    pub fn level(&self, skill: impl Into<Option<Id<Skill>>>) -> Level {
        let level = self.player.get::<Levels>().zip(skill.into());
        level.map_or(Level::new(1), |(levels, skill)| levels.get(skill))
    }
}
