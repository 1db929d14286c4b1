//! How players choose to look.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::Rgb;

const MAX_COLORS: usize = 16;
const MAX_HAIRSTYLES: usize = 32;

/// A part of a character that has a colour of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum Dye {
    /// The face.
    Skin,
    /// Hair and beard.
    Hair,
    /// The clothes on the upper body. They take the `tint` of the item in the `Body` slot.
    Top,
    /// The clothes on the legs. They take the `tint` of the item in the `Legs` slot.
    Legs,
    /// The hands. They take the `tint` of the item in the `Hands` slot, or else the colour of the skin.
    Hands,
    /// The shoes. They take the `tint` of the item in the `Feet` slot.
    Feet,
}

/// The looks that players may choose from. Their choice is saved with their character.
#[derive(Resource, Clone, Debug, Default, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AppearanceSettings {
    /// The colours on offer for each dye, such as `{Hair: ["#6b3f22", "#d8ac50"]}`. Each dye has at most 16.
    pub colors: BTreeMap<Dye, Vec<Rgb>>,
    /// At most 32 of `("Name", "model")`. The model is drawn at an empty `Head` socket. A player who has not chosen has
    /// the first.
    pub hairstyles: Vec<(String, Id<Model>)>,
}

impl Settings for AppearanceSettings {
    fn check(&self, check: &mut Check) {
        self.colors.values().for_each(|it| check.within("colors", it.len(), 0..=MAX_COLORS));
        check.within("hairstyles", self.hairstyles.len(), 0..=MAX_HAIRSTYLES);
        self.hairstyles.iter().for_each(|(name, _)| check.translatable(name));
    }
}

/// What a player has chosen. Anything not chosen keeps their model's default.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(default)]
#[non_exhaustive]
pub struct Appearance {
    /// The colour of each part.
    pub colors: BTreeMap<Dye, Rgb>,
    /// What is on their head when nothing is worn there.
    pub hairstyle: Option<Id<Model>>,
}

impl Appearance {
    /// What they have chosen for `dye`. Hands go with the skin.
    pub fn color(&self, dye: Dye) -> Option<Rgb> {
        self.colors.get(&dye).or(self.colors.get(&Dye::Skin).filter(|_| dye == Dye::Hands)).copied()
    }
}

/// Action: choose from the [`AppearanceSettings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Restyle {
    /// The colour of one part.
    Color(Dye, Rgb),
    /// A hairstyle.
    Hairstyle(Id<Model>),
}

/// The screen on which a player chooses their look.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct AppearanceScreen;

/// Effect: opens the window in which a player chooses their look from the setting `appearance`. For any other subject,
/// nothing happens.
#[derive(Deserialize)]
struct OpenAppearance;

impl Effect for OpenAppearance {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        if plan.subject().contains::<Player>() {
            plan.then(|player| player.open_screen(AppearanceScreen, None));
        }
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<AppearanceSettings>("appearance")
        .declare_shared_state::<Appearance>("art.appearance", Audience::Everyone)
        .declare_screen::<AppearanceScreen>("art.appearance_screen")
        .declare_effect::<OpenAppearance>("OpenAppearance")
        .declare_action("art.restyle", "Changes a colour or the hairstyle.", restyle);
}

fn restyle(
    In(Request { player, action, .. }): In<Request<Restyle>>,
    mut commands: Commands,
    appearances: Query<&Appearance>,
    settings: Res<AppearanceSettings>,
) -> Verdict {
    let AppearanceSettings { colors, hairstyles } = &*settings;
    let mut appearance = appearances.get(player).cloned().unwrap_or_default();
    match action {
        Restyle::Color(dye, color) if colors.get(&dye).is_some_and(|it| it.contains(&color)) => {
            appearance.colors.insert(dye, color);
        }
        Restyle::Hairstyle(model) if hairstyles.iter().any(|it| it.1 == model) => {
            appearance.hairstyle = Some(model);
        }
        _ => return Err(Refusal::new("That look is not on offer.")),
    }
    commands.entity(player).insert(appearance);
    Ok(())
}
