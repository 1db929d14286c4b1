//! What a learner's character can see.

use bevy::prelude::*;
use tickrealm::prelude::*;

pub(super) struct Surroundings {
    placed: QueryState<(Entity, &'static EntityId, &'static Position)>,
    sight: u32,
}

impl Surroundings {
    pub(super) fn new(world: &mut World, sight: u16) -> Self {
        Self { placed: world.query(), sight: sight.into() }
    }

    /// The things within sight of `character`, nearest first.
    pub(super) fn around<'w>(&mut self, world: &'w World, character: EntityRef) -> Vec<Thing<'w>> {
        let Some(here) = character.get::<Position>().map(|it| it.tile()) else { return Vec::new() };
        let own = character.get::<EntityId>();
        let in_sight = (self.placed.iter(world))
            .filter(|it| here.distance(it.2.tile()) <= self.sight && it.0 != character.id())
            .map(|(entity, &id, at)| Thing {
                entity: world.entity(entity),
                id,
                offset: (at.x - here.x, at.z - here.z),
            });
        let mut things: Vec<_> = in_sight.filter(|it| it.is_shown_to(own)).collect();
        things.sort_by_key(|it| (it.offset.0.pow(2) + it.offset.1.pow(2), it.id));
        things
    }
}

pub(super) struct Thing<'w> {
    pub(super) entity: EntityRef<'w>,
    pub(super) id: EntityId,
    /// How far east and north of the character it is.
    pub(super) offset: (i32, i32),
}

impl Thing<'_> {
    pub(super) fn is(&self, blueprint: Id<Blueprint>) -> bool {
        self.entity.get() == Some(&FromBlueprint(blueprint))
    }

    fn is_shown_to(&self, player: Option<&EntityId>) -> bool {
        !self.entity.contains::<Private>() || self.entity.get::<Owner>().map(|it| &it.0) == player
    }
}
