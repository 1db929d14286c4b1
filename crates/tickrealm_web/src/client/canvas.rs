//! Follows what the browser does to the canvas.

use bevy::prelude::*;
use tickrealm::{prelude::*, ui::PlatformUi};

use super::{page, spec};

pub(super) fn plugin(app: &mut App) {
    let spec = spec(Phase::Input, "web.canvas", "Follows the page's safe area and visibility.");
    app.declare_system(spec.priority(-98), follow);
}

fn follow(
    mut platform: ResMut<PlatformUi>,
    mut cameras: Query<(Entity, &mut Camera)>,
    mut stopped: Local<Vec<Entity>>,
) {
    platform.covered = page::covered_edges().try_into().unwrap_or_default();

    // A hidden tab goes on playing, and need not draw.
    let is_hidden = page::is_hidden();
    for (entity, mut camera) in &mut cameras {
        if is_hidden && camera.is_active {
            camera.is_active = false;
            stopped.push(entity);
        } else if !is_hidden && stopped.contains(&entity) {
            camera.is_active = true;
        }
    }
    stopped.retain(|_| is_hidden);
}
