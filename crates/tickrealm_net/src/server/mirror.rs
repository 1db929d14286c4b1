//! The encoded form of every replicated entity, indexed by zone. A change is encoded here once,
//! whoever sees it.

use bevy::{
    ecs::system::SystemState,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use tickrealm_core::{prelude::*, wire::ChangeFeed};

use crate::protocol::{self, Number, Protocol, ToClient};

const ZONE_TILES: i32 = 16;

/// Each layer is seen from its own distance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    Actors,
    Scenery,
    /// Entities with no location, all in one zone.
    Everywhere,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Zone {
    layer: Layer,
    x: i32,
    z: i32,
    floor: i16,
}

impl Zone {
    fn of(layer: Layer, at: Location) -> Self {
        Self {
            layer,
            x: at.x.div_euclid(ZONE_TILES),
            z: at.z.div_euclid(ZONE_TILES),
            floor: at.floor,
        }
    }

    /// The zones that hold everything within `radius` of `centre`.
    pub(super) fn around(
        layer: Layer,
        centre: Location,
        radius: u16,
    ) -> impl Iterator<Item = Self> {
        let corner = |reach: i32| {
            let (x, z) = (centre.x.saturating_add(reach), centre.z.saturating_add(reach));
            Self::of(layer, Location { x, z, ..centre })
        };
        let (low, high) = (corner(-i32::from(radius)), corner(radius.into()));
        (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| Self { x, z, ..low }))
    }
}

/// What decides who sees an entity.
#[derive(Clone, PartialEq)]
pub(super) struct Placement {
    pub(super) layer: Layer,
    pub(super) location: Location,
    /// A player owns itself.
    pub(super) owner: EntityId,
    pub(super) chosen: ChosenViewers,
    pub(super) private: bool,
    pub(super) is_player: bool,
}

impl Placement {
    fn of(id: EntityId, entity: EntityRef) -> Self {
        let location = entity.get::<Location>().copied();
        Self {
            layer: match location {
                None => Layer::Everywhere,
                Some(_) if entity.contains::<Scenery>() => Layer::Scenery,
                Some(_) => Layer::Actors,
            },
            location: location.unwrap_or_default(),
            owner: entity.get::<Owner>().map_or(id, |owner| owner.0),
            chosen: entity.get().cloned().unwrap_or_default(),
            private: entity.contains::<Private>(),
            is_player: entity.contains::<Player>(),
        }
    }

    /// How many of the entity's shares `viewer` is sent.
    pub(super) fn clearance(&self, viewer: EntityId) -> u8 {
        if self.owner == viewer {
            3
        } else if self.chosen.contains(&viewer) {
            2
        } else {
            u8::from(!self.private)
        }
    }

    fn zone(&self) -> Zone {
        Zone::of(self.layer, self.location)
    }
}

pub(super) struct Record {
    pub(super) placement: Placement,
    /// What everyone in view is sent, what the chosen are sent besides, and what only the owner is.
    pub(super) shares: [Share; 3],
}

#[derive(Default)]
pub(super) struct Share {
    /// The `Set` record of each component. It is empty for one that was removed, which a former owner
    /// may yet have to be told.
    pub(super) components: Vec<(Number, Vec<u8>)>,
    /// `Set` and `Unset` records since the last send.
    pub(super) changes: Vec<u8>,
    /// `Message` records since the last send.
    pub(super) messages: Vec<u8>,
}

impl Record {
    fn share(&mut self, audience: Audience) -> &mut Share {
        &mut self.shares[match audience {
            Audience::Everyone => 0,
            Audience::Chosen => 1,
            _ => 2,
        }]
    }
}

impl Share {
    /// Whether this differs from what clients were last told.
    fn update(&mut self, number: Number, bytes: Option<&[u8]>, scratch: &mut Vec<u8>) -> bool {
        scratch.clear();
        let record = bytes.map_or(ToClient::Unset(number), |it| ToClient::Set(number, it));
        protocol::write(scratch, &record);
        let known = self.components.binary_search_by_key(&number, |known| known.0);
        match (known, bytes) {
            (Ok(at), Some(_)) if self.components[at].1 == *scratch => return false,
            (Ok(at), Some(_)) => self.components[at].1.clone_from(scratch),
            (Err(at), Some(_)) => self.components.insert(at, (number, scratch.clone())),
            (Ok(at), None) if !self.components[at].1.is_empty() => self.components[at].1.clear(),
            (_, None) => return false,
        }
        self.changes.extend_from_slice(scratch);
        true
    }
}

