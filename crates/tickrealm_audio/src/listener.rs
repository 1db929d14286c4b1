//! Where the player hears from, and where things are.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{Mixer, audio_spec};

const EAR_HEIGHT: f32 = 1.5;
/// A move of more tiles than this in one frame is a teleport.
const TELEPORT_DISTANCE: f32 = 6.0;
const MAX_SMOOTHING: Duration = Duration::from_millis(200);

/// The character's head and tile, while there is a character.
#[derive(Resource, Default)]
pub(crate) struct Listener(pub(crate) Option<(Vec3, Tile)>);

#[derive(SystemParam)]
pub(crate) struct Positions<'w, 's> {
    things:
        Query<'w, 's, (&'static Position, Option<&'static Footprint>, Option<&'static Transform>)>,
    pub(crate) map: Res<'w, WorldMap>,
    pub(crate) index: Res<'w, EntityIndex>,
}

impl Positions<'_, '_> {
    /// The tiles that an entity covers.
    pub(crate) fn area(&self, entity: Entity) -> Option<Area> {
        let (position, size, _) = self.things.get(entity).ok()?;
        Some(Area::new(position.tile(), size.copied().unwrap_or_default()))
    }

    /// Where an entity is drawn or, if it has no `Transform`, the centre of its tiles.
    pub(crate) fn of(&self, entity: Entity) -> Option<Vec3> {
        let drawn = self.things.get(entity).ok()?.2.map(|it| it.translation);
        drawn.or_else(|| Some(self.map.centre(self.area(entity)?))).filter(|it| it.is_finite())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Listener>().declare_system(
        audio_spec(
            "audio.listen",
            "Puts the listener at the character, facing as the camera does.",
            -10,
        ),
        listen,
    );
}

fn listen(
    (mut mixer, mut listener): (If<ResMut<Mixer>>, ResMut<Listener>),
    player: Query<(Entity, &Position), With<LocalPlayer>>,
    cameras: Query<&OrbitCamera>,
    (positions, status, time): (Positions, Res<ConnectionStatus>, Res<Time<Real>>),
) {
    let player = player.single().ok().filter(|_| *status == ConnectionStatus::Playing);
    let now =
        player.and_then(|(it, at)| Some((positions.of(it)? + Vec3::Y * EAR_HEIGHT, at.tile())));
    let before = std::mem::replace(&mut listener.0, now);
    if let Some((head, _)) = now {
        let has_walked = before.is_some_and(|(it, _)| it.distance(head) < TELEPORT_DISTANCE);
        let smoothing = if has_walked { time.delta().min(MAX_SMOOTHING) } else { Duration::ZERO };
        mixer.move_listener(head, cameras.iter().next().map_or(0.0, |it| it.yaw), smoothing);
    }
}
