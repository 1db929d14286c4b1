//! Keyboards and gamepads have no pointer, so they cycle through nearby targets.

use bevy::{ecs::resource::IsResource, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{input_spec, prelude::*};

pub(crate) const PICK_TARGET: &str = "input.aim";

/// The furthest that a target can be, in tiles.
const MAX_DISTANCE: u32 = 12;
/// An entity within this many tiles is targeted automatically, if a left click would act on it.
const AUTO_TARGET_DISTANCE: u32 = 2;

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        input_spec(PICK_TARGET, "Picks the target of the keys or the gamepad.").after(FIND_POINTED),
        pick_target,
    );
}

fn pick_target(
    mut pointed: ResMut<PointerTarget>,
    mut chosen: Local<Option<Entity>>,
    player: Single<EntityRef, (With<LocalPlayer>, Without<IsResource>)>,
    others: Query<EntityRef, (With<Clickable>, Without<LocalPlayer>, Without<IsResource>)>,
    camera: Single<(&Camera, &GlobalTransform), With<OrbitCamera>>,
    (controls, hud, verbs, content): (Res<Controls>, Res<HudFocus>, Res<Verbs>, Res<Content>),
) {
    let Some(here) =
        area_of(*player).filter(|_| matches!(controls.device, Device::Keyboard | Device::Gamepad))
    else {
        return *chosen = None;
    };
    if hud.buttons {
        return;
    }
    let mut near: Vec<_> = (others.iter())
        .filter_map(|target| {
            let distance =
                Some(here.distance(area_of(target)?)).filter(|&it| it <= MAX_DISTANCE)?;
            let first = verbs.offers(VerbContext::new(*player, target, &content)).first()?.priority;
            Some((distance, first, target.get::<EntityId>().copied(), target.id()))
        })
        .collect();
    near.sort_unstable();

    let is_dropped = controls.just_pressed(Control::Cancel) || controls.travel != Vec2::ZERO;
    let automatic = near.iter().position(|&(distance, first, ..)| {
        distance <= AUTO_TARGET_DISTANCE && first < Verb::MENU_ONLY
    });
    let kept = near.iter().position(|it| Some(it.3) == *chosen).filter(|_| !is_dropped);
    let count = near.len().max(1);
    let place = match kept.or(automatic) {
        current if controls.just_pressed(Control::NextTarget) => {
            Some(current.map_or(0, |it| (it + 1) % count))
        }
        current if controls.just_pressed(Control::PreviousTarget) => {
            Some((current.unwrap_or(0) + count - 1) % count)
        }
        _ => kept,
    };
    *chosen = place.and_then(|place| near.get(place)).map(|it| it.3);

    if let Some(target) = chosen.or(automatic.map(|place| near[place].3)) {
        let (camera, camera_transform) = *camera;
        let place = others.get(target).ok().and_then(|it| it.get::<GlobalTransform>());
        let at = place
            .and_then(|place| camera.world_to_viewport(camera_transform, place.translation()).ok());
        (pointed.at, pointed.entities) = (at.or(Some(Vec2::ZERO)), vec![target]);
    }
}
