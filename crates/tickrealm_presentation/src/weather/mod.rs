//! Fades from one weather to the next, for the sky and for what falls.

mod precipitation;

use bevy::prelude::*;
use tickrealm_art::{Weather, WeatherSettings};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::Viewpoint;

pub use self::precipitation::FallingDrops;
use crate::{client_spec, systems::DRAW_SKY};

const FADE: &str = "presentation.weather";
/// How long one weather takes to give way to the next.
const FADE_SECONDS: f32 = 4.0;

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
    let spec = client_spec(Phase::Render, FADE, "Fades from one weather to the next.");
    app.init_resource::<ShownWeather>()
        .declare_system(spec.before(DRAW_SKY), fade)
        .add_plugins(precipitation::plugin);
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
