//! Lists entities, and writes out the components of one.

use bevy::{
    ecs::{component::ComponentInfo, resource::IsResource},
    prelude::*,
};
use tickrealm_content::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{Replication, SerdeContext},
};
use tickrealm_tiles::prelude::*;

use super::tool_spec;

/// The tool that fills the [`Inspection`].
pub const INSPECTOR: &str = "debug.inspector";

const MAX_LISTED: usize = 500;
const MAX_VALUE_CHARS: usize = 2_000;

/// What to look at in this client's world, and what is found there while [`INSPECTOR`] is on.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct Inspection {
    /// Lists only the entities whose name contains this, or that have a component of this name. Ignores case.
    pub search: String,
    /// Also lists what the server did not send, such as the camera and the parts of models.
    pub lists_all: bool,
    /// Whose components to write out. Without one, it becomes the player's character.
    pub chosen: Option<Entity>,
    /// The 500 matching entities that are nearest the player.
    pub entities: Vec<ListedEntity>,
    /// How many entities match in all.
    pub found: usize,
    /// The chosen entity's components: replicated ones first, and each group sorted by name.
    pub components: Vec<InspectedComponent>,
}

/// A line in the list of entities.
#[derive(Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct ListedEntity {
    /// The entity.
    pub entity: Entity,
    /// Its name, or nothing.
    pub name: String,
    /// Its tile, if it has one.
    pub tile: Option<Tile>,
}

/// One component of the chosen entity.
#[derive(Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct InspectedComponent {
    /// Its type, without paths.
    pub name: String,
    /// The name under which the server sends it, if it does.
    pub key: Option<&'static str>,
    /// Up to 2,000 characters: JSON if it is replicated, or else what `Reflect` makes of it.
    pub value: Option<String>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Inspection>().declare_system(
        tool_spec(INSPECTOR, "Lists entities and the values of their components."),
        inspect,
    );
}

fn inspect(
    world: &mut World,
    all: &mut QueryState<EntityRef, Without<IsResource>>,
    players: &mut QueryState<(Entity, &Position), With<LocalPlayer>>,
) {
    let mut inspection = std::mem::take(&mut *world.resource_mut::<Inspection>());
    let (player, here) = players.single(world).ok().map(|(it, at)| (it, at.tile())).unzip();
    let search = inspection.search.trim().to_lowercase();
    let named: Vec<_> = (world.components().iter_registered())
        .filter(|info| !search.is_empty() && name_of(info).to_lowercase() == search)
        .map(ComponentInfo::id)
        .collect();
    let is_match = |entity: &EntityRef| {
        (inspection.lists_all || entity.contains::<EntityId>())
            && (search.is_empty()
                || entity.get::<Name>().is_some_and(|it| it.to_lowercase().contains(&search))
                || named.iter().any(|&component| entity.contains_id(component)))
    };
    let tile_of = |entity: &EntityRef| entity.get::<Position>().map(|at| at.tile());
    let mut found: Vec<_> = all.iter(world).filter(is_match).collect();
    found.sort_by_cached_key(|entity| {
        let distance = tile_of(entity).zip(here).map_or(u32::MAX, |(a, b)| a.distance(b));
        (distance, !entity.contains::<Name>(), entity.id().index_u32())
    });

    inspection.found = found.len();
    inspection.entities = (found.iter().take(MAX_LISTED))
        .map(|entity| ListedEntity {
            entity: entity.id(),
            name: entity.get::<Name>().map(Name::to_string).unwrap_or_default(),
            tile: tile_of(entity),
        })
        .collect();
    let chosen =
        inspection.chosen.into_iter().chain(player).find_map(|it| world.get_entity(it).ok());
    inspection.chosen = chosen.map(|it| it.id());
    inspection.components = chosen.map(|it| components_of(it, world)).unwrap_or_default();
    *world.resource_mut::<Inspection>() = inspection;
}

fn name_of(component: &ComponentInfo) -> String {
    component.name().shortname().to_string()
}

fn components_of(entity: EntityRef, world: &World) -> Vec<InspectedComponent> {
    let replicated = &world.resource::<Replication>().components;
    let spelling = SerdeContext { content: Some(world.resource::<Content>().names()), ..default() };
    let describe = |info: &ComponentInfo| {
        let sent = replicated.iter().find(|(_, it)| Some(it.type_id) == info.type_id());
        let value = sent
            .and_then(|(_, it)| spelling.scope(|| (it.to_json)(entity)))
            .map(|json| json.to_string())
            .or_else(|| {
                Some(format!("{:?}", world.get_reflect(entity.id(), info.type_id()?).ok()?))
            })
            .or_else(|| {
                let id = entity
                    .get::<EntityId>()
                    .filter(|_| world.component_id::<EntityId>() == Some(info.id()));
                id.map(|id| format!("{id:?}"))
            });
        InspectedComponent {
            name: name_of(info),
            key: sent.map(|(&key, _)| key),
            // A marker component has no value to show.
            value: value.filter(|_| info.layout().size() > 0).map(shortened),
        }
    };
    let mut components: Vec<_> =
        world.inspect_entity(entity.id()).into_iter().flatten().map(describe).collect();
    components.sort_by(|a, b| (a.key.is_none(), &a.name).cmp(&(b.key.is_none(), &b.name)));
    components
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_VALUE_CHARS) {
        text.replace_range(end.., "…");
    }
    text
}
