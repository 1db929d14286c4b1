use std::{any::TypeId, borrow::Cow, collections::BTreeMap};

use bevy::{ecs::world::DeferredWorld, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use crate::{Holder, history, prelude::*, saved::LEDGER_KEY};

/// Why items came into the world or left it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Reflect)]
pub struct Cause(pub(crate) Cow<'static, str>);

impl Cause {
    /// The container that held them was removed, as when a character logs out of a world that is not saved.
    pub const DESPAWNED: Self = Self::new("despawned");

    /// A cause called `name`.
    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

/// How many of one item have been created and destroyed for one cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct LedgerTotals {
    /// The number created.
    pub created: u64,
    /// The number destroyed.
    pub destroyed: u64,
}

/// Counts every item that is created or destroyed, by cause. A bank note counts as the item that it stands for.
#[derive(Resource, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct Ledger(BTreeMap<Id<Item>, BTreeMap<Cause, LedgerTotals>>);

impl Ledger {
    /// Every item and cause with its flow.
    pub fn iter(&self) -> impl Iterator<Item = (Id<Item>, &Cause, LedgerTotals)> {
        self.0.iter().flat_map(|(&item, causes)| {
            causes.iter().map(move |(cause, &flow)| (item, cause, flow))
        })
    }

    pub(crate) fn record_created(&mut self, cause: Cause, stack: Stack) {
        let flow = self.flow(stack.item, cause);
        flow.created = flow.created.saturating_add(stack.count.into());
    }

    pub(crate) fn record_destroyed(&mut self, cause: Cause, stack: Stack) {
        let flow = self.flow(stack.item, cause);
        flow.destroyed = flow.destroyed.saturating_add(stack.count.into());
    }

    fn flow(&mut self, item: Id<Item>, cause: Cause) -> &mut LedgerTotals {
        self.0.entry(item).or_default().entry(cause).or_default()
    }
}

/// An item whose number in the world is not what the [`Ledger`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discrepancy {
    /// Which item.
    pub item: Id<Item>,
    /// How many more are held than were created and not destroyed. Below 0, some are lost.
    pub surplus: i128,
}

/// Items loaded from the save or imported as cargo, minus those that went the other way. The ledger does not count these, so that the ledgers of
/// a realm's worlds add up to everything that the realm holds.
#[derive(Resource, Default)]
pub(crate) struct NetImports(BTreeMap<Id<Item>, i128>);

impl NetImports {
    fn add(&mut self, container: &Container, sign: i128) {
        container.stacks().for_each(|stack| self.add_stack(stack, sign));
    }

    pub(crate) fn add_stack(&mut self, stack: Stack, sign: i128) {
        *self.0.entry(stack.item).or_default() += sign * i128::from(stack.count);
    }
}

/// Counts the items in every declared container, and compares that with the [`Ledger`] and with what characters and
/// parcels have brought into and out of the world. Returns the items that do not add up.
pub fn audit(world: &World) -> Vec<Discrepancy> {
    let mut surplus: BTreeMap<_, _> =
        world.resource::<NetImports>().0.iter().map(|(&item, count)| (item, -count)).collect();
    for container in &world.resource::<DeclaredContainers>().0 {
        for stack in (container.scan)(world) {
            *surplus.entry(stack.item).or_default() += i128::from(stack.count);
        }
    }
    for (item, _, flow) in world.resource::<Ledger>().iter() {
        *surplus.entry(item).or_default() -= i128::from(flow.created) - i128::from(flow.destroyed);
    }
    let mismatched = surplus.into_iter().filter(|&(_, surplus)| surplus != 0);
    mismatched.map(|(item, surplus)| Discrepancy { item, surplus }).collect()
}

/// Counts items that were created, or below 0 destroyed, by no transaction of this world.
pub fn count_outside(world: &mut World, cause: Cause, item: Id<Item>, gain: i64) {
    *world.resource_mut::<NetImports>().0.entry(item).or_default() -= i128::from(gain);
    let totals = world.resource_mut::<Ledger>().into_inner().flow(item, cause);
    let total = if gain > 0 { &mut totals.created } else { &mut totals.destroyed };
    *total = total.saturating_add(gain.unsigned_abs());
}

#[derive(Resource, Default)]
pub(crate) struct DeclaredContainers(Vec<DeclaredContainer>);

struct DeclaredContainer {
    component: TypeId,
    name: &'static str,
    of: fn(Entity) -> Holder,
    scan: fn(&World) -> Vec<Stack>,
}

impl DeclaredContainers {
    pub(crate) fn name_of(&self, holder: Holder) -> &'static str {
        self.0.iter().find(|it| it.component == holder.component).map_or("container", |it| it.name)
    }

    pub(crate) fn on<'w>(&self, entity: EntityRef<'w>) -> Vec<(Holder, &'w Container)> {
        let holders = self.0.iter().map(|it| (it.of)(entity.id()));
        holders.filter_map(|holder| Some((holder, (holder.read)(entity.into())?))).collect()
    }
}

pub(crate) fn track_container<C: Holds>(app: &mut App, key: &'static str) {
    let scan = |world: &World| {
        let Some(mut holders) = world.try_query::<&C>() else {
            return Vec::new();
        };
        holders.iter(world).flat_map(|it| it.container().stacks()).collect()
    };
    let name = C::PLACE.or(key.rsplit('.').next()).unwrap_or(key);
    let container = DeclaredContainer { component: TypeId::of::<C>(), name, of: C::of, scan };
    app.world_mut().get_resource_or_init::<DeclaredContainers>().0.push(container);
    app.add_observer(record_removed_container::<C>).add_observer(record_loaded_container::<C>);
    app.add_observer(|it: On<Discard, C>, world: DeferredWorld| {
        history::record_despawn(world, C::of(it.entity))
    });
}

fn record_loaded_container<C: Holds>(
    inserted: On<Insert, C>,
    holders: Query<&C, With<InTransit>>,
    mut imports: ResMut<NetImports>,
) {
    if let Ok(holder) = holders.get(inserted.entity) {
        imports.add(holder.container(), 1);
    }
}

fn record_removed_container<C: Holds>(
    discarded: On<Discard, C>,
    holders: Query<(&C, Has<InTransit>)>,
    mut ledger: ResMut<Ledger>,
    mut imports: ResMut<NetImports>,
    role: Res<Role>,
) {
    match holders.get(discarded.entity) {
        Ok((holder, true)) => imports.add(holder.container(), -1),
        Ok((holder, false)) if *role == Role::Server => {
            for stack in holder.container().stacks() {
                ledger.record_destroyed(Cause::DESPAWNED, stack);
            }
        }
        _ => {}
    }
}

/// A resumed world's saved ledger does not describe what the world holds now, so its totals are cancelled out of the
/// audit.
fn set_audit_baseline(mut imports: ResMut<NetImports>, ledger: Res<Ledger>, _: If<Res<Resumed>>) {
    for (item, _, flow) in ledger.iter() {
        *imports.0.entry(item).or_default() -=
            i128::from(flow.created) - i128::from(flow.destroyed);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "items.open_books",
        "Starts the audit of a resumed world from what it holds.",
    );
    app.init_resource::<Ledger>()
        .init_resource::<NetImports>()
        .declare_state_resource::<Ledger>(LEDGER_KEY)
        .declare_system(
            spec.only_on(Role::Server).in_stage(LaunchStage::Restore).priority(10),
            set_audit_baseline,
        );
}
