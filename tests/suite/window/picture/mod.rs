//! What is drawn, judged by the entities that the renderer is given.

mod animation;
mod floors;
mod gltf;
mod models;
mod scenery;
mod skins;
mod surroundings;
mod visibility;
mod weather;

use bevy::ecs::message::MessageCursor;
use tickrealm::presentation::Animator;

use super::*;

const PERSON: &str = r##""person": (parts: [
    (shape: Box, size: (0.4, 0.8, 0.3), at: (0, 1.1, 0), dye: Top),
    (shape: Box, size: (0.1, 0.5, 0.1), at: (0.3, 0.9, 0), limb: Arm, mirror: true),
    (shape: Box, size: (0.2, 0.7, 0.2), at: (0.1, 0.35, 0), limb: Leg, mirror: true),
], sockets: [(slot: Head, at: (0, 1.5, 0)), (slot: Weapon, limb: Arm, at: (-0.3, 0.65, 0))])"##;

impl Screen {
    fn with_content(content: ContentSource) -> Self {
        Self::open_game(
            move |app| _ = app.add_plugins(rules(content.clone())),
            PreferencesFolder(None),
        )
    }

    fn ada_id(&self) -> EntityId {
        *self.ada().get().unwrap()
    }

    fn become_model(&mut self, model: &str) {
        let (id, model) = (self.ada_id(), self.game.id(model));
        self.game.entity(id).insert(Visual(model));
        self.ticks(2);
    }

    fn wield(&mut self, item: &str) {
        self.give(item, 1);
        let held = InventoryItem { slot: 0, item: self.game.id(item) };
        self.app.world_mut().act(UseItem::new(held, "items.equip"));
        self.ticks(3);
    }

    fn put_ada(&mut self, tile: Tile) {
        let id = self.ada_id();
        self.game.entity(id).insert(Position::new(tile));
        self.ticks(2);
    }

    fn all<C: Component>(&self) -> Vec<EntityRef<'_>> {
        let Some(mut query) = self.world().try_query_filtered::<Entity, With<C>>() else {
            return Vec::new();
        };
        query.iter(self.world()).map(|it| self.world().entity(it)).collect()
    }

    /// The entity, and all below it.
    fn tree(&self, top: Entity) -> Vec<EntityRef<'_>> {
        let children = self.world().get::<Children>(top).into_iter().flatten();
        [self.world().entity(top)]
            .into_iter()
            .chain(children.flat_map(|&it| self.tree(it)))
            .collect()
    }

    fn meshes_of(&self, top: Entity) -> Vec<EntityRef<'_>> {
        self.tree(top).into_iter().filter(EntityRef::contains::<Mesh3d>).collect()
    }

    fn animator(&self) -> &Animator {
        self.ada().get().unwrap()
    }

    /// Runs ticks, and calls `look` after each frame. Returns the names of Ada's cues.
    fn watch(&mut self, ticks: usize, mut look: impl FnMut(&Self)) -> Vec<String> {
        let mut cursor: MessageCursor<Cue> =
            self.world().resource::<Messages<Cue>>().get_cursor_current();
        let mut names = Vec::new();
        for _ in 0..ticks {
            self.game.tick();
            for _ in 0..FRAMES_IN_A_TICK {
                self.frames(1);
                look(self);
                let cues =
                    cursor.read(self.world().resource()).filter(|it| it.entity == self.ada().id());
                names.extend(cues.map(|it| it.name.to_string()));
            }
        }
        names
    }
}

fn place(entity: EntityRef) -> Transform {
    entity.get::<GlobalTransform>().unwrap().compute_transform()
}

fn is_shown(entity: EntityRef) -> bool {
    entity.get::<InheritedVisibility>().unwrap().get()
}
