//! Icons, rendered from models on the CPU when first needed, so they are sharp at any scale and need no pictures.

use std::sync::{Mutex, PoisonError};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, ColorImage, TextureHandle, TextureId};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_presentation::{ModelTriangle, ModelTriangles};

use crate::{client_spec, raster};

/// The sides at which icons are rendered go in these steps, up to this many pixels.
const SIDES: (usize, usize) = (16, 320);

#[derive(Resource, Default)]
pub(crate) struct Icons(Mutex<HashMap<(Look, usize), TextureHandle>>);

impl Icons {
    /// An icon to be shown `points` wide. Returns `None` while the model is still loading.
    pub(crate) fn get(
        &self,
        look: Look,
        points: f32,
        world: &World,
        context: &egui::Context,
    ) -> Option<TextureId> {
        // Twice the size at which it is shown smooths its edges.
        let side = (2.0 * points * context.pixels_per_point()) as usize;
        let key = (look, side.next_multiple_of(SIDES.0).clamp(SIDES.0, SIDES.1));
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.contains_key(&key) {
            let facets = world.get_resource::<ModelTriangles>()?.get(look, world.resource())?;
            cache
                .insert(key, context.load_texture("icon", draw(facets.to_vec(), key.1), default()));
        }
        Some(cache[&key].id())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Icons>().declare_system(
        client_spec(Phase::Logic, "ui.forget_icons", "Clears cached icons when content changes."),
        |content: Res<Content>, mut icons: ResMut<Icons>| {
            if content.is_changed() {
                *icons = default();
            }
        },
    );
}

fn draw(facets: Vec<ModelTriangle>, side: usize) -> ColorImage {
    let (low, high) = raster::extent(&facets);
    let size = high - low;
    // A long model fills the square best along its diagonal, and a flat one when seen from above.
    let lean = if size.y > 1.7 * size.x.max(size.z) { -0.75 } else { 0.0 };
    let tilt = if size.y < 0.5 * size.z { 0.9 } else { 0.35 };
    let view = Quat::from_euler(EulerRot::ZXY, lean, tilt, -0.45);
    raster::outlined(raster::draw(facets, view, side), (side / 28).clamp(2, 4))
}