type PlacementChanged = Or<(
    Added<EntityId>,
    Changed<Location>,
    Changed<Owner>,
    Changed<ChosenViewers>,
    Added<Player>,
    Added<Private>,
    Added<Scenery>,
)>;

/// Entities that lost a component on which their placement depends.
#[derive(Resource, Default)]
struct Displaced(Vec<EntityId>);

#[derive(Resource)]
pub(super) struct Mirror {
    pub(super) index: ZoneIndex,
    feeds: Vec<(Audience, ChangeFeed)>,
    moved: SystemState<Query<'static, 'static, &'static EntityId, PlacementChanged>>,
}

#[derive(Default)]
pub(super) struct ZoneIndex {
    pub(super) records: HashMap<EntityId, Record>,
    members: HashMap<Zone, Vec<EntityId>>,
    /// Zones in which anything happened since the last send.
    pub(super) touched: HashSet<Zone>,
    with_news: Vec<EntityId>,
}

impl Mirror {
    pub(super) fn new(world: &mut World) -> Self {
        world.init_resource::<Displaced>();
        world.add_observer(
            |removed: On<Remove, (EntityId, Location, Owner, ChosenViewers, Private, Scenery)>,
             ids: Query<&EntityId>,
             mut displaced: ResMut<Displaced>| {
                displaced.0.extend(ids.get(removed.entity).copied());
            },
        );
        let components = world.resource::<Protocol>().components.clone();
        Self {
            index: ZoneIndex::default(),
            feeds: components.iter().map(|it| (it.audience, (it.watch)(world))).collect(),
            moved: SystemState::new(world),
        }
    }

    /// Encodes whatever changed in `world` since the last call.
    pub(super) fn catch_up(&mut self, world: &mut World) {
        let mut moved = std::mem::take(&mut world.resource_mut::<Displaced>().0);
        moved.extend(self.moved.get(world).iter().flatten());
        let entities = world.resource::<EntityIndex>();
        for id in moved {
            let placement = entities.get(id).map(|it| Placement::of(id, world.entity(it)));
            self.index.place(id, placement);
        }

        let mut scratch = Vec::new();
        for (number, (audience, feed)) in (0..).zip(&mut self.feeds) {
            feed(world, &mut |id, bytes| {
                self.index.edit(id, *audience, |share| share.update(number, bytes, &mut scratch));
            });
        }
    }

    /// Sends `message` along with the entity's changes.
    pub(super) fn attach(&mut self, id: EntityId, audience: Audience, message: &ToClient) {
        self.index.edit(id, audience, |share| {
            protocol::write(&mut share.messages, message);
            true
        });
    }

    pub(super) fn forget_changes(&mut self) {
        self.index.touched.clear();
        for id in self.index.with_news.drain(..) {
            if let Some(record) = self.index.records.get_mut(&id) {
                for share in &mut record.shares {
                    share.changes.clear();
                    share.messages.clear();
                }
            }
        }
    }
}

impl ZoneIndex {
    pub(super) fn members(&self, zone: Zone) -> &[EntityId] {
        self.members.get(&zone).map_or(&[], Vec::as_slice)
    }

    fn edit(&mut self, id: EntityId, audience: Audience, edit: impl FnOnce(&mut Share) -> bool) {
        if let Some(record) = self.records.get_mut(&id)
            && edit(record.share(audience))
        {
            self.touched.insert(record.placement.zone());
            self.with_news.push(id);
        }
    }

    /// `None` for an entity that is gone.
    fn place(&mut self, id: EntityId, new: Option<Placement>) {
        let old = self.records.get(&id).map(|record| &record.placement);
        if old == new.as_ref() {
            return;
        }
        let (left, entered) = (old.map(|it| it.zone()), new.as_ref().map(|it| it.zone()));
        self.touched.extend(left.into_iter().chain(entered));
        if left != entered {
            if let Some(members) = left.and_then(|zone| self.members.get_mut(&zone)) {
                members.retain(|&member| member != id);
            }
            if let Some(zone) = entered {
                self.members.entry(zone).or_default().push(id);
            }
        }
        let Some(placement) = new else {
            self.records.remove(&id);
            return;
        };
        match self.records.get_mut(&id) {
            Some(record) => record.placement = placement,
            None => _ = self.records.insert(id, Record { placement, shares: default() }),
        }
    }
}
