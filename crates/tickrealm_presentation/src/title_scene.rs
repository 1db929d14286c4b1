//! Shows the world behind the login form. No server takes part: the client builds the map from content, stands models
//! where the map places things, and lets those that wander stroll about.

use std::f32::consts::TAU;

use bevy::prelude::*;
use tickrealm_art::{
    prelude::*,
    theme::{Theme, ThemeScene},
};
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use tickrealm_input::FreeCamera;
use tickrealm_net::prelude::*;
use tickrealm_tiles::{Placement, footprint_of, prelude::*};

use crate::{
    client_spec,
    interpolation::TileInterpolation,
    random::{dice_for_tile, fraction},
};

/// In tiles from the middle. The fog hides what is further.
const RADIUS: u32 = 40;
const MAX_THINGS: usize = 3_000;
const SECONDS_PER_TURN: f32 = 180.0;
/// The mean time for which a stroller rests.
const REST_SECONDS: f32 = 3.0;
const MAX_STEPS: u32 = 4;

/// On a client, present while the theme's [scene](ThemeScene) is drawn behind the login form.
#[derive(Resource, Debug, Reflect)]
#[reflect(Resource)]
pub struct TitleScene {
    pub(crate) scene: ThemeScene,
    seconds: f32,
}

impl TitleScene {
    pub(crate) const DISTANCE: f32 = 21.0;

    /// On an upright screen the form covers the middle, and a low camera would leave only sky above it.
    pub(crate) fn pitch(camera: &Camera) -> f32 {
        if camera.logical_viewport_size().is_some_and(|it| it.y > it.x) { 0.85 } else { 0.42 }
    }

    pub(crate) fn yaw(&self) -> f32 {
        TAU * self.seconds / SECONDS_PER_TURN
    }
}

/// A model that stands in for an entity. It has no `Position`, which would give it an id that the server may use.
#[derive(Component)]
struct StandIn;

#[derive(Component)]
struct Stroller {
    home: Tile,
    at: Area,
    radius: u32,
    dice: Dice,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Logic,
            "presentation.title_scene",
            "Builds the scene behind the login form.",
        ),
        build_or_clear,
    )
    .declare_system(
        client_spec(Phase::Logic, "presentation.stroll", "Walks the figures of that scene about.")
            .skip_when_empty::<With<Stroller>>(),
        stroll,
    );
}

fn build_or_clear(
    mut commands: Commands,
    (shown, link): (Option<ResMut<TitleScene>>, Option<Res<ServerLink>>),
    (players, stand_ins): (Query<(), With<LocalPlayer>>, Query<Entity, With<StandIn>>),
    (theme, map, content, time): (Res<Theme>, Res<WorldMap>, Res<Content>, Res<Time<Real>>),
) {
    let wanted =
        theme.shown_scene().filter(|it| players.is_empty() && map.surface(it.at).is_some());
    match (shown, wanted) {
        (Some(mut shown), Some(_)) if !map.is_changed() => shown.seconds += time.delta_secs(),
        (Some(_), _) => {
            stand_ins.iter().for_each(|it| commands.entity(it).despawn());
            commands.remove_resource::<TitleScene>();
            commands.remove_resource::<FreeCamera>();
        }
        (None, Some(scene)) if link.is_none() => {
            commands.insert_resource(TitleScene { scene, seconds: 0.0 });
            commands
                .insert_resource(FreeCamera::outside(map.centre(scene.at.into()), scene.at.floor));
            let near = map.placements().filter(|it| it.0.distance(scene.at) <= RADIUS);
            for (tile, edge, placement) in near.take(MAX_THINGS) {
                spawn_stand_in(&mut commands, (tile, edge, placement), &map, &content);
            }
        }
        (None, _) => {}
    }
}

fn spawn_stand_in(
    commands: &mut Commands,
    (tile, edge, Placement { blueprint, facing }): (Tile, Option<Edge>, Placement),
    map: &WorldMap,
    content: &Content,
) -> Option<()> {
    let look = Look::of_blueprint(blueprint, content)?;
    let (at, fittings) =
        (Area::new(tile, footprint_of(blueprint, content)), look.fittings(content));
    // The file of a glTF model is fetched from a world, and so only after the login.
    let model = look.model.filter(|_| fittings.gltf.is_none())?;
    let (mut place, mut dice) =
        (map.stance(at, facing.map(Facing).unwrap_or_default()), dice_for_tile(tile));
    if edge.is_some() {
        place.translation += place.back() * 0.5;
    } else if fittings.vary > 0.0 {
        place.rotate_y(fraction(&mut dice) * TAU);
        place.scale *= 1.0 + fittings.vary * (2.0 * fraction(&mut dice) - 1.0);
    }
    let mut thing = commands.spawn((StandIn, Visual(model), place));
    if matches!(content.group_of(blueprint), Some("mobs" | "npcs")) {
        let radius = content.get::<Wander>(blueprint).map_or(0, |it| it.radius.into());
        thing.insert((TileInterpolation::default(), Stroller { home: tile, at, radius, dice }));
    }
    Some(())
}

fn stroll(
    mut strollers: Query<(&mut Stroller, &mut TileInterpolation)>,
    (map, collision, time): (Res<WorldMap>, Res<Collision>, Res<Time<Real>>),
) {
    for (stroller, mut walk) in &mut strollers {
        let Stroller { home, at, radius, dice } = stroller.into_inner();
        if walk.speed > 0.0 || fraction(dice) > time.delta_secs() / REST_SECONDS {
            continue;
        }
        let Some(&heading) = dice.pick(&Heading::ALL) else { continue };
        for _ in 0..dice.roll(1..=MAX_STEPS) {
            let next = Area::new(at.corner.step(heading), at.size);
            let is_free = next.tiles().all(|it| it == *home || map.placed(it).is_none());
            if !is_free
                || next.corner.distance(*home) > *radius
                || !collision.can_step(*at, heading)
            {
                break;
            }
            *at = next;
            walk.walk_on_to(map.centre(next));
        }
    }
}
