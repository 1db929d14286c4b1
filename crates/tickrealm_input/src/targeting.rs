//! Keys and gamepads have no pointer, so they cycle through what is near.

use bevy::{ecs::resource::IsResource, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{input_spec, prelude::*};

pub(crate) const AIM: &str = "input.aim";

/// In tiles: what can be targeted, and what is without being asked for.
const FURTHEST: u32 = 12;
const AT_HAND: u32 = 2;

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        input_spec(AIM, "Picks the target of the keys or the gamepad.").after(FIND_POINTED),
        aim,
    );
}

fn aim(
    mut pointed: ResMut<Pointed>,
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
            let distance = Some(here.distance(area_of(target)?)).filter(|&it| it <= FURTHEST)?;
            let first = verbs.offers(Encounter::new(*player, target, &content)).first()?.priority;
            Some((distance, first, target.get::<EntityId>().copied(), target.id()))
        })
        .collect();
    near.sort_unstable();

    let is_dropped = controls.just_pressed(Control::Cancel) || controls.travel != Vec2::ZERO;
    let at_hand = near
        .iter()
        .position(|&(distance, first, ..)| distance <= AT_HAND && first < Verb::MENU_ONLY);
    let kept = near.iter().position(|it| Some(it.3) == *chosen).filter(|_| !is_dropped);
    let count = near.len().max(1);
    let place = match kept.or(at_hand) {
        current if controls.just_pressed(Control::NextTarget) => {
            Some(current.map_or(0, |it| (it + 1) % count))
        }
        current if controls.just_pressed(Control::PreviousTarget) => {
            Some((current.unwrap_or(0) + count - 1) % count)
        }
        _ => kept,
    };
    *chosen = place.and_then(|place| near.get(place)).map(|it| it.3);

    if let Some(target) = chosen.or(at_hand.map(|place| near[place].3)) {
        let (camera, eye) = *camera;
        let place = others.get(target).ok().and_then(|it| it.get::<GlobalTransform>());
        let at = place.and_then(|place| camera.world_to_viewport(eye, place.translation()).ok());
        (pointed.at, pointed.entities) = (at.or(Some(Vec2::ZERO)), vec![target]);
    }
}
