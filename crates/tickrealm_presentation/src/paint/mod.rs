//! The one material of everything that is built from shapes. Colours are at the corners of meshes, and
//! a character's own are found by its `MeshTag`, so a model is one batch however its copies are dressed.

mod palette;

use bevy::{
    asset::embedded_asset,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;

use self::palette::Outfits;
pub(crate) use self::palette::Palette;

pub(crate) type Paint = ExtendedMaterial<StandardMaterial, Finishes>;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(crate) struct Finishes {
    #[texture(100)]
    outfits: Handle<Image>,
}

impl MaterialExtension for Finishes {
    fn fragment_shader() -> ShaderRef {
        "embedded://tickrealm_presentation/paint/paint.wgsl".into()
    }
}

/// What the shader does with a colour. It travels in the colour's alpha.
#[derive(Clone, Copy)]
pub(crate) enum Finish {
    Plain,
    Glowing,
    GlowingAtNight,
    Dyed(Dye),
    Patterned(Pattern),
    /// This deep.
    Water(f32),
}

impl Finish {
    pub(crate) fn of(part: &ModelPart) -> Self {
        match *part {
            ModelPart { glows: true, .. } => Self::Glowing,
            ModelPart { glows_at_night: true, .. } => Self::GlowingAtNight,
            ModelPart { dye: Some(dye), .. } => Self::Dyed(dye),
            ModelPart { pattern, .. } => pattern.map_or(Self::Plain, Self::Patterned),
        }
    }

    /// The numbers are those of `paint.wgsl`.
    pub(crate) fn over(self, color: LinearRgba) -> LinearRgba {
        color.with_alpha(match self {
            Self::Plain => 0.0,
            Self::Glowing => 1.0,
            Self::GlowingAtNight => 2.0,
            Self::Dyed(dye) => 8.0 + f32::from(dye as u8),
            Self::Patterned(pattern) => 16.0 + f32::from(pattern as u8),
            Self::Water(depth) => 64.0 + depth,
        })
    }
}

pub(crate) fn linear(Rgb([red, green, blue]): Rgb) -> LinearRgba {
    Color::srgb_u8(red, green, blue).into()
}

#[derive(Resource)]
pub(crate) struct Paints {
    pub(crate) solid: MeshMaterial3d<Paint>,
    pub(crate) water: MeshMaterial3d<Paint>,
}

pub(crate) fn plugin(app: &mut App) {
    embedded_asset!(app, "paint.wgsl");
    app.add_plugins((MaterialPlugin::<Paint>::default(), palette::plugin)).declare_system(
        SystemSpec::once("presentation.materials", "Makes the materials.").only_on(Role::Client),
        make_materials,
    );
}

fn make_materials(
    mut commands: Commands,
    mut materials: ResMut<Assets<Paint>>,
    outfits: Res<Outfits>,
) {
    let mut add = |perceptual_roughness, reflectance, alpha_mode| {
        let base = StandardMaterial { perceptual_roughness, reflectance, alpha_mode, ..default() };
        let extension = Finishes { outfits: outfits.texture.clone() };
        MeshMaterial3d(materials.add(Paint { base, extension }))
    };
    let (solid, water) = (add(1.0, 0.1, AlphaMode::Opaque), add(0.22, 0.35, AlphaMode::Blend));
    commands.insert_resource(Paints { solid, water });
}
