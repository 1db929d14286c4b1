//! The one material of everything that is built from shapes. Meshes have vertex colours, and a character's own colours
//! are looked up by its `MeshTag`. So all copies of a model draw in one batch, however they are dressed.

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

pub(crate) type ShapeMaterial = ExtendedMaterial<StandardMaterial, ShapeExtension>;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(crate) struct ShapeExtension {
    #[texture(100)]
    outfits: Handle<Image>,
}

impl MaterialExtension for ShapeExtension {
    fn fragment_shader() -> ShaderRef {
        "embedded://tickrealm_presentation/material/shape.wgsl".into()
    }
}

/// What the shader does with a colour. It is encoded in the vertex colour's alpha.
#[derive(Clone, Copy)]
pub(crate) enum SurfaceEffect {
    Plain,
    Glowing,
    GlowingAtNight,
    Dyed(Dye),
    Patterned(Pattern),
    /// Water of this depth.
    Water(f32),
}

impl SurfaceEffect {
    pub(crate) fn of(part: &ModelPart) -> Self {
        match *part {
            ModelPart { glows: true, .. } => Self::Glowing,
            ModelPart { glows_at_night: true, .. } => Self::GlowingAtNight,
            ModelPart { dye: Some(dye), .. } => Self::Dyed(dye),
            ModelPart { pattern, .. } => pattern.map_or(Self::Plain, Self::Patterned),
        }
    }

    /// Stores this in the alpha of `color`. The numbers must match those in `shape.wgsl`.
    pub(crate) fn encode_in(self, color: LinearRgba) -> LinearRgba {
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
pub(crate) struct ShapeMaterials {
    pub(crate) solid: MeshMaterial3d<ShapeMaterial>,
    pub(crate) water: MeshMaterial3d<ShapeMaterial>,
}

pub(crate) fn plugin(app: &mut App) {
    embedded_asset!(app, "shape.wgsl");
    app.add_plugins((MaterialPlugin::<ShapeMaterial>::default(), palette::plugin)).declare_system(
        SystemSpec::once("presentation.materials", "Makes the materials.")
            .in_stage(LaunchStage::Setup)
            .only_on(Role::Client),
        make_materials,
    );
}

fn make_materials(
    mut commands: Commands,
    mut materials: ResMut<Assets<ShapeMaterial>>,
    outfits: Res<Outfits>,
) {
    let mut add = |perceptual_roughness, reflectance, alpha_mode| {
        let base = StandardMaterial { perceptual_roughness, reflectance, alpha_mode, ..default() };
        let extension = ShapeExtension { outfits: outfits.texture.clone() };
        MeshMaterial3d(materials.add(ShapeMaterial { base, extension }))
    };
    let (solid, water) = (add(1.0, 0.1, AlphaMode::Opaque), add(0.22, 0.35, AlphaMode::Blend));
    commands.insert_resource(ShapeMaterials { solid, water });
}
