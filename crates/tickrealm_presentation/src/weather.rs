//! Draws the weather: what falls around the player, and how far clouds and fog have gathered.

use bevy::prelude::*;
use tickrealm_art::{Particles, Weather, WeatherSettings, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::{Dice, prelude::*};
use tickrealm_input::Viewpoint;
use tickrealm_tiles::prelude::*;

use crate::{
    client_spec,
    particles::{MOVE, ParticleSpawner},
    random::fraction,
    systems::DRAW_SKY,
};

/// How long one weather takes to give way to the next.
const FADE_SECONDS: f32 = 4.0;
/// Particles fall within this many tiles of the player.
const REACH: f32 = 9.0;

/// The weather as it is drawn, which lags behind the weather that is due.
#[derive(Resource, Default)]
pub(crate) struct ShownWeather {
    kind: Option<Id<Weather>>,
    /// From 0 to 1, how far it has faded in.
    strength: f32,
    pub(crate) clouds: f32,
    pub(crate) fog: f32,
}

pub(crate) fn plugin(app: &mut App) {
    const FADE: &str = "presentation.weather";
    app.init_resource::<ShownWeather>()
        .declare_system(
            client_spec(Phase::Render, FADE, "Fades from one weather to the next.")
                .before(DRAW_SKY),
            fade,
        )
        .declare_system(
            client_spec(
                Phase::Render,
                "presentation.precipitation",
                "Spawns rain, snow and the like.",
            )
            .after(FADE)
            .before(MOVE),
            precipitate,
        );
}

fn fade(
    mut shown: ResMut<ShownWeather>,
    mut last_floor: Local<Option<i16>>,
    viewpoint: Viewpoint,
    (now, settings, content, time): (
        Res<CurrentTick>,
        Res<WeatherSettings>,
        Res<Content>,
        Res<Time>,
    ),
) {
    // The editor and the title screen have clear skies.
    let here = viewpoint.tile().filter(|_| viewpoint.free().is_none());
    let due = here.and_then(|at| Weather::at(at, *now, *settings, &content)).map(|it| it.0);
    let floor = here.map(|it| it.floor);
    let step = time.delta_secs() / FADE_SECONDS;
    if std::mem::replace(&mut *last_floor, floor) != floor {
        (shown.kind, shown.strength) = (due, 1.0);
    } else if shown.kind == due {
        shown.strength = (shown.strength + step).min(1.0);
    } else if shown.kind.is_some() && shown.strength > step {
        shown.strength -= step;
    } else {
        (shown.kind, shown.strength) = (due, 0.0);
    }
    let weather = shown.kind.and_then(|it| content.get::<Weather>(it));
    (shown.clouds, shown.fog) =
        weather.map_or((0.0, 0.0), |it| (it.clouds * shown.strength, it.fog * shown.strength));
}

fn precipitate(
    mut spawner: ParticleSpawner,
    mut dice: Local<Option<Dice>>,
    (shown, map, time): (Res<ShownWeather>, Res<WorldMap>, Res<Time>),
    viewpoint: Viewpoint,
) {
    let content = spawner.content.clone();
    let weather = shown.kind.and_then(|it| content.get::<Weather>(it));
    let falling = weather.and_then(|it| Some((it.particles?, it.per_second, viewpoint.tile()?)));
    let Some((id, per_second, here)) = falling else { return };
    let Some(kind) = content.get::<Particles>(id) else { return };

    // Half of the budget is left for fires and fights. The rate is held to that, or the rain would come in gusts.
    let most = spawner.detail.particles / 2;
    let per_second = (per_second * shown.strength).min(most as f32 / kind.seconds);
    let (dice, seconds) = (dice.get_or_insert(Dice::new(0)), time.delta_secs().min(kind.seconds));
    // Each starts as high as it falls in its life.
    let drop = kind.seconds * (kind.gravity * kind.seconds / 2.0 - kind.rise);
    for _ in 0..(per_second * seconds + fraction(dice)) as usize {
        let way = Vec2::from_angle(std::f32::consts::TAU * fraction(dice));
        let at = vec2(here.x as f32, here.z as f32) + way * REACH * fraction(dice).sqrt();
        let ground = map.ground_point(at.x, at.y, here.floor);
        if !Roof::shelters(WorldMap::tile_under(ground, here.floor), &map, &content) {
            let from = ground + Vec3::Y * drop.max(0.0);
            spawner.spawn_particles(id, from, 1, seconds, spawner.detail.particles * 5 / 6);
        }
    }
}
