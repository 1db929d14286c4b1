//! Draws stacked floors together, and hides those overhead while they would hide the player.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use tickrealm_core::{FloorStacks, prelude::*};
use tickrealm_input::{Viewpoint, prelude::*};
use tickrealm_tiles::{FloorSettings, prelude::*};

use crate::{
    client_spec,
    systems::{BUILD_TERRAIN, FOLLOW_CAMERA},
};

pub(crate) const CHOOSE_FLOORS: &str = "presentation.floors";
/// The height of the part of a character that must be seen.
pub(crate) const CHEST: Vec3 = vec3(0.0, 0.8, 0.0);
/// In tiles, along the line from the player to the camera.
const SAMPLE_STEP: f32 = 0.25;
const DECK_MARGIN: f32 = 0.2;

/// On a client, the floors that are drawn.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Deref, Reflect)]
#[reflect(Resource)]
pub struct ShownFloors(RangeInclusive<i16>);

impl ShownFloors {
    /// Whether a floor that is drawn has ground over `tile`.
    pub fn cover(&self, tile: Tile, map: &WorldMap) -> bool {
        self.0
            .clone()
            .any(|floor| floor > tile.floor && map.surface(tile.on_floor(floor)).is_some())
    }
}

/// Marks what is hidden for its floor, so that nothing else is made visible by mistake.
#[derive(Component)]
struct Overhead;

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(ShownFloors(0..=0))
        .declare_system(
            client_spec(
                Phase::Render,
                CHOOSE_FLOORS,
                "Hides the floors that would hide the player.",
            )
            .after(FOLLOW_CAMERA)
            .before(BUILD_TERRAIN),
            choose,
        )
        .declare_system(
            client_spec(
                Phase::Render,
                "presentation.hide_overhead",
                "Hides what stands on floors that are not drawn.",
            )
            .after(CHOOSE_FLOORS),
            hide_entities,
        );
}

fn choose(
    mut shown: ResMut<ShownFloors>,
    viewpoint: Viewpoint,
    player: Query<&Transform, With<LocalPlayer>>,
    camera: Single<&Transform, With<OrbitCamera>>,
    (map, stacks, settings): (Res<WorldMap>, Res<FloorStacks>, Res<FloorSettings>),
) {
    let Some(here) = viewpoint.tile() else { return };
    let (lowest, highest) = stacks.around(here.floor).into_inner();
    let (chest, eye) =
        (player.single().map_or(Vec3::ZERO, |it| it.translation) + CHEST, camera.translation);
    let is_in_the_way = |&floor: &i16| match viewpoint.free() {
        Some(free) => !free.shows_overhead,
        None => {
            let has_ground = |point| map.surface(WorldMap::tile_under(point, floor)).is_some();
            let is_inside = |point: Vec3| {
                let above = || point.y - map.ground_point(point.x, -point.z, floor).y;
                has_ground(point) && (-DECK_MARGIN..settings.height).contains(&above())
            };
            let steps = (chest.distance(eye) / SAMPLE_STEP) as u8;
            has_ground(chest)
                || (0..steps)
                    .any(|step| is_inside(chest.move_towards(eye, f32::from(step) * SAMPLE_STEP)))
        }
    };
    let top = (here.floor..=highest).skip(1).find(is_in_the_way).map_or(highest, |it| it - 1);
    // A free camera may look at a floor that has nothing on it yet.
    let lowest =
        if viewpoint.free().is_some() && settings.is_stacked(here.floor) { 0 } else { lowest };
    shown.set_if_neq(ShownFloors(lowest..=top));
}

fn hide_entities(
    mut commands: Commands,
    shown: Res<ShownFloors>,
    mut entities: Query<(Entity, &Position, &mut Visibility, Has<Overhead>)>,
) {
    for (entity, at, mut visibility, was_overhead) in &mut entities {
        match (shown.contains(&at.floor), was_overhead) {
            (true, true) => {
                *visibility = Visibility::Inherited;
                commands.entity(entity).remove::<Overhead>();
            }
            (false, false) if *visibility != Visibility::Hidden => {
                *visibility = Visibility::Hidden;
                commands.entity(entity).insert(Overhead);
            }
            _ => {}
        }
    }
}
