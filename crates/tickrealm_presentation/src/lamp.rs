//! The lights of models. Only those nearest the player shine.

use std::f32::consts::PI;

use bevy::prelude::*;
use tickrealm_art::ModelLight;
use tickrealm_core::prelude::*;
use tickrealm_input::Viewpoint;
use tickrealm_tiles::prelude::*;

use crate::systems::DRAW_SKY;
use crate::{
    client_spec,
    graphics::GraphicsDetail,
    material::linear,
    sky::{Darkness, FULL_LIGHT},
};

/// The intensity that gives `FULL_LIGHT` 2 tiles away.
const LUMENS: f32 = FULL_LIGHT * PI * 4.0 * PI * 4.0;

#[derive(Component)]
pub(crate) struct Lamp(ModelLight);

impl Lamp {
    pub(crate) fn bundle(light: ModelLight) -> impl Bundle {
        let bulb =
            PointLight { color: linear(light.color).into(), range: light.range, ..default() };
        (Self(light), bulb, Transform::from_translation(light.at.into()), Visibility::Hidden)
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Render,
            "presentation.lamps",
            "Lights the nearest lamps and flames when it is dark.",
        )
        .after(DRAW_SKY)
        .skip_when_empty::<With<Lamp>>(),
        update_lamps,
    );
}

fn update_lamps(
    mut lamps: Query<(&Lamp, &GlobalTransform, &mut PointLight, &mut Visibility)>,
    (viewpoint, map): (Viewpoint, Res<WorldMap>),
    (darkness, detail, time): (Res<Darkness>, Res<GraphicsDetail>, Res<Time>),
) {
    let Some(here) = viewpoint.tile().map(|it| map.centre(it.into())) else { return };
    let mut lamps: Vec<_> = lamps.iter_mut().collect();
    let count = if darkness.0 > 0.0 { detail.lamps } else { 0 };
    if (1..lamps.len()).contains(&count) {
        lamps.select_nth_unstable_by_key(count, |it| {
            it.1.translation().distance_squared(here) as u32
        });
    }
    for (rank, (Lamp(light), place, mut bulb, mut visibility)) in lamps.into_iter().enumerate() {
        visibility.set_if_neq(if rank < count {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        if rank < count {
            let moment =
                time.elapsed_secs_wrapped() * 9.0 + place.translation().dot(vec3(3.1, 0.0, 7.7));
            let waver = 1.0 + light.flicker * moment.sin() * (moment * 0.37).sin();
            bulb.intensity = LUMENS * light.strength * darkness.0 * waver;
        }
    }
}
