//! Item icons, rendered from their models on the CPU when first needed, so items need no icon art.

use std::sync::{Mutex, PoisonError};

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_egui::egui::{self, ColorImage, TextureHandle, TextureId};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_presentation::{ModelTriangle, ModelTriangles};

use crate::{client_spec, raster};

/// Twice the size at which icons are shown, which smooths their edges.
const PIXELS: usize = 80;

#[derive(Resource, Default)]
pub(crate) struct Icons(Mutex<HashMap<Look, TextureHandle>>);

impl Icons {
    /// Returns `None` while the model is still loading.
    pub(crate) fn get(
        &self,
        look: Look,
        world: &World,
        context: &egui::Context,
    ) -> Option<TextureId> {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.contains_key(&look) {
            let facets = world.get_resource::<ModelTriangles>()?.get(look, world.resource())?;
            cache.insert(look, context.load_texture("icon", draw(facets.to_vec()), default()));
        }
        Some(cache[&look].id())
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

fn draw(facets: Vec<ModelTriangle>) -> ColorImage {
    let (low, high) = raster::extent(&facets);
    let size = high - low;
    // A long model fills the square best along its diagonal, and a flat one when seen from above.
    let lean = if size.y > 1.7 * size.x.max(size.z) { -0.75 } else { 0.0 };
    let tilt = if size.y < 0.5 * size.z { 0.9 } else { 0.35 };
    let view = Quat::from_euler(EulerRot::ZXY, lean, tilt, -0.45);
    raster::draw(facets, view, PIXELS)
}
