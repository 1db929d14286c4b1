//! What the HUD says about an item, and how it compares with what is worn.

use std::collections::BTreeMap;

use bevy_egui::egui::{self, Ui};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{ItemStats, prelude::*};

use super::text::{caption, signed};
use crate::{Hud, HudContext, names};

/// The item that a tooltip or a menu is about. For a menu it is kept in egui's context, with the menu's position.
#[derive(Clone)]
pub(crate) struct MenuItem {
    pub(super) stack: Stack,
    pub(super) data: ItemData,
    pub(super) remark: Option<Phrase>,
}

impl MenuItem {
    pub(crate) fn describe(&self, ui: &mut Ui, hud: &Hud) {
        let (stack, content, palette) = (self.stack, hud.content, ui.palette());
        ui.set_max_width(240.0);
        let name = if stack.count > 1 {
            names::counted(stack, content)
        } else {
            names::item(stack, content)
        };
        ui.colored_label(palette.accent, ui.tr(name));
        for (&skill, &level) in
            content.get::<Equippable>(stack.item).iter().flat_map(|it| &it.requires)
        {
            let color = if hud.level(skill).base < level { palette.bad } else { palette.dim_text };
            ui.label(caption(ui, names::requirement(skill, level, content)).color(color));
        }
        show_figures(ui, hud, stack.item);
        for line in self.data.describe(stack.item, content).into_iter().chain(self.remark.clone()) {
            ui.label(ui.tr(line));
        }
    }
}

/// The value of a stat, with its sign.
pub(crate) fn stat_figure(ui: &Ui, stat: &Stat, amount: f32) -> String {
    format!("{}{}", signed(ui, amount.round() as i32), if stat.percent { "%" } else { "" })
}

/// What the player would take off to wear `item`. It is empty if they wear one already.
fn replaced_by(item: Id<Item>, hud: &Hud) -> Vec<Id<Item>> {
    let (Some(new), Some(equipment)) =
        (hud.content.get::<Equippable>(item), hud.player.get::<Equipment>())
    else {
        return Vec::new();
    };
    let worn = |slot| equipment.worn(slot).map(|it| it.item);
    if worn(new.slot) == Some(item) {
        return Vec::new();
    }
    let takes_both_hands =
        |it: &Id<Item>| hud.content.get::<Equippable>(*it).is_some_and(|it| it.two_handed);
    let other_hand = match new.slot {
        EquipmentSlot::Weapon => worn(EquipmentSlot::Shield).filter(|_| new.two_handed),
        EquipmentSlot::Shield => worn(EquipmentSlot::Weapon).filter(takes_both_hands),
        _ => None,
    };
    worn(new.slot).into_iter().chain(other_hand).collect()
}

/// One bonus or stat.
struct Figure {
    name: Phrase,
    unit: &'static str,
    own: i32,
    /// That of what the item would replace.
    replaced: i32,
}

fn figures(item: Id<Item>, replaced: &[Id<Item>], content: &Content) -> Vec<Figure> {
    let bonuses = |items: &[Id<Item>]| {
        let each = items.iter().filter_map(|&it| content.get::<Bonuses>(it).copied());
        names::all_bonuses(&each.fold(Bonuses::default(), |sum, it| sum + it))
    };
    let mut all: Vec<_> = (bonuses(&[item]).into_iter().zip(bonuses(replaced)))
        .map(|((name, own), (_, replaced))| Figure { name, unit: "", own, replaced })
        .collect();

    let mut stats = BTreeMap::<Id<Stat>, [f64; 2]>::new();
    for (column, items) in [&[item], replaced].into_iter().enumerate() {
        for (stat, amount) in
            items.iter().filter_map(|&it| content.get::<ItemStats>(it)).flat_map(|it| it.0.fixed())
        {
            stats.entry(stat).or_default()[column] += amount;
        }
    }
    all.extend(stats.into_iter().filter_map(|(stat, amounts)| {
        let stat = content.get::<Stat>(stat).filter(|it| !it.hidden)?;
        let [own, replaced] = amounts.map(|it| it.round() as i32);
        Some(Figure {
            name: phrase!(&stat.name),
            unit: if stat.percent { "%" } else { "" },
            own,
            replaced,
        })
    }));
    all.retain(|it| it.own != 0 || it.replaced != 0);
    all
}

fn show_figures(ui: &mut Ui, hud: &Hud, item: Id<Item>) {
    let (palette, replaced) = (ui.palette(), replaced_by(item, hud));
    let figures = figures(item, &replaced, hud.content);
    if figures.is_empty() {
        return;
    }
    egui::Grid::new(("figures", item.index())).spacing([12.0, 0.0]).min_row_height(16.0).show(
        ui,
        |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for Figure { name, unit, own, replaced: before } in figures {
                let amount = format!("{}{unit}", signed(ui, own));
                ui.label(
                    caption(ui, phrase!("{amount} {bonus}", amount = amount, bonus = name))
                        .color(palette.text),
                );
                // The words say what the colours do, for those who cannot tell them apart.
                let by = format!("{}{unit}", ui.number(own.abs_diff(before)));
                match own.cmp(&before) {
                    _ if replaced.is_empty() => {}
                    std::cmp::Ordering::Greater => {
                        _ = ui.label(
                            caption(ui, phrase!("{amount} better", amount = by))
                                .color(palette.good),
                        )
                    }
                    std::cmp::Ordering::Less => {
                        _ = ui.label(
                            caption(ui, phrase!("{amount} worse", amount = by)).color(palette.bad),
                        )
                    }
                    std::cmp::Ordering::Equal => {}
                }
                ui.end_row();
            }
        },
    );
    for worn in replaced {
        ui.label(caption(
            ui,
            phrase!("Compared with: {item}", item = phrase!(Item::name_of(worn, hud.content))),
        ));
    }
}
