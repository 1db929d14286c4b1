//! What a player has open, such as a bank or a conversation. There is at most one such screen.

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickrealm_core::prelude::*;

use crate::prelude::*;

/// A player who has a screen open.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct OpenScreen {
    /// The entity that the player must stay near.
    pub anchor: Option<EntityId>,
}

/// Action: close whatever is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CloseScreen;

/// Declares components that stand for an open screen.
pub trait DeclareScreen {
    /// Declares `C` as state that is replicated to its player, and removed when the player is [`CloseScreens`]: by moving,
    /// by being attacked, by opening something else, or by being too far from its anchor.
    fn declare_screen<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self;
}

impl DeclareScreen for App {
    fn declare_screen<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self {
        self.declare_shared_state::<C>(key, Audience::Owner).add_observer(
            |event: On<CloseScreens>, open: Query<(), With<C>>, mut commands: Commands| {
                if open.contains(event.entity) {
                    commands.entity(event.entity).try_remove::<C>();
                }
            },
        )
    }
}

/// Opens and closes a player's screen, on a server.
pub trait Screens {
    /// Closes what is open, and opens `screen`, which belongs to the entity `anchor`.
    fn open_screen(&mut self, screen: impl Component, anchor: Option<EntityId>);

    /// Closes what is open.
    fn close_screen(&mut self);

    /// The entity that the open screen belongs to.
    fn anchor(&self) -> Option<EntityId>;
}

impl Screens for EntityWorldMut<'_> {
    fn open_screen(&mut self, screen: impl Component, anchor: Option<EntityId>) {
        self.close_screen();
        self.insert((screen, OpenScreen { anchor }));
    }

    fn close_screen(&mut self) {
        let entity = self.id();
        self.world_scope(|world| {
            world.trigger(CloseScreens::new(entity));
            world.flush();
        });
    }

    fn anchor(&self) -> Option<EntityId> {
        self.get::<OpenScreen>()?.anchor
    }
}

/// [`Screens`] for a system that has `Commands`.
pub trait ScreenCommands {
    /// Closes what is open, and opens `screen`, which belongs to the entity `anchor`.
    fn open_screen(&mut self, screen: impl Component, anchor: Option<EntityId>);

    /// Closes what is open.
    fn close_screen(&mut self);
}

impl ScreenCommands for EntityCommands<'_> {
    fn open_screen(&mut self, screen: impl Component, anchor: Option<EntityId>) {
        self.queue_silenced(move |mut player: EntityWorldMut| player.open_screen(screen, anchor));
    }

    fn close_screen(&mut self) {
        self.queue_silenced(|mut player: EntityWorldMut| player.close_screen());
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_screen::<OpenScreen>("tiles.attending")
        .declare_action("tiles.close_screen", "Closes whatever is open.", close)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "tiles.leave_screens",
                "Closes the screens of players who are no longer near.",
            )
            .priority(100)
            .skip_when_empty::<With<OpenScreen>>(),
            leave_screens,
        );
}

fn close(In(request): In<Request<CloseScreen>>, mut commands: Commands) -> Verdict {
    commands.entity(request.player).close_screen();
    Ok(())
}

fn leave_screens(world: &mut World) {
    let furthest = u32::from(world.resource::<MovementSettings>().screen_tiles);
    let has_left = |&player: &Entity| {
        let Some(anchor) = world.get::<OpenScreen>(player).and_then(|it| it.anchor) else {
            return false;
        };
        let area = |entity| area_of(world.entity(entity));
        let there = world.resource::<EntityIndex>().get(anchor).and_then(area);
        area(player).zip(there).is_none_or(|(here, there)| here.distance(there) > furthest)
    };
    let leavers: Vec<_> =
        world.resource::<TurnOrder>().of(Side::Players).filter(has_left).collect();
    for player in leavers {
        world.entity_mut(player).close_screen();
    }
}
