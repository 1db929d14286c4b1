//! Who sees what, worked out the slow way.

use std::collections::BTreeMap;

use serde_json::Value;
use tickrealm::core::wire::{Replication, SerdeContext};

use super::*;

/// Each entity's replicated components, by name.
#[derive(Debug)]
pub(crate) struct Picture(BTreeMap<EntityId, BTreeMap<&'static str, Value>>);

pub(crate) fn spelling(world: &World) -> SerdeContext {
    SerdeContext { content: Some(world.resource::<Content>().names()), ..default() }
}

impl Picture {
    fn of(world: &World, shows: impl Fn(EntityRef, Audience) -> bool) -> Self {
        let components = |entity| {
            let all = world.resource::<Replication>().components.iter();
            let shown = all.filter(|(_, it)| shows(entity, it.audience));
            shown.filter_map(|(&name, it)| Some((name, (it.to_json)(entity)?))).collect()
        };
        let all = world.resource::<EntityIndex>().iter().map(|(id, it)| (id, world.entity(it)));
        let shown = all.filter(|&(_, it)| shows(it, Audience::Everyone));
        Self(spelling(world).scope(|| shown.map(|(id, it)| (id, components(it))).collect()))
    }

    /// What the player `viewer` should have of `server`, in no crowd.
    pub(crate) fn due_to(server: &World, viewer: Entity) -> Self {
        let (id, eye) = (EntityId::of(server, viewer), server.get::<Position>(viewer).unwrap());
        let settings = server.resource();
        Self::of(server, |it, audience| {
            is_in_sight(it, eye.tile(), settings) && may_see(it, audience, id)
        })
    }

    #[track_caller]
    pub(crate) fn assert_is_replica_in(&self, client: &World) {
        let Self(replica) = Self::of(client, |_, _| true);
        assert_eq!(replica.keys().collect::<Vec<_>>(), self.0.keys().collect::<Vec<_>>());
        self.0.iter().for_each(|(id, components)| assert_eq!(&replica[id], components));
        assert!(replica.values().any(|it| it.contains_key("items.inventory")));
    }
}

fn is_in_sight(entity: EntityRef, eye: Tile, view: &ViewSettings) -> bool {
    let coarse = Tile { x: (eye.x & !7) + 4, z: (eye.z & !7) + 4, ..eye };
    entity.get::<Position>().is_none_or(|at| match entity.contains::<Scenery>() {
        true => at.distance(coarse) <= view.scenery.into(),
        false => at.distance(eye) <= view.actors.into(),
    })
}

fn may_see(entity: EntityRef, audience: Audience, viewer: EntityId) -> bool {
    let is_owner = entity.get() == Some(&viewer) || entity.get() == Some(&Owner(viewer));
    let is_chosen =
        is_owner || entity.get::<ChosenViewers>().is_some_and(|it| it.contains(&viewer));
    match audience {
        Audience::Everyone => is_chosen || !entity.contains::<Private>(),
        Audience::Chosen => is_chosen,
        _ => is_owner,
    }
}
