//! Screens that show what the realm holds. They are not saved, and are filled by tasks.

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use tickrealm_core::prelude::*;
use tickrealm_realm::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::players::all_with;

/// An open screen is filled again at most once in this many ticks.
const REFRESH_TICKS: u32 = 5;
const MAX_REFRESHES_PER_TICK: usize = 20;

/// Like `declare_screen`, for one that is not saved.
pub(crate) fn declare_passing_screen<S: Component + Serialize + DeserializeOwned>(
    app: &mut App,
    key: &'static str,
) {
    app.replicate::<S>(key, Audience::Owner).add_observer(
        |event: On<CloseScreens>, open: Query<(), With<S>>, mut commands: Commands| {
            if open.contains(event.entity) {
                commands.entity(event.entity).try_remove::<S>();
            }
        },
    );
}

pub(crate) trait RealmScreen:
    Component + Clone + PartialEq + Serialize + DeserializeOwned
{
    /// The task that finds out what the screen of `player` should show now.
    fn load(&self, world: &World, player: Entity) -> RealmTask<Self>;

    /// What it becomes with `loaded`. `None` if the player has asked for something else meanwhile.
    fn updated(&self, loaded: Self) -> Option<Self> {
        Some(loaded)
    }

    /// Opens it empty, and starts the task that fills it.
    fn open_and_load(world: &mut World, player: Entity, anchor: Option<EntityId>) -> Verdict
    where
        Self: Default,
    {
        Realm::count_request(world, player)?;
        world.entity_mut(player).open_screen(Self::default(), anchor);
        refresh::<Self>(world, player);
        Ok(())
    }
}

/// When a player's screen was last filled.
#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet")]
struct Refreshed {
    due: u64,
    counter: u64,
}

pub(crate) fn declare_realm_screen<S: RealmScreen>(
    app: &mut App,
    key: &'static str,
    system: &'static str,
) {
    declare_passing_screen::<S>(app, key);
    let spec = SystemSpec::tick(
        TickStage::Expiry,
        system,
        "Fills open screens again when the realm has changed.",
    );
    app.declare_system(spec.skip_when_empty::<With<S>>(), |world: &mut World| {
        let (now, counter) =
            (world.resource::<CurrentTick>().0, world.resource::<Realm>().counter());
        let open = all_with::<S>(world);
        let stale = |player| {
            world
                .get::<Refreshed>(player)
                .filter(|it| it.due <= now && it.counter != counter)
                .map(|it| (it.due, player))
        };
        let mut due: Vec<_> = open.into_iter().filter_map(stale).collect();
        due.sort_by_key(|it| it.0);
        for (_, player) in due.into_iter().take(MAX_REFRESHES_PER_TICK) {
            load::<S>(world, player)
                .into_iter()
                .for_each(|task| task.unhurried().queue_for(world, player));
        }
    });
}

/// Fills the screen of `player` with what the realm holds after the tasks that have been started so far.
pub(crate) fn refresh<S: RealmScreen>(world: &mut World, player: Entity) {
    load::<S>(world, player).into_iter().for_each(|task| task.queue_for(world, player));
}

fn load<S: RealmScreen>(world: &mut World, player: Entity) -> Option<RealmTask<S>> {
    let task = world.get::<S>(player)?.load(world, player);
    let refreshed = Refreshed {
        due: world.resource::<CurrentTick>().after(REFRESH_TICKS),
        counter: world.resource::<Realm>().counter(),
    };
    world.entity_mut(player).insert(refreshed);
    Some(task.then_with_player(|player, loaded| {
        if let Some(new) =
            player.get::<S>().and_then(|open| open.updated(loaded).filter(|it| it != open))
        {
            player.insert(new);
        }
    }))
}
