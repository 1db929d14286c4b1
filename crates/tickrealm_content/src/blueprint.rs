use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::{prelude::*, schema::SectionSchema};

/// The definition of an entity. Its group gives the entity's kind, and its sections the components.
///
/// The groups `players`, `mobs`, `npcs`, `resources` and `props` share one set of ids.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Blueprint {
    /// What players see it called.
    pub name: String,
    /// What players are told when they examine it.
    #[serde(default)]
    pub examine: String,
    /// Whether it stays awake with no player near, where others become dormant.
    #[serde(default)]
    pub tireless: bool,
}

impl ContentKind for Blueprint {
    const NAME: &str = "blueprint";
}

impl Section for Blueprint {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.translatable(&self.examine);
    }

    fn strip(entity: &mut EntityWorldMut) {
        entity.remove::<AlwaysAwake>();
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        if entity.get::<Name>().is_none_or(|name| name.is_empty()) {
            entity.insert(Name::new(self.name.clone()));
        }
        if self.tireless {
            entity.insert(AlwaysAwake);
        }
    }
}

impl Section for KeyValues {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        let mut values = entity.entry::<Self>().or_default().into_mut();
        self.iter().for_each(|(key, value)| {
            _ = values.entry(key.clone()).or_insert_with(|| value.clone())
        });
    }
}

/// The blueprint from which an entity was made.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId)]
pub struct FromBlueprint(pub Id<Blueprint>);

impl Content {
    /// The section `S` of the blueprint from which `entity` was made.
    pub fn of_entity<S: Section<Of = Blueprint>>(&self, entity: EntityRef) -> Option<&S> {
        self.get(entity.get::<FromBlueprint>()?.0)
    }

    /// The group in which `blueprint` is defined, such as `"props"`.
    pub fn group_of(&self, blueprint: Id<Blueprint>) -> Option<&'static str> {
        self.tables.row(blueprint).map(|row| row.group)
    }
}

/// Makes entities from blueprints, on a server.
pub trait SpawnBlueprint {
    /// Spawns `bundle`, adds the blueprint's marker and components, and triggers [`Spawned`].
    fn spawn_blueprint(&mut self, blueprint: Id<Blueprint>, bundle: impl Bundle) -> Entity;
}

impl SpawnBlueprint for World {
    fn spawn_blueprint(&mut self, blueprint: Id<Blueprint>, bundle: impl Bundle) -> Entity {
        let entity = self.spawn((bundle, FromBlueprint(blueprint)));
        let id = entity.id();
        build(entity, blueprint);
        id
    }
}

impl SpawnBlueprint for Commands<'_, '_> {
    fn spawn_blueprint(&mut self, blueprint: Id<Blueprint>, bundle: impl Bundle) -> Entity {
        self.spawn((bundle, FromBlueprint(blueprint)))
            .queue(move |entity: EntityWorldMut| build(entity, blueprint))
            .id()
    }
}

fn build(mut entity: EntityWorldMut, blueprint: Id<Blueprint>) {
    apply_sections(&mut entity, blueprint, |_| true);
    entity.trigger(Spawned::new);
}

pub(crate) fn apply_sections(
    entity: &mut EntityWorldMut,
    blueprint: Id<Blueprint>,
    is_wanted: impl Fn(&SectionSchema) -> bool,
) {
    let content = entity.resource::<Content>().clone();
    let row = content.tables.row(blueprint);
    if let Some(insert_marker) = row.and_then(|row| content.schema.groups[row.group].insert_marker)
    {
        insert_marker(entity);
    }
    for section in content.schema.sections_of(Blueprint::NAME).filter(|it| is_wanted(it)) {
        if let Some(parsed) = content.parsed(section.type_id, blueprint.index()) {
            (section.spawn)(parsed, entity, &content);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_blueprints::<Player>("players")
        .declare_blueprints::<Mob>("mobs")
        .declare_blueprints::<Npc>("npcs")
        .declare_blueprints::<ResourceNode>("resources")
        .declare_blueprints::<Prop>("props")
        .declare_fields::<Blueprint>()
        .declare_section::<KeyValues>("data")
        .declare_shared_state::<FromBlueprint>("content.blueprint", Audience::Everyone);
}
