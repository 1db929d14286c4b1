//! Draws the world at a lower resolution than the HUD. The game's camera then renders to an image, which the HUD paints
//! behind its panels, on a camera of its own.

use bevy::{
    camera::{ImageRenderTarget, RenderTarget, visibility::RenderLayers},
    prelude::*,
    render::{render_resource::TextureFormat, renderer::RenderAdapterInfo},
    window::PrimaryWindow,
};
use bevy_egui::{
    EguiTextureHandle, EguiUserTextures, PrimaryEguiContext,
    egui::{Color32, Context, LayerId, Painter, Pos2, Rect, TextureId, pos2},
};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_presentation::prelude::*;

use crate::{
    client_spec,
    egui_setup::{ATTACH, AutoAttachToCamera},
};

/// Present from the first time that the world is drawn smaller than the window.
#[derive(Resource)]
struct WorldImage {
    image: Handle<Image>,
    texture: TextureId,
    /// The camera that it was made for, its size, and the window's logical size.
    made_for: (Entity, UVec2, Vec2),
}

pub(crate) fn plugin(app: &mut App) {
    let spec = client_spec(Phase::Input, "ui.scale_world", "Sets the world's resolution.");
    app.declare_system(spec.priority(-99).before(ATTACH), resize);
}

fn resize(
    mut commands: Commands,
    (_, resolution): (If<Res<AutoAttachToCamera>>, If<Res<WorldResolution>>),
    (form, adapter): (Res<FormFactor>, Option<Res<RenderAdapterInfo>>),
    (mut images, mut textures): (ResMut<Assets<Image>>, ResMut<EguiUserTextures>),
    current: Option<Res<WorldImage>>,
    window: Single<&Window, With<PrimaryWindow>>,
    camera: Single<(Entity, &Camera, &mut Projection), With<OrbitCamera>>,
) {
    let (entity, camera, mut projection) = camera.into_inner();
    let share = resolution.share(&window, *form, adapter.as_deref());
    let size = (window.physical_size().as_vec2() * share).round().as_uvec2();
    let made_for = (entity, size, window.size());
    match current {
        _ if size.min_element() == 0 => return,
        None if share == 1.0 || camera.viewport.is_some() => return,
        Some(current) if current.made_for == made_for => return,
        Some(current) => _ = textures.remove_image(&current.image),
        None => {
            commands.entity(entity).remove_with_requires::<PrimaryEguiContext>();
            let on_top = Camera { order: camera.order + 1, ..default() };
            commands.spawn((Camera2d, on_top, Msaa::Off, RenderLayers::none(), PrimaryEguiContext));
        }
    }
    let image =
        images.add(Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None));
    // This keeps the camera's logical size that of the window, so pointing needs no conversion.
    let scale_factor = size.x as f32 / window.width();
    commands
        .entity(entity)
        .insert(RenderTarget::Image(ImageRenderTarget { handle: image.clone(), scale_factor }));
    projection.set_changed();
    let texture = textures.add_image(EguiTextureHandle::Weak(image.id()));
    commands.insert_resource(WorldImage { image, texture, made_for });
}

/// Call it before anything else is painted.
pub(crate) fn paint(context: &Context, world: &World) {
    if let Some(WorldImage { texture, .. }) = world.get_resource() {
        let whole = context.viewport_rect();
        let all = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        Painter::new(context.clone(), LayerId::background(), whole).image(
            *texture,
            whole,
            all,
            Color32::WHITE,
        );
    }
}
