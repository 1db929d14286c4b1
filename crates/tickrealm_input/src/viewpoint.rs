//! The place from which the world is shown.

use bevy::{ecs::system::SystemParam, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

/// While this resource exists, the camera circles a point of the map, and not the player. To be sent what stands
/// there, the player needs a `RemoteView` on the server.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct FreeCamera {
    /// In Bevy's space.
    pub aim: Vec3,
    /// The floor that is looked at.
    pub floor: i16,
    /// Whether that floor's roofs, and the floors above it, are drawn.
    pub shows_overhead: bool,
}

impl FreeCamera {
    /// Looks at `aim` on `floor`, with the roofs on.
    pub fn outside(aim: Vec3, floor: i16) -> Self {
        Self { aim, floor, shows_overhead: true }
    }
}

/// Finds the tile around which the world is drawn: that of the [`FreeCamera`], or else the player's.
#[derive(SystemParam)]
pub struct Viewpoint<'w, 's> {
    free: Option<Res<'w, FreeCamera>>,
    player: Query<'w, 's, &'static Position, With<LocalPlayer>>,
}

impl Viewpoint<'_, '_> {
    /// `None` while the client has neither.
    pub fn tile(&self) -> Option<Tile> {
        let free = self.free().map(|it| WorldMap::tile_under(it.aim, it.floor));
        free.or_else(|| Some(self.player.single().ok()?.tile()))
    }

    /// The free camera, if there is one.
    pub fn free(&self) -> Option<FreeCamera> {
        self.free.as_deref().copied()
    }
}
