//! Players who come into instances, and go out.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{Review, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::{InstanceTemplate, MOVE, PlotExit, prelude::*};

use super::{InstanceInfo, closing::CLOSE};
use crate::prelude::*;

const LANDING_RADIUS: u8 = 4;

/// The instance that a player is in.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct InInstance {
    /// Which one.
    pub id: InstanceId,
    /// What it is a copy of.
    pub template: Id<InstanceTemplate>,
}

/// Action: go back to where the player was before they came into an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaveInstance;

/// A player has come into an instance.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct EnteredInstance {
    /// The player.
    pub entity: Entity,
    /// The instance.
    pub instance: InstanceId,
}

/// A player has gone out of an instance, by any means.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct LeftInstance {
    /// The player.
    pub entity: Entity,
    /// The instance.
    pub instance: InstanceId,
}

impl Instances {
    /// Moves `player` to the entrance of the instance `id`.
    pub fn enter(world: &mut World, id: InstanceId, player: Entity) {
        let (content, Some(instance)) =
            (world.resource::<Content>(), world.resource::<Self>().get(id))
        else {
            return;
        };
        let Some(info) = content.get::<InstanceInfo>(instance.template) else { return };
        let entrance = instance.plot.copy_of(info.entrance, content);
        let landing = world
            .resource::<Collision>()
            .nearest_walkable(entrance, LANDING_RADIUS)
            .unwrap_or(entrance);
        let mut entity = world.entity_mut(player);
        PlotExit::note(&mut entity);
        entity.trigger(Interrupted::new).insert(Position::new(landing));
        if world.get::<InInstance>(player).is_none_or(|it| it.id != id) {
            end_visit(world, player);
            begin_visit(world, id, player);
        }
    }

    /// Moves `player` back to where they were before they came into an instance.
    pub fn leave(world: &mut World, player: Entity) {
        PlotExit::bring_out(world, player, player);
        end_visit(world, player);
    }
}

fn announce(
    world: &mut World,
    player: Entity,
    event: &'static str,
    template: Id<InstanceTemplate>,
) {
    world.flush();
    GameEvent::announce(world, player, event, |world| {
        EffectContext::default()
            .with_text("instance", world.resource::<Content>().id_text(template))
    });
}

fn begin_visit(world: &mut World, id: InstanceId, player: Entity) {
    let visitor = EntityId::of(world, player);
    let Some(instance) = world.resource_mut::<Instances>().into_inner().get_mut(id) else { return };
    instance.visitors.insert(visitor);
    instance.closes_on = None;
    let template = instance.template;
    world.entity_mut(player).insert(InInstance { id, template });
    world.trigger(EnteredInstance { entity: player, instance: id });
    announce(world, player, "instance_enter", template);
}

fn end_visit(world: &mut World, player: Entity) {
    let Some(InInstance { id, template }) = world.entity_mut(player).take() else { return };
    // They may never be let in again.
    PlotExit::bring_out_belongings(world, player);
    let visitor = EntityId::of(world, player);
    world
        .resource_mut::<Instances>()
        .open
        .entry(id)
        .and_modify(|it| _ = it.visitors.remove(&visitor));
    world.trigger(LeftInstance { entity: player, instance: id });
    announce(world, player, "instance_leave", template);
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        "instances.track",
        "Notices players who have left an instance, and puts out intruders.",
    );
    app.replicate::<InInstance>("instances.inside", Audience::Owner)
        .declare_action("instances.leave", "Leaves the instance that the player is in.", leave)
        // Event `instance_enter`: a player came into an instance. `instance` is its id.
        .declare_event("instance_enter", &["instance"])
        // Event `instance_leave`: a player went out of an instance, by any means. `instance` is its id.
        .declare_event("instance_leave", &["instance"])
        .declare_review("instances", review_entrances)
        .add_observer(leave_with_the_world)
        .declare_system(spec.before(CLOSE).priority(10), track);
}

fn leave(In(Request { player, .. }): In<Request<LeaveInstance>>, world: &mut World) -> Verdict {
    let inside =
        world.get::<InInstance>(player).ok_or(Refusal::new("There is nothing to leave."))?;
    if world
        .resource::<Content>()
        .get::<InstanceInfo>(inside.template)
        .is_some_and(|it| !it.can_leave)
    {
        return Err(Refusal::new("You must find the way out."));
    } else if world.get::<InCombat>(player).is_some() {
        return Err(Refusal::new("You cannot leave in the middle of a fight."));
    }
    GuardContext::new(player, MOVE).check(world)?;
    Instances::leave(world, player);
    Ok(())
}

fn leave_with_the_world(
    departure: On<Add, Departing>,
    mut commands: Commands,
    travellers: Query<(), With<PlotExit>>,
) {
    let player = departure.entity;
    if travellers.contains(player) {
        commands.queue(move |world: &mut World| {
            PlotExit::bring_out_all(world, player);
            end_visit(world, player);
        });
    }
}

fn track(
    world: &mut World,
    moved: &mut QueryState<(&EntityId, EntityRef), (With<Player>, Changed<Position>)>,
) {
    let all = world.resource::<Instances>();
    if all.opened == 0 {
        return;
    }
    let has_strayed = |it: EntityRef| match it.get::<InInstance>() {
        Some(inside) => all.around(it) != Some(inside.id),
        None => Plot::of(it).is_some(),
    };
    let strays = moved.iter(world).filter(|it| has_strayed(it.1));
    let mut strays: Vec<_> = strays
        .map(|(&id, it)| (id, it.id(), all.around(it).filter(|_| it.contains::<Operator>())))
        .collect();
    strays.sort_unstable();
    for (_, player, open_to_operator) in strays {
        // One who has died finds their headstone where they went in, and not where they woke.
        PlotExit::bring_out_belongings(world, player);
        PlotExit::note(&mut world.entity_mut(player));
        if let Some(id) = open_to_operator {
            end_visit(world, player);
            begin_visit(world, id, player);
        } else {
            Instances::leave(world, player);
        }
    }
}

fn review_entrances(review: &mut Review) {
    for (id, info) in review.content().iter::<InstanceInfo>() {
        if !review.world().resource::<Collision>().is_walkable(info.entrance) {
            let message = format!(
                "the entrance of `{}` is blocked, or has no ground",
                review.content().id_text(id)
            );
            review.report(
                review.place(id, &["entrance"]),
                message,
                "choose a walkable tile of the map",
            );
        }
    }
}
