use bevy::prelude::*;

/// The kind of machine that a client runs on. It decides the HUD's default layout and the default graphics.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub enum FormFactor {
    /// A computer, with a mouse or a touchpad.
    #[default]
    Desktop,
    /// A phone or a tablet.
    Handheld,
}
