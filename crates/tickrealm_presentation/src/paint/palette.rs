//! The colours that dyed parts can take. A tag has 5 bits for each dye, where 0 leaves a part as it is.

use bevy::{mesh::MeshTag, prelude::*};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

use super::{Paint, Paints, linear};
use crate::client_spec;

const DYES: usize = 6;
const BITS: usize = 5;
const ROW: usize = 1 << BITS;
pub(super) const LENGTH: usize = DYES * ROW;

#[derive(Resource, Default)]
pub(crate) struct Palette([Vec<Rgb>; DYES]);

impl Palette {
    /// The items that recolour their wearer.
    pub(crate) const CLOTHES: [(Slot, Dye); 4] = [
        (Slot::Body, Dye::Top),
        (Slot::Legs, Dye::Legs),
        (Slot::Hands, Dye::Hands),
        (Slot::Feet, Dye::Feet),
    ];

    fn add(&mut self, dye: Dye, color: Rgb) {
        let row = &mut self.0[dye as usize];
        if row.len() < ROW - 1 && !row.contains(&color) {
            row.push(color);
        }
    }

    /// A colour that found no room in the palette takes the nearest that did.
    pub(crate) fn tag(&self, colors: impl IntoIterator<Item = (Dye, Rgb)>) -> MeshTag {
        let bits = colors.into_iter().filter_map(|(dye, Rgb(wanted))| {
            let gap = |Rgb(it): &Rgb| -> u32 {
                (0..3).map(|channel| u32::from(it[channel].abs_diff(wanted[channel]))).sum()
            };
            let (at, _) = self.0[dye as usize].iter().enumerate().min_by_key(|(_, it)| gap(it))?;
            Some((at as u32 + 1) << (dye as usize * BITS))
        });
        MeshTag(bits.sum())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Palette>().declare_system(
        client_spec(Phase::Logic, "presentation.palette", "Lists the colours of characters."),
        mix,
    );
}

fn mix(
    mut palette: ResMut<Palette>,
    mut materials: ResMut<Assets<Paint>>,
    (content, choices, paints): (Res<Content>, Res<AppearanceSettings>, Res<Paints>),
) {
    if !content.is_changed() && !choices.is_changed() {
        return;
    }
    *palette = default();
    for (&dye, colors) in &choices.colors {
        for &color in colors {
            palette.add(dye, color);
            if dye == Dye::Skin {
                palette.add(Dye::Hands, color);
            }
        }
    }
    for (item, equippable) in content.iter::<Equippable>() {
        let clothing = Palette::CLOTHES.into_iter().find(|it| it.0 == equippable.slot);
        if let Some(((_, dye), tint)) = clothing.zip(ItemLook::of(item, &content).tint) {
            palette.add(dye, tint);
        }
    }
    if let Some(mut paint) = materials.get_mut(&paints.solid.0) {
        for (row, colors) in paint.extension.palette.chunks_mut(ROW).zip(&palette.0) {
            row[1..].iter_mut().zip(colors).for_each(|(slot, &it)| *slot = linear(it).to_vec4());
        }
    }
}
