//! Finds where entities are on the screen.

use bevy::prelude::*;
use bevy_egui::egui::{Pos2, Ui};
use tickrealm_input::prelude::*;
use tickrealm_presentation::ShownFloors;
use tickrealm_tiles::prelude::*;

use crate::menu::from_window;

/// Calls `draw` for each visible entity in front of the camera that has a `C`. It passes the screen positions
/// of the entity's head and middle, at which an [overlay](crate::Panel::overlay) can paint.
pub fn for_each_on_screen<C: Component>(
    ui: &Ui,
    world: &World,
    mut draw: impl FnMut(EntityRef, &C, Pos2, Pos2),
) {
    let cameras = world.try_query_filtered::<(&Camera, &GlobalTransform), With<OrbitCamera>>();
    let entities = world.try_query::<(Entity, &C, &GlobalTransform, &Clickable)>();
    let (Some(mut cameras), Some(mut entities)) = (cameras, entities) else { return };
    let Ok((camera, camera_transform)) = cameras.single(world) else { return };
    for (entity, component, transform, shape) in entities.iter(world) {
        let place = world.get::<Position>(entity).zip(world.get_resource::<ShownFloors>());
        let is_covered =
            place.is_some_and(|(at, floors)| floors.cover(at.tile(), world.resource()));
        if is_covered || world.get::<InheritedVisibility>(entity).is_some_and(|shown| !shown.get())
        {
            continue;
        }
        let project = |fraction: f32| {
            camera.world_to_viewport(
                camera_transform,
                transform.translation() + Vec3::Y * shape.height() * fraction,
            )
        };
        if let (Ok(head), Ok(middle)) = (project(1.05), project(0.5)) {
            draw(
                world.entity(entity),
                component,
                from_window(head, ui.ctx()),
                from_window(middle, ui.ctx()),
            );
        }
    }
}
